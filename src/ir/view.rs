//! Typed views of the tree. A view shows a node's children and its ancestors, which even a tree
//! parsed from part of a file has in full. Its neighbours are reached through `query`.

use super::{File, Kind, NodeData, NodeId};
use crate::source::Span;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// A place in any file. Unlike a node, it outlives its tree.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Location {
    pub path: Arc<str>,
    pub span: Span,
}

/// A node of one file.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub(super) file: &'t File,
    pub(super) id: NodeId,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.file == other.file
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.file), self.id).hash(state);
    }
}

pub trait Nodes<'t>: DoubleEndedIterator<Item = Node<'t>> + ExactSizeIterator + Clone {
    fn only(mut self) -> Option<Node<'t>> {
        self.next().filter(|_| self.len() == 0)
    }
}

impl<'t, I: DoubleEndedIterator<Item = Node<'t>> + ExactSizeIterator + Clone> Nodes<'t> for I {}

macro_rules! views {
    ($($view:ident, $cast:ident($kinds:pat);)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $view<'t>(pub(super) Node<'t>);

        impl<'t> std::ops::Deref for $view<'t> {
            type Target = Node<'t>;

            fn deref(&self) -> &Node<'t> {
                &self.0
            }
        }

        impl<'t> From<$view<'t>> for Node<'t> {
            fn from(view: $view<'t>) -> Self {
                view.0
            }
        }

        impl<'t> Node<'t> {
            pub fn $cast(self) -> Option<$view<'t>> {
                matches!(self.kind(), $kinds).then_some($view(self))
            }
        }
    )*};
}

views! {
    Access, as_access(Kind::Member | Kind::Index);
    Assignment, as_assignment(Kind::Assign | Kind::Using);
    Branch, as_branch(Kind::If);
    Call, as_call(Kind::Call);
    Class, as_class(Kind::Class);
    Function, as_function(Kind::Function);
    Loop, as_loop(Kind::Each);
}

