//! JavaScript's statements, which need not end in a semicolon, and the names that they bind.

use crate::lang::lexer::{Lexed, TokenKind};
use crate::lang::split::{Placeholder, Statement};
use crate::source::Span;
use std::ops::Range;

/// Splits a file, or what is between braces.
pub fn block(lexed: &Lexed, tokens: Range<usize>, parent: Option<usize>, out: &mut Vec<Statement>) {
    let pieces = lexed.cut(tokens.clone(), |piece| ends(lexed, piece));
    let before = |back: usize, byte| lexed.is(tokens.start.wrapping_sub(back), byte);
    let is_body = tokens.start == 0 || before(2, b')') || (before(2, b'>') && before(3, b'='));
    // One piece without a semicolon may be an object, a pattern or a list of imports.
    if pieces.len() == 1 && !lexed.is(tokens.end - 1, b';') && !is_body {
        return inner_blocks(lexed, tokens, parent, out);
    }
    for piece in pieces {
        let is_modifier = |&index: &usize| matches!(lexed.word(index), b"export" | b"abstract");
        let head = piece.clone().find(|index| !is_modifier(index)).unwrap_or(piece.start);
        let is_import = lexed.word(head) == b"import";
        let hoisted = lexed.word(head) == b"var" || lexed.word(head + 2) == b"var";
        out.push(Statement {
            first: piece.start,
            last: piece.end - 1,
            parent,
            reach: if hoisted { Span::EVERYTHING } else { lexed.block_span(&tokens) },
            placeholder: Placeholder::Semicolon,
            pinned: matches!(lexed.word(head), b"case" | b"default" | b"class"),
            is_import,
            exports_all: lexed.word(head) == b"default"
                || (head > piece.start && (lexed.is(head, b'*') || lexed.is(head, b'=')))
                || (lexed.word(head + 2) == b"exports" && lexed.is(head + 3, b'=')),
            ..Statement::default()
        });
        if !is_import {
            inner_blocks(lexed, piece, Some(out.len() - 1), out);
        }
    }
}

fn inner_blocks(
    lexed: &Lexed,
    mut tokens: Range<usize>,
    parent: Option<usize>,
    out: &mut Vec<Statement>,
) {
    while let Some(open) = tokens.find(|&index| lexed.tokens[index].is(b'{')) {
        tokens.start = lexed.tokens[open].mate();
        block(lexed, open + 1..tokens.start, parent, out);
    }
}

fn ends(lexed: &Lexed, Range { start, end: next }: Range<usize>) -> bool {
    let last = next - 1;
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
    is_complete && (!goes_on || is_assertion) && (!lexed.is(start, b'@') || lexed.is(last, b'}'))
}

pub fn may_bind(lexed: &Lexed, name: usize, statement: &Statement) -> bool {
    let (before, after) = (name.wrapping_sub(1), name + 1);
    let is_declared = matches!(
        lexed.word(before),
        b"function" | b"class" | b"enum" | b"const" | b"let" | b"var" | b"using"
    ) || (lexed.is(before, b'*')
        && lexed.word(before.wrapping_sub(1)) == b"function");
    let is_listed = lexed.is(before, b',')
        && !lexed.is_operand(name)
        && matches!(lexed.word(statement.first), b"let" | b"var" | b"export");
    let is_method = lexed.is(after, b'(') && lexed.is_before(lexed.tokens[after].mate(), b"{:");
    let is_generic_method = lexed.is(after, b'<')
        && !lexed.is(before, b'.')
        && name - statement.first < 4
        && lexed.is(statement.last, b'}');
    statement.is_import
        || is_declared
        || is_listed
        || is_method
        || is_generic_method
        || lexed.is_target(name, statement.last, |_| true, |_| false)
}
