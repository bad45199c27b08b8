//! Which files are scanned.

use crate::diagnostic::Unchecked;
use crate::error::{Error, Result};
use crate::source::{Dialect, is_bare_name, is_not_source};
use crate::workspace::files::{Files, Kind, is_gone};
use crate::workspace::git::slashed;
use crate::workspace::project::Project;
use ignore::{DirEntry, WalkBuilder, WalkState};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

#[derive(Debug, Clone)]
pub struct SourceFile {
    /// From the project root, with `/`.
    pub path: String,
    /// Absolute, and exact where `path` is not: a name need not be UTF-8.
    pub on_disk: PathBuf,
    pub dialect: Dialect,
}

#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Files and folders, sorted. None means the whole project.
    pub paths: Vec<String>,
    pub only_tracked: bool,
}

/// A path, and each folder above it.
pub fn with_folders(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once(path).chain(path.rmatch_indices('/').map(|(at, _)| &path[..at]))
}

const VENDORED: [&str; 10] = [
    "vendor",
    "vendored",
    "_vendor",
    "third_party",
    "third-party",
    "thirdparty",
    "dist",
    "generated",
    ".repos",
    ".yarn",
];

/// The outermost folder above a file whose name suggests that its code is copied or generated.
pub fn vendored_folder(path: &str) -> Option<&str> {
    let is_vendored = |name: &str| VENDORED.iter().any(|it| it.eq_ignore_ascii_case(name));
    with_folders(path).skip(1).filter(|it| it.rsplit('/').next().is_some_and(is_vendored)).last()
}

impl Selection {
    pub fn of(files: &[SourceFile]) -> Self {
        Self { paths: files.iter().map(|file| file.path.clone()).collect(), only_tracked: false }
    }

    pub fn is_whole(&self) -> bool {
        self.paths.is_empty()
    }

    pub fn covers(&self, path: &str) -> bool {
        self.is_whole()
            || with_folders(path)
                .any(|part| self.paths.binary_search_by(|given| given.as_str().cmp(part)).is_ok())
    }
}

#[derive(Default)]
pub struct Listing {
    /// Sorted by path.
    pub files: Vec<SourceFile>,
    /// Folders that could not be read.
    pub unreadable: Vec<Unchecked>,
    /// Source files that git does not track, sorted. With `only_tracked` they are not among
    /// `files`.
    pub untracked: Vec<String>,
    /// Why tracked files that an ignore rule hides may be missing.
    pub git_failure: Option<Error>,
}

/// The file that makes its folder a virtual environment.
pub const VENV_MARKER: &str = "pyvenv.cfg";

fn is_venv(files: &Files, folder: &Path) -> bool {
    files.exists(folder.join(VENV_MARKER))
}

fn holds_packages(files: &Files, folder: &Path) -> bool {
    let is_environment =
        |above: &Path| is_venv(files, above) || files.is_folder(above.join("conda-meta"));
    folder.file_name().is_some_and(|name| name == "node_modules" || name == ".git")
        || (folder.ends_with("site-packages") && folder.ancestors().take(4).any(is_environment))
}

/// Installed packages, and checkouts of other repositories, are not the project's code.
fn is_foreign(Project { files, git, .. }: &Project, folder: &Path) -> bool {
    holds_packages(files, folder)
        || is_venv(files, folder)
        || (git.is_some() && files.exists(folder.join(".git")))
}

/// Why a source file of the project is not scanned, in words that follow "because".
pub fn why_left_out(project: &Project, path: &str) -> &'static str {
    let Project { config, files, .. } = project;
    let any_on_the_way =
        |is: &dyn Fn(&Path) -> bool| with_folders(path).any(|part| is(&project.root.join(part)));
    let is_source = || {
        let mut start = Vec::new();
        _ = files.read_start(path, 4096, &mut start);
        files.dialect(path).is_some() && !is_not_source(path, &start)
    };
    match () {
        () if config.exclude.matches(path) => "`exclude` matches them",
        () if files.is_file(path) && !is_source() => {
            "they are not JavaScript, TypeScript, Python or Rust"
        }
        () if files.kind(path).ok() == Some(Kind::Folder)
            && !is_foreign(project, path.as_ref()) =>
        {
            "these folders hold no source file that is scanned"
        }
        () if is_bare_name(path) && files.is_file(path) && !config.scans(path) => {
            "a script without an extension must be in `include`"
        }
        () if !config.include.is_empty() && !config.scans(path) => "`include` does not match them",
        () if config.controls.matches(path) => "`controls` matches them",
        () if any_on_the_way(&|part| files.is_link(part)) => "symlinks are not followed",
        () if any_on_the_way(&|folder| is_venv(files, folder)) => {
            "a pyvenv.cfg makes their folder a virtual environment"
        }
        () if any_on_the_way(&|folder| is_foreign(project, folder)) => {
            "they are in another checkout or installed packages"
        }
        () if !files.is_file(path) => "they are not source files",
        () => "git does not track them, and an ignore rule matches them or `--tracked` is on",
    }
}

