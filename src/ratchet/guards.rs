//! Anti-vacuity guards: the ways in which a green check could mean "did not look".

use super::{Audit, Fate, is_outside_sparse_checkout};
use crate::diagnostic::{Context, Identity, Note, NoteKind, Verdict};
use crate::scan::{Outline, Scan};
use crate::words::{count_of, first_few};
use crate::workspace::config::{self, FloorKey};
use crate::workspace::project::Project;
use crate::workspace::walk::{self, SourceFile};
use std::collections::BTreeMap;

fn vacuous(project: &Project, message: impl Into<String>, remedy: impl Into<String>) -> Note {
    Note::new(NoteKind::Vacuous, project.config_name, message, remedy)
}

pub fn something_was_checked(
    project: &Project,
    scan: &Scan,
    controls: &[SourceFile],
    is_whole: bool,
    untracked: &[String],
) -> Vec<Note> {
    let config = &project.config;
    let mut notes = Vec::new();
    if is_whole {
        let files = || scan.files.iter().chain(controls);
        let unmatched = config
            .include
            .each()
            .filter(|(_, alone)| !files().any(|file| alone.matches(&file.path)));
        notes.extend(unmatched.map(|(pattern, _)| {
            vacuous(
                project,
                format!("the `include` pattern `{}` matches no scanned file", pattern.as_str()),
                "correct the pattern, or remove it",
            )
        }));
    }
    if is_whole && scan.files.is_empty() && notes.is_empty() {
        let message = format!(
            "no JavaScript, TypeScript, Python or Rust file was found in {}",
            project.root.display()
        );
        let remedy = match untracked.len() > controls.len() {
            true => {
                "git tracks none of the source files there: `git add` them, or leave out `--tracked`"
            }
            false => {
                "run tmplint in the project's folder, and check `include`, `exclude` and the ignore rules"
            }
        };
        notes.push(vacuous(project, message, remedy));
    }
    let none_anywhere = config.rules.is_empty()
        && config.r#override.iter().all(|changes| changes.rules.as_ref().is_none_or(Vec::is_empty));
    let sees_nothing = |path: &str| {
        Context::ALL.map(|context| config.policy(path, context)).iter().all(|policy| {
            policy.rules.is_empty()
                || Verdict::ALL.iter().all(|verdict| policy.allow.contains(verdict))
        })
    };
    if none_anywhere
        || (is_whole
            && !scan.files.is_empty()
            && scan.files.iter().all(|file| sees_nothing(&file.path)))
    {
        notes.push(vacuous(
            project,
            "no rule is on for any scanned file, or every verdict is allowed",
            "name at least one rule in `rules`, and check `allow` and the overrides",
        ));
    }
    notes
}

pub fn helpers_exist(project: &Project) -> Vec<Note> {
    let check = |helper: &config::Helper| {
        let path = &*helper.path;
        if !project.files.is_file(path) {
            let problem =
                if project.files.exists(path) { "is not a file" } else { "does not exist" };
            return Some(vacuous(
                project,
                format!("the helper {path} {problem}"),
                "correct `path` in its `[[helper]]`, or remove the table",
            ));
        }
        let name = helper.name.as_ref()?;
        let (problem, remedy) = match Outline::of(&project.files, path) {
            Some(outline) if outline.defined.contains(name.last_word()) => return None,
            Some(outline) if outline.has_default_export => (
                "does not define",
                "correct `name` in its `[[helper]]`, or give the function that name, even if it is the default export",
            ),
            Some(_) => (
                "does not define",
                "correct `name` in its `[[helper]]`, or define a function of that name",
            ),
            None => (
                "cannot be parsed to find",
                "make `path` in its `[[helper]]` a source file that parses",
            ),
        };
        Some(vacuous(project, format!("the helper {path} {problem} `{}`", &**name), remedy))
    };
    project.config.helper.iter().filter_map(check).collect()
}

/// What hides a baseline entry.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Hidden {
    LeftOut { because: &'static str },
    SparseCheckout,
    RuleOff { rule: &'static str },
}

impl Audit {
    /// Entries whose files are still there, but are not looked at for their rule.
    pub fn unscanned_entries(&self, project: &Project) -> Vec<Note> {
        let mut groups: BTreeMap<Hidden, Vec<&(Identity, usize)>> = BTreeMap::new();
        for (entry, fate) in self.baseline.entries.iter().zip(&self.fates) {
            let Identity { path, rule, .. } = &entry.0;
            let hidden = match fate {
                Fate::Unscanned
                    if project.config.scans(path) && is_outside_sparse_checkout(project, path) =>
                {
                    Hidden::SparseCheckout
                }
                Fate::Unscanned => Hidden::LeftOut { because: walk::why_left_out(project, path) },
                Fate::RuleOff => Hidden::RuleOff { rule: rule.name() },
                _ => continue,
            };
            groups.entry(hidden).or_default().push(entry);
        }
        let notes = groups.into_iter().map(|(hidden, entries)| {
            let mut paths: Vec<_> = entries.iter().map(|(entry, _)| entry.path.as_str()).collect();
            paths.dedup();
            let (count, paths) = (count_of(entries.len(), "baseline entry"), first_few(&paths, 3));
            let undo = "undo that or, if it was meant, run `tmplint ratchet --update --forget-unscanned`";
            let (message, remedy) = match hidden {
                Hidden::LeftOut { because } => (
                    format!("files that still exist are no longer scanned, which hides {count}"),
                    format!("{because}; {undo}"),
                ),
                Hidden::SparseCheckout => (
                    format!("this sparse checkout lacks the files of {count}"),
                    "run `git sparse-checkout disable`, or pass `tmplint check` only the folders that are here".into(),
                ),
                Hidden::RuleOff { rule } => (format!("`{rule}` is off for {count}"), undo.into()),
            };
            let message = format!("{message}: {paths}");
            Note::new(NoteKind::Vacuous, &project.config.baseline, message, remedy).at(entries[0].1)
        });
        notes.collect()
    }

    /// Today's count for a floor, if this run can know it.
    pub fn count(&self, key: FloorKey) -> Option<usize> {
        match key {
            FloorKey::Baseline => self.uses_baseline.then_some(self.baseline.entries.len()),
            _ if !self.selection.is_whole() => None,
            FloorKey::Files(language) => Some(self.scan.count(language)),
            FloorKey::HelperCalls => Some(self.scan.helper_calls),
        }
    }
}

/// A note if a count is below its floor. With `after_update`, the count is the one that an update
/// would leave.
pub fn floor(project: &Project, key: FloorKey, count: usize, after_update: bool) -> Option<Note> {
    let floor = Some(project.config.floor.of(key)).filter(|&floor| count < floor)?;
    let (state, cause) = match key {
        FloorKey::Files(language) => (
            format!("{} scanned", count_of(count, &format!("{} file", language.name()))),
            "files dropped out of the scan",
        ),
        FloorKey::Baseline if after_update => (
            format!("the update would leave {}", count_of(count, "baseline entry")),
            "the scan has gone blind",
        ),
        FloorKey::Baseline => (
            format!("the baseline has {}", count_of(count, "entry")),
            "it lost lines, which git can restore",
        ),
        FloorKey::HelperCalls => (
            format!("{} of the helper found", count_of(count, "call")),
            "the helper was renamed or its callers are not scanned",
        ),
    };
    let remedy = format!(
        "check whether {cause}; if the drop is real, run `tmplint ratchet --update --lower-floor`"
    );
    Some(vacuous(project, format!("{state}, below `{}` = {floor}", key.name()), remedy))
}
