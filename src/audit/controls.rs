//! Positive controls: lines that must be reported, in samples that are compiled in and in the team's own files.

use crate::config::{self, Config};
use crate::error::{Result, suggest};
use crate::finding::{Finding, Note, NoteKind, Rule};
use crate::project::Project;
use crate::scan::{self, Scanner};
use crate::source::Dialect;
use crate::walk::{self, Selection, SourceFile};

/// Each has a line for every rule, and ends with their clean twins.
fn sample(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::JavaScript => include_str!("../../fixtures/controls/control.js"),
        Dialect::TypeScript => include_str!("../../fixtures/controls/control.ts"),
        Dialect::Tsx => include_str!("../../fixtures/controls/control.tsx"),
        Dialect::Python => include_str!("../../fixtures/controls/control.py"),
        Dialect::Rust => include_str!("../../fixtures/controls/control.rs"),
    }
}

/// The lines marked `expect: RULE`, with each rule's name.
fn marks(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let marked = text.lines().zip(1..).filter_map(|(line, number)| {
        let (before, rules) = line.rsplit_once("expect:")?;
        before.trim_end().ends_with(['/', '#', '*']).then_some((number, rules))
    });
    marked.flat_map(|(number, rules)| {
        rules.split(',').filter_map(move |item| Some((number, item.split_whitespace().next()?)))
    })
}

fn is_reported(findings: &[Finding], line: usize, rule: &str) -> bool {
    findings
        .iter()
        .any(|finding| finding.identity.rule.name() == rule && (finding.start.line..=finding.end.line).contains(&line))
}

pub fn built_in(scanner: &Scanner, dialect: Dialect) -> Option<Note> {
    let (text, language) = (sample(dialect), dialect.language().name());
    let failure = match scanner.examine("control", dialect, text, true) {
        Err(unchecked) => Some(format!("the {language} sample cannot be checked: {}", unchecked.cause)),
        Ok(examined) => {
            let missed = marks(text).find(|&(line, rule)| !is_reported(&examined.findings, line, rule));
            let extra = examined.findings.len() > marks(text).count();
            let missed =
                missed.map(|(line, rule)| format!("`{rule}` is not found on line {line} of the {language} sample"));
            missed.or(extra.then(|| format!("the clean twin in the {language} sample is reported")))
        }
    };
    let remedy = "this is a bug in tmplint: please report it, and use another version until it is fixed";
    Some(Note::new(
        NoteKind::Vacuous,
        config::FILE_NAME,
        format!("a built-in positive control failed: {}", failure?),
        remedy,
    ))
}

/// The control files, for a run on some paths, which has not come across them.
pub fn find(project: &Project) -> Result<Vec<SourceFile>> {
    let controls = &project.config.controls;
    let mut paths: Vec<_> =
        controls.each().map(|(pattern, _)| pattern.base()).filter(|base| project.root.join(base).exists()).collect();
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    paths.sort_unstable();
    if paths[0].is_empty() {
        paths.clear();
    }
    let mut files = walk::list(project, &Selection { paths, only_tracked: false })?.files;
    files.retain(|file| controls.matches(&file.path));
    Ok(files)
}

pub fn of_team(scanner: &Scanner, config: &Config, files: &[SourceFile]) -> Vec<Note> {
    let mut notes = Vec::new();
    for (pattern, _) in config.controls.each().filter(|(_, alone)| !files.iter().any(|file| alone.matches(&file.path)))
    {
        let message = format!("the `controls` pattern `{}` matches no scanned file", pattern.as_str());
        notes.push(Note::new(
            NoteKind::Vacuous,
            config::FILE_NAME,
            message,
            "correct the pattern, or the `include` or `exclude` that hides its files",
        ));
    }
    for file in files {
        let vacuous = |message: String, remedy: String| Note::new(NoteKind::Vacuous, &file.path, message, remedy);
        let examined = scan::text_of(file, &mut Vec::new())
            .and_then(|text| Ok((scanner.examine(&file.path, file.dialect, &text, false)?, text)));
        match examined {
            Err(unchecked) => notes.push(vacuous(
                format!("the control {} cannot be checked: {}", file.path, unchecked.cause),
                unchecked.remedy.into(),
            )),
            Ok((examined, text)) => {
                for (line, rule) in marks(&text).filter(|&(line, rule)| !is_reported(&examined.findings, line, rule)) {
                    let remedy = match Rule::named(rule) {
                        Some(_) => "undo the change to `rules`, `allow`, an override or a helper that hides it, or correct the control".into(),
                        None => suggest(rule, Rule::ALL.map(Rule::name)),
                    };
                    notes.push(
                        vacuous(
                            format!("the control at {}:{line} expects `{rule}`, which is not reported", file.path),
                            remedy,
                        )
                        .at(line),
                    );
                }
            }
        }
    }
    notes
}
