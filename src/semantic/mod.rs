//! What code means, looking backward from an expression: where its value comes from, which API it
//! names, what it folds to. It does no I/O, and knows a language only through its catalogue.

mod arguments;
pub mod caps;
mod definitions;
pub mod fixtures;
pub mod guesses;
pub mod hooks;
pub mod mints;
mod names;
mod origins;
mod other_files;
mod users;
mod values;
mod variables;

pub use arguments::Given;
pub use origins::{Origin, Source, Specifier, Step};
pub use other_files::{Project, Sought, User, Visibility, Visitor};
pub use users::{Budget, Callers, Uses};
pub use values::{Joined, Value, join};

use crate::catalog::Catalog;
use crate::ir::{Node, Variable};
use crate::roots::Roots;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

#[derive(Clone, Copy)]
pub struct Settings<'t> {
    pub catalog: &'t Catalog,
    pub roots: &'t Roots,
    /// The team's own leaky wrappers, from `[[mint]]`.
    pub own_mints: &'t [String],
    /// Parameters take their callers' arguments, to find every name that a wrapper mints.
    pub through_callers: bool,
}

/// Results, each with whether it ran into a limit.
type Memo<K, V> = RefCell<FxHashMap<K, (Rc<V>, bool)>>;

/// Answers questions about the code, and remembers the answers.
pub struct Model<'t> {
    pub catalog: &'t Catalog,
    pub roots: &'t Roots,
    /// `None` for a file that is analysed alone.
    pub project: Option<&'t dyn Project>,
    settings: Settings<'t>,
    definitions: Memo<(Node<'t>, Sought), [Origin<'t>]>,
    origins: Memo<Node<'t>, [Origin<'t>]>,
    origins_of_variable: Memo<Variable<'t>, [Origin<'t>]>,
    values: Memo<Node<'t>, [Value]>,
    extended: Memo<Variable<'t>, [Node<'t>]>,
    resolved: RefCell<FxHashMap<Node<'t>, names::Resolved<'t>>>,
    reaching: RefCell<FxHashMap<Variable<'t>, Rc<variables::Reaching<'t>>>>,
    callers: RefCell<FxHashMap<Node<'t>, Rc<Callers<'t>>>>,
    /// The path of a glob import is being resolved.
    in_glob: Cell<bool>,
    depth: Cell<usize>,
    steps: Cell<usize>,
    over_limit: Cell<bool>,
}

impl<'t> Model<'t> {
    pub fn new(settings: Settings<'t>) -> Self {
        Self {
            catalog: settings.catalog,
            roots: settings.roots,
            project: None,
            settings,
            definitions: Memo::default(),
            origins: Memo::default(),
            origins_of_variable: Memo::default(),
            values: Memo::default(),
            extended: Memo::default(),
            resolved: RefCell::default(),
            reaching: RefCell::default(),
            callers: RefCell::default(),
            in_glob: Cell::new(false),
            depth: Cell::new(0),
            steps: Cell::new(0),
            over_limit: Cell::new(false),
        }
    }

    /// A fresh model that can look into the project's other files.
    pub fn in_project<'u>(&self, project: &'u dyn Project) -> Model<'u>
    where
        't: 'u,
    {
        Model { project: Some(project), ..Model::new(self.settings) }
    }

    /// Does some work with steps of its own to spend, and says whether any of it ran into one of
    /// the `limits`. The caller must act on that.
    pub fn bounded<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        let outer = self.steps.replace(0);
        let result = self.watch_limits(work);
        self.steps.set(outer);
        result
    }

    /// Returns whether there was a step left.
    pub fn spend_step(&self) -> bool {
        self.steps.set(self.steps.get() + 1);
        self.is_within(self.steps.get(), caps::STEPS)
    }

    fn watch_limits<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        let outer = self.over_limit.replace(false);
        (work(), self.over_limit.replace(outer))
    }

    /// Returns whether `count` is within the limit, and notes it for `bounded` if not.
    pub fn is_within(&self, count: usize, limit: usize) -> bool {
        self.over_limit.set(self.over_limit.get() || count > limit);
        count <= limit
    }

    /// Computes once. A cycle, or a chain past the limit, gets `meanwhile`.
    fn memoized<K: Copy + Eq + Hash, V>(
        &self,
        memo: &Memo<K, [V]>,
        key: K,
        meanwhile: impl FnOnce() -> Rc<[V]>,
        compute: impl FnOnce() -> Rc<[V]>,
    ) -> Rc<[V]> {
        let known = memo.borrow().get(&key).cloned();
        let (result, over_limit) = match known {
            Some(known) => known,
            None if !self.is_within(self.depth.get(), caps::CHAIN) => return meanwhile(),
            None => {
                memo.borrow_mut().insert(key, (meanwhile(), false));
                self.depth.set(self.depth.get() + 1);
                let computed = self.watch_limits(compute);
                self.depth.set(self.depth.get() - 1);
                memo.borrow_mut().insert(key, computed.clone());
                computed
            }
        };
        self.over_limit.set(self.over_limit.get() || over_limit);
        result
    }
}
