//! `sweep --leftovers`: decides which entries that a project's mints made may go. In doubt, one
//! stays.

use super::evidence::{self, ModeSays};
use super::{MOUNTED, Outcome, Swept, outcome};
use crate::diagnostic::NamePattern;
use crate::runtime::folder::has_run_name;
use crate::runtime::in_use::InUse;
use crate::runtime::survey::Survey;
use crate::runtime::{Progress, TempRoot, is_mine, mount_of, open_folder, remove};
use rustix::fd::AsFd;
use rustix::fs::{AtFlags, FileType, FlockOperation, Mode};
use std::ffi::CStr;
use std::io;
use std::time::{Duration, Instant};

/// A long sweep looks at the processes again, but spends no more than a fifth of its time on that.
const IN_USE_HOLDS_FOR: Duration = Duration::from_secs(1);

pub struct LeftoverSweep<'a> {
    root: &'a TempRoot,
    mount: (u64, u64),
    /// With the time until which it is trusted.
    in_use: (InUse, Instant),
    older_than: Duration,
    delete: bool,
    umask: u32,
    progress: Progress,
}

impl<'a> LeftoverSweep<'a> {
    pub fn new(root: &'a TempRoot, older_than: Duration, delete: bool) -> io::Result<Self> {
        let (mount, progress) = (mount_of(root.fd.as_fd())?, Progress::new("sweeping"));
        // The umask can be read only by setting it.
        let umask = rustix::process::umask(Mode::RWXG | Mode::RWXO);
        rustix::process::umask(umask);
        let umask = widened(umask.as_raw_mode());
        Ok(Self {
            root,
            mount,
            in_use: look_at_processes(root)?,
            older_than,
            delete,
            umask,
            progress,
        })
    }

    /// For a name that `pattern` gives. `is_claimed`: a suppressed line gives it too.
    /// `None` when the entry is of another kind or user.
    pub fn sweep(&mut self, name: &CStr, pattern: &NamePattern, is_claimed: bool) -> Option<Swept> {
        let random = pattern.random_part_of(name.to_str().ok()?)?;
        let parent = self.root.fd.as_fd();
        let stat =
            rustix::fs::statat(parent, name, AtFlags::SYMLINK_NOFOLLOW).ok().filter(is_mine)?;
        let is_directory = match FileType::from_raw_mode(stat.st_mode) {
            FileType::Directory => true,
            FileType::RegularFile => false,
            _ => return None,
        };
        if pattern.is_directory == Some(!is_directory) || has_run_name(name) {
            return None;
        }
        let mode =
            ModeSays::of(widened(stat.st_mode), is_directory, pattern.is_private, self.umask);
        // Held until the entry is gone.
        let lock = open_folder(parent, name).ok();
        let is_locked = lock.as_ref().is_some_and(|lock| {
            rustix::fs::flock(lock, FlockOperation::NonBlockingLockExclusive).is_err()
        });
        let survey = Survey::of(parent, name, self.mount, &self.progress);
        let doubts = [
            is_claimed.then_some("a suppressed line mints this name"),
            (is_locked || self.is_in_use(name)).then_some("a process uses it"),
            survey.has_mount.then_some(MOUNTED),
            survey.has_foreign_owner.then_some("it holds another user's files"),
            survey.is_partial.then_some("not all of it can be read"),
            evidence::doubt(random, mode),
        ];
        let outcome = match doubts.into_iter().flatten().next() {
            _ if survey.unchanged_for() < self.older_than => Outcome::Recent,
            Some(why) => Outcome::Stays(why),
            None if self.delete => outcome(remove::tree(parent, name, &self.progress)),
            None => Outcome::Gone,
        };
        Some(Swept { path: self.root.path_of(name), size: survey.size, outcome })
    }

    fn is_in_use(&mut self, name: &CStr) -> bool {
        if Instant::now() > self.in_use.1 {
            let Ok(fresh) = look_at_processes(self.root) else { return true };
            self.in_use = fresh;
        }
        self.in_use.0.has(name)
    }
}

fn look_at_processes(root: &TempRoot) -> io::Result<(InUse, Instant)> {
    let started = Instant::now();
    let in_use = InUse::under(root)?;
    Ok((in_use, Instant::now() + IN_USE_HOLDS_FOR.max(started.elapsed() * 4)))
}

/// A mode has 16 bits on macOS, and 32 on Linux.
fn widened(mode: impl Into<u32>) -> u32 {
    mode.into()
}
