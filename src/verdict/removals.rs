//! Whether an event removes the path, or may.

use super::{Effect, Outcome, Subject, teardown};
use crate::catalog::{Remover, Role, Slot, WORDS, has};
use crate::diagnostic::Verdict;
use crate::flow::{Event, Flow, Removal};
use crate::ir::{Call, Kind, Node};
use crate::semantic::mints::mint_at;
use crate::semantic::{Model, Step, guesses};

pub fn effect_of<'t>(
    model: &Model<'t>,
    event: Event<'t>,
    flow: &Flow<'t>,
    subject: &Subject<'_, 't>,
) -> Effect<'t> {
    let is_own = flow.depth <= subject.own_depth;
    match (event, flow.removal) {
        (Event::Invoked(call), Some(_)) if flow.shape.is_empty() => {
            teardown::when_run(model, *call, flow.clone(), subject)
        }
        (Event::Call { call, argument: Some(_) }, Some(_)) => {
            teardown::when_handed_to(model, call, flow, subject)
        }
        (Event::Escape(_), Some(removal)) if !removal.doubtful => {
            maybe(removal.at, "removed here, if other code calls this")
        }
        (Event::Call { call, argument }, None) => match removed_by(model, call, flow, subject) {
            Some(effect) => effect,
            None if is_own => given_to(model, call, argument, flow, subject),
            None => Effect::None,
        },
        (Event::Escape(at), None) if is_own => maybe(at, "other code can reach it from here"),
        (Event::Other(text), None) if is_own && has_removing_command(text) => {
            maybe(text, "this command may remove it")
        }
        _ => Effect::None,
    }
}

fn maybe<'t>(at: impl Into<Node<'t>>, label: &'static str) -> Effect<'t> {
    Effect::Settled(Outcome::unknown(at, label))
}

fn remover<'t>(
    model: &Model<'t>,
    function: Node<'t>,
    subject: &Subject<'_, 't>,
) -> Option<&'t Remover> {
    let receiver = function.as_access().map(|access| access.object());
    let is_named =
        |name: &String| receiver.is_some_and(|it| it.text().to_lowercase().ends_with(name));
    // The service that minted the path is a file system, whatever it is called.
    let minted_it = || {
        let minter = subject.anchor.as_call().and_then(Call::receiver);
        minter.zip(receiver).is_some_and(|(minter, receiver)| minter.is_same_variable(receiver))
            && mint_at(model, subject.anchor).is_some()
    };
    model.roles_of(function).iter().find_map(|role| match role {
        Role::Remover(it)
            if it.receivers.is_empty() || it.receivers.iter().any(is_named) || minted_it() =>
        {
            Some(it)
        }
        _ => None,
    })
}

/// When a call removes the path, or hands it to a function that does.
fn removed_by<'t>(
    model: &Model<'t>,
    call: Call<'t>,
    flow: &Flow<'t>,
    subject: &Subject<'_, 't>,
) -> Option<Effect<'t>> {
    let direct = remover(model, model.callee(call), subject).filter(|remover| {
        model.argument(call, &remover.path).is(flow.node)
            && remover.arguments.is_none_or(|count| call.arguments().len() == count)
    });
    let (handed_over, remover) = direct.map(|remover| (None, remover)).or_else(|| {
        let mut others = call.receiver().into_iter().chain(call.leading_arguments());
        others.find_map(|other| {
            // `support.unlink` is no method of this path, and so it is unknown code.
            let remover = (other != flow.node).then(|| remover(model, other, subject))??;
            (remover.path != Slot::Receiver).then_some((Some(other), remover))
        })
    })?;
    let removal =
        flow.removed_by(Removal { asynchronous: remover.asynchronous, ..Removal::at(call) });
    Some(match handed_over {
        _ if flow.depth > 0 => Effect::Settled(Outcome::new(
            Verdict::Leaks,
            call,
            "this removes only something inside it",
        )),
        _ if flow.shape.iter().any(|step| matches!(step, Step::Key(_))) => Effect::None,
        Some(site) => Effect::Follow(removal.to(site)),
        None => teardown::when_run(model, *call, removal, subject),
    })
}

/// The path goes to a call that is no known remover.
fn given_to<'t>(
    model: &Model<'t>,
    call: Call<'t>,
    argument: Option<Node<'t>>,
    flow: &Flow<'t>,
    subject: &Subject<'_, 't>,
) -> Effect<'t> {
    use Role::{Appender, Harmless, Insert, Partial, Remover, Runner, Teardown, Test};
    let roles = model.roles(call);
    let is_open = |role: &&Role| {
        matches!(
            role,
            Remover(_)
                | Teardown { .. }
                | Runner { .. }
                | Partial { .. }
                | Insert
                | Appender
                | Test(_)
        )
    };
    let is_hook = has!(roles, Teardown { event: None, .. });
    let runs_arguments = has!(roles, Runner { .. } | Partial { .. });
    // `addCleanup(os.chdir, dir)` has a known effect.
    let is_harmless =
        |it: Node<'t>| it.is(Kind::Member) && matches!(model.roles_of(it)[..], [Harmless]);
    let names_cleanup = |other: Node<'t>| {
        other != flow.node
            && matches!(other.kind(), Kind::Name | Kind::Member)
            && guesses::names_cleanup(other.text())
            && !model.can_be(other, Kind::Text)
    };
    if !roles.iter().all(is_open) || (is_hook && call.argument(0).is_some_and(is_harmless)) {
        Effect::None
    } else if argument.is_some() && is_hook {
        maybe(call, "handed to unknown code in a teardown here")
    } else if (guesses::names_cleanup(model.callee_name(call))
        && (argument.is_some() || flow.is_path()))
        || (runs_arguments && call.leading_arguments().any(names_cleanup))
    {
        maybe(call, "this may remove it, to judge by its name")
    } else if has_removing_command(*call) {
        maybe(call, "this command may remove it")
    } else if argument.is_none() && !runs_arguments {
        Effect::None
    } else if call.constructs()
        && call.parent().is_some_and(|at| matches!(at.kind(), Kind::Return | Kind::Yield))
    {
        // A constructor keeps what it is given.
        let key = argument.filter(|argument| argument.is(Kind::Keyed)).unwrap_or(flow.node);
        Effect::Follow(flow.to(call).inside(Step::Key(key.text())))
    } else {
        teardown::when_run(
            model,
            *call,
            flow.removed_by(Removal { doubtful: true, ..Removal::at(call) }),
            subject,
        )
    }
}

/// Whether a string, or a call's first arguments, hold a shell command that removes.
fn has_removing_command(node: Node) -> bool {
    let parts: Vec<_> =
        node.as_call().map_or_else(|| node.parts().collect(), |call| call.arguments().collect());
    let heads = parts
        .into_iter()
        .flat_map(|part| [Some(part), part.parts().next(), part.value()])
        .flatten();
    heads
        .filter_map(Node::string)
        .flat_map(str::split_whitespace)
        .any(|word| WORDS.shell_removers.has(word))
}
