//! What an editor's scans keep of the other files, so that an edit does not cost a pass over the
//! project.
//!
//! A scan trusts its memory. Whoever keeps one replaces it after a change, and scans again.

use super::waves::{Gated, Results};
use crate::modules::Index;
use crate::source::Family;
use std::sync::{Arc, OnceLock};

#[derive(Default)]
pub struct Memory {
    /// Every source file, sorted by path.
    pub(super) gated: Arc<OnceLock<Vec<Gated>>>,
    effects: [OnceLock<Vec<Effect>>; 3],
}

/// One file's analysis gave something to another: a leaky call, or an API under a new name.
struct Effect {
    from: String,
    /// `None` if it may be any file.
    to: Option<String>,
}

impl Memory {
    /// For when only unsaved text has changed. That is always read anew, so the words can stay.
    pub fn after_edits(&self) -> Self {
        Self { gated: Arc::clone(&self.gated), ..Self::default() }
    }

    /// The positions of the files that were seen to affect a selected one, if that is known yet.
    pub(super) fn affecting(&self, index: &Index, selected: &[bool]) -> Option<Vec<usize>> {
        let effects = self.effects[family_of(index)? as usize].get()?;
        let is_selected = |path: &String| index.position(path).is_some_and(|at| selected[at]);
        let effects = effects.iter().filter(|effect| effect.to.as_ref().is_none_or(is_selected));
        Some(effects.filter_map(|effect| index.position(&effect.from)).collect())
    }

    pub(super) fn learn(&self, index: &Index, results: &Results) {
        let analysed = results.iter().filter_map(|(&at, it)| Some((at, it.as_ref().ok()?)));
        let effects = analysed.flat_map(|(at, analysed)| {
            let callers = analysed.leaky_calls.iter().map(|(path, _)| Some(path.to_string()));
            let affected = callers.chain(analysed.aliases.first().map(|_| None));
            affected.map(move |to| Effect { from: index.modules[at].source.path.clone(), to })
        });
        if let Some(family) = family_of(index) {
            self.effects[family as usize].get_or_init(|| effects.collect());
        }
    }
}

/// The index of one selected file has only the files of its family.
fn family_of(index: &Index) -> Option<Family> {
    let mut families = index.modules.iter().map(|module| module.source.dialect.family());
    families.next().filter(|&first| families.all(|family| family == first))
}
