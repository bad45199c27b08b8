//! `tmplint check`, as its users see it: arguments, configuration, files and output.

#[cfg(target_os = "linux")]
mod any_case;
mod config;
mod config_errors;
mod context;
mod discovery;
mod docs;
mod encodings;
#[cfg(unix)]
mod escaping;
mod files;
mod formats;
mod pyproject;
mod reference;
mod scripts;
mod selection;
mod statuses;
mod suppressions;
#[cfg(target_os = "linux")]
mod terminal;
mod text;
#[cfg(target_os = "linux")]
mod unreadable;
mod whole_project;

use crate::project::{Outcome, Project, text};

const FORMATS: [&str; 7] = ["text", "concise", "json", "github", "sarif", "gitlab", "markdown"];

/// Python with a `raw-mint` on line 2.
const MINT: &str = "import tempfile\ntempfile.mkdtemp()\n";
const CLEAN: &str = "x = 1\n";
/// Python that may hold a finding on line 2, and does not parse.
const BROKEN: &str = "import tempfile\nd = tempfile.mkdtemp(((\n";

fn with_mints(project: Project, paths: &[&str]) -> Project {
    paths.iter().fold(project, |project, path| project.with(path, MINT))
}

fn run_in(project: &Project, folder: &str, arguments: &str) -> Outcome {
    Outcome::of(project.command(arguments).current_dir(project.path(folder)))
}

/// The `path` of each item in a list of the JSON output.
#[track_caller]
fn paths(outcome: &Outcome, list: &str) -> Vec<String> {
    outcome.json()[list]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| text(&item["path"]).to_owned())
        .collect()
}

/// The file of each finding of `check` with these arguments.
#[track_caller]
fn reported(project: &Project, arguments: &str) -> Vec<String> {
    let outcome = project.run(&format!("check --format json {arguments}"));
    assert!(outcome.status < 2, "{outcome}");
    paths(&outcome, "findings")
}
