//! Which assignments a use of a name can see, and who calls a function.

use super::Analysis;
use crate::catalog::{Role, Slot};
use crate::ir::{BindingId, ELIDED, Kind, NodeId, Question};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// How many assignments are looked at for one use.
const MOST_WRITES: usize = 64;

/// The uses of one binding, by the assignment that they see.
#[derive(Default)]
pub struct Reach {
    by_write: FxHashMap<NodeId, Vec<NodeId>>,
    /// Uses with no assignment before them in their own function, which see them all.
    open: Vec<NodeId>,
}

#[derive(Default)]
pub struct Callers {
    pub calls: Vec<NodeId>,
    /// Where the function is exported or used as a value, so that it has callers out of sight.
    pub escapes: Option<NodeId>,
}

impl<'t> Analysis<'t> {
    /// The assignment, loop or function that a written node belongs to.
    pub(super) fn writer(&self, write: NodeId) -> NodeId {
        self.tree
            .climb(write)
            .map(|(_, parent)| parent)
            .find(|&parent| !self.tree[parent].written)
            .unwrap_or(write)
    }

    fn with_inherited(&self, binding: BindingId) -> impl Iterator<Item = BindingId> {
        std::iter::successors(Some(binding), |&field| self.tree[field].inherited).take(16)
    }

    /// Notes that the meaning of this name or field matters.
    pub(super) fn rely_on(&self, name: NodeId) {
        let node = &self.tree[name];
        let binding = node.binding.map(|binding| &self.tree[binding]);
        match binding {
            // A tuple struct is built without naming its fields.
            Some(field)
                if field.is_field && node.text.starts_with(|c: char| c.is_ascii_digit()) =>
            {
                self.ask(Question::Everything)
            }
            Some(binding) if binding.mutable => {
                self.ask(Question::Writes(&node.text, binding.scope))
            }
            Some(_) => self.ask(Question::Declarations(&node.text, node.span.start)),
            None if *node.text == *ELIDED => self.ask(Question::Elided(node.span.end - 1)),
            None => self.ask(Question::Undeclared(&node.text, node.span.start)),
        }
    }

    /// The assignments since the last one that always runs before `read`, if its function has one.
    fn recent_writes(&self, binding: BindingId, read: NodeId) -> Option<Vec<NodeId>> {
        let (tree, at) = (self.tree, self.tree[read].span);
        let writes = &tree[binding].writes;
        let earlier = &writes[..writes.partition_point(|&write| tree[write].span.start < at.start)];
        let mut recent = Vec::new();
        for &write in earlier.iter().rev().take(MOST_WRITES) {
            let writer = self.writer(write);
            let is_assignment = matches!(tree[writer].kind, Kind::Assign | Kind::Using);
            if is_assignment && tree[writer].span.covers(at) {
                continue;
            }
            recent.push(write);
            let block = tree[writer]
                .parent
                .filter(|&block| matches!(tree[block].kind, Kind::Block | Kind::Sequence));
            let around =
                if is_assignment { block } else { Some(writer).filter(|_| tree[write].written) };
            if tree[write].function == tree[read].function
                && around.is_some_and(|around| tree[around].span.covers(at))
            {
                return Some(recent);
            }
        }
        None
    }

    pub(super) fn writes_reaching(&self, read: NodeId) -> Vec<NodeId> {
        self.rely_on(read);
        let Some(binding) = self.tree[read].binding else { return Vec::new() };
        self.recent_writes(binding, read).unwrap_or_else(|| {
            self.with_inherited(binding)
                .flat_map(|field| &self.tree[field].writes)
                .copied()
                .take(MOST_WRITES)
                .collect()
        })
    }

    fn reach_of(&self, binding: BindingId) -> Rc<Reach> {
        if let Some(known) = self.reach.borrow().get(&binding) {
            return Rc::clone(known);
        }
        let mut reach = Reach::default();
        // Adding to a list takes nothing out of it, and skipping those uses keeps long lists linear.
        for &read in self.tree[binding].reads.iter().filter(|&&read| !self.is_only_added_to(read)) {
            match self.recent_writes(binding, read) {
                Some(writes) => writes
                    .into_iter()
                    .for_each(|write| reach.by_write.entry(write).or_default().push(read)),
                None => reach.open.push(read),
            }
        }
        Rc::clone(self.reach.borrow_mut().entry(binding).or_insert(Rc::new(reach)))
    }

