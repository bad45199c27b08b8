//! Whether a mention of a name may declare it or assign to it. It errs toward yes.

use super::split::Statement;
use crate::lang::lexer::{Lexed, TokenKind};
use crate::source::Family;

const LONGEST_TARGET: usize = 1000;
const LONGEST_ATTRIBUTE: usize = 32;

pub fn may_bind(family: Family, lexed: &Lexed, token: usize, statement: &Statement) -> bool {
    if lexed.tokens[token].is_text() {
        return false;
    }
    let (before, after) = (token.wrapping_sub(1), token + 1);
    let head = lexed.word(statement.first);
    let is_used = [b'(', b'.', b'[', b'!'].iter().any(|&byte| lexed.is(after, byte))
        || (lexed.is(after, b':') && lexed.is(after + 1, b':'));
    let is_announced = match family {
        Family::JavaScript => {
            let is_method = lexed.is(after, b'(')
                && matches!(lexed.tokens.get(lexed.tokens[after].mate() + 1), Some(next) if next.is(b'{') || next.is(b':'));
            matches!(
                lexed.word(before),
                b"function" | b"class" | b"enum" | b"const" | b"let" | b"var" | b"using"
            ) || (lexed.is(before, b',') && !is_used && matches!(head, b"let" | b"var" | b"export"))
                || (lexed.is(before, b'*') && lexed.word(before.wrapping_sub(1)) == b"function")
                || is_method
                || (lexed.is(after, b'<')
                    && !lexed.is(before, b'.')
                    && token - statement.first < 4
                    && lexed.is(statement.last, b'}'))
        }
        Family::Python => {
            matches!(lexed.word(before), b"def" | b"class" | b"as")
                || matches!(head, b"global" | b"nonlocal")
        }
        Family::Rust => {
            let is_item = matches!(
                lexed.word(before),
                b"fn" | b"const" | b"static" | b"mod" | b"struct" | b"enum" | b"type"
            );
            if !is_item
                && !statement.is_import
                && (names_type(lexed, token) || is_in_attribute(lexed, token))
            {
                return false;
            }
            let is_field = (lexed.is(before, b'{') || lexed.is(before, b','))
                && [b':', b',', b'}'].iter().any(|&byte| lexed.is(after, byte))
                && !lexed.is(after + 1, b':');
            is_item
                || is_field
                || (!is_used && matches!(lexed.word(before), b"let" | b"mut" | b"ref"))
        }
    };

    statement.is_import
        || is_announced
        || (!is_used && is_before_assignment(family, lexed, token, statement.last))
}

/// Rust: whether the name can only be a type or a variant here.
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

fn is_assignment(lexed: &Lexed, index: usize) -> bool {
    let at = lexed.tokens[index].span().start;
    lexed.is(index, b'=')
        && !matches!(lexed.bytes.get(at + 1), Some(b'=' | b'>'))
        && !matches!(lexed.bytes[..at].last(), Some(b'=' | b'!'))
}

/// Whether an `=` follows that is not inside a bracket of its own, as after a name in a pattern.
fn is_before_assignment(family: Family, lexed: &Lexed, token: usize, last: usize) -> bool {
    let mut seen = false;
    let mut adjacent = true;
    let mut index = token + 1;
    for _ in 0..LONGEST_TARGET {
        let Some(next) = lexed.tokens.get(index).filter(|next| index <= last && !next.is(b';'))
        else {
            return seen;
        };
        match next.kind {
            TokenKind::Open => index = next.mate(),
            TokenKind::Close => seen = false,
            TokenKind::Punctuation if is_assignment(lexed, index) => {
                // In Python, `name=` inside brackets is a keyword.
                if adjacent && (family != Family::Python || lexed.is(index - 1, b':')) {
                    return true;
                }
                seen = true;
            }
            // The end of a Python block's header.
            TokenKind::Punctuation
                if family == Family::Python
                    && next.is(b':')
                    && lexed.tokens.get(index + 1).is_some_and(|body| body.starts_line) =>
            {
                return seen;
            }
            TokenKind::Word if matches!(lexed.word(index), b"in" | b"of") => seen = true,
            _ => {}
        }
        adjacent &= next.kind == TokenKind::Punctuation && !next.is(b',');
        index += 1;
    }
    true
}
