//! Follows a value forward: through expressions, variables, collections and the file's own functions.

mod calls;
mod detours;
mod stores;
mod subclasses;

use super::Analysis;
use super::trace::Step;
use crate::catalog::{Role, Slot};
use crate::ir::{Kind, NodeId};
use crate::roots::is_slash;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// How many steps one value is followed for.
pub const BUDGET: usize = 20_000;
const DEEPEST: usize = 6;

/// A value at one expression.
#[derive(Debug, Clone)]
pub struct Flow<'t> {
    pub node: NodeId,
    /// The steps from the expression's value to the followed one, last first.
    pub shape: Vec<Step<'t>>,
    /// How many names were joined onto the path.
    pub depth: i32,
    /// Text was added to the path's last name, so it is another path.
    pub sibling: bool,
    /// It was made by a joiner, so its `name` is its last part, not the path that a handle holds.
    pub joined: bool,
    /// The value is not the path, but a function that removes it.
    pub removal: Option<Removal>,
    /// The file's own functions that it went into, innermost last.
    pub frames: Vec<Frame>,
    /// The variables and fields that held it.
    pub places: Vec<NodeId>,
    /// The assignment whose variable was read in another function, so that a later one can replace it first.
    pub shared_by: Option<NodeId>,
    /// A branch or an assignment because of which another value may be here instead.
    pub detour: Option<NodeId>,
    pub purpose: Purpose,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Any,
    /// Only to see whether the path is created. Most literals are test data, and following those into every object
    /// and function would cost much and find little.
    Creation,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Frame {
    pub function: NodeId,
    /// The call or, where the function was handed to one, that argument.
    pub site: NodeId,
    pub handed_over: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Removal {
    pub at: NodeId,
    pub asynchronous: bool,
    pub conditional: bool,
    /// It is unknown code, which may or may not remove anything.
    pub doubtful: bool,
}

impl Removal {
    pub fn at(at: NodeId) -> Self {
        Self { at, asynchronous: false, conditional: false, doubtful: false }
    }
}

pub enum Event<'t> {
    Next(Flow<'t>),
    /// It is an argument, or else the receiver, of a call that does more than pass it on.
    Call {
        call: NodeId,
        argument: Option<NodeId>,
    },
    /// It is called.
    Invoked(NodeId),
    /// This function returns it, to callers other than the one it came from.
    Return(NodeId),
    /// Other files can reach it from here.
    Escape(NodeId),
    /// It is stored in an environment variable.
    Environment(Option<&'t str>),
    Tested(NodeId),
    Other(NodeId),
}

impl<'t> Flow<'t> {
    pub fn at(node: NodeId) -> Self {
        Self {
            node,
            shape: Vec::new(),
            depth: 0,
            sibling: false,
            joined: false,
            removal: None,
            frames: Vec::new(),
            places: Vec::new(),
            shared_by: None,
            detour: None,
            purpose: Purpose::Any,
        }
    }

    pub fn to(&self, node: NodeId) -> Self {
        Self { node, ..self.clone() }
    }

    fn perhaps(self, detour: Option<NodeId>) -> Self {
        Self { detour: self.detour.or(detour), ..self }
    }

    pub fn inside(mut self, step: Step<'t>) -> Self {
        self.shape.push(step);
        self
    }

    /// The flow after a step into the value, if that step leads to what is followed.
    pub fn through(&self, step: Step<'t>) -> Option<Self> {
        let (&outer, inner) = self.shape.split_last()?;
        let fits = outer == step
            || step == Step::Item
            || (outer == Step::Item && matches!(step, Step::Position(_)));
        fits.then(|| Self { shape: inner.to_vec(), ..self.clone() })
    }

    pub fn is_path(&self) -> bool {
        self.shape.is_empty() && self.removal.is_none()
    }
}

/// What makes two flows the same for all that follows.
type Visit<'t> = (NodeId, Vec<Step<'t>>, i32, Option<Removal>, Option<Frame>, Option<NodeId>, bool);

/// The flows still to be followed, each only once.
#[derive(Default)]
pub struct Queue<'t> {
    pending: VecDeque<Flow<'t>>,
    seen: FxHashSet<Visit<'t>>,
}

