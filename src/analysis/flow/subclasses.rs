//! A field that a base class sets is read by its subclasses.

use crate::analysis::Analysis;
use crate::ir::{Binding, Kind, NodeId, Question};
use crate::source::Span;

const MOST_CLASSES: usize = 64;

impl<'t> Analysis<'t> {
    pub(super) fn class_around(&self, node: NodeId) -> Option<NodeId> {
        self.tree
            .climb(node)
            .map(|(_, parent)| parent)
            .find(|&parent| self.tree[parent].kind == Kind::Class)
    }

    /// The reads, and the base class if some instance may have no teardown that reads the field.
    pub(super) fn reads_in_subclasses(&self, field: NodeId) -> (Vec<NodeId>, Option<NodeId>) {
        let tree = self.tree;
        let is_field = tree[field].kind == Kind::Member && self.catalog.data.test_prefix.is_some();
        let base = is_field.then(|| self.class_around(field)).flatten();
        let is_used =
            |&class: &NodeId| self.name_of_class(class).is_some_and(|name| !name.reads.is_empty());
        let Some(base) = base.filter(is_used) else { return (Vec::new(), None) };
        let is_other = |&read: &NodeId| {
            tree[read].kind == Kind::Member
                && !tree[read].written
                && tree[read].binding.is_some_and(|binding| Some(binding) != tree[field].binding)
        };
        let mut reads: Vec<_> =
            self.spelled(&tree[field].text).iter().copied().filter(is_other).collect();
        if reads.is_empty() {
            return (reads, None);
        }
        let family = self.with_subclasses(base);
        let holds = |class: NodeId, read: NodeId| tree[class].span.covers(tree[read].span);
        reads.retain(|&read| family[1..].iter().any(|&(class, _)| holds(class, read)));
        if !reads.iter().any(|&read| self.teardown_around(read).is_some()) {
            return (reads, Some(base));
        }
        // Which classes have tests of their own shows only in the whole file.
        self.ask(Question::Everything);
        let tears_down = |class: NodeId| {
            reads.iter().any(|&read| holds(class, read) && self.teardown_around(read).is_some())
        };
        let is_run = |index: usize| {
            let mut members =
                tree.descend(family[index].0).filter(|&member| tree[member].kind == Kind::Function);
            members.any(|method| self.is_test_function(method))
                || family.iter().all(|&(_, base)| base != Some(index))
        };
        let is_covered = (0..family.len()).filter(|&index| is_run(index)).all(|index| {
            std::iter::successors(Some(index), |&index| family[index].1)
                .any(|index| tears_down(family[index].0))
        });
        (reads, (!is_covered).then_some(base))
    }

    /// The class and those that descend from it, each with the index of its base.
    fn with_subclasses(&self, base: NodeId) -> Vec<(NodeId, Option<usize>)> {
        let tree = self.tree;
        let mut family = vec![(base, None)];
        for index in 0..MOST_CLASSES {
            let Some(&(class, _)) = family.get(index) else { break };
            let Some(name) = self.name_of_class(class) else { continue };
            self.hopes.borrow_mut().push(Question::Mentions(&name.name, Span::EVERYTHING));
            let extending = name.reads.iter().filter_map(|&read| tree[read].parent);
            let subclasses = extending
                .filter(|&subclass| tree[subclass].kind == Kind::Class && subclass > class);
            family.extend(subclasses.take(MOST_CLASSES).map(|subclass| (subclass, Some(index))));
        }
        family
    }

    fn name_of_class(&self, class: NodeId) -> Option<&'t Binding> {
        let tree = self.tree;
        Some(&tree[tree[tree.first(tree[class].parent?)?].binding?])
    }
}
