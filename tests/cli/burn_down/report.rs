//! `tmplint report`

use super::with_helper;
use crate::project::{Project, text};
use serde_json::json;

fn mint(prefix: &str) -> String {
    format!("const dir = require('fs').mkdtempSync('/tmp/{prefix}');\n")
}

fn project() -> Project {
    Project::new()
        .with(
            "api/a.js",
            mint("api-") + "use(dir);\nrequire('fs').rmSync(dir, { recursive: true });\n",
        )
        .with("data/a.js", "use('/tmp/1', '/tmp/2', '/tmp/3', '/tmp/4');\n")
        .with("replay/a.js", mint("replay-"))
        .with("replay/b.js", mint("replay-long-"))
        .with(
            "tidy/a.js",
            mint("replay-")
                + "process.on('exit', () => require('fs').rmSync(dir, { recursive: true }));\n",
        )
}

fn minters(project: &Project, name: &str) -> Vec<String> {
    let json = project.run(&format!("report --format json --prefix {name}")).exits(0).json();
    json["sites"]
        .as_array()
        .unwrap()
        .iter()
        .map(|site| format!("{}:{}", text(&site["path"]), site["line"]))
        .collect()
}

#[test]
fn text_has_the_leaks_first_then_totals_hotspots_and_a_tranche() {
    let expected = "\
8 findings in 5 files scanned (0 grandfathered): 3 likely leaks.

Likely leaks in source, the worst first
  replay/a.js:1: mkdtemp /tmp/replay-* [leaks]
  replay/b.js:1: mkdtemp /tmp/replay-long-* [leaks]
  api/a.js:1: mkdtemp /tmp/api-* [leaks-on-failure]

By verdict
        2  leaks             nothing in the project removes it
        1  leaks-on-failure  it is removed only if nothing fails first
        0  unknown           the project's code does not show whether it is removed
        1  cleaned           its removal is in code that runs whether or not a test fails
        4  not-created       nothing is seen to be created at this path

By rule
        4  raw-mint
        4  tmp-literal

Hotspots, by the folder that holds the file
        4   50%  ████████████████████  data
        2   25%  ██████████            replay (2 likely leaks)
        1   12%  █████                 api (1 likely leak)
        1   12%  █████                 tidy

First tranche
  Clearing 1 folder fixes 2 of 3 likely leaks and 2 of 8 findings:
  - replay
";
    assert_eq!(project().run("report").exits(0).stdout, expected);
}

#[test]
fn leaks_are_ranked_by_what_they_would_leave_with_tests_and_source_apart() {
    let hook = |name: &str| format!("{name}(() => {{ {} }});\n", mint("hook-").trim());
    let tests = |count: usize| "it('works', () => {});\n".repeat(count);
    let in_a_class = "import tempfile\nclass T:\n def setUp(self): tempfile.mkdtemp()\n\
        \x20def test_a(self): pass\n def test_b(self): pass\ndef test_c(): pass\n";
    let project = Project::new()
        .with("lib/a.js", mint("lib-"))
        .with("test/_vendor/a.js", hook("beforeEach") + &tests(9))
        .with("test/a_fixed.js", "require('fs').mkdirSync('/tmp/fixed');\n")
        .with("test/b_once.js", hook("beforeAll") + &tests(9))
        .with("test/e_kit.py", "import tempfile\ndef make(): return tempfile.mkdtemp()\n")
        .with(
            "test/test_e.py",
            "from e_kit import make\n".to_owned() + &"print(make())\n".repeat(4),
        )
        .with("test/c_class.py", in_a_class)
        .with(
            "test/d_suite.js",
            format!("describe('s', () => {{\n{}{}}});\n{}", hook("beforeEach"), tests(3), tests(9)),
        );
    let expected = "
Likely leaks in tests, the worst first
  test/e_kit.py:2: mkdtemp * [leaks, 4 leaking callers]
  test/d_suite.js:2: mkdtemp /tmp/hook-* [leaks, before 3 tests]
  test/c_class.py:3: mkdtemp * [leaks, before 2 tests]
  test/b_once.js:1: mkdtemp /tmp/hook-* [leaks]
  test/a_fixed.js:1: /tmp/fixed [leaks, fixed name]
  test/_vendor/a.js:1: mkdtemp /tmp/hook-* [leaks, before 9 tests, vendored]

Likely leaks in source, the worst first
  lib/a.js:1: mkdtemp /tmp/lib-* [leaks]
";
    project.run("report").exits(0).says(expected);
    let hook = &project.run("report --format json").json()["likely_leaks"][1];
    assert_eq!([&hook["path"], &hook["hooked_tests"]], [&json!("test/d_suite.js"), &json!(3)]);
}

