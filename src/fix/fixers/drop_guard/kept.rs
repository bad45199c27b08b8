//! A guard that is kept, as by `keep()` or `mem::forget`, only so that its path outlives it.

use super::{Cure, Host, UNUSUAL, code, in_place_of, reliance};
use crate::diagnostic::Edit;
use crate::fix::Reason;
use crate::fix::surroundings::Context;
use crate::ir::{Call, Kind, Need, Node, Nodes};
use crate::rules::defeats::{Cause, Defeat, defeats};
use crate::semantic::Given;
use crate::semantic::mints::MintCall;
use crate::source::Span;

pub(super) fn cure<'t>(cure: &mut Cure<'_, 't>, host: &Host<'t>) -> Result<(), Reason> {
    let (cx, node) = (cure.cx, cure.site.node);
    let Some(Defeat { guard, cause: Cause::Call { name, subject }, .. }) =
        defeats(&cx.model, &[node]).pop()
    else {
        return Err("it is meant to last as long as the process");
    };
    if node.climb_in_function().any(|(child, up)| up.is(Kind::If) && child.position() > 0) {
        return Err("it is kept only on a condition, which looks deliberate");
    }
    reliance::require_none_later(cure, *guard.call)?;
    reliance::require_none_later(cure, node)?;
    let is_of_tempfile = guard.row.built
        || cx.model.names(guard.call.callee()).iter().any(|it| it.starts_with("tempfile."));
    if !is_of_tempfile || cx.text.contains("camino") {
        return Err("only the guards of `tempfile` have a cure");
    }
    let call = node.as_call().filter(|it| host.is_test && it.function() == Some(host.function));
    let held = call.and_then(|call| match name {
        "keep" | "into_path" if guard.label == "tempdir" && call.arguments().len() == 0 => {
            borrow_instead(cx, host, call, subject)
        }
        "forget" => without_forgetting(cx, host, call, subject),
        _ => None,
    });
    match held {
        Some(edits) => cure.edits.extend(edits),
        None => nest(cure, host, &guard)?,
    }
    cure.may_reflow |= name != "forget";
    Ok(())
}

/// Whether a variable is dropped only when the function ends.
fn lasts(host: &Host, name: Node) -> bool {
    let declaration = name.variable().and_then(|it| it.writes().only()).map(Node::writer);
    name.is(Kind::Name)
        && declaration.is_some_and(|it| host.outline.statements.contains(&it.span()))
}

/// Binds the guard, and takes its path without consuming it.
fn borrow_instead<'t>(
    cx: &Context<'t>,
    host: &Host<'t>,
    keep: Call<'t>,
    guard: Node<'t>,
) -> Option<Vec<Edit>> {
    let whole = keep.span();
    let borrowed = |name: &str| Edit::new(whole, in_place_of(*keep, &format!("{name}.path()")));
    let statement = host.statement_of(*keep)?;
    let before = code(cx).compact(Span::new(statement.start, whole.start));
    if whole.end + 1 == statement.end && (before.is_empty() || before == "let_=") {
        return without_forgetting(cx, host, keep, guard);
    }
    let made = cx.source(keep).rsplit_once('.')?.0.trim_end();
    if guard.is(Kind::Name) {
        return (made == guard.text() && lasts(host, guard)).then(|| vec![borrowed(made)]);
    }
    // It is made once, and from nothing that the statement itself declares.
    let is_paired = made.matches('(').count() == made.matches(')').count();
    if before.contains(['{', '#'])
        || !is_paired
        || !cx.model.origin_nodes(guard).all(|it| guard.covers(it))
    {
        return None;
    }
    let path = keep.assigned_by().map(|it| it.target()).filter(|it| it.is(Kind::Name));
    let stem = path.map_or("dir", |it| it.text().trim_start_matches('_'));
    let name = cx.free_name(&[format!("{stem}_guard")], host.function.span());
    cx.declared.borrow_mut().push((statement, name.clone()));
    Some(vec![
        code(cx).insert_before(statement.start, &format!("let {name} = {made};")),
        borrowed(&name),
    ])
}

/// Takes out a statement that only gives the guard up.
fn without_forgetting<'t>(
    cx: &Context<'t>,
    host: &Host<'t>,
    call: Call<'t>,
    guard: Node<'t>,
) -> Option<Vec<Edit>> {
    let statement = host.statement_of(*call)?;
    let is_alone = code(cx).compact(statement).trim_start_matches("let_=")
        == code(cx).compact(call.span()) + ";";
    let stays_in_use = guard.variable()?.reads(Need::Always).len() > 1;
    let explains = |comment: &str| {
        ["leak", "keep", "forget"].iter().any(|it| comment.to_lowercase().contains(it))
    };
    (is_alone && stays_in_use && lasts(host, guard))
        .then(|| vec![code(cx).remove(statement, explains)])
}

/// Makes it inside the test's directory, so that it still outlives its own guard.
fn nest<'t>(cure: &mut Cure<'_, 't>, host: &Host<'t>, mint: &MintCall<'t>) -> Result<(), Reason> {
    let (cx, call) = (cure.cx, mint.call);
    if !matches!(mint.parent(&cx.model), Given::Absent) || call.callee().text() == "make" {
        return Err("it is made in a folder of the test's own choice");
    }
    host.require_in_reach(cx, *call).ok().filter(|()| host.function.covers(call)).ok_or(UNUSUAL)?;
    let open = code(cx).arguments_of(call.span().end).ok_or(UNUSUAL)?;
    // Each of tempfile's constructors has a twin that takes the folder last.
    cure.edits.push(match call.callee().is(Kind::Name) {
        true => Edit::new(call.callee().span(), "tempfile::tempdir_in"),
        false => Edit::insert(open, "_in"),
    });
    let given =
        Span::new(open + 1, call.span().end - 1).of(cx.text).trim_end().trim_end_matches(',');
    let comma = if given.is_empty() { "" } else { ", " };
    cure.edits.push(Edit::insert(open + 1 + given.len(), [comma, &host.directory()].concat()));
    cure.supply(host)
}
