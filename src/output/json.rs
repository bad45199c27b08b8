//! The JSON format. Fields may be added, never removed or changed.

use super::{Results, Shown, escape};
use crate::diagnostic::{Context, Finding, NoteKind, Rule, Verdict};
use crate::source::Language;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt::Write;

/// Pretty JSON in which no string can issue a runner's command or steer a terminal.
pub fn to_json(value: &impl Serialize) -> String {
    let mut json = serde_json::to_string_pretty(value).unwrap_or_default() + "\n";
    if json.contains("##[") {
        json = json.replace("##[", "#\\u0023[");
    }
    if json.bytes().all(|byte| byte < 0x7F) {
        return json;
    }
    json.chars().fold(String::with_capacity(json.len()), |mut escaped, c| {
        if c != '\n' && escape::is_unsafe(c) {
            _ = write!(escaped, "\\u{:04x}", u32::from(c))
        } else {
            escaped.push(c)
        }
        escaped
    })
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    files: BTreeMap<Language, usize>,
    findings: Vec<JsonFinding<'a>>,
    stale: Vec<Entry<'a>>,
    unchecked: Vec<UncheckedFile<'a>>,
    vacuous: Vec<Message<'a>>,
    bad_suppressions: Vec<Message<'a>>,
    growth: Vec<Message<'a>>,
    notices: Vec<Message<'a>>,
}

#[derive(Serialize)]
pub struct JsonFinding<'a> {
    path: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    rule: Rule,
    verdict: Verdict,
    state: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    was: Option<Verdict>,
    context: Context,
    scope: &'a str,
    what: &'a str,
    message: &'a str,
}

impl<'a> From<&Shown<'a>> for JsonFinding<'a> {
    fn from(shown: &Shown<'a>) -> Self {
        let Finding { identity, start, end, verdict, message, .. } = shown.finding;
        Self {
            path: &identity.path,
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
            rule: identity.rule,
            verdict: *verdict,
            state: if shown.is_new { "new" } else { "grandfathered" },
            was: shown.was,
            context: shown.finding.context,
            scope: &identity.scope,
            what: &identity.what,
            message,
        }
    }
}

#[derive(Serialize)]
struct Entry<'a> {
    path: &'a str,
    rule: Rule,
    scope: &'a str,
    what: &'a str,
}

#[derive(Serialize)]
pub struct UncheckedFile<'a> {
    path: &'a str,
    line: Option<usize>,
    reason: String,
}

#[derive(Serialize)]
struct Message<'a> {
    path: &'a str,
    line: Option<usize>,
    message: String,
}

pub fn unchecked<'a>(results: &'a Results) -> Vec<UncheckedFile<'a>> {
    let notes = results.notes.iter().filter(|note| note.kind == NoteKind::Unchecked);
    notes
        .map(|note| UncheckedFile { path: &note.path, line: note.line, reason: note.with_remedy() })
        .collect()
}

pub fn render(results: &Results) -> String {
    let messages = |kind: NoteKind| {
        let notes = results.notes.iter().filter(|note| note.kind == kind);
        notes
            .map(|note| Message { path: &note.path, line: note.line, message: note.with_remedy() })
            .collect()
    };
    to_json(&Document {
        version: 1,
        files: results.files.into(),
        findings: results.findings.iter().map(JsonFinding::from).collect(),
        stale: results
            .stale
            .iter()
            .map(|entry| Entry {
                path: &entry.path,
                rule: entry.rule,
                scope: &entry.scope,
                what: &entry.what,
            })
            .collect(),
        unchecked: unchecked(results),
        vacuous: messages(NoteKind::Vacuous),
        bad_suppressions: messages(NoteKind::BadSuppression),
        growth: messages(NoteKind::Growth),
        notices: messages(NoteKind::Notice),
    })
}
