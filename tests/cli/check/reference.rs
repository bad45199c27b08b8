//! `--help`, `explain`, `completions` and `schema`.

use crate::project::Project;

pub const RULES: [&str; 4] = ["raw-mint", "temp-root", "tmp-literal", "placed-mint"];
pub const VERDICTS: [&str; 5] = ["leaks", "leaks-on-failure", "unknown", "cleaned", "not-created"];
const CODES: [&str; 6] =
    ["bad-suppression", "stale-entry", "growth", "unchecked", "vacuous", "notice"];

#[test]
fn help_and_version_go_to_stdout() {
    let project = Project::new();
    assert!(project.run("--help").exits(0).stdout.contains("Exit status:"));
    assert_eq!(
        project.run("--version").exits(0).stdout,
        format!("tmplint {}\n", env!("CARGO_PKG_VERSION"))
    );
    project.run("").exits(2).says("First steps:");
}

#[test]
fn explain_knows_every_name_that_a_check_prints_whatever_the_configuration() {
    let project = Project::new().with("tmplint.toml", "not toml");
    let overview = project.run("explain").exits(0).stdout;
    for name in [&RULES[..], &VERDICTS, &CODES].concat() {
        assert!(overview.contains(&format!("\n  {name} ")), "{name}");
        let page = project.run(&format!("explain {name}")).exits(0).stdout;
        assert!(page.starts_with(&format!("{name} (")) && page.lines().count() > 3, "{page}");
        assert!(
            page.lines().chain(overview.lines()).all(|line| line.chars().count() <= 100),
            "{page}"
        );
    }
    project.run("explain raw-mnt").exits(2).says("did you mean `raw-mint`?");
    project.run("explain xyz").exits(2).says("use one of these: raw-mint");
}

#[test]
fn each_example_of_explain_is_reported_under_its_rule() {
    let project = Project::new().with("tmplint.toml", format!("rules = {RULES:?}"));
    let js = "import os, { tmpdir } from 'os'; import { join } from 'path'; import { mkdtempSync } from 'fs';";
    for rule in RULES {
        let page = project.run(&format!("explain {rule}")).stdout;
        let examples: Vec<_> = page
            .lines()
            .skip_while(|line| *line != "Reported")
            .skip(1)
            .take(3)
            .map(|line| &line[10..])
            .collect();
        project.write("a.js", format!("{js}\nf({});\n", examples[0]));
        project.write(
            "a.py",
            format!("import tempfile; from pathlib import Path\nf({})\n", examples[1]),
        );
        project.write("a.rs", format!("fn g() {{\nf({});\n}}\n", examples[2]));
        assert_eq!(
            project.findings(),
            ["a.js", "a.py", "a.rs"].map(|name| format!("{name}:2 {rule}"))
        );
    }
}

#[test]
fn completions_know_the_flags() {
    let project = Project::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        project
            .run(&format!("completions {shell}"))
            .exits(0)
            .says("no-baseline")
            .says("lower-floor");
    }
    project.run("completions dos").exits(2).says("bash");
}

#[test]
fn the_schema_has_the_keys_that_are_accepted_and_describes_each() {
    let project = Project::new().with("tmplint.toml", "zzz = 1");
    let schema = project.run("schema").exits(0).json();
    let refusal = project.run("check").exits(2).stderr;
    let mut accepted: Vec<_> =
        refusal.trim_end().rsplit_once(": ").unwrap().1.split(", ").collect();
    accepted.sort_unstable();
    let mut keys: Vec<_> = schema["properties"].as_object().unwrap().keys().collect();
    keys.sort_unstable();
    assert_eq!(keys, accepted);
    let tables = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    for table in tables.filter(|table| table["properties"].is_object()) {
        assert_eq!(table["additionalProperties"], false, "{table}");
        assert!(
            table["properties"]
                .as_object()
                .unwrap()
                .values()
                .all(|key| key["description"].is_string()),
            "{table}"
        );
    }
}
