//! Input that could abort, hang or exhaust a parser. Each file is checked or named, and its
//! neighbour is still checked.

use crate::project::{Outcome, Project, text};

const DEEP: usize = 200_000;
const LONG: usize = 100_000;
const SCRIPT: &str = "import os from 'os'; import fs from 'fs'; import path from 'path';\n";
const PYTHON: &str = "import os, tempfile\n";
const RUST_ROOT: &str = "std::env::temp_dir()";
const NEIGHBOUR: &str = "z.py:2 raw-mint";

fn beside_an_offender() -> Project {
    Project::new().with("z.py", "import tempfile\ntempfile.mkdtemp()\n")
}

/// Checks the project within 1 GiB, and finds the neighbour.
#[track_caller]
fn check(project: &Project) -> Outcome {
    let outcome = project.run("check --format json");
    assert!(outcome.findings("new").contains(&NEIGHBOUR.to_owned()), "{outcome}");
    #[cfg(target_os = "linux")]
    assert_within_a_gibibyte();
    outcome
}

#[cfg(target_os = "linux")]
#[track_caller]
fn assert_within_a_gibibyte() {
    // SAFETY: a `rusage` is plain numbers, and the call only fills it in.
    let peak_kib = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), 0);
        usage.ru_maxrss
    };
    assert!(peak_kib < 1 << 20, "a child of the tests has taken {peak_kib} KiB");
}

/// Why the file is unchecked.
#[track_caller]
fn reason(outcome: Outcome, name: &str) -> String {
    let unchecked = &outcome.exits(2).json()["unchecked"][0];
    assert_eq!(unchecked["path"], name);
    text(&unchecked["reason"]).to_owned()
}

#[track_caller]
fn is_unchecked(name: &str, content: impl AsRef<[u8]>, cause: &str) {
    let reason = reason(check(&beside_an_offender().with(name, content)), name);
    assert!(reason.contains(cause), "{reason}");
}

#[track_caller]
fn is_too_deep(name: &str, content: String) {
    is_unchecked(name, content, "nests deeper than the limit of 2000 levels");
}

/// These are the file's findings, as `line rule`.
#[track_caller]
fn assert_findings(outcome: Outcome, name: &str, expected: &[&str]) {
    let mut expected: Vec<_> = expected.iter().map(|finding| format!("{name}:{finding}")).collect();
    expected.push(NEIGHBOUR.to_owned());
    assert_eq!(outcome.exits(1).findings("new"), expected);
}

#[track_caller]
fn has_findings(name: &str, content: impl AsRef<[u8]>, expected: &[&str]) {
    assert_findings(check(&beside_an_offender().with(name, content)), name, expected);
}

fn nest(open: &str, inside: &str, close: &str, levels: usize) -> String {
    open.repeat(levels) + inside + &close.repeat(levels)
}

#[test]
fn nested_brackets_are_too_deep() {
    is_too_deep("a.js", format!("{SCRIPT}x = {};", nest("[", "os.tmpdir()", "]", DEEP)));
    is_too_deep("a.ts", format!("{SCRIPT}{}", nest("{", "os.tmpdir()", "}", DEEP)));
    is_too_deep("a.tsx", format!("{SCRIPT}x = {};", nest("<a>", "{os.tmpdir()}", "</a>", LONG)));
    is_too_deep("a.py", format!("{PYTHON}x = {}", nest("[", "tempfile.mkdtemp()", "]", DEEP)));
    is_too_deep("a.rs", format!("fn f() {{ {} }}", nest("(", RUST_ROOT, ")", DEEP)));
    is_too_deep("a.rs", format!("fn f() {{ {} }}", nest("m!(", RUST_ROOT, ")", DEEP)));
}

#[test]
fn bare_parentheses_are_no_nesting_in_javascript() {
    has_findings(
        "a.js",
        format!("{SCRIPT}x = {};", nest("(", "os.tmpdir()", ")", DEEP)),
        &["2 temp-root"],
    );
}

#[test]
fn nested_brackets_without_a_needle_are_clean() {
    for name in ["a.js", "a.py", "a.rs"] {
        has_findings(name, nest("(", "1", ")", DEEP), &[]);
    }
}

#[test]
fn nesting_within_the_limit_is_checked() {
    has_findings(
        "a.js",
        format!("{SCRIPT}x = {};", nest("f(", "os.tmpdir()", ")", 900)),
        &["2 temp-root"],
    );
    has_findings(
        "a.py",
        format!("{PYTHON}x = {}", nest("[", "tempfile.mkdtemp()", "]", 1_900)),
        &["2 raw-mint"],
    );
    has_findings(
        "a.rs",
        format!("fn f() {{ {} }}", nest("(", RUST_ROOT, ")", 1_900)),
        &["1 temp-root"],
    );
    has_findings(
        "a.rs",
        format!("fn f(_: {}) {{ {RUST_ROOT}; }}", nest("V<", "u8", ">", 950)),
        &["1 temp-root"],
    );
}

