//! Measures a tree without changing it, and notes what speaks against removing it.

use super::{Progress, entries, is_mine, mount_of, open_folder};
use rustix::fd::{AsFd, BorrowedFd};
use rustix::fs::{AtFlags, FileType, Stat};
use std::ffi::CStr;
use std::time::{Duration, SystemTime};

/// Each level holds a descriptor.
const DEEPEST: usize = 200;

#[derive(Debug, Clone, Copy, Default)]
pub struct Size {
    /// Of regular files.
    pub bytes: u64,
    pub inodes: usize,
}

impl std::ops::AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.inodes += other.inodes;
    }
}

#[derive(Debug, Default)]
pub struct Survey {
    pub size: Size,
    last_change: Duration,
    pub has_mount: bool,
    pub has_foreign_owner: bool,
    /// A folder could not be read, or lay too deep.
    pub is_partial: bool,
}

/// Since 1970.
pub fn modified(stat: &Stat) -> Duration {
    Duration::new(stat.st_mtime.try_into().unwrap_or(0), stat.st_mtime_nsec.try_into().unwrap_or(0))
}

pub fn age(modified: Duration) -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(modified)
}

impl Survey {
    pub fn of(parent: BorrowedFd, name: &CStr, mount: (u64, u64), progress: &Progress) -> Self {
        let mut survey = Self::default();
        survey.add(parent, name, mount, 0, progress);
        survey
    }

    /// How long ago anything in it last changed.
    pub fn unchanged_for(&self) -> Duration {
        age(self.last_change)
    }

    fn add(
        &mut self,
        parent: BorrowedFd,
        name: &CStr,
        mount: (u64, u64),
        depth: usize,
        progress: &Progress,
    ) {
        progress.tick();
        self.size.inodes += 1;
        let Ok(stat) = rustix::fs::statat(parent, name, AtFlags::SYMLINK_NOFOLLOW) else {
            return self.is_partial = true;
        };
        self.last_change = self.last_change.max(modified(&stat));
        self.has_foreign_owner |= !is_mine(&stat);
        match FileType::from_raw_mode(stat.st_mode) {
            FileType::RegularFile => {
                self.size += Size { bytes: u64::try_from(stat.st_size).unwrap_or(0), inodes: 0 }
            }
            FileType::Directory => {
                let Some(folder) = open_folder(parent, name).ok().filter(|_| depth < DEEPEST)
                else {
                    return self.is_partial = true;
                };
                if mount_of(folder.as_fd()).ok() != Some(mount) {
                    return self.has_mount = true;
                }
                let Ok(inside) = entries(folder.as_fd()) else { return self.is_partial = true };
                inside.iter().for_each(|(name, _)| {
                    self.add(folder.as_fd(), name, mount, depth + 1, progress)
                });
            }
            _ => {}
        }
    }
}
