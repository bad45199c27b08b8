//! The baseline: its file format, and how findings are matched with its entries. It never sees source code.

mod format;

pub use format::Baseline;

use crate::diagnostic::{Identity, Rule};
use rustc_hash::{FxHashMap, FxHashSet};

/// For each finding, the index of the entry that grandfathers it.
pub struct Matches {
    pub entry_of: Vec<Option<usize>>,
    pub is_taken: Vec<bool>,
}

/// Matches findings with equal entries, then the rest with entries that they were moved from.
/// `is_gone` says whether an entry's scope has left its file.
pub fn compare(
    entries: &[&Identity],
    findings: &[&Identity],
    mut is_gone: impl FnMut(usize) -> bool,
) -> Matches {
    let mut matches =
        Matches { entry_of: vec![None; findings.len()], is_taken: vec![false; entries.len()] };
    matches.pair(
        entries,
        findings,
        |identity| (&identity.path, identity.rule, &identity.scope, &identity.what),
        |_| true,
    );
    let file_name = |identity: &Identity| identity.path.rfind('/').map_or(0, |at| at + 1);
    // The more that a finding shares with an entry, the earlier it gets to choose.
    matches.pair(
        entries,
        findings,
        |identity| {
            (&identity.path[file_name(identity)..], identity.rule, &identity.scope, &identity.what)
        },
        &mut is_gone,
    );
    matches.pair(entries, findings, in_any_file, &mut is_gone);
    matches.pair(entries, findings, in_any_scope, &mut is_gone);
    matches.make_room(entries, findings, is_gone);
    matches
}

type Key<'a> = (&'a str, Rule, &'a str, &'a str);

fn in_any_file(identity: &Identity) -> Key<'_> {
    ("", identity.rule, &identity.scope, &identity.what)
}

fn in_any_scope(identity: &Identity) -> Key<'_> {
    (&identity.path, identity.rule, "", &identity.what)
}

impl Matches {
    /// An early choice may have taken the only entry that fits a later finding. This passes entries along a chain of
    /// moved findings that ends at a spare one, so that as few findings as possible are new.
    fn make_room(
        &mut self,
        entries: &[&Identity],
        findings: &[&Identity],
        mut is_gone: impl FnMut(usize) -> bool,
    ) {
        let matched = self
            .entry_of
            .iter()
            .enumerate()
            .filter_map(|(finding, entry)| Some(((*entry)?, finding)));
        let mut holder: FxHashMap<_, _> =
            matched.filter(|&(entry, finding)| entries[entry] != findings[finding]).collect();
        if holder.is_empty() {
            return;
        }
        let keys = |identity| [in_any_file(identity), in_any_scope(identity)];
        let mut fitting: FxHashMap<Key, Vec<usize>> = FxHashMap::default();
        for entry in
            (0..entries.len()).filter(|entry| !self.is_taken[*entry] || holder.contains_key(entry))
        {
            keys(entries[entry])
                .into_iter()
                .for_each(|key| fitting.entry(key).or_default().push(entry));
        }
        // What led nowhere for one finding leads nowhere for the next, until an entry changes hands.
        let mut tried = FxHashSet::default();
        for start in 0..findings.len() {
            let mut waiting = Vec::from_iter(self.entry_of[start].is_none().then_some(start));
            let mut wanted_by = FxHashMap::default();
            let mut spare = None;
            while let Some(finding) = waiting.pop().filter(|_| spare.is_none()) {
                let untried = keys(findings[finding]).into_iter().filter(|key| tried.insert(*key));
                spare =
                    untried.filter_map(|key| fitting.get(&key)).flatten().copied().find(|&entry| {
                        wanted_by.entry(entry).or_insert(finding);
                        waiting.extend(holder.get(&entry));
                        !holder.contains_key(&entry) && is_gone(entry)
                    });
            }
            while let Some(entry) = spare {
                let finding = wanted_by[&entry];
                self.is_taken[entry] = true;
                holder.insert(entry, finding);
                spare = self.entry_of[finding].replace(entry);
                tried.clear();
            }
        }
    }

    fn pair<'a>(
        &mut self,
        entries: &[&'a Identity],
        findings: &[&'a Identity],
        key: impl Fn(&'a Identity) -> Key<'a>,
        mut may_take: impl FnMut(usize) -> bool,
    ) {
        if !self.entry_of.contains(&None) {
            return;
        }
        let mut free: FxHashMap<Key, Vec<usize>> = FxHashMap::default();
        for index in (0..entries.len()).rev().filter(|&index| !self.is_taken[index]) {
            free.entry(key(entries[index])).or_default().push(index);
        }
        for (finding, entry) in
            findings.iter().zip(&mut self.entry_of).filter(|(_, entry)| entry.is_none())
        {
            let Some(fitting) = free.get_mut(&key(finding)) else { continue };
            *entry = std::iter::from_fn(|| fitting.pop()).find(|&index| may_take(index));
            entry.iter().for_each(|&index| self.is_taken[index] = true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_move(entry: &Identity, finding: &Identity) -> bool {
        entry.path == finding.path || entry.scope == finding.scope
    }

    /// The most findings that any assignment of the entries can grandfather.
    fn most(entries: &[&Identity], findings: &[&Identity]) -> usize {
        let Some((finding, rest)) = findings.split_first() else { return 0 };
        let taking =
            |index: usize| 1 + most(&[&entries[..index], &entries[index + 1..]].concat(), rest);
        let fitting = (0..entries.len()).filter(|&index| is_move(entries[index], finding));
        fitting.map(taking).fold(most(entries, rest), usize::max)
    }

    #[test]
    fn as_many_findings_move_as_can_and_each_has_its_own_entry() {
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut identity = || Identity {
                path: format!("{}.js", random.u8(..4)),
                rule: Rule::RawMint,
                scope: format!("test {}", random.u8(..4)),
                what: "mkdtemp *".into(),
            };
            let all: Vec<_> = (0..12).map(|_| identity()).collect();
            let entries: Vec<_> = all[..6].iter().collect();
            let findings: Vec<_> =
                all[6..].iter().filter(|finding| !entries.contains(finding)).collect();
            let is_gone = |index: usize| index != 0;
            let matches = compare(&entries, &findings, is_gone);
            let pairs = matches
                .entry_of
                .iter()
                .zip(&findings)
                .filter_map(|(entry, finding)| entry.zip(Some(finding)));
            let mut taken = FxHashSet::default();
            for (entry, finding) in pairs {
                assert!(
                    is_gone(entry) && is_move(entries[entry], finding) && taken.insert(entry),
                    "seed {seed}"
                );
            }
            assert_eq!(taken.len(), most(&entries[1..], &findings), "seed {seed}");
            assert_eq!(
                matches.is_taken,
                Vec::from_iter((0..6).map(|entry| taken.contains(&entry))),
                "seed {seed}"
            );
        }
    }
}
