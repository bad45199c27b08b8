//! `tmplint fix`

use super::Terminal;
use crate::atomic;
use crate::diagnostic::{Finding, Note, Rule, Unchecked};
use crate::error::{Error, Result};
use crate::fix::{self, Helper, Plan, Target, Wanted};
use crate::output::{escape, text};
use crate::scan::{self, Outline, Scanner};
use crate::source::{Dialect, Family};
use crate::words::count_of;
use crate::workspace::project::Project;
use crate::workspace::walk::{Selection, SourceFile};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::PathBuf;

const NOT_NAMED: &str = "no helper's `for` names this file";
const MOST_UNNAMED: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or folders to fix; the default is all that a helper's `for` names
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the changes, and write nothing
    #[arg(long)]
    diff: bool,
    /// Also change Effect's makeTempDirectory to makeTempDirectoryScoped, which throws without a scope
    #[arg(long = "unsafe")]
    allow_unsafe: bool,
}

struct Fixer<'a> {
    project: &'a Project,
    scanner: Scanner<'a>,
    arguments: &'a Arguments,
    outlines: BTreeMap<&'a str, Outline>,
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<u8> {
    let (project, paths) = Project::around(&arguments.paths)?;
    let config = &project.config;
    let fixer = Fixer {
        project: &project,
        scanner: Scanner::new(&project)?,
        arguments,
        outlines: outlines(&project)?,
    };
    let selection = Selection { paths, only_tracked: false };
    let scan = scan::scan_project(&fixer.scanner, &project, &selection)?;
    super::warn_of_unused_config(&project, terminal);
    super::warn_of_unscanned_paths(&project, &selection, &scan, terminal);
    let mints: Vec<_> =
        scan.findings.iter().filter(|finding| finding.identity.rule == Rule::RawMint).collect();
    let mut unchecked: Vec<Unchecked> = scan.unchecked.clone();
    let (mut converted, mut files, mut left, mut caveats) = (0, 0, Vec::new(), BTreeSet::new());
    for mints in mints.chunk_by(|a, b| a.identity.path == b.identity.path) {
        let Ok(index) = scan.files.binary_search_by(|file| file.path.cmp(&mints[0].identity.path))
        else {
            continue;
        };
        let file = &scan.files[index];
        match fixer.fix(file, mints, terminal)? {
            Ok(mut plan) => {
                if !arguments.diff {
                    plan.left
                        .iter_mut()
                        .zip(&plan.lines_after)
                        .for_each(|((line, _), after)| *line = *after);
                }
                (converted, files) =
                    (converted + plan.converted, files + usize::from(plan.converted > 0));
                left.extend(plan.left.into_iter().map(|(line, reason)| (&file.path, line, reason)));
                caveats.extend(plan.caveats);
            }
            Err(file) => unchecked.push(file),
        }
    }

    let mut report =
        text::notes(&project, &unchecked.iter().map(Note::from).collect::<Vec<_>>(), false);
    // A project's whole source, outside the tests, is no news.
    let unnamed = left.iter().filter(|(.., reason)| *reason == NOT_NAMED).count();
    let lists_all = unnamed <= MOST_UNNAMED || !arguments.paths.is_empty();
    for (path, line, reason) in left.iter().filter(|(.., reason)| lists_all || *reason != NOT_NAMED)
    {
        _ = writeln!(
            report,
            "{}:{line}: left: {reason}",
            escape::leading_path(&project.shown(path))
        );
    }
    if !lists_all {
        _ = writeln!(
            report,
            "Left {} in files that no helper's `for` names; `tmplint fix --diff .` lists them.",
            count_of(unnamed, "raw mint")
        );
    }
    let verb = if arguments.diff { "Would convert" } else { "Converted" };
    _ = writeln!(
        report,
        "{verb} {} in {}; {} left.",
        count_of(converted, "raw mint"),
        count_of(files, "file"),
        left.len()
    );
    if arguments.diff {
        terminal.tell(&report)
    } else {
        terminal.print(&report)?
    }
    caveats.iter().for_each(|caveat| terminal.warn(caveat));
    if converted > 0 && !arguments.diff {
        terminal.help("run the tests, then `tmplint ratchet --update`");
    } else if converted == 0 && config.helper.iter().all(|helper| helper.r#for.is_empty()) {
        let remedy = "write one with `tmplint helper --runner RUNNER PATH`, or give your `[[helper]]` a `name` and a `for`";
        return Err(Error::new(
            "no helper has a `for` that says which files may be rewritten",
            remedy,
        ));
    }
    Ok(if unchecked.is_empty() { 0 } else { 2 })
}

