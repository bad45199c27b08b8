//! What can keep a removal from the path: a condition, a variable that holds another path by then, or a guard that
//! is never dropped.

use super::Analysis;
use super::cleanup::Subject;
use super::flow::{BUDGET, Event, Flow, Queue};
use crate::catalog::{Period, Role, Slot, sounds_like_question};
use crate::ir::{Kind, NodeId, Question};
use crate::source::Span;

/// How many early exits of one block are looked at.
const MOST_EXITS: usize = 256;

impl<'t> Analysis<'t> {
    /// Whether, within its function, a node runs only in `catch` or under a condition that is not about the path.
    pub(super) fn is_conditional(&self, node: NodeId, flow: &Flow<'t>, subject: &Subject) -> bool {
        let tree = self.tree;
        // A path made by hand may be created after the detour, and then the same one is removed.
        let is_made_before = |detour: NodeId| {
            subject
                .creations
                .iter()
                .take(256)
                .all(|&made| tree[made].span.end <= tree[detour].span.start)
        };
        if flow.detour.is_some_and(is_made_before) {
            return true;
        }
        let unrelated = |branch: NodeId| {
            tree.first(branch).is_some_and(|condition| !self.is_about_path(condition, flow))
        };
        let around =
            tree.climb(node).take_while(|&(_, parent)| tree[parent].kind != Kind::Function);
        around.take_while(|&(child, _)| child == node || !self.holds_subject(child, subject)).any(
            |(child, parent)| match tree[parent].kind {
                Kind::If | Kind::Fallback => {
                    tree.first(parent) != Some(child)
                        && !self.holds_subject(child, subject)
                        && unrelated(parent)
                        && !self.removes_in_every_arm(parent, flow)
                }
                Kind::Catch => !self.holds_subject(parent, subject),
                Kind::Block | Kind::Sequence if !self.holds_subject(parent, subject) => {
                    [self.early_returns(parent, child), self.early_continues(parent, child)]
                        .into_iter()
                        .flatten()
                        .any(unrelated)
                }
                _ => false,
            },
        )
    }

    pub(super) fn is_about_path(&self, condition: NodeId, flow: &Flow<'t>) -> bool {
        let tree = self.tree;
        match (tree[condition].kind, &tree[condition].children[..]) {
            (Kind::If | Kind::Fallback, parts) | (Kind::Test, parts @ [_]) => {
                parts.iter().all(|&part| self.is_about_path(part, flow))
            }
            _ => tree.descend(condition).any(|part| {
                !tree[part].text.is_empty()
                    && flow.places.iter().any(|&place| tree[place].text == tree[part].text)
                    && !self.is_worked_on(part)
            }),
        }
    }

    /// Whether the path is given to a call that does work, as `build(dir)` does, so that its result is about that work.
    fn is_worked_on(&self, path: NodeId) -> bool {
        let tree = self.tree;
        let call = tree[path]
            .parent
            .filter(|&call| tree[call].kind == Kind::Call && tree.first(call) != Some(path));
        call.is_some_and(|call| {
            !sounds_like_question(self.callee_name(call))
                && self.roles(call).iter().all(|role| matches!(role, Role::Creator(_)))
        })
    }

    /// Whether a branch removes the path whichever way it goes.
    fn removes_in_every_arm(&self, branch: NodeId, flow: &Flow<'t>) -> bool {
        let arms = self.tree.rest(branch);
        self.tree[branch].kind == Kind::If
            && arms.len() > 1
            && arms.iter().all(|&arm| self.surely_removes(arm, flow))
    }

    fn surely_removes(&self, node: NodeId, flow: &Flow<'t>) -> bool {
        let tree = self.tree;
        let is_path = |path: NodeId| {
            tree[path].binding.is_some()
                && flow.places.iter().any(|&place| tree[place].binding == tree[path].binding)
        };
        let removes = |role: &&Role| matches!(role, Role::Remover(remover) if self.argument(node, &remover.path).node().is_some_and(is_path));
        match tree[node].kind {
            Kind::If => self.removes_in_every_arm(node, flow),
            Kind::Function | Kind::Catch | Kind::Fallback | Kind::Each => false,
            _ => {
                self.roles(node).iter().any(removes)
                    || tree[node].children.iter().any(|&child| self.surely_removes(child, flow))
            }
        }
    }

