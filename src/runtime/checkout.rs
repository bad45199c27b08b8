//! What a run added to the git checkout, and the removal of what `[run] reap` names.

use super::{Progress, TempRoot, open_folder, remove};
use crate::config::Reap;
use crate::error::Result;
use crate::git::{Git, path_from_bytes, records};
use rustix::fd::{AsFd, OwnedFd};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CString, OsStr};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// File times come from a clock that lags a little.
const CLOCK_LAG: Duration = Duration::from_millis(20);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    File,
    Branch,
    Worktree,
}

#[derive(Debug, Serialize)]
pub struct Pollution {
    pub kind: Kind,
    pub name: String,
    pub reaped: bool,
    /// Where a branch or a worktree pointed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Why it matches `reap` and is still there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept_because: Option<String>,
}

#[derive(Default)]
struct Worktree {
    commit: String,
    branch: Option<String>,
}

pub struct Checkout<'a> {
    git: &'a Git,
    root: &'a Path,
    taken_at: SystemTime,
    /// From the project root. A repository inside the checkout is one name that ends in `/`.
    files: BTreeSet<Vec<u8>>,
    branches: BTreeMap<String, String>,
    worktrees: BTreeMap<PathBuf, Worktree>,
}

impl<'a> Checkout<'a> {
    /// Everything that is there before the run: tracked, untracked and ignored.
    pub fn before(git: &'a Git, root: &'a Path) -> Result<Self> {
        Self::list(git, root, &["--others", "--cached"])
    }

