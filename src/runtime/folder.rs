//! A run folder: `tmplint-XXXXXXXX` in the temp root, with a marker, and a lock on the directory
//! itself.
//!
//! A run holds a shared lock, which its command inherits. A sweep removes only under an exclusive
//! one. The marker is written once the lock is held, so a marked folder that nobody locks has no
//! run starting in it.

use super::survey::{Survey, age, modified};
use super::{Progress, TempRoot, is_mine, mount_of, open_folder, remove};
use rustix::fd::{AsFd, BorrowedFd, OwnedFd};
use rustix::fs::{AtFlags, FileType, FlockOperation, Mode, OFlags};
use rustix::io::Errno;
use std::ffi::{CStr, CString};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

const PREFIX: &str = "tmplint-";
const RANDOM_LENGTH: usize = 8;
const MARKER: &CStr = c".tmplint-run";
pub const TEMP: &CStr = c"tmp";
pub const HOME: &CStr = c"home";
pub const TRACE: &CStr = c".tmplint-trace";

pub struct RunFolder<'a> {
    root: &'a TempRoot,
    pub name: CString,
    fd: OwnedFd,
}

pub enum Found<'a> {
    /// Another user's, a link, a look-alike or gone: none of tmplint's business.
    Foreign,
    Damaged,
    Locked,
    /// Locked for removal. With its age, if it was kept after a failure.
    Claimed(RunFolder<'a>, Option<Duration>),
}

pub fn has_run_name(name: &CStr) -> bool {
    let random = name.to_bytes().strip_prefix(PREFIX.as_bytes());
    random.is_some_and(|random| {
        random.len() == RANDOM_LENGTH
            && random.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    })
}

/// It names its folder, so that a copy under another name is not taken for a run.
fn marker_text(name: &CStr, kept: bool) -> String {
    format!(
        "tmplint run folder v1\n{}\n{}\n",
        name.to_string_lossy(),
        if kept { "kept" } else { "running" }
    )
}

impl<'a> RunFolder<'a> {
    pub fn create(root: &'a TempRoot, with_home: bool) -> io::Result<Self> {
        let name = loop {
            let name = CString::new(format!(
                "{PREFIX}{:08x}",
                RandomState::new().hash_one(std::process::id()) as u32
            ))?;
            match rustix::fs::mkdirat(&root.fd, &name, Mode::RWXU) {
                Err(Errno::EXIST) => {}
                made => break made.map(|()| name)?,
            }
        };
        let folder = Self { root, fd: open_folder(root.fd.as_fd(), &name)?, name };
        let prepare = || -> io::Result<()> {
            rustix::fs::flock(&folder.fd, FlockOperation::LockShared)?;
            folder.mark(false)?;
            [TEMP, HOME][..1 + usize::from(with_home)]
                .iter()
                .try_for_each(|&inner| Ok(rustix::fs::mkdirat(&folder.fd, inner, Mode::RWXU)?))
        };
        prepare().inspect_err(|_| _ = folder.remove(&Progress::new("removing")))?;
        Ok(folder)
    }

