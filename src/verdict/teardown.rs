//! When a removal runs: always, only if nothing fails, perhaps, or never.

use super::{Effect, Outcome, Subject, assertions, conditions, drop};
use crate::catalog::{Period, Role, has};
use crate::diagnostic::Verdict;
use crate::flow::{Flow, Removal};
use crate::ir::{Call, Function, Kind, Node};
use crate::semantic::{Model, hooks};

const BEFORE_TEST: &str = "this runs before a test, so the last one stays";

fn settle(removal: Removal, always: bool) -> Effect {
    let outcome = |verdict, label| Outcome::new(verdict, removal.at, label);
    match removal {
        Removal { doubtful: true, .. } if !always || removal.on_failure => Effect::None,
        Removal { doubtful: true, .. } => {
            Effect::Settled(outcome(Verdict::Unknown, "handed to unknown code in a teardown here"))
        }
        Removal { futile: Some(why), .. } => Effect::Defeated(outcome(Verdict::Leaks, why)),
        Removal { on_failure: true, .. } => Effect::OnFailure(outcome(
            Verdict::Leaks,
            "removed here, but only when something fails",
        )),
        Removal { conditional: true, .. } => {
            Effect::Settled(outcome(Verdict::Unknown, "removed here, but only under a condition"))
        }
        _ if always => Effect::Settled(outcome(Verdict::Cleaned, "removed here")),
        _ => Effect::Settled(outcome(
            Verdict::LeaksOnFailure,
            "removed here, but a failure above skips it",
        )),
    }
}

fn in_vain<'t>(removal: Removal<'t>, why: &'static str) -> Effect<'t> {
    if removal.doubtful {
        Effect::None
    } else {
        Effect::Settled(Outcome::new(Verdict::Leaks, removal.at, why))
    }
}

/// The removal that `flow` carries is run by the call `at`.
pub fn when_run<'t>(
    model: &Model<'t>,
    mut at: Node<'t>,
    mut flow: Flow<'t>,
    subject: &Subject<'_, 't>,
) -> Effect<'t> {
    let Some(mut removal) = flow.removal else { return Effect::None };
    if !removal.doubtful
        && flow.frames.is_empty()
        && at == removal.at
        && conditions::sees_only_last_round(at, &flow)
    {
        return Effect::Settled(Outcome::unknown(at, "this removes only the loop's last one"));
    }
    let mut always = false;
    loop {
        removal.conditional |= conditions::is_conditional(model, at, &flow, subject);
        removal.on_failure |= at
            .climb_in_function()
            .any(|(_, around)| around.is(Kind::Catch) && !subject.is_in(around));
        flow.removal = Some(removal);
        for (child, parent) in at.climb_in_function() {
            always |= parent.is(Kind::Finally)
                && !subject.is_in(parent)
                && !parent.parent().is_some_and(|it| comes_late(model, it, &flow, subject));
            // `Effect.ensuring(remove(…))` takes the removal itself, not a function.
            if let Some(effect) =
                child.passed_to().and_then(|call| in_hook(model, call, &flow, subject))
            {
                return effect;
            }
        }
        if is_beforehand(model, at, subject) {
            return in_vain(removal, "this removal comes before it is made");
        }
        match flow.frames.pop_if(|frame| Some(frame.function) == at.function()) {
            Some(frame) if frame.handed_over && !always => {
                return Effect::Follow(flow.to(frame.site));
            }
            Some(frame) => at = frame.site,
            None => break,
        }
    }
    let Some(function) = at.function() else { return settle(removal, always) };
    match model.catalog.roles(function.text()).next() {
        _ if hooks::is_fixture_teardown(model, at, function) => settle(removal, true),
        _ if subject.is_in(function) => match settle(removal, always) {
            Effect::Settled(outcome) if !removal.doubtful => Effect::InOwner(outcome, function),
            effect => effect,
        },
        Some(Role::TeardownMethod(_)) if hooks::lacks_base(model, function) => {
            in_vain(removal, "only a `TestCase` has this called")
        }
        Some(Role::TeardownMethod(_)) if hooks::is_overridden(model, function, subject.anchor) => {
            in_vain(removal, "a subclass replaces this method, and does not call it")
        }
        Some(Role::TeardownMethod(_)) if drop::is_never_dropped(model, &flow) => {
            match in_vain(
                removal,
                "this never runs for a value that is forgotten, or kept in a static",
            ) {
                Effect::Settled(outcome) => Effect::Defeated(outcome),
                effect => effect,
            }
        }
        Some(Role::TeardownMethod(per)) => in_teardown(model, *function, *per, &flow, removal),
        Some(Role::Setup(_)) => in_vain(removal, BEFORE_TEST),
        _ if always || hooks::is_named_test(model, function) => settle(removal, always),
        _ if has!(hooks::decorator_roles(model, function), Role::Teardown { .. }) => {
            settle(removal, true)
        }
        _ => Effect::Follow(flow.to(function)),
    }
}

