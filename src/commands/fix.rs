//! `tmplint fix`

use super::Terminal;
use crate::atomic;
use crate::diagnostic::{Context, Cure, Note, Safety};
use crate::error::{Error, Result};
use crate::fix::{Fixer, NOT_NAMED, Plan};
use crate::output::{escape, text};
use crate::scan::{self, Scanner};
use crate::words::count_of;
use crate::workspace::project::Project;
use crate::workspace::walk::Selection;
use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;

const MOST_UNNAMED: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or folders to fix; the default is the whole project
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Cure the likely leaks in test code in the test runner's own idiom; needs no helper
    #[arg(long, conflicts_with = "literals")]
    leaks: bool,
    /// Move the temp literals in test code that are only data to /nonexistent; needs --unsafe
    #[arg(long, requires = "allow_unsafe")]
    literals: bool,
    /// Print the changes, and write nothing
    #[arg(long)]
    diff: bool,
    /// Also make changes that can break a test: --literals, and Effect's makeTempDirectoryScoped
    #[arg(long = "unsafe")]
    allow_unsafe: bool,
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<u8> {
    let (project, paths) = Project::around(&arguments.paths)?;
    super::warn_of_unused_config(&project, terminal);
    let cure = match arguments {
        Arguments { leaks: true, .. } => Cure::Leaks,
        Arguments { literals: true, .. } => Cure::Literals,
        _ => Cure::Helper,
    };
    let scanner = Scanner::new(&project)?;
    let fixer = Fixer::new(&project, &scanner);
    if cure == Cure::Helper {
        fixer.require_helpers()?;
    }
    let selection = Selection { paths, ..Selection::default() };
    let scan = scan::scan_project(&scanner, &project, &selection)?;
    super::warn_of_unscanned_paths(&project, &selection, &scan, terminal);
    let safety = if arguments.allow_unsafe { Safety::Unsafe } else { Safety::Safe };
    let mut plans = fixer.plan(&scan.findings, cure, safety)?;
    for plan in &mut plans {
        match &plan.change {
            Some((saved, edited)) if arguments.diff => {
                terminal.print(&text::diff(&project.shown(&plan.file.path), saved, edited))?;
            }
            Some(_) => write(plan)?,
            None => {}
        }
    }

    let notes: Vec<_> = scan.unchecked.iter().map(Note::from).collect();
    let report = text::notes(&project, &notes, false) + &report(&project, arguments, cure, &plans);
    if arguments.diff {
        terminal.tell(&report)
    } else {
        terminal.print(&report)?
    }
    let caveats: BTreeSet<_> = plans.iter().flat_map(|plan| &plan.caveats).collect();
    caveats.into_iter().for_each(|caveat| terminal.warn(caveat));
    let is_changed = plans.iter().any(|plan| plan.change.is_some());
    if is_changed && !arguments.diff {
        terminal.help("run the tests, then `tmplint ratchet --update`");
    } else if !is_changed
        && cure == Cure::Helper
        && project.config.helper.iter().all(|it| it.r#for.is_empty())
    {
        return Err(Error::new(
            "no helper has a `for` that says which files may be rewritten",
            "`tmplint fix --leaks` needs none; or write one with `tmplint helper PATH`, or give your \
             `[[helper]]` a `name` and a `for`",
        ));
    }
    let shipped = scan.findings.iter().filter(|it| it.context == Context::Source);
    let shipped = shipped.filter(|it| cure == Cure::Leaks && it.verdict.is_likely_leak()).count();
    if shipped > 0 {
        terminal.help(&format!(
            "`--leaks` leaves {} outside test code; if `tmplint report` shows test helpers among \
             them, add those files to `tests` in the configuration",
            count_of(shipped, "likely leak")
        ));
    }
    Ok(if scan.unchecked.is_empty() { 0 } else { 2 })
}

/// Planning a large project takes long enough for an editor to save a file meanwhile.
fn write(plan: &mut Plan) -> Result<()> {
    let (path, Some((saved, edited))) = (&plan.file.on_disk, &plan.change) else { return Ok(()) };
    if std::fs::metadata(path).is_ok_and(|found| found.permissions().readonly()) {
        plan.give_up("the file is read-only");
    } else if std::fs::read(path).is_ok_and(|now| now == saved.as_bytes()) {
        atomic::replace(path, edited.as_bytes())?;
    } else {
        plan.give_up("the file changed while `fix` ran");
    }
    Ok(())
}

/// What is left and why, and the totals.
fn report(project: &Project, arguments: &Arguments, cure: Cure, plans: &[Plan]) -> String {
    let left: Vec<_> =
        plans.iter().flat_map(|plan| plan.left.iter().map(move |left| (plan, left))).collect();
    // A project's whole source, outside the tests, is no news.
    let unnamed = left.iter().filter(|(_, left)| left.reason == NOT_NAMED).count();
    let lists_all = unnamed <= MOST_UNNAMED || !arguments.paths.is_empty();
    let mut report = String::new();
    for (plan, left) in left.iter().filter(|(_, left)| lists_all || left.reason != NOT_NAMED) {
        let path = escape::leading_path(&project.shown(&plan.file.path));
        let line = if arguments.diff { left.line } else { left.line_after };
        _ = writeln!(report, "{path}:{line}: left: {}", left.reason);
    }
    if !lists_all {
        let count = count_of(unnamed, "finding");
        _ = writeln!(
            report,
            "Left {count} in files that no helper's `for` names; `tmplint fix --diff .` lists them."
        );
    }
    let (would, did, what) = match cure {
        Cure::Helper => ("Would convert", "Converted", "raw mint"),
        Cure::Leaks => ("Would cure", "Cured", "likely leak"),
        Cure::Literals => ("Would move", "Moved", "literal"),
    };
    _ = writeln!(
        report,
        "{} {} in {}; {} left.",
        if arguments.diff { would } else { did },
        count_of(plans.iter().map(|plan| plan.fixed.len()).sum(), what),
        count_of(plans.iter().filter(|plan| plan.change.is_some()).count(), "file"),
        left.len()
    );
    report
}
