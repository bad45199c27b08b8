//! The rules: which nodes are findings, each with its identity and its verdict.

mod candidates;
#[cfg(test)]
mod coverage;
mod entry_names;
mod guards;
mod identity;
mod raw_mint;
mod self_cleaning;
mod temp_root;
mod tmp_literal;

pub use entry_names::entry_names;

use crate::diagnostic::{Rule, Verdict};
use crate::ir::{File, Node};
use crate::semantic::Model;
use crate::source::Span;
use crate::verdict::Outcome;
use rustc_hash::FxHashSet;

/// A finding, before the configuration and suppressions have had their say.
pub struct Site {
    pub rule: Rule,
    pub span: Span,
    /// The named functions and tests around it, innermost first.
    pub scopes: Vec<String>,
    pub what: String,
    pub message: String,
    pub verdict: Verdict,
    pub evidence: Option<(Span, &'static str)>,
}

impl Site {
    fn new(rule: Rule, node: Node, what: String, message: String, outcome: Outcome) -> Self {
        Self {
            rule,
            span: node.span(),
            scopes: node.titles().map(str::to_owned).collect(),
            what,
            message,
            verdict: outcome.verdict,
            evidence: outcome.evidence.map(|(at, label)| (at.span(), label)),
        }
    }
}

/// The sites that the needles lead to; without needles, those at any node. `None` when a limit may hide one.
pub fn sites<'t>(
    model: &Model<'t>,
    file: &'t File,
    needles: Option<&[usize]>,
) -> Option<Vec<Site>> {
    let (mut sites, over_limit) = model.bounded(|| {
        let candidates = candidates::find(model, file, needles);
        let mints = candidates.iter().filter_map(|&node| raw_mint::check(model, node.as_call()?));
        let defeats = guards::defeats(model, &candidates);
        let defeats = defeats.iter().map(|defeat| raw_mint::check_defeat(model, defeat));
        let uses = root_uses(model, &candidates).into_iter().map(|used| match used {
            RootUse::Root(root) => temp_root::check(model, &root),
            RootUse::Literal(literal) => tmp_literal::check(model, &literal),
        });
        mints.chain(defeats).chain(uses).collect::<Vec<_>>()
    });
    sites.sort_by_key(|site| (site.span, site.rule));
    (!over_limit).then_some(sites)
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
