//! The front ends: each parses its language and lowers it to the tree in `ir`.

pub mod edit;
#[cfg(test)]
mod examples;
mod grammar;
pub mod interpolation;
mod javascript;
mod layout;
pub mod lexer;
mod lowering;
mod python;
mod resolver;
mod reuse;
mod rust;
pub mod split;
pub mod unescape;

pub use grammar::use_fast_allocator;
pub use resolver::Resolver;
pub use reuse::LastRound;
pub use rust::edit::{Code, Outline};

use crate::ir::Tree;
use crate::limits;
use crate::source::{Dialect, Span, is_word_byte};
use crate::workspace::files::Files;
use lexer::Lexed;
use split::Statement;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// All that the rest of tmplint needs from a language.
pub trait Frontend: Sync {
    /// Takes tokens until the text ends. `None` at a string, comment or bracket that is not closed.
    fn lex(&self, lexed: &mut Lexed) -> Option<()>;

    /// Parses and lowers a text, and accounts for each needle in it.
    fn lower(
        &self,
        text: &str,
        needles: &[usize],
        last: Option<&mut LastRound>,
    ) -> Result<Parsed, Failure>;

    /// The statements of a balanced file, outer before inner, in source order.
    fn split(&self, lexed: &Lexed) -> Option<Vec<Statement>>;

    /// Whether the word at the token `name` may be declared or assigned there. In doubt, it is.
    fn may_bind(&self, lexed: &Lexed, name: usize, statement: &Statement) -> bool;

    /// How its imports are resolved in a project.
    fn modules(&self, layout: Arc<layout::Layout>) -> Box<dyn resolver::Modules>;

    /// Its tree-sitter grammar, if it is parsed with one.
    fn grammar(&self) -> Option<&grammar::Grammar>;

    /// How `fix` edits its statements and imports, if it has a grammar.
    fn syntax(&self) -> Option<&'static dyn edit::Syntax> {
        None
    }

    /// Takes out the imported names that `unused` declare, in a language that has no `syntax`.
    fn remove_imports(&self, _text: &str, _unused: &[Span]) -> Vec<crate::diagnostic::Edit> {
        Vec::new()
    }

    /// Patterns, as in .gitignore, for the files that its ecosystem takes for tests.
    fn test_files(&self) -> &'static [&'static str];

    /// The parts of any other file that are compiled only for tests, in order.
    fn test_code(&self, _text: &str) -> Vec<Span> {
        Vec::new()
    }

    /// The files and folders that a file in `folder` takes in only for tests.
    fn test_modules(&self, _files: &Files, _folder: &str) -> Vec<String> {
        Vec::new()
    }

    /// What starts a comment that runs to the end of its line.
    fn line_comment(&self) -> &'static str {
        "//"
    }

    /// Whether the project says that a file must run where the language's usual self-cleaning form
    /// does not exist yet.
    fn lacks_self_cleaning_form(&self, _files: &Files, _path: &str) -> bool {
        false
    }

    /// A sample with a marked line for every rule, and then their clean twins.
    fn control(&self) -> &'static str;
}

pub fn frontend(dialect: Dialect) -> &'static dyn Frontend {
    match dialect {
        Dialect::JavaScript => &javascript::JAVASCRIPT,
        Dialect::TypeScript => &javascript::TYPESCRIPT,
        Dialect::Tsx => &javascript::TSX,
        Dialect::Python => &python::Python,
        Dialect::Rust => &rust::Rust,
    }
}

pub struct Parsed {
    pub tree: Tree,
    /// The needles that lie in code or strings.
    pub needles: Vec<usize>,
    /// The comments that hold a needle.
    pub comments: Vec<Span>,
    /// The parser met nothing that it did not understand.
    pub flawless: bool,
    _turn: Option<MutexGuard<'static, ()>>,
}

/// Why a file could not be lowered. The numbers are offsets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    Syntax(usize),
    Conflict(usize),
    TooDeep,
    TooManyTokens,
    TooSlow,
    /// The grammar or its query does not load.
    Broken,
}

/// Parses `text`, and accounts for each needle: one that the parser did not understand is a
/// failure.
pub fn parse(dialect: Dialect, text: &str, needles: &[usize]) -> Result<Parsed, Failure> {
    parse_after(None, dialect, text, needles)
}

/// The same, for a text that is much like the one before it.
pub fn parse_after(
    last: Option<&mut LastRound>,
    dialect: Dialect,
    text: &str,
    needles: &[usize],
) -> Result<Parsed, Failure> {
    static LARGE_FILE: Mutex<()> = Mutex::new(());
    let is_large = text.len() > limits::TOKENS_IN_PARALLEL;
    let tokens = if is_large { lexer::lex(dialect, text).parser_tokens() } else { 0 };
    if tokens > limits::TOKENS {
        return Err(Failure::TooManyTokens);
    }
    let turn = (tokens > limits::TOKENS_IN_PARALLEL)
        .then(|| LARGE_FILE.lock().unwrap_or_else(PoisonError::into_inner));
    Ok(Parsed { _turn: turn, ..frontend(dialect).lower(text, needles, last)? })
}

/// The names in a file's code, with their offsets. If it does not lex, those in its strings and
/// comments too.
pub fn words<'a>(lexed: &'a Lexed<'a>) -> Box<dyn Iterator<Item = (usize, &'a [u8])> + 'a> {
    if lexed.balanced {
        return Box::new(lexed.words());
    }
    let runs = lexed.bytes.chunk_by(|a, b| is_word_byte(*a) && is_word_byte(*b));
    Box::new(runs.scan(0, |at, run| Some((std::mem::replace(at, *at + run.len()), run))))
}

/// Fails on a merge conflict marker outside strings and comments.
pub fn reject_conflicts(lexed: &Lexed) -> Result<(), Failure> {
    let bytes = lexed.bytes;
    let at_line_start = |&at: &usize| {
        (at == 0 || bytes[at - 1] == b'\n')
            && bytes.get(at + 7).is_none_or(|next| next.is_ascii_whitespace())
    };
    let find =
        |marker: &'static str| memchr::memmem::find_iter(bytes, marker).filter(at_line_start);
    let mut markers: Vec<usize> = find("<<<<<<<").chain(find(">>>>>>>")).collect();
    markers.sort_unstable();
    let quoted = |at: usize| {
        lexed.comment_at(at).is_some()
            || lexed.token_at(at).is_some_and(|i| lexed.tokens[i].is_text())
    };
    markers.into_iter().find(|&at| !quoted(at)).map_or(Ok(()), |at| Err(Failure::Conflict(at)))
}
