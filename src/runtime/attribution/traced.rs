//! Joins what the tracers recorded to what a run left, and to what `check` says of each line.

use super::{Group, Index, fold::fold_all, is_tool_cache};
use crate::diagnostic::{Finding, Rule, Verdict};
use crate::runtime::Size;
use crate::runtime::trace::{Creation, Place};
use crate::scan::{MintedName, longest_matches};
use crate::workspace::config::Config;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// How far above the line that creates it a path with no constant text may be put together.
const NEARBY_LINES: usize = 20;

#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    pub made: usize,
    pub left: usize,
}

impl Tally {
    fn count(&mut self, is_left: bool) {
        self.made += 1;
        self.left += usize::from(is_left);
    }
}

/// A line of the project that made something.
#[derive(Debug, Default)]
pub struct TracedLine {
    pub place: Place,
    pub tally: Tally,
    pub callers: BTreeMap<Place, Tally>,
    /// How many entries each test left.
    pub tests: BTreeMap<String, usize>,
    /// For a path that other lines put together, as in `dir = join(tmpdir(), "x")`: those lines.
    pub named_at: BTreeMap<Place, Tally>,
    pub finding: Option<(Rule, Verdict)>,
    pub is_suppressed: bool,
    left: Vec<(String, Size)>,
}

impl TracedLine {
    /// It leaked, and `check` gave no warning of that.
    pub fn is_unexpected(&self) -> bool {
        let is_vouched_for =
            |(_, verdict)| matches!(verdict, Verdict::Cleaned | Verdict::NotCreated);
        self.tally.left > 0 && !self.is_suppressed && self.finding.is_none_or(is_vouched_for)
    }

    /// Its own place and those that name its paths: where a finding about it would be.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        [&self.place].into_iter().chain(self.named_at.keys())
    }

    /// Takes the finding on the line itself, or else the worst of those that name its paths.
    /// `findings` are sorted by path.
    pub fn judge(&mut self, findings: &[Finding]) {
        let worst_at = |(path, line): &Place| {
            let in_file = &findings[findings.partition_point(|it| it.identity.path < *path)..];
            in_file
                .iter()
                .take_while(|it| it.identity.path == *path)
                .filter(|it| (it.start.line..=it.end.line).contains(line))
                .map(|it| (it.verdict, it.identity.rule))
                .min()
        };
        let worst = worst_at(&self.place).or(self.named_at.keys().filter_map(worst_at).min());
        self.finding = worst.map(|(verdict, rule)| (rule, verdict));
    }
}

/// The project's patterns, by line and by name.
struct Patterns<'a> {
    /// Sorted by path and line.
    all: &'a [MintedName],
    /// Those that only give a name, which another line may then create.
    names_only: Index<'a>,
    /// The random names that the run made, each with its line.
    seen: FxHashMap<&'a str, &'a MintedName>,
}

impl<'a> Patterns<'a> {
    fn new(all: &'a [MintedName], creations: &'a [Creation]) -> Self {
        let names_only = Index::new(all.iter().filter(|name| Self::only_names(name)));
        let mut patterns = Self { all, names_only, seen: FxHashMap::default() };
        let minted = creations.iter().filter_map(|it| Some((&*it.entry, patterns.mint_of(it)?)));
        patterns.seen = minted.collect();
        patterns
    }

    /// The API on the line that made the entry, if this is one of its random names.
    fn mint_of(&self, Creation { entry, stack, .. }: &Creation) -> Option<&'a MintedName> {
        self.on(&stack[0]).find(|name| name.pattern.random_part_of(entry).is_some())
    }

    fn only_names(MintedName { pattern, .. }: &MintedName) -> bool {
        pattern.literal.is_none() && pattern.is_directory.is_none() && !pattern.is_private
    }

    fn in_file(&self, path: &str) -> impl Iterator<Item = &'a MintedName> {
        let from = self.all.partition_point(|name| name.path.as_str() < path);
        self.all[from..].iter().take_while(move |name| name.path == path)
    }

    fn on(&self, (path, line): &Place) -> impl Iterator<Item = &'a MintedName> {
        self.in_file(path).filter(move |name| name.line == *line)
    }

    /// The line that put the entry's path together, if that is not the line that created it.
    fn namer_of(&self, Creation { entry, stack, .. }: &Creation) -> Option<&'a MintedName> {
        if self.on(&stack[0]).any(|name| name.pattern.matches(entry)) {
            return None;
        }
        let in_frames_file = |(path, line): &Place| {
            let is_nearby =
                |name: &MintedName| (name.line..name.line + NEARBY_LINES).contains(line);
            self.in_file(path)
                .filter(|name| Self::only_names(name) && name.pattern.matches(entry))
                .filter(|name| name.pattern.is_distinctive() || is_nearby(name))
                // The one that says most about the name, and of those the nearest above the frame.
                .min_by_key(|name| {
                    let says = std::cmp::Reverse(name.pattern.constant_len());
                    (says, name.line > *line, name.line.abs_diff(*line))
                })
        };
        // As in `mkdtemp() + ".tar"`, or `open(NamedTemporaryFile().name, "w")`.
        let reused = cuts(entry).find_map(|(start, _)| self.seen.get(start).copied());
        let the_only_one = || match self.names_only.minters_of(entry)[..] {
            [only] => Some(only),
            _ => None,
        };
        reused.or_else(|| stack.iter().find_map(in_frames_file)).or_else(the_only_one)
    }
}

