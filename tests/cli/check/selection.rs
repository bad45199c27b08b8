//! `--select`, `--statistics` and `--stdin-filename`.

use super::{BROKEN, CLEAN, MINT, paths};
use crate::project::{Outcome, Project};
use serde_json::json;

const EACH_RULE: &str = "\
import tempfile
tempfile.mkdtemp()
f('/tmp/a')
f('/tmp/b')
tempfile.mkdtemp(dir=base)
";

fn selected(project: &Project, rules: &str) -> Vec<String> {
    project.run(&format!("check --format json --select {rules}")).findings("new")
}

fn with_stdin(project: &Project, arguments: &str, content: &str) -> Outcome {
    let input = project.temp_root.join("input");
    std::fs::write(&input, content).unwrap();
    let mut command = project.command(&format!("check --stdin-filename {arguments}"));
    Outcome::of(command.stdin(std::fs::File::open(input).unwrap()))
}

#[test]
fn select_replaces_the_rules_and_leaves_what_an_override_turns_off() {
    let project = Project::new().with("a.py", EACH_RULE).with("gen/b.py", EACH_RULE);
    project.write("tmplint.toml", "[[override]]\npaths = ['gen/']\nrules = ['tmp-literal']");
    assert_eq!(selected(&project, "raw-mint"), ["a.py:2 raw-mint"]);
    let both = ["a.py:2 raw-mint", "a.py:5 placed-mint", "gen/b.py:5 placed-mint"];
    assert_eq!(selected(&project, "raw-mint,placed-mint"), both);
    assert_eq!(selected(&project, "raw-mint --select placed-mint"), both);
    assert_eq!(selected(&project, "ALL").len(), 7);
    project.run("check --select temp-root").exits(0);
    project.run("check --select raw-mnt").exits(2).says("did you mean `raw-mint`?");
}

#[test]
fn select_judges_only_the_entries_of_its_rules_and_is_no_change_of_configuration() {
    let project = Project::in_git().with("a.py", EACH_RULE).adopted();
    project.replace("a.py", "f('/tmp/a')", "");
    project.run("check --select raw-mint --base HEAD").exits(0).says("1 grandfathered");
    project.run("check --select tmp-literal").exits(1).says("1 stale entry");
    project.write("tmplint.toml", "rules = ['tmp-literal']");
    project.run("check --select raw-mint --base HEAD").exits(1).says("no longer has `raw-mint`");
}

#[test]
fn statistics_count_what_fails_the_check() {
    let project = Project::in_git().with("old.py", MINT).adopted();
    project.run("check --statistics").exits(0).omits("raw-mint");
    let project = project.with("a.py", EACH_RULE).with("b.py", BROKEN);
    let counts = project.run("check --statistics --format concise").exits(2).stdout;
    assert_eq!(counts, "2\ttmp-literal\n1\traw-mint\n1\tunchecked\n");
    let json = project.run("check --statistics --format json a.py").exits(1).json();
    let first = &json["statistics"][0];
    assert_eq!([&first["count"], &first["code"]], [&json!(2), &json!("tmp-literal")]);
    project.run("check --statistics --format sarif").exits(2).says("use text, concise or json");
}

#[test]
fn stdin_stands_for_the_named_file_under_its_configuration_and_baseline() {
    let project = Project::in_git().with("a.py", MINT).with("b.py", MINT);
    let project = project.with("tmplint.toml", "exclude = ['gen/']").adopted();
    with_stdin(&project, "a.py", MINT).exits(0).says("Checked 1 file");
    with_stdin(&project, "a.py -", CLEAN).exits(1).says("1 stale entry");
    let new = with_stdin(&project, "./new/c.py --format json", MINT).exits(1);
    assert_eq!(paths(&new, "findings"), ["new/c.py"]);
    with_stdin(&project, "a.py", BROKEN).exits(2).says("does not parse");
    with_stdin(&project, "gen/a.py", MINT).exits(0).says("`exclude` matches them");
    with_stdin(&project, "a.py b.py", MINT).exits(2).says("takes no other path");
    with_stdin(&project, ".", MINT).exits(2).says("is a folder");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}
