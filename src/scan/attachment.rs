//! The code that a comment is about, however a formatter has wrapped it.

use crate::lang::lexer::{Lexed, TokenKind};
use crate::lang::split::{DEEPEST, Statement};
use crate::lang::{self, lexer};
use crate::source::{Dialect, Lines, Span};

pub struct Layout<'a> {
    lines: &'a Lines<'a>,
    lexed: Lexed<'a>,
    /// `None` if the file cannot be split, and then a comment is about one line only.
    statements: Option<Vec<Statement>>,
}

/// A line, and the rest of what is wrapped around it.
pub struct Attached {
    line: Span,
    pub wrapped: Span,
    /// The statements that the line starts and ends in.
    owners: [Option<usize>; 2],
}

impl<'a> Layout<'a> {
    pub fn new(dialect: Dialect, lines: &'a Lines<'a>) -> Self {
        let lexed = lexer::lex(dialect, lines.text);
        let can_split = lexed.balanced && lexed.depth <= DEEPEST;
        let statements = can_split.then(|| lang::frontend(dialect).split(&lexed)).flatten();
        Self { lines, lexed, statements }
    }

    /// The first line after `line` that holds more than comments, such as other tools' pragmas.
    pub fn line_below(&self, line: usize) -> usize {
        (line + 1..).find(|&line| !self.is_comment(self.lines.span_of(line))).unwrap_or(line)
    }

    fn is_comment(&self, line: Span) -> bool {
        let end_of = |rest: &str| line.end - rest.len();
        let mut rest = line.of(self.lines.text).trim_start();
        // JSX has its comments in braces.
        let in_braces = rest.starts_with("{/*");
        rest = &rest[usize::from(in_braces)..];
        let mut has_comment = false;
        while let Some(comment) = self.lexed.comment_at(end_of(rest)) {
            has_comment = true;
            rest = Span::new(comment.end, line.end).of(self.lines.text).trim_start();
            if rest.is_empty() {
                break;
            }
        }
        has_comment && (rest.is_empty() || (in_braces && rest.trim_end() == "}"))
    }

    /// What a comment above `line` is about or, with `is_trailing`, one at its end.
    pub fn attached(&self, line: usize, is_trailing: bool) -> Attached {
        let (line, tokens) = (self.lines.span_of(line), &self.lexed.tokens);
        let first = tokens.partition_point(|token| token.span().end <= line.start);
        let end = tokens.partition_point(|token| token.span().start < line.end);
        if self.statements.is_none() || first >= end {
            return Attached { line, wrapped: line, owners: [None; 2] };
        }
        let past = |index: usize, bracket| match tokens[index].kind == bracket {
            true => tokens[index].mate(),
            false => index,
        };
        // A bracket on the line takes in its other end. The first line of a statement or of an
        // item in a list takes in the whole of it, and so does the last.
        let mut to = first;
        let starts_item = self.is_boundary(first);
        while to < end || ((starts_item || to > end) && !self.is_boundary(to)) {
            to = past(to, TokenKind::Open) + 1;
        }
        let mut from = if is_trailing { end } else { first };
        let ends_item = is_trailing && self.is_boundary(end);
        while from > first || ((ends_item || from < first) && !self.is_boundary(from)) {
            from = past(from - 1, TokenKind::Close);
        }
        let owners = [first, end - 1].map(|token| self.statement_of(token));
        Attached { line, wrapped: self.lexed.span(from, to - 1).to(line), owners }
    }

    /// A statement in a nested block is not covered, or one comment could hide a whole suite.
    pub fn covers(&self, attached: &Attached, offset: usize) -> bool {
        let is_owned = |token| attached.owners.contains(&self.statement_of(token));
        attached.line.holds(offset)
            || (attached.wrapped.holds(offset) && self.lexed.token_at(offset).is_some_and(is_owned))
    }

    /// The innermost statement around a token.
    fn statement_of(&self, token: usize) -> Option<usize> {
        let statements = self.statements.as_deref()?;
        let latest = statements.partition_point(|each| each.first <= token).checked_sub(1);
        std::iter::successors(latest, |&index| statements[index].parent)
            .find(|&index| statements[index].last >= token)
    }

    /// Whether a line ends before this token, and a statement or an item of a list with it.
    fn is_boundary(&self, index: usize) -> bool {
        let tokens = &self.lexed.tokens;
        let (Some(&before), Some(&after)) = (tokens.get(index.wrapping_sub(1)), tokens.get(index))
        else {
            return true;
        };
        let is_jsx_break = [before, after].iter().any(|token| {
            let text = token.span().of(self.lines.text);
            token.is_text() && text.starts_with(['\r', '\n'])
        });
        let ends_item = || {
            before.is(b',')
                || before.is(b';')
                || before.kind == TokenKind::Open
                || after.kind == TokenKind::Close
                // An arm of a `match` needs no comma after a block.
                || (before.is(b'}') && !after.is(b'.') && !after.is(b'?') && !after.is(b':'))
                || self.statement_of(index - 1) != self.statement_of(index)
        };
        is_jsx_break || (after.starts_line && ends_item())
    }
}
