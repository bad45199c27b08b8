//! Which runner's hooks a file can call.

use crate::catalog::idioms::Runner;
use crate::catalog::{Period, Role, WORDS};
use crate::fix::draft::Draft;
use crate::fix::surroundings::Context;
use crate::ir::{Call, Function, Kind, Node};
use crate::semantic::hooks;
use crate::source::Span;

/// `test` of `test.only(…)`, for each test in the file.
fn test_names<'t>(cx: &Context<'t>) -> Vec<Node<'t>> {
    let tests = cx.tests().iter();
    let inner = |link: &Node<'t>| {
        link.as_access().map(|it| it.object()).or(link.as_call().map(|it| it.callee()))
    };
    let heads = tests
        .filter_map(|test| std::iter::successors(Some(test.passed_to()?.callee()), inner).last());
    heads
        .filter(|head| {
            head.variable().is_none_or(|it| it.writes().all(|write| write.function().is_none()))
        })
        .collect()
}

/// Whether a runner calls the file's tests. A script may have a `test` function of its own.
pub fn has_runners_tests(cx: &Context) -> bool {
    let are_home_made = || {
        let names = test_names(cx);
        !names.is_empty() && names.iter().all(|&name| !cx.model.functions(name).is_empty())
    };
    cx.has_tests() && (of(cx).is_some() || !are_home_made())
}

fn imported_module<'t>(cx: &Context<'t>, runner: &'static Runner) -> Option<&'static str> {
    let is_imported = |module: &&'static String| {
        cx.file.spelled(module).any(|it| {
            it.is(Kind::Module) || it.passed_to().is_some_and(|call| cx.model.is_loader(call))
        })
    };
    runner.modules.iter().find(is_imported).map(String::as_str)
}

pub fn of(cx: &Context) -> Option<&'static Runner> {
    *cx.runner.get_or_init(|| find(cx))
}

/// By the file's imports, or else by the project's manifests, or else by signs in the file.
fn find(cx: &Context) -> Option<&'static Runner> {
    let tests = test_names(cx);
    let fits = |runner: &&Runner| {
        runner.only_with.as_ref().is_none_or(|name| {
            tests.is_empty() || cx.file.spelled(name).any(|it| it.called().is_some())
        })
    };
    let runners = cx.idioms.runner.iter().filter(fits);
    if let Some(runner) = runners.clone().find(|it| imported_module(cx, it).is_some()) {
        return Some(runner);
    }
    let is_global = tests.iter().all(|name| name.variable().is_none());
    let has_sign = |runner: &&Runner| runner.signs.iter().any(|sign| cx.text.contains(sign));
    let in_project = cx.fixer.resolver.runners(cx.path);
    let possible = runners.clone().filter(|it| tests.is_empty() || it.globals == is_global);
    let configured = possible.clone().filter(|it| in_project.contains(&&*it.name));
    let first = configured
        .clone()
        .next()
        .filter(|first| configured.clone().all(|it| it.name == first.name));
    let mut signed = runners
        .filter(|it| !it.globals)
        .chain(possible.filter(|_| in_project.len() != 1))
        .filter(has_sign);
    signed
        .clone()
        .find(|it| !it.globals && it.modules.is_empty())
        .or(first)
        .or_else(|| signed.find(|it| it.globals == is_global))
}

/// Sets `$hook`. `None` when the template needs the name of the file's tests, and it has none.
pub fn define_hook(
    cx: &Context,
    draft: &mut Draft,
    runner: &'static Runner,
    template: &str,
) -> Option<String> {
    let module = imported_module(cx, runner).or(runner.modules.first().map(String::as_str));
    draft.set("module", module.unwrap_or_default());
    if template.contains("$test") {
        draft.set("test", test_names(cx).first()?.text());
    }
    Some(draft.define("hook", template))
}

/// Whether the file's tests may run at the same time.
pub fn is_concurrent(cx: &Context) -> bool {
    WORDS.concurrency.iter().any(|word| cx.file.spelled(word).next().is_some())
}

/// Whether a suite, or else the file, has a test that is never skipped. Without one, its body may
/// run and its hooks not.
pub fn has_sure_test<'t>(cx: &Context<'t>, suite: Option<Function<'t>>) -> bool {
    let may_skip =
        |call: Call<'t>| call.callee().subexpressions().any(|it| WORDS.skippers.has(it.text()));
    let mut tests = cx.tests().iter().filter(|&&test| suite.is_none_or(|it| it.covers(test)));
    tests.any(|test| !test.ancestors().filter_map(Node::as_call).any(may_skip))
}

/// Whether the file has a handler for the exit. That may need a path that another has removed, or
/// end the process before another runs.
pub fn has_exit_handler(cx: &Context) -> bool {
    let mut teardowns = cx.calls.iter().filter_map(|&it| hooks::registered_teardown(&cx.model, it));
    teardowns.any(|(per, _)| per == Period::Exit)
}

/// Of the after-hooks that stand right in a suite, or at the top of the file, the one that runs
/// last, with its statement.
pub fn last_hook<'t>(
    cx: &Context<'t>,
    runner: &Runner,
    suite: Option<Function<'t>>,
    period: Period,
) -> Option<(Function<'t>, Span)> {
    let is_hook = |function: &Function<'t>| {
        function.function() == suite
            && hooks::roles(&cx.model, *function)
                .into_iter()
                .any(|role| matches!(role, Role::Teardown { per, .. } if *per == period))
    };
    let hooks =
        cx.calls.iter().flat_map(|it| it.arguments()).filter_map(Node::as_function).filter(is_hook);
    let last = match runner.reversed {
        true => hooks.min_by_key(|it| it.span()),
        false => hooks.max_by_key(|it| it.span()),
    }?;
    Some((last, cx.editor.as_ref()?.statement_around(last.parent()?.span())?.span))
}
