//! Decides which run folders may go. In doubt, one stays.

mod evidence;
pub mod leftovers;

use super::folder::{Found, RunFolder, has_run_name};
use super::in_use::InUse;
use super::{Progress, Size, TempRoot};
use std::ffi::{CStr, CString};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

const KEPT_FOR: Duration = Duration::from_secs(3 * 24 * 3600);
/// Each claimed folder holds a descriptor.
const CLAIMS_AT_ONCE: usize = 64;
pub const MOUNTED: &str = "it holds a mount point";

#[derive(Debug)]
pub enum Outcome {
    /// It was removed or, in a dry run, would be.
    Gone,
    /// It is too young to count as left over.
    Recent,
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
    let progress = Progress::new("sweeping");
    let stays = |name: &CStr, why| Swept {
        path: root.path_of(name),
        size: Size::default(),
        outcome: Outcome::Stays(why),
    };
    let mut names = names.iter().filter(|name| has_run_name(name)).peekable();
    while let Some(name) = names.next() {
        match RunFolder::claim(root, name) {
            Found::Foreign => {}
            Found::Damaged => swept.push(stays(name, "its marker is damaged")),
            Found::Locked => swept.push(stays(name, "a live run or another sweep holds its lock")),
            Found::Claimed(_, Some(age)) if age < KEPT_FOR => {
                swept.push(stays(name, "it was kept less than three days ago"))
            }
            Found::Claimed(folder, _) => claimed.push(folder),
        }
        if claimed.is_empty() || (claimed.len() < CLAIMS_AT_ONCE && names.peek().is_some()) {
            continue;
        }
        // Processes are looked at once the locks are held, so that none can join in between.
        let in_use = InUse::under(root);
        for folder in claimed.drain(..) {
            let mut size = Size::default();
            let outcome = match &in_use {
                Err(error) => Outcome::Failed(error.to_string()),
                Ok(in_use) if in_use.has(&folder.name) => Outcome::Stays("a process still uses it"),
                Ok(_) => outcome(folder.survey(&progress).and_then(|survey| {
                    size = survey.size;
                    match (survey.has_mount, dry_run) {
                        (true, _) => Err(io::Error::other(MOUNTED)),
                        (_, true) => Ok(()),
                        _ => folder.remove(&progress),
                    }
                })),
            };
            swept.push(Swept { path: folder.path(), size, outcome });
        }
    }
    swept
}
