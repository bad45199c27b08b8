//! `sweep --leftovers`

use super::support::{Background, HOUR, NOBODY, Unprivileged, backdate, is_root, names_in};
use crate::project::{Outcome, Project, TMPLINT};
use std::fs;
use std::os::unix::fs::{PermissionsExt, chown, symlink};

const JAVASCRIPT: &str = r#"import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
mkdtempSync(join(tmpdir(), "replay-"));
mkdtempSync(join(tmpdir(), "test-"));
mkdtempSync(join(tmpdir(), "a-"));
mkdtempSync(join(tmpdir(), `job-${process.pid}-`));
mkdtempSync(join(process.argv[2], "placed-"));
mkdtempSync("/scratch/fixed-");
join(tmpdir(), `made-${Date.now()}`);
"#;
const PYTHON: &str = r#"import tempfile
tempfile.mkdtemp()
tempfile.mkdtemp(prefix="tmp")
tempfile.mkstemp(prefix="dump-", suffix=".json")
"#;

fn project() -> Project {
    Project::new()
        .with("a.mjs", JAVASCRIPT)
        .with("b.py", PYTHON)
        .with("tmplint.toml", r#"extra-roots = ["/scratch"]"#)
}

/// Two days old, and private, as `mkdtemp` and `mkstemp` make them. A name that ends in `/` is a
/// folder with a file in it.
fn plant(project: &Project, names: &[&str]) {
    for name in names {
        let path = project.temp_root.join(name);
        if name.ends_with('/') {
            fs::create_dir(&path).unwrap();
        }
        fs::write(if path.is_dir() { path.join("file") } else { path.clone() }, "content").unwrap();
        set_mode(project, name, if path.is_dir() { 0o700 } else { 0o600 });
        backdate(&path, 48 * HOUR);
    }
}

fn set_mode(project: &Project, name: &str, mode: u32) {
    fs::set_permissions(project.temp_root.join(name), fs::Permissions::from_mode(mode)).unwrap();
}

fn delete_under(project: &Project, umask: &str) -> Outcome {
    let script = format!(r#"umask {umask}; exec "$0" sweep --leftovers --delete"#);
    Outcome::of(project.program("sh").args(["-c", &script, TMPLINT])).exits(0)
}

#[test]
fn leftovers_are_listed_by_source_line_and_removed_only_with_delete() {
    let project = project();
    plant(&project, &["replay-k3j9x2/", "replay-Qw81zT/", "dump-a_c1x9zq.json"]);
    for listing in ["", "--dry-run", "--dry-run --delete"] {
        let outcome = project
            .run(&format!("sweep --leftovers {listing}"))
            .exits(0)
            .says("Would remove 3 leftovers");
        let rows: Vec<_> = outcome
            .stdout
            .lines()
            .map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "))
            .collect();
        assert!(rows.contains(&"2 4 14 B replay-* a.mjs:4".to_owned()), "{outcome}");
        assert!(rows.contains(&"1 1 7 B dump-*.json b.py:4".to_owned()), "{outcome}");
        assert_eq!(outcome.stdout.contains("replay-k3j9x2"), !listing.is_empty());
    }
    project.run("sweep").exits(0);
    assert_eq!(project.in_temp_root().len(), 3);
    project.run("sweep --leftovers --delete").exits(0).says("Removed 3 leftovers (5 inodes)");
    assert!(project.in_temp_root().is_empty());
}

#[test]
fn only_a_constant_prefix_with_the_apis_exact_suffix_counts() {
    let project = project();
    let other_suffixes = [
        "replay-k3j9x/",
        "replay-k3j9x2a/",
        "replay-k3_9x2/",
        "dump-A_c1x9zq.json",
        "dump-a_c1x9zq",
    ];
    let other_kinds = ["replay-k3j9x3", "dump-a_c1x9zr.json/"];
    let weak_prefixes = [
        "a-k3j9x2/",
        "tmpa_c1x9zq/",
        "job-4711-k3j9x2/",
        "made-1766655555123/",
        "my-replay-k3j9x2/",
    ];
    let other_places = ["placed-k3j9x2/", "fixed-k3j9x2/"];
    plant(&project, &[&other_suffixes[..], &other_kinds, &weak_prefixes, &other_places].concat());
    let before = project.in_temp_root();
    plant(&project, &["replay-k3j9x2/"]);
    project.run("sweep --leftovers --delete").exits(0).says("Removed 1 leftover");
    assert_eq!(project.in_temp_root(), before);
}

#[test]
fn a_suffix_that_could_be_a_word_is_listed_and_stays() {
    let project = project();
    plant(&project, &["test-output/", "test-Backup/", "test-build2/", "test-k3j9x2/"]);
    project
        .run("sweep --leftovers --delete")
        .exits(0)
        .says("test-output: its suffix could be a word");
    assert_eq!(project.in_temp_root(), ["test-Backup", "test-build2", "test-output"]);
}

#[test]
fn a_change_anywhere_inside_makes_an_entry_recent() {
    let project = project();
    plant(&project, &["replay-k3j9x2/"]);
    backdate(&project.temp_root.join("replay-k3j9x2/file"), 23 * HOUR);
    project.run("sweep --leftovers --delete").exits(0).says("kept 1 entry that changed within");
    project.run("sweep --leftovers --delete --older-than 1w").exits(0).says("Removed nothing");
    project.run("sweep --leftovers --delete --older-than 90m").exits(0).says("Removed 1 leftover");
}

#[test]
fn an_entry_in_use_stays() {
    let project = project();
    plant(&project, &["replay-k3j9x2/", "dump-a_c1x9zq.json"]);
    let script =
        r#"cd "$TMPDIR/replay-k3j9x2" && exec 3<../dump-a_c1x9zq.json && echo ready && read -r _"#;
    let user = Background::start(project.program("sh").args(["-c", script]));
    project
        .run("sweep --leftovers --delete")
        .exits(0)
        .says("a process uses it")
        .says("Removed nothing");
    user.finish();
    assert_eq!(project.in_temp_root().len(), 2);
}

#[test]
fn links_are_not_followed() {
    let project = project().with("precious/file", "intact");
    backdate(&project.path("precious"), 48 * HOUR);
    symlink(project.path("precious"), project.temp_root.join("replay-L1nk0x")).unwrap();
    plant(&project, &["replay-k3j9x2/"]);
    symlink(project.path("precious"), project.temp_root.join("replay-k3j9x2/link")).unwrap();
    project.run("sweep --leftovers --delete --older-than 0s").exits(0);
    assert_eq!(project.in_temp_root(), ["replay-L1nk0x"]);
    assert_eq!(project.read("precious/file"), "intact");
}

#[test]
fn a_read_only_entry_goes_and_one_that_cannot_be_read_stays() {
    let project = project();
    plant(&project, &["replay-k3j9x2/", "replay-k3j9x2/inner/", "replay-Qw81zT/"]);
    backdate(&project.temp_root, 48 * HOUR);
    let user = Unprivileged::new(project);
    user.shell(r#"cd "$TMPDIR"; chmod 500 replay-k3j9x2/inner; chmod 0 replay-Qw81zT"#);
    user.run("sweep --leftovers --delete").exits(0).says("not all of it can be read");
    assert_eq!(user.project.in_temp_root(), ["replay-Qw81zT"]);
}

#[test]
#[ignore = "only root can plant another user's folder"]
fn as_root_another_users_entry_stays_and_so_does_one_with_their_file() {
    assert!(is_root());
    let project = project();
    plant(&project, &["replay-k3j9x2/", "replay-Qw81zT/"]);
    for path in ["replay-k3j9x2", "replay-Qw81zT/file"] {
        chown(project.temp_root.join(path), Some(NOBODY), None).unwrap();
    }
    project.run("sweep --leftovers --delete").exits(0).says("another user's files").omits("k3j9x2");
    assert!(
        ["replay-k3j9x2", "replay-Qw81zT"]
            .iter()
            .all(|name| names_in(&project.temp_root.join(name)) == ["file"])
    );
}

#[test]
fn a_helpers_callers_name_leftovers_but_its_default_prefix_does_not() {
    let project = Project::new();
    project.run("helper --runner node test/scratch.mjs").exits(0);
    project.write(
        "test/a.mjs",
        "import { scratchDir } from './scratch.mjs';\nscratchDir('call-');\nscratchDir();\n",
    );
    project.append("test/a.mjs", "scratchDir('tmp');\n");
    plant(&project, &["call-k3j9x2/", "call-k3j9x2z/", "tmpk3j9x2/"]);
    project.run("sweep --leftovers --delete").exits(0).says("test/a.mjs:2");
    assert_eq!(project.in_temp_root(), ["call-k3j9x2z", "tmpk3j9x2"]);
}

#[test]
fn bad_arguments_remove_nothing() {
    let project = project();
    plant(&project, &["replay-k3j9x2/"]);
    for age in ["24", "h", "1,5h", "-1h", "99999999999999999999w"] {
        Outcome::of(
            &mut project.command(&format!("sweep --leftovers --delete --older-than={age}")),
        )
        .exits(2)
        .says("36h");
    }
    project.run("sweep --delete").exits(2).says("--leftovers");
    project.run("sweep --older-than 1h").exits(2).says("--leftovers");
    assert_eq!(project.in_temp_root().len(), 1);
}

#[test]
fn a_builders_own_length_decides_the_exact_suffix() {
    let source = r#"fn keep(n: usize) {
        tempfile::Builder::new().prefix("long-").rand_bytes(10).tempdir().unwrap().keep();
        tempfile::Builder::new().prefix("open-").rand_bytes(n).tempdir().unwrap().keep();
    }"#;
    let project = Project::new().with("a.rs", source);
    plant(&project, &["long-k3j9x2Qw81/", "long-k3j9x2/", "open-k3j9x2/"]);
    project.run("sweep --leftovers --delete").exits(0).says("a.rs:2");
    assert_eq!(project.in_temp_root(), ["long-k3j9x2", "open-k3j9x2"]);
}

#[test]
fn an_entry_without_the_apis_mode_stays() {
    let project = project();
    plant(&project, &["replay-k3J9x2/", "replay-Qw81zT/", "dump-a_c1x9zq.json"]);
    set_mode(&project, "replay-k3J9x2", 0o755);
    set_mode(&project, "dump-a_c1x9zq.json", 0o644);
    delete_under(&project, "022").says("replay-k3J9x2: its mode is not the one that the API gives");
    assert_eq!(project.in_temp_root(), ["dump-a_c1x9zq.json", "replay-k3J9x2"]);
}

#[test]
fn a_leftover_that_a_person_renamed_keeps_its_mode_and_stays() {
    let project = project();
    let typed = ["dump-issue123.json", "dump-v2_notes.json", "replay-bug123/", "replay-pr4821/"];
    plant(&project, &typed);
    delete_under(&project, "022").says("Removed nothing");
    assert_eq!(project.in_temp_root().len(), typed.len());
}

#[test]
fn where_a_persons_folder_has_the_same_mode_only_a_scrambled_name_goes() {
    let source = r#"fn f() { tempfile::Builder::new().prefix("job-").tempdir().unwrap().keep(); }"#;
    let project = project().with("c.rs", source);
    plant(&project, &["replay-pr48v2/", "replay-Qw81zT/"]);
    delete_under(&project, "077").says("neither its mode nor its suffix");
    assert_eq!(project.in_temp_root(), ["replay-pr48v2"]);
    for name in ["job-pr48v2/", "job-Qw81zT/"] {
        plant(&project, &[name]);
        set_mode(&project, name, 0o755);
    }
    delete_under(&project, "022");
    assert_eq!(project.in_temp_root(), ["job-pr48v2"]);
}

#[test]
fn a_suppressed_lines_entries_stay_though_another_line_gives_the_same_name() {
    let allow = "tmplint: allow(raw-mint) -- it must outlive the build";
    let imports = "import fs from 'fs'; import os from 'os';";
    let mint = "fs.mkdtempSync(os.tmpdir() + '/replay-')";
    let python = "import tempfile\ntempfile.mkstemp(prefix='dump-', suffix='.json')";
    let (folder, file) = ("replay-k3J9x2", "dump-a_c1x9zq.json");
    let cases = [
        ("c.mjs", format!("{imports}\n// {allow}\n{mint};"), folder),
        (
            "c.mjs",
            format!("// {}\n{imports}\n{mint};", allow.replace("allow", "allow-file")),
            folder,
        ),
        (
            "c.mjs",
            format!("{imports}\nfs.mkdtempSync(`${{os.tmpdir()}}/re${{kind}}-`); // {allow}"),
            folder,
        ),
        ("c.py", format!("{python}  # {allow}"), file),
        (
            "c.rs",
            format!(
                "fn f() {{\n// {allow}\ntempfile::TempDir::with_prefix(\"replay-\").unwrap().keep();\n}}"
            ),
            folder,
        ),
    ];
    for (path, source, stays) in cases {
        let project = project().with(path, &source);
        plant(&project, &["replay-k3J9x2/", file]);
        delete_under(&project, "022").says("a suppressed line mints this name");
        assert_eq!(project.in_temp_root(), [stays], "{source}");
    }
}

#[test]
fn the_entries_of_a_suppressed_helpers_callers_stay() {
    let helper = "import tempfile\ndef report(prefix):
    return tempfile.mkdtemp(prefix=prefix)  # tmplint: allow(raw-mint) -- people read these\n";
    let project = Project::new()
        .with("kit.py", helper)
        .with("a.py", "from kit import report\nreport('cover-')\n")
        .with("tmplint.toml", "[[helper]]\npath = 'kit.py'\nname = 'report'\n");
    plant(&project, &["cover-a_c1x9zq/"]);
    delete_under(&project, "022").says("a suppressed line mints this name");
    assert_eq!(project.in_temp_root(), ["cover-a_c1x9zq"]);
}
