//! Cures a leak with pytest's fixtures: `tmp_path`, its factory, or a finalizer on `request`.

use super::classes::{is_test_case, stands_alone};
use crate::catalog::Period;
use crate::catalog::idioms::{Fixture, Fixtures};
use crate::diagnostic::{Edit, Rule, Verdict};
use crate::fix::draft::Draft;
use crate::fix::leak::{Leak, Runs, inside_conversion};
use crate::fix::proposal::Proposal;
use crate::ir::{Class, Function, Kind, Node};
use crate::semantic::Given;
use crate::source::find_word;

/// Makes the path in a folder that pytest looks after.
pub fn use_temp_fixture<'t>(leak: &Leak<'_, 't>) -> Option<Proposal> {
    let (cx, model, words) = (leak.cx, &leak.cx.model, leak.cx.idioms.fixtures.as_ref()?);
    let (host, period) = host(leak, words)?;
    let (mint, _) = leak.entry.mint.as_ref()?;
    let has_bytes = mint
        .call
        .arguments()
        .any(|it| cx.source(it.unkeyed()).starts_with(['b', 'B']) && it.unkeyed().is(Kind::Text));
    // Code that asks for the root, and makes nothing there, may search it for the path.
    let is_sought = cx.sites.iter().flatten().any(|it| {
        (it.finding.identity.rule, it.finding.verdict) == (Rule::TempRoot, Verdict::NotCreated)
            && (host.covers(it.node) || matches!(leak.runs, Runs::Fixture(..)))
    });
    if mint.parent(model) != Given::Absent
        || is_sought
        || has_bytes
        || words.long_path_signs.iter().any(|it| cx.text.contains(it))
    {
        return None;
    }
    let prefix = mint.prefix(model).filter(|it| {
        it.string().is_some_and(|text| !text.is_empty() && !text.contains(['/', '\\', '.']))
    });
    let is_replaced = mint.row.replaceable.is_some()
        && mint.call.arguments().all(|it| Some(it.unkeyed()) == prefix);
    let is_once = leak.value.function() == Some(host)
        && !leak.value.climb_in_function().any(|(_, it)| it.is(Kind::Each) || it.is(Kind::If));
    let is_own = period == Period::Test
        && leak.uses.stores.is_empty()
        && (!is_replaced || (prefix.is_none() && is_once))
        && is_unshared(leak, words, host)
        && !looks_for_own_name(leak, host);
    let fixture = if is_own { &words.own } else { &words.factory };

    let mut draft = leak.draft();
    ask_for(leak, &mut draft, host, fixture)?;
    match prefix.filter(|_| is_replaced) {
        Some(prefix) => draft.set("prefix", cx.source(prefix)),
        None => {
            _ = draft.define(
                "prefix",
                if leak.value.ancestors().any(|it| it.is(Kind::Concat)) {
                    return None;
                } else {
                    "\"tmp\""
                },
            )
        }
    }
    let folder = draft.define("value", &fixture.r#use);
    let is_path = |it: &Node<'t>| {
        it.as_call().is_some_and(|call| model.names(call.callee()).contains(&words.path_type))
    };
    let as_path = mint
        .call
        .parent()
        .filter(is_path)
        .filter(|&it| inside_conversion(model, it) == Some(*mint.call));
    let edit = match as_path {
        _ if !is_replaced => {
            leak.editor.add_argument(mint.call.span(), format!("{}={folder}", words.parent))?
        }
        Some(wrapper) => Edit::new(wrapper.span(), folder),
        None => Edit::new(mint.call.span(), draft.render(&words.as_string, "")),
    };
    draft.edit(edit);
    leak.drop_trailing_removals(&mut draft);
    Some(draft.finish(format!("Use the fixture `{}`", fixture.name)))
}

/// Leaves the path where it is, and removes it when the test or the fixture ends.
pub fn add_finalizer<'t>(leak: &Leak<'_, 't>) -> Option<Proposal> {
    let words = leak.cx.idioms.fixtures.as_ref()?;
    let (host, _) =
        host(leak, words).filter(|_| leak.ends_with_test() && leak.is_local_constant())?;
    let mut draft = leak.draft();
    ask_for(leak, &mut draft, host, &words.request)?;
    let hook = draft.define("hook", &words.request.r#use);
    leak.define_removal(&mut draft, false, true)?;
    leak.write_after(&mut draft, &words.finalize)?;
    leak.drop_trailing_removals(&mut draft);
    Some(draft.finish(format!("Remove it with `{hook}`")))
}

