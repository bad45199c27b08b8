//! Guesses the random part of names that no line of the project explains.

use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

/// The lengths of the random parts of `mkdtemp` in C, Node and Rust, and in Python.
const RANDOM_LENGTHS: [usize; 2] = [6, 8];

struct Cut {
    pattern: String,
    looks_random: bool,
    at_boundary: bool,
}

fn split_extension(name: &str) -> (&str, &str) {
    name.split_at(
        name.rfind('.').filter(|&dot| dot > 0 && name.len() - dot <= 6).unwrap_or(name.len()),
    )
}

/// The ways to read a name as a prefix, a random part and perhaps an extension.
fn cuts(name: &str) -> Vec<Cut> {
    let (stem, extension) = split_extension(name);
    let cut = |length: usize| {
        let (prefix, random) = stem.split_at_checked(stem.len().checked_sub(length)?)?;
        let fits = |c: char| {
            c.is_ascii_lowercase()
                || c.is_ascii_digit()
                || if length == 6 { c.is_ascii_uppercase() } else { c == '_' }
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
pub fn fold_all(names: &[&str]) -> Vec<String> {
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
        // Python's random part can hold `_`, so of two boundaries the first is the real one.
        let best = plausible
            .max_by_key(|&((count, _), cut)| {
                (count, cut.at_boundary.then_some(Reverse(cut.pattern.len())), cut.pattern.len())
            })
            .map(|(_, cut)| cut);
        let by_numbers = collapse(fold_numbers(name));
        // A cut in the middle of a long number or hash says less than folding all of it.
        best.filter(|cut| {
            cut.at_boundary
                || by_numbers == *name
                || by_numbers.len() < 2
                || !by_numbers.contains(['-', '_'])
        })
        .map_or(by_numbers, |cut| cut.pattern.clone())
    };
    let scrambled: FxHashSet<_> = names
        .iter()
        .filter_map(|name| last_word(name))
        .filter(|(_, word)| is_scrambled(word))
        .map(|cut| cut.0)
        .collect();
    let or_by_last_word = |folded: String| {
        let by_word =
            last_word(&folded).map(|cut| cut.0).filter(|pattern| scrambled.contains(pattern));
        by_word.filter(|_| !folded.contains('*')).unwrap_or(folded)
    };
    names.iter().zip(&cuts).map(fold).map(or_by_last_word).collect()
}

/// For random parts of other lengths, as `mktemp` makes: a long last word, and the name with `*` in
/// its place.
fn last_word(name: &str) -> Option<(String, &str)> {
    let (stem, extension) = split_extension(name);
    let (prefix, word) =
        stem.split_at(stem.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len());
    (!prefix.is_empty() && word.len() > 6).then(|| (format!("{prefix}*{extension}"), word))
}

/// Whether it changes between capitals, small letters and digits more often than a phrase in camel
/// case does.
fn is_scrambled(word: &str) -> bool {
    let breaks = |pair: &&[u8]| {
        pair[0].is_ascii_digit() != pair[1].is_ascii_digit() || pair[1].is_ascii_uppercase()
    };
    word.as_bytes().windows(2).filter(breaks).count() * 3 >= word.len()
}

/// Process ids, times, hashes and the parts of a UUID.
fn fold_numbers(name: &str) -> String {
    let pieces = name.split_inclusive(|c: char| !c.is_ascii_alphanumeric());
    let words = pieces.map(|piece| {
        piece.split_at(piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric()).len())
    });
    let fold = |(word, separator)| match constant_start(word) {
        Some(start) => [start, "*", separator],
        None => [word, "", separator],
    };
    words.flat_map(fold).collect()
}

/// What comes before the part of a word that varies; `None` if no part does.
fn constant_start(word: &str) -> Option<&str> {
    let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_hash = word.len() >= 4 && word.chars().all(|c| c.is_ascii_hexdigit());
    if has_digit(word) && (stem.is_empty() || is_hash || (word.len() >= 10 && has_digit(stem))) {
        return Some("");
    }
    (word.len() - stem.len() >= 4).then_some(stem)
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
            "cache1766655555123",
            "integration2",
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
            "cache*",
            "integration2",
        ];
        assert_eq!(super::fold_all(&names), folded);
    }

    #[test]
    fn a_random_part_of_another_length_folds_and_a_phrase_does_not() {
        let names = [
            "tmp.CZtoOoLVTS",
            "tmp.qwhzjxkvbn",
            "a_5TUy1RX1.json",
            "a_hwYygQ4P.json",
            "my-longTestName",
        ];
        assert_eq!(
            super::fold_all(&names),
            ["tmp.*", "tmp.*", "a_*.json", "a_*.json", "my-longTestName"]
        );
    }
}
