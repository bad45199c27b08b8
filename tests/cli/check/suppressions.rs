//! Suppression comments, good and bad.

use super::MINT;
use crate::project::{Project, text};

const NOTHING: [[u64; 0]; 2] = [[], []];

/// The lines of the findings that are left in a file, and of its bad suppressions.
#[track_caller]
fn lines(name: &str, source: &str) -> [Vec<u64>; 2] {
    let outcome = Project::new().with(name, source).run("check --format json");
    let json = outcome.json();
    let lines = ["findings", "bad_suppressions"].map(|list| {
        json[list]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["line"].as_u64().unwrap())
            .collect::<Vec<_>>()
    });
    outcome.exits(i32::from(!lines.concat().is_empty()));
    lines
}

#[test]
fn a_suppression_covers_its_line_or_the_next_and_no_other() {
    for (name, start, end, literal, comment) in [
        ("a.py", "", "", "f('/tmp/x')", "# tmplint: allow(tmp-literal) -- data"),
        ("a.ts", "", "", "f('/tmp/x');", "// tmplint: allow(tmp-literal) -- data"),
        ("a.js", "", "", "f('/tmp/x');", "/* tmplint:allow( tmp-literal )--data */"),
        ("a.rs", "fn g() {", "}", "f(\"/tmp/x\");", "// tmplint: allow(tmp-literal) -- data"),
        (
            "a.tsx",
            "<div>",
            "</div>",
            "<a dir='/tmp/x' />",
            "{/* tmplint: allow(tmp-literal) -- data */}",
        ),
    ] {
        let source = format!(
            "{start}\n{literal} {comment}\n{literal}\n{comment}\n{literal}\n{literal}\n{end}\n"
        );
        assert_eq!(lines(name, &source), [vec![3, 6], vec![]], "{name}");
        assert_eq!(lines(name, &source.replace('\n', "\r\n")), [vec![3, 6], vec![]], "{name}");
    }
}

#[test]
fn any_line_of_a_long_finding_will_do() {
    for line in 1..=3 {
        let mut source =
            ["import tempfile", "tempfile.mkdtemp(", "    prefix='x',", ")"].map(String::from);
        source[line] += "  # tmplint: allow(raw-mint) -- kept for the report";
        assert_eq!(lines("a.py", &source.join("\n")), NOTHING);
    }
}

#[test]
fn a_suppression_that_is_not_alone_or_not_right_above_covers_nothing() {
    let comment = "// tmplint: allow(tmp-literal) -- data";
    assert_eq!(lines("a.js", &format!("g(); {comment}\nf('/tmp/x');\n")), [[2], [1]]);
    assert_eq!(lines("a.js", &format!("if (a) {{\n}} {comment}\nf('/tmp/x');\n")), [[3], [2]]);
    assert_eq!(lines("a.js", &format!("{comment}\n\nf('/tmp/x');\n")), [[3], [1]]);
    assert_eq!(lines("a.js", &format!("f('/tmp/x');\n{comment}\n")), [[1], [2]]);
}

/// `ALLOW` stands for a suppression, and each line that must still be reported has `/tmp/left`.
#[track_caller]
fn assert_covers(name: &str, source: &str) {
    let source = source.replace("ALLOW", "tmplint: allow(tmp-literal) -- data");
    let left = source.lines().zip(1..).filter(|(line, _)| line.contains("/tmp/left"));
    let expected = [left.map(|(_, number)| number).collect(), vec![]];
    assert_eq!(lines(name, &source), expected, "{source}");
    assert_eq!(lines(name, &source.replace('\n', "\r\n")), expected, "{source}");
}

