//! Temp directories for tests: removed when the guard drops, but kept and named when a test panics.

// Each test binary compiles its own copy, and few use all of it.
#![allow(dead_code)]

use std::collections::hash_map::RandomState;
use std::hash::{BuildHasher, Hasher};
use std::io::{self, ErrorKind};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::{env, fs, thread};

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
    loop {
        let random = RandomState::new().build_hasher().finish();
        let path = env::temp_dir().join(format!("{prefix}{random:016x}"));
        match create_private(&path) {
            Ok(()) => return ScratchDir { path },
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
        let shown = self.path.display();
        if thread::panicking() {
            if self.path.exists() {
                eprintln!("scratch_dir: a test failed, so kept {shown}");
            }
            return;
        }
        // What cannot be unlocked is reported by the removal.
        let _ = unlock(&self.path);
        match fs::remove_dir_all(&self.path) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                eprintln!("scratch_dir: cannot remove {shown}: {error}");
            }
            _ => {}
        }
    }
}

fn create_private(path: &Path) -> io::Result<()> {
    let builder = &mut fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
    builder.create(path)
}

/// Makes the folders of a tree writable, so that they can be emptied. Symlinks are not followed.
fn unlock(path: &Path) -> io::Result<()> {
    if fs::symlink_metadata(path)?.is_dir() {
        #[cfg(unix)]
        fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        for entry in fs::read_dir(path)? {
            let _ = unlock(&entry?.path());
        }
    }
    Ok(())
}
