//! The pile from before tmplint: decides which entries that a project's mints made may go. In doubt, they stay.

use super::folder::has_run_name;
use super::in_use::InUse;
use super::survey::Survey;
use super::sweep::{MOUNTED, Outcome, Swept, outcome};
use super::{Progress, TempRoot, is_mine, mount_of, open_folder, remove};
use rustix::fd::AsFd;
use rustix::fs::{AtFlags, FileType, FlockOperation};
use std::ffi::CStr;
use std::io;
use std::time::{Duration, Instant};

/// What people put between digits and capitals, where no rule of spelling tells it from chance: `v2data`, `sha256`.
const COMMON_WORDS: [&str; 24] = [
    "back", "build", "cache", "conf", "copy", "data", "debug", "demo", "draft", "dump", "e2e",
    "file", "final", "i18n", "keep", "logs", "main", "prod", "save", "sha256", "sha512", "test",
    "utf8", "work",
];
/// A long sweep looks at the processes again, but spends no more than a fifth of its time on that.
const IN_USE_HOLDS_FOR: Duration = Duration::from_secs(1);

pub struct Pile<'a> {
    root: &'a TempRoot,
    mount: (u64, u64),
    /// With the time until which it is trusted.
    in_use: (InUse, Instant),
    older_than: Duration,
    delete: bool,
    progress: Progress,
}

impl<'a> Pile<'a> {
    pub fn new(root: &'a TempRoot, older_than: Duration, delete: bool) -> io::Result<Self> {
        let (mount, progress) = (mount_of(root.fd.as_fd())?, Progress::new("sweeping"));
        Ok(Self { root, mount, in_use: look_at_processes(root)?, older_than, delete, progress })
    }

    /// For a name that a mint gives, with its `random` part. `None` when the entry is of another kind or user.
    pub fn sweep(
        &mut self,
        name: &CStr,
        random: &str,
        is_directory: Option<bool>,
    ) -> Option<Swept> {
        let parent = self.root.fd.as_fd();
        let stat =
            rustix::fs::statat(parent, name, AtFlags::SYMLINK_NOFOLLOW).ok().filter(is_mine)?;
        let is_right_kind = match FileType::from_raw_mode(stat.st_mode) {
            FileType::Directory => is_directory != Some(false),
            FileType::RegularFile => is_directory != Some(true),
            _ => false,
        };
        if !is_right_kind || has_run_name(name) {
            return None;
        }
        // Held until the entry is gone.
        let lock = open_folder(parent, name).ok();
        let is_locked = lock.as_ref().is_some_and(|lock| {
            rustix::fs::flock(lock, FlockOperation::NonBlockingLockExclusive).is_err()
        });
        let survey = Survey::of(parent, name, self.mount, &self.progress);
        let doubts = [
            (is_locked || self.is_in_use(name), "a process uses it"),
            (could_be_a_word(random), "its suffix could be a word"),
            (survey.has_mount, MOUNTED),
            (survey.has_foreign_owner, "it holds another user's files"),
            (survey.is_partial, "not all of it can be read"),
        ];
        let outcome = match doubts.into_iter().find(|(applies, _)| *applies) {
            _ if survey.unchanged_for() < self.older_than => Outcome::Recent,
            Some((_, why)) => Outcome::Stays(why),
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

/// Whether somebody may have chosen it: letters in a way that people write them, and perhaps a counter or a year.
fn could_be_a_word(random: &str) -> bool {
    let (letters, digits) =
        random.split_at(random.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let is_lower = |text: &str| text.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    let is_word =
        |text: &str| is_lower(text.strip_prefix(|c: char| c.is_ascii_uppercase()).unwrap_or(text));
    let consonants =
        |text: &str| text.split(|c| "aeiouyAEIOU".contains(c)).map(str::len).max().unwrap_or(0);
    let is_spoken =
        |text: &str| text.len() > 1 && is_word(text) && consonants(text) < text.len().min(3);
    let is_camel_case =
        (1..letters.len()).any(|at| is_spoken(&letters[..at]) && is_spoken(&letters[at..]));
    let is_year =
        |digits: &str| digits.len() == 4 && (digits.starts_with("19") || digits.starts_with("20"));
    let starts_with_year = random.split(|c: char| !c.is_ascii_digit()).next().is_some_and(is_year);
    let is_counter = digits.len() <= 2 || digits.starts_with('0') || is_year(digits);
    let lowered = random.to_ascii_lowercase();
    letters.is_empty()
        || starts_with_year
        || COMMON_WORDS.iter().any(|word| lowered.contains(word))
        || (is_counter
            && (is_word(letters)
                || is_camel_case
                || letters.chars().all(|c| c.is_ascii_uppercase())))
}

#[cfg(test)]
mod tests {
    use super::could_be_a_word;

    #[test]
    fn what_a_person_would_type_could_be_a_word() {
        for typed in [
            "output", "Backup", "README", "build2", "202412", "myData", "run001", "data2024",
            "my_files",
        ] {
            assert!(could_be_a_word(typed), "{typed}");
        }
        for mixed in ["v2data", "sha256", "e2eRun", "2024Q1", "v2_final", "test1234"] {
            assert!(could_be_a_word(mixed), "{mixed}");
        }
        for random in ["k3j9x2", "Xy12Ab", "qWzRtP", "ubvkOu", "7bcdef", "a_c1x9zq", "xkq739"] {
            assert!(!could_be_a_word(random), "{random}");
        }
    }
}
