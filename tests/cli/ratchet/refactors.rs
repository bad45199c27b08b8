//! Changes that add no mint pass, and their look-alikes that add one do not.

use super::*;

/// Each file starts at a line `== path`. In it, `MINT(x)` is a mint with the prefix `x-`.
fn lay_out(project: &Project, files: &str) {
    for file in files.split("== ").skip(1) {
        let (path, text) = file.split_once('\n').unwrap();
        let (imports, mint): (_, fn(&str) -> String) = match path.rsplit('.').next() {
            Some("py") => ("import tempfile\n", |it| format!("tempfile.mkdtemp(prefix='{it}')")),
            Some("rs") => ("", |it| format!("tempfile::TempDir::with_prefix({it:?})?.keep()")),
            _ => (IMPORTS, mint),
        };
        let text = ["a", "b"].iter().fold(imports.to_owned() + text, |text, name| {
            text.replace(&format!("MINT({name})"), &mint(&format!("{name}-")))
        });
        project.write(path, text);
    }
}

/// Adopts `before`, and stages `after` in its place.
fn changed(before: &str, after: &str) -> Project {
    let project = Project::in_git().with(CONFIG, "");
    lay_out(&project, before);
    let project = project.adopted();
    project.git(&["rm", "--quiet", "--ignore-unmatch", "*.js", "*.py", "*.rs"]);
    lay_out(&project, after);
    project.git(&["add", "--all"]);
    project
}

#[track_caller]
fn assert_passes(before: &str, after: &str) {
    let project = changed(before, after);
    let held = entries(&project).len();
    for arguments in ["check", "check --staged", "check --tracked --base HEAD"] {
        project.run(arguments).exits(0);
    }
    for path in after.lines().filter_map(|line| line.strip_prefix("== ")) {
        project.run(&format!("check {path}")).exits(0);
    }
    project.commit();
    project.run("check").exits(0);
    project.run("ratchet --update").exits(0).says("Updated the baseline: 0 fixed");
    assert!(entries(&project).len() <= held);
    project.run("check --base HEAD~").exits(0).omits("compared with");
}

#[track_caller]
fn assert_new(before: &str, after: &str, place: &str) {
    let project = changed(before, after);
    let (expected, (path, _)) = ([format!("{place} raw-mint")], place.split_once(':').unwrap());
    for arguments in ["", "--staged", path] {
        assert_eq!(new_findings(&project, arguments), expected, "check {arguments}");
    }
    project.commit();
    assert_eq!(new_findings(&project, ""), expected, "committed");
    project.run("ratchet --update --accept-new").exits(0).says("1 added");
    project.run("check --base HEAD~").exits(1).says("gained an entry");
}

const ONE_TEST: &str = "== test_a.py\ndef test_a():\n    use(MINT(a))\n";
const TWO_TESTS: &str =
    "== a.test.js\nit('one', () => use(MINT(a)));\nit('two', () => use(MINT(a)));\n";

#[test]
fn a_function_or_a_fixture_is_extracted() {
    for after in [
        "== test_a.py\ndef _make():\n    return MINT(a)\ndef test_a():\n    use(_make())\n",
        "== test_a.py\nfrom kit import make\ndef test_a():\n    use(make('a-'))\n\
         == kit.py\ndef make(prefix):\n    return tempfile.mkdtemp(prefix=prefix)\n",
        "== test_a.py\ndef test_a(folder):\n    use(folder)\n\
         == conftest.py\nimport pytest\n@pytest.fixture\ndef folder():\n    return MINT(a)\n",
    ] {
        assert_passes(ONE_TEST, after);
    }
    assert_passes(
        "== tests/a.rs\n#[test]\nfn one() { run(MINT(a)); }\n",
        "== tests/a.rs\nimpl Bed { fn new() -> Self { Self(MINT(a)) } }\n#[test]\nfn one() { run(Bed::new()); }\n",
    );
}

#[test]
fn equal_mints_are_merged_into_one() {
    let into_a_hook = "== a.test.js\nlet dir;\nbeforeEach(() => { dir = MINT(a); });\n\
        it('one', () => use(dir));\nit('two', () => use(dir));\n";
    assert_passes(TWO_TESTS, into_a_hook);
    assert_passes(
        "== test_a.py\nclass T:\n    def test_a(self): use(MINT(a))\n    def test_b(self): use(MINT(a))\n",
        "== test_a.py\nclass T:\n    def setUp(self): self.d = MINT(a)\n    def test_a(self): use(self.d)\n    def test_b(self): use(self.d)\n",
    );
    let project = changed(TWO_TESTS, into_a_hook).with(CONFIG, "[floor]\nbaseline = 2\n");
    project.run("check").exits(0).says("1 spare entry");
    project.run("ratchet --update").exits(0).says("0 fixed, 1 moved, 1 merged, 1 left");
    project.run("check").exits(0).omits("spare");
}

