//! The search for a removal: from where a path is made, and then from each caller that receives it.

use super::{Effect, Outcome, Subject, removals, step, teardown};
use crate::diagnostic::Verdict;
use crate::flow::{Event, Flow, Worklist};
use crate::ir::{Call, Function, Kind, Node};
use crate::semantic::{Model, Step, hooks, limits};

pub fn judge<'t>(
    model: &Model<'t>,
    starts: Vec<Flow<'t>>,
    subject: &Subject<'_, 't>,
) -> Outcome<'t> {
    let search = || {
        let (mut outcome, over_limit) =
            model.bounded(|| search(model, starts, subject, &mut Vec::new()));
        if over_limit {
            outcome.improve(Outcome::UNKNOWN);
        }
        outcome
    };
    subject.anchor.file().settle(search, Outcome::is_cleaned)
}

/// `returning` holds the functions that have returned the path on its way here.
fn search<'t>(
    model: &Model<'t>,
    starts: Vec<Flow<'t>>,
    subject: &Subject<'_, 't>,
    returning: &mut Vec<Function<'t>>,
) -> Outcome<'t> {
    let (mut best, mut defeated) = (Outcome::LEAKS, None);
    let mut returned: Vec<(Function, Vec<Flow>)> = Vec::new();
    let mut worklist = Worklist::of(model, starts);
    while !best.is_cleaned()
        && let Some(flow) = worklist.pop()
    {
        if let Some(removal) = flow.removal.filter(|_| is_disposer(model, &flow)) {
            best.improve(Outcome::new(Verdict::Cleaned, removal.at, "removed here"));
        }
        for event in step(model, &flow) {
            let effect = match event {
                Event::Next(next) if next.sibling => Effect::None,
                Event::Next(next) => Effect::Follow(next),
                Event::Return(function) => teardown::returned_to_runner(model, function, &flow)
                    .unwrap_or_else(|| {
                        match returned.iter_mut().find(|(known, _)| *known == function) {
                            Some((_, flows)) => flows.push(flow.clone()),
                            None => returned.push((function, vec![flow.clone()])),
                        }
                        Effect::None
                    }),
                event => removals::effect_of(model, event, &flow, subject),
            };
            match effect {
                Effect::Settled(outcome) => best.improve(outcome),
                Effect::Defeated(outcome) => defeated = Some(outcome),
                Effect::Follow(next) => worklist.push(next),
                Effect::None => {}
            }
        }
    }
    for (function, flows) in returned {
        if !best.is_cleaned()
            && !returning.contains(&function)
            && model.is_within(returning.len(), limits::WRAPPERS)
        {
            returning.push(function);
            best.improve(worst_of_callers(model, function, &flows, subject, returning));
            returning.pop();
        }
    }
    defeated.filter(|_| matches!(best.verdict, Verdict::Leaks | Verdict::Unknown)).unwrap_or(best)
}

/// Whether `using` is given an object whose `[Symbol.dispose]` method removes the path.
fn is_disposer(model: &Model, flow: &Flow) -> bool {
    flow.removal.is_some_and(|removal| !removal.doubtful && !removal.conditional)
        && model.catalog.data.disposers.iter().any(|method| flow.shape == [Step::Key(method)])
        && flow.node.parent().is_some_and(|parent| parent.is(Kind::Using))
}

fn worst_of_callers<'t>(
    model: &Model<'t>,
    function: Function<'t>,
    flows: &[Flow<'t>],
    subject: &Subject<'_, 't>,
    returning: &mut Vec<Function<'t>>,
) -> Outcome<'t> {
    let callers = model.callers(function);
    let calls: Vec<_> =
        callers.calls.iter().copied().filter(|&call| !function.covers(call)).collect();
    if calls.is_empty() && flows.iter().all(Flow::is_path) && only_lends(model, function, subject) {
        return Outcome::LEAKS;
    }
    let is_open = callers.escapes.is_some() || calls.is_empty();
    let out_of_sight = |flow: &Flow<'t>| {
        let at = flow.node.parent().unwrap_or(flow.node);
        Outcome::unknown(at, "returned here, to callers that this file does not show")
    };
    let is_handed_out =
        |flow: &&Flow| flow.removal.map_or(flow.depth <= subject.own_depth, |it| !it.doubtful);
    if let Some(flow) = flows.iter().find(is_handed_out).filter(|_| is_open) {
        return out_of_sight(flow);
    }
    let mut worst: Option<Outcome> = None;
    for call in calls.into_iter().filter(|&call| !skips_default(call, function, subject.anchor)) {
        let starts = flows.iter().map(|flow| flow.to(call)).collect();
        let mut outcome = search(model, starts, &Subject { anchor: *call, ..*subject }, returning);
        if outcome.verdict == Verdict::Leaks {
            outcome.evidence.get_or_insert((*call, "this caller never removes it"));
        }
        worst = worst.filter(|worst| worst.verdict <= outcome.verdict).or(Some(outcome));
        if outcome.verdict == Verdict::Leaks {
            break;
        }
    }
    match worst {
        // Only a path inside it is returned. The callers here find their way back up, so others may too.
        Some(worst) if is_open && worst.verdict != Verdict::Leaks => out_of_sight(&flows[0]),
        worst => worst.filter(|_| !is_open).unwrap_or(Outcome::LEAKS),
    }
}

/// Whether a callback only passes on a path from around it, as in `mockImplementation(() => dir)`.
fn only_lends<'t>(model: &Model<'t>, function: Function<'t>, subject: &Subject<'_, 't>) -> bool {
    use Kind::{Block, Function, Keyed, Object, Return};
    let around = function
        .ancestors()
        .find(|at| !matches!(at.kind(), Keyed | Object | Return | Block | Function));
    around
        .and_then(Node::as_call)
        .is_some_and(|call| !subject.is_in(call) && hooks::test_period(model, call).is_none())
}

/// Whether the mint is the default of a parameter that this call gives a value to.
fn skips_default<'t>(call: Call<'t>, function: Function<'t>, mint: Node<'t>) -> bool {
    let given =
        call.arguments().filter(|argument| !matches!(argument.kind(), Kind::Null | Kind::Spread));
    let mut defaults =
        given.filter_map(|argument| function.parameter_for(argument, 0)?.as_assignment());
    defaults.any(|default| default.value().covers(mint))
}
