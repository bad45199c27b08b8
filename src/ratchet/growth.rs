//! `check --base`: what was grandfathered, suppressed or configured away since another commit.

use super::{Audit, Scopes, controls};
use crate::diagnostic::{Identity, Note, NoteKind};
use crate::error::{Error, Result};
use crate::ratchet::baseline::{self, Baseline};
use crate::scan::Scanner;
use crate::scan::suppressions::Suppression;
use crate::source::{Dialect, decode, normalize};
use crate::workspace::config::{self, Config, weaker};
use crate::workspace::files::Files;
use crate::workspace::git::{Git, slashed};
use crate::workspace::project::Project;
use crate::workspace::walk::{VENV_MARKER, with_folders};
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
        let unreadable = |error: Error| {
            let remedy = "that file is broken at the base; compare with another commit, or merge its repair without `--base`";
            Error::new(format!("cannot read the base: {}", error.cause), remedy)
        };
        let then = Files::revision(self.git, &self.commit)?;
        let name_then = config::file_in(&then, then.root()).unwrap_or(config::FILE_NAME);
        let saved = read(name_then)?.map(|bytes| Config::parse(&bytes, &label(name_then)));
        let saved = saved.transpose().map_err(unreadable)?;
        let had_config = saved.is_some();
        let config = saved.unwrap_or_default();
        let baseline =
            read(&config.baseline)?.map(|bytes| Baseline::parse(&bytes, &label(&config.baseline)));
        let baseline = baseline.transpose().map_err(unreadable)?;
        let since = |change: &str| format!("compared with {}, {change}", self.name);
        let displaced = self.displaced_config(project, audit, &then);
        let mut notes = Vec::from_iter(
            displaced.map(|change| self.growth(project.config_name, since(&change), "undo that")),
        );
        if !had_config && baseline.is_none() {
            return match self.former_place(project, &then)?.filter(|_| notes.is_empty()) {
                Some(git) => Base { git: &git, commit: self.commit.clone(), ..*self }
                    .compare(project, scanner, audit),
                None => Ok(Growth { notes, entries_then: None }),
            };
        }
        let now: Vec<_> =
            self.today(project).tracked(&[])?.iter().map(|path| slashed(path)).collect();
        for (marker, hidden) in new_venvs(&config, &files, &now) {
            let change =
                format!("{marker} makes its folder a virtual environment, which hides {hidden}");
            notes.push(self.growth(marker, since(&change), "take it out of git"));
        }
        notes.extend(self.gained_entries(
            project,
            audit,
            baseline.as_ref().unwrap_or(&Baseline::default()),
        )?);
        if had_config && !project.has_config {
            notes.push(self.growth(
                name_then,
                since(&format!("{} was deleted", config::described(name_then))),
                "restore it",
            ));
        } else {
            let changes = config_changes(project, &config, &then, &files, &now)?;
            let weaker = |change: &String| {
                self.growth(
                    project.config_name,
                    since(&format!("the configuration is weaker: {change}")),
                    "undo that change",
                )
            };
            notes.extend(changes.weaker.iter().map(weaker));
            notes.extend(
                changes.notices.iter().map(|change| {
                    Note::new(NoteKind::Notice, project.config_name, since(change), "")
                }),
            );
        }
        notes.extend(self.gained_suppressions(project, scanner, audit, &files)?);
        Ok(Growth { notes, entries_then: baseline.map(|baseline| baseline.entries.len()) })
    }

    /// The checkout as seen from today's project root, which may not be where the project was at the base.
    fn today<'a>(&'a self, project: &'a Project) -> &'a Git {
        project.git.as_ref().unwrap_or(self.git)
    }

    /// Where the project was, if its folder has been renamed: its configuration is gone from there, and its code is here.
    fn former_place(&self, project: &Project, then: &Files) -> Result<Option<Git>> {
        let files = self.git.with_prefix("").files_at(&self.commit)?;
        let names = [config::FILE_NAME, config::PYPROJECT];
        let prefixes =
            files.iter().filter_map(|path| names.iter().find_map(|it| path.strip_suffix(it)));
        let has_config =
            |files, prefix| config::file_in(files, &self.git.top.join(prefix)).is_some();
        for prefix in prefixes.filter(|&it| has_config(then, it) && !has_config(&project.files, it))
        {
            let renames = self.git.renames_since(&self.commit, prefix)?;
            if renames.iter().any(|(old, new)| old == new && Dialect::of(new).is_some()) {
                return Ok(Some(self.git.with_prefix(prefix)));
            }
        }
        Ok(None)
    }

    /// At the base, the same command may have found its configuration in another folder, and so another root.
    fn displaced_config(&self, project: &Project, audit: &Audit, then: &Files) -> Option<String> {
        let here =
            project.working_directory.strip_prefix(&project.root).map(slashed).unwrap_or_default();
        let start = audit.first_path.as_deref().unwrap_or(&here);
        let deleted = with_folders(start).filter(|folder| !folder.is_empty()).find_map(|folder| {
            let name = config::file_in(then, folder.as_ref())?;
            let is_gone = config::file_in(&project.files, folder.as_ref()).is_none();
            is_gone
                .then(|| format!("{} was deleted", config::described(&format!("{folder}/{name}"))))
        });
        let mut upwards = then.root().ancestors().take_while(|it| it.starts_with(&self.git.top));
        let was_above = upwards.position(|it| config::file_in(then, it).is_some()) > Some(0);
        let new = config::described(project.config_name);
        deleted
            .or(was_above.then(|| format!("a new {new} takes this folder from the one above it")))
    }

    fn gained_entries(
        &self,
        project: &Project,
        audit: &Audit,
        then: &Baseline,
    ) -> Result<Vec<Note>> {
        let now =
            if audit.uses_baseline { &audit.baseline } else { &super::load_baseline(project)? };
        let (old, new): (Vec<_>, Vec<_>) =
            (then.identities().collect(), now.identities().collect());
        let mut scopes = Scopes::new(project);
        let matches = baseline::compare(&old, &new, |index| scopes.is_gone(old[index]));
        let gained =
            now.entries.iter().zip(matches.entry_of).filter(|(_, matched)| matched.is_none());
        let note = |(entry, line): &(Identity, usize)| {
            let message = format!(
                "compared with {}, the baseline gained an entry for {}: {entry}",
                self.name, entry.path
            );
            self.growth(&project.config.baseline, message, "fix the finding and remove this line")
                .at(*line)
        };
        Ok(gained.map(|(entry, _)| note(entry)).collect())
    }

    /// The old names of the files that were renamed. git does not look at an untracked file, so that goes by its content.
    fn old_names(
        &self,
        project: &Project,
        audit: &Audit,
        then: &[String],
    ) -> Result<FxHashMap<String, String>> {
        let new: Vec<_> = audit
            .scan
            .suppressions
            .keys()
            .filter(|path| then.binary_search(path).is_err())
            .collect();
        if new.is_empty() {
            return Ok(FxHashMap::default());
        }
        let renames = self.today(project).renames_since(&self.commit, &self.git.prefix)?;
        let mut old_names: FxHashMap<_, _> =
            renames.iter().map(|(old, new)| (new.clone(), old.clone())).collect();
        let untracked: Vec<_> =
            new.into_iter().filter(|path| audit.untracked.binary_search(path).is_ok()).collect();
        let is_lost = |path: &&str| {
            !untracked.is_empty()
                && Dialect::of(path).is_some()
                && !super::exists(project, path)
                && !renames.iter().any(|(old, _)| old == path)
        };
        let lost: Vec<_> = then.iter().map(String::as_str).filter(is_lost).collect();
        let mut lost: Vec<_> = lost
            .iter()
            .zip(self.git.contents_at(&self.commit, &lost).unwrap_or_default())
            .collect();
        for path in untracked {
            let content = project.files.read(path).ok();
            if let Some(index) = lost.iter().position(|(_, old)| Some(old) == content.as_ref()) {
                old_names.insert(path.clone(), lost.remove(index).0.to_string());
            }
        }
        Ok(old_names)
    }

    fn gained_suppressions(
        &self,
        project: &Project,
        scanner: &Scanner,
        audit: &Audit,
        files: &[String],
    ) -> Result<Vec<Note>> {
        let suppressing = &audit.scan.suppressions;
        let old_names = self.old_names(project, audit, files)?;
        let old_path = |path: &String| old_names.get(path).unwrap_or(path).clone();
        let had = |path: &String| files.binary_search(path).is_ok();
        let old_paths: Vec<_> = suppressing.keys().map(old_path).filter(had).collect();
        let contents = self
            .git
            .contents_at(&self.commit, &old_paths.iter().map(String::as_str).collect::<Vec<_>>())?;
        let contents: FxHashMap<_, _> = old_paths.into_iter().zip(contents).collect();
        let mut notes = Vec::new();
        for (path, now) in suppressing {
            let then = contents.get(&old_path(path)).zip(project.files.dialect(path));
            let then = then.and_then(|(bytes, dialect)| {
                scanner.examine(path, dialect, &normalize(decode(bytes)), true).ok()
            });
            let mut then = then.map(|examined| examined.suppressions.valid).unwrap_or_default();
            // Those that are word for word the same go first, so that a notice points at the one that is new.
            let mut unmatched = now.valid.clone();
            for same_reason in [true, false] {
                let is_same = |a: &Suppression, b: &Suppression| {
                    (a.rule, a.whole_file) == (b.rule, b.whole_file)
                        && (!same_reason || a.reason == b.reason)
                };
                unmatched.retain(|new| {
                    then.iter()
                        .position(|old| is_same(old, new))
                        .map(|index| then.remove(index))
                        .is_none()
                });
            }
            notes.extend(unmatched.into_iter().map(
                |Suppression { rule, whole_file, reason, line, .. }| {
                    let gained = |form: &str| {
                        format!(
                            "compared with {}, {path} gained `{form}({})`: {reason}",
                            self.name,
                            rule.name()
                        )
                    };
                    match whole_file {
                        true => self
                            .growth(path, gained("allow-file"), "suppress single lines instead")
                            .at(line),
                        false => Note::new(NoteKind::Notice, path, gained("allow"), "").at(line),
                    }
                },
            ));
        }
        Ok(notes)
    }
}

