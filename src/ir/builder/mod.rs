//! Builds a tree. A front end says where scopes open and what they declare; names are linked at the
//! end, so that a use may come before its declaration.

mod link;

use super::exports::Export;
use super::{Binding, BindingId, Kind, NodeData, NodeId, Title, TitleKind, Tree};
use crate::limits;
use crate::source::Span;
use rustc_hash::FxHashMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScopeId(usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    /// A file, or a module inside one, which sees nothing around it unless it is opened.
    Module,
    Function,
    Block,
    /// Holds fields and methods.
    Class,
}

/// How a name is declared.
#[derive(Debug, Clone, Copy, Default)]
pub struct Declare {
    pub exported: bool,
    pub mutable: bool,
    pub is_static: bool,
    /// A new binding that shadows earlier ones from this offset on, instead of one for the whole
    /// scope.
    pub from: Option<usize>,
}

struct Scope {
    kind: ScopeKind,
    parent: Option<ScopeId>,
    span: Span,
    sees_parent: bool,
    /// For each name, its bindings and the offsets from which they hold.
    names: FxHashMap<Box<str>, Vec<(usize, BindingId)>>,
    bases: Vec<NodeId>,
}

pub struct Builder {
    tree: Tree,
    scopes: Vec<Scope>,
    scope: ScopeId,
    title: u32,
    /// Names to look up, each with its key and the scope to start from.
    unlinked: Vec<(NodeId, Option<Box<str>>, ScopeId)>,
    /// Nodes that stand for a class or its instance, and bindings that name one.
    class_of_node: FxHashMap<NodeId, ScopeId>,
    class_of_binding: FxHashMap<BindingId, ScopeId>,
    /// Scopes whose every name is exported, each with the prefix of those names.
    exported_scopes: Vec<(String, ScopeId)>,
    depth: usize,
    too_deep: bool,
}

impl Builder {
    pub const FILE: ScopeId = ScopeId(0);

    pub fn new() -> Self {
        let mut builder = Self {
            tree: Tree::default(),
            scopes: Vec::new(),
            scope: Self::FILE,
            title: 0,
            unlinked: Vec::new(),
            class_of_node: FxHashMap::default(),
            class_of_binding: FxHashMap::default(),
            exported_scopes: Vec::new(),
            depth: 0,
            too_deep: false,
        };
        builder.new_scope(ScopeKind::Module, Span::EVERYTHING);
        builder.scopes[0].parent = None;
        builder
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut NodeData {
        &mut self.tree.nodes[id.0 as usize]
    }

    pub fn binding_mut(&mut self, id: BindingId) -> &mut Binding {
        &mut self.tree.bindings[id.0 as usize]
    }

    pub fn labelled(
        &mut self,
        kind: Kind,
        span: Span,
        text: &str,
        children: Vec<NodeId>,
    ) -> NodeId {
        let id = NodeId(self.tree.nodes.len() as u32);
        for &child in &children {
            self.node_mut(child).parent = Some(id);
        }
        // Every language here names its classes and variants with a capital.
        let callee = children.first().filter(|_| kind == Kind::Call);
        let constructs =
            callee.is_some_and(|&callee| self.tree[callee].text.starts_with(char::is_uppercase));
        self.tree.nodes.push(NodeData {
            kind,
            span,
            text: text.into(),
            parent: None,
            children,
            binding: None,
            written: false,
            is_async: false,
            constructs,
            function: None,
            title: self.title,
        });
        id
    }

    pub fn node(&mut self, kind: Kind, span: Span, children: Vec<NodeId>) -> NodeId {
        self.labelled(kind, span, "", children)
    }

    pub fn leaf(&mut self, kind: Kind, span: Span, text: &str) -> NodeId {
        self.labelled(kind, span, text, Vec::new())
    }

    pub fn nothing(&mut self, span: Span) -> NodeId {
        self.leaf(Kind::Opaque, span, "")
    }

    /// One string made of parts; a single constant stays a constant.
    pub fn concat(&mut self, span: Span, parts: Vec<NodeId>) -> NodeId {
        match parts[..] {
            [] => self.leaf(Kind::Text, span, ""),
            [only] if self.tree[only].kind == Kind::Text => {
                self.node_mut(only).span = span;
                only
            }
            _ => self.node(Kind::Concat, span, parts),
        }
    }

    /// Marks a target or a pattern.
    pub fn written(&mut self, id: NodeId) -> NodeId {
        self.node_mut(id).written = true;
        id
    }

    pub fn assign(&mut self, span: Span, target: NodeId, value: NodeId) -> NodeId {
        self.written(target);
        self.node(Kind::Assign, span, vec![target, value])
    }

    /// A name that is looked up from the current scope.
    pub fn name(&mut self, span: Span, name: &str) -> NodeId {
        self.name_in(self.scope, span, name, None)
    }

    /// A name looked up from `scope`, under `key` where the language has more than one namespace.
    pub fn name_in(&mut self, scope: ScopeId, span: Span, name: &str, key: Option<&str>) -> NodeId {
        let id = self.leaf(Kind::Name, span, name);
        self.unlinked.push((id, key.map(Into::into), scope));
        id
    }

    pub fn binding(&mut self, scope: ScopeId, key: &str, name: &str, how: Declare) -> BindingId {
        let Scope { kind, span, names, .. } = &mut self.scopes[scope.0];
        let known = names.entry(key.into()).or_default();
        let id = match known.first() {
            Some(&(0, id)) if how.from.is_none() => id,
            _ => {
                let id = BindingId(self.tree.bindings.len() as u32);
                let from = how.from.unwrap_or(0);
                known.insert(known.partition_point(|&(earlier, _)| earlier <= from), (from, id));
                let is_field = *kind == ScopeKind::Class;
                let scope = if is_field { Span::EVERYTHING } else { *span };
                self.tree.bindings.push(Binding {
                    name: name.into(),
                    scope,
                    is_field,
                    ..Binding::default()
                });
                id
            }
        };
        let binding = self.binding_mut(id);
        binding.exported |= how.exported;
        binding.mutable |= how.mutable || binding.is_field;
        binding.is_static |= how.is_static;
        id
    }

    /// Declares a name and returns the node that writes it.
    pub fn declare(&mut self, scope: ScopeId, span: Span, name: &str, how: Declare) -> NodeId {
        self.declare_as(scope, span, name, name, how)
    }

    pub fn declare_as(
        &mut self,
        scope: ScopeId,
        span: Span,
        key: &str,
        name: &str,
        how: Declare,
    ) -> NodeId {
        let id = self.leaf(Kind::Name, span, name);
        self.node_mut(id).binding = Some(self.binding(scope, key, name, how));
        self.written(id)
    }

    pub fn this(&mut self, span: Span, class: ScopeId) -> NodeId {
        let id = self.leaf(Kind::This, span, "");
        self.class_of_node.insert(id, class);
        id
    }

    pub fn names_class(&mut self, declared: NodeId, class: ScopeId) {
        self.class_of_binding.extend(self.tree[declared].binding.map(|binding| (binding, class)));
    }

    pub fn add_base(&mut self, class: ScopeId, base: NodeId) {
        self.scopes[class.0].bases.push(base);
    }

    pub fn add_glob(&mut self, module: NodeId) {
        self.tree.globs.push((self.scopes[self.scope.0].span, module));
    }

    pub fn export(&mut self, name: &str, export: Export) {
        self.tree.exports.push((name.into(), export));
    }

    /// Exports every name and glob import of the current scope. `prefix` is empty or ends in a dot.
    pub fn export_scope(&mut self, prefix: String) {
        self.exported_scopes.push((prefix, self.scope));
    }

    pub fn scope(&self) -> ScopeId {
        self.scope
    }

    pub fn scope_kind(&self, scope: ScopeId) -> ScopeKind {
        self.scopes[scope.0].kind
    }

    /// `from` and the scopes around it.
    pub fn scopes_around(&self, from: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(from), |scope| self.scopes[scope.0].parent)
    }

