//! Rust: nested comments, raw strings, and lifetimes beside characters.

use crate::lang::lexer::{Lexed, TokenKind};

pub fn lex(lexed: &mut Lexed) -> Option<()> {
    while let Some(byte) = lexed.next_byte() {
        match (byte, lexed.peek(1)) {
            (b'/', b'/') => lexed.line_comment(),
            (b'/', b'*') => lexed.comment(block_comment_end(lexed)?),
            (b'"', _) => lexed.push(TokenKind::Text, lexed.quoted_end(lexed.at + 1, b'"', b'"')?),
            (b'\'', b'\\') => {
                lexed.push(TokenKind::Text, lexed.quoted_end(lexed.at + 1, b'\'', b'\n')?)
            }
            (b'\'', next) => {
                let width = next.leading_ones().max(1) as usize;
                let is_char = lexed.peek(1 + width) == b'\'';
                lexed.push(
                    TokenKind::Text,
                    if is_char { lexed.at + width + 2 } else { lexed.word_end(lexed.at + 1) },
                );
            }
            (b'r', b'"' | b'#') => raw_string_or_word(lexed, 1)?,
            (b'b' | b'c', b'r') => raw_string_or_word(lexed, 2)?,
            (b'$', _) => lexed.push(TokenKind::Punctuation, lexed.at + 1),
            _ => lexed.plain(byte)?,
        }
    }
    Some(())
}

fn block_comment_end(lexed: &Lexed) -> Option<usize> {
    let mut depth = 0usize;
    let mut at = lexed.at;
    loop {
        match lexed.bytes.get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
}

fn raw_string_or_word(lexed: &mut Lexed, prefix: usize) -> Option<()> {
    let hashes = lexed.bytes[lexed.at + prefix..].iter().take_while(|&&byte| byte == b'#').count();
    if lexed.peek(prefix + hashes) != b'"' {
        return lexed.plain(lexed.peek(0));
    }
    let content = lexed.at + prefix + hashes + 1;
    let closer = [b"\"".as_slice(), &vec![b'#'; hashes]].concat();
    let end = content + memchr::memmem::find(&lexed.bytes[content..], &closer)? + closer.len();
    lexed.push(TokenKind::Text, end);
    Some(())
}