    /// Whether a loop assigns the variable again and again, and the removal is outside that loop.
    pub(super) fn sees_only_last_round(&self, removal: NodeId, flow: &Flow<'t>) -> bool {
        let tree = self.tree;
        let &[place] = &flow.places[..] else { return false };
        let scope = tree[place].binding.map_or(Span::EVERYTHING, |binding| tree[binding].scope);
        let mut around =
            tree.climb(place).take_while(|&(_, parent)| tree[parent].kind != Kind::Function);
        let is_plain = tree[place].written
            && tree
                .child(self.writer(place), 1)
                .is_some_and(|value| matches!(tree[value].kind, Kind::Call | Kind::Await));
        is_plain
            && around.any(|(child, parent)| {
                let span = tree[parent].span;
                tree[parent].kind == Kind::Each
                    && tree.child(parent, 2) == Some(child)
                    && !span.covers(scope)
                    && !span.covers(tree[removal].span)
            })
            // Last, because it asks for every earlier `return`, which can cost a round of parsing.
            && !self.is_assigned_once(place)
    }

    /// Whether a struct that was given the path is forgotten, or ends up in a static.
    pub(super) fn is_never_dropped(&self, flow: &Flow<'t>) -> bool {
        let tree = self.tree;
        let fields = flow.places.iter().filter(|&&place| tree[place].kind == Kind::Keyed);
        let structs = fields
            .filter_map(|&field| tree[field].parent)
            .filter(|_| self.catalog.data.static_keyword.is_some());
        let mut queue = Queue::default();
        structs.for_each(|built| queue.push(Flow::at(built)));
        for _ in 0..BUDGET {
            let Some(flow) = queue.pop() else { break };
            if self.is_kept_for_ever(flow.node) {
                return true;
            }
            for event in self.events(&flow) {
                match event {
                    Event::Next(next) if next.shape.is_empty() && next.depth == 0 => {
                        queue.push(next)
                    }
                    Event::Return(function) => {
                        let callers = self.callers(function);
                        // `LazyLock::new(Guard::new)` names the function without calling it.
                        let named_in = callers
                            .escapes
                            .filter(|&name| tree.leads(name, Kind::Call).is_none())
                            .and_then(|name| tree[name].parent);
                        let named_in = named_in.filter(|&call| tree[call].kind == Kind::Call);
                        callers
                            .calls
                            .iter()
                            .copied()
                            .chain(named_in)
                            .for_each(|call| queue.push(flow.to(call)));
                    }
                    _ => {}
                }
            }
        }
        false
    }

    fn is_kept_for_ever(&self, value: NodeId) -> bool {
        let tree = self.tree;
        let is_static =
            |name: NodeId| tree[name].binding.is_some_and(|binding| tree[binding].is_static);
        let forgets = |role: &&Role| matches!(role, Role::Defeat { of: Slot::Argument { .. }, .. });
        let is_static_cell = |call: NodeId| {
            tree[call].kind == Kind::Call && tree.receiver(call).is_some_and(is_static)
        };
        is_static_cell(value)
            || tree[value].parent.filter(|&parent| tree.first(parent) != Some(value)).is_some_and(
                |parent| {
                    (tree[parent].kind == Kind::Assign && tree.first(parent).is_some_and(is_static))
                        || is_static_cell(parent)
                        || self.roles(parent).iter().any(forgets)
                },
            )
    }

    /// Whether an assignment looks like the filling of a cache: under a condition, or after an early return.
    fn is_assigned_once(&self, write: NodeId) -> bool {
        let tree = self.tree;
        let mut around =
            tree.climb(write).take_while(|&(_, parent)| tree[parent].kind != Kind::Function);
        tree.child(self.writer(write), 1).is_some_and(|value| tree[value].kind == Kind::Fallback)
            || around.any(|(child, parent)| {
                tree[parent].kind == Kind::If || !self.early_returns(parent, child).is_empty()
            })
    }

    /// The branches before a statement of a block that can leave the function.
    fn early_returns(&self, block: NodeId, statement: NodeId) -> Vec<NodeId> {
        let is_block = matches!(self.tree[block].kind, Kind::Block | Kind::Sequence);
        if is_block {
            self.early_exits(block, statement, Kind::Return, "return")
        } else {
            Vec::new()
        }
    }

