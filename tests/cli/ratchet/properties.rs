//! Seeded properties of updates, of the file format and of identity.

use super::*;
use crate::project::text;
use fastrand::Rng;
use std::collections::BTreeSet;

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// Rewrites or deletes some files. There are so few names that moves, copies and equal findings are
/// common.
fn churn(project: &Project, rng: &mut Rng) {
    for path in ["a.js", "b.js", "old/a.js"] {
        let random_test =
            |rng: &mut Rng| (pick(rng, &["one", "two", "three"]), pick(rng, &["x-", "y-"]));
        match rng.usize(..4) {
            0 => _ = std::fs::remove_file(project.path(path)),
            1 => {}
            _ => project.write(
                path,
                tests(&(0..rng.usize(..6)).map(|_| random_test(rng)).collect::<Vec<_>>()),
            ),
        }
    }
}

#[test]
fn an_update_never_adds_and_is_idempotent() {
    let mut rng = Rng::with_seed(3);
    let project = adopted();
    let mut seen = BTreeSet::new();
    for round in 0..25 {
        churn(&project, &mut rng);
        project.run("ratchet --update --accept-new").exits(0);
        changing_nothing(&project, "ratchet --update --accept-new").exits(0);
        project.commit();
        churn(&project, &mut rng);
        let (before, new) = (entries(&project), project.run("check --format json").findings("new"));
        let update = project.run("ratchet --update").exits(i32::from(!new.is_empty()));
        seen.extend(
            ["fixed   ", "moved   ", "--accept-new"]
                .into_iter()
                .filter(|word| update.to_string().contains(word)),
        );

        let after = entries(&project);
        assert!(after.len() <= before.len(), "round {round}: {before:?} became {after:?}");
        let check = project.run("check --format json --base HEAD");
        assert_eq!(check.findings("new").len(), new.len(), "round {round}");
        assert_eq!(
            [&check.json()["stale"], &check.json()["growth"]],
            [&serde_json::json!([]); 2],
            "round {round}"
        );
        changing_nothing(&project, "ratchet --update").exits(update.status);
    }
    assert_eq!(seen.len(), 3, "the rounds were too tame: {seen:?}");
}

#[test]
fn any_path_scope_or_text_survives_the_file() {
    const PIECES: [&str; 26] = [
        "\t",
        "\n",
        "\r",
        " ",
        "\"",
        "'",
        "\\",
        "\\n",
        "#",
        "<<<<<<< ",
        "=======",
        "|",
        "*",
        "é",
        "e\u{301}",
        "日本",
        "🦀",
        "\u{2028}",
        "\u{85}",
        "\u{a0}",
        "\u{feff}",
        "\u{202e}",
        "\u{7f}",
        "\u{1b}",
        " raw-mint ",
        "a",
    ];
    let mut rng = Rng::with_seed(5);
    let mut random = || (0..rng.usize(1..5)).map(|_| pick(&mut rng, &PIECES)).collect::<String>();
    let project = Project::new().with(CONFIG, "");
    for number in 0..150 {
        let [title, prefix, method] = [random(), random(), random()].map(serde_json::Value::from);
        let source = format!(
            "{IMPORTS}it({title}, () => fs.mkdtempSync(path.join(os.tmpdir(), {prefix})));\nuse({{ {method}() {{ os.tmpdir(); }} }});\n"
        );
        // Windows forbids most of these in a name.
        let name = if cfg!(unix) { random() } else { String::new() };
        project.write(&format!("{name}{number}.js"), source);
    }
    project.run("init").exits(0);
    assert_eq!(entries(&project).len(), 300);
    assert!(entries(&project).is_sorted());
    // A dry run would show a misread path or scope as a move.
    project.run("ratchet").exits(0).says("up to date: 0 fixed, 0 moved, 300 left");
}

/// Each is a row of tokens. `~` is a quote, `V` a variable's name, and `,?` a trailing comma.
const PROGRAMS: [(&str, &str); 3] = [
    (
        "ts",
        "import fs from ~node:fs~ ; import { tmpdir ,? } from ~node:os~ ; import path from ~node:path~ ; \
         describe ( ~suite~ , ( ) => { const V = fs . mkdtempSync ( path . join ( tmpdir ( ) , ~a-~ ,? ) ,? ) ; \
         it . each ( [ 1 ,? ] ) ( ~case~ , ( ) => { use ( `/tmp/${ V }/b` , ~/tmp/~ + V + ~.log~ ,? ) ; } ,? ) ; \
         class Store { ~open~( ) { use ( path . join ( process . env [ ~TMPDIR~ ] , V , ~c~ ,? ) ) ; } } } ,? ) ;",
    ),
    (
        "py",
        "import\u{a0}os,tempfile\nclass\u{a0}Suite:\n\tdef\u{a0}test(V):use( tempfile . mkdtemp ( prefix = ~a-~ , suffix = ~.d~ ,? ) , \
         ~/tmp/b~ ~/c~ , f~/tmp/{V}~ , os . path . join ( tempfile . gettempdir ( ) , V , ~d~ ,? ) , ~/tmp/%s.log~ % V ,? )",
    ),
    (
        "rs",
        "impl Store { fn open ( V : u8 ,? ) { std :: env :: temp_dir ( ) . join ( format ! ( \"a-{V}\" ,? ) ,? ) ; \
         tempfile :: Builder :: new ( ) . prefix ( \"b-\" ,? ) . tempdir ( ) ? . keep ( ) ; \
         show ( Path :: new ( \"/tmp\" ) . join ( V ) , format ! ( \"/tmp/{}.log\" , V ,? ) ,? ) ; } }",
    ),
];

#[test]
fn reformatting_changes_no_identity() {
    let mut rng = Rng::with_seed(7);
    for (extension, program) in PROGRAMS {
        let project = Project::new();
        for number in 0..40 {
            let comment = if extension == "py" { " # note\n" } else { " /* note */ " };
            let (name, line_end) =
                (pick(&mut rng, &["dir", "folder", "x1"]), pick(&mut rng, &["\n", "\r\n"]));
            let mut source = String::new();
            for token in program.split(' ').map(|token| token.replace('\u{a0}', " ")) {
                // JavaScript allows no line break before an arrow.
                if !source.is_empty() && token != "=>" {
                    source += pick(&mut rng, &[" ", " ", "\n", "\n\t  ", comment]);
                }
                let token = token
                    .replace('~', pick(&mut rng, &["'", "\""]))
                    .replace(",?", pick(&mut rng, &[",", ""]));
                source += &token.replace('V', name);
            }
            project
                .write(&format!("{number}.{extension}"), (source + "\n").replace('\n', line_end));
        }
        let json = project.run("check --format json").exits(1).json();
        let findings = json["findings"].as_array().unwrap();
        let files = findings.chunk_by(|a, b| a["path"] == b["path"]);
        let identity = |finding| {
            ["rule", "scope", "what"].map(|key| text(serde_json::Value::get(finding, key).unwrap()))
        };
        let forms: BTreeSet<Vec<_>> =
            files.map(|file| file.iter().map(identity).collect()).collect();
        assert_eq!(forms.len(), 1, "{forms:#?}");
        assert!(findings.len() >= 4 * 40, "{forms:#?}");
    }
}
