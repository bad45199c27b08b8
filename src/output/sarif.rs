//! SARIF 2.1.0, with all that GitHub's code scanning requires beyond the schema.

use super::{Results, to_json};
use crate::diagnostic::{NoteKind, Rule, Verdict};
use crate::source::Position;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A single brace would start a placeholder.
fn with_braces_doubled(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn descriptor(id: &str, short: &str, full: &str, help: &str) -> Value {
    let [short, full, help] =
        [short, full, help].map(|text| json!({ "text": with_braces_doubled(text) }));
    json!({ "id": id, "shortDescription": short, "fullDescription": full, "help": help })
}

/// One result. It becomes a JSON tree only while it is written, since a tree takes 10 kB.
struct Alert {
    rule: &'static str,
    level: &'static str,
    message: String,
    path: String,
    region: [Position; 2],
    fingerprint: String,
    verdict: Option<Verdict>,
}

impl Serialize for Alert {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [start, end] = self.region;
        // Square brackets would make a link.
        let text = self.message.replace('[', "\\[").replace(']', "\\]");
        let mut result = json!({
            "ruleId": self.rule,
            "level": self.level,
            "message": { "text": with_braces_doubled(&text) },
            "locations": [{ "physicalLocation": {
                "artifactLocation": {
                    "uri": utf8_percent_encode(&self.path, ESCAPED_IN_PATH).to_string(),
                },
                "region": {
                    "startLine": start.line,
                    "startColumn": start.column,
                    "endLine": end.line,
                    "endColumn": end.column,
                },
            }}],
            "partialFingerprints": { "tmplint/v1": self.fingerprint },
        });
        if let Some(verdict) = self.verdict {
            result["properties"] = json!({ "verdict": verdict });
        }
        result.serialize(serializer)
    }
}

#[derive(Serialize)]
struct Log {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    tool: Value,
    column_kind: &'static str,
    invocations: Value,
    results: Vec<Alert>,
}

pub fn render(results: &Results) -> String {
    let findings = results.fingerprinted().map(|(finding, fingerprint)| Alert {
        rule: finding.identity.rule.name(),
        level: "error",
        message: results.context.sentence(finding),
        path: results.context.in_repository(&finding.identity.path),
        region: [finding.start, finding.end],
        fingerprint,
        verdict: Some(finding.verdict),
    });
    let notes = results.fingerprinted_notes().map(|(note, fingerprint)| Alert {
        rule: note.kind.code(),
        level: match note.kind {
            NoteKind::Notice => "note",
            NoteKind::StaleWarning => "warning",
            _ => "error",
        },
        message: note.with_remedy(),
        path: results.context.in_repository(&note.path),
        region: [1, 2].map(|column| Position { line: note.line.unwrap_or(1), column }),
        fingerprint,
        verdict: None,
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
    let rules: Vec<_> = rules.into_iter().chain(kinds).collect();
    let driver = json!({ "name": "tmplint", "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    to_json(&Log {
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        version: "2.1.0",
        runs: [Run {
            tool: json!({ "driver": driver }),
            column_kind: "unicodeCodePoints",
            invocations: json!([{ "executionSuccessful": results.status() < 2 }]),
            results: findings.chain(notes).collect(),
        }],
    })
}
