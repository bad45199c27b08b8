//! Code actions: a finding's fix, and a suppression that waits for its reason.

use super::buffer::Buffer;
use super::diagnostics::Checked;
use crate::diagnostic::{Edit, Finding, Safety};
use crate::fix::Fixer;
use crate::lang;
use crate::scan::suppressions::MARKER;
use crate::scan::{self, Scan, Scanner};
use crate::source::{Lines, Span};
use crate::workspace::project::Project;
use crate::workspace::walk::Selection;
use ls_types::{CodeAction, CodeActionKind, CodeActionParams, TextEdit, WorkspaceEdit};

/// Each costs a scan, and nobody picks from a longer menu.
const MOST_FINDINGS: usize = 10;
/// How far above a finding the start of its statement is looked for.
const MOST_LINES_ABOVE: usize = 10;

pub struct Target<'a> {
    pub project: &'a Project,
    pub path: &'a str,
    /// As the editor sent it.
    pub text: &'a str,
}

pub fn offer(target: &Target, checked: &Checked, asked: &CodeActionParams) -> Vec<CodeAction> {
    let buffer = Buffer::new(target.text);
    let in_document = |edits: &[Edit]| {
        let edits = edits.iter().map(|it| TextEdit::new(buffer.range(it.span), it.text.clone()));
        WorkspaceEdit::new([(asked.text_document.uri.clone(), edits.collect())].into())
    };
    // By line, so that the cursor need not be on the finding itself.
    let near = checked.findings.iter().zip(&checked.diagnostics).filter(|(_, shown)| {
        is_asked_for(asked, &CodeActionKind::QUICKFIX)
            && shown.range.start.line <= asked.range.end.line
            && asked.range.start.line <= shown.range.end.line
    });
    let mut actions = Vec::new();
    let scanner = Scanner::new(target.project).ok();
    let fixer = scanner.as_ref().map(|scanner| Fixer::new(target.project, scanner));
    for (finding, shown) in near.take(MOST_FINDINGS) {
        let quick = |title, edits: &[Edit]| CodeAction {
            diagnostics: Some(vec![shown.clone()]),
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            edit: Some(in_document(edits)),
            ..CodeAction::default()
        };
        let mut fixed = finding.clone();
        let is_offered =
            fixer.as_ref().is_some_and(|it| it.offer([&mut fixed].into_iter()).is_ok());
        if let Some(fix) = fixed.fix.filter(|_| is_offered) {
            let is_safe = fix.safety == Safety::Safe;
            let title = if is_safe { fix.title } else { format!("{} (unsafe)", fix.title) };
            actions.push(CodeAction { is_preferred: Some(is_safe), ..quick(title, &fix.edits) });
        }
        let title = format!("Suppress `{}` here, with a reason", finding.identity.rule.name());
        actions.extend(suppression(target, finding).map(|edit| quick(title, &[edit])));
    }
    actions.dedup_by(|a, b| a.edit == b.edit);
    actions
}

/// Kinds form a tree, and asking for one asks for those below it.
fn is_asked_for(asked: &CodeActionParams, kind: &CodeActionKind) -> bool {
    let covers = |only: &CodeActionKind| {
        let rest = kind.as_str().strip_prefix(only.as_str());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    asked.context.only.as_ref().is_none_or(|only| only.iter().any(covers))
}

/// A line can start inside a string or in markup, so each place is tried before it is offered.
fn suppression(target: &Target, finding: &Finding) -> Option<Edit> {
    let text = target.project.files.text(target.path).ok()?;
    let lines = Lines::new(&text);
    let opener = lang::frontend(target.project.files.dialect(target.path)?).line_comment();
    let comment = format!("{opener} {MARKER} allow({}) -- ", finding.identity.rule.name());
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let above = |number: usize| {
        let line = lines.span_of(number);
        let indent = line.of(&text).strip_suffix(line.of(&text).trim_start()).unwrap_or_default();
        Edit::new(Span::new(line.start, line.start), [indent, &comment, line_end].concat())
    };
    let end = lines.span_of(finding.end.line).end;
    let after = Edit::new(Span::new(end, end), format!("  {comment}"));
    let further_up = (1..finding.start.line).rev().take(MOST_LINES_ABOVE).map(above);
    let places = [above(finding.start.line), after].into_iter().chain(further_up);
    // The parsers forgive a comment after a backslash, and Python does not.
    let is_continued = |edit: &Edit| text[..edit.span.start].trim_end().ends_with('\\');
    places.filter(|edit| !is_continued(edit)).find(|edit| {
        let filled = Edit::new(edit.span, edit.text.replacen("-- ", "-- why", 1));
        let moved = if edit.span.start <= finding.span.start { filled.text.len() } else { 0 };
        let is_same = |other: &Finding| {
            other.span.start == finding.span.start + moved && other.identity == finding.identity
        };
        Edit::apply(&text, &[filled]).and_then(|edited| scan_as(target, edited)).is_some_and(
            |scan| {
                scan.unchecked.is_empty()
                    && !scan.suppressions.is_empty()
                    && !scan.findings.iter().any(is_same)
            },
        )
    })
}

fn scan_as(&Target { project, path, .. }: &Target, text: String) -> Option<Scan> {
    let files = project.files.clone().with_overlay(path, text.into_bytes());
    let project = Project { files, ..project.clone() };
    let selection = Selection { paths: vec![path.to_owned()], ..Selection::default() };
    scan::scan_project(&Scanner::new(&project).ok()?, &project, &selection).ok()
}
