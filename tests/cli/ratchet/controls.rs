//! The team's own control files, and what a configuration may not do to the built-in ones.

use super::*;

const CONTROLS: &str = "controls = [\"controls/**\"]\n";
const CONTROL: &str =
    "import tempfile\ntempfile.gettempdir()  # expect: temp-root\nopen(\"/tmp/unmarked\")\n";

fn with_control() -> Project {
    adopted().with(CONFIG, CONTROLS).with("controls/control.py", CONTROL)
}

#[test]
fn a_control_is_no_finding_and_no_entry() {
    let project = with_control();
    project.run("check").exits(0).says("4 grandfathered");
    project.run("check controls/control.py").exits(0);
    assert_eq!(project.findings().len(), 4);
    changing_nothing(&project, "ratchet --update --accept-new").exits(0);
    project.remove(BASELINE);
    project.run("init").exits(0);
    assert_eq!(entries(&project).len(), 4);
}

#[test]
fn a_pattern_matches_a_file() {
    let project = with_control();
    project.remove("controls/control.py");
    assert_vacuous(&project, "the `controls` pattern `controls/**` matches no scanned file");
}

#[test]
fn a_marked_line_is_reported_under_the_real_configuration() {
    let hidings = [
        "rules = [\"raw-mint\"]\n",
        "allow = [\"not-created\"]\n",
        "[[override]]\npaths = [\"controls\"]\nrules = [\"raw-mint\"]\n",
        "[[helper]]\npath = \"controls/control.py\"\n",
    ];
    let project = with_control();
    for hiding in hidings {
        project.write(CONFIG, [CONTROLS, hiding].concat());
        assert_vacuous(&project, "controls/control.py:2 expects `temp-root`");
        project.run("check src/clean.js").exits(3);
        project.run("check --no-baseline").exits(3);
    }
}

#[test]
fn a_mark_is_read_wherever_a_comment_has_it() {
    let project = with_control();
    for (comment, status) in [
        ("# expect: temp-root, as it asks for the root", 0),
        ("# noqa, expect: temp-root.", 0),
        ("# we expect: nothing else", 0),
        ("# noqa, expect: raw-mint", 3),
        ("# expect: temp-root, tmp-literal", 3),
        ("# expect: temp_root", 3),
    ] {
        project.write("controls/control.py", CONTROL.replace("# expect: temp-root", comment));
        let outcome = project.run("check");
        assert_eq!(outcome.status, status, "{comment}\n{outcome}");
    }
    project.run("check").says("did you mean `temp-root`");
}

#[test]
fn a_control_notices_that_its_folder_dropped_out() {
    let project = adopted().with("src/canary.py", CONTROL).with("test/canary.py", CONTROL);
    let with = |more: &str| project.write(CONFIG, format!("controls = [\"canary.py\"]\n{more}\n"));
    with("exclude = [\"src/clean.js\"]");
    project.run("check").exits(0);
    for hiding in ["exclude = [\"src\"]", "include = [\"test\", \"tools\"]"] {
        with(hiding);
        assert_vacuous(&project, "the control src/canary.py is not scanned");
    }
}

#[test]
fn an_include_may_match_only_controls() {
    let project = with_control();
    project.append(CONFIG, "include = [\"test/**\", \"tools/**\", \"controls/**\"]\n");
    project.run("check").exits(0);
}

#[test]
fn no_configuration_trips_the_built_in_controls() {
    let project =
        Project::new().with(CONFIG, "rules = [\"placed-mint\"]\nextra-roots = [\"/home\"]\n");
    for call in ["mkdtemp", "mkdtempSync", "tmpdir", "gettempdir", "temp_dir", "use"] {
        project.append(CONFIG, &format!("[[mint]]\ncall = \"{call}\"\n"));
    }
    for path in ["a.js", "a.ts", "a.tsx", "a.py", "a.rs"] {
        project.write(path, "");
    }
    project.run("check").exits(0);
}
