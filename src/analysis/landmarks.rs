//! Where a file's words name something that creates, removes or takes a parent. Following a path is only worth it
//! toward one of them.

use crate::catalog::Catalog;
use crate::source::Span;

/// Offsets, in order.
#[derive(Default)]
pub struct Landmarks {
    pub creators: Vec<usize>,
    pub removers: Vec<usize>,
    pub parents: Vec<usize>,
}

impl Landmarks {
    /// `words` are all the names in the file's code, each with its offset.
    pub fn new<'a>(catalog: &Catalog, words: impl Iterator<Item = (usize, &'a [u8])>) -> Self {
        let known = catalog.words();
        // Most names are ruled out by their first letter and their length.
        let mut shapes = [0u32; 256];
        let bit = |word: &[u8]| 1 << word.len().min(31);
        for word in known.creators.iter().chain(&known.removers).chain(&known.parents) {
            shapes[usize::from(word[0])] |= bit(word);
        }
        let mut found = Self::default();
        for (at, word) in words.filter(|(_, word)| shapes[usize::from(word[0])] & bit(word) != 0) {
            found.creators.extend(known.creators.contains(word).then_some(at));
            found.removers.extend(known.removers.contains(word).then_some(at));
            found.parents.extend(known.parents.contains(word).then_some(at));
        }
        found
    }

    pub(super) fn creates_in(&self, span: Span) -> bool {
        self.creators
            .get(self.creators.partition_point(|&at| at < span.start))
            .is_some_and(|&at| span.holds(at))
    }
}
