//! Which of the project's files an import leads to. Each language's `modules` has the rules.
//!
//! Paths are relative to the project root, with `/`. Nothing here fails: a broken manifest, or an
//! import that leaves the project, leads nowhere.

use super::layout::Layout;
use crate::source::Dialect;
use crate::workspace::files::Files;
use std::sync::{Arc, OnceLock};

/// A file, and how many of an import's members were the names of modules on the way to it.
pub type Located = (Arc<str>, usize);

/// One ecosystem's way of finding modules.
pub trait Modules: Send + Sync {
    fn locate(&self, from: &str, specifier: &str, members: &[&str]) -> Option<Located>;

    fn implicit(&self, _from: &str) -> Vec<Arc<str>> {
        Vec::new()
    }

    fn runs_with_each_test_file(&self, _path: &str) -> bool {
        false
    }

    fn runners(&self, _from: &str) -> Vec<&'static str> {
        Vec::new()
    }
}

/// Shared between threads. It remembers what it has read, so changed files need a new one.
pub struct Resolver {
    layout: Arc<Layout>,
    by_family: [OnceLock<Box<dyn Modules>>; 3],
}

impl Resolver {
    pub fn new(files: Files) -> Self {
        Self { layout: Arc::new(Layout::new(files)), by_family: Default::default() }
    }

    fn modules(&self, from: &str) -> Option<&dyn Modules> {
        let dialect = Dialect::of(from)?;
        let open = || super::frontend(dialect).modules(Arc::clone(&self.layout));
        Some(&**self.by_family[dialect.family() as usize].get_or_init(open))
    }

    /// Where `specifier.members…` leads from a file. The members that are left over are for the
    /// exports of the file that is found.
    pub fn locate(&self, from: &str, specifier: &str, members: &[&str]) -> Option<Located> {
        self.modules(from)?.locate(from, specifier, members)
    }

    /// The files whose fixtures apply to a file without being imported, nearest first.
    pub fn implicit(&self, from: &str) -> Vec<Arc<str>> {
        self.modules(from).map(|modules| modules.implicit(from)).unwrap_or_default()
    }

    /// Whether a runner is set to run this file anew before each test file, as a part of it.
    pub fn runs_with_each_test_file(&self, path: &str) -> bool {
        self.modules(path).is_some_and(|modules| modules.runs_with_each_test_file(path))
    }

    /// The test runners that the manifests around a file set up. Empty when they do not say.
    pub fn runners(&self, from: &str) -> Vec<&'static str> {
        self.modules(from).map(|modules| modules.runners(from)).unwrap_or_default()
    }
}

#[cfg(test)]
pub(super) mod example {
    use super::*;

    /// A project of these files, none of which is on the disk.
    pub fn project(files: &[(&str, &str)]) -> Resolver {
        let empty = Files::disk(&std::path::absolute("no-such-project").unwrap());
        let add = |all: Files, (path, text): &(&str, &str)| all.with_overlay(path, text.as_bytes());
        Resolver::new(files.iter().fold(empty, add))
    }

    /// Each line is `FROM SPECIFIER MEMBER… -> FILE LEFTOVER…`, or ends in `-> none`.
    pub fn assert_imports(resolver: &Resolver, lines: &str) {
        for line in lines.trim().lines() {
            let (import, expected) = line.split_once(" -> ").unwrap();
            let words: Vec<_> = import.split_whitespace().collect();
            let found = resolver.locate(words[0], words[1], &words[2..]);
            let shown =
                found.map(|(path, used)| [&[&*path], &words[2 + used..]].concat().join(" "));
            assert_eq!(shown.as_deref().unwrap_or("none"), expected, "{}", import.trim());
        }
    }
}
