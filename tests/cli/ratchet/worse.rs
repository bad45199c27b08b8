//! A grandfathered finding may not become a likely leak.

use super::*;
use crate::project::text;

const CLEANUP: &str = "    request.addfinalizer(lambda: shutil.rmtree(d))\n";

fn python_test(name: &str, cleanup: &str) -> String {
    format!("def {name}(request):\n    d = tempfile.mkdtemp()\n{cleanup}")
}

fn file(tests: &[String]) -> String {
    "import shutil, tempfile\n".to_owned() + &tests.concat()
}

fn cleaned() -> Project {
    let tests = [python_test("test_a", CLEANUP), python_test("test_b", "")];
    Project::in_git().with("test_a.py", file(&tests)).with(CONFIG, "").adopted()
}

/// The findings that a failing check calls worse, as `path:line was`.
#[track_caller]
fn worse(project: &Project, arguments: &str) -> Vec<String> {
    let json = project.run(&format!("check --format json {arguments}")).exits(1).json();
    let new = json["findings"].as_array().unwrap().iter().filter(|it| it["state"] == "new");
    new.map(|it| format!("{}:{} {}", text(&it["path"]), it["line"], text(&it["was"]))).collect()
}

#[test]
fn deleting_a_cleanup_fails_in_a_hook_and_against_a_base() {
    let project = cleaned();
    project.replace("test_a.py", CLEANUP, "");
    project.run("check").exits(0);
    project.run("check --staged").exits(0);
    project.git(&["add", "--all"]);
    for arguments in ["--tracked", "--staged", "--base HEAD", "--tracked --base HEAD test_a.py"] {
        assert_eq!(worse(&project, arguments), ["test_a.py:3 cleaned"], "{arguments}");
        let allowed = project.run(&format!("check {arguments} --allow-growth")).exits(0);
        assert_eq!(allowed.stdout.matches("was `cleaned`, and is `leaks` now").count(), 1);
    }
    project.run("check --tracked").says("was `cleaned` at HEAD").says("restore its cleanup");
    project.commit();
    project.run("check --tracked").exits(0);
    assert_eq!(worse(&project, "--tracked --base HEAD~"), ["test_a.py:3 cleaned"]);
}

#[test]
fn test_data_that_is_now_created_is_worse() {
    let project =
        Project::in_git().with("a.js", format!("{IMPORTS}const at = '/tmp/a';\n")).adopted();
    project.append("a.js", "fs.mkdirSync(at);\n");
    assert_eq!(worse(&project, "--tracked"), ["a.js:4 not-created"]);
}

#[test]
fn the_cause_may_be_in_another_file() {
    let kit = "import tempfile\ndef make():\n    return tempfile.mkdtemp()\n";
    let caller = format!(
        "import shutil\nfrom kit import make\ndef test_a(request):\n    d = make()\n{CLEANUP}"
    );
    let project =
        Project::in_git().with("kit.py", kit).with("test_a.py", caller).with(CONFIG, "").adopted();
    project.replace("test_a.py", CLEANUP, "");
    assert_eq!(worse(&project, "--tracked"), ["kit.py:3 cleaned"]);
    assert_eq!(worse(&project, "--base HEAD kit.py"), ["kit.py:3 cleaned"]);
}

#[test]
fn it_is_worse_wherever_it_moved() {
    let project = cleaned();
    project.write("test_a.py", file(&[python_test("test_b", "")]));
    project.write("test_c.py", file(&[python_test("test_a", "    print(request, d)\n")]));
    project.run("ratchet --update").exits(0);
    project.commit();
    assert_eq!(worse(&project, "--base HEAD~"), ["test_c.py:3 cleaned"]);

    // From end to end, this is a swap.
    project.write("test_c.py", file(&[python_test("test_c", "")]));
    project.run("ratchet --update").exits(0);
    assert_eq!(worse(&project, "--base HEAD~"), ["test_c.py:3 cleaned"]);
}

