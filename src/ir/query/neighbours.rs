//! From a node to its variable, and to the statements in and around it.

use super::{Entry, Exported, Jump, Need, Variable};
use crate::ir::{Branch, Class, Function, Kind, Node, Nodes};
use crate::source::Span;

impl<'t> Node<'t> {
    /// The variable or field that it names.
    pub fn variable(self) -> Option<Variable<'t>> {
        if self.is(Kind::Name) {
            self.file.record(Need::Always, || Entry::Name(self.id));
        }
        self.data().binding.map(|id| Variable { file: self.file, id })
    }

    pub fn is_same_variable(self, other: Self) -> bool {
        self.text() == other.text()
            && self.variable().is_some_and(|own| other.variable() == Some(own))
    }

    /// The name that this assignment declares, if its value is never dropped.
    pub fn static_declared(self) -> Option<Self> {
        let name = self.as_assignment()?.target();
        let is_static = self.file.tree[name.data().binding?].is_static;
        (is_static && self.span().start < name.span().start).then_some(name)
    }

    /// Whether it stands in `export { name }`, `module.exports = { name }` or the like.
    pub fn is_exported_value(self) -> bool {
        self.parent().is_some_and(|parent| parent.is(Kind::Export))
            || self
                .file
                .exports()
                .any(|(_, export)| matches!(export, Exported::Value(node) if node == self))
    }

    /// The modules whose every name is imported where it stands.
    pub fn globs(self) -> impl Iterator<Item = Self> {
        let around =
            self.file.tree.globs.iter().filter(move |(scope, _)| scope.covers(self.span()));
        around.map(move |&(_, module)| self.file.node(module))
    }

    fn walk(self, mut enters: impl FnMut(Self) -> bool) -> impl Iterator<Item = Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            if (node == self || !node.is(Kind::Function)) && enters(node) {
                pending.extend(node.children().rev());
            }
            Some(node)
        })
    }

    fn holds_statements(self) -> bool {
        matches!(self.kind(), Kind::Block | Kind::Sequence | Kind::Class)
    }

    /// It and the expressions in it, outside functions and blocks of statements.
    pub fn subexpressions(self) -> impl Iterator<Item = Self> {
        self.walk(|node| !matches!(node.kind(), Kind::Block | Kind::Class))
    }

    /// The nodes in it, outside nested functions. Only statements that mention `word` are sure to
    /// be among them.
    pub fn search(self, word: &str) -> impl Iterator<Item = Self> {
        let mut recorded = false;
        self.walk(move |node| {
            if node.holds_statements() && !std::mem::replace(&mut recorded, true) {
                self.file.record(Need::Always, || Entry::Mentions(word.into(), self.span()));
            }
            true
        })
    }

    /// The nodes in it, outside nested functions, that hold one of the sorted offsets.
    pub fn search_at(self, offsets: &[usize]) -> impl Iterator<Item = Self> {
        offsets.iter().for_each(|&at| self.file.record(Need::Always, || Entry::At(at)));
        let holds_one = move |node: Self| {
            let next = offsets.get(offsets.partition_point(|&at| at < node.span().start));
            next.is_some_and(|&at| node.span().holds(at))
        };
        self.walk(holds_one).filter(move |&node| holds_one(node))
    }

    /// Its direct parts. Only statements that mention `word` are sure to be among them.
    pub fn children_with(self, word: &str) -> impl Nodes<'t> {
        if self.holds_statements() {
            self.file.record(Need::Always, || Entry::Mentions(word.into(), self.span()));
        }
        self.children()
    }

    /// The branches before this statement, in its block, that can jump past it.
    pub fn earlier_exits(self, jump: Jump) -> impl ExactSizeIterator<Item = Branch<'t>> {
        let block =
            self.parent().filter(|block| matches!(block.kind(), Kind::Block | Kind::Sequence));
        let branches = block.and_then(|block| {
            let keyword = if jump == Jump::Return { "return" } else { "continue" };
            let before = Span::new(block.span().start, self.span().start);
            self.file.record(Need::Always, || Entry::Mentions(keyword.into(), before));
            self.file.exits().get(&(block.id, jump))
        });
        let branches = branches.map_or(&[][..], Vec::as_slice);
        let count =
            branches.partition_point(|&id| self.file.tree[id].span.start < self.span().start);
        self.file.nodes(&branches[..count]).map(Branch)
    }
}

impl<'t> Function<'t> {
    /// The values that it returns.
    pub fn results(self) -> impl Iterator<Item = Node<'t>> {
        self.search("return").filter(|node| node.is(Kind::Return)).filter_map(Node::value)
    }

    pub fn awaits(self) -> impl Iterator<Item = Node<'t>> {
        self.search("await").filter(|node| node.is(Kind::Await))
    }

    pub fn yields(self) -> impl Iterator<Item = Node<'t>> {
        self.search("yield").filter(|node| node.is(Kind::Yield))
    }
}

impl<'t> Class<'t> {
    pub fn method(self, name: &str) -> Option<Function<'t>> {
        self.search(name).filter_map(Node::as_function).find(|method| method.text() == name)
    }

    pub fn methods(self) -> impl Iterator<Item = Function<'t>> {
        self.file.record(Need::Always, || Entry::Everything);
        self.walk(|_| true).filter_map(Node::as_function)
    }
}
