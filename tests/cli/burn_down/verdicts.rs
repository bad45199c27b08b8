//! What a verdict does. Which verdict a line gets is marked in `fixtures/`.

use crate::project::{Project, text};

const HEAD: &str =
    "import shutil, tempfile\ndef test_a():\n    work = tempfile.mkdtemp(prefix='a-')\n";
const ENDINGS: [(&str, &str); 4] = [
    ("leaks", "    use(work)\n"),
    ("leaks-on-failure", "    use(work)\n    shutil.rmtree(work)\n"),
    ("unknown", "    cleanup_later(work)\n"),
    ("cleaned", "    try:\n        use(work)\n    finally:\n        shutil.rmtree(work)\n"),
];

/// One file for each verdict, named after it.
fn project() -> Project {
    let project = Project::new().with("not-created.py", "use('/tmp/data')\n");
    ENDINGS.iter().for_each(|(verdict, ending)| {
        project.write(&format!("{verdict}.py"), [HEAD, ending].concat())
    });
    project
}

fn verdicts(project: &Project) -> Vec<String> {
    let json = project.run("check --format json").json();
    json["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| text(&finding["verdict"]).to_owned())
        .collect()
}

#[test]
fn the_text_output_shows_the_evidence_as_a_second_label() {
    let outcome = project().run("check leaks-on-failure.py").exits(1);
    let mut lines = outcome.stdout.lines().skip_while(|line| !line.contains("shutil.rmtree(work)"));
    assert!(
        lines
            .nth(1)
            .is_some_and(|line| line.ends_with("removed here, but a failure above skips it")),
        "{outcome}"
    );
}

#[test]
fn every_verdict_fails_the_check_until_it_is_allowed() {
    let project = project();
    assert_eq!(
        verdicts(&project),
        ["cleaned", "leaks-on-failure", "leaks", "not-created", "unknown"]
    );
    project.run("check cleaned.py").exits(1);
    project.write("tmplint.toml", "allow = [\"cleaned\", \"not-created\"]\n");
    assert_eq!(verdicts(&project), ["leaks-on-failure", "leaks", "unknown"]);
    project.run("check cleaned.py").exits(0);
    project
        .append("tmplint.toml", "[[override]]\npaths = [\"unknown.py\"]\nallow = [\"unknown\"]\n");
    assert_eq!(verdicts(&project), ["leaks-on-failure", "leaks"]);
}

#[test]
fn init_counts_the_verdicts() {
    let outcome = project().with("more.py", [HEAD, ENDINGS[0].1].concat()).run("init").exits(0);
    let words = outcome.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    for count in ["2 leaks", "1 leaks-on-failure", "1 unknown", "1 cleaned", "1 not-created"] {
        assert!(words.contains(count), "{count} is not in {outcome}");
    }
}

#[test]
fn a_verdict_never_changes_a_findings_identity() {
    let project = Project::new().with("a.py", HEAD);
    project.run("init").exits(0);
    for (verdict, ending) in ENDINGS {
        project.write("a.py", [HEAD, ending].concat());
        assert_eq!(
            project.run("check --format json").exits(0).findings("grandfathered"),
            ["a.py:3 raw-mint"]
        );
        assert_eq!(verdicts(&project), [verdict]);
    }
}

#[test]
fn a_path_that_a_function_builds_and_writes_is_followed_into_a_large_caller() {
    let writer = "import os, tempfile\ndef save(name):\n    \
        path = os.path.join(tempfile.gettempdir(), name)\n    open(path, 'w')\n    return path\n";
    let caller =
        "from writer import save\nprint(save('a'))\n".to_owned() + &"x = 1\n".repeat(50_000);
    let project = Project::new().with("writer.py", writer).with("caller.py", caller);
    project.run("check --format concise").exits(1).says("temp-root [leaks]");
}
