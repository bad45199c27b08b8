//! `init --gate`, changing gate later, and advice that fits the project.

use super::*;

const ALLOW: &str = "allow = [\"cleaned\", \"not-created\"]";
const CLEANED: &str = "import shutil, tempfile\ndef test_a(request):\n    d = tempfile.mkdtemp()\n    request.addfinalizer(lambda: shutil.rmtree(d))\n";

/// One leak, one cleaned mint and four pieces of test data.
fn unadopted() -> Project {
    let project = Project::in_git().with("test_leak.py", PYTHON).with("test_tidy.py", CLEANED);
    project.with("data.py", "A = ['/tmp/a', '/tmp/b', '/tmp/c', '/tmp/d']\n")
}

#[test]
fn the_leaks_gate_holds_and_stops_only_what_may_leak() {
    let project = unadopted();
    project.run("init --gate leaks").exits(0).says("1 finding grandfathered").omits("would hold");
    assert!(project.read(CONFIG).contains(&format!("\n{ALLOW}")));
    project.write("test_copy.py", CLEANED);
    project.run("check").exits(0);
    project.write("test_copy.py", PYTHON);
    project.run("check").exits(1).says("remove it in a teardown");
}

#[test]
fn the_default_gate_says_how_to_get_the_other_and_that_works() {
    let project = unadopted();
    project.run("init").exits(0).says("would hold 1 of 6 findings").says(ALLOW);
    project.commit();
    project.write(CONFIG, format!("{ALLOW}\n{}", project.read(CONFIG)));
    project.run("check").exits(1).says("`allow` now covers").omits("no longer has");
    let update =
        project.run("ratchet --update").exits(0).says("0 fixed, 0 moved, 5 allowed, 1 left");
    update.says("allowed data.py").says("Lowered `floor.baseline` from 3 to 0");
    project.run("check").exits(0);
}

#[test]
fn a_leak_that_gains_a_cleanup_is_fixed_and_lends_no_entry() {
    let project =
        unadopted().with("test_leak.py", &CLEANED[..CLEANED.find("    request.").unwrap()]);
    project.run("init --gate leaks").exits(0);
    project.commit();
    project.write("test_leak.py", format!("{CLEANED}    tempfile.mkdtemp(prefix='other-')\n"));
    assert_eq!(new_findings(&project, ""), ["test_leak.py:5 raw-mint"]);
    project.run("ratchet --update").exits(1).says("1 fixed, 0 moved, 0 left");
}

#[test]
fn a_cure_counts_as_fixed_before_the_configuration_is_committed() {
    let leaking = &CLEANED[..CLEANED.find("    request.").unwrap()];
    let project = Project::in_git().with("test_a.py", leaking).with("test_b.py", CLEANED);
    project.commit();
    project.run("init").exits(0);
    project.write(CONFIG, format!("{ALLOW}\n{}", project.read(CONFIG)));
    project.write("test_a.py", CLEANED);
    project.run("ratchet --update").exits(0).says("fixed   test_a.py").says("allowed test_b.py");
}

#[test]
fn cures_take_the_baseline_below_its_floor_but_deleted_mints_do_not() {
    let leaking = &CLEANED[..CLEANED.find("    request.").unwrap()];
    for (after, status, said) in
        [(CLEANED, 0, "Lowered `floor.baseline` from 1 to 0"), ("", 3, "--lower-floor")]
    {
        let project = Project::in_git().with("test_a.py", leaking).with("test_b.py", leaking);
        project.run("init --gate leaks").exits(0);
        project.commit();
        project.write("test_a.py", after);
        project.write("test_b.py", after);
        project.run("ratchet --update").exits(status).says(said);
    }
}

#[test]
fn a_gate_is_added_to_a_configuration_but_replaces_no_choice() {
    for (name, ours) in
        [(CONFIG, "# ours\nstale = 'warn'\n"), ("pyproject.toml", "[tool.tmplint]\n")]
    {
        let project = unadopted().with(name, ours);
        project.run("init --gate leaks").exits(0).says(&format!("Wrote `allow` in {name}"));
        assert_eq!(project.read(name), format!("{ours}{ALLOW}\n"));
        project.run("check").exits(0).says("1 grandfathered");
    }
    let project = unadopted().with(CONFIG, "allow = ['unknown']\n");
    for gate in ["leaks", "all"] {
        changing_nothing(&project, &format!("init --gate {gate}")).exits(2).says("`allow`");
    }
}

#[test]
fn advice_names_no_api_that_the_project_s_node_lacks() {
    let project = || Project::in_git().with("app/test/a.js", tests(&[("one", "a-")]));
    for (path, older, newer) in [
        (".nvmrc", "v20.19.0\n", "24\n"),
        (
            "app/package.json",
            r#"{"engines": {"node": ">=20"}}"#,
            r#"{"engines": {"node": ">=26"}}"#,
        ),
    ] {
        project().with(path, older).run("check").omits("Disposable").says("`tmplint helper`");
        project().with(path, newer).run("check").says("mkdtempDisposableSync");
    }
}
