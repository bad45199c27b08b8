//! Writes users' files so that a kill or a full disk leaves the old content whole.

use crate::error::{Error, Result};
use atomic_write_file::AtomicWriteFile;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

/// Replaces a file, or makes it. Its owner and mode stay, and a symlink to it stays a symlink.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    // Past a limit on file size, the write should fail and be cleared away, not end the process.
    #[cfg(unix)]
    {
        static UNREAD: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);
        _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, &UNREAD);
    }
    let write = || -> io::Result<()> {
        // A device or a pipe has no content to keep whole, and must not be renamed over.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return fs::write(path, content);
        }
        path.parent().map(fs::create_dir_all).transpose()?;
        let mut file = AtomicWriteFile::open(fs::canonicalize(path).unwrap_or(path.into()))?;
        file.write_all(content)?;
        file.commit()
    };
    write().map_err(|error| Error::io("write", path, &error))
}

/// Makes a file that must not exist yet.
pub fn create(path: &Path, content: &[u8]) -> Result<()> {
    match path.symlink_metadata() {
        Ok(_) => Err(Error::io("create", path, &ErrorKind::AlreadyExists.into())),
        Err(_) => replace(path, content),
    }
}
