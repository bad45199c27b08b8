//! What a run wrote past its private folder, by a path that the source spells out. Nothing here removes.

use super::TempRoot;
use super::folder::has_run_name;
use crate::scan::MintedName;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CString;
use std::path::{Path, PathBuf};

/// The names in each shared root, before the run.
pub struct Watch(BTreeMap<PathBuf, Vec<CString>>);

pub struct Escape {
    pub path: String,
    pub sites: BTreeSet<(String, usize)>,
}

fn names_in(root: &Path) -> Option<Vec<CString>> {
    TempRoot::at(root).and_then(|root| root.names()).ok()
}

impl Watch {
    /// `names` are those in `root`, if it can be listed. A root is known by each way in which a literal may spell it.
    pub fn new<'a>(root: &'a TempRoot, names: Option<Vec<CString>>, others: impl Iterator<Item = &'a str>) -> Self {
        let mut before: BTreeMap<_, _> = names.map(|names| (root.path.clone(), names)).into_iter().collect();
        for other in others.map(Path::new).chain([&*root.spelled]).filter(|other| other.is_absolute()) {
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
            new.map(|name| root.join(&*name.to_string_lossy()).to_string_lossy().into_owned()).collect::<Vec<_>>()
        };
        self.0.iter().flat_map(in_root).collect()
    }
}

/// The new paths that one of the project's literals leads to.
pub fn traced(appeared: Vec<String>, minted: &[MintedName]) -> Vec<Escape> {
    let literals: Vec<_> = minted.iter().filter(|name| name.pattern.literal.is_some()).collect();
    let trace = |path: String| {
        let spelling = literals.iter().filter(|name| name.pattern.leads_into(&path));
        Escape { sites: spelling.map(|name| (name.path.clone(), name.line)).collect(), path }
    };
    appeared.into_iter().map(trace).filter(|escape| !escape.sites.is_empty()).collect()
}
