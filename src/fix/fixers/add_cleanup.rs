//! Registers the removal with the test case: `addCleanup` or `addClassCleanup`.

use super::classes::{has_member_name, is_test_case};
use crate::catalog::Period;
use crate::fix::leak::{Leak, Runs};
use crate::fix::proposal::Proposal;
use crate::ir::{Function, Node};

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
    node.functions_around().take_while(|it| class.covers(*it)).last()
}
