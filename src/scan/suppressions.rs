//! Suppression comments: `tmplint: allow(rule) -- reason`.

use super::attachment::Layout;
use crate::diagnostic::{Excerpt, Note, NoteKind, Rule};
use crate::error::suggest;
use crate::source::{Dialect, Lines, Span};
use rustc_hash::FxHashMap;

/// The word that makes a comment a needle.
pub const MARKER: &str = "tmplint:";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Suppression {
    pub rule: Rule,
    pub whole_file: bool,
    pub reason: String,
    pub line: usize,
    /// Nothing else is on its line, so it is about the code below.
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

/// Whether the text before the marker opens a comment, as opposed to being prose that mentions a
/// suppression.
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

    /// Says for each site whether it is suppressed, and reports what suppressed nothing.
    pub fn apply(&mut self, dialect: Dialect, lines: &Lines, sites: &[(Rule, Span)]) -> Vec<bool> {
        let mut suppressed = vec![false; sites.len()];
        if self.valid.is_empty() {
            return suppressed;
        }
        let layout = Layout::new(dialect, lines);
        let mut in_order: Vec<usize> = (0..sites.len()).collect();
        in_order.sort_by_key(|&index| sites[index]);
        let starting_in = |rule: Rule, span: Span| {
            let [from, to] = [span.start, span.end].map(|offset| {
                in_order.partition_point(|&index| {
                    (sites[index].0, sites[index].1.start) < (rule, offset)
                })
            });
            in_order[from..to].iter().copied()
        };

        // Any line of a finding will do.
        let mut used = vec![false; self.valid.len()];
        for (&(rule, span), suppressed) in sites.iter().zip(&mut suppressed) {
            let [first, last] =
                [span.start, span.end.saturating_sub(1)].map(|at| lines.line_of(at));
            let from = self.valid.partition_point(|each| each.line < first);
            let within = self.valid[from..].iter().take_while(|each| each.line <= last);
            for (suppression, used) in within.zip(&mut used[from..]) {
                if suppression.rule == rule {
                    (*used, *suppressed) = (true, true);
                }
            }
        }

        // Stacked comments share a target, which is worked out once.
        let mut targets = FxHashMap::default();
        let mut below = 0;
        for (suppression, used) in self.valid.iter().zip(&mut used) {
            let &Suppression { rule, whole_file, line, alone, .. } = suppression;
            if alone && line >= below {
                below = layout.line_below(line);
            }
            let target = (!whole_file).then_some(if alone { below } else { line });
            *used |= *targets.entry((rule, target, alone)).or_insert_with(|| {
                let attached = target.map(|line| layout.attached(line, !alone));
                let span = attached.as_ref().map_or(Span::EVERYTHING, |attached| attached.wrapped);
                let is_covered = |&index: &usize| {
                    attached.as_ref().is_none_or(|it| layout.covers(it, sites[index].1.start))
                };
                let covered = starting_in(rule, span).filter(is_covered);
                covered.map(|index| suppressed[index] = true).count() > 0
            });
        }

        for (suppression, _) in self.valid.iter().zip(used).filter(|(_, used)| !used) {
            let cause = format!(
                "this suppression has no `{}` finding to suppress",
                suppression.rule.name()
            );
            let remedy = match suppression.whole_file {
                true => "remove it",
                false => {
                    "remove it, or put it on a line of the finding or alone above its statement"
                }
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
