//! What a run adds to the git checkout, and `[run] reap`.

use super::support::names_in;
use crate::project::{Outcome, Project, text};
use serde_json::{Value, json};

fn project() -> Project {
    let reap = "[run]\nreap = { paths = ['out/**', '*.log', 'trees/*'], branches = ['test/*'] }\n";
    let project =
        Project::in_git().with("tmplint.toml", reap).with(".gitignore", "out/\n*.log\n.env\n");
    project.commit();
    project
}

/// Each as `KIND NAME`, with `reaped` or the reason why not.
fn described(report: &Value) -> Vec<String> {
    let describe = |new: &Value| {
        let fate =
            if new["reaped"] == true { Some("reaped") } else { new["kept_because"].as_str() };
        format!(
            "{} {}{}",
            text(&new["kind"]),
            text(&new["name"]),
            fate.map_or(String::new(), |fate| format!(": {fate}"))
        )
    };
    report["pollution"].as_array().unwrap().iter().map(describe).collect()
}

#[track_caller]
fn pollution(project: &Project, script: &str) -> Vec<String> {
    let (outcome, report) = project.reported("--allow-leftovers", &format!("set -e; {script}"));
    outcome.exits(0);
    described(&report)
}

#[test]
fn new_files_branches_and_worktrees_are_reported_and_change_no_status() {
    let project = Project::in_git().with(".gitignore", "*.log\n").with("old.log", "");
    project.commit();
    let script =
        "touch ignored.log old.log untracked; git branch extra; git worktree add -q --detach tree";
    let (outcome, report) = project.reported("", script);
    outcome.exits(0).says("file ignored.log").says("branch extra").says("worktree tree");
    assert_eq!(
        described(&report),
        ["worktree tree", "branch extra", "file ignored.log", "file untracked"]
    );
    assert_eq!(
        report["pollution"][2],
        json!({ "kind": "file", "name": "ignored.log", "reaped": false })
    );
    assert!(project.path("ignored.log").exists() && project.path("tree").exists());
}

#[test]
fn reap_removes_only_what_it_names_and_this_run_made() {
    let project = project().with("out/old", "old").with("old.log", "old");
    project.git(&["branch", "test/old"]);
    let script = "mkdir out/deep; touch out/deep/new new.log unnamed; echo more >> old.log; git branch my/test/new";
    let expected =
        ["branch my/test/new", "file new.log: reaped", "file out/deep/new: reaped", "file unnamed"];
    assert_eq!(pollution(&project, script), expected);
    assert_eq!(
        names_in(&project.root),
        [".git", ".gitignore", "old.log", "out", "tmplint.toml", "unnamed"]
    );
    assert_eq!(names_in(&project.path("out")), ["old"]);
    assert_eq!(
        project.git(&["branch", "--format=%(refname:short)"]),
        "main\nmy/test/new\ntest/old\n"
    );
}

#[test]
fn a_failing_run_reaps_nothing() {
    let project = project();
    let (outcome, report) = project.reported("", "touch new.log; git branch test/new; exit 1");
    outcome.exits(1);
    assert_eq!(described(&report), ["branch test/new", "file new.log"]);
    assert!(project.path("new.log").exists());
}

#[test]
fn a_reaped_branch_can_be_restored_from_what_is_printed() {
    let project = project();
    let outcome = project
        .run_script("", "git branch test/new $(git commit-tree -m work HEAD^{tree})")
        .exits(0);
    assert_eq!(project.git(&["branch", "--list", "test/*"]), "");
    let restore = outcome.stderr.split('`').find(|part| part.starts_with("git branch")).unwrap();
    Outcome::of(project.program("sh").args(["-c", restore])).exits(0);
    assert_eq!(project.git(&["log", "--format=%s", "test/new"]), "work\n");
}

#[test]
fn a_tracked_file_is_never_reaped() {
    let project = project().with("out/tracked", "");
    project.git(&["add", "--force", "out/tracked"]);
    project.commit();
    project.remove("out/tracked");
    let script =
        "touch out/tracked out/added; git add --force out/added; git rm -q --cached out/tracked";
    assert_eq!(pollution(&project, script), ["file out/added: git tracks it"]);
    assert_eq!(names_in(&project.path("out")), ["added", "tracked"]);
}

#[test]
fn what_the_run_only_renamed_stays() {
    let project = project();
    project.git(&["branch", "mine"]);
    project.write("notes", "mine");
    let script = "mv notes notes.log; git branch -m mine test/mine
        git branch -f test/mine $(git commit-tree -p test/mine -m more HEAD^{tree})";
    let expected = [
        "branch test/mine: it may be an older branch under a new name",
        "file notes.log: it is older than this run",
    ];
    assert_eq!(pollution(&project, script), expected);
    assert_eq!(project.read("notes.log"), "mine");
}

