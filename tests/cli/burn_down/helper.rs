//! What `helper` writes. tests/runners/ tries the helpers with their runners.

use super::with_helper;
use crate::project::Project;

#[test]
fn each_helper_is_written_registered_and_approved() {
    for (runner, path, idiom) in [
        ("node", "test/scratch.mjs", "export function scratchDir(prefix = "),
        ("node", "test/scratch.cjs", "module.exports"),
        ("vitest", "test/scratch.ts", "): string {"),
        ("jest", "test/scratch.js", "module.exports = { scratchDir };"),
        ("mocha", "test/scratch.cjs", "module.exports = { scratchDir, mochaHooks };"),
        ("unittest", "test/scratch.py", "import unittest"),
        ("bun", "test/scratch.ts", "bun:test"),
        ("pytest", "test/scratch.py", "def scratch_dir("),
        ("cargo", "test/scratch.rs", "pub fn scratch_dir("),
    ] {
        let project = with_helper(runner, path);
        assert!(project.read(path).contains(idiom), "{path} for {runner} lacks {idiom}");
        let config = project.read("tmplint.toml");
        assert!(
            config.contains(&format!("path = \"{path}\""))
                && config.contains("for = [\"test/**\"]"),
            "{config}"
        );
        project.run("check").exits(0);
    }
}

#[test]
fn no_call_of_a_written_helper_is_leaky() {
    let script = "import { rmSync } from 'node:fs';\nimport { scratchDir } from './scratch.mjs';\n\
        it('a', () => {\n  const dir = scratchDir();\n  check(dir);\n});\n\
        it('b', () => {\n  const dir = scratchDir();\n  check(dir);\n  rmSync(dir, { recursive: true });\n});\n";
    let python = "import shutil\nfrom scratch import scratch_dir\n\
        def test_a():\n    d = scratch_dir()\n    assert d\n\
        def test_b():\n    d = scratch_dir()\n    assert d\n    shutil.rmtree(d)\n";
    let scripts = ["node", "vitest", "jest", "mocha", "bun"].map(|it| (it, "mjs", script));
    let pythons = ["pytest", "unittest"].map(|it| (it, "py", python));
    for (runner, extension, test) in scripts.into_iter().chain(pythons) {
        let helper = format!("test/scratch.{extension}");
        let project = with_helper(runner, &helper).with(&format!("test/test_a.{extension}"), test);
        project.run("check --select leaky-call").exits(0);
        let arranges_nothing = match extension {
            "py" => "import tempfile\ndef scratch_dir():\n    return tempfile.mkdtemp()\n",
            _ => {
                "import fs from 'fs';\nexport const scratchDir = () => fs.mkdtempSync('/tmp/a');\n"
            }
        };
        project.write(&helper, arranges_nothing);
        project
            .run("check --select leaky-call")
            .exits(1)
            .says("2 new findings")
            .says("arrange its removal");
    }
}

#[test]
fn an_existing_configuration_is_kept() {
    let config = "# Ours.\nexclude = [\"vendor/**\"]\n";
    let project = Project::new().with("tmplint.toml", config);
    project.run("helper --runner pytest tests/scratch.py").exits(0);
    let after = project.read("tmplint.toml");
    assert!(after.starts_with(config) && after.contains("[[helper]]"), "{after}");
}

fn project_of(files: &[(&str, &str)]) -> Project {
    files.iter().fold(Project::new(), |project, (path, text)| project.with(path, text))
}

#[test]
fn the_hook_joins_the_imports_of_a_conftest() {
    let project = Project::new().with("tests/conftest.py", "import os\r\n\r\nX = os.sep\r\n");
    project.run("helper tests/scratch.py").exits(0).says("tests/conftest.py now imports");
    assert_eq!(
        project.read("tests/conftest.py"),
        "import os\r\nfrom scratch import pytest_addhooks  # noqa: F401\r\n\r\nX = os.sep\r\n"
    );
}

