//! `fix --leaks`. The suites in `tests/idioms/` show each idiom, and `tests/runners/` runs them.

use crate::project::Project;
use std::path::Path;

/// The file before and after, from lines that start with `-`, `+` or a space.
fn sides(diff: &str) -> [String; 2] {
    ['+', '-'].map(|other| {
        let lines = diff.lines().filter(|line| !line.starts_with(other));
        lines.map(|line| line.get(1..).unwrap_or_default().to_owned() + "\n").collect()
    })
}

#[test]
fn each_suite_gets_its_runners_idioms() {
    let suites = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/idioms").read_dir().unwrap();
    let suites: Vec<_> = suites.map(|entry| entry.unwrap().path()).collect();
    assert_eq!(suites.len(), 11);
    for suite in suites {
        let (project, mut expected) = (Project::new(), Vec::new());
        for file in ignore::Walk::new(&suite).flatten().filter(|entry| entry.path().is_file()) {
            let path = file.path().strip_prefix(&suite).unwrap().with_extension("");
            let [before, after] = sides(&std::fs::read_to_string(file.path()).unwrap());
            project.write(path.to_str().unwrap(), before);
            expected.push((path.to_str().unwrap().to_owned(), after));
        }
        project.run("fix --leaks").exits(0).says("; 0 left.");
        expected.iter().for_each(|(path, after)| assert_eq!(project.read(path), *after, "{path}"));
        project.run("fix --leaks").exits(0).says("Cured 0 likely leaks in 0 files; 0 left.");
    }
}

#[track_caller]
pub fn assert_cures(project: Project, path: &str, diff: &str) {
    let [before, after] = sides(diff);
    project.write(path, before);
    project.run("fix --leaks").exits(0).says("; 0 left.");
    assert_eq!(project.read(path), after);
}

#[track_caller]
pub fn assert_left(path: &str, source: &str, reason: &str) {
    let project = Project::new().with(path, source);
    project.run("fix --leaks").exits(0).says("Cured 0").says("; 1 left.").says(reason);
    assert_eq!(project.read(path), source);
}

/// A project whose `npm test` is this command.
pub fn under(script: &str) -> Project {
    Project::new().with("package.json", format!("{{\"scripts\": {{\"test\": \"{script}\"}}}}"))
}

pub const NODE: &str =
    "import fs from 'node:fs';\nimport os from 'node:os';\nimport { test } from 'node:test';\n";
const LEAK: &str =
    "import tempfile\n\n\ndef test_a():\n    assert use(tempfile.mkdtemp(suffix=\".d\"))\n";

#[test]
fn shipped_code_and_other_verdicts_are_not_touched() {
    let cleaned = "import shutil, tempfile\ndef test_a():\n    d = tempfile.mkdtemp()\n    \
                   try:\n        use(d)\n    finally:\n        shutil.rmtree(d)\n";
    let project = Project::new().with("app/a.py", LEAK).with("tests/test_a.py", cleaned);
    project
        .run("fix --leaks")
        .exits(0)
        .says("Cured 0 likely leaks in 0 files; 0 left.")
        .says("`--leaks` leaves 1 likely leak outside test code");
    project.run("fix --leaks tests").exits(0).omits("outside test code");
    assert_eq!([project.read("app/a.py"), project.read("tests/test_a.py")], [LEAK, cleaned]);
}

#[test]
fn nothing_is_removed_that_may_not_be_the_tests_own() {
    for (code, reason) in [
        ("const d = `${os.tmpdir()}/${name}`; fs.mkdirSync(d);", "the whole root"),
        ("const d = os.tmpdir() + '/cache'; fs.mkdirSync(d);", "a fixed name"),
        ("fs.mkdirSync(`/tmp/app/${id()}`, { recursive: true });", "the folders above it"),
        ("t.mock.method(fs, 'mkdtempSync', () => DATA); use(fs.mkdtempSync('/tmp/a-'));", "mocks"),
        ("t.mock.method(fs, 'rmSync', fail); use(fs.mkdtempSync('/tmp/a-'));", "would remove it"),
    ] {
        assert_left("a.test.mjs", &format!("{NODE}test('a', (t) => {{ {code} }});\n"), reason);
    }
    let shared =
        "def test_a():\n    open('/tmp/state', 'w')\ndef test_b():\n    load('/tmp/state')\n";
    assert_left("test_a.py", shared, "another place in the file names the same path");
    let mocked = format!("{LEAK}\n@patch('tempfile.mkdtemp')\ndef test_b(mint): ...\n");
    assert_left("test_a.py", &mocked, "a test mocks");
}

