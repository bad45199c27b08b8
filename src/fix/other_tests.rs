//! The other test files, which may patch what a file calls, import from it, or run it.

use crate::diagnostic::Context;
use crate::parallel;
use crate::scan::context_by_name;
use crate::source::{Dialect, find_word};
use crate::workspace::project::Project;
use crate::workspace::walk::{self, Selection, SourceFile};
use std::sync::OnceLock;

pub struct Neighbour {
    pub path: String,
    pub dialect: Dialect,
    pub text: String,
}

/// Empty until they are loaded.
pub struct Neighbours<'p> {
    project: &'p Project,
    all: OnceLock<Vec<Neighbour>>,
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The word by which imports name a file.
pub fn module_name(path: &str) -> &str {
    let mut names = path.rsplit_once('.').map_or(path, |(stem, _)| stem).rsplit('/');
    names.find(|name| !crate::catalog::WORDS.module_noise.has(name)).unwrap_or(path)
}

impl<'p> Neighbours<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self { project, all: OnceLock::new() }
    }

    pub fn load(&self) {
        let Project { config, files, .. } = self.project;
        self.all.get_or_init(|| {
            let listed = walk::list(self.project, &Selection::default());
            let mut listed = listed.map(|listing| listing.files).unwrap_or_default();
            listed.retain(|SourceFile { path, dialect, .. }| {
                context_by_name(config, path, *dialect) == Context::Test
                    || config.helper.iter().any(|helper| helper.r#for.matches(path))
                    || is_setup(path)
            });
            let read = |file: &SourceFile, _: &mut Vec<u8>| {
                let text = files.text(&file.on_disk).ok()?;
                Some(Neighbour { path: file.path.clone(), dialect: file.dialect, text })
            };
            parallel::map(&listed, read).into_iter().flatten().collect()
        });
    }

    /// Those in the language of a file, without that file and the helpers.
    pub fn of(&self, path: &str, dialect: Dialect) -> impl Iterator<Item = &Neighbour> {
        let is_helper = |it: &Neighbour| {
            self.project.config.helper.iter().any(|helper| *helper.path == *it.path)
        };
        let all = self.all.get().into_iter().flatten();
        all.filter(move |it| {
            it.dialect.family() == dialect.family() && it.path != path && !is_helper(it)
        })
    }
}

impl Neighbour {
    pub fn has_word(&self, word: &str) -> bool {
        find_word(self.text.as_bytes(), word).next().is_some()
    }

    /// Whether it has the word in an import, or at the start of a dotted name or a file's name.
    pub fn names_module(&self, name: &str) -> bool {
        find_word(self.text.as_bytes(), name).any(|at| {
            let (before, after) = (&self.text[..at], &self.text[at + name.len()..]);
            let line = before.rsplit('\n').next().unwrap_or_default();
            let loads = ["import", "from", "require", "mock", "patch", "-m", "fork"];
            !before.ends_with('-')
                && !after.starts_with('-')
                && (after.starts_with('.') || loads.iter().any(|word| line.contains(word)))
        })
    }

    /// Whether a runner may load it before the tests of `path`: it is named for that, and stands
    /// beside one of the folders around the file.
    pub fn sets_up(&self, path: &str) -> bool {
        let above = self.path.rsplitn(3, '/').nth(2).unwrap_or_default();
        is_setup(&self.path) && path.starts_with(above)
    }
}

pub fn is_named_as_test(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    name.starts_with("test_") || name.contains(".test.") || name.contains(".spec.")
}

pub fn is_setup(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    (name.contains("setup") || name.contains("preload")) && !is_named_as_test(path)
}
