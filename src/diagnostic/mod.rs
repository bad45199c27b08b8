//! What tmplint reports: rules, verdicts and findings.

mod cure;
mod name;
mod note;
mod rule;
mod snippet;

pub use cure::{Cure, Edit, Fix, Safety};
pub use name::{NamePattern, RandomPart};
pub use note::{Note, NoteKind};
pub use rule::{Rule, Verdict};
pub use snippet::Excerpt;

use crate::source::{Family, Lines, Position, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a finding is known by in the baseline. It holds no line number and no verdict.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity {
    pub path: String,
    pub rule: Rule,
    pub scope: String,
    pub what: String,
}

impl Identity {
    /// The API or function that its `what` starts with.
    pub fn callee(&self) -> &str {
        self.what.split(' ').next().unwrap_or_default()
    }
}

impl std::fmt::Display for Identity {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} `{}`", self.rule.name(), self.what)?;
        if self.scope.is_empty() { Ok(()) } else { write!(f, " in `{}`", self.scope) }
    }
}

/// Whether code runs only in tests, or is shipped.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Context {
    Test,
    Source,
}

impl Context {
    pub const ALL: [Self; 2] = [Self::Test, Self::Source];
}

/// The places that a site's path is handed back to, through any number of wrappers. All are counted
/// only by `Scanner::counting_callers`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Callers {
    pub in_tests: usize,
    pub leaking: usize,
    /// The removal is arranged whatever they do.
    pub have_nothing_to_remove: bool,
}

/// A site that would be a finding, but for the configuration.
#[derive(Debug, Clone)]
pub struct Muted {
    pub identity: Identity,
    pub context: Context,
    pub verdict: Verdict,
    pub by: MutedBy,
    pub callers: Callers,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MutedBy {
    Helper,
    Rules,
    Allow,
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub identity: Identity,
    pub context: Context,
    pub family: Family,
    /// Bytes of the decoded text, which has no byte order mark.
    pub span: Span,
    pub start: Position,
    pub end: Position,
    pub message: String,
    pub verdict: Verdict,
    pub callers: Callers,
    pub excerpt: Excerpt,
    /// Why the verdict is what it is, where a place in the project shows it.
    pub evidence: Option<Evidence>,
    /// Filled in on request, by `cure::Fixer`.
    pub fix: Option<Fix>,
}

#[derive(Debug, Clone)]
pub struct Evidence {
    pub label: &'static str,
    /// From the project root. It need not be the finding's file.
    pub path: String,
    pub start: Position,
    pub end: Position,
    /// The place within `excerpt` or, if there is none, within the finding's own.
    pub marked: Span,
    pub excerpt: Option<Excerpt>,
}

impl Evidence {
    /// A place in any file, with an excerpt of its own.
    pub fn new(label: &'static str, path: &str, lines: &Lines, span: Span) -> Self {
        let excerpt = Excerpt::new(lines, span, None);
        let (start, end) = (lines.position(span.start), lines.position(span.end));
        Self {
            label,
            path: path.to_owned(),
            start,
            end,
            marked: excerpt.span,
            excerpt: Some(excerpt),
        }
    }
}

/// A file that may hold a finding, and was not checked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unchecked {
    pub path: String,
    pub line: Option<usize>,
    pub cause: String,
    pub remedy: &'static str,
}
