//! From the name of an entry in the temp root to the lines that mint it.

use super::{Scanner, read, text_of};
use crate::catalog::is_default_prefix;
use crate::diagnostic::{NamePattern, RandomPart, Verdict};
use crate::error::Result;
use crate::parallel;
use crate::roots::HOLE;
use crate::workspace::config::{Helper, last_word};
use crate::workspace::project::Project;
use crate::workspace::walk::{self, Selection, SourceFile};
use std::collections::BTreeSet;
use std::path::Path;

#[derive(Debug, Clone)]
pub struct MintedName {
    pub path: String,
    pub line: usize,
    pub pattern: NamePattern,
}

/// Every name that the project gives to an entry in the temp root: approved, suppressed and
/// self-cleaning ones too.
pub fn minted_names(project: &Project) -> Result<Vec<MintedName>> {
    let files = walk::list(project, &Selection::default())?.files;
    let plain = Scanner::new(project)?;
    let with_calls = |helper| {
        calls_of(project, helper, &plain, &files).into_iter().map(move |call| (helper, call))
    };
    let helpers: Vec<_> = project.config.helper.iter().flat_map(with_calls).collect();
    let scanner = Scanner::tracing(&project.config, helpers.iter().map(|(_, call)| call.clone()))?;
    let found = parallel::map(&files, |file, buffer| {
        let decoded = read::decoded(&project.files, file, buffer)
            .ok()
            .flatten()
            .filter(|text| scanner.gate(file.dialect).lets_through(text.as_bytes()));
        let text = decoded.and_then(|text| read::text(&file.path, text).ok());
        let names = text
            .map(|text| scanner.minted_names(&file.path, file.dialect, &text))
            .unwrap_or_default();
        names
            .into_iter()
            .map(|(line, pattern)| MintedName { path: file.path.clone(), line, pattern })
            .collect::<Vec<_>>()
    });
    let mut names: Vec<_> = found.into_iter().flatten().collect();
    helpers.iter().for_each(|(helper, call)| follow_into(helper, call, &mut names));
    names.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    Ok(names)
}

/// What a helper's callers write: its `name`, or else each approved function of its file that has a
/// site in it.
fn calls_of(
    project: &Project,
    helper: &Helper,
    scanner: &Scanner,
    files: &[SourceFile],
) -> Vec<String> {
    if let Some(name) = &helper.name {
        return vec![name.to_string()];
    }
    let examined = files.iter().find(|file| file.path == *helper.path).and_then(|file| {
        scanner
            .examine(
                &file.path,
                file.dialect,
                &text_of(&project.files, file, &mut Vec::new()).ok()?,
                true,
            )
            .ok()
    });
    let scopes =
        examined.unwrap_or_default().findings.into_iter().map(|finding| finding.identity.scope);
    let is_name = |scope: &str| {
        !scope.is_empty() && scope.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'))
    };
    let is_approved = |scope: &String| helper.only.as_ref().is_none_or(|only| only.contains(scope));
    let functions: BTreeSet<_> =
        scopes.filter(|scope| is_name(scope) && is_approved(scope)).collect();
    // With its module, so that a function of the same name from elsewhere is not taken for it.
    let mut stems =
        Path::new(&*helper.path).ancestors().filter_map(|path| path.file_stem()?.to_str());
    let module =
        stems.find(|stem| !matches!(*stem, "index" | "mod" | "__init__")).unwrap_or_default();
    functions.into_iter().map(|function| format!("{module}.{function}")).collect()
}

/// Gives each call of a helper the names that the mints inside the helper make of its prefix.
fn follow_into(helper: &Helper, call: &str, names: &mut Vec<MintedName>) {
    let called = RandomPart::OfHelper(last_word(call).to_owned());
    let inside =
        names.iter().filter(|name| name.path == *helper.path && name.pattern.random != called);
    let varying = inside
        .map(|name| name.pattern.clone())
        .filter(|pattern| pattern.random != RandomPart::None || pattern.prefix.contains(HOLE));
    let (open, fixed): (Vec<_>, Vec<_>) =
        varying.partition(|pattern| pattern.prefix.contains(HOLE));
    let calls: Vec<_> = names.extract_if(.., |name| name.pattern.random == called).collect();
    for MintedName { path, line, pattern: given } in calls {
        let is_suppressed = given.is_suppressed;
        let mut patterns: Vec<_> = match (given.prefix.is_empty(), open.is_empty()) {
            (true, _) => fixed
                .iter()
                .cloned()
                .chain(open.iter().flat_map(|inner| inner.filled_with("")))
                .collect(),
            (false, false) => {
                open.iter().flat_map(|inner| inner.filled_with(&given.prefix)).collect()
            }
            // The prefix goes out of sight: into a folder of the helper's own, or to another file.
            (false, true) => fixed
                .iter()
                .cloned()
                .chain([NamePattern { random: RandomPart::Unknown, ..given }])
                .collect(),
        };
        for pattern in &mut patterns {
            pattern.is_default |= is_default_prefix(&pattern.prefix);
            pattern.is_suppressed |= is_suppressed;
            // The caller may remove what the helper leaves.
            pattern.verdict = Verdict::Unknown;
        }
        names.extend(patterns.into_iter().map(|pattern| MintedName {
            path: path.clone(),
            line,
            pattern,
        }));
    }
}

/// The lines whose patterns say the most about a name.
pub fn longest_matches<'a>(
    names: impl IntoIterator<Item = &'a MintedName>,
    entry: &str,
) -> Vec<&'a MintedName> {
    let mut matching: Vec<_> = names
        .into_iter()
        .filter(|name| name.pattern.is_distinctive() && name.pattern.matches(entry))
        .collect();
    let most = matching.iter().map(|name| name.pattern.constant_len()).max();
    matching.retain(|name| Some(name.pattern.constant_len()) == most);
    matching
}

/// Those lines, each once. One that cleans up is left out if another fits.
pub fn best_matches<'a>(
    names: impl IntoIterator<Item = &'a MintedName>,
    entry: &str,
) -> Vec<&'a MintedName> {
    let mut matching = longest_matches(names, entry);
    if matching.iter().any(|name| name.pattern.verdict != Verdict::Cleaned) {
        matching.retain(|name| name.pattern.verdict != Verdict::Cleaned);
    }
    matching.dedup_by(|a, b| (&a.path, a.line) == (&b.path, b.line));
    matching
}
