//! What cannot be read is never called clean.

use super::{CLEAN, MINT, paths, with_mints};
use crate::project::{Outcome, Project};
use std::fs::{Permissions, set_permissions};
use std::os::unix::{fs::PermissionsExt, process::CommandExt};

/// Runs tmplint while nobody may read `path`, not even root.
fn run_without(project: &Project, path: &str, arguments: &str) -> Outcome {
    let mut command = project.command(arguments);
    // SAFETY: one system call. It keeps root from having its capabilities after exec, and fails for
    // other users.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_SECUREBITS, libc::SECBIT_NOROOT as libc::c_ulong);
            Ok(())
        })
    };
    let before = project.path(path).metadata().unwrap().permissions();
    set_permissions(project.path(path), Permissions::from_mode(0o000)).unwrap();
    let outcome = Outcome::of(&mut command);
    set_permissions(project.path(path), before).unwrap();
    outcome
}

#[test]
fn an_unreadable_file_is_unchecked_and_keeps_its_entries() {
    let project = with_mints(Project::in_git(), &["a.py", "b.py"]).adopted();
    let outcome = run_without(&project, "a.py", "check --format json").exits(2);
    assert_eq!(paths(&outcome, "unchecked"), ["a.py"]);
    assert_eq!(paths(&outcome, "findings"), ["b.py"]);
    assert_eq!(paths(&outcome, "stale"), [""; 0]);
    outcome.says("permission denied; make it readable");
}

#[test]
fn an_unreadable_folder_is_unchecked_unless_it_is_left_out() {
    let project = Project::new().with("a.py", CLEAN).with("data/b.py", MINT);
    run_without(&project, "data", "check")
        .exits(2)
        .says("cannot list the folder")
        .says("Checked 1 file:");
    for config in ["exclude = ['data/**']", "exclude = ['data/']", "include = ['/a.py']"] {
        project.write("tmplint.toml", config);
        run_without(&project, "data", "check").exits(0);
    }
    project.write("tmplint.toml", "include = ['*.py']");
    run_without(&project, "data", "check").exits(2);
}

#[test]
fn tracked_files_in_an_unreadable_folder_are_unchecked() {
    let project = Project::in_git().with("a.py", CLEAN).with("data/b.py", MINT).adopted();
    let outcome = run_without(&project, "data", "check --tracked --format json").exits(2);
    assert_eq!(paths(&outcome, "unchecked"), ["data/b.py"]);
    assert_eq!(paths(&outcome, "stale"), [""; 0]);
}

#[test]
fn an_unreadable_configuration_or_baseline_stops_the_check() {
    let project = Project::in_git().with("a.py", MINT).adopted();
    for name in ["tmplint.toml", "tmplint.baseline"] {
        run_without(&project, name, "check").exits(2).says(&format!("{name}: Permission denied"));
    }
}
