//! Edits Rust by its tokens, laid out as rustfmt does by default.

use super::split;
use crate::diagnostic::Edit;
use crate::lang::lexer::{Lexed, TokenKind};
use crate::source::Span;
use std::ops::Range;

const MAX_WIDTH: usize = 100;
const CHAIN_WIDTH: usize = 60;
const INDENT: &str = "    ";

#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub text: &'a str,
    pub lexed: &'a Lexed<'a>,
}

/// The parts of a `fn`.
pub struct Outline {
    /// The offset of the `(` of its parameters.
    pub parameters: usize,
    /// The return type and the `where` clause.
    pub output: Span,
    /// The offset of the `{` of its body.
    pub body: usize,
    /// Each with its attributes.
    pub statements: Vec<Span>,
}

impl<'a> Code<'a> {
    /// `function` runs from the word `fn` to the end of the body.
    pub fn outline(self, function: Span) -> Option<Outline> {
        let lexed = self.lexed;
        let (first, close) = (lexed.token_at(function.start)?, lexed.token_at(function.end - 1)?);
        if !lexed.balanced || lexed.word(first) != b"fn" || !lexed.is(close, b'}') {
            return None;
        }
        let open = lexed.tokens[close].mate();
        let mut generics = 0;
        let parameters = lexed.top_level(first..open).find(|&at| {
            let closes = lexed.is(at, b'>') && !lexed.is(at - 1, b'-');
            generics += i32::from(lexed.is(at, b'<')) - i32::from(closes);
            generics == 0 && lexed.is(at, b'(')
        })?;
        let start = |token: usize| lexed.tokens[token].span().start;
        let statements = lexed.cut(open + 1..close, |piece| split::ends(lexed, piece.end));
        Some(Outline {
            parameters: start(parameters),
            output: Span::new(start(lexed.tokens[parameters].mate()) + 1, start(open)),
            body: start(open),
            statements: statements.iter().map(|it| lexed.span(it.start, it.end - 1)).collect(),
        })
    }

