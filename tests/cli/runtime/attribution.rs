//! From a leftover to its line. Real Node and Python suites are traced in tests/runners.

use super::support::leftovers;
use crate::project::{Outcome, Project};
use serde_json::json;

const IMPORTS: &str =
    "import fs from 'node:fs'; import os from 'node:os'; import path from 'node:path';\n";

#[track_caller]
fn traced(project: &Project, names: &str) -> Vec<String> {
    let (outcome, report) = project.reported("", &format!(r#"cd "$TMPDIR" && mkdir {names}"#));
    outcome.exits(1);
    leftovers(&report)
}

#[test]
fn a_real_cargo_suite_is_traced_to_its_lines_and_its_helpers_callers() {
    let suite = r#"mod scratch;
use std::{env, fs, process};

#[test]
fn leaks() {
    for case in 0..3 {
        fs::create_dir(env::temp_dir().join(format!("case-{}-{case}", process::id()))).unwrap();
    }
    fs::write(env::temp_dir().join("settings.json"), "{}").unwrap();
    std::mem::forget(scratch::scratch_dir("forgotten-"));
}

#[test]
fn tidy() {
    assert!(scratch::scratch_dir("tidy-").is_dir());
}
"#;
    let manifest = "[package]\nname = 'suite'\nedition = '2021'\n[workspace]\n";
    let project = Project::new().with("Cargo.toml", manifest).with("tests/suite.rs", suite);
    project.run("helper --runner cargo tests/scratch/mod.rs").exits(0);
    let mut command = project.command("run --report report.json --");
    command
        .args([env!("CARGO"), "test", "--offline"])
        .env("CARGO_TARGET_DIR", project.path("../target"));
    Outcome::of(&mut command).exits(1).says("2 passed").says("tests/suite.rs:7");
    assert_eq!(
        leftovers(&serde_json::from_str(&project.read("report.json")).unwrap()),
        [
            "3 case-*-* tests/suite.rs:7",
            "1 forgotten-* tests/suite.rs:10",
            "1 settings.json tests/suite.rs:9"
        ]
    );
    assert!(project.in_temp_root().is_empty());
}

#[test]
fn the_longest_prefix_wins_and_a_line_that_cleans_up_is_not_blamed() {
    let source = "fs.mkdtempSync(path.join(os.tmpdir(), 'job-'));
        fs.mkdirSync(path.join(os.tmpdir(), `job-${Date.now()}`));
        fs.mkdtempSync(path.join(os.tmpdir(), 'job-long-'));
        const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'job-long-'));
        try { work(); } finally { fs.rmSync(dir, { recursive: true }); }";
    let project = Project::new().with("a.mjs", [IMPORTS, source].concat());
    assert_eq!(
        traced(&project, "job-long-k3j9x2 job-long-output other-Qw81zT"),
        ["2 job-long-* a.mjs:4", "1 other-*"]
    );
}

