//! Python: prefixed and triple-quoted strings, and f-strings that nest.

use crate::lang::lexer::{Lexed, TokenKind};

pub fn lex(lexed: &mut Lexed) -> Option<()> {
    while let Some(byte) = lexed.next_byte() {
        match byte {
            b'#' => lexed.line_comment(),
            b'\\' if matches!(lexed.peek(1), b'\n' | b'\r') => {
                lexed.at += lexed.escape_len(lexed.at)
            }
            _ => match string_start(lexed, lexed.at) {
                Some(quote) => {
                    let end = string_end(lexed, lexed.at, quote, 0)?;
                    lexed.push(TokenKind::Text, end)
                }
                None => lexed.plain(byte)?,
            },
        }
    }
    Some(())
}

/// The offset of the opening quote, if a string starts at `at`.
fn string_start(lexed: &Lexed, at: usize) -> Option<usize> {
    let is_prefix =
        |byte: &&u8| matches!(byte.to_ascii_lowercase(), b'r' | b'b' | b'f' | b'u' | b't');
    let quote = at + lexed.bytes[at..].iter().take(2).take_while(is_prefix).count();
    matches!(lexed.bytes.get(quote), Some(b'"' | b'\'')).then_some(quote)
}

fn string_end(lexed: &mut Lexed, start: usize, opening: usize, nesting: usize) -> Option<usize> {
    let bytes = lexed.bytes;
    let quote = bytes[opening];
    let closer = &[quote; 3][..if bytes[opening..].starts_with(&[quote; 3]) { 3 } else { 1 }];
    let formatted =
        bytes[start..opening].iter().any(|byte| matches!(byte.to_ascii_lowercase(), b'f' | b't'));
    let mut at = opening + closer.len();
    if closer.len() == 1 && !formatted {
        return lexed.quoted_end(at, quote, b'\n');
    }
    loop {
        at +=
            memchr::memchr3(quote, b'\\', if formatted { b'{' } else { quote }, bytes.get(at..)?)?;
        at = match bytes[at..] {
            [b'\\', b'{', ..] => at + 1,
            [b'\\', ..] | [b'{', b'{', ..] => at + 2,
            [b'{', ..] => field_end(lexed, at + 1, nesting + 1)?,
            _ if bytes[at..].starts_with(closer) => return Some(at + closer.len()),
            _ => at + 1,
        };
    }
}

/// The end of a replacement field, which may hold strings of its own.
fn field_end(lexed: &mut Lexed, mut at: usize, nesting: usize) -> Option<usize> {
    const MOST_NESTED: usize = 50;
    if nesting > MOST_NESTED {
        return None;
    }
    let mut brackets = 0usize;
    let mut in_format = false;
    loop {
        let byte = *lexed.bytes.get(at)?;
        lexed.embedded += 1;
        at = match (byte, string_start(lexed, at).filter(|_| !in_format)) {
            (_, Some(quote)) => string_end(lexed, at, quote, nesting)?,
            (b'{', _) => field_end(lexed, at + 1, nesting + 1)?,
            (b'}', _) => return Some(at + 1),
            _ => {
                brackets = (brackets + usize::from(matches!(byte, b'(' | b'[')))
                    .saturating_sub(usize::from(matches!(byte, b')' | b']')));
                in_format |= byte == b':' && brackets == 0;
                lexed.word_end(at).max(at + 1)
            }
        };
    }
}