#[test]
fn nested_generics_are_skipped_or_too_deep() {
    has_findings(
        "a.ts",
        format!("{SCRIPT}let x: {} = os.tmpdir();", nest("A<", "B", ">", DEEP)),
        &["2 temp-root"],
    );
    has_findings(
        "a.py",
        format!("{PYTHON}x: {} = tempfile.mkdtemp()", nest("A[", "B", "]", DEEP)),
        &["2 raw-mint"],
    );
    for open in ["V<", "V<A, ", "V<<A as B>::C, "] {
        is_too_deep(
            "a.rs",
            format!("fn f() {{ let x: {} = {RUST_ROOT}; }}", nest(open, "u8", ">", LONG)),
        );
    }
}

#[test]
fn nesting_without_brackets_is_too_deep() {
    for prefix in ["a=>", "!", "a?b:", "if(a){}else "] {
        is_too_deep("a.js", format!("{SCRIPT}{}os.tmpdir();", prefix.repeat(LONG)));
    }
    is_too_deep("a.py", format!("{PYTHON}x = {}tempfile.mkdtemp()", "lambda:".repeat(LONG)));
    for prefix in ["|a|", "!", "& ", "return ", "a = ", ".. ", "if a {} else "] {
        is_too_deep("a.rs", format!("fn f() {{ {}{{ {RUST_ROOT} }} }}", prefix.repeat(LONG)));
    }
    is_too_deep("a.rs", format!("use {}temp_dir;", "a::".repeat(DEEP)));
}

#[test]
fn a_long_chain_is_checked_or_too_deep() {
    let terms = "+a".repeat(LONG);
    has_findings("a.js", format!("{SCRIPT}x = os.tmpdir(){terms};"), &["2 temp-root"]);
    has_findings("a.py", format!("{PYTHON}x = tempfile.gettempdir(){terms}"), &["2 temp-root"]);
    is_too_deep("a.rs", format!("fn f() {{ {RUST_ROOT}{terms} }}"));
    let calls = ".b()".repeat(LONG);
    is_too_deep("a.js", format!("{SCRIPT}os.tmpdir(){calls};"));
    is_too_deep("a.py", format!("{PYTHON}tempfile.mkdtemp(){calls}"));
    is_too_deep("a.rs", format!("fn f() {{ {RUST_ROOT}{calls} }}"));
}

#[test]
fn thirty_megabytes_of_minified_code_are_unchecked_only_with_a_needle() {
    let unit = "function a(b,c){return b?c[0]+'x':{d:b,e:[1,2,3]}};";
    let minified = unit.repeat(30_000_000 / unit.len());
    has_findings("a.min.js", &minified, &[]);
    is_unchecked("a.min.js", minified + "require('os').tmpdir();", "over the limit of 10 MiB");
}

#[test]
fn a_file_too_large_to_search_is_unchecked() {
    let project = beside_an_offender().with("a.js", "");
    std::fs::File::options()
        .write(true)
        .open(project.path("a.js"))
        .unwrap()
        .set_len(2 << 30)
        .unwrap();
    check(&project).exits(2).says("2048.0 MiB are over the limit");
}

#[test]
fn one_statement_with_too_many_tokens_is_unchecked() {
    is_unchecked(
        "a.js",
        format!("{SCRIPT}x = [{}os.tmpdir()];", "1,".repeat(800_000)),
        "1500000 tokens",
    );
}

#[test]
fn a_long_string_is_one_token_but_the_code_in_a_template_is_not() {
    let code = "a(b,c);".repeat(300_000);
    has_findings("a.js", format!("x = \"{code} /tmp/up\";"), &["1 tmp-literal"]);
    has_findings("a.py", format!("x = '''{code} /tmp/up'''"), &["1 tmp-literal"]);
    has_findings("a.rs", format!("const X: &str = r#\"{code} /tmp/up\"#;"), &["1 tmp-literal"]);
    let fields = format!("x = f'/tmp/{{[{}]}}'", "1,".repeat(800_000));
    is_unchecked("a.py", fields, "1500000 tokens");
}

#[test]
fn a_two_megabyte_source_file_is_checked() {
    let filler: String = (0..40_000)
        .map(|n| format!("export function f{n}(a: number) {{ return a + {n}; }}\n"))
        .collect();
    has_findings("a.ts", format!("{SCRIPT}{filler}os.tmpdir();"), &["40002 temp-root"]);
}

#[test]
fn a_long_run_of_comment_lines_is_checked() {
    let [hashes, slashes] =
        ["    # a comment\n", "    // a comment\n"].map(|line| line.repeat(30_000));
    has_findings(
        "a.py",
        format!("{PYTHON}def f():\n    a = 1\n{hashes}    tempfile.mkdtemp()\n"),
        &["30004 raw-mint"],
    );
    has_findings(
        "a.js",
        format!("{SCRIPT}a\n{slashes}    .b(os.tmpdir());\n"),
        &["30003 temp-root"],
    );
    has_findings(
        "a.rs",
        format!("{}fn f() {{ {RUST_ROOT}; }}", "/// docs\n".repeat(30_000)),
        &["30001 temp-root"],
    );
}

