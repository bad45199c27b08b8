//! From needles to the nodes that may be sites: the needle, what it is bound to, and that binding's
//! uses.

use super::tmp_literal::is_root_piece;
use crate::catalog::{Role, TEMP_VARIABLES, has};
use crate::ir::{File, Kind, Node, Usage};
use crate::semantic::Model;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

/// What leads to a site is the node's value itself, or lies somewhere inside it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Lead {
    Itself,
    Inside,
}

/// In source order, outer nodes first.
pub fn find<'t>(model: &Model<'t>, file: &'t File, needles: Option<&[usize]>) -> Vec<Node<'t>> {
    let mut candidates: Vec<_> = match needles {
        None => file.all_nodes().collect(),
        Some(needles) => {
            let mut pending: Vec<_> =
                file.nodes_at(needles).map(|node| (node, Lead::Itself)).collect();
            pending.reverse();
            let mut seen = FxHashSet::default();
            while let Some((node, lead)) = pending.pop() {
                if seen.insert((node, lead)) {
                    let follow = if node.is_written() { follow_target } else { follow_value };
                    follow(model, node, lead, &mut pending);
                }
            }
            seen.into_iter().map(|(node, _)| node).collect()
        }
    };
    candidates.sort_by_key(|node| (node.span().start, Reverse(node.id())));
    candidates.dedup();
    candidates
}

/// Whether the value is an API, a module that has one, or a piece of a root or a key.
fn is_promising<'t>(model: &Model<'t>, node: Node<'t>) -> bool {
    let is_piece = |text: &str| {
        TEMP_VARIABLES.contains(&text)
            || is_root_piece(model, text)
            || model.catalog.is_site_word(text)
    };
    model.names(node).iter().any(|name| model.catalog.leads_to_site(name))
        || node.string().is_some_and(crate::verdict::mints_in_shell)
        || model.own_mint(node).is_some()
        || model.constant_text(node).is_some_and(is_piece)
}

fn follow_target<'t>(
    model: &Model<'t>,
    target: Node<'t>,
    lead: Lead,
    pending: &mut Vec<(Node<'t>, Lead)>,
) {
    match (target.variable(), target.as_access()) {
        (None, None) => pending.extend(target.subpatterns().map(|part| (part, lead))),
        // `host.make = api` puts it inside `host`.
        (None, Some(access)) if model.is_own_object(access.object()) => {
            pending.extend(model.all_reads(access.object()).map(|read| (read, Lead::Inside)))
        }
        (Some(_), member)
            if lead == Lead::Inside || is_promising(model, target) || member.is_some() =>
        {
            pending.extend(model.all_reads(target).map(|read| (read, lead)))
        }
        _ => {}
    }
}

fn follow_value<'t>(
    model: &Model<'t>,
    node: Node<'t>,
    lead: Lead,
    pending: &mut Vec<(Node<'t>, Lead)>,
) {
    let Some(parent) = node.parent() else { return };
    match (node.usage(), parent.kind()) {
        (_, Kind::Index | Kind::Call) if node.is(Kind::Text) => {
            pending.push((parent, Lead::Itself));
            // `vi.mock("tmp", (original) => …)`
            pending.extend(callback_parameters(model, parent).map(|it| (it, Lead::Inside)));
        }
        _ if lead == Lead::Itself && !is_promising(model, node) => {}
        (Usage::Value(assignment), _) => {
            pending.extend([(assignment.target(), lead), (parent, lead)])
        }
        (Usage::Collection(each) | Usage::LoopBody(each), _) => {
            pending.extend([(each.pattern(), lead), (parent, lead)])
        }
        (_, Kind::Keyed | Kind::Object | Kind::List | Kind::Spread) => {
            pending.push((parent, Lead::Inside))
        }
        (_, Kind::Return) => {
            pending.extend(parent.function().map(|function| (*function, Lead::Inside)))
        }
        (_, Kind::Await | Kind::If | Kind::Fallback | Kind::Sequence) => {
            pending.push((parent, lead))
        }
        (_, Kind::Member | Kind::Index | Kind::Call) => {
            let holds = |it: Node| matches!(it.kind(), Kind::Object | Kind::List | Kind::Function);
            let is_inside = lead == Lead::Inside && model.origin_nodes(parent).any(holds);
            pending.push((parent, if is_inside { Lead::Inside } else { Lead::Itself }));
            // `api.bind(…)` and `api.call(…)`
            pending.extend(parent.called().map(|call| (*call, Lead::Itself)));
            pending.extend(callback_parameters(model, parent).map(|it| (it, lead)));
        }
        _ => {}
    }
}

/// The parameters of the callbacks in `load().then(callback)`, given the call or its method.
fn callback_parameters<'t>(model: &Model<'t>, node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    let call = node.called().filter(|_| node.is(Kind::Member)).or(node.as_call());
    let callbacks =
        call.into_iter().flat_map(|call| call.arguments()).filter_map(Node::as_function);
    let gives =
        move |call| has!(model.roles(call), Role::Runner { given: Some(_), .. } | Role::Mock);
    callbacks.filter(move |_| call.is_some_and(gives)).map(|callback| callback.signature())
}
