//! `tmplint run`, where it is supported.

use super::{Arguments, Keep};
use crate::atomic;
use crate::catalog::TEMP_VARIABLES;
use crate::commands::Terminal;
use crate::error::{Error, Result};
use crate::output::leftovers::RunReport;
use crate::project::Project;
use crate::runtime::checkout::Checkout;
use crate::runtime::folder::{self, RunFolder};
use crate::runtime::sweep::{self, Outcome};
use crate::runtime::{Progress, TempRoot, child, leftovers};
use crate::scan::{self, MintedName};
use std::ffi::CString;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

/// A socket's path holds 103 bytes on macOS and 107 on Linux, and Python's `multiprocessing` adds 32.
const LONGEST_FOR_SOCKETS: usize = if cfg!(target_os = "linux") { 107 - 32 } else { 103 - 32 };

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<u8> {
    let project = Project::current()?;
    let root = TempRoot::open()?;
    let names = root
        .names()
        .inspect_err(|error| terminal.warn(&format!("cannot sweep {}: {error}", root.path.display())))
        .unwrap_or_default();
    for swept in sweep::runs(&root, &names, false) {
        if let Outcome::Failed(why) = swept.outcome {
            terminal.warn(&format!("cannot sweep {}: {why}", swept.path.display()));
        }
    }
    let watched = watch(&project, &root, names);
    let warn_of_git =
        |error: Error| terminal.warn(&format!("changes to the checkout are not reported, because {}", error.cause));
    let checkout = project.git.as_ref().and_then(|git| Checkout::before(git, &project.root).map_err(warn_of_git).ok());
    let folder = RunFolder::create(&root, arguments.home)
        .map_err(|error| Error::io("make a run folder in", &root.path, &error))?;

    let started = start(arguments, &folder, terminal);
    let exit_code = started.unwrap_or_else(|status| status);
    let wants_keeping = arguments.keep == Keep::Always || (arguments.keep == Keep::Failure && exit_code != 0);
    let kept = (wants_keeping && started.is_ok()).then(|| folder.path());
    // Marked first, so that the evidence outlasts an interruption of what follows.
    if let Some(Err(error)) = kept.as_ref().map(|_| folder.mark(true)) {
        terminal.warn(&format!("cannot mark {} as kept: {error}", folder.path().display()));
    }

    let counted = folder
        .leftovers(&mut Progress::new("counting"))
        .inspect_err(|error| terminal.warn(&format!("cannot count what the command left: {error}")));
    let (is_counted, surveyed) = (counted.is_ok(), counted.unwrap_or_default());
    let has_mount = surveyed.iter().any(|(_, survey)| survey.has_mount);
    let entries: Vec<_> =
        surveyed.into_iter().map(|(name, survey)| (name.to_string_lossy().into_owned(), survey.size)).collect();
    let appeared = appeared(&watched);
    let needs_source = !appeared.is_empty() || entries.iter().any(|(name, _)| !leftovers::is_tool_cache(name));
    let minted = if needs_source {
        scan::minted_names(&project).inspect_err(|error| terminal.warn(&error.cause)).unwrap_or_default()
    } else {
        Vec::new()
    };
    let reap = (exit_code == 0).then_some(&project.config.run.reap);
    let pollution = checkout
        .and_then(|checkout| checkout.pollution(reap, &root.path).map_err(warn_of_git).ok())
        .unwrap_or_default();
    if kept.is_none() {
        let removed = if has_mount {
            Err(std::io::Error::other("it holds a mount point"))
        } else {
            folder.remove(&mut Progress::new("removing"))
        };
        removed.unwrap_or_else(|error| {
            terminal
                .warn(&format!("cannot remove {}: {error}; `tmplint sweep` will try again", folder.path().display()))
        });
    }

    let groups = leftovers::group(&entries, &minted);
    let report = RunReport {
        exit_code,
        kept: kept.as_deref(),
        groups: &groups,
        escaped: &escaped(appeared, &minted),
        pollution: &pollution,
    };
    terminal.tell(&report.text(&project));
    let written = arguments
        .report
        .as_ref()
        .map_or(Ok(()), |file| atomic::replace(file, report.json().as_bytes()))
        .inspect_err(|error| terminal.error(error));
    let has_leaks = !is_counted || groups.iter().any(|group| !group.is_tool_cache);
    Ok(match exit_code {
        0 if written.is_err() => 2,
        0 => u8::from(has_leaks && !arguments.allow_leftovers),
        failed => failed,
    })
}

/// The command's status or, if it could not be started, the one that a shell would give.
fn start(arguments: &Arguments, folder: &RunFolder, terminal: &Terminal) -> std::result::Result<u8, u8> {
    let inner = |name: &std::ffi::CStr| folder.path().join(&*name.to_string_lossy());
    let temp = inner(folder::TEMP);
    if temp.as_os_str().len() > LONGEST_FOR_SOCKETS {
        terminal.warn("the temp root's path is long, so a Unix socket in it may not fit; a shorter TMPDIR helps");
    }
    let (program, rest) = arguments.command.split_first().ok_or(127)?;
    let mut command = Command::new(program);
    command.args(rest).envs(TEMP_VARIABLES.map(|name| (name, &temp)));
    if arguments.home {
        command.env("HOME", inner(folder::HOME));
        ["CACHE", "CONFIG", "DATA", "STATE"].iter().for_each(|kind| _ = command.env_remove(format!("XDG_{kind}_HOME")));
    }
    child::run(&mut command, folder.lock()).map_err(|error| {
        terminal.error(&Error::new(
            format!("cannot run {}: {error}", program.display()),
            "check the command's name, and that it is on PATH and executable",
        ));
        if error.kind() == ErrorKind::NotFound { 127 } else { 126 }
    })
}

/// The roots that a fixed path can lead into, each with its names before the run.
fn watch(project: &Project, root: &TempRoot, names: Vec<CString>) -> Vec<(String, Vec<CString>)> {
    let mut watched = vec![(root.path.to_string_lossy().into_owned(), names)];
    // tmplint: allow(tmp-literal) -- the usual targets of a fixed path, which are only listed
    for other in ["/tmp", "/var/tmp"].into_iter().chain(project.config.extra_roots.iter().map(|root| &**root)) {
        if watched.iter().all(|(known, _)| known != other) {
            watched.extend(
                TempRoot::at(Path::new(other)).and_then(|root| root.names()).map(|names| (other.to_owned(), names)),
            );
        }
    }
    watched
}

fn appeared(watched: &[(String, Vec<CString>)]) -> Vec<String> {
    let in_root = |(root, before): &(String, Vec<CString>)| {
        let now = TempRoot::at(Path::new(root)).and_then(|root| root.names()).unwrap_or_default();
        let new = now.into_iter().filter(|name| before.binary_search(name).is_err() && !folder::has_run_name(name));
        new.map(|name| format!("{root}/{}", name.to_string_lossy())).collect::<Vec<_>>()
    };
    watched.iter().flat_map(in_root).collect()
}

fn escaped(mut appeared: Vec<String>, minted: &[MintedName]) -> Vec<String> {
    let literals: Vec<_> = minted.iter().filter(|name| name.pattern.literal.is_some()).collect();
    appeared.retain(|path| literals.iter().any(|name| name.pattern.leads_into(path)));
    appeared
}
