//! Decides what in the temp root may go. In doubt, it stays.

use super::folder::{Found, RunFolder, has_run_name};
use super::in_use::InUse;
use super::survey::Survey;
use super::{Progress, Size, TempRoot, is_mine, mount_of, open_folder, remove};
use crate::finding::NamePattern;
use crate::roots::HOLE;
use rustix::fd::AsFd;
use rustix::fs::{AtFlags, FileType, FlockOperation};
use std::ffi::{CStr, CString};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

const KEPT_FOR: Duration = Duration::from_secs(3 * 24 * 3600);
/// Each claimed folder holds a descriptor.
const CLAIMS_AT_ONCE: usize = 64;
const SHORTEST_PREFIX: usize = 3;
const MOUNTED: &str = "it holds a mount point";

#[derive(Debug)]
pub enum Outcome {
    /// It was removed or, in a dry run, would be.
    Gone,
    Stays(&'static str),
    Failed(String),
}

pub struct Swept {
    pub path: PathBuf,
    pub size: Size,
    pub outcome: Outcome,
}

fn outcome(removal: io::Result<()>) -> Outcome {
    removal.map_or_else(|error| Outcome::Failed(error.to_string()), |()| Outcome::Gone)
}

/// Removes the folders of dead runs, and kept ones that are old enough.
pub fn runs(root: &TempRoot, names: &[CString], dry_run: bool) -> Vec<Swept> {
    let (mut swept, mut claimed) = (Vec::new(), Vec::new());
    let mut progress = Progress::new("sweeping");
    let stays =
        |name: &CStr, why| Swept { path: root.path_of(name), size: Size::default(), outcome: Outcome::Stays(why) };
    let mut names = names.iter().filter(|name| has_run_name(name)).peekable();
    while let Some(name) = names.next() {
        match RunFolder::claim(root, name) {
            Found::Foreign => {}
            Found::Damaged => swept.push(stays(name, "its marker is damaged")),
            Found::Locked => swept.push(stays(name, "its run is still going")),
            Found::Claimed(_, Some(age)) if age < KEPT_FOR => {
                swept.push(stays(name, "it was kept less than three days ago"))
            }
            Found::Claimed(folder, _) => claimed.push(folder),
        }
        if claimed.is_empty() || (claimed.len() < CLAIMS_AT_ONCE && names.peek().is_some()) {
            continue;
        }
        // Processes are looked at once the locks are held, so that none can join in between.
        let in_use = InUse::under(&root.path);
        for folder in claimed.drain(..) {
            let mut size = Size::default();
            let outcome = match &in_use {
                Err(error) => Outcome::Failed(error.to_string()),
                Ok(in_use) if in_use.has(&folder.name) => Outcome::Stays("a process still uses it"),
                Ok(_) => outcome(folder.survey(&mut progress).and_then(|survey| {
                    size = survey.size;
                    match (survey.has_mount, dry_run) {
                        (true, _) => Err(io::Error::other(MOUNTED)),
                        (_, true) => Ok(()),
                        _ => folder.remove(&mut progress),
                    }
                })),
            };
            swept.push(Swept { path: folder.path(), size, outcome });
        }
    }
    swept
}

/// Whether a pattern says enough about a name to delete on its word.
pub fn is_distinctive(pattern: &NamePattern) -> bool {
    !pattern.is_default
        && pattern.prefix.chars().count() >= SHORTEST_PREFIX
        && !pattern.prefix.contains(HOLE)
        && !pattern.suffix.contains(HOLE)
}

/// `output`, `Backup`, `README`, `build2` or `202412`: somebody may have chosen it.
fn could_be_a_word(random: &str) -> bool {
    let letters = random.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_lower = |text: &str| text.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    let is_word = is_lower(letters.get(1..).unwrap_or_default()) || letters.chars().all(|c| c.is_ascii_uppercase());
    letters.is_empty()
        || (is_word && random.len() - letters.len() <= 2 && !letters.starts_with(|c: char| c.is_ascii_digit()))
}

/// The pile from before tmplint: this user's entries that one of the project's mints made.
pub struct Pile<'a> {
    root: &'a TempRoot,
    mount: (u64, u64),
    in_use: InUse,
    older_than: Duration,
    delete: bool,
    progress: Progress,
}

impl<'a> Pile<'a> {
    pub fn new(root: &'a TempRoot, older_than: Duration, delete: bool) -> io::Result<Self> {
        Ok(Self {
            root,
            mount: mount_of(root.fd.as_fd())?,
            in_use: InUse::under(&root.path)?,
            older_than,
            delete,
            progress: Progress::new("sweeping"),
        })
    }

    /// `None` when the entry is not one that `pattern` made for this user.
    pub fn sweep(&mut self, name: &CStr, pattern: &NamePattern) -> Option<Swept> {
        let parent = self.root.fd.as_fd();
        let random =
            pattern.random_part_of(name.to_str().ok()?).filter(|_| is_distinctive(pattern) && !has_run_name(name))?;
        let stat = rustix::fs::statat(parent, name, AtFlags::SYMLINK_NOFOLLOW).ok().filter(is_mine)?;
        let kind = Some(FileType::from_raw_mode(stat.st_mode))
            .filter(|kind| matches!(kind, FileType::Directory | FileType::RegularFile))?;
        if pattern.is_directory.is_some_and(|is_directory| is_directory != (kind == FileType::Directory)) {
            return None;
        }
        let survey = Survey::of(parent, name, self.mount, &mut self.progress);
        let lock = open_folder(parent, name).ok();
        let is_locked = lock
            .as_ref()
            .is_some_and(|lock| rustix::fs::flock(lock, FlockOperation::NonBlockingLockExclusive).is_err());
        let doubts = [
            (survey.unchanged_for() < self.older_than, "it changed recently"),
            (is_locked || self.in_use.has(name), "a process uses it"),
            (could_be_a_word(random), "its suffix could be a word"),
            (survey.has_mount, MOUNTED),
            (survey.has_foreign_owner, "it holds another user's files"),
            (survey.is_partial, "not all of it can be read"),
        ];
        let outcome = match doubts.into_iter().find(|(applies, _)| *applies) {
            Some((_, why)) => Outcome::Stays(why),
            None if self.delete => outcome(remove::tree(parent, name, &mut self.progress)),
            None => Outcome::Gone,
        };
        Some(Swept { path: self.root.path_of(name), size: survey.size, outcome })
    }
}
