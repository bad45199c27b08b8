//! What a test's assertions show: that a path is there or is gone, and that the test can fail
//! before a removal is arranged.

use super::Subject;
use crate::catalog::{Role, WORDS, has};
use crate::flow::{Flow, diversions};
use crate::ir::{Call, Kind, Node, Nodes};
use crate::semantic::{Model, guesses};
use crate::source::Span;

/// Whether a test needs the path to exist or to be gone, if `call` asks that for an assertion.
pub fn expected_existence<'t>(model: &Model<'t>, call: Call<'t>, path: Node<'t>) -> Option<bool> {
    let mut asked = call.parent().filter(|up| up.is(Kind::Await)).unwrap_or(*call);
    if !has!(model.roles(call), Role::Exists(slot) if model.argument(call, slot).is(path)) {
        // `await expect(stat(dir)).rejects`, or `assert.rejects(stat(dir))`.
        let assertion = call.passed_to().filter(|_| call.arguments().only() == Some(path))?;
        let verb = assertion.member_taken().map_or(assertion.callee(), Node::from);
        let is_gone =
            WORDS.rejections.has(verb.text()) && WORDS.probes.has(model.callee_name(call));
        return is_gone.then_some(false);
    }
    let mut is_negated = false;
    while let Some(not) = asked.parent().filter(|up| up.is(Kind::Test) && up.parts().len() == 1) {
        (asked, is_negated) = (not, !is_negated);
    }
    Some(expected_truth(model, asked.passed_to()?)? != is_negated)
}

/// What an assertion needs its first argument to be.
fn expected_truth<'t>(model: &Model<'t>, assertion: Call<'t>) -> Option<bool> {
    let constant = |node: Node| match node.kind() {
        Kind::True => Some(true),
        Kind::False => Some(false),
        _ => None,
    };
    let by_name = |call: Call| match call.callee().text() {
        name if WORDS.affirmations.has(name) => Some(true),
        name => WORDS.denials.has(name).then_some(false),
    };
    match assertion.method_call() {
        _ if has!(model.roles(assertion), Role::Assertion) => Some(true),
        Some(matcher) => matcher.argument(0).map_or(by_name(matcher), constant),
        None => by_name(assertion).or_else(|| {
            let is_negated = guesses::names_negation(assertion.callee().text());
            Some(constant(assertion.argument(1)?)? != is_negated)
        }),
    }
}

/// Whether an assertion stands between the making of the path and `guard`, the `try` or the call
/// that arranges its removal in the same function.
pub fn may_fail_before<'t>(
    model: &Model<'t>,
    guard: Node<'t>,
    flow: &Flow<'t>,
    subject: &Subject<'_, 't>,
) -> bool {
    let made = subject.creations.first().copied().unwrap_or(subject.anchor);
    let function = made.function().filter(|&it| guard.function() == Some(it));
    let Some(function) = function.filter(|_| made.precedes(guard)) else { return false };
    let gap = Span::new(made.span().end, guard.span().start);
    let text = gap.of(guard.file().text());
    let found = WORDS.failers.iter().flat_map(|word| text.match_indices(word));
    let mut offsets: Vec<_> = found.map(|(at, _)| gap.start + at).collect();
    offsets.sort_unstable();
    let mut calls = function.search_at(&offsets).filter_map(assertion_at);
    // `assert isdir(dir)` fails only if there is nothing to leave.
    calls.any(|call| !call.argument(0).is_some_and(|it| diversions::is_about_path(model, it, flow)))
}

/// The call that a name begins, as in `expect(…)`, `self.assertEqual(…)` or `assert.equal(…)`.
fn assertion_at(name: Node) -> Option<Call> {
    match name.kind() {
        Kind::Name if WORDS.assertion_modules.has(name.text()) => {
            name.called().or(name.method_call())
        }
        // As a method, `expect` unwraps a result or sets up a mock.
        Kind::Member if WORDS.failers.has(name.text()) => None,
        Kind::Name | Kind::Member if guesses::names_failer(name.text()) => name.called(),
        _ => None,
    }
}
