//! The rules: which nodes are findings, each with its identity and its verdict.

mod aliases;
mod candidates;
#[cfg(test)]
mod coverage;
pub mod defeats;
mod entry_names;
mod identity;
pub mod leaky_call;
mod outlived;
mod raw_mint;
mod self_cleaning;
mod temp_root;
mod tmp_literal;

pub use entry_names::entry_names;

use crate::diagnostic::{Rule, Verdict};
use crate::ir::{File, Location, Node};
use crate::semantic::Model;
use crate::source::Span;
use crate::verdict::{Judgement, Receipt, Thoroughness};
use rustc_hash::FxHashSet;

/// A finding, before the configuration and suppressions have had their say.
#[derive(Clone)]
pub struct Site {
    pub rule: Rule,
    pub span: Span,
    /// The named functions and tests around it, innermost first.
    pub scopes: Vec<String>,
    pub what: String,
    pub message: String,
    pub verdict: Verdict,
    pub evidence: Option<(Location, &'static str)>,
    /// A `raw-mint` with an explicit parent. It is reported as `placed-mint` where that rule is on.
    pub was_placed: bool,
    /// Where its path is handed back to.
    pub receipts: Vec<Receipt>,
}

impl Site {
    fn new(rule: Rule, node: Node, what: String, message: String, judgement: Judgement) -> Self {
        Self {
            rule,
            span: node.span(),
            scopes: node.titles().map(str::to_owned).collect(),
            what,
            message,
            verdict: judgement.outcome.verdict,
            evidence: judgement.outcome.evidence,
            was_placed: false,
            receipts: judgement.receipts,
        }
    }
}

/// How far verdicts are pursued: those of `placed-mint`, which is mostly off, and the others.
#[derive(Clone, Copy)]
pub struct Effort {
    pub placed: Thoroughness,
    pub others: Thoroughness,
}

impl Effort {
    pub const EVERY_LEAK: Self =
        Self { placed: Thoroughness::Verdict, others: Thoroughness::EveryLeak };
}

#[derive(Default)]
pub struct Found {
    pub sites: Vec<Site>,
    /// The names under which the file exports temp APIs.
    pub aliases: Vec<String>,
}

/// What the needles lead to; without needles, what is at any node. Without an effort, it looks only
/// for aliases. `None` when a limit may hide a site.
pub fn check<'t>(
    model: &Model<'t>,
    file: &'t File,
    needles: Option<&[usize]>,
    effort: Option<Effort>,
) -> Option<Found> {
    let (found, over_limit) = model.bounded(|| {
        let candidates = candidates::find(model, file, needles);
        let sites = effort.map(|effort| sites(model, &candidates, effort)).unwrap_or_default();
        Found { sites, aliases: aliases::find(model, file, &candidates) }
    });
    (!over_limit).then_some(found)
}

fn sites<'t>(model: &Model<'t>, candidates: &[Node<'t>], effort: Effort) -> Vec<Site> {
    let defeats = defeats::defeats(model, candidates);
    let defeated: FxHashSet<_> = defeats.iter().map(|defeat| defeat.guard.call).collect();
    let calls =
        candidates.iter().filter_map(|node| node.as_call()).filter(|call| !defeated.contains(call));
    let mints = calls.filter_map(|call| raw_mint::check(model, call, effort));
    let defeats = defeats.iter().filter_map(|defeat| raw_mint::check_defeat(model, defeat, effort));
    let uses = root_uses(model, candidates).into_iter().map(|used| match used {
        RootUse::Root(root) => temp_root::check(model, &root, effort.others),
        RootUse::Literal(literal) => tmp_literal::check(model, &literal, effort.others),
    });
    let mut sites: Vec<_> = mints.chain(defeats).chain(uses).collect();
    sites.sort_by_key(|site| (site.span, site.rule));
    sites
}

enum RootUse<'t> {
    Root(temp_root::Root<'t>),
    Literal(tmp_literal::Literal<'t>),
}

impl<'t> RootUse<'t> {
    fn node(&self) -> Node<'t> {
        match self {
            Self::Root(root) => root.node,
            Self::Literal(literal) => literal.node,
        }
    }
}

/// The roots and literals that are findings of their own: one site is one finding.
fn root_uses<'t>(model: &Model<'t>, candidates: &[Node<'t>]) -> Vec<RootUse<'t>> {
    let (mut strings, mut literals) = (FxHashSet::default(), FxHashSet::default());
    let found = candidates.iter().filter_map(|&node| {
        temp_root::root_at(model, node).map(RootUse::Root).or_else(|| {
            let string =
                tmp_literal::string_around(model, node).filter(|&it| strings.insert(it))?;
            tmp_literal::literal_at(model, string)
                .filter(|it| literals.insert(it.node))
                .map(RootUse::Literal)
        })
    });
    let found = found.filter(|used| !raw_mint::is_argument(model, used.node()));
    let found: Vec<_> =
        found.map(|used| (temp_root::chains_of(model, used.node()), used)).collect();
    // A chain that has asked for the root once is one finding, whatever it falls back to.
    let of_roots = found
        .iter()
        .filter(|(_, used)| matches!(used, RootUse::Root(_)))
        .flat_map(|(chains, _)| chains);
    let led: FxHashSet<_> = of_roots.filter(|(_, leads)| *leads).map(|&(chain, _)| chain).collect();
    let mut reported = FxHashSet::default();
    let own = found.into_iter().filter(|(chains, used)| {
        let mut chains = chains.iter().map(|&(chain, _)| chain);
        let RootUse::Root(root) = used else {
            return !chains.any(|chain| reported.contains(&chain));
        };
        let chains = chains.filter(|chain| led.contains(chain));
        let is_first = !chains.clone().any(|chain| reported.contains(&chain));
        reported.extend(chains.chain([root.node]));
        is_first && !temp_root::is_only_restored(model, root)
    });
    own.map(|(_, used)| used).collect()
}
