//! The one way to read a project's files: from the disk, git's index or a revision, with unsaved
//! text laid over any of them.
//!
//! A path is relative to the project root, or absolute. `is_file`, `is_folder` and reading follow
//! symlinks, and `kind` does not.

use crate::error::Result;
use crate::source::{Dialect, decode, is_bare_name, normalize};
use crate::workspace::git::Git;
use crate::workspace::snapshot::Snapshot;
use std::any::Any;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// Cheap to clone, and shared between threads.
#[derive(Clone)]
pub struct Files {
    root: PathBuf,
    /// `None` for the disk.
    snapshot: Option<Arc<Snapshot>>,
    /// By absolute path.
    overlay: BTreeMap<PathBuf, Arc<[u8]>>,
    /// What a higher layer has worked out from the saved files. Copies share it, whatever their
    /// overlay.
    memory: Option<Arc<dyn Any + Send + Sync>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A pipe, a socket or a device.
    Special,
}

impl From<fs::Metadata> for Kind {
    fn from(found: fs::Metadata) -> Self {
        match () {
            () if found.is_file() => Self::File,
            () if found.is_dir() => Self::Folder,
            () if found.is_symlink() => Self::Link,
            () => Self::Special,
        }
    }
}

/// Whether a path that was listed a moment ago has been removed or replaced since.
pub fn is_gone(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory)
}

/// Takes out each `..` with the name before it.
pub fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut clean, part| {
        match part {
            Component::ParentDir => _ = clean.pop(),
            _ => clean.push(part),
        }
        clean
    })
}

impl Files {
    pub fn disk(root: &Path) -> Self {
        Self { root: root.to_owned(), snapshot: None, overlay: BTreeMap::new(), memory: None }
    }

    /// What is staged.
    pub fn index(git: &Git) -> Result<Self> {
        Ok(Self::of_snapshot(git, Snapshot::index(git)?))
    }

    pub fn revision(git: &Git, commit: &str) -> Result<Self> {
        Ok(Self::of_snapshot(git, Snapshot::revision(git, commit)?))
    }

    fn of_snapshot(git: &Git, snapshot: Snapshot) -> Self {
        let root = git.top.join(&git.prefix).components().collect();
        Self { root, snapshot: Some(Arc::new(snapshot)), ..Self::disk(&git.top) }
    }

    /// The same files, as seen from another folder.
    pub fn rooted_at(self, root: &Path) -> Self {
        Self { root: root.to_owned(), ..self }
    }

    /// Lays `content` over a file, which need not exist.
    pub fn with_overlay(mut self, path: impl AsRef<Path>, content: impl Into<Arc<[u8]>>) -> Self {
        self.overlay.insert(without_dots(&self.root.join(path)), content.into());
        self
    }

    pub fn with_memory(self, memory: Arc<impl Any + Send + Sync>) -> Self {
        Self { memory: Some(memory), ..self }
    }

    pub fn memory<T: Any>(&self) -> Option<&T> {
        self.memory.as_ref()?.downcast_ref()
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    fn overlaid(&self, path: &Path) -> Option<&[u8]> {
        let may_be = !self.overlay.is_empty();
        may_be.then(|| self.overlay.get(&without_dots(path)))?.map(|content| &**content)
    }

    fn look_up(&self, path: &Path, follow: bool) -> io::Result<Kind> {
        let path = self.root.join(path);
        if self.overlaid(&path).is_some() {
            return Ok(Kind::File);
        }
        self.saved_kind(&path, follow).or_else(|error| {
            let holds_overlay = self.overlay.keys().any(|file| file.starts_with(&path));
            if holds_overlay { Ok(Kind::Folder) } else { Err(error) }
        })
    }

    fn saved_kind(&self, path: &Path, follow: bool) -> io::Result<Kind> {
        match &self.snapshot {
            Some(snapshot) => snapshot.kind(path, follow),
            None if follow => fs::metadata(path).map(Kind::from),
            None => fs::symlink_metadata(path).map(Kind::from),
        }
    }

    pub fn kind(&self, path: impl AsRef<Path>) -> io::Result<Kind> {
        self.look_up(path.as_ref(), false)
    }

    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        self.look_up(path.as_ref(), true).is_ok()
    }

