//! Reads, gates, lowers and analyses files in parallel, and gives sorted results.

mod attachment;
mod findings;
mod gate;
mod memory;
mod outline;
mod read;
mod scanner;
mod shortcuts;
pub mod suppressions;
mod test_code;
mod tracing;
mod waves;
mod weight;

pub use findings::Examined;
pub use memory::Memory;
pub use outline::Outline;
pub use scanner::{Scanner, Whole};
pub use test_code::context_by_name;
pub use tracing::{MintedName, best_matches, longest_matches, minted_names};
pub use waves::scan;
pub use weight::{Weight, weights};

use crate::diagnostic::{Finding, Muted, Unchecked};
use crate::error::Error;
use crate::scan::suppressions::Suppressions;
use crate::source::Language;
use crate::workspace::files::Files;
use crate::workspace::project::Project;
use crate::workspace::walk::{self, Selection, SourceFile};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Scan {
    /// Sorted by path. Unchecked files are among them.
    pub files: Vec<SourceFile>,
    /// Sorted by path and position.
    pub findings: Vec<Finding>,
    /// In the same order.
    pub muted: Vec<Muted>,
    pub unchecked: Vec<Unchecked>,
    /// Of the files that have any.
    pub suppressions: BTreeMap<String, Suppressions>,
    pub helper_calls: usize,
}

impl Scan {
    pub fn count(&self, language: Language) -> usize {
        self.files.iter().filter(|file| file.dialect.language() == language).count()
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).is_ok()
    }
}

/// Lists and scans the selected files but for the controls, wherever `project.files` has them.
pub fn scan_project(
    scanner: &Scanner,
    project: &Project,
    selection: &Selection,
) -> Result<Scan, Error> {
    let mut listing = walk::list(project, selection)?;
    listing.files.retain(|file| !project.config.controls.matches(&file.path));
    let mut scan = scan(scanner, project, selection, listing.files);
    scan.unchecked.extend(listing.unreadable);
    Ok(scan)
}

/// A file's text as the parsers see it.
pub fn text_of(
    files: &Files,
    file: &SourceFile,
    buffer: &mut Vec<u8>,
) -> Result<String, Unchecked> {
    read::text(&file.path, read::decoded(files, file, buffer)?.unwrap_or_default())
}
