//! Which files are scanned.

use super::{CLEAN, MINT, paths, reported, run_in, with_mints};
use crate::project::{Outcome, Project};
use serde_json::json;

const LITERAL: &str = "f(\"/tmp/x\")\n";

#[test]
fn the_eleven_extensions_are_scanned_and_counted_by_language() {
    let project = Project::new().with("a.rs", "const A: &str = \"/tmp/x\";\n");
    for extension in [
        "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "py", "pyi", "md", "json", "sh",
        "py.orig",
    ] {
        project.write(&format!("a.{extension}"), LITERAL);
    }
    project.write("folder.js/readme", LITERAL);
    let outcome = project.run("check --format json").exits(1);
    assert_eq!(
        outcome.json()["files"],
        json!({ "javascript": 4, "typescript": 4, "python": 2, "rust": 1 })
    );
    assert_eq!(outcome.findings("new").len(), 11);
}

#[test]
fn hidden_folders_are_scanned_and_git_s_own_is_not() {
    let project =
        with_mints(Project::in_git(), &[".github/scripts/a.py", ".b.py", ".git/hooks/c.py"]);
    assert_eq!(reported(&project, ""), [".b.py", ".github/scripts/a.py"]);
}

#[test]
fn ignore_rules_are_obeyed_in_and_outside_git() {
    for project in [Project::in_git(), Project::new().with("tmplint.toml", "")] {
        let project = with_mints(
            project,
            &["a.py", "build/b.py", "src/c.py", "src/c_gen.py", "src/local.py"],
        );
        project.write(".gitignore", "build/\r\n*_gen.py\r\n");
        project.write("src/.gitignore", "/local.py\n");
        assert_eq!(reported(&project, ""), ["a.py", "src/c.py"]);
        assert_eq!(reported(&project, "src"), ["src/c.py"]);
    }
}

#[test]
fn a_tracked_file_is_scanned_whatever_the_ignore_rules_say() {
    let project = with_mints(Project::in_git(), &["a.py", "build/b.py"]);
    project.commit();
    let project = with_mints(project, &["build/c.py", "d.py"]).with(".gitignore", "build/\n");
    project.write(".git/info/exclude", "a.py\nd.py\n");
    assert_eq!(reported(&project, ""), ["a.py", "build/b.py"]);
}

#[test]
fn rules_that_belong_to_an_editor_or_a_machine_hide_nothing() {
    let project = Project::in_git()
        .with("a.py", MINT)
        .with(".ignore", "*.py\n")
        .with("home/git/ignore", "*.py\n");
    Outcome::of(project.command("check").env("XDG_CONFIG_HOME", project.path("home"))).exits(1);

    let below = Project::new()
        .with(".gitignore", "*.py\n")
        .with("app/tmplint.toml", "")
        .with("app/src/a.py", MINT);
    run_in(&below, "app", "check").exits(1);
    run_in(&below, "app", "check src").exits(1);
}

#[test]
fn installed_packages_are_skipped_even_when_tracked_or_named() {
    let foreign = [
        "node_modules/x/a.py",
        "web/node_modules/b.py",
        "any-name/lib/c.py",
        "conda/lib/site-packages/d.py",
    ];
    let project = with_mints(Project::in_git(), &foreign).with("venv/ours.py", MINT);
    project.write("any-name/pyvenv.cfg", "home = /usr/bin\n");
    project.write("conda/conda-meta/history", "");
    project.commit();
    assert_eq!(reported(&project, ""), ["venv/ours.py"]);
    assert_eq!(reported(&project, &format!("node_modules {}", foreign.join(" "))), [""; 0]);
}

#[test]
fn a_virtual_environment_made_among_the_sources_hides_only_itself() {
    let project = Project::in_git().with("api/src/ours.py", MINT);
    project.commit();
    let project =
        with_mints(project, &["api/bin/tool.py", "lib/python3.11/site-packages/theirs.py"]);
    project.write("api/pyvenv.cfg", "home = /usr/bin\n");
    project.write("pyvenv.cfg", "home = /usr/bin\n");
    for arguments in ["", "--tracked", "api", "api/src", "api/src/ours.py api/bin/tool.py"] {
        assert_eq!(reported(&project, arguments), ["api/src/ours.py"], "{arguments}");
    }
}

#[test]
fn another_checkout_is_skipped_but_for_what_this_one_tracks() {
    let project = Project::in_git().with("nested/ours.py", MINT);
    project.commit();
    project.write("nested/theirs.py", MINT);
    project.git(&["init", "--quiet", "nested"]);
    assert_eq!(reported(&project, ""), ["nested/ours.py"]);
}

#[test]
fn videos_and_translations_are_not_typescript() {
    let packet = [&[0x47, 0x00, 0xFF][..], format!("{:185}", "(( '/tmp/x'").as_bytes()].concat();
    let project = Project::new().with("a.py", CLEAN).with("clip.ts", packet.repeat(8));
    project.write("de.ts", "<?xml version=\"1.0\"?>\n<TS><source>\"/tmp/x\"</source></TS>\n");
    assert_eq!(project.run("check --format json").exits(0).json()["files"]["typescript"], 0);
    project.run("check clip.ts de.ts").exits(0).says("Python or Rust: clip.ts, de.ts");
}

