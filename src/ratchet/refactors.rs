//! Tells a refactor from a new finding, by the code around an entry today and in earlier commits.

use super::matching::{Place, Refactors};
use super::nesting::Layout;
use super::revision::Revision;
use crate::diagnostic::Identity;
use crate::ir::TitleKind;
use crate::workspace::project::Project;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;
use std::rc::Rc;

/// A file at one of the earlier revisions, or today.
type Version = (Option<usize>, String);

/// How a project differs from the time when its entries were written.
pub struct Edits<'a> {
    project: &'a Project,
    /// Files that are on disk but do not count. Sorted.
    absent: &'a [String],
    find_earlier: Box<dyn Fn() -> Vec<Rc<Revision>> + 'a>,
    earlier: OnceCell<Vec<Rc<Revision>>>,
    renames: OnceCell<FxHashMap<String, String>>,
    layouts: FxHashMap<Version, Option<Rc<Layout>>>,
    vocabularies: FxHashMap<(Option<usize>, Identity), Rc<FxHashSet<String>>>,
}

impl<'a> Edits<'a> {
    pub fn since(project: &'a Project, revision: &Rc<Revision>) -> Self {
        let revision = Rc::clone(revision);
        Self::new(project, &[], Box::new(move || vec![Rc::clone(&revision)]))
    }

    /// The baseline was last true at the base, at HEAD or where it was last changed. git is asked
    /// only when a move depends on it, and a commit that cannot be read is done without.
    pub fn since_update(project: &'a Project, base: Option<&'a str>, absent: &'a [String]) -> Self {
        let find = move || {
            let Some(git) = &project.git else { return Vec::new() };
            let mut commits = Vec::from_iter(base.map(String::from));
            commits.extend(git.resolve("HEAD"));
            commits.extend(git.history("HEAD", &project.config.baseline, 1));
            commits.dedup();
            let revisions =
                commits.iter().flat_map(|commit| Revision::before(project, git, commit));
            revisions.map(Rc::new).collect()
        };
        Self::new(project, absent, Box::new(find))
    }

    fn new(
        project: &'a Project,
        absent: &'a [String],
        find_earlier: Box<dyn Fn() -> Vec<Rc<Revision>> + 'a>,
    ) -> Self {
        Self {
            project,
            absent,
            find_earlier,
            earlier: OnceCell::new(),
            renames: OnceCell::new(),
            layouts: FxHashMap::default(),
            vocabularies: FxHashMap::default(),
        }
    }

    /// The oldest comes last.
    pub fn earlier(&self) -> &[Rc<Revision>] {
        self.earlier.get_or_init(&self.find_earlier)
    }

    fn layout(&mut self, when: Option<usize>, path: &str) -> Option<Rc<Layout>> {
        let version = (when, path.to_owned());
        if !self.layouts.contains_key(&version) {
            let files = when.map_or(&self.project.files, |index| &self.earlier()[index].files);
            self.layouts.insert(version.clone(), Layout::of(files, path).map(Rc::new));
        }
        self.layouts[&version].clone()
    }

    fn vocabulary(&mut self, when: Option<usize>, finding: &Identity) -> Rc<FxHashSet<String>> {
        let layout = self.layout(when, &finding.path);
        let read = || Rc::new(layout.map(|layout| layout.vocabulary(finding)).unwrap_or_default());
        Rc::clone(self.vocabularies.entry((when, finding.clone())).or_insert_with(read))
    }

    fn exists(&self, path: &str) -> bool {
        super::exists(self.project, path)
            && self.absent.binary_search_by(|absent| absent.as_str().cmp(path)).is_err()
    }

    /// What an entry's file is called today, unless it was deleted.
    fn path_today(&self, path: &str) -> Option<String> {
        if self.exists(path) {
            return Some(path.to_owned());
        }
        let renames = self.renames.get_or_init(|| {
            let changes = self.earlier().iter().flat_map(|then| then.changes()).flatten();
            let pairs = changes.filter_map(|change| change.old.clone().zip(change.new.clone()));
            pairs.filter(|(old, new)| old != new).collect()
        });
        renames.get(path).filter(|new| self.exists(new)).cloned()
    }

    /// Whether one of several scopes of a name has left a file. `None` if git has no other version
    /// of the file to tell by.
    fn lost_a_namesake(&mut self, path: &str, scope: &str, today: &Layout) -> Option<bool> {
        let versions = (0..self.earlier().len()).filter_map(|at| self.layout(Some(at), path));
        let counts = versions.filter(|then| then.text != today.text).map(|then| then.count(scope));
        Some(counts.max()? > today.count(scope))
    }
}

impl Refactors for Edits<'_> {
    fn places(&mut self, old_path: &str, scope: &str) -> Vec<Place> {
        let Some(path) = self.path_today(old_path) else {
            return vec![Place::Scope(scope.to_owned())];
        };
        let mut places = vec![Place::Own { path: path.clone(), scope: scope.to_owned() }];
        let Some(today) = self.layout(None, &path) else { return places };
        let near = |scope: &str| Place::Near { path: path.clone(), scope: scope.to_owned() };
        let is_gone = match today.count(scope) {
            0 => Some(true),
            _ if scope.is_empty() => Some(false),
            _ => self.lost_a_namesake(old_path, scope, &today),
        };
        if is_gone == Some(true) || path != old_path {
            places.push(Place::Scope(scope.to_owned()));
        }
        match is_gone {
            Some(true) => places.push(Place::File(path.clone())),
            Some(false) => {}
            None => places.extend(today.tests_apart_from(scope).map(near)),
        }
        places.extend(today.near(scope).map(near));
        places.extend(today.mentions(scope).into_iter().map(|word| Place::Function(word.into())));
        places
    }

    fn is_related(&mut self, entry: &Identity, finding: &Identity, place: &Place) -> bool {
        let Some(today) = self.layout(None, &finding.path) else { return false };
        let is_extraction = matches!(place, Place::Function(_));
        if is_extraction && !today.has(&finding.scope, TitleKind::Function) {
            return false;
        }
        // The top level mentions every function of its file, which therefore proves nothing.
        let is_in_own_file = self.path_today(&entry.path).as_ref() == Some(&finding.path);
        if is_in_own_file && !entry.scope.is_empty() {
            return true;
        }
        let mut versions = Vec::from_iter(0..self.earlier().len());
        versions.retain(|&at| {
            self.layout(Some(at), &entry.path).is_some_and(|then| then.count(&entry.scope) > 0)
        });
        // Without a past, the name is all that there is to go by.
        versions.is_empty()
            || versions.into_iter().any(|at| {
                let there = if is_in_own_file { &entry.path } else { &finding.path };
                let before = self.layout(Some(at), there).map(|then| then.count(&finding.scope));
                let has_arrived = before.unwrap_or(0) < today.count(&finding.scope);
                if is_extraction {
                    return has_arrived;
                }
                // Two files that each have a part of one suite can be joined.
                (has_arrived || today.has(&finding.scope, TitleKind::Suite)) && {
                    let (old, new) =
                        (self.vocabulary(Some(at), entry), self.vocabulary(None, finding));
                    // A test's title says more than a function's name, so its code may say less.
                    let words = match today.has(&finding.scope, TitleKind::Test) {
                        true => old.len().min(new.len()),
                        false => old.len().midpoint(new.len()),
                    };
                    2 * old.intersection(&new).count() >= words
                }
            })
    }
}