#[test]
fn equal_findings_are_told_apart() {
    let [leak, clean] =
        ["    e = tempfile.mkdtemp()\n", &format!("    d = tempfile.mkdtemp()\n{CLEANUP}")];
    let both =
        |first: &str, second: &str| file(&[format!("def test_a(request):\n{first}{second}")]);
    let project = Project::in_git().with("test_a.py", both(leak, clean)).adopted();
    project.write("test_a.py", both(clean, leak));
    project.run("check --tracked").exits(0);
    project.commit();
    project.write("test_a.py", both(leak, leak));
    assert_eq!(worse(&project, "--tracked"), ["test_a.py:3 cleaned"]);
}

#[test]
fn a_leak_that_was_one_or_is_accepted_is_not_worse() {
    let project = cleaned();
    project.append("test_a.py", "    assert d\n    shutil.rmtree(d)\n");
    project.commit();
    project.replace("test_a.py", "    assert d\n    shutil.rmtree(d)\n", "");
    project.run("check --tracked").exits(0);

    project.write(CONFIG, "allow = ['cleaned']\n");
    project.run("ratchet --update").exits(0);
    project.commit();
    project.replace("test_a.py", CLEANUP, "");
    assert_eq!(new_findings(&project, "--tracked"), ["test_a.py:3 raw-mint"]);
    project.run("ratchet --update --accept-new").exits(0);
    project.run("check --tracked").exits(0);
}

#[test]
fn an_allowed_mint_cannot_hide_behind_the_entry_of_a_deleted_test() {
    let project = cleaned().with(CONFIG, "allow = ['cleaned']\n");
    project.run("ratchet --update").exits(0);
    project.commit();
    project.write("test_a.py", file(&[python_test("test_a", "")]));
    assert_eq!(worse(&project, "--tracked"), ["test_a.py:3 cleaned"]);
}

#[test]
fn a_leak_cannot_come_back_on_a_spare_entry() {
    let project = cleaned().with(CONFIG, "stale = 'warn'\n");
    let leaking = project.read("test_a.py");
    project.write("test_a.py", file(&[python_test("test_a", CLEANUP)]));
    project.commit();
    project.write("test_a.py", leaking);
    project.run("check --tracked").exits(1).says("test_a.py:6").says("was not there at HEAD");
}

#[test]
fn a_merge_is_not_blamed_for_what_the_other_branch_did() {
    let project = cleaned();
    project.git(&["branch", "change"]);
    project.replace("test_a.py", CLEANUP, "");
    project.commit();
    project.git(&["switch", "--quiet", "change"]);
    project.git(&["merge", "--quiet", "--no-ff", "--no-commit", "main"]);
    project.run("check --staged").exits(0);
}

#[test]
fn a_hook_lets_the_first_commit_and_a_repair_through() {
    let project = Project::in_git().with("a.py", PYTHON);
    project.run("init").exits(0);
    project.git(&["add", "--all"]);
    project.run("check --staged").exits(0);
    for (path, broken) in [(CONFIG, "rulez = []\n"), ("a.py", "tempfile.mkdtemp(\n")] {
        let whole = project.read(path);
        project.write(path, broken);
        project.commit();
        project.write(path, whole);
        project.run("check --tracked").exits(0);
    }
}

#[test]
fn a_partial_clone_is_told_how_to_fetch_the_old_files() {
    let origin = cleaned();
    origin.replace("test_a.py", CLEANUP, "");
    origin.commit();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let clone = Project::new();
    let source = origin.root.to_str().unwrap();
    clone.git(&["clone", "--quiet", "--no-local", "--filter=blob:none", source, "."]);
    let objects = || clone.git(&["count-objects", "--verbose"]);
    let before = objects();
    clone.append("test_a.py", "    tempfile.mkdtemp()\n");
    assert_eq!(new_findings(&clone, "--tracked"), ["test_a.py:6 raw-mint"]);
    clone.git(&["restore", "test_a.py"]);
    let said = clone.run("check --base HEAD~").exits(2).says("partial clone").stderr;
    assert_eq!(objects(), before);
    let advice = said.split('`').find_map(|quoted| quoted.strip_prefix("git ")).unwrap();
    clone.git(&Vec::from_iter(advice.split(' ')));
    assert_eq!(worse(&clone, "--base HEAD~"), ["test_a.py:3 cleaned"]);
}