#[test]
fn a_parse_that_does_not_end_is_given_up() {
    // Each unclosed comment is scanned to the end of the file, which would take hours.
    let endless = format!("{SCRIPT}os.tmpdir();{}", "/* ".repeat(500_000));
    for (name, setting, seconds) in [("a.js", "", 5), ("a.ts", "3", 3)] {
        let project = Project::new().with(name, &endless);
        let mut command = project.command("check --format json");
        let reason = reason(Outcome::of(command.env("TMPLINT_PARSE_SECONDS", setting)), name);
        assert!(reason.contains(&format!("longer than the limit of {seconds} s")), "{reason}");
        assert!(reason.contains("raise TMPLINT_PARSE_SECONDS"), "{reason}");
    }
}

#[test]
fn a_deadline_that_is_no_number_is_refused() {
    let project = Project::new();
    let outcome = Outcome::of(project.command("check").env("TMPLINT_PARSE_SECONDS", "1m"));
    outcome.exits(2).says("TMPLINT_PARSE_SECONDS is `1m`");
}

#[cfg(target_os = "linux")]
#[test]
fn reports_of_very_many_findings_stay_within_the_memory_limit() {
    const COUNT: usize = 100_000;
    for (format, name, line, each) in [
        ("sarif", "a.js", "f('/tmp/x');\n", "\"ruleId\": \"tmp-literal\""),
        ("gitlab", "a.py", "f('/tmp/x')\n", "\"check_name\": \"tmp-literal\""),
    ] {
        let project = Project::new().with(name, line.repeat(COUNT));
        let outcome = project.run(&format!("check --format {format}"));
        assert_eq!((outcome.status, outcome.stdout.matches(each).count()), (1, COUNT));
        assert_within_a_gibibyte();
    }
}

#[test]
fn video_named_ts_is_not_source() {
    let mut random = fastrand::Rng::with_seed(1);
    let packet =
        |_| [&[0x47], b"os.tmpdir()".as_slice(), &[(); 176].map(|()| random.u8(..))].concat();
    has_findings("clip.ts", (0..6_000).flat_map(packet).collect::<Vec<_>>(), &[]);
}

#[test]
fn aliases_in_a_cycle_end() {
    let script = "const a = b, b = a;\nlet c = fs.mkdtempSync, d = c; c = d;\na(); d(path.join(os.tmpdir(), a));";
    has_findings("a.js", format!("{SCRIPT}{script}"), &["4 raw-mint"]);
    let python = "a = b\nb = a\nm = tempfile.mkdtemp\nn = m\nm = n\nm(prefix=a)\n";
    has_findings("a.py", format!("{PYTHON}{python}"), &["7 raw-mint"]);
    let rust = "use a as b; use b as a; use a::temp_dir; const A: &str = B; const B: &str = A;\n\
                mod m { pub use super::*; pub use n::*; pub mod n { pub use super::*; fn g() { temp_dir(); } } }\n";
    has_findings("a.rs", format!("{rust}fn f() {{ {RUST_ROOT}.join(A); }}"), &["3 temp-root"]);
}

#[test]
fn constants_that_double_at_each_step_are_not_expanded() {
    let steps =
        |step: fn(usize, usize) -> String| (0..200).map(|n| step(n + 1, n)).collect::<String>();
    let script = steps(|new, old| format!("const a{new} = a{old} + `${{a{old}}}`;"));
    let mint = "fs.mkdtempSync(path.join(os.tmpdir(), a200));";
    has_findings("a.js", format!("{SCRIPT}const a0 = 'x';{script}\n{mint}"), &["3 raw-mint"]);
    let python = steps(|new, old| format!("a{new} = os.path.join(a{old}, a{old}) + a{old};"));
    has_findings(
        "a.py",
        format!("{PYTHON}a0 = 'x';{python}\ntempfile.mkdtemp(prefix=a200)"),
        &["3 raw-mint"],
    );
    let rust = steps(|new, old| format!("let a{new} = format!(\"{{a{old}}}{{a{old}}}\");"));
    has_findings(
        "a.rs",
        format!("fn f() {{ let a0 = \"x\"; {rust} {RUST_ROOT}.join(a200); }}"),
        &["1 temp-root"],
    );
}

#[cfg(unix)]
#[test]
fn a_fifo_is_never_opened() {
    let project = beside_an_offender();
    Outcome::of(project.program("mkfifo").arg("pipe.py")).exits(0);
    check(&project).exits(1);
    let named = project.run("check pipe.py z.py --format json");
    assert_eq!(named.findings("new"), [NEIGHBOUR], "{named}");
}

#[cfg(unix)]
#[test]
fn a_symlink_loop_is_not_followed() {
    let project = beside_an_offender();
    for (target, link) in [(".", "again"), ("b.py", "a.py"), ("a.py", "b.py")] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    assert_eq!(check(&project).exits(1).findings("new"), [NEIGHBOUR]);
}