#[test]
fn of_many_lines_with_one_prefix_the_one_that_never_removes_it_comes_first() {
    let mint = "const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'job-')); work();";
    let usually_tidy =
        format!("test('a', () => {{ {mint} fs.rmSync(dir, {{ recursive: true }}); }});\n")
            .repeat(8);
    let project = Project::new()
        .with("a.mjs", format!("{IMPORTS}{usually_tidy}test('b', () => {{ {mint} }});\n"));
    let (outcome, report) = project.reported("", r#"mkdir "$TMPDIR/job-k3j9x2""#);
    outcome.exits(1).says("job-*  a.mjs:10 (never removed)\n").says("a.mjs:2\n").says("and 4 more");
    assert_eq!(report["leftovers"][0]["sites"].as_array().unwrap().len(), 9);
}

#[test]
fn suppressed_and_allowed_lines_are_traced_too() {
    let source = "import tempfile\ntempfile.mkdtemp(prefix='kept-')  # tmplint: allow(raw-mint) -- on purpose\n";
    let project =
        Project::new().with("a.py", source).with("tmplint.toml", "rules = ['tmp-literal']");
    assert_eq!(traced(&project, "kept-a_c1x9zq"), ["1 kept-* a.py:2"]);
}

#[test]
fn a_guard_in_a_static_is_blamed_and_one_that_drops_is_not() {
    let source = "use std::sync::LazyLock;
        static SHARED: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
        fn tidy() { let _dir = tempfile::tempdir().unwrap(); }
        fn kept() { tempfile::Builder::new().prefix(\"run-\").suffix(\".d\").tempdir().unwrap().keep(); }";
    let project = Project::new().with("a.rs", source);
    assert_eq!(traced(&project, ".tmpXy12Ab run-k3j9x2.d"), ["1 .tmp* a.rs:2", "1 run-*.d a.rs:4"]);
}

#[test]
fn a_name_that_is_pushed_onto_the_root_is_traced() {
    let source = "fn leaks() {
        let mut path = std::env::temp_dir();
        path.push(format!(\"case-{}\", std::process::id()));
        std::fs::create_dir(&path).unwrap();
    }";
    assert_eq!(traced(&Project::new().with("a.rs", source), "case-4711"), ["1 case-* a.rs:2"]);
}

#[test]
fn a_helpers_callers_are_traced_through_what_it_adds_to_their_prefix() {
    let calls =
        "import { scratch } from './helper.mjs';\nscratch('one');\nscratch('two');\nscratch();\n";
    let cases = [
        ("label", "onek3j9x2", "1 one* a.mjs:2"),
        ("`suite-${label}-`", "suite-two-k3j9x2", "1 suite-two-* a.mjs:3"),
        ("`${label}-${process.pid}-`", "one-4711-k3j9x2", "1 one-*-* a.mjs:2"),
        ("label + '-'", "plain-k3j9x2", "1 plain-* a.mjs:4 helper.mjs:2"),
        ("'all-'", "all-k3j9x2", "1 all-* a.mjs:2 a.mjs:3 a.mjs:4 helper.mjs:2"),
    ];
    for (prefix, name, expected) in cases {
        let helper = format!(
            "export function scratch(label = 'plain') {{ return fs.mkdtempSync(path.join(os.tmpdir(), {prefix})); }}"
        );
        let project =
            Project::new().with("helper.mjs", [IMPORTS, &helper].concat()).with("a.mjs", calls);
        project.write("tmplint.toml", "[[helper]]\npath = 'helper.mjs'\nname = 'scratch'\n");
        assert_eq!(traced(&project, name), [expected], "{prefix}");
    }
}

#[test]
fn a_teams_own_mint_is_traced_to_its_calls() {
    let project = Project::new().with("a.py", "import testkit\ntestkit.make_temp('own-')\n");
    project.write("tmplint.toml", "[[mint]]\ncall = 'testkit.make_temp'\n");
    assert_eq!(traced(&project, "own-anything"), ["1 own-* a.py:2"]);
}

#[test]
fn the_text_has_paths_from_the_working_directory_and_the_report_from_the_root() {
    let project =
        Project::in_git().with("test/a.py", "import tempfile\ntempfile.mkdtemp(prefix='job-')\n");
    let mut command = project.script("--report report.json", r#"mkdir "$TMPDIR/job-a_c1x9zq""#);
    Outcome::of(command.current_dir(project.path("test"))).exits(1).says("  a.py:2");
    assert_eq!(
        leftovers(&serde_json::from_str(&project.read("test/report.json")).unwrap()),
        ["1 job-* test/a.py:2"]
    );
}

#[test]
fn a_write_to_a_literal_path_is_reported_and_left_alone() {
    let project = Project::new();
    let root = project.temp_root.to_str().unwrap();
    project.write(
        "tmplint.toml",
        format!("extra-roots = ['{root}']\n[run]\nreap = {{ paths = ['**'] }}\n"),
    );
    let source = format!(
        "open('{root}/fixed/log')\nopen(f'{root}/job-{{n}}.txt')\nopen('{root}/old')\nopen('{root}/no')\n"
    );
    project.write("a.py", source);
    std::fs::write(project.temp_root.join("old"), "").unwrap();
    let (outcome, report) = project
        .reported("", r#"cd "$TMPDIR/../.."; mkdir fixed; touch fixed/log job-7.txt old other"#);
    outcome.exits(0).says(&format!("{root}/fixed (a.py:1)"));
    assert_eq!(report["escaped"], json!([format!("{root}/fixed"), format!("{root}/job-7.txt")]));
    assert_eq!(project.in_temp_root(), ["fixed", "job-7.txt", "old", "other"]);
}

#[test]
fn an_entry_that_a_missing_separator_puts_beside_the_temp_root_is_a_leak() {
    let source = "fs.mkdtempSync(os.tmpdir());\nfs.mkdtempSync(os.tmpdir() + 'job-');\nconsole.log(os.tmpdir());";
    let project = Project::new().with("a.mjs", [IMPORTS, source].concat());
    let names = r#""${TMPDIR}k3j9x2" "${TMPDIR}job-k3j9x2""#;
    assert_eq!(traced(&project, names), ["1 ../* a.mjs:2", "1 ../*job-* a.mjs:3"]);
    assert!(project.in_temp_root().is_empty());
}

#[test]
fn the_callers_of_a_helper_without_a_name_are_traced_and_a_namesakes_are_not() {
    let helper =
        "export function make(label) { return fs.mkdtempSync(path.join(os.tmpdir(), label)); }
        export function log(text) { console.log(text); }";
    let project = Project::new()
        .with("test/kit/index.mjs", [IMPORTS, helper].concat())
        .with(
            "test/a.mjs",
            "import { make, log } from './kit/index.mjs';\nmake('job-');\nlog('job-');\n",
        )
        .with("test/b.mjs", "import { make } from './other.mjs';\nmake('job-');\n")
        .with(
            "test/kit.py",
            "import tempfile\ndef scratch(prefix):\n    return tempfile.mkdtemp(prefix=prefix)\n",
        )
        .with("test/c.py", "from kit import scratch\nscratch('py-')\n")
        .with(
            "tmplint.toml",
            "[[helper]]\npath = 'test/kit/index.mjs'\n[[helper]]\npath = 'test/kit.py'\n",
        );
    assert_eq!(
        traced(&project, "job-k3j9x2 py-a_c1x9zq"),
        ["1 job-* test/a.mjs:2", "1 py-* test/c.py:2"]
    );
}

#[test]
fn each_npm_librarys_names_lead_to_its_lines() {
    let source = "import tmp from 'tmp'; import temp from 'temp';
        tmp.dirSync({ template: 'job-XXXXXX.d' });
        tmp.fileSync({ name: 'fixed.txt', prefix: 'unused' });
        tmp.fileSync({ prefix: 'log', postfix: '.txt' });
        temp.mkdirSync();
        temp.openSync();
        temp.createWriteStream();";
    let names = "job-k3J9x2.d fixed.txt log-4711-k3J9x2Qw81zT-.txt login.txt \
        d-20261125-4711-1a2b3c.4d5e f-20261125-4711-1a2b3c.4d5e s-20261125-4711-1a2b3c.4d5e";
    assert_eq!(
        traced(&Project::new().with("a.mjs", source), names),
        [
            "1 d-* a.mjs:5",
            "1 f-* a.mjs:6",
            "1 fixed.txt a.mjs:3",
            "1 job-*.d a.mjs:2",
            "1 log-*-.txt a.mjs:4",
            "1 login.txt",
            "1 s-* a.mjs:7"
        ]
    );
}

#[test]
fn each_crates_names_lead_to_its_lines() {
    let source = r#"fn leaks() {
        mktemp::Temp::new_dir().unwrap().release();
        temp_dir::TempDir::new().unwrap().leak();
        tempdir::TempDir::new("old").unwrap().into_path();
        assert_fs::NamedTempFile::new("a.txt").unwrap().into_persistent();
    }"#;
    let names = "3f2b8c1e9a4d4e7b8c215d6e7f8a9b0c t1267-0 test-output old.k3J9x2Qw81zT .tmpXy12Ab";
    assert_eq!(
        traced(&Project::new().with("a.rs", source), names),
        ["1 * a.rs:2", "1 .tmp* a.rs:5", "1 old.* a.rs:4", "1 t* a.rs:3", "1 test-output"]
    );
}
