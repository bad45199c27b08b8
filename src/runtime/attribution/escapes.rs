//! What a run wrote past its private folder, by a path that the source spells out.

use crate::scan::MintedName;
use std::collections::BTreeSet;

pub struct Escape {
    pub path: String,
    pub sites: BTreeSet<(String, usize)>,
}

/// The new paths that one of the project's literals leads to.
pub fn traced(appeared: Vec<String>, minted: &[MintedName]) -> Vec<Escape> {
    let literals: Vec<_> = minted.iter().filter(|name| name.pattern.literal.is_some()).collect();
    let trace = |path: String| {
        let spelling = literals.iter().filter(|name| name.pattern.leads_into(&path));
        Escape { sites: spelling.map(|name| (name.path.clone(), name.line)).collect(), path }
    };
    appeared.into_iter().map(trace).filter(|escape| !escape.sites.is_empty()).collect()
}
