//! Pairs findings with baseline entries. It never sees source code: [`Refactors`] says where an
//! entry's finding may have gone.

use crate::diagnostic::{Identity, Rule};
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::Hash;

/// Where the finding of an entry may be now.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Place {
    /// Its own scope, in a file that may have been renamed. Its prefix may have changed.
    Own { path: String, scope: String },
    /// A scope of this name in any file.
    Scope(String),
    /// Any scope of this file.
    File(String),
    /// Another scope of the same file.
    Near { path: String, scope: String },
    /// A function, method or class of this name in any file. Its prefix may have changed.
    Function(String),
}

pub trait Refactors {
    /// Where a finding of this file and scope may have gone.
    fn places(&mut self, path: &str, scope: &str) -> Vec<Place>;

    /// Whether a finding that `Place::Scope` or `Place::Function` fits is more than a namesake.
    fn is_related(&mut self, entry: &Identity, finding: &Identity, place: &Place) -> bool;
}

/// The ways in which a finding can fit an entry that it does not equal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Fit {
    InRenamedFile,
    InFileOfSameName,
    Edited,
    InOtherFile,
    Near,
    Extracted,
    InRenamedScope,
}

/// An entry and a finding can fit only if they have a key in common.
type Key<'a> = (Fit, Place, Rule, &'a str, Option<&'a str>);

impl Fit {
    /// The earlier ones get to choose first.
    const ALL: [Self; 7] = [
        Self::InRenamedFile,
        Self::InFileOfSameName,
        Self::Edited,
        Self::InOtherFile,
        Self::Near,
        Self::Extracted,
        Self::InRenamedScope,
    ];

    fn leading_to(place: &Place) -> &'static [Self] {
        match place {
            Place::Own { .. } => &[Self::InRenamedFile, Self::Edited],
            Place::Scope(_) => &[Self::InFileOfSameName, Self::InOtherFile],
            Place::File(_) => &[Self::InRenamedScope],
            Place::Near { .. } => &[Self::Near],
            Place::Function(_) => &[Self::Extracted],
        }
    }

    fn key(self, place: Place, identity: &Identity) -> Key<'_> {
        let may_be_edited = matches!(self, Self::Edited | Self::Extracted);
        let what = if may_be_edited { api(identity) } else { &identity.what };
        let file_name = identity.path.rsplit('/').next().filter(|_| self == Self::InFileOfSameName);
        (self, place, identity.rule, what, file_name)
    }

    fn keys_of(self, finding: &Identity) -> Vec<Key<'_>> {
        let (path, scope) = (finding.path.clone(), finding.scope.clone());
        let places = match self {
            Self::InRenamedFile | Self::Edited => vec![Place::Own { path, scope }],
            Self::InFileOfSameName | Self::InOtherFile => vec![Place::Scope(scope)],
            Self::InRenamedScope => vec![Place::File(path)],
            Self::Near => vec![Place::Near { path, scope }],
            Self::Extracted => scope.split('.').map(|name| Place::Function(name.into())).collect(),
        };
        places.into_iter().map(|place| self.key(place, finding)).collect()
    }
}

/// The first word of a what, which no move changes. A literal has none, and a function of the
/// project may be renamed.
pub fn api(identity: &Identity) -> &str {
    match identity.rule {
        Rule::TmpLiteral | Rule::LeakyCall => "",
        _ => identity.callee(),
    }
}

/// The rest of a fit, once the keys are equal.
fn fits(refactors: &mut dyn Refactors, key: &Key, entry: &Identity, finding: &Identity) -> bool {
    // A prefix is the text around a `*`. One fixed name in the place of another is no edit of it.
    let is_editable = |it: &Identity| it.rule == Rule::LeakyCall || it.what.contains('*');
    (entry.what == finding.what || is_editable(entry) || is_editable(finding))
        && match &key.1 {
            place @ (Place::Scope(_) | Place::Function(_)) => {
                refactors.is_related(entry, finding, place)
            }
            _ => true,
        }
}

/// Starts with nothing paired. Each step pairs some of what the earlier ones left.
pub struct Matching<'a> {
    entries: &'a [&'a Identity],
    findings: &'a [&'a Identity],
    /// For each finding, the index of its entry.
    pub entry_of: Vec<Option<usize>>,
    /// For each entry, the index of its finding.
    pub finding_of: Vec<Option<usize>>,
    /// The findings that have their entry only because its scope is gone. So could any equal
    /// finding in their file.
    pub renamed: FxHashSet<usize>,
    /// Spare entries whose finding went where that of another entry did.
    pub merged: FxHashSet<usize>,
}

/// The spare entries, under each key that a finding without an entry has.
type Offers<'a> = FxHashMap<Key<'a>, Vec<usize>>;

