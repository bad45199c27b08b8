//! The guards against a check that is green because it did not look.

use super::*;

const HELPER: &str = "[[helper]]\npath = \"test/scratch.js\"\nname = \"scratchDir\"\n";

fn with_helper() -> Project {
    let helper = format!("{IMPORTS}export function scratchDir() {{ return {}; }}\n", mint("s-"));
    adopted().with(CONFIG, HELPER).with("test/scratch.js", helper)
}

#[test]
fn a_project_has_a_source_file() {
    let project = Project::in_git().with("README.md", "");
    assert_vacuous(&project, "no JavaScript, TypeScript, Python or Rust file");
    project.run("check --no-baseline").exits(3);
    project.run("check README.md").exits(0);
    project.write("a.rs", "");
    project.run("check").exits(0);
}

#[test]
fn every_include_matches() {
    let project = adopted().with(CONFIG, "include = [\"test/**\", \"tools/**\"]\n");
    project.run("check").exits(0);
    project.write(CONFIG, "include = [\"test/**\", \"tools/**\", \"scr/**\"]\n");
    assert_vacuous(&project, "the `include` pattern `scr/**` matches no scanned file");
    changing_nothing(&project, "ratchet --update --forget-unscanned --lower-floor").exits(3);
}

#[test]
fn some_rule_is_on() {
    let project = Project::in_git().with("a.py", "").with(CONFIG, "rules = []\n");
    assert_vacuous(&project, "no rule is on");
    project.run("check a.py").exits(3);
    project.append(CONFIG, "[[override]]\npaths = [\"*.py\"]\nrules = [\"raw-mint\"]\n");
    project.run("check").exits(0);
    project.write(CONFIG, "[[override]]\npaths = [\"**\"]\nrules = []\n");
    assert_vacuous(&project, "no rule is on");
}

#[test]
fn an_entry_s_file_is_scanned() {
    let project = adopted().with(".gitignore", "tools/\n");
    project.run("check").exits(0);
    project.git(&["rm", "--quiet", "--cached", "tools/test_cache.py"]);
    assert_vacuous(&project, "no longer scanned");
    project.run("check").says("--forget-unscanned");
    project.run("check test").exits(0);
    project.run("check --no-baseline").exits(1).omits("no longer scanned");
}

#[cfg(unix)]
#[test]
fn a_file_that_became_a_link_is_unscanned() {
    let project = adopted();
    std::fs::rename(project.path("tools/test_cache.py"), project.path("tools/cache.txt")).unwrap();
    project.run("check").exits(1);
    std::os::unix::fs::symlink("cache.txt", project.path("tools/test_cache.py")).unwrap();
    assert_vacuous(&project, "no longer scanned");
}

#[test]
fn the_floor_on_files_holds() {
    let project = adopted().with(CONFIG, "[floor]\nfiles = { javascript = 3 }\n");
    project.run("check").exits(0);
    project.write("src/clean.js", "os.tmpdir();\n<<<<<<< ours\n");
    project.run("check").exits(2).omits("floor");
    project.remove("src/clean.js");
    assert_vacuous(&project, "2 javascript files scanned, below `floor.files.javascript` = 3");
    project.run("check --no-baseline").exits(3);
    project.run("check test").exits(0);
}

#[test]
fn the_floor_on_entries_holds() {
    let project = adopted().with(CONFIG, "[floor]\nbaseline = 4\n");
    project.run("check").exits(0);
    project.write(
        BASELINE,
        format!("{HEADER}# one\n\n# two\n{}\n", entries(&project)[1..].join("\n")),
    );
    assert_vacuous(&project, "the baseline has 3 entries, below `floor.baseline` = 4");
    project.run("check tools").exits(3);
    project.run("check tmplint.toml").exits(0);
    project.run("check --no-baseline").exits(1).omits("floor");
    project.remove(BASELINE);
    assert_vacuous(&project, "the baseline has 0 entries");
}

#[test]
fn the_floor_on_helper_calls_holds() {
    let project = with_helper().with("test/c.test.js", "scratchDir();\nscratchDir(\"c-\");\n");
    project.append(CONFIG, "[floor]\nhelper-calls = 2\n");
    project.run("check").exits(0);
    project.replace("test/c.test.js", "scratchDir()", "my_scratchDir()");
    assert_vacuous(&project, "1 call of the helper found, below `floor.helper-calls` = 2");
    project.run("check test/c.test.js").exits(0);
    project.run("ratchet --update --lower-floor").exits(0).says("from 2 to 0");
    project.run("check").exits(0);
}

