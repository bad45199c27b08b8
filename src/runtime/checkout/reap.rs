//! Decides what `[run] reap` may take from the checkout: only what it names and this run made.

use super::{Checkout, Worktree};
use crate::runtime::{Progress, new_files};
use crate::workspace::config::{Patterns, Reap};
use crate::workspace::git::path_from_bytes;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// File times come from a clock that can be a timer tick behind.
const CLOCK_LAG: Duration = Duration::from_millis(25);

/// An error says why it stays.
type Removal = Result<(), String>;

/// A moment that file times tell apart: what exists now is older, and what is made after the call
/// is not.
pub fn starting_line(reap: &Reap) -> SystemTime {
    let now = SystemTime::now();
    if !reap.paths.is_empty() || !reap.branches.is_empty() {
        std::thread::sleep(CLOCK_LAG);
    }
    now
}

/// Each of its removals gives `None` for what `reap` does not name.
pub struct Reaper<'a> {
    pub paths: Patterns,
    pub branches: Patterns,
    pub started: SystemTime,
    pub temp_root: &'a Path,
    /// The run's folder, if that is about to be removed.
    pub doomed: Option<&'a Path>,
    pub progress: &'a Progress,
}

impl Reaper<'_> {
    /// A checkout may lie in the temp root; this is about a temp root that lies in the checkout.
    pub(super) fn is_in_temp_root(&self, checkout: &Checkout, path: &Path) -> bool {
        self.temp_root.starts_with(&checkout.git.top) && path.starts_with(self.temp_root)
    }

    pub(super) fn worktree(
        &self,
        before: &Checkout,
        path: &Path,
        worktree: &Worktree,
    ) -> Option<Removal> {
        let inside =
            path.strip_prefix(before.root).ok().filter(|_| !self.is_in_temp_root(before, path));
        let is_reaped = |branch: &String| {
            !before.branches.contains_key(branch) && self.branches.matches(branch)
        };
        let is_named = inside
            .is_some_and(|inside| self.paths.matches_entry(&inside.to_string_lossy(), true))
            || worktree.branch.as_ref().is_some_and(is_reaped);
        is_named.then(|| {
            // If the run removed the folder, only git's record of it is left.
            if !path.symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
            {
                if inside.is_none() && !self.doomed.is_some_and(|folder| path.starts_with(folder)) {
                    return Err("it is outside the project".to_owned());
                }
                self.all_is_new(path)?;
                // git would take an ignored one along, changes and all.
                if worktrees_in(path).any(|inner| inner != path) {
                    return Err("it holds a worktree".to_owned());
                }
                if has_changes(before, path)? {
                    return Err("it has changes".to_owned());
                }
            }
            // Without `--force`, git too refuses a worktree that has changes or is locked.
            git(before, [OsStr::new("worktree"), OsStr::new("remove"), path.as_os_str()]).map(drop)
        })
    }

    pub(super) fn branch(&self, before: &Checkout, now: &Checkout, name: &str) -> Option<Removal> {
        self.branches.matches(name).then(|| {
            let mut vanished =
                before.branches.iter().filter(|(old, _)| !now.branches.contains_key(*old));
            if vanished.any(|(_, at)| {
                git(now, ["merge-base", "--is-ancestor", at, &now.branches[name]]).is_ok()
            }) {
                return Err("it may be an older branch under a new name".to_owned());
            }
            git(now, ["branch", "-D", "--", name]).map(drop).map_err(|said| {
                let is_out =
                    now.worktrees.values().any(|worktree| worktree.branch.as_deref() == Some(name));
                if is_out { "it is checked out".to_owned() } else { said }
            })
        })
    }

    /// `file` is as git lists it.
    pub(super) fn file(&self, before: &Checkout, now: &Checkout, file: &[u8]) -> Option<Removal> {
        let in_project = file.strip_prefix(now.git.prefix.as_bytes())?;
        let (name, is_repository) = (String::from_utf8_lossy(in_project), file.ends_with(b"/"));
        self.paths.matches_entry(name.trim_end_matches('/'), is_repository).then(|| {
            let path = now.root.join(path_from_bytes(in_project));
            let was_hidden = (0..file.len())
                .any(|at| file[at] == b'/' && before.files.contains_key(&file[..=at]));
            let doubts = [
                (now.files[file], "git tracks it"),
                (was_hidden, "it may be older than this run"),
                (is_repository && worktrees_in(&path).next().is_some(), "it holds a worktree"),
            ];
            if let Some((_, why)) = doubts.into_iter().find(|(applies, _)| *applies) {
                return Err(why.to_owned());
            }
            if is_repository { self.all_is_new(&path) } else { self.is_new(&path) }?;
            self.progress.tick();
            new_files::remove(now.root, in_project, self.started, self.progress)
                .map_err(|error| error.to_string())
        })
    }

    /// A new name is not a new file: the run may have moved an old one there.
    fn is_new(&self, path: &Path) -> Removal {
        let born =
            path.symlink_metadata().and_then(|found| found.created().or_else(|_| found.modified()));
        if born.map_err(|error| error.to_string())? < self.started {
            return Err("it is older than this run".to_owned());
        }
        Ok(())
    }

    fn all_is_new(&self, folder: &Path) -> Removal {
        self.is_new(folder)?;
        everything_in(folder).try_for_each(|entry| {
            let is_new = self.is_new(entry.map_err(|error| error.to_string())?.path());
            is_new.map_err(|_| "it holds something older than this run".to_owned())
        })
    }
}

fn everything_in(folder: &Path) -> ignore::Walk {
    ignore::WalkBuilder::new(folder).standard_filters(false).build()
}

/// Of any repository: a worktree's `.git` is a file.
fn worktrees_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let links = everything_in(folder)
        .flatten()
        .filter(|entry| entry.file_name() == ".git" && entry.path().is_file());
    links.filter_map(|link| Some(link.path().parent()?.to_owned()))
}

/// Asked outright, since git's own check obeys settings that hide untracked files, and a hook's
/// variables.
fn has_changes(checkout: &Checkout, worktree: &Path) -> Result<bool, String> {
    let its_git = crate::workspace::git::Git::around(worktree, checkout.root)
        .filter(|its| its.top == worktree);
    let status = its_git.ok_or("its `.git` is gone")?.run([
        "status",
        "--porcelain",
        "--untracked-files=normal",
    ]);
    Ok(!status.map_err(|error| error.cause)?.is_empty())
}

fn git<A: AsRef<OsStr>>(
    checkout: &Checkout,
    arguments: impl IntoIterator<Item = A>,
) -> Result<Vec<u8>, String> {
    checkout.git.run(arguments).map_err(|error| error.cause)
}