#[test]
fn a_variable_that_gets_another_path_is_not_read_later() {
    let source = format!(
        "{NODE}test('a', () => {{\n  let d = fs.mkdtempSync('/tmp/a-');\n  use(d);\n  d = os.homedir();\n}});\n"
    );
    let project = Project::new().with("a.test.mjs", source);
    project.run("fix --leaks").exits(0).says("Cured 1");
    assert!(project.read("a.test.mjs").contains("'/tmp/a-');\n  tempDirs.push(d);\n"));
}

#[test]
fn a_path_that_a_later_test_can_find_outlives_its_own() {
    for (keeps, restores, removal) in [
        ("process.env.HOME = d", "", "tempDirs.push(d)"),
        ("process.env.HOME = d", "afterEach(() => { process.env.HOME = home; });", "t.after("),
        ("process.chdir(d)", "", "tempDirs.push(d)"),
        ("server = start({ root: d })", "let server;", "tempDirs.push(d)"),
        ("keep(d)", "let kept;\nfunction keep(it) { kept = () => read(it); }", "tempDirs.push(d)"),
        ("t.after(() => fs.readdirSync(d))", "", "tempDirs.push(d)"),
    ] {
        let test = format!(
            "test('a', (t) => {{\n  const d = fs.mkdtempSync('/tmp/a-');\n  {keeps};\n}});"
        );
        let project = Project::new().with("a.test.mjs", format!("{NODE}{restores}\n{test}\n"));
        project.run("fix --leaks --diff").exits(0).says(&format!("+  {removal}"));
    }
}

#[test]
fn a_test_that_cannot_take_a_fixture_gets_a_finally() {
    for (head, tail) in [("@given(text())\n ", ""), ("", " test_a(1)\n")] {
        let diff = format!(
            "-import os\n+import shutil\n import tempfile\n {head}def test_a(word):\n     \
             d = tempfile.mkdtemp()\n-    use(d, word)\n-    os.rmdir(d)\n+    try:\n\
             +        use(d, word)\n+    finally:\n+        shutil.rmtree(d, ignore_errors=True)\n{tail}"
        );
        assert_cures(Project::new(), "test_a.py", &diff);
    }
}

#[test]
fn tmp_path_is_not_taken_where_another_fixture_fills_it() {
    let conftest = "@pytest.fixture(autouse=True)\ndef home(tmp_path):\n    fill(tmp_path)\n";
    assert_cures(
        Project::new().with("conftest.py", conftest),
        "test_a.py",
        "-import tempfile\n import os\n-def test_a():\n-    assert not os.listdir(tempfile.mkdtemp())\n\
         +def test_a(tmp_path_factory):\n+    assert not os.listdir(str(tmp_path_factory.mktemp(\"tmp\")))\n",
    );
}

#[test]
fn a_cure_that_would_be_a_new_finding_gives_way_to_the_next() {
    let project = Project::new().with("test_a.py", LEAK);
    project.run("fix --leaks --diff").says("dir=tmp_path");
    project.write("tmplint.toml", "rules = [\"raw-mint\", \"placed-mint\"]\n");
    project.run("fix --leaks --diff").says("+    request.addfinalizer(").omits("tmp_path");
}

#[test]
fn a_cure_keeps_the_baseline_green_and_the_files_bytes() {
    let source =
        format!("\u{feff}{NODE}test('a', () => {{\n\tuse(fs.mkdtempSync('/tmp/é-'));\n}});");
    let project = Project::new().with("a.test.mjs", source.replace('\n', "\r\n"));
    project.run("init").exits(0);
    project.run("fix --leaks").exits(0);
    let after = format!(
        "\u{feff}{NODE}test('a', (t) => {{\n\tconst tempDir = fs.mkdtempSync('/tmp/é-');\n\
         \tt.after(() => fs.rmSync(tempDir, {{ recursive: true, force: true }}));\n\tuse(tempDir);\n}});"
    );
    assert_eq!(project.read("a.test.mjs"), after.replace('\n', "\r\n"));
    project.run("check").exits(0);
}

#[test]
fn effect_keeps_its_unsafe_cure() {
    let source =
        "it.effect('a', () => Effect.gen(function* () { yield* fs.makeTempDirectory(); }));\n";
    assert_left("a.test.ts", source, "needs `--unsafe`");
    let project = Project::new().with("a.test.ts", source);
    project.run("fix --leaks --unsafe").exits(0).says("Cured 1");
    assert_eq!(project.read("a.test.ts"), source.replace("Directory", "DirectoryScoped"));
}

