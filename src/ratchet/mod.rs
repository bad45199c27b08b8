//! A scan held against the baseline, with the proof that it could see.

mod added;
pub mod baseline;
mod controls;
mod growth;
mod guards;

pub use growth::Base;
pub use guards::floor;

use crate::diagnostic::{Finding, Identity, Note, NoteKind, Rule};
use crate::error::{Error, Result};
use crate::scan::{self, Outline, Scan, Scanner};
use crate::source::Dialect;
use crate::workspace::config::{FloorKey, Stale};
use crate::workspace::files::Kind;
use crate::workspace::project::Project;
use crate::workspace::walk::{self, Selection, with_folders};
use baseline::Baseline;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::path::Path;

/// What became of a finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    New,
    Grandfathered,
    /// It is grandfathered by the entry at this index, which names another file or scope.
    Moved(usize),
}

/// What became of a baseline entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Found,
    Fixed,
    /// Its file is unchecked, or not part of this run.
    NotJudged,
    Unscanned,
    RuleOff,
}

pub struct Audit {
    pub scan: Scan,
    pub baseline: Baseline,
    /// One for each finding.
    pub states: Vec<State>,
    /// One for each entry.
    pub fates: Vec<Fate>,
    /// From the guards that no flag of `ratchet --update` can satisfy.
    pub blind: Vec<Note>,
    /// Sorted.
    pub untracked: Vec<String>,
    pub git_failure: Option<Error>,
    /// Of a run on some paths.
    first_path: Option<String>,
    uses_baseline: bool,
}

pub fn load_baseline(project: &Project) -> Result<Baseline> {
    let path = &project.config.baseline;
    project
        .read_saved(path)?
        .map_or_else(|| Ok(Baseline::new()), |bytes| Baseline::parse(&bytes, &project.shown(path)))
}

/// As `load_baseline`, but merge conflict markers are an error.
pub fn load_resolved_baseline(project: &Project) -> Result<Baseline> {
    let baseline = load_baseline(project)?;
    let Some(line) = baseline.conflict else { return Ok(baseline) };
    let name = project.shown(&project.config.baseline);
    let cause = format!("{name}:{line}: the baseline has merge conflict markers");
    Err(Error::new(cause, "run `tmplint ratchet --update`, which resolves them"))
}

/// The scopes that each file has today, read only when a move depends on it.
struct Scopes<'a> {
    project: &'a Project,
    outlines: FxHashMap<String, Option<Outline>>,
}

impl<'a> Scopes<'a> {
    fn new(project: &'a Project) -> Self {
        Self { project, outlines: FxHashMap::default() }
    }

    fn is_gone(&mut self, entry: &Identity) -> bool {
        !exists(self.project, &entry.path)
            || (!entry.scope.is_empty() && {
                let outline = self
                    .outlines
                    .entry(entry.path.clone())
                    .or_insert_with(|| Outline::of(&self.project.files, &entry.path));
                outline.as_ref().is_some_and(|outline| {
                    outline.titles.iter().all(|title| title.name != entry.scope)
                })
            })
    }
}

/// A file behind a folder that cannot be read may well be there.
fn exists(project: &Project, path: &str) -> bool {
    project.files.kind(path).map_or_else(
        |error| error.kind() == std::io::ErrorKind::PermissionDenied,
        |kind| kind != Kind::Folder && project.files.respelled(path.as_ref()) == Path::new(path),
    ) || is_outside_sparse_checkout(project, path)
}

fn is_outside_sparse_checkout(project: &Project, path: &str) -> bool {
    !project.files.exists(path) && project.git.as_ref().is_some_and(|git| git.leaves_out(path))
}

impl Audit {
    /// Without a baseline, every finding is new and the guards on the baseline are skipped.
    pub fn run(
        project: &Project,
        scanner: &Scanner,
        selection: &Selection,
        baseline: Option<Baseline>,
        base: Option<&str>,
    ) -> Result<Self> {
        let mut audit = Self::scan(project, scanner, selection, baseline)?;
        let mut scopes = Scopes::new(project);
        audit.match_entries(project, selection, &mut scopes);
        // A test that left one of the given files may have moved to a file that was not given.
        let may_have_moved = |(entry, fate): (&(Identity, usize), &Fate)| {
            *fate == Fate::Fixed && scopes.is_gone(&entry.0)
        };
        if !selection.is_whole()
            && audit.baseline.entries.iter().zip(&audit.fates).any(may_have_moved)
        {
            let whole = Selection { paths: Vec::new(), ..*selection };
            let whole = Self::run(project, scanner, &whole, Some(audit.baseline.clone()), None)?;
            let found_elsewhere = audit
                .fates
                .iter_mut()
                .zip(whole.fates)
                .filter(|(here, there)| (**here, *there) == (Fate::Fixed, Fate::Found));
            found_elsewhere.for_each(|(fate, _)| *fate = Fate::Found);
        }
        if let Some(git) = &project.git {
            added::point_at_added_lines(&mut audit, project, git, base);
        }
        Ok(audit)
    }

