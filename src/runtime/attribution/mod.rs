//! Groups what a run left by name, with the random part folded, and joins each group to the lines
//! that mint it.

pub mod escapes;
mod fold;
pub mod traced;

use crate::diagnostic::{NamePattern, Verdict};
use crate::roots::HOLE;
use crate::runtime::Size;
use crate::scan::{MintedName, best_matches};
use fold::fold_all;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const SHORTEST_PREFIX: usize = 3;

/// What tools leave on purpose; `*` stands for anything, and a final `#` for a user id.
const TOOL_CACHES: &[&str] = &[
    "node-compile-cache",
    "v8-compile-cache*",
    "pytest-of-*",
    "jest",
    "jest_*",
    "tsx-#",
    "uv-*.lock",
    "yarn--*",
    "node-jiti",
    "hsperfdata_*",
    "bunx-*",
    "bun-node-*",
    "playwright-transform-cache*",
    "torchinductor_*",
    "xcrun_db",
];

#[derive(Debug, Default)]
pub struct Group {
    pub pattern: String,
    pub count: usize,
    pub size: Size,
    pub sites: BTreeSet<(String, usize)>,
    /// Those of the sites whose files never remove what they make.
    pub sure_leaks: BTreeSet<(String, usize)>,
    pub is_tool_cache: bool,
    /// A tracer saw its one site make it.
    pub is_traced: bool,
}

impl Group {
    pub fn named(pattern: &str, is_tool_cache: bool) -> Self {
        Self { pattern: pattern.to_owned(), is_tool_cache, ..Self::default() }
    }

    pub fn add(&mut self, size: Size, minters: &[&MintedName]) {
        self.count += 1;
        self.size += size;
        let site = |name: &&MintedName| (name.path.clone(), name.line);
        self.sites.extend(minters.iter().map(site));
        self.sure_leaks
            .extend(minters.iter().filter(|name| name.pattern.verdict == Verdict::Leaks).map(site));
    }
}

pub fn is_tool_cache(name: &str) -> bool {
    TOOL_CACHES.iter().any(|cache| match (cache.split_once('*'), cache.strip_suffix('#')) {
        (Some((start, end)), _) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        (_, Some(start)) => name.strip_prefix(start).is_some_and(|id| id.parse::<u32>().is_ok()),
        _ => name == *cache,
    })
}

/// Whether a pattern says enough about a name in this temp root to delete on its word.
pub fn is_conclusive(pattern: &NamePattern, root: &Path) -> bool {
    // A mint under a spelled-out root made nothing in another one.
    let lands_here = |literal: &String| {
        Path::new(literal)
            .parent()
            .is_some_and(|parent| parent.canonicalize().is_ok_and(|it| it == root))
    };
    pattern.is_exact()
        && !pattern.is_default
        && pattern.prefix.chars().count() >= SHORTEST_PREFIX
        && !pattern.prefix.contains(HOLE)
        && !pattern.suffix.contains(HOLE)
        && pattern.literal.as_ref().is_none_or(lands_here)
}

/// The project's patterns by their first two bytes, so that each name is held against only a few.
pub struct Index<'a>(FxHashMap<&'a [u8], Vec<&'a MintedName>>);

impl<'a> Index<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a MintedName>) -> Self {
        let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for name in names {
            let constant = name.pattern.prefix.split(HOLE).next().unwrap_or_default().as_bytes();
            index.entry(constant.get(..2).unwrap_or_default()).or_default().push(name);
        }
        Self(index)
    }

    pub fn minters_of(&self, entry: &str) -> Vec<&'a MintedName> {
        let keys = entry.as_bytes().get(..2).into_iter().chain([&[][..]]);
        best_matches(keys.filter_map(|key| self.0.get(key)).flatten().copied(), entry)
    }
}

pub fn group(entries: &[(String, Size)], minted: &[MintedName]) -> Vec<Group> {
    // A spelled-out path does not follow TMPDIR, so it made nothing here.
    let index = Index::new(minted.iter().filter(|name| name.pattern.literal.is_none()));
    let mut groups: BTreeMap<String, Group> = BTreeMap::new();
    let mut add = |pattern: String, size: Size, minters: &[&MintedName], is_tool_cache: bool| {
        groups
            .entry(pattern)
            .or_insert_with_key(|pattern| Group::named(pattern, is_tool_cache))
            .add(size, minters);
    };
    let mut untraced = Vec::new();
    for (name, size) in entries {
        let minters = index.minters_of(name);
        match minters.first() {
            Some(minter)
                if !is_tool_cache(name) || minter.pattern.random_part_of(name).is_some() =>
            {
                add(minter.pattern.display(), *size, &minters, false)
            }
            _ if is_tool_cache(name) => add(name.clone(), *size, &[], true),
            _ => untraced.push((name.as_str(), *size)),
        }
    }
    let folded = fold_all(&untraced.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    folded
        .into_iter()
        .zip(untraced)
        .for_each(|(pattern, (_, size))| add(pattern, size, &[], false));
    groups.into_values().collect()
}
