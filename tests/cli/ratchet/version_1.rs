//! What the first release wrote and read, every later one must. Nothing in fixtures/v1 may be
//! changed to pass these.

use super::*;
use crate::project::fixtures;

const FROZEN: &str = "lint/temp.baseline";

fn project() -> Project {
    let project = Project::in_git();
    project.copy_in(&fixtures().join("v1"));
    project.commit();
    project
}

#[test]
fn it_opens_and_checks_green() {
    let project = project();
    let entries = project.read(FROZEN).lines().filter(|line| !line.starts_with('#')).count();
    assert_eq!(
        project.run("check --base HEAD --format json").exits(0).findings("grandfathered").len(),
        entries
    );
    // A scope that drifted would pass the check as a move, but not this.
    project.run("ratchet").exits(0).says("up to date");
}

#[test]
fn its_entries_are_written_the_same_today() {
    let project = project();
    let lines = || {
        project
            .read(FROZEN)
            .lines()
            .filter(|line| !line.starts_with('#'))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let frozen = lines();
    project.remove(FROZEN);
    project.run("init").exits(0);
    assert_eq!(lines(), frozen);
}
