//! Grandfathered findings that have become likely leaks. The baseline has no verdicts, so the
//! earlier commit is scanned too.

use super::matching::Matching;
use super::refactors::Edits;
use super::{Audit, Base, State};
use crate::diagnostic::{Identity, Note, Verdict};
use crate::error::Result;
use crate::scan::{self, Scan, Scanner};
use crate::workspace::project::Project;
use crate::workspace::walk::Selection;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A finding, or a site that the configuration mutes.
struct Site<'a> {
    identity: &'a Identity,
    verdict: Verdict,
    /// Its index among the scan's findings and then its muted sites.
    index: usize,
    /// How many equal ones stand before it.
    occurrence: usize,
}

/// The likely leaks come first, so that they get to choose first.
fn sites<'a>(scan: &'a Scan, is_wanted: impl Fn(&str) -> bool) -> Vec<Site<'a>> {
    let findings = scan.findings.iter().map(|it| (&it.identity, it.verdict));
    let all = findings.chain(scan.muted.iter().map(|it| (&it.identity, it.verdict))).enumerate();
    let mut seen: FxHashMap<_, usize> = FxHashMap::default();
    let site = |(index, (identity, verdict))| {
        let occurrence = *seen.entry(identity).and_modify(|count| *count += 1).or_default();
        Site { identity, verdict, index, occurrence }
    };
    let mut sites = Vec::from_iter(all.filter(|(_, (it, _))| is_wanted(&it.path)).map(site));
    sites.sort_by_key(|site| !site.verdict.is_likely_leak());
    sites
}

impl Base {
    /// By the index of each finding that got worse: its verdict here, if it was here at all.
    fn better_verdicts(
        &self,
        project: &Project,
        audit: &Audit,
    ) -> Result<BTreeMap<usize, Option<Verdict>>> {
        let suspects: FxHashMap<_, _> = audit.grandfathered_leaks().collect();
        if suspects.is_empty() || self.baseline.is_none() {
            return Ok(BTreeMap::new());
        }
        let changes = self.revision.changes()?;
        if changes.is_empty() && !audit.untracked.iter().any(|path| audit.scan.has(path)) {
            return Ok(BTreeMap::new());
        }
        // A verdict can change through any file, but a finding can only come from a changed one.
        let changed = changes.iter().filter_map(|change| change.old.as_ref());
        let changed = Vec::from_iter(changed.filter(|path| project.config.scans(path)));
        let homes = suspects.keys().map(|&index| &audit.scan.findings[index].identity.path);
        let mut paths = Vec::from_iter(homes.chain(changed.iter().copied()).cloned());
        paths.sort_unstable();
        paths.dedup();
        let selection = Selection { paths, only_tracked: false };
        let earlier = self.revision.project(project);
        let scan = scan::scan_project(&Scanner::new(&earlier)?, &earlier, &selection)?;
        // A file that was broken then proves nothing, but one that git lacks may hide a verdict.
        for file in &scan.unchecked {
            self.revision.read(&file.path)?;
        }

        let then = sites(&scan, |_| true);
        let mut now =
            sites(&audit.scan, |path| selection.covers(path) || !earlier.files.exists(path));
        now.retain(|site| audit.states.get(site.index) != Some(&State::New));
        let [old, new] = [&then, &now].map(|all| Vec::from_iter(all.iter().map(|it| it.identity)));
        let mut matching = Matching::new(&old, &new);
        let leaks = |site: &Site| site.verdict.is_likely_leak();
        for by_position in [true, false] {
            let key = |sites: &[Site], at: usize| {
                (leaks(&sites[at]), by_position.then_some(sites[at].occurrence))
            };
            matching.pair_by(|at| (old[at], key(&then, at)), |at| (new[at], key(&now, at)));
        }
        matching.pair_equal();
        matching.pair_moved(new.len(), |_| true, &mut Edits::since(project, &self.revision));
        // After several refactors, only the baseline's history may still know where it was.
        let (entries, origins) = (self.entries(), self.origins(project, &audit.baseline));
        let origin = |site: &Site| Some(entries[origins[*suspects.get(&site.index)?]?]);
        matching.pair_by(|at| Some(old[at]), |at| origin(&now[at]));

        // Where names do not tell what a leak was, it may be any one that has not been found again.
        let is_lost = |(site, heir): &(&Site, &Option<usize>)| {
            let is_a_guess = |at: usize| !leaks(&now[at]) && new[at].scope != site.identity.scope;
            leaks(site) && heir.is_none_or(is_a_guess)
        };
        let lost = then.iter().zip(&matching.finding_of).filter(is_lost);
        let mut lost = Vec::from_iter(lost.map(|(site, _)| site));
        let mut is_one_of_the_lost = |path: Option<&str>| {
            let fits = |site: &&Site| path.is_none_or(|path| site.identity.path == path);
            lost.iter().position(fits).map(|at| lost.swap_remove(at)).is_some()
        };
        // An entry without an origin was accepted since, which is growth of another kind.
        let pairs = now.iter().zip(matching.entry_of).filter(|(site, _)| origin(site).is_some());
        let worse = pairs.filter_map(|(site, before)| {
            let before = before.map(|at| &then[at]);
            let is_no_worse = match before {
                Some(before @ Site { identity: Identity { path, scope, .. }, .. }) => {
                    leaks(before)
                        || (*scope != site.identity.scope && is_one_of_the_lost(Some(path)))
                }
                // It has come back, unless its entry was in use all along.
                None => {
                    let count = |all: &[&Identity]| {
                        all.iter().filter(|&&it| Some(it) == origin(site)).count()
                    };
                    count(&old) >= count(&entries)
                        || !scan.unchecked.is_empty()
                        || is_one_of_the_lost(None)
                }
            };
            (!is_no_worse).then(|| (site.index, before.map(|before| before.verdict)))
        });
        Ok(worse.collect())
    }
}

impl Audit {
    /// The index of each likely leak that passes, and of its entry.
    pub fn grandfathered_leaks(&self) -> impl Iterator<Item = (usize, usize)> {
        let leaks = self.findings().enumerate().filter(|(_, (it, _))| it.verdict.is_likely_leak());
        leaks.filter_map(|(index, (_, state))| Some((index, state.entry()?)))
    }

    /// Makes new each finding that is worse than at all of `bases`: one commit, or the parents of a
    /// merge. Where growth is allowed, it returns notices instead.
    pub fn mark_worse(&mut self, project: &Project, bases: &[Base]) -> Result<Vec<Note>> {
        let Some((base, others)) = bases.split_first() else { return Ok(Vec::new()) };
        let mut worse = base.better_verdicts(project, self)?;
        for other in others {
            let also = other.better_verdicts(project, self)?;
            worse.retain(|index, _| also.contains_key(index));
        }
        let mut notes = Vec::new();
        for (index, was) in worse {
            let finding = &mut self.scan.findings[index];
            let before = was.map_or("not there".into(), |was| format!("`{}`", was.name()));
            if base.allows_growth() {
                let (identity, now) = (&finding.identity, finding.verdict.name());
                let change = format!("{identity} was {before}, and is `{now}` now");
                notes.push(base.notice(&identity.path, &change).at(finding.start.line));
            } else {
                finding.message += &format!(", and was {before} at {}", base.name);
                self.states[index] = State::Worse { was };
            }
        }
        Ok(notes)
    }
}
