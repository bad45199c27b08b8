//! Where a call of the helper would break a test or lose data, `fix` leaves the site and says why.

use super::{assert_fixes, assert_leaves, with_helper};
use crate::project::Project;

const NODE: &str = "import fs from 'node:fs';\nimport os from 'node:os';\n";
const MINT: &str = "fs.mkdtempSync(os.tmpdir() + '/a-')";

fn node() -> Project {
    with_helper("node", "test/scratch.cjs")
}

fn python() -> Project {
    with_helper("unittest", "tests/scratch.py")
}

#[test]
fn a_mocked_mint_is_left() {
    let project = python();
    for patch in [
        "mock.patch('tempfile.mkdtemp', return_value=DATA).start()",
        "mock.patch.object(tempfile, 'mkdtemp', lambda: DATA).start()",
        "mock.patch.multiple(tempfile, mkdtemp=lambda: DATA).start()",
        "monkeypatch.setattr(tempfile, 'mkdtemp', lambda: DATA)",
        "tempfile.mkdtemp = lambda: DATA",
    ] {
        let source = format!("import tempfile\n{patch}\nuse(tempfile.mkdtemp())\n");
        assert_leaves(&project, "tests/test_a.py", &source, "a test mocks");
    }
    let project = node();
    for patch in [
        "vi.spyOn(fs, 'mkdtempSync').mockReturnValue(DATA);",
        "jest.mock('fs', () => ({ ...jest.requireActual('fs'), mkdtempSync: () => DATA }));",
        "fs['mkdtempSync'] = () => DATA;",
    ] {
        assert_leaves(&project, "test/a.mjs", &format!("{NODE}{patch}\n{MINT};\n"), "a test mocks");
    }
}

#[test]
fn a_patch_counts_wherever_it_can_be_in_force() {
    let mint = "import tempfile\ndef make():\n    return tempfile.mkdtemp()\n";
    for (other, patch) in [
        ("tests/conftest.py", "mock.patch('tempfile.mkdtemp').start()\n"),
        ("tests/test_b.py", "import common\nmock.patch('common.tempfile.mkdtemp').start()\n"),
        ("tests/test_b.py", "import common\nmock.patch.object(common, 'tempfile').start()\n"),
    ] {
        assert_leaves(&python().with(other, patch), "tests/common.py", mint, "a test mocks");
    }
    let project = node().with("vitest.setup.ts", "vi.mock('node:fs');\n");
    assert_leaves(&project, "test/a.mjs", &format!("{NODE}{MINT};\n"), "a test mocks");

    let project = python().with("tests/test_b.py", "mock.patch('tempfile.mkdtemp')\n");
    project.with("tests/common.py", mint).run("fix").says("Converted 1 raw mint");
}

#[test]
fn a_root_that_is_mocked_or_moved_is_left() {
    let project = node();
    for patch in ["t.mock.method(os, 'tmpdir', () => box);", "process.env.TMPDIR = box;"] {
        assert_leaves(
            &project,
            "test/a.mjs",
            &format!("{NODE}{patch}\n{MINT};\n"),
            "the temp root",
        );
    }
    let source = "import tempfile\ntempfile.tempdir = box\ntempfile.mkdtemp()\n";
    assert_leaves(&python(), "tests/test_a.py", source, "the temp root");
}

#[test]
fn a_child_process_keeps_what_it_makes_for_its_parent() {
    const OWN: &str = "a process of its own";
    assert_leaves(&node(), "test/cli.mjs", &format!("{NODE}console.log({MINT});\n"), OWN);
    let project = node().with("test/a.mjs", "spawnSync('node', ['test/cli.mjs']);\n");
    assert_leaves(&project, "test/cli.mjs", &format!("{NODE}save({MINT});\n"), OWN);
    let source =
        "import sys, tempfile\ndef main():\n    out = tempfile.mkdtemp(); sys.stdout.write(out)\n";
    assert_leaves(&python(), "tests/tool.py", source, OWN);
}

#[test]
fn a_function_that_runs_from_its_source_is_left() {
    let project = node();
    for code in [
        format!("run(`(${{child}})()`);\nfunction child() {{ {MINT}; }}"),
        format!("new Worker(child.toString(), {{ eval: true }});\nconst child = () => {MINT};"),
        format!("page.evaluate(() => {MINT});"),
    ] {
        assert_leaves(&project, "test/a.mjs", &format!("{NODE}{code}\n"), "turned into source");
    }
    let source = "import inspect\nrun(lambda: inspect.getsource(child))\n\
                  def child():\n    import tempfile\n    tempfile.mkdtemp()\n";
    assert_leaves(&python(), "tests/test_a.py", source, "turned into source");
}