    /// Locks a folder for removal, if it is a run folder of this user that nobody has locked.
    pub fn claim(root: &'a TempRoot, name: &CStr) -> Found<'a> {
        let opened = has_run_name(name).then(|| open_folder(root.fd.as_fd(), name).ok()).flatten();
        let Some(fd) = opened.filter(|fd| rustix::fs::fstat(fd).is_ok_and(|stat| is_mine(&stat)))
        else {
            return Found::Foreign;
        };
        if rustix::fs::flock(&fd, FlockOperation::NonBlockingLockExclusive).is_err() {
            return Found::Locked;
        }
        let marker = match rustix::fs::openat(
            &fd,
            MARKER,
            OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC,
            Mode::empty(),
        ) {
            Err(Errno::NOENT) => return Found::Foreign,
            Err(_) => return Found::Damaged,
            Ok(marker) => marker,
        };
        let stat = rustix::fs::fstat(&marker).ok().filter(|stat| {
            is_mine(stat) && FileType::from_raw_mode(stat.st_mode) == FileType::RegularFile
        });
        let mut text = String::new();
        let read = std::fs::File::from(marker).take(200).read_to_string(&mut text);
        match (stat, read, [false, true].into_iter().find(|&kept| text == marker_text(name, kept)))
        {
            (Some(stat), Ok(_), Some(kept)) => Found::Claimed(
                Self { root, name: name.to_owned(), fd },
                kept.then(|| age(modified(&stat))),
            ),
            _ => Found::Damaged,
        }
    }

    pub fn path(&self) -> PathBuf {
        self.root.path_of(&self.name)
    }

    /// The path that the command is given for [`TEMP`] or [`HOME`].
    pub fn spelled(&self, inner: &CStr) -> PathBuf {
        self.root.spelled_path_of(&self.name).join(&*inner.to_string_lossy())
    }

    pub fn lock(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
    }

    /// A kept folder holds no lock, so its marker says that it is kept, and since when.
    pub fn mark(&self, kept: bool) -> io::Result<()> {
        let flags =
            OFlags::WRONLY | OFlags::CREATE | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let mut marker = std::fs::File::from(rustix::fs::openat(
            &self.fd,
            MARKER,
            flags,
            Mode::RUSR | Mode::WUSR,
        )?);
        // Written over the old text, which works even when the run has failed by filling the disk.
        let text = marker_text(&self.name, kept);
        marker.write_all(text.as_bytes())?;
        marker.set_len(text.len() as u64)
    }

    pub fn survey(&self, progress: &Progress) -> io::Result<Survey> {
        Ok(Survey::of(self.root.fd.as_fd(), &self.name, mount_of(self.root.fd.as_fd())?, progress))
    }

    /// Each entry in the command's temp root, and as `../NAME` each one beside it:
    /// `mkdtemp(tmpdir())` makes those.
    pub fn leftovers(&self, progress: &Progress) -> io::Result<Vec<(String, Survey)>> {
        let mount = mount_of(self.fd.as_fd())?;
        // The command may have closed either folder.
        _ = remove::make_writable(self.fd.as_fd())
            .and_then(|()| remove::open_writable(self.fd.as_fd(), TEMP, mount));
        let list = |folder: BorrowedFd, shown_in: &str, own: &[&CStr]| -> io::Result<Vec<_>> {
            let left = super::entries(folder)?
                .into_iter()
                .filter(|(name, _)| !own.contains(&name.as_c_str()));
            let surveyed = |(name, _): (CString, _)| {
                (
                    [shown_in, &name.to_string_lossy()].concat(),
                    Survey::of(folder, &name, mount, progress),
                )
            };
            Ok(left.map(surveyed).collect())
        };
        let mut left = match open_folder(self.fd.as_fd(), TEMP) {
            // The command may remove its own temp root.
            Err(Errno::NOENT) => Vec::new(),
            temp => list(temp?.as_fd(), "", &[])?,
        };
        if !self.is_gone() {
            left.extend(list(self.fd.as_fd(), "../", &[MARKER, TEMP, HOME, TRACE])?);
        }
        Ok(left)
    }

    pub fn is_gone(&self) -> bool {
        matches!(
            rustix::fs::statat(&self.root.fd, &self.name, AtFlags::SYMLINK_NOFOLLOW),
            Err(Errno::NOENT)
        )
    }

    /// The marker goes last, so that a later sweep takes up a removal that failed.
    pub fn remove(&self, progress: &Progress) -> io::Result<()> {
        let (held, named) = (
            rustix::fs::fstat(&self.fd)?,
            rustix::fs::statat(&self.root.fd, &self.name, AtFlags::SYMLINK_NOFOLLOW),
        );
        match named {
            Err(Errno::NOENT) if held.st_nlink == 0 => return Ok(()),
            Ok(named) if (named.st_dev, named.st_ino) == (held.st_dev, held.st_ino) => {}
            _ => return Err(io::Error::other("it was moved or replaced")),
        }
        if mount_of(self.fd.as_fd())? != mount_of(self.root.fd.as_fd())? {
            return Err(io::Error::other("it is a mount point"));
        }
        remove::contents(self.fd.as_fd(), Some(MARKER), progress)?;
        remove::file(self.fd.as_fd(), MARKER)?;
        remove::empty_folder(self.root.fd.as_fd(), &self.name).inspect_err(|_| _ = self.mark(false))
    }
}
