//! The project as an earlier commit has it, and what changed since.

use super::baseline::Baseline;
use crate::error::{Error, Result};
use crate::workspace::files::Files;
use crate::workspace::git::{Change, Git, Side};
use crate::workspace::project::Project;
use std::cell::OnceCell;

pub struct Revision {
    /// As seen from where the project was then.
    pub git: Git,
    pub commit: String,
    pub files: Files,
    /// What it is compared with, and where the project is there.
    later: (Side, String),
    changes: OnceCell<Result<Vec<Change>>>,
}

impl Revision {
    /// A commit before the files that `project` reads.
    pub fn before(project: &Project, git: &Git, commit: &str) -> Result<Self> {
        let side = if project.files.in_git().is_some() { Side::Index } else { Side::Disk };
        Ok(Self {
            files: Files::revision(git, commit).map_err(|error| lacking(commit, &error.cause))?,
            later: (side, project.in_repository("")),
            git: git.clone(),
            commit: commit.to_owned(),
            changes: OnceCell::new(),
        })
    }

    /// The same commit, compared with a later one.
    pub fn until(&self, later: &Self) -> Self {
        Self {
            git: self.git.clone(),
            commit: self.commit.clone(),
            files: self.files.clone(),
            later: (Side::Commit(later.commit.clone()), later.git.prefix.clone()),
            changes: OnceCell::new(),
        }
    }

    /// Its files, under today's configuration.
    pub fn project(&self, today: &Project) -> Project {
        let (files, git) = (self.files.clone(), Some(self.git.clone()));
        Project { root: files.root().to_owned(), files, git, ..today.clone() }
    }

    /// A file on disk that was only touched may be among them.
    pub fn changes(&self) -> Result<&[Change]> {
        let ask = || self.git.changes(&self.commit, &self.later.0, &self.later.1);
        let changes = self.changes.get_or_init(ask).as_deref();
        changes.map_err(|error| lacking(&self.commit, &error.cause))
    }

    /// `None` if the commit has no such file.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let content = self.files.is_file(path).then(|| self.files.read(path)).transpose();
        content.map_err(|error| lacking(&self.commit, &format!("{path}: {error}")))
    }

    /// `name` is what errors call the commit.
    pub fn baseline(&self, path: &str, name: &str) -> Result<Option<Baseline>> {
        let parse = |bytes: Vec<u8>| Baseline::parse(&bytes, &format!("{name}:{path}"));
        self.read(path)?.map(parse).transpose().map_err(broken)
    }
}

pub fn broken(error: Error) -> Error {
    Error::new(
        format!("cannot read the base: {}", error.cause),
        "that file is broken at the base; compare with another commit, or merge its repair without `--base`",
    )
}

fn lacking(commit: &str, cause: &str) -> Error {
    Error::new(
        format!("cannot read the base: {cause}"),
        format!(
            "tmplint fetches nothing; in a partial clone, `git diff --stat {commit}` fetches what it needs"
        ),
    )
}
