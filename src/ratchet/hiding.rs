//! `check --base`: code that was put out of sight since the base, other than by the configuration.

use super::nesting::Layout;
use super::{Audit, Base};
use crate::diagnostic::{MutedBy, Note};
use crate::error::Result;
use crate::ir::TitleKind;
use crate::scan::Scanner;
use crate::scan::suppressions::Suppression;
use crate::source::{Dialect, decode, is_not_source, normalize};
use crate::words::first_few;
use crate::workspace::files::Files;
use crate::workspace::project::Project;
use crate::workspace::walk::{VENV_MARKER, why_left_out};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// By a file's name today: its name at the base, where that differs.
pub type OldNames = FxHashMap<String, String>;

fn lines_of(files: &Files, path: &str) -> FxHashSet<String> {
    let text = files.text(path).unwrap_or_default();
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect()
}

impl Base {
    /// git misses a rename if the file is untracked, has grown much, or has a stand-in at its old
    /// name. So each of `wanted` also counts as the file whose lines it has taken.
    pub(super) fn old_names<'a>(
        &self,
        project: &Project,
        wanted: impl Iterator<Item = &'a str>,
    ) -> Result<OldNames> {
        let (then, changes) = (&self.revision.files, self.revision.changes()?);
        let pairs = changes.iter().filter_map(|change| change.new.clone().zip(change.old.clone()));
        let mut old_names: OldNames = pairs.filter(|(new, old)| new != old).collect();
        let mut wanted = Vec::from_iter(wanted);
        wanted.retain(|&path| !then.exists(path) && !old_names.contains_key(path));
        let mut wanted =
            Vec::from_iter(wanted.into_iter().map(|path| (path, lines_of(&project.files, path))));
        let left = changes.iter().filter(|it| it.new.is_none() || it.new == it.old);
        for old in left.filter_map(|it| it.old.as_ref()).filter(|old| Dialect::of(old).is_some()) {
            if wanted.is_empty() {
                break;
            }
            let lines = lines_of(then, old);
            let quarters_in = |other: &FxHashSet<String>| {
                4 * lines.intersection(other).count() / lines.len().max(1)
            };
            if let Some(heir) = wanted.iter().position(|(_, new)| quarters_in(new) >= 3)
                && quarters_in(&lines_of(&project.files, old)) < 2
            {
                old_names.insert(wanted.remove(heir).0.to_owned(), old.clone());
            }
        }
        Ok(old_names)
    }

    pub(super) fn gained_suppressions(
        &self,
        project: &Project,
        scanner: &Scanner,
        audit: &Audit,
        old_names: &OldNames,
    ) -> Result<Vec<Note>> {
        let mut notes = Vec::new();
        for (path, now) in &audit.scan.suppressions {
            let then = self.revision.read(old_names.get(path).unwrap_or(path))?;
            let then = then.zip(project.files.dialect(path)).and_then(|(bytes, dialect)| {
                scanner.examine(path, dialect, &normalize(decode(&bytes)), true).ok()
            });
            let mut then = then.map(|examined| examined.suppressions.valid).unwrap_or_default();
            // Those that are word for word the same go first, so that a notice points at the new
            // one.
            let mut gained = now.valid.clone();
            for same_reason in [true, false] {
                gained.retain(|new| {
                    let is_same = |old: &Suppression| {
                        (old.rule, old.whole_file) == (new.rule, new.whole_file)
                            && (!same_reason || old.reason == new.reason)
                    };
                    then.iter().position(is_same).map(|index| then.remove(index)).is_none()
                });
            }
            for Suppression { rule, whole_file, reason, line, .. } in gained {
                let change = |form| format!("{path} gained `{form}({})`: {reason}", rule.name());
                let note = match whole_file {
                    true => {
                        self.growth(path, &change("allow-file"), "suppress single lines instead")
                    }
                    false => self.notice(path, &change("allow")),
                };
                notes.push(note.at(line));
            }
        }
        Ok(notes)
    }

    /// Grandfathered tests that went into a helper's file, where everything is approved.
    pub(super) fn tests_in_helpers(&self, project: &Project, audit: &Audit) -> Vec<Note> {
        let (entries, mut notes) = (self.entries(), Vec::new());
        for site in audit.scan.muted.iter().filter(|site| site.by == MutedBy::Helper) {
            let (path, scope) = (&site.identity.path, &site.identity.scope);
            let is_test_in =
                |files| Layout::of(files, path).is_some_and(|it| it.has(scope, TitleKind::Test));
            if let Some(entry) = entries.iter().find(|it| it.scope == *scope && it.path != *path)
                && is_test_in(&project.files)
                && !is_test_in(&self.revision.files)
            {
                let change = format!("the helper {path} took in `{scope}` from {}", entry.path);
                notes.push(self.growth(path, &change, "move that test out of the helper"));
            }
        }
        notes.dedup();
        notes
    }

    /// Tracked source files that are new or changed, and that this run did not scan. What `include`
    /// and `exclude` leave out is no news, unless a file took entries there.
    pub(super) fn unscanned_sources(&self, project: &Project, audit: &Audit) -> Result<Vec<Note>> {
        let Project { files, config, .. } = project;
        let with_entries = FxHashSet::from_iter(self.entries().into_iter().map(|it| &it.path));
        let (mut notes, mut by_cause) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for change in self.revision.changes()? {
            let is_unscanned = |path: &&String| {
                audit.selection.covers(path)
                    && !audit.scan.has(path)
                    && files.dialect(path).is_some()
            };
            let Some(path) = change.new.as_ref().filter(is_unscanned) else { continue };
            let old = change.old.as_ref();
            if let Some(old) = old.filter(|&old| old != path && with_entries.contains(old)) {
                let cause = why_left_out(project, path);
                let change = format!(
                    "{old} took its findings to {path}, among files that are not scanned, because {cause}"
                );
                notes.push(self.growth(path, &change, "move it back"));
            } else if config.scans(path)
                && !files.read(path).is_ok_and(|content| is_not_source(path, &content))
                && (old != Some(path)
                    || files.is_link(path) != self.revision.files.is_link(path)
                    || files.text(path).ok() != self.revision.files.text(path).ok())
            {
                by_cause.entry(why_left_out(project, path)).or_default().push(path.as_str());
            }
        }
        notes.extend(by_cause.into_iter().map(|(cause, paths)| {
            let named = first_few(&paths, 3);
            let change =
                format!("new or changed source files are not scanned, because {cause}: {named}");
            self.notice(paths[0], &change)
        }));
        Ok(notes)
    }

    /// Each newly tracked marker of a virtual environment that hides a source file of the base.
    pub(super) fn new_venvs(&self, then: &[String], now: &[String]) -> Vec<Note> {
        let hides = |marker: &String| {
            let folder = marker.strip_suffix(VENV_MARKER).filter(|folder| folder.ends_with('/'))?;
            then.binary_search(marker).err()?;
            let hidden = then.iter().find(|path| {
                path.starts_with(folder) && Dialect::of(path).is_some() && self.config.scans(path)
            })?;
            let change =
                format!("{marker} makes its folder a virtual environment, which hides {hidden}");
            Some(self.growth(marker, &change, "take it out of git"))
        };
        now.iter().filter_map(hides).collect()
    }
}
