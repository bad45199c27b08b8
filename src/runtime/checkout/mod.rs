//! What is in the git checkout, and what a run added to it.

pub mod reap;

use crate::error::Result;
use crate::workspace::git::{Git, path_from_bytes, records};
use reap::Reaper;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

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
    /// The project's.
    root: &'a Path,
    /// From the top level, ignored ones too, and whether git tracks each. A repository inside the
    /// checkout is one name that ends in `/`.
    files: BTreeMap<Vec<u8>, bool>,
    /// With their commits.
    branches: BTreeMap<String, String>,
    worktrees: BTreeMap<PathBuf, Worktree>,
}

impl<'a> Checkout<'a> {
    pub fn list(git: &'a Git, root: &'a Path) -> Result<Self> {
        let tagged = git.run(["ls-files", "-z", "-t", "--others", "--cached"])?;
        let files = records(&tagged)
            .filter_map(|record| Some((record.get(2..)?.to_vec(), record[0] != b'?')));
        Ok(Self {
            git,
            root,
            files: files.collect(),
            branches: branches(git)?,
            worktrees: worktrees(git)?,
        })
    }

    /// What is new since this listing. What `reaper` names is removed.
    pub fn pollution(&self, reaper: &Reaper) -> Result<Vec<Pollution>> {
        let now = Self::list(self.git, self.root)?;
        let mut found = Vec::new();
        let mut add = |kind,
                       name,
                       commit: Option<&String>,
                       removal: Option<std::result::Result<(), String>>| {
            let (reaped, commit) = (removal == Some(Ok(())), commit.cloned());
            found.push(Pollution {
                kind,
                name,
                reaped,
                commit,
                kept_because: removal.and_then(|tried| tried.err()),
            });
        };
        // First, because git does not delete a branch that a worktree is on.
        for (path, worktree) in
            now.worktrees.iter().filter(|(path, _)| !self.worktrees.contains_key(*path))
        {
            add(
                Kind::Worktree,
                self.name_of(path),
                Some(&worktree.commit),
                reaper.worktree(self, path, worktree),
            );
        }
        for (name, commit) in
            now.branches.iter().filter(|(name, _)| !self.branches.contains_key(*name))
        {
            add(Kind::Branch, name.clone(), Some(commit), reaper.branch(self, &now, name));
        }
        for file in now.files.keys().filter(|file| !self.files.contains_key(*file)) {
            let path = self.git.top.join(path_from_bytes(file));
            if !now.worktrees.contains_key(&path) && !reaper.is_in_temp_root(self, &path) {
                let name = self.name_of(&path) + if file.ends_with(b"/") { "/" } else { "" };
                add(Kind::File, name, None, reaper.file(self, &now, file));
            }
        }
        Ok(found)
    }

    /// From the project root if it is in the checkout, else absolute.
    fn name_of(&self, path: &Path) -> String {
        let in_checkout =
            self.root.ancestors().take_while(|folder| folder.starts_with(&self.git.top));
        let relative = in_checkout.enumerate().find_map(|(ups, folder)| {
            Some("../".repeat(ups) + &path.strip_prefix(folder).ok()?.to_string_lossy())
        });
        relative.unwrap_or_else(|| path.to_string_lossy().into_owned())
    }
}

fn branches(git: &Git) -> Result<BTreeMap<String, String>> {
    let refs =
        git.run(["for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads"])?;
    let refs = String::from_utf8_lossy(&refs);
    Ok(refs
        .lines()
        .filter_map(|line| line.split_once(' '))
        .map(|(at, name)| (name.into(), at.into()))
        .collect())
}

fn worktrees(git: &Git) -> Result<BTreeMap<PathBuf, Worktree>> {
    let mut worktrees: Vec<(PathBuf, Worktree)> = Vec::new();
    for line in git.run(["worktree", "list", "--porcelain"])?.split(|&byte| byte == b'\n') {
        let text = |field: &str| {
            line.strip_prefix(field.as_bytes())
                .map(|value| String::from_utf8_lossy(value).into_owned())
        };
        worktrees.extend(
            line.strip_prefix(b"worktree ")
                .map(|path| (path_from_bytes(path), Worktree::default())),
        );
        if let Some((_, worktree)) = worktrees.last_mut() {
            worktree.commit.extend(text("HEAD "));
            worktree.branch = worktree.branch.take().or(text("branch refs/heads/"));
        }
    }
    Ok(worktrees.into_iter().collect())
}