    fn scan(
        project: &Project,
        scanner: &Scanner,
        selection: &Selection,
        baseline: Option<Baseline>,
    ) -> Result<Self> {
        let (config, is_whole) = (&project.config, selection.is_whole());
        let listing = walk::list(project, selection)?;
        let (controls, files): (Vec<_>, Vec<_>) =
            listing.files.into_iter().partition(|file| config.controls.matches(&file.path));
        let given_a_source = is_whole || !files.is_empty() || !controls.is_empty();
        let dialects: BTreeSet<Dialect> = files.iter().map(|file| file.dialect).collect();
        let prove = || -> Result<Vec<Note>> {
            if !given_a_source {
                return Ok(Vec::new());
            }
            let mut notes = guards::helpers_exist(project);
            notes.extend(controls::built_in(scanner, config, &dialects)?);
            let has_all = is_whole
                && !selection.only_tracked
                && config.include.is_empty()
                && config.exclude.is_empty();
            let all = if has_all { controls.clone() } else { controls::find(project)? };
            notes.extend(controls::of_team(scanner, project, &all));
            Ok(notes)
        };
        let (proof, mut scan) = rayon::join(prove, || scan::scan(scanner, project, files));
        let mut blind = if given_a_source {
            guards::something_was_checked(project, &scan, &controls, is_whole, &listing.untracked)
        } else {
            Vec::new()
        };
        blind.extend(proof?);
        blind.dedup();
        scan.unchecked.extend(listing.unreadable);
        let (untracked, git_failure, uses_baseline) =
            (listing.untracked, listing.git_failure, baseline.is_some() && given_a_source);
        Ok(Self {
            scan,
            baseline: baseline.unwrap_or_default(),
            states: Vec::new(),
            fates: Vec::new(),
            blind,
            untracked,
            git_failure,
            first_path: selection.paths.first().cloned(),
            uses_baseline,
        })
    }

    fn match_entries(&mut self, project: &Project, selection: &Selection, scopes: &mut Scopes) {
        let unchecked: FxHashSet<_> =
            self.scan.unchecked.iter().map(|file| file.path.as_str()).collect();
        let unless_found = |entry: &Identity| {
            let path = entry.path.as_str();
            if !selection.covers(path)
                || (!unchecked.is_empty()
                    && with_folders(path).chain([""]).any(|part| unchecked.contains(part)))
            {
                Fate::NotJudged
            } else if !project.config.may_report(path, entry.rule) {
                Fate::RuleOff
            } else if self.scan.has(path) {
                Fate::Fixed
            } else if self.untracked.binary_search(&entry.path).is_ok() && selection.only_tracked {
                Fate::NotJudged
            } else if exists(project, path) {
                Fate::Unscanned
            } else {
                Fate::Fixed
            }
        };
        let entries: Vec<_> = self.baseline.identities().collect();
        let findings: Vec<_> = self.scan.findings.iter().map(|finding| &finding.identity).collect();
        let may_have_moved = |entry: &Identity| {
            matches!(unless_found(entry), Fate::Fixed | Fate::RuleOff)
                || !selection.covers(&entry.path)
        };
        let matches = baseline::compare(&entries, &findings, |index| {
            may_have_moved(entries[index]) && scopes.is_gone(entries[index])
        });
        let state = |(finding, entry): (&&Identity, Option<usize>)| match entry {
            None => State::New,
            Some(index) if entries[index] == *finding => State::Grandfathered,
            Some(index) => State::Moved(index),
        };
        self.states = findings.iter().zip(matches.entry_of).map(state).collect();
        self.fates = entries
            .iter()
            .zip(matches.is_taken)
            .map(|(entry, taken)| if taken { Fate::Found } else { unless_found(entry) })
            .collect();
    }

    /// Drops the findings of the other rules, and leaves their entries unjudged.
    pub fn keep_rules(&mut self, rules: &[Rule]) {
        let mut findings = self.scan.findings.iter();
        self.states.retain(|_| findings.next().is_some_and(|it| rules.contains(&it.identity.rule)));
        self.scan.findings.retain(|finding| rules.contains(&finding.identity.rule));
        let fates = self.baseline.entries.iter().zip(&mut self.fates);
        for (_, fate) in fates.filter(|((entry, _), _)| !rules.contains(&entry.rule)) {
            *fate = Fate::NotJudged;
        }
    }

    pub fn findings(&self) -> impl Iterator<Item = (&Finding, State)> {
        self.scan.findings.iter().zip(self.states.iter().copied())
    }

    pub fn entries_that_are(&self, wanted: Fate) -> impl Iterator<Item = &(Identity, usize)> {
        self.baseline
            .entries
            .iter()
            .zip(&self.fates)
            .filter(move |(_, fate)| **fate == wanted)
            .map(|(entry, _)| entry)
    }

    /// Unchecked files and bad suppressions.
    pub fn notes_on_files(&self) -> Vec<Note> {
        let bad = self.scan.suppressions.iter().flat_map(|(path, suppressions)| {
            suppressions.bad.iter().map(move |bad| bad.note(path))
        });
        bad.chain(self.scan.unchecked.iter().map(Note::from)).collect()
    }

    /// All that `check` has to say besides the findings.
    pub fn notes(&self, project: &Project) -> Vec<Note> {
        let kind = if project.config.stale == Stale::Fail {
            NoteKind::Stale
        } else {
            NoteKind::StaleWarning
        };
        let stale = self.entries_that_are(Fate::Fixed).map(|(entry, line)| {
            let message = format!("{} no longer has {entry}", entry.path);
            Note::new(
                kind,
                &project.config.baseline,
                message,
                "run `tmplint ratchet --update` to take it out of the baseline",
            )
            .at(*line)
        });
        let floors = FloorKey::all().filter_map(|key| floor(project, key, self.count(key)?, false));
        self.notes_on_files()
            .into_iter()
            .chain(stale)
            .chain(self.blind.clone())
            .chain(self.unscanned_entries(project))
            .chain(floors)
            .collect()
    }
}
