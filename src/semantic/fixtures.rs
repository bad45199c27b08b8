//! Fixtures that a test runner hands to tests by the names of their parameters.

use super::{Model, Origin, Sought, Step, hooks};
use crate::catalog::{Role, has};
use crate::ir::{File, Function, Kind, Node};

/// The value of one of the options of a function's decorators.
fn option<'t>(function: Function<'t>, key: &str) -> Option<Node<'t>> {
    let mut options =
        function.decorators().filter_map(Node::as_call).flat_map(|call| call.arguments());
    options.find(|option| option.is(Kind::Keyed) && option.text() == key)?.value()
}

/// The name by which tests ask for a function, if it is a fixture.
pub fn name_of<'t>(model: &Model<'t>, function: Function<'t>) -> Option<&'t str> {
    let is_fixture = has!(hooks::decorator_roles(model, function), Role::Fixture);
    is_fixture.then(|| option(function, "name").and_then(Node::string).unwrap_or(function.text()))
}

/// It is run for tests that do not ask for it.
pub fn is_automatic(fixture: Function) -> bool {
    option(fixture, "autouse").is_some_and(|value| value.is(Kind::True))
}

pub(super) fn values(fixture: Function) -> impl Iterator<Item = Node> {
    fixture.results().chain(fixture.yields().filter_map(Node::value))
}

/// The fixture that a parameter of a test, or of another fixture, is given.
pub fn given_to<'t>(model: &Model<'t>, parameter: Node<'t>) -> Option<Function<'t>> {
    let asker = parameter
        .writer()
        .as_function()
        .filter(|_| parameter.is(Kind::Name) && parameter.is_written())?;
    if !hooks::is_named_test(model, asker) && name_of(model, asker).is_none() {
        return None;
    }
    let name = parameter.text();
    let defined_in = |file: &'t File| {
        let written = file.spelled(name).filter_map(|node| node.as_function().or(node.function()));
        let imported = model.follow(model.exported(file, &[Step::Key(name)]), Sought::Anything);
        let imported =
            imported.into_iter().filter_map(|origin: Origin<'t>| origin.node()?.as_function());
        let fitting = written.chain(imported).filter(|&function| {
            function != asker
                && name_of(model, function) == Some(name)
                && function.class().is_none_or(|class| class.covers(asker))
        });
        fitting.max_by_key(|function| function.class().is_some())
    };
    defined_in(parameter.file()).or_else(|| {
        model.project?.fixture_files(&parameter.file().path, name).into_iter().find_map(defined_in)
    })
}
