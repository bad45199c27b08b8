//! When any of several findings could be the new one, asks git which line was added.

use super::{Audit, State};
use crate::source::{decode, normalize};
use crate::workspace::git::Git;
use crate::workspace::project::Project;
use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffTag};
use std::time::{Duration, Instant};

/// Each file costs a few runs of git, and a change with more such files than this has no single
/// line to blame.
const MOST_FILES: usize = 50;
const MOST_COMMITS: usize = 20;

/// What happened to a line, in rising order of suspicion.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Edited,
    Added,
}

pub fn point_at_added_lines(
    audit: &mut Audit,
    renamed: &FxHashSet<usize>,
    project: &Project,
    git: &Git,
    base: Option<&str>,
) {
    if !audit.states.contains(&State::New) {
        return;
    }
    let mut rivals = rivals(audit, renamed);
    rivals.sort_unstable();
    let Audit { scan, states, baseline, .. } = audit;
    let path_of = |group: &[usize]| scan.findings[group[0]].identity.path.as_str();
    for groups in rivals.chunk_by(|a, b| path_of(a) == path_of(b)).take(MOST_FILES) {
        let path = path_of(&groups[0]);
        let Ok(now) = project.files.text(path) else {
            continue;
        };
        let renamed_from = groups.iter().flatten().find_map(|&index| match states[index] {
            State::Moved(entry) => {
                Some(baseline.entries[entry].0.path.as_str()).filter(|&old| old != path)
            }
            _ => None,
        });
        let mut open: Vec<_> = groups.iter().collect();
        let older = [path]
            .into_iter()
            .chain(renamed_from)
            .flat_map(|path| git.history("HEAD", path, MOST_COMMITS).into_iter().skip(1));
        for commit in base.into_iter().chain(["HEAD"]).map(str::to_owned).chain(older) {
            let then = [path]
                .into_iter()
                .chain(renamed_from)
                .find_map(|path| git.file_at(&commit, path).ok());
            let Some(then) = then else { continue };
            let changes = changed_lines(&normalize(decode(&then)), &now);
            let change_of = |&index: &usize| {
                let finding = &scan.findings[index];
                (finding.start.line..=finding.end.line)
                    .map(|line| changes.get(&line))
                    .max()
                    .flatten()
            };
            open.retain(|group| {
                let mut dealt: Vec<_> = group.iter().map(|&index| states[index]).collect();
                let new = dealt.iter().filter(|&&state| state == State::New).count();
                let settled = group.iter().filter_map(change_of).count() >= new;
                if settled {
                    // The group keeps its states, and the new ones go to the added lines.
                    dealt.sort_by_key(|&state| state == State::New);
                    let mut order = (*group).clone();
                    order.sort_by_key(change_of);
                    order.into_iter().zip(dealt).for_each(|(index, state)| states[index] = state);
                }
                !settled
            });
            if open.is_empty() {
                break;
            }
        }
    }
}

/// Groups of findings in one file that could trade entries, of which some but not all are new:
/// those that are equal, and those that could each be a renamed test.
fn rivals(audit: &Audit, renamed: &FxHashSet<usize>) -> Vec<Vec<usize>> {
    let held = audit.findings().enumerate();
    let held = held.filter(|(index, (_, state))| *state != State::New && !renamed.contains(index));
    let held: FxHashSet<_> = held.map(|(_, (finding, _))| &finding.identity).collect();
    let mut groups: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, identity) in audit.scan.findings.iter().map(|finding| &finding.identity).enumerate()
    {
        let scope = held.contains(identity).then_some(&identity.scope);
        groups
            .entry((&identity.path, identity.rule, &identity.what, scope))
            .or_default()
            .push(index);
    }
    let new_in =
        |group: &[usize]| group.iter().filter(|&&index| audit.states[index] == State::New).count();
    groups.into_values().filter(|group| (1..group.len()).contains(&new_in(group))).collect()
}

/// What a formatter changes within a line does not count.
fn changed_lines(then: &str, now: &str) -> FxHashMap<usize, Change> {
    let is_layout = |c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '`' | ';' | ',');
    let [then, now] = [then, now]
        .map(|text| text.lines().map(|line| line.replace(is_layout, "")).collect::<Vec<_>>());
    let deadline = Instant::now() + Duration::from_secs(2);
    let mut changes = FxHashMap::default();
    for hunk in
        similar::capture_diff_slices_deadline(Algorithm::Patience, &then, &now, Some(deadline))
    {
        let change = match hunk.tag() {
            DiffTag::Insert => Change::Added,
            DiffTag::Replace => Change::Edited,
            DiffTag::Equal | DiffTag::Delete => continue,
        };
        changes.extend(hunk.new_range().map(|index| (index + 1, change)));
    }
    changes
}
