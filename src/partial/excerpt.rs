//! The text of the statements that are kept, and the way from its offsets to the file's.

use super::selection::Selection;
use crate::ir::ELIDED;
use crate::lang::split::Placeholder;
use crate::source::Span;

#[derive(Default)]
pub struct Excerpt {
    pub text: String,
    /// Pieces of the excerpt, each with what it stands for in the file.
    pieces: Vec<(Span, Span)>,
}

impl Excerpt {
    fn push(&mut self, text: &str, in_file: Span) {
        self.pieces.push((Span::new(self.text.len(), self.text.len() + text.len()), in_file));
        self.text.push_str(text);
    }

    pub fn to_file(&self, span: Span) -> Span {
        let piece_of = |offset: usize| {
            self.pieces.get(
                self.pieces.partition_point(|(piece, _)| piece.start <= offset).saturating_sub(1),
            )
        };
        let within = |&(piece, file): &(Span, Span), offset: usize| {
            if offset >= piece.end {
                file.end
            } else {
                (file.start + offset.saturating_sub(piece.start)).min(file.end)
            }
        };
        let start = piece_of(span.start).map_or(0, |piece| within(piece, span.start));
        let end = piece_of(span.end.saturating_sub(1)).map_or(0, |piece| within(piece, span.end));
        Span::new(start, end.max(start))
    }

    /// For an offset in a statement that was kept.
    pub fn offset_of(&self, offset: usize) -> usize {
        let piece = self.pieces.get(self.pieces.partition_point(|(_, file)| file.end <= offset));
        piece.map_or(0, |(piece, file)| piece.start + offset.saturating_sub(file.start))
    }
}

impl Selection<'_> {
    pub fn excerpt(&self) -> Excerpt {
        let mut excerpt = Excerpt::default();
        let mut next_token = 0;
        let mut index = 0;
        while let Some(statement) = self.statements.get(index) {
            if self.is_shown_in_parent(index) {
                index += 1;
                continue;
            }
            // A run of hidden statements in one block leaves one placeholder.
            let (mut last, mut is_value) = (statement.last, statement.is_value);
            loop {
                index += self.statements[index..].partition_point(|inner| inner.first <= last);
                match self.statements.get(index) {
                    Some(next)
                        if next.first == last + 1
                            && next.parent == statement.parent
                            && !self.is_shown_in_parent(index) =>
                    {
                        (last, is_value) = (next.last, next.is_value);
                    }
                    _ => break,
                }
            }
            self.copy(next_token..statement.first, &mut excerpt);
            let hidden = self.lexed.span(statement.first, last);
            match statement.placeholder {
                Placeholder::Line(line) => {
                    self.separate(statement.first, &mut excerpt);
                    excerpt.push(line, hidden);
                }
                Placeholder::Semicolon if !excerpt.text.ends_with([';', '{']) => {
                    excerpt.text.push(';')
                }
                _ => {}
            }
            if is_value {
                excerpt.text.push(' ');
                excerpt.push(ELIDED, hidden);
            }
            next_token = last + 1;
        }
        self.copy(next_token..self.lexed.tokens.len(), &mut excerpt);
        excerpt.text.push('\n');
        excerpt
    }

    /// Copies tokens as they stand, less the comments between them.
    fn copy(&self, mut tokens: std::ops::Range<usize>, excerpt: &mut Excerpt) {
        let lexed = self.lexed;
        while !tokens.is_empty() {
            let start = lexed.tokens[tokens.start].span().start;
            let comment =
                lexed.comments.get(lexed.comments.partition_point(|comment| comment.start < start));
            let before_comment = |token: &crate::lang::lexer::Token| {
                comment.is_none_or(|comment| token.span().end <= comment.start)
            };
            let end =
                tokens.start + lexed.tokens[tokens.clone()].partition_point(before_comment).max(1);
            let piece = Span::new(start, lexed.tokens[end - 1].span().end);
            self.separate(tokens.start, excerpt);
            excerpt.push(piece.of(self.text), piece);
            tokens.start = end;
        }
    }

    /// The line break and indentation that stand before a token, or else a space.
    fn separate(&self, token: usize, excerpt: &mut Excerpt) {
        let token = self.lexed.tokens[token];
        excerpt.text.push(if token.starts_line { '\n' } else { ' ' });
        if token.starts_line {
            let before = &self.text[..token.span().start];
            excerpt.text.push_str(&before[before.trim_end_matches([' ', '\t']).len()..]);
        }
    }
}
