//! What tmplint reports: rules, verdicts and findings.

mod name;
mod note;
mod rule;
mod snippet;

pub use name::{NamePattern, RandomPart};
pub use note::{Note, NoteKind};
pub use rule::{Rule, Verdict};
pub use snippet::Excerpt;

use crate::source::{Family, Position, Span};

/// What a finding is known by in the baseline. It holds no line number and no verdict.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity {
    pub path: String,
    pub rule: Rule,
    pub scope: String,
    pub what: String,
}

impl std::fmt::Display for Identity {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} `{}`", self.rule.name(), self.what)?;
        if self.scope.is_empty() { Ok(()) } else { write!(f, " in `{}`", self.scope) }
    }
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub identity: Identity,
    pub family: Family,
    pub start: Position,
    pub end: Position,
    pub message: String,
    pub verdict: Verdict,
    pub excerpt: Excerpt,
    /// Why the verdict is what it is, where a place in the file shows it.
    pub evidence: Option<Evidence>,
}

#[derive(Debug, Clone)]
pub struct Evidence {
    pub label: &'static str,
    /// In the finding's own excerpt, unless it is too far away and has its own.
    pub span: Span,
    pub excerpt: Option<Excerpt>,
}

/// A file that may hold a finding, and was not checked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unchecked {
    pub path: String,
    pub line: Option<usize>,
    pub cause: String,
    pub remedy: &'static str,
}

/// A replacement of a file's bytes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    /// `None` when two edits overlap.
    pub fn apply(text: &str, mut edits: Vec<Self>) -> Option<String> {
        edits.sort_by_key(|edit| edit.span);
        let mut edited = String::with_capacity(text.len());
        let mut done = 0;
        for edit in edits {
            edited += text.get(done..edit.span.start)?;
            edited += &edit.text;
            done = edit.span.end;
        }
        Some(edited + text.get(done..)?)
    }
}
