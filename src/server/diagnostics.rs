//! Checks one document as `check` would, and puts the result in the protocol's terms.

use super::buffer::Buffer;
use super::documents::{Document, Documents};
use crate::diagnostic::{Evidence, Finding, Note, NoteKind};
use crate::error::{Error, Result};
use crate::output::Context;
use crate::ratchet::{Audit, State, load_resolved_baseline};
use crate::scan::Scanner;
use crate::workspace::project::Project;
use crate::workspace::walk::Selection;
use ls_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity as Severity, Location,
    NumberOrString, Range,
};

#[derive(Default)]
pub struct Checked {
    /// The first ones are those of the findings.
    pub diagnostics: Vec<Diagnostic>,
    pub findings: Vec<Finding>,
}

fn diagnostic(range: Range, severity: Severity, code: &str, message: String) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(severity),
        code: Some(NumberOrString::String(code.to_owned())),
        source: Some("tmplint".to_owned()),
        message,
        ..Diagnostic::default()
    }
}

/// A document that could not be checked must not look clean.
pub fn failure(document: &Document, Error { cause, remedy }: &Error) -> Checked {
    let (range, code) = (Buffer::new(&document.text).line(1), NoteKind::Unchecked.code());
    let message = format!("not checked: {cause}; {remedy}");
    let diagnostics = vec![diagnostic(range, Severity::WARNING, code, message)];
    Checked { diagnostics, findings: Vec::new() }
}

pub fn check(documents: &Documents, project: &Project, path: &str, text: &str) -> Result<Checked> {
    let selection = Selection { paths: vec![path.to_owned()], ..Selection::default() };
    let baseline = Some(load_resolved_baseline(project)?);
    let audit = Audit::of_findings(project, &Scanner::new(project)?, &selection, baseline)?;
    let buffer = Buffer::new(text);
    let related = |Evidence { label, path: place, start, end, .. }: &Evidence| {
        let range = match place == path {
            true => buffer.between(*start, *end),
            false => Buffer::new(&project.files.text(place).ok()?).between(*start, *end),
        };
        let location = Location { uri: documents.uri_of(&project.root.join(place))?, range };
        Some(vec![DiagnosticRelatedInformation { location, message: (*label).to_owned() }])
    };
    let of_finding = |(finding, state): (&Finding, State)| {
        let (severity, lead) = match state.entry() {
            None if finding.verdict.is_likely_leak() => (Severity::ERROR, ""),
            None => (Severity::WARNING, ""),
            Some(_) => (Severity::HINT, "grandfathered: "),
        };
        let message = format!("{lead}{}", project.sentence(finding));
        Diagnostic {
            related_information: finding.evidence.as_ref().and_then(related),
            ..diagnostic(
                buffer.range(finding.span),
                severity,
                finding.identity.rule.name(),
                message,
            )
        }
    };
    let of_note = |note: Note| {
        // Half-typed code is unchecked all the time, and its own language's tools will say more.
        let severity =
            if note.kind == NoteKind::Unchecked { Severity::INFORMATION } else { Severity::ERROR };
        diagnostic(
            buffer.line(note.line.unwrap_or(1)),
            severity,
            note.kind.code(),
            note.with_remedy(),
        )
    };
    let notes = audit.notes(project).into_iter().filter(|note| note.path == path);
    let diagnostics = audit.findings().map(of_finding).chain(notes.map(of_note)).collect();
    Ok(Checked { diagnostics, findings: audit.scan.findings })
}
