//! A file's name or text never issues a workflow command, steers a terminal or breaks Markdown.

use super::{BROKEN, CLEAN, FORMATS, MINT, paths};
use crate::project::{Outcome, Project, text};

const ODD_NAMES: [&str; 8] = [
    "::warning::x",
    " ::warning::x",
    "a\n::warning::x",
    "a\r::warning::x",
    "##[warning]x",
    "a,line=9::x%0A",
    "\x1b[2J\u{9b}2J\u{202e}\u{2028}\x7f",
    "a|b`|`<img src=x>[l](u)*@team\\",
];

/// Each odd name is a file's name, a scope, a path, a line of source and a rule, in every kind of
/// message.
fn odd_project() -> Project {
    let project = Project::in_git().with("a.py", CLEAN);
    let source = |odd: &str| {
        let quoted = serde_json::to_string(odd).unwrap();
        let raw = odd.replace(['`', '\\'], "");
        format!("test({quoted}, () => f('/tmp/x' + {quoted}));\nf(`/tmp/x\n{raw}\n`);\n")
    };
    for odd in ODD_NAMES {
        project.write(&format!("{odd}.old.js"), source(odd).replace("/tmp/", "/tmp/old"));
    }
    let project = project.adopted().with("tmplint.toml", "");
    for odd in ODD_NAMES {
        project.remove(&format!("{odd}.old.js"));
        project.write(&format!("{odd}.js"), source(odd));
        project.write(&format!("{odd}.py"), BROKEN);
        project.write(
            &format!("{odd}.lax.py"),
            format!("# tmplint: allow({}) -- x\n", odd.replace(['\n', '\r'], "")),
        );
    }
    project
}

/// The lines that a runner would obey, after checking that nothing else can act on it or on a
/// terminal.
#[track_caller]
fn commands_in(outcome: &Outcome) -> Vec<String> {
    let written = [outcome.stdout.as_str(), &outcome.stderr].concat();
    let steers = |c: char| c != '\n' && (c.is_control() || matches!(c, '\u{2028}' | '\u{202e}'));
    assert_eq!(written.chars().find(|&c| steers(c)), None, "{outcome}");
    assert!(!written.contains("##["), "{outcome}");
    written.lines().filter(|line| line.trim_start().starts_with("::")).map(str::to_owned).collect()
}

#[test]
fn no_format_lets_text_act() {
    let project = odd_project();
    let json = project.run("check --format json").json();
    let counts = ["findings", "stale", "unchecked", "bad_suppressions"]
        .map(|list| json[list].as_array().unwrap().len());
    assert_eq!(counts, [2, 2, 1, 1].map(|each| each * ODD_NAMES.len()));
    for format in FORMATS {
        let commands = commands_in(&project.run(&format!("check --format {format}")).exits(2));
        assert_eq!(
            commands.len(),
            if format == "github" { counts.iter().sum() } else { 0 },
            "{commands:#?}"
        );
        for command in commands {
            let (properties, _) =
                command.strip_prefix("::error ").unwrap().split_once("::").unwrap();
            assert_eq!(properties.matches(",line=").count(), 1, "{command}");
            assert!(properties.contains(",title=tmplint "), "{command}");
        }
    }
}

#[test]
fn the_second_excerpt_s_mark_is_no_command() {
    let source = format!(
        "import shutil, tempfile\nd = tempfile.mkdtemp()\n{}shutil.rmtree(d)\n",
        "\n".repeat(40)
    );
    let outcome = Project::new().with("x::y.py", source).run("check").says("x::y.py:43:1");
    assert_eq!(commands_in(&outcome), [""; 0]);
}

#[test]
fn no_error_lets_text_act() {
    let project = Project::new().with("a.py", CLEAN);
    for odd in ODD_NAMES {
        for argument in [odd.to_owned(), format!("--{odd}"), format!("--format={odd}")] {
            assert_eq!(
                commands_in(&Outcome::of(project.command("check").arg(argument)).exits(2)),
                [""; 0]
            );
        }
    }
    for odd in ODD_NAMES {
        project.write("tmplint.toml", format!("{} = 1", serde_json::to_string(odd).unwrap()));
        assert_eq!(commands_in(&project.run("check").exits(2)), [""; 0]);
    }
}

#[test]
fn markdown_keeps_its_tables_and_gains_no_markup() {
    let outcome =
        odd_project().run("check --format markdown").omits("<img").omits("[l](").omits("@team");
    let (mut columns, mut rows) = (0, 0);
    for line in outcome
        .stdout
        .lines()
        .skip_while(|line| !line.starts_with("###"))
        .filter(|line| !line.is_empty())
    {
        let bars = line.replace(r"\\", "").replace(r"\|", "").matches('|').count();
        match line {
            "### New findings" => columns = 5,
            "### Also" => columns = 3,
            _ => {
                assert!(line.starts_with("| ") && bars == columns + 1, "{line}");
                rows += 1;
            }
        }
    }
    assert_eq!(rows, 4 + 6 * ODD_NAMES.len());
}

#[test]
fn programs_get_the_name_back_as_it_is() {
    for odd in ODD_NAMES.map(|odd| format!("{odd}.py")) {
        let project = Project::new().with(&odd, MINT);
        assert_eq!(paths(&project.run("check --format json"), "findings"), [odd.as_str()]);
        assert_eq!(text(&project.run("check --format gitlab").json()[0]["location"]["path"]), odd);
    }
    let project = Project::new().with("a b/50%,#é?:\n.py", MINT);
    project.run("check --format github").says("::error file=a b/50%25%2C#é?%3A%0A.py,line=2,");
    project.run("check --format sarif").says(r#""uri": "a%20b/50%25%2C%23%C3%A9%3F%3A%0A.py""#);
}
