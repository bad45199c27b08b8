//! Registers the removal with the running test: `t.after`, `t.teardown` or `onTestFinished`.

use super::runner_hooks;
use crate::fix::draft::Draft;
use crate::fix::leak::{Leak, Runs};
use crate::fix::proposal::Proposal;
use crate::ir::{Function, Kind, Node};
use crate::semantic::hooks;

pub fn propose<'t>(leak: &Leak<'_, 't>) -> Option<Proposal> {
    let cx = leak.cx;
    let (runner, templates) = (runner_hooks::of(cx)?, cx.idioms.hooks.as_ref()?);
    let hook =
        runner.per_test.as_ref().filter(|_| leak.ends_with_test() && leak.is_local_constant())?;
    let mut draft = leak.draft();
    match leak.runs {
        Runs::Test(test) if hook.contains("$context") => {
            let context = context_of(leak, &mut draft, test, &templates.contexts)?;
            // Hooks that run in the order of their registration may need the path after this one.
            let is_later = |it: Node<'t>| {
                it.passed_to().is_some_and(|call| {
                    leak.value.precedes(call)
                        && cx.source(call.callee()) == hook.replace("$context", &context)
                })
            };
            if !runner.reversed && test.search("").any(is_later) {
                return None;
            }
            draft.set("context", context);
        }
        // Without a context, a hook goes to whichever test is running.
        runs if !hook.contains("$context")
            && runs.is_within_test(cx)
            && !runner_hooks::is_concurrent(cx) => {}
        _ => return None,
    }
    let is_nested = |it: Node<'t>| it.as_function().is_some_and(|it| hooks::is_test(&cx.model, it));
    if matches!(leak.runs, Runs::Test(test) if !hook.contains("$context") && test.search("").skip(1).any(is_nested))
    {
        return None;
    }
    let hook = runner_hooks::define_hook(cx, &mut draft, runner, hook)?;
    leak.define_removal(&mut draft, true, true)?;
    leak.write_after(&mut draft, &templates.per_test)?;
    leak.drop_trailing_removals(&mut draft);
    Some(draft.finish(format!("Remove it in `{hook}`")))
}

/// The name of the test's first parameter, which is added if it has none.
fn context_of<'t>(
    leak: &Leak<'_, 't>,
    draft: &mut Draft,
    test: Function<'t>,
    names: &[String],
) -> Option<String> {
    let Some(first) = test.parameters().next() else {
        let name = leak.cx.free_name(names, test.span());
        draft.edit(leak.editor.add_parameters(test.span(), std::slice::from_ref(&name))?);
        return Some(name);
    };
    let is_hidden = |it: Node<'t>| {
        it != first
            && it.is_written()
            && it
                .variable()
                .is_some_and(|own| own.scope().covers(leak.value.span()) && test.covers(it))
    };
    (first.is(Kind::Name) && !leak.cx.file.spelled(first.text()).any(is_hidden))
        .then(|| first.text().to_owned())
}
