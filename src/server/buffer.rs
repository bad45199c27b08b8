//! Text as an editor holds it: lines count from 0, and columns in UTF-16 code units.

use crate::source::{Position, Span, decode, normalize};
use ls_types as lsp;
use ropey::Rope;

pub struct Buffer {
    /// Without a byte order mark, so that the spans of findings fit it.
    text: Rope,
    /// The editor counts a byte order mark, if it sent one, as a column of the first line.
    has_mark: bool,
}

impl Buffer {
    pub fn new(text: &str) -> Self {
        let has_mark = text.starts_with('\u{feff}');
        Self { text: normalize(decode(text.as_bytes())).into(), has_mark }
    }

    fn mark_on(&self, line: usize) -> usize {
        usize::from(self.has_mark && line == 0)
    }

    fn at_char(&self, index: usize) -> lsp::Position {
        let index = index.min(self.text.len_chars());
        let line = self.text.char_to_line(index);
        let before = self.text.slice(self.text.line_to_char(line)..index).len_utf16_cu();
        lsp::Position::new(line as u32, (before + self.mark_on(line)) as u32)
    }

    pub fn range(&self, Span { start, end }: Span) -> lsp::Range {
        let [start, end] = [start, end]
            .map(|offset| self.at_char(self.text.try_byte_to_char(offset).unwrap_or(usize::MAX)));
        lsp::Range { start, end }
    }

    pub fn between(&self, start: Position, end: Position) -> lsp::Range {
        let [start, end] = [start, end].map(|Position { line, column }| {
            let line = self.text.try_line_to_char(line - 1);
            self.at_char(line.map_or(usize::MAX, |line| line + column - 1))
        });
        lsp::Range { start, end }
    }

    /// A line, counted from 1, without its indentation and its line end.
    pub fn line(&self, number: usize) -> lsp::Range {
        let text = self.text.get_line(number - 1).map(String::from).unwrap_or_default();
        let at = |before: &str| Position { line: number, column: before.chars().count() + 1 };
        let text = text.trim_end();
        self.between(at(&text[..text.len() - text.trim_start().len()]), at(text))
    }

    /// The offset in the text that the editor sent. A place past the end of a line is that end.
    pub fn offset(&self, position: lsp::Position) -> usize {
        let number = position.line as usize;
        let within = self.text.get_line(number).map_or(self.text.len_bytes(), |line| {
            let line_end = line.chars_at(line.len_chars()).reversed();
            let last = line.len_chars() - line_end.take_while(|c| matches!(c, '\r' | '\n')).count();
            let units = (position.character as usize).saturating_sub(self.mark_on(number));
            let column = line.utf16_cu_to_char(units.min(line.len_utf16_cu())).min(last);
            self.text.line_to_byte(number) + line.char_to_byte(column)
        });
        let is_past_mark = self.has_mark && position != lsp::Position::default();
        within + if is_past_mark { '\u{feff}'.len_utf8() } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_and_positions_agree_outside_ascii_and_with_every_line_end() {
        let text = "\u{feff}é😀a\r\n😀b\rc\u{2028}d\n";
        let buffer = Buffer::new(text);
        for (letter, line, column) in [('a', 0, 4), ('b', 1, 2), ('d', 2, 2)] {
            let (offset, position) = (text.find(letter).unwrap(), lsp::Position::new(line, column));
            assert_eq!(buffer.offset(position), offset);
            assert_eq!(buffer.range(Span::new(offset - 3, offset - 2)).start, position);
        }
        assert_eq!(buffer.offset(lsp::Position::new(0, 99)), text.find('\r').unwrap());
        assert_eq!(buffer.offset(lsp::Position::new(99, 0)), text.len());
    }
}
