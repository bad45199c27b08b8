//! Which findings are moves of an entry, and which are new.

use super::*;

const A: &str = "test/a.test.js";

fn move_a_test_to_another_file(project: &Project) {
    project.write(A, tests(&[("reads a log", "log-")]));
    project.append("test/b.test.js", &test("writes a report", "report-"));
}

#[test]
fn an_update_rewrites_moves() {
    let project = adopted();
    move_a_test_to_another_file(&project);
    project.replace(A, "reads a log", "parses a log");
    project.git(&["mv", "tools/test_cache.py", "src/test_store.py"]);
    project.run("check").exits(0);
    changing_nothing(&project, "ratchet").exits(1).says("0 fixed, 3 moved, 4 left");
    project.run("ratchet --update").exits(0).says("0 fixed, 3 moved, 4 left");
    let expected = [
        r#"src/test_store.py raw-mint "test_cache" "mkdtemp cache-*""#,
        r#"test/a.test.js raw-mint "parses a log" "mkdtemp log-*""#,
        r#"test/b.test.js raw-mint "builds" "mkdtemp build-*""#,
        r#"test/b.test.js raw-mint "writes a report" "mkdtemp report-*""#,
    ];
    assert_eq!(entries(&project), expected);
    project.run("check --base HEAD").exits(0);
}

#[test]
fn moves_pass_in_a_run_on_either_file() {
    let project = adopted();
    move_a_test_to_another_file(&project);
    project.git(&["mv", "tools/test_cache.py", "src/test_store.py"]);
    for paths in [A, "test/b.test.js", "src/test_store.py", "tools", "src"] {
        project.run(&format!("check {paths}")).exits(0);
    }
    project.write("test/b.test.js", tests(&[("builds", "build-")]));
    project.run(&format!("check {A}")).exits(1).says("mkdtemp report-*");
}

#[test]
fn a_copy_is_new_in_a_run_on_the_copy() {
    let project = adopted();
    project.write("test/c.test.js", project.read("test/b.test.js"));
    assert_eq!(new_findings(&project, "test/c.test.js"), ["test/c.test.js:5 raw-mint"]);
}

#[test]
fn a_mint_in_a_function_that_its_old_test_does_not_call_is_new() {
    let project = adopted();
    project.replace(A, &mint("report-"), "scratch()");
    project.append(A, &format!("function make() {{ return {}; }}\n", mint("report-")));
    assert_eq!(new_findings(&project, ""), ["test/a.test.js:10 raw-mint"]);
}

#[test]
fn another_file_and_another_scope_make_a_finding_new_unless_git_sees_a_rename() {
    let project = adopted();
    project.remove("test/b.test.js");
    project.write("test/c.test.js", tests(&[("compiles", "build-")]));
    assert_eq!(new_findings(&project, ""), ["test/c.test.js:5 raw-mint"]);
    project.git(&["add", "--all"]);
    project.run("check").exits(0);
}

#[test]
fn top_level_code_moves_only_with_its_file() {
    let offender = format!("{IMPORTS}{};\n", mint("top-"));
    let project = Project::in_git().with("a.js", &offender).adopted();
    project.git(&["mv", "a.js", "b.js"]);
    project.run("check").exits(0);
    project.write("a.js", IMPORTS);
    assert_eq!(new_findings(&project, ""), ["b.js:4 raw-mint"]);
}

#[test]
fn git_tells_a_renamed_test_from_an_added_one() {
    let project = adopted();
    project.write(
        "test/b.test.js",
        format!(
            "{IMPORTS}{}{}",
            test("added", "build-").replace("dir =", "out ="),
            test("compiles", "build-")
        ),
    );
    assert_eq!(new_findings(&project, ""), ["test/b.test.js:5 raw-mint"]);
    project.run("ratchet --update").exits(1);
    assert!(project.read(BASELINE).contains("\"compiles\""));
}

#[test]
fn an_unscanned_or_unchecked_file_lends_no_entry() {
    let project = adopted().with("src/copy.py", PYTHON);
    project.write("tools/test_cache.py", "import tempfile\n<<<<<<< ours\ntempfile.mkdtemp()\n");
    assert_eq!(
        project.run("check --format json").exits(2).findings("new"),
        ["src/copy.py:4 raw-mint"]
    );
    project.write(CONFIG, "exclude = [\"tools\"]\n");
    assert_eq!(
        project.run("check --format json").exits(3).findings("new"),
        ["src/copy.py:4 raw-mint"]
    );
}

#[test]
fn a_move_leaves_the_only_fitting_entry_to_the_finding_that_needs_it() {
    let files = ["a.js", "b.js", "c.js"];
    let project = Project::in_git();
    let title = |titles: [&str; 3]| {
        files
            .iter()
            .zip(titles)
            .for_each(|(file, title)| project.write(file, tests(&[(title, "x-")])));
    };
    title(["step 1", "step 2", "step 3"]);
    project.run("init").exits(0);
    project.commit();
    title(["step 2", "step 3", "step 4"]);
    project.run("check").exits(0);
    project.run("ratchet --update").exits(0).says("0 fixed, 3 moved, 3 left");
    project.run("check --base HEAD").exits(0);
    project.git(&["checkout", BASELINE]);
    project.append("c.js", &test("step 5", "x-"));
    assert_eq!(new_findings(&project, "").len(), 1);
}
