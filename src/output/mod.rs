//! Renders results. Each format owns its escaping: users' text stays text in all of them.

pub mod escape;
mod github;
mod gitlab;
mod json;
mod markdown;
pub mod report;
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub mod run_report;
mod sarif;
pub mod statistics;
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub mod swept;
pub mod text;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod traced_lines;

pub use json::to_json;

use crate::diagnostic::{Finding, Identity, Note, Verdict};
use crate::source::Language;
use crate::words::{count_of, grouped};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each new finding with its source, for people
    Text,
    /// One line for each
    Concise,
    /// Grandfathered findings too, for programs
    Json,
    /// Workflow commands that annotate lines in GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// A GitLab Code Quality report
    Gitlab,
    /// The whole list and the baseline's progress, for a job summary or a comment
    Markdown,
}

pub struct Shown<'a> {
    pub finding: &'a Finding,
    pub is_new: bool,
    /// The earlier verdict of a finding that is new because it got worse.
    pub was: Option<Verdict>,
}

/// How paths and advice depend on the project.
pub trait Context {
    /// For a person at a terminal.
    fn shown(&self, path: &str) -> String;
    /// From the top of the checkout.
    fn in_repository(&self, path: &str) -> String;
    /// What to write instead of a finding.
    fn advice(&self, finding: &Finding) -> String;

    /// One line that says what is wrong, how bad it is and what to do.
    fn sentence(&self, finding: &Finding) -> String {
        format!(
            "{} ({}: {}); {}",
            finding.message,
            finding.verdict.name(),
            finding.verdict.meaning(),
            self.advice(finding)
        )
    }
}

pub struct Results<'a> {
    pub context: &'a dyn Context,
    pub files: [(Language, usize); 4],
    /// The files less the unchecked ones.
    pub checked: usize,
    pub findings: Vec<Shown<'a>>,
    pub stale: Vec<&'a Identity>,
    /// Sorted by kind.
    pub notes: Vec<Note>,
    /// The size of the baseline, and its size at the base.
    pub entries: usize,
    pub entries_at_base: Option<usize>,
}

impl Results<'_> {
    fn new_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|shown| shown.is_new).map(|shown| shown.finding)
    }

    /// Each new finding with a text that tells it from all others, and holds no line number.
    fn fingerprinted(&self) -> impl Iterator<Item = (&Finding, String)> {
        let mut seen = rustc_hash::FxHashMap::default();
        self.findings.iter().filter_map(move |Shown { finding, is_new, .. }| {
            let Identity { path, rule, scope, what } = &finding.identity;
            let occurrence =
                *seen.entry(&finding.identity).and_modify(|count| *count += 1).or_insert(1);
            is_new.then(|| {
                (*finding, fingerprint(&[rule.name(), path, scope, what, &occurrence.to_string()]))
            })
        })
    }

    fn fingerprinted_notes(&self) -> impl Iterator<Item = (&Note, String)> {
        let mut seen = rustc_hash::FxHashMap::default();
        self.notes.iter().map(move |note| {
            let occurrence = *seen
                .entry((&note.path, &note.message))
                .and_modify(|count| *count += 1)
                .or_insert(1);
            (
                note,
                fingerprint(&[
                    note.kind.code(),
                    &note.path,
                    &note.message,
                    &occurrence.to_string(),
                ]),
            )
        })
    }

    /// `path:line`, from the top of the checkout.
    fn place(&self, path: &str, line: Option<usize>) -> String {
        self.context.in_repository(path) + &line.map(|line| format!(":{line}")).unwrap_or_default()
    }

    pub fn status(&self) -> u8 {
        self.notes
            .iter()
            .map(|note| note.kind.status())
            .chain(self.new_findings().map(|_| 1))
            .max()
            .unwrap_or(0)
    }

    pub fn summary(&self) -> String {
        use crate::diagnostic::NoteKind::{
            BadSuppression, Growth, Stale, StaleWarning, Unchecked, Vacuous,
        };
        let notes =
            |kinds: &[_]| self.notes.iter().filter(|note| kinds.contains(&note.kind)).count();
        let new = self.new_findings().count();
        let mut parts = vec![
            count_of(new, "new finding"),
            format!("{} grandfathered", grouped(self.findings.len() - new)),
        ];
        let others = [
            (notes(&[Stale, StaleWarning]), "stale entry"),
            (notes(&[BadSuppression]), "bad suppression"),
            (notes(&[Growth]), "weakening change"),
            (notes(&[Unchecked]), "unchecked file"),
            (notes(&[Vacuous]), "tripped guard"),
        ];
        parts.extend(
            others
                .into_iter()
                .filter(|&(count, _)| count > 0)
                .map(|(count, noun)| count_of(count, noun)),
        );
        format!("Checked {}: {}.", count_of(self.checked, "file"), parts.join(", "))
    }

    pub fn render(&self, format: Format, color: bool) -> String {
        match format {
            Format::Text => text::full(self, color) + &self.summary() + "\n",
            Format::Concise => text::concise(self),
            Format::Json => json::render(self),
            Format::Github => github::render(self),
            Format::Sarif => sarif::render(self),
            Format::Gitlab => gitlab::render(self),
            Format::Markdown => markdown::render(self),
        }
    }
}

/// 128-bit FNV-1a. Code hosts compare fingerprints between runs, so the function must never change.
fn fingerprint(parts: &[&str]) -> String {
    let bytes = parts.iter().flat_map(|part| part.bytes().chain([0xFF]));
    let hash = bytes.fold(0x6c62_272e_07bb_0142_62b8_2175_6295_c58d_u128, |hash, byte| {
        (hash ^ u128::from(byte)).wrapping_mul((1 << 88) + 0x13b)
    });
    format!("{hash:032x}")
}