    pub fn is_file(&self, path: impl AsRef<Path>) -> bool {
        matches!(self.look_up(path.as_ref(), true), Ok(Kind::File))
    }

    pub fn is_folder(&self, path: impl AsRef<Path>) -> bool {
        matches!(self.look_up(path.as_ref(), true), Ok(Kind::Folder))
    }

    pub fn is_link(&self, path: impl AsRef<Path>) -> bool {
        matches!(self.kind(path), Ok(Kind::Link))
    }

    /// The sorted names in a folder; none if it cannot be listed.
    pub fn names_in(&self, folder: impl AsRef<Path>) -> Vec<String> {
        let folder = self.root.join(folder);
        let mut names: Vec<_> = match &self.snapshot {
            Some(snapshot) => snapshot.names_in(&folder),
            None => {
                let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
                entries.map(|entry| entry.file_name()).collect()
            }
        };
        let unsaved = self.overlay.keys().filter_map(|file| file.strip_prefix(&folder).ok());
        names.extend(unsaved.filter_map(|rest| Some(rest.iter().next()?.to_owned())));
        names.sort_unstable();
        names.dedup();
        names.iter().map(|name| name.to_string_lossy().into_owned()).collect()
    }

    /// The regular files under the root, from the root, if they come from git. The disk has no such
    /// list, and must be walked.
    pub fn in_git(&self) -> Option<impl Iterator<Item = &Path>> {
        Some(self.snapshot.as_ref()?.files_in(&self.root))
    }

    /// The files under the root that the overlay has, from the root.
    pub fn overlaid_paths(&self) -> impl Iterator<Item = &Path> {
        self.overlay.keys().filter_map(|file| file.strip_prefix(&self.root).ok())
    }

    /// Those of them that only the overlay has.
    pub fn unsaved(&self) -> impl Iterator<Item = &Path> {
        self.overlaid_paths().filter(|file| self.saved_kind(&self.root.join(file), false).is_err())
    }

    /// Fills `buffer` with at most `most` bytes of a regular file, and returns the whole file's
    /// size.
    pub fn read_start(
        &self,
        path: impl AsRef<Path>,
        most: u64,
        buffer: &mut Vec<u8>,
    ) -> io::Result<u64> {
        let path = self.root.join(path);
        buffer.clear();
        if let Some(content) = self.overlaid(&path) {
            content.take(most).read_to_end(buffer)?;
            return Ok(content.len() as u64);
        }
        if let Some(snapshot) = &self.snapshot {
            return snapshot.read_start(&path, most, buffer);
        }
        let file = fs::File::open(path)?;
        let length = (&file).take(most).read_to_end(buffer)? as u64;
        Ok(if length < most { length } else { file.metadata()?.len() })
    }

    /// Fails with `InvalidInput` on what is not a regular file, since a pipe would never end.
    pub fn read(&self, path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
        if self.look_up(path.as_ref(), true)? != Kind::File {
            return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a file"));
        }
        let mut content = Vec::new();
        self.read_start(path, u64::MAX, &mut content)?;
        Ok(content)
    }

    /// By a file's extension or, if it has none, by its `#!` line.
    pub fn dialect(&self, path: impl AsRef<Path>) -> Option<Dialect> {
        let (path, mut start) = (path.as_ref(), Vec::new());
        let name = path.file_name()?.to_string_lossy();
        if !is_bare_name(&name) {
            return Dialect::of(&name);
        }
        self.is_file(path).then(|| self.read_start(path, 512, &mut start))?.ok()?;
        Dialect::of_shebang(&decode(&start))
    }

    /// A path in the case that its folders list it in, where the file system takes any case.
    pub fn respelled(&self, path: &Path) -> PathBuf {
        path.iter().fold(PathBuf::new(), |folder, name| {
            let listed = name.to_str().and_then(|name| self.listed_name(&folder, name));
            folder.join(listed.as_deref().map_or(name, AsRef::as_ref))
        })
    }

    fn listed_name(&self, folder: &Path, name: &str) -> Option<String> {
        let lower = name.to_lowercase();
        let other = if lower == name { name.to_uppercase() } else { lower.clone() };
        // Where case matters, this one look-up spares the listing.
        self.kind(folder.join(other)).and_then(|_| self.kind(folder.join(name))).ok()?;
        let alike = self.names_in(folder).into_iter().filter(|it| it.to_lowercase() == lower);
        alike.max_by_key(|listed| listed == name)
    }

