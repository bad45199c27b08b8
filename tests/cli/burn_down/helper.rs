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
        assert!(config.contains(&format!("path = \"{path}\"")) && config.contains("for = [\"test/**\"]"), "{config}");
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
