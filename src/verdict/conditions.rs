//! What can keep a removal from the path: a condition, or a variable that holds another path by
//! then.

use super::Subject;
use crate::catalog::{Role, has};
use crate::flow::{Flow, diversions};
use crate::ir::{Branch, Call, Function, Jump, Kind, Need, Node, Usage};
use crate::semantic::{Model, caps, hooks};
use crate::source::Span;

/// Whether, within its function, a node runs only under a condition that is not about the path.
pub fn is_conditional<'t>(
    model: &Model<'t>,
    node: Node<'t>,
    flow: &Flow<'t>,
    subject: &Subject<'_, 't>,
) -> bool {
    // A path made by hand may be created after it is diverted, and then the same one is removed.
    if flow.diverted_by.is_some_and(|at| subject.creations.iter().all(|made| made.precedes(at))) {
        return true;
    }
    let is_unrelated = |condition| !diversions::is_about_path(model, condition, flow);
    let is_unrelated_branch = |branch: Branch<'t>| branch.condition().is_some_and(is_unrelated);
    let exits_early = |statement: Node<'t>, jump| {
        let mut exits = statement.earlier_exits(jump);
        !model.is_within(exits.len(), caps::EXITS) || exits.any(is_unrelated_branch)
    };
    let mut around =
        node.climb_in_function().take_while(|&(child, _)| child == node || !subject.is_in(child));
    around.any(|(child, parent)| match (child.usage(), parent.kind()) {
        (Usage::Arm(branch), _) => {
            !subject.is_in(child)
                && !is_made_in_like_arm(child, branch, subject)
                && is_unrelated_branch(branch)
                && !removes_in_every_arm(model, branch, flow)
        }
        (_, Kind::Fallback) => {
            !subject.is_in(child)
                && parent.parts().next().is_some_and(|first| first != child && is_unrelated(first))
        }
        (_, Kind::Block | Kind::Sequence) if !subject.is_in(parent) => {
            let may_be_loop = parent.parent().is_some_and(|around| !around.is(Kind::Function));
            exits_early(child, Jump::Return) || (may_be_loop && exits_early(child, Jump::Continue))
        }
        _ => false,
    })
}

/// Whether the path is only made under the same condition.
fn is_made_in_like_arm(arm: Node, branch: Branch, subject: &Subject) -> bool {
    let written = |branch: Branch| branch.condition().map(|it| it.source().to_owned());
    subject.anchor.climb_in_function().any(|(own, _)| {
        matches!(own.usage(), Usage::Arm(other) if own.position() == arm.position() && written(other) == written(branch))
    })
}

/// Whether this call of a function, or this new instance of a class, can come to the mint.
pub fn may_mint<'t>(model: &Model<'t>, call: Call<'t>, giver: Node<'t>, mint: Node<'t>) -> bool {
    let Some(function) = giver.as_function() else {
        let method =
            mint.ancestors().take_while(|&it| it != giver).filter_map(Node::as_function).last();
        let is_called = |method: Function<'t>| {
            let mut uses = [call.file(), giver.file()]
                .into_iter()
                .flat_map(|file| file.members(method.text(), Need::Always));
            uses.any(|used| used.is(Kind::Member) && !used.is_written())
        };
        return !giver.covers(mint)
            || method.is_none_or(|it| {
                hooks::is_constructor(model, it) || it.text().starts_with('_') || is_called(it)
            });
    };
    let mut given =
        call.arguments().filter(|it| !matches!(it.unkeyed().kind(), Kind::Null | Kind::Spread));
    !given.any(|argument| {
        let Some(parameter) = function.parameter_for(argument, 0) else { return false };
        let (name, default) = parameter
            .as_assignment()
            .map_or((parameter, None), |it| (it.target(), Some(it.value())));
        let first_use =
            |node: Node<'t>| node.search(name.text()).find(|part| part.is_same_variable(name));
        let reads = |node| first_use(node).is_some_and(|it| !it.is_written());
        let is_in_root =
            |node| model.values(node).iter().any(|value| value.below_root(model.roots).is_some());
        // The mint is the default, or stands in for a missing argument, or lies where the argument
        // says.
        default.is_some_and(|default| default.covers(mint))
            || mint.climb_in_function().any(|(child, parent)| {
                stands_in_for(name, child, parent) && !reads(child) && !reads(mint)
            })
            || (default.is_some_and(is_in_root) && reads(mint) && !is_in_root(argument.unkeyed()))
    })
}

/// Whether `child` runs only when the variable is missing, as in `dir ?? child` or
/// `if dir is None: child`.
fn stands_in_for<'t>(name: Node<'t>, child: Node<'t>, parent: Node<'t>) -> bool {
    let is_name = |node: Node<'t>| node.is_same_variable(name);
    match (child.usage(), parent.kind()) {
        (Usage::Arm(branch), _) => {
            branch.condition().is_some_and(|condition| match branch.arms().next() == Some(child) {
                true => {
                    condition.is(Kind::Test)
                        && condition
                            .parts()
                            .filter(|it| !it.is(Kind::Null))
                            .eq(condition.parts().filter(|&it| is_name(it)).take(1))
                }
                false => condition.subexpressions().any(is_name),
            })
        }
        (_, Kind::Fallback) => parent.parts().take_while(|&it| it != child).any(is_name),
        _ => child.earlier_exits(Jump::Return).any(|it| it.condition().is_some_and(is_name)),
    }
}

