//! SARIF 2.1.0, with all that GitHub's code scanning requires beyond the schema.

use super::{Results, to_json};
use crate::diagnostic::{NoteKind, Rule};
use crate::source::Position;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

fn descriptor(id: &str, short: &str, full: &str, help: &str) -> Value {
    json!({ "id": id, "shortDescription": { "text": short }, "fullDescription": { "text": full }, "help": { "text": help } })
}

pub fn render(results: &Results) -> String {
    let result = |rule: &str,
                  level: &str,
                  message: String,
                  path: &str,
                  (start, end): (Position, Position),
                  fingerprint: String| {
        json!({
            "ruleId": rule,
            "level": level,
            // Square brackets would make a link.
            "message": { "text": message.replace('[', "\\[").replace(']', "\\]") },
            "locations": [{ "physicalLocation": {
                "artifactLocation": { "uri": utf8_percent_encode(&results.context.in_repository(path), ESCAPED_IN_PATH).to_string() },
                "region": { "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column },
            }}],
            "partialFingerprints": { "tmplint/v1": fingerprint },
        })
    };
    let findings = results.fingerprinted().map(|(finding, fingerprint)| {
        let (rule, path) = (finding.identity.rule.name(), &finding.identity.path);
        let mut result = result(
            rule,
            "error",
            results.context.sentence(finding),
            path,
            (finding.start, finding.end),
            fingerprint,
        );
        result["properties"] = json!({ "verdict": finding.verdict });
        result
    });
    let notes = results.fingerprinted_notes().map(|(note, fingerprint)| {
        let level = match note.kind {
            NoteKind::Notice => "note",
            NoteKind::StaleWarning => "warning",
            _ => "error",
        };
        let line = note.line.unwrap_or(1);
        result(
            note.kind.code(),
            level,
            note.with_remedy(),
            &note.path,
            (Position { line, column: 1 }, Position { line, column: 2 }),
            fingerprint,
        )
    });
    let rules = Rule::ALL.map(Rule::text).map(|rule| {
        descriptor(
            rule.name,
            rule.summary,
            &format!("{}: {}.", rule.summary, rule.why),
            rule.detail,
        )
    });
    let kinds = NoteKind::CODED
        .map(|kind| descriptor(kind.code(), kind.summary(), kind.summary(), kind.detail()));
    to_json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "tmplint", "version": env!("CARGO_PKG_VERSION"), "rules": rules.into_iter().chain(kinds).collect::<Vec<_>>() } },
            "columnKind": "unicodeCodePoints",
            "invocations": [{ "executionSuccessful": results.status() < 2 }],
            "results": findings.chain(notes).collect::<Vec<_>>(),
        }],
    }))
}
