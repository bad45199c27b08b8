//! `tmp-literal`: strings, and constant pieces put together, that name a path in the shared root.

use super::Analysis;
use super::value::{Joined, join};
use crate::catalog::{Role, Slot};
use crate::ir::{Kind, NodeId};
use crate::roots::{HOLE, Hit, is_absolute, is_slash};

pub struct Literal {
    pub node: NodeId,
    pub text: String,
    pub hit: Hit,
}

impl Literal {
    /// The string is a path, not a command or a URL with a path in it.
    pub fn is_path(&self) -> bool {
        self.hit.path.start == 0 && !self.text.contains('\n')
    }

    pub fn is_bare_root(&self) -> bool {
        self.text[self.hit.root_end..].chars().all(is_slash)
    }
}

impl Analysis<'_> {
    /// A short string that is no temp path by itself, but can complete one.
    pub(super) fn is_root_piece(&self, text: &str) -> bool {
        let roots = self.settings.roots;
        text.len() <= 80
            && !text.contains(char::is_whitespace)
            && roots.may_complete(text)
            && roots.first_path(text).is_none()
    }

    /// The whole string that a node is part of.
    pub(super) fn whole_string(&self, node: NodeId) -> NodeId {
        self.tree
            .climb(node)
            .take_while(|&(part, parent)| {
                self.tree[parent].kind == Kind::Concat && !self.stands_alone(part, parent)
            })
            .last()
            .map_or(node, |(_, top)| top)
    }

    /// Whether a part is a format string's argument that is a temp path by itself, as in `format!("in {}", "/tmp")`.
    fn stands_alone(&self, part: NodeId, string: NodeId) -> bool {
        let tree = self.tree;
        let ends_word = |before: NodeId| {
            tree[before].kind == Kind::Text
                && !tree[before].text.ends_with(|c: char| c.is_alphanumeric() || c == '.')
        };
        tree[part].kind == Kind::Text
            && tree[part].span.start >= tree[string].span.end
            && self.settings.roots.first_path(&tree[part].text).is_some()
            && tree[string]
                .children
                .iter()
                .take_while(|&&other| other != part)
                .last()
                .is_none_or(|&b| ends_word(b))
    }

    /// Whether a node is a string, or a constant, that can hold the name of a root.
    pub(super) fn may_spell_root(&self, id: NodeId) -> bool {
        match self.tree[id].kind {
            Kind::Text => self.settings.roots.may_complete(&self.tree[id].text),
            Kind::Name | Kind::Member if !self.tree[id].written => {
                self.constant_text(id).is_some_and(|text| self.is_root_piece(text))
            }
            _ => false,
        }
    }

    /// The literal that a whole string is, or that it completes.
    pub(super) fn literal_at(&self, string: NodeId) -> Option<Literal> {
        let found = |node: NodeId| {
            let text = self.spell(node);
            let hit = self.settings.roots.first_path(&text)?;
            Some(Literal { node, text, hit })
        };
        let own = found(string).filter(|literal| !self.is_suffix(literal));
        let mut node = string;
        let mut pieces = std::iter::from_fn(|| {
            node = self.whole_string(self.path_built_from(node)?);
            Some(node)
        });
        // A path that was already in the root before this piece is the earlier piece's finding.
        let completes = |literal: &Literal| !self.has_own_literal(literal.node);
        let literal = own.or_else(|| pieces.by_ref().take(16).find_map(found).filter(completes));
        let literal = literal.or_else(|| self.completed_by_push(string))?;
        (!self.is_pattern_or_specifier(literal.node)).then_some(literal)
    }

    /// `path.push("tmp")`, where the path was `/`.
    fn completed_by_push(&self, piece: NodeId) -> Option<Literal> {
        let tree = self.tree;
        let pushes = |&call: &NodeId| self.inserts(call);
        let push = tree[piece].parent.filter(|&call| tree.rest(call) == [piece]).filter(pushes)?;
        let path = tree.receiver(push).filter(|&path| tree[path].kind == Kind::Name)?;
        let start = self.values(path).pop().filter(|start| is_absolute(start))?;
        let calls = self.all_reads(path).iter().take(16).take_while(|&&read| read != path);
        let calls = calls.filter_map(|&read| tree.method_call_on(read));
        let earlier = calls.filter(pushes).filter_map(|call| tree.child(call, 1));
        let before = earlier.fold(start, |path, part| join(&path, &self.spell(part), true));
        let text = join(&before, &self.spell(piece), true);
        let hit =
            self.settings.roots.first_path(&text).filter(|_| !self.starts_in_root(&before))?;
        Some(Literal { node: piece, text, hit })
    }

    fn has_own_literal(&self, path: NodeId) -> bool {
        let strings = self.tree.descend(path).filter(|&node| self.tree[node].kind == Kind::Text);
        strings.map(|string| self.whole_string(string)).filter(|&string| string != path).any(
            |string| {
                let text = self.spell(string);
                self.settings
                    .roots
                    .first_path(&text)
                    .is_some_and(|hit| !self.is_suffix(&Literal { node: string, text, hit }))
            },
        )
    }

    /// The call or operator that joins or converts this part of a path.
    pub(super) fn path_built_from(&self, part: NodeId) -> Option<NodeId> {
        let method = self.tree.method_call_on(part);
        let up = method.or(self.tree[part].parent)?;
        (self.converted_by(up) == Some(part)
            || self.joined(up).is_some_and(|joined| joined.parts.contains(&part)))
        .then_some(up)
    }

    pub(super) fn converted_by(&self, call: NodeId) -> Option<NodeId> {
        let slot = self
            .roles(call)
            .into_iter()
            .find_map(|role| if let Role::Converter(slot) = role { Some(slot) } else { None });
        self.argument(call, slot?).node()
    }

    /// Node's `join(base, "/tmp")` keeps its base.
    fn is_suffix(&self, literal: &Literal) -> bool {
        let joined = self.tree[literal.node]
            .parent
            .and_then(|parent| self.joined(parent))
            .filter(|joined| !joined.resets);
        literal.hit.path.start == 0
            && (self.is_appended(literal.node)
                || joined.is_some_and(|Joined { parts, .. }| {
                    parts
                        .iter()
                        .take_while(|&&part| part != literal.node)
                        .any(|&part| !self.spell(part).chars().all(is_slash))
                }))
    }

    /// `base.concat("/tmp")` goes on from its receiver, unless that is a list, is empty or ends a word.
    fn is_appended(&self, string: NodeId) -> bool {
        let tree = self.tree;
        let appends =
            |&call: &NodeId| self.roles(call).iter().any(|role| matches!(role, Role::Appender));
        let call = tree[string]
            .parent
            .filter(|&call| tree.rest(call).first() == Some(&string))
            .filter(appends);
        call.and_then(|call| tree.receiver(call)).is_some_and(|base| {
            let is_fresh = |node: NodeId| {
                tree[node].kind == Kind::List
                    || matches!(self.callee_name(node), "new" | "with_capacity")
            };
            !self.origins(base).iter().filter_map(|origin| origin.node()).any(is_fresh)
                && self
                    .values(base)
                    .iter()
                    .all(|text| text.ends_with(|c: char| c == HOLE || c.is_alphanumeric()))
        })
    }

    fn is_pattern_or_specifier(&self, literal: NodeId) -> bool {
        let tree = self.tree;
        let is_part = |parent: NodeId| {
            matches!(tree[parent].kind, Kind::Concat | Kind::Sequence | Kind::Keyed | Kind::List)
        };
        let Some((argument, call)) = tree.climb(literal).find(|&(_, parent)| !is_part(parent))
        else {
            return false;
        };
        tree[call].kind == Kind::Call
            && (self.is_loader(call)
                || self.roles(call).iter().any(|role| matches!(role, Role::Pattern | Role::Mock)))
            && (tree.child(call, 1) == Some(argument)
                || self.argument(call, &Slot::FIRST).node() == Some(argument))
    }

    /// An expression's text with its constant pieces put in. What is a finding of its own is a hole.
    fn spell(&self, id: NodeId) -> String {
        let node = &self.tree[id];
        match node.kind {
            Kind::Text => return node.text.to_string(),
            Kind::Concat => {
                let spell = |&part: &NodeId| {
                    if self.stands_alone(part, id) { HOLE.into() } else { self.spell(part) }
                };
                return node.children.iter().map(spell).collect();
            }
            _ => {}
        }
        if let Some(Joined { parts, resets }) = self.joined(id) {
            return parts
                .into_iter()
                .fold(String::new(), |path, part| join(&path, &self.spell(part), resets));
        }
        if let Some(inner) = self.converted_by(id) {
            return self.spell(inner);
        }
        match &self.values_if_short(id)[..] {
            [only]
                if !only.contains(|c: char| c.is_control())
                    && !only.is_empty()
                    && !self.starts_in_root(only) =>
            {
                only.clone()
            }
            _ => HOLE.into(),
        }
    }

    fn starts_in_root(&self, text: &str) -> bool {
        (is_absolute(text) && self.below_root(text).is_some())
            || self.settings.roots.first_path(text).is_some()
    }

    fn values_if_short(&self, id: NodeId) -> Vec<String> {
        let is_named = matches!(self.tree[id].kind, Kind::Name | Kind::Member);
        if is_named { self.values(id) } else { Vec::new() }
    }
}
