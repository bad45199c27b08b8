//! What `sweep` removed, and what it left and why.

use super::escape;
use crate::runtime::sweep::{Outcome, Swept};
use crate::words::{count_of, grouped};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

const MOST_FOR_A_REASON: usize = 10;

pub struct SweepReport<'a> {
    pub root: &'a Path,
    pub swept: &'a [Swept],
    /// With `--leftovers`: what goes, by source line.
    pub table: Option<String>,
    pub removes: bool,
    pub names_all: bool,
}

fn shown(path: &Path) -> String {
    escape::line(&path.to_string_lossy())
}

impl SweepReport<'_> {
    pub fn text(&self) -> String {
        let (mut text, mut failures) = (String::new(), String::new());
        let mut staying: BTreeMap<&str, Vec<&Path>> = BTreeMap::new();
        let (mut gone, mut inodes, mut recent) = (0, 0, 0);
        for Swept { path, size, outcome } in self.swept {
            match outcome {
                Outcome::Gone => {
                    (gone, inodes) = (gone + 1, inodes + size.inodes);
                    if self.names_all || self.table.is_none() {
                        _ = writeln!(
                            text,
                            "{} {}",
                            if self.removes { "removed" } else { "would remove" },
                            shown(path)
                        );
                    }
                }
                Outcome::Recent => recent += 1,
                Outcome::Stays(why) => staying.entry(why).or_default().push(path),
                Outcome::Failed(why) => {
                    _ = writeln!(failures, "cannot remove {}: {}", shown(path), escape::line(why))
                }
            }
        }
        text += self.table.as_deref().unwrap_or_default();
        for (why, paths) in staying {
            let (named, rest) = paths.split_at(paths.len().min(if self.names_all {
                usize::MAX
            } else {
                MOST_FOR_A_REASON
            }));
            named.iter().for_each(|path| _ = writeln!(text, "kept {}: {why}", shown(path)));
            if !rest.is_empty() {
                _ = writeln!(
                    text,
                    "kept {} more for that reason; `--dry-run` names each one",
                    grouped(rest.len())
                );
            }
        }
        if recent > 0 {
            _ = writeln!(
                text,
                "kept {} that changed within `--older-than`",
                count_of(recent, "entry")
            );
        }
        let (noun, root) =
            (if self.table.is_some() { "leftover" } else { "run folder" }, shown(self.root));
        let verb = if self.removes { "Removed" } else { "Would remove" };
        let summary = match gone {
            0 => format!("{verb} nothing from {root}.\n"),
            _ => format!(
                "{verb} {} ({}) from {root}.\n",
                count_of(gone, noun),
                count_of(inodes, "inode")
            ),
        };
        text + &failures + &summary
    }
}
