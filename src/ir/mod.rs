//! The small tree that every front end lowers to: nodes with parents and spans, and names linked to
//! bindings.

mod builder;
pub mod exports;
mod keywords;
mod query;
mod titles;
mod view;

pub use builder::{Builder, Declare, ScopeId, ScopeKind};
pub use keywords::Keywords;
pub use query::{Exported, File, Jump, Need, Variable};
pub use titles::{TitleKind, Titled};
pub use view::{Access, Branch, Call, Class, Function, Location, Node, Nodes, Usage};

use crate::source::Span;
use titles::Title;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BindingId(u32);

/// What a node is. Its children are given in brackets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// An imported module; the text is its specifier.
    Module,
    /// `this`, `self` or `Self`.
    This,
    /// `[object]`; the text is the member's name.
    Member,
    /// `[object, key]`
    Index,
    /// `[callee, arguments…]`
    Call,
    /// `[value]`: a keyword argument, or a field of an object or a pattern. The text is the key.
    Keyed,
    /// `[value]`
    Spread,
    /// A constant string, decoded.
    Text,
    /// `[parts…]`: a sum, a template or a format string.
    Concat,
    /// `[base, part]`: the `/` of paths.
    PathJoin,
    True,
    False,
    Null,
    /// The text is its digits.
    Number,
    /// `[fields…, type?]`, as a value or a pattern. The text is the type's name.
    Object,
    /// `[items…]`, as a value or a pattern.
    List,
    /// `[patterns…]`, each of which receives the whole value.
    Patterns,
    /// `[target, value]`. Imports and declarations are assignments too; inside a pattern it gives a
    /// default.
    Assign,
    /// `[target, value, block?]` that is disposed of when its block ends. That block is a leaf with
    /// its span.
    Using,
    /// `[parameters, body, decorators…]`; the text is its own name, if it has one.
    Function,
    /// `[members…]`; the text is its name and the names of its bases.
    Class,
    /// `[value]`
    Await,
    /// `[value?]`
    Return,
    /// `[value?]`
    Yield,
    /// `[name]` that other files can import.
    Export,
    /// `[condition, arms…]`: a branch of any kind, or a `while`. Its value is an arm's.
    If,
    /// `[operands…]` of `??`, `||` or `or`.
    Fallback,
    /// `[operands…]` that are only compared or negated.
    Test,
    /// `[pattern, collection, body]`
    Each,
    /// `[statements…]`
    Block,
    /// `[statements…, value]`
    Sequence,
    Continue,
    Catch,
    Finally,
    /// Anything else; only its children matter.
    Opaque,
}

#[derive(Debug)]
pub struct NodeData {
    pub kind: Kind,
    pub span: Span,
    pub text: Box<str>,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    /// Of a name, of a field of `this`, or of a field in a struct literal.
    pub binding: Option<BindingId>,
    /// A target or a pattern: written to, not read.
    pub written: bool,
    /// Of a function.
    pub is_async: bool,
    /// Of a call: it builds an object.
    pub constructs: bool,
    /// The innermost function around the node.
    pub function: Option<NodeId>,
    title: u32,
}

#[derive(Debug, Default)]
pub struct Binding {
    pub name: Box<str>,
    /// The words in its declared type, with spaces between, where a front end keeps them.
    pub type_words: Box<str>,
    /// Where the name is visible.
    pub scope: Span,
    /// Other files can reach it.
    pub exported: bool,
    /// It can be assigned to outside the scope that declares it.
    pub mutable: bool,
    /// Its value is never dropped.
    pub is_static: bool,
    pub is_field: bool,
    /// The same field in a base class of this file.
    pub inherited: Option<BindingId>,
    /// In source order.
    pub writes: Vec<NodeId>,
    /// In source order.
    pub reads: Vec<NodeId>,
}

#[derive(Debug, Default)]
pub struct Tree {
    nodes: Vec<NodeData>,
    bindings: Vec<Binding>,
    titles: Vec<Title>,
    /// Modules whose every name is imported, each with where that holds.
    pub globs: Vec<(Span, NodeId)>,
    /// Sorted by name.
    exports: Vec<(Box<str>, exports::Export)>,
}

/// The name that stands for a block's value in a tree parsed from part of a file.
pub const ELIDED: &str = "__elided";

/// Something an analysis needed to know in full. A tree parsed from part of a file must hold all
/// that it names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question<'t> {
    /// Every declaration of the name that could be visible at the offset.
    Declarations(&'t str, usize),
    /// The same for a name that seems to have none; if that is so, every assignment to it.
    Undeclared(&'t str, usize),
    /// The statement at the offset, such as the value that `ELIDED` stands for there.
    Elided(usize),
    /// Every assignment to the name in the span.
    Writes(&'t str, Span),
    /// Every mention of the word in the span.
    Mentions(&'t str, Span),
    /// Every use of a member of this name.
    Members(&'t str),
    /// Every statement that may export the name, alone or as part of a dotted one.
    Export(&'t str),
    Everything,
}

impl std::ops::Index<NodeId> for Tree {
    type Output = NodeData;

    fn index(&self, id: NodeId) -> &NodeData {
        &self.nodes[id.0 as usize]
    }
}

impl std::ops::Index<BindingId> for Tree {
    type Output = Binding;

    fn index(&self, id: BindingId) -> &Binding {
        &self.bindings[id.0 as usize]
    }
}

impl Tree {
    pub fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    pub fn child(&self, id: NodeId, index: usize) -> Option<NodeId> {
        self[id].children.get(index).copied()
    }

    pub fn first(&self, id: NodeId) -> Option<NodeId> {
        self.child(id, 0)
    }

    /// The parent, if it is of this kind and the node is its first child.
    pub fn leads(&self, id: NodeId, kind: Kind) -> Option<NodeId> {
        self[id]
            .parent
            .filter(|&parent| self[parent].kind == kind && self.first(parent) == Some(id))
    }

    /// The node and all below it, without looking into nested functions.
    pub fn descend(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let mut pending = vec![id];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            if node == id || self[node].kind != Kind::Function {
                pending.extend(self[node].children.iter().rev());
            }
            Some(node)
        })
    }

    /// The named functions and tests around a node, innermost first.
    pub fn titles_around(&self, id: NodeId) -> impl Iterator<Item = &str> {
        let title = |index: u32| index.checked_sub(1).map(|index| &self.titles[index as usize]);
        std::iter::successors(title(self[id].title), move |inner| title(inner.parent))
            .map(|title| title.name.as_str())
    }

    /// Moves every span, for a tree that was parsed from an excerpt.
    pub fn relocate(&mut self, to_file: impl Fn(Span) -> Span) {
        let nodes = self.nodes.iter_mut().map(|node| &mut node.span);
        let scopes = self.bindings.iter_mut().map(|binding| &mut binding.scope);
        for span in nodes.chain(scopes).chain(self.globs.iter_mut().map(|(span, _)| span)) {
            if *span != Span::EVERYTHING {
                *span = to_file(*span);
            }
        }
    }
}
