//! Where the usual cure of `fix --leaks` would run too early, without its path, or not at all.

use super::fix_leaks::{NODE, assert_cures, assert_left, under};
use crate::project::Project;

const MINT: &str = "fs.mkdtempSync('/tmp/a-')";
const LIST: &str = "tempDirs.push(dir);";

/// The file after a cure that leaves nothing.
#[track_caller]
fn cured(project: Project, path: &str, source: &str) -> String {
    project.write(path, source);
    project.run("fix --leaks").exits(0).says("Cured 1").says("; 0 left.");
    project.read(path)
}

#[test]
fn a_teardown_method_is_only_for_a_class_whose_set_up_always_runs_whole() {
    let class = |before: &str, after: &str, rest: &str| {
        format!(
            "import tempfile\nclass TestA:\n    def setup_method(self):\n        {before}\n        \
             self.root = tempfile.mkdtemp()\n        {after}\n    def test_a(self):\n        \
             assert self.root\n{rest}"
        )
    };
    let plain = class("pass", "pass", "");
    assert!(cured(Project::new(), "test_a.py", &plain).contains("def teardown_method"));
    let subclass = "class TestB(TestA):\n    def setup_method(self):\n        self.root = SAMPLE\n";
    let with_teardown = format!("    def teardown_method(self):\n        reset()\n{subclass}");
    let elsewhere =
        Project::new().with("test_b.py", format!("from test_a import TestA\n{subclass}"));
    for (project, source) in [
        (Project::new(), class("pass", "pass", subclass)),
        (Project::new(), class("pass", "pass", &with_teardown)),
        (elsewhere, plain),
        (Project::new(), class("if offline():\n            return", "pass", "")),
        (Project::new(), class("pass", "pytest.importorskip('yaml')", "")),
    ] {
        let after = cured(project, "test_a.py", &source);
        assert!(after.contains("atexit.register(shutil.rmtree, self.root"), "{after}");
    }
}

#[test]
fn no_after_hook_reads_a_variable_that_its_before_hook_may_not_set() {
    for (earlier, first, removal) in [
        ("", "", "fs.rmSync(dir, "),
        ("", "if (offline) return;", LIST),
        ("", "if (offline) this.skip();", LIST),
        ("before(function () { this.skip(); });", "", LIST),
    ] {
        let source = format!(
            "const fs = require('fs');\ndescribe('a', () => {{\n  let dir;\n  {earlier}\n  \
             before(function () {{\n    {first}\n    dir = {MINT};\n  }});\n  \
             it('a', () => {{ use(dir); }});\n}});\n"
        );
        let after = cured(under("mocha"), "a.test.js", &source);
        assert!(after.contains(removal) && after.contains(LIST) == (removal == LIST), "{after}");
    }
}

#[test]
fn a_path_outlasts_the_outer_hook_that_closes_its_user() {
    for (outer, opens, is_late) in [
        ("afterEach(() => store.close());", "store = open(dir);", true),
        ("afterEach(() => store.close());", "config = { dir }; store = open(config);", true),
        (
            "afterEach(stop);\nfunction stop() { store.pop().close(); }",
            "store.push(open(dir));",
            true,
        ),
        ("afterEach(() => store.close());", "store = { close: () => fs.readdirSync(dir) };", true),
        ("afterEach(() => store.close());", "config = { dir };", false),
        ("const size = () => store.size;", "store = open(dir);", false),
    ] {
        let source = format!(
            "{NODE}let store;\n{outer}\ndescribe('a', () => {{\n  let dir, config;\n  \
             beforeEach(() => {{\n    dir = {MINT};\n    {opens}\n  }});\n  \
             test('a', () => {{ use(dir); }});\n}});\n"
        );
        let after = cured(Project::new(), "a.test.mjs", &source);
        assert_eq!(after.contains(LIST), is_late, "{after}");
    }
}

#[test]
fn a_skipped_suites_path_goes_with_the_files_hook_or_gets_a_warning() {
    const WARNING: &str = "a.test.js still leaks when all its tests are skipped";
    let source = |suite: &str, other: &str| {
        format!(
            "import fs from 'fs';\n{other}\n{suite}('a', () => {{\n  const dir = {MINT};\n  \
             it('a', () => {{ use(dir); }});\n}});\n"
        )
    };
    let run = |runner, source| under(runner).with("a.test.js", source).run("fix --leaks --diff");
    run("vitest", source("describe", "")).says("+  afterAll(").omits(WARNING);
    run("vitest", source("describe.skip", "it('b', () => {});")).says(LIST).omits(WARNING);
    run("vitest", source("describe.skipIf(offline)", "")).says(LIST).says(WARNING);
    run("jest", source("describe.skip", "")).says(WARNING);
    run("mocha", source("describe.skip", "")).says(LIST).omits(WARNING);
}