impl<'a> Matching<'a> {
    pub fn new(entries: &'a [&'a Identity], findings: &'a [&'a Identity]) -> Self {
        Self {
            entries,
            findings,
            entry_of: vec![None; findings.len()],
            finding_of: vec![None; entries.len()],
            renamed: FxHashSet::default(),
            merged: FxHashSet::default(),
        }
    }

    fn link(&mut self, entry: usize, finding: usize, fit: Option<Fit>) -> Option<usize> {
        self.renamed.remove(&finding);
        self.renamed.extend((fit == Some(Fit::InRenamedScope)).then_some(finding));
        self.finding_of[entry] = Some(finding);
        self.entry_of[finding].replace(entry)
    }

    fn unpaired(links: &[Option<usize>]) -> Vec<usize> {
        (0..links.len()).filter(|&index| links[index].is_none()).collect()
    }

    /// Pairs those whose keys are equal, in order. Each key is asked for by index.
    pub fn pair_by<K: Eq + Hash>(
        &mut self,
        of_entry: impl Fn(usize) -> K,
        of_finding: impl Fn(usize) -> K,
    ) {
        let mut spare: FxHashMap<K, Vec<usize>> = FxHashMap::default();
        for entry in Self::unpaired(&self.finding_of).into_iter().rev() {
            spare.entry(of_entry(entry)).or_default().push(entry);
        }
        for finding in Self::unpaired(&self.entry_of) {
            if let Some(entry) = spare.get_mut(&of_finding(finding)).and_then(Vec::pop) {
                self.link(entry, finding, None);
            }
        }
    }

    pub fn pair_equal(&mut self) {
        let (entries, findings) = (self.entries, self.findings);
        self.pair_by(|entry| entries[entry], |finding| findings[finding]);
        // Release 1 read bytes that are not UTF-8 as Windows-1252, and wrote its entries so.
        let ascii = |identity: &'a Identity| {
            let texts = [&identity.scope, &identity.what];
            (&identity.path, identity.rule, texts.map(|text| text.replace(|c| c > '\x7f', "")))
        };
        let is_lossy = |Identity { scope, what, .. }: &Identity| {
            scope.contains(char::REPLACEMENT_CHARACTER)
                || what.contains(char::REPLACEMENT_CHARACTER)
        };
        self.pair_by(
            |entry| Some(ascii(entries[entry])),
            |finding| is_lossy(findings[finding]).then(|| ascii(findings[finding])),
        );
    }

    /// Gives the first `count` findings the entries that they moved from, of those that `may_lend`
    /// accepts. As few as possible are left without.
    pub fn pair_moved(
        &mut self,
        count: usize,
        may_lend: impl Fn(usize) -> bool,
        refactors: &mut dyn Refactors,
    ) {
        let waiting = Self::unpaired(&self.entry_of[..count]);
        let mut spare = Self::unpaired(&self.finding_of);
        spare.retain(|&entry| may_lend(entry));
        if waiting.is_empty() || spare.is_empty() {
            return;
        }
        let offers = self.offers(&spare, &waiting, refactors);
        for fit in Fit::ALL {
            self.take_spare_entries(fit, &waiting, &offers, refactors);
        }
        self.make_room(&waiting, &offers, refactors);
        self.find_merged(&waiting, &offers, refactors);
        self.pair_calls(&waiting, &spare, refactors);
    }

    /// A leaky call stands for the mint that it replaced in its scope. If that mint was extracted
    /// into the function that is called, they are one leak, and share the entry.
    fn pair_calls(&mut self, waiting: &[usize], spare: &[usize], refactors: &mut dyn Refactors) {
        let mut by_scope: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for &entry in spare {
            by_scope.entry(&self.entries[entry].scope).or_default().push(entry);
        }
        for &index in waiting {
            let Identity { path, rule, scope, what } = self.findings[index];
            let is_left = *rule == Rule::LeakyCall && self.entry_of[index].is_none();
            let Some(entries) = by_scope.get_mut(&**scope).filter(|_| is_left) else { continue };
            let own = Place::Own { path: path.clone(), scope: scope.clone() };
            let is_called = |name: &str| what.split(' ').next() == Some(name);
            let fits = |&entry: &usize| {
                let is_free = match self.finding_of[entry] {
                    Some(mint) => self.findings[mint].scope.split('.').any(is_called),
                    None => {
                        self.entries[entry].rule == Rule::RawMint || self.merged.contains(&entry)
                    }
                };
                is_free && refactors.places(&self.entries[entry].path, scope).contains(&own)
            };
            if let Some(entry) = entries.iter().position(fits).map(|at| entries.remove(at)) {
                self.entry_of[index] = Some(entry);
                self.finding_of[entry].get_or_insert(index);
                self.merged.remove(&entry);
            }
        }
    }

    fn keys_of(&self, finding: usize) -> impl Iterator<Item = Key<'a>> + use<'a> {
        let finding = self.findings[finding];
        Fit::ALL.into_iter().flat_map(|fit| fit.keys_of(finding))
    }

    fn offers(
        &self,
        spare: &[usize],
        waiting: &[usize],
        refactors: &mut dyn Refactors,
    ) -> Offers<'a> {
        let keys = waiting.iter().flat_map(|&finding| self.keys_of(finding));
        let mut offers: Offers = keys.map(|key| (key, Vec::new())).collect();
        let wanted: FxHashSet<_> = offers.keys().map(|key| key.1.clone()).collect();
        let kind = |identity: &'a Identity| (identity.rule, api(identity));
        let kinds: FxHashSet<_> = waiting.iter().map(|&at| kind(self.findings[at])).collect();
        let mut places = FxHashMap::default();
        for &index in spare.iter().filter(|&&at| kinds.contains(&kind(self.entries[at]))) {
            let entry @ Identity { path, scope, .. } = self.entries[index];
            let places = places.entry((path, scope)).or_insert_with(|| {
                let all = refactors.places(path, scope).into_iter();
                FxHashSet::from_iter(all.filter(|place| wanted.contains(place)))
            });
            for place in places.iter() {
                for fit in Fit::leading_to(place) {
                    offers.entry(fit.key(place.clone(), entry)).and_modify(|all| all.push(index));
                }
            }
        }
        offers
    }

    fn take_spare_entries(
        &mut self,
        fit: Fit,
        waiting: &[usize],
        offers: &Offers<'a>,
        refactors: &mut dyn Refactors,
    ) {
        // How many entries at the start of each offer are taken, so that many equal ones cost
        // little.
        let mut taken: FxHashMap<Key, usize> = FxHashMap::default();
        for &index in waiting {
            let finding = self.findings[index];
            for key in fit.keys_of(finding) {
                let (offered, skip) = (&offers[&key], taken.entry(key.clone()).or_default());
                let is_taken = |entry: &&usize| self.finding_of[**entry].is_some();
                *skip += offered[*skip..].iter().take_while(is_taken).count();
                let mut spare = offered[*skip..].iter().filter(|entry| !is_taken(entry));
                if self.entry_of[index].is_none()
                    && let Some(&entry) =
                        spare.find(|&&entry| fits(refactors, &key, self.entries[entry], finding))
                {
                    self.link(entry, index, Some(fit));
                }
            }
        }
    }

    /// An early choice may have taken the only entry that fits a later finding. This passes entries
    /// along a chain of moved findings that ends at a spare one: an augmenting path.
    fn make_room(&mut self, waiting: &[usize], offers: &Offers<'a>, refactors: &mut dyn Refactors) {
        // What led nowhere for one finding leads nowhere for the next, until an entry changes
        // hands.
        let mut wanted_by: FxHashMap<usize, (usize, Fit)> = FxHashMap::default();
        let mut exhausted = FxHashSet::default();
        for &start in waiting {
            let mut pending = Vec::from_iter(self.entry_of[start].is_none().then_some(start));
            let mut spare = None;
            'search: while let Some(index) = pending.pop() {
                for key in self.keys_of(index) {
                    if exhausted.contains(&key) {
                        continue;
                    }
                    for &entry in &offers[&key] {
                        if !wanted_by.contains_key(&entry)
                            && fits(refactors, &key, self.entries[entry], self.findings[index])
                        {
                            wanted_by.insert(entry, (index, key.0));
                            let Some(holder) = self.finding_of[entry] else {
                                spare = Some(entry);
                                break 'search;
                            };
                            pending.push(holder);
                        }
                    }
                    if offers[&key].iter().all(|entry| wanted_by.contains_key(entry)) {
                        exhausted.insert(key);
                    }
                }
            }
            if spare.is_some() {
                while let Some(entry) = spare {
                    let (index, fit) = wanted_by[&entry];
                    spare = self.link(entry, index, Some(fit));
                }
                wanted_by.clear();
                exhausted.clear();
            }
        }
    }

    fn find_merged(&mut self, moved: &[usize], offers: &Offers<'a>, refactors: &mut dyn Refactors) {
        let mut seen = FxHashSet::default();
        for finding in moved.iter().map(|&at| self.findings[at]).filter(|it| seen.insert(*it)) {
            for key in [Fit::Near, Fit::Extracted].into_iter().flat_map(|fit| fit.keys_of(finding))
            {
                let spare = offers[&key].iter().filter(|&&entry| self.finding_of[entry].is_none());
                let fitting = spare.filter(|&&at| fits(refactors, &key, self.entries[at], finding));
                self.merged.extend(fitting);
            }
        }
    }
}

/// For each finding, the index of the entry that it equals or has moved from.
pub fn compare(
    entries: &[&Identity],
    findings: &[&Identity],
    refactors: &mut dyn Refactors,
) -> Vec<Option<usize>> {
    let mut matching = Matching::new(entries, findings);
    matching.pair_equal();
    matching.pair_moved(findings.len(), |_| true, refactors);
    matching.entry_of
}

#[cfg(test)]
mod tests;
