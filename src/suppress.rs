//! Suppression comments: `tmplint: allow(rule) -- reason`.

use crate::error::suggest;
use crate::finding::Rule;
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
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BadSuppression {
    pub line: usize,
    pub cause: String,
    pub remedy: String,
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
                let lead = Span::new(whole_line.start.max(comment.start), at).of(lines.text).trim_end();
                let directive = Span::new(at + MARKER.len(), whole_line.end.min(comment.end)).of(lines.text).trim();
                // Prose can mention a suppression without being one.
                let is_directive = (lead.is_empty() || lead.ends_with(['/', '#', '*']))
                    && !lead.chars().rev().take(200).any(|c| c == '`');
                if is_directive && directive.starts_with("allow") {
                    let around = [Span::new(whole_line.start, comment.start), Span::new(comment.end, whole_line.end)];
                    let alone = around.iter().all(|side| matches!(side.of(lines.text).trim(), "" | "{" | "}"));
                    found.add(directive.trim_end_matches("*/"), line, alone);
                }
            }
        }
        found
    }

    fn add(&mut self, directive: &str, line: usize, alone: bool) {
        let mut bad = |cause: String, remedy: String| self.bad.push(BadSuppression { line, cause, remedy });
        let form = format!("write it as `{MARKER} allow(raw-mint) -- why this one must stay`");
        let parts = directive.split_once('(').and_then(|(verb, rest)| Some((verb.trim(), rest.split_once(')')?)));
        let Some((verb @ ("allow" | "allow-file"), (names, rest))) = parts else {
            return bad("this suppression is malformed".into(), form);
        };
        let mut rules = Vec::new();
        for name in names.split(',').map(str::trim) {
            match Rule::named(name) {
                Some(rule) => rules.push(rule),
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
            return bad("this suppression gives no reason".into(), form);
        }
        let whole_file = verb == "allow-file";
        self.valid.extend(rules.into_iter().map(|rule| Suppression {
            rule,
            whole_file,
            reason: reason.to_owned(),
            line,
            alone,
        }));
    }

    /// Says for each site (its rule, first and last line) whether it is suppressed, and reports what suppressed nothing.
    pub fn apply(&mut self, sites: &[(Rule, usize, usize)]) -> Vec<bool> {
        let mut used = vec![false; self.valid.len()];
        let mut of_file: FxHashMap<Rule, Vec<usize>> = FxHashMap::default();
        for (index, suppression) in self.valid.iter().enumerate().filter(|(_, suppression)| suppression.whole_file) {
            of_file.entry(suppression.rule).or_default().push(index);
        }
        let suppresses = |&(rule, first, last): &(Rule, usize, usize)| {
            let near = self.valid.partition_point(|suppression| suppression.line + 1 < first)
                ..self.valid.partition_point(|suppression| suppression.line <= last);
            let fits = |&index: &usize| {
                let suppression = &self.valid[index];
                suppression.rule == rule && !suppression.whole_file && (suppression.line >= first || suppression.alone)
            };
            let fitting = near.filter(fits).chain(of_file.get(&rule).into_iter().flatten().copied().take(8));
            fitting.map(|index| used[index] = true).count() > 0
        };
        let suppressed = sites.iter().map(suppresses).collect();
        for (suppression, _) in self.valid.iter().zip(used).filter(|(_, used)| !used) {
            let cause = format!("this suppression has no `{}` finding to suppress", suppression.rule.name());
            let remedy = "remove it, or put it on a line of the finding or alone on the line above".into();
            self.bad.push(BadSuppression { line: suppression.line, cause, remedy });
        }
        self.bad.sort_by_key(|bad| bad.line);
        suppressed
    }
}