#[test]
fn check_names_the_command_for_each_new_finding_that_has_a_fix() {
    let project = Project::new().with("test_a.py", LEAK).with("app.py", LEAK);
    project.write("test_b.py", "def test_b():\n    assert name('/tmp/a') == name('/tmp/b')\n");
    project
        .run("check")
        .says("= help: `tmplint fix --leaks` can fix it. Use the fixture `tmp_path`")
        .says("help: `tmplint fix --leaks` can fix 1 new finding\n")
        .says("help: `tmplint fix --literals --unsafe` can fix 2 new findings\n");
    project.run("init").exits(0);
    project.run("check").exits(0).omits("can fix");

    let project = super::with_helper("unittest", "tests/scratch.py");
    project.write("tests/test_a.py", LEAK.replace("suffix", "prefix"));
    project.run("check").says("`tmplint fix` can fix it. Call `scratch_dir`");
}

#[test]
fn a_wrapper_is_cured_once_or_else_its_callers_are() {
    let wrapper = "import fs from 'node:fs';\nexport function fresh() {\n  return fs.mkdtempSync('/tmp/a-');\n}\n";
    let test = |runner: &str| {
        format!(
            "import {{ test }} from '{runner}';\nimport {{ fresh }} from './kit.mjs';\n\
                 test('a', () => {{\n  const dir = fresh();\n  use(dir);\n}});\n"
        )
    };
    let project = |script: &str, runner: &str, wrapper: &str| {
        let project =
            under(script).with("tmplint.toml", "rules = [\"raw-mint\", \"leaky-call\"]\n");
        project.with("test/kit.mjs", wrapper).with("test/a.test.mjs", test(runner))
    };
    let node = project("node --test", "node:test", wrapper);
    node.run("fix --leaks").says("Cured 2 likely leaks in 1 file; 0 left.");
    assert_eq!(node.read("test/a.test.mjs"), test("node:test"));

    // Bun loads a module once for all files, and runs no exit handler.
    let bun = project("bun test", "bun:test", wrapper);
    bun.run("fix --leaks").says("Cured 2 likely leaks in 1 file; 0 left.");
    assert_eq!(bun.read("test/kit.mjs"), wrapper);
    assert!(bun.read("test/a.test.mjs").contains("onTestFinished(() => rmSync(dir, "));

    for result in ["return process.env.WORK ?? fs.", "return cached ??= fs."] {
        let wrapper = format!("let cached;\n{}", wrapper.replace("return fs.", result));
        let bun = project("bun test", "bun:test", &wrapper);
        bun.run("fix --leaks").says("Cured 0");
        assert_eq!(bun.read("test/a.test.mjs"), test("bun:test"));
    }
}

#[test]
fn a_path_that_another_file_creates_is_removed_if_it_is_the_tests_own() {
    let save = "import fs from 'node:fs';\nexport const save = (to) => fs.writeFileSync(to, '');\n";
    let head = format!("{NODE}import {{ save }} from './save.mjs';\n");
    let source = |name: &str, end: &str| {
        format!(
            "{head}test('a', () => {{\n  const to = `${{os.tmpdir()}}/a-${{{name}}}`;\n  \
             save(to);\n  check(to);\n{end}}});\n"
        )
    };
    for (name, end, result) in [
        ("Date.now()", "", "+  t.after(() => fs.rmSync(to, "),
        ("user", "  fs.unlinkSync(to);\n", "+  t.after(() => fs.rmSync(to, "),
        ("user", "", "may use the same name outside tests"),
    ] {
        let project = Project::new().with("save.mjs", save).with("a.test.mjs", source(name, end));
        let outcome = project.run("fix --leaks --diff").exits(0);
        assert!(outcome.to_string().contains(result), "{outcome}");
    }
}

#[test]
fn a_tests_own_removal_tells_a_file_from_a_folder() {
    for (removal, cure) in [("os.remove", "Path(p).unlink"), ("os.rmdir", "shutil.rmtree, p")] {
        let source = format!(
            "import os, tempfile, unittest\nclass A(unittest.TestCase):\n    def test_a(self):\n        \
             p = tempfile.mktemp()\n        save(p)\n        assert load(p)\n        {removal}(p)\n"
        );
        let project = Project::new().with("test_a.py", source);
        project.run("fix --leaks --diff").says(&format!("+        self.addCleanup({cure}"));
    }
}

