//! The project's folders and manifests, as import resolution sees them. Each folder is listed once.

use crate::limits;
use crate::workspace::files::{Files, Kind};
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// One value for each path, worked out once however many threads ask.
pub struct Memo<T>(Mutex<FxHashMap<Box<str>, Slot<T>>>);

type Slot<T> = Arc<OnceLock<Arc<T>>>;

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Memo<T> {
    /// `work` may ask for other paths, but never for its own.
    pub fn get(&self, path: &str, work: impl FnOnce() -> T) -> Arc<T> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cell = known.get(path).cloned();
        let cell = cell.unwrap_or_else(|| Arc::clone(known.entry(path.into()).or_default()));
        drop(known);
        Arc::clone(cell.get_or_init(|| Arc::new(work())))
    }
}

/// The folder that holds a path. The root is the empty path.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folders around a path, from its own to the root.
pub fn folders_around(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder_of(path)), |inner| {
        (!inner.is_empty()).then(|| folder_of(inner))
    })
}

/// A relative path as seen from a folder. `None` if it leaves the project.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    (!relative.starts_with(['/', '\\'])).then(|| parts.join("/"))
}

/// The value at a dotted key.
pub fn lookup<'a>(table: &'a toml::Table, key: &str) -> Option<&'a toml::Value> {
    let mut parts = key.split('.');
    let first = table.get(parts.next()?)?;
    parts.try_fold(first, |value, part| value.get(part))
}

pub struct Layout {
    files: Files,
    /// The sorted names in each folder, with their kinds once those are asked for.
    listings: Memo<Vec<(String, OnceLock<Option<Kind>>)>>,
    manifests: Memo<toml::Table>,
}

impl Layout {
    pub fn new(files: Files) -> Self {
        Self { files, listings: Memo::default(), manifests: Memo::default() }
    }

    pub fn root(&self) -> &Path {
        self.files.root()
    }

    fn listing(&self, folder: &str) -> Arc<Vec<(String, OnceLock<Option<Kind>>)>> {
        self.listings.get(folder, || {
            let names = self.is_folder(folder).then(|| self.files.names_in(folder));
            let mut names: Vec<_> = names.into_iter().flatten().collect();
            names.sort_unstable();
            names.into_iter().map(|name| (name, OnceLock::new())).collect()
        })
    }

    pub fn names_in(&self, folder: &str) -> Vec<String> {
        self.listing(folder).iter().map(|(name, _)| name.clone()).collect()
    }

    /// Names match in their exact case on every file system. Symlinks are not followed, as they may
    /// leave the project.
    fn kind(&self, path: &str) -> Option<Kind> {
        if path.is_empty() {
            return Some(Kind::Folder);
        }
        if path.len() > limits::PATH_BYTES {
            return None;
        }
        let listing = self.listing(folder_of(path));
        let index = listing.binary_search_by(|(name, _)| name.as_str().cmp(name_of(path))).ok()?;
        *listing[index].1.get_or_init(|| self.files.kind(path).ok())
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.kind(path) == Some(Kind::File)
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.kind(path) == Some(Kind::Folder)
    }

    /// The path of a file, if it is there.
    pub fn file(&self, folder: &str, relative: &str) -> Option<String> {
        join(folder, relative).filter(|path| self.is_file(path))
    }

    /// Empty for a file that is missing, unreadable or too large.
    pub fn text(&self, folder: &str, relative: &str) -> String {
        let mut bytes = Vec::new();
        let most = limits::FILE_BYTES as u64;
        let size =
            self.file(folder, relative).map(|path| self.files.read_start(path, most, &mut bytes));
        match size {
            Some(Ok(size)) if size <= most => crate::source::decode(&bytes).into_owned(),
            _ => String::new(),
        }
    }

    /// Empty for a file that is missing or broken.
    pub fn toml(&self, folder: &str, name: &str) -> Arc<toml::Table> {
        let parse = || self.text(folder, name).parse().unwrap_or_default();
        self.manifests.get(&format!("{folder}/{name}"), parse)
    }

    /// The folders that a workspace's pattern names, such as `packages/*`.
    pub fn folders_matching(&self, folder: &str, pattern: &str) -> Vec<String> {
        let inside = |folder: &str| {
            let names = self.names_in(folder).into_iter();
            let own = names.filter(|name| !name.starts_with('.') && name != "node_modules");
            own.filter_map(|name| join(folder, &name)).filter(|path| self.is_folder(path)).collect()
        };
        let mut found = vec![folder.to_owned()];
        for part in pattern.split('/') {
            if part == "**" {
                let mut next = 0;
                while let Some(inner) = found.get(next).map(|folder| -> Vec<_> { inside(folder) }) {
                    found.extend(inner);
                    next += 1;
                }
                found.sort_unstable();
                found.dedup();
            } else if part.contains(['*', '?', '[', '{']) {
                found = found.iter().flat_map(|folder| inside(folder)).collect();
                found.retain(|path| fast_glob::glob_match(part, name_of(path)));
            } else {
                found = found.iter().filter_map(|folder| join(folder, part)).collect();
            }
        }
        found.retain(|path| self.is_folder(path));
        found
    }
}
