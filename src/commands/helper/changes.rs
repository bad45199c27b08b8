//! Edits of the configuration files, and writing them together with the helper.

use super::place::Place;
use super::runner::Runner;
use crate::atomic;
use crate::error::{Error, Result};
use crate::workspace::config::rewrite;
use crate::workspace::project::read_optional;
use std::fs;
use toml_edit::{Array, DocumentMut, Value};

const BUNFIG: &str = "bunfig.toml";

pub struct Change {
    /// From the project root.
    pub path: String,
    pub before: Option<Vec<u8>>,
    pub after: Vec<u8>,
}

impl Change {
    pub fn new_file(path: &str, content: String) -> Self {
        Self { path: path.to_owned(), before: None, after: content.into() }
    }

    fn to_toml(
        place: &Place,
        path: String,
        change: impl FnOnce(&mut DocumentMut) -> Option<()>,
    ) -> Result<Self> {
        let before = read_optional(&place.project.root.join(&path))?;
        let after = rewrite::edit(
            before.as_deref().unwrap_or_default(),
            &place.project.shown(&path),
            change,
        )?;
        Ok(Self { path, before, after })
    }

    pub fn registration(place: &Place, runner: Runner, callers: &[String]) -> Result<Self> {
        Self::to_toml(place, place.project.config_name.to_owned(), |document| {
            rewrite::add_helper(document, &place.path, runner.function(), callers)
        })
    }

    /// Bun reads the bunfig.toml of the folder where it starts, which is usually a package's.
    pub fn bun_preload(place: &Place) -> Result<Self> {
        let folder =
            place.nearest_folder_with(BUNFIG).or_else(|| place.nearest_folder_with("package.json"));
        let folder = folder.unwrap_or_default();
        let script = format!("./{}", place.path.strip_prefix(folder).unwrap_or(&place.path));
        Self::to_toml(place, [folder, BUNFIG].concat(), |document| add_preload(document, &script))
    }
}

fn add_preload(document: &mut DocumentMut, script: &str) -> Option<()> {
    let test = document.entry("test").or_insert_with(toml_edit::table).as_table_like_mut()?;
    let preload = test.entry("preload").or_insert(toml_edit::value(Array::new())).as_value_mut()?;
    if let Some(only) = preload.as_str() {
        let decor = preload.decor().clone();
        *preload = Value::from_iter([only]);
        *preload.decor_mut() = decor;
    }
    let scripts = preload.as_array_mut()?;
    if !scripts.iter().any(|listed| listed.as_str() == Some(script)) {
        scripts.push(script);
    }
    Some(())
}

/// Writes every change, or takes back those that it made.
pub fn apply(place: &Place, changes: &[Change]) -> Result<()> {
    let root = &place.project.root;
    let new_folders: Vec<_> =
        place.folders().map(|folder| root.join(folder)).filter(|path| !path.exists()).collect();
    for (done, change) in changes.iter().enumerate() {
        let write = if change.before.is_some() { atomic::replace } else { atomic::create };
        let Err(mut error) = write(&root.join(&change.path), change.after.as_slice()) else {
            continue;
        };
        for change in changes.iter().take(done) {
            let file = root.join(&change.path);
            let undone = match &change.before {
                Some(before) => atomic::replace(&file, before),
                None => fs::remove_file(&file).map_err(|error| Error::io("remove", &file, &error)),
            };
            if let Err(stuck) = undone {
                error.cause = format!("{}; and, to undo the rest, {}", error.cause, stuck.cause);
            }
        }
        new_folders.iter().for_each(|folder| _ = fs::remove_dir(folder));
        return Err(error);
    }
    Ok(())
}
