//! Exit statuses, streams, and what `check` promises on every run.

use super::{BROKEN, CLEAN, FORMATS, MINT, paths, with_mints};
use crate::project::{Outcome, Project};

#[test]
fn a_clean_project_passes_without_configuration_or_git() {
    let outcome = Project::new().with("a.py", CLEAN).run("check").exits(0);
    assert_eq!(outcome.stdout, "Checked 1 file: 0 new findings, 0 grandfathered.\n");
    assert_eq!(outcome.stderr, "");
}

#[test]
fn the_highest_status_wins_in_every_format() {
    let project = Project::new();
    let steps = [
        ("a.py", CLEAN),
        ("b.py", MINT),
        ("c.py", BROKEN),
        ("tmplint.toml", "floor.files.rust = 1"),
    ];
    for (status, (path, content)) in (0..).zip(steps) {
        project.write(path, content);
        for format in FORMATS {
            project.run(&format!("check --format {format}")).exits(status);
        }
    }
}

#[test]
fn a_grandfathered_finding_passes_unless_the_baseline_is_left_out() {
    let project = Project::in_git().with("a.py", MINT);
    project.run("check").exits(1).says("tmplint init");
    let project = project.adopted();
    project.run("check").exits(0).says("0 new findings, 1 grandfathered").omits("tmplint init");
    assert_eq!(project.run("check --format json").findings("grandfathered"), ["a.py:2 raw-mint"]);
    assert_eq!(
        project.run("check --no-baseline --format json").exits(1).findings("new"),
        ["a.py:2 raw-mint"]
    );
}

#[test]
fn bad_arguments_are_status_2_and_print_no_results() {
    let project = Project::new().with("a.py", CLEAN);
    let cases = [
        ("check --format xml", "xml"),
        ("check --trackd", "--tracked"),
        ("check --allow-growth", "--base"),
        ("check missing.py", "cannot read missing.py"),
        ("check --tracked", "needs a git checkout"),
        ("check --base main", "needs a git checkout"),
        ("chek", "check"),
    ];
    for (arguments, said) in cases {
        assert_eq!(project.run(arguments).exits(2).says(said).stdout, "", "{arguments}");
    }
}

#[test]
fn an_unchecked_file_is_named_keeps_its_entries_and_stops_no_other() {
    let project = Project::in_git().with("a.py", MINT).adopted();
    project.write("b.py", MINT);
    let conflict = format!("<<<<<<< ours\n{MINT}=======\n>>>>>>> theirs\n");
    for (content, cause) in [(BROKEN, "does not parse"), (&conflict, "conflict marker")] {
        project.write("a.py", content);
        let outcome = project.run("check --format json").exits(2).says(cause);
        assert_eq!(paths(&outcome, "unchecked"), ["a.py"]);
        assert_eq!(paths(&outcome, "findings"), ["b.py"]);
        assert_eq!(paths(&outcome, "stale"), [""; 0]);
    }
}

#[test]
fn a_file_that_cannot_hold_a_finding_need_not_parse() {
    Project::new().with("a.py", "def (((\n").run("check").exits(0);
}

#[test]
fn conflict_markers_in_a_string_are_text() {
    let project = Project::new()
        .with("a.py", format!("{MINT}s = '''\n<<<<<<< ours\n=======\n>>>>>>> theirs\n'''\n"));
    assert_eq!(project.findings(), ["a.py:2 raw-mint"]);
}

#[test]
fn check_writes_nothing() {
    let project = Project::in_git().with("a.py", MINT).with("b.py", MINT).adopted();
    project.write("c.py", "x = '/tmp/new'\n");
    project.remove("b.py");
    project.commit();
    project.run("check --base HEAD~1").exits(1);
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), "");
    assert_eq!(project.temp_root.read_dir().unwrap().count(), 0);
}

#[test]
fn output_is_the_same_at_every_thread_count() {
    let project = with_mints(Project::in_git(), &["a.py", "a/b.py", "a-b.py"]);
    for index in 0..30 {
        project.write(
            &format!("d{}/f{index}.py", index % 4),
            [MINT, BROKEN, CLEAN][index % 3].repeat(1 + index % 5),
        );
    }
    for format in ["text", "json", "sarif"] {
        let [one, many] = ["1", "7"].map(|threads| {
            Outcome::of(
                project
                    .command(&format!("check --format {format}"))
                    .env("TMPLINT_THREADS", threads),
            )
            .exits(2)
        });
        assert_eq!(one.stdout, many.stdout);
    }
}
