//! The baseline, its updates and its guards.

mod base;
mod controls;
#[cfg(unix)]
mod durability;
mod file;
mod gates;
mod guards;
mod hiding;
mod identity;
mod init;
mod moves;
mod properties;
mod refactors;
#[cfg(target_os = "linux")]
mod sabotage;
mod scenarios;
mod sequences;
mod staged;
mod update;
mod version_1;
mod worse;

use crate::project::{Outcome, Project};

const BASELINE: &str = "tmplint.baseline";
const CONFIG: &str = "tmplint.toml";
const HEADER: &str = "# tmplint baseline v1\n";
const IMPORTS: &str =
    "import fs from \"node:fs\";\nimport os from \"node:os\";\nimport path from \"node:path\";\n";
const PYTHON: &str =
    "import tempfile\n\ndef test_cache():\n    tempfile.mkdtemp(prefix=\"cache-\")\n";

fn mint(prefix: &str) -> String {
    format!("fs.mkdtempSync(path.join(os.tmpdir(), \"{prefix}\"))")
}

/// Three lines, with the mint on the second.
fn test(title: &str, prefix: &str) -> String {
    format!("test(\"{title}\", () => {{\n  const dir = {};\n}});\n", mint(prefix))
}

/// A test file whose mints are on lines 5, 8, 11 and so on.
fn tests(tests: &[(&str, &str)]) -> String {
    tests.iter().fold(IMPORTS.to_owned(), |text, (title, prefix)| text + &test(title, prefix))
}

/// Four grandfathered findings in three files, committed, with an empty configuration and so no
/// floors.
fn adopted() -> Project {
    let project = Project::in_git()
        .with("test/a.test.js", tests(&[("writes a report", "report-"), ("reads a log", "log-")]))
        .with("test/b.test.js", tests(&[("builds", "build-")]))
        .with("tools/test_cache.py", PYTHON)
        .with("src/clean.js", "export const one = 1;\n")
        .with(CONFIG, "")
        .adopted();
    assert_eq!(entries(&project).len(), 4);
    project
}

fn entries(project: &Project) -> Vec<String> {
    let text = project.read(BASELINE);
    text.lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(str::to_owned)
        .collect()
}

/// The new findings of a `check` with these further arguments, which must fail.
#[track_caller]
fn new_findings(project: &Project, arguments: &str) -> Vec<String> {
    project.run(&format!("check --format json {arguments}")).exits(1).findings("new")
}

/// Runs a command that must change neither the baseline nor the configuration.
#[track_caller]
fn changing_nothing(project: &Project, arguments: &str) -> Outcome {
    let saved = || [BASELINE, CONFIG].map(|path| std::fs::read(project.path(path)).ok());
    let before = saved();
    let outcome = project.run(arguments);
    assert!(saved() == before, "`{arguments}` changed a file: {outcome}");
    outcome
}

/// A guard stops the check, in text and JSON, and every update that lacks its flag.
#[track_caller]
fn assert_vacuous(project: &Project, message: &str) {
    project.run("check").exits(3).says(message).says("help: ");
    let json = project.run("check --format json").exits(3).json();
    assert!(json["vacuous"].to_string().contains(message), "{json}");
    for arguments in ["ratchet", "ratchet --update", "ratchet --update --accept-new"] {
        changing_nothing(project, arguments).exits(3).says(message);
    }
}
