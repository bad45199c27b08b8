//! Finds the project root and its configuration, and puts every path into one form.

use crate::error::{Error, Result};
use crate::workspace::config::{self, Config};
use crate::workspace::files::Files;
use crate::workspace::git::{self, Git, slashed};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct Project {
    pub root: PathBuf,
    pub working_directory: PathBuf,
    pub config: Config,
    pub has_config: bool,
    /// The file in the root that has the configuration, or would get it.
    pub config_name: &'static str,
    pub git: Option<Git>,
    /// Where its sources, its configuration and its baseline are read from.
    pub files: Files,
}

/// The content of a file on disk that may not exist.
pub fn read_optional(path: &Path) -> Result<Option<Vec<u8>>> {
    optional(Files::disk(Path::new("")).read(path), path)
}

fn optional(content: std::io::Result<Vec<u8>>, path: &Path) -> Result<Option<Vec<u8>>> {
    match content {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() == ErrorKind::InvalidInput => {
            Err(Error::new(format!("{} is not a file", path.display()), "move it out of the way"))
        }
        content => content.map(Some).map_err(|error| Error::io("read", path, &error)),
    }
}

/// An absolute path without symlinks, but for its last name. Its end need not exist.
fn unfollowed(path: &Path) -> PathBuf {
    match path.parent().zip(path.file_name()) {
        Some((parent, name)) => resolve(parent).join(name),
        None => path.to_owned(),
    }
}

/// The one form of an absolute path: in its listed case, and without symlinks but for one to a
/// file.
pub fn canonical(path: &Path) -> PathBuf {
    Files::disk(Path::new("")).respelled(&resolve(path))
}

fn resolve(path: &Path) -> PathBuf {
    let folder = path.is_dir().then(|| dunce::canonicalize(path).ok()).flatten();
    folder.unwrap_or_else(|| unfollowed(path))
}

/// The nearest configured folder within the checkout, else the checkout, else the folder that holds
/// all the paths.
pub fn root_of(files: &Files, paths: &[PathBuf], start: &Path) -> PathBuf {
    let top = git::top_level(start);
    let mut within_checkout =
        start.ancestors().take_while(|folder| top.is_none_or(|top| folder.starts_with(top)));
    let common =
        || start.ancestors().find(|folder| paths.iter().all(|path| path.starts_with(folder)));
    within_checkout
        .find(|folder| config::file_in(files, folder).is_some())
        .or(top)
        .or_else(common)
        .unwrap_or(start)
        .to_owned()
}

impl Project {
    pub fn current() -> Result<Self> {
        Ok(Self::around(&[])?.0)
    }

    /// The project of the first path, and the paths relative to its root. None are left when they
    /// cover all of it.
    pub fn around(paths: &[PathBuf]) -> Result<(Self, Vec<String>)> {
        Self::find(paths, |start, _| Ok(Files::disk(start)))
    }

    /// As `around` for one file, which has this content and need not exist.
    pub fn around_unsaved(path: &Path, content: Vec<u8>) -> Result<(Self, Vec<String>)> {
        if path.is_dir() {
            let cause = format!("{} is a folder", path.display());
            return Err(Error::new(cause, "name the file that the text belongs to"));
        }
        Self::find(&[path.to_owned()], |start, here| {
            Ok(Files::disk(start).with_overlay(canonical(&here.join(path)), content))
        })
    }

    /// As `around`, but everything is read from git's index, the configuration and its place too.
    pub fn staged_around(paths: &[PathBuf]) -> Result<(Self, Vec<String>)> {
        Self::find(paths, |start, here| {
            let remedy = "run it inside one, or leave the flag out";
            let git = Git::around(start, here);
            Files::index(&git.ok_or_else(|| Error::new("`--staged` needs a git checkout", remedy))?)
        })
    }

