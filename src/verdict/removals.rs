//! Whether an event removes the path, or may.

use super::{Effect, Outcome, Subject, contents, effects, teardown};
use crate::catalog::{Remover, Removes, Role, Slot, WORDS, has};
use crate::diagnostic::Verdict;
use crate::flow::{Event, Flow, Removal};
use crate::ir::{Call, Kind, Node};
use crate::semantic::mints::mint_at;
use crate::semantic::{Given, Model, Step, guesses, hooks};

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
pub fn removed_by<'t>(
    model: &Model<'t>,
    call: Call<'t>,
    flow: &Flow<'t>,
    subject: &Subject<'_, 't>,
) -> Option<Effect<'t>> {
    if flow.depth == 0 && effects::command_removes(model, call, flow) {
        return Some(teardown::when_run(model, *call, flow.removed_by(Removal::at(call)), subject));
    }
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
    let is_recursive = |slot| {
        handed_over.is_some() || {
            let given = model.argument(call, slot);
            given != Given::Absent && !model.is_constant(given, false)
        }
    };
    let removes =
        remover.removes.filter(|_| flow.depth == 0 && !remover.recursive.iter().any(is_recursive));
    let futile = removes.and_then(|removes| why_futile(model, *call, removes, subject));
    let removal = flow.removed_by(Removal {
        asynchronous: remover.asynchronous,
        futile,
        ..Removal::at(call)
    });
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

pub fn why_futile<'t>(
    model: &Model<'t>,
    removal: Node<'t>,
    removes: Removes,
    subject: &Subject<'_, 't>,
) -> Option<&'static str> {
    match (removes, subject.is_directory?) {
        (Removes::File, true) => Some("this cannot remove a directory"),
        (Removes::EmptyDirectory | Removes::Directory, false) => Some("this cannot remove a file"),
        (Removes::EmptyDirectory, true) => contents::left_inside(model, removal, subject)
            .map(|_| "this fails, because the directory is not empty"),
        _ => None,
    }
}

/// Whether the catalogue leaves it open what a call does with a path.
pub fn is_open<'t>(model: &Model<'t>, call: Call<'t>) -> bool {
    use Role::{Appender, Command, Insert, Partial, Remover, Runner, Teardown, Test};
    model.roles(call).iter().all(|role| {
        matches!(
            role,
            Remover(_)
                | Teardown { .. }
                | Runner { .. }
                | Partial { .. }
                | Insert
                | Appender
                | Test(_)
                | Command
        )
    })
}

/// Whether a call's name says that it only compares the path, or asks about it.
pub fn only_asks<'t>(model: &Model<'t>, call: Call<'t>) -> bool {
    guesses::names_assertion(model.callee_name(call)) || hooks::is_matcher(model, call)
}

pub fn is_returned_object(call: Call) -> bool {
    call.constructs()
        && call.parent().is_some_and(|at| matches!(at.kind(), Kind::Return | Kind::Yield))
}

/// An object that unknown code makes from a path may give it back, as `Repo(dir).path` does.
pub fn kept_by<'t>(
    model: &Model<'t>,
    call: Call<'t>,
    argument: Option<Node<'t>>,
    flow: &Flow<'t>,
) -> Vec<Flow<'t>> {
    let is_kept = flow.is_path()
        && flow.lent_to.is_none()
        && call.assigned_by().is_some()
        && model.roles(call).is_empty();
    let Some(argument) = argument.filter(|_| is_kept && !call.file().keywords.removers.is_empty())
    else {
        return Vec::new();
    };
    let keys = WORDS.path_fields.iter().chain(argument.is(Kind::Keyed).then(|| argument.text()));
    keys.map(|key| Flow { is_guessed: true, ..flow.to(call).inside(Step::Key(key)) }).collect()
}

/// Where the path is read back from a file that was opened at it, as `file.name`.
pub fn names_of_handle<'t>(model: &Model<'t>, call: Call<'t>, flow: &Flow<'t>) -> Vec<Node<'t>> {
    let opens = || has!(model.roles(call), Role::Creator(it) if model.argument(call, &it.path).is(flow.node));
    let holder = call.assigned_by().filter(|_| flow.is_path() && flow.depth == 0 && opens());
    let Some((holder, variable)) =
        holder.and_then(|it| Some((it.target(), it.target().variable()?)))
    else {
        return Vec::new();
    };
    let members = &model.catalog.data.path_members;
    let reads = variable.reads_before_text(|after| {
        after.strip_prefix('.').is_some_and(|rest| members.iter().any(|it| rest.starts_with(it)))
    });
    let reads = reads.into_iter().filter(|&read| model.writes_reaching(read).contains(&holder));
    let names = reads.filter_map(Node::member_taken).filter(|it| members.has(it.text()));
    names.map(Node::from).collect()
}

/// The path goes to a call that is no known remover.
pub fn given_to<'t>(
    model: &Model<'t>,
    call: Call<'t>,
    argument: Option<Node<'t>>,
    flow: &Flow<'t>,
    subject: &Subject<'_, 't>,
) -> Effect<'t> {
    use Role::{Partial, Runner, Teardown};
    let roles = model.roles(call);
    let is_hook = has!(roles, Teardown { event: None, .. });
    let runs_arguments = has!(roles, Runner { .. } | Partial { .. });
    // `addCleanup(os.chdir, dir)` has a known effect.
    let is_harmless = |it: Node<'t>| {
        it.is(Kind::Member) && matches!(model.roles_of(it)[..], [only] if only.is_harmless())
    };
    let names_cleanup = |other: Node<'t>| {
        other != flow.node
            && matches!(other.kind(), Kind::Name | Kind::Member)
            && guesses::names_cleanup(other.text())
            && !model.can_be(other, Kind::Text)
    };
    if is_hook && call.argument(0).is_some_and(is_harmless) {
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
    } else if (argument.is_none() && !runs_arguments) || is_returned_object(call) {
        Effect::None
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
pub fn has_removing_command(node: Node) -> bool {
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
