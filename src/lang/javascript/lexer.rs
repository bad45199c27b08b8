//! JavaScript and TypeScript: templates, regular expressions and JSX.

use crate::lang::lexer::{IN_WORD, Lexed, TokenKind};
use crate::source::is_word_byte;

/// What the lexer goes back to when a bracket closes. A stack of these stands in for recursion.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Code,
    Template,
    Tag,
    Children,
}

pub fn lex(lexed: &mut Lexed, jsx: bool) -> Option<()> {
    let mut mode = Mode::Code;
    let mut outer: Vec<Mode> = Vec::new();
    loop {
        let depth = lexed.open.len();
        let next = match mode {
            Mode::Code => match lexed.next_byte() {
                Some(byte) if IN_WORD[usize::from(byte)] => {
                    lexed.plain(byte)?;
                    continue;
                }
                Some(byte) => code(lexed, byte, jsx)?,
                None => return Some(()),
            },
            Mode::Template => template(lexed, lexed.at)?,
            Mode::Tag => tag(lexed)?,
            Mode::Children => children(lexed)?,
        };
        if lexed.open.len() > depth {
            // A template's first piece and its `${` are taken in one step.
            let substitution = lexed.tokens.last().is_some_and(|token| token.byte == b'$');
            outer.push(if substitution { Mode::Template } else { mode });
        }
        mode = if lexed.open.len() < depth { outer.pop()? } else { next };
    }
}

fn code(lexed: &mut Lexed, byte: u8, jsx: bool) -> Option<Mode> {
    match byte {
        b'"' | b'\'' => lexed.push(TokenKind::Text, lexed.quoted_end(lexed.at + 1, byte, b'\n')?),
        b'`' => return template(lexed, lexed.at + 1),
        b'}' => _ = lexed.close(b"{$")?,
        b'/' if comment(lexed)? => {}
        b'/' if expects_operand(lexed) => lexed.push(TokenKind::Text, regex_end(lexed)?),
        b'<' if jsx && expects_operand(lexed) && starts_element(lexed) => {
            lexed.open(1);
            return Some(Mode::Tag);
        }
        _ => lexed.plain(byte)?,
    }
    Some(Mode::Code)
}

/// Takes a comment, if one starts here.
fn comment(lexed: &mut Lexed) -> Option<bool> {
    match lexed.peek(1) {
        b'/' => {
            let start = lexed.at;
            lexed.line_comment();
            // U+2028 and U+2029 end a line too. They are so rare that such a file is left to the
            // parser.
            let comment = &lexed.bytes[start..lexed.at];
            if !comment.is_ascii()
                && comment.windows(3).any(|bytes| matches!(bytes, [0xE2, 0x80, 0xA8 | 0xA9]))
            {
                lexed.comments.pop();
                return None;
            }
        }
        b'*' => {
            lexed.comment(lexed.at + 4 + memchr::memmem::find(&lexed.bytes[lexed.at + 2..], b"*/")?)
        }
        _ => return Some(false),
    }
    Some(true)
}

impl Lexed<'_> {
    /// Whether the `)` at `index` ends the head of an `if`, `for` or `while`, so that a statement
    /// follows.
    pub(super) fn ends_head(&self, index: usize) -> bool {
        let keyword = || self.tokens[index].mate().wrapping_sub(1);
        self.is(index, b')')
            && matches!(self.word(keyword()), b"if" | b"for" | b"while" | b"with" | b"await")
            && (self.word(keyword()) != b"await" || self.word(keyword().wrapping_sub(1)) == b"for")
            && !self.is(keyword().wrapping_sub(1), b'.')
    }
}

fn expects_operand(lexed: &Lexed) -> bool {
    let Some(last) = lexed.tokens.len().checked_sub(1) else { return true };
    let token = lexed.tokens[last];
    let before = lexed.bytes[..token.span().start].last().copied().unwrap_or(b' ');
    match token.kind {
        TokenKind::Word => {
            matches!(
                lexed.word(last),
                b"return"
                    | b"typeof"
                    | b"case"
                    | b"in"
                    | b"of"
                    | b"else"
                    | b"do"
                    | b"void"
                    | b"yield"
                    | b"await"
                    | b"throw"
                    | b"default"
                    | b"delete"
                    | b"instanceof"
            ) && !lexed.is(last.wrapping_sub(1), b'.')
        }
        TokenKind::Text => false,
        TokenKind::Open => true,
        TokenKind::Close => lexed.ends_head(last) || (token.byte == b'}' && lexed.at_line_start),
        TokenKind::Punctuation => match token.byte {
            b'+' | b'-' => before != token.byte,
            // TypeScript's `x!` ends an operand, unless it is `return!x`.
            b'!' => {
                !(is_word_byte(before) || matches!(before, b')' | b']'))
                    || lexed.word(last.wrapping_sub(1)) == b"return"
            }
            b'<' => lexed.peek(0) != b'<',
            _ => true,
        },
    }
}

