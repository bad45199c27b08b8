//! Temp directories for tests: removed when the guard drops, but kept for three runs when a test panics.

// Each test binary compiles its own copy, and few use all of it.
#![allow(dead_code)]

use std::collections::hash_map::RandomState;
use std::hash::{BuildHasher, Hasher};
use std::io::{self, ErrorKind};
use std::ops::Deref;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::{env, fs, process, thread};

/// In a kept directory: its path, the tests that it is from, and a line for each of their runs since.
const NOTE: &str = ".scratch-kept";
const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), " ", module_path!());

/// Owns a directory. Bind it to a name: a temporary is dropped at the end of its statement.
#[derive(Debug)]
#[must_use = "the directory is removed when this is dropped"]
pub struct ScratchDir {
    path: PathBuf,
}

/// Makes a fresh directory whose name starts with `prefix`.
///
/// # Panics
///
/// If the directory cannot be made, which fails the calling test.
#[track_caller]
pub fn scratch_dir(prefix: &str) -> ScratchDir {
    static PRUNING: Once = Once::new();
    loop {
        let random = RandomState::new().build_hasher().finish();
        let path = env::temp_dir().join(format!("{prefix}{random:016x}"));
        match create_private(&path) {
            Ok(()) => {
                PRUNING.call_once(|| drop(prune(&path)));
                return ScratchDir { path };
            }
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => panic!("cannot make {}: {error}", path.display()),
        }
    }
}

impl ScratchDir {
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Deref for ScratchDir {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

impl AsRef<Path> for ScratchDir {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

impl Drop for ScratchDir {
    fn drop(&mut self) {
        if !thread::panicking() {
            remove(&self.path);
        } else if fs::symlink_metadata(&self.path).is_ok_and(|found| found.is_dir()) {
            let shown = self.path.display();
            eprintln!("scratch_dir: a test failed, so kept {shown}");
            let note = format!("{shown}\n{TESTS}\n{}\n", run_id());
            let _ = fs::write(self.path.join(NOTE), note);
        }
    }
}

/// nextest starts a process for each test.
fn run_id() -> String {
    env::var("NEXTEST_RUN_ID").unwrap_or_else(|_| process::id().to_string())
}

/// Counts this run in the kept directories beside `own`, and removes those of three runs ago.
fn prune(own: &Path) -> io::Result<()> {
    for entry in fs::read_dir(own.join(".."))?.flatten() {
        let (path, run) = (own.with_file_name(entry.file_name()), run_id());
        #[cfg(unix)]
        if entry.metadata().map(|found| found.uid()).ok() != Some(own.metadata()?.uid()) {
            continue;
        }
        let note = fs::read_to_string(path.join(NOTE)).unwrap_or_default();
        let runs = note.strip_prefix(&format!("{}\n{TESTS}\n", path.display()));
        match runs.filter(|runs| runs.lines().all(|each| each != run)) {
            Some(runs) if runs.lines().count() >= 3 => remove(&path),
            Some(_) => drop(fs::write(path.join(NOTE), format!("{note}{run}\n"))),
            None => {}
        }
    }
    Ok(())
}

fn remove(path: &Path) {
    // What cannot be unlocked is reported by the removal.
    let _ = unlock(path);
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            eprintln!("scratch_dir: cannot remove {}: {error}", path.display());
        }
        _ => {}
    }
}

fn create_private(path: &Path) -> io::Result<()> {
    let builder = &mut fs::DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.create(path)
}

/// Makes the folders of a tree writable, so that they can be emptied. Symlinks are not followed.
fn unlock(path: &Path) -> io::Result<()> {
    if fs::symlink_metadata(path)?.is_dir() {
        #[cfg(unix)]
        fs::set_permissions(path, fs::Permissions::from_mode(0o700))?;
        for entry in fs::read_dir(path)? {
            let _ = unlock(&entry?.path());
        }
    }
    Ok(())
}