fn source_file(project: &Project, relative: &Path) -> Option<SourceFile> {
    let name = relative.file_name()?.to_string_lossy();
    let may_be_source = Dialect::of(&name).is_some() || is_bare_name(&name);
    let path =
        may_be_source.then(|| slashed(relative)).filter(|path| project.config.scans(path))?;
    let dialect = project.files.dialect(relative)?;
    Some(SourceFile { path, on_disk: project.root.join(relative), dialect })
}

/// For a file that the walk did not come to: a regular file, and no link or foreign folder on the
/// way to it.
fn is_reachable(project: &Project, file: &Path, is_skipped: &dyn Fn(&Path) -> bool) -> bool {
    let is_plain = project.files.kind(file).map_or_else(
        |error| error.kind() == std::io::ErrorKind::PermissionDenied,
        |kind| kind == Kind::File,
    );
    is_plain && is_inside(project, file.parent().unwrap_or(file), is_skipped)
}

fn is_inside(project: &Project, folder: &Path, is_skipped: &dyn Fn(&Path) -> bool) -> bool {
    !folder
        .ancestors()
        .take_while(|&above| above != project.root)
        .any(|above| project.files.is_link(above) || is_skipped(above))
}

/// The markers of the virtual environments that the given paths are in.
fn venvs_around(project: &Project, selection: &Selection) -> Vec<String> {
    let folders: FxHashSet<_> =
        selection.paths.iter().flat_map(|path| with_folders(path).skip(1)).collect();
    let venvs = folders.into_iter().filter(|folder| is_venv(&project.files, Path::new(folder)));
    venvs.map(|folder| format!("{folder}/{VENV_MARKER}")).collect()
}

/// Whether a path may stand for a name that is not UTF-8.
fn is_lossy(path: &str) -> bool {
    path.contains(char::REPLACEMENT_CHARACTER)
}

/// What a path stands for on disk. A lossy name is looked up in its folder, and may fit several.
fn on_disk(root: &Path, path: &str) -> Vec<PathBuf> {
    if !is_lossy(path) {
        return vec![root.join(path)];
    }
    path.split('/').fold(vec![root.to_owned()], |folders, name| {
        let entries = folders.iter().flat_map(std::fs::read_dir).flatten().flatten();
        entries
            .filter(|entry| entry.file_name().to_string_lossy() == name)
            .map(|entry| entry.path())
            .collect()
    })
}

/// The selected source files, from wherever the project's files come.
pub fn list(project: &Project, selection: &Selection) -> Result<Listing> {
    let in_git = project.files.in_git();
    let mut listing =
        if in_git.is_some() { Listing::default() } else { list_disk(project, selection)? };
    let mut is_own = FxHashMap::default();
    for path in in_git.into_iter().flatten().chain(project.files.unsaved()) {
        let folder = path.parent().unwrap_or(path);
        let is_skipped = |above: &Path| is_foreign(project, above);
        let is_wanted = |file: &SourceFile| {
            selection.covers(&file.path)
                && *is_own
                    .entry(folder)
                    .or_insert_with(|| is_inside(project, &project.root.join(folder), &is_skipped))
        };
        listing.files.extend(source_file(project, path).filter(is_wanted));
    }
    listing
        .files
        .sort_unstable_by(|a, b| a.path.cmp(&b.path).then_with(|| a.on_disk.cmp(&b.on_disk)));
    listing.files.dedup_by(|a, b| a.on_disk.as_os_str() == b.on_disk.as_os_str());
    Ok(listing)
}

fn list_disk(project: &Project, selection: &Selection) -> Result<Listing> {
    let (folders, named): (Vec<_>, Vec<_>) = selection
        .paths
        .iter()
        .flat_map(|path| on_disk(&project.root, path))
        .partition(|path| project.files.is_folder(path));
    let folders = if selection.is_whole() { vec![project.root.clone()] } else { folders };
    let venvs = venvs_around(project, selection);
    let git = project
        .git
        .as_ref()
        .filter(|_| selection.only_tracked || !folders.is_empty() || !venvs.is_empty());
    let under = [selection.paths.clone(), venvs].concat();
    let under = if under.iter().any(|path| is_lossy(path)) { &[] } else { &under[..] };
    let (tracked, mut listing) = match git {
        Some(git) => rayon::join(|| Some(git.tracked(under)), || walk(project, &folders)),
        None if selection.only_tracked => {
            return Err(Error::new(
                "`--tracked` needs a git checkout",
                "run it inside one, or leave the flag out",
            ));
        }
        None => (None, walk(project, &folders)),
    };
    let named = named
        .iter()
        .filter_map(|file| source_file(project, file.strip_prefix(&project.root).ok()?));
    let is_skipped = |folder: &Path| is_foreign(project, folder);
    listing.files.extend(named.filter(|file| is_reachable(project, &file.on_disk, &is_skipped)));
    match tracked {
        Some(Err(error)) if selection.only_tracked => return Err(error),
        Some(Err(error)) => listing.git_failure = Some(error),
        Some(Ok(tracked)) => reconcile(project, selection, &tracked, &mut listing),
        None => {}
    }
    listing.unreadable.sort_by(|a, b| a.path.cmp(&b.path));
    listing.untracked.sort_unstable();
    Ok(listing)
}

