//! From the name of an entry in the temp root to the lines that mint it.

use super::{Scanner, read};
use crate::error::Result;
use crate::finding::{NamePattern, RandomPart};
use crate::parallel;
use crate::project::Project;
use crate::walk::{self, Selection};

#[derive(Debug, Clone)]
pub struct MintedName {
    pub path: String,
    pub line: usize,
    pub pattern: NamePattern,
}

/// Every name that the project gives to an entry in the temp root: approved, suppressed and self-cleaning ones too.
pub fn minted_names(project: &Project) -> Result<Vec<MintedName>> {
    let scanner = Scanner::tracing(&project.config)?;
    let files = walk::list(project, &Selection::default())?.files;
    let found = parallel::map(&files, |file, buffer| {
        let bytes =
            read::bytes(file, buffer).ok().flatten().filter(|bytes| !scanner.needles(file.dialect, bytes).is_empty());
        let text = bytes.and_then(|bytes| read::text(&file.path, bytes).ok());
        let names = text.map(|text| scanner.minted_names(&file.path, file.dialect, &text)).unwrap_or_default();
        names
            .into_iter()
            .map(|(line, pattern)| MintedName { path: file.path.clone(), line, pattern })
            .collect::<Vec<_>>()
    });
    let mut names: Vec<_> = found.into_iter().flatten().collect();
    names.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    // A helper's callers give the prefix, and the mint inside it adds the random part.
    for helper in &project.config.helper {
        let inner = names
            .iter()
            .find(|name| name.path == *helper.path && name.pattern.constant_len() == 0)
            .map(|name| name.pattern.random.clone());
        let callers = names.iter_mut().filter(|name| {
            name.pattern.random
                == RandomPart::OfHelper(helper.name.as_ref().map_or("", |name| name.last_word()).to_owned())
        });
        callers.for_each(|name| {
            name.pattern.random =
                inner.clone().filter(|inner| *inner != RandomPart::None).unwrap_or(RandomPart::Unknown)
        });
    }
    Ok(names)
}

/// The lines whose patterns say the most about a name. A pattern with no constant text says nothing.
pub fn best_matches<'a>(names: impl IntoIterator<Item = &'a MintedName>, entry: &str) -> Vec<&'a MintedName> {
    let mut matching: Vec<_> =
        names.into_iter().filter(|name| name.pattern.constant_len() > 0 && name.pattern.matches(entry)).collect();
    let most = matching.iter().map(|name| name.pattern.constant_len()).max();
    matching.retain(|name| Some(name.pattern.constant_len()) == most);
    if matching.iter().any(|name| !name.pattern.is_cleaned) {
        matching.retain(|name| !name.pattern.is_cleaned);
    }
    matching.dedup_by(|a, b| (&a.path, a.line) == (&b.path, b.line));
    matching
}
