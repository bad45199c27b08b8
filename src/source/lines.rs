//! Byte offsets to lines and columns.

use super::Span;

/// Both count from 1; the column counts code points.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

const BLOCK: usize = 512;

pub struct Lines<'a> {
    pub text: &'a str,
    starts: Vec<usize>,
    /// Code points before each block, so that a column in a minified file is not counted from the line's start.
    points_before: std::cell::OnceCell<Vec<usize>>,
}

fn count_points(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let starts = std::iter::once(0)
            .chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1))
            .collect();
        Self { text, starts, points_before: std::cell::OnceCell::new() }
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = offset.min(self.text.len());
        let line = self.line_of(offset);
        let start = self.starts[line - 1];
        let before = if offset - start < BLOCK {
            count_points(&self.text.as_bytes()[start..offset])
        } else {
            self.points(offset) - self.points(start)
        };
        Position { line, column: before + 1 }
    }

    fn points(&self, offset: usize) -> usize {
        let bytes = self.text.as_bytes();
        let table = self.points_before.get_or_init(|| {
            let sums = bytes.chunks(BLOCK).scan(0, |sum, block| {
                *sum += count_points(block);
                Some(*sum)
            });
            std::iter::once(0).chain(sums).collect()
        });
        table[offset / BLOCK] + count_points(&bytes[offset / BLOCK * BLOCK..offset])
    }

    /// A line without its line end.
    pub fn span_of(&self, line: usize) -> Span {
        let start = self.starts.get(line - 1).copied().unwrap_or(self.text.len());
        let end = self.starts.get(line).map_or(self.text.len(), |next| next - 1);
        Span::new(start, end - usize::from(self.text[start..end].ends_with('\r')))
    }
}
