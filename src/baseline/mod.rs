//! The baseline: its file format, and how findings are matched with its entries. It never sees source code.

mod format;

pub use format::Baseline;

use crate::finding::{Identity, Rule};
use rustc_hash::FxHashMap;

/// For each finding, the index of the entry that grandfathers it.
pub struct Matches {
    pub entry_of: Vec<Option<usize>>,
    pub is_taken: Vec<bool>,
}

/// Matches findings with equal entries, then the rest with entries that they were moved from.
/// `is_gone` says whether an entry's scope has left its file.
pub fn compare(entries: &[&Identity], findings: &[&Identity], mut is_gone: impl FnMut(usize) -> bool) -> Matches {
    let mut matches = Matches { entry_of: vec![None; findings.len()], is_taken: vec![false; entries.len()] };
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
        |identity| (&identity.path[file_name(identity)..], identity.rule, &identity.scope, &identity.what),
        &mut is_gone,
    );
    matches.pair(entries, findings, |identity| ("", identity.rule, &identity.scope, &identity.what), &mut is_gone);
    matches.pair(entries, findings, |identity| (&identity.path, identity.rule, "", &identity.what), &mut is_gone);
    matches
}

type Key<'a> = (&'a str, Rule, &'a str, &'a str);

impl Matches {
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
        for (finding, entry) in findings.iter().zip(&mut self.entry_of).filter(|(_, entry)| entry.is_none()) {
            let Some(fitting) = free.get_mut(&key(finding)) else { continue };
            *entry = std::iter::from_fn(|| fitting.pop()).find(|&index| may_take(index));
            entry.iter().for_each(|&index| self.is_taken[index] = true);
        }
    }
}
