//! What kind of test class a method is in.

use crate::catalog::idioms::TestCase;
use crate::fix::surroundings::Context;
use crate::ir::{Class, Kind, Node};

/// `assertEqual` and `setUpClass`, but not `assert_valid`.
pub fn has_member_name(words: &TestCase, name: &str) -> bool {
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

/// Whether a class has no base and no subclass, so that its own methods are all that run.
pub fn stands_alone<'t>(cx: &Context<'t>, class: Class<'t>) -> bool {
    let is_unused = |name: Node<'t>| {
        cx.model.all_reads(name).next().is_none()
            && !cx.importers().iter().any(|it| it.has_word(name.text()))
    };
    bases(class).next().is_none() && class.name().is_some_and(is_unused)
}

fn bases(class: Class) -> impl Iterator<Item = Node> {
    class
        .children_with("")
        .filter(move |it| !it.is(Kind::Block) && class.covers(*it) && it.text() != "object")
}
