//! Links each name to its binding, once the whole tree is there.

use super::{Builder, Declare, ScopeId, ScopeKind};
use crate::ir::exports::{Export, WILDCARD};
use crate::ir::{BindingId, Kind, NodeId, Tree};
use rustc_hash::FxHashMap;

/// The bases whose fields are linked here. It keeps a long line of classes from taking quadratic
/// time.
const NEAREST_BASES: usize = 16;

impl Builder {
    /// Adds the names of the exported scopes, and then the members of the exported classes.
    fn list_exports(&mut self) {
        let mut exports = std::mem::take(&mut self.tree.exports);
        let names_in = |prefix: &str, scope: ScopeId| {
            let bindings = self.scopes[scope.0].names.values().flatten();
            let named = |&(_, id): &(usize, BindingId)| {
                ([prefix, &self.tree[id].name].concat().into(), Export::Variable(id))
            };
            bindings.map(named).collect::<Vec<_>>()
        };
        let mut prefixes = FxHashMap::default();
        for (prefix, scope) in &self.exported_scopes {
            exports.extend(names_in(prefix, *scope));
            prefixes.insert(self.scopes[scope.0].span, prefix);
        }
        exports.extend(self.tree.globs.iter().filter_map(|(scope, module)| {
            Some(([prefixes.get(scope)?, WILDCARD].concat().into(), Export::Value(*module)))
        }));
        let members = exports.iter().filter_map(|(name, export)| {
            let class = match export {
                Export::Variable(binding) => self.class_of_binding.get(binding).copied(),
                Export::Value(node) => self.class_named_by(*node),
                Export::Import { .. } => None,
            };
            Some(names_in(&format!("{name}.").replace("*.", ""), class?))
        });
        exports.extend(members.flatten().collect::<Vec<_>>());
        exports.sort_by(|a, b| a.0.cmp(&b.0));
        self.tree.exports = exports;
    }

    fn look_up(&self, key: &str, offset: usize, from: ScopeId) -> Option<BindingId> {
        for id in self.scopes_around(from) {
            let scope = &self.scopes[id.0];
            // Only the body of a class sees its members as plain names.
            if (scope.kind != ScopeKind::Class || id == from)
                && let Some(known) = scope.names.get(key)
                && let Some(last) =
                    known.partition_point(|&(start, _)| start <= offset).checked_sub(1)
            {
                return Some(known[last].1);
            }
            if !scope.sees_parent {
                break;
            }
        }
        None
    }

    fn class_named_by(&self, id: NodeId) -> Option<ScopeId> {
        let named = || self.class_of_binding.get(&self.tree[id].binding?);
        self.class_of_node.get(&id).or_else(named).copied()
    }

    /// The binding of a field, chained to the same field of each base class.
    fn field(&mut self, class: ScopeId, name: &str) -> BindingId {
        let mut chain = vec![class];
        let mut next = 0;
        while let Some(&derived) = chain.get(next) {
            let bases: Vec<_> = self.scopes[derived.0]
                .bases
                .iter()
                .filter_map(|&b| self.class_named_by(b))
                .collect();
            // A base is defined before the class that extends it, which also rules out cycles.
            for base in bases.into_iter().filter(|base| base.0 < derived.0) {
                chain.extend(
                    (!chain.contains(&base) && chain.len() < NEAREST_BASES).then_some(base),
                );
            }
            next += 1;
        }
        chain.sort_by_key(|scope| std::cmp::Reverse(scope.0));
        chain.dedup();
        let fields: Vec<_> = chain
            .iter()
            .map(|&scope| self.binding(scope, name, name, Declare::default()))
            .collect();
        for pair in fields.windows(2) {
            self.binding_mut(pair[0]).inherited.get_or_insert(pair[1]);
        }
        fields[0]
    }

    /// Links every name. `None` when the source nests past the limit.
    pub fn finish(mut self) -> Option<Tree> {
        if self.too_deep {
            return None;
        }
        let mut unlinked = std::mem::take(&mut self.unlinked);
        // An assignment to a name that nothing declares makes a global, which reads must then find.
        unlinked.sort_by_key(|&(id, ..)| !self.tree[id].written);
        for (id, key, scope) in unlinked {
            let node = &self.tree[id];
            let mut binding =
                self.look_up(key.as_deref().unwrap_or(&node.text), node.span.start, scope);
            if binding.is_none() && node.written {
                let name = node.text.clone();
                let global = Declare { exported: true, mutable: true, ..Declare::default() };
                binding = Some(self.binding(Self::FILE, &name, &name, global));
            }
            if let Some(binding) = binding.filter(|_| self.tree[id].written) {
                self.binding_mut(binding).mutable = true;
            }
            self.node_mut(id).binding = binding;
        }
        for id in self.tree.ids() {
            if self.tree[id].kind == Kind::Member
                && let Some(class) =
                    self.tree.first(id).and_then(|object| self.class_named_by(object))
            {
                let name = self.tree[id].text.clone();
                self.node_mut(id).binding = Some(self.field(class, &name));
            }
        }
        // Children are made before their parents, so going backwards meets each parent first.
        for id in (0..self.tree.nodes.len() as u32).rev().map(NodeId) {
            if let Some(parent) = self.tree[id].parent {
                let around = &self.tree[parent];
                self.node_mut(id).function =
                    if around.kind == Kind::Function { Some(parent) } else { around.function };
            }
            if let Some(binding) = self.tree[id].binding {
                let writes = self.tree[id].written || self.tree[id].kind == Kind::Keyed;
                let binding = self.binding_mut(binding);
                if writes { &mut binding.writes } else { &mut binding.reads }.push(id);
            }
        }
        self.list_exports();
        let Tree { nodes, bindings, .. } = &mut self.tree;
        for binding in bindings {
            for list in [&mut binding.writes, &mut binding.reads] {
                list.sort_by_key(|id| nodes[id.0 as usize].span.start);
            }
        }
        Some(self.tree)
    }
}