#[test]
fn a_block_on_one_line_stays_on_one_line() {
    let (mint, removal) = ("fs.mkdtempSync('/tmp/a-')", "{ recursive: true, force: true })");
    for (before, after) in [
        (
            format!("const d = {mint}; use(d);"),
            format!("const d = {mint}; t.after(() => fs.rmSync(d, {removal}); use(d);"),
        ),
        (
            format!("use({mint})"),
            format!(
                "const tempDir = {mint}; t.after(() => fs.rmSync(tempDir, {removal}); use(tempDir)"
            ),
        ),
    ] {
        let head: String = NODE.lines().map(|line| format!(" {line}\n")).collect();
        let diff =
            format!("{head}-test('a', () => {{ {before} }});\n+test('a', (t) => {{ {after} }});\n");
        assert_cures(Project::new(), "a.test.mjs", &diff);
    }
}

#[test]
fn a_namesake_or_a_comment_does_not_keep_a_wrapper_from_its_cure() {
    let wrapper = "import tempfile\ndef fresh():\n    use(tempfile.mkdtemp())\n";
    for (named, result) in [("lib/kit.py", "Cured 1"), ("tests/kit.py", "a process of its own")] {
        let project = Project::new()
            .with("tests/kit.py", wrapper)
            .with("tests/test_a.py", format!("def test_a():\n    use(\"{named}\")\n"));
        project.run("fix --leaks").says(result);
    }
    let test = "import { expect, it } from 'vitest';\nimport { fresh } from './kit.js';\n\
                it('a', () => expect(fresh()).toBeTruthy());\n";
    let project = under("vitest")
        .with(
            "test/kit.js",
            "import fs from 'fs';\nexport const fresh = () => fs.mkdtempSync('/tmp/a-');\n",
        )
        .with("test/notes.js", "// Like test/kit.js\n")
        .with("test/a.test.js", test);
    project.run("fix --leaks --diff").says("+afterAll(");
}

#[test]
fn a_script_removes_its_paths_when_it_exits() {
    let script = "import fs from 'fs';\nconst dir = fs.mkdtempSync('/tmp/a-');\nprobe(dir);\n";
    for (runner, path, end, result) in [
        ("vitest", "test/probe.js", "", "+process.on('exit', "),
        ("make", "test/probe.js", "", "+process.on('exit', "),
        ("vitest", "test/probe.js", "write('module.exports = 1');\n", "+process.on('exit', "),
        (
            "make",
            "a.test.js",
            "function test(_, run) { run(); }\ntest('a', () => {});\n",
            "+process.on('exit', ",
        ),
        ("make", "a.test.js", "test('a', () => {});\n", "which test runner"),
        ("vitest", "test/probe.js", "module.exports = 1;\n", "the file has no tests"),
        // A runner may load these in a worker that runs no such handler.
        ("vitest", "test/setup.js", "", "the file has no tests"),
        ("vitest", "test/probe.js", "export const a = 1;\n", "the file has no tests"),
    ] {
        let project = under(runner).with(path, [script, end].concat());
        let outcome = project.run("fix --leaks --diff").exits(0);
        assert!(outcome.to_string().contains(result), "{outcome}");
    }
}

#[test]
fn a_path_stays_in_a_root_that_the_test_searches() {
    let (mint, search) =
        ("d = tempfile.mkdtemp()\n    fill(d)", "assert find(tempfile.gettempdir())");
    for body in [
        format!("def test_a():\n    {mint}\n    {search}\n"),
        format!("@pytest.fixture\ndef made():\n    {mint}\ndef test_a(made):\n    {search}\n"),
    ] {
        let project = Project::new().with("test_a.py", format!("import pytest, tempfile\n{body}"));
        project.run("fix --leaks --diff").says("+    request.addfinalizer(").omits("tmp_path");
    }
}

#[test]
fn a_path_that_is_named_twice_goes_after_the_last_test() {
    let test = |name: &str| {
        format!(
            "test('{name}', () => {{\n  const file = `/tmp/count-${{process.pid}}`;\n  \
             fs.appendFileSync(file, '1');\n}});\n"
        )
    };
    let project = Project::new().with("a.test.mjs", [NODE, &test("a"), &test("b")].concat());
    project.run("fix --leaks --diff").says("+  tempDirs.push(file);").omits("t.after");
    project.run("fix --leaks").exits(0).says("Cured 2").says("; 0 left.");
}