#[test]
fn include_and_exclude_bind_named_files_and_ignore_rules_do_not() {
    let project =
        with_mints(Project::in_git(), &["src/a.py", "src/gen/b.py", "src/ignored.py", "c.py"]);
    project.write("tmplint.toml", "include = ['src/**']\nexclude = ['gen/']");
    project.write(".gitignore", "ignored.py\n");
    assert_eq!(
        reported(&project, "c.py src/a.py src/gen src/gen/b.py src/ignored.py"),
        ["src/a.py", "src/ignored.py"]
    );
}

#[test]
fn no_source_file_passes_for_some_paths_and_is_vacuous_for_the_project() {
    let project = Project::in_git().with("README.md", LITERAL);
    project.run("check README.md").exits(0).says("Checked 0 files");
    project.run("check").exits(3).says("no JavaScript, TypeScript, Python or Rust file");
}

#[test]
fn tracked_leaves_out_what_is_not_in_the_index() {
    let project = with_mints(Project::in_git(), &["committed.py", "deleted.py"]);
    project.commit();
    project.remove("deleted.py");
    let project = with_mints(project, &["staged.py", "scratch.py"]);
    project.git(&["add", "staged.py"]);
    assert_eq!(reported(&project, ""), ["committed.py", "scratch.py", "staged.py"]);
    assert_eq!(reported(&project, "--tracked"), ["committed.py", "staged.py"]);
    assert_eq!(reported(&project, "--tracked scratch.py staged.py"), ["staged.py"]);
}

#[test]
fn without_git_s_help_a_check_warns_and_tracked_fails() {
    let project = Project::in_git().with("a.py", MINT);
    let without_git =
        |arguments| Outcome::of(project.command(arguments).env("PATH", &project.temp_root));
    without_git("check")
        .exits(1)
        .says("warning: tracked files that an ignore rule hides were not scanned");
    without_git("check --tracked").exits(2).says("cannot run git");
}

#[test]
fn a_linked_worktree_is_a_project_of_its_own_also_in_a_hook() {
    let project = Project::in_git().with("src/a.py", MINT).with("src/hidden.py", MINT);
    project.commit();
    project.git(&["worktree", "add", "--quiet", "linked"]);
    let project = with_mints(project, &["linked/src/scratch.py", "linked/src/local.py"]);
    project.write(".git/info/exclude", "local.py\nhidden.py\n");
    assert_eq!(reported(&project, ""), ["src/a.py", "src/hidden.py"]);
    assert_eq!(reported(&project, "linked"), ["src/a.py", "src/hidden.py", "src/scratch.py"]);

    let mut hook = project.command("check --tracked --format json");
    hook.current_dir(project.path("linked/src"))
        .env("GIT_DIR", project.path(".git/worktrees/linked"));
    assert_eq!(paths(&Outcome::of(&mut hook), "findings"), ["src/a.py", "src/hidden.py"]);
}

#[cfg(unix)]
#[test]
fn links_are_not_followed_and_a_fifo_is_not_opened() {
    let project = Project::in_git().with("a.py", MINT);
    std::fs::write(project.temp_root.join("outside.py"), MINT).unwrap();
    for (link, target) in
        [("b.py", "a.py"), ("dangling.py", "gone"), ("loop", "."), ("away", "../t")]
    {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    project.commit();
    Outcome::of(project.program("mkfifo").arg("pipe.py")).exits(0);
    for arguments in ["", "--tracked", "a.py b.py dangling.py away pipe.py"] {
        assert_eq!(reported(&project, arguments), ["a.py"], "{arguments}");
    }
}

#[test]
fn a_named_path_that_is_not_scanned_is_said_on_stderr() {
    let project = with_mints(Project::in_git(), &["gen/a.py", "node_modules/b.py", "lib/c.py"])
        .with("tmplint.toml", "include = ['*.py', '*.md', '!lib/c.py']\nexclude = ['gen/']")
        .with("docs/a.md", "")
        .with("ok.py", CLEAN);
    for (path, because) in [
        ("gen/a.py", "`exclude` matches them"),
        ("lib/c.py", "`include` does not match them"),
        ("node_modules/b.py", "they are in another checkout or installed packages"),
        ("docs/a.md", "they are not JavaScript, TypeScript, Python or Rust"),
        ("docs", "these folders hold no source file that is scanned"),
    ] {
        for command in ["check --format json", "fix --diff"] {
            let said = project.run(&format!("{command} ok.py {path}")).stderr;
            let warning =
                format!("warning: named paths were not scanned, because {because}: {path}\n");
            assert!(said.contains(&warning), "{command}: {said}");
        }
    }
    project.run("check --tracked ok.py").exits(0).says("git does not track them");
    project.run("check ok.py").exits(0).omits("warning");
}
