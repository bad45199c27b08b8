//! Writes users' files so that a kill or a full disk leaves the old content whole.

use crate::error::{Error, Result};
use std::io::{self, Write};
use std::path::Path;
use std::{fs, io::ErrorKind};
use tempfile::NamedTempFile;

/// Replaces a file, or makes it. Its permissions stay, and a symlink to it stays a symlink.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        // A device or a pipe has no content to keep whole, and must not be renamed over.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return fs::write(path, content);
        }
        let target = match fs::canonicalize(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => path.to_owned(),
            other => other?,
        };
        let staged = stage(&target, content)?;
        if let Ok(old) = fs::metadata(&target) {
            // Root, as in a container, must not take the file from its owner. No one else may give it away.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                _ = fchown(staged.as_file(), Some(old.uid()), Some(old.gid()));
            }
            staged.as_file().set_permissions(old.permissions())?;
        }
        staged.persist(&target)?;
        Ok(())
    };
    write().map_err(|error| Error::io("write", path, &error))
}

/// Makes a file that must not exist yet.
pub fn create(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        stage(path, content)?.persist_noclobber(path)?;
        Ok(())
    };
    write().map_err(|error| Error::io("create", path, &error))
}

fn stage(target: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let folder =
        target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Past a limit on file size, the write should fail and be cleared away, not end the process.
    #[cfg(unix)]
    {
        static CAUGHT: std::sync::Once = std::sync::Once::new();
        let unread = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
        CAUGHT.call_once(|| _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, unread));
    }
    // Opened as any other new file is, so that the umask decides its mode.
    let mut staged = tempfile::Builder::new()
        .prefix(".tmplint-")
        .make_in(folder, |path| fs::File::create_new(path))?;
    staged.as_file_mut().write_all(content)?;
    staged.as_file().sync_all()?;
    Ok(staged)
}
