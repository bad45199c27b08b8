//! From needles to the nodes that may be sites: the needle, what it is bound to, and that binding's uses.

use super::Analysis;
use crate::catalog::{Role, TEMP_VARIABLES};
use crate::ir::{Kind, NodeId};
use crate::source::Span;
use rustc_hash::FxHashSet;

impl Analysis<'_> {
    /// In source order, outer nodes first.
    pub(super) fn candidates(&self, needles: Option<&[usize]>) -> Vec<NodeId> {
        let mut candidates: Vec<_> = match needles {
            Some(needles) => self.spread_from(
                self.tree.ids().filter(|&id| self.holds_needle(id, needles)).collect(),
            ),
            None => self.tree.ids().collect(),
        };
        candidates.sort_by_key(|&id| (self.tree[id].span.start, std::cmp::Reverse(id)));
        candidates
    }

    fn holds_needle(&self, id: NodeId, needles: &[usize]) -> bool {
        let node = &self.tree[id];
        let own = match node.kind {
            Kind::Name | Kind::Text | Kind::Module => node.span,
            Kind::Member => {
                Span::new(node.span.end.saturating_sub(node.text.len() + 1), node.span.end)
            }
            Kind::Keyed if node.written => {
                Span::new(node.span.start, node.span.start + node.text.len() + 1)
            }
            Kind::Assign => Span::new(
                node.span.start,
                node.span.start + usize::from(self.static_declared_by(id).is_some()),
            ),
            _ => return false,
        };
        needles
            .get(needles.partition_point(|&needle| needle < own.start))
            .is_some_and(|&needle| own.holds(needle))
    }

    /// Whether the value is an API, a module that has one, or a piece of a root or a key.
    fn is_promising(&self, id: NodeId) -> bool {
        let is_piece = |text: &str| {
            TEMP_VARIABLES.contains(&text)
                || self.is_root_piece(text)
                || self.catalog.is_site_word(text)
        };
        self.names(id).iter().any(|name| self.catalog.leads_to_site(name))
            || self.own_mint(id).is_some()
            || self.constant_text(id).is_some_and(is_piece)
    }

    fn spread_from(&self, seeds: Vec<NodeId>) -> Vec<NodeId> {
        let tree = self.tree;
        // The flag says that the node is a container with something promising inside.
        let mut pending: Vec<_> = seeds.into_iter().rev().map(|seed| (seed, false)).collect();
        let mut seen = FxHashSet::default();
        while let Some((id, contains)) = pending.pop() {
            if !seen.insert((id, contains)) {
                continue;
            }
            let node = &tree[id];
            let is_text = node.kind == Kind::Text;
            if node.written
                && node.binding.is_none()
                && !matches!(node.kind, Kind::Member | Kind::Index)
            {
                pending.extend(
                    node.children
                        .iter()
                        .filter(|&&part| tree[part].written)
                        .map(|&part| (part, contains)),
                );
            } else if node.written {
                if node.binding.is_none() {
                    // `host.make = api` makes `host` a container.
                    let holder = tree.first(id).filter(|&holder| self.is_own_object(holder));
                    pending.extend(
                        holder
                            .iter()
                            .flat_map(|&holder| self.all_reads(holder))
                            .map(|&read| (read, true)),
                    );
                } else if contains || self.is_promising(id) || node.kind == Kind::Member {
                    pending.extend(self.all_reads(id).iter().map(|&read| (read, contains)));
                }
            } else if let Some(parent) = node.parent {
                let promising = contains || self.is_promising(id);
                match tree[parent].kind {
                    Kind::Index | Kind::Call if is_text => pending.push((parent, false)),
                    _ if !promising => {}
                    Kind::Assign | Kind::Using | Kind::Each => {
                        pending.extend(tree.first(parent).map(|target| (target, contains)));
                        pending.push((parent, contains));
                    }
                    Kind::Keyed | Kind::Object | Kind::List | Kind::Spread => {
                        pending.push((parent, true))
                    }
                    Kind::Return => {
                        pending.extend(tree[parent].function.map(|function| (function, true)))
                    }
                    Kind::Await | Kind::If | Kind::Fallback | Kind::Sequence => {
                        pending.push((parent, contains))
                    }
                    Kind::Member | Kind::Index | Kind::Call => {
                        let still_inside = contains
                            && self.origins(parent).iter().filter_map(|origin| origin.node()).any(
                                |origin| {
                                    matches!(
                                        tree[origin].kind,
                                        Kind::Object | Kind::List | Kind::Function
                                    )
                                },
                            );
                        pending.push((parent, still_inside));
                        // `api.bind(…)` and `api.call(…)`
                        pending.extend(tree.leads(parent, Kind::Call).map(|call| (call, false)));
                        pending.extend(
                            self.parameters_given(parent)
                                .into_iter()
                                .map(|parameter| (parameter, contains)),
                        );
                    }
                    _ => {}
                }
                if is_text {
                    // `vi.mock("tmp", (original) => …)`
                    pending.extend(
                        self.parameters_given(parent)
                            .into_iter()
                            .map(|parameter| (parameter, true)),
                    );
                }
            }
        }
        seen.into_iter().map(|(id, _)| id).collect::<FxHashSet<_>>().into_iter().collect()
    }

    /// The parameters of the callbacks in `load().then(callback)`, given the call or its method.
    fn parameters_given(&self, node: NodeId) -> Vec<NodeId> {
        let call = self
            .tree
            .leads(node, Kind::Call)
            .filter(|_| self.tree[node].kind == Kind::Member)
            .unwrap_or(node);
        if self.tree[call].kind != Kind::Call {
            return Vec::new();
        }
        let callbacks = self
            .tree
            .rest(call)
            .iter()
            .filter(|&&argument| self.tree[argument].kind == Kind::Function);
        let gives = || {
            self.roles(call)
                .iter()
                .any(|role| matches!(role, Role::Runner { given: Some(_), .. } | Role::Mock))
        };
        callbacks.filter(|_| gives()).filter_map(|&callback| self.tree.first(callback)).collect()
    }
}
