//! Dead runs go, and nothing else is lost.

use super::support::{
    Background, HOUR, NOBODY, Unprivileged, WAITS, backdate, died, dying, is_root, send, wait_until,
};
use crate::project::{Outcome, Project};
use rustix::process::Signal;
use std::fs;
use std::os::unix::fs::{PermissionsExt, chown, symlink};
use std::path::Path;

const MODULE_CACHE: &str =
    "mkdir -p mod/pkg@v1/sub && touch mod/pkg@v1/sub/a.go && chmod -R a-w mod";

/// Through a sweep and a run, and however old it is.
#[track_caller]
fn assert_survives(project: &Project, folder: &Path) {
    backdate(folder, 1000 * HOUR);
    project.run("sweep").exits(0).says("Removed nothing");
    project.run_script("", "true").exits(0);
    assert_eq!(fs::read_to_string(folder.join("tmp/file")).unwrap(), "evidence\n");
}

/// A process that is ending, or another test's fork, can hold a run for a moment.
#[track_caller]
fn assert_swept(project: &Project, folder: &Path) {
    wait_until("a sweep removes the folder", || {
        project.run("sweep").status == 0 && !folder.exists()
    });
}

#[test]
fn a_dry_run_names_a_dead_run_and_a_sweep_removes_it() {
    let project = Project::new();
    let dead = project.dead_run();
    wait_until("it is named", || {
        project.run("sweep --dry-run").stdout.contains("Would remove 1 run folder (4 inodes)")
    });
    project.run("sweep --dry-run").exits(0).says(&format!("would remove {}", dead.display()));
    assert!(dead.join("tmp/file").exists());
    project.run("sweep").exits(0).says(&format!("removed {}", dead.display()));
    assert!(project.in_temp_root().is_empty());
}

#[test]
fn a_dead_runs_read_only_module_cache_is_swept_by_sweep_and_by_the_next_run() {
    let user = Unprivileged::new(Project::new());
    for sweeping in ["sweep", "run -- true"] {
        let dead = died(&mut user.script("", &dying(MODULE_CACHE)));
        assert!(dead.join("tmp/mod/pkg@v1/sub/a.go").exists());
        wait_until("it is swept", || {
            user.run(sweeping).exits(0).omits("cannot").status == 0 && !dead.exists()
        });
    }
}

#[test]
fn a_kept_folder_goes_after_three_days() {
    let project = Project::new();
    project.run_script("", "exit 1").exits(1);
    let kept = project.temp_root.join(&project.in_temp_root()[0]);
    backdate(&kept, 71 * HOUR);
    project.run("sweep").exits(0).says("Removed nothing");
    backdate(&kept, 73 * HOUR);
    assert_swept(&project, &kept);
}

