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
use crate::workspace::config::{FloorKey, rewrite};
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
    /// Leave out the files that are not in git's index, as a commit hook needs
    #[arg(long)]
    tracked: bool,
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
        &Selection { paths: Vec::new(), only_tracked: arguments.tracked },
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
    if !arguments.lower_floor {
        // An entry whose site was seen can go without that being a sign of blindness.
        let unexplained = floors_above(&project, &audit, entries.len() + audit.spare_but_seen);
        blind.extend(unexplained.into_iter().map(|(.., note)| note));
    }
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

/// The floors that the project is below, or that an update would take it below, each with its new
/// count.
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
        let edited = rewrite::edit(&saved, project.config_name, |document| {
            floors.iter().try_for_each(|&(key, _, new)| rewrite::set_floor(document, key, new))
        })?;
        atomic::replace(&project.config_path(), &edited)?;
    }
    Ok(floors
        .iter()
        .map(|(key, old, new)| format!("Lowered `{}` from {old} to {new}.\n", key.name()))
        .collect())
}

/// In the order in which they are listed: what needs a reviewer first, as the list may be cut
/// short.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Added,
    Forgotten,
    Fixed,
    Allowed,
    Merged,
    Moved,
}

impl Kind {
    /// For a line of the list, and for the totals.
    fn words(self) -> [&'static str; 2] {
        match self {
            Self::Added => ["added"; 2],
            Self::Forgotten => ["forgot", "forgotten"],
            Self::Fixed => ["fixed"; 2],
            Self::Allowed => ["allowed"; 2],
            Self::Merged => ["merged"; 2],
            Self::Moved => ["moved"; 2],
        }
    }
}

struct Change<'a> {
    kind: Kind,
    entry: &'a Identity,
    moved_from: Option<&'a Identity>,
}

fn changes(audit: &Audit, accept_new: bool) -> Vec<Change<'_>> {
    let dropped = audit.baseline.identities().zip(&audit.fates).filter_map(|(entry, fate)| {
        let kind = match fate {
            Fate::Found | Fate::NotJudged => return None,
            Fate::Unscanned | Fate::RuleOff | Fate::Untracked => Kind::Forgotten,
            Fate::Fixed => Kind::Fixed,
            Fate::Allowed => Kind::Allowed,
            Fate::Merged => Kind::Merged,
        };
        Some(Change { kind, entry, moved_from: None })
    });
    let written = audit.findings().filter_map(|(finding, state)| {
        let (kind, moved_from) = match state {
            State::Moved(index) => (Kind::Moved, Some(&audit.baseline.entries[index].0)),
            State::New if accept_new => (Kind::Added, None),
            _ => return None,
        };
        Some(Change { kind, entry: &finding.identity, moved_from })
    });
    let mut changes: Vec<_> = dropped.chain(written).collect();
    changes.sort_by_key(|change| change.kind);
    changes
}

fn listing(project: &Project, changes: &[Change], most: usize) -> String {
    let mut text = String::new();
    for Change { kind, entry, moved_from } in changes.iter().take(most) {
        let origin = match moved_from {
            None => String::new(),
            Some(old) if old.path != entry.path => format!(", from {}", project.shown(&old.path)),
            Some(old) if old.scope == entry.scope => format!(", from `{}`", old.what),
            Some(old) if old.scope.is_empty() => ", from the top level".into(),
            Some(old) => format!(", from `{}`", old.scope),
        };
        let line =
            format!("{:<7} {}: {entry}{origin}", kind.words()[0], project.shown(&entry.path));
        _ = writeln!(text, "{}", escape::line(&line));
    }
    if changes.len() > most {
        _ = writeln!(text, "… and {} more", grouped(changes.len() - most));
    }
    text
}

fn progress(audit: &Audit, changes: &[Change], left: usize, updated: bool) -> String {
    let count = |kind| (changes.iter().filter(|it| it.kind == kind).count(), kind.words()[1]);
    let always = [Kind::Fixed, Kind::Moved].map(count);
    let if_any = [Kind::Merged, Kind::Allowed, Kind::Added, Kind::Forgotten].map(count);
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
