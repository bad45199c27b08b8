//! `tmplint run`, where it is supported.

use super::attribute::{Attributed, attribute};
use super::{Arguments, Keep};
use crate::atomic;
use crate::catalog::TEMP_VARIABLES;
use crate::commands::Terminal;
use crate::error::{Error, Result};
use crate::output::run_report::RunReport;
use crate::roots;
use crate::runtime::checkout::Checkout;
use crate::runtime::checkout::reap::{self, Reaper};
use crate::runtime::folder::{self, RunFolder};
use crate::runtime::sweep::{self, Outcome};
use crate::runtime::trace::Tracers;
use crate::runtime::watch::Watch;
use crate::runtime::{Progress, TempRoot, child};
use crate::workspace::config::Reap;
use crate::workspace::project::Project;
use std::ffi::{CString, OsStr};
use std::fmt::Display;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

/// A socket's path holds 103 bytes on macOS and 107 on Linux, and Python's `multiprocessing` adds
/// 32.
const LONGEST_FOR_SOCKETS: usize = if cfg!(target_os = "linux") { 107 - 32 } else { 103 - 32 };

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<u8> {
    let project = Project::current()?;
    let root = TempRoot::open(&TEMP_VARIABLES)?;
    let other_roots =
        roots::UNIX.into_iter().chain(project.config.extra_roots.iter().map(|root| &**root));
    let watch = Watch::new(&root, sweep_dead_runs(&root, terminal), other_roots);
    let warn_of_git = |error: Error| {
        terminal.warn(&format!("changes to the checkout are not reported, because {}", error.cause))
    };
    let before = project.git.as_ref().and_then(|git| {
        let listed =
            Progress::during("listing the checkout", |_| Checkout::list(git, &project.root));
        Some((listed.map_err(warn_of_git).ok()?, reap::starting_line(&project.config.run.reap)))
    });
    let folder = RunFolder::create(&root, arguments.home)
        .map_err(|error| Error::io("make a run folder in", &root.path, &error))?;
    let path = folder.path();

    let tracers = arguments.trace.then(|| Tracers::install(&folder)).transpose();
    let tracers = tracers.map_err(|error| {
        remove(&folder, false, terminal);
        Error::new(
            format!("cannot put the tracers in {}: {error}", path.display()),
            "point TMPDIR at another folder, or leave out `--trace`",
        )
    })?;

    let ran = start(arguments, &folder, tracers.as_ref(), terminal);
    let exit_code = ran.unwrap_or_else(|status| status);
    let wants_keeping =
        arguments.keep == Keep::Always || (arguments.keep == Keep::Failure && exit_code != 0);
    let is_kept = wants_keeping && ran.is_ok() && !folder.is_gone();
    // Marked first, so that the evidence outlasts an interruption of what follows.
    if let Some(Err(error)) = is_kept.then(|| folder.mark(true)) {
        terminal.warn(&format!("cannot mark {} as kept: {error}", path.display()));
    }

    let counted =
        Progress::during("counting", |progress| folder.leftovers(progress)).inspect_err(|error| {
            terminal.warn(&format!("cannot count what the command left: {error}"))
        });
    let (is_counted, surveyed) = (counted.is_ok(), counted.unwrap_or_default());
    let has_mount = surveyed.iter().any(|(_, survey)| survey.has_mount);
    let entries = surveyed.into_iter().map(|(name, survey)| (name, survey.size));
    let Attributed { groups, escaped, lines } =
        attribute(&project, entries.collect(), watch.appeared(), tracers.as_ref(), terminal);
    let pollution = before.and_then(|(before, started)| {
        let Reap { paths, branches } =
            if exit_code == 0 { project.config.run.reap.clone() } else { Reap::default() };
        let (branches, temp_root, doomed) =
            (branches.anchored(), &*root.path, (!is_kept).then_some(&*path));
        let compare = |progress: &Progress| {
            before.pollution(&Reaper { paths, branches, started, temp_root, doomed, progress })
        };
        Progress::during("comparing the checkout", compare).map_err(warn_of_git).ok()
    });
    if !is_kept {
        remove(&folder, has_mount, terminal);
    }

    let (kept, pollution) = (is_kept.then_some(&*path), pollution.unwrap_or_default());
    let report = RunReport {
        exit_code,
        kept,
        groups: &groups,
        escaped: &escaped,
        pollution: &pollution,
        lines: lines.as_deref(),
    };
    terminal.tell(&report.text(&project));
    let written = arguments
        .report
        .as_ref()
        .map_or(Ok(()), |file| atomic::replace(file, report.json().as_bytes()))
        .inspect_err(|error| terminal.error(error));
    let has_leaks = !is_counted || groups.iter().any(|group| !group.is_tool_cache);
    if exit_code == 0 && has_leaks && !arguments.allow_leftovers {
        terminal.help("the command passed, so only what it left fails this run; `--allow-leftovers` accepts that");
    }
    Ok(match exit_code {
        0 if written.is_err() => 2,
        0 => u8::from(has_leaks && !arguments.allow_leftovers),
        failed => failed,
    })
}