    /// `open` is given the folder where the search starts, and the working directory.
    fn find(
        paths: &[PathBuf],
        open: impl FnOnce(&Path, &Path) -> Result<Files>,
    ) -> Result<(Self, Vec<String>)> {
        let here = std::env::current_dir()
            .map(|here| canonical(&here))
            .map_err(|error| Error::io("find", Path::new("the working directory"), &error))?;
        let resolved: Vec<_> = paths.iter().map(|path| canonical(&here.join(path))).collect();
        let start = resolved.first().map_or(&*here, |path| {
            if path.is_dir() { path } else { path.parent().unwrap_or(path) }
        });
        let files = open(start, &here)?;
        for (given, resolved) in paths.iter().zip(&resolved) {
            let found = fs::symlink_metadata(here.join(given));
            if let Some(error) = found.err().filter(|_| !files.is_file(resolved)) {
                return Err(Error::io("read", given, &error));
            }
        }
        let root = root_of(&files, &resolved, start);
        let within = |(given, resolved): (&PathBuf, &PathBuf)| {
            // A hook passes a link to a folder elsewhere like any other file. It stays a link, and
            // is not followed.
            let as_link =
                || Some(unfollowed(&here.join(given)).strip_prefix(&root).ok()?.to_owned());
            let relative = resolved.strip_prefix(&root).ok().map(Path::to_owned).or_else(as_link);
            relative.map(|path| slashed(&path)).ok_or_else(|| {
                Error::new(
                    format!("{} is outside the project at {}", given.display(), root.display()),
                    "check each project's files in a run of their own",
                )
            })
        };
        let mut relative = paths.iter().zip(&resolved).map(within).collect::<Result<Vec<_>>>()?;
        relative.sort_unstable();
        relative.dedup();
        if relative.first().is_some_and(String::is_empty) {
            relative.clear();
        }
        Ok((Self::open(files.rooted_at(&root), &here)?, relative))
    }

    /// The project at the root of `files`, with the configuration that they hold.
    pub fn open(files: Files, working_directory: &Path) -> Result<Self> {
        let root = files.root().to_owned();
        let config_name = config::file_in(&files, &root);
        let mut project = Self {
            git: Git::around(&root, working_directory),
            has_config: config_name.is_some(),
            config_name: config_name.unwrap_or(config::FILE_NAME),
            config: Config::default(),
            working_directory: working_directory.to_owned(),
            root,
            files,
        };
        if let Some(name) = config_name
            && let Some(bytes) = project.read_saved(name)?
        {
            project.config = Config::parse(&bytes, &project.shown(name))?;
        }
        Ok(project)
    }

    /// A warning, if the root has both files.
    pub fn unused_config(&self) -> Option<String> {
        let unused = self.shown(config::files_in(&self.files, &self.root).nth(1)?);
        let used = self.shown(self.config_name);
        Some(format!(
            "`[tool.tmplint]` in {unused} is ignored, because {used} wins; keep one of them"
        ))
    }

    pub fn config_path(&self) -> PathBuf {
        self.root.join(self.config_name)
    }

    pub fn baseline_path(&self) -> PathBuf {
        self.root.join(&*self.config.baseline)
    }

    /// The configuration or the baseline, if it is there. A broken link is an error, not an absent
    /// file.
    pub fn read_saved(&self, path: &str) -> Result<Option<Vec<u8>>> {
        match optional(self.files.read(path), &self.root.join(path))? {
            None if self.files.is_link(path) => Err(Error::new(
                format!("{} is a link to nothing", self.shown(path)),
                "mend the link, or remove it",
            )),
            saved => Ok(saved),
        }
    }

    /// A path for people: one that a terminal can open from the working directory.
    pub fn shown(&self, path: &str) -> String {
        let Ok(below) = self.working_directory.strip_prefix(&self.root) else {
            return slashed(
                &self.root.strip_prefix(&self.working_directory).unwrap_or(&self.root).join(path),
            );
        };
        let parts: Vec<_> = path.split('/').collect();
        let folders = below.iter().zip(&parts[..parts.len() - 1]);
        let shared = folders.take_while(|(here, there)| here.to_string_lossy() == **there).count();
        "../".repeat(below.iter().count() - shared) + &parts[shared..].join("/")
    }

    /// A path from the top of the checkout, which is what code hosts want.
    pub fn in_repository(&self, path: &str) -> String {
        [self.git.as_ref().map_or("", |git| &git.prefix), path].concat()
    }
}
