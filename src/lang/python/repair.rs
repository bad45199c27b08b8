//! Rewrites valid code that the grammar misreads into code of the same length that it reads well.

use crate::lang::lexer::{self, TokenKind};
use crate::source::{Dialect, Span};

/// Joins lines inside brackets, whose indentation the grammar minds, and drops `lazy` before an
/// import and the defaults of type parameters. Also returns the comments that this blanked.
pub fn grammar_gaps(text: &str) -> (String, Vec<Span>) {
    let lexed = lexer::lex(Dialect::Python, text);
    if !lexed.balanced {
        return (text.to_owned(), Vec::new());
    }
    let mut bytes = text.as_bytes().to_vec();
    let mut depth = 0usize;
    let mut type_parameters_end = 0;
    for (index, pair) in lexed.tokens.windows(2).enumerate() {
        let (token, next) = (pair[0].span(), pair[1].span());
        depth = depth + usize::from(pair[0].kind == TokenKind::Open)
            - usize::from(pair[0].kind == TokenKind::Close);
        if depth > 0 {
            bytes[token.end..next.start].fill(b' ');
        }
        if pair[0].is(b'[')
            && matches!(lexed.word(index.wrapping_sub(2)), b"def" | b"class" | b"type")
        {
            type_parameters_end = pair[0].mate();
        }
        if index < type_parameters_end && pair[0].is(b'=') {
            bytes[token.start] = b',';
        }
        let keyword = lexed.word(index + 1);
        if pair[0].starts_line
            && lexed.word(index) == b"lazy"
            && matches!(keyword, b"import" | b"from")
        {
            bytes[token.start..next.end].fill(b' ');
            bytes[token.start..token.start + keyword.len()].copy_from_slice(keyword);
        }
    }
    let blanked =
        lexed.comments.iter().copied().filter(|comment| bytes[comment.start] == b' ').collect();
    (String::from_utf8(bytes).unwrap_or_else(|_| text.to_owned()), blanked)
}