/// What a node is to its parent.
#[derive(Clone, Copy)]
pub enum Usage<'t> {
    Callee(Call<'t>),
    Argument(Call<'t>),
    Object(Access<'t>),
    Target(Assignment<'t>),
    Value(Assignment<'t>),
    Condition(Branch<'t>),
    Arm(Branch<'t>),
    Collection(Loop<'t>),
    LoopBody(Loop<'t>),
    /// Its value is that of the `await` or the sequence around it.
    Result(Node<'t>),
    /// Its value is thrown away.
    Statement,
    /// The parent's kind says it all.
    Part(Node<'t>),
}

impl<'t> Node<'t> {
    pub(super) fn data(self) -> &'t NodeData {
        &self.file.tree[self.id]
    }

    pub(super) fn children(self) -> impl Nodes<'t> {
        self.file.nodes(&self.data().children)
    }

    fn child(self, index: usize) -> Option<Self> {
        self.children().nth(index)
    }

    /// A part that every node of its kind has.
    fn required(self, index: usize) -> Self {
        self.file.node(self.data().children[index])
    }

    pub fn id(self) -> NodeId {
        self.id
    }

    pub fn file(self) -> &'t File {
        self.file
    }

    pub fn kind(self) -> Kind {
        self.data().kind
    }

    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    pub fn span(self) -> Span {
        self.data().span
    }

    pub fn location(self) -> Location {
        Location { path: Arc::clone(&self.file.path), span: self.span() }
    }

    /// Two parses of one file agree on this.
    pub fn starts_at(self, location: &Location) -> bool {
        self.span().start == location.span.start && self.file.path == location.path
    }

    pub fn text(self) -> &'t str {
        &self.data().text
    }

    /// As it is written in the file.
    pub fn source(self) -> &'t str {
        self.span().of(self.file.text())
    }

    /// A string's constant parts, with a hole for each other.
    pub fn written_text(self) -> String {
        let part = |part: Self| part.string().map_or(crate::roots::HOLE.into(), str::to_owned);
        if self.is(Kind::Concat) { self.parts().map(part).collect() } else { part(self) }
    }

    /// Whether a reference to it is taken, which leaves it where it is.
    pub fn is_borrowed(self) -> bool {
        self.file
            .text()
            .get(..self.span().start)
            .is_some_and(|before| before.trim_end_matches("mut ").ends_with('&'))
    }

    /// A constant string's value.
    pub fn string(self) -> Option<&'t str> {
        self.is(Kind::Text).then(|| self.text())
    }

    /// Whether it is a target or a pattern.
    pub fn is_written(self) -> bool {
        self.data().written
    }

    pub fn covers(self, inner: impl Into<Self>) -> bool {
        let inner = inner.into();
        self.file == inner.file && self.span().covers(inner.span())
    }

    /// Whether it ends before the other starts, in the same file.
    pub fn precedes(self, later: impl Into<Self>) -> bool {
        let later = later.into();
        self.file == later.file && self.span().end <= later.span().start
    }

    /// The operands, items or fields of an expression that is a plain list of them.
    pub fn parts(self) -> impl Nodes<'t> {
        use Kind::{Concat, Fallback, List, Object, PathJoin, Patterns, Test};
        let is_list =
            matches!(self.kind(), Concat | Fallback | List | Object | PathJoin | Patterns | Test);
        self.file.nodes(if is_list { &self.data().children } else { &[] })
    }

    /// What a field, a spread, an `await`, a sequence, a `return`, a `yield` or an export holds.
    pub fn value(self) -> Option<Self> {
        match self.kind() {
            Kind::Await | Kind::Sequence => self.children().next_back(),
            Kind::Keyed | Kind::Spread | Kind::Return | Kind::Yield | Kind::Export => self.child(0),
            _ => None,
        }
    }

    /// The patterns right inside a pattern.
    pub fn subpatterns(self) -> impl Iterator<Item = Self> {
        self.children().filter(|part| part.is_written())
    }

    /// The value of a field or a keyword argument; any other node itself.
    pub fn unkeyed(self) -> Self {
        self.value().filter(|_| self.is(Kind::Keyed)).unwrap_or(self)
    }

    pub fn parent(self) -> Option<Self> {
        self.data().parent.map(|parent| self.file.node(parent))
    }

    /// Its place among its parent's parts.
    pub fn position(self) -> usize {
        let siblings = self.parent().map_or(&[][..], |parent| &parent.data().children);
        // Parts are nearly always built in order, which keeps long lists quick.
        let found = siblings.binary_search(&self.id).ok();
        found.or_else(|| siblings.iter().position(|&id| id == self.id)).unwrap_or(0)
    }

    pub fn usage(self) -> Usage<'t> {
        let Some(parent) = self.parent() else { return Usage::Statement };
        let is_at = |index: usize| parent.child(index) == Some(self);
        match parent.kind() {
            Kind::Call if is_at(0) => Usage::Callee(Call(parent)),
            Kind::Call => Usage::Argument(Call(parent)),
            Kind::Member | Kind::Index if is_at(0) => Usage::Object(Access(parent)),
            Kind::Assign | Kind::Using if is_at(0) => Usage::Target(Assignment(parent)),
            Kind::Assign | Kind::Using => Usage::Value(Assignment(parent)),
            Kind::If if is_at(0) => Usage::Condition(Branch(parent)),
            Kind::If => Usage::Arm(Branch(parent)),
            Kind::Each if is_at(1) => Usage::Collection(Loop(parent)),
            Kind::Each if is_at(2) => Usage::LoopBody(Loop(parent)),
            Kind::Await | Kind::Sequence if parent.value() == Some(self) => Usage::Result(parent),
            Kind::Block | Kind::Sequence => Usage::Statement,
            _ => Usage::Part(parent),
        }
    }

    /// The call that calls this node.
    pub fn called(self) -> Option<Call<'t>> {
        if let Usage::Callee(call) = self.usage() { Some(call) } else { None }
    }

    /// The call that it is an argument of.
    pub fn passed_to(self) -> Option<Call<'t>> {
        if let Usage::Argument(call) = self.usage() { Some(call) } else { None }
    }

    /// The assignment whose value it is.
    pub fn assigned_by(self) -> Option<Assignment<'t>> {
        if let Usage::Value(assignment) = self.usage() { Some(assignment) } else { None }
    }

    /// The member or index that is taken of it.
    pub fn accessed(self) -> Option<Access<'t>> {
        if let Usage::Object(access) = self.usage() { Some(access) } else { None }
    }

    pub fn member_taken(self) -> Option<Access<'t>> {
        self.accessed().filter(|access| access.is(Kind::Member))
    }

    /// The call of a method of which it is the receiver.
    pub fn method_call(self) -> Option<Call<'t>> {
        self.member_taken()?.called()
    }

    /// The assignment, loop or function that a written node belongs to.
    pub fn writer(self) -> Self {
        self.ancestors().find(|parent| !parent.is_written()).unwrap_or(self)
    }

    /// The whole value of the assignment that a written node belongs to.
    pub fn assigned_value(self) -> Option<Self> {
        self.writer().as_assignment().map(Assignment::value)
    }

    /// The innermost function around it.
    pub fn function(self) -> Option<Function<'t>> {
        self.data().function.map(|function| Function(self.file.node(function)))
    }

    /// All the functions around it, from the innermost.
    pub fn functions_around(self) -> impl Iterator<Item = Function<'t>> {
        std::iter::successors(self.function(), |function| function.function())
    }

    pub fn class(self) -> Option<Class<'t>> {
        self.ancestors().find_map(Self::as_class)
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// Pairs of a node and its parent, going up from this one.
    pub fn climb(self) -> impl Iterator<Item = (Self, Self)> {
        std::iter::once(self).chain(self.ancestors()).zip(self.ancestors())
    }

    pub fn climb_in_function(self) -> impl Iterator<Item = (Self, Self)> {
        self.climb().take_while(|(_, parent)| !parent.is(Kind::Function))
    }

    /// The named functions and tests around it, innermost first.
    pub fn titles(self) -> impl Iterator<Item = &'t str> {
        self.file.tree.titles_around(self.id)
    }
}

