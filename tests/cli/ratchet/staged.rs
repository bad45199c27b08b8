//! What a commit would hold: `--staged`, and `--tracked` on files that are not in the index.

use super::*;

#[test]
fn staged_sources_count_and_unstaged_ones_do_not() {
    let project = adopted().with("new.py", PYTHON).with("src/clean.js", "use('/tmp/x');\n");
    project.run("check --staged").exits(0);
    project.git(&["add", "new.py"]);
    project.write("new.py", "");
    assert_eq!(new_findings(&project, "--staged"), ["new.py:4 raw-mint"]);
    project.remove("new.py");
    assert_eq!(new_findings(&project, "--staged new.py"), ["new.py:4 raw-mint"]);
    Project::new().with("a.py", "").run("check --staged").exits(2).says("needs a git checkout");
}

#[test]
fn the_baseline_and_the_configuration_count_once_they_are_staged() {
    let accept: fn(&Project) = |project| _ = project.run("ratchet --update --accept-new");
    let exclude: fn(&Project) = |project| project.write(CONFIG, "exclude = ['new.py']\n");
    for (path, change) in [(BASELINE, accept), (CONFIG, exclude)] {
        let project = adopted().with("new.py", PYTHON);
        project.git(&["add", "new.py"]);
        change(&project);
        project
            .run("check --staged")
            .exits(1)
            .says(&format!("{path} has changes that are not staged"));
        project.git(&["add", path]);
        project.run("check --staged").exits(0);
    }
}

#[test]
fn a_file_that_leaves_the_index_takes_its_entries_along() {
    let project = adopted();
    project.git(&["rm", "--quiet", "--cached", "tools/test_cache.py"]);
    for hook in ["check --tracked", "check --staged"] {
        project.run(hook).exits(1).says("git does not track tools/test_cache.py");
    }
    project.run("ratchet --update --tracked").exits(0).says("1 forgotten, 3 left");
    project.git(&["add", BASELINE]);
    project.run("check --tracked").exits(0);
    project.run("check --staged").exits(0);
}

#[test]
fn an_entry_is_not_committed_without_its_file() {
    let project = adopted().with("scratch.py", PYTHON);
    project.run("ratchet --update --accept-new").exits(0);
    project.git(&["add", BASELINE]);
    project.run("check --tracked").exits(1).says("git does not track scratch.py");
    project.git(&["add", "scratch.py"]);
    project.run("check --tracked").exits(0);
}

#[test]
fn a_file_is_renamed_even_if_its_old_name_stays_on_disk() {
    let project = adopted().with("tools/test_store.py", PYTHON);
    project.git(&["add", "--all"]);
    project.git(&["rm", "--quiet", "--cached", "tools/test_cache.py"]);
    project.run("check --tracked").exits(0);
}