#[test]
fn a_new_link_is_reaped_and_its_target_is_not() {
    let project = project().with("precious/file", "intact");
    assert_eq!(
        pollution(&project, "mkdir out; ln -s ../precious out/link"),
        ["file out/link: reaped"]
    );
    assert_eq!(project.read("precious/file"), "intact");
    assert!(!project.path("out").exists());
}

#[test]
fn a_clean_worktree_goes_with_its_branch_and_one_with_changes_stays() {
    let project = project();
    project.git(&["config", "status.showUntrackedFiles", "no"]);
    let script =
        "for name in clean edited extra; do git worktree add -q -b test/$name trees/$name; done
        echo more >> trees/edited/.gitignore; touch trees/extra/file";
    let found = pollution(&project, script);
    let worktrees = ["clean: reaped", "edited: it has changes", "extra: it has changes"];
    assert_eq!(found[..3], worktrees.map(|fate| format!("worktree trees/{fate}")));
    assert_eq!(names_in(&project.path("trees")), ["edited", "extra"]);
    assert_eq!(
        project.git(&["branch", "--format=%(refname:short)"]),
        "main\ntest/edited\ntest/extra\n"
    );
}

#[test]
fn a_worktree_stays_if_it_holds_an_old_ignored_file_or_is_outside_the_project() {
    let project = project().with(".env", "mine");
    let script = "git worktree add -q --detach trees/a; mv .env trees/a; git worktree add -q -b test/b ../beside";
    let found = pollution(&project, script);
    assert!(found[0].ends_with("/beside: it is outside the project"), "{found:?}");
    assert_eq!(found[1], "worktree trees/a: it holds something older than this run");
    assert!(project.path("trees/a/.env").exists() && project.path("../beside/.git").exists());
}

#[test]
fn a_worktree_in_the_private_folder_or_already_gone_does_not_hold_its_branch() {
    let project = project();
    let script =
        r#"git worktree add -q -b test/a "$TMPDIR/a"; git worktree add -q -b test/b b; rm -r b"#;
    assert_eq!(
        pollution(&project, script)[2..],
        ["branch test/a: reaped", "branch test/b: reaped"]
    );
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_new_repository_is_reaped_only_if_all_of_it_is_new_and_it_is_no_worktree() {
    let project = project().with("out/mine/notes", "mine");
    let script = "git init -q out/new; git init -q out/mine
        git clone -q . ../clone; git -C ../clone worktree add -q --detach ../project/out/theirs";
    let expected =
        ["mine/: it is older than this run", "new/: reaped", "theirs/: it holds a worktree"];
    assert_eq!(pollution(&project, script), expected.map(|fate| format!("file out/{fate}")));
    assert_eq!(names_in(&project.path("out")), ["mine", "theirs"]);
}

#[test]
fn a_project_in_a_subfolder_reports_the_whole_checkout_and_reaps_only_its_own_part() {
    let project =
        Project::in_git().with("app/tmplint.toml", "[run]\nreap = { paths = ['*.log'] }\n");
    let mut command = project.script("--report ../../report.json", "touch in.log ../out.log");
    Outcome::of(command.current_dir(project.path("app"))).exits(0);
    let report = serde_json::from_str(&project.read("../report.json")).unwrap();
    assert_eq!(described(&report), ["file in.log: reaped", "file ../out.log"]);
    assert!(project.path("out.log").exists());
}

#[test]
fn nothing_is_reaped_from_a_temp_root_inside_the_checkout() {
    let project = project().with("out/root/old", "");
    let mut command =
        project.script("--keep always --allow-leftovers", r#"touch out/root/new "$TMPDIR/left""#);
    Outcome::of(command.env("TMPDIR", project.path("out/root"))).exits(0).omits("checkout");
    assert_eq!(names_in(&project.path("out/root")).len(), 3);
}

#[test]
fn many_new_files_of_one_folder_share_a_line() {
    let (outcome, report) =
        project().reported("", "mkdir -p build/a; cd build; touch 1 2 3 a/4 a/5 a/6");
    outcome.exits(0).says("- 6 files in build/\n");
    assert_eq!(described(&report).len(), 6);
}

#[test]
fn a_broken_checkout_is_a_warning() {
    let project = project().with(".git/index", "damaged");
    project
        .run_script("", "touch new.log")
        .exits(0)
        .says("changes to the checkout are not reported");
    assert!(project.path("new.log").exists());
}

#[test]
fn a_clean_worktree_does_not_take_an_ignored_one_with_changes_along() {
    let project = project();
    let script =
        "git worktree add -q -b test/outer trees/a; git worktree add -q -b inner trees/a/out/b
        echo unsaved > trees/a/out/b/work";
    let found = pollution(&project, script);
    assert_eq!(found[0], "worktree trees/a: it holds a worktree");
    assert_eq!(found[3], "branch test/outer: it is checked out");
    assert_eq!(project.read("trees/a/out/b/work"), "unsaved\n");
}
