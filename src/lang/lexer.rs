//! A rough, fast lexer: enough to tell code from strings and comments, and to pair brackets.

use crate::source::{Dialect, Span, is_word_byte};

/// A table, and the `inline(always)` below, because every byte of every file with a needle comes
/// through here.
pub(super) const IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = is_word_byte(byte as u8) || byte as u8 == b'$';
        byte += 1;
    }
    table
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// A name, keyword or number.
    Word,
    /// A string, a piece of a template, a regular expression or JSX text.
    Text,
    Open,
    Close,
    /// One byte.
    Punctuation,
}

#[derive(Debug, Clone, Copy)]
pub struct Token {
    pub kind: TokenKind,
    /// Its first byte.
    pub byte: u8,
    pub starts_line: bool,
    start: u32,
    end: u32,
    mate: u32,
}

impl Token {
    pub fn span(self) -> Span {
        Span::new(self.start as usize, self.end as usize)
    }

    /// The index of the other bracket of the pair.
    pub fn mate(self) -> usize {
        self.mate as usize
    }

    pub fn is_text(self) -> bool {
        self.kind == TokenKind::Text
    }

    /// Whether it is this bracket or punctuation.
    pub fn is(self, byte: u8) -> bool {
        self.byte == byte && !matches!(self.kind, TokenKind::Word | TokenKind::Text)
    }
}

pub struct Lexed<'a> {
    pub bytes: &'a [u8],
    pub tokens: Vec<Token>,
    pub comments: Vec<Span>,
    /// Every string, comment and bracket was closed. Otherwise the tokens stop where that failed.
    pub balanced: bool,
    /// The most brackets that were open at once.
    pub depth: usize,
    /// How many tokens of code lie inside `Text` tokens, as in the fields of an f-string.
    pub(super) embedded: usize,
    pub(super) at: usize,
    pub(super) open: Vec<u32>,
    pub(super) at_line_start: bool,
}

pub fn lex(dialect: Dialect, text: &str) -> Lexed<'_> {
    let mut lexed = Lexed {
        bytes: text.as_bytes(),
        tokens: Vec::with_capacity(text.len() / 6),
        comments: Vec::new(),
        balanced: false,
        depth: 0,
        embedded: 0,
        at: 0,
        open: Vec::new(),
        at_line_start: true,
    };
    if text.starts_with("#!") && !text.starts_with("#![") {
        lexed.line_comment();
    }
    let finished = super::frontend(dialect).lex(&mut lexed);
    lexed.balanced = finished.is_some() && lexed.open.is_empty();
    lexed
}

impl<'a> Lexed<'a> {
    pub fn token_at(&self, offset: usize) -> Option<usize> {
        let index = self.tokens.partition_point(|token| token.end as usize <= offset);
        self.tokens.get(index).filter(|token| token.span().holds(offset)).map(|_| index)
    }

    /// From the start of one token to the end of another.
    pub fn span(&self, first: usize, last: usize) -> Span {
        self.tokens[first].span().to(self.tokens[last].span())
    }

    pub fn comment_at(&self, offset: usize) -> Option<Span> {
        let index = self.comments.partition_point(|comment| comment.end <= offset);
        self.comments.get(index).copied().filter(|comment| comment.holds(offset))
    }

    /// The needles outside comments, and the comments that hold the others.
    pub fn sort_needles(&self, needles: &[usize]) -> (Vec<usize>, Vec<Span>) {
        let (mut in_code, mut comments) = (Vec::new(), Vec::new());
        for &needle in needles {
            match self.comment_at(needle) {
                Some(comment) => comments.push(comment),
                None => in_code.push(needle),
            }
        }
        comments.dedup();
        (in_code, comments)
    }

    /// About how many tokens a parser would make, which is what its memory grows with. A string is
    /// one, and one more for each escape. Where lexing failed, all the rest is taken for code.
    pub fn parser_tokens(&self) -> usize {
        let (lexed, rest) = self.bytes.split_at(self.at.min(self.bytes.len()));
        let runs = rest.chunk_by(|&a, &b| is_word_byte(a) && is_word_byte(b));
        self.tokens.len()
            + self.embedded
            + self.comments.len()
            + memchr::memchr_iter(b'\\', lexed).count()
            + runs.filter(|run| !run[0].is_ascii_whitespace()).count()
    }

    /// Every word, with its offset.
    pub fn words(&self) -> impl Iterator<Item = (usize, &'a [u8])> {
        let words = self.tokens.iter().filter(|token| token.kind == TokenKind::Word);
        words.map(|token| {
            (token.start as usize, &self.bytes[token.start as usize..token.end as usize])
        })
    }