    /// The branches before a statement of a loop's body that can go on to the next round.
    fn early_continues(&self, block: NodeId, statement: NodeId) -> Vec<NodeId> {
        let may_be_loop =
            self.tree[block].parent.is_some_and(|parent| self.tree[parent].kind != Kind::Function);
        if may_be_loop {
            self.early_exits(block, statement, Kind::Continue, "continue")
        } else {
            Vec::new()
        }
    }

    fn early_exits(
        &self,
        block: NodeId,
        statement: NodeId,
        jump: Kind,
        keyword: &'static str,
    ) -> Vec<NodeId> {
        let tree = self.tree;
        let before = Span::new(tree[block].span.start, tree[statement].span.start);
        self.ask(Question::Mentions(keyword, before));
        let continues = |&arm: &NodeId| {
            std::iter::once(&arm)
                .chain(&tree[arm].children)
                .any(|&inner| tree[inner].kind == Kind::Continue)
        };
        let jumps = |&branch: &NodeId| {
            let returns = tree.descend(branch).any(|inner| tree[inner].kind == Kind::Return);
            let found = [
                (Kind::Return, returns),
                (Kind::Continue, tree.rest(branch).iter().any(continues)),
            ];
            found.into_iter().filter_map(move |(jump, is_there)| is_there.then_some((branch, jump)))
        };
        let branches = tree[block].children.iter().filter(|&&child| tree[child].kind == Kind::If);
        let exits =
            self.memoized(&self.exits, block, Vec::new(), || branches.flat_map(jumps).collect());
        let earlier = exits
            .iter()
            .take(MOST_EXITS)
            .filter(|&&(branch, _)| tree[branch].span.start < before.end);
        earlier.filter(|&&(_, kind)| kind == jump).map(|&(branch, _)| branch).collect()
    }

    pub(super) fn is_assigned_for_each_test(&self, write: NodeId) -> bool {
        let tree = self.tree;
        let Some(function) = tree[write].function else { return false };
        let is_setup = |function: NodeId| self.is_setup_of_each_test(function);
        let is_test = |function: NodeId| {
            self.is_test_function(function)
                || tree[function]
                    .parent
                    .is_some_and(|call| self.test_period(call) == Some(Period::Test))
        };
        let writes = tree[write].binding.map_or(&[][..], |binding| &tree[binding].writes);
        let in_other_tests = || {
            writes
                .iter()
                .filter_map(|&other| tree[other].function)
                .take(64)
                .any(|other| other != function && is_test(other))
        };
        let called_for_each = || {
            let callers: Vec<_> = self
                .callers(function)
                .calls
                .iter()
                .filter_map(|&call| tree[call].function)
                .take(64)
                .collect();
            callers.iter().any(|&caller| is_setup(caller))
                || callers.iter().filter(|&&caller| is_test(caller)).count() > 1
        };
        (is_setup(function) || (is_test(function) && in_other_tests()) || called_for_each())
            && !self.is_assigned_once(write)
    }

    /// Whether the next statement that assigns the variable, in the same block, drops what it held.
    pub(super) fn is_overwritten(&self, write: NodeId) -> bool {
        let tree = self.tree;
        let Some(binding) = tree[write].binding else { return false };
        let writes = &tree[binding].writes;
        let next = writes
            .get(writes.partition_point(|&other| tree[other].span.start <= tree[write].span.start));
        next.is_some_and(|&next| {
            tree[self.writer(next)].parent == tree[self.writer(write)].parent
                && self.drops_old_value(next)
        })
    }

    /// `dir = join(dir, "inner")` mentions the path, and still drops it.
    pub(super) fn drops_old_value(&self, write: NodeId) -> bool {
        let tree = self.tree;
        let is_new_path =
            |value: NodeId| tree[value].kind == Kind::Concat || self.joined(value).is_some();
        let values = tree.rest(self.writer(write)).iter().filter(|&&value| !is_new_path(value));
        !values
            .flat_map(|&value| tree.descend(value))
            .any(|part| tree[part].binding == tree[write].binding)
    }
}
