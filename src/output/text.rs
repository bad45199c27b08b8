//! The formats for people: `text`, as rustc writes it, and `concise`.

use super::{Context, Results, escape};
use crate::diagnostic::{Excerpt, Finding, Note, NoteKind};
use crate::source::Position;
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use std::fmt::Write;

/// A row of equal notes is cut short; the other formats list them all.
const MOST_NOTES_OF_A_KIND: usize = 30;

fn render(group: Group, color: bool) -> String {
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    let rendered = escape::without_commands(&renderer.render(&[group]));
    // The renderer leads a second excerpt with `:::`, and a line that starts with `::` is a
    // runner's command.
    let is_second_origin =
        |line: &str| anstream::adapter::strip_str(line).to_string().trim_start().starts_with(":::");
    let lines = rendered.lines().map(|line| match line.contains(":::") && is_second_origin(line) {
        true => line.replacen(":::", "-->", 1) + "\n",
        false => format!("{line}\n"),
    });
    lines.collect::<String>() + "\n"
}

/// The renderer counts the column within the excerpt, which is wrong where a long line was cut.
fn with_true_column(rendered: String, path: &str, excerpt: &Excerpt) -> String {
    let Position { line, column } = excerpt.position;
    let within = excerpt.text[..excerpt.span.start]
        .rsplit('\n')
        .next()
        .map_or(0, |lead| lead.chars().count())
        + 1;
    if within == column {
        return rendered;
    }
    rendered.replacen(&format!("{path}:{line}:{within}\n"), &format!("{path}:{line}:{column}\n"), 1)
}

/// Unsafe characters give way to others of the same length, so that spans stay right.
fn snippet<'a>(excerpt: &Excerpt, path: &'a str) -> Snippet<'a, Annotation<'a>> {
    let harmless = |c: char| match c.len_utf8() {
        _ if !escape::is_unsafe(c) || c.is_ascii() => c,
        2 => '¿',
        _ => char::REPLACEMENT_CHARACTER,
    };
    Snippet::source(excerpt.text.chars().map(harmless).collect::<String>())
        .line_start(excerpt.first_line)
        .path(path)
}

pub fn finding(context: &dyn Context, finding: &Finding, color: bool) -> String {
    let (path, rule) =
        (escape::line(&context.shown(&finding.identity.path)), finding.identity.rule);
    let Finding { excerpt, verdict, .. } = finding;
    let label = format!("{}: {}", verdict.name(), verdict.meaning());
    let mut snippets = vec![snippet(excerpt, &path).annotation(
        AnnotationKind::Primary.span(excerpt.span.start..excerpt.span.end).label(label),
    )];
    let evidence_path = finding.evidence.as_ref().map(|evidence| context.shown(&evidence.path));
    let evidence_path = escape::line(&evidence_path.unwrap_or_default());
    if let Some(evidence) = &finding.evidence {
        let holder = evidence
            .excerpt
            .as_ref()
            .map(|own| snippet(own, &evidence_path))
            .or_else(|| snippets.pop());
        snippets.extend(holder.map(|holder| {
            holder.annotation(
                AnnotationKind::Context
                    .span(evidence.marked.start..evidence.marked.end)
                    .label(evidence.label),
            )
        }));
    }
    let group = (Level::ERROR.primary_title(escape::line(&finding.message)).id(rule.name()))
        .elements(snippets)
        .element(Level::NOTE.message(rule.text().why))
        .element(Level::HELP.message(escape::line(&context.advice(finding))))
        .elements(finding.fix.iter().map(|fix| {
            Level::HELP.message(escape::line(&format!(
                "`{}` can fix it. {}",
                fix.command(),
                fix.title
            )))
        }));
    let own_excerpt = finding.evidence.as_ref().and_then(|evidence| evidence.excerpt.as_ref());
    let rendered = with_true_column(render(group, color), &path, excerpt);
    own_excerpt.into_iter().fold(rendered, |text, own| with_true_column(text, &evidence_path, own))
}

fn note(context: &dyn Context, note: &Note, color: bool) -> String {
    let path = escape::line(&context.shown(&note.path));
    let message = escape::line(&note.message);
    let title = match note.kind {
        NoteKind::Notice => Level::NOTE.primary_title(message),
        NoteKind::StaleWarning => Level::WARNING.primary_title(message).id(note.kind.code()),
        _ => Level::ERROR.primary_title(message).id(note.kind.code()),
    };
    let help = (!note.remedy.is_empty()).then(|| Level::HELP.message(escape::line(&note.remedy)));
    if let Some(excerpt) = &note.excerpt {
        let underline = AnnotationKind::Primary.span(excerpt.span.start..excerpt.span.end);
        let group = title.element(snippet(excerpt, &path).annotation(underline)).elements(help);
        return with_true_column(render(group, color), &path, excerpt);
    }
    let origin = Origin::path(&path);
    let origin = note.line.map_or(origin.clone(), |line| origin.line(line));
    // Without source the renderer leaves no gutter, and the arrow would start the line.
    render(title.element(origin).elements(help), color).trim_end().replace('\n', "\n ") + "\n\n"
}

pub fn notes(context: &dyn Context, notes: &[Note], color: bool) -> String {
    let mut text = String::new();
    for row in notes.chunk_by(|a, b| a.kind == b.kind) {
        let most =
            if row[0].kind == NoteKind::Unchecked { row.len() } else { MOST_NOTES_OF_A_KIND };
        text.extend(row.iter().take(most).map(|each| note(context, each, color)));
        if let Some(more @ 1..) = row.len().checked_sub(most) {
            _ = writeln!(
                text,
                "… and {more} more like these; `tmplint check --format concise` lists them all.\n"
            );
        }
    }
    text
}

pub fn full(results: &Results, color: bool) -> String {
    let findings: String =
        results.new_findings().map(|new| finding(results.context, new, color)).collect();
    let codes = results.new_findings().map(|finding| finding.identity.rule.name());
    let first = codes
        .chain(
            results.notes.iter().filter(|note| note.kind.status() > 0).map(|note| note.kind.code()),
        )
        .next();
    let more =
        first.map(|code| format!("For more about an error, try `tmplint explain {code}`.\n"));
    findings + &notes(results.context, &results.notes, color) + &more.unwrap_or_default()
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
    let mut text: String =
        results.new_findings().map(|finding| concise_finding(results.context, finding)).collect();
    for note in &results.notes {
        let path = escape::leading_path(&results.context.shown(&note.path));
        _ = writeln!(
            text,
            "{path}:{}:{}: {}: {}",
            note.line.unwrap_or(1),
            note.excerpt.as_ref().map_or(1, |excerpt| excerpt.position.column),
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
