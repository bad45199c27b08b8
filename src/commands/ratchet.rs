//! `tmplint ratchet`

use super::Terminal;
use crate::atomic;
use crate::diagnostic::{Identity, Note};
use crate::error::Result;
use crate::output::{escape, text};
use crate::ratchet::{self, Audit, Fate, State, load_baseline};
use crate::scan::Scanner;
use crate::source::with_saved_comments;
use crate::words::{count_of, grouped};
use crate::workspace::config::{FloorKey, edit};
use crate::workspace::project::{Project, read_optional};
use crate::workspace::walk::Selection;
use std::fmt::Write;

/// After an update, the baseline's diff has the rest.
const MOST_LISTED: usize = 50;

#[derive(clap::Args)]
pub struct Arguments {
    /// Rewrite the baseline: remove fixed entries, follow moves and resolve conflict markers
    #[arg(long)]
    update: bool,
    /// Also add the new findings
    #[arg(long, requires = "update")]
    accept_new: bool,
    /// Set each floor that the project is below to half of its new count
    #[arg(long, requires = "update")]
    lower_floor: bool,
    /// Remove the entries whose file is no longer scanned or whose rule is off
    #[arg(long, requires = "update")]
    forget_unscanned: bool,
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<u8> {
    let mut project = Project::current()?;
    super::warn_of_unused_config(&project, terminal);
    // Two updates take turns, so that the second starts from what the first wrote.
    let turn = arguments
        .update
        .then(|| std::fs::File::open(&project.root).ok().filter(|folder| folder.lock().is_ok()))
        .flatten();
    if turn.is_some() {
        project = Project::current()?;
    }
    let scanner = Scanner::new(&project)?;
    let audit = Audit::run(
        &project,
        &scanner,
        &Selection::default(),
        Some(load_baseline(&project)?),
        None,
    )?;
    super::warn_of_git_failure(&audit, terminal);

    let kept = audit
        .findings()
        .filter(|(_, state)| arguments.accept_new || *state != State::New)
        .map(|(finding, _)| &finding.identity);
    let entries: Vec<_> =
        kept.chain(audit.entries_that_are(Fate::NotJudged).map(|(entry, _)| entry)).collect();
    let below = floors_above(&project, &audit, entries.len());
    let mut blind = audit.blind.clone();
    blind.extend(
        audit.unscanned_entries(&project).into_iter().filter(|_| !arguments.forget_unscanned),
    );
    blind.extend(below.iter().filter(|_| !arguments.lower_floor).map(|(.., note)| note.clone()));
    if !blind.is_empty() {
        terminal
            .print(&(text::notes(&project, &blind, terminal.color()) + "Nothing was changed.\n"))?;
        return Ok(3);
    }

    let changes = changes(&audit, arguments.accept_new);
    let has_work = !changes.is_empty() || audit.baseline.conflict.is_some();
    let mut report = String::new();
    if arguments.update {
        // The floors go first: if the second write fails, the old baseline is still above them.
        report += &lower_floors(&project, &below)?;
        if has_work {
            let saved = project.read_saved(&project.config.baseline)?.unwrap_or_default();
            let updated = with_saved_comments(&audit.baseline.render(&entries), &saved);
            atomic::replace(&project.baseline_path(), &updated)?;
        }
        super::warn_of_untracked_entries(&audit, &entries, terminal);
    }
    let mut results = super::results(&project, &audit, audit.notes_on_files());
    results.findings.retain(|shown| shown.is_new && !arguments.accept_new);
    report = text::full(&results, terminal.color())
        + &listing(&project, &changes, if arguments.update { MOST_LISTED } else { usize::MAX })
        + &report
        + &progress(&audit, &changes, entries.len(), arguments.update);
    terminal.print(&report)?;
    if !results.findings.is_empty() {
        terminal.help(&format!(
            "an update never adds to the baseline; fix the {} or, if the team agrees, run `tmplint ratchet --update --accept-new`",
            count_of(results.findings.len(), "new finding")
        ));
    }
    if has_work && !arguments.update {
        terminal.help("run `tmplint ratchet --update` to write this");
    }
    Ok(results.status().max(u8::from(has_work && !arguments.update)))
}

/// The floors that the project is below, or that an update would take it below, each with its new count.
fn floors_above(
    project: &Project,
    audit: &Audit,
    entries_after: usize,
) -> Vec<(FloorKey, usize, Note)> {
    let tripped = FloorKey::all().filter_map(|key| {
        let now = audit.count(key)?;
        let after = if key == FloorKey::Baseline { entries_after } else { now };
        Some((
            key,
            after,
            ratchet::floor(project, key, now, false)
                .or_else(|| ratchet::floor(project, key, after, true))?,
        ))
    });
    tripped.collect()
}

fn lower_floors(project: &Project, below: &[(FloorKey, usize, Note)]) -> Result<String> {
    let floors =
        below.iter().map(|&(key, count, _)| (key, project.config.floor.of(key), count / 2));
    let floors: Vec<_> = floors.filter(|(_, old, new)| new < old).collect();
    if !floors.is_empty() {
        let saved = read_optional(&project.config_path())?.unwrap_or_default();
        let edited = edit::edit(&saved, project.config_name, |document| {
            floors.iter().try_for_each(|&(key, _, new)| edit::set_floor(document, key, new))
        })?;
        atomic::replace(&project.config_path(), &edited)?;
    }
    Ok(floors
        .iter()
        .map(|(key, old, new)| format!("Lowered `{}` from {old} to {new}.\n", key.name()))
        .collect())
}

enum Change<'a> {
    Fixed(&'a Identity),
    Forgotten(&'a Identity),
    Moved { from: &'a Identity, to: &'a Identity },
    Added(&'a Identity),
}

fn changes(audit: &Audit, accept_new: bool) -> Vec<Change<'_>> {
    let fixed = audit.entries_that_are(Fate::Fixed).map(|(entry, _)| Change::Fixed(entry));
    let forgotten = audit
        .entries_that_are(Fate::Unscanned)
        .chain(audit.entries_that_are(Fate::RuleOff))
        .map(|(entry, _)| Change::Forgotten(entry));
    let found = audit.findings().filter_map(|(finding, state)| match state {
        State::Moved(index) => {
            Some(Change::Moved { from: &audit.baseline.entries[index].0, to: &finding.identity })
        }
        State::New if accept_new => Some(Change::Added(&finding.identity)),
        _ => None,
    });
    let mut changes: Vec<_> = forgotten.chain(fixed).chain(found).collect();
    // What needs a reviewer goes first, as the list may be cut short.
    changes.sort_by_key(|change| !matches!(change, Change::Added(_)));
    changes
}

fn listing(project: &Project, changes: &[Change], most: usize) -> String {
    let describe = |entry: &Identity| format!("{}: {entry}", project.shown(&entry.path));
    let mut text = String::new();
    for change in changes.iter().take(most) {
        let line = match change {
            Change::Fixed(entry) => format!("fixed   {}", describe(entry)),
            Change::Forgotten(entry) => format!("forgot  {}", describe(entry)),
            Change::Added(entry) => format!("added   {}", describe(entry)),
            Change::Moved { from, to } if from.path == to.path => {
                format!("moved   {}, from `{}`", describe(to), from.scope)
            }
            Change::Moved { from, to } => {
                format!("moved   {}, from {}", describe(to), project.shown(&from.path))
            }
        };
        _ = writeln!(text, "{}", escape::line(&line));
    }
    if changes.len() > most {
        _ = writeln!(text, "… and {} more", grouped(changes.len() - most));
    }
    text
}

fn progress(audit: &Audit, changes: &[Change], left: usize, updated: bool) -> String {
    let count = |is: fn(&Change) -> bool| changes.iter().filter(|change| is(change)).count();
    let always = [
        (count(|change| matches!(change, Change::Fixed(_))), "fixed"),
        (count(|change| matches!(change, Change::Moved { .. })), "moved"),
    ];
    let if_any = [
        (count(|change| matches!(change, Change::Added(_))), "added"),
        (count(|change| matches!(change, Change::Forgotten(_))), "forgotten"),
    ];
    let counts = always
        .into_iter()
        .chain(if_any.into_iter().filter(|(count, _)| *count > 0))
        .chain([(left, "left")]);
    let counts: Vec<_> = counts.map(|(count, word)| format!("{} {word}", grouped(count))).collect();
    let lead = match (changes.is_empty(), audit.baseline.conflict.is_some(), updated) {
        (_, true, true) => "Resolved the conflict in the baseline",
        (_, true, false) => "An update would resolve the conflict in the baseline",
        (true, ..) if audit.states.contains(&State::New) => "The baseline is unchanged",
        (true, ..) => "The baseline is up to date",
        (.., true) => "Updated the baseline",
        (.., false) => "An update would change the baseline",
    };
    format!("{lead}: {}.\n", counts.join(", "))
}
