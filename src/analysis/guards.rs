//! Guards that remove their path on drop, and what stops them from doing so.

use super::Analysis;
use super::mints::MintCall;
use super::resolve::Given;
use super::trace::{Source, Step};
use crate::catalog::{Cleanup, Role, Slot};
use crate::ir::{Kind, NodeId};
use crate::source::Span;
use rustc_hash::FxHashSet;

pub struct Defeat<'t> {
    pub guard: MintCall<'t>,
    /// From the name of what defeats it.
    pub span: Span,
    pub by: String,
    /// The guard as the defeat was given it.
    pub subject: NodeId,
}

impl<'t> Analysis<'t> {
    /// The calls before this one in a builder's chain, through the variables that hold it.
    pub(super) fn builder_chain(&self, call: NodeId) -> Vec<NodeId> {
        let earlier = |&call: &NodeId| {
            self.origins_of_kind(self.tree.receiver(call)?, Kind::Call).first().copied()
        };
        std::iter::successors(Some(call), earlier).skip(1).take(32).collect()
    }

    pub(super) fn builder_of(&self, call: NodeId) -> Option<NodeId> {
        let is_builder =
            |call: NodeId| self.roles(call).iter().any(|role| matches!(role, Role::Builder));
        let is_mint =
            |call: NodeId| self.roles(call).iter().any(|role| matches!(role, Role::Mint(_)));
        self.builder_chain(call)
            .into_iter()
            .take_while(|&link| !is_mint(link))
            .find(|&link| is_builder(link))
    }

