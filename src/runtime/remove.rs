//! The only code in tmplint that deletes files.
//!
//! Every call is relative to an open folder and follows no symlink, so nothing outside the named
//! entry can be reached, even if the tree changes meanwhile. No mount point is crossed. Only
//! directories have their mode changed: a file may be a hard link to one elsewhere.

use super::{Progress, entries, mount_of, open_folder};
use rustix::fd::{AsFd, BorrowedFd, OwnedFd};
use rustix::fs::{AtFlags, FileType, Mode, unlinkat};
use rustix::io::Errno;
use std::ffi::{CStr, CString};
use std::io;

/// Each level holds a descriptor. Deeper folders are moved up, and removed from there.
const DEEPEST: usize = 64;
/// Something may still be writing.
const ATTEMPTS: usize = 3;

fn unless_gone(result: rustix::io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error == Errno::NOENT { Ok(()) } else { Err(error.into()) })
}

/// The same error, with one more folder in front of the path that it is about.
fn at(name: &CStr, error: &io::Error) -> io::Error {
    let rest = match Errno::from_io_error(error) {
        Some(Errno::XDEV) => ": it is a mount point".to_owned(),
        Some(_) => format!(": {error}"),
        None => format!("/{error}"),
    };
    io::Error::new(error.kind(), name.to_string_lossy().into_owned() + &rest)
}

/// Removes an entry and all that is in it.
pub fn tree(parent: BorrowedFd, name: &CStr, progress: &Progress) -> io::Result<()> {
    match open_writable(parent, name, mount_of(parent)?) {
        Ok(Some(folder)) => {
            contents(folder.as_fd(), None, progress).and_then(|()| empty_folder(parent, name))
        }
        Ok(None) => file(parent, name),
        Err(error) => Err(error),
    }
}

/// Removes anything but a directory.
pub fn file(parent: BorrowedFd, name: &CStr) -> io::Result<()> {
    unless_gone(unlinkat(parent, name, AtFlags::empty()))
}

pub fn empty_folder(parent: BorrowedFd, name: &CStr) -> io::Result<()> {
    unless_gone(unlinkat(parent, name, AtFlags::REMOVEDIR))
}

/// Removes all that is in a folder except `spared`. One failure does not stop the rest.
pub fn contents(top: BorrowedFd, spared: Option<&CStr>, progress: &Progress) -> io::Result<()> {
    make_writable(top)?;
    let mut walk = Walk { top, mount: mount_of(top)?, progress, moved_up: 0 };
    let mut failures = 0;
    loop {
        let moved_before = walk.moved_up;
        match walk.empty(top, spared, 0) {
            _ if walk.moved_up > moved_before => {}
            Err(error)
                if error.kind() == io::ErrorKind::DirectoryNotEmpty && failures + 1 < ATTEMPTS =>
            {
                failures += 1
            }
            result => return result,
        }
    }
}

struct Walk<'a> {
    top: BorrowedFd<'a>,
    mount: (u64, u64),
    progress: &'a Progress,
    moved_up: usize,
}

impl Walk<'_> {
    fn empty(&mut self, folder: BorrowedFd, spared: Option<&CStr>, depth: usize) -> io::Result<()> {
        let mut result = Ok(());
        for (name, kind) in
            entries(folder)?.iter().filter(|(name, _)| Some(name.as_c_str()) != spared)
        {
            self.progress.tick();
            result = result
                .and(self.remove(folder, name, *kind, depth).map_err(|error| at(name, &error)));
        }
        result
    }

    fn remove(
        &mut self,
        parent: BorrowedFd,
        name: &CStr,
        kind: FileType,
        depth: usize,
    ) -> io::Result<()> {
        let may_be_folder = matches!(kind, FileType::Directory | FileType::Unknown);
        let Some(folder) =
            may_be_folder.then(|| open_writable(parent, name, self.mount)).transpose()?.flatten()
        else {
            return file(parent, name);
        };
        if depth < DEEPEST {
            return self
                .empty(folder.as_fd(), None, depth + 1)
                .and_then(|()| empty_folder(parent, name));
        }
        let higher = CString::new(format!("deep-{}-{}", std::process::id(), self.moved_up))?;
        rustix::fs::renameat(parent, name, self.top, &higher)?;
        self.moved_up += 1;
        Ok(())
    }
}

/// `None` when the entry is no directory, or is gone.
pub fn open_writable(
    parent: BorrowedFd,
    name: &CStr,
    mount: (u64, u64),
) -> io::Result<Option<OwnedFd>> {
    let opened = match open_folder(parent, name) {
        Err(Errno::ACCESS) => {
            make_openable(parent, name, mount).and_then(|()| open_folder(parent, name))
        }
        other => other,
    };
    let folder = match opened {
        Err(Errno::NOTDIR | Errno::LOOP | Errno::NOENT) => return Ok(None),
        other => other?,
    };
    if mount_of(folder.as_fd())? != mount {
        return Err(Errno::XDEV.into());
    }
    make_writable(folder.as_fd())?;
    Ok(Some(folder))
}

pub fn make_writable(folder: BorrowedFd) -> io::Result<()> {
    let mode = Mode::from_raw_mode(rustix::fs::fstat(folder)?.st_mode);
    if !mode.contains(Mode::RWXU) {
        rustix::fs::fchmod(folder, mode | Mode::RWXU)?;
    }
    Ok(())
}

/// Linux has no chmod that spares symlinks, so the folder is pinned first and changed through that
/// descriptor.
#[cfg(target_os = "linux")]
fn make_openable(parent: BorrowedFd, name: &CStr, mount: (u64, u64)) -> rustix::io::Result<()> {
    use rustix::fd::AsRawFd;
    use rustix::fs::OFlags;
    let pinned = rustix::fs::openat(
        parent,
        name,
        OFlags::PATH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC,
        Mode::empty(),
    )?;
    if mount_of(pinned.as_fd()).ok() != Some(mount) {
        return Err(Errno::XDEV);
    }
    rustix::fs::chmod(format!("/proc/self/fd/{}", pinned.as_raw_fd()), Mode::RWXU)
}

#[cfg(not(target_os = "linux"))]
fn make_openable(parent: BorrowedFd, name: &CStr, _: (u64, u64)) -> rustix::io::Result<()> {
    rustix::fs::chmodat(parent, name, Mode::RWXU, AtFlags::SYMLINK_NOFOLLOW)
}
