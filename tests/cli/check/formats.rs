//! The formats other than text. Each shows everything that fails a check.

use super::{BROKEN, CLEAN, MINT};
use crate::project::{Project, text};
use serde_json::{Value, json};

/// What `troubled` has, in the order in which it is shown: the code, the file and the line.
const TROUBLES: [(&str, &str, u64); 5] = [
    ("raw-mint", "new.py", 3),
    ("bad-suppression", "lax.py", 1),
    ("stale-entry", "tmplint.baseline", 0),
    ("unchecked", "broken.py", 2),
    ("vacuous", "tmplint.toml", 1),
];

/// A project with one of each trouble, and a grandfathered finding in old.py.
fn troubled() -> Project {
    let project = Project::in_git()
        .with("old.py", MINT)
        .with("fixed.py", "def f(): g('/tmp/gone')\n")
        .adopted();
    project
        .with("fixed.py", CLEAN)
        .with("new.py", "import tempfile\ndef make():\n    tempfile.mkdtemp(prefix='report-')\n")
        .with("lax.py", "# tmplint: allow(raw-mint)\n")
        .with("broken.py", BROKEN)
        .with("tmplint.toml", "floor.files.rust = 1")
}

/// `TROUBLES`, with the line that the stale entry has.
fn troubles(project: &Project) -> Vec<(&'static str, &'static str, u64)> {
    let entry = project
        .read("tmplint.baseline")
        .lines()
        .position(|line| line.starts_with("fixed.py"))
        .unwrap();
    TROUBLES
        .map(|(code, path, line)| (code, path, if line == 0 { entry as u64 + 1 } else { line }))
        .into()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[test]
fn json_has_the_promised_fields() {
    let outcome = troubled().run("check --format json").exits(3);
    assert_eq!(outcome.stderr, "");
    let json = outcome.json();
    assert_eq!(json["version"], 1);
    assert_eq!(json["files"], json!({ "javascript": 0, "typescript": 0, "python": 5, "rust": 0 }));
    let new = json!({
        "path": "new.py", "line": 3, "column": 5, "end_line": 3, "end_column": 39,
        "rule": "raw-mint", "verdict": "leaks", "state": "new", "scope": "make", "what": "mkdtemp report-*",
        "context": "source", "message": "`mkdtemp` mints a temp path in the shared temp root",
    });
    assert_eq!(json["findings"][0], new);
    assert_eq!(outcome.findings("grandfathered"), ["old.py:2 raw-mint"]);
    assert_eq!(
        json["stale"],
        json!([{ "path": "fixed.py", "rule": "tmp-literal", "scope": "f", "what": "/tmp/gone" }])
    );
    for (name, field, said) in [
        ("unchecked", "reason", "does not parse"),
        ("vacuous", "message", "floor.files.rust"),
        ("bad_suppressions", "message", "no reason"),
    ] {
        assert!(
            list(&json[name]).len() == 1 && text(&json[name][0][field]).contains(said),
            "{name} in {outcome}"
        );
    }
    assert_eq!([&json["growth"], &json["notices"]], [&json!([]); 2]);
}

#[test]
fn concise_has_one_line_for_each_and_its_summary_on_stderr() {
    let project = troubled();
    let outcome = project.run("check --format concise").exits(3);
    assert_eq!(outcome.stdout.lines().count(), TROUBLES.len(), "{outcome}");
    for (shown, (code, path, line)) in outcome.stdout.lines().zip(troubles(&project)) {
        assert!(
            shown.starts_with(&format!("{path}:{line}:")) && shown.contains(&format!(": {code}")),
            "{shown}"
        );
    }
    assert!(outcome.stdout.starts_with("new.py:3:5: raw-mint [leaks] `mkdtemp` mints"));
    let summary = "1 new finding, 1 grandfathered, 1 stale entry, 1 bad suppression, 1 unchecked file, 1 tripped guard";
    assert_eq!(outcome.stderr, format!("Checked 4 files: {summary}.\n"));
}

#[test]
fn github_annotates_new_findings_first() {
    let outcome = troubled().run("check --format github").exits(3);
    let commands: Vec<_> = outcome.stdout.lines().filter(|line| line.starts_with("::")).collect();
    assert_eq!(commands.len(), TROUBLES.len(), "{outcome}");
    for (command, (code, path, _)) in commands.iter().zip(TROUBLES) {
        assert!(command.starts_with(&format!("::error file={path},")), "{command}");
        assert!(command.contains(&format!("title=tmplint {code}::{path}:")), "{command}");
    }
    let place = "::error file=new.py,line=3,endLine=3,col=5,endColumn=39,title=tmplint raw-mint::new.py:3: `mkdtemp`";
    assert!(commands[0].starts_with(place), "{outcome}");
}

#[test]
fn github_gets_no_columns_for_a_finding_of_several_lines() {
    let project = Project::new().with("a.py", "import tempfile\ntempfile.mkdtemp(\n)\n");
    project.run("check --format github").says("::error file=a.py,line=2,endLine=3,title=");
}

#[test]
fn sarif_has_what_code_scanning_requires() {
    let project = troubled();
    let sarif = project.run("check --format sarif").exits(3).json();
    let run = &sarif["runs"][0];
    assert_eq!(
        [&sarif["version"], &run["tool"]["driver"]["name"], &run["columnKind"]],
        ["2.1.0", "tmplint", "unicodeCodePoints"]
    );
    assert!(text(&sarif["$schema"]).contains("sarif-2.1.0"));
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    let rules = list(&run["tool"]["driver"]["rules"]);
    for (rule, field) in rules
        .iter()
        .flat_map(|rule| ["shortDescription", "fullDescription", "help"].map(|field| (rule, field)))
    {
        assert!((1..=1024).contains(&text(&rule[field]["text"]).len()), "{rule}");
    }
    let mut shown = Vec::new();
    for result in list(&run["results"]) {
        assert!(rules.iter().any(|rule| rule["id"] == result["ruleId"]), "{result}");
        assert!(!text(&result["message"]["text"]).is_empty());
        assert_eq!(
            result["partialFingerprints"].as_object().unwrap().keys().collect::<Vec<_>>(),
            ["tmplint/v1"]
        );
        let location = &result["locations"][0]["physicalLocation"];
        let region = ["startLine", "startColumn", "endLine", "endColumn"]
            .map(|field| location["region"][field].as_u64().unwrap());
        shown.push((
            text(&result["ruleId"]),
            text(&location["artifactLocation"]["uri"]),
            region[0],
        ));
    }
    assert_eq!(shown, troubles(&project));
}

#[test]
fn sarif_doubles_braces_and_escapes_brackets() {
    let project = Project::new()
        .with("a.js", "f('/tmp/{0}/[a');")
        .with("b.py", "# tmplint: allow({rule}) -- why");
    let sarif = project.run("check --format sarif").exits(1).json();
    let run = &sarif["runs"][0];
    let messages: Vec<_> =
        list(&run["results"]).iter().map(|it| text(&it["message"]["text"])).collect();
    assert!(messages[0].contains(r"/tmp/{{0}}/\[a"), "{messages:?}");
    assert!(messages[1].contains("`{{rule}}`"), "{messages:?}");
    for rule in list(&run["tool"]["driver"]["rules"]) {
        let help = text(&rule["help"]["text"]).replace("{{", "").replace("}}", "");
        assert!(!help.contains(['{', '}']), "{help}");
    }
}

#[test]
fn gitlab_has_an_item_for_each() {
    let project = troubled();
    let report = project.run("check --format gitlab").exits(3).json();
    let shown = list(&report).iter().map(|item| {
        assert!(!text(&item["description"]).is_empty());
        (
            text(&item["check_name"]),
            text(&item["location"]["path"]),
            item["location"]["lines"]["begin"].as_u64().unwrap(),
        )
    });
    assert_eq!(shown.collect::<Vec<_>>(), troubles(&project));
    let severities: Vec<_> = list(&report).iter().map(|item| text(&item["severity"])).collect();
    assert_eq!(severities, ["major", "major", "major", "critical", "blocker"]);
}

#[test]
fn fingerprints_tell_equal_findings_apart_and_survive_shifted_lines() {
    let project = Project::new();
    let fingerprints = |source: String| -> Vec<String> {
        project.write("a.py", source);
        let report = project.run("check --format gitlab").json();
        list(&report).iter().map(|item| text(&item["fingerprint"]).to_owned()).collect()
    };
    let before = fingerprints(MINT.repeat(2));
    assert_ne!(before[0], before[1]);
    assert_eq!(fingerprints(format!("\n\n{}", MINT.repeat(2))), before);
    // Code hosts keep these, so a release must not change them.
    assert_eq!(before[0], "7e5e6322865a4cea216d98ed14be4b06");
}

#[test]
fn markdown_has_a_row_for_each() {
    let outcome = troubled().run("check --format markdown").exits(3).omits("old.py");
    for (code, path, _) in TROUBLES {
        let is_its_row = |row: &str| {
            row.starts_with(&format!("| {path}")) && row.contains(&format!("| {code} |"))
        };
        assert!(outcome.stdout.lines().any(is_its_row), "{code} in {outcome}");
    }
    outcome
        .says("## tmplint has gone blind")
        .says("The baseline has 2 entries.")
        .says("`tmplint ratchet --update`");
}

#[test]
fn markdown_stays_below_the_size_at_which_github_drops_it() {
    let project = Project::new()
        .with(&format!("{0}/{0}/a.py", "_".repeat(200)), "f('/tmp/x')\n".repeat(1500));
    let outcome =
        project.run("check --format markdown").exits(1).says("more; the log has them all");
    assert!(outcome.stdout.len() < 1 << 20);
}

#[test]
fn a_passing_check_gives_empty_reports() {
    let project = Project::in_git().with("old.py", MINT).adopted();
    let run =
        |format: &str| project.run(&format!("check --format {format}")).exits(0).omits("old.py");
    assert_eq!(run("concise").stdout, "");
    assert_eq!(run("gitlab").json(), json!([]));
    assert_eq!(run("sarif").json()["runs"][0]["results"], json!([]));
    run("github").omits("::");
    run("markdown").says("## tmplint passed");
}

#[test]
fn a_stale_warning_is_no_error_in_any_format() {
    let project = Project::in_git()
        .with("a.py", MINT)
        .adopted()
        .with("a.py", CLEAN)
        .with("tmplint.toml", "stale = 'warn'");
    let run = |format: &str| project.run(&format!("check --format {format}")).exits(0);
    run("github").says("::warning file=tmplint.baseline").omits("::error");
    assert_eq!(run("sarif").json()["runs"][0]["results"][0]["level"], "warning");
    assert_eq!(run("gitlab").json()[0]["severity"], "info");
    assert_eq!(run("json").json()["stale"][0]["path"], "a.py");
}