/// The function that removes the path is an argument of `call`.
pub fn when_handed_to<'t>(
    model: &Model<'t>,
    call: Call<'t>,
    flow: &Flow<'t>,
    subject: &Subject<'_, 't>,
) -> Effect<'t> {
    let Some(removal) = flow.removal else { return Effect::None };
    let roles = model.roles(call);
    if let Some(effect) = in_hook(model, call, flow, subject) {
        effect
    } else if has!(roles, Role::Runner { .. }) {
        when_run(model, *call, flow.clone(), subject)
    } else if has!(roles, Role::Setup(_)) {
        in_vain(removal, BEFORE_TEST)
    } else if hooks::test_period(model, call).is_some() || *call == subject.anchor {
        settle(removal, false)
    } else if removal.doubtful
        || (roles.iter().any(|role| role.is_harmless()) && !flow.shape.is_empty())
    {
        Effect::None
    } else {
        Effect::Settled(Outcome::unknown(removal.at, "removed here, if other code calls this"))
    }
}

/// A test runner ignores what a callback returns, but a function that a setup hook returns is a
/// teardown.
pub fn returned_to_runner<'t>(
    model: &Model<'t>,
    function: Function<'t>,
    flow: &Flow<'t>,
) -> Option<Effect<'t>> {
    let call = function.parent()?.as_call()?;
    let roles = model.roles(call);
    match flow.removal {
        Some(removal) if has!(roles, Role::Setup(_)) && flow.shape.is_empty() => {
            Some(settle(removal, true))
        }
        _ if has!(roles, Role::Setup(_) | Role::Teardown { .. }) => Some(Effect::None),
        _ => hooks::test_period(model, call).map(|_| Effect::None),
    }
}

/// What comes of the removal if `call` registers it to always run.
fn in_hook<'t>(
    model: &Model<'t>,
    call: Call<'t>,
    flow: &Flow<'t>,
    subject: &Subject<'_, 't>,
) -> Option<Effect<'t>> {
    let mut removal = flow.removal?;
    let (per, on_success) = hooks::registered_teardown(model, call)?;
    let is_late =
        |it: Function<'t>| it.is_async() && it.awaits().any(|awaited| awaited.precedes(removal.at));
    if per == Period::Exit && (removal.asynchronous || removal.at.function().is_some_and(is_late)) {
        return Some(in_vain(removal, "the process ends before this asynchronous removal can run"));
    }
    if per == Period::Exit && hooks::skips_exit_handlers(model, call.file()) {
        return Some(in_vain(removal, "this test runner never fires exit handlers"));
    }
    removal.conditional |= conditions::is_conditional(model, *call, flow, subject);
    // The body of a suite only declares its tests, whose assertions run later.
    let is_late_in_test = || {
        call.function().is_some_and(|it| hooks::suite_around(model, *call) != Some(it))
            && comes_late(model, *call, flow, subject)
    };
    Some(match in_teardown(model, *call, per, flow, removal) {
        Effect::Settled(outcome) if on_success && outcome.is_cleaned() => {
            Effect::Settled(Outcome::new(
                Verdict::LeaksOnFailure,
                call,
                "this hook is skipped once a test has failed",
            ))
        }
        Effect::Settled(outcome) if outcome.is_cleaned() && is_late_in_test() => {
            Effect::Settled(Outcome::new(
                Verdict::LeaksOnFailure,
                call,
                "its removal is arranged here, but a failure above skips that",
            ))
        }
        effect => effect,
    })
}

