//! What a fixer answers with.

use crate::diagnostic::{Edit, Safety};
use crate::lang::edit::Import;

/// One way to cure a finding. Equal edits of several proposals are made once.
#[derive(Clone)]
pub struct Proposal {
    pub title: String,
    /// Their text has `\n` for its line ends.
    pub edits: Vec<Edit>,
    pub imports: Vec<Import>,
    pub safety: Safety,
    pub caveats: Vec<String>,
}

impl Proposal {
    pub fn new(title: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self {
            title: title.into(),
            edits,
            imports: Vec::new(),
            safety: Safety::Safe,
            caveats: Vec::new(),
        }
    }

    /// Something that the user must do or check besides. It is printed once.
    pub fn with_caveat(mut self, caveat: impl Into<String>) -> Self {
        self.caveats.push(caveat.into());
        self
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.edits.iter().any(|edit| other.edits.iter().any(|it| it.overlaps(edit)))
    }
}