    fn is_only_added_to(&self, read: NodeId) -> bool {
        let method = self
            .tree
            .leads(read, Kind::Member)
            .filter(|&method| self.tree.leads(method, Kind::Call).is_some());
        method.is_some_and(|method| {
            let mut rows = self.catalog.rows(&self.tree[method].text).peekable();
            rows.peek().is_some() && rows.all(|row| matches!(row.role, Role::Insert))
        })
    }

    fn question_about_reads(&self, binding: BindingId) -> Question<'t> {
        let binding = &self.tree[binding];
        if binding.is_field {
            Question::Members(&binding.name)
        } else {
            Question::Mentions(&binding.name, binding.scope)
        }
    }

    /// The uses that see what `write` assigned. For a use of a collection, those that see the same collection.
    pub(super) fn reads_reached(&self, write: NodeId) -> Vec<NodeId> {
        let Some(binding) = self.tree[write].binding else { return Vec::new() };
        self.hopes.borrow_mut().push(self.question_about_reads(binding));
        let is_write = self.tree[write].written || self.tree[write].kind == Kind::Keyed;
        let writes = if is_write { vec![write] } else { self.writes_reaching(write) };
        let own = self.reach_of(binding);
        let mut reads: Vec<_> =
            writes.iter().filter_map(|write| own.by_write.get(write)).flatten().copied().collect();
        for field in self.with_inherited(binding) {
            reads.extend(&self.reach_of(field).open);
        }
        reads
    }

    /// Every use of what a node names, whichever assignment it sees.
    pub(super) fn all_reads(&self, name: NodeId) -> &'t [NodeId] {
        let Some(binding) = self.tree[name].binding else { return &[] };
        self.ask(self.question_about_reads(binding));
        let reads = &self.tree[binding].reads;
        reads.iter().for_each(|&read| self.rely_on(read));
        reads
    }

    pub(super) fn callers(&self, function: NodeId) -> Rc<Callers> {
        if let Some(known) = self.callers.borrow().get(&function) {
            return Rc::clone(known);
        }
        let tree = self.tree;
        // `Effect.fn(function …)` and `Effect.fn("name")(function …)` are called as the function is.
        let is_wrapper =
            |call: NodeId| matches!(self.roles(call)[..], [Role::Wrapper(Slot::Argument { .. })]);
        let wrapped = tree[function].parent.filter(|&call| {
            tree.rest(call).first() == Some(&function)
                && tree.first(call).is_some_and(|callee| is_wrapper(callee) || is_wrapper(call))
        });
        let assignment = tree[wrapped.unwrap_or(function)]
            .parent
            .filter(|&parent| tree[parent].kind == Kind::Assign);
        let name = assignment
            .and_then(|assignment| tree.first(assignment))
            .filter(|&name| tree[name].binding.is_some());
        let mut callers = Callers::default();
        if name.and_then(|name| tree[name].binding).is_some_and(|binding| tree[binding].exported) {
            callers.escapes = name;
        }
        for &used in name.map_or(&[function][..], |name| self.all_reads(name)) {
            match tree.leads(used, Kind::Call) {
                Some(call) => callers.calls.push(call),
                None => callers.escapes = callers.escapes.or(Some(used)),
            }
        }
        // A method can also be called on an instance, which is not followed.
        if let Some(method) =
            name.and_then(|name| tree[name].binding).filter(|&binding| tree[binding].is_field)
        {
            let elsewhere = |&used: &NodeId| {
                tree[used].kind == Kind::Member && tree[used].binding != Some(method)
            };
            callers.escapes = callers.escapes.or(self
                .spelled(&tree[method].name)
                .iter()
                .copied()
                .find(elsewhere));
        }
        Rc::clone(self.callers.borrow_mut().entry(function).or_insert(Rc::new(callers)))
    }

    pub(super) fn returns(&self, function: NodeId) -> Vec<NodeId> {
        self.ask(Question::Mentions("return", self.tree[function].span));
        let returns =
            self.tree.descend(function).filter(|&node| self.tree[node].kind == Kind::Return);
        returns.filter_map(|node| self.tree.first(node)).collect()
    }
}
