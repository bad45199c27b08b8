//! `run` and `sweep`: a private temp root, its lock, and its removal. Only `remove` deletes files.

pub mod checkout;
pub mod child;
mod fold;
pub mod folder;
mod in_use;
pub mod leftovers;
mod progress;
mod remove;
mod survey;
pub mod sweep;

pub use progress::Progress;
pub use survey::Size;

use crate::error::{Error, Result};
use rustix::fd::{AsFd, BorrowedFd, OwnedFd};
use rustix::fs::{Dir, FileType, Mode, OFlags};
use std::ffi::{CStr, CString, OsStr};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// The machine's temp root, held open so that every later step means the same folder.
pub struct TempRoot {
    pub path: PathBuf,
    fd: OwnedFd,
}

impl TempRoot {
    pub fn open() -> Result<Self> {
        let mut set = crate::catalog::TEMP_VARIABLES
            .iter()
            .filter_map(|name| Some((*name, std::env::var_os(name).filter(|value| !value.is_empty())?)));
        // tmplint: allow(tmp-literal) -- this is the root that `run` and `sweep` manage
        let (variable, named) = set.next().unwrap_or(("TMPDIR", "/tmp".into()));
        let named = PathBuf::from(named);
        Self::at(&named).map_err(|error| {
            Error::new(
                format!("cannot open the temp root {}: {error}", named.display()),
                format!("point {variable} at a folder that exists"),
            )
        })
    }

    pub fn at(path: &Path) -> io::Result<Self> {
        let path = std::fs::canonicalize(path)?;
        let fd = rustix::fs::open(&path, OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
        Ok(Self { path, fd })
    }

    /// Sorted.
    pub fn names(&self) -> io::Result<Vec<CString>> {
        let mut names: Vec<_> = entries(self.fd.as_fd())?.into_iter().map(|(name, _)| name).collect();
        names.sort_unstable();
        Ok(names)
    }

    pub fn path_of(&self, name: &CStr) -> PathBuf {
        self.path.join(OsStr::from_bytes(name.to_bytes()))
    }
}

/// Opens a directory itself, never what a symlink points to.
fn open_folder(parent: BorrowedFd, name: &CStr) -> rustix::io::Result<OwnedFd> {
    rustix::fs::openat(
        parent,
        name,
        OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC,
        Mode::empty(),
    )
}

fn entries(folder: BorrowedFd) -> io::Result<Vec<(CString, FileType)>> {
    let listed =
        Dir::read_from(folder)?.map(|entry| entry.map(|entry| (entry.file_name().to_owned(), entry.file_type())));
    Ok(listed
        .filter(|entry| !matches!(entry, Ok((name, _)) if matches!(name.to_bytes(), b"." | b"..")))
        .collect::<rustix::io::Result<_>>()?)
}

/// Equal for two folders on one mount. A device number alone misses a bind mount.
fn mount_of(folder: BorrowedFd) -> io::Result<(u64, u64)> {
    #[cfg(target_os = "linux")]
    if let Ok(found) = rustix::fs::statx(folder, c"", rustix::fs::AtFlags::EMPTY_PATH, rustix::fs::StatxFlags::MNT_ID) {
        return Ok((rustix::fs::makedev(found.stx_dev_major, found.stx_dev_minor), found.stx_mnt_id));
    }
    #[allow(clippy::unnecessary_cast, reason = "the type differs between platforms")]
    Ok((rustix::fs::fstat(folder)?.st_dev as u64, 0))
}

fn is_mine(stat: &rustix::fs::Stat) -> bool {
    stat.st_uid == rustix::process::geteuid().as_raw()
}
