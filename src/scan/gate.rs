//! The byte search that decides whether a file is parsed at all, and where to look in it.
//!
//! Names resolve within one file, so a file with a finding must spell an API's own name or a root's
//! last name.

use crate::catalog::{Catalog, Cleanup, Role, Row, TEMP_VARIABLES, last_part};
use crate::roots::Roots;
use crate::source::{find_word, is_word_byte};
use aho_corasick::{AhoCorasick, MatchKind, packed};
use rustc_hash::{FxHashMap, FxHashSet};

/// Nearly every needle holds one of these in some case, so they are all that most files are
/// searched for.
const STEMS: &str = "tmp|temp";
/// What a root's last name comes after: a slash, a quote, a field of a template, or an escaped
/// slash.
const ROOT_LEADS: &str = "/ \\ \" ' ` } 2f 2F 057 5c 5C";
const LONGEST_WORD: usize = 80;

#[derive(Default, Clone)]
struct Needle {
    word: String,
    /// It is a module's name, so it stands in a string.
    quoted: bool,
    with: Vec<String>,
    not_after: Vec<String>,
    not_before: Vec<String>,
}

enum Searcher {
    Vectorized(packed::Searcher),
    Automaton(AhoCorasick),
    Broken,
}

pub struct Gate {
    searcher: Searcher,
    /// By the needle's first word.
    needles: FxHashMap<Vec<u8>, Vec<Needle>>,
    /// Common words that are searched for only in a file that has one of `guard_words`.
    defeats: Vec<Needle>,
    guard_words: FxHashSet<Vec<u8>>,
    root_names: Vec<(String, bool)>,
    catalog: &'static Catalog,
    /// The words of self-cleaning mints, which count where the guard may not be enough.
    outlivable: FxHashSet<Vec<u8>>,
}

fn has_stem(word: &str) -> bool {
    STEMS.split('|').any(|stem| word.to_ascii_lowercase().contains(stem))
}

fn every_case(stem: &str) -> impl Iterator<Item = String> {
    let cased = move |bits: usize| {
        stem.chars()
            .enumerate()
            .map(|(at, c)| if bits >> at & 1 == 1 { c.to_ascii_uppercase() } else { c })
            .collect()
    };
    (0..1 << stem.len()).map(cased)
}

fn needles_of(row: &Row) -> impl Iterator<Item = Needle> {
    let words: Vec<&str> = if row.needles.is_empty() {
        row.names.iter().map(|name| last_part(name)).collect()
    } else {
        row.needles.iter().map(String::as_str).collect()
    };
    words.into_iter().map(|word| Needle {
        word: word.trim_start_matches('\'').to_owned(),
        quoted: word.starts_with('\''),
        with: row.needles_with.clone(),
        not_after: row.not_after.clone(),
        not_before: row.not_before.clone(),
    })
}

