//! The one worklist of every search that follows a value.

use super::{Flow, Frame, Removal};
use crate::ir::Node;
use crate::semantic::{Model, Step, caps};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// What makes two flows the same for all that follows.
#[derive(PartialEq, Eq, Hash)]
struct Visit<'t> {
    node: Node<'t>,
    shape: Vec<Step<'t>>,
    depth: i32,
    removal: Option<Removal<'t>>,
    frame: Option<Frame<'t>>,
    shared_by: Option<Node<'t>>,
    is_diverted: bool,
}

/// The flows still to follow, each only once, and each with a note of the search's own.
/// It spends the steps of `Model::bounded`.
pub struct Worklist<'m, 't, Note = ()> {
    model: &'m Model<'t>,
    pending: VecDeque<(Flow<'t>, Note)>,
    seen: FxHashSet<Visit<'t>>,
}

impl<'m, 't, Note> Worklist<'m, 't, Note> {
    pub fn new(model: &'m Model<'t>) -> Self {
        Self { model, pending: VecDeque::new(), seen: FxHashSet::default() }
    }

    pub fn push_noted(&mut self, flow: Flow<'t>, note: Note) {
        let visit = || Visit {
            node: flow.node,
            shape: flow.shape.clone(),
            depth: flow.depth,
            removal: flow.removal,
            frame: flow.frames.last().copied(),
            shared_by: flow.shared_by,
            is_diverted: flow.diverted_by.is_some(),
        };
        let is_within = self.model.is_within(flow.shape.len(), caps::NESTING)
            && self.model.is_within(flow.frames.len(), caps::CALLS);
        if is_within && self.seen.insert(visit()) {
            self.pending.push_back((flow, note));
        }
    }

    pub fn pop_noted(&mut self) -> Option<(Flow<'t>, Note)> {
        self.pending.pop_front().filter(|_| self.model.spend_step())
    }
}

impl<'m, 't> Worklist<'m, 't> {
    pub fn of(model: &'m Model<'t>, starts: impl IntoIterator<Item = Flow<'t>>) -> Self {
        let mut worklist = Self::new(model);
        starts.into_iter().for_each(|start| worklist.push(start));
        worklist
    }

    pub fn push(&mut self, flow: Flow<'t>) {
        self.push_noted(flow, ());
    }

    pub fn pop(&mut self) -> Option<Flow<'t>> {
        self.pop_noted().map(|(flow, ())| flow)
    }
}
