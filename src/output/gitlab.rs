//! GitLab's Code Quality report.

use super::{Results, to_json};
use crate::diagnostic::Verdict;
use serde_json::json;

pub fn render(results: &Results) -> String {
    let item = |description: String,
                check: &str,
                fingerprint: String,
                severity: &str,
                path: &str,
                line: usize| {
        json!({
            "description": description,
            "check_name": check,
            "fingerprint": fingerprint,
            "severity": severity,
            "location": { "path": results.context.in_repository(path), "lines": { "begin": line } },
        })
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
