//! Which scopes a file has, what they say, and how they nest.

use super::matching;
use crate::diagnostic::Identity;
use crate::ir::{TitleKind, Titled};
use crate::scan::Outline;
use crate::workspace::files::Files;
use rustc_hash::{FxHashMap, FxHashSet};

/// A file's text and its scopes.
pub struct Layout {
    pub text: String,
    titles: Vec<Titled>,
    by_name: FxHashMap<String, Vec<usize>>,
    /// The functions, by each word that can stand for them: a method also by its class.
    functions: FxHashMap<String, Vec<usize>>,
    /// The suites and set-ups.
    shared: Vec<usize>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '$'))
        .filter(|word| !word.is_empty())
}

impl Layout {
    pub fn of(files: &Files, path: &str) -> Option<Self> {
        let titles = Outline::of(files, path)?.titles;
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut functions: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut shared = Vec::new();
        for (index, Titled { name, kind, .. }) in titles.iter().enumerate() {
            by_name.entry(name.clone()).or_default().push(index);
            match kind {
                TitleKind::Function => name
                    .split('.')
                    .for_each(|word| functions.entry(word.to_owned()).or_default().push(index)),
                TitleKind::Suite | TitleKind::Setup => shared.push(index),
                TitleKind::Test => {}
            }
        }
        Some(Self { text: files.text(path).ok()?, titles, by_name, functions, shared })
    }

    fn named(&self, scope: &str) -> &[usize] {
        self.by_name.get(scope).map_or(&[], Vec::as_slice)
    }

    pub fn count(&self, scope: &str) -> usize {
        if scope.is_empty() { 1 } else { self.named(scope).len() }
    }

    pub fn has(&self, scope: &str, kind: TitleKind) -> bool {
        self.named(scope).iter().any(|&index| self.titles[index].kind == kind)
    }

    fn text_at(&self, index: usize) -> &str {
        let span = self.titles[index].span;
        self.text.get(span.start..span.end).unwrap_or_default()
    }

    /// The code of each scope of this name. The top level has the whole file.
    fn texts(&self, scope: &str) -> Vec<&str> {
        let named = self.named(scope).iter().map(|&index| self.text_at(index));
        named.chain(scope.is_empty().then_some(self.text.as_str())).collect()
    }

    fn around(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.titles[index].parent, |&outer| self.titles[outer].parent)
    }

    /// The words in a scope, and in the functions of this file that those lead to.
    pub fn mentions(&self, scope: &str) -> FxHashSet<&str> {
        let (mut seen, mut pending) = (FxHashSet::default(), self.texts(scope));
        while let Some(text) = pending.pop() {
            for word in words(text).filter(|word| seen.insert(*word)) {
                let called = self.functions.get(word).into_iter().flatten();
                pending.extend(called.map(|&index| self.text_at(index)));
            }
        }
        seen
    }

    /// Where a mint can be hoisted to from a scope, or be wrapped in, without being named there.
    pub fn near(&self, scope: &str) -> impl Iterator<Item = &str> {
        let own = self.named(scope);
        let outer = own.iter().flat_map(|&index| self.around(index));
        let shared = self.shared.iter().copied().filter(move |&index| {
            self.titles[index].kind == TitleKind::Setup
                || scope.is_empty()
                || self.around(index).any(|outer| self.titles[outer].name == scope)
        });
        let titles = outer.chain(shared).map(|index| &self.titles[index]);
        titles.filter(|title| title.kind != TitleKind::Test).map(|title| &*title.name).chain([""])
    }

    /// The tests of the suites that have no scope of this name.
    pub fn tests_apart_from(&self, scope: &str) -> impl Iterator<Item = &str> {
        let suites: FxHashSet<_> =
            self.named(scope).iter().map(|&index| self.titles[index].parent).collect();
        let tests = self.titles.iter().filter(|title| title.kind == TitleKind::Test);
        tests.filter(move |test| !suites.contains(&test.parent)).map(|test| &*test.name)
    }

    /// What a finding's scope says besides its own name and the lines of such findings.
    pub fn vocabulary(&self, finding: &Identity) -> FxHashSet<String> {
        let api = Some(matching::api(finding)).filter(|api| !api.is_empty());
        let site = api.or_else(|| words(&finding.what).next()).unwrap_or_default();
        let named = self.named(&finding.scope).iter();
        // A function's first line is its head, which every namesake shares.
        let bodies = named.flat_map(|&index| self.text_at(index).lines().skip(1));
        let top = finding.scope.is_empty().then(|| self.text.lines()).into_iter().flatten();
        let lines = bodies.chain(top).filter(|line| !line.contains(site));
        lines.flat_map(words).map(String::from).collect()
    }
}