    /// A file as the parsers see it, so that the spans of findings fit it.
    pub fn text(&self, path: impl AsRef<Path>) -> io::Result<String> {
        Ok(normalize(decode(&self.read(path)?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::process::Command;

    fn git(folder: &Path, arguments: &str) {
        let mut git = Command::new("git");
        git.current_dir(folder).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        git.args(["-c", "user.name=t", "-c", "user.email=t@example.com"]);
        let output = git.args(arguments.split(' ')).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// A project in `app/`, whose `a.py` differs between HEAD, the index and the disk.
    fn checkout() -> (tempfile::TempDir, Git) {
        let top = tempfile::tempdir().unwrap();
        let app = top.path().join("app");
        fs::create_dir_all(app.join("lib/deep")).unwrap();
        for (path, text) in [("a.py", "committed"), ("lib/deep/b c.py", "b"), ("../up.json", "up")]
        {
            fs::write(app.join(path), text).unwrap();
        }
        #[cfg(unix)]
        for (link, target) in [("short", "lib/deep"), ("up", "../up.json"), ("loop", "loop")] {
            std::os::unix::fs::symlink(target, app.join(link)).unwrap();
        }
        ["init -q", "add .", "commit -qm first"].iter().for_each(|step| git(top.path(), step));
        fs::write(app.join("a.py"), "staged").unwrap();
        git(top.path(), "add .");
        fs::write(app.join("a.py"), "saved").unwrap();
        let seen_from_app = Git::around(&app, Path::new("/")).unwrap();
        (top, seen_from_app)
    }

    #[test]
    fn each_source_has_its_own_content_and_all_answer_alike() {
        let (top, git) = checkout();
        for (files, content) in [
            (Files::disk(&top.path().join("app")), "saved"),
            (Files::index(&git).unwrap(), "staged"),
            (Files::revision(&git, "HEAD").unwrap(), "committed"),
        ] {
            assert_eq!(files.text("a.py").unwrap(), content);
            assert_eq!(files.text("./lib/../../up.json").unwrap(), "up");
            assert!(files.is_folder("") && files.is_folder("lib") && !files.is_file("lib"));
            assert!(files.is_file("lib/deep/b c.py") && !files.exists("li"));
            assert_eq!(files.names_in("lib"), ["deep"]);
            assert_eq!(files.read("gone.py").unwrap_err().kind(), ErrorKind::NotFound);
            assert_eq!(files.read("lib").unwrap_err().kind(), ErrorKind::InvalidInput);
            let mut start = Vec::new();
            assert_eq!(files.read_start("a.py", 2, &mut start).unwrap(), content.len() as u64);
            assert_eq!(start, content.as_bytes()[..2]);
            #[cfg(unix)]
            {
                assert_eq!(files.text("short/b c.py").unwrap(), "b");
                assert_eq!(files.text("up").unwrap(), "up");
                assert!(files.is_link("short") && files.is_folder("short"));
                assert!(files.is_link("loop") && !files.exists("loop"));
            }

            let files = files.with_overlay("a.py", *b"typed").with_overlay("new/c.py", *b"c");
            assert_eq!(files.text("lib/../a.py").unwrap(), "typed");
            assert!(files.is_file("new/c.py") && files.is_folder("new"));
            assert_eq!(files.names_in("new"), ["c.py"]);
            assert_eq!(Vec::from_iter(files.unsaved()), [Path::new("new/c.py")]);
        }
    }

    #[test]
    fn a_partial_clone_is_never_made_to_fetch() {
        let (top, _) = checkout();
        git(top.path(), "commit -qm second");
        git(top.path(), "config uploadpack.allowFilter true");
        git(top.path(), "clone -q --no-local --filter=blob:none . partial");
        let partial = Git::around(&top.path().join("partial/app"), Path::new("/")).unwrap();
        let files = Files::revision(&partial, "HEAD~").unwrap();
        let error = files.read("a.py").unwrap_err();
        assert!(error.to_string().contains("partial clone"), "{error}");
        assert_eq!(files.text("lib/deep/b c.py").unwrap(), "b");
    }
}
