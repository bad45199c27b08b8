//! Which files `fix` touches, and which of their bytes.

use super::{assert_fixes, assert_leaves, with_helper};
use crate::project::Project;

const BEFORE: &str = "import fs from 'fs';\nconst   café =\tfs.mkdtempSync('/tmp/a-');  // ünchanged \n\n\nuse(café)";
const AFTER: &str = "import { scratchDir } from './scratch.mjs';\nconst   café =\tscratchDir('a-');  // ünchanged \n\n\nuse(café)";

fn project() -> Project {
    with_helper("node", "test/scratch.mjs")
}

#[test]
fn a_byte_order_mark_line_ends_and_every_other_byte_stay() {
    let project = project();
    for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let saved = |text: &str| mark.to_owned() + &text.replace('\n', line_end);
        assert_fixes(&project, "test/a.mjs", &saved(BEFORE), &saved(AFTER));
    }
}

#[test]
fn a_file_that_is_not_clean_utf8_is_left() {
    let project = project();
    let latin1: Vec<u8> = BEFORE.chars().map(|c| c as u8).collect();
    let utf16: Vec<u8> =
        format!("\u{feff}{BEFORE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [latin1, utf16] {
        project.write("test/a.mjs", &saved);
        project.run("fix").exits(0).says("test/a.mjs:2: left: the file is not clean UTF-8");
        assert_eq!(std::fs::read(project.path("test/a.mjs")).unwrap(), saved);
    }
}

#[test]
fn diff_previews_a_patch_and_writes_nothing() {
    let project = project().with("test/a.mjs", BEFORE);
    let preview = project.run("fix --diff").exits(0).says("Would convert 1 raw mint in 1 file");
    assert_eq!(project.read("test/a.mjs"), BEFORE);
    project.write("fix.patch", preview.stdout);
    project.git(&["apply", "--whitespace=nowarn", "fix.patch"]);
    assert_eq!(project.read("test/a.mjs"), AFTER);
}

#[test]
fn only_the_files_that_for_names_are_touched() {
    let project = project().with("src/a.mjs", BEFORE).with("test/a.mjs", BEFORE);
    let helper = project.read("test/scratch.mjs");
    for command in ["fix src/a.mjs", "fix"] {
        project.run(command).exits(0).says("src/a.mjs:2: left: no helper's `for` names this file");
    }
    assert_eq!(
        ["src/a.mjs", "test/a.mjs", "test/scratch.mjs"].map(|path| project.read(path)),
        [BEFORE, AFTER, &helper]
    );
}

#[test]
fn paths_narrow_the_run() {
    let project = project().with("test/a.mjs", BEFORE).with("test/b.mjs", BEFORE);
    project.run("fix test/b.mjs").exits(0);
    assert_eq!([project.read("test/a.mjs"), project.read("test/b.mjs")], [BEFORE, AFTER]);
}

#[test]
fn without_an_explicit_for_nothing_is_rewritten() {
    let project = project().with("test/a.mjs", BEFORE);
    for config in ["", "[[helper]]\npath = \"test/scratch.mjs\"\nname = \"scratchDir\"\n"] {
        project.write("tmplint.toml", config);
        project.run("fix").exits(2).says("no helper has a `for`");
        assert_eq!(project.read("test/a.mjs"), BEFORE);
    }
}

#[test]
fn a_helper_that_is_gone_stops_the_fix() {
    let project = project().with("test/a.mjs", BEFORE);
    project.remove("test/scratch.mjs");
    project.run("fix").exits(2).says("test/scratch.mjs does not exist");
    assert_eq!(project.read("test/a.mjs"), BEFORE);
}

#[test]
fn grandfathered_mints_are_converted_and_suppressed_ones_are_not() {
    let kept = "import fs from 'fs';\nfs.mkdtempSync('/tmp/b-'); // tmplint: allow(raw-mint) -- it outlives the run\n";
    let project = project().with("test/a.mjs", BEFORE).with("test/b.mjs", kept);
    project.run("init").exits(0);
    project.run("fix").exits(0).says("tmplint ratchet --update");
    assert_eq!([project.read("test/a.mjs"), project.read("test/b.mjs")], [AFTER, kept]);
    assert_eq!(project.findings(), [""; 0]);
}

#[test]
fn a_mint_that_is_left_is_named_by_its_line_in_the_file_as_it_now_is() {
    let source = "import fs from 'fs';\nfs.mkdtempSync('/tmp/a-');\nfs.mkdtempSync('b-');\n";
    let project = project().with("test/a.mjs", source);
    project.run("fix --diff").exits(0).says("test/a.mjs:3: left");
    project
        .run("fix")
        .exits(0)
        .says("test/a.mjs:4: left")
        .says("Converted 1 raw mint in 1 file; 1 left.");
    assert_eq!(project.findings(), ["test/a.mjs:4 raw-mint"]);
}

#[test]
fn an_unchecked_file_is_named_and_the_others_are_fixed() {
    let conflicted = format!("<<<<<<< ours\n{BEFORE}\n=======\n>>>>>>> theirs\n");
    let project = project().with("test/a.mjs", BEFORE).with("test/b.mjs", &conflicted);
    project.run("fix").exits(2).says("test/b.mjs");
    assert_eq!([project.read("test/a.mjs"), project.read("test/b.mjs")], [AFTER, &conflicted]);
}

#[test]
fn rust_is_left() {
    let source = "fn main() { tempfile::tempdir().unwrap().keep(); }\n";
    assert_leaves(
        &with_helper("cargo", "tests/scratch/mod.rs"),
        "tests/a.rs",
        source,
        "does not rewrite Rust",
    );
}

#[cfg(unix)]
#[test]
fn a_files_mode_stays_and_a_read_only_file_is_left() {
    use std::os::unix::fs::PermissionsExt;
    let project = project();
    for (path, mode, expected) in [("test/a.mjs", 0o750, AFTER), ("test/b.mjs", 0o444, BEFORE)] {
        project.write(path, BEFORE);
        std::fs::set_permissions(project.path(path), PermissionsExt::from_mode(mode)).unwrap();
        project.run("fix").exits(0);
        assert_eq!(project.read(path), expected);
        assert_eq!(project.path(path).metadata().unwrap().permissions().mode() & 0o777, mode);
    }
    assert_eq!(
        project.path("test").read_dir().unwrap().count(),
        3,
        "a staged file was left behind"
    );
}
