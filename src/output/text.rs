//! The formats for people: `text`, as rustc writes it, and `concise`.

use super::{Context, Results, escape};
use crate::finding::{Excerpt, Finding, Note, NoteKind};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use std::fmt::Write;

/// A row of equal notes is cut short; the other formats list them all.
const MOST_NOTES_OF_A_KIND: usize = 30;

fn render(group: Group, color: bool) -> String {
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    escape::without_commands(&renderer.render(&[group])) + "\n\n"
}

/// Unsafe characters give way to others of the same length, so that spans stay right.
fn snippet<'a>(excerpt: &Excerpt, path: &'a str) -> Snippet<'a, Annotation<'a>> {
    let harmless = |c: char| match c.len_utf8() {
        _ if !escape::is_unsafe(c) || c.is_ascii() => c,
        2 => '¿',
        _ => char::REPLACEMENT_CHARACTER,
    };
    Snippet::source(excerpt.text.chars().map(harmless).collect::<String>()).line_start(excerpt.first_line).path(path)
}

pub fn finding(context: &dyn Context, finding: &Finding, color: bool) -> String {
    let (path, rule) = (escape::line(&context.shown(&finding.identity.path)), finding.identity.rule);
    let Finding { excerpt, verdict, start, .. } = finding;
    let label = format!("{}: {}", verdict.name(), verdict.meaning());
    let mut snippets = vec![
        snippet(excerpt, &path)
            .annotation(AnnotationKind::Primary.span(excerpt.span.start..excerpt.span.end).label(label)),
    ];
    if let Some(evidence) = &finding.evidence {
        let holder = evidence.excerpt.as_ref().map(|own| snippet(own, &path)).or_else(|| snippets.pop());
        snippets.extend(holder.map(|holder| {
            holder
                .annotation(AnnotationKind::Context.span(evidence.span.start..evidence.span.end).label(evidence.label))
        }));
    }
    let group = (Level::ERROR.primary_title(escape::line(&finding.message)).id(rule.name()))
        .elements(snippets)
        .element(Level::NOTE.message(rule.text().why))
        .element(Level::HELP.message(escape::line(&context.advice(finding))));
    // The renderer counts the column within the excerpt, which is wrong where a long line was cut.
    let within = excerpt.text[..excerpt.span.start].rsplit('\n').next().map_or(0, |lead| lead.chars().count()) + 1;
    render(group, color).replacen(
        &format!(":{}:{within}\n", start.line),
        &format!(":{}:{}\n", start.line, start.column),
        1,
    )
}

pub fn notes(context: &dyn Context, notes: &[Note], color: bool) -> String {
    let mut text = String::new();
    for row in notes.chunk_by(|a, b| a.kind == b.kind) {
        for note in row.iter().take(if row[0].kind == NoteKind::Unchecked { usize::MAX } else { MOST_NOTES_OF_A_KIND })
        {
            let level = match note.kind {
                NoteKind::Notice => Level::NOTE,
                NoteKind::StaleWarning => Level::WARNING,
                _ => Level::ERROR,
            };
            let title = level.primary_title(escape::line(&note.message));
            let origin = Origin::path(escape::line(&context.shown(&note.path)));
            let group =
                Group::with_title(if note.kind == NoteKind::Notice { title } else { title.id(note.kind.code()) })
                    .element(note.line.map_or(origin.clone(), |line| origin.line(line)))
                    .elements((!note.remedy.is_empty()).then(|| Level::HELP.message(escape::line(&note.remedy))));
            text += &render(group, color);
        }
        if row.len() > MOST_NOTES_OF_A_KIND && row[0].kind != NoteKind::Unchecked {
            _ = writeln!(
                text,
                "… and {} more like these; `--format concise` lists them all.\n",
                row.len() - MOST_NOTES_OF_A_KIND
            );
        }
    }
    text
}

pub fn full(results: &Results, color: bool) -> String {
    let findings: String = results.new_findings().map(|new| finding(results.context, new, color)).collect();
    findings + &notes(results.context, &results.notes, color)
}

pub fn concise_finding(context: &dyn Context, finding: &Finding) -> String {
    let Finding { identity, start, message, verdict, .. } = finding;
    let path = escape::leading_path(&context.shown(&identity.path));
    format!(
        "{path}:{}:{}: {} [{}] {}\n",
        start.line,
        start.column,
        identity.rule.name(),
        verdict.name(),
        escape::line(message)
    )
}

pub fn concise(results: &Results) -> String {
    let mut text: String = results.new_findings().map(|finding| concise_finding(results.context, finding)).collect();
    for note in &results.notes {
        let path = escape::leading_path(&results.context.shown(&note.path));
        _ = writeln!(
            text,
            "{path}:{}:1: {} {}",
            note.line.unwrap_or(1),
            note.kind.code(),
            escape::line(&note.with_remedy())
        );
    }
    text
}

/// A unified diff, which applies as it is unless the file has characters that are unsafe to print.
pub fn diff(path: &str, old: &str, new: &str) -> String {
    // A runner would obey a line of context that starts with `::`.
    let radius = if old.lines().any(|line| line.trim_start().starts_with("::")) { 0 } else { 3 };
    let path = escape::line(path);
    let diff = similar::TextDiff::from_lines(old, new)
        .unified_diff()
        .context_radius(radius)
        .header(&format!("a/{path}"), &format!("b/{path}"))
        .to_string();
    diff.split("\r\n").map(escape::block).collect::<Vec<_>>().join("\r\n")
}
