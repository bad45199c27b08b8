//! The fixers, one to a file.

mod add_cleanup;
mod after_hook;
mod at_exit;
mod classes;
mod drop_guard;
mod finally;
mod fixture;
mod helper;
mod literal;
mod prefix;
mod runner_hooks;
mod scoped;
mod teardown_method;
mod test_hook;
mod tracker;

use super::Reason;
use super::leak::{Holder, Leak};
use super::proposal::Proposal;
use super::surroundings::{Context, Site};
use crate::diagnostic::{Cure, Safety};

pub const MOCKED: Reason =
    "a test mocks what it calls, so the path may be one that must not be removed";
pub const NO_PLACE: Reason = "it is made under a condition, or where no statement can follow it";

type LeakFixer = fn(&Leak) -> Option<Proposal>;

/// The cures that remove a path when its test or suite ends, from the one that a maintainer would
/// write first.
const PROMPT_FIXERS: [LeakFixer; 7] = [
    fixture::use_temp_fixture,
    add_cleanup::propose,
    fixture::add_finalizer,
    teardown_method::propose,
    test_hook::propose,
    after_hook::propose,
    finally::propose,
];

/// These remove it after the file's last test, and so suit any lifetime.
const LATE_FIXERS: [LeakFixer; 2] = [tracker::propose, at_exit::propose];

/// The ways to cure a site, the best first: at least one.
pub fn propose<'t>(
    cx: &Context<'t>,
    site: &Site<'t>,
    cure: Cure,
    safety: Safety,
) -> Result<Vec<Proposal>, Reason> {
    let only = match (cure, scoped::propose(cx, site), &cx.editor) {
        (Cure::Literals, ..) => literal::propose(cx, site),
        (_, Some(_), _) if safety == Safety::Safe => Err(scoped::NEEDS_UNSAFE),
        (_, Some(scoped), _) => Ok(scoped),
        (Cure::Helper, _, Some(editor)) => helper::propose(cx, editor, site),
        (Cure::Helper, _, None) => Err("plain `fix` does not rewrite Rust; try `fix --leaks`"),
        (Cure::Leaks, _, None) => drop_guard::propose(cx, site),
        (Cure::Leaks, _, Some(editor)) => return cure_leak(&Leak::at(cx, editor, site)?),
    };
    Ok(vec![only?])
}

fn cure_leak(leak: &Leak) -> Result<Vec<Proposal>, Reason> {
    let prompt = PROMPT_FIXERS.iter().filter(|_| !leak.entry.is_shared);
    let proposals: Vec<_> = prompt.chain(&LATE_FIXERS).filter_map(|fixer| fixer(leak)).collect();
    let has_runners = !leak.cx.idioms.runner.is_empty();
    Err(match () {
        () if !proposals.is_empty() => return Ok(proposals),
        () if leak.entry.is_folder.is_none() && leak.cx.idioms.remove.any.is_none() => {
            "`fix` cannot see whether it becomes a file or a folder; build it in a minted directory"
        }
        () if leak.define_removal(&mut leak.draft(), false, false).is_none() => {
            "a test mocks the function that would remove it"
        }
        () if has_runners && runner_hooks::has_exit_handler(leak.cx) => {
            "the file has an exit handler of its own, which is the place to remove it"
        }
        () if has_runners && !runner_hooks::has_runners_tests(leak.cx) => {
            "the file has no tests that a runner calls, so only its callers or a global teardown can remove it"
        }
        () if has_runners && runner_hooks::of(leak.cx).is_none() => {
            "`fix` cannot tell which test runner runs the file"
        }
        () if matches!(leak.holder, Holder::None) => NO_PLACE,
        () => "the test runner has no hook that is sure to run after its last use",
    })
}