/// The test or fixture around the leak, if only pytest calls it and it can take one more fixture.
fn host<'t>(leak: &Leak<'_, 't>, words: &'t Fixtures) -> Option<(Function<'t>, Period)> {
    let (cx, model) = (leak.cx, &leak.cx.model);
    let (host, period) = match leak.runs {
        Runs::Test(test) => (test, Period::Test),
        Runs::Fixture(period, fixture) => (fixture, period),
        _ => return None,
    };
    let is_known = |decorator: Node<'t>| {
        let names = model.names(decorator.as_call().map_or(decorator, |call| call.callee()));
        names.iter().any(|name| words.decorators.iter().any(|start| name.starts_with(start)))
    };
    let is_plain = |class: Class<'t>| {
        class.name().is_some_and(|name| name.text().starts_with(&words.class_prefix))
            && !is_test_case(cx, class)
            && stands_alone(cx, class)
    };
    let is_test = matches!(leak.runs, Runs::Test(_));
    let runners = cx.fixer.resolver.runners(cx.path);
    // Decorators and defaults run before any fixture.
    let is_early = host.decorators().chain(host.parameters()).any(|it| it.covers(leak.value));
    (!is_early
        && host.decorators().all(is_known)
        && !(is_test && words.own_runner_signs.iter().any(|it| cx.text.contains(it)))
        && (!is_test || host.class().is_none_or(is_plain))
        && (!is_test || runners.is_empty() || runners.contains(&&*words.runner))
        && model.all_reads(host.assigned_by()?.target()).next().is_none())
    .then_some((host, period))
}

/// Whether nothing else that the test runs can have the same `tmp_path`.
fn is_unshared<'t>(leak: &Leak<'_, 't>, words: &'t Fixtures, host: Function<'t>) -> bool {
    let cx = leak.cx;
    let implicit = cx.fixer.resolver.implicit(cx.path);
    let texts: Vec<_> = implicit
        .iter()
        .filter_map(|path| cx.files.text(&**path).ok())
        .chain([cx.text.to_owned()])
        .collect();
    let mut users = texts
        .iter()
        .filter(|text| find_word(text.as_bytes(), &words.own.name).next().is_some())
        .peekable();

    let is_unasked = |text: &String| words.shared_by.iter().all(|word| !text.contains(word));
    // A fixture shares it with every test that takes the fixture.
    cx.leaks_in(host) == 1
        && matches!(leak.runs, Runs::Test(_))
        && (users.peek().is_none() || (host.parameters().len() == 0 && users.all(is_unasked)))
}

/// `tmp_path` holds the test's name, so `"error" not in output` would fail in `test_no_error`.
fn looks_for_own_name<'t>(leak: &Leak<'_, 't>, host: Function<'t>) -> bool {
    let name = host.text().to_lowercase();
    let is_search = |it: Node<'t>| it.is(Kind::Test) && leak.cx.mentions("in", it.span());
    let sought = host.search("").filter(|it| it.parent().is_some_and(is_search));
    sought.filter_map(Node::string).any(|it| it.len() > 2 && name.contains(&it.to_lowercase()))
}

/// Adds the fixture to the host's parameters, unless it is among them.
fn ask_for<'t>(
    leak: &Leak<'_, 't>,
    draft: &mut Draft,
    host: Function<'t>,
    fixture: &'t Fixture,
) -> Option<()> {
    let (cx, signature) = (leak.cx, leak.editor.signature(host.span())?);
    let is_written = |it: &Node<'t>| it.is(Kind::Name) && it.is_written() && host.covers(*it);
    let writes = cx.file.spelled(&fixture.name).filter(is_written).count();
    if signature.parameters.iter().any(|it| it.name == fixture.name) {
        // A parameter that a decorator fills is no fixture.
        return (writes == 1 && !host.decorators().any(|it| cx.source(it).contains(&fixture.name)))
            .then_some(());
    } else if cx.mentions(&fixture.name, host.span()) {
        return None;
    }
    let at = std::mem::replace(&mut draft.at, host.span().start.saturating_sub(1));
    let annotation =
        signature.is_annotated().then(|| format!(": {}", draft.annotation(&fixture.annotation)));
    draft.at = at;
    let parameter = format!("{}{}", fixture.name, annotation.unwrap_or_default());
    draft.edit(leak.editor.add_parameters(host.span(), &[parameter])?);
    Some(())
}
