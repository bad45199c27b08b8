//! The text format.

use super::{BROKEN, CLEAN, MINT};
use crate::project::Project;

#[test]
fn a_finding_shows_its_code_the_evidence_the_reason_and_the_remedy() {
    let source = "import shutil, tempfile\n\ndef test_report():\n    out = tempfile.mkdtemp()\n    assert run(out)\n    shutil.rmtree(out)\n";
    let expected = "\
error[raw-mint]: `mkdtemp` mints a temp path in the shared temp root
 --> test_report.py:4:11
  |
4 |     out = tempfile.mkdtemp()
  |           ^^^^^^^^^^^^^^^^^^ leaks-on-failure: it is removed only if nothing fails first
5 |     assert run(out)
6 |     shutil.rmtree(out)
  |     ------------------ removed here, but a failure above skips it
  |
  = note: its removal is left to the caller, and each run that skips it leaves one more entry behind
  = help: use pytest's `tmp_path` or `with tempfile.TemporaryDirectory()`
  = help: `tmplint fix --leaks` can fix it. Use the fixture `tmp_path`

For more about an error, try `tmplint explain raw-mint`.
Checked 1 file: 1 new finding, 0 grandfathered.
";
    assert_eq!(
        Project::new().with("test_report.py", source).run("check").exits(1).stdout,
        expected
    );
}

#[test]
fn a_bad_suppression_is_underlined_and_an_unchecked_file_is_named() {
    let project =
        Project::new().with("a.py", "x = 1  # tmplint: allow(raw-mint)\n").with("b.py", BROKEN);
    let expected = "\
error[bad-suppression]: this suppression gives no reason
 --> a.py:1:10
  |
1 | x = 1  # tmplint: allow(raw-mint)
  |          ^^^^^^^^^^^^^^^^^^^^^^^^
  |
  = help: write it as `tmplint: allow(raw-mint) -- why this one must stay`

error[unchecked]: not checked: ";
    let outcome = project.run("check").says(expected).says("\n --> b.py:2\n  = help: ");
    assert!(outcome.stdout.ends_with(
        "Checked 1 file: 0 new findings, 0 grandfathered, 1 bad suppression, 1 unchecked file.\n"
    ));
}

#[test]
fn far_evidence_gets_an_excerpt_of_its_own() {
    let source = format!(
        "import shutil, tempfile\nd = tempfile.mkdtemp()\n{}shutil.rmtree(d)\n",
        "work()\n".repeat(40)
    );
    Project::new()
        .with("a.py", source)
        .run("check")
        .says("--> a.py:43:1")
        .says("43 | shutil.rmtree(d)")
        .omits("work()");
}

#[test]
fn a_path_deep_in_a_long_string_is_pointed_at() {
    let source = format!("script = '''\n{}rm -rf /tmp/job\n'''\n", "echo\n".repeat(30));
    let outcome = Project::new().with("a.py", source).run("check").says("--> a.py:1:10");
    outcome.says("32 | rm -rf /tmp/job\n   |        -------- the path is here");
}

#[test]
fn a_minified_line_is_cut_and_keeps_its_column() {
    let filler = "f('é');".repeat(1000);
    let outcome = Project::new().with("a.js", format!("{filler}g('/tmp/x');{filler}")).run("check");
    assert!(outcome.stdout.len() < 1000, "{outcome}");
    outcome.says("--> a.js:1:7003\n").says("g('/tmp/x')");
}

#[test]
fn a_mint_with_a_self_cleaning_twin_is_sent_to_it() {
    let project = Project::new().with("a.ts", "function* f() { yield* fs.makeTempDirectory(); }\n");
    project.run("check").exits(1).says("help: use `makeTempDirectoryScoped` inside a scope");
}

#[test]
fn a_long_row_of_stale_entries_is_cut_short_in_text_only() {
    let project = Project::in_git().with("a.py", MINT.repeat(35)).adopted();
    project.write("a.py", CLEAN);
    project.run("check").exits(1).says("and 5 more like these").says("35 stale entries");
    assert_eq!(project.run("check --format concise").stdout.lines().count(), 35);
}
