//! Statements found from tokens alone, so that partial parsing can leave some out without changing
//! how the rest parses. Each language's `split` takes two statements for one when in doubt, which
//! is always safe.

use super::lexer::{Lexed, TokenKind};
use crate::source::Span;
use std::ops::Range;

/// Deeper files are rare, and are parsed whole so that splitting them needs no limit of its own.
pub const DEEPEST: usize = 200;
/// A pattern of more tokens than this is taken to be assigned to.
pub(super) const LONGEST_TARGET: usize = 1000;

#[derive(Default)]
pub struct Statement {
    /// Its first and last token.
    pub first: usize,
    pub last: usize,
    pub parent: Option<usize>,
    /// Where the names that it declares can be seen.
    pub reach: Span,
    /// If it is known: the token from which on it declares nothing that other statements see.
    pub declares_before: Option<usize>,
    pub placeholder: Placeholder,
    /// It is shown whenever its parent is.
    pub pinned: bool,
    pub is_import: bool,
    /// It may export names that it does not spell, or the default export.
    pub exports_all: bool,
    /// It is the value of its block.
    pub is_value: bool,
    /// It is in a class whose body sees fields as plain names.
    pub in_class: bool,
    /// It hands a name to an outer scope, as `global` does.
    pub shares_names: bool,
}

/// What stands in for statements that are left out.
#[derive(Default, Clone, Copy)]
pub enum Placeholder {
    #[default]
    Nothing,
    /// A semicolon, if the statement before has not ended.
    Semicolon,
    /// A statement on a line of its own.
    Line(&'static str),
}

impl Lexed<'_> {
    /// The token after the one at `index`, or after its bracket.
    fn after(&self, index: usize) -> usize {
        let token = self.tokens[index];
        1 + if token.kind == TokenKind::Open { token.mate() } else { index }
    }

    /// The tokens that are in no bracket of the range, with the opening brackets.
    pub fn top_level(&self, tokens: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(tokens.clone().next(), move |&index| {
            Some(self.after(index)).filter(|&next| next < tokens.end)
        })
    }

    /// Cuts outside brackets, wherever `ends` says so of the piece so far.
    pub(super) fn cut(
        &self,
        tokens: Range<usize>,
        ends: impl Fn(Range<usize>) -> bool,
    ) -> Vec<Range<usize>> {
        let (mut pieces, mut start) = (Vec::new(), tokens.start);
        for next in self.top_level(tokens.clone()).map(|index| self.after(index)) {
            if next == tokens.end || ends(start..next) {
                pieces.push(std::mem::replace(&mut start, next)..next);
            }
        }
        pieces
    }

    /// The span of the braces around a block's tokens, or of the file.
    pub(super) fn block_span(&self, tokens: &Range<usize>) -> Span {
        tokens.start.checked_sub(1).map_or(Span::EVERYTHING, |open| self.span(open, tokens.end))
    }

    /// Whether one of these punctuation marks or brackets follows the token.
    pub fn is_before(&self, token: usize, bytes: &[u8]) -> bool {
        bytes.iter().any(|&byte| self.is(token + 1, byte))
    }

    /// Whether the name is called or has a member taken, and so is not what is assigned to.
    pub fn is_operand(&self, name: usize) -> bool {
        self.is_before(name, b"(.[!") || (self.is(name + 1, b':') && self.is(name + 2, b':'))
    }

    /// Whether the name may be a target of an `=`, `in` or `of` that comes no later than `last`.
    /// `binds_at_once` says whether an `=` right after the name assigns even inside brackets.
    pub(super) fn is_target(
        &self,
        name: usize,
        last: usize,
        binds_at_once: impl Fn(usize) -> bool,
        ends_early: impl Fn(usize) -> bool,
    ) -> bool {
        if self.is_operand(name) {
            return false;
        }
        let (mut seen, mut adjacent, mut index) = (false, true, name + 1);
        for _ in 0..LONGEST_TARGET {
            if index > last || self.is(index, b';') || ends_early(index) {
                return seen;
            }
            let next = self.tokens[index];
            match next.kind {
                // A pattern can stand in parentheses with its value: `({ a: name } = b)`.
                TokenKind::Close if index < last && self.is_assignment(index + 1) => return true,
                TokenKind::Close => seen = false,
                TokenKind::Punctuation if self.is_assignment(index) => {
                    if adjacent && binds_at_once(index) {
                        return true;
                    }
                    seen = true;
                }
                _ => seen |= matches!(self.word(index), b"in" | b"of"),
            }
            adjacent &= next.kind == TokenKind::Punctuation && !next.is(b',');
            index = self.after(index);
        }
        true
    }

    fn is_assignment(&self, index: usize) -> bool {
        let at = self.tokens[index].span().start;
        self.is(index, b'=')
            && !matches!(self.bytes.get(at + 1), Some(b'=' | b'>'))
            && !matches!(self.bytes[..at].last(), Some(b'=' | b'!'))
    }
}
