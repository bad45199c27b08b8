//! Decides what became of each finding and of each baseline entry.

use super::baseline::Baseline;
use super::matching::{self, Matching};
use super::refactors::Edits;
use super::{Audit, Fate, State, exists};
use crate::diagnostic::{Identity, Muted, MutedBy};
use crate::error::Result;
use crate::scan::{self, Scan, Scanner};
use crate::source::find_word;
use crate::workspace::files::Files;
use crate::workspace::project::Project;
use crate::workspace::walk::{Selection, with_folders};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::LazyCell;

impl Audit {
    /// Sets `states` and `fates`, and returns the findings that pass only as a renamed scope's.
    pub(super) fn match_entries(
        &mut self,
        project: &Project,
        scanner: &Scanner,
        base: Option<&str>,
        follows_departures: bool,
    ) -> Result<FxHashSet<usize>> {
        let selection = &self.selection;
        let everything = Selection { paths: Vec::new(), ..*selection };
        let rest = (!selection.is_whole()
            && self.may_have_moved_across(project, follows_departures))
        .then(|| scan::scan_project(scanner, project, &everything))
        .transpose()?;
        let is_beyond = |site: &&Identity| !selection.covers(&site.path);
        let mut sites = Vec::from_iter(self.scan.findings.iter().map(|it| &it.identity));
        let beyond = rest.iter().flat_map(|rest| &rest.findings);
        sites.extend(beyond.map(|it| &it.identity).filter(is_beyond));
        // An entry whose site is still there, though muted, is not spare.
        let reported = sites.len();
        let beyond = rest.iter().flat_map(|rest| &rest.muted).filter(|it| is_beyond(&&it.identity));
        let muted = Vec::from_iter(self.scan.muted.iter().chain(beyond));
        sites.extend(muted.iter().map(|it| &it.identity));

        let entries = Vec::from_iter(self.baseline.identities());
        let absent = if selection.only_tracked { &self.untracked[..] } else { &[] };
        let staged = LazyCell::new(|| paths_in_staged_baseline(project));
        let unless_found = |entry: &Identity| {
            let scan = if selection.covers(&entry.path) { Some(&self.scan) } else { rest.as_ref() };
            match scan.map(|scan| fate_without_finding(project, scan, entry)) {
                Some(Fate::Unscanned) if absent.binary_search(&entry.path).is_ok() => {
                    if staged.contains(&entry.path) { Fate::Untracked } else { Fate::NotJudged }
                }
                fate => fate.unwrap_or(Fate::NotJudged),
            }
        };
        let may_lend = |entry| {
            matches!(unless_found(entries[entry]), Fate::Fixed | Fate::RuleOff | Fate::Untracked)
        };
        let mut edits = Edits::since_update(project, base, absent);
        let mut matching = Matching::new(&entries, &sites);
        matching.pair_equal();
        matching.pair_moved(reported, may_lend, &mut edits);

        let then = LazyCell::new(|| {
            Project::open(edits.earlier().last()?.files.clone(), &project.working_directory).ok()
        });
        // If the verdict was allowed before, it is the code that changed.
        let was_allowed = |Muted { identity, context, verdict, .. }: &Muted| {
            let (path, Some(then)) = (&identity.path, &*then) else { return false };
            match then.has_config {
                true => then.config.policy(path, *context).allow.contains(verdict),
                // Until the configuration is committed, only an edit of the file can tell.
                false => then.files.text(path).ok() != project.files.text(path).ok(),
            }
        };
        let fate = |index: usize| match matching.finding_of[index] {
            _ if !selection.covers(&entries[index].path) => Fate::NotJudged,
            None if matching.merged.contains(&index) => Fate::Merged,
            None => unless_found(entries[index]),
            Some(site) => match site.checked_sub(reported).map(|at| muted[at]) {
                None => Fate::Found,
                Some(Muted { by: MutedBy::Rules, .. }) => Fate::RuleOff,
                Some(site) if site.by == MutedBy::Allow && !was_allowed(site) => Fate::Allowed,
                Some(_) => Fate::Fixed,
            },
        };
        let state = |index: usize| match matching.entry_of[index] {
            None => State::New,
            Some(entry) if entries[entry] == sites[index] => State::Grandfathered(entry),
            Some(entry) => State::Moved(entry),
        };
        let fates = (0..entries.len()).map(fate).collect();
        let allowed = matching.finding_of.iter().filter_map(|&site| site?.checked_sub(reported));
        let allowed = allowed.filter(|&at| muted[at].by == MutedBy::Allow);
        self.spare_but_seen = allowed.count() + matching.merged.len();
        self.states = (0..self.scan.findings.len()).map(state).collect();
        self.fates = fates;
        Ok(matching.renamed)
    }

    /// Whether a finding may have moved into the paths of this run, or out of them. Only a scan of
    /// the other files can tell, so this errs towards yes.
    fn may_have_moved_across(&self, project: &Project, or_out: bool) -> bool {
        let (inside, outside): (Vec<_>, Vec<_>) =
            self.baseline.identities().partition(|entry| self.selection.covers(&entry.path));
        let findings = Vec::from_iter(self.scan.findings.iter().map(|it| &it.identity));
        let mut matching = Matching::new(&inside, &findings);
        matching.pair_equal();
        let mut scopes: FxHashMap<_, FxHashSet<&str>> = FxHashMap::default();
        for (new, _) in findings.iter().zip(&matching.entry_of).filter(|(_, it)| it.is_none()) {
            scopes.entry((new.rule, matching::api(new))).or_default().insert(&new.scope);
        }
        let mut read = FxHashSet::default();
        let may_be_the_origin = |entry: &Identity| {
            let kind = (entry.rule, matching::api(entry));
            let mentions_one = |text: Vec<u8>| {
                let names = scopes[&kind].iter().flat_map(|scope| scope.split('.'));
                names.filter(|it| !it.is_empty()).any(|it| find_word(&text, it).next().is_some())
            };
            scopes.get(&kind).is_some_and(|scopes| {
                (!entry.scope.is_empty() && scopes.contains(&*entry.scope))
                    || (read.insert((entry.path.clone(), entry.rule, kind.1.to_owned()))
                        && project.files.read(&entry.path).map_or(true, mentions_one))
            })
        };
        (or_out && matching.finding_of.contains(&None))
            || outside.into_iter().any(may_be_the_origin)
    }
}

fn fate_without_finding(project: &Project, scan: &Scan, entry: &Identity) -> Fate {
    let path = entry.path.as_str();
    let is_unchecked = |part: &str| scan.unchecked.iter().any(|file| file.path == part);
    match () {
        () if with_folders(path).chain([""]).any(is_unchecked) => Fate::NotJudged,
        () if !project.config.may_report(path, entry.rule) => Fate::RuleOff,
        () if scan.has(path) => Fate::Fixed,
        () if exists(project, path) => Fate::Unscanned,
        () if project.files.in_git().is_some() && project.root.join(path).is_file() => {
            Fate::Untracked
        }
        () => Fate::Fixed,
    }
}

/// An entry for an untracked file does no harm until it is about to be committed.
fn paths_in_staged_baseline(project: &Project) -> FxHashSet<String> {
    let read = || {
        let staged = Files::index(project.git.as_ref()?).ok()?.read(&*project.config.baseline);
        Baseline::parse(&staged.ok()?, "").ok()
    };
    read().into_iter().flat_map(|staged| staged.entries).map(|(entry, _)| entry.path).collect()
}
