//! Each round of partial parsing parses the last round's text with a few more statements. The rest
//! need not be parsed again.

use crate::source::Dialect;
use similar::{Algorithm, DiffTag};
use tree_sitter::{InputEdit, Point, Tree};

/// Comparing more lines could cost more than it saves.
const MOST_LINES: usize = 3_000;

#[derive(Default)]
pub struct LastRound {
    /// Its text and tree-sitter's tree, if that had no error.
    tree: Option<(Dialect, String, Tree)>,
    pub(super) bodies: super::rust::bodies::Cache,
}

impl LastRound {
    pub(super) fn remember(&mut self, dialect: Dialect, text: &str, tree: &Tree) {
        self.tree =
            (!tree.root_node().has_error()).then(|| (dialect, text.to_owned(), tree.clone()));
    }

    /// The last tree, edited to fit `text`. `None` when little of it would be left.
    pub(super) fn edited_to(&mut self, dialect: Dialect, text: &str) -> Option<Tree> {
        let (_, old, mut tree) =
            self.tree.take().filter(|last| last.0 == dialect && text.len() < 2 * last.1.len())?;
        let [old_lines, new_lines] =
            [&old, text].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        if old_lines.len().max(new_lines.len()) > MOST_LINES
            || !old.ends_with('\n')
            || !text.ends_with('\n')
        {
            return None;
        }
        // Each edit starts in the text as the edits before it have left it, which up to there is
        // the new text.
        let (mut start_byte, mut row) = (0, 0);
        for change in similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines) {
            let (tag, removed, added) = change.as_tag_tuple();
            let [removed, added] = [&old_lines[removed], &new_lines[added]];
            let end_of =
                |lines: &[&str]| start_byte + lines.iter().map(|line| line.len()).sum::<usize>();
            let after = |lines: &[&str]| Point::new(row + lines.len(), 0);
            let new_end_byte = end_of(added);
            if tag != DiffTag::Equal {
                tree.edit(&InputEdit {
                    start_byte,
                    old_end_byte: end_of(removed),
                    new_end_byte,
                    start_position: after(&[]),
                    old_end_position: after(removed),
                    new_end_position: after(added),
                });
            }
            (start_byte, row) = (new_end_byte, row + added.len());
        }
        Some(tree)
    }
}
