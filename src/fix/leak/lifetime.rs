//! When the code that makes a path runs, and whether the path may go when that test ends.

use super::Uses;
use crate::catalog::{Period, Role, WORDS, has};
use crate::fix::surroundings::Context;
use crate::ir::{Function, Kind, Node};
use crate::semantic::hooks;

/// What runs a piece of code.
#[derive(Clone, Copy, PartialEq)]
pub enum Runs<'t> {
    Test(Function<'t>),
    Setup(Period, Function<'t>),
    Fixture(Period, Function<'t>),
    /// A function that other code calls.
    Called(Function<'t>),
    /// The top of the file or of a suite, while the tests are collected.
    Load,
}

/// How many functions may lie between a test and a wrapper that it is known to call.
const CALLS: usize = 4;

impl<'t> Runs<'t> {
    pub fn at(cx: &Context<'t>, node: Node<'t>) -> Self {
        let model = &cx.model;
        let mut called = None;
        for function in node.functions_around() {
            let setup = hooks::roles(model, function).into_iter().find_map(|role| match role {
                Role::Setup(period) => Some(*period),
                _ => None,
            });
            let is_own = model.callers(function).calls.is_empty();
            if has!(hooks::decorator_roles(model, function), Role::Fixture) {
                return Self::Fixture(fixture_period(cx, function), function);
            } else if let Some(period) = setup {
                return Self::Setup(period, function);
            } else if hooks::is_suite(model, function) {
                break;
            } else if hooks::is_test(model, function) && is_own && !is_nested_definition(function) {
                return Self::Test(function);
            }
            called = Some(function);
        }
        called.map_or(Self::Load, Self::Called)
    }

    /// Whether only the body of a test runs it.
    pub fn is_within_test(self, cx: &Context<'t>) -> bool {
        self.is_within_test_through(cx, CALLS)
    }

    fn is_within_test_through(self, cx: &Context<'t>, calls: usize) -> bool {
        match self {
            Self::Test(_) => true,
            Self::Called(function) if calls > 0 => {
                let callers = cx.model.callers(function);
                callers.escapes.is_none()
                    && !cx.model.is_public(*function)
                    && function.decorators().len() == 0
                    && callers
                        .calls
                        .iter()
                        .all(|call| Self::at(cx, **call).is_within_test_through(cx, calls - 1))
            }
            _ => false,
        }
    }
}

fn is_nested_definition(function: Function) -> bool {
    function.passed_to().is_none() && function.function().is_some()
}

fn fixture_period<'t>(cx: &Context<'t>, fixture: Function<'t>) -> Period {
    let mut options =
        fixture.decorators().filter_map(Node::as_call).flat_map(|call| call.arguments());
    let is_wider = |option: Node<'t>| {
        let Some(words) = &cx.idioms.fixtures else { return true };
        !option.is(Kind::Keyed)
            || (option.text() == words.scope && option.unkeyed().string() != Some(&words.narrowest))
    };
    if options.any(is_wider) { Period::Suite } else { Period::Test }
}

/// Whether no later test can find the path where this one has put it.
pub fn ends_with_test<'t>(cx: &Context<'t>, uses: &Uses<'t>) -> bool {
    uses.stores.iter().all(|&store| is_renewed(cx, store) || is_restored(cx, store))
}

/// Whether a set-up of the file may skip its tests, and with them the rest of the set-up.
pub fn skips_in_setup(cx: &Context) -> bool {
    let mut skips = cx.calls.iter().filter(|&&it| WORDS.skippers.has(cx.model.callee_name(it)));
    skips.any(|&it| matches!(Runs::at(cx, *it), Runs::Setup(..)))
}

/// Each test's set-up overwrites it.
fn is_renewed<'t>(cx: &Context<'t>, store: Node<'t>) -> bool {
    let is_collected =
        store.as_call().is_some_and(|call| has!(cx.model.roles(call), Role::Insert | Role::Extend));
    let is_conditional =
        store.climb_in_function().any(|(_, it)| matches!(it.kind(), Kind::If | Kind::Catch))
            || store
                .assigned_value()
                .is_some_and(|value| matches!(value.kind(), Kind::Fallback | Kind::If));
    matches!(Runs::at(cx, store), Runs::Setup(Period::Test, _)) && !is_collected && !is_conditional
}

/// A setting of the process, such as a variable of the environment, that a teardown puts back.
fn is_restored<'t>(cx: &Context<'t>, store: Node<'t>) -> bool {
    let model = &cx.model;
    let in_teardown = |node: Node<'t>| {
        hooks::teardown_around(model, node).is_some_and(|teardown| match teardown.as_function() {
            Some(hook) => {
                let is_own = hook.function().is_none_or(|suite| suite.covers(store));
                is_own
                    && has!(
                        hooks::roles(model, hook),
                        Role::Teardown { per: Period::Test, .. }
                            | Role::TeardownMethod(Period::Test)
                    )
            }
            None => teardown.function() == store.function(),
        })
    };
    let restores = |other: Node<'t>| match (store.as_access(), store.as_call()) {
        (Some(access), _)
            if model.roles_of(access.object()).iter().any(|it| matches!(it, Role::Environment)) =>
        {
            let object = cx.source(access.object());
            let is_any_key = other.is(Kind::Index)
                && other.as_access().and_then(|it| it.index()).is_some_and(|it| !it.is(Kind::Text));
            other.is_written()
                && (cx.source(other) == cx.source(store)
                    || cx.source(other) == object
                    || (is_any_key && cx.source(other).starts_with(object)))
        }
        (_, Some(call)) => {
            let (own, name) = (model.callee_name(call), model.callee_name(other));
            WORDS.process_setters.has(own) && (name == own || name.starts_with("unstub"))
        }
        _ => false,
    };
    cx.file
        .all_nodes()
        .filter(|it| it.is_written() || it.is(Kind::Call))
        .any(|other| other != store && restores(other) && in_teardown(other))
}