#[test]
fn a_leaky_call_stands_for_the_mint_that_it_replaced_and_for_no_other() {
    let project = Project::in_git();
    lay_out(&project, TWO_TESTS);
    let project = project.adopted();
    let calls = TWO_TESTS.replace("use(MINT(a))", "{ console.log(make()); }");
    lay_out(&project, &format!("{calls}function make() {{ return MINT(a); }}\n"));
    project.run("check --tracked").exits(0).says("3 grandfathered").omits("spare");
    project.run("ratchet --update").exits(0).says("0 fixed, 3 moved, 3 left");
    project.commit();
    project.run("check --base HEAD~").exits(0);
    project.write("a.test.js", project.read("a.test.js").replace("make()", "scratch()"));
    project.run("check --tracked").exits(0);
    project.append("a.test.js", "it('three', () => { console.log(scratch()); });\n");
    assert_eq!(new_findings(&project, "--tracked"), ["a.test.js:7 leaky-call"]);
}

#[test]
fn code_is_wrapped() {
    assert_passes(
        "== a.test.js\nbeforeEach(() => use(MINT(a)));\n",
        "== a.test.js\ndescribe('all', () => {\nbeforeEach(() => use(MINT(a)));\n});\n",
    );
    assert_passes("== a.py\nuse(MINT(a))\n", "== a.py\ndef main():\n    use(MINT(a))\nmain()\n");
    assert_passes(
        ONE_TEST,
        "== test_a.py\nclass TestAll:\n  def test_a(self):\n    use(MINT(a))\n",
    );
}

#[test]
fn a_file_is_renamed_with_its_tests() {
    assert_passes(TWO_TESTS, &TWO_TESTS.replace("a.test", "lib/b.test").replace("'one'", "'uno'"));
}

#[test]
fn a_test_is_renamed_while_a_namesake_stays() {
    let suites = "== a.test.js\ndescribe('x', () => it('works', () => use(MINT(a))));\n\
        describe('y', () => it('works', () => {}));\n";
    assert_passes(suites, &suites.replacen("works", "writes", 1));
}

#[test]
fn a_prefix_is_added_or_changed() {
    assert_passes(&ONE_TEST.replace("MINT(a)", "tempfile.mkdtemp()"), ONE_TEST);
    assert_passes(TWO_TESTS, &TWO_TESTS.replace("MINT(a)", "MINT(b)"));
}

#[test]
fn a_baseline_that_release_1_made_from_latin_1_still_holds() {
    let entries =
        "a.js raw-mint \"écrit\" \"mkdtemp /tmp/café-*\"\na.js tmp-literal \"\" \"/tmp/é\"\n";
    let source =
        b"it('\xe9crit', () => require('fs').mkdtempSync('/tmp/caf\xe9-'));\nuse('/tmp/\xe9');\n";
    let project = Project::new().with("a.js", source).with(BASELINE, [HEADER, entries].concat());
    project.run("check").exits(0).says("0 new findings, 2 grandfathered.");
}

#[test]
fn refactors_in_several_commits_are_followed_one_by_one() {
    let project = changed(ONE_TEST, &ONE_TEST.replace("def test_a", "def test_b"));
    project.run("ratchet --update").exits(0);
    project.commit();
    project.replace("test_a.py", "'a-'", "'b-'");
    project.run("ratchet --update").exits(0);
    project.run("check --base HEAD~").exits(0);
    project.commit();
    project.run("check --base HEAD~2").exits(0);
}

#[test]
fn a_copy_is_new() {
    let extracted = "def test_b():\n    use(make())\ndef make():\n    return MINT(a)\n";
    assert_new(ONE_TEST, &format!("{ONE_TEST}    make()\n{extracted}"), "test_a.py:8");
    assert_new(ONE_TEST, &(ONE_TEST.to_owned() + &ONE_TEST.replacen("_a", "_b", 1)), "test_b.py:3");
}

#[test]
fn a_swap_is_new() {
    let fixed = ONE_TEST.replace("MINT(a)", "scratch()");
    assert_new(ONE_TEST, &format!("{fixed}def test_b():\n    use(MINT(a))\n"), "test_a.py:5");
    let through_a_function = "def test_b():\n    make()\ndef make():\n    use(MINT(a))\n";
    assert_new(ONE_TEST, &format!("{fixed}{through_a_function}"), "test_a.py:7");
    assert_new(
        "== a.js\ndescribe('x', () => it('one', () => use(MINT(a))));\ndescribe('y', () => {});\n",
        "== a.js\ndescribe('x', () => it('one', () => use()));\ndescribe('y', () => it('two', () => use(MINT(a))));\n",
        "a.js:5",
    );
    assert_new(
        "== a.py\nuse(MINT(a))\ndef other():\n    pass\n",
        "== a.py\nuse()\ndef other():\n    use(MINT(a))\n",
        "a.py:4",
    );
}

#[test]
fn an_unrelated_file_takes_no_spare_entry() {
    let old =
        "== old.py\ndef main():\n    d = MINT(a)\n    build(d, release=True)\n    upload(d)\n";
    let other = "== other.py\ndef main():\n    print('checking every last one of the mailboxes')\n";
    let leaky = format!("{other}    inbox = MINT(a)\n");
    assert_new(&[old, other].concat(), &leaky, "other.py:4");
    assert_new(old, &leaky, "other.py:4");
}