#[test]
fn it_holds_when_a_formatter_wraps_its_statement() {
    for wrapped in [
        "// ALLOW\nf(\n  a,\n  '/tmp/x',\n);",
        "f(\n  '/tmp/x',\n  { to: '/tmp/y' },\n) // ALLOW",
        "// ALLOW\nconst a =\n  '/tmp/x'",
        "const a = // ALLOW\n  '/tmp/x';",
        "// ALLOW\nconst a = {\n  b: 1,\n  c: '/tmp/x',\n};",
        "// ALLOW\nawait f('/tmp/x')\n  .g('/tmp/y')\n  .h();",
        "a = b\n  ? '/tmp/x'\n  : c; // ALLOW",
        "// ALLOW\nif (a)\n  f('/tmp/x');",
        "a = <b>\n{/* ALLOW */}\n<c\n  d='/tmp/x'\n/>\n<c d='/tmp/left' />\n</b>;",
    ] {
        assert_covers("a.jsx", &format!("f('/tmp/left')\n{wrapped}\nf('/tmp/left')\n"));
    }
    for wrapped in [
        "a = f(\n    '/tmp/x', b\n)  # ALLOW",
        "a = f(  # ALLOW\n    '/tmp/x',\n)",
        "# ALLOW\nassert (\n    a\n    == '/tmp/x'\n)",
        "# ALLOW\na = \\\n    '/tmp/x'",
        "with f(\n    '/tmp/x'\n) as a:  # ALLOW\n    f('/tmp/left')",
        "# ALLOW\n@cases(\n    '/tmp/x',\n)\ndef g():\n    f('/tmp/left')",
    ] {
        assert_covers("a.py", &format!("f('/tmp/left')\n{wrapped}\nf('/tmp/left')\n"));
    }
    for wrapped in [
        "// ALLOW\nlet a = b\n    .c('/tmp/x')\n    .d();",
        "let a = b\n    .c('/tmp/x')\n    .d(); // ALLOW",
        "// ALLOW\nassert_eq!(\n    a,\n    '/tmp/x'\n);",
        "// ALLOW\nlet a = if b {\n    c\n} else {\n    '/tmp/x'\n};",
        "match a {\n// ALLOW\n1 => {\n    f('/tmp/x')\n}\n_ => f('/tmp/left'),\n}",
    ] {
        let source = format!("fn g() {{\nf('/tmp/left');\n{wrapped}\nf('/tmp/left');\n}}\n");
        assert_covers("a.rs", &source.replace('\'', "\""));
    }
}

#[test]
fn other_pragmas_may_stand_between() {
    for (name, source) in [
        ("a.js", "// ALLOW\n// eslint-disable-next-line a\nf('/tmp/x');\nf('/tmp/left');"),
        ("a.ts", "/* ALLOW */\n/*\n\n * why\n */\n// @ts-ignore\nf(\n'/tmp/x');\nf('/tmp/left');"),
        ("a.ts", "/**\n * ALLOW\n */\nf('/tmp/x');\nf('/tmp/left');"),
        (
            "a.jsx",
            "<a>\n{/* ALLOW */}\n{/* ignore */}\n<b c='/tmp/x' />\n<b c='/tmp/left' />\n</a>",
        ),
        ("a.py", "# ALLOW\n# pylint: disable-next=a\nf('/tmp/x')\nf('/tmp/left')"),
        (
            "a.rs",
            "// ALLOW\n#[cfg(unix)]\nconst A: &str = \"/tmp/x\";\nconst B: &str = \"/tmp/left\";",
        ),
    ] {
        assert_covers(name, source);
    }
    let stacked = "// tmplint: allow(tmp-literal) -- a\n// tmplint: allow(temp-root) -- b\n";
    assert_eq!(lines("a.js", &format!("{stacked}f('/tmp/x', require('os').tmpdir());")), NOTHING);
}

#[test]
fn it_reaches_neither_into_a_block_nor_to_the_next_item() {
    for (name, source) in [
        ("a.js", "// ALLOW\ntest('/tmp/x', () => {\n  f('/tmp/left');\n});"),
        ("a.js", "test(() => {\n  f('/tmp/left')\n}, '/tmp/x') // ALLOW"),
        ("a.js", "a = [\n'/tmp/left',\n// ALLOW\nf(\n'/tmp/x'),\n'/tmp/left',\n];"),
        ("a.js", "a\n.b('/tmp/left')\n.b('/tmp/x') // ALLOW\n.b('/tmp/left');"),
        ("a.js", "a\n.b('/tmp/left')\n// ALLOW\n.b('/tmp/x')\n.b('/tmp/left');"),
        ("a.py", "f(\n    '/tmp/left',\n    '/tmp/x',  # ALLOW\n    '/tmp/left',\n)"),
        ("a.py", "# ALLOW\nif f('/tmp/x'):\n    f('/tmp/left')\nelif f('/tmp/left'):\n    pass"),
        ("a.rs", "// ALLOW\nfn g() { f(\"/tmp/x\");\n    f(\"/tmp/left\");\n}"),
    ] {
        assert_covers(name, source);
    }
}