/// Each start of a name with the rest, the whole name first.
fn cuts(name: &str) -> impl Iterator<Item = (&str, &str)> {
    (1..=name.len()).rev().filter_map(|end| name.split_at_checked(end))
}

/// Tallies each line, and takes the entries that it left out of `entries`.
pub fn lines(
    creations: &[Creation],
    entries: &mut Vec<(String, Size)>,
    minted: &[MintedName],
    config: &Config,
) -> Vec<TracedLine> {
    let patterns = Patterns::new(minted, creations);
    let is_own = |made: &&Creation| !is_tool_cache(&made.entry) || patterns.mint_of(made).is_some();
    let mut unclaimed: FxHashMap<_, _> = entries.drain(..).collect();
    let mut lines = BTreeMap::<&Place, TracedLine>::new();
    // A name that was made more than once was left by the last line to make it.
    for made in creations.iter().rev().filter(is_own) {
        let (site, left) = (&made.stack[0], unclaimed.remove_entry(&made.entry));
        let line = lines.entry(site).or_insert_with(|| TracedLine {
            place: site.clone(),
            is_suppressed: patterns.on(site).any(|name| name.pattern.is_suppressed),
            ..TracedLine::default()
        });
        line.tally.count(left.is_some());
        // A helper's calls of its own functions say nothing about who used it.
        let is_helper = config.helper.iter().any(|helper| *helper.path == site.0);
        if let Some(caller) = made.stack[1..].iter().find(|it| !is_helper || it.0 != site.0) {
            line.callers.entry(caller.clone()).or_default().count(left.is_some());
        }
        if let Some(MintedName { path, line: number, pattern }) = patterns.namer_of(made) {
            line.named_at.entry((path.clone(), *number)).or_default().count(left.is_some());
            line.is_suppressed |= pattern.is_suppressed;
        }
        if let Some(test) = made.test.as_ref().filter(|_| left.is_some()) {
            *line.tests.entry(test.clone()).or_default() += 1;
        }
        line.left.extend(left);
    }
    entries.extend(unclaimed);
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    lines.into_values().collect()
}

/// One row for each line that left something.
pub fn groups(lines: &[TracedLine], minted: &[MintedName]) -> Vec<Group> {
    let patterns = Patterns::new(minted, &[]);
    let group = |line: &TracedLine| {
        let own: Vec<_> = line.places().flat_map(|place| patterns.on(place)).collect();
        let (mut shown, mut unexplained, mut size) = (Vec::new(), Vec::new(), Size::default());
        for (name, its_size) in &line.left {
            size += *its_size;
            let with_rest = |(start, rest)| {
                let minter = own.iter().find(|it| it.pattern.random_part_of(start).is_some())?;
                Some(minter.pattern.display() + rest)
            };
            let whole = longest_matches(own.iter().copied(), name);
            let whole = whole.first().map(|minter| minter.pattern.display());
            match whole.or_else(|| cuts(name).find_map(with_rest)) {
                Some(pattern) => shown.push(pattern),
                None => unexplained.push(name.as_str()),
            }
        }
        shown.extend(fold_all(&unexplained));
        Some(Group {
            pattern: shown.into_iter().reduce(common_pattern)?,
            count: line.left.len(),
            size,
            sites: [line.place.clone()].into(),
            is_traced: true,
            ..Group::default()
        })
    };
    lines.iter().filter_map(group).collect()
}

/// What two patterns start with, and `*` for the rest.
fn common_pattern(a: String, b: String) -> String {
    if a == b {
        return a;
    }
    let shared = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(shared, _)| shared);
    format!("{}*", shared.collect::<String>().trim_end_matches('*'))
}
