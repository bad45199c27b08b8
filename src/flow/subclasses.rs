//! A field that a base class sets is read by its subclasses.

use crate::ir::{Class, Kind, Need, Node};
use crate::semantic::{Model, caps, hooks};

/// The reads, and the base class if some instance may have no teardown that reads the field.
pub fn reads_of<'t>(model: &Model<'t>, field: Node<'t>) -> (Vec<Node<'t>>, Option<Node<'t>>) {
    let base = field.is(Kind::Member).then(|| field.class()).flatten();
    let Some(base) = base else { return (Vec::new(), None) };
    let is_other = |read: &Node<'t>| {
        read.is(Kind::Member)
            && !read.is_written()
            && read.variable().is_some_and(|it| Some(it) != field.variable())
    };
    let mut reads: Vec<_> =
        field.file().members(field.text(), Need::UntilSettled).filter(is_other).collect();
    if reads.is_empty() {
        return (reads, None);
    }
    let family = with_subclasses(model, base);
    reads.retain(|&read| family[1..].iter().any(|(class, _)| class.covers(read)));
    let in_teardowns: Vec<_> =
        reads.iter().filter(|&&read| hooks::teardown_around(model, read).is_some()).collect();
    let is_run = |&index: &usize| {
        family[index].0.methods().any(|method| hooks::is_named_test(model, method))
            || family.iter().all(|&(_, base)| base != Some(index))
    };
    let tears_down = |index: usize| {
        let mut lineage = std::iter::successors(Some(index), |&index| family[index].1);
        lineage.any(|index| in_teardowns.iter().any(|&&read| family[index].0.covers(read)))
    };
    let is_covered = !in_teardowns.is_empty() && (0..family.len()).filter(is_run).all(tears_down);
    (reads, (!is_covered).then_some(*base))
}

/// The class and those that descend from it, each with the index of its base.
fn with_subclasses<'t>(model: &Model<'t>, base: Class<'t>) -> Vec<(Class<'t>, Option<usize>)> {
    let mut family = vec![(base, None)];
    let mut index = 0;
    while let Some(&(class, _)) =
        family.get(index).filter(|_| model.is_within(family.len(), caps::ORIGINS))
    {
        let uses = class
            .name()
            .and_then(Node::variable)
            .into_iter()
            .flat_map(|it| it.reads(Need::UntilSettled));
        let subclasses =
            uses.filter_map(|used| used.parent()?.as_class()).filter(|it| it.id() > class.id());
        family.extend(subclasses.map(|subclass| (subclass, Some(index))));
        index += 1;
    }
    family
}
