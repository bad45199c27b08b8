//! What appears in the shared roots during a run. Nothing here removes.

use super::folder::has_run_name;
use super::{TempRoot, open_path, sorted_names};
use rustix::fd::AsFd;
use std::collections::BTreeMap;
use std::ffi::CString;
use std::path::{Path, PathBuf};

/// The names in each shared root, before the run.
pub struct Watch(BTreeMap<PathBuf, Vec<CString>>);

fn names_in(root: &Path) -> Option<Vec<CString>> {
    open_path(root).and_then(|root| sorted_names(root.as_fd())).ok()
}

impl Watch {
    /// `names` are those in `root`, if it can be listed. A root is known by each way in which a
    /// literal may spell it.
    pub fn new<'a>(
        root: &'a TempRoot,
        names: Option<Vec<CString>>,
        others: impl Iterator<Item = &'a str>,
    ) -> Self {
        let mut before: BTreeMap<_, _> =
            names.map(|names| (root.path.clone(), names)).into_iter().collect();
        for other in
            others.map(Path::new).chain([&*root.spelled]).filter(|other| other.is_absolute())
        {
            if !before.contains_key(other) {
                before.extend(names_in(other).map(|names| (other.components().collect(), names)));
            }
        }
        Self(before)
    }

    /// The paths that are new since then, whoever made them.
    pub fn appeared(&self) -> Vec<String> {
        let in_root = |(root, before): (&PathBuf, &Vec<CString>)| {
            let now = names_in(root).unwrap_or_default().into_iter();
            let new = now.filter(|name| before.binary_search(name).is_err() && !has_run_name(name));
            new.map(|name| root.join(&*name.to_string_lossy()).to_string_lossy().into_owned())
                .collect::<Vec<_>>()
        };
        self.0.iter().flat_map(in_root).collect()
    }
}
