//! Where a value only perhaps arrives, because a branch or an assignment can put another there.

use super::Flow;
use crate::catalog::{Role, has};
use crate::ir::{Call, Kind, Node, Usage};
use crate::semantic::{Model, Step, caps, guesses, hooks};
use crate::source::Span;

/// The variable that last held the value, if `node` reads it.
fn holder_read_in<'t>(node: Node<'t>, flow: &Flow<'t>) -> Option<Node<'t>> {
    let holder = *flow.holders.last()?;
    node.search(holder.text()).any(|part| part.is_same_variable(holder)).then_some(holder)
}

/// The flow as the value of `kept ? other : dir` or `other ?? dir`.
pub(super) fn chosen_by<'t>(model: &Model<'t>, choice: Node<'t>, flow: &Flow<'t>) -> Flow<'t> {
    let decides = |first: Node<'t>| first == flow.node || is_about_path(model, first, flow);
    let is_avoidable = || match choice.as_branch() {
        Some(branch) => {
            !branch.condition().is_some_and(decides)
                && branch.arms().any(|arm| holder_read_in(arm, flow).is_none())
        }
        None => !choice.parts().next().is_some_and(decides),
    };
    let is_made_before =
        holder_read_in(flow.node, flow).is_some_and(|holder| !choice.covers(holder));
    flow.to(choice).perhaps((is_made_before && is_avoidable()).then_some(choice))
}

/// The branch that can skip `call`, once the value that it is given exists.
pub(super) fn branch_that_skips<'t>(
    model: &Model<'t>,
    call: Call<'t>,
    flow: &Flow<'t>,
) -> Option<Node<'t>> {
    let holder = holder_read_in(flow.node, flow)?;
    let around = call.climb_in_function().take_while(|(_, parent)| !parent.covers(holder));
    around.into_iter().find_map(|(arm, _)| match arm.usage() {
        Usage::Arm(branch)
            if branch.arms().len() == 1 && !is_about_path(model, branch.condition()?, flow) =>
        {
            Some(*branch)
        }
        _ => None,
    })
}

/// Whether a condition only asks about the path, as `if (dir)` and `if exists(dir)` do.
pub fn is_about_path<'t>(model: &Model<'t>, condition: Node<'t>, flow: &Flow<'t>) -> bool {
    let is_about = |part| is_about_path(model, part, flow);
    // The result of `build(dir)` is about that work.
    let is_worked_on = |call: Call<'t>| {
        !guesses::names_question(model.callee_name(call))
            && model.roles(call).iter().all(|role| matches!(role, Role::Creator(_)))
    };
    match (condition.as_branch(), condition.kind()) {
        (Some(branch), _) => branch.condition().into_iter().chain(branch.arms()).all(is_about),
        (_, Kind::Fallback) => condition.parts().all(is_about),
        (_, Kind::Test) if condition.parts().len() == 1 => condition.parts().all(is_about),
        _ => condition.subexpressions().any(|part| {
            !part.text().is_empty()
                && flow.holders.iter().any(|holder| holder.text() == part.text())
                && !part.passed_to().is_some_and(is_worked_on)
        }),
    }
}

/// An assignment between `write` and `read` that can put another path in the variable, as one
/// inside a `try` does.
pub(super) fn replaced_before<'t>(
    model: &Model<'t>,
    write: Node<'t>,
    read: Node<'t>,
) -> Option<Node<'t>> {
    let block = write
        .writer()
        .parent()
        .filter(|_| write.is_written() && write.function() == read.function())?;
    // `path = None` says that the path has been dealt with.
    let is_blank = |value: Node| {
        matches!(value.kind(), Kind::Null | Kind::False) || value.string() == Some("")
    };
    let later = write.variable()?.writes_after(write).take(caps::RECENT_WRITES);
    later.take_while(|other| other.precedes(read)).find_map(|other| {
        let assignment = other.writer().as_assignment().filter(|it| it.is(Kind::Assign))?;
        let is_between = other.function() == read.function()
            && block.covers(assignment)
            && assignment.precedes(read);
        (is_between && !is_blank(assignment.value()) && drops_old_value(model, other))
            .then_some(*assignment)
    })
}

/// `dir = join(dir, "inner")` mentions the path, and still drops it.
pub fn drops_old_value<'t>(model: &Model<'t>, write: Node<'t>) -> bool {
    write.assigned_value().is_none_or(|value| {
        value.is(Kind::Concat)
            || model.joined(value).is_some()
            || !value.search(write.text()).any(|part| part.is_same_variable(write))
    })
}

/// Whether a teardown empties the list before it comes to `read`.
pub(super) fn is_emptied_before<'t>(
    model: &Model<'t>,
    read: Node<'t>,
    filled_at: Node<'t>,
    flow: &Flow<'t>,
) -> bool {
    let is_emptied = || {
        let list = (flow.shape.last() == Some(&Step::Item)).then(|| read.variable())??;
        let teardown = hooks::teardown_around(model, read).filter(|it| !it.covers(filled_at))?;
        let earlier = list.uses_in(Span::new(teardown.span().start, read.span().start));
        earlier.filter_map(|used| statement_that_empties(model, used)).find(|statement| {
            statement.precedes(read)
                && statement.parent().is_some_and(|it| it.is(Kind::Block) && it.covers(read))
        })
    };
    is_emptied().is_some()
}

/// `list = []`, `list.length = 0` or `list.clear()`.
fn statement_that_empties<'t>(model: &Model<'t>, list: Node<'t>) -> Option<Node<'t>> {
    if let Some(call) = list.method_call() {
        return has!(model.roles(call), Role::Clear).then_some(*call);
    }
    let member = list.member_taken();
    let Usage::Target(assignment) = member.map_or(list, Node::from).usage() else { return None };
    let value = assignment.value();
    let is_empty = match member {
        Some(_) => value.is(Kind::Number) && value.text() == "0",
        None => value.is(Kind::List) && value.parts().len() == 0,
    };
    is_empty.then_some(*assignment)
}