    /// The guards that an expression is or, with `inside`, that it holds anywhere.
    fn guards_in(&self, value: NodeId, inside: bool) -> Vec<MintCall<'t>> {
        let tree = self.tree;
        let (mut pending, mut seen, mut guards) = (vec![value], FxHashSet::default(), Vec::new());
        while let Some(value) = pending.pop().filter(|_| seen.len() < 256) {
            if !seen.insert(value) {
                continue;
            }
            let is_whole = |path: &[Step]| !path.iter().any(|step| matches!(step, Step::Key(_)));
            for origin in self
                .origins(value)
                .iter()
                .filter(|origin| !origin.converted && is_whole(&origin.path))
            {
                match origin.source {
                    Source::Parameter(parameter) => pending.extend(self.passed_to(parameter)),
                    Source::Node(node)
                        if inside && matches!(tree[node].kind, Kind::Object | Kind::List) =>
                    {
                        pending.extend(tree[node].children.iter().map(|&part| self.unkeyed(part)));
                    }
                    // `Home::Owned(guard)`
                    Source::Node(node)
                        if inside && self.callee_name(node).starts_with(char::is_uppercase) =>
                    {
                        pending.extend(tree.rest(node));
                    }
                    Source::Node(node) => {
                        // The first of `into_parts()` is a plain file.
                        let is_file = inside && origin.path == [Step::Position(0)];
                        guards.extend(
                            self.mint_at(node)
                                .filter(|mint| mint.row.cleanup == Cleanup::Guard && !is_file),
                        )
                    }
                    _ => {}
                }
            }
        }
        guards
    }

    pub(super) fn defeat_at(&self, call: NodeId) -> Option<Defeat<'t>> {
        let tree = self.tree;
        let callee = self.callee(call)?;
        // `.map(TempDir::keep)` defeats its receiver.
        let mapped = self
            .roles(call)
            .iter()
            .any(|role| matches!(role, Role::Runner { given: Some(Slot::Receiver), .. }));
        let named = if mapped { tree.child(call, 1)? } else { callee };
        let (subject, flag, is_method) = self.roles_of(named).into_iter().find_map(|role| {
            let Role::Defeat { of, flag } = role else { return None };
            let given = if mapped { tree.receiver(call) } else { self.argument(call, of).node() }?;
            let is_method = *of == Slot::Receiver;
            let (subject, arguments) = match tree.rest(call) {
                _ if mapped || !is_method => (given, &[][..]),
                // `TempDir::keep(dir)`
                [first, rest @ ..]
                    if self.names(given).iter().any(|name| self.catalog.knows(name)) =>
                {
                    (*first, rest)
                }
                arguments => (given, arguments),
            };
            let applies = match *arguments {
                [] => !flag,
                [value] => *flag && self.is_constant(Given::Node(value), true),
                _ => false,
            };
            applies.then_some((subject, *flag, is_method))
        })?;
        let built =
            || self.builder_of(call).filter(|_| flag).and_then(|_| self.finished_from(call));
        let added = || {
            let values = if is_method { Vec::new() } else { self.added_to(subject) };
            values.into_iter().find_map(|value| self.guards_in(value, true).into_iter().next())
        };
        let (guard, subject) =
            match self.guards_in(subject, !is_method).into_iter().next().or_else(added) {
                Some(guard) => (guard, subject),
                None => built().map(|guard| (guard.clone(), guard.call))?,
            };
        // A constructor is known by its type.
        let name =
            if &*tree[named].text == "new" { tree.first(named).unwrap_or(named) } else { named };
        let start = tree[name].span.end.saturating_sub(tree[name].text.len());
        Some(Defeat {
            guard,
            span: Span::new(start, tree[call].span.end),
            by: tree[name].text.to_string(),
            subject,
        })
    }

    /// The call that makes a guard from the builder that `option` was set on.
    fn finished_from(&self, option: NodeId) -> Option<MintCall<'t>> {
        let tree = self.tree;
        let next_call = |&link: &NodeId| tree.method_call_on(link);
        let chain = |start: NodeId| std::iter::successors(Some(start), next_call);
        let head = std::iter::successors(Some(option), |&link| tree.receiver(link)).last();
        let stored = chain(option)
            .last()
            .and_then(|end| tree[end].parent)
            .filter(|&parent| tree[parent].kind == Kind::Assign);
        let variables =
            head.into_iter().chain(stored.and_then(|assignment| tree.first(assignment)));
        let uses = variables
            .filter(|&name| tree[name].kind == Kind::Name)
            .flat_map(|name| self.all_reads(name))
            .copied();
        let later = uses.filter(|&used| tree[used].span.start > tree[option].span.start);
        [option].into_iter().chain(later).flat_map(chain).find_map(|link| self.mint_at(link))
    }

    /// The name that an assignment declares, if it is never dropped.
    pub(super) fn static_declared_by(&self, assignment: NodeId) -> Option<NodeId> {
        let name =
            self.tree.first(assignment).filter(|_| self.tree[assignment].kind == Kind::Assign)?;
        let binding = &self.tree[self.tree[name].binding?];
        let is_declaration = self.tree[assignment].span.start < self.tree[name].span.start;
        (binding.is_static && is_declaration).then_some(name)
    }

    /// The guards that a `static` starts with, or is given later.
    pub(super) fn guards_stored_in(&self, name: NodeId) -> Vec<MintCall<'t>> {
        let tree = self.tree;
        let added = self.added_to(name);
        let writes = tree[name].binding.map_or(&[][..], |binding| &tree[binding].writes);
        let assigned = writes.iter().filter_map(|&write| tree.child(self.writer(write), 1));
        assigned.chain(added).flat_map(|value| self.guards_in(value, true)).collect()
    }

    /// The values that are put into a collection or a cell.
    fn added_to(&self, name: NodeId) -> Vec<NodeId> {
        let tree = self.tree;
        let mut stored = Vec::new();
        let next_call = |&link: &NodeId| tree.method_call_on(link);
        let mut handles = self.all_reads(name).to_vec();
        for _ in 0..256 {
            let Some(handle) = handles.pop() else { break };
            let mut end = handle;
            for call in std::iter::successors(Some(handle), next_call).skip(1) {
                end = call;
                if self.inserts(call) {
                    stored.extend(
                        tree.rest(call)
                            .last()
                            .into_iter()
                            .flat_map(|&value| self.value_or_results(value)),
                    );
                }
            }
            match tree[end]
                .parent
                .filter(|&parent| tree[parent].kind == Kind::Assign)
                .map(|assignment| &tree[assignment].children[..])
            {
                // `*SLOT.lock().unwrap() = Some(guard)`
                Some(&[target, value]) if target == end => stored.push(value),
                // `let mut slots = SLOTS.lock().unwrap()`
                Some(&[target, _])
                    if self.origins(end) == self.origins(handle)
                        && tree[target].kind == Kind::Name =>
                {
                    handles.extend(self.all_reads(target));
                    let writes =
                        tree[target].binding.map_or(&[][..], |binding| &tree[binding].writes);
                    stored.extend(
                        writes.iter().filter_map(|&write| tree.child(self.writer(write), 1)),
                    );
                }
                _ => {}
            }
        }
        stored
    }
}