    /// The text of a word; empty for any other token, and past either end.
    pub fn word(&self, index: usize) -> &'a [u8] {
        let word = self.tokens.get(index).filter(|token| token.kind == TokenKind::Word);
        word.map_or(&[], |token| &self.bytes[token.start as usize..token.end as usize])
    }

    /// Whether the token at `index` is this bracket or punctuation.
    pub fn is(&self, index: usize, byte: u8) -> bool {
        self.tokens.get(index).is_some_and(|token| token.is(byte))
    }

    pub(super) fn peek(&self, ahead: usize) -> u8 {
        self.bytes.get(self.at + ahead).copied().unwrap_or(0)
    }

    /// Skips white space and returns the next byte.
    #[inline(always)]
    pub(super) fn next_byte(&mut self) -> Option<u8> {
        let mut at = self.at;
        loop {
            let byte = self.bytes.get(at).copied();
            match byte {
                Some(b' ') => {}
                Some(b'\n') => {
                    self.at_line_start = true;
                    while self.bytes[at + 1..].starts_with(b"    ") {
                        at += 4;
                    }
                }
                Some(b'\t' | b'\r' | 0x0B | 0x0C) => {}
                _ => {
                    self.at = at;
                    return byte;
                }
            }
            at += 1;
        }
    }

    /// Takes the bytes up to `end` as one token.
    #[inline(always)]
    pub(super) fn push(&mut self, kind: TokenKind, end: usize) {
        let (byte, starts_line) = (self.peek(0), std::mem::take(&mut self.at_line_start));
        self.tokens.push(Token {
            kind,
            byte,
            starts_line,
            start: self.at as u32,
            end: end as u32,
            mate: 0,
        });
        self.at = end;
    }

    pub(super) fn word_end(&self, from: usize) -> usize {
        let rest = &self.bytes[from..];
        from + rest.iter().position(|&byte| !IN_WORD[usize::from(byte)]).unwrap_or(rest.len())
    }

    pub(super) fn open(&mut self, length: usize) {
        self.open.push(self.tokens.len() as u32);
        self.depth = self.depth.max(self.open.len());
        self.push(TokenKind::Open, self.at + length);
    }

    /// Closes the innermost bracket, which must have opened with one of `openers`, and returns the
    /// byte that did.
    pub(super) fn close(&mut self, openers: &[u8]) -> Option<u8> {
        let (opener, index) = (self.open.pop()?, self.tokens.len());
        let byte = Some(self.tokens[opener as usize].byte).filter(|byte| openers.contains(byte))?;
        self.push(TokenKind::Close, self.at + 1);
        self.tokens[index].mate = opener;
        self.tokens[opener as usize].mate = index as u32;
        Some(byte)
    }

    /// Takes a word, a bracket or punctuation.
    #[inline(always)]
    pub(super) fn plain(&mut self, byte: u8) -> Option<()> {
        match byte {
            _ if IN_WORD[usize::from(byte)] => {
                self.push(TokenKind::Word, self.word_end(self.at + 1))
            }
            b'(' | b'[' | b'{' => self.open(1),
            b')' => _ = self.close(b"(")?,
            b']' => _ = self.close(b"[")?,
            b'}' => _ = self.close(b"{")?,
            _ => self.push(TokenKind::Punctuation, self.at + 1),
        }
        Some(())
    }

    pub(super) fn comment(&mut self, end: usize) {
        self.at_line_start |= memchr::memchr(b'\n', &self.bytes[self.at..end]).is_some();
        self.comments.push(Span::new(self.at, end));
        self.at = end;
    }

    pub(super) fn line_comment(&mut self) {
        self.comment(
            memchr::memchr(b'\n', &self.bytes[self.at..])
                .map_or(self.bytes.len(), |end| self.at + end),
        );
    }

    /// The end of a string whose content starts at `from`. `stop` is a byte that it may not hold.
    pub(super) fn quoted_end(&self, mut from: usize, quote: u8, stop: u8) -> Option<usize> {
        loop {
            from += memchr::memchr3(quote, b'\\', stop, self.bytes.get(from..)?)?;
            match self.bytes[from] {
                b'\\' => from += self.escape_len(from),
                byte => return (byte == quote).then_some(from + 1),
            }
        }
    }

    pub(super) fn escape_len(&self, at: usize) -> usize {
        2 + usize::from(self.bytes[at..].starts_with(b"\\\r\n"))
    }
}
