//! Finds where tests replace a function or a module. It goes by tokens, so that it can look at
//! many files, and in doubt it finds a patch.

use crate::catalog::{Catalog, WORDS, last_part};
use crate::lang::lexer::{Lexed, TokenKind};
use crate::source::{Span, find_word};

/// What must be the real thing.
#[derive(Debug, Default)]
pub struct Needed<'a> {
    /// The last names of functions and settings.
    pub words: Vec<&'a str>,
    /// Their modules, as the catalogue names them.
    pub modules: Vec<&'a str>,
    /// The module that has imported them by name. A patch of another module's copy leaves its own.
    pub copied_into: Option<&'a str>,
}

impl<'a> Needed<'a> {
    /// For these qualified names.
    pub fn of(names: impl Iterator<Item = &'a String>) -> Self {
        let (modules, words) = names.filter_map(|name| name.rsplit_once('.')).unzip();
        Self { words, modules, copied_into: None }
    }

    /// A quick test that every file with a patch passes.
    pub fn may_be_patched_in(&self, text: &str) -> bool {
        let has = |word: &str| find_word(text.as_bytes(), word).next().is_some();
        self.words.iter().any(|word| has(word)) || WORDS.patchers.iter().any(has)
    }

    pub fn is_patched(&self, catalog: &Catalog, text: &str, lexed: &Lexed, within: Span) -> bool {
        let mut tokens = lexed.tokens.iter().enumerate().filter(|(_, it)| within.covers(it.span()));
        tokens.any(|(index, token)| {
            let written = token.span().of(text);
            let is_assigned = |last: usize| lexed.is(last + 1, b'=') && !lexed.is(last + 2, b'=');
            match token.kind {
                // `os.tmpdir = …`, and `patch.dict(os.environ, TMPDIR=…)`
                TokenKind::Word if self.words.contains(&written) && is_assigned(index) => {
                    lexed.is(index.wrapping_sub(1), b'.') || patcher_around(lexed, index).is_some()
                }
                TokenKind::Text => {
                    let string = written.trim_matches(['"', '\'', '`']);
                    let is_key = lexed.is(index + 1, b']') && is_assigned(index + 1);
                    let patcher = || patcher_around(lexed, index);
                    match self.words.contains(&last_part(string)) {
                        true if self.is_other_copy(string) => false,
                        true => {
                            is_key
                                || patcher().is_some()
                                || string.contains('.') && !string.contains(' ')
                        }
                        false => {
                            self.is_module(catalog, string)
                                && patcher()
                                    .is_some_and(|open| self.replaces_module(text, lexed, open))
                        }
                    }
                }
                _ => false,
            }
        })
    }

    fn is_other_copy(&self, target: &str) -> bool {
        let is_name =
            |it: &str| !it.is_empty() && it.chars().all(|c| c.is_alphanumeric() || c == '_');
        let Some((own, owner)) = self.copied_into.zip(target.rsplit('.').nth(1)) else {
            return false;
        };
        target.split('.').all(is_name) && owner != own && !self.modules.contains(&owner)
    }

    fn is_module(&self, catalog: &Catalog, string: &str) -> bool {
        let module = catalog.module(string);
        self.modules
            .iter()
            .any(|&own| own == module || own == last_part(string) && !string.contains('/'))
    }

    /// A factory that spreads the real module, and names none of the words, leaves them working.
    fn replaces_module(&self, text: &str, lexed: &Lexed, open: usize) -> bool {
        let call = lexed.span(open, lexed.tokens[open].mate()).of(text);
        let is_whole = WORDS.module_patchers.iter().any(|it| it.as_bytes() == lexed.word(open - 1));
        let is_named = |word: &&str| {
            find_word(call.as_bytes(), word)
                .any(|at| !call[..at].ends_with('.') && !call[at + word.len()..].starts_with("()"))
        };
        !is_whole || !call.contains("...") || self.words.iter().any(is_named)
    }
}

/// The opening bracket of the call of a patcher that a token is an argument of, or a key in.
fn patcher_around(lexed: &Lexed, mut index: usize) -> Option<usize> {
    while index > 0 {
        index -= 1;
        match lexed.tokens[index] {
            token if token.kind == TokenKind::Close => index = token.mate().min(index),
            token if token.is(b'(') && lexed.word(index.wrapping_sub(1)) != b"import" => {
                let callee = lexed.word(index.wrapping_sub(1));
                return WORDS
                    .patchers
                    .iter()
                    .any(|it| it.as_bytes() == callee)
                    .then_some(index)
                    .filter(|_| lexed.balanced);
            }
            _ => {}
        }
    }
    None
}
