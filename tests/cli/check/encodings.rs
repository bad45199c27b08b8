//! Files as people save them give the same findings, lines and columns.

use super::{MINT, paths, reported, with_mints};
use crate::project::{Outcome, Project};
use serde_json::Value;

const BASELINE: &str = "tmplint.baseline";

const SOURCES: [(&str, &str); 3] = [
    (
        "a.py",
        "A = '/tmp/first'\nimport tempfile\n\ndef café():\n    é = 'déjà'; d = tempfile.mkdtemp(\n        prefix='é-')\n\
         # tmplint: allow(tmp-literal) -- données\nB = '/tmp/b'\nC = '''\n/tmp/é\n'''\n",
    ),
    (
        "a.ts",
        "const a = '/tmp/first';\nimport os from 'os'; // é\ntest('café', () => { f('déjà', os.tmpdir()); });\n\
         // tmplint: allow(tmp-literal) -- données\nconst b = '/tmp/b';\nconst c = `\n/tmp/é\n`;\n",
    ),
    (
        "a.rs",
        "const A: &str = \"/tmp/first\";\n// é\nfn café() { f(\"déjà\", std::env::temp_dir()); }\n\
         // tmplint: allow(tmp-literal) -- données\nconst B: &str = \"/tmp/b\";\nconst C: &str = \"\n/tmp/é\n\";\n",
    ),
];

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn ways_to_save(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let (marked, windows) =
        (format!("\u{feff}{text}"), format!("\u{feff}{}", text.replace('\n', "\r\n")));
    vec![
        ("BOM", marked.clone().into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("BOM and CRLF", windows.clone().into()),
        ("lone CR", text.replace('\n', "\r").into()),
        ("mixed line ends", text.replacen('\n', "\r\n", 2).into()),
        ("no last line end", text.trim_end().into()),
        ("UTF-16LE", utf16(&windows, u16::to_le_bytes)),
        ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
        ("a NUL", format!("{text}\0").into()),
    ]
}

fn findings_of(project: &Project, name: &str, content: impl AsRef<[u8]>) -> Value {
    project.write(name, content);
    let mut json = project.run(&format!("check --format json {name}")).exits(1).json();
    assert_eq!(json["bad_suppressions"], Value::Array(Vec::new()));
    json["findings"].take()
}

#[test]
fn every_way_to_save_a_source_file_gives_the_same_findings() {
    let project = Project::new();
    for (name, source) in SOURCES {
        let expected = findings_of(&project, name, source);
        assert_eq!(expected.as_array().unwrap().len(), 3, "{expected:#}");
        for (way, bytes) in ways_to_save(source) {
            assert_eq!(findings_of(&project, name, bytes), expected, "{name}, {way}");
        }
    }
}

#[test]
fn the_source_is_shown_the_same_too() {
    let (name, source) = SOURCES[0];
    let project = Project::new().with(name, source);
    let expected = project.run("check").says("é = 'déjà'").stdout;
    for (way, bytes) in ways_to_save(source) {
        project.write(name, bytes);
        assert_eq!(project.run("check").stdout, expected, "{way}");
    }
}

#[test]
fn a_shebang_is_a_line_like_any_other() {
    let project = Project::new();
    for (name, source) in SOURCES {
        let expected = findings_of(&project, name, format!("\n{source}"));
        for first_line in ["#!/usr/bin/env -S /tmp/run\n", "\u{feff}#!/usr/bin/env run\r\n"] {
            assert_eq!(
                findings_of(&project, name, format!("{first_line}{source}")),
                expected,
                "{name}"
            );
        }
    }
}

#[test]
fn nuls_at_the_start_do_not_make_a_file_utf_16() {
    assert_eq!(
        Project::new().with("a.py", format!("#\0 \0x\n{MINT}")).findings(),
        ["a.py:3 raw-mint"]
    );
}

#[test]
fn columns_count_code_points() {
    let project = Project::new();
    for (name, source) in [
        ("a.py", "def a():\tf('😀日é',   '/tmp/😀')"),
        ("a.js", "a = () =>\tf('😀日\0',  '/tmp/😀')"),
        ("a.rs", "fn a() {\tf(\"😀日é\",   \"/tmp/😀\") }"),
    ] {
        let found = &findings_of(&project, name, source)[0];
        assert_eq!(
            [&found["line"], &found["column"], &found["end_line"], &found["end_column"]],
            [1, 21, 1, 29],
            "{name}"
        );
    }
}

#[test]
fn every_way_to_save_the_configuration_means_the_same() {
    let project = with_mints(Project::new(), &["a.py", "données/b.py"]);
    for (way, bytes) in ways_to_save("# réglages\nexclude = [\n  'données/**',\n]\n") {
        project.write("tmplint.toml", bytes);
        assert_eq!(reported(&project, ""), ["a.py"], "{way}");
    }
    for (_, bytes) in ways_to_save("# réglages\n\nexclud = []\n") {
        project.write("tmplint.toml", bytes);
        project.run("check").exits(2).says("tmplint.toml:3: unknown key `exclud`");
    }
}

fn latin_1(text: &str) -> Vec<u8> {
    text.chars().map(|c| u8::try_from(c).unwrap()).collect()
}

#[test]
fn a_source_in_latin_1_is_checked_unless_a_name_near_a_finding_is_lost() {
    let source = "# déjà\nimport tempfile\ntempfile.mkdtemp(prefix='é-')\n";
    let project = Project::new().with("a.py", latin_1(source));
    assert_eq!(project.findings(), ["a.py:3 raw-mint"]);
    project.write("a.rs", latin_1("fn café() { std::env::temp_dir(); }\n"));
    project.run("check").exits(2).says("it is not UTF-8").says("save it as UTF-8");
}

#[test]
fn a_source_that_decodes_to_zeros_is_not_called_clean() {
    let utf32 =
        format!("\u{feff}{MINT}").chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    for saved in [utf16(MINT, u16::to_le_bytes), utf16(MINT, u16::to_be_bytes), utf32] {
        let project = Project::new().with("a.py", saved);
        project.run("check").exits(2).says("full of NUL bytes").says("save it as UTF-8");
    }
}

#[test]
fn a_key_or_a_pattern_that_cannot_be_decoded_is_an_error() {
    let project = with_mints(Project::new(), &["données/b.py"]);
    for line in ["exclude = ['données/**']", "règles = []", "exclude = ['#é'] # déjà"] {
        project.write("tmplint.toml", latin_1(&format!("# réglages\n{line}\n")));
        let outcome = project.run("check").exits(2).says("tmplint.toml:2: `");
        outcome.says("is not UTF-8").says("save the file as UTF-8");
    }
}

#[test]
fn a_comment_that_cannot_be_decoded_does_no_harm_and_keeps_its_bytes() {
    let project = with_mints(Project::in_git(), &["a.py", "b.py", "\u{fffd}.py"]).adopted();
    let config = |floor| latin_1(&format!("# réglages\n[floor]\nbaseline = {floor} # à voir\n"));
    let comment = latin_1("# déjà vu\n");
    project.write("tmplint.toml", config(3));
    let baseline = project.read(BASELINE);
    project.write(BASELINE, [&comment, baseline.as_bytes()].concat());
    project.run("check").exits(0).says("3 grandfathered");
    project.remove("a.py");
    project.run("ratchet --update --lower-floor").exits(0);
    assert_eq!(std::fs::read(project.path("tmplint.toml")).unwrap(), config(1));
    let updated = std::fs::read(project.path(BASELINE)).unwrap();
    assert!(updated.windows(comment.len()).any(|line| line == comment));
}

#[test]
fn an_entry_that_cannot_be_decoded_is_an_error() {
    let project = with_mints(Project::in_git(), &["été.py"]).adopted();
    project.write(BASELINE, latin_1(&project.read(BASELINE)));
    for command in ["check", "ratchet --update"] {
        let outcome = project.run(command).exits(2).says(":3: this entry is not UTF-8");
        outcome.says("save the file as UTF-8");
    }
}

#[test]
fn spaces_and_accents_in_names_are_kept() {
    let names = ["-dash.py", "my tests/naïve café.py", "日本語/テスト.py"];
    let project = with_mints(Project::in_git(), &names).adopted();
    project.run("check --tracked").exits(0).says("3 grandfathered");
    let outcome = Outcome::of(project.command("check --no-baseline --format json --").args(names));
    assert_eq!(paths(&outcome, "findings"), names);
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf_8_is_checked_however_it_is_reached() {
    use std::os::unix::ffi::OsStrExt;
    let project = Project::in_git();
    let [folder, file] =
        [&b"d\xe9j\xe0"[..], b"d\xe9j\xe0/caf\xe9.py"].map(std::ffi::OsStr::from_bytes);
    std::fs::create_dir(project.root.join(folder)).unwrap();
    std::fs::write(project.root.join(file), MINT).unwrap();
    project.commit();
    for flag in ["", "--tracked"] {
        for argument in [None, Some(folder), Some(file)] {
            let outcome =
                Outcome::of(project.command(&format!("check --format json {flag}")).args(argument));
            assert_eq!(
                outcome.findings("new"),
                ["d\u{fffd}j\u{fffd}/caf\u{fffd}.py:2 raw-mint"],
                "{flag} {argument:?}"
            );
        }
    }
    project.adopted().run("check").exits(0).says("1 grandfathered");
}
