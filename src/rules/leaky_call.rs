//! `leaky-call`: a function of the project hands back a temp path, and this caller does not remove
//! it.

use super::{Site, identity};
use crate::diagnostic::Rule;
use crate::ir::Location;
use std::sync::Arc;

/// The leaky calls that a site's path goes to, each with its file. An approved helper gets the
/// benefit of the doubt.
pub fn check<'a>(
    path: &'a str,
    made: &'a Site,
    is_approved: bool,
) -> impl Iterator<Item = (Arc<str>, Site)> + 'a {
    let leaking = made
        .receipts
        .iter()
        .filter(move |it| !(is_approved && it.may_come_cleaned))
        .filter(|it| it.outcome.verdict.is_likely_leak() && made.rule != Rule::PlacedMint);
    leaking.filter_map(move |receipt| {
        let (name, strings) = receipt.call.as_ref()?;
        let source = (Location { path: path.into(), span: made.span }, "the path is made here");
        let site = Site {
            rule: Rule::LeakyCall,
            span: receipt.at.span,
            scopes: receipt.scopes.clone(),
            what: identity::of_call(name, strings),
            message: format!(
                "`{name}` hands back a temp path, and leaves its removal to this caller"
            ),
            verdict: receipt.outcome.verdict,
            evidence: receipt.outcome.evidence.clone().or(Some(source)),
            was_placed: false,
            receipts: Vec::new(),
        };
        Some((Arc::clone(&receipt.at.path), site))
    })
}
