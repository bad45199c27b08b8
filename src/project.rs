//! Finds the project root and its configuration, and puts every path into one form.

use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::git::{self, Git, slashed};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub struct Project {
    pub root: PathBuf,
    pub working_directory: PathBuf,
    pub config: Config,
    pub has_config: bool,
    pub git: Option<Git>,
}

/// The content of a file that may not exist.
pub fn read_optional(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(metadata) if !metadata.is_file() => {
            Err(Error::new(format!("{} is not a file", path.display()), "move it out of the way"))
        }
        _ => fs::read(path).map(Some).map_err(|error| Error::io("read", path, &error)),
    }
}

/// An absolute path without symlinks, except that a link to a file stays a link.
fn resolve(path: &Path) -> std::io::Result<PathBuf> {
    match (path.is_dir(), path.parent(), path.file_name()) {
        (false, Some(parent), Some(name)) => {
            fs::symlink_metadata(path).and_then(|_| Ok(fs::canonicalize(parent)?.join(name)))
        }
        _ => fs::canonicalize(path),
    }
}

impl Project {
    pub fn current() -> Result<Self> {
        Ok(Self::around(&[])?.0)
    }

    /// The project of the first path, and the paths relative to its root. None are left when they cover all of it.
    pub fn around(paths: &[PathBuf]) -> Result<(Self, Vec<String>)> {
        let here = std::env::current_dir()
            .and_then(fs::canonicalize)
            .map_err(|error| Error::io("find", Path::new("the working directory"), &error))?;
        let resolved =
            paths.iter().map(|path| resolve(&here.join(path)).map_err(|error| Error::io("read", path, &error)));
        let resolved = resolved.collect::<Result<Vec<_>>>()?;
        let folder_of =
            |path: &PathBuf| if path.is_dir() { path.clone() } else { path.parent().unwrap_or(path).to_owned() };
        let start = resolved.first().map_or_else(|| here.clone(), folder_of);
        let top = git::top_level(&start);
        let within_checkout = start.ancestors().take_while(|folder| top.is_none_or(|top| folder.starts_with(top)));
        let configured = within_checkout.into_iter().find(|folder| folder.join(config::FILE_NAME).exists());
        let common = start.ancestors().find(|folder| resolved.iter().all(|path| path.starts_with(folder)));
        let root = configured.or(top).or(common).unwrap_or(&start).to_owned();

        let outside = |path: &Path| {
            Error::new(
                format!("{} is outside the project at {}", path.display(), root.display()),
                "check each project's files in a run of their own",
            )
        };
        let relative = resolved.iter().map(|path| path.strip_prefix(&root).map(slashed).map_err(|_| outside(path)));
        let mut relative = relative.collect::<Result<Vec<_>>>()?;
        relative.sort_unstable();
        relative.dedup();
        if relative.first().is_some_and(String::is_empty) {
            relative.clear();
        }
        let saved = read_optional(&root.join(config::FILE_NAME))?;
        let git = Git::around(&root, &here);
        let mut project =
            Self { root, working_directory: here, config: Config::default(), has_config: saved.is_some(), git };
        if let Some(bytes) = saved {
            project.config = Config::parse(&bytes, &project.shown(config::FILE_NAME))?;
        }
        Ok((project, relative))
    }

    pub fn config_path(&self) -> PathBuf {
        self.root.join(config::FILE_NAME)
    }

    pub fn baseline_path(&self) -> PathBuf {
        self.root.join(&*self.config.baseline)
    }

    /// A path for people: from the working directory if that is in the project, so that a terminal can open it.
    pub fn shown(&self, path: &str) -> String {
        let Ok(below) = self.working_directory.strip_prefix(&self.root) else { return path.to_owned() };
        let mut ups = 0;
        let mut rest = path;
        for folder in below.iter().map(|folder| folder.to_string_lossy()) {
            match rest.strip_prefix(&*folder).and_then(|rest| rest.strip_prefix('/')).filter(|_| ups == 0) {
                Some(inner) => rest = inner,
                None => ups += 1,
            }
        }
        "../".repeat(ups) + rest
    }

    /// A path from the top of the checkout, which is what code hosts want.
    pub fn in_repository(&self, path: &str) -> String {
        [self.git.as_ref().map_or("", |git| &git.prefix), path].concat()
    }
}
