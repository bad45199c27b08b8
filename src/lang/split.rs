//! Splits tokens into statements that can be left out without changing how the rest parses.
//!
//! Taking two statements for one is always safe, so every doubt is settled that way.

use crate::lang::lexer::{Lexed, TokenKind};
use crate::source::{Family, Span};
use std::ops::Range;

/// A block's value of up to this many tokens costs less to show than to ask for.
const SHORT_VALUE: usize = 12;
/// Deeper files are rare, and are parsed whole so that splitting them needs no limit of its own.
pub const DEEPEST: usize = 200;

pub struct Statement {
    /// Its first and last token.
    pub first: usize,
    pub last: usize,
    pub parent: Option<usize>,
    /// Where the names that it declares can be seen.
    pub reach: Span,
    /// It is shown whenever its parent is.
    pub pinned: bool,
    pub is_import: bool,
    /// It is the value of a Rust block.
    pub is_value: bool,
    /// It is a member of a Python class, whose body sees fields as plain names.
    pub in_class: bool,
    /// It is in a list of Rust items, where a lone `;` is an error.
    pub among_items: bool,
}

struct Splitter<'a> {
    family: Family,
    lexed: &'a Lexed<'a>,
    statements: Vec<Statement>,
}

pub fn split(family: Family, lexed: &Lexed) -> Option<Vec<Statement>> {
    let mut splitter = Splitter { family, lexed, statements: Vec::new() };
    match family {
        Family::Python => splitter.indented()?,
        _ => splitter.block(0..lexed.tokens.len(), None, Span::EVERYTHING, true),
    }
    Some(splitter.statements)
}

