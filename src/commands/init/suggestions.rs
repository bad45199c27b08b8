//! What `init` proposes for the configuration: folders to leave out, and helpers to approve.

use crate::diagnostic::{Identity, Rule};
use crate::output::escape;
use crate::words::count_of;
use crate::workspace::project::Project;
use crate::workspace::walk::vendored_folder;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

const HELPER_WORDS: [&str; 9] =
    ["tmp", "temp", "scratch", "helper", "util", "fixture", "support", "conftest", "sandbox"];

pub fn suggestions(project: &Project, entries: &[&Identity]) -> String {
    let mut vendored: BTreeMap<&str, usize> = BTreeMap::new();
    let mut helpers: BTreeSet<(&str, &str)> = BTreeSet::new();
    for entry in entries {
        let last_name = |path: &'_ str| path.rsplit('/').next().unwrap_or(path).to_lowercase();
        let (file, scope) = (last_name(&entry.path), entry.scope.to_lowercase());
        let is_test = file.contains(".test.")
            || file.contains(".spec.")
            || file.starts_with("test_")
            || file.contains("_test.");
        let names_temp = HELPER_WORDS[..3].iter().any(|word| scope.contains(word));
        match vendored_folder(&entry.path) {
            Some(folder) => *vendored.entry(folder).or_default() += 1,
            None if entry.rule == Rule::RawMint
                && !is_test
                && !scope.is_empty()
                && !scope.contains(' ')
                && (names_temp || HELPER_WORDS.iter().any(|word| file.contains(word))) =>
            {
                helpers.insert((&entry.path, &entry.scope));
            }
            None => {}
        }
    }
    let mut text = String::new();
    if !vendored.is_empty() {
        text += "\nThese folders look vendored or generated. To leave them out, add them to `exclude`, then run\n`tmplint ratchet --update --forget-unscanned --lower-floor`:\n";
        vendored.iter().take(10).for_each(|(folder, count)| {
            _ = writeln!(text, "  - {}/** ({})", escape::line(folder), count_of(*count, "finding"))
        });
    }
    if !helpers.is_empty() && project.config.helper.is_empty() {
        text +=
            "\nThese look like helpers. If one cleans up well, approve it with a `[[helper]]`:\n";
        helpers.iter().take(5).for_each(|(path, scope)| {
            _ = writeln!(text, "  - {}", escape::line(&format!("`{scope}` in {path}")))
        });
    }
    text
}
