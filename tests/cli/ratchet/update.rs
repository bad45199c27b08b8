//! `tmplint ratchet` and its flags.

use super::*;

#[test]
fn without_update_it_only_shows() {
    let project = adopted();
    changing_nothing(&project, "ratchet").exits(0).says("up to date");
    project.remove("test/b.test.js");
    changing_nothing(&project, "ratchet")
        .exits(1)
        .says("fixed   test/b.test.js")
        .says("1 fixed, 0 moved, 3 left");
    for flag in ["--accept-new", "--lower-floor", "--forget-unscanned"] {
        changing_nothing(&project, &format!("ratchet {flag}")).exits(2).says("--update");
    }
}

#[test]
fn a_long_list_is_whole_in_a_preview_and_never_hides_an_addition() {
    let project = Project::new().with(CONFIG, "").with("a.js", "use(\"/tmp/old\");\n".repeat(60));
    project.run("init").exits(0);
    project.write("a.js", "use(\"/tmp/new\");\n");
    assert_eq!(project.run("ratchet").exits(1).stdout.matches("fixed   a.js").count(), 60);
    project.run("ratchet --update --accept-new").exits(0).says("added   a.js").says("and 11 more");
}

#[test]
fn an_update_from_a_subfolder_scans_the_whole_project() {
    let project = adopted();
    project.remove("test/b.test.js");
    Outcome::of(project.command("ratchet --update").current_dir(project.path("tools"))).exits(0);
    assert_eq!(entries(&project).len(), 3);
}

#[test]
fn an_unchecked_file_keeps_its_entries() {
    let project = adopted();
    project.remove("test/b.test.js");
    project.append("tools/test_cache.py", "<<<<<<< ours\n");
    project
        .run("ratchet --update --forget-unscanned")
        .exits(2)
        .says("tools/test_cache.py")
        .says("1 fixed");
    project.write("tools/test_cache.py", PYTHON);
    project.run("check").exits(0).says("3 grandfathered");
}

#[test]
fn accept_new_warns_of_untracked_files() {
    let project = adopted().with("scratch.py", PYTHON);
    project.run("ratchet --update --accept-new").exits(0).says("git does not track (scratch.py)");
    project.run("check --tracked").exits(0);
    project.write("added.py", PYTHON);
    project.git(&["add", "--all"]);
    project.run("ratchet --update --accept-new").exits(0).omits("warning");
}

#[test]
fn accept_new_makes_the_baseline_where_the_configuration_says() {
    let project =
        Project::in_git().with("a.py", PYTHON).with(CONFIG, "baseline = \"lint/temp.txt\"\n");
    project.run("ratchet --update").exits(1);
    assert!(!project.path("lint").exists());
    project.run("ratchet --update --accept-new").exits(0);
    assert!(project.read("lint/temp.txt").starts_with(HEADER));
    project.run("check").exits(0);
}

#[test]
fn forget_unscanned_drops_only_what_is_out_of_sight() {
    for hiding in ["exclude = [\"tools\"]\n", "[[override]]\npaths = [\"tools\"]\nrules = []\n"] {
        let project = adopted().with(CONFIG, hiding);
        changing_nothing(&project, "ratchet --update --lower-floor")
            .exits(3)
            .says("--forget-unscanned");
        project.run("ratchet --update --forget-unscanned").exits(0).says("1 forgotten, 3 left");
        project.run("check").exits(0).says("3 grandfathered");
    }
}

#[test]
fn lower_floor_halves_what_tripped_and_keeps_the_rest_of_the_file() {
    let config = |javascript, baseline| {
        format!(
            "\u{feff}# ours\r\n[floor] # agreed\r\nfiles = {{ javascript = {javascript}, python = 1 }}\r\nbaseline   = {baseline} # at the start\r\n"
        )
    };
    let project = adopted().with(CONFIG, config(3, 4));
    changing_nothing(&project, "ratchet --update --lower-floor").exits(0);
    project.remove("test/b.test.js");
    changing_nothing(&project, "ratchet --update --forget-unscanned")
        .exits(3)
        .says("--lower-floor");
    project
        .run("ratchet --update --lower-floor")
        .exits(0)
        .says("Lowered `floor.baseline` from 4 to 1");
    assert_eq!(project.read(CONFIG), config(1, 1));
    project.run("check").exits(0);
}

#[test]
fn lower_floor_finds_a_floor_however_it_is_written() {
    for floor in [
        "floor.files.python = 9\n",
        "floor = { files = { python = 9 } }\n",
        "[floor.files]\n\"python\" = 9\n",
    ] {
        let project = adopted().with(CONFIG, floor);
        project.run("ratchet --update --lower-floor").exits(0);
        assert_eq!(project.read(CONFIG), floor.replace('9', "0"));
    }
}

#[test]
fn a_baseline_may_end_empty_and_still_gates() {
    let project = adopted().with(CONFIG, "[floor]\nbaseline = 2\n");
    for path in ["test/a.test.js", "test/b.test.js", "tools/test_cache.py"] {
        project.write(path, "");
    }
    changing_nothing(&project, "ratchet --update")
        .exits(3)
        .says("the update would leave 0 baseline entries");
    project.run("ratchet --update --lower-floor").exits(0).says("4 fixed, 0 moved, 0 left");
    assert!(entries(&project).is_empty());
    project.run("check").exits(0);
    project.write("tools/test_cache.py", PYTHON);
    assert_eq!(new_findings(&project, ""), ["tools/test_cache.py:4 raw-mint"]);
}

#[test]
fn approving_a_helper_makes_its_entries_stale() {
    let project = adopted().with(CONFIG, "[[helper]]\npath = \"tools/test_cache.py\"\n");
    project.run("check").exits(1).says("1 stale entry");
    project.run("ratchet --update").exits(0).says("1 fixed");
}