    /// The tokens in a span, without the spaces and comments between them.
    pub fn tokens(self, within: Span) -> impl Iterator<Item = &'a str> + Clone {
        let tokens = &self.lexed.tokens;
        let from = tokens.partition_point(|token| token.span().start < within.start);
        let inside = tokens[from..].iter().take_while(move |token| token.span().end <= within.end);
        inside.map(|token| token.span().of(self.text))
    }

    pub fn compact(self, within: Span) -> String {
        self.tokens(within).collect()
    }

    /// The offset of the `(` of the call that ends at `end`.
    pub fn arguments_of(self, end: usize) -> Option<usize> {
        let close = self.lexed.token_at(end - 1).filter(|&close| self.lexed.is(close, b')'))?;
        Some(self.lexed.tokens[self.lexed.tokens[close].mate()].span().start)
    }

    /// Whether it declares a module whose code, in another file, can use its private items.
    pub fn has_module_files(self, within: Span) -> bool {
        let mut words = self.lexed.words().filter(|&(at, word)| word == b"mod" && within.holds(at));
        words.any(|(at, _)| self.lexed.token_at(at).is_some_and(|it| self.lexed.is(it + 2, b';')))
    }

    fn line_start(self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |end| end + 1)
    }

    fn indent_at(self, offset: usize) -> &'a str {
        let line = &self.text[self.line_start(offset)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    fn starts_line(self, offset: usize) -> bool {
        self.text[self.line_start(offset)..offset].trim().is_empty()
    }

    pub fn insert_before(self, offset: usize, code: &str) -> Edit {
        match self.starts_line(offset) {
            true => {
                Edit::insert(self.line_start(offset), format!("{}{code}\n", self.indent_at(offset)))
            }
            false => Edit::insert(offset, format!("{code} ")),
        }
    }

    /// Puts a statement after the leading imports and those that `goes_first` picks, and before the
    /// next one's comments.
    pub fn insert_first(
        self,
        function: &Outline,
        goes_first: impl Fn(Span) -> bool,
        code: &str,
    ) -> Option<Edit> {
        let leads = |it: Span| {
            let source = it.of(self.text);
            source.starts_with("use ") || goes_first(it)
        };
        let leading = function.statements.iter().take_while(|&&it| leads(it)).count();
        let after = function.statements[..leading].last().map_or(function.body, |it| it.end);
        let first = function.statements.get(leading)?.start;
        let comments = self.lexed.comments.iter().map(|comment| comment.start);
        let mut above = comments.filter(|&at| after < at && at < first && self.starts_line(at));
        Some(self.insert_before(above.next().unwrap_or(first), code))
    }

    /// Puts an item first in the list that the bracket at `open` starts.
    pub fn prepend(self, open: usize, item: &str) -> Option<Edit> {
        let next = *self.lexed.tokens.get(self.lexed.token_at(open)? + 1)?;
        Some(match next.kind {
            TokenKind::Close => Edit::insert(open + 1, item),
            _ => self.insert_before(next.span().start, &format!("{item},")),
        })
    }

    /// Takes out statements that follow each other, with a comment above them for which `goes`
    /// holds.
    pub fn remove(self, statements: Span, goes: impl Fn(&str) -> bool) -> Edit {
        let line_end = self.text[statements.end..].find('\n').map(|at| statements.end + at + 1);
        let rest = |end| self.text[statements.end..end].trim();
        let is_alone = |&end: &usize| rest(end).is_empty() || rest(end).starts_with("//");
        let Some(end) = line_end.filter(is_alone).filter(|_| self.starts_line(statements.start))
        else {
            return Edit::new(statements, "");
        };
        let above = |start: usize| Some(self.line_start(start.checked_sub(1)?));
        let is_like = |line: usize, test: fn(&str) -> bool| {
            self.text[line..].lines().next().is_some_and(|line| test(line.trim()))
        };
        let climb = |from: usize, test| {
            let lines = std::iter::successors(above(from), |&line| above(line));
            lines.take_while(|&line| is_like(line, test)).last().unwrap_or(from)
        };
        let mut start = self.line_start(statements.start);
        let comment = climb(start, |line| line.starts_with("//"));
        if goes(&self.text[comment..start]) {
            start = comment;
        }
        // No empty line may be left at the end or the start of a block, or beside another.
        if is_like(end, |line| line.is_empty() || line.starts_with('}')) {
            start = climb(start, str::is_empty);
        }
        let starts_block = self.text[..start].trim_end().ends_with('{') || start == 0;
        let blank = self.text[end..].split_inclusive('\n').next().filter(|it| it.trim().is_empty());
        let blank = blank.filter(|_| starts_block).map_or(0, str::len);
        Edit::new(Span::new(start, end + blank), "")
    }

    /// Gives a `let` the value `head` followed by method calls, each of one line.
    pub fn assign_chain(self, value: Span, head: &str, calls: &[String]) -> Option<Edit> {
        let equals = self.lexed.token_at(value.start)?.checked_sub(1)?;
        let after = self.lexed.tokens[equals].span().end;
        let is_last = self.text[value.end..].starts_with(';');
        let is_bare = self.text[after..value.start].trim().is_empty();
        if !(self.lexed.is(equals, b'=') && is_last && is_bare) || calls.concat().contains('\n') {
            return None;
        }
        let (column, chain) = (after - self.line_start(after), [head, &calls.concat()].concat());
        let deeper = format!("\n{}{INDENT}", self.indent_at(after));
        let fits = |before: usize, code: &str| before + code.chars().count() < MAX_WIDTH;
        let is_short = calls.len() == 1 || chain.chars().count() <= CHAIN_WIDTH;
        let text = if is_short && fits(column + 1, &chain) {
            format!(" {chain}")
        } else if is_short && fits(deeper.len() - 1, &chain) {
            deeper + &chain
        } else if calls.iter().all(|call| fits(deeper.len() - 1, call)) {
            format!(" {head}{deeper}{}", calls.join(&deeper))
        } else {
            return None;
        };
        Some(Edit::new(Span::new(after, value.end), text))
    }

    /// Takes names out of `use` declarations. `unused` are the spans that declare them.
    pub fn remove_imports(self, unused: &[Span]) -> Vec<Edit> {
        let lexed = self.lexed;
        let mut edits = Vec::new();
        // Their `use super::*` sees this file's imports.
        let has_module_files = self.has_module_files(Span::EVERYTHING);
        let is_top_level = |at| lexed.top_level(0..lexed.tokens.len()).any(|it| it == at);
        for first in (0..lexed.tokens.len()).filter(|&at| lexed.word(at) == b"use") {
            let before = first.wrapping_sub(1);
            let rest = lexed.top_level(first..lexed.tokens.len());
            let mut rest = rest.take_while(|&at| lexed.tokens[at].kind != TokenKind::Close);
            let Some(last) = rest.find(|&at| lexed.is(at, b';')) else { continue };
            let is_exported = lexed.word(before) == b"pub" || lexed.is(before, b')');
            let is_exported = is_exported || (has_module_files && is_top_level(first));
            if !is_exported && self.prune(first + 1..last, unused, &mut edits) {
                let attribute = |&at: &usize| {
                    let open =
                        lexed.is(at.wrapping_sub(1), b']').then(|| lexed.tokens[at - 1].mate())?;
                    open.checked_sub(1).filter(|&hash| lexed.is(hash, b'#'))
                };
                let start = std::iter::successors(Some(first), attribute).last().unwrap_or(first);
                edits.push(self.remove(lexed.span(start, last), |_| false));
            }
        }
        // Neighbours may both claim the empty line between them.
        edits.dedup_by(|later, earlier| {
            let touches = later.span.start <= earlier.span.end && later.text.is_empty();
            earlier.span.end = if touches { later.span.end } else { earlier.span.end };
            touches
        });
        edits
    }

    /// Returns whether the whole tree is unused. Otherwise it takes out the parts that are.
    fn prune(self, tree: Range<usize>, unused: &[Span], edits: &mut Vec<Edit>) -> bool {
        let lexed = self.lexed;
        let last = tree.end - 1;
        if !lexed.is(last, b'}') {
            return unused.contains(&lexed.tokens[last].span());
        }
        let open = lexed.tokens[last].mate();
        // `fs::{self}` declares the name before the braces.
        let is_self_unused = unused.contains(&lexed.tokens[open.saturating_sub(3)].span());
        let mut items = lexed.cut(open + 1..last, |item| lexed.is(item.end - 1, b','));
        items.iter_mut().for_each(|item| item.end -= usize::from(lexed.is(item.end - 1, b',')));
        let mut inner = Vec::new();
        let (gone, kept): (Vec<_>, Vec<_>) = items.into_iter().partition(|item| {
            (is_self_unused && item.len() == 1 && lexed.word(item.start) == b"self")
                || self.prune(item.clone(), unused, &mut inner)
        });
        let span = |item: &Range<usize>| lexed.span(item.start, item.end - 1);
        let braces = lexed.span(open, last);
        if gone.is_empty() || kept.is_empty() {
            edits.extend(inner);
            return !gone.is_empty();
        }
        if inner.is_empty() && !braces.of(self.text).contains('\n') {
            let names: Vec<_> = kept.iter().map(|item| span(item).of(self.text)).collect();
            edits.push(match names[..] {
                ["self"] => Edit::new(lexed.span(open - 2, last), ""),
                [only] => Edit::new(braces, only),
                _ => Edit::new(braces, format!("{{{}}}", names.join(", "))),
            });
            return false;
        }
        inner.extend(gone.iter().map(|item| {
            let end = item.end - usize::from(!lexed.is(item.end, b','));
            let own = lexed.span(item.start, end);
            match lexed.tokens[end + 1] {
                next if !next.starts_line => Edit::new(Span::new(own.start, next.span().start), ""),
                _ if self.starts_line(own.start) => self.remove(own, |_| false),
                _ => Edit::new(Span::new(lexed.tokens[item.start - 1].span().end, own.end), ""),
            }
        }));
        edits.extend(Edit::merge(inner));
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::lexer::lex;
    use crate::source::{Dialect, find_word};

    /// Each name that starts with `x` is unused.
    #[test]
    fn unused_names_leave_their_declarations() {
        for (before, after) in [
            ("use a::x;\nuse b::c;\n", "use b::c;\n"),
            (
                "mod m {\n    #[cfg(unix)]\n    use a::x;\n\n    fn f() {}\n}\n",
                "mod m {\n    fn f() {}\n}\n",
            ),
            ("use a::{b, x};", "use a::b;"),
            ("use a::{x, b, c as x2, d};", "use a::{b, d};"),
            ("use a::{self, x};", "use a;"),
            ("use a::x::{self, B};", "use a::x::B;"),
            ("use b::c;\nuse a::{x, b::{x2}};\n", "use b::c;\n"),
            (
                "use a::{\n    b, x,\n    c::{d, x2},\n    e::x3,\n};",
                "use a::{\n    b,\n    c::d,\n};",
            ),
            ("pub use a::x;", "pub use a::x;"),
        ] {
            let lexed = lex(Dialect::Rust, before);
            let spans = ["x", "x2", "x3"].into_iter().flat_map(|name| {
                find_word(before.as_bytes(), name).map(|at| Span::new(at, at + name.len()))
            });
            let edits = Code { text: before, lexed: &lexed }.remove_imports(&Vec::from_iter(spans));
            assert_eq!(Edit::apply(before, &edits).unwrap(), after);
        }
    }
}
