//! Removes what a before-hook, or a suite's body, has made in the after-hook that matches it.

use super::runner_hooks;
use crate::catalog::{Period, Role, has};
use crate::fix::leak::{Holder, Leak, Runs, Uses, is_for_teardown};
use crate::fix::proposal::Proposal;
use crate::ir::{Call, Function, Kind, Need, Node};
use crate::lang::edit::Statement;

pub fn propose<'t>(leak: &Leak<'_, 't>) -> Option<Proposal> {
    let (cx, editor) = (leak.cx, leak.editor);
    let (runner, templates) = (runner_hooks::of(cx)?, cx.idioms.hooks.as_ref()?);
    let Holder::Assigned(statement, target) = leak.holder else { return None };
    let (period, before) = match leak.runs {
        Runs::Setup(period, hook)
            if leak.value.function() == Some(hook) && !leak.may_end_setup_early() =>
        {
            (period, hook.passed_to()?.into())
        }
        Runs::Load
            if !runner.lists_first && runner_hooks::has_sure_test(cx, leak.value.function()) =>
        {
            (Period::Suite, target.writer())
        }
        _ => return None,
    };
    let (suite, variable) = (before.function(), target.variable()?);
    let is_inside = |read| suite.is_none_or(|suite| suite.covers(read));
    let is_sure = |it: Node<'t>| {
        it.climb_in_function().all(|(_, it)| matches!(it.kind(), Kind::Block | Kind::Assign))
    };
    let ends_in_time = match period {
        Period::Test => {
            // A test's own hook may run after `afterEach`.
            let is_late = |read| {
                is_for_teardown(&cx.model, read) && matches!(Runs::at(cx, read), Runs::Test(_))
            };
            leak.ends_with_test()
                && !runner_hooks::is_concurrent(cx)
                && !variable.reads(Need::Always).any(is_late)
        }
        _ => {
            suite.is_none()
                || leak.uses.stores.iter().all(|it| {
                    it.is(Kind::Name)
                        && it.variable().is_some_and(|it| it.reads(Need::Always).all(is_inside))
                })
        }
    };
    let anchor = match leak.runs {
        // Below the declarations that open the suite.
        Runs::Load => {
            let has_function = |it: &Statement| {
                cx.file
                    .all_nodes()
                    .any(|node| node.is(Kind::Function) && it.span.covers(node.span()))
            };
            let later = editor.statements_after(&statement).into_iter();
            later.take_while(|it| it.is_simple && !has_function(it)).last().unwrap_or(statement)
        }
        _ => editor.statement_around(before.span())?,
    };
    if !(ends_in_time
        && leak.is_constant()
        && is_sure(target)
        && is_sure(before)
        && before.parent().is_some_and(|block| variable.scope().covers(block.span()))
        && before.parent()?.parent().is_none_or(|it| it.is(Kind::Function))
        && variable.reads(Need::Always).all(is_inside))
        || suite.is_some_and(|suite| may_reach_outer_hook(leak, suite))
    {
        return None;
    }
    let mut draft = leak.draft();
    let hook =
        if period == Period::Test { &runner.after_each } else { &runner.after_all }.as_ref()?;
    if let Some((last, _)) = runner_hooks::last_hook(cx, runner, suite, period) {
        // A hook that returns or calls back has ended before its last statement.
        let ends_early =
            last.search("").any(|it| it.is(Kind::Return)) || last.parameters().len() > 0;
        let end = editor.body(last.span()).filter(|_| !ends_early)?.last()?.span;
        let name = target.text();
        if cx
            .file
            .spelled(name)
            .any(|it| last.covers(it) && it.is(Kind::Name) && it.variable() != Some(variable))
        {
            return None;
        }
        draft.at = end.end;
        leak.define_removal(&mut draft, last.is_async(), false)?;
        let code = draft.render("$remove;", editor.indent_at(end.start));
        draft.edit(editor.insert_after(end, &code));
        return Some(draft.finish("Remove it in the after-hook"));
    }
    draft.at = anchor.span.end;
    let hook = runner_hooks::define_hook(cx, &mut draft, runner, hook)?;
    leak.define_removal(&mut draft, true, false)?;
    let code = draft.render(&templates.after, editor.indent_at(anchor.span.start));
    draft.edit(editor.insert_after(anchor.span, &code));
    Some(draft.finish(format!("Remove it in `{hook}`")))
}

/// The after-hooks of the suites around this one run later, and may close what holds the path.
fn may_reach_outer_hook<'t>(leak: &Leak<'_, 't>, suite: Function<'t>) -> bool {
    let (cx, model) = (leak.cx, &leak.cx.model);
    let is_outer_hook = |&call: &Call<'t>| {
        !suite.covers(call)
            && call.function().is_none_or(|it| it.covers(suite))
            && has!(model.roles(call), Role::Teardown { .. })
    };
    let is_read_outside = |&name: &Node<'t>| model.all_reads(name).any(|it| !suite.covers(it));
    cx.calls.iter().any(is_outer_hook) && Uses::keepers(cx, leak.value).iter().any(is_read_outside)
}
