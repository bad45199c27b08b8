//! Mints that remove what they made, as they are written, and so are no finding.

use crate::catalog::{Cleanup, Slot, WORDS, last_part};
use crate::flow::{self, Event, Flow, Worklist};
use crate::ir::{Call, Kind, Node};
use crate::semantic::mints::MintCall;
use crate::semantic::{Model, hooks};

/// A guard does so until it is defeated.
pub fn cleans_itself<'t>(model: &Model<'t>, mint: &MintCall<'t>) -> bool {
    let is = |slot, value| model.is_constant(mint.argument(model, slot), value);
    let row = mint.row;
    !row.kept_by.as_ref().is_some_and(|(slot, value)| is(slot, *value))
        && row.needs.as_ref().is_none_or(|slot| is(slot, true))
        && match &row.cleanup {
            Cleanup::Never => false,
            Cleanup::Itself | Cleanup::Guard => true,
            // Past a limit it is a finding, whose verdict then says so.
            Cleanup::Disposed => model.bounded(|| is_disposed(model, mint.call)).0,
            Cleanup::After(switch) => {
                let is_swept = |name: &'t String| {
                    mint.call
                        .file()
                        .spelled(last_part(name))
                        .any(|it| model.names(it).contains(name))
                };
                is_switched_on(model, switch, mint.call)
                    && (!hooks::skips_exit_handlers(model, mint.call.file())
                        || row.swept_by.iter().any(is_swept))
            }
        }
}

/// Whether the handle, not just its path, reaches `using`, a `DisposableStack` or a `return`.
fn is_disposed<'t>(model: &Model<'t>, call: Call<'t>) -> bool {
    let takes_path = |node: Node| {
        matches!(node.kind(), Kind::Member | Kind::Keyed)
            && model.catalog.data.path_members.has(node.text())
    };
    let is_handle = |flow: &Flow| {
        flow.node.member_taken().is_none()
            && !takes_path(flow.node)
            && !flow.holders.last().and_then(|holder| holder.parent()).is_some_and(takes_path)
    };
    let mut worklist = Worklist::of(model, [Flow::at(call)]);
    while let Some(flow) = worklist.pop() {
        let is_whole = flow.shape.is_empty();
        if is_whole
            && flow.node.parent().is_some_and(|up| matches!(up.kind(), Kind::Using | Kind::Return))
        {
            return true;
        }
        for event in flow::step(model, &flow) {
            match event {
                Event::Next(next) if is_handle(&next) => worklist.push(next),
                Event::Call { call, argument: Some(_) }
                    if is_whole && WORDS.adopters.has(model.callee_name(call)) =>
                {
                    return true;
                }
                _ => {}
            }
        }
    }
    false
}

/// Whether the file calls `switch`, and has not turned it off again before `mint`.
fn is_switched_on<'t>(model: &Model<'t>, switch: &'t str, mint: Call<'t>) -> bool {
    let alias = |node: Node<'t>| node.assigned_by().map(|it| it.target()).or(node.value());
    let uses = mint.file().spelled(last_part(switch)).flat_map(|node| {
        alias(node).into_iter().flat_map(|alias| model.all_reads(alias)).chain([node])
    });
    let uses = uses.filter(|&used| model.names(used).iter().any(|name| name == switch));
    let mut calls: Vec<_> = uses.filter_map(Node::called).collect();
    calls.sort_by_key(|call| call.span().start);
    let last = calls.iter().rfind(|call| call.span().start <= mint.span().start).or(calls.first());
    last.is_some_and(|&call| !model.is_constant(model.argument(call, &Slot::FIRST), false))
}
