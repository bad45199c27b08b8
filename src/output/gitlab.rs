//! GitLab's Code Quality report.

use super::{Results, to_json};
use crate::diagnostic::Verdict;
use serde::Serialize;

#[derive(Serialize)]
struct Item {
    check_name: &'static str,
    description: String,
    fingerprint: String,
    location: Location,
    severity: &'static str,
}

#[derive(Serialize)]
struct Location {
    lines: Begin,
    path: String,
}

#[derive(Serialize)]
struct Begin {
    begin: usize,
}

pub fn render(results: &Results) -> String {
    let item = |description, check_name, fingerprint, severity, path: &str, begin| {
        let location =
            Location { lines: Begin { begin }, path: results.context.in_repository(path) };
        Item { check_name, description, fingerprint, location, severity }
    };
    let findings = results.fingerprinted().map(|(finding, fingerprint)| {
        let severity = if finding.verdict <= Verdict::Unknown { "major" } else { "minor" };
        item(
            results.context.sentence(finding),
            finding.identity.rule.name(),
            fingerprint,
            severity,
            &finding.identity.path,
            finding.start.line,
        )
    });
    let notes = results.fingerprinted_notes().map(|(note, fingerprint)| {
        let severity = ["info", "major", "critical", "blocker"][usize::from(note.kind.status())];
        item(
            note.with_remedy(),
            note.kind.code(),
            fingerprint,
            severity,
            &note.path,
            note.line.unwrap_or(1),
        )
    });
    to_json(&findings.chain(notes).collect::<Vec<_>>())
}