impl Gate {
    /// `own_words` are further needles. With `every_mint`, so are the mints that clean up by
    /// themselves.
    pub fn new(
        catalog: &'static Catalog,
        roots: &Roots,
        own_words: &[&str],
        every_mint: bool,
    ) -> Self {
        let plain = |word: &str| Needle { word: word.to_owned(), ..Needle::default() };
        let mut needles: Vec<_> =
            TEMP_VARIABLES.iter().chain(own_words).map(|word| plain(word)).collect();
        let (mut defeats, mut guard_words) = (Vec::new(), Vec::new());
        for row in &catalog.data.api {
            let stemmed_parts =
                || row.names.iter().flat_map(|name| name.split('.')).filter(|part| has_stem(part));
            match &row.role {
                Role::Mint(mint) if mint.cleanup == Cleanup::Guard => {
                    guard_words.extend(stemmed_parts())
                }
                Role::Mint(_) if every_mint => needles
                    .extend(needles_of(row).map(|needle| Needle { with: Vec::new(), ..needle })),
                Role::Mint(mint) if mint.cleanup == Cleanup::Itself && mint.kept_by.is_none() => {}
                Role::Mint(_) | Role::Root | Role::RootByKey(_) | Role::RootConstant => {
                    needles.extend(needles_of(row))
                }
                Role::Defeat { .. } => defeats.extend(needles_of(row)),
                _ => {}
            }
        }
        if !guard_words.is_empty() {
            guard_words.extend(
                catalog
                    .data
                    .aliases
                    .keys()
                    .flat_map(|alias| alias.split('.'))
                    .filter(|part| has_stem(part)),
            );
        }
        needles.extend(guard_words.iter().filter(|_| every_mint).map(|word| plain(word)));
        defeats.extend(
            catalog
                .data
                .static_keyword
                .iter()
                .map(|keyword| Needle { not_after: vec!["'".into()], ..plain(keyword) }),
        );
        defeats.sort_by(|a, b| a.word.cmp(&b.word));
        defeats.dedup_by(|a, b| a.word == b.word);

        let root_names = roots.last_names().to_vec();
        let is_stem = |name: &str| STEMS.split('|').any(|stem| stem == name);
        let mut patterns: Vec<String> = STEMS.split('|').flat_map(every_case).collect();
        patterns.extend(
            needles
                .iter()
                .filter(|needle| !has_stem(needle.word.split('-').next().unwrap_or_default()))
                .map(|needle| needle.word.clone()),
        );
        for (name, exact) in root_names.iter().filter(|(name, _)| !is_stem(name)) {
            let mut title = name.clone();
            title.get_mut(..1).map(str::make_ascii_uppercase);
            patterns.extend(
                [name.clone()]
                    .into_iter()
                    .chain([title, name.to_ascii_uppercase()].into_iter().filter(|_| !exact)),
            );
        }
        patterns.retain(|pattern| !pattern.is_empty());
        // Of two patterns that start at one offset, the first wins, and it should be the longer.
        patterns.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        patterns.dedup();
        let searcher =
            packed::Searcher::new(&patterns).map(Searcher::Vectorized).unwrap_or_else(|| {
                AhoCorasick::builder()
                    .match_kind(MatchKind::LeftmostFirst)
                    .build(&patterns)
                    .map_or(Searcher::Broken, Searcher::Automaton)
            });
        let outlivable = needles
            .iter()
            .filter(|it| !it.with.is_empty() && !it.quoted)
            .map(|it| &*it.word)
            .chain(guard_words.iter().copied());
        let outlivable = outlivable.map(|word| word.as_bytes().to_vec()).collect();
        let mut by_word: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for needle in needles {
            by_word
                .entry(word_around(needle.word.as_bytes(), 0).1.to_vec())
                .or_default()
                .push(needle);
        }
        let guard_words = guard_words.into_iter().map(|word| word.as_bytes().to_vec()).collect();
        Self { searcher, needles: by_word, defeats, guard_words, root_names, catalog, outlivable }
    }

    /// The offsets of the needles in a file, in order.
    pub fn needles(&self, bytes: &[u8]) -> Vec<usize> {
        self.search(bytes, usize::MAX)
    }

    pub fn lets_through(&self, bytes: &[u8]) -> bool {
        !self.search(bytes, 1).is_empty()
    }

