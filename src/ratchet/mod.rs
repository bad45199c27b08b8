//! A scan held against the baseline, with the proof that it could see.

mod added;
mod base;
pub mod baseline;
mod controls;
mod fates;
mod growth;
mod guards;
mod hiding;
mod matching;
mod nesting;
mod refactors;
mod revision;
mod worse;

pub use base::Base;
pub use guards::floor;

use crate::diagnostic::{Finding, Identity, Note, NoteKind, Rule, Verdict};
use crate::error::{Error, Result};
use crate::scan::{self, Scan, Scanner};
use crate::source::Dialect;
use crate::words::count_of;
use crate::workspace::config::{FloorKey, Stale};
use crate::workspace::files::Kind;
use crate::workspace::project::Project;
use crate::workspace::walk::{self, Selection};
use baseline::Baseline;
use std::collections::BTreeSet;
use std::path::Path;

/// What became of a finding. The numbers are indexes of entries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    New,
    Grandfathered(usize),
    /// It is grandfathered by an entry that names another file, scope or prefix.
    Moved(usize),
    /// It has an entry, but has become a likely leak, or has come back as one.
    Worse {
        was: Option<Verdict>,
    },
}

impl State {
    /// The entry that lets it pass.
    pub fn entry(self) -> Option<usize> {
        match self {
            Self::Grandfathered(entry) | Self::Moved(entry) => Some(entry),
            Self::New | Self::Worse { .. } => None,
        }
    }
}

/// What became of a baseline entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Found,
    Fixed,
    /// Its site is as it was, and `allow` has gained its verdict.
    Allowed,
    /// Its finding and that of another entry are one now.
    Merged,
    /// Its file is on disk, but a commit would have only the entry.
    Untracked,
    /// Its file is unchecked, or not part of this run.
    NotJudged,
    Unscanned,
    RuleOff,
}

impl Fate {
    pub const STALE: [Self; 3] = [Self::Fixed, Self::Allowed, Self::Untracked];
}

pub struct Audit {
    pub scan: Scan,
    pub baseline: Baseline,
    /// One for each finding.
    pub states: Vec<State>,
    /// One for each entry.
    pub fates: Vec<Fate>,
    /// How many entries are not needed although the scan saw their site: it is merged, or its
    /// verdict is allowed.
    pub spare_but_seen: usize,
    /// From the guards that no flag of `ratchet --update` can satisfy.
    pub blind: Vec<Note>,
    /// Sorted.
    pub untracked: Vec<String>,
    pub git_failure: Option<Error>,
    selection: Selection,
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
        Self::scan(project, scanner, selection, baseline)?.judged(project, scanner, base, true)
    }

    /// As `run`, for an editor. It is spared the search for findings that left the selection, so
    /// their entries look stale.
    pub fn of_findings(
        project: &Project,
        scanner: &Scanner,
        selection: &Selection,
        baseline: Option<Baseline>,
    ) -> Result<Self> {
        Self::scan(project, scanner, selection, baseline)?.judged(project, scanner, None, false)
    }

    fn judged(
        mut self,
        project: &Project,
        scanner: &Scanner,
        base: Option<&str>,
        follows_departures: bool,
    ) -> Result<Self> {
        let renamed = self.match_entries(project, scanner, base, follows_departures)?;
        if let Some(git) = &project.git {
            added::point_at_added_lines(&mut self, &renamed, project, git, base);
        }
        Ok(self)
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
        let (proof, mut scan) =
            rayon::join(prove, || scan::scan(scanner, project, selection, files));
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
            spare_but_seen: 0,
            blind,
            untracked,
            git_failure,
            selection: selection.clone(),
            uses_baseline,
        })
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
        let entries = self.baseline.entries.iter().zip(&self.fates);
        entries.filter(move |(_, fate)| **fate == wanted).map(|(entry, _)| entry)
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
        let update = "run `tmplint ratchet --update` to take it out of the baseline";
        let stale = Fate::STALE.into_iter().flat_map(|fate| {
            self.entries_that_are(fate).map(move |(entry @ Identity { path, .. }, line)| {
                let (message, remedy) = match fate {
                    Fate::Allowed => (format!("`allow` now covers {entry} of {path}"), update),
                    Fate::Untracked => (
                        format!("git does not track {path}, so no other checkout has {entry}"),
                        "`git add` the file, or run `tmplint ratchet --update --tracked`",
                    ),
                    _ => (format!("{path} no longer has {entry}"), update),
                };
                Note::new(kind, &project.config.baseline, message, remedy).at(*line)
            })
        });
        let merged = Vec::from_iter(self.entries_that_are(Fate::Merged));
        let merged = merged.first().map(|(_, line)| {
            let spare = count_of(merged.len(), "spare entry");
            let message = format!("findings were merged into one, which leaves {spare}");
            let remedy = "run `tmplint ratchet --update` to shrink the baseline";
            Note::new(NoteKind::Notice, &project.config.baseline, message, remedy).at(*line)
        });
        let floors = FloorKey::all().filter_map(|key| floor(project, key, self.count(key)?, false));
        self.notes_on_files()
            .into_iter()
            .chain(stale)
            .chain(merged)
            .chain(self.blind.clone())
            .chain(self.unscanned_entries(project))
            .chain(floors)
            .collect()
    }
}
