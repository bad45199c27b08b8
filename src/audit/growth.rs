//! `check --base`: what was grandfathered, suppressed or configured away since another commit.

use super::{Audit, Scopes};
use crate::baseline::{self, Baseline};
use crate::config::{self, Config, weaker};
use crate::error::Result;
use crate::finding::{Identity, Note, NoteKind};
use crate::git::Git;
use crate::project::Project;
use crate::scan::Scanner;
use crate::source::{Dialect, decode, normalize};
use crate::suppress::Suppression;
use rustc_hash::FxHashMap;

pub struct Base<'a> {
    pub git: &'a Git,
    /// As the user wrote it.
    pub name: &'a str,
    pub commit: String,
    pub allow_growth: bool,
}

#[derive(Default)]
pub struct Growth {
    pub notes: Vec<Note>,
    /// The size of the baseline at the base, if it had one.
    pub entries_then: Option<usize>,
}

impl Base<'_> {
    fn growth(&self, path: &str, message: String, way_back: &str) -> Note {
        match self.allow_growth {
            true => Note::new(NoteKind::Notice, path, message, ""),
            false => Note::new(
                NoteKind::Growth,
                path,
                message,
                format!("{way_back} or, if the team agrees to it, pass `--allow-growth`"),
            ),
        }
    }

    pub fn compare(&self, project: &Project, scanner: &Scanner, audit: &Audit) -> Result<Growth> {
        let files = self.git.files_at(&self.commit)?;
        let had = |path: &str| files.binary_search_by(|file| file.as_str().cmp(path)).is_ok();
        let read = |path: &str| had(path).then(|| self.git.file_at(&self.commit, path)).transpose();
        let label = |path: &str| format!("{}:{path}", self.name);
        let saved =
            read(config::FILE_NAME)?.map(|bytes| Config::parse(&bytes, &label(config::FILE_NAME))).transpose()?;
        let had_config = saved.is_some();
        let config = saved.unwrap_or_default();
        let baseline =
            read(&config.baseline)?.map(|bytes| Baseline::parse(&bytes, &label(&config.baseline))).transpose()?;
        if !had_config && baseline.is_none() {
            return Ok(Growth::default());
        }
        let mut notes = self.gained_entries(project, audit, &baseline.clone().unwrap_or_default())?;
        let since = |change: &str| format!("compared with {}, {change}", self.name);
        if had_config && !project.has_config {
            notes.push(self.growth(config::FILE_NAME, since("tmplint.toml was deleted"), "restore it"));
        } else {
            let changes = weaker::compare(&config, &project.config, &files);
            let weaker = |change: &String| {
                self.growth(
                    config::FILE_NAME,
                    since(&format!("the configuration is weaker: {change}")),
                    "undo that change",
                )
            };
            notes.extend(changes.weaker.iter().map(weaker));
            notes.extend(
                changes.notices.iter().map(|change| Note::new(NoteKind::Notice, config::FILE_NAME, since(change), "")),
            );
        }
        notes.extend(self.gained_suppressions(scanner, audit, &had)?);
        Ok(Growth { notes, entries_then: baseline.map(|baseline| baseline.entries.len()) })
    }

    fn gained_entries(&self, project: &Project, audit: &Audit, then: &Baseline) -> Result<Vec<Note>> {
        let now = if audit.uses_baseline { &audit.baseline } else { &super::load_baseline(project)? };
        let identities =
            |baseline: &'_ Baseline| baseline.entries.iter().map(|(entry, _)| entry.clone()).collect::<Vec<Identity>>();
        let (old, new) = (identities(then), identities(now));
        let mut scopes = Scopes::new(project);
        let matches = baseline::compare(&old.iter().collect::<Vec<_>>(), &new.iter().collect::<Vec<_>>(), |index| {
            scopes.is_gone(&old[index])
        });
        let gained = now.entries.iter().zip(matches.entry_of).filter(|(_, matched)| matched.is_none());
        let note = |(entry, line): &(Identity, usize)| {
            let message = format!("compared with {}, the baseline gained {entry} of {}", self.name, entry.path);
            self.growth(&project.config.baseline, message, "fix the finding and remove this line").at(*line)
        };
        Ok(gained.map(|(entry, _)| note(entry)).collect())
    }

    fn gained_suppressions(&self, scanner: &Scanner, audit: &Audit, had: &dyn Fn(&str) -> bool) -> Result<Vec<Note>> {
        let suppressing = &audit.scan.suppressions;
        let renames =
            if suppressing.keys().all(|path| had(path)) { Vec::new() } else { self.git.renames_since(&self.commit)? };
        let renamed_from: FxHashMap<_, _> = renames.iter().map(|(old, new)| (new.as_str(), old.as_str())).collect();
        let old_path = |path: &'_ str| renamed_from.get(path).map_or_else(|| path.to_owned(), |old| (*old).to_owned());
        let old_paths: Vec<_> = suppressing.keys().map(|path| old_path(path)).filter(|path| had(path)).collect();
        let contents = self.git.contents_at(&self.commit, &old_paths.iter().map(String::as_str).collect::<Vec<_>>())?;
        let contents: FxHashMap<_, _> = old_paths.into_iter().zip(contents).collect();
        let mut notes = Vec::new();
        for (path, now) in suppressing {
            let then = contents.get(&old_path(path)).zip(Dialect::of(path));
            let then =
                then.and_then(|(bytes, dialect)| scanner.examine(path, dialect, &normalize(decode(bytes)), true).ok());
            let mut then = then.map(|examined| examined.suppressions.valid).unwrap_or_default();
            // Those that are word for word the same go first, so that a notice points at the one that is new.
            let mut unmatched = now.valid.clone();
            for same_reason in [true, false] {
                let is_same = |a: &Suppression, b: &Suppression| {
                    (a.rule, a.whole_file) == (b.rule, b.whole_file) && (!same_reason || a.reason == b.reason)
                };
                unmatched.retain(|new| {
                    then.iter().position(|old| is_same(old, new)).map(|index| then.remove(index)).is_none()
                });
            }
            notes.extend(unmatched.into_iter().map(|Suppression { rule, whole_file, reason, line, .. }| {
                let gained = |form: &str| {
                    format!("compared with {}, {path} gained `{form}({})`: {reason}", self.name, rule.name())
                };
                match whole_file {
                    true => self.growth(path, gained("allow-file"), "suppress single lines instead").at(line),
                    false => Note::new(NoteKind::Notice, path, gained("allow"), "").at(line),
                }
            }));
        }
        Ok(notes)
    }
}
