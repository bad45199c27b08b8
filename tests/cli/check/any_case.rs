//! File systems that ignore case, which a preloaded library stands in for.

use super::{paths, with_mints};
use crate::project::{Outcome, Project};

fn adopted() -> Project {
    let project = with_mints(Project::in_git(), &["a.py", "b.py", "lib/c.py"]).adopted();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/check/any_case.c");
    let flags = ["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", source, "-ldl", "-o"];
    Outcome::of(project.program("cc").args(flags).arg(project.temp_root.join("any_case.so")))
        .exits(0);
    project
}

fn check(project: &Project, arguments: &str) -> Outcome {
    let mut command = project.command(&format!("check --format json {arguments}"));
    command.env("LD_PRELOAD", project.temp_root.join("any_case.so"));
    Outcome::of(command.env("ANY_CASE_ROOT", &project.root))
}

#[test]
fn an_argument_in_another_case_names_the_same_file() {
    let project = adopted();
    project.run("check A.py").exits(2);
    assert_eq!(paths(&check(&project, "A.py a.py").exits(0), "findings"), ["a.py"]);
    assert_eq!(paths(&check(&project, "LIB/C.PY").exits(0), "findings"), ["lib/c.py"]);
    assert_eq!(paths(&check(&project, "Lib").exits(0), "findings"), ["lib/c.py"]);
}

#[test]
fn a_rename_that_changes_only_the_case_is_a_move_whether_or_not_git_knows() {
    let project = adopted();
    for (old, new) in [("b.py", "B.py"), ("lib", "Lib")] {
        std::fs::rename(project.path(old), project.path(new)).unwrap();
    }
    for is_staged in [false, true] {
        if is_staged {
            project.git(&["add", "--all"]);
        }
        for arguments in ["", "--tracked"] {
            let outcome = check(&project, arguments).exits(0);
            assert_eq!(paths(&outcome, "findings"), ["B.py", "Lib/c.py", "a.py"]);
        }
    }
}

#[test]
fn where_case_matters_two_spellings_are_two_files() {
    let project = with_mints(Project::in_git(), &["a.py", "A.PY", "A.py"]);
    for path in ["a.py", "A.py"] {
        assert_eq!(super::reported(&project, path), [path]);
    }
}
