//! Rust's items and statements, and the names that they bind.

use crate::lang::lexer::{Lexed, TokenKind};
use crate::lang::split::{Placeholder, Statement};
use std::ops::Range;

/// A block's value of up to this many tokens costs less to show than to ask for.
const SHORT_VALUE: usize = 12;
const LONGEST_ATTRIBUTE: usize = 32;

/// Splits a file, or what is between braces. With `of_items`, that holds items and has no value.
pub fn block(
    lexed: &Lexed,
    tokens: Range<usize>,
    parent: Option<usize>,
    of_items: bool,
    out: &mut Vec<Statement>,
) {
    let pieces = lexed.cut(tokens.clone(), |piece| ends(lexed, piece.end));
    // The arms of a `match` are its possible values, and one piece may be a struct or a pattern.
    let is_arrow = |index: usize| lexed.is(index, b'=') && lexed.is(index + 1, b'>');
    let is_lone = pieces.len() == 1 && !lexed.is(tokens.end - 1, b';');
    if !of_items && (is_lone || lexed.top_level(tokens.clone()).any(is_arrow)) {
        return inner_blocks(lexed, tokens, parent, out);
    }
    for piece in pieces {
        let last = piece.end - 1;
        let mut words = lexed.top_level(piece.clone()).map(|index| lexed.word(index));
        let head = words.find(|&word| !matches!(word, b"pub" | b"unsafe" | b"")).unwrap_or(b"");
        let is_import = matches!(head, b"use" | b"extern");
        let is_glob = is_import && piece.clone().any(|index| lexed.is(index, b'*'));
        let is_value = !of_items && piece.end == tokens.end && !lexed.is(last, b';');
        out.push(Statement {
            first: piece.start,
            last,
            parent,
            reach: lexed.block_span(&tokens),
            // Among items, a lone `;` is an error.
            placeholder: if of_items { Placeholder::Nothing } else { Placeholder::Semicolon },
            pinned: is_glob || (is_value && piece.len() <= SHORT_VALUE),
            is_import,
            declares_before: declares_before(lexed, piece.clone()).filter(|_| !is_import),
            is_value,
            ..Statement::default()
        });
        let index = Some(out.len() - 1);
        if matches!(head, b"impl" | b"mod" | b"trait") && lexed.is(last, b'}') {
            block(lexed, lexed.tokens[last].mate() + 1..last, index, true, out);
        } else if !is_import {
            inner_blocks(lexed, piece, index, out);
        }
    }
}

/// Where the names end that a statement declares for its block. A macro can declare them anywhere.
fn declares_before(lexed: &Lexed, statement: Range<usize>) -> Option<usize> {
    let mut has_pattern = false;
    for token in lexed.top_level(statement.clone()) {
        match lexed.word(token) {
            b"fn" | b"struct" | b"enum" | b"mod" | b"trait" | b"impl"
                if !has_pattern || lexed.word(token - 1) == b"const" =>
            {
                return Some(token + 2);
            }
            b"if" | b"while" | b"match" | b"for" if !has_pattern => break,
            b"let" | b"const" | b"static" | b"type" => has_pattern = true,
            _ if lexed.is(token, b'!') && !lexed.is(token.wrapping_sub(1), b'#') => return None,
            _ if lexed.is(token, b'=') && has_pattern => return Some(token),
            _ => {}
        }
    }
    (!has_pattern).then_some(statement.start)
}

fn inner_blocks(
    lexed: &Lexed,
    mut tokens: Range<usize>,
    parent: Option<usize>,
    out: &mut Vec<Statement>,
) {
    while let Some(open) = tokens.find(|&index| lexed.tokens[index].kind == TokenKind::Open) {
        let word = |back: usize| lexed.word(open.wrapping_sub(back));
        let close = lexed.tokens[open].mate();
        if (lexed.is(open.wrapping_sub(1), b'!') && !word(2).is_empty())
            || word(3) == b"macro_rules"
        {
            tokens.start = close;
        } else if lexed.is(open, b'{') {
            block(lexed, open + 1..close, parent, false, out);
            tokens.start = close;
        }
    }
}

pub(super) fn ends(lexed: &Lexed, next: usize) -> bool {
    let starts = || {
        lexed.is(next, b'#')
            || !matches!(lexed.word(next), b"" | b"else" | b"as" | b"in" | b"where")
    };
    lexed.is(next - 1, b';') || (lexed.is(next - 1, b'}') && starts())
}

pub fn may_bind(lexed: &Lexed, name: usize, statement: &Statement) -> bool {
    let before = name.wrapping_sub(1);
    if statement.is_import {
        // In `a::b` and `a::{b}`, only a `self` in the braces binds `a`.
        let group = lexed.tokens.get(name + 3).filter(|open| open.is(b'{'));
        let mut inside = group.into_iter().flat_map(|open| lexed.top_level(name + 4..open.mate()));
        return !lexed.is(name + 1, b':') || inside.any(|token| lexed.word(token) == b"self");
    }
    match lexed.word(before) {
        b"fn" | b"const" | b"static" | b"mod" | b"struct" | b"enum" | b"type" => true,
        _ if names_type(lexed, name) || is_in_attribute(lexed, name) => false,
        b"let" | b"mut" | b"ref" => !lexed.is_operand(name),
        _ => {
            let is_field = (lexed.is(before, b'{') || lexed.is(before, b','))
                && lexed.is_before(name, b":,}")
                && !lexed.is(name + 2, b':');
            is_field || lexed.is_target(name, statement.last, |_| true, |_| false)
        }
    }
}

/// Whether the name can only be a type or a variant here.
fn names_type(lexed: &Lexed, token: usize) -> bool {
    let [before, name, keyword] = [1, 2, 3].map(|back| token.wrapping_sub(back));
    let is_annotation = lexed.is(before, b':')
        && !lexed.word(name).is_empty()
        && matches!(lexed.word(keyword), b"let" | b"mut" | b"const" | b"static");
    let is_generic =
        lexed.is(before, b'<') || lexed.is(token + 1, b'<') || lexed.is(token + 1, b'>');
    let is_capitalised = lexed.word(token).first().is_some_and(u8::is_ascii_uppercase);
    lexed.word(token) == b"None"
        || is_annotation
        || (is_capitalised && (is_generic || lexed.is(token + 1, b'{')))
}

fn is_in_attribute(lexed: &Lexed, token: usize) -> bool {
    let earlier = |&index: &usize| {
        let start = if lexed.tokens[index].kind == TokenKind::Close {
            lexed.tokens[index].mate()
        } else {
            index
        };
        start.checked_sub(1).filter(|&before| !lexed.is(before, b'{') && !lexed.is(before, b';'))
    };
    let opens_attribute =
        |index: usize| lexed.is(index, b'[') && lexed.is(index.wrapping_sub(1), b'#');
    std::iter::successors(Some(token), earlier).take(LONGEST_ATTRIBUTE).any(opens_attribute)
}
