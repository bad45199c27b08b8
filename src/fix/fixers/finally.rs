//! Puts the rest of the block in a `try`, and removes the path in its `finally`.

use super::runner_hooks;
use crate::catalog::WORDS;
use crate::diagnostic::Edit;
use crate::fix::leak::{Holder, Leak, Runs, is_for_teardown};
use crate::fix::proposal::Proposal;
use crate::ir::{Kind, Node};
use crate::source::Span;

pub fn propose<'t>(leak: &Leak<'_, 't>) -> Option<Proposal> {
    let (cx, editor, uses) = (leak.cx, leak.editor, &leak.uses);
    let Holder::Assigned(statement, _) = leak.holder else { return None };
    let function = leak.value.function()?;
    let (mut rest, removals) = (editor.statements_after(&statement), leak.trailing_removals());
    let end = rest.last()?.span;
    let lines = Span::new(statement.span.end, end.end);
    rest.retain(|it| !removals.contains(it));
    // Work that a test returns, that calls it back or that tears it down goes on after the block.
    let goes_on = function
        .search("")
        .any(|it| lines.covers(it.span()) && it.is(Kind::Return) && it.value().is_some())
        || function.parameters().any(|it| {
            WORDS.completions.has(it.text())
                || cx.model.all_reads(it).any(|read| read.called().is_some() && removals.is_empty())
        });
    let goes_on = goes_on || uses.nodes.iter().any(|&it| is_for_teardown(&cx.model, it));
    // A script goes on until its asynchronous work is done, whether or not a test awaits that.
    let is_whole_test = leak.runs == Runs::Test(function)
        && runner_hooks::has_runners_tests(cx)
        && editor.body(function.span())?.contains(&statement);
    let ends_here = match removals.is_empty() {
        true => is_whole_test && leak.ends_with_test() && !uses.is_in_field,
        false => !uses.is_returned,
    };
    // One `try` inside another is no small edit.
    let is_alone = cx.leaks_in(function) == 1;
    // A closure above the `try` could not see what is declared inside it.
    let is_needed_above = |name: Node<'t>| {
        name.variable().and_then(|it| it.writes().next()) == Some(name)
            && cx.model.all_reads(name).any(|read| read.span().start < lines.start)
    };
    let mut names = function.search("").filter(|it| it.is(Kind::Name) && lines.covers(it.span()));
    if goes_on
        || names.any(is_needed_above)
        || !ends_here
        || !is_alone
        || !statement.is_simple
        || !leak.is_constant()
        || rest.iter().any(|it| it.is_hoisted)
    {
        return None;
    }
    let last =
        rest.last().filter(|last| removals.iter().all(|it| last.span.end <= it.span.start))?;
    let (replaced, body) = editor.deepened(statement.span, last.span)?;
    let mut draft = leak.draft();
    leak.define_removal(
        &mut draft,
        function.is_async()
            && function
                .awaits()
                .any(|it: Node<'t>| it.covers(leak.entry.node) || lines.covers(it.span())),
        true,
    )?;
    let indent = editor.indent_at(statement.span.start);
    let (head, tail) = cx.idioms.finally.split_once("\n$body")?;
    let (head, tail) = (draft.render(head, indent), draft.render(tail, indent));
    draft.edit(Edit::new(replaced, format!("{indent}{head}\n{body}{tail}\n")));
    leak.drop_trailing_removals(&mut draft);
    Some(draft.finish("Remove it in a `finally`"))
}
