//! The edits of `fix --leaks` are laid out as formatters and import sorters want them.

use super::fix_leaks::{NODE, assert_cures};
use crate::project::Project;

#[test]
fn a_promise_chain_that_spans_lines_gets_a_line_for_each_link() {
    let head = "import { mkdtemp } from 'node:fs/promises';\nimport { test } from 'node:test';\n";
    let test =
        |chain| format!("{head}test('a', () => {{\n  return mkdtemp('/tmp/a-'){chain};\n}});\n");
    for (before, after) in [
        ("\n    .then(a)\n    .then(b)", "\n    .then(removeLater)\n    .then(a)\n    .then(b)"),
        (
            ".then((dir) => {\n    fill(dir, `a\nb`);\n\n  }).then(b)",
            "\n    .then(removeLater)\n    .then((dir) => {\n      fill(dir, `a\nb`);\n\n    })\n    .then(b)",
        ),
    ] {
        let project = Project::new().with("a.test.js", test(before));
        project.run("fix --leaks").exits(0).says("Cured 1 likely leak");
        let fixed = project.read("a.test.js");
        assert!(fixed.contains(&format!("  return mkdtemp('/tmp/a-'){after};\n")), "{fixed}");
    }
}

#[test]
fn new_imports_stand_where_the_projects_sorter_wants_them() {
    const MINT: &str =
        " _, LOG = tempfile.mkstemp()\n+atexit.register(Path(LOG).unlink, missing_ok=True)\n";
    let apart = format!("+import atexit\n import tempfile\n+from pathlib import Path\n{MINT}");
    assert_cures(Project::new(), "conftest.py", &apart);
    let unset = Project::new().with("ruff.toml", "# force-sort-within-sections = true\n");
    assert_cures(unset, "conftest.py", &apart);
    let mixed = format!("+import atexit\n+from pathlib import Path\n import tempfile\n{MINT}");
    let config = "[tool.ruff.lint.isort]\nforce-sort-within-sections = true\n";
    assert_cures(Project::new().with("pyproject.toml", config), "conftest.py", &mixed);
    assert_cures(
        Project::new(),
        "conftest.py",
        "+import atexit\n+from pathlib import Path\n+\n import pytest\n LOG = '/tmp/run.log'\n\
         +atexit.register(Path(LOG).unlink, missing_ok=True)\n open(LOG, 'w').close()\n",
    );
}

#[test]
fn a_long_line_in_a_template_does_not_raise_the_files_width() {
    let source = format!(
        "import {{ chmodSync, mkdtempSync, readFileSync, writeFileSync }} from 'node:fs';\n\
         import {{ test }} from 'node:test';\n\
         test('a', () => {{\n  run(mkdtempSync('/tmp/a-'), `\n{}\n`);\n}});\n",
        "step(); ".repeat(12)
    );
    Project::new().with("a.test.mjs", source).run("fix --leaks --diff").says("+  rmSync,\n");
}

#[test]
fn lines_are_broken_and_joined_as_a_formatter_would() {
    let cured = |path: &str, source: String| {
        let project = Project::new().with(path, source);
        project.run("fix --leaks").exits(0).says("; 0 left.");
        project.read(path)
    };
    let mint = "fs.mkdtempSync('/tmp/a-rather-long-prefix-for-a-name-')";
    let arrow = format!("{NODE}const fresh = () => {mint};\ntest('a', () => use(fresh()));\n");
    assert!(cured("a.test.mjs", arrow).contains(&format!("() =>\n  removeLater({mint});\n")));
    for (first, result) in [
        ("'HOME',", "  stub('HOME', tempDir);\n"),
        ("'HOME', // why", "    'HOME', // why\n    tempDir,\n"),
        ("fs.mkdtempSync('/tmp/b-'),", "    tempDir,\n    tempDir2,\n"),
    ] {
        let test = format!("test('a', () => {{\n  stub(\n    {first}\n    {mint},\n  );\n}});\n");
        let cured = cured("a.test.mjs", [NODE, &test].concat());
        assert!(cured.contains(result), "{cured}");
    }
    let tagged = "test('a', () => {\n  sh`ls ${fs.mkdtempSync(\n    '/tmp/a-',\n  )}`;\n});\n";
    assert!(cured("a.test.mjs", [NODE, tagged].concat()).contains("  sh`ls ${tempDir}`;\n"));
    for (comma, result) in [("", "use(1, temp_dir)\n"), (",", "use(\n    1, temp_dir,\n)\n")] {
        let source = format!("import tempfile\nuse(\n    1, tempfile.mkdtemp(){comma}\n)\n");
        assert!(cured("conftest.py", source).ends_with(result));
    }
}
