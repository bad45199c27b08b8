//! What each key of `tmplint.toml` does. Floors and controls are tested with the other guards.

use super::{CLEAN, MINT, reported, with_mints};
use crate::project::Project;

/// A line for each rule, from line 2 on.
const EVERY_RULE: &str = "\
import tempfile
tempfile.mkdtemp()
print(tempfile.gettempdir())
print('/tmp/x')
tempfile.mkdtemp(dir=elsewhere)
";

const HELPER: &str = "\
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
export function scratchDir(prefix) {
  return retry(() => mkdtempSync(`${tmpdir()}/${prefix}`));
}
export const unscratchDir = () => mkdtempSync(`${tmpdir()}/other-`);
";

fn findings(config: &str, project: &Project) -> Vec<String> {
    project.write("tmplint.toml", config);
    project.findings()
}

#[test]
fn an_empty_configuration_is_the_default_one() {
    let project = Project::new().with("a.py", EVERY_RULE);
    assert_eq!(project.findings(), ["a.py:2 raw-mint", "a.py:3 temp-root", "a.py:4 tmp-literal"]);
    assert_eq!(project.findings(), findings("", &project));
}

#[test]
fn rules_replace_the_default_ones() {
    let project = Project::new().with("a.py", EVERY_RULE);
    assert_eq!(
        findings("rules = ['placed-mint', 'temp-root']", &project),
        ["a.py:3 temp-root", "a.py:5 placed-mint"]
    );
}

#[test]
fn allow_leaves_out_its_verdicts() {
    let cleaned = "import shutil, tempfile\nd = tempfile.mkdtemp()\ntry:\n    run(d)\nfinally:\n    shutil.rmtree(d)\n";
    let project =
        Project::new().with("a.py", MINT).with("b.py", cleaned).with("c.py", "print('/tmp/x')\n");
    assert_eq!(
        findings("allow = ['cleaned']", &project),
        ["a.py:2 raw-mint", "c.py:1 tmp-literal"]
    );
    assert_eq!(findings("allow = ['cleaned', 'not-created']", &project), ["a.py:2 raw-mint"]);
}

#[test]
fn patterns_are_read_as_in_gitignore() {
    let project = with_mints(
        Project::new(),
        &["a.py", "gen/b.py", "src/[id]/c.py", "src/gen/d.py", "src/e_pb2.py"],
    );
    let cases: [(&str, &[&str]); 9] = [
        ("include = ['src/**']", &["src/[id]/c.py", "src/e_pb2.py", "src/gen/d.py"]),
        ("include = ['./src/*.py', '/a.py']", &["a.py", "src/e_pb2.py"]),
        ("include = ['src']\nexclude = ['*_pb2.py', 'gen/']", &["src/[id]/c.py"]),
        ("include = ['src/**', '!src/gen/**']", &["src/[id]/c.py", "src/e_pb2.py"]),
        ("include = ['**/{a,b}.py']", &["a.py", "gen/b.py"]),
        (r"include = ['src/\[id\]/**']", &["src/[id]/c.py"]),
        ("exclude = ['gen']", &["a.py", "src/[id]/c.py", "src/e_pb2.py"]),
        ("exclude = ['gen/**']", &["a.py", "src/[id]/c.py", "src/e_pb2.py", "src/gen/d.py"]),
        ("exclude = ['src/**', '!src/gen/**']", &["a.py", "gen/b.py", "src/gen/d.py"]),
    ];
    for (config, expected) in cases {
        project.write("tmplint.toml", config);
        assert_eq!(reported(&project, ""), expected, "{config}");
    }
}

#[test]
fn an_extra_root_is_a_root_like_the_others() {
    let source = "\
import tempfile
a = '/scratch/job'
b = '/scratchpad/job'
c = 'd:/work/spool/x'
tempfile.mkdtemp(dir='/scratch')
";
    let project = Project::new().with("a.py", source).with("b.rs", "fn f() { g(\"/scratch\"); }\n");
    assert_eq!(project.findings(), [""; 0]);
    assert_eq!(
        findings(r"extra-roots = ['/scratch/', 'D:\Work\Spool']", &project),
        ["a.py:2 tmp-literal", "a.py:4 tmp-literal", "a.py:5 raw-mint", "b.rs:1 tmp-literal"]
    );
}

#[test]
fn baseline_names_the_file() {
    let project = Project::in_git()
        .with("a.py", MINT)
        .with("tmplint.toml", "baseline = 'ci/temp.txt'")
        .adopted();
    assert!(project.read("ci/temp.txt").contains("a.py"));
    project.run("check").exits(0);
    project.write("tmplint.toml", "");
    project.run("check").exits(1);
}

