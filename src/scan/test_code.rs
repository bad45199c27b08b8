//! Tells test code from shipped code.

use crate::diagnostic::Context;
use crate::lang;
use crate::source::{Dialect, Span};
use crate::workspace::config::{Config, Patterns};
use crate::workspace::files::Files;
use crate::workspace::walk::with_folders;
use rustc_hash::FxHashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

/// What a file's name says: by `tests` where a pattern there matches, else by its ecosystem.
pub fn context_by_name(config: &Config, path: &str, dialect: Dialect) -> Context {
    static CONVENTIONS: LazyLock<Cache<Dialect, Patterns>> = LazyLock::new(Cache::default);
    let conventions = || Patterns::of(lang::frontend(dialect).test_files());
    let by_convention = || CONVENTIONS.ask(dialect, conventions, |names| names.matches(path));
    if config.tests.decide(path).unwrap_or_else(by_convention) {
        Context::Test
    } else {
        Context::Source
    }
}

/// Makes each value once, and holds no lock while it does.
struct Cache<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + std::hash::Hash, V> Cache<K, V> {
    fn ask<T>(&self, key: K, make: impl FnOnce() -> V, question: impl FnOnce(&V) -> T) -> T {
        let mut values = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let value = Arc::clone(values.entry(key).or_default());
        drop(values);
        question(value.get_or_init(make))
    }
}

#[derive(Default)]
pub struct Contexts {
    /// `None` for texts that belong to no project.
    files: Option<Files>,
    /// By folder: the files and folders that its files compile only for tests.
    test_modules: Cache<(Dialect, String), Vec<String>>,
}

/// The test code of one file.
pub struct TestCode(Vec<Span>);

impl TestCode {
    pub fn context_at(&self, offset: usize) -> Context {
        let after = self.0.partition_point(|span| span.start <= offset);
        let is_test = self.0[..after].last().is_some_and(|span| span.holds(offset));
        if is_test { Context::Test } else { Context::Source }
    }
}

impl Contexts {
    pub fn new(files: &Files) -> Self {
        Self { files: Some(files.clone()), ..Self::default() }
    }

    pub fn test_code(&self, config: &Config, path: &str, dialect: Dialect, text: &str) -> TestCode {
        let is_all_test = context_by_name(config, path, dialect) == Context::Test
            || self.is_test_module(path, dialect);
        TestCode(if is_all_test {
            vec![Span::EVERYTHING]
        } else {
            lang::frontend(dialect).test_code(text)
        })
    }

    fn is_test_module(&self, path: &str, dialect: Dialect) -> bool {
        let Some(files) = &self.files else { return false };
        with_folders(path).skip(1).chain([""]).any(|folder| {
            self.test_modules.ask(
                (dialect, folder.to_owned()),
                || lang::frontend(dialect).test_modules(files, folder),
                |modules| with_folders(path).any(|part| modules.iter().any(|it| it == part)),
            )
        })
    }
}