#[test]
fn json_is_the_same_with_a_baseline_but_for_what_is_grandfathered() {
    let project = project();
    for grandfathered in [0, 8] {
        let report = project.run("report --format json").exits(0).json();
        assert_eq!([&report["findings"], &report["grandfathered"]], [8, grandfathered]);
        assert_eq!([&report["by_verdict"]["leaks"], &report["by_rule"]["tmp-literal"]], [2, 4]);
        assert_eq!(report["likely_leaks"][2]["path"], "api/a.js");
        assert_eq!(
            report["hotspots"][0],
            json!({ "folder": "data", "findings": 4, "likely_leaks": 0, "share": 0.5 })
        );
        assert_eq!(
            report["first_tranche"],
            json!({ "folders": ["replay"], "findings": 2, "likely_leaks": 2 })
        );
        project.run("init");
    }
}

#[cfg(unix)]
#[test]
fn markdown_has_tables_that_a_name_cannot_break() {
    let outcome = project().with("a|b/<i>.js", mint("x-")).run("report --format markdown").exits(0);
    let outcome = outcome.says("| leaks | 3 |").says("### Hotspots").says("### First tranche");
    outcome.says("| replay/a.js:1 | leaks |").omits("a|b").omits("<i>");
}

#[test]
fn a_clean_project_has_a_one_line_report() {
    let project = Project::new().with("a.js", "use();\n");
    assert_eq!(
        project.run("report").exits(0).stdout,
        "0 findings in 1 file scanned (0 grandfathered): 0 likely leaks.\n"
    );
}

#[test]
fn a_long_list_is_cut_in_text_and_whole_in_json() {
    let project = Project::new().with("a.js", "require('fs').mkdtempSync('/tmp/a-');\n".repeat(30));
    project.run("report").exits(0).says("a.js:25:").omits("a.js:26:").says("and 5 more");
    assert_eq!(
        project.run("report --format json").json()["likely_leaks"].as_array().unwrap().len(),
        30
    );
}

#[test]
fn an_unchecked_file_makes_the_report_incomplete() {
    let project = project()
        .with("broken.js", format!("<<<<<<< ours\n{}=======\n>>>>>>> theirs\n", mint("x-")));
    project.run("report").exits(2).says("broken.js").says("3 likely leaks");
}

#[test]
fn a_name_leads_to_the_lines_that_mint_it_the_worst_first() {
    let project = project();
    assert_eq!(minters(&project, "replay-k3j9x2"), ["replay/a.js:1", "tidy/a.js:1"]);
    assert_eq!(minters(&project, "/tmp/replay-long-k3j9x2/state.json"), ["replay/b.js:1"]);
    assert_eq!(minters(&project, "replay-"), ["replay/a.js:1", "replay/b.js:1", "tidy/a.js:1"]);
    project
        .run("report --prefix api-k3j9x2")
        .exits(0)
        .says("api/a.js:1: api-* [leaks-on-failure]")
        .omits("replay");
    project.run("report --prefix api-k3j9x2 --format markdown").exits(0).says("| api/a.js:1 |");
    project
        .run("report --prefix other-k3j9x2")
        .exits(0)
        .says("No line in this project mints `other-k3j9x2`");
}

#[test]
fn a_name_leads_through_a_wrapper_and_through_the_helper() {
    let project = with_helper("node", "test/scratch.mjs")
        .with("test/a.mjs", "import { scratchDir } from './scratch.mjs';\nscratchDir('kept-');\n")
        .with("b.py", "import tempfile\ndef _make(name):\n    return tempfile.mkdtemp(prefix=name)\n_make('job-')\n");
    assert_eq!(minters(&project, "kept-k3j9x2"), ["test/a.mjs:2"]);
    assert_eq!(minters(&project, "job-k3j9x2_a"), ["b.py:3"]);
}
