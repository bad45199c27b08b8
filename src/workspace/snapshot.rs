//! A checkout as git's index or a revision has it. Paths are absolute, as if it were checked out.

use crate::error::Result;
use crate::workspace::files::{Kind, without_dots};
use crate::workspace::git::{Git, path_from_bytes, records};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// As on Linux. A longer chain of symlinks is taken for a loop.
const MOST_LINKS: usize = 40;

pub struct Snapshot {
    git: Git,
    /// Folders are implied by what they hold; only a submodule is listed as one.
    entries: BTreeMap<PathBuf, Entry>,
    /// There are as many readers as threads that have read at once.
    idle: Mutex<Vec<BlobReader>>,
}

struct Entry {
    kind: Kind,
    /// `None` for a file with a merge conflict.
    object: Option<String>,
}

impl Snapshot {
    pub fn index(git: &Git) -> Result<Self> {
        let listed = git.run(["ls-files", "-z", "--stage"])?;
        Ok(Self::new(git, &listed, |[_mode, object, stage]| (stage == "0").then_some(object)))
    }

    pub fn revision(git: &Git, commit: &str) -> Result<Self> {
        let listed = git.run(["ls-tree", "-r", "-z", commit])?;
        Ok(Self::new(git, &listed, |[_mode, _type, object]| Some(object)))
    }

    /// Each record has three fields, a tab and a path.
    fn new(git: &Git, listed: &[u8], object_of: fn([&str; 3]) -> Option<&str>) -> Self {
        let entry = |record: &[u8]| {
            let (fields, path) = record.split_at(memchr::memchr(b'\t', record)?);
            let fields: [_; 3] =
                Vec::from_iter(str::from_utf8(fields).ok()?.split(' ')).try_into().ok()?;
            let kind = match fields[0] {
                "120000" => Kind::Link,
                "160000" => Kind::Folder,
                _ => Kind::File,
            };
            let object = object_of(fields).map(str::to_owned);
            Some((git.top.join(path_from_bytes(&path[1..])), Entry { kind, object }))
        };
        let entries = records(listed).filter_map(entry).collect();
        Self { git: git.clone(), entries, idle: Mutex::default() }
    }

    /// What a folder holds at any depth, from that folder.
    fn under<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = (&'a Path, &'a Entry)> {
        let after = self.entries.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        after.map_while(move |(path, entry)| Some((path.strip_prefix(folder).ok()?, entry)))
    }

    pub fn files_in<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.under(folder).filter(|(_, entry)| entry.kind == Kind::File).map(|(path, _)| path)
    }

    pub fn names_in(&self, folder: &Path) -> Vec<OsString> {
        let Ok(folder) = self.resolve(folder, true) else { return Vec::new() };
        self.under(&folder).filter_map(|(path, _)| Some(path.iter().next()?.to_owned())).collect()
    }

    /// Replaces the symlinks on the way to a path and, with `follow`, one at its end.
    fn resolve(&self, path: &Path, follow: bool) -> io::Result<PathBuf> {
        let mut path = without_dots(path);
        for _ in 0..MOST_LINKS {
            let mut on_the_way = path.ancestors().take_while(|above| *above != self.git.top);
            let nearest = on_the_way.find_map(|above| self.entries.get_key_value(above));
            let is_followed = |(at, entry): &(&PathBuf, &Entry)| {
                entry.kind == Kind::Link && (follow || **at != path)
            };
            let Some((link, entry)) = nearest.filter(is_followed) else { return Ok(path) };
            let mut target = Vec::new();
            self.read_entry(entry, u64::MAX, &mut target)?;
            let rest = path.strip_prefix(link).unwrap_or(&path);
            path = without_dots(&link.with_file_name(path_from_bytes(&target)).join(rest));
        }
        Err(io::Error::other("too many levels of symlinks"))
    }

    pub fn kind(&self, path: &Path, follow: bool) -> io::Result<Kind> {
        let path = self.resolve(path, follow)?;
        match self.entries.get(&path) {
            Some(entry) => Ok(entry.kind),
            None if path == self.git.top || self.under(&path).next().is_some() => Ok(Kind::Folder),
            None => Err(ErrorKind::NotFound.into()),
        }
    }

    pub fn read_start(&self, path: &Path, most: u64, buffer: &mut Vec<u8>) -> io::Result<u64> {
        let entry = self.entries.get(&self.resolve(path, true)?).ok_or(ErrorKind::NotFound)?;
        self.read_entry(entry, most, buffer)
    }

    fn read_entry(&self, entry: &Entry, most: u64, buffer: &mut Vec<u8>) -> io::Result<u64> {
        let object =
            entry.object.as_ref().ok_or_else(|| io::Error::other("it has a merge conflict"))?;
        let idle = self.idle().pop();
        let mut reader = idle.map_or_else(|| BlobReader::start(&self.git), Ok)?;
        // A reader that failed is not used again: some versions of git exit on a missing object.
        let size = reader.read(object, most, buffer)?;
        self.idle().push(reader);
        Ok(size)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<BlobReader>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A running `git cat-file --batch`.
struct BlobReader {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl BlobReader {
    fn start(git: &Git) -> io::Result<Self> {
        let mut command = git.command();
        command.args(["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Not passed on as `NotFound`, which would say that the file is gone.
        let mut child = command
            .spawn()
            .map_err(|error| io::Error::other(format!("cannot run git: {error}")))?;
        let (requests, replies) =
            child.stdin.take().zip(child.stdout.take()).ok_or(ErrorKind::BrokenPipe)?;
        Ok(Self { child, requests, replies: BufReader::new(replies) })
    }

    fn read(&mut self, object: &str, most: u64, buffer: &mut Vec<u8>) -> io::Result<u64> {
        self.requests.write_all(format!("{object}\n").as_bytes())?;
        let mut header = String::new();
        self.replies.read_line(&mut header)?;
        let size = header.trim_end().split_once(" blob ").and_then(|(_, size)| size.parse().ok());
        let size: u64 =
            size.ok_or_else(|| io::Error::other("git lacks its content, as in a partial clone"))?;
        // A line feed follows the content.
        let mut reply = (&mut self.replies).take(size + 1);
        (&mut reply).take(most.min(size)).read_to_end(buffer)?;
        io::copy(&mut reply, &mut io::sink())?;
        if reply.limit() > 0 { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(size) }
    }
}

impl Drop for BlobReader {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
