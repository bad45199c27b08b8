//! What `helper` writes. tests/runners/ tries the helpers with their runners.

use super::with_helper;
use crate::project::Project;

#[test]
fn each_helper_is_written_registered_and_approved() {
    for (runner, path, idiom) in [
        ("node", "test/scratch.mjs", "export function scratchDir(prefix = "),
        ("node", "test/scratch.cjs", "module.exports"),
        ("vitest", "test/scratch.ts", "): string {"),
        ("bun", "test/scratch.ts", "bun:test"),
        ("pytest", "test/scratch.py", "def scratch_dir("),
        ("cargo", "test/scratch.rs", "pub fn scratch_dir("),
    ] {
        let project = with_helper(runner, path);
        assert!(project.read(path).contains(idiom), "{path} for {runner} lacks {idiom}");
        let config = project.read("tmplint.toml");
        assert!(
            config.contains(&format!("path = \"{path}\""))
                && config.contains("for = [\"test/**\"]"),
            "{config}"
        );
        project.run("check").exits(0);
    }
}

#[test]
fn an_existing_configuration_is_kept() {
    let config = "# Ours.\nexclude = [\"vendor/**\"]\n";
    let project = Project::new().with("tmplint.toml", config);
    project.run("helper --runner pytest tests/scratch.py").exits(0);
    let after = project.read("tmplint.toml");
    assert!(after.starts_with(config) && after.contains("[[helper]]"), "{after}");
}

#[test]
fn a_conftest_is_written_only_for_tests_that_could_not_import_the_helper() {
    for (files, is_written) in [
        (&["tests/unit/test_a.py"][..], true),
        (&["tests/test_a.py"], false),
        (&["tests/unit/test_a.py", "tests/unit/__init__.py"], false),
        (&["tests/unit/test_a.py", "conftest.py"], false),
    ] {
        let project = Project::new();
        files.iter().for_each(|file| project.write(file, ""));
        let outcome = project.run("helper --runner pytest tests/scratch.py").exits(0);
        assert_eq!(project.path("tests/conftest.py").exists(), is_written, "{files:?}");
        assert_eq!(outcome.stdout.contains("tests/conftest.py"), is_written, "{outcome}");
    }
}

#[test]
fn nothing_is_overwritten() {
    let project = Project::new().with("test/scratch.mjs", "mine");
    project.run("helper --runner node test/scratch.mjs").exits(2).says("already exists");
    assert_eq!(project.read("test/scratch.mjs"), "mine");
    assert!(!project.path("tmplint.toml").exists());
}

#[test]
fn an_extension_that_does_not_fit_the_runner_writes_nothing() {
    let project = Project::new();
    project.run("helper --runner pytest test/scratch.js").exits(2).says(".py");
    assert_eq!(project.root.read_dir().unwrap().count(), 0);
}