fn regex_end(lexed: &Lexed) -> Option<usize> {
    let mut in_class = false;
    let mut at = lexed.at + 1;
    loop {
        match *lexed.bytes.get(at)? {
            b'\\' => at += 1,
            b'[' => in_class = true,
            b']' => in_class = false,
            b'/' if !in_class => return Some(lexed.word_end(at + 1)),
            b'\n' => return None,
            _ => {}
        }
        at += 1;
    }
}

/// Takes one piece of a template, and the `${` that ends it.
fn template(lexed: &mut Lexed, mut from: usize) -> Option<Mode> {
    loop {
        from += memchr::memchr3(b'`', b'\\', b'$', lexed.bytes.get(from..)?)?;
        match lexed.bytes[from..] {
            [b'`', ..] => {
                lexed.push(TokenKind::Text, from + 1);
                return Some(Mode::Code);
            }
            [b'$', b'{', ..] => {
                lexed.push(TokenKind::Text, from);
                lexed.open(2);
                return Some(Mode::Code);
            }
            [b'\\', ..] => from += 2,
            _ => from += 1,
        }
    }
}

/// Tells `<div>` from the type parameters in `<T,>(x) => x` and `<T>(x: T): T`.
fn starts_element(lexed: &Lexed) -> bool {
    let name_end = lexed.word_end(lexed.at + 1);
    let name = &lexed.bytes[lexed.at + 1..name_end];
    let after = lexed.bytes[name_end..].trim_ascii_start();
    let generic = after.starts_with(b",")
        || after.starts_with(b"=")
        || after.starts_with(b"extends ")
        || name == b"const"
        || (name.len() == 1 && name[0].is_ascii_uppercase() && after.starts_with(b">("));
    if name.is_empty() { lexed.peek(1) == b'>' } else { !generic }
}

fn tag(lexed: &mut Lexed) -> Option<Mode> {
    match lexed.next_byte()? {
        b'/' if comment(lexed)? => {}
        b'/' => {
            lexed.at += 1;
            lexed.next_byte().filter(|&byte| byte == b'>')?;
            lexed.close(b"<")?;
        }
        b'>' => {
            lexed.push(TokenKind::Punctuation, lexed.at + 1);
            return Some(Mode::Children);
        }
        b'{' => {
            lexed.open(1);
            return Some(Mode::Code);
        }
        b'<' => lexed.push(TokenKind::Text, type_arguments_end(lexed)?),
        quote @ (b'"' | b'\'') => {
            lexed.push(
                TokenKind::Text,
                lexed.at + 2 + memchr::memchr(quote, &lexed.bytes[lexed.at + 1..])?,
            );
        }
        b'(' | b')' | b'[' | b']' | b'}' | b';' => return None,
        byte => lexed.plain(byte)?,
    }
    Some(Mode::Tag)
}

fn type_arguments_end(lexed: &Lexed) -> Option<usize> {
    let mut depth = 0;
    let length = lexed.bytes[lexed.at..].iter().position(|&byte| {
        depth += i32::from(byte == b'<') - i32::from(byte == b'>');
        depth == 0
    });
    Some(lexed.at + length? + 1)
}

fn children(lexed: &mut Lexed) -> Option<Mode> {
    let text_end = lexed.at + memchr::memchr2(b'<', b'{', &lexed.bytes[lexed.at..])?;
    if text_end > lexed.at {
        lexed.push(TokenKind::Text, text_end);
    }
    if (lexed.peek(0), lexed.peek(1)) == (b'<', b'/') {
        lexed.push(TokenKind::Text, lexed.at + memchr::memchr(b'>', &lexed.bytes[lexed.at..])?);
        lexed.close(b"<")?;
        return Some(Mode::Children);
    }
    let next = if lexed.peek(0) == b'{' { Mode::Code } else { Mode::Tag };
    lexed.open(1);
    Some(next)
}