fn removes_in_every_arm<'t>(model: &Model<'t>, branch: Branch<'t>, flow: &Flow<'t>) -> bool {
    branch.arms().len() > 1 && branch.arms().all(|arm| surely_removes(model, arm, flow))
}

fn surely_removes<'t>(model: &Model<'t>, node: Node<'t>, flow: &Flow<'t>) -> bool {
    let is_path = |path: Node<'t>| flow.holders.iter().any(|holder| holder.is_same_variable(path));
    let removes = |call| has!(model.roles(call), Role::Remover(it) if model.argument(call, &it.path).node().is_some_and(is_path));
    match (node.as_branch(), node.kind()) {
        (Some(branch), _) => removes_in_every_arm(model, branch, flow),
        (_, Kind::Function | Kind::Catch | Kind::Fallback | Kind::Each) => false,
        _ => {
            let name = flow.holders.last().map_or("", |holder| holder.text());
            node.as_call().is_some_and(removes)
                || node.children_with(name).any(|part| surely_removes(model, part, flow))
        }
    }
}

/// Whether a loop assigns the variable again and again, and the removal is outside that loop.
pub fn sees_only_last_round<'t>(removal: Node<'t>, flow: &Flow<'t>) -> bool {
    let &[holder] = &flow.holders[..] else { return false };
    let scope = holder.variable().map_or(Span::EVERYTHING, |variable| variable.scope());
    let is_outer_loop = |(body, each): (Node<'t>, Node<'t>)| {
        matches!(body.usage(), Usage::LoopBody(_))
            && !each.span().covers(scope)
            && !each.covers(removal)
    };
    holder.is_written()
        && holder.assigned_value().is_some_and(|value| matches!(value.kind(), Kind::Call | Kind::Await))
        && holder.climb_in_function().any(is_outer_loop)
        // Last, because it needs every earlier `return`, which can cost a round of parsing.
        && !is_assigned_once(holder)
}

/// Whether an assignment looks like the filling of a cache: under a condition, or after an early
/// return.
fn is_assigned_once(write: Node) -> bool {
    let is_guarded = |(child, parent): (Node, Node)| {
        parent.is(Kind::If) || child.earlier_exits(Jump::Return).len() > 0
    };
    write.assigned_value().is_some_and(|value| value.is(Kind::Fallback))
        || write.climb_in_function().any(is_guarded)
}

pub fn is_assigned_for_each_test<'t>(model: &Model<'t>, write: Node<'t>) -> bool {
    let Some(function) = write.function() else { return false };
    let is_setup = |function| hooks::is_setup_of_each_test(model, function);
    let is_test = |&function: &Function<'t>| hooks::is_test(model, function);
    let in_other_tests = || {
        let writes = write.variable().into_iter().flat_map(|variable| variable.writes());
        writes.filter_map(Node::function).any(|other| other != function && is_test(&other))
    };
    let is_called_for_each = || {
        let callers = model.callers(function);
        let callers = callers.calls.iter().filter_map(|call| call.function());
        callers.clone().any(is_setup) || callers.filter(is_test).nth(1).is_some()
    };
    (is_setup(function) || (is_test(&function) && in_other_tests()) || is_called_for_each())
        && !is_assigned_once(write)
}

/// Whether the next statement that assigns the variable, in the same block, drops what it held.
pub fn is_overwritten<'t>(model: &Model<'t>, write: Node<'t>) -> bool {
    let next = write.variable().and_then(|variable| variable.writes_after(write).next());
    next.is_some_and(|next| {
        next.writer().parent() == write.writer().parent()
            && diversions::drops_old_value(model, next)
    })
}

/// Where a test, or a later setup, assigns the variable that a setup of each test has filled,
/// without a look at what it held.
pub fn replaced_in_test<'t>(model: &Model<'t>, write: Node<'t>) -> Option<Node<'t>> {
    let setup = write.function().filter(|&it| hooks::is_setup_of_each_test(model, it))?;
    let (variable, suite) = (write.variable()?, hooks::suite_around(model, write));
    let runs_later = |function: Function<'t>| {
        hooks::is_test(model, function)
            || (hooks::is_setup_of_each_test(model, function)
                && (setup.precedes(function) || hooks::suite_around(model, *function) != suite))
    };
    let replaces = |&other: &Node<'t>| {
        let is_unread = |function: Function<'t>| {
            let before = Span::new(function.span().start, other.writer().span().end);
            variable.uses_in(before).all(Node::is_written)
        };
        other.class() == write.class()
            && other.assigned_value().is_some()
            && other.function().is_some_and(|it| it != setup && runs_later(it) && is_unread(it))
    };
    let in_suite = |other: &Node<'t>| suite.is_none_or(|it| it.covers(*other));
    let near = variable.writes_after(suite.map_or(write, Node::from)).take_while(in_suite);
    near.take(caps::RECENT_WRITES).find(replaces)
}