#[test]
fn a_conftest_is_left_alone_when_the_import_could_break_the_suite() {
    for files in [
        &[("tests/conftest.py", "def pytest_addhooks(): pass\n")][..],
        &[("pytest.ini", "[pytest]\naddopts = --import-mode=importlib\n")],
        &[("conftest.py", "X = 1\n"), ("tests/test_a.py", "from conftest import X\n")],
    ] {
        let project = project_of(files);
        let conftest = || std::fs::read(project.path("tests/conftest.py")).ok();
        let before = conftest();
        project.run("helper tests/scratch.py").exits(0).says("import its `pytest_addhooks`");
        assert_eq!(conftest(), before, "{files:?}");
    }
}

#[test]
fn the_runner_is_found_from_the_project() {
    let both = r#"{ "devDependencies": { "jest": "30", "vitest": "4" } }"#;
    let case = "import unittest\nclass T(unittest.TestCase): pass\n";
    for (runner, path, files) in [
        (
            "jest",
            "test/s.js",
            &[("package.json", r#"{ "scripts": { "test": "tsc && jest" } }"#)][..],
        ),
        ("jest", "a/test/s.ts", &[("a/package.json", "{}"), ("jest.config.ts", "")]),
        ("mocha", "test/s.js", &[("package.json", r#"{ "scripts": { "unit": "nyc _mocha" } }"#)]),
        ("node", "test/s.js", &[("package.json", r#"{ "scripts": { "test": "tsx --test" } }"#)]),
        ("bun", "test/s.ts", &[("test/a.ts", "import { test } from 'bun:test';")]),
        ("vitest", "test/s.ts", &[("package.json", both), ("test/a.ts", "import 'vitest';")]),
        ("vitest", "a/s.ts", &[("a/vitest.config.ts", ""), ("package.json", r#"{ "jest": {} }"#)]),
        ("unittest", "tests/s.py", &[("tests/test_a.py", case)]),
        ("unittest", "app/tests/s.py", &[("manage.py", "")]),
        ("pytest", "tests/s.py", &[("tests/test_a.py", case), ("requirements-dev.txt", "pytest")]),
        ("pytest", "s.py", &[("test_a.py", "import os\ndef test_a(): pass\n")]),
        ("cargo", "tests/s.rs", &[]),
    ] {
        let outcome = project_of(files).run(&format!("helper {path}"));
        outcome.exits(0).says(&format!("The tests use {runner};"));
    }
}

#[test]
fn a_runner_that_is_in_doubt_is_asked_for() {
    let project = Project::new();
    project.run("helper test/s.js").exits(2).says("node, vitest, jest, mocha, bun");
    project.run("helper test/s.go").exits(2).says("fits no test runner");
    project.write("package.json", r#"{ "devDependencies": { "jest": "30", "mocha": "11" } }"#);
    project.run("helper test/s.js").exits(2).says("may use jest or mocha");
    assert_eq!(project.root.read_dir().unwrap().count(), 1);
}

#[test]
fn a_helper_for_another_runner_comes_with_a_warning() {
    let project = Project::new().with("package.json", r#"{ "scripts": { "test": "jest" } }"#);
    project.run("helper --runner node test/a.cjs").exits(0).says("--runner jest");
    project.run("helper --runner jest test/b.cjs").exits(0).omits("warning");
    project.write("package.json", r#"{ "devDependencies": { "vitest": "4" } }"#);
    project.run("helper --runner mocha test/c.mjs").exits(0).says("--runner vitest");
}

#[test]
fn nothing_is_overwritten() {
    let project = Project::new().with("test/scratch.mjs", "mine");
    project.run("helper --runner node test/scratch.mjs").exits(2).says("already exists");
    assert_eq!(project.read("test/scratch.mjs"), "mine");
    assert!(!project.path("tmplint.toml").exists());
}

#[test]
fn an_extension_that_does_not_fit_the_runner_writes_nothing() {
    let project = Project::new();
    project.run("helper --runner pytest test/scratch.js").exits(2).says(".py");
    assert_eq!(project.root.read_dir().unwrap().count(), 0);
}
