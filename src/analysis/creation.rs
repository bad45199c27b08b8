//! Whether the file creates anything at a root's or a literal's path.

use super::Analysis;
use super::flow::{BUDGET, Event, Flow, Purpose, Queue};
use crate::catalog::{Creator, Role, Slot};
use crate::ir::{Kind, NodeId};
use std::collections::VecDeque;
use std::rc::Rc;

/// A path below the root that the file makes by hand.
pub struct HandMade<'t> {
    pub path: Rc<Flow<'t>>,
    /// The calls that create it, and those that lead to them.
    pub creations: Vec<NodeId>,
}

impl<'t> HandMade<'t> {
    /// Where to follow it from, for a verdict.
    pub fn start(&self) -> Flow<'t> {
        Flow { depth: 0, detour: None, purpose: Purpose::Any, ..Flow::clone(&self.path) }
    }
}

impl<'t> Analysis<'t> {
    /// The paths that are created, each as the first expression that names something below the root.
    pub(super) fn hand_made(&self, site: NodeId, is_bare_root: bool) -> Vec<HandMade<'t>> {
        if self.settings.landmarks.creators.is_empty() {
            return Vec::new();
        }
        let start = Flow { purpose: Purpose::Creation, ..Flow::at(site) };
        let mut made: Vec<HandMade> = Vec::new();
        let mut seen = Queue::default();
        let mut pending =
            VecDeque::from([((!is_bare_root).then(|| Rc::new(start.clone())), start)]);
        for _ in 0..BUDGET {
            let Some((path, flow)) = pending.pop_front() else { break };
            let mut nexts = Vec::new();
            for event in self.events(&flow) {
                match event {
                    Event::Next(next) if next.removal.is_none() => nexts.push(next),
                    Event::Return(function) if flow.shape.is_empty() => {
                        nexts
                            .extend(self.callers(function).calls.iter().map(|&call| flow.to(call)));
                    }
                    Event::Call { call, .. } if flow.is_path() && self.creates(call, flow.node) => {
                        let path = path.clone().or_else(|| {
                            self.first_push_onto(flow.node).map(|_| Rc::new(Flow::at(site)))
                        });
                        let Some(path) = path.filter(|path| flow.depth >= path.depth) else {
                            continue;
                        };
                        let creations = flow.frames.iter().map(|frame| frame.site).chain([call]);
                        match made.iter_mut().find(|known| known.path.node == path.node) {
                            Some(known) => known.creations.extend(creations),
                            None => made.push(HandMade { path, creations: creations.collect() }),
                        }
                    }
                    _ => {}
                }
            }
            for mut next in nexts.into_iter().filter(|next| seen.admits(next)) {
                let same_expression =
                    path.as_ref().is_none_or(|path| path.places.len() == next.places.len());
                let names_another = std::mem::take(&mut next.sibling)
                    || (same_expression && next.depth > flow.depth);
                pending.push_back((
                    if names_another { Some(Rc::new(next.clone())) } else { path.clone() },
                    next,
                ));
            }
        }
        made
    }

    /// `path.push("name")` moves a variable below the root without assigning to it.
    pub(super) fn first_push_onto(&self, name: NodeId) -> Option<NodeId> {
        self.all_reads(name)
            .iter()
            .filter_map(|&read| self.tree.method_call_on(read))
            .find(|&call| self.inserts(call))
    }

    fn creates(&self, call: NodeId, path: NodeId) -> bool {
        self.roles(call).into_iter().any(|role| {
            let Role::Creator(Creator { path: slot, mode, after }) = role else { return false };
            let asked_for = |&link: &NodeId| {
                let owner = self.tree.receiver(link).map_or("", |owner| &self.tree[owner].text);
                after.iter().any(|name| name == self.callee_name(link) || name == owner)
                    && !self.is_constant(self.argument(link, &Slot::FIRST), false)
            };
            self.argument(call, slot).node() == Some(path)
                && mode.as_ref().is_none_or(|mode| {
                    self.argument(call, mode).node().is_some_and(|mode| self.asks_to_write(mode))
                })
                && (after.is_empty() || self.builder_chain(call).iter().any(asked_for))
        })
    }

    fn asks_to_write(&self, mode: NodeId) -> bool {
        let letters = self.constant_text(mode).and_then(|mode| mode.split([':', '|']).next());
        letters.is_some_and(|letters| letters.contains(['w', 'a', 'x']))
            || self.tree[mode].kind == Kind::True
            || self.tree.descend(mode).any(|flag| &*self.tree[flag].text == "O_CREAT")
    }
}
