//! Groups what a run left by name, with the random part folded, and joins each group to the lines that mint it.

use super::Size;
use crate::roots::HOLE;
use crate::scan::{MintedName, best_matches};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// What tools leave on purpose; a final `*` stands for anything.
const TOOL_CACHES: [&str; 12] = [
    "node-compile-cache",
    "v8-compile-cache*",
    "pytest-of-*",
    "jest",
    "jest_*",
    "tsx-*",
    "hsperfdata_*",
    "bunx-*",
    "bun-node-*",
    "playwright-transform-cache*",
    "torchinductor_*",
    "xcrun_db",
];
/// The lengths of the random parts of `mkdtemp` in C, Node and Rust, and in Python.
const RANDOM_LENGTHS: [usize; 2] = [6, 8];

#[derive(Debug, Default)]
pub struct Group {
    pub pattern: String,
    pub count: usize,
    pub size: Size,
    pub sites: BTreeSet<(String, usize)>,
    pub is_tool_cache: bool,
}

impl Group {
    pub fn named(pattern: &str, is_tool_cache: bool) -> Self {
        Self { pattern: pattern.to_owned(), is_tool_cache, ..Self::default() }
    }

    pub fn add(&mut self, size: Size, minters: &[&MintedName]) {
        self.count += 1;
        self.size += size;
        self.sites.extend(minters.iter().map(|name| (name.path.clone(), name.line)));
    }
}

pub fn is_tool_cache(name: &str) -> bool {
    TOOL_CACHES.iter().any(|cache| cache.strip_suffix('*').map_or(name == *cache, |start| name.starts_with(start)))
}

/// The project's patterns by their first two bytes, so that a large pile is not held against all of them.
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

/// The largest group comes first.
pub fn group(entries: &[(String, Size)], minted: &[MintedName]) -> Vec<Group> {
    // A spelled-out path does not follow TMPDIR, so it made nothing here.
    let index = Index::new(minted.iter().filter(|name| name.pattern.literal.is_none()));
    let mut groups: BTreeMap<String, Group> = BTreeMap::new();
    let mut add = |pattern: String, size: Size, minters: &[&MintedName], is_tool_cache: bool| {
        groups.entry(pattern).or_insert_with_key(|pattern| Group::named(pattern, is_tool_cache)).add(size, minters);
    };
    let mut untraced = Vec::new();
    for (name, size) in entries {
        let minters = index.minters_of(name);
        match minters.first() {
            Some(minter) if !is_tool_cache(name) || minter.pattern.random_part_of(name).is_some() => {
                add(minter.pattern.display(), *size, &minters, false)
            }
            _ if is_tool_cache(name) => add(name.clone(), *size, &[], true),
            _ => untraced.push((name.as_str(), *size)),
        }
    }
    let folded = fold_all(&untraced.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    folded.into_iter().zip(untraced).for_each(|(pattern, (_, size))| add(pattern, size, &[], false));
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.count));
    groups
}

struct Cut {
    pattern: String,
    looks_random: bool,
    at_boundary: bool,
}

/// The ways to read a name as a prefix, a random part and perhaps an extension.
fn cuts(name: &str) -> Vec<Cut> {
    let (stem, extension) =
        name.split_at(name.rfind('.').filter(|&dot| dot > 0 && name.len() - dot <= 6).unwrap_or(name.len()));
    let cut = |length: usize| {
        let (prefix, random) = stem.split_at_checked(stem.len().checked_sub(length)?)?;
        let fits = |c: char| {
            c.is_ascii_lowercase() || c.is_ascii_digit() || if length == 6 { c.is_ascii_uppercase() } else { c == '_' }
        };
        let looks_random = random.contains(|c: char| c.is_ascii_digit())
            || random.get(1..)?.contains(char::is_uppercase)
            || prefix == "tmp";
        let at_boundary = !prefix.ends_with(char::is_alphanumeric) || prefix.ends_with("tmp");
        random.chars().all(fits).then(|| Cut {
            pattern: collapse(format!("{}*{extension}", fold_numbers(prefix))),
            looks_random,
            at_boundary,
        })
    };
    RANDOM_LENGTHS.into_iter().filter_map(cut).collect()
}

/// One name says little about where its random part starts; others with the same start say more.
fn fold_all(names: &[&str]) -> Vec<String> {
    let cuts: Vec<_> = names.iter().map(|name| cuts(name)).collect();
    let mut votes: FxHashMap<&str, (usize, bool)> = FxHashMap::default();
    for cut in cuts.iter().flatten() {
        let (count, any_random) = votes.entry(&cut.pattern).or_default();
        (*count, *any_random) = (*count + 1, *any_random || cut.looks_random);
    }
    let fold = |(name, cuts): (&&str, &Vec<Cut>)| {
        let plausible = cuts
            .iter()
            .map(|cut| (votes[cut.pattern.as_str()], cut))
            .filter(|&((count, any_random), cut)| any_random && (count > 1 || cut.at_boundary));
        let best =
            plausible.max_by_key(|&((count, _), cut)| (count, cut.at_boundary, cut.pattern.len())).map(|(_, cut)| cut);
        let by_numbers = collapse(fold_numbers(name));
        // A cut in the middle of a long number or hash says less than folding all of it.
        best.filter(|cut| {
            cut.at_boundary || by_numbers == *name || by_numbers.len() < 2 || !by_numbers.contains(['-', '_'])
        })
        .map_or(by_numbers, |cut| cut.pattern.clone())
    };
    names.iter().zip(&cuts).map(fold).collect()
}

/// Process ids, times, hashes and the parts of a UUID.
fn fold_numbers(name: &str) -> String {
    let varies = |word: &str| {
        let has_digit = word.contains(|c: char| c.is_ascii_digit());
        has_digit
            && (word.len() >= 10
                || (word.chars().all(|c| c.is_ascii_hexdigit()) && (word.len() >= 4 || word.parse::<u32>().is_ok())))
    };
    let words = name
        .split_inclusive(['-', '_', '.'])
        .map(|piece| piece.split_at(piece.trim_end_matches(['-', '_', '.']).len()));
    words.flat_map(|(word, separator)| [if varies(word) { "*" } else { word }, separator]).collect()
}

fn collapse(mut pattern: String) -> String {
    while let Some(run) = ["*-*", "*_*", "**"].into_iter().find(|run| pattern.contains(run)) {
        pattern = pattern.replace(run, "*");
    }
    pattern
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_without_a_known_line_fold_by_their_random_part() {
        let names = [
            "replay-k3j9x2",
            "replay-abcdef",
            "tmpa_c1x9zq",
            "tmpq8w7e6r5.json",
            ".tmpXy12Ab",
            "leakQw3rTy",
            "leakzzzzzz",
            "job-4711-1766655555123",
            "u-3f2b8c1e-9a4d-4e7b-8c21-5d6e7f8a9b0c",
            "test-output",
            "notes.txt",
        ];
        let folded = [
            "replay-*",
            "replay-*",
            "tmp*",
            "tmp*.json",
            ".tmp*",
            "leak*",
            "leak*",
            "job-*",
            "u-*",
            "test-output",
            "notes.txt",
        ];
        assert_eq!(super::fold_all(&names), folded);
    }
}
