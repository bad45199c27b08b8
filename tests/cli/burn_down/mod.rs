//! Verdicts, `report`, `helper` and `fix`.

mod fix_files;
mod fix_hooks;
mod fix_javascript;
mod fix_layout;
mod fix_leaks;
mod fix_literals;
mod fix_python;
mod fix_rust;
mod fix_safety;
mod helper;
mod report;
mod verdicts;

use crate::project::Project;

/// A project in which `tmplint helper` has written a helper.
#[track_caller]
fn with_helper(runner: &str, path: &str) -> Project {
    let project = Project::new();
    project.run(&format!("helper --runner {runner} {path}")).exits(0);
    project
}

/// `fix` turns `before` into `after`, and changes nothing the second time.
#[track_caller]
fn assert_fixes(project: &Project, path: &str, before: &str, after: &str) {
    project.write(path, before);
    project.run("fix").exits(0);
    assert_eq!(project.read(path), after);
    project.run("fix").exits(0).says("Converted 0 raw mints");
    assert_eq!(project.read(path), after);
}

/// `fix` changes nothing, and gives the reason at the file's last line.
#[track_caller]
fn assert_leaves(project: &Project, path: &str, source: &str, reason: &str) {
    project.write(path, source);
    let outcome = project.run("fix").exits(0);
    let place = format!("{path}:{}: left: ", source.lines().count());
    assert!(
        outcome.stdout.lines().any(|line| line.starts_with(&place) && line.contains(reason)),
        "{source}\n{outcome}"
    );
    assert_eq!(project.read(path), source);
}
