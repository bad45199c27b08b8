//! Turns candidates into sites: one site, one finding, each with its verdict.

use super::Analysis;
use super::cleanup::{Outcome, Subject};
use super::creation::HandMade;
use super::flow::Flow;
use super::literals::Literal;
use super::mints::MintCall;
use super::roots::RootSite;
use super::trace::Step;
use crate::catalog::{Cleanup, Shape};
use crate::diagnostic::{Rule, Verdict};
use crate::ir::{Kind, NodeId};
use crate::source::Span;
use rustc_hash::FxHashSet;

pub struct Site {
    pub rule: Rule,
    pub node: NodeId,
    pub span: Span,
    pub what: String,
    pub message: String,
    pub verdict: Verdict,
    pub evidence: Option<(Span, &'static str)>,
}

/// A root or a literal, before it is known whether something else absorbs it.
pub enum Reach {
    Root(NodeId, RootSite),
    Literal(Literal),
}

impl Reach {
    pub fn node(&self) -> NodeId {
        match self {
            Self::Root(node, _) | Self::Literal(Literal { node, .. }) => *node,
        }
    }
}

impl<'t> Analysis<'t> {
    pub(super) fn sites_among(&self, candidates: &[NodeId]) -> Vec<Site> {
        let mut sites = Vec::new();
        let mut defeated = FxHashSet::default();
        for &node in candidates.iter().filter(|&&node| self.tree[node].kind == Kind::Call) {
            if let Some(mint) = self.mint_at(node) {
                sites.extend((!self.cleans_itself(&mint)).then(|| self.mint_site(&mint)));
            } else if let Some(defeat) = self.defeat_at(node) {
                defeated.insert(defeat.guard.call);
                let held_by = self
                    .writes_reaching_if_named(defeat.subject)
                    .into_iter()
                    .chain([node, defeat.subject]);
                let outcome = self.judge(
                    held_by.map(Flow::at).collect(),
                    &Subject { anchor: node, creations: &[], own_depth: 0 },
                );
                let message = |place: &str| {
                    format!("`{}` stops the cleanup of a temp path {place}", defeat.by)
                };
                sites.push(self.site_of_mint(&defeat.guard, node, defeat.span, outcome, &message));
            }
        }
        for name in candidates.iter().filter_map(|&node| self.static_declared_by(node)) {
            for guard in
                self.guards_stored_in(name).into_iter().filter(|guard| defeated.insert(guard.call))
            {
                let outcome = Outcome::new(Verdict::Leaks, name, "a static is never dropped");
                let message = |place: &str| {
                    format!("a guard in a `static` never removes its temp path {place}")
                };
                sites.push(self.site_of_mint(
                    &guard,
                    guard.call,
                    self.tree[guard.call].span,
                    outcome,
                    &message,
                ));
            }
        }
        sites.extend(
            self.reaches_among(candidates).into_iter().map(|reach| self.reach_site(&reach)),
        );
        sites.sort_by_key(|site| (site.span, site.rule));
        sites
    }

    fn writes_reaching_if_named(&self, node: NodeId) -> Vec<NodeId> {
        let writes =
            if self.tree[node].binding.is_some() { self.writes_reaching(node) } else { Vec::new() };
        writes.into_iter().filter(|&write| self.tree[write].written).collect()
    }

    /// The roots and literals that are findings of their own.
    pub(super) fn reaches_among(&self, candidates: &[NodeId]) -> Vec<Reach> {
        let mut reaches = Vec::new();
        let (mut strings, mut literals) = (FxHashSet::default(), FxHashSet::default());
        for &node in candidates {
            if let Some(root) = self.root_at(node) {
                reaches.push(Reach::Root(node, root));
            } else if self.may_spell_root(node) && strings.insert(self.whole_string(node)) {
                reaches.extend(
                    self.literal_at(self.whole_string(node))
                        .filter(|literal| literals.insert(literal.node))
                        .map(Reach::Literal),
                );
            }
        }
        reaches.retain(|reach| !self.is_inside_mint(reach.node()));
        // A chain that has asked for the root once is one finding, whatever it falls back to.
        let chains: Vec<_> = reaches.iter().map(|reach| self.chains_of(reach.node())).collect();
        let is_root = |reach: &Reach| matches!(reach, Reach::Root(..));
        let led = reaches
            .iter()
            .zip(&chains)
            .filter(|(reach, _)| is_root(reach))
            .flat_map(|(_, chains)| chains);
        let led: FxHashSet<_> = led.filter(|(_, leads)| *leads).map(|&(chain, _)| chain).collect();
        let mut reported = FxHashSet::default();
        let mut chains = chains.into_iter();
        reaches.retain(|reach| {
            let own: Vec<_> = chains
                .next()
                .into_iter()
                .flatten()
                .map(|(chain, _)| chain)
                .filter(|chain| led.contains(chain))
                .collect();
            let is_first = !own.iter().any(|chain| reported.contains(chain));
            if is_root(reach) {
                reported.extend(own.into_iter().chain([reach.node()]));
            }
            is_first && (is_root(reach) || !self.is_default_of(reach.node(), &reported))
        });
        reaches.retain(|reach| !matches!(reach, Reach::Root(node, root) if root.is_variable && self.is_only_restored(*node, &root.label)));
        reaches
    }

    /// `"/tmp"` in `getenv("TMPDIR", "/tmp")`.
    fn is_default_of(&self, literal: NodeId, roots: &FxHashSet<NodeId>) -> bool {
        self.chains_of(literal).iter().any(|(chain, _)| roots.contains(chain))
    }

