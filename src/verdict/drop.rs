//! A destructor that removes the path does nothing for a value that is never dropped.

use super::step;
use crate::catalog::{Role, Slot, has};
use crate::flow::{Event, Flow, Worklist};
use crate::ir::{Call, Kind, Node, Usage};
use crate::semantic::Model;

/// Whether a struct that was given the path is forgotten, or ends up in a static.
pub fn is_never_dropped<'t>(model: &Model<'t>, flow: &Flow<'t>) -> bool {
    let fields = flow.holders.iter().filter(|holder| holder.is(Kind::Keyed));
    let mut worklist = Worklist::of(model, fields.filter_map(|field| field.parent()).map(Flow::at));
    while let Some(flow) = worklist.pop() {
        if is_kept_for_ever(model, flow.node) {
            return true;
        }
        for event in step(model, &flow) {
            match event {
                Event::Next(next) if next.shape.is_empty() && next.depth == 0 => {
                    worklist.push(next)
                }
                Event::Return(function) => {
                    let callers = model.callers(function);
                    // `LazyLock::new(Guard::new)` names the function without calling it.
                    let named_in = callers.escapes.and_then(Node::passed_to);
                    callers
                        .calls
                        .iter()
                        .copied()
                        .chain(named_in)
                        .for_each(|call| worklist.push(flow.to(call)));
                }
                _ => {}
            }
        }
    }
    false
}

fn is_kept_for_ever<'t>(model: &Model<'t>, value: Node<'t>) -> bool {
    let is_static = |name: Node| name.variable().is_some_and(|variable| variable.is_static());
    let is_on_static = |call: Call| call.receiver().is_some_and(is_static);
    value.as_call().is_some_and(is_on_static)
        || match value.usage() {
            Usage::Value(assignment) => is_static(assignment.target()),
            Usage::Argument(call) => {
                is_on_static(call)
                    || has!(model.roles(call), Role::Defeat { of: Slot::Argument { .. }, .. })
            }
            _ => false,
        }
}