#[test]
fn no_try_hides_a_variable_from_a_closure_above_it() {
    for (above, cure) in [("const read = () => 1;", "finally"), ("const read = () => name;", LIST)]
    {
        let source = format!(
            "const fs = require('fs');\ntest('a', () => {{\n  {above}\n  const dir = {MINT};\n  \
             const name = base(dir);\n  expect(read()).toBe(name);\n}});\n"
        );
        assert!(cured(under("jest"), "a.test.js", &source).contains(cure), "{above}");
    }
}

#[test]
fn tmp_path_does_not_put_a_word_that_the_test_looks_for_into_the_path() {
    for (word, fixture, path) in [
        ("Error", "tmp_path_factory", "tmp_path_factory.mktemp(\"tmp\")"),
        ("warning", "tmp_path", "tmp_path"),
    ] {
        let diff = format!(
            "-import tempfile\n-\n-\n-def test_no_error():\n-    d = tempfile.mkdtemp()\n\
             +def test_no_error({fixture}):\n+    d = str({path})\n     assert \"{word}\" not in run(d)\n"
        );
        assert_cures(Project::new(), "test_a.py", &diff);
    }
}

#[test]
fn a_file_that_calls_its_own_tests_by_name_gives_them_no_fixture() {
    let source = "import tempfile\ndef test_a():\n    d = tempfile.mkdtemp()\n    use(d)\n\
                  if __name__ == '__main__':\n    run_all(globals())\n";
    let after = cured(Project::new(), "test_a.py", source);
    assert!(after.contains("def test_a():") && after.contains("finally:"), "{after}");
}

fn test_case(on_class: &str, on_test: &str, body: &str) -> String {
    format!(
        "import os, tempfile, unittest\n{on_class}\nclass A(unittest.TestCase):\n    {on_test}\n    \
         def test_a(self, *mocks):\n        {body}\n"
    )
}

#[test]
fn a_decorator_can_mock_the_removal() {
    let (patch, body) = ("@mock.patch('shutil.rmtree')", "use(tempfile.mkdtemp())");
    let stacked = format!("{patch}\n    @slow");
    for (on_class, on_test) in [(patch, ""), ("", patch), ("", &stacked)] {
        assert_left("test_a.py", &test_case(on_class, on_test, body), "would remove it");
    }
    let other = format!("{patch}\n    def test_b(self, remove): ...");
    assert!(
        cured(Project::new(), "test_a.py", &test_case("", &other, body)).contains("addCleanup")
    );
}

#[test]
fn a_file_that_is_minted_for_its_name_may_come_back_as_a_folder() {
    let source = |options: &str, rest: &str| {
        let body =
            format!("fd, p = tempfile.mkstemp({options})\n        os.remove(p)\n        {rest}");
        test_case("", "", &body).replace("import os,", "from app import export\nimport os,")
    };
    let app = "import os\ndef export(to):\n    os.mkdir(to)\n";
    let run = |source| {
        Project::new().with("app.py", app).with("test_a.py", source).run("fix --leaks --diff")
    };
    run(source("", "export(p)")).says("a file or a folder").says("; 1 left.");
    run(source("suffix='.db'", "export(p)")).says("Path(p).unlink");
}

#[test]
fn what_is_left_says_what_to_do() {
    for (code, reason) in [
        ("fs.mkdtemp('/tmp/a-', (_, d) => use(d));".to_owned(), "use the synchronous form"),
        (format!("const d = {MINT}; fs.writeFileSync(`${{d}}.bak`, '');"), "made beside it"),
    ] {
        assert_left("a.test.mjs", &format!("{NODE}test('a', () => {{ {code} }});\n"), reason);
    }
}

#[test]
fn a_wrapper_is_cured_whatever_its_importers_assert_with() {
    let test = "import { it } from 'vitest';\nimport { fresh } from './kit.js';\n\
                it('a', () => assert.ok(fresh()));\n";
    let wrapper = format!("import fs from 'fs';\nexport const fresh = () => {MINT};\n");
    let project = under("vitest").with("test/a.test.js", test);
    assert!(cured(project, "test/kit.js", &wrapper).contains("afterAll("));
}