/// Returns the names in the root. A failure is only a warning.
fn sweep_dead_runs(root: &TempRoot, terminal: &Terminal) -> Option<Vec<CString>> {
    let warn = |path: &Path, why: &dyn Display| {
        terminal.warn(&format!("cannot sweep {}: {why}", path.display()))
    };
    let names = root.names().inspect_err(|error| warn(&root.path, error)).ok()?;
    for swept in sweep::runs(root, &names, false) {
        if let Outcome::Failed(why) = swept.outcome {
            warn(&swept.path, &why);
        }
    }
    Some(names)
}

/// The command's status or, if it could not be started, the one that a shell would give.
fn start(
    arguments: &Arguments,
    folder: &RunFolder,
    tracers: Option<&Tracers>,
    terminal: &Terminal,
) -> std::result::Result<u8, u8> {
    let temp = folder.spelled(folder::TEMP);
    if temp.as_os_str().len() > LONGEST_FOR_SOCKETS {
        terminal.warn("the temp root's path is long, so a Unix socket in it may not fit; a shorter TMPDIR helps");
    }
    let (program, rest) = arguments.command.split_first().ok_or(127)?;
    let mut command = Command::new(program);
    command.args(rest).envs(TEMP_VARIABLES.map(|name| (name, &temp)));
    command.envs(tracers.into_iter().flat_map(Tracers::variables));
    if arguments.home {
        command.env("HOME", folder.spelled(folder::HOME));
        ["CACHE", "CONFIG", "DATA", "STATE"]
            .iter()
            .for_each(|kind| _ = command.env_remove(format!("XDG_{kind}_HOME")));
    }
    child::run(&mut command, folder.lock()).map_err(|error| {
        // One folder on PATH that cannot be read turns "not found" into "permission denied".
        let is_missing = error.kind() == ErrorKind::NotFound
            || (error.kind() == ErrorKind::PermissionDenied && is_not_on_path(program));
        let (status, cause) =
            if is_missing { (127, "not found".to_owned()) } else { (126, error.to_string()) };
        terminal.error(&Error::new(
            format!("cannot run {}: {cause}", program.display()),
            "check the command's name, and that it is on PATH and executable",
        ));
        status
    })
}

fn is_not_on_path(program: &OsStr) -> bool {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    !program.as_encoded_bytes().contains(&b'/')
        && !std::env::split_paths(&folders).any(|folder| folder.join(program).exists())
}

fn remove(folder: &RunFolder, has_mount: bool, terminal: &Terminal) {
    let removed = if has_mount {
        Err(std::io::Error::other(sweep::MOUNTED))
    } else {
        Progress::during("removing", |progress| folder.remove(progress))
    };
    if let Err(error) = removed {
        terminal.warn(&format!(
            "cannot remove {}: {error}; `tmplint sweep` will try again",
            folder.path().display()
        ));
    }
}