/// Adds the tracked files that an ignore rule hid, and sets the untracked ones apart.
fn reconcile(project: &Project, selection: &Selection, tracked: &[PathBuf], listing: &mut Listing) {
    // Hashed as bytes, which is much faster than by components.
    let key = |path: &Path| match cfg!(windows) {
        true => OsString::from(slashed(path)),
        false => path.as_os_str().to_owned(),
    };
    let key_of = |file: &SourceFile| key(relative(&file.on_disk, project));
    let walked: FxHashSet<_> = listing.files.iter().map(key_of).collect();
    let mut all: FxHashSet<_> = tracked.iter().map(|path| key(path)).collect();
    let unseen = tracked.iter().filter(|path| !walked.contains(&key(path)));
    let unseen = unseen.filter(|path| source_file(project, path).is_some());
    // git need not notice a rename that changes only the case.
    let hidden: Vec<_> =
        unseen.filter_map(|path| source_file(project, &project.files.respelled(path))).collect();
    all.extend(hidden.iter().map(key_of));
    listing.files.retain(|file| {
        let is_tracked = all.contains(&key_of(file));
        listing.untracked.extend((!is_tracked).then(|| file.path.clone()));
        is_tracked || !selection.only_tracked
    });
    // What this checkout tracks is its own, even if someone has run `git init` or
    // `python -m venv .` in its folder.
    let is_skipped = |folder: &Path| {
        let marker = format!("{}/{VENV_MARKER}", slashed(relative(folder, project)));
        holds_packages(&project.files, folder)
            || (all.contains(OsStr::new(&marker)) && is_venv(&project.files, folder))
    };
    let is_wanted = |file: &SourceFile| {
        selection.covers(&file.path) && is_reachable(project, &file.on_disk, &is_skipped)
    };
    listing.files.extend(hidden.into_iter().filter(is_wanted));
    if selection.only_tracked {
        listing.unreadable.clear();
    }
}

fn walk(project: &Project, folders: &[PathBuf]) -> Listing {
    let in_git = project.git.is_some();
    // Outside git nothing stops the search for ignore files above a start, so the only start is the
    // root.
    let starts =
        if in_git || folders.is_empty() { folders } else { std::slice::from_ref(&project.root) };
    let is_wanted = |path: &Path| {
        in_git || folders.iter().any(|folder| path.starts_with(folder) || folder.starts_with(path))
    };
    let mut starts = starts
        .iter()
        .filter(|folder| is_inside(project, folder, &|above| is_foreign(project, above)));
    let Some(first) = starts.next() else { return Listing::default() };
    let mut builder = WalkBuilder::new(first);
    starts.for_each(|folder| _ = builder.add(folder));
    // Only rules that every clone has, or that git itself obeys here, may hide a file.
    builder
        .hidden(false)
        .ignore(false)
        .git_global(false)
        .require_git(in_git)
        .parents(in_git)
        .threads(rayon::current_num_threads());
    let listing = Mutex::new(Listing::default());
    let locked = || listing.lock().unwrap_or_else(PoisonError::into_inner);
    let is_left_out = |folder: &Path| {
        is_foreign(project, folder)
            || project.config.exclude.covers_folder(&slashed(relative(folder, project)))
    };
    let visit = |entry: std::result::Result<DirEntry, ignore::Error>| {
        match entry.as_ref().map(|entry| (entry.path(), entry.file_type(), entry.depth())) {
            Ok((path, ..)) if !is_wanted(path) => return WalkState::Skip,
            Ok((path, Some(kind), 1..)) if kind.is_dir() && is_left_out(path) => {
                return WalkState::Skip;
            }
            Ok((path, Some(kind), _)) if kind.is_file() => {
                let file = source_file(project, relative(path, project));
                file.into_iter().for_each(|file| locked().files.push(file));
            }
            Ok(_) => {}
            Err(error) => locked().unreadable.extend(unreadable_folder(project, error)),
        }
        WalkState::Continue
    };
    builder.build_parallel().run(|| Box::new(&visit));
    listing.into_inner().unwrap_or_else(PoisonError::into_inner)
}

fn relative<'p>(path: &'p Path, project: &Project) -> &'p Path {
    path.strip_prefix(&project.root).unwrap_or(path)
}

fn unreadable_folder(project: &Project, error: &ignore::Error) -> Option<Unchecked> {
    let folder = failed_path(error).filter(|path| project.files.is_folder(path))?;
    let cause = error.io_error().filter(|cause| !is_gone(cause))?;
    let path = slashed(relative(folder, project));
    project.config.may_scan_in(&path).then(|| Unchecked {
        path,
        line: None,
        cause: format!("cannot list the folder: {}", cause.kind()),
        remedy: "make the folder readable, or add it to `exclude`",
    })
}

fn failed_path(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => failed_path(err),
        _ => None,
    }
}
