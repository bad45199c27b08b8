//! `fix --literals --unsafe`.

use crate::project::Project;

#[test]
fn it_needs_unsafe() {
    Project::new().run("fix --literals").exits(2).says("--unsafe");
}

#[test]
fn every_string_that_may_have_to_match_moves_along() {
    for (path, source) in [
        (
            "test_a.py",
            "def test_a():\n    assert show('@/a.txt', f'@/job-{n}') == 'in:@/a.txt\\n@/job-1'\n    \
             assert re.search(r'^@/a\\.txt', '/home/tmp/a.txt')  # not /tmp/a.txt\n",
        ),
        (
            "a.test.js",
            "expect(url(`@/a/${b}`)).toBe('file://@/a/b');\nexpect(x).toMatch(/^\\@\\/a/);\n",
        ),
        ("tests/a.rs", "#[test]\nfn a() { assert_eq!(name(\"@/a\"), format!(\"@/{}\", 1)); }\n"),
    ] {
        let project = Project::new().with(path, source.replace('@', "/tmp"));
        project
            .run("fix --literals --unsafe")
            .exits(0)
            .says("; 0 left.")
            .says("run your formatter");
        assert_eq!(project.read(path), source.replace('@', "/nonexistent"));
        assert_eq!(project.findings(), [""; 0]);
    }
}

#[test]
fn a_root_and_a_path_that_must_exist_stay() {
    for (code, reason) in [
        ("run(cwd='/tmp')", "the root itself"),
        ("run(cwd='/tmp/')", "the root itself"),
        ("p = '/tmp/a'; make(p); open(p).read()", "on the disk"),
        ("subprocess.run(['ls'], cwd='/tmp/a')", "on the disk"),
        ("run('echo a > /tmp/a')", "on the disk"),
        ("os.mkdir('/tmp/a'); use('/tmp/a/b')", "on the disk"),
        ("assert place('/tmp', 'a') == '/tmp/a'", "also names the root"),
        (
            "use('/tmp/a')  # tmplint: allow(tmp-literal) -- the default\n\n    use('/tmp/a')",
            "suppressed",
        ),
    ] {
        let source = format!("import os, subprocess\ndef test_a():\n    {code}\n");
        let project = Project::new().with("test_a.py", &source);
        project.run("fix --literals --unsafe").exits(0).says("Moved 0").says(reason);
        assert_eq!(project.read("test_a.py"), source);
    }
}

#[test]
fn shipped_code_and_what_a_snapshot_holds_stay() {
    let source = "show('/tmp/a');\n";
    let project = Project::new().with("app.js", source).with("a.test.js", source);
    project.write("__snapshots__/a.test.js.snap", "exports[`a`] = `/tmp/a`;\n");
    project
        .run("fix --literals --unsafe")
        .says("a snapshot")
        .says("Moved 0 literals in 0 files; 1 left.");
}
