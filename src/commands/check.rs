//! `tmplint check`

use super::Terminal;
use crate::diagnostic::{NoteKind, Rule};
use crate::error::{Error, Result, suggest};
use crate::output::{Format, Results, statistics};
use crate::ratchet::{Audit, Base, load_resolved_baseline};
use crate::scan::Scanner;
use crate::workspace::project::Project;
use crate::workspace::walk::Selection;
use std::io::Read;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or folders to check; the default is the whole project
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the results
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Leave out the files that are not in git's index, as a commit hook needs
    #[arg(long)]
    tracked: bool,
    /// Report every finding as new
    #[arg(long)]
    no_baseline: bool,
    /// Also fail if the baseline grew or the configuration got weaker since this commit
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Make growth against --base a notice, not a failure
    #[arg(long, requires = "base")]
    allow_growth: bool,
    /// Report only these rules, separated by commas, even if they are off; ALL names all
    #[arg(long, value_name = "RULES", value_delimiter = ',', value_parser = rules_named)]
    select: Vec<Vec<Rule>>,
    /// Print a count for each rule, in place of the findings
    #[arg(long)]
    statistics: bool,
    /// Check standard input as if it were this file
    #[arg(long, value_name = "PATH", conflicts_with = "tracked")]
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

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<u8> {
    let (project, paths) = match &arguments.stdin_filename {
        Some(path) => project_of_stdin(path, &arguments.paths)?,
        None => Project::around(&arguments.paths)?,
    };
    super::warn_of_unused_config(&project, terminal);
    let base = arguments.base.as_deref().map(|name| {
        let git = project.git.as_ref().ok_or_else(|| {
            Error::new("`--base` needs a git checkout", "run it inside one, or leave the flag out")
        })?;
        Ok(Base { git, name, commit: git.resolve(name)?, allow_growth: arguments.allow_growth })
    });
    let base: Option<Base> = base.transpose()?;
    let baseline =
        (!arguments.no_baseline).then(|| load_resolved_baseline(&project)).transpose()?;
    // `--base` judges the configuration as it is written, so the selected rules go into a copy.
    let (selected, mut widened) = (arguments.select.concat(), project.clone());
    selected.iter().for_each(|&rule| widened.config.turn_on(rule));
    let scanner = Scanner::new(&widened)?;
    let selection = Selection { paths, only_tracked: arguments.tracked };
    let mut audit = Audit::run(
        &widened,
        &scanner,
        &selection,
        baseline,
        base.as_ref().map(|base| base.commit.as_str()),
    )?;
    let growth = base
        .as_ref()
        .map(|base| base.compare(&project, &scanner, &audit))
        .transpose()?
        .unwrap_or_default();
    if !selected.is_empty() {
        audit.keep_rules(&selected);
    }
    let notes = [audit.notes(&project), growth.notes].concat();
    let results =
        Results { entries_at_base: growth.entries_then, ..super::results(&project, &audit, notes) };

    super::warn_of_git_failure(&audit, terminal);
    super::warn_of_unscanned_paths(&project, &selection, &audit.scan, terminal);
    terminal.print(&render(&results, arguments, terminal)?)?;
    if arguments.format == Format::Concise {
        terminal.tell(&(results.summary() + "\n"));
    }
    let is_unadopted = !project.has_config
        && !arguments.no_baseline
        && !project.files.exists(&*project.config.baseline);
    if is_unadopted
        && !results.findings.is_empty()
        && matches!(arguments.format, Format::Text | Format::Concise)
    {
        terminal.help("`tmplint init` grandfathers today's findings, so that only new ones fail");
    }
    let has_grown = results.notes.iter().any(|note| note.kind == NoteKind::Growth);
    if let Some(Base { name, .. }) =
        base.filter(|base| has_grown && base.git.is_behind(&base.commit))
    {
        terminal.help(&format!(
            "{name} has commits that this branch lacks, and what they fixed looks like growth here; merge them, or \
             pass `--base \"$(git merge-base {name} HEAD)\"`"
        ));
    }
    let status = results.status();
    // The process is about to end, and freeing every finding would only delay that.
    drop(results);
    std::mem::forget(audit);
    Ok(status)
}
