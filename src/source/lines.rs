//! Byte offsets to lines and columns.

use super::Span;
use ropey::Rope;

/// Both count from 1; the column counts code points.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

pub struct Lines<'a> {
    pub text: &'a str,
    /// A rope finds a column without counting from the line's start, which a minified file needs.
    index: Rope,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, index: Rope::from_str(text) }
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.index.byte_to_line(offset.min(self.text.len())) + 1
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_of(offset);
        let before = self.index.byte_to_char(offset.min(self.text.len()));
        Position { line, column: before - self.index.line_to_char(line - 1) + 1 }
    }

    /// A line without its line end.
    pub fn span_of(&self, line: usize) -> Span {
        let [start, next] = [line - 1, line]
            .map(|index| self.index.try_line_to_byte(index).unwrap_or(self.text.len()));
        Span::new(start, start + self.text[start..next].trim_end_matches(['\n', '\r']).len())
    }
}
