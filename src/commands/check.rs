//! `tmplint check`

use super::Terminal;
use crate::diagnostic::{NoteKind, Rule};
use crate::error::{Error, Result, suggest};
use crate::fix::Fixer;
use crate::output::{Format, Results, statistics};
use crate::ratchet::{Audit, Base, State, load_resolved_baseline};
use crate::scan::Scanner;
use crate::words::count_of;
use crate::workspace::files::Files;
use crate::workspace::project::Project;
use crate::workspace::walk::Selection;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("compares").args(["base", "tracked", "staged"]).multiple(true)))]
pub struct Arguments {
    /// Files or folders to check; the default is the whole project
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the results
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Leave out the files that are not in git's index, and fail on what got worse since HEAD
    #[arg(long)]
    tracked: bool,
    /// As --tracked, but read sources, configuration and baseline from git's index
    #[arg(long)]
    staged: bool,
    /// Report every finding as new
    #[arg(long)]
    no_baseline: bool,
    /// Also fail if a verdict got worse, the baseline grew or the configuration got weaker since
    /// this commit
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Make growth and worse verdicts a notice, not a failure
    #[arg(long, requires = "compares")]
    allow_growth: bool,
    /// Report only these rules, separated by commas, even if they are off; ALL names all
    #[arg(long, value_name = "RULES", value_delimiter = ',', value_parser = rules_named)]
    select: Vec<Vec<Rule>>,
    /// Print a count for each rule, in place of the findings
    #[arg(long)]
    statistics: bool,
    /// Check standard input as if it were this file
    #[arg(long, value_name = "PATH", conflicts_with_all = ["tracked", "staged"])]
    stdin_filename: Option<PathBuf>,
}

fn rules_named(name: &str) -> std::result::Result<Vec<Rule>, String> {
    match Rule::named(name.trim()) {
        Some(rule) => Ok(vec![rule]),
        None if name == "ALL" => Ok(Rule::ALL.into()),
        None => Err(suggest(name, Rule::ALL.map(Rule::name))),
    }
}

fn project_of_stdin(path: &Path, others: &[PathBuf]) -> Result<(Project, Vec<String>)> {
    if others.iter().any(|other| other != Path::new("-")) {
        return Err(Error::new("`--stdin-filename` takes no other path", "leave the paths out"));
    }
    let mut content = Vec::new();
    let read = std::io::stdin().read_to_end(&mut content);
    read.map_err(|error| Error::io("read", Path::new("standard input"), &error))?;
    Project::around_unsaved(path, content)
}

fn render(results: &Results, arguments: &Arguments, terminal: &Terminal) -> Result<String> {
    Ok(match arguments.format {
        format if !arguments.statistics => results.render(format, terminal.color()),
        Format::Text => statistics::text(results) + &results.summary() + "\n",
        Format::Concise => statistics::text(results),
        Format::Json => statistics::json(results),
        _ => {
            return Err(Error::new(
                "`--statistics` has no such format",
                "use text, concise or json",
            ));
        }
    })
}