    /// The innermost scope that is of one of these kinds, or else the file.
    pub fn nearest(&self, kinds: &[ScopeKind]) -> ScopeId {
        self.scopes_around(self.scope)
            .find(|&scope| kinds.contains(&self.scope_kind(scope)))
            .unwrap_or(Self::FILE)
    }

    pub fn new_scope(&mut self, kind: ScopeKind, span: Span) -> ScopeId {
        let (parent, sees_parent) = (Some(self.scope), kind != ScopeKind::Module);
        self.scopes.push(Scope {
            kind,
            parent,
            span,
            sees_parent,
            names: FxHashMap::default(),
            bases: Vec::new(),
        });
        ScopeId(self.scopes.len() - 1)
    }

    /// Enters a new scope, and returns the one to give to `enter` afterwards.
    pub fn open(&mut self, kind: ScopeKind, span: Span) -> ScopeId {
        let scope = self.new_scope(kind, span);
        self.enter(scope)
    }

    pub fn enter(&mut self, scope: ScopeId) -> ScopeId {
        std::mem::replace(&mut self.scope, scope)
    }

    /// Leaves a scope whose end was not known when it was opened.
    pub fn close_at(&mut self, end: usize, outer: ScopeId) {
        let scope = &mut self.scopes[self.scope.0];
        scope.span.end = end;
        for &(_, binding) in scope.names.values().flatten() {
            self.tree.bindings[binding.0 as usize].scope.end = end;
        }
        self.enter(outer);
    }

    /// Lets the current module see the names around it.
    pub fn see_parent(&mut self) {
        let module = self.nearest(&[ScopeKind::Module]);
        self.scopes[module.0].sees_parent = true;
    }

    /// Starts a named function or test, and returns what to give to `end_title`.
    pub fn begin_title(&mut self, name: Option<String>, kind: TitleKind) -> u32 {
        let parent = self.title;
        if let Some(name) = name {
            self.tree.titles.push(Title { name, kind, parent });
            self.title = self.tree.titles.len() as u32;
        }
        parent
    }

    pub fn end_title(&mut self, outer: u32) {
        self.title = outer;
    }

    /// Counts one level of recursion. When it returns true, `ascend` must follow.
    pub fn descend(&mut self) -> bool {
        self.too_deep |= self.depth >= limits::DEPTH;
        self.depth += usize::from(!self.too_deep);
        !self.too_deep
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }
}
