//! What a function is to a test runner: a test, a suite, a fixture or a hook.

use super::{Model, guesses};
use crate::catalog::{Period, Role, has};
use crate::ir::{Call, File, Function, Kind, Node};

/// What a function is by its own name, or by the call that it is given to.
pub fn roles<'t>(model: &Model<'t>, function: Function<'t>) -> Vec<&'t Role> {
    let by_call = function.parent().map(|call| model.roles(call)).unwrap_or_default();
    model.catalog.roles(function.text()).chain(by_call.iter().copied()).collect()
}

pub fn decorator_roles<'t>(model: &Model<'t>, function: Function<'t>) -> Vec<&'t Role> {
    let named = function.decorators().map(|at| at.as_call().map_or(at, |call| model.callee(call)));
    named.flat_map(|decorator| model.roles_of(decorator).to_vec()).collect()
}

pub fn is_setup_of_each_test<'t>(model: &Model<'t>, function: Function<'t>) -> bool {
    has!(roles(model, function), Role::Setup(Period::Test))
}

/// A test that its runner finds by its name or an attribute.
pub fn is_named_test<'t>(model: &Model<'t>, function: Function<'t>) -> bool {
    let prefix = model.catalog.data.test_prefix.as_ref();
    prefix.is_some_and(|prefix| function.text().starts_with(prefix))
        || has!(decorator_roles(model, function), Role::Test(_))
}

pub fn is_test<'t>(model: &Model<'t>, function: Function<'t>) -> bool {
    is_named_test(model, function) || runs_as(model, function) == Some(Period::Test)
}

pub fn is_suite<'t>(model: &Model<'t>, function: Function<'t>) -> bool {
    runs_as(model, function) == Some(Period::Suite)
}

fn runs_as<'t>(model: &Model<'t>, function: Function<'t>) -> Option<Period> {
    test_period(model, function.passed_to()?)
}

/// Whether a call runs a test or a suite, as `it(…)` and `describe.each(…)(…)` do.
pub fn test_period<'t>(model: &Model<'t>, call: Call<'t>) -> Option<Period> {
    let mut links = std::iter::successors(Some(call.callee()), |link| match link.kind() {
        Kind::Member => Some(link.as_access()?.object()),
        _ => Some(link.as_call()?.callee()),
    });
    links.find_map(|link| {
        let written = model.catalog.roles(link.text());
        written.chain(model.roles_of(link).iter().copied()).find_map(|role| match role {
            Role::Test(period) => Some(Some(*period)),
            Role::Setup(_) | Role::Teardown { .. } => Some(None),
            _ => None,
        })
    })?
}

pub fn suite_around<'t>(model: &Model<'t>, node: Node<'t>) -> Option<Function<'t>> {
    node.functions_around().find(|&function| is_suite(model, function))
}

/// When the teardown that a call registers runs, and whether only on success. Of `process.on(…)`,
/// the event decides.
pub fn registered_teardown<'t>(model: &Model<'t>, call: Call<'t>) -> Option<(Period, bool)> {
    let event = call.argument(0).and_then(Node::string);
    model.roles(call).iter().find_map(|role| match role {
        Role::Teardown { per, event: wanted, on_success }
            if wanted.is_none() || wanted.as_deref() == event =>
        {
            Some((*per, *on_success))
        }
        _ => None,
    })
}

/// The `finally`, after-hook or teardown method that a node is written in.
pub fn teardown_around<'t>(model: &Model<'t>, node: Node<'t>) -> Option<Node<'t>> {
    let around = node.ancestors().find(|at| matches!(at.kind(), Kind::Finally | Kind::Function))?;
    let is_hook =
        |function| has!(roles(model, function), Role::Teardown { .. } | Role::TeardownMethod(_));
    around.as_function().is_none_or(is_hook).then_some(around)
}

/// Whether a field is set by a test class, or through the `this` that a runner gives to its
/// callbacks.
pub fn is_in_test_class<'t>(model: &Model<'t>, field: Node<'t>) -> bool {
    field.ancestors().any(|around| match around.as_function() {
        Some(function) => {
            is_named_test(model, function)
                || model.catalog.roles(function.text()).any(|role| matches!(role, Role::Setup(_)))
        }
        None if around.is(Kind::Class) => guesses::names_test_class(model.catalog, around.text()),
        None => {
            field.class().is_none() && has!(model.roles(around), Role::Setup(_) | Role::Test(_))
        }
    })
}

