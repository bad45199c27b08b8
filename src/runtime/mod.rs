//! `run` and `sweep`: a private temp root, its lock and its removal, what a command left there or
//! in the git checkout, and the lines of source that made it.
//!
//! `remove` is the only code here that unlinks anything. `checkout::reap` also has git remove
//! branches and worktrees.

pub mod attribution;
pub mod checkout;
pub mod child;
pub mod folder;
mod group_probe;
mod in_use;
pub mod new_files;
mod progress;
mod remove;
mod survey;
pub mod sweep;
pub mod trace;
pub mod watch;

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
    /// As the environment has it, symlinks and all.
    spelled: PathBuf,
    /// Those that name a temp root.
    variables: &'static [&'static str],
    fd: OwnedFd,
}

impl TempRoot {
    pub fn open(variables: &'static [&'static str]) -> Result<Self> {
        let mut set = variables.iter().filter_map(|name| {
            Some((*name, std::env::var_os(name).filter(|value| !value.is_empty())?))
        });
        // tmplint: allow(tmp-literal) -- this is the root that `run` and `sweep` manage
        let (variable, named) = set.next().unwrap_or(("TMPDIR", "/tmp".into()));
        let named = PathBuf::from(named);
        let open = || {
            let path = std::fs::canonicalize(&named)?;
            Ok(Self { fd: open_path(&path)?, path, spelled: named.clone(), variables })
        };
        open().map_err(|error: io::Error| {
            Error::new(
                format!("cannot open the temp root {}: {error}", named.display()),
                format!("point {variable} at a folder that exists"),
            )
        })
    }

    /// Sorted.
    pub fn names(&self) -> io::Result<Vec<CString>> {
        sorted_names(self.fd.as_fd())
    }

    /// The same path for a command to use. Resolving symlinks could make it too long for a socket:
    /// on macOS, it puts `/private` in front.
    pub fn spelled_path_of(&self, name: &CStr) -> PathBuf {
        let root = if self.spelled.is_absolute() { &self.spelled } else { &self.path };
        root.components().collect::<PathBuf>().join(OsStr::from_bytes(name.to_bytes()))
    }

    pub fn path_of(&self, name: &CStr) -> PathBuf {
        self.path.join(OsStr::from_bytes(name.to_bytes()))
    }
}

/// Follows symlinks. A folder that cannot be listed, as with mode 1733, can still hold a run.
fn open_path(path: &Path) -> io::Result<OwnedFd> {
    #[cfg(target_os = "linux")]
    let access = OFlags::PATH;
    #[cfg(not(target_os = "linux"))]
    let access = OFlags::RDONLY;
    Ok(rustix::fs::open(path, access | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?)
}

fn sorted_names(folder: BorrowedFd) -> io::Result<Vec<CString>> {
    let mut names: Vec<_> = entries(folder)?.into_iter().map(|(name, _)| name).collect();
    names.sort_unstable();
    Ok(names)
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
    let listed = Dir::new(open_folder(folder, c".")?)?
        .map(|entry| entry.map(|entry| (entry.file_name().to_owned(), entry.file_type())));
    Ok(listed
        .filter(|entry| !matches!(entry, Ok((name, _)) if matches!(name.to_bytes(), b"." | b"..")))
        .collect::<rustix::io::Result<_>>()?)
}

/// Equal for two folders on one mount. A device number alone misses a bind mount.
#[cfg(target_os = "linux")]
fn mount_of(folder: BorrowedFd) -> io::Result<(u64, u64)> {
    use rustix::fd::AsRawFd;
    use rustix::fs::{AtFlags, StatxFlags, makedev, statx};
    let found = statx(folder, c"", AtFlags::EMPTY_PATH, StatxFlags::MNT_ID).ok();
    if let Some(found) = found.filter(|found| found.stx_mask & StatxFlags::MNT_ID.bits() != 0) {
        return Ok((makedev(found.stx_dev_major, found.stx_dev_minor), found.stx_mnt_id));
    }
    // Before Linux 5.8, only /proc has the mount's id.
    let about = std::fs::read_to_string(format!("/proc/self/fdinfo/{}", folder.as_raw_fd()))
        .unwrap_or_default();
    let id = about.lines().find_map(|line| line.strip_prefix("mnt_id:")?.trim().parse().ok());
    Ok((device_of(folder)?, id.unwrap_or(0)))
}

#[cfg(not(target_os = "linux"))]
fn mount_of(folder: BorrowedFd) -> io::Result<(u64, u64)> {
    Ok((device_of(folder)?, 0))
}

#[allow(clippy::unnecessary_cast, reason = "the type differs between platforms")]
fn device_of(folder: BorrowedFd) -> io::Result<u64> {
    Ok(rustix::fs::fstat(folder)?.st_dev as u64)
}

fn is_mine(stat: &rustix::fs::Stat) -> bool {
    stat.st_uid == rustix::process::geteuid().as_raw()
}
