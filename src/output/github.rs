//! GitHub's workflow commands. A step shows only ten annotations of a level, so new findings come
//! first.

use super::{Results, escape};
use crate::diagnostic::{Finding, NoteKind};
use std::fmt::Write;

const LONGEST_MESSAGE: usize = 4000;

fn data(text: &str) -> String {
    let cut = &text[..text.floor_char_boundary(LONGEST_MESSAGE)];
    escape::line(&cut.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn render(results: &Results) -> String {
    let mut text = String::new();
    // The log shows only a command's message, and it is all that is left of the eleventh
    // annotation.
    let located = |path: &str, line: Option<usize>, message: &str| {
        data(&format!("{}: {message}", results.place(path, line)))
    };
    let file = |path: &str| property(&results.context.in_repository(path));
    for finding @ Finding { identity, start, end, .. } in results.new_findings() {
        let columns = if start.line == end.line {
            format!(",col={},endColumn={}", start.column, end.column)
        } else {
            String::new()
        };
        let place = format!(
            "file={},line={},endLine={}{columns}",
            file(&identity.path),
            start.line,
            end.line
        );
        _ = writeln!(
            text,
            "::error {place},title=tmplint {}::{}",
            identity.rule.name(),
            located(&identity.path, Some(start.line), &results.context.sentence(finding))
        );
    }
    for note in &results.notes {
        let level = match note.kind {
            NoteKind::Notice => "notice",
            NoteKind::StaleWarning => "warning",
            _ => "error",
        };
        let line = note.line.map(|line| format!(",line={line}")).unwrap_or_default();
        _ = writeln!(
            text,
            "::{level} file={}{line},title=tmplint {}::{}",
            file(&note.path),
            note.kind.code(),
            located(&note.path, note.line, &note.with_remedy())
        );
    }
    text + &results.summary() + "\n"
}