fn config_changes(
    project: &Project,
    old: &Config,
    at_base: &Files,
    then: &[String],
    now: &[String],
) -> Result<weaker::Changes> {
    if serde_json::to_value(old).ok() == serde_json::to_value(&project.config).ok() {
        return Ok(weaker::Changes::default());
    }
    let controls = controls::find(project)?;
    let (marked, unmarked): (Vec<_>, Vec<_>) =
        controls.iter().partition(|file| controls::has_marks(project, file));
    let [marked, unmarked] =
        [marked, unmarked].map(|files| Vec::from_iter(files.into_iter().map(|file| &*file.path)));
    let files = weaker::Files {
        then,
        now,
        is_source: &|path| {
            Dialect::of(path).is_some() || (old.scans(path) && at_base.dialect(path).is_some())
        },
        marked_controls: &marked,
        unmarked_controls: &unmarked,
        context_by_name: crate::scan::context_by_name,
    };
    Ok(weaker::compare(old, &project.config, &files))
}

/// Each newly tracked marker of a virtual environment that hides a source file of the base, with that file.
fn new_venvs<'a>(old: &Config, then: &'a [String], now: &'a [String]) -> Vec<(&'a str, &'a str)> {
    let hides = |marker: &'a String| {
        let folder = marker.strip_suffix(VENV_MARKER).filter(|folder| folder.ends_with('/'))?;
        then.binary_search(marker).err()?;
        let is_hidden = |path: &&String| {
            path.starts_with(folder) && Dialect::of(path).is_some() && old.scans(path)
        };
        Some((marker.as_str(), then.iter().find(is_hidden)?.as_str()))
    };
    now.iter().filter_map(hides).collect()
}