    fn list(git: &'a Git, root: &'a Path, which: &[&str]) -> Result<Self> {
        let listed = git.run([&["ls-files", "-z"], which, &["--", &format!("./{}", git.prefix)]].concat())?;
        let files =
            records(&listed).filter_map(|path| path.strip_prefix(git.prefix.as_bytes())).map(<[u8]>::to_vec).collect();
        let refs = git.run(["for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads"])?;
        let branches = String::from_utf8_lossy(&refs)
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(commit, name)| (name.to_owned(), commit.to_owned()))
            .collect();
        let mut worktrees: Vec<(PathBuf, Worktree)> = Vec::new();
        for line in git.run(["worktree", "list", "--porcelain"])?.split(|&byte| byte == b'\n') {
            let text = |field: &str| {
                line.strip_prefix(field.as_bytes()).map(|value| String::from_utf8_lossy(value).into_owned())
            };
            worktrees.extend(line.strip_prefix(b"worktree ").map(|path| (path_from_bytes(path), Worktree::default())));
            if let Some((_, worktree)) = worktrees.last_mut() {
                worktree.commit.extend(text("HEAD "));
                worktree.branch = worktree.branch.take().or(text("branch refs/heads/"));
            }
        }
        Ok(Self { git, root, taken_at: SystemTime::now(), files, branches, worktrees: worktrees.into_iter().collect() })
    }

    /// What is new since `before`. With `reap`, what that names is removed. Nothing in `temp_root` is touched.
    pub fn pollution(&self, reap: Option<&Reap>, temp_root: &Path) -> Result<Vec<Pollution>> {
        let now = Self::list(self.git, self.root, &["--others"])?;
        let (paths, branches) = reap.map(|reap| (reap.paths.clone(), reap.branches.anchored())).unwrap_or_default();
        let in_temp_root = |path: &Path| temp_root.starts_with(self.root) && path.starts_with(temp_root);
        let mut found = Vec::new();
        let mut add = |kind, name: String, commit: Option<&String>, reaped: Option<std::result::Result<(), String>>| {
            found.push(Pollution {
                kind,
                name,
                reaped: matches!(reaped, Some(Ok(()))),
                commit: commit.cloned(),
                kept_because: reaped.and_then(std::result::Result::err),
            });
        };
        for (path, worktree) in now.worktrees.iter().filter(|(path, _)| !self.worktrees.contains_key(*path)) {
            let inside = path.strip_prefix(self.root).ok().filter(|_| !in_temp_root(path)).map(Path::to_string_lossy);
            let on_reaped_branch = worktree
                .branch
                .as_ref()
                .is_some_and(|branch| !self.branches.contains_key(branch) && branches.matches(branch));
            let is_named = inside.as_ref().is_some_and(|inside| paths.matches_entry(inside, true) || on_reaped_branch);
            // Without `--force`, git refuses a worktree that has changes or is locked.
            let arguments = ["-c", "status.showUntrackedFiles=normal", "worktree", "remove"].map(OsStr::new);
            let remove = || {
                self.made_in_this_run(path).and_then(|()| self.run_git(arguments.into_iter().chain([path.as_os_str()])))
            };
            add(
                Kind::Worktree,
                inside.clone().unwrap_or_else(|| path.to_string_lossy()).into_owned(),
                Some(&worktree.commit),
                is_named.then(remove),
            );
        }
        for (name, commit) in now.branches.iter().filter(|(name, _)| !self.branches.contains_key(*name)) {
            let was_renamed = self.branches.iter().any(|(old, at)| at == commit && !now.branches.contains_key(old));
            let remove = || {
                if was_renamed {
                    Err("it may be an older branch under a new name".to_owned())
                } else {
                    self.run_git(["branch", "-D", "--", name])
                }
            };
            add(Kind::Branch, name.clone(), Some(commit), branches.matches(name).then(remove));
        }
        for file in now.files.difference(&self.files) {
            let (relative, name) = (path_from_bytes(file), String::from_utf8_lossy(file));
            if !now.worktrees.contains_key(&self.root.join(&relative)) && !in_temp_root(&self.root.join(&relative)) {
                let is_named = paths.matches_entry(name.trim_end_matches('/'), name.ends_with('/'));
                add(Kind::File, name.to_string(), None, is_named.then(|| self.reap_file(file, &now)));
            }
        }
        Ok(found)
    }

    fn run_git<A: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = A>) -> std::result::Result<(), String> {
        self.git.run(arguments).map(|_| ()).map_err(|error| error.cause)
    }

    /// A new name is not a new file: the run may have moved an old one there.
    fn made_in_this_run(&self, path: &Path) -> std::result::Result<(), String> {
        let born = path
            .symlink_metadata()
            .and_then(|found| found.created().or_else(|_| found.modified()))
            .map_err(|error| error.to_string())?;
        if born + CLOCK_LAG < self.taken_at { Err("it is older than this run".to_owned()) } else { Ok(()) }
    }

    fn reap_file(&self, file: &[u8], now: &Self) -> std::result::Result<(), String> {
        let path = self.root.join(path_from_bytes(file));
        let was_inside_repository =
            file.iter().enumerate().any(|(at, &byte)| byte == b'/' && self.files.contains(&file[..=at]));
        if was_inside_repository {
            return Err("it may be older than this run".to_owned());
        }
        self.made_in_this_run(&path)?;
        // A new repository is listed as one name, and must be new through and through.
        if file.ends_with(b"/") {
            if now.worktrees.keys().any(|worktree| worktree.starts_with(&path)) {
                return Err("it holds a worktree".to_owned());
            }
            for entry in ignore::WalkBuilder::new(&path).standard_filters(false).build() {
                self.made_in_this_run(entry.map_err(|error| error.to_string())?.path())?;
            }
        }
        self.remove_with_new_folders(file).map_err(|error| error.to_string())
    }

    /// Removes a file, and then each folder above it that this run made and that is now empty.
    fn remove_with_new_folders(&self, file: &[u8]) -> io::Result<()> {
        let names = file
            .split(|&byte| byte == b'/')
            .filter(|name| !name.is_empty())
            .map(CString::new)
            .collect::<std::result::Result<Vec<_>, _>>()?;
        let Some((last, above)) = names.split_last() else { return Ok(()) };
        let mut folders: Vec<OwnedFd> = vec![TempRoot::at(self.root)?.fd];
        for (depth, name) in above.iter().enumerate() {
            folders.push(open_folder(folders[depth].as_fd(), name)?);
        }
        let parent = folders[above.len()].as_fd();
        if file.ends_with(b"/") {
            remove::tree(parent, last, &mut Progress::new("reaping"))?
        } else {
            remove::file(parent, last)?
        }
        let path = self.root.join(path_from_bytes(file));
        for (depth, folder) in (0..above.len()).rev().zip(path.ancestors().skip(1)) {
            let is_new = folder
                .symlink_metadata()
                .and_then(|found| found.created())
                .is_ok_and(|born| born >= self.taken_at - CLOCK_LAG);
            if !is_new || remove::empty_folder(folders[depth].as_fd(), &above[depth]).is_err() {
                break;
            }
        }
        Ok(())
    }
}