#[test]
fn stale_can_be_a_warning() {
    let project = Project::in_git().with("a.py", MINT).adopted();
    project.write("a.py", CLEAN);
    project.run("check").exits(1).says("error[stale-entry]");
    project.write("tmplint.toml", "stale = 'warn'");
    project.run("check").exits(0).says("warning[stale-entry]");
}

#[test]
fn a_helper_s_file_is_approved_however_its_path_is_written() {
    let project =
        Project::new().with("test/scratch.mjs", HELPER).with("other/test/scratch.mjs", HELPER);
    for path in ["test/scratch.mjs", "./test/scratch.mjs", r"test\scratch.mjs"] {
        let found = findings(&format!("[[helper]]\npath = '{path}'"), &project);
        assert_eq!(
            found,
            ["other/test/scratch.mjs:4 raw-mint", "other/test/scratch.mjs:6 raw-mint"]
        );
    }
}

#[test]
fn only_approves_functions_and_what_is_nested_in_them() {
    let python = "\
import tempfile
class Scratch:
    def make(self):
        def attempt():
            return tempfile.mkdtemp()
        return attempt()
    def remake(self):
        return tempfile.mkdtemp()
tempfile.mkdtemp()
";
    let rust = "impl Scratch {\n    fn new() { std::env::temp_dir(); }\n}\nfn new() { std::env::temp_dir(); }\n";
    let project = Project::new().with("h.mjs", HELPER).with("h.py", python).with("h.rs", rust);
    let config = "helper = [
        { path = 'h.mjs', only = ['scratchDir'] },
        { path = 'h.py', only = ['make'] },
        { path = 'h.rs', only = ['Scratch::new'] },
    ]";
    assert_eq!(
        findings(config, &project),
        ["h.mjs:6 raw-mint", "h.py:8 raw-mint", "h.py:9 raw-mint", "h.rs:4 temp-root"]
    );
}

#[test]
fn a_finding_names_the_helper_for_its_file_and_language() {
    let project = Project::new().with("test/scratch.mjs", HELPER).with("test/a.py", MINT);
    for path in ["test/a.ts", "src/a.ts"] {
        project.write(path, "import os from 'os';\nos.tmpdir();\n");
    }
    let helper = "[[helper]]\npath = 'test/scratch.mjs'\nname = 'scratchDir'\n";
    project.write("tmplint.toml", helper);
    project.run("check src/a.ts").exits(1).says("use `scratchDir` from test/scratch.mjs");
    project.run("check test/a.py").exits(1).says("TemporaryDirectory").omits("scratchDir");
    project.append("tmplint.toml", "for = ['test/**']");
    project.run("check test/a.ts").exits(1).says("use `scratchDir` from test/scratch.mjs");
    project.run("check src/a.ts").exits(1).says("mkdtempDisposableSync").omits("scratchDir");
}

#[test]
fn each_call_of_an_own_mint_is_a_raw_mint() {
    let project = Project::new()
        .with(
            "a.py",
            "import testkit\nfrom testkit import make_temp as make\ntestkit.make_temp()\nmake()\n",
        )
        .with("b.py", "from other import make_temp\nmake_temp()\n")
        .with(
            "c.ts",
            "import { freshDir } from '../kit/dirs.js';\nconst dir = await freshDir('x');\n",
        )
        .with("d.rs", "use testkit::make_temp;\nfn f() { make_temp(); }\n");
    assert_eq!(project.findings(), [""; 0]);
    assert_eq!(
        findings("[[mint]]\ncall = 'testkit.make_temp'\n[[mint]]\ncall = 'freshDir'", &project),
        ["a.py:3 raw-mint", "a.py:4 raw-mint", "c.ts:2 raw-mint", "d.rs:2 raw-mint"]
    );
}

#[test]
fn a_later_override_wins_key_by_key() {
    let project = ["a.py", "src/b.py", "src/deep/c.py"]
        .iter()
        .fold(Project::new(), |all, path| all.with(path, EVERY_RULE));
    let config = "
        rules = ['temp-root']
        [[override]]
        paths = ['src/**']
        rules = ['raw-mint', 'tmp-literal']
        allow = ['not-created']
        [[override]]
        paths = ['src/deep/**']
        allow = []
    ";
    assert_eq!(
        findings(config, &project),
        [
            "a.py:3 temp-root",
            "src/b.py:2 raw-mint",
            "src/deep/c.py:2 raw-mint",
            "src/deep/c.py:4 tmp-literal"
        ]
    );
}
