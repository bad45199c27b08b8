//! Registers the removal with the test case: `addCleanup` or `addClassCleanup`.

use crate::catalog::Period;
use crate::catalog::idioms::TestCase;
use crate::fix::leak::{Leak, Runs};
use crate::fix::proposal::Proposal;
use crate::fix::surroundings::Context;
use crate::ir::{Class, Function, Kind, Node};

pub fn propose<'t>(leak: &Leak<'_, 't>) -> Option<Proposal> {
    let (cx, words) = (leak.cx, leak.cx.idioms.test_case.as_ref()?);
    let method = method_around(leak.value).filter(|it| !it.text().starts_with("__"))?;
    let is_setup = matches!(leak.runs, Runs::Setup(_, setup) if setup == method)
        && has_member_name(words, method.text());
    if !is_setup && !is_test_case(cx, method.class()?) {
        return None;
    }
    let is_unbound = |decorator: Node<'t>| {
        words.unbound_by.iter().any(|word| cx.source(decorator).contains(word))
    };
    let hook = match leak.runs {
        Runs::Setup(Period::Suite, _) if leak.uses.stores.is_empty() => &words.per_suite,
        Runs::Setup(Period::Suite, _) | Runs::Fixture(..) => return None,
        _ if leak.ends_with_test() && !method.decorators().any(is_unbound) => &words.per_test,
        _ => return None,
    };
    let signature = leak.editor.signature(method.span())?;
    let this = signature.parameters.first().filter(|it| !it.is_special)?.name;
    let mut draft = leak.draft();
    draft.set("hook", format!("{this}.{hook}"));
    leak.define_removal(&mut draft, false, true)?;
    leak.write_after(&mut draft, &words.register)?;
    leak.drop_trailing_removals(&mut draft);
    Some(draft.finish(format!("Remove it with `{hook}`")))
}

/// The function around a node that stands right in its class.
pub fn method_around(node: Node) -> Option<Function> {
    let class = node.class()?;
    std::iter::successors(node.function(), |it| it.function())
        .take_while(|it| class.covers(*it))
        .last()
}

/// `assertEqual` and `setUpClass`, but not `assert_valid`.
fn has_member_name(words: &TestCase, name: &str) -> bool {
    words
        .members
        .iter()
        .filter_map(|start| name.strip_prefix(start))
        .any(|rest| rest.is_empty() || rest.starts_with(char::is_uppercase))
}

/// A base's name alone proves nothing: a `BaseTestCase` can be a plain class.
pub fn is_test_case<'t>(cx: &Context<'t>, class: Class<'t>) -> bool {
    let Some(words) = &cx.idioms.test_case else { return false };
    let is_known = |name: &String| {
        name.ends_with(&words.base) && words.modules.has(name.split('.').next().unwrap_or_default())
    };
    let derives = bases(class).any(|base| {
        let mut earlier =
            cx.model.origin_nodes(base).filter_map(Node::as_class).filter(|it| it.precedes(class));
        cx.model.names(base).iter().any(is_known) || earlier.any(|it| is_test_case(cx, it))
    });
    let is_inherited = |member: Node<'t>| {
        let of_this = member.as_access().is_some_and(|it| it.object().is(Kind::This))
            && member.class() == Some(class);
        of_this && has_member_name(words, member.text()) && class.method(member.text()).is_none()
    };
    let overrides = || {
        bases(class).next().is_some()
            && class
                .methods()
                .any(|it| has_member_name(words, it.text()) && !it.text().starts_with("assert"))
    };
    derives || cx.file.all_nodes().any(is_inherited) || overrides()
}

pub fn bases(class: Class) -> impl Iterator<Item = Node> {
    class
        .children_with("")
        .filter(move |it| !it.is(Kind::Block) && class.covers(*it) && it.text() != "object")
}