/// Whether a sure removal is arranged only after an assertion.
fn comes_late<'t>(
    model: &Model<'t>,
    guard: Node<'t>,
    flow: &Flow<'t>,
    subject: &Subject<'_, 't>,
) -> bool {
    flow.removal.is_some_and(|it| !it.doubtful)
        && assertions::may_fail_before(model, guard, flow, subject)
}

/// A teardown sees only what its variable holds by then.
fn in_teardown<'t>(
    model: &Model<'t>,
    hook: Node<'t>,
    per: Period,
    flow: &Flow<'t>,
    removal: Removal<'t>,
) -> Effect<'t> {
    let Some(write) = flow.shared_by else { return settle(removal, true) };
    let (of_hook, of_write) = (hooks::suite_around(model, hook), hooks::suite_around(model, write));
    if of_hook.zip(of_write).is_some_and(|(one, other)| !one.covers(other) && !other.covers(one)) {
        in_vain(removal, "this hook belongs to another suite")
    } else if per != Period::Test && conditions::is_assigned_for_each_test(model, write) {
        in_vain(removal, "this runs once, and removes only the last test's")
    } else if !removal.doubtful && conditions::is_overwritten(model, write) {
        in_vain(removal, "the variable is assigned again before this runs")
    } else if let Some(other) =
        (!removal.doubtful).then(|| conditions::replaced_in_test(model, write)).flatten()
    {
        let why = "this replaces it before the teardown can remove it";
        Effect::Settled(Outcome::new(Verdict::Leaks, other, why))
    } else {
        // The hook of an inner suite misses the tests beside that suite.
        let is_narrower = of_hook.is_some_and(|suite| !suite.covers(write))
            && write
                .function()
                .is_some_and(|function| hooks::is_setup_of_each_test(model, function));
        settle(Removal { conditional: removal.conditional || is_narrower, ..removal }, true)
    }
}

fn is_beforehand<'t>(model: &Model<'t>, removal: Node<'t>, subject: &Subject<'_, 't>) -> bool {
    let function = removal.function();
    let is_local = |made: &Node<'t>| function.is_none_or(|function| function.covers(*made));
    let mut made = subject.creations.iter().copied().filter(is_local).peekable();
    if made.peek().is_some() {
        return made.all(|made| removal.precedes(made));
    }
    let anchor = subject.anchor;
    let is_hoisted = subject.creations.is_empty() && anchor.function() != function;
    function.is_some_and(|function| only_prepares(model, function, subject))
        || (is_local(&anchor) && removal.precedes(anchor) && !is_hoisted)
}

/// Whether a function names the path, and each of its callers goes on to create it.
fn only_prepares<'t>(model: &Model<'t>, function: Function<'t>, subject: &Subject<'_, 't>) -> bool {
    let creates_after = |call: &Call<'t>| {
        subject
            .creations
            .iter()
            .any(|&made| made.function() == call.function() && call.precedes(made))
    };
    !subject.creations.is_empty() && subject.anchor.function() == Some(function) && {
        let callers = model.callers(function);
        callers.escapes.is_none()
            && !model.is_public(*function)
            && !callers.calls.is_empty()
            && callers.calls.iter().all(creates_after)
    }
}