    pub(super) fn mint_site(&self, mint: &MintCall<'t>) -> Site {
        let tree = self.tree;
        let is_given = |slot| self.mint_argument(mint, slot).node().is_some();
        let own_depth = i32::from(
            mint.row.result == Shape::Inside || mint.row.inside_with.iter().any(is_given),
        );
        let result = Flow { depth: own_depth, ..Flow::at(mint.call) };
        let mut starts = vec![if mint.row.result == Shape::Pair {
            result.inside(Step::Position(1))
        } else {
            result
        }];
        let mut outcome = Outcome::LEAKS;
        // A callback is given an error, the path, and last a function that removes it.
        let callback = tree
            .rest(mint.call)
            .last()
            .filter(|_| mint.row.cleanup != Cleanup::Itself && self.catalog.data.callbacks);
        let callback = callback.copied().filter(|&last| {
            Some(last) != self.prefix_of(mint)
                && tree.rest(mint.call).len() + usize::from(tree[last].kind == Kind::Function) > 1
        });
        if let Some(callback) = callback {
            let functions = self.origins_of_kind(callback, Kind::Function);
            let parameters = functions
                .iter()
                .filter_map(|&function| tree.first(function))
                .map(|list| tree.rest(list));
            for parameters in parameters {
                starts.extend(parameters.first().map(|&path| Flow::at(path)));
                let remover = parameters.get(1..).and_then(<[_]>::last);
                starts.extend(remover.map(|&remover| Flow {
                    removal: Some(super::flow::Removal::at(remover)),
                    ..Flow::at(remover)
                }));
            }
            if self.origins(callback).iter().any(|origin| origin.node().is_none()) {
                outcome = Outcome::new(Verdict::Unknown, callback, "this callback receives it");
            }
        }
        outcome
            .improve(self.judge(starts, &Subject { anchor: mint.call, creations: &[], own_depth }));
        let message = |place: &str| format!("`{}` mints a temp path {place}", mint.label);
        self.site_of_mint(mint, mint.call, tree[mint.call].span, outcome, &message)
    }

    fn site_of_mint(
        &self,
        mint: &MintCall<'t>,
        node: NodeId,
        span: Span,
        outcome: Outcome,
        message: &dyn Fn(&str) -> String,
    ) -> Site {
        let place = self.place_of(mint);
        let what = self.mint_what(mint, self.tree[node].span.to(span));
        self.site(place.rule(), node, span, what, message(place.phrase()), outcome)
    }

    fn reach_site(&self, reach: &Reach) -> Site {
        let node = reach.node();
        let span = self.tree[node].span;
        match reach {
            Reach::Root(_, root) => {
                let verb = if root.is_variable { "reading" } else { "using" };
                let message = format!("{verb} `{}` asks for the shared temp root", root.label);
                self.site(
                    Rule::TempRoot,
                    node,
                    span,
                    self.root_what(&root.label, node),
                    message,
                    self.judge_hand_made(node, true),
                )
            }
            Reach::Literal(literal) => {
                let what = self.literal_what(node);
                let message = format!("`{what}` is a fixed path in the shared temp root");
                let outcome = if literal.is_path() {
                    self.judge_hand_made(node, literal.is_bare_root())
                } else {
                    NOT_CREATED
                };
                self.site(Rule::TmpLiteral, node, span, what, message, outcome)
            }
        }
    }

    /// The worst verdict of the paths that are created from a root or a literal.
    fn judge_hand_made(&self, site: NodeId, is_bare_root: bool) -> Outcome {
        let hopes = self.hopes.borrow().len();
        let made = self.hand_made(site, is_bare_root);
        if let Some(cleaned) = made
            .iter()
            .find(|made| made.path.places.is_empty())
            .and_then(|made| self.cleaned_anyway(made))
        {
            self.hopes.borrow_mut().truncate(hopes);
            return cleaned;
        }
        let outcomes = made.into_iter().map(|made| {
            let mut starts = vec![made.start()];
            // The same constant string, written again, is the same path.
            if made.path.node == site && self.tree[site].kind == Kind::Text {
                let same = self
                    .spelled(&self.tree[site].text)
                    .iter()
                    .copied()
                    .filter(|&twin| twin > site && self.tree[twin].kind == Kind::Text);
                starts.extend(same.take(32).map(Flow::at));
            }
            let mut outcome = self.judge(
                starts,
                &Subject { anchor: made.path.node, creations: &made.creations, own_depth: 0 },
            );
            let created = made
                .creations
                .first()
                .filter(|&&call| !self.tree[call].span.covers(self.tree[site].span));
            outcome.evidence = outcome.evidence.or(created.map(|&call| (call, "created here")));
            outcome
        });
        outcomes.min_by_key(|outcome| outcome.verdict).unwrap_or(NOT_CREATED)
    }

    /// A teardown that removes the path settles it, wherever else it is created, unless it makes it again.
    fn cleaned_anyway(&self, made: &HandMade<'t>) -> Option<Outcome> {
        let outcome = self.judge(
            vec![made.start()],
            &Subject { anchor: made.path.node, creations: &[], own_depth: 0 },
        );
        let (removal, _) = outcome.evidence.filter(|_| outcome.verdict == Verdict::Cleaned)?;
        let end =
            self.tree[removal].function.map_or(usize::MAX, |function| self.tree[function].span.end);
        (!self.settings.landmarks.creates_in(Span::new(self.tree[removal].span.end, end)))
            .then_some(outcome)
    }

    fn site(
        &self,
        rule: Rule,
        node: NodeId,
        span: Span,
        what: String,
        message: String,
        outcome: Outcome,
    ) -> Site {
        let evidence = outcome.evidence.map(|(at, label)| (self.tree[at].span, label));
        Site { rule, node, span, what, message, verdict: outcome.verdict, evidence }
    }
}

const NOT_CREATED: Outcome = Outcome { verdict: Verdict::NotCreated, evidence: None };
