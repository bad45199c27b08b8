//! Rewrites valid code that the grammars misread into code of the same length that they read well.

use crate::lang::lexer::{self, TokenKind};
use crate::source::Dialect;
use std::borrow::Cow;

/// `f<typeof import("fs")>(x)` can parse as two comparisons with no error, so the import becomes a
/// plain name.
pub fn type_imports(text: &str) -> Cow<'_, str> {
    let mut repaired = Cow::Borrowed(text);
    for open in memchr::memmem::find_iter(text.as_bytes(), "import(").map(|at| at + "import".len())
    {
        let before = text[..open - "import".len()].trim_end();
        let in_specifier =
            |byte: &u8| byte.is_ascii_alphanumeric() || b"\"'@:/._-~# \t\r\n".contains(byte);
        let close = open
            + 1
            + text.as_bytes()[open + 1..].iter().take_while(|byte| in_specifier(byte)).count();
        let in_type =
            ["typeof", "readonly", "keyof"].iter().any(|keyword| before.ends_with(keyword))
                || before.ends_with('<');
        let quotes_pair =
            ['"', '\''].iter().all(|&quote| text[open..close].matches(quote).count() % 2 == 0);
        if in_type && quotes_pair && text[close..].starts_with(')') {
            repaired.to_mut().replace_range(open..=close, &"_".repeat(close + 1 - open));
        }
    }
    repaired
}

/// Mends the gaps that can put a needle under an error. It costs a pass of the lexer, so it is only
/// for a second try.
pub fn grammar_gaps(dialect: Dialect, text: &str) -> String {
    let lexed = lexer::lex(dialect, text);
    let mut bytes = text.as_bytes().to_vec();
    let is_modifier = |index| {
        matches!(
            lexed.word(index),
            b"abstract" | b"declare" | b"static" | b"readonly" | b"override" | b"accessor"
        )
    };
    for (index, token) in lexed.tokens.iter().enumerate() {
        let span = token.span();
        match lexed.word(index) {
            b"using" if lexed.word(index + 2) == b"of" => {
                bytes[span.start..span.end].copy_from_slice(b"const");
                if lexed.word(index.wrapping_sub(1)) == b"await" {
                    bytes[lexed.tokens[index - 1].span().start..span.start].fill(b' ');
                }
            }
            // A function or a variable of that name, as Bluebird has.
            b"using" if lexed.word(index + 1).is_empty() => bytes[span.start] = b'_',
            // The grammar knows a member's modifiers in only some of their orders.
            b"override" | b"accessor"
                if (is_modifier(index.wrapping_sub(1)) || is_modifier(index + 1))
                    && !lexed.word(index + 1).is_empty() =>
            {
                bytes[span.start..span.end].fill(b' ')
            }
            b"defer" if lexed.word(index.wrapping_sub(1)) == b"import" => {
                bytes[span.start..span.end].fill(b' ')
            }
            b"interface" if lexed.balanced && !lexed.word(index + 1).is_empty() => {
                // Its members are types, and a call signature without a semicolon can swallow what
                // follows.
                let head = lexed.tokens[index..]
                    .iter()
                    .take(200)
                    .take_while(|token| !token.is(b';') && !token.is(b'='));
                if let Some(open) = head.into_iter().find(|token| token.is(b'{')) {
                    blank_as_comment(
                        &mut bytes[open.span().end..lexed.tokens[open.mate()].span().start],
                    );
                }
            }
            _ if token.kind == TokenKind::Text => {
                mend_string(&mut bytes[span.start..span.end]);
                let tagged = token.byte == b'`'
                    && lexed.is(index.wrapping_sub(1), b'>')
                    && !lexed.is(index.wrapping_sub(2), b'=');
                if let Some(open) =
                    tagged.then(|| type_arguments_start(&lexed, index - 1)).flatten()
                {
                    blank_as_comment(&mut bytes[open..span.start]);
                }
            }
            _ => {}
        }
    }
    String::from_utf8(bytes).unwrap_or_else(|_| text.to_owned())
}

fn blank_as_comment(bytes: &mut [u8]) {
    bytes.fill(b' ');
    if let [first, second, .., third, fourth] = bytes {
        (*first, *second, *third, *fourth) = (b'/', b'*', b'*', b'/');
    }
}

/// `&` in a JSX string must start an entity, and `\u` in a raw template must have its digits.
fn mend_string(bytes: &mut [u8]) {
    for at in 0..bytes.len() {
        if bytes[at] == b'&'
            || (at > 0 && bytes[at - 1] == b'\\' && matches!(bytes[at], b'u' | b'x'))
        {
            bytes[at] = b'_';
        }
    }
}

/// Where the `<` is that the `>` at `close` ends, when a name comes right before it.
fn type_arguments_start(lexed: &lexer::Lexed, close: usize) -> Option<usize> {
    let mut depth = 0;
    let open = (close.saturating_sub(300)..=close).rev().find(|&index| {
        depth += i32::from(lexed.is(index, b'>')) - i32::from(lexed.is(index, b'<'));
        depth == 0
    })?;
    (!lexed.word(open.wrapping_sub(1)).is_empty()).then(|| lexed.tokens[open].span().start)
}