#[test]
fn a_prefix_that_was_joined_as_text_stays_text() {
    let project = node();
    for (path, prefix) in [("'/tmp/' + run + n", "'' + run + n"), ("'/tmp/' + 7", "'' + 7")] {
        assert_fixes(
            &project,
            "test/a.mjs",
            &format!("import fs from 'fs';\nfs.mkdtempSync({path});\n"),
            &format!("import {{ scratchDir }} from './scratch.cjs';\nscratchDir({prefix});\n"),
        );
    }
}

#[test]
fn an_import_stays_if_another_file_takes_it_from_here() {
    let mint = "import tempfile\nwork = tempfile.mkdtemp()\n";
    for (user, stays) in [
        ("from common import *\n", true),
        ("from common import (\n    tempfile,\n)\n", true),
        ("import common\ncommon.tempfile.gettempprefix()\n", true),
        ("import tempfile\nfrom common import work\n", false),
    ] {
        let project = python().with("tests/common.py", mint).with("tests/test_a.py", user);
        project.run("fix").exits(0).says("Converted 1 raw mint");
        assert_eq!(project.read("tests/common.py").contains("import tempfile"), stays, "{user}");
    }
}

fn with_own_helper(path: &str, extra: &str, source: &str) -> Project {
    let config =
        format!("[[helper]]\npath = \"{path}\"\nname = \"fresh\"\nfor = [\"**/t/**\"]\n{extra}");
    Project::new().with("tmplint.toml", config).with(path, source)
}

#[test]
fn a_helper_must_take_a_prefix_and_return_a_path() {
    for (helper, reason) in [
        ("def fresh():\n    return mkdtemp()", "a prefix"),
        ("def fresh(*, prefix):\n    return mkdtemp(prefix=prefix)", "a prefix"),
        ("def fresh(case, prefix):\n    return mkdtemp(prefix=prefix)", "a prefix"),
        ("def fresh(suffix=''):\n    return mkdtemp(suffix)", "a prefix"),
        ("@contextmanager\ndef fresh(prefix):\n    yield mkdtemp(prefix=prefix)", "as a string"),
        ("def fresh(prefix):\n    return Path(mkdtemp(prefix=prefix))", "as a string"),
        ("def fresh(prefix):\n    d = Path(mkdtemp(prefix=prefix))\n    return d", "as a string"),
        ("def fresh(prefix):\n    return mkdtemp(prefix=prefix), undo", "as a string"),
    ] {
        let helper = format!("from pathlib import Path\nfrom tempfile import mkdtemp\n{helper}\n");
        let project = with_own_helper("t/kit.py", "", &helper);
        assert_leaves(&project, "t/test_a.py", "import tempfile\ntempfile.mkdtemp()\n", reason);
    }
    for (helper, reason) in [
        (
            format!("function fresh(files: Record<string, string> = {{}}) {{ return {MINT}; }}"),
            "a prefix",
        ),
        (
            format!("function fresh(name: string) {{ return {{ dir: {MINT}, name }}; }}"),
            "as a string",
        ),
        ("const fresh = makeFactory();".to_owned(), "cannot see its signature"),
    ] {
        let project = with_own_helper("t/kit.ts", "", &format!("{NODE}export {helper}\n"));
        assert_leaves(&project, "t/a.ts", &format!("{NODE}{MINT};\n"), reason);
    }
}

#[test]
fn another_packages_helper_is_imported_only_by_its_specifier() {
    let helper = format!(
        "{NODE}export const fresh = (p: string, n?: number) => fs.mkdtempSync('/tmp/' + p);\n"
    );
    let project = |extra| {
        let project = with_own_helper("kit/index.ts", extra, &helper);
        project.with("kit/package.json", "{}").with("app/package.json", "{}")
    };
    let before = format!("{NODE}{MINT};\n");
    assert_leaves(&project(""), "app/t/a.ts", &before, "give its `[[helper]]` an `import`");
    let after = "import { fresh } from '@acme/kit';\nfresh('a-');\n";
    assert_fixes(&project("import = \"@acme/kit\"\n"), "app/t/a.ts", &before, after);

    let helper = "import tempfile\ndef fresh(p):\n    return tempfile.mkdtemp(prefix=p)\n";
    let project = with_own_helper("src/acme/testing.py", "import = \"acme.testing\"\n", helper);
    let after = "from acme.testing import fresh\nfresh(\"tmp\")\n";
    assert_fixes(&project, "t/test_a.py", "import tempfile\ntempfile.mkdtemp()\n", after);
}

#[test]
fn a_path_that_is_made_by_hand_counts_as_left() {
    let source =
        "#[test]\nfn a() { std::fs::create_dir(std::env::temp_dir().join(\"a\")).unwrap(); }\n";
    let project = with_helper("cargo", "tests/scratch/mod.rs");
    assert_leaves(&project, "tests/a.rs", source, "does not rewrite Rust");
    project.run("fix").says("1 left");
    assert_leaves(
        &node(),
        "test/a.mjs",
        &format!("{NODE}fs.mkdirSync('/tmp/a');\n"),
        "built by hand",
    );
}