impl<'t> Access<'t> {
    pub fn object(self) -> Node<'t> {
        self.required(0)
    }

    /// What stands between the brackets of an index.
    pub fn index(self) -> Option<Node<'t>> {
        self.child(1)
    }
}

impl<'t> Assignment<'t> {
    /// The statement at whose end the value is disposed of, where that is not the block around it.
    pub fn block(self) -> Option<Span> {
        self.child(2).map(Node::span)
    }

    pub fn target(self) -> Node<'t> {
        self.required(0)
    }

    pub fn value(self) -> Node<'t> {
        self.required(1)
    }
}

impl<'t> Branch<'t> {
    pub fn condition(self) -> Option<Node<'t>> {
        self.child(0)
    }

    pub fn arms(self) -> impl Nodes<'t> {
        self.children().skip(1)
    }
}

impl<'t> Call<'t> {
    pub fn callee(self) -> Node<'t> {
        self.required(0)
    }

    pub fn receiver(self) -> Option<Node<'t>> {
        let callee = self.callee();
        callee.is(Kind::Member).then(|| Access(callee).object())
    }

    /// As they are written, keywords and spreads included.
    pub fn arguments(self) -> impl Nodes<'t> {
        self.children().skip(1)
    }

    /// The first few. An API that calls a function with its later arguments takes it among these.
    pub fn leading_arguments(self) -> impl Nodes<'t> {
        self.arguments().take(crate::limits::LEADING_ARGUMENTS)
    }

    pub fn argument(self, position: usize) -> Option<Node<'t>> {
        self.child(position + 1)
    }

    /// Whether it builds an object, which then holds the arguments.
    pub fn constructs(self) -> bool {
        self.data().constructs
    }
}

impl<'t> Class<'t> {
    /// The names in its heading: those of its bases, and of its decorators.
    pub fn heritage(self) -> impl Iterator<Item = Node<'t>> {
        let parts = self.children().map(|part| {
            part.as_access().filter(|it| it.is(Kind::Index)).map_or(part, Access::object)
        });
        parts.filter(|part| matches!(part.kind(), Kind::Name | Kind::Member))
    }

    /// The target that names it.
    pub fn name(self) -> Option<Node<'t>> {
        self.assigned_by().map(Assignment::target)
    }
}

impl<'t> Function<'t> {
    /// All the parameters, as one pattern.
    pub fn signature(self) -> Node<'t> {
        self.required(0)
    }

    pub fn parameters(self) -> impl Nodes<'t> {
        self.signature().children()
    }

    /// The parameter that takes `argument`, when its call's first `skipped` arguments are not this
    /// function's.
    pub fn parameter_for(self, argument: Node, skipped: usize) -> Option<Node<'t>> {
        let mut parameters = self.parameters();
        if argument.is(Kind::Keyed) {
            let name = |parameter: Node<'t>| {
                parameter.as_assignment().map_or(parameter, Assignment::target)
            };
            return parameters.find(|&parameter| name(parameter).text() == argument.text());
        }
        let position = argument.position().checked_sub(skipped + 1)?;
        let rest =
            parameters.clone().take(position + 1).find(|parameter| parameter.is(Kind::Spread));
        rest.or_else(|| parameters.nth(position))
    }

    pub fn decorators(self) -> impl Nodes<'t> {
        self.children().skip(2)
    }

    pub fn is_async(self) -> bool {
        self.data().is_async
    }
}

impl<'t> Loop<'t> {
    pub fn pattern(self) -> Node<'t> {
        self.required(0)
    }

    pub fn collection(self) -> Node<'t> {
        self.required(1)
    }
}
