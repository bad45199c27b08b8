//! Whatever happens during an update, the baseline is the old file or the new one.

use super::*;
use crate::project::TMPLINT;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

/// A baseline of many blocks, with one stale entry. Gives it as it is and as an update leaves it.
fn large() -> (Project, String, String) {
    let paths: String = (0..300).map(|number| format!("use(\"/tmp/file-{number}\");\n")).collect();
    let project = Project::new().with("a.js", paths).with(CONFIG, "");
    project.run("init").exits(0);
    project.replace("a.js", "/tmp/file-0", "fixed");
    let old = project.read(BASELINE);
    let new = old.replace("a.js tmp-literal \"\" \"/tmp/file-0\"\n", "");
    assert_ne!(old, new);
    (project, old, new)
}

fn files_in(project: &Project) -> usize {
    fs::read_dir(&project.root).unwrap().count()
}

#[test]
fn a_full_disk_leaves_the_old_file_and_nothing_else() {
    let (project, old, new) = large();
    let with_room = |blocks: &str| {
        let script = format!("ulimit -f {blocks} && exec \"$0\" ratchet --update");
        Outcome::of(project.program("sh").args(["-c", &script, TMPLINT]))
    };
    with_room("2").exits(2).says("cannot write").says("the file is as it was");
    assert_eq!((project.read(BASELINE), files_in(&project)), (old, 3));
    with_room("1000").exits(0);
    assert_eq!((project.read(BASELINE), files_in(&project)), (new, 3));
}

#[test]
fn a_kill_leaves_a_whole_file() {
    let (project, old, new) = large();
    for _ in 0..5 {
        project.write(BASELINE, &old);
        let before = files_in(&project);
        let mut update = project.command("ratchet --update").stdout(Stdio::null()).spawn().unwrap();
        // The kill comes at the first sign of writing.
        while update.try_wait().unwrap().is_none()
            && files_in(&project) == before
            && project.read(BASELINE) == old
        {}
        update.kill().unwrap();
        update.wait().unwrap();
        assert!([&old, &new].contains(&&project.read(BASELINE)));
        project.run("ratchet --update").exits(0);
        assert_eq!(project.read(BASELINE), new);
    }
}

#[test]
fn the_old_file_is_never_written_to() {
    let (project, old, new) = large();
    fs::hard_link(project.path(BASELINE), project.path("link")).unwrap();
    project.run("ratchet --update").exits(0);
    assert_eq!((project.read("link"), project.read(BASELINE)), (old, new));
}

#[test]
fn updates_at_once_take_turns() {
    let (project, _, new) = large();
    let updates: Vec<_> = (0..6)
        .map(|_| project.command("ratchet --update").stdout(Stdio::piped()).spawn().unwrap())
        .collect();
    let outcomes = updates
        .into_iter()
        .map(|update| Outcome::from(update.wait_with_output().unwrap()).exits(0));
    assert_eq!(outcomes.filter(|outcome| outcome.stdout.contains("1 fixed")).count(), 1);
    assert_eq!((project.read(BASELINE), files_in(&project)), (new, 3));
}

#[test]
fn a_link_and_a_mode_stay() {
    let (project, _, new) = large();
    fs::rename(project.path(BASELINE), project.path("real")).unwrap();
    std::os::unix::fs::symlink("real", project.path(BASELINE)).unwrap();
    fs::set_permissions(project.path("real"), fs::Permissions::from_mode(0o640)).unwrap();
    project.run("ratchet --update").exits(0);
    assert!(project.path(BASELINE).is_symlink());
    assert_eq!(project.read("real"), new);
    assert_eq!(project.path("real").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
