//! Reads, gates, lowers and analyses files in parallel, and gives sorted results.

mod attachment;
mod context;
mod gate;
mod outline;
mod read;
mod scanner;
mod shortcuts;
pub mod suppressions;
mod tracing;
mod weight;

pub use context::context_by_name;
pub use outline::Outline;
pub use scanner::{Examined, Scanner, Whole};
pub use tracing::{MintedName, best_matches, longest_matches, minted_names};
pub use weight::{Weight, weights};

use crate::diagnostic::{Finding, Muted, Unchecked};
use crate::error::Error;
use crate::parallel;
use crate::scan::suppressions::Suppressions;
use crate::source::{Language, find_word};
use crate::workspace::config::Config;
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

enum Gated {
    NotSource,
    Failed(Unchecked),
    /// The size of a file that must be parsed, and the helper calls in any file.
    Read {
        candidate: Option<usize>,
        helper_calls: usize,
    },
}

/// Lists and scans the selected files but for the controls, wherever `project.files` has them.
pub fn scan_project(
    scanner: &Scanner,
    project: &Project,
    selection: &Selection,
) -> Result<Scan, Error> {
    let mut listing = walk::list(project, selection)?;
    listing.files.retain(|file| !project.config.controls.matches(&file.path));
    let mut scan = scan(scanner, project, listing.files);
    scan.unchecked.extend(listing.unreadable);
    Ok(scan)
}

pub fn scan(scanner: &Scanner, project: &Project, files: Vec<SourceFile>) -> Scan {
    let gated =
        parallel::map(&files, |file, buffer| match read::decoded(&project.files, file, buffer) {
            Ok(None) => Gated::NotSource,
            Err(unchecked) => Gated::Failed(unchecked),
            Ok(Some(text)) => {
                let bytes = text.as_bytes();
                let passes = scanner.gate(file.dialect).lets_through(bytes)
                    || (!scanner.shortcuts.gate && bytes.len() <= crate::limits::FILE_BYTES);
                Gated::Read {
                    candidate: passes.then_some(bytes.len()),
                    helper_calls: helper_calls(&project.config, &file.path, bytes),
                }
            }
        });
    let mut scan = Scan::default();
    let mut candidates = Vec::new();
    for (file, gated) in files.into_iter().zip(gated) {
        match gated {
            Gated::NotSource => continue,
            Gated::Failed(unchecked) => scan.unchecked.push(unchecked),
            Gated::Read { candidate, helper_calls } => {
                scan.helper_calls += helper_calls;
                candidates.extend(candidate.map(|size| (size, scan.files.len())));
            }
        }
        scan.files.push(file);
    }
    // The largest go first, so that no thread is left alone with one at the end.
    candidates.sort_unstable_by(|a, b| b.cmp(a));
    let mut examined = parallel::map(&candidates, |&(_, index), buffer| {
        let file = &scan.files[index];
        (
            index,
            text_of(&project.files, file, buffer)
                .and_then(|text| scanner.examine(&file.path, file.dialect, &text, false)),
        )
    });
    examined.sort_unstable_by_key(|&(index, _)| index);
    for (index, result) in examined {
        match result {
            Ok(Examined { findings, muted, suppressions }) => {
                scan.muted.extend(muted);
                scan.findings.extend(findings);
                if !suppressions.valid.is_empty() || !suppressions.bad.is_empty() {
                    scan.suppressions.insert(scan.files[index].path.clone(), suppressions);
                }
            }
            Err(unchecked) => scan.unchecked.push(unchecked),
        }
    }
    scan.unchecked.sort_by(|a, b| a.path.cmp(&b.path));
    scan
}

/// A file's text as the parsers see it.
pub fn text_of(
    files: &Files,
    file: &SourceFile,
    buffer: &mut Vec<u8>,
) -> Result<String, Unchecked> {
    read::text(&file.path, read::decoded(files, file, buffer)?.unwrap_or_default())
}

/// Counted by text: the helper's name before a `(` or a macro's `!(`, outside its own file.
fn helper_calls(config: &Config, path: &str, bytes: &[u8]) -> usize {
    if config.helper.iter().any(|helper| &*helper.path == path) {
        return 0;
    }
    let mut names: Vec<&str> =
        config.helper.iter().filter_map(|helper| helper.name.as_deref()).collect();
    names.sort_unstable();
    names.dedup();
    let is_call =
        |end: usize| matches!(bytes[end..].trim_ascii_start(), [b'(', ..] | [b'!', b'(', ..]);
    names
        .into_iter()
        .map(|name| find_word(bytes, name).filter(|at| is_call(at + name.len())).count())
        .sum()
}
