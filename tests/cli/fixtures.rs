//! The findings and verdicts are those that the `expect:` marks in `fixtures/` name, with any
//! shortcut off.

use crate::project::{Outcome, Project, fixtures, text};
use serde_json::Value;
use std::collections::BTreeMap;

const EVERY_RULE: &str =
    r#"rules = ["raw-mint", "temp-root", "tmp-literal", "placed-mint", "leaky-call"]"#;
const FOLDERS: [&str; 2] = ["cases", "catalog"];

/// By `path:line rule`, the verdict of each finding there. An empty one stands for any.
type Sites = BTreeMap<String, Vec<String>>;

fn project() -> Project {
    let project = Project::new();
    FOLDERS.iter().for_each(|folder| project.copy_in(&fixtures().join(folder)));
    project
}

fn check(project: &Project, shortcuts_off: &str) -> Value {
    Outcome::of(project.command("check --format json").env("TMPLINT_NO_SHORTCUTS", shortcuts_off))
        .exits(1)
        .json()
}

/// Every line of every file, with its place as `path:line`.
fn lines(project: &Project) -> impl Iterator<Item = (String, String)> {
    let files =
        ignore::Walk::new(&project.root).map(Result::unwrap).filter(|entry| entry.path().is_file());
    files.flat_map(|entry| {
        let path = entry.path().strip_prefix(&project.root).unwrap().to_str().unwrap();
        let text = project.read(path);
        text.lines()
            .zip(1..)
            .map(|(line, number)| (format!("{path}:{number}"), line.to_owned()))
            .collect::<Vec<_>>()
    })
}

fn marks(project: &Project) -> Sites {
    let mut sites = Sites::new();
    for (place, line) in lines(project) {
        let marks = line.split_once("// expect: ").or(line.split_once("# expect: "));
        for mark in marks.into_iter().flat_map(|(_, marks)| marks.split(',')).map(str::trim) {
            let (rule, verdict) = mark.split_once(" verdict=").unwrap_or((mark, ""));
            sites.entry(format!("{place} {rule}")).or_default().push(verdict.to_owned());
        }
    }
    sites
}

#[test]
fn marked_lines_are_reported_and_no_others() {
    let project = project();
    assert!(marks(&project).len() > 300, "the fixtures were not read");
    assert_eq!(differences(&project), "");
}

#[test]
fn each_little_project_is_as_marked_whichever_way_it_is_checked() {
    let folders = std::fs::read_dir(fixtures().join("projects")).unwrap();
    let folders = Vec::from_iter(folders.map(|entry| entry.unwrap().path()));
    assert!(folders.len() > 30, "the fixtures were not read");
    for folder in folders {
        let project = Project::in_git();
        project.copy_in(&folder);
        assert_eq!(differences(&project), "", "in {}", folder.display());
        let whole = check(&project, "");
        assert_eq!(whole, check(&project, "all"), "in {}", folder.display());
        let findings = whole["findings"].as_array().unwrap();
        for own in findings.chunk_by(|a, b| a["path"] == b["path"]) {
            let alone =
                project.run(&format!("check --format json {}", text(&own[0]["path"]))).json();
            assert_eq!(alone["findings"].as_array().unwrap(), own, "in {}", folder.display());
        }
    }
}

fn differences(project: &Project) -> String {
    let mut found = Sites::new();
    for finding in check(project, "")["findings"].as_array().unwrap() {
        let place =
            format!("{}:{} {}", text(&finding["path"]), finding["line"], text(&finding["rule"]));
        found.entry(place).or_default().push(text(&finding["verdict"]).to_owned());
    }
    let marked = marks(project);
    let agree = |marked: &Vec<String>, found: &Vec<String>| {
        marked.len() == found.len()
            && marked.iter().all(|any| {
                any.is_empty() || any.split('|').any(|it| found.iter().any(|verdict| verdict == it))
            })
    };
    let places: std::collections::BTreeSet<_> = marked.keys().chain(found.keys()).collect();
    let differences: Vec<_> = places
        .into_iter()
        .map(|place| (place, marked.get(place), found.get(place)))
        .filter(|(_, marked, found)| {
            !marked.zip(*found).is_some_and(|(marked, found)| agree(marked, found))
        })
        .map(|(place, marked, found)| format!("{place}: marked {marked:?}, found {found:?}"))
        .collect();
    differences.join("\n")
}

#[test]
fn lines_that_end_in_placed_mint_are_reported_once_that_rule_is_on() {
    let project = project().with("tmplint.toml", EVERY_RULE);
    let found = project.findings();
    let is_marked =
        |line: &str| line.ends_with("// placed-mint") || line.ends_with("# placed-mint");
    let marked: Vec<_> =
        lines(&project).filter(|(_, line)| is_marked(line)).map(|(place, _)| place).collect();
    assert!(marked.len() > 10, "the fixtures were not read");
    let missed: Vec<_> =
        marked.iter().filter(|place| !found.contains(&format!("{place} placed-mint"))).collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn no_shortcut_changes_a_finding_or_a_verdict() {
    let project = project().with("tmplint.toml", EVERY_RULE);
    let fast = check(&project, "");
    for shortcut in ["reuse", "partial", "hollow", "gate"] {
        let slow = check(&project, shortcut);
        for (fast, slow) in
            fast["findings"].as_array().unwrap().iter().zip(slow["findings"].as_array().unwrap())
        {
            assert_eq!(fast, slow, "without {shortcut}");
        }
        assert_eq!(fast, slow, "without {shortcut}");
    }
}

#[test]
fn output_is_the_same_at_every_thread_count() {
    let project = project();
    let on = |threads| {
        Outcome::of(project.command("check").env("TMPLINT_THREADS", threads)).exits(1).stdout
    };
    assert_eq!(on("1"), on("7"));
}

#[test]
fn a_line_separator_ends_a_comment_in_javascript() {
    let project = Project::new().with("a.js", "// a note\u{2028}require('os').tmpdir();\n");
    assert_eq!(project.findings(), ["a.js:1 temp-root"]);
}
