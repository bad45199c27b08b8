//! One file for each subcommand: it wires the modules together and chooses the exit status.

mod advice;
pub mod check;
pub mod explain;
pub mod fix;
pub mod helper;
pub mod init;
pub mod ratchet;
pub mod report;
pub mod run;
pub mod sweep;
mod terminal;

pub use terminal::Terminal;

use crate::diagnostic::{Finding, Identity, Note};
use crate::output::{self, Context, Results, Shown};
use crate::ratchet::{Audit, Fate, State};
use crate::scan::Scan;
use crate::source::Language;
use crate::words::count_of;
use crate::workspace::config::Config;
use crate::workspace::project::Project;
use crate::workspace::walk::{Selection, why_left_out, with_folders};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

pub fn schema() -> String {
    output::to_json(
        &schemars::generate::SchemaSettings::draft07()
            .into_generator()
            .into_root_schema_for::<Config>(),
    )
}

impl Context for Project {
    fn shown(&self, path: &str) -> String {
        Self::shown(self, path)
    }

    fn in_repository(&self, path: &str) -> String {
        Self::in_repository(self, path)
    }

    fn advice(&self, finding: &Finding) -> String {
        advice::advice(self, finding)
    }
}

fn results<'a>(project: &'a Project, audit: &'a Audit, mut notes: Vec<Note>) -> Results<'a> {
    notes.sort_by_key(|note| note.kind);
    Results {
        context: project,
        files: Language::ALL.map(|language| (language, audit.scan.count(language))),
        checked: audit.scan.files.len()
            - audit.scan.unchecked.iter().filter(|file| audit.scan.has(&file.path)).count(),
        findings: audit
            .findings()
            .map(|(finding, state)| Shown {
                finding,
                is_new: state.entry().is_none(),
                was: if let State::Worse { was } = state { was } else { None },
            })
            .collect(),
        stale: Fate::STALE
            .into_iter()
            .flat_map(|it| audit.entries_that_are(it))
            .map(|it| &it.0)
            .collect(),
        notes,
        entries: audit.baseline.entries.len(),
        entries_at_base: None,
    }
}

fn warn_of_unused_config(project: &Project, terminal: &Terminal) {
    project.unused_config().inspect(|warning| terminal.warn(warning));
}

/// Whoever names a path expects it to be looked at.
fn warn_of_unscanned_paths(
    project: &Project,
    selection: &Selection,
    scan: &Scan,
    terminal: &Terminal,
) {
    let seen = scan.files.iter().map(|it| &it.path).chain(scan.unchecked.iter().map(|it| &it.path));
    let seen: FxHashSet<_> =
        seen.filter(|_| !selection.is_whole()).flat_map(|path| with_folders(path)).collect();
    let mut by_cause: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for path in selection.paths.iter().filter(|path| !seen.contains(path.as_str())) {
        by_cause.entry(why_left_out(project, path)).or_default().push(project.shown(path));
    }
    for (cause, paths) in by_cause {
        terminal
            .warn(&format!("named paths were not scanned, because {cause}: {}", paths.join(", ")));
    }
}

fn warn_of_git_failure(audit: &Audit, terminal: &Terminal) {
    if let Some(error) = &audit.git_failure {
        terminal.warn(&format!(
            "tracked files that an ignore rule hides were not scanned, because {}; {}",
            error.cause, error.remedy
        ));
    }
}

/// An entry in a file that is never committed is stale in every other checkout.
fn warn_of_untracked_entries(audit: &Audit, entries: &[&Identity], terminal: &Terminal) {
    let mut paths: Vec<_> = entries
        .iter()
        .map(|entry| &entry.path)
        .filter(|path| audit.untracked.binary_search(path).is_ok())
        .collect();
    let count = count_of(paths.len(), "entry");
    paths.sort_unstable();
    paths.dedup();
    if !paths.is_empty() {
        let named: Vec<_> = paths
            .iter()
            .take(5)
            .map(|path| path.as_str())
            .chain((paths.len() > 5).then_some("…"))
            .collect();
        terminal.warn(&format!("the baseline has {count} in files that git does not track ({}); commit or ignore them, or those entries are stale in other checkouts", named.join(", ")));
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn unsupported(command: &str) -> crate::error::Error {
    crate::error::Error::new(
        format!("`tmplint {command}` works on Linux and macOS only"),
        "`tmplint check` works everywhere",
    )
}
