//! Suppression comments: `tmplint: allow(rule) -- reason`.

use crate::diagnostic::{Excerpt, Note, NoteKind, Rule};
use crate::error::suggest;
use crate::source::{Lines, Span};
use rustc_hash::FxHashMap;

/// The word that makes a comment a needle.
pub const MARKER: &str = "tmplint:";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Suppression {
    pub rule: Rule,
    pub whole_file: bool,
    pub reason: String,
    pub line: usize,
    /// Nothing else is on its line, so it is about the next one.
    alone: bool,
    excerpt: Excerpt,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BadSuppression {
    pub line: usize,
    cause: String,
    remedy: String,
    excerpt: Excerpt,
}

impl BadSuppression {
    pub fn note(&self, path: &str) -> Note {
        let note =
            Note::new(NoteKind::BadSuppression, path, &self.cause, &self.remedy).at(self.line);
        Note { excerpt: Some(self.excerpt.clone()), ..note }
    }
}

/// Whether the text before the marker opens a comment, as opposed to being prose that mentions a suppression.
fn opens_comment(lead: &str) -> bool {
    let is_quoted = lead.chars().rev().take(200).filter(|&c| c == '`').count() % 2 == 1;
    !is_quoted && (lead.is_empty() || lead.trim_end_matches('!').ends_with(['/', '#', '*']))
}

/// Whether the text after the marker is meant as a suppression, well formed or not.
fn is_attempt(directive: &str) -> bool {
    let rest =
        directive.trim_start_matches(|c: char| c.is_ascii_alphabetic() || matches!(c, '-' | '_'));
    let verb = &directive[..directive.len() - rest.len()];
    let arguments = rest.strip_prefix(['(', '[', '=']);
    matches!(verb, "allow" | "allow-file")
        || arguments.is_some_and(|arguments| {
            verb.starts_with("allow")
                || Rule::ALL.iter().any(|rule| arguments.starts_with(rule.name()))
        })
}

#[derive(Debug, Clone, Default)]
pub struct Suppressions {
    pub valid: Vec<Suppression>,
    pub bad: Vec<BadSuppression>,
}

impl Suppressions {
    pub fn parse(lines: &Lines, comments: &[Span]) -> Self {
        let mut found = Self::default();
        for &comment in comments {
            for (at, _) in comment.of(lines.text).match_indices(MARKER) {
                let at = comment.start + at;
                let line = lines.line_of(at);
                let whole_line = lines.span_of(line);
                let lead =
                    Span::new(whole_line.start.max(comment.start), at).of(lines.text).trim_end();
                let rest = Span::new(at, whole_line.end.min(comment.end)).of(lines.text);
                let written = rest.trim_end().trim_end_matches("*/").trim_end();
                let directive = written[MARKER.len()..].trim_start();
                if opens_comment(lead) && is_attempt(directive) {
                    let around = [
                        Span::new(whole_line.start, comment.start),
                        Span::new(comment.end, whole_line.end),
                    ];
                    // JSX has its comments in braces.
                    let alone = matches!(
                        around.map(|side| side.of(lines.text).trim()),
                        ["", ""] | ["{", "}"]
                    );
                    found.add(
                        directive,
                        line,
                        alone,
                        Excerpt::new(lines, Span::new(at, at + written.len()), None),
                    );
                }
            }
        }
        found
    }

    fn add(&mut self, directive: &str, line: usize, alone: bool, excerpt: Excerpt) {
        let mut bad = |cause: String, remedy: String| {
            self.bad.push(BadSuppression { line, cause, remedy, excerpt: excerpt.clone() })
        };
        let form = format!("write it as `{MARKER} allow(raw-mint) -- why this one must stay`");
        let parts = directive
            .split_once('(')
            .and_then(|(verb, rest)| Some((verb.trim(), rest.split_once(')')?)));
        let Some((verb @ ("allow" | "allow-file"), (names, rest))) = parts else {
            return bad("this suppression is malformed".into(), form);
        };
        let mut rules = Vec::new();
        for name in names.trim_end().trim_end_matches(',').split(',').map(str::trim) {
            match Rule::named(name) {
                Some(rule) => rules.push(rule),
                None if name.is_empty() => {
                    return bad("this suppression names no rule".into(), form);
                }
                None => {
                    return bad(
                        format!("this suppression names an unknown rule, `{name}`"),
                        suggest(name, Rule::ALL.map(Rule::name)),
                    );
                }
            }
        }
        let reason = rest.trim().strip_prefix("--").unwrap_or_default().trim();
        if reason.is_empty() {
            let form = format!("write it as `{MARKER} {verb}({names}) -- why this one must stay`");
            return bad("this suppression gives no reason".into(), form);
        }
        let whole_file = verb == "allow-file";
        self.valid.extend(rules.into_iter().map(|rule| Suppression {
            rule,
            whole_file,
            reason: reason.to_owned(),
            line,
            alone,
            excerpt: excerpt.clone(),
        }));
    }

    /// Says for each site (its rule, first and last line) whether it is suppressed, and reports what suppressed nothing.
    pub fn apply(&mut self, sites: &[(Rule, usize, usize)]) -> Vec<bool> {
        let mut used = vec![false; self.valid.len()];
        let mut of_file: FxHashMap<Rule, Vec<usize>> = FxHashMap::default();
        for (index, suppression) in
            self.valid.iter().enumerate().filter(|(_, suppression)| suppression.whole_file)
        {
            of_file.entry(suppression.rule).or_default().push(index);
        }
        let suppresses = |&(rule, first, last): &(Rule, usize, usize)| {
            let near = self.valid.partition_point(|suppression| suppression.line + 1 < first)
                ..self.valid.partition_point(|suppression| suppression.line <= last);
            let fits = |&index: &usize| {
                let suppression = &self.valid[index];
                suppression.rule == rule
                    && !suppression.whole_file
                    && (suppression.line >= first || suppression.alone)
            };
            let fitting =
                near.filter(fits).chain(of_file.get(&rule).into_iter().flatten().copied().take(8));
            fitting.map(|index| used[index] = true).count() > 0
        };
        let suppressed = sites.iter().map(suppresses).collect();
        for (suppression, _) in self.valid.iter().zip(used).filter(|(_, used)| !used) {
            let cause = format!(
                "this suppression has no `{}` finding to suppress",
                suppression.rule.name()
            );
            let remedy = match suppression.whole_file {
                true => "remove it",
                false => "remove it, or put it on a line of the finding or alone on the line above",
            };
            let Suppression { line, excerpt, .. } = suppression;
            self.bad.push(BadSuppression {
                line: *line,
                cause,
                remedy: remedy.into(),
                excerpt: excerpt.clone(),
            });
        }
        self.bad.sort_by_key(|bad| bad.line);
        suppressed
    }
}
