//! Positive controls: lines that must be reported, in samples that are compiled in and in the
//! team's own files.

use crate::diagnostic::{Finding, Note, NoteKind, Rule};
use crate::error::{Result, suggest};
use crate::scan::{self, Scanner};
use crate::source::Dialect;
use crate::workspace::config::{self, Config};
use crate::workspace::project::Project;
use crate::workspace::walk::{self, Selection, SourceFile};
use std::collections::BTreeSet;

/// The lines marked `expect: RULE`, with each rule's name.
fn marks(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let marked = text.lines().zip(1..).filter_map(|(line, number)| {
        let (before, rules) = line.rsplit_once("expect:")?;
        let names_a_rule = Rule::ALL.iter().any(|rule| rules.trim_start().starts_with(rule.name()));
        (names_a_rule || before.trim_end().ends_with(['/', '#', '*'])).then_some((number, rules))
    });
    marked.flat_map(|(number, rules)| {
        // After the first, a word that is no rule is prose: `expect: raw-mint, as it leaks`.
        let words = rules
            .split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_'))
            .filter(|word| !word.is_empty())
            .enumerate();
        let is_rule = |&(index, word): &(usize, &str)| index == 0 || Rule::named(word).is_some();
        words.take_while(is_rule).map(move |(_, rule)| (number, rule))
    })
}

fn is_reported(findings: &[Finding], line: usize, rule: &str) -> bool {
    findings.iter().any(|finding| {
        finding.identity.rule.name() == rule
            && (finding.start.line..=finding.end.line).contains(&line)
    })
}

/// Whether a control file proves anything.
pub fn has_marks(project: &Project, file: &SourceFile) -> bool {
    scan::text_of(&project.files, file, &mut Vec::new())
        .is_ok_and(|text| marks(&text).next().is_some())
}

pub fn built_in(
    scanner: &Scanner,
    config: &Config,
    dialects: &BTreeSet<Dialect>,
) -> Result<Vec<Note>> {
    // A team's own mints and roots can rightly change what a sample means, so those are left out of
    // judging it.
    let defaults = Config::default();
    let stock = (!config.mint.is_empty() || !config.extra_roots.is_empty())
        .then(|| Scanner::detached(&defaults))
        .transpose()?;
    Ok(dialects
        .iter()
        .filter_map(|&dialect| try_sample(scanner, stock.as_ref().unwrap_or(scanner), dialect))
        .collect())
}

fn try_sample(scanner: &Scanner, stock: &Scanner, dialect: Dialect) -> Option<Note> {
    let (text, language) = (crate::lang::frontend(dialect).control(), dialect.language().name());
    let [needles, stock_needles] =
        [scanner, stock].map(|scanner| scanner.needles(dialect, text.as_bytes()));
    let failure = match stock.examine("control", dialect, text, true) {
        _ if needles.len() < stock_needles.len() => {
            Some(format!("the gate misses part of the {language} sample"))
        }
        Err(unchecked) => {
            Some(format!("the {language} sample cannot be checked: {}", unchecked.cause))
        }
        Ok(examined) => {
            let missed =
                marks(text).find(|&(line, rule)| !is_reported(&examined.findings, line, rule));
            let extra = examined.findings.len() > marks(text).count();
            let missed = missed.map(|(line, rule)| {
                format!("`{rule}` is not found on line {line} of the {language} sample")
            });
            missed.or(extra.then(|| format!("the clean twin in the {language} sample is reported")))
        }
    };
    let remedy =
        "this is a bug in tmplint: please report it, and use another version until it is fixed";
    Some(Note::new(
        NoteKind::Vacuous,
        config::FILE_NAME,
        format!("a built-in positive control failed: {}", failure?),
        remedy,
    ))
}

/// All the control files: also those outside this run's paths, and those that `include` or
/// `exclude` hides.
pub fn find(project: &Project) -> Result<Vec<SourceFile>> {
    let controls = &project.config.controls;
    let mut paths: Vec<_> = controls
        .each()
        .map(|(pattern, _)| pattern.base())
        .filter(|base| project.files.exists(base))
        .collect();
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    paths.sort_unstable();
    if paths[0].is_empty() {
        paths.clear();
    }
    let only_controls = Project {
        config: Config { include: controls.clone(), ..Config::default() },
        ..project.clone()
    };
    Ok(walk::list(&only_controls, &Selection { paths, only_tracked: false })?.files)
}

pub fn of_team(scanner: &Scanner, project: &Project, files: &[SourceFile]) -> Vec<Note> {
    let config = &project.config;
    let mut notes = Vec::new();
    let (files, hidden): (Vec<_>, Vec<_>) = files.iter().partition(|file| config.scans(&file.path));
    let hidden: Vec<_> = hidden.into_iter().filter(|file| has_marks(project, file)).collect();
    for file in &hidden {
        let message =
            format!("the control {} is not scanned, so what it expects is not reported", file.path);
        let remedy =
            "undo the change to `include` or `exclude` that hides it, or remove the control";
        notes.push(Note::new(NoteKind::Vacuous, &file.path, message, remedy));
    }
    let known = || files.iter().chain(&hidden);
    for (pattern, _) in
        config.controls.each().filter(|(_, alone)| !known().any(|file| alone.matches(&file.path)))
    {
        let message =
            format!("the `controls` pattern `{}` matches no scanned file", pattern.as_str());
        notes.push(Note::new(
            NoteKind::Vacuous,
            project.config_name,
            message,
            "correct the pattern, or restore its files and make sure that nothing ignores or excludes them",
        ));
    }
    for file in files {
        let vacuous = |message: String, remedy: String| {
            Note::new(NoteKind::Vacuous, &file.path, message, remedy)
        };
        let examined = scan::text_of(&project.files, file, &mut Vec::new())
            .and_then(|text| Ok((scanner.examine(&file.path, file.dialect, &text, false)?, text)));
        match examined {
            Err(unchecked) => notes.push(vacuous(
                format!("the control {} cannot be checked: {}", file.path, unchecked.cause),
                unchecked.remedy.into(),
            )),
            Ok((examined, text)) => {
                for (line, rule) in marks(&text)
                    .filter(|&(line, rule)| !is_reported(&examined.findings, line, rule))
                {
                    let remedy = match Rule::named(rule) {
                        Some(_) => "undo the change to `rules`, `allow`, an override or a helper that hides it, or correct the control".into(),
                        None => suggest(rule, Rule::ALL.map(Rule::name)),
                    };
                    notes.push(
                        vacuous(
                            format!(
                                "the control at {}:{line} expects `{rule}`, which is not reported",
                                file.path
                            ),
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
