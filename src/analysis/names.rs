//! The names that sites give to entries in the temp root, for tracing a leftover back to its line.

use super::Analysis;
use super::mints::{MintCall, Place};
use super::resolve::Given;
use super::rules::Reach;
use super::value::{NOTHING, ROOT, join};
use crate::catalog::{GivenName, NameForm, PrefixIs, Slot, is_default_prefix};
use crate::diagnostic::{NamePattern, RandomPart, Verdict};
use crate::ir::{Kind, NodeId};
use crate::roots::{HOLE, is_slash};
use crate::source::Span;

impl<'t> Analysis<'t> {
    pub(super) fn names_among(&self, candidates: &[NodeId]) -> Vec<(Span, NamePattern)> {
        let mut names = Vec::new();
        let mut add = |span: Span, patterns: Vec<NamePattern>| {
            names.extend(patterns.into_iter().map(|pattern| (span, pattern)))
        };
        let mut defeated = Vec::new();
        for defeat in candidates.iter().filter_map(|&node| self.defeat_at(node)) {
            defeated.push(defeat.guard.call);
            add(defeat.span, self.minted_by(&defeat.guard, Verdict::Unknown));
        }
        for name in candidates.iter().filter_map(|&node| self.static_declared_by(node)) {
            for guard in self.guards_stored_in(name) {
                defeated.push(guard.call);
                add(self.tree[guard.call].span, self.minted_by(&guard, Verdict::Leaks));
            }
        }
        for mint in candidates
            .iter()
            .filter_map(|&node| self.mint_at(node))
            .filter(|mint| !defeated.contains(&mint.call))
        {
            let verdict = if self.cleans_itself(&mint) {
                Verdict::Cleaned
            } else {
                self.mint_site(&mint).verdict
            };
            add(self.tree[mint.call].span, self.minted_by(&mint, verdict));
        }
        for reach in self.reaches_among(candidates) {
            let (node, mut paths) = (reach.node(), Vec::new());
            match &reach {
                Reach::Literal(literal) if !literal.is_path() => {
                    paths.push(literal.hit.path.of(&literal.text).to_owned())
                }
                _ => {
                    let made = self.hand_made(
                        node,
                        !matches!(&reach, Reach::Literal(literal) if !literal.is_bare_root()),
                    );
                    let ends =
                        made.iter().map(|made| made.path.node).chain([self.path_expression(node)]);
                    paths.extend(ends.flat_map(|end| self.values(end)));
                    if !made.is_empty() {
                        paths.extend(self.pushed_onto(node).unwrap_or_default());
                    }
                }
            }
            add(
                self.tree[node].span,
                paths
                    .iter()
                    .filter_map(|path| self.entry_named_by(path, "", RandomPart::None))
                    .collect(),
            );
        }
        names.dedup();
        names
    }

    /// The paths that `let mut path = root; path.push("name")` makes.
    fn pushed_onto(&self, root: NodeId) -> Option<Vec<String>> {
        let tree = self.tree;
        let assignment =
            tree[self.path_expression(root)].parent.filter(|&at| tree[at].kind == Kind::Assign)?;
        let push = self.first_push_onto(tree.first(assignment)?)?;
        let base = self.values(tree.child(assignment, 1)?).swap_remove(0);
        Some(self.values(tree.child(push, 1)?).iter().map(|name| join(&base, name, true)).collect())
    }

    fn minted_by(&self, mint: &MintCall<'t>, verdict: Verdict) -> Vec<NamePattern> {
        let values = |node: Option<NodeId>| {
            node.map(|node| self.values(node))
                .into_iter()
                .flatten()
                .filter(|value| value != NOTHING)
                .collect::<Vec<_>>()
        };
        if self.place_of(mint) != Place::SharedRoot {
            return Vec::new();
        }
        let option = |slot: &Option<Slot>| {
            values(slot.as_ref().and_then(|slot| self.mint_argument(mint, slot).node()))
        };
        let forms = NameForm::all(
            mint.row,
            self.random_part_of(mint),
            &GivenName {
                whole: option(&mint.row.name),
                templates: option(&mint.row.template),
                prefixes: values(self.prefix_of(mint)),
                suffix: values(self.suffix_of(mint)).into_iter().next(),
            },
        );
        let parents = values(self.parent_of(mint).node());
        let parent = parents
            .into_iter()
            .find(|parent| self.below_root(parent).is_some())
            .unwrap_or_else(|| ROOT.into());
        let pattern = |NameForm { prefix, suffix, random, is_default }| {
            let is_path = mint.row.prefix_is == PrefixIs::Path;
            let path = if is_path { prefix } else { join(&parent, &prefix, true) };
            let pattern = self.entry_named_by(&path, &suffix, random)?;
            Some(match pattern.random {
                // The name is fixed, or the mint is inside a folder of the root, which is the entry.
                RandomPart::None => pattern,
                _ => NamePattern {
                    is_default: is_default || is_default_prefix(&pattern.prefix),
                    is_directory: mint.row.directory,
                    is_private: mint.row.private,
                    verdict,
                    ..pattern
                },
            })
        };
        forms.into_iter().filter_map(pattern).collect()
    }

    fn random_part_of(&self, mint: &MintCall<'t>) -> RandomPart {
        let Some(random) = &mint.row.random else {
            return if mint.is_own {
                RandomPart::OfHelper(mint.label.clone())
            } else {
                RandomPart::Unknown
            };
        };
        let Some(length) = random.length else {
            return RandomPart::AnyLength { alphabet: random.alphabet.clone() };
        };
        let length = match random.length_from.as_ref().map(|slot| self.mint_argument(mint, slot)) {
            None | Some(Given::Absent) => Some(length),
            Some(Given::Node(given)) if self.tree[given].kind == Kind::Number => {
                self.tree[given].text.parse().ok()
            }
            Some(_) => None,
        };
        length.map_or(RandomPart::Unknown, |length| RandomPart::Exactly {
            length,
            alphabet: random.alphabet.clone(),
        })
    }

    /// The entry directly in the root, or beside it, that a path is, or lies in.
    fn entry_named_by(&self, path: &str, suffix: &str, random: RandomPart) -> Option<NamePattern> {
        let below = self.below_root(path)?;
        let rest =
            if random == RandomPart::None { String::new() } else { format!("{HOLE}{suffix}") };
        let literal = (!path.starts_with(ROOT)).then(|| [path, &rest].concat());
        let below = below.replace([ROOT, '\u{3}'], &HOLE.to_string());
        // Without a separator the name goes on from the root's own, and the entry lies beside the root.
        let is_beside =
            literal.is_none() && !below.starts_with(is_slash) && !below.starts_with(HOLE);
        let (above, below) = if is_beside {
            (format!("../{HOLE}"), &*below)
        } else {
            (String::new(), below.strip_prefix(is_slash)?)
        };
        let (prefix, suffix, random) = match below.split_once(is_slash) {
            Some((folder, _)) => (folder.to_owned(), String::new(), RandomPart::None),
            None => (below.to_owned(), suffix.to_owned(), random),
        };
        (!prefix.is_empty() || random != RandomPart::None).then_some(NamePattern {
            prefix: above + &prefix,
            suffix,
            random,
            is_default: false,
            literal,
            is_directory: None,
            is_private: false,
            is_suppressed: false,
            verdict: Verdict::Unknown,
        })
    }
}