impl Splitter<'_> {
    /// The token after the one at `index`, or after its bracket.
    fn after(&self, index: usize) -> usize {
        let token = self.lexed.tokens[index];
        1 + if token.kind == TokenKind::Open { token.mate() } else { index }
    }

    fn top_level(&self, tokens: Range<usize>) -> impl Iterator<Item = usize> {
        let end = tokens.end;
        std::iter::successors(Some(tokens.start).filter(|&start| start < end), move |&index| {
            Some(self.after(index)).filter(|&next| next < end)
        })
    }

    /// Splits what is between braces. With `of_items`, it is known to hold statements or items and no value.
    fn block(&mut self, tokens: Range<usize>, parent: Option<usize>, reach: Span, of_items: bool) {
        let lexed = self.lexed;
        let is_rust = self.family == Family::Rust;
        let mut ends = Vec::new();
        let mut start = tokens.start;
        // The arms of a `match` are its possible values.
        if is_rust
            && !of_items
            && self
                .top_level(tokens.clone())
                .any(|index| lexed.is(index, b'=') && lexed.is(index + 1, b'>'))
        {
            return self.nested(tokens, parent);
        }
        for index in self.top_level(tokens.clone()) {
            let next = self.after(index);
            if next == tokens.end
                || if is_rust { self.ends_rust(next) } else { self.ends_script(start, next) }
            {
                ends.push(next);
                start = next;
            }
        }
        let opener = tokens.start.wrapping_sub(1);
        let after_head = lexed.is(opener.wrapping_sub(1), b')')
            || (lexed.is(opener.wrapping_sub(1), b'>') && lexed.is(opener.wrapping_sub(2), b'='));
        // One piece without a semicolon may be an object, a pattern or a list of imports.
        if ends.len() == 1
            && !lexed.is(tokens.end - 1, b';')
            && !of_items
            && (is_rust || !after_head)
        {
            return self.nested(tokens, parent);
        }
        let mut first = tokens.start;
        for end in ends {
            let head = self.head(first..end);
            let has_glob = || (first..end).any(|index| lexed.is(index, b'*'));
            let is_import = if is_rust {
                matches!(lexed.word(head), b"use" | b"extern")
            } else {
                lexed.word(head) == b"import"
            };
            let is_value = is_rust && !of_items && end == tokens.end && !lexed.is(end - 1, b';');
            let pinned = if is_rust {
                (is_value && end - first <= SHORT_VALUE) || (is_import && has_glob())
            } else {
                matches!(lexed.word(head), b"case" | b"default" | b"class")
            };
            let hoisted =
                !is_rust && (lexed.word(head) == b"var" || lexed.word(head + 2) == b"var");
            let reach = if hoisted { Span::EVERYTHING } else { reach };
            self.statements.push(Statement {
                first,
                last: end - 1,
                parent,
                reach,
                pinned,
                is_import,
                is_value,
                in_class: false,
                among_items: is_rust && of_items,
            });
            let index = self.statements.len() - 1;
            if is_rust
                && matches!(lexed.word(head), b"impl" | b"mod" | b"trait")
                && lexed.is(end - 1, b'}')
            {
                let open = lexed.tokens[end - 1].mate();
                self.block(
                    open + 1..end - 1,
                    Some(index),
                    lexed.tokens[open].span().to(lexed.tokens[end - 1].span()),
                    true,
                );
            } else if !is_import {
                self.nested(first..end, Some(index));
            }
            first = end;
        }
    }

    /// The token that says what a statement is, after attributes and modifiers.
    fn head(&self, tokens: Range<usize>) -> usize {
        let lexed = self.lexed;
        let is_modifier = |&index: &usize| match self.family {
            Family::Rust => matches!(lexed.word(index), b"pub" | b"unsafe" | b""),
            _ => matches!(lexed.word(index), b"export" | b"abstract"),
        };
        self.top_level(tokens.clone()).find(|index| !is_modifier(index)).unwrap_or(tokens.start)
    }

    /// Finds the blocks inside an expression.
    fn nested(&mut self, tokens: Range<usize>, parent: Option<usize>) {
        let lexed = self.lexed;
        let mut index = tokens.start;
        while index < tokens.end {
            let token = lexed.tokens[index];
            let bang = |back: usize| {
                lexed.is(index.wrapping_sub(back), b'!')
                    && !lexed.word(index.wrapping_sub(back + 1)).is_empty()
            };
            let in_macro = self.family == Family::Rust
                && token.kind == TokenKind::Open
                && (bang(1) || lexed.word(index.wrapping_sub(3)) == b"macro_rules");
            if token.is(b'{') && !in_macro {
                self.block(
                    index + 1..token.mate(),
                    parent,
                    token.span().to(lexed.tokens[token.mate()].span()),
                    false,
                );
            }
            index = if in_macro || token.is(b'{') { token.mate() + 1 } else { index + 1 };
        }
    }

    fn ends_rust(&self, next: usize) -> bool {
        let lexed = self.lexed;
        let starts = lexed.is(next, b'#')
            || !matches!(lexed.word(next), b"" | b"else" | b"as" | b"in" | b"where");
        lexed.is(next - 1, b';') || (lexed.is(next - 1, b'}') && starts)
    }

    fn ends_script(&self, start: usize, next: usize) -> bool {
        let (lexed, last) = (self.lexed, next - 1);
        if lexed.is(last, b';') {
            return !matches!(lexed.word(next), b"else" | b"while");
        }
        if !lexed.tokens[next].starts_line && !lexed.is(last, b'}') {
            return false;
        }
        let goes_on = matches!(
            lexed.word(next),
            b"" | b"else"
                | b"catch"
                | b"finally"
                | b"while"
                | b"in"
                | b"of"
                | b"instanceof"
                | b"as"
                | b"satisfies"
                | b"from"
                | b"extends"
                | b"implements"
                | b"is"
                | b"with"
                | b"assert"
        );
        let is_complete = match lexed.tokens[last].kind {
            TokenKind::Word => !matches!(
                lexed.word(last),
                b"else"
                    | b"do"
                    | b"new"
                    | b"await"
                    | b"yield"
                    | b"typeof"
                    | b"void"
                    | b"delete"
                    | b"in"
                    | b"of"
                    | b"as"
                    | b"instanceof"
                    | b"satisfies"
                    | b"extends"
                    | b"implements"
                    | b"keyof"
                    | b"const"
                    | b"let"
                    | b"var"
                    | b"export"
                    | b"default"
                    | b"import"
                    | b"async"
                    | b"function"
                    | b"class"
                    | b"get"
                    | b"set"
                    | b"static"
                    | b"abstract"
                    | b"declare"
                    | b"readonly"
                    | b"public"
                    | b"private"
                    | b"protected"
                    | b"case"
                    | b"throw"
            ),
            TokenKind::Close => !lexed.ends_head(last),
            kind => kind == TokenKind::Text,
        };
        // `assert` also starts many statements; only after a module's name does it go on.
        let is_assertion = lexed.word(next) == b"assert" && !lexed.is(next + 1, b'{');
        is_complete
            && (!goes_on || is_assertion)
            && (!lexed.is(start, b'@') || lexed.is(last, b'}'))
    }

    /// Python: each logical line, with the lines indented under it and the clauses that continue it.
    fn indented(&mut self) -> Option<()> {
        let lexed = self.lexed;
        let starts: Vec<_> = self
            .top_level(0..lexed.tokens.len())
            .filter(|&index| lexed.tokens[index].starts_line)
            .collect();
        // The open statements, each with its indentation and the function or class that it is in.
        let mut open: Vec<(usize, usize, Option<usize>)> = Vec::new();
        let mut owners = Vec::new();
        let mut after_decorator = false;
        let mut is_scope = Vec::new();
        for (line, &first) in starts.iter().enumerate() {
            let last = starts.get(line + 1).copied().unwrap_or(lexed.tokens.len()) - 1;
            let at = lexed.tokens[first].span().start;
            let indent = at - memchr::memrchr(b'\n', &lexed.bytes[..at]).map_or(0, |end| end + 1);
            let opens_block = first > 0 && lexed.is(first - 1, b':');
            if open.len() > DEEPEST
                || open.last().map_or(indent > 0, |&(outer, ..)| (indent > outer) != opens_block)
            {
                return None;
            }
            let head = lexed.word(first + usize::from(lexed.word(first) == b"async"));
            let continues =
                after_decorator || matches!(head, b"else" | b"elif" | b"except" | b"finally");
            while open
                .pop_if(|&mut (outer, ..)| outer > indent || (outer == indent && !continues))
                .is_some()
            {}
            if !continues {
                let around = open.last().copied();
                let owner = around.and_then(
                    |(_, parent, owner)| if is_scope[parent] { Some(parent) } else { owner },
                );
                let is_import = matches!(head, b"import" | b"from");
                let pinned = head == b"case" || (is_import && lexed.is(last, b'*'));
                let (parent, reach) = (around.map(|(_, parent, _)| parent), Span::EVERYTHING);
                open.push((indent, self.statements.len(), owner));
                self.statements.push(Statement {
                    first,
                    last,
                    parent,
                    reach,
                    pinned,
                    is_import,
                    is_value: false,
                    in_class: false,
                    among_items: false,
                });
                owners.push(owner);
                is_scope.push(false);
            }
            let &(_, current, _) = open.last()?;
            is_scope[current] |= matches!(head, b"def" | b"class");
            self.statements[current].pinned |= head == b"class";
            open.iter().for_each(|&(_, index, _)| self.statements[index].last = last);
            after_decorator = lexed.is(first, b'@');
        }
        for (index, owner) in
            owners.into_iter().enumerate().filter_map(|(index, owner)| Some((index, owner?)))
        {
            let Statement { first, last, pinned: is_class, .. } = self.statements[owner];
            self.statements[index].reach = lexed.tokens[first].span().to(lexed.tokens[last].span());
            self.statements[index].in_class = is_class;
        }
        Some(())
    }
}