/// What each helper that `fix` may write calls of defines.
fn outlines(project: &Project) -> Result<BTreeMap<&str, Outline>> {
    let named = project
        .config
        .helper
        .iter()
        .filter(|helper| !helper.r#for.is_empty())
        .filter_map(|helper| Some((&*helper.path, helper.name.as_ref()?)));
    let outline = |(path, name): (&'_ str, &crate::workspace::config::CallName)| {
        let outline = Outline::of(&project.files, path)
            .filter(|outline| outline.defined.contains(name.last_word()));
        outline.ok_or_else(|| {
            Error::new(
                format!("the helper {path} does not exist, or does not define `{}`", &**name),
                "correct its `[[helper]]` in tmplint.toml",
            )
        })
    };
    named.map(|helper| Ok((helper.0, outline(helper)?))).collect()
}

impl Fixer<'_> {
    fn fix(
        &self,
        file: &SourceFile,
        mints: &[&Finding],
        terminal: &Terminal,
    ) -> Result<std::result::Result<Plan, Unchecked>> {
        let leave = |reason| {
            Ok(Ok(Plan {
                left: mints.iter().map(|mint| (mint.start.line, reason)).collect(),
                ..Plan::default()
            }))
        };
        let helpers = &self.project.config.helper;
        let same_language = |path: &str| {
            Dialect::of(path).is_some_and(|dialect| dialect.family() == file.dialect.family())
        };
        let helper = helpers.iter().rev().find(|helper| {
            helper.r#for.matches(&file.path)
                && same_language(&helper.path)
                && *helper.path != *file.path
        });
        if file.dialect.family() == Family::Rust {
            return leave("`fix` does not rewrite Rust");
        } else if helper.is_none() && !helpers.is_empty() {
            return leave(NOT_NAMED);
        }
        let saved = self
            .project
            .files
            .read(&file.on_disk)
            .map_err(|error| Error::io("read", &file.on_disk, &error))?;
        let Some(saved) = std::str::from_utf8(&saved).ok().filter(|text| !text.contains('\0'))
        else {
            return leave("the file is not clean UTF-8");
        };
        let (mark, original) =
            saved.split_at(saved.len() - saved.trim_start_matches('\u{feff}').len());
        let exists = |path: &str| self.project.files.exists(path);
        let helper = helper.ok_or(NOT_NAMED).and_then(|helper| {
            let (name, outline) = helper
                .name
                .as_ref()
                .zip(self.outlines.get(&*helper.path))
                .ok_or("the helper has no `name`")?;
            let name = Some(name.last_word())
                .filter(|word| **word == **name)
                .ok_or("the helper's `name` is not a plain function")?;
            let is_default_export = outline.default_export.as_deref() == Some(name);
            let wanted = Wanted {
                from_file: &file.path,
                helper_file: &helper.path,
                name,
                is_default_export,
                is_module: outline.is_module,
                exists: &exists,
            };
            Ok(Helper { wanted, is_async: outline.asynchronous.contains(name) })
        });
        let target = Target {
            path: &file.path,
            dialect: file.dialect,
            helper,
            allow_unsafe: self.arguments.allow_unsafe,
        };
        let plan = fix::plan(&self.scanner, &target, original);
        match plan
            .as_ref()
            .ok()
            .and_then(|plan| plan.edited.as_ref())
            .map(|edited| [mark, edited].concat())
        {
            Some(edited) if self.arguments.diff => {
                terminal.print(&text::diff(&self.project.shown(&file.path), saved, &edited))?
            }
            Some(_)
                if std::fs::metadata(&file.on_disk)
                    .is_ok_and(|found| found.permissions().readonly()) =>
            {
                return leave("the file is read-only");
            }
            Some(edited) => atomic::replace(&file.on_disk, edited.as_bytes())?,
            None => {}
        }
        Ok(plan)
    }
}