/// Whether a node is written in a test, a test class, a suite, a hook or a fixture.
pub fn is_run_by_tests<'t>(model: &Model<'t>, node: Node<'t>) -> bool {
    let is_for_runner = |function| {
        runs_as(model, function).is_some()
            || has!(decorator_roles(model, function), Role::Fixture)
            || has!(
                roles(model, function),
                Role::Setup(_) | Role::Teardown { .. } | Role::TeardownMethod(_)
            )
    };
    is_in_test_class(model, node)
        || node.ancestors().filter_map(Node::as_function).any(is_for_runner)
}

/// Whether a node comes after the point at which its fixture hands over to the test, and so always
/// runs.
pub fn is_fixture_teardown<'t>(model: &Model<'t>, node: Node<'t>, function: Function<'t>) -> bool {
    if has!(decorator_roles(model, function), Role::Fixture) {
        return function.yields().any(|hand_over| hand_over.precedes(node));
    }
    // In `test.extend({ dir: async ({}, use) => … })`, calling `use` is the fixture's `yield`.
    let call = function
        .ancestors()
        .find(|at| !matches!(at.kind(), Kind::Keyed | Kind::List | Kind::Object));
    call.is_some_and(|call| has!(model.roles(call), Role::Fixture))
        && function.parameters().nth(1).is_some_and(|hand_over| {
            model.all_reads(hand_over).filter_map(Node::called).any(|call| call.precedes(node))
        })
}

pub fn is_constructor(model: &Model, function: Function) -> bool {
    model.catalog.data.constructor.as_deref() == Some(function.text())
}

/// Whether a method is one that only a base class calls, in a test class that has none and is no
/// mixin.
pub fn lacks_base<'t>(model: &Model<'t>, method: Function<'t>) -> bool {
    let data = &model.catalog.data;
    method.class().filter(|_| data.needs_base.has(method.text())).is_some_and(|class| {
        let is_own_setup = |it: Function<'t>| {
            has!(roles(model, it), Role::Setup(_)) && it.text().contains(char::is_uppercase)
        };
        class.heritage().next().is_none()
            && guesses::names_test_class(model.catalog, class.text())
            && !class.methods().any(is_own_setup)
            && model.callers(class).others.is_empty()
    })
}

/// Whether a file's tests are run by a runner that never fires their exit handlers.
pub fn skips_exit_handlers<'t>(model: &Model<'t>, file: &'t File) -> bool {
    let runners = &model.catalog.data.no_exit_handlers;
    let known = &model.catalog.data.runner_modules;
    let is_imported = |module: &'t String| {
        file.spelled(module).any(|it| {
            it.is(Kind::Module) || it.passed_to().is_some_and(|call| model.is_loader(call))
        })
    };
    let mut found: Vec<_> = known
        .iter()
        .filter(|(module, _)| is_imported(module))
        .map(|(_, runner)| &**runner)
        .collect();
    let has_tests = || {
        let mut calls = model
            .catalog
            .data
            .test_words
            .iter()
            .flat_map(|word| file.spelled(word))
            .filter_map(Node::called);
        calls.any(|call| test_period(model, call).is_some())
    };
    if found.is_empty()
        && let Some(project) = model.project
    {
        found = project.runners(&file.path);
        found.retain(|_| has_tests());
    }
    !found.is_empty() && found.iter().all(|found| runners.iter().any(|runner| runner == found))
}

/// Whether a call is chained onto one such as `expect(…)`, and so only compares.
pub fn is_matcher<'t>(model: &Model<'t>, call: Call<'t>) -> bool {
    let mut links = std::iter::successors(call.receiver(), |link| Some(link.as_access()?.object()));
    links.any(|link| has!(model.roles(link), Role::Inspector))
}

/// Whether the class around `node` has a method of its own in place of this inherited one, and
/// never calls that.
pub fn is_overridden<'t>(model: &Model<'t>, method: Function<'t>, node: Node<'t>) -> bool {
    let name = method.text();
    node.class().filter(|class| !class.covers(method)).is_some_and(|class| {
        class
            .method(name)
            .is_some_and(|own| !own.search(name).any(|it| it.is(Kind::Member) && it.text() == name))
            && model.bases(class, super::Sought::Anything).iter().any(|base| base.covers(method))
    })
}
