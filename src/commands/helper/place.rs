//! Where the helper goes, and what its surroundings say about it.

use super::runner::Runner;
use super::template::Idiom;
use crate::error::{Error, Result};
use crate::source::{decode, normalize};
use crate::workspace::git::slashed;
use crate::workspace::project::{Project, read_optional};
use std::path::{Component, Path, PathBuf};

const TEST_FOLDERS: [&str; 8] =
    ["test", "tests", "__tests__", "spec", "specs", "e2e", "testing", "__test__"];
const SOURCE_FOLDERS: [&str; 2] = ["src", "lib"];

pub struct Place {
    pub project: Project,
    /// From the project root.
    pub path: String,
}

impl Place {
    /// Neither the file nor its folders need to exist.
    pub fn of(typed: &Path) -> Result<Self> {
        let current = Project::current()?;
        let target = resolve(&current.working_directory.join(typed));
        let outside = |project: &Project| {
            Error::new(
                format!("{} is outside the project at {}", typed.display(), project.root.display()),
                "name a path inside it, or run the command in the other project",
            )
        };
        let existing = target.ancestors().skip(1).find(|folder| folder.is_dir());
        let existing = existing
            .filter(|folder| folder.starts_with(&current.root))
            .ok_or_else(|| outside(&current))?;
        let (nearest, _) = Project::around(&[existing.to_owned()])?;
        let project = if nearest.has_config || nearest.git.is_some() { nearest } else { current };
        let relative = target.strip_prefix(&project.root).map_err(|_| outside(&project))?;
        let path = slashed(relative);
        if relative.to_str().is_none() || path.contains(|c: char| c == '\\' || c.is_control()) {
            return Err(Error::new(
                format!("{} cannot be named in tmplint.toml", typed.display()),
                "choose a path in UTF-8, without backslashes or control characters",
            ));
        }
        Ok(Self { project, path })
    }

    pub fn file(&self) -> PathBuf {
        self.project.root.join(&self.path)
    }

    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The file's name, before and after its last dot.
    pub fn stem_and_extension(&self) -> (&str, &str) {
        self.file_name().rsplit_once('.').unwrap_or((self.file_name(), ""))
    }

    /// The enclosing folders, nearest first, each with its `/`. The root is last, and empty.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.path.rmatch_indices('/').map(|(at, _)| &self.path[..=at]).chain([""])
    }

    pub fn nearest_folder_with(&self, name: &str) -> Option<&str> {
        self.folders().find(|folder| self.project.files.is_file([folder, name].concat()))
    }

    pub fn idiom(&self, runner: Runner) -> Result<Idiom> {
        Ok(match self.stem_and_extension().1 {
            "ts" | "mts" | "cts" => Idiom::TypeScript,
            "cjs" => Idiom::CommonJs,
            "js" if runner.extensions().contains(&"cjs") && !self.is_in_module_package()? => {
                Idiom::CommonJs
            }
            _ => Idiom::Module,
        })
    }

    /// As Node decides it, which looks past the project root.
    fn is_in_module_package(&self) -> Result<bool> {
        let file = self.file();
        let Some(manifest) = file
            .ancestors()
            .map(|folder| folder.join("package.json"))
            .find(|path| self.project.files.is_file(path))
        else {
            return Ok(false);
        };
        let text = normalize(decode(&read_optional(&manifest)?.unwrap_or_default()));
        let package: serde_json::Value = serde_json::from_str(&text).map_err(|error| {
            Error::new(
                format!("cannot tell the module type from {}: {error}", manifest.display()),
                "correct that file, or end the helper's name in .mjs or .cjs",
            )
        })?;
        Ok(package.get("type").is_some_and(|kind| kind == "module"))
    }

    /// The `package.json` in a folder, or null.
    pub fn package_in(&self, folder: &str) -> serde_json::Value {
        let text = self.project.files.text([folder, "package.json"].concat());
        serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default()
    }

    /// The text of each file in the runner's language that the helper would be for.
    pub fn sources_around(&self, runner: Runner) -> Vec<String> {
        let (folder, patterns) = self.tests_around(runner);
        let folder = self.project.root.join(folder);
        let mut tests = ignore::gitignore::GitignoreBuilder::new(&folder);
        patterns.iter().for_each(|pattern| _ = tests.add_line(None, pattern));
        let Ok(tests) = tests.build() else { return Vec::new() };
        let is_installed = |entry: &ignore::DirEntry| {
            entry.file_name() == "node_modules" || entry.file_name() == "site-packages"
        };
        let walk =
            ignore::WalkBuilder::new(&folder).filter_entry(move |e| !is_installed(e)).build();
        let paths = walk.flatten().map(ignore::DirEntry::into_path).filter(|path| {
            let extension = path.extension().and_then(|extension| extension.to_str());
            extension.is_some_and(|extension| runner.extensions().contains(&extension))
                && tests.matched(path, false).is_ignore()
        });
        paths.flat_map(|path| self.project.files.text(path)).collect()
    }

    /// Patterns for the tests around the helper.
    pub fn callers(&self, runner: Runner) -> Vec<String> {
        let (folder, patterns) = self.tests_around(runner);
        patterns.iter().map(|pattern| escape_glob(folder) + pattern).collect()
    }

    /// The folder of those tests, and the patterns that they match inside it.
    pub fn tests_around(&self, runner: Runner) -> (&str, &'static [&'static str]) {
        let named = |names: &[&str]| {
            let is_named =
                |folder: &&str| folder.rsplit('/').nth(1).is_some_and(|name| names.contains(&name));
            self.folders().find(is_named)
        };
        let own = self.folders().next().unwrap_or_default();
        match (named(&TEST_FOLDERS), named(&SOURCE_FOLDERS)) {
            (Some(tests), _) => (tests, &["**"][..]),
            // `fix` must not put a test helper into shipped code. Rust's unit tests are in that
            // code.
            (None, Some(sources)) if runner != Runner::Cargo => (sources, runner.test_files()),
            _ if own.is_empty() => (own, runner.test_files()),
            _ => (own, &["**"][..]),
        }
    }
}

/// Follows the symlinks among the folders that exist, so that none leads out of the project unseen.
fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        resolved = dunce::canonicalize(&resolved).unwrap_or(resolved);
        match component {
            Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(component),
        }
    }
    resolved
}

fn escape_glob(literal: &str) -> String {
    literal
        .chars()
        .flat_map(|c| "*?[]{}!#".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}
