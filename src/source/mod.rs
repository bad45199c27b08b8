//! Source text: its language, its decoding, and positions in it.

mod decode;
mod lines;

pub use decode::{decode, is_not_source, is_undecoded, normalize, with_saved_comments};
pub use lines::{Lines, Position};

use serde::{Deserialize, Serialize};
use std::path::Path;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    JavaScript,
    TypeScript,
    Python,
    Rust,
}

impl Language {
    pub const ALL: [Self; 4] = [Self::JavaScript, Self::TypeScript, Self::Python, Self::Rust];

    pub fn name(self) -> &'static str {
        match self {
            Self::JavaScript => "javascript",
            Self::TypeScript => "typescript",
            Self::Python => "python",
            Self::Rust => "rust",
        }
    }
}

/// A language, as far as it needs a grammar of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Dialect {
    JavaScript,
    TypeScript,
    Tsx,
    Python,
    Rust,
}

impl Dialect {
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "js" | "mjs" | "cjs" | "jsx" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "py" | "pyi" => Self::Python,
            "rs" => Self::Rust,
            _ => return None,
        })
    }

    /// By the interpreter in a script's `#!` line.
    pub fn of_shebang(text: &str) -> Option<Self> {
        let words = text.strip_prefix("#!")?.split(['\r', '\n']).next()?.split_whitespace();
        let mut programs = words.filter(|word| !word.starts_with('-') && !word.contains('='));
        let name = |word| Path::new(word).file_name()?.to_str().filter(|&name| name != "env");
        Some(match programs.find_map(name)?.split(|c: char| !c.is_alphabetic()).next()? {
            "python" | "pythonw" | "pypy" | "uv" => Self::Python,
            "node" | "nodejs" => Self::JavaScript,
            "bun" | "deno" | "tsx" => Self::TypeScript,
            _ => return None,
        })
    }

    pub fn language(self) -> Language {
        match self {
            Self::JavaScript => Language::JavaScript,
            Self::TypeScript | Self::Tsx => Language::TypeScript,
            Self::Python => Language::Python,
            Self::Rust => Language::Rust,
        }
    }

    pub fn family(self) -> Family {
        match self {
            Self::JavaScript | Self::TypeScript | Self::Tsx => Family::JavaScript,
            Self::Python => Family::Python,
            Self::Rust => Family::Rust,
        }
    }
}

/// Whether a file has no extension, so that only its first line can tell its language.
pub fn is_bare_name(path: &str) -> bool {
    Path::new(path).extension().is_none() && Dialect::of(path).is_none()
}

/// Languages that share a runtime, and so a catalogue and a helper.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    JavaScript,
    Python,
    Rust,
}

impl Family {
    pub const ALL: [Self; 3] = [Self::JavaScript, Self::Python, Self::Rust];
}

/// A range of bytes in one file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub const EVERYTHING: Self = Self { start: 0, end: usize::MAX };

    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn to(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn holds(self, offset: usize) -> bool {
        self.start <= offset && offset < self.end
    }

    pub fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn of(self, text: &str) -> &str {
        text.get(self.start..self.end).unwrap_or_default()
    }
}

impl From<std::ops::Range<usize>> for Span {
    fn from(range: std::ops::Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}

/// Whether a byte can be part of an identifier in any of the languages.
pub const fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

/// The offsets at which `word` stands as a whole word.
pub fn find_word<'a>(text: &'a [u8], word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let joins = |byte: Option<&u8>| byte.is_some_and(|&byte| byte.is_ascii() && is_word_byte(byte));
    memchr::memmem::find_iter(text, word.as_bytes())
        .filter(move |&at| !joins(text[..at].last()) && !joins(text.get(at + word.len())))
}
