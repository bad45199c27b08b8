//! `check --base` on code that leaves the scan, or enters a helper, by a change of its name or
//! place.

use super::*;

const OLD: &str = "tools/test_cache.py";

fn helper(path: &str) -> String {
    format!("[[helper]]\npath = '{path}'\n")
}

/// Updates the baseline and commits, as a pull request would, and checks against the commit before.
fn proposed(project: &Project) -> Outcome {
    project.run("ratchet --update").exits(0);
    project.commit();
    project.run("check --tracked --base HEAD~")
}

#[test]
fn a_renamed_file_that_becomes_a_helper_is_no_new_helper() {
    let padding: String = (0..50).map(|number| format!("x{number} = {number}\n")).collect();
    for (padding, stand_in) in [("", None), (&*padding, None), ("", Some("pass\n"))] {
        let project = adopted().with(CONFIG, helper("kit.py"));
        project.git(&["mv", OLD, "kit.py"]);
        project.append("kit.py", padding);
        stand_in.inspect(|text| project.write(OLD, text));
        proposed(&project)
            .exits(1)
            .says(&format!("the existing file `{OLD}` became a `[[helper]]`"));
    }
}

#[test]
fn a_renamed_helper_keeps_its_limits() {
    let only = |path| helper(path) + "only = ['scratch']\n";
    let kit = "import tempfile\ndef scratch():\n    return tempfile.mkdtemp()\n";
    let project = adopted().with("a.py", kit).with(CONFIG, only("a.py"));
    project.commit();
    project.git(&["mv", "a.py", "b.py"]);
    project.write(CONFIG, only("b.py"));
    proposed(&project).exits(0).omits("compared with");
    project.git(&["mv", "b.py", "c.py"]);
    project.write(CONFIG, helper("c.py"));
    proposed(&project).exits(1).says("approves more than its `only` did");
}

#[test]
fn a_test_may_not_move_into_a_helper() {
    let project = adopted().with("kit.js", IMPORTS).with(CONFIG, helper("kit.js"));
    project.commit();
    project.write("test/a.test.js", tests(&[("reads a log", "log-")]));
    project.append("kit.js", &test("writes a report", "report-"));
    proposed(&project).exits(1).says("the helper kit.js took in `writes a report`");
}

#[test]
fn a_tracked_source_that_is_not_scanned_is_named() {
    let project = adopted().with(CONFIG, "controls = ['checks/**']\nexclude = ['vendor']\n");
    project.write("checks/a.py", "use('/tmp/a')  # expect: tmp-literal\n");
    project.write("env/pyvenv.cfg", "");
    project.commit();
    for (path, cause) in [
        ("env/test_a.py", "virtual environment"),
        ("checks/test_a.py", "`controls` matches them"),
        ("test/node_modules/kit.py", "installed packages"),
    ] {
        for text in [PYTHON, "import tempfile\n"] {
            project.write(path, text);
            proposed(&project).exits(0).says(&format!("{cause}: {path}"));
        }
        project.write(path, project.read(path));
        project.run("check --base HEAD").exits(0).omits("not scanned");
    }
    project.write("vendor/a.py", PYTHON);
    proposed(&project).exits(0).omits("not scanned");
}

#[cfg(unix)]
#[test]
fn so_is_a_link_with_the_name_of_one() {
    let project = adopted().with("code.txt", PYTHON);
    std::os::unix::fs::symlink("code.txt", project.path("test_b.py")).unwrap();
    proposed(&project).exits(0).says("symlinks are not followed: test_b.py");
}

#[test]
fn findings_that_move_out_of_the_scan_are_not_fixed() {
    for folder in ["vendor", "node_modules"] {
        let project = adopted().with(CONFIG, "exclude = ['vendor']\n");
        project.commit();
        project.git(&["mv", "tools", folder]);
        proposed(&project).exits(1).says(&format!("{OLD} took its findings to {folder}/"));
        project.run("check --base HEAD~ --allow-growth").exits(0);
    }
}
