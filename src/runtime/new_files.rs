//! Removes what a run added below a project's root, without following a symlink on the way there.

use super::{Progress, open_folder, open_path, remove};
use rustix::fd::AsFd;
use std::ffi::{CString, OsStr};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::SystemTime;

/// Removes a file, and then each folder above it that was made since `started` and is now empty.
/// `file` is relative to `root`, and names a whole tree if it ends in `/`.
pub fn remove(
    root: &Path,
    file: &[u8],
    started: SystemTime,
    progress: &Progress,
) -> io::Result<()> {
    let names = file.split(|&byte| byte == b'/').filter(|name| !name.is_empty()).map(CString::new);
    let names = names.collect::<Result<Vec<_>, _>>()?;
    let Some((last, above)) = names.split_last() else { return Ok(()) };
    let mut folders = vec![open_path(root)?];
    for (depth, name) in above.iter().enumerate() {
        folders.push(open_folder(folders[depth].as_fd(), name)?);
    }
    let parent = folders[above.len()].as_fd();
    if file.ends_with(b"/") {
        remove::tree(parent, last, progress)
    } else {
        remove::file(parent, last)
    }?;
    let path = root.join(OsStr::from_bytes(file));
    for (depth, folder) in (0..above.len()).rev().zip(path.ancestors().skip(1)) {
        // Not its time of change, which the run has just renewed.
        let born = folder.symlink_metadata().and_then(|found| found.created());
        let is_new = born.is_ok_and(|born| born >= started);
        if !is_new || remove::empty_folder(folders[depth].as_fd(), &above[depth]).is_err() {
            break;
        }
    }
    Ok(())
}
