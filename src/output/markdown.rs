//! Markdown for a job summary: the whole list, and the baseline's progress.

use super::Results;
use super::escape::{markdown, markdown_with_code};
use crate::words::{count_of, grouped};
use std::fmt::Write;

/// GitHub drops a summary of more than 1 MiB whole. There are two tables.
const TABLE_BYTES: usize = 450 << 10;

/// A table whose cells are users' text.
pub fn table<const N: usize>(
    title: &str,
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    escaped_table(title, header, rows.into_iter().map(|row| row.map(|cell| markdown(cut(&cell)))))
}

fn cut(cell: &str) -> &str {
    &cell[..cell.floor_char_boundary(2000)]
}

fn escaped_table<const N: usize>(
    title: &str,
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let mut body = String::new();
    let mut left_out = 0;
    for row in rows {
        if body.len() < TABLE_BYTES {
            _ = writeln!(body, "| {} |", row.join(" | "));
        } else {
            left_out += 1;
        }
    }
    if body.is_empty() {
        return body;
    }
    let rest = if left_out > 0 {
        format!("\n… and {} more; the log has them all.\n", grouped(left_out))
    } else {
        String::new()
    };
    format!("\n### {title}\n\n| {} |\n|{}\n{body}{rest}", header.join(" | "), " --- |".repeat(N))
}

pub fn render(results: &Results) -> String {
    let outcome = ["passed", "failed", "could not check everything", "has gone blind"]
        [usize::from(results.status())];
    let progress = match results.entries_at_base {
        Some(then) if then > results.entries => {
            format!(", down {} from {} at the base", grouped(then - results.entries), grouped(then))
        }
        Some(then) if then < results.entries => {
            format!(", up {} from {} at the base", grouped(results.entries - then), grouped(then))
        }
        Some(_) => ", as many as at the base".to_owned(),
        None => String::new(),
    };
    let place = |path: &str, line: Option<usize>| markdown(cut(&results.place(path, line)));
    let findings = results.new_findings().map(|finding| {
        [
            place(&finding.identity.path, Some(finding.start.line)),
            finding.identity.rule.name().to_owned(),
            finding.verdict.name().to_owned(),
            markdown(cut(&finding.identity.what)),
            markdown_with_code(cut(&results.context.advice(finding))),
        ]
    });
    let notes = results.notes.iter().map(|note| {
        [
            place(&note.path, note.line),
            note.kind.code().to_owned(),
            markdown_with_code(cut(&note.with_remedy())),
        ]
    });
    format!(
        "## tmplint {outcome}\n\n{}\n\nThe baseline has {}{progress}.\n{}{}",
        results.summary(),
        count_of(results.entries, "entry"),
        escaped_table("New findings", ["Where", "Rule", "Verdict", "What", "Instead"], findings),
        escaped_table("Also", ["Where", "Kind", "What"], notes),
    )
}