#[test]
fn only_a_patch_of_the_files_own_copy_mocks_a_name_that_it_imports() {
    let source = |import: &str, mint: &str, target: &str| {
        format!("{import}\n@patch('{target}')\ndef test_a(mint):\n    use({mint}())\n")
    };
    let by_name = |target| source("from tempfile import mkdtemp", "mkdtemp", target);
    let project = Project::new().with("test_a.py", by_name("app.jobs.mkdtemp"));
    project.run("fix --leaks").exits(0).says("Cured 1");
    for target in ["test_a.mkdtemp", "app.jobs.tempfile.mkdtemp"] {
        assert_left("test_a.py", &by_name(target), "a test mocks");
    }
    let aliased = source("import tempfile", "tempfile.mkdtemp", "app.jobs.tf.mkdtemp");
    assert_left("test_a.py", &aliased, "a test mocks");
    let late = "def test_a():\n    with patch('app.jobs.tf.mkdtemp'):\n        \
                from tempfile import mkdtemp\n        use(mkdtemp())\n";
    assert_left("test_a.py", late, "a test mocks");
}

#[test]
fn a_conftest_is_no_child_process_though_a_test_names_it() {
    let test = "def test_a():\n    assert (HERE / 'conftest.py').exists()\n";
    assert_cures(
        Project::new().with("test_a.py", test),
        "conftest.py",
        "+import atexit\n+import shutil\n import tempfile\n HOME = tempfile.mkdtemp()\n\
         +atexit.register(shutil.rmtree, HOME, ignore_errors=True)\n",
    );
}

#[test]
fn a_name_that_may_stand_for_anothers_file_is_left() {
    let builder = "function cache(id) { return `${os.tmpdir()}/app-${id}`; }\n\
                   test('a', () => { fs.mkdirSync(cache(next())); });\n\
                   test('b', () => { name(cache('default')); });\n";
    assert_left("a.test.mjs", &[NODE, builder].concat(), "only builds a name");
    for backs_up in ["saved = open(p).read()", "saved = Path(p).read_text()", "shutil.copy(p, b)"] {
        let source = format!(
            "import shutil\nfrom pathlib import Path\ndef test_a():\n    p = '/tmp/app.token'\n    \
             {backs_up}\n    open(p, 'w').close()\n    use(p)\n"
        );
        assert_left("test_a.py", &source, "read it before it writes it");
    }
    let in_hooks = "const p = '/tmp/app.token';\nlet saved;\n\
                    before(() => { saved = fs.readFileSync(p); });\n\
                    after(() => { fs.writeFileSync(p, saved); });\n\
                    test('a', () => { fs.writeFileSync(p, 'x'); });\n";
    assert_left("a.test.mjs", &[NODE, in_hooks].concat(), "read it before it writes it");
}

#[test]
fn a_scripts_paths_outlast_its_pending_work_and_its_own_exit_handlers() {
    let script = |rest: &str| {
        format!(
            "import fs from 'fs';\nfunction test(_, run) {{ run(); }}\ntest('a', () => {{\n  \
             const d = fs.mkdtempSync('/tmp/a-');\n  build(d).then(check);\n}});\n{rest}\n"
        )
    };
    let project = Project::new().with("a.test.mjs", script("process.on('SIGINT', stop);"));
    project.run("fix --leaks --diff").says("+process.on('exit', ").omits("finally");
    for handler in
        ["process.on('exit', report);", "function f() { process.once('exit', () => 1); }"]
    {
        assert_left("a.test.mjs", &script(handler), "an exit handler of its own");
    }
}

#[test]
fn only_a_set_up_file_that_runs_with_each_test_file_gets_its_hook() {
    const MINT: &str = "process.env.HOME = fs.mkdtempSync('/tmp/a-');";
    for (setting, code, result) in [
        ("setupFiles: 'test/setup.js'", MINT, "+afterAll("),
        ("setupFiles: ['./other.js', './test/setup']", MINT, "+afterAll("),
        ("setupFiles: ['./other.js'], globalSetup: ['./test/setup.js']", MINT, "1 left"),
        ("setupFiles: 'test/setup.js', isolate: false", MINT, "1 left"),
        ("setupFiles: 'test/setup.js', sequence: { hooks: 'list' }", MINT, "1 left"),
        ("setupFiles: './test/setup.js'", &format!("if (first) {{\n  {MINT}\n}}"), "1 left"),
    ] {
        under("vitest")
            .with("vitest.config.js", format!("export default {{ test: {{ {setting} }} }};\n"))
            .with("test/setup.js", format!("import fs from 'fs';\n{code}\n"))
            .run("fix --leaks --diff")
            .says(result);
    }
}

#[test]
fn no_fixture_is_used_in_a_decorator_or_a_default() {
    for head in [
        "@pytest.mark.parametrize('d', [tempfile.mkdtemp()])\ndef test_a(d):",
        "def test_a(d=tempfile.mkdtemp()):",
    ] {
        let source = format!("import tempfile\nimport pytest\n{head}\n    use(d)\n");
        assert_left("test_a.py", &source, "where no statement can follow it");
    }
}
