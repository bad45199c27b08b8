//! Thirteen changes that baseline tools get wrong. Each test has the change that passes and the one
//! that fails.

use super::*;

const A: &str = "test/a.test.js";

#[test]
fn a_lines_shift() {
    let project = adopted();
    project.write(A, "// moved down\n\n\n".to_owned() + &project.read(A));
    project.run("check").exits(0).says("4 grandfathered");
    changing_nothing(&project, "ratchet --update").exits(0).says("up to date");

    project.append(A, &test("third", "third-"));
    assert_eq!(new_findings(&project, ""), ["test/a.test.js:14 raw-mint"]);
}

#[test]
fn b_a_formatter_runs() {
    let project = adopted();
    let rewrapped =
        "fs.mkdtempSync(\n    path.join(\n      os.tmpdir(),\n      \"report-\",\n    ),\n  )";
    project.replace(A, &mint("report-"), rewrapped);
    project.write(
        A,
        project.read(A).replace('"', "'").replace("dir =", "folder =").replace('\n', "\r\n"),
    );
    project.run("check").exits(0).says("4 grandfathered");
    project.run("ratchet").exits(0);

    project.replace(A, "'report-'", "'other-'");
    project.replace(A, "writes a report", "does something else");
    assert_eq!(new_findings(&project, ""), ["test/a.test.js:5 raw-mint"]);
}

#[test]
fn c_a_file_or_a_test_is_renamed() {
    let project = adopted();
    project.git(&["mv", "test/b.test.js", "src/renamed.test.js"]);
    project.replace(A, "writes a report", "saves a report");
    project.run("check").exits(0).says("4 grandfathered");

    project.write("src/copy.test.js", project.read("src/renamed.test.js"));
    assert_eq!(new_findings(&project, "").len(), 1);
}

#[test]
fn d_one_offender_is_swapped_for_another() {
    let project = adopted();
    project.write(A, tests(&[("reads a log", "log-"), ("writes a report", "report-")]));
    project.run("check").exits(0);

    project.replace(A, &mint("report-"), "scratch()");
    project.append(A, &test("writes a summary", "report-"));
    assert_eq!(new_findings(&project, ""), ["test/a.test.js:11 raw-mint"]);
    project.write(CONFIG, "stale = \"warn\"\n");
    assert_eq!(new_findings(&project, ""), ["test/a.test.js:11 raw-mint"]);
}

#[test]
fn e_an_identical_offender_is_added() {
    let old = format!("  const dir = {};\n", mint("report-"));
    let added = format!("  const second = {};\n", mint("report-"));
    for (both, line) in [(added.clone() + &old, 5), (old.clone() + &added, 6)] {
        let project = adopted();
        project.replace(A, &old, &both);
        let expected = [format!("test/a.test.js:{line} raw-mint")];
        assert_eq!(new_findings(&project, ""), expected, "in the working tree");
        project.commit();
        assert_eq!(new_findings(&project, ""), expected, "committed");
        project.append(A, "// later\n");
        project.commit();
        assert_eq!(new_findings(&project, ""), expected, "two commits ago");
        assert_eq!(new_findings(&project, "--base HEAD~2"), expected);

        project.replace(A, &old, "");
        project.run("check").exits(0);
    }
}

#[test]
fn e_a_copy_of_a_line_is_told_by_its_neighbours() {
    let line = format!("use({});\n", mint("x-"));
    let project =
        Project::in_git().with("a.js", format!("{IMPORTS}one();\n{line}two();\n{line}")).adopted();
    project.run("check").exits(0);
    project.replace("a.js", "one();\n", &format!("{line}one();\n"));
    project.write("a.js", project.read("a.js").replace('"', "'").replace('\n', "\r\n"));
    assert_eq!(new_findings(&project, ""), ["a.js:4 raw-mint"]);
    project.git(&["mv", "a.js", "b.js"]);
    assert_eq!(new_findings(&project, ""), ["b.js:4 raw-mint"]);
    project.commit();
    assert_eq!(new_findings(&project, ""), ["b.js:4 raw-mint"]);
}

#[test]
fn e_the_scope_tells_without_git() {
    let project = Project::new().with(A, tests(&[("old", "x-")]));
    project.run("init").exits(0);
    project.run("check").exits(0);
    project.write(A, tests(&[("added", "x-"), ("old", "x-")]));
    assert_eq!(new_findings(&project, ""), ["test/a.test.js:5 raw-mint"]);
}

#[test]
fn f_an_offender_is_fixed_or_deleted() {
    let fix: fn(&Project) =
        |project| project.replace("test/b.test.js", &mint("build-"), "scratch()");
    for change in [fix, |project| project.remove("test/b.test.js")] {
        let project = adopted();
        change(&project);
        project
            .run("check")
            .exits(1)
            .says("test/b.test.js")
            .says("mkdtemp build-*")
            .says("tmplint ratchet --update");
        let entry = serde_json::json!({
            "path": "test/b.test.js", "rule": "raw-mint", "scope": "builds", "what": "mkdtemp build-*"
        });
        assert_eq!(project.run("check --format json").json()["stale"], serde_json::json!([entry]));

        project.write(CONFIG, "stale = \"warn\"\n");
        project.run("check").exits(0).says("warning").says("mkdtemp build-*");
        project.write(CONFIG, "");
        project.run("ratchet --update").exits(0);
        project.run("check").exits(0);
    }
}

