//! Signs that code relies on where a path is, or on its outliving the test.

use super::{Cure, Host};
use crate::catalog::{Role, has};
use crate::diagnostic::{Context as Kind, Verdict};
use crate::fix::Reason;
use crate::fix::leak::Uses;
use crate::ir::{self, Call, Node};

/// Fails if a path that has stayed until now is left where a later test can find it.
pub(super) fn require_none_later<'t>(cure: &Cure<'_, 't>, path: Node<'t>) -> Result<(), Reason> {
    if cure.site.finding.verdict == Verdict::LeaksOnFailure {
        return Ok(());
    }
    let meets_a_static = |node: Node<'t>| {
        let is_statement = |up: &Node| up.parent().is_none_or(|it| it.is(ir::Kind::Block));
        let statement = node.ancestors().find(is_statement).unwrap_or(node);
        statement.subexpressions().filter_map(Node::variable).any(|it| it.is_static())
    };
    let is_in_environment = |node: Node<'t>| {
        node.ancestors().any(|up| has!(cure.cx.model.roles(up), Role::EnvironmentSet))
    };
    match Uses::of(cure.cx, path)
        .nodes
        .into_iter()
        .any(|it| meets_a_static(it) || is_in_environment(it))
    {
        true => Err("it is kept in a static or the environment, where a later test may need it"),
        false => Ok(()),
    }
}

/// Fails if other code may work the same path out by itself.
pub(super) fn require_free_to_move<'t>(
    cure: &Cure<'_, 't>,
    host: &Host<'t>,
    root: Call<'t>,
) -> Result<(), Reason> {
    const SHARED: Reason = "the code under test may look for it in the temp root";
    let (cx, model) = (cure.cx, &cure.cx.model);
    let whole = root.method_call().map_or(*root, Node::from);
    let is_compared = whole.parent().is_some_and(|it| it.is(ir::Kind::Test))
        || whole.passed_to().is_some_and(|call| model.callee_name(call).ends_with("_eq!"));

    let sites = || cx.sites.iter().flatten();
    let own = sites().find(|it| it.node == *root).map(|it| &it.finding.identity.what);
    let is_shipped_too = root.method_call().is_some()
        && sites()
            .any(|it| it.finding.context == Kind::Source && Some(&it.finding.identity.what) == own);
    let is_constant = |name: Node<'t>| {
        let is_own = name.variable().is_some_and(|it| host.function.span().covers(it.scope()));
        let is_capitals = |text: &str| {
            text.len() > 1 && text.bytes().all(|it| it.is_ascii_uppercase() || it == b'_')
        };
        matches!(name.kind(), ir::Kind::Name | ir::Kind::Member)
            && is_capitals(name.text())
            && !is_own
    };
    let names = root.method_call().into_iter().flat_map(Call::arguments);
    let mut pieces = names.flat_map(|name| match name.is(ir::Kind::Concat) {
        true => name.parts().collect(),
        false => vec![name],
    });
    if is_compared || is_shipped_too || pieces.any(is_constant) {
        return Err(SHARED);
    }

    // A test that shows its path to none of the functions that it calls expects them to find it.
    let is_unknown =
        |call: Call<'t>| model.roles(call).is_empty() && !call.callee().text().ends_with('!');
    let hands_on = |(child, up): (Node<'t>, Node<'t>)| {
        let is_taken = |call: Call<'t>| {
            is_unknown(call) || has!(model.roles(call), Role::EnvironmentSet | Role::Insert)
        };
        up.is(ir::Kind::Keyed)
            || child.passed_to().is_some_and(is_taken)
            || child.assigned_by().is_some_and(|it| !it.target().is(ir::Kind::Name))
    };
    let is_handed_on =
        Uses::of(cx, *root).nodes.iter().any(|node| node.climb_in_function().any(hands_on));
    let may_look = |call: Call<'t>| {
        let is_library = model.names(call.callee()).iter().any(|name| name.starts_with("std."));
        let gives_content = call.ancestors().any(|up| has!(model.roles(up), Role::Creator(_)));
        let is_function = !cx.source(call.callee()).contains('.');
        is_function && is_unknown(call) && !is_library && !gives_content && whole.precedes(call)
    };
    match host.is_test && !is_handed_on && host.calls.iter().copied().any(may_look) {
        true => Err(SHARED),
        false => Ok(()),
    }
}
