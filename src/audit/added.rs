//! When one of several equal findings is new, asks git which line was added.

use super::{Audit, State};
use crate::git::Git;
use crate::project::Project;
use crate::source::{decode, normalize};
use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffTag};
use std::time::{Duration, Instant};

/// Each file costs a few runs of git, and a change with more such files than this has no single line to blame.
const MOST_FILES: usize = 50;
const MOST_COMMITS: usize = 20;

pub fn point_at_added_lines(audit: &mut Audit, project: &Project, git: &Git, base: Option<&str>) {
    if !audit.states.contains(&State::New) {
        return;
    }
    let mut equal: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, finding) in audit.scan.findings.iter().enumerate() {
        equal.entry(&finding.identity).or_default().push(index);
    }
    let new_in = |group: &[usize], states: &[State]| group.iter().filter(|&&index| states[index] == State::New).count();
    let mut mixed: Vec<_> =
        equal.into_values().filter(|group| (1..group.len()).contains(&new_in(group, &audit.states))).collect();
    mixed.sort_unstable();
    let path_of = |group: &[usize]| audit.scan.findings[group[0]].identity.path.as_str();
    for groups in mixed.chunk_by(|a, b| path_of(a) == path_of(b)).take(MOST_FILES) {
        let path = path_of(&groups[0]);
        let Ok(now) = std::fs::read(project.root.join(path)).map(|bytes| normalize(decode(&bytes))) else { continue };
        let mut open: Vec<_> = groups.iter().collect();
        let older = std::iter::once(()).flat_map(|()| git.history(path, MOST_COMMITS).into_iter().skip(1));
        for commit in base.into_iter().chain(["HEAD"]).map(str::to_owned).chain(older) {
            let Ok(then) = git.file_at(&commit, path) else { continue };
            let added = added_lines(&normalize(decode(&then)), &now);
            open.retain(|group| {
                let is_added = |index: usize| added.contains(&audit.scan.findings[index].start.line);
                let settled = group.iter().filter(|&&index| is_added(index)).count() >= new_in(group, &audit.states);
                if settled {
                    // The group keeps its states, and the new ones go to the added lines.
                    let mut order = (*group).clone();
                    order.sort_by_key(|&index| is_added(index));
                    let states: Vec<_> = group.iter().map(|&index| audit.states[index]).collect();
                    order.into_iter().zip(states).for_each(|(index, state)| audit.states[index] = state);
                }
                !settled
            });
            if open.is_empty() {
                break;
            }
        }
    }
}

/// Indentation and line ends do not count as changes.
fn added_lines(then: &str, now: &str) -> FxHashSet<usize> {
    let (then, now): (Vec<_>, Vec<_>) = (then.lines().map(str::trim).collect(), now.lines().map(str::trim).collect());
    let changes = similar::capture_diff_slices_deadline(
        Algorithm::Patience,
        &then,
        &now,
        Some(Instant::now() + Duration::from_secs(2)),
    );
    changes
        .into_iter()
        .filter(|change| change.tag() != DiffTag::Equal)
        .flat_map(|change| change.new_range())
        .map(|index| index + 1)
        .collect()
}