impl<'t> Queue<'t> {
    pub fn admits(&mut self, flow: &Flow<'t>) -> bool {
        let bounded = flow.shape.len() <= DEEPEST
            && flow.frames.len() <= DEEPEST
            && flow.depth.unsigned_abs() <= 2 * DEEPEST as u32;
        bounded
            && self.seen.insert((
                flow.node,
                flow.shape.clone(),
                flow.depth,
                flow.removal,
                flow.frames.last().copied(),
                flow.shared_by,
                flow.detour.is_some(),
            ))
    }

    pub fn push(&mut self, flow: Flow<'t>) {
        if self.admits(&flow) {
            self.pending.push_back(flow);
        }
    }

    pub fn pop(&mut self) -> Option<Flow<'t>> {
        self.pending.pop_front()
    }
}

impl<'t> Analysis<'t> {
    /// Shows `visit` every event until it returns false. Returns whether it saw them all.
    pub(super) fn walk(
        &self,
        starts: Vec<Flow<'t>>,
        visit: impl FnMut(&Flow<'t>, Event<'t>) -> bool,
    ) -> bool {
        self.walk_where(starts, |_| true, visit)
    }

    pub(super) fn walk_where(
        &self,
        starts: Vec<Flow<'t>>,
        follow: impl Fn(&Flow<'t>) -> bool,
        mut visit: impl FnMut(&Flow<'t>, Event<'t>) -> bool,
    ) -> bool {
        let mut queue = Queue::default();
        starts.into_iter().for_each(|start| queue.push(start));
        for _ in 0..BUDGET {
            let Some(flow) = queue.pop() else { return true };
            for event in self.events(&flow) {
                if let Event::Next(next) = &event
                    && follow(next)
                {
                    queue.push(next.clone());
                }
                if !visit(&flow, event) {
                    return false;
                }
            }
        }
        false
    }

    /// What happens to a value next.
    pub(super) fn events(&self, flow: &Flow<'t>) -> Vec<Event<'t>> {
        let (tree, node) = (self.tree, flow.node);
        let mut events = Vec::new();
        if tree[node].written {
            self.bind(
                if tree[node].kind == Kind::Keyed { tree[node].children[0] } else { node },
                flow.clone(),
                &mut events,
            );
            return events;
        }
        if tree[node].binding.is_some() {
            self.rely_on(node);
        }
        let Some(parent) = tree[node].parent else { return events };
        let position = tree[parent].children.iter().take(4096).position(|&child| child == node);
        let (is_first, is_last) =
            (position == Some(0), tree[parent].children.last() == Some(&node));
        let up = flow.to(parent);
        match tree[parent].kind {
            Kind::Await => events.push(Event::Next(up)),
            Kind::Sequence if is_last => events.push(Event::Next(up)),
            Kind::If if is_first => events.push(Event::Tested(parent)),
            Kind::If | Kind::Fallback => events.push(Event::Next(self.chosen_by(parent, flow))),
            Kind::Test => events.push(Event::Tested(parent)),
            Kind::Assign | Kind::Using => {
                self.bind(tree[parent].children[0], flow.clone(), &mut events);
                if tree[parent]
                    .parent
                    .is_some_and(|around| !matches!(tree[around].kind, Kind::Block | Kind::If))
                    && !tree[parent].written
                {
                    events.push(Event::Next(up));
                }
            }
            Kind::Each if position == Some(1) => {
                flow.through(Step::Item)
                    .into_iter()
                    .for_each(|item| self.bind(tree[parent].children[0], item, &mut events));
            }
            Kind::Each => events.push(Event::Next(up.inside(Step::Item))),
            Kind::List => {
                let is_tuple = tree[parent]
                    .children
                    .iter()
                    .take(64)
                    .all(|&item| tree[item].kind != Kind::Spread);
                events.push(Event::Next(
                    up.inside(position.filter(|_| is_tuple).map_or(Step::Item, Step::Position)),
                ));
            }
            Kind::Keyed | Kind::Spread => self.enter_literal(parent, flow, &mut events),
            Kind::Member | Kind::Index if is_first && !tree[parent].written => {
                self.enter_member(parent, flow, &mut events)
            }
            Kind::Call if is_first => events.push(Event::Invoked(parent)),
            Kind::Call => self.enter_call(parent, Some(node), flow, &mut events),
            Kind::Concat if is_first && flow.is_path() => {
                events.push(Event::Next(self.appended(up)))
            }
            // `paths += [path]`
            Kind::Concat if matches!(flow.shape.last(), Some(Step::Item | Step::Position(_))) => {
                events
                    .extend(up.through(Step::Item).map(|item| Event::Next(item.inside(Step::Item))))
            }
            Kind::PathJoin if flow.is_path() => {
                events.extend(self.joined_onto(parent, flow).map(Event::Next))
            }
            Kind::Return => self.out_of_function(parent, flow, &mut events),
            Kind::Yield | Kind::Export => events.push(Event::Escape(parent)),
            Kind::Block | Kind::Sequence | Kind::Member => {}
            Kind::Index if is_first => {}
            _ => events.push(Event::Other(parent)),
        }
        events
    }

    fn enter_literal(&self, entry: NodeId, flow: &Flow<'t>, events: &mut Vec<Event<'t>>) {
        let Some(holder) = self.tree[entry].parent else { return };
        match (self.tree[holder].kind, self.tree[entry].kind) {
            (Kind::Call, Kind::Keyed) => self.enter_call(holder, Some(entry), flow, events),
            (Kind::Call, _) => self.enter_call(
                holder,
                Some(entry),
                &flow.through(Step::Item).unwrap_or_else(|| flow.clone()),
                events,
            ),
            (_, Kind::Keyed) => {
                events.push(Event::Next(flow.to(holder).inside(self.step_of(entry))));
                self.reach_reads(entry, flow.clone(), events);
            }
            (Kind::List, _) => events.extend(
                flow.through(Step::Item)
                    .map(|item| Event::Next(item.to(holder).inside(Step::Item))),
            ),
            _ => events.push(Event::Next(flow.to(holder))),
        }
    }

    fn enter_member(&self, access: NodeId, flow: &Flow<'t>, events: &mut Vec<Event<'t>>) {
        let (data, step) = (&self.catalog.data, self.step_of(access));
        let named = |names: &[String]| names.iter().any(|name| Step::Key(name) == step);
        let call = self.tree.leads(access, Kind::Call);
        if let Some(inner) = flow.through(step) {
            events.push(Event::Next(inner.to(access)));
        } else if flow.is_path() && !flow.joined && named(&data.path_members) {
            events.push(Event::Next(flow.to(call.unwrap_or(access))));
        } else if flow.is_path() && named(&data.remover_members) {
            events.push(Event::Next(Flow {
                removal: Some(Removal::at(call.unwrap_or(access))),
                ..flow.to(access)
            }));
        } else if flow.is_path() && named(data.parent_member.as_slice()) {
            events.push(Event::Next(Flow { depth: flow.depth - 1, ..flow.to(access) }));
        } else if let Some(call) = call {
            self.enter_call(call, None, flow, events);
        } else if flow.is_path()
            && matches!(step, Step::Position(_))
            && self.tree[access].kind == Kind::Member
        {
            // A kept file comes with its path.
            events.push(Event::Next(flow.to(access)));
        } else if flow.is_path() {
            // `stack.callback(path.unlink)` hands on the method.
            let removes = self.roles_of(access).iter().any(
                |role| matches!(role, Role::Remover(remover) if remover.path == Slot::Receiver),
            );
            events.push(if removes {
                Event::Next(Flow { removal: Some(Removal::at(access)), ..flow.to(access) })
            } else {
                Event::Other(access)
            });
        }
    }

    /// `${path}/name` is below the path, and `${path}.bak` is beside it.
    fn appended(&self, mut flow: Flow<'t>) -> Flow<'t> {
        let added: String = self
            .tree
            .rest(flow.node)
            .iter()
            .map(|&part| self.values(part).swap_remove(0))
            .collect();
        flow.sibling |= !added.is_empty() && !added.starts_with(is_slash);
        flow.depth += levels(&added);
        flow
    }

    fn joined_onto(&self, joiner: NodeId, flow: &Flow<'t>) -> Option<Flow<'t>> {
        let joined = self.joined(joiner)?;
        let position = joined
            .parts
            .iter()
            .position(|&part| part == flow.node)
            .filter(|&position| position == 0 || joined.resets)?;
        let is_written = |part: NodeId| self.tree[part].kind == Kind::Text;
        let added = joined.parts[position + 1..]
            .iter()
            .map(|&part| if is_written(part) { levels(&self.tree[part].text) } else { 1 });
        Some(Flow { depth: flow.depth + added.sum::<i32>(), joined: true, ..flow.to(joiner) })
    }
}

/// How many levels a relative path goes down.
fn levels(path: &str) -> i32 {
    path.split(is_slash)
        .map(|name| if name == ".." { -1 } else { i32::from(!matches!(name, "" | ".")) })
        .sum()
}
