//! The one analysis for all languages. It does no I/O, and knows a language only through its catalogue.
//!
//! `bindings`, `trace`, `resolve` and `value` look backward from an expression; `flow` and what builds on it look
//! forward. `rules` turns what they find into sites.

mod bindings;
mod cleanup;
mod conditions;
#[cfg(test)]
mod coverage;
mod creation;
mod flow;
mod guards;
mod identity;
mod landmarks;
mod literals;
mod mints;
mod names;
mod resolve;
mod rewrite;
mod roots;
mod rules;
mod seeds;
mod timing;
mod trace;
mod value;

pub use landmarks::Landmarks;
pub use rewrite::{Prefix, Rewrite};
pub use rules::Site;

use crate::catalog::Catalog;
use crate::diagnostic::NamePattern;
use crate::ir::{BindingId, Kind, NodeId, Question, Tree};
use crate::roots::Roots;
use crate::source::Span;
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

pub struct Settings<'a> {
    pub catalog: &'a Catalog,
    pub roots: &'a Roots,
    /// The team's own leaky wrappers.
    pub own_mints: &'a [String],
    /// The file's path, which is how its own functions are named in `own_mints`.
    pub path: &'a str,
    /// Of the whole file, even when the tree is of an excerpt.
    pub landmarks: &'a Landmarks,
}

type Memo<K, V> = RefCell<FxHashMap<K, Rc<V>>>;

/// One file under analysis.
pub struct Analysis<'t> {
    tree: &'t Tree,
    catalog: &'t Catalog,
    settings: Settings<'t>,
    /// Parameters take their callers' arguments, to find every name that a wrapper mints.
    through_callers: bool,
    origins: Memo<NodeId, [trace::Origin<'t>]>,
    names: Memo<NodeId, [String]>,
    values: Memo<NodeId, [String]>,
    reach: Memo<BindingId, bindings::Reach>,
    callers: Memo<NodeId, bindings::Callers>,
    /// Of each block, the branches that can return or continue.
    exits: Memo<NodeId, [(NodeId, Kind)]>,
    by_text: OnceCell<FxHashMap<&'t str, Vec<NodeId>>>,
    questions: RefCell<Vec<Question<'t>>>,
    /// Questions whose answers can only improve a verdict, so that `cleaned` does not need them.
    hopes: RefCell<Vec<Question<'t>>>,
    /// The path of a glob import is being resolved.
    in_glob: Cell<bool>,
    depth: Cell<usize>,
    too_deep: Cell<bool>,
}

impl<'t> Analysis<'t> {
    pub fn new(tree: &'t Tree, settings: Settings<'t>) -> Self {
        Self {
            tree,
            catalog: settings.catalog,
            settings,
            through_callers: false,
            origins: Memo::default(),
            names: Memo::default(),
            values: Memo::default(),
            reach: Memo::default(),
            callers: Memo::default(),
            exits: Memo::default(),
            by_text: OnceCell::new(),
            questions: RefCell::default(),
            hopes: RefCell::default(),
            in_glob: Cell::new(false),
            depth: Cell::new(0),
            too_deep: Cell::new(false),
        }
    }

    /// The sites that the needles lead to; without needles, those at any node. `None` when aliases run too deep.
    pub fn sites(&self, needles: Option<&[usize]>) -> Option<Vec<Site>> {
        let sites = self.sites_among(&self.candidates(needles));
        (!self.too_deep.get()).then_some(sites)
    }

    /// The names that each line gives to entries in the temp root, self-cleaning or not.
    pub fn minted_names(mut self, needles: Option<&[usize]>) -> Vec<(Span, NamePattern)> {
        self.through_callers = true;
        self.names_among(&self.candidates(needles))
    }

    /// What the results so far rest on.
    pub fn questions(&self) -> Vec<Question<'t>> {
        [self.questions.take(), self.hopes.take()].concat()
    }

    fn ask(&self, question: Question<'t>) {
        self.questions.borrow_mut().push(question);
    }

    /// The nodes whose text is exactly this.
    fn spelled(&self, text: &str) -> &[NodeId] {
        let index = self.by_text.get_or_init(|| {
            let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for id in self.tree.ids().filter(|&id| (1..300).contains(&self.tree[id].text.len())) {
                index.entry(&*self.tree[id].text).or_default().push(id);
            }
            index
        });
        index.get(text).map_or(&[], Vec::as_slice)
    }

    /// Computes once. A cycle, or a chain past the depth limit, gets `meanwhile`.
    fn memoized<V>(
        &self,
        memo: &Memo<NodeId, [V]>,
        node: NodeId,
        meanwhile: Vec<V>,
        compute: impl FnOnce() -> Vec<V>,
    ) -> Rc<[V]> {
        if let Some(known) = memo.borrow().get(&node) {
            return Rc::clone(known);
        }
        if self.depth.get() > 4 * crate::limits::DEPTH {
            self.too_deep.set(true);
            return meanwhile.into();
        }
        memo.borrow_mut().insert(node, meanwhile.into());
        self.depth.set(self.depth.get() + 1);
        let computed: Rc<[V]> = compute().into();
        self.depth.set(self.depth.get() - 1);
        memo.borrow_mut().insert(node, Rc::clone(&computed));
        computed
    }
}
