//! Breaks a copy of the binary on purpose. The built-in controls must notice, even where there is
//! nothing to find.

use super::*;
use crate::project::TMPLINT;
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;

/// Runs a copy of tmplint in which an embedded text gave way to another of its length.
fn patched(project: &Project, old: &str, new: &str, arguments: &str) -> Outcome {
    assert_eq!(old.len(), new.len());
    let mut binary = std::fs::read(TMPLINT).unwrap();
    let places: Vec<_> = memchr::memmem::find_iter(&binary, old).collect();
    assert!(!places.is_empty(), "the binary no longer holds {old:?}");
    for at in places {
        binary[at..at + new.len()].copy_from_slice(new.as_bytes());
    }
    let copy = project.temp_root.join("tmplint");
    std::fs::write(&copy, binary).unwrap();
    std::fs::set_permissions(&copy, std::fs::Permissions::from_mode(0o755)).unwrap();
    loop {
        // Another test's child may hold the copy open for a moment, between its fork and its exec.
        match project.program(&copy).args(arguments.split(' ')).output() {
            Err(error) if error.kind() == ErrorKind::ExecutableFileBusy => std::thread::yield_now(),
            output => return output.unwrap().into(),
        }
    }
}

#[track_caller]
fn assert_noticed(file: &str, old: &str, new: &str) {
    let project = Project::new().with(file, "");
    patched(&project, old, old, "check").exits(0);
    patched(&project, old, new, "check")
        .exits(3)
        .says("a built-in positive control failed")
        .says("bug in tmplint");
}

#[test]
fn a_broken_gate_is_noticed_in_every_language() {
    for file in ["a.js", "a.ts", "a.tsx", "a.py", "a.rs"] {
        // It no longer takes a slash for what a root's name comes after.
        assert_noticed(file, r#"/ \ " ' `"#, r#"? \ " ' `"#);
    }
}

#[test]
fn a_broken_query_is_noticed() {
    // The first still compiles, and the second does not.
    assert_noticed("a.py", "(identifier) @name", "(ellipsis)   @name");
    assert_noticed("a.js", "(property_identifier)", "(property_identifiex)");
}

#[test]
fn a_broken_catalogue_row_is_noticed() {
    assert_noticed("a.py", "\"tempfile.mkdtemp\"", "\"tempfilx.mkdtemp\"");
    assert_noticed("a.ts", "\"os.tmpdir\"", "\"ox.tmpdir\"");
    assert_noticed("a.rs", "\"std.env.temp_dir\"", "\"std.enx.temp_dir\"");
}

#[test]
fn a_reported_clean_twin_is_noticed() {
    assert_noticed(
        "a.py",
        "own.gettempdir(), \"/home/tmp/a\"",
        "own.gettempdir(), \"/tmp/home/a\"",
    );
}

#[test]
fn a_blind_binary_does_not_prune_what_it_cannot_see() {
    let project = adopted();
    patched(
        &project,
        "\"tempfile.mkdtemp\"",
        "\"tempfilx.mkdtemp\"",
        "ratchet --update --lower-floor --forget-unscanned",
    )
    .exits(3);
    assert_eq!(entries(&project).len(), 4);
}
