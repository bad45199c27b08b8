//! Keeps a list of the file's temp paths, and removes them all when its tests have ended. This
//! suits a wrapper, and any path that one test may leave for another.

use super::runner_hooks;
use crate::catalog::Period;
use crate::catalog::idioms::Runner;
use crate::diagnostic::Edit;
use crate::fix::draft::Draft;
use crate::fix::leak::{Holder, Leak, Runs};
use crate::fix::other_tests::{is_named_as_test, is_setup, module_name};
use crate::fix::proposal::Proposal;
use crate::fix::surroundings::Context;
use crate::ir::Kind;
use crate::source::Span;

pub fn propose<'t>(leak: &Leak<'_, 't>) -> Option<Proposal> {
    let (cx, editor) = (leak.cx, leak.editor);
    let tracker = cx.idioms.tracker.as_ref()?;
    let has_hooks = runner_hooks::has_runners_tests(cx) || matches!(leak.runs, Runs::Setup(..));
    let has_hooks = has_hooks || is_renewed_for_each_file(leak);
    let runner = runner_for(cx, has_hooks)?;
    let head = match (&runner.after_all, &runner.at_exit) {
        _ if leak.runs == Runs::Load && runner.lists_first => return None,
        (Some(hook), _) if has_hooks => format!("{hook}("),
        (_, Some(at_exit)) if !runner_hooks::has_exit_handler(cx) => at_exit.clone(),
        (Some(hook), _) if is_loaded_by_tests_alone(cx, runner) => format!("{hook}("),
        _ => return None,
    };
    let first_site = cx.sites.iter().flatten().map(|site| site.node.span().start).min()?;
    let import = editor.last_import_before(first_site);
    let mut draft = Draft::new(cx, editor, import.map_or(editor.start_of_code(), |it| it.end));
    let is_typed = tracker.typed_extensions.has(cx.path.rsplit('.').next()?);
    tracker.types.iter().for_each(|(name, text)| draft.set(name, if is_typed { text } else { "" }));
    let (list, item) = (
        cx.free_name(&tracker.names, Span::EVERYTHING),
        tracker.items.iter().find(|it| !draft.is_taken(it))?,
    );
    draft.set("list", &list);
    draft.set("item", item);
    draft.set("track", cx.free_name(&tracker.function_names, Span::EVERYTHING));
    draft.set("path", item);
    runner_hooks::define_hook(cx, &mut draft, runner, &head)?;
    leak.define_removal(&mut draft, false, false)?;

    let mut declare = |template: &str, after: Option<Span>| {
        let code = draft.render(template, "");
        let gap = if draft.proposal.edits.is_empty() && !draft.proposal.imports.is_empty() {
            "\n"
        } else {
            ""
        };
        draft.edit(match after.or(import) {
            Some(statement) => editor.insert_after(statement, &format!("\n{code}")),
            None => Edit::insert(editor.start_of_code(), format!("{gap}{code}\n\n")),
        });
    };
    let last =
        runner_hooks::last_hook(cx, runner, None, Period::Suite).filter(|_| !runner.reversed);
    declare(&tracker.declare, None);
    declare(&tracker.drain, last.map(|(_, statement)| statement));
    if matches!(leak.holder, Holder::None) {
        declare(&tracker.function, None);
        if leak.is_pending {
            let calls = std::iter::successors(leak.value.method_call(), |it| it.method_call());
            let calls = Vec::from_iter(calls.map(|call| call.span()));
            let link = draft.render(&tracker.promise_link, "");
            draft.proposal.edits.extend(editor.add_link(leak.value.span(), &link, &calls));
        } else {
            draft.set("value", cx.source(leak.value));
            let wrapped = draft.render(&tracker.wrap, "");
            draft.edit(editor.lengthen(leak.value.span(), &wrapped));
        }
    } else {
        draft.set("path", &leak.path);
        leak.write_after(&mut draft, std::slice::from_ref(&tracker.add))?;
    }
    let is_made_regardless = leak.runs == Runs::Load && runner.skips_hooks && cx.has_tests();
    if is_made_regardless && !runner_hooks::has_sure_test(cx, None) {
        draft.proposal.caveats.push(format!(
            "{} still leaks when all its tests are skipped; make the path in a before-hook",
            cx.path
        ));
    }
    Some(draft.finish(format!("Add it to `{list}`, which is removed after the tests")))
}

/// A set-up file's hooks become those of each test file. A path that it makes only on a condition
/// may be meant for the later ones too.
fn is_renewed_for_each_file(leak: &Leak) -> bool {
    leak.runs == Runs::Load
        && !leak.value.ancestors().any(|it| matches!(it.kind(), Kind::If | Kind::Fallback))
        && leak.cx.fixer.resolver.runs_with_each_test_file(leak.cx.path)
}

/// A script runs without the project's runner, so any runner's handler for the exit serves it.
fn runner_for(cx: &Context, has_hooks: bool) -> Option<&'static Runner> {
    let own = runner_hooks::of(cx);
    let is_script = || {
        !has_hooks
            && !is_setup(cx.path)
            && !cx.file.spelled("exports").any(|it| !it.is(Kind::Text))
            && !cx.mentions("export", Span::EVERYTHING)
            && (cx.has_tests() || cx.importers().is_empty())
    };
    match own.is_none_or(|it| it.at_exit.is_none()) && is_script() {
        true => cx.idioms.runner.iter().find(|it| it.at_exit.is_some()),
        false => own,
    }
}

/// Whether a hook at the top of this module would be registered while a test file is collected.
fn is_loaded_by_tests_alone(cx: &Context, runner: &Runner) -> bool {
    let name = format!("/{}", module_name(cx.path));
    // A comment may name the module too, but not in quotes.
    let imports = |line: &str| {
        line.split_once(&name).is_some_and(|(before, _)| before.contains(['"', '\'', '`']))
    };
    let mut importers = cx.importers().iter().filter(|it| it.text.lines().any(imports)).peekable();
    let is_late = |line: &str| {
        line.contains(&name)
            && (line.contains("import(")
                || (line.contains("require(") && line.starts_with([' ', '\t'])))
    };
    runner.isolated
        && importers.peek().is_some()
        && importers.all(|it| {
            let has_tests = (it.has_word("it") || it.has_word("test")) && it.has_word("expect");
            (has_tests || is_named_as_test(&it.path)) && !it.text.lines().any(is_late)
        })
}