#[test]
fn a_macro_helpers_calls_count() {
    let config = "[[helper]]\npath = 'kit.rs'\nname = 'scratch'\n[floor]\nhelper-calls = 1\n";
    let project =
        Project::new().with("kit.rs", "macro_rules! scratch { () => {} }").with(CONFIG, config);
    project.write("a.rs", "fn f() { scratch!(); }");
    project.run("check").exits(0);
    project.write("a.rs", "fn f() { if scratch != other {} }");
    project.run("check").exits(3).says("floor.helper-calls");
}

#[test]
fn the_helper_exists() {
    let project = with_helper();
    project.run("check").exits(0);
    project.replace(
        "test/scratch.js",
        "function scratchDir",
        "function /* was scratchDir */ scratchDirectory",
    );
    assert_vacuous(&project, "the helper test/scratch.js does not define `scratchDir`");
    project.remove("test/scratch.js");
    assert_vacuous(&project, "the helper test/scratch.js does not exist");
    project.run("check tools").exits(3);
}

#[test]
fn a_helper_is_defined_and_not_just_mentioned() {
    let cases = [
        ("js", "exports.scratch = () => 1;", 0),
        ("js", "function make() {}\nmodule.exports = { scratch: make };", 0),
        ("js", "export { scratch } from './other.js';", 0),
        ("js", "export class Kit { scratch() {} }", 0),
        ("ts", "export const scratch: Maker = wrap(make);", 0),
        ("py", "@fixture\nasync def scratch(): pass", 0),
        ("py", "@pytest.fixture(name='scratch')\ndef make(): pass", 0),
        ("py", "@other(name='scratch')\ndef make(): pass", 3),
        ("py", "class scratch(Base): pass", 0),
        ("rs", "pub struct scratch;", 0),
        ("rs", "macro_rules! scratch { () => {} }", 0),
        ("js", "export function make() { const scratch = 1; return scratch; }", 3),
        ("js", "function make() {}\nmodule.exports = { scratch };", 3),
        ("py", "def make(scratch=1): other(scratch=2)", 3),
        ("py", "__all__ = ['scratch']  # def scratch():", 3),
        ("rs", "pub fn make() { let scratch = 1; scratch() }", 3),
    ];
    for (extension, source, status) in cases {
        let config = format!("[[helper]]\npath = \"kit.{extension}\"\nname = \"scratch\"\n");
        let outcome = Project::new()
            .with(CONFIG, config)
            .with(&format!("kit.{extension}"), source)
            .run("check");
        assert_eq!(outcome.status, status, "{source}\n{outcome}");
    }
}

#[test]
fn an_anonymous_default_export_does_not_define_the_name() {
    let project =
        adopted().with(CONFIG, HELPER).with("test/scratch.js", "export default function () {}\n");
    project.run("check").exits(3).says("give the function that name");
    project.replace("test/scratch.js", "()", "scratchDir()");
    project.run("check").exits(0);
}

#[test]
fn the_guard_says_what_hides_an_entry() {
    let project = adopted();
    for (config, cause) in [
        ("exclude = [\"tools\"]", "`exclude` matches them"),
        ("include = [\"test\"]", "`include` does not match them"),
        ("controls = [\"tools\"]", "`controls` matches them"),
    ] {
        project.write(CONFIG, config);
        project.run("check").exits(3).says(cause);
    }
    project.write(CONFIG, "");
    project.git(&["rm", "--quiet", "--cached", "tools/test_cache.py"]);
    project.write(".gitignore", "tools\n");
    project.run("check").exits(3).says("an ignore rule matches them");
    project.write("tools/pyvenv.cfg", "");
    project.run("check").exits(3).says("a virtual environment");
}

#[test]
fn a_sparse_checkout_does_not_make_entries_fixed() {
    let project = adopted();
    project.git(&["sparse-checkout", "set", "test", "src"]);
    assert_vacuous(
        &project,
        "this sparse checkout lacks the files of 1 baseline entry: tools/test_cache.py",
    );
    project.run("check test src").exits(0);
    project.write("src/copy.py", PYTHON);
    assert_eq!(new_findings(&project, "src"), ["src/copy.py:4 raw-mint"]);
}

#[test]
fn a_project_with_nothing_tracked_is_told_to_add_its_files() {
    let project = Project::in_git().with("a.py", "");
    project.run("check --tracked").exits(3).says("`git add`");
    project.git(&["add", "a.py"]);
    project.run("check --tracked").exits(0);
}

#[cfg(unix)]
#[test]
fn a_baseline_that_links_to_nothing_is_not_taken_for_empty() {
    let project = adopted();
    project.remove(BASELINE);
    std::os::unix::fs::symlink("ci/moved.txt", project.path(BASELINE)).unwrap();
    project.run("check").exits(2).says("tmplint.baseline is a link to nothing");
    project.run("ratchet --update --accept-new").exits(2);
    assert!(project.path(BASELINE).is_symlink());
}
