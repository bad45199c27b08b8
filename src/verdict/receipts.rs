//! What is kept of each caller, for `leaky-call` and for counting.

use super::Outcome;
use crate::ir::{Kind, Location, Node};
use crate::semantic::{Model, hooks};

/// A place where a path is received, and what becomes of it there.
#[derive(Clone)]
pub struct Receipt {
    pub at: Location,
    pub scopes: Vec<String>,
    /// The name and the constant arguments of the function that is called. A test's parameter has
    /// none.
    pub call: Option<(String, Vec<String>)>,
    pub is_in_test: bool,
    /// Its removal does not depend on this place.
    pub comes_cleaned: bool,
    /// The function also puts the path where it cannot be followed, and may remove it from there.
    pub may_come_cleaned: bool,
    pub outcome: Outcome,
}

pub fn receipt<'t>(
    model: &Model<'t>,
    receiver: Node<'t>,
    giver: Node<'t>,
    outcome: Outcome,
) -> Receipt {
    let call = receiver.as_call().filter(|call| !call.callee().is(Kind::Function)).map(|call| {
        let own_name =
            giver.as_class().map_or(giver.text(), |class| class.name().map_or("", Node::text));
        let name = [model.callee_name(call), own_name].into_iter().find(|name| !name.is_empty());
        let strings = call
            .arguments()
            .map(Node::unkeyed)
            .filter(|it| matches!(it.kind(), Kind::Text | Kind::Concat));
        (name.unwrap_or_default().to_owned(), strings.map(Node::written_text).collect())
    });
    Receipt {
        at: receiver.location(),
        scopes: receiver.titles().map(str::to_owned).collect(),
        call,
        comes_cleaned: false,
        may_come_cleaned: false,
        is_in_test: receiver
            .ancestors()
            .filter_map(Node::as_function)
            .any(|it| hooks::is_test(model, it)),
        outcome,
    }
}
