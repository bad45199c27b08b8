//! Moves a function's paths from the temp root into the guard's directory, and takes out what the
//! guard makes needless.

use super::{Cure, Host, code, in_place_of, reliance};
use crate::catalog::{Role, has};
use crate::diagnostic::Edit;
use crate::fix::Reason;
use crate::fix::surroundings::Context;
use crate::ir::{Call, Need, Node, Nodes};
use crate::source::Span;

/// Values whose only job in a name is to make it unique.
const UNIQUE: [&str; 2] = ["process::id()", "Uuid::new_v4()"];
/// How a statement goes on after a removal whose failure it ignores.
const IGNORING: [&str; 4] = [";", ".ok();", ".unwrap_or(());", ".unwrap_or_default();"];

pub(super) fn relocate<'t>(cure: &mut Cure<'_, 't>, host: &Host<'t>) -> Result<(), Reason> {
    let cx = cure.cx;
    for &root in &host.roots {
        host.require_in_reach(cx, *root)?;
        reliance::require_free_to_move(cure, host, root)?;
        reliance::require_none_later(cure, *root)?;
        let laid_out = joined_in_let(cx, host, root);
        cure.may_reflow |= laid_out.is_none();
        // In a chain that has a line for each call, so has the new one.
        let after = &cx.text[root.span().end..];
        let gap = &after[..after.len() - after.trim_start().len()];
        let gap = if root.method_call().is_some() { gap } else { "" };
        let plain = in_place_of(*root, &host.directory()).replace('.', &format!("{gap}."));
        let plain = || Edit::new(root.span(), plain);
        cure.edits.push(laid_out.unwrap_or_else(plain));
    }
    if host.is_owner {
        let is_about_cleanup = |comment: &str| comment.to_lowercase().contains("clean");
        let needless = needless_removals(cx, host).into_iter();
        cure.edits.extend(needless.map(|statements| code(cx).remove(statements, is_about_cleanup)));
    }
    Ok(())
}

fn join_of(root: Call) -> Option<Call> {
    root.method_call().filter(|call| call.callee().text() == "join")
}

/// The edit for `let path = temp_dir().join(name);`.
fn joined_in_let<'t>(cx: &Context<'t>, host: &Host<'t>, root: Call<'t>) -> Option<Edit> {
    let join = join_of(root)?;
    let written = Span::new(code(cx).arguments_of(join.span().end)? + 1, join.span().end - 1);
    // A name that is made once in a fresh directory cannot collide.
    let is_made_once = host.is_owner
        && host.roots.len() == 1
        && host.statement_of(*join) == Some(join.assigned_by()?.span());
    let plain = is_made_once.then(|| without_unique_parts(cx, written)).flatten();
    let name = plain.as_deref().unwrap_or(written.of(cx.text));
    let calls = [".path()".to_owned(), format!(".join({name})")];
    code(cx).assign_chain(join.span(), &host.name, &calls[usize::from(!host.is_owner)..])
}

/// `"report.json"` for `format!("report-{}.json", process::id())`.
fn without_unique_parts(cx: &Context, name: Span) -> Option<String> {
    let mut tokens = code(cx).tokens(name);
    let template = tokens.nth(3).filter(|it| it.starts_with('"'))?;
    let is_format = name.of(cx.text).starts_with("format!(");
    let values: String = tokens.collect();
    let mut values = values.strip_suffix(')')?.split(',').filter(|value| !value.is_empty());
    let is_unique = |value: &str| {
        let value = value.trim_start_matches("std::").trim_start_matches("uuid::");
        UNIQUE.contains(&value.trim_end_matches(".simple()"))
    };
    let plain = ["-{}", "_{}", ".{}", "{}"]
        .iter()
        .fold(template.to_owned(), |it, hole| it.replace(hole, ""));
    let is_plain = !plain.contains(['{', '}']) && plain[1..].starts_with(char::is_alphanumeric);
    (is_format && is_plain && values.all(is_unique)).then_some(plain)
}

/// The removals that clear the way for a path, and those that end the function.
fn needless_removals<'t>(cx: &Context<'t>, host: &Host<'t>) -> Vec<Span> {
    let calls = &host.calls;
    let removals: Vec<_> = calls.iter().filter_map(|&call| removal(cx, host, call)).collect();
    let is_removal = |statement: &Span| removals.iter().any(|(it, _)| it == statement);
    let statements = host.outline.statements.iter().rev();
    let before_the_end = statements.skip_while(|&&it| code(cx).compact(it) == "Ok(())");
    let last = before_the_end.take_while(|it| is_removal(it)).copied().reduce(Span::to);
    let clears_the_way = |&&(statement, path): &&(Span, Node<'t>)| {
        let first_read = path.variable().and_then(|it| it.reads(Need::Always).next());
        let creates =
            |call: &Call<'t>| has!(cx.model.roles(*call), Role::Creator(_)) && call.precedes(path);
        first_read == Some(path)
            && !calls.iter().any(creates)
            && !last.is_some_and(|it| it.covers(statement))
    };
    removals.iter().filter(clears_the_way).map(|&(statement, _)| statement).chain(last).collect()
}

/// A statement that does nothing but remove one of the moved paths, and that path.
fn removal<'t>(cx: &Context<'t>, host: &Host<'t>, call: Call<'t>) -> Option<(Span, Node<'t>)> {
    let path = call.arguments().only().filter(|_| has!(cx.model.roles(call), Role::Remover(_)))?;
    let variable = path.variable()?;
    let value = variable.writes().only()?.assigned_value()?.as_call()?;
    let is_moved = host.roots.iter().any(|&root| join_of(root) == Some(value));
    let is_removed = |read: Node<'t>| {
        read.passed_to().is_some_and(|it| has!(cx.model.roles(it), Role::Remover(_)))
    };
    let stays_in_use = !variable.reads(Need::Always).all(is_removed);

    let statement = host.statement_of(*call)?;
    let before = code(cx).compact(Span::new(statement.start, call.span().start));
    let after = code(cx).compact(Span::new(call.span().end, statement.end));
    let after = after.trim_start_matches(".await");
    // Where removing a file must succeed, that also asserts that it is there.
    let is_checked = after == ".unwrap();" || after == "?;" || after.starts_with(".expect(\"");
    let only_cleans =
        IGNORING.contains(&after) || (is_checked && call.callee().text() == "remove_dir_all");
    let is_alone = before.is_empty() || before == "let_=";
    (is_moved && stays_in_use && is_alone && only_cleans).then_some((statement, path))
}