#[test]
fn what_cannot_be_removed_is_listed_with_exit_1_and_taken_up_later() {
    let user = Unprivileged::new(Project::new());
    let dead = died(&mut user.script("", &dying("touch file")));
    user.shell(r#"chmod 500 "$TMPDIR""#);
    wait_until("the sweep fails", || user.run("sweep").status == 1);
    user.run("sweep")
        .exits(1)
        .says(&format!("cannot remove {}: Permission denied", dead.display()));
    user.shell(r#"chmod 700 "$TMPDIR""#);
    user.run("sweep").exits(0).says("Removed 1 run folder");
}

#[test]
#[cfg(target_os = "linux")]
fn a_root_that_cannot_be_listed_does_not_stop_the_command() {
    let user = Unprivileged::new(Project::new());
    user.shell(r#"chmod 300 "$TMPDIR""#);
    Outcome::of(&mut user.script("", "echo it ran"))
        .exits(0)
        .says("warning: cannot sweep")
        .says("it ran");
    user.run("sweep").exits(2).says("cannot list");
    user.shell(r#"chmod 700 "$TMPDIR""#);
    assert!(user.project.in_temp_root().is_empty());
}

#[test]
#[ignore = "only root can plant another user's folder"]
fn as_root_a_dead_run_that_cannot_be_removed_does_not_stop_the_command() {
    assert!(is_root());
    let user = Unprivileged::new(Project::new());
    let dead = died(&mut user.script("", &dying("touch own")));
    fs::create_dir(dead.join("tmp/roots")).unwrap();
    fs::write(dead.join("tmp/roots/file"), "").unwrap();
    wait_until("the sweep fails", || user.run("sweep").status == 1);
    let outcome = Outcome::of(&mut user.script("", "echo it ran")).exits(0).says("it ran");
    outcome.says(&format!("warning: cannot sweep {}: tmp/roots", dead.display()));
    assert!(dead.join("tmp/roots/file").exists() && !dead.join("tmp/own").exists());
}

#[test]
fn the_target_of_a_symlink_is_neither_removed_nor_made_writable() {
    let user = Unprivileged::new(Project::new().with("precious/file", "intact"));
    user.shell("chmod 500 precious");
    let links =
        r#"mkdir in && ln -s "$OLDPWD/precious" "$OLDPWD/precious/file" in && ln -s "$OLDPWD" top"#;
    let dead = died(&mut user.script("", &dying(links)));
    assert!(dead.join("tmp/in/precious/file").exists());
    wait_until("it is swept", || user.run("sweep").status == 0 && !dead.exists());
    Outcome::of(&mut user.script("", &format!(r#"cd "$TMPDIR" && {links}"#))).exits(1);
    assert!(user.project.in_temp_root().is_empty());
    assert_eq!(user.project.read("precious/file"), "intact");
    assert_eq!(
        user.project.path("precious").metadata().unwrap().permissions().mode() & 0o777,
        0o500
    );
}

#[test]
fn a_link_to_a_run_folder_is_not_followed() {
    let project = Project::new();
    let (dead, saved) = (project.dead_run(), project.path("saved"));
    fs::rename(&dead, &saved).unwrap();
    symlink(&saved, &dead).unwrap();
    assert_survives(&project, &saved);
    assert!(dead.is_symlink());
}

#[test]
fn a_look_alike_name_stays_though_it_has_a_marker() {
    let project = Project::new();
    let mut folder = project.dead_run();
    let name = folder.file_name().unwrap().to_str().unwrap().to_owned();
    let marker = fs::read_to_string(folder.join(".tmplint-run")).unwrap();
    for alike in [
        &format!("{name}.bak"),
        &format!("my-{name}"),
        "tmplint-notes123",
        "tmplint-0123456",
        "tmplint-",
    ] {
        let renamed = project.temp_root.join(alike);
        fs::rename(&folder, &renamed).unwrap();
        folder = renamed;
        fs::write(folder.join(".tmplint-run"), marker.replace(&name, alike)).unwrap();
        assert_survives(&project, &folder);
    }
}

#[test]
fn a_folder_with_a_damaged_marker_or_none_stays() {
    let project = Project::new();
    let dead = project.dead_run();
    let marker = dead.join(".tmplint-run");
    let whole = fs::read_to_string(&marker).unwrap();
    let of_another = whole.replace(dead.file_name().unwrap().to_str().unwrap(), "tmplint-00000000");
    for damaged in [
        "",
        &whole[..whole.len() - 2],
        &format!("{whole}more"),
        &whole.replace("v1", "v2"),
        &of_another,
    ] {
        fs::write(&marker, damaged).unwrap();
        assert_survives(&project, &dead);
    }
    project.run("sweep").says(&format!("kept {}: its marker is damaged", dead.display()));
    fs::remove_file(&marker).unwrap();
    assert_survives(&project, &dead);
    project.write("marker", &whole);
    symlink(project.path("marker"), &marker).unwrap();
    assert_survives(&project, &dead);
    fs::rename(project.path("marker"), &marker).unwrap();
    assert_swept(&project, &dead);
}

#[test]
#[ignore = "only root can plant another user's folder"]
fn as_root_another_users_folder_stays_even_when_root_sweeps() {
    assert!(is_root());
    let project = Project::new();
    let dead = project.dead_run();
    chown(&dead, Some(NOBODY), None).unwrap();
    assert_survives(&project, &dead);
    chown(&dead, Some(0), None).unwrap();
    assert_swept(&project, &dead);
}

#[test]
fn a_live_run_stays() {
    let project = Project::new();
    let run = Background::start(
        &mut project.script("", &format!(r#"echo evidence > "$TMPDIR/file"; {WAITS}"#)),
    );
    assert_survives(&project, &run.run_folder());
    run.finish().exits(1);
    assert!(project.in_temp_root().is_empty());
}

#[test]
fn a_run_whose_tmplint_was_killed_stays_by_the_lock_until_its_command_ends() {
    let project = Project::new();
    let script =
        r#"echo evidence > "$TMPDIR/file"; exec env -i sh -c 'echo "$0"; read -r _' "$TMPDIR""#;
    let mut run = Background::start(&mut project.script("", script));
    let folder = run.run_folder();
    send(&run.child, Signal::KILL);
    run.child.wait().unwrap();
    assert_survives(&project, &folder);
    project.run("sweep").says("holds its lock");
    run.finish();
    assert_swept(&project, &folder);
}

#[test]
fn a_process_without_the_lock_keeps_a_folder_that_it_uses() {
    let project = Project::new();
    let uses = [
        r#"cd "$0" && echo ready && read -r _"#,
        r#"exec 3<"$0/file" && echo ready && read -r _"#,
        r#"TMPDIR=$0 exec sh -c 'echo ready; read -r _'"#,
        r#"ln -s "$0" link && TMPDIR=$PWD/link exec sh -c 'echo ready; read -r _'"#,
    ];
    for script in uses {
        let dead = project.dead_run();
        let user =
            Background::start(project.program("sh").args(["-c", script]).arg(dead.join("tmp")));
        assert_survives(&project, &dead);
        project.run("sweep").says("a process still uses it");
        user.finish();
        assert_swept(&project, &dead);
    }
}

#[test]
fn twenty_runs_and_sweeps_at_once_do_not_harm_each_other() {
    let project = Project::new();
    let template = project.dead_run();
    let (name, marker) =
        (template.file_name().unwrap().to_str().unwrap(), template.join(".tmplint-run"));
    for copy in (0..100).map(|number| format!("tmplint-{number:08}")) {
        let folder = project.temp_root.join(&copy);
        fs::create_dir_all(folder.join("tmp/a/b")).unwrap();
        fs::write(
            folder.join(".tmplint-run"),
            fs::read_to_string(&marker).unwrap().replace(name, &copy),
        )
        .unwrap();
    }
    let run = |number: i32| {
        let script = format!(
            r#"echo {number} > "$TMPDIR/own"; echo "$TMPDIR"; read -r _; cat "$TMPDIR/own" >&2"#
        );
        let script = format!("{script} && exit {}", number % 2 * 7);
        Background::start(&mut project.script("--allow-leftovers", &script))
    };
    let sweep = || _ = project.run("sweep").exits(0);
    // Twenty sweeps meet the runs as they start, and twenty more as they end.
    let runs: Vec<_> = std::thread::scope(|scope| {
        let starting: Vec<_> =
            (0..20).map(|number| (scope.spawn(sweep), scope.spawn(move || run(number)))).collect();
        starting.into_iter().map(|(_, run)| run.join().unwrap()).collect()
    });
    let mut failed: Vec<_> = runs.iter().skip(1).step_by(2).map(Background::run_folder).collect();
    std::thread::scope(|scope| {
        for (number, run) in (0..).zip(runs) {
            scope.spawn(sweep);
            scope.spawn(move || {
                let outcome = run.finish().exits(number % 2 * 7).omits("cannot");
                assert!(outcome.stderr.lines().any(|line| line == number.to_string()), "{outcome}");
            });
        }
    });
    sweep();
    failed.sort();
    assert_eq!(
        project.in_temp_root().iter().map(|name| project.temp_root.join(name)).collect::<Vec<_>>(),
        failed
    );
    assert!(failed.iter().all(|folder| folder.join("tmp/own").exists()));
}
