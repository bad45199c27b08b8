//! Calls that mint: whether they clean up by themselves, and where they put what they make.

use super::Analysis;
use super::flow::{Event, Flow};
use super::resolve::Given;
use super::trace::Source;
use super::value::NOTHING;
use crate::catalog::{Cleanup, Mint, PrefixIs, Role, Slot, last_part};
use crate::diagnostic::Rule;
use crate::ir::{Kind, NodeId, Question};
use crate::roots::{HOLE, is_absolute, is_slash};
use crate::source::Span;
use std::sync::LazyLock;

/// A team's own wrapper takes a prefix first, as helpers do.
static OWN_MINT: LazyLock<Mint> = LazyLock::new(|| Mint {
    prefix: vec![Slot::Argument { position: Some(0), keyword: Some("prefix".into()) }],
    ..Mint::default()
});

#[derive(Clone)]
pub struct MintCall<'t> {
    pub call: NodeId,
    pub row: &'t Mint,
    pub label: String,
    /// It is the team's own function, not one from the catalogue.
    pub is_own: bool,
}

impl<'t> Analysis<'t> {
    pub(super) fn mint_at(&self, call: NodeId) -> Option<MintCall<'t>> {
        let callee = self.callee(call)?;
        let imported = self.tree[callee].kind == Kind::Name
            && self.origins(callee).iter().all(|origin| {
                origin.node().is_some()
                    || matches!(origin.source, Source::Module(_)) && origin.path.len() < 2
            });
        let known = self.names(callee).iter().find_map(|name| {
            let row = self.catalog.rows(name).find_map(|row| {
                if let Role::Mint(mint) = &row.role { Some(&**mint) } else { None }
            })?;
            // A row for any receiver is about methods, not about a function of the same name.
            let fits = if row.built {
                self.builder_of(call).is_some()
            } else {
                self.catalog.knows(name) || !imported
            };
            let label = row.label.as_deref().unwrap_or_else(|| {
                last_part(name).trim_end_matches("Sync").trim_end_matches("_in")
            });
            fits.then(|| MintCall { call, row, label: label.to_owned(), is_own: false })
        });
        known.or_else(|| {
            Some(MintCall {
                call,
                row: &OWN_MINT,
                label: self.own_mint(callee)?.to_owned(),
                is_own: true,
            })
        })
    }

    /// Whether the mint removes what it made, as this call is written. A guard does until it is defeated.
    pub(super) fn cleans_itself(&self, MintCall { call, row, .. }: &MintCall<'t>) -> bool {
        let kept = row
            .kept_by
            .as_ref()
            .is_some_and(|(slot, value)| self.is_constant(self.argument(*call, slot), *value));
        let lacking = row
            .needs
            .as_ref()
            .is_some_and(|slot| !self.is_constant(self.argument(*call, slot), true));
        !kept
            && !lacking
            && match &row.cleanup {
                Cleanup::Never => false,
                Cleanup::Itself | Cleanup::Guard => true,
                Cleanup::Disposed => self.is_disposed(*call),
                Cleanup::After(switch) => self.is_switched_on(switch, *call),
            }
    }

    fn is_disposed(&self, call: NodeId) -> bool {
        let tree = self.tree;
        let is_handle = |node: NodeId| tree.leads(node, Kind::Member).is_none();
        let takes_path = |node: NodeId| {
            matches!(tree[node].kind, Kind::Member | Kind::Keyed)
                && self.catalog.data.path_members.iter().any(|member| **member == *tree[node].text)
        };
        let is_path = |flow: &Flow| {
            takes_path(flow.node)
                || flow.places.last().and_then(|&place| tree[place].parent).is_some_and(takes_path)
        };
        let is_handed_over = |flow: &Flow| {
            let parent = tree[flow.node].parent.map(|parent| tree[parent].kind);
            flow.shape.is_empty() && matches!(parent, Some(Kind::Using | Kind::Return))
        };
        let follows = |next: &Flow| is_handle(next.node) && !is_path(next);
        let mut disposed = is_handed_over(&Flow::at(call));
        self.walk_where(vec![Flow::at(call)], follows, |flow, event| {
            disposed |= match event {
                Event::Next(next) => follows(&next) && is_handed_over(&next),
                // `stack.use(dir)`
                Event::Call { call, argument } => {
                    argument.is_some() && flow.shape.is_empty() && self.callee_name(call) == "use"
                }
                _ => false,
            };
            !disposed
        });
        disposed
    }

    /// Whether the file calls `switch`, and has not turned it off again before `mint`.
    fn is_switched_on(&self, switch: &'t str, mint: NodeId) -> bool {
        let tree = self.tree;
        self.ask(Question::Mentions(last_part(switch), Span::EVERYTHING));
        let spelled = self.spelled(last_part(switch)).iter().copied();
        let aliases = |node: NodeId| match tree[node].kind {
            Kind::Member => tree[node]
                .parent
                .and_then(|parent| tree.first(parent))
                .filter(|&target| tree[target].written),
            _ => tree.first(node),
        };
        let uses = spelled.flat_map(|node| {
            aliases(node)
                .map_or(&[][..], |alias| self.all_reads(alias))
                .iter()
                .copied()
                .chain([node])
        });
        let mut calls: Vec<_> = uses
            .filter(|&used| self.names(used).iter().any(|name| name == switch))
            .filter_map(|used| tree.leads(used, Kind::Call))
            .collect();
        calls.sort_by_key(|&call| tree[call].span.start);
        let last = calls
            .iter()
            .rev()
            .find(|&&call| tree[call].span.start <= tree[mint].span.start)
            .or(calls.first());
        last.is_some_and(|&call| !self.is_constant(self.argument(call, &Slot::FIRST), false))
    }

    /// An argument of a mint. A builder's are those of its methods.
    pub(super) fn mint_argument(&self, mint: &MintCall<'t>, slot: &Slot) -> Given {
        match slot {
            Slot::Argument { keyword: Some(method), .. } if mint.row.built => {
                let setter = self
                    .builder_chain(mint.call)
                    .into_iter()
                    .find(|&call| self.callee_name(call) == method);
                setter.map_or(Given::Absent, |setter| self.argument(setter, &Slot::FIRST))
            }
            _ => self.argument(mint.call, slot),
        }
    }

    pub(super) fn parent_of(&self, mint: &MintCall<'t>) -> Given {
        mint.row.parent.as_ref().map_or(Given::Absent, |slot| self.mint_argument(mint, slot))
    }

    pub(super) fn prefix_of(&self, mint: &MintCall<'t>) -> Option<NodeId> {
        let mut given =
            mint.row.prefix.iter().filter_map(|slot| self.mint_argument(mint, slot).node());
        given.find(|&prefix| {
            !matches!(self.tree[prefix].kind, Kind::Object | Kind::Function | Kind::Null)
        })
    }

    pub(super) fn suffix_of(&self, mint: &MintCall<'t>) -> Option<NodeId> {
        self.mint_argument(mint, mint.row.suffix.as_ref()?)
            .node()
            .filter(|&suffix| self.tree[suffix].kind != Kind::Null)
    }

    pub(super) fn place_of(&self, mint: &MintCall<'t>) -> Place {
        let prefix = self.prefix_of(mint);
        let prefixes = prefix.map(|prefix| self.values(prefix)).unwrap_or_default();
        if mint.row.prefix_is != PrefixIs::Name
            && prefix.is_some_and(|prefix| self.derives_from_root(prefix))
        {
            return Place::SharedRoot;
        }
        if mint.row.prefix_is == PrefixIs::Path {
            let is_local = |prefix: &String| {
                let name = prefix.strip_prefix("./").or(prefix.strip_prefix(".\\"));
                !name.unwrap_or(prefix).contains(is_slash)
                    && (name.is_some() || !prefix.starts_with([HOLE, '\u{3}']))
            };
            return if prefixes.iter().any(is_local) {
                Place::WorkingDirectory
            } else {
                Place::Elsewhere
            };
        }
        let has_folder = |prefix: &String| {
            is_absolute(prefix) || (prefix.starts_with(HOLE) && prefix.contains(is_slash))
        };
        if mint.row.prefix_is == PrefixIs::Joined
            && !prefixes.is_empty()
            && prefixes.iter().all(has_folder)
        {
            return Place::Elsewhere;
        }
        let parent = match self.parent_of(mint) {
            Given::Absent => return Place::SharedRoot,
            Given::Unknown => return Place::Elsewhere,
            Given::Node(parent) => parent,
        };
        let parents = self.values(parent);
        // A variable that starts as nothing usually gets a value later, out of sight.
        let written_here = self
            .origins_of_kind(parent, Kind::Null)
            .iter()
            .any(|&null| self.tree[parent].span.covers(self.tree[null].span));
        let always_nothing = self.tree[parent].kind == Kind::Name && parents == [NOTHING];
        // `dirname(target) or "."` is the target's own directory.
        let is_parent =
            |call: &NodeId| self.roles(*call).iter().any(|role| matches!(role, Role::Parent(_)));
        if written_here || always_nothing || self.derives_from_root(parent) {
            Place::SharedRoot
        } else if parents.len() > 1
            && self.origins_of_kind(parent, Kind::Call).iter().any(is_parent)
        {
            Place::Elsewhere
        } else if parents == [""]
            || parents.iter().any(|parent| matches!(parent.as_str(), "." | "./"))
        {
            Place::WorkingDirectory
        } else {
            Place::Elsewhere
        }
    }

    /// Whether a path starts in the shared root, or is written as an unknown function of one that does.
    fn derives_from_root(&self, path: NodeId) -> bool {
        let tree = self.tree;
        let in_root =
            |path: &String| self.below_root(path.strip_prefix("file://").unwrap_or(path)).is_some();
        if self.values(path).iter().any(in_root) {
            return true;
        }
        let starts = match (tree[path].kind, self.joined(path)) {
            (_, Some(joined)) => joined.parts.into_iter().take(1).collect(),
            (Kind::Concat | Kind::Await, _) => tree.first(path).into_iter().collect(),
            (Kind::Call, _) if self.callee_name(path) == "format" => tree
                .receiver(path)
                .into_iter()
                .chain(tree.rest(path).iter().copied().take(2))
                .collect(),
            (Kind::Call, _) if self.roles(path).is_empty() && self.mint_at(path).is_none() => {
                tree.receiver(path).into_iter().chain(tree.child(path, 1)).collect()
            }
            (Kind::Object, _) => {
                tree[path].children.iter().take(8).map(|&field| self.unkeyed(field)).collect()
            }
            _ => self.converted_by(path).into_iter().collect::<Vec<_>>(),
        };
        starts.into_iter().any(|start| self.derives_from_root(start))
    }

    /// Whether a root or literal is written in a mint's own arguments, and so belongs to that mint.
    pub(super) fn is_inside_mint(&self, site: NodeId) -> bool {
        let tree = self.tree;
        let same_call = |&(_, parent): &(NodeId, NodeId)| {
            tree[parent].kind != Kind::Function || self.is_in_default(parent)
        };
        let mut around = tree.climb(site).take_while(same_call);
        around.any(|(child, call)| {
            tree[call].kind == Kind::Call
                && tree.first(call) != Some(child)
                && self.mint_at(call).is_some()
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    SharedRoot,
    WorkingDirectory,
    Elsewhere,
}

impl Place {
    pub fn rule(self) -> Rule {
        if self == Self::Elsewhere { Rule::PlacedMint } else { Rule::RawMint }
    }

    pub fn phrase(self) -> &'static str {
        match self {
            Self::SharedRoot => "in the shared temp root",
            Self::WorkingDirectory => "in the working directory",
            Self::Elsewhere => "in a directory of the caller's choice",
        }
    }
}