#[test]
fn it_covers_only_the_rules_that_it_names() {
    let source = |rules: &str| {
        format!(
            "import tempfile\nf(tempfile.mkdtemp(), '/tmp/x')  # tmplint: allow({rules}) -- ok\n"
        )
    };
    assert_eq!(lines("a.py", &source("raw-mint")), [vec![2], vec![]]);
    assert_eq!(lines("a.py", &source("raw-mint, tmp-literal")), NOTHING);
    assert_eq!(lines("a.py", &source("raw-mint, tmp-literal, temp-root")), [vec![], vec![2]]);
}

#[test]
fn allow_file_covers_its_rule_from_anywhere_in_the_file() {
    let source =
        "f('/tmp/a')\n# tmplint: allow-file(tmp-literal) -- paths of a fake disk\n\nf('/tmp/b')\n";
    assert_eq!(lines("a.py", &format!("{source}{MINT}")), [vec![6], vec![]]);
    assert_eq!(
        lines(
            "a.rs",
            "//! tmplint: allow-file(tmp-literal) -- data\nconst A: &str = \"/tmp/a\";\n"
        ),
        NOTHING
    );
}

#[test]
fn it_can_follow_another_tool_s_comment() {
    assert_eq!(
        lines("a.py", "f('/tmp/x')  # noqa: S108 # tmplint: allow(tmp-literal) -- data\n"),
        NOTHING
    );
}

#[test]
fn a_bad_suppression_says_why_and_suppresses_nothing() {
    let project = Project::new();
    for (comment, said) in [
        ("allow(raw-mint)", "gives no reason"),
        ("allow(raw-mint) --  ", "gives no reason"),
        ("allow(raw-mint) because", "write it as `tmplint: allow(raw-mint) -- why"),
        ("allow-file(raw-mint)", "write it as `tmplint: allow-file(raw-mint) -- why"),
        ("allow(raw-mnt) -- why", "did you mean `raw-mint`?"),
        ("allow(raw-mint, all) -- why", "unknown rule, `all`"),
        ("allow() -- why", "names no rule"),
        ("allow raw-mint -- why", "malformed"),
        ("allow(raw-mint -- why", "malformed"),
        ("ignore[raw-mint] -- why", "malformed"),
        ("allow(temp-root) -- why", "no `temp-root` finding to suppress"),
        ("allow-file(temp-root) -- why", "no `temp-root` finding to suppress"),
    ] {
        project
            .write("a.py", format!("import tempfile\ntempfile.mkdtemp()  # tmplint: {comment}\n"));
        let outcome = project.run("check --format json").exits(1);
        assert!(
            text(&outcome.json()["bad_suppressions"][0]["message"]).contains(said),
            "{outcome}"
        );
        assert_eq!(outcome.findings("new"), ["a.py:2 raw-mint"], "{comment}");
    }
}

#[test]
fn a_leftover_suppression_fails_a_file_that_has_nothing_else() {
    assert_eq!(lines("a.py", "x = 1  # tmplint: allow(raw-mint) -- why\n"), [vec![], vec![1]]);
    assert_eq!(lines("a.rs", "fn f() {} // tmplint: allow(raw-mint) -- why\n"), [vec![], vec![1]]);
    assert_eq!(lines("a.js", "f(); /* tmplint: allow(raw-mint) */\n"), [vec![], vec![1]]);
}

#[test]
fn strings_and_prose_are_no_suppressions() {
    for above in [
        "'# tmplint: allow(tmp-literal) -- in a string'",
        "# Write `# tmplint: allow(tmp-literal) -- why` to keep one.",
        "# We could add tmplint: allow(tmp-literal) -- but do not.",
        "# tmplint: allows nothing here",
    ] {
        assert_eq!(lines("a.py", &format!("{above}\nf('/tmp/x')\n")), [vec![2], vec![]], "{above}");
    }
}

#[test]
fn a_suppression_stays_good_while_the_configuration_hides_its_site() {
    let project =
        Project::new().with("a.py", "f('/tmp/x')  # tmplint: allow(tmp-literal) -- data\n");
    for config in ["allow = ['not-created']", "rules = ['raw-mint']"] {
        project.write("tmplint.toml", config);
        project.run("check").exits(0);
    }
}

#[test]
fn a_bad_suppression_cannot_be_grandfathered() {
    let project = Project::in_git().with("a.py", "x = 1  # tmplint: allow(raw-mint) -- why\n");
    project.run("init").exits(1);
    project.run("check").exits(1).says("1 bad suppression");
}
