//! The run's folder, the command's surroundings, and the exit status.

use super::support::{Unprivileged, leftovers, names_in};
use crate::project::{Outcome, Project, text};
use serde_json::json;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

#[test]
fn a_passing_run_leaves_nothing_and_says_nothing() {
    let project = Project::new();
    let (outcome, report) =
        project.reported("", r#"mkdir "$TMPDIR/a" && rmdir "$TMPDIR/a" && echo out"#);
    let outcome = outcome.exits(0).omits("tmplint:");
    assert_eq!(outcome.stdout, "out\n");
    assert!(project.in_temp_root().is_empty());
    let nothing = json!({
        "version": 1, "exit_code": 0, "kept": null, "leftovers": [], "caches": [], "escaped": [], "pollution": []
    });
    assert_eq!(report, nothing);
}

#[test]
fn the_command_gets_one_empty_private_folder_by_all_three_names() {
    let project = Project::new();
    let script = r#"echo "$TMPDIR"; echo "$TMP"; echo "$TEMP"; ls -A "$TMPDIR""#;
    let outcome = project.run_script("--keep always", script).exits(0);
    let [name] = &project.in_temp_root()[..] else { panic!("{outcome}") };
    let folder = project.temp_root.join(name);
    assert_eq!(outcome.stdout, format!("{}/tmp\n", folder.display()).repeat(3));
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    // What a socket's path has to spare on macOS.
    assert!(format!("/{name}/tmp").len() <= 23);
}

#[test]
fn home_is_replaced_only_on_request_and_its_content_is_no_leak() {
    let project = Project::new();
    let run = |options, script| {
        Outcome::of(
            project
                .script(options, script)
                .env("HOME", &project.root)
                .env("XDG_CACHE_HOME", &project.root),
        )
    };
    assert_eq!(run("", r#"echo "$HOME""#).stdout.trim_end(), project.root.to_str().unwrap());
    let outcome =
        run("--home", r#"touch "$HOME/.history" && echo "$HOME$XDG_CACHE_HOME""#).exits(0);
    assert!(
        Path::new(&outcome.stdout).starts_with(&project.temp_root)
            && outcome.stdout.ends_with("/home\n")
    );
    assert!(project.in_temp_root().is_empty() && names_in(&project.root).is_empty());
}

#[test]
fn leftovers_are_counted_and_removed_and_fail_a_passing_command() {
    let project = Project::new();
    let script = r#"cd "$TMPDIR"; mkdir -p job-k3j9x2/a job-Qw81zT; printf 12345 > job-k3j9x2/a/f; ln -s / link"#;
    let (outcome, report) = project.reported("", script);
    assert_eq!(
        outcome.exits(1).says("left 3 entries").says("job-*").says("--allow-leftovers").stdout,
        ""
    );
    assert_eq!(
        report["leftovers"][0],
        json!({ "pattern": "job-*", "count": 2, "bytes": 5, "inodes": 4, "sites": [] })
    );
    assert_eq!((&report["exit_code"], &report["kept"]), (&json!(0), &json!(null)));
    project.run_script("--allow-leftovers", script).exits(0).says("left 3 entries").omits("help");
    assert!(project.in_temp_root().is_empty());
}

#[test]
fn tool_caches_are_listed_apart_and_are_not_leaks() {
    let project = Project::new();
    let (outcome, report) =
        project.reported("", r#"cd "$TMPDIR"; mkdir node-compile-cache pytest-of-me tsx-1000"#);
    outcome.exits(0).says("not leaks: node-compile-cache, pytest-of-me, tsx-1000");
    assert!(leftovers(&report).is_empty());
    project.run_script("", r#"mkdir "$TMPDIR/tsx-k3j9x2""#).exits(1);
}

#[test]
fn a_failing_run_is_kept_and_named_and_survives_the_next_run() {
    let project = Project::new();
    let (outcome, report) = project.reported("", r#"echo why > "$TMPDIR/evidence"; exit 42"#);
    let kept = text(&report["kept"]);
    assert!(outcome.exits(42).stderr.contains(&format!("kept for three days: {kept}\n")));
    assert_eq!(report["exit_code"], 42);
    project.run_script("", "true").exits(0);
    project.run("sweep").exits(0).says("kept less than three days ago");
    assert_eq!(fs::read_to_string(Path::new(kept).join("tmp/evidence")).unwrap(), "why\n");
}

#[test]
fn keep_decides_whatever_the_outcome() {
    let project = Project::new();
    project.run_script("--keep never", r#"touch "$TMPDIR/a"; exit 3"#).exits(3).omits("kept");
    assert!(project.in_temp_root().is_empty());
    project.run_script("--keep always", r#"touch "$TMPDIR/a""#).exits(1).says("kept");
    assert_eq!(project.in_temp_root().len(), 1);
}

#[test]
fn stdin_and_arguments_reach_the_command() {
    let project = Project::new().with("input", "from stdin\n");
    let mut command = project.script("", r#"cat; printf '[%s]' "$@"; echo own words >&2"#);
    command
        .args(["sh", "--keep", "a b", "", "--"])
        .stdin(fs::File::open(project.path("input")).unwrap());
    let outcome = Outcome::of(&mut command).exits(0).says("own words");
    assert_eq!(outcome.stdout, "from stdin\n[--keep][a b][][--]");
}

#[test]
fn a_command_that_cannot_start_has_a_shells_status_and_leaves_no_folder() {
    let project = Project::new().with("plain", "");
    project.run("run -- no-such-command").exits(127).says("cannot run no-such-command");
    project.run("run -- ./plain").exits(126);
    assert!(project.in_temp_root().is_empty());
}

#[test]
fn a_closed_folder_on_path_does_not_hide_that_a_command_is_missing() {
    let user = Unprivileged::new(Project::new());
    user.shell("mkdir -m 0 closed");
    Outcome::of(user.script("", "true").env("PATH", user.project.path("closed")))
        .exits(127)
        .says("sh: not found");
}

#[test]
fn bad_settings_stop_the_run_before_the_command() {
    let project = Project::new();
    let missing = project.temp_root.join("missing");
    Outcome::of(project.script("", "touch ran").env("TMPDIR", missing))
        .exits(2)
        .says("point TMPDIR at");
    project.write("tmplint.toml", "[run]\nreap = { path = [] }\n");
    project.run_script("", "touch ran").exits(2).says("`paths`");
    assert!(!project.path("ran").exists());
}

#[test]
fn a_report_that_cannot_be_written_fails_only_a_passing_run() {
    let project = Project::new().with("file", "");
    project.run_script("--report file/report.json", "true").exits(2).says("cannot write");
    project.run_script("--report file/report.json", "exit 7").exits(7).says("cannot write");
}

#[test]
fn a_long_root_gets_a_warning_about_sockets() {
    let project = Project::new();
    let long = project.temp_root.join("x".repeat(80));
    fs::create_dir(&long).unwrap();
    Outcome::of(project.script("", "true").env("TMPDIR", long)).exits(0).says("Unix socket");
}

#[test]
fn read_only_and_closed_folders_are_removed_and_no_file_has_its_mode_changed() {
    let user = Unprivileged::new(Project::new().with("shared", "content"));
    user.shell("chmod 400 shared");
    let script = r#"set -e; mkdir -p "$TMPDIR/m/a/b"; ln shared "$TMPDIR/m/a/b"; cd "$TMPDIR"
        chmod 0 m/a/b; chmod 500 m/a m . .."#;
    Outcome::of(&mut user.script("--allow-leftovers", script)).exits(0).omits("cannot");
    assert!(user.project.in_temp_root().is_empty());
    assert_eq!(user.project.path("shared").metadata().unwrap().permissions().mode() & 0o777, 0o400);
}

#[test]
fn a_tree_deeper_than_the_limit_on_descriptors_is_removed() {
    let project = Project::new();
    let script = format!(r#"cd "$TMPDIR" && mkdir -p {}"#, "d/".repeat(400));
    let mut limited = project.program("sh");
    limited.args(["-c", r#"ulimit -n 100; exec "$0" run --allow-leftovers -- sh -c "$1""#]);
    Outcome::of(limited.args([crate::project::TMPLINT, &script])).exits(0).omits("cannot");
    assert!(project.in_temp_root().is_empty());
}

#[test]
fn a_command_may_remove_its_temp_root_but_a_link_in_its_place_is_not_followed() {
    let project = Project::new().with("precious/file", "intact");
    project.run_script("", r#"rmdir "$TMPDIR""#).exits(0);
    project
        .run_script("", r#"rmdir "$TMPDIR"; ln -s "$PWD/precious" "$TMPDIR""#)
        .exits(1)
        .says("cannot count");
    assert!(project.in_temp_root().is_empty());
    let swap = r#"run=${TMPDIR%/*}; mv "$run" moved; ln -s "$PWD/precious" "$run""#;
    project.run_script("", swap).exits(0).says("moved or replaced");
    assert_eq!(project.read("precious/file"), "intact");
}

#[test]
fn a_leftovers_name_stays_text() {
    let script = r#"cd "$TMPDIR"; touch "$(printf 'a\n::error::b\033[2J')" '##[error]c'"#;
    let outcome = Project::new().run_script("", script).exits(1).says(r"a\n::error::b");
    outcome.omits("\n::").omits("\x1b").omits("##[");
}

#[test]
fn what_lies_in_a_temp_root_that_the_command_closed_is_counted() {
    let user = Unprivileged::new(Project::new());
    Outcome::of(&mut user.script("", r#"chmod 0 "$TMPDIR" "${TMPDIR%/*}""#))
        .exits(0)
        .omits("cannot");
    Outcome::of(&mut user.script("", r#"touch "$TMPDIR/left"; chmod 0 "$TMPDIR""#))
        .exits(1)
        .says("left 1 entry");
    assert!(user.project.in_temp_root().is_empty());
}

#[test]
fn a_folder_that_the_command_removed_is_not_called_kept() {
    let (outcome, report) = Project::new().reported("", r#"rm -r "${TMPDIR%/*}"; exit 3"#);
    outcome.exits(3).omits("kept").omits("cannot");
    assert_eq!(report["kept"], json!(null));
}

#[test]
#[cfg(not(target_env = "musl"))]
fn a_script_without_an_interpreter_line_runs_as_under_a_shell() {
    let project = Project::new();
    project.run_script("", "echo 'exit 7' > suite; chmod +x suite").exits(0);
    project.run("run -- ./suite").exits(7);
}

#[test]
fn the_commands_temp_root_keeps_the_symlinks_that_make_it_short() {
    let project = Project::new();
    let (long, short) = (project.temp_root.join("x".repeat(80)), project.root.with_file_name("s"));
    fs::create_dir_all(long.join("T")).unwrap();
    std::os::unix::fs::symlink(&long, &short).unwrap();
    // On macOS the link is a parent, and the variable ends in a slash.
    for (spelled, root) in [(short.clone(), short.clone()), (short.join("T/"), short.join("T"))] {
        let mut command = project.script("--home", r#"echo "$TMPDIR"; echo "$HOME""#);
        let outcome = Outcome::of(command.env("TMPDIR", spelled)).exits(0);
        let start = format!("{}/tmplint-", root.display());
        assert_eq!(outcome.stdout.lines().filter(|line| line.starts_with(&start)).count(), 2);
    }
    assert_eq!(names_in(&long), ["T"]);
}

#[test]
fn a_relative_temp_root_reaches_the_command_as_an_absolute_path() {
    let project = Project::new();
    let mut command = project.script("", r#"cd / && test -d "$TMPDIR""#);
    Outcome::of(command.env("TMPDIR", "../t")).exits(0);
}