    /// It may stop once it has found `enough`.
    fn search(&self, bytes: &[u8], enough: usize) -> Vec<usize> {
        let hits: Box<dyn Iterator<Item = aho_corasick::Match>> = match &self.searcher {
            Searcher::Vectorized(searcher) => Box::new(searcher.find_iter(bytes)),
            Searcher::Automaton(automaton) => Box::new(automaton.find_iter(bytes)),
            Searcher::Broken => return Vec::new(),
        };
        let mut found = Vec::new();
        let mut has_guard = false;
        let has_exit = std::cell::LazyCell::new(|| self.catalog.has_exit(bytes));
        let text = std::cell::LazyCell::new(|| std::str::from_utf8(bytes).unwrap_or_default());
        let mut present: FxHashMap<&str, bool> = FxHashMap::default();
        for hit in hits.map(|hit| hit.start()) {
            let (start, word) = word_around(bytes, hit);
            has_guard = has_guard || self.guard_words.contains(word);
            let mut fitting = self
                .needles
                .get(word)
                .into_iter()
                .flatten()
                .filter(|needle| needle.fits(bytes, start));
            let mut has = |word| {
                *present.entry(word).or_insert_with(|| find_word(bytes, word).next().is_some())
            };
            let may_be_outlived = || {
                self.outlivable.contains(word)
                    && is_called(&bytes[start + word.len()..])
                    && (*has_exit
                        || text.get(start..).is_some()
                            && self.catalog.may_be_outlived(&text, start))
            };
            if fitting
                .any(|needle| needle.with.is_empty() || needle.with.iter().any(|word| has(word)))
                || may_be_outlived()
            {
                found.push(start);
            } else if self.is_root_name(bytes, hit) {
                found.push(hit);
            }
            if found.len() >= enough {
                return found;
            }
        }
        for needle in self.defeats.iter().filter(|_| has_guard) {
            found.extend(find_word(bytes, &needle.word).filter(|&at| needle.fits(bytes, at)));
        }
        for defeat in self.catalog.data.sure_defeats.iter() {
            found.extend(memchr::memmem::find_iter(bytes, defeat).map(|dot| dot + 1));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn is_root_name(&self, bytes: &[u8], at: usize) -> bool {
        let (before, from) = bytes.split_at(at);
        let is_name = |(name, exact): &(String, bool)| {
            from.split_at_checked(name.len()).is_some_and(|(written, after)| {
                let goes_on = matches!(after, [b'.', next, ..] | [next, ..] if next.is_ascii_alphanumeric() || matches!(next, b'_' | b'-'));
                !goes_on && if *exact { written == name.as_bytes() } else { written.eq_ignore_ascii_case(name.as_bytes()) }
            })
        };
        let may_lead = before.last().is_some_and(|byte| !byte.is_ascii_whitespace());
        may_lead
            && self.root_names.iter().any(is_name)
            && ROOT_LEADS.split(' ').any(|lead| before.ends_with(lead.as_bytes()))
    }
}

impl Needle {
    fn fits(&self, bytes: &[u8], at: usize) -> bool {
        let (before, from) = bytes.split_at(at);
        let Some(after) = from.strip_prefix(self.word.as_bytes()) else { return false };
        let in_specifier = matches!(before.last(), Some(b'"' | b'\'' | b'`' | b':'))
            && matches!(after.first(), Some(b'"' | b'\'' | b'`' | b'@'));
        let is_called = after.starts_with(b"(") && !before.ends_with(b".");
        (!self.quoted || in_specifier)
            && (is_called || !self.not_after.iter().any(|text| before.ends_with(text.as_bytes())))
            && !self.not_before.iter().any(|text| after.starts_with(text.as_bytes()))
    }
}

/// Whether a call follows a word, directly or as `::new(`.
fn is_called(after: &[u8]) -> bool {
    let is_in_path = |byte: &&u8| is_word_byte(**byte) || **byte == b':';
    after.iter().find(|byte| !is_in_path(byte)) == Some(&b'(')
}

fn word_around(bytes: &[u8], at: usize) -> (usize, &[u8]) {
    let in_word = |byte: &&u8| byte.is_ascii() && is_word_byte(**byte);
    let start = at - bytes[..at].iter().rev().take(LONGEST_WORD).take_while(in_word).count();
    let end = at + bytes[at..].iter().take(LONGEST_WORD).take_while(in_word).count();
    (start, &bytes[start..end])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Family;

    /// A `^` stands before each needle.
    #[track_caller]
    fn assert_needles(family: Family, marked: &str) {
        let gate = Gate::new(Catalog::of(family), &Roots::new(&[]), &["scratch"], false);
        let mut text = marked.replace('^', "");
        let needles = gate.needles(text.as_bytes());
        assert_eq!(gate.lets_through(text.as_bytes()), !needles.is_empty());
        needles.into_iter().rev().for_each(|at| text.insert(at, '^'));
        assert_eq!(text, marked);
    }

    #[test]
    fn a_needle_is_a_whole_name() {
        assert_needles(
            Family::JavaScript,
            "fs.^mkdtempSync(os.^tmpdir()); env.^TMPDIR; ^scratch()",
        );
        assert_needles(Family::JavaScript, "template(attempt, tmpdirs, mytmpdir, scratchy)");
    }

    #[test]
    fn a_root_counts_after_a_slash_and_a_package_in_quotes() {
        assert_needles(Family::Python, r"'/^tmp/a', '/dev/^shm', 'C:\^Temp', '\x2f^tmp'");
        assert_needles(Family::Python, "tmp = '/tmpl', '/tmp.txt', 'a tmp'");
        assert_needles(Family::JavaScript, "const tempy = require('^tempy')");
    }

    #[test]
    fn what_cleans_up_counts_only_beside_what_stops_it() {
        assert_needles(Family::Python, "TemporaryDirectory()");
        assert_needles(Family::Python, "^TemporaryDirectory(delete=False)");
        assert_needles(Family::Rust, "tempfile::tempdir()");
        assert_needles(Family::Rust, "a.release()");
        assert_needles(Family::Rust, "tempfile::tempdir()?.^keep()");
    }
}