/// Gives the new findings their fixes, and says how many each command has.
fn find_fixes(project: &Project, scanner: &Scanner, audit: &mut Audit) -> Vec<String> {
    let is_new: Vec<_> = audit.findings().map(|(_, state)| state.entry().is_none()).collect();
    let findings = &mut audit.scan.findings;
    let is_complete = Fixer::new(project, scanner).hint(findings, |index| is_new[index]);
    let mut counts = BTreeMap::new();
    for fix in findings.iter().filter_map(|finding| finding.fix.as_ref()) {
        *counts.entry(fix.command()).or_insert(0) += 1;
    }
    let bound = if is_complete { "" } else { "at least " };
    let line =
        |(command, count)| format!("`{command}` can fix {bound}{}", count_of(count, "new finding"));
    counts.into_iter().map(line).collect()
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<u8> {
    let (project, paths) = match &arguments.stdin_filename {
        Some(path) => project_of_stdin(path, &arguments.paths)?,
        None if arguments.staged => Project::staged_around(&arguments.paths)?,
        None => Project::around(&arguments.paths)?,
    };
    super::warn_of_unused_config(&project, terminal);
    let open = |name: &str| Base::open(&project, name, arguments.allow_growth);
    let base = arguments.base.as_deref().map(open).transpose()?;
    let baseline =
        (!arguments.no_baseline).then(|| load_resolved_baseline(&project)).transpose()?;
    // `--base` judges the configuration as it is written, so the selected rules go into a copy.
    let (selected, mut widened) = (arguments.select.concat(), project.clone());
    selected.iter().for_each(|&rule| widened.config.turn_on(rule));
    let scanner = Scanner::new(&widened)?;
    let selection = Selection { paths, only_tracked: arguments.tracked };
    let commit = base.as_ref().map(|base| base.revision.commit.as_str());
    let mut audit = Audit::run(&widened, &scanner, &selection, baseline, commit)?;
    if !selected.is_empty() {
        audit.keep_rules(&selected);
    }
    let growth = base.as_ref().map(|base| base.compare(&project, &scanner, &audit)).transpose()?;
    let mut notes = [audit.notes(&project), growth.unwrap_or_default()].concat();
    notes.extend(audit.mark_worse(&widened, base.as_slice())?);
    if (arguments.tracked || arguments.staged) && audit.grandfathered_leaks().next().is_some() {
        // The first commit has no parent, and one that repairs the configuration a broken one.
        let parents = Vec::from_iter(["HEAD", "MERGE_HEAD"].into_iter().flat_map(open));
        if parents.iter().all(|parent| Some(&*parent.revision.commit) != commit) {
            notes.extend(audit.mark_worse(&widened, &parents)?);
        }
    }
    let fixable = match arguments.format {
        Format::Text | Format::Concise => find_fixes(&widened, &scanner, &mut audit),
        _ => Vec::new(),
    };
    let entries_at_base =
        base.as_ref().and_then(|base| Some(base.baseline.as_ref()?.entries.len()));
    let results = Results { entries_at_base, ..super::results(&project, &audit, notes) };

    super::warn_of_git_failure(&audit, terminal);
    super::warn_of_unscanned_paths(&project, &selection, &audit.scan, terminal);
    terminal.print(&render(&results, arguments, terminal)?)?;
    if arguments.format == Format::Concise {
        terminal.tell(&(results.summary() + "\n"));
    }
    fixable.iter().for_each(|line| terminal.help(line));
    suggest_next_steps(arguments, &project, base.as_ref(), &audit, &results, terminal);
    let status = results.status();
    // The process is about to end, and freeing every finding would only delay that.
    drop(results);
    std::mem::forget(audit);
    Ok(status)
}

fn suggest_next_steps(
    arguments: &Arguments,
    project: &Project,
    base: Option<&Base>,
    audit: &Audit,
    results: &Results,
    terminal: &Terminal,
) {
    let baseline = &*project.config.baseline;
    let is_unadopted =
        !project.has_config && !arguments.no_baseline && !project.files.exists(baseline);
    if is_unadopted
        && !results.findings.is_empty()
        && matches!(arguments.format, Format::Text | Format::Concise)
    {
        terminal.help("`tmplint init` grandfathers today's findings, so that only new ones fail");
    }
    if arguments.staged && results.status() > 0 {
        let disk = Files::disk(&project.root);
        let differs = |path: &&str| {
            let [saved, staged] = [&disk, &project.files].map(|files| files.text(path).ok());
            saved.iter().flat_map(|it| it.lines()).ne(staged.iter().flat_map(|it| it.lines()))
        };
        for path in [project.config_name, baseline].into_iter().filter(differs) {
            terminal.help(&format!("{} has changes that are not staged", project.shown(path)));
        }
    }
    let got_worse = audit.states.iter().any(|state| matches!(state, State::Worse { .. }));
    if got_worse {
        terminal.help(
            "a grandfathered finding may not become a likely leak; restore its cleanup or, if the team agrees to it, pass `--allow-growth`",
        );
    }
    let has_grown = got_worse || results.notes.iter().any(|note| note.kind == NoteKind::Growth);
    if let Some(Base { name, revision, .. }) = base
        && has_grown
        && revision.git.is_behind(&revision.commit)
    {
        terminal.help(&format!(
            "{name} has commits that this branch lacks, and what they fixed looks like growth here; merge them, or \
             pass `--base \"$(git merge-base {name} HEAD)\"`"
        ));
    }
}
