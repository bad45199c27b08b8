//! `tmplint init`, with and without `--import`.

use super::*;

fn unadopted() -> Project {
    let project = Project::in_git()
        .with("test/a.test.js", tests(&[("one", "a-"), ("two", "b-"), ("three", "c-")]))
        .with("tools/test_cache.py", PYTHON)
        .with("tools/data.py", "HOME = \"/tmp/home\"\nassert HOME\n")
        .with("tools/clean.py", "");
    project.commit();
    project
}

#[test]
fn it_writes_a_sorted_baseline_and_floors_at_half() {
    let project = unadopted();
    project.run("check").exits(1).says("tmplint init");
    project
        .run("init")
        .exits(0)
        .says("5 findings grandfathered")
        .says("4  leaks ")
        .says("1  not-created")
        .omits("warning");
    assert!(project.read(BASELINE).starts_with(HEADER));
    assert!(entries(&project).is_sorted());
    assert_eq!(entries(&project)[3], r#"tools/data.py tmp-literal "" "/tmp/home""#);
    let config = project.read(CONFIG);
    assert!(config.starts_with('#'), "{config}");
    assert!(
        config.ends_with("[floor]\nfiles = { javascript = 0, python = 1 }\nbaseline = 2\n"),
        "{config}"
    );
    project.run("check").exits(0);
}

#[test]
fn it_overwrites_nothing() {
    let config = "exclude = [\"test\"] # ours\n";
    let project = unadopted().with(CONFIG, config);
    project.run("init").exits(0).says("2 findings grandfathered").says("[floor]");
    assert_eq!(project.read(CONFIG), config);
    project.write("new.py", PYTHON);
    changing_nothing(&project, "init").exits(2).says("tmplint.baseline already exists");
}

#[test]
fn it_warns_of_old_floors_and_untracked_files() {
    let project = unadopted().with(CONFIG, "[floor]\nbaseline = 50\n").with("scratch.py", PYTHON);
    project
        .run("init")
        .exits(0)
        .says("below `floor.baseline` = 50")
        .says("git does not track (scratch.py)");
}

#[test]
fn it_writes_nothing_when_it_sees_nothing() {
    let project = Project::in_git();
    changing_nothing(&project, "init").exits(3).says("Nothing was written");
    project.write("clean.py", "");
    project.run("init").exits(0);
    project.run("check").exits(0);
}

#[test]
fn it_points_out_vendored_folders() {
    let project = unadopted().with("lib/vendor/x/y.py", PYTHON);
    project.run("init").exits(0).says("lib/vendor/** (1 finding)");
    unadopted().run("init").exits(0).omits("[[helper]]").omits("vendored");
}

#[test]
fn it_lists_the_helpers_that_tests_call_as_tables_to_paste() {
    let kit = "import atexit, shutil, tempfile\n\
        def bare():\n    return tempfile.mkdtemp()\n\
        def tidy():\n    d = tempfile.mkdtemp()\n    atexit.register(shutil.rmtree, d)\n    return d\n\
        def lent():\n    return tempfile.mkdtemp()\n\
        def make_temp_dir():\n    return tempfile.mkdtemp()\n";
    let callers = "import shutil\nfrom kit import bare, tidy, lent\n\
        def test_a(): print(tidy(), tidy(), tidy(), bare(), bare())\n\
        def test_b():\n    d = lent()\n    try: print(d)\n    finally: shutil.rmtree(d)\n";
    for gate in ["all", "leaks"] {
        let project = Project::new().with("kit.py", kit).with("test_a.py", callers);
        let said =
            project.run(&format!("init --gate {gate}")).exits(0).omits("make_temp_dir").stdout;
        let tables = Vec::from_iter(said.split("\n\n").filter(|part| part.starts_with('#')));
        let expected = [
            "# `tidy` in kit.py has 3 callers in tests, and cleans up",
            "# `bare` in kit.py has 2 callers in tests, and does not clean up (leaking callers: 2)",
            "# `lent` in kit.py has 1 caller in tests, and leaves the cleanup to them",
        ];
        assert_eq!(Vec::from_iter(tables.iter().flat_map(|it| it.lines().next())), expected);
        project.append(CONFIG, &tables.join("\n"));
        project.run("ratchet --update --lower-floor").exits(0);
        assert_eq!(
            project.findings(),
            ["kit.py:11 raw-mint", "test_a.py:3 leaky-call", "test_a.py:3 leaky-call"]
        );
    }
}

#[test]
fn a_method_of_the_code_under_test_is_no_helper() {
    let store =
        "import tempfile\nclass Store:\n    def open(self):\n        return tempfile.mkdtemp()\n";
    let test = "from store import Store\ndef test_a():\n    print(Store().open())\n";
    for (path, is_listed) in [("store.py", false), ("tests/store.py", true)] {
        let project = Project::new().with(path, store).with("tests/test_a.py", test);
        let said = project.run("init").exits(0).stdout;
        assert_eq!(said.contains("`Store.open`"), is_listed, "{said}");
    }
}

#[test]
fn import_adopts_only_the_listed_files() {
    let list = "\u{feff}# old offenders\r\n\r\n./test/a.test.js\r\n  tools\\data.py  # since 2020\r\ntools/clean.py\r\ngone.py\r\n";
    let project = unadopted().with("list.txt", list);
    project
        .run("init --import list.txt")
        .exits(1)
        .says("tools/test_cache.py:4:5: raw-mint")
        .says("listed but clean: tools/clean.py")
        .says("listed but gone: gone.py")
        .says("Adopted 2 of the list's 4 files");
    assert_eq!(entries(&project).len(), 4);
    assert_eq!(new_findings(&project, ""), ["tools/test_cache.py:4 raw-mint"]);
    project.run("ratchet --update --accept-new").exits(0);
    project.run("check").exits(0);
}

#[test]
fn import_passes_when_the_list_missed_nothing() {
    let project = unadopted().with("list.txt", "test/a.test.js\ntools/\n");
    changing_nothing(&project, "init --import lisst.txt").exits(2).says("lisst.txt");
    project.run("init --import list.txt").exits(0).omits("missed");
    project.run("check").exits(0).says("5 grandfathered");
}