/// Fixes one mint on a branch and another on main, and merges.
fn merge_fixes(project: &Project, fixes: [(&str, &str); 2]) -> Outcome {
    project.git(&["branch", "other"]);
    for ((path, offender), branch) in fixes.into_iter().zip(["other", "main"]) {
        project.git(&["switch", "--quiet", branch]);
        project.replace(path, offender, "scratch");
        project.run("ratchet --update").exits(0);
        project.commit();
    }
    Outcome::of(project.program("git").args(["merge", "--no-edit", "other"]))
}

#[test]
fn g_two_branches_each_fix_an_offender() {
    let project = adopted();
    merge_fixes(&project, [(A, &mint("log-")), ("tools/test_cache.py", "tempfile.mkdtemp")])
        .exits(0);
    project.run("check").exits(0).says("2 grandfathered");
}

#[test]
fn g_an_update_resolves_the_conflict_of_neighbouring_fixes() {
    for style in ["merge", "diff3"] {
        let project = adopted();
        project.git(&["config", "merge.conflictStyle", style]);
        merge_fixes(&project, [(A, &mint("report-")), ("test/b.test.js", &mint("build-"))])
            .exits(1);
        assert!(project.read(BASELINE).contains("<<<<<<<"));
        project.run("check").exits(2).says("tmplint.baseline:4").says("tmplint ratchet --update");
        changing_nothing(&project, "ratchet").exits(1).says("would resolve");

        project.run("ratchet --update").exits(0).says("Resolved");
        assert_eq!(entries(&project).len(), 2);
        project.run("check").exits(0).says("2 grandfathered");
    }
}

#[test]
fn h_a_pull_request_grows_the_baseline() {
    let project = adopted();
    project.git(&["switch", "--quiet", "--create", "feature"]);
    project.remove("test/b.test.js");
    project.run("ratchet --update").exits(0);
    project.commit();
    project.run("check --base main").exits(0);

    project.append(A, &test("sneaks in", "sneak-"));
    project.run("ratchet --update --accept-new").exits(0);
    project.commit();
    project.run("check").exits(0);
    project.run("check --base main").exits(1).says("mkdtemp sneak-*").says("--allow-growth");
    project.run("check --base main --allow-growth").exits(0).says("mkdtemp sneak-*");
}

#[test]
fn i_a_folder_is_excluded() {
    let project = adopted();
    project.write(CONFIG, "exclude = [\"src/**\"]\n");
    project.run("check").exits(0);

    project.write(CONFIG, "exclude = [\"tools/**\"]\n");
    assert_vacuous(
        &project,
        "no longer scanned, which hides 1 baseline entry: tools/test_cache.py",
    );
    project.write(CONFIG, "exclude = [\"*\"]\n");
    assert_vacuous(&project, "no JavaScript, TypeScript, Python or Rust file");
}

#[test]
fn j_a_rule_is_switched_off() {
    let project = adopted();
    project.write(CONFIG, "rules = [\"raw-mint\"]\n");
    project.run("check").exits(0);

    project.write(CONFIG, "rules = [\"tmp-literal\"]\n");
    assert_vacuous(&project, "`raw-mint` is off for 4 baseline entries");
    project.write(CONFIG, "[[override]]\npaths = [\"tools/**\"]\nrules = [\"tmp-literal\"]\n");
    assert_vacuous(&project, "`raw-mint` is off for 1 baseline entry");
    project.git(&["mv", "tools/test_cache.py", "tools/test_renamed.py"]);
    assert_vacuous(&project, "`raw-mint` is off for 1 baseline entry");
}

#[test]
fn k_only_some_files_are_passed() {
    let project = adopted();
    project.remove("test/b.test.js");
    project.append("tools/test_cache.py", "    tempfile.mkstemp()\n");
    let absolute = project.path(A).display().to_string();
    let spellings = [
        ("", A),
        ("", "./test/a.test.js"),
        ("", &absolute),
        ("test", "a.test.js"),
        ("src", "../test/a.test.js"),
    ];
    let check = |(folder, path): (&str, &str)| {
        Outcome::of(
            project.command("check --format json").arg(path).current_dir(project.path(folder)),
        )
    };
    for spelling in spellings {
        assert_eq!(check(spelling).exits(0).findings("grandfathered").len(), 2);
    }

    project.append(A, &test("third", "third-"));
    for spelling in spellings {
        let outcome = check(spelling).exits(1);
        assert_eq!(outcome.findings("new"), ["test/a.test.js:11 raw-mint"]);
        assert_eq!(outcome.json()["stale"], serde_json::json!([]));
    }
    project.run("check test").exits(1).says("test/b.test.js no longer has");
}

#[test]
fn l_an_update_absorbs_nothing() {
    let project = adopted();
    project.remove("test/b.test.js");
    project.append(A, &test("third", "third-"));
    project
        .run("ratchet --update")
        .exits(1)
        .says("test/a.test.js:11")
        .says("1 fixed, 0 moved, 3 left");
    assert_eq!(entries(&project).len(), 3);
    assert_eq!(new_findings(&project, ""), ["test/a.test.js:11 raw-mint"]);

    project.run("ratchet --update --accept-new").exits(0).says("1 added, 4 left");
    project.run("check").exits(0);
}

#[test]
fn m_a_tracked_offender_is_ignored_by_git() {
    let project =
        adopted().with(".gitignore", "build/\n").with("build/c.js", tests(&[("hidden", "c-")]));
    project.run("check").exits(0);

    project.git(&["add", "--force", "build/c.js"]);
    assert_eq!(new_findings(&project, ""), ["build/c.js:5 raw-mint"]);
}
