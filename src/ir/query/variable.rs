//! From a variable to its uses.

use super::{Entry, File, Need};
use crate::ir::{Binding, BindingId, Node, NodeId, Nodes};
use crate::source::Span;
use std::hash::{Hash, Hasher};

/// A variable, or a field of a class.
#[derive(Clone, Copy, PartialEq)]
pub struct Variable<'t> {
    pub(super) file: &'t File,
    pub(super) id: BindingId,
}

impl Eq for Variable<'_> {}

impl Hash for Variable<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.file), self.id).hash(state);
    }
}

impl<'t> Variable<'t> {
    pub(super) fn data(self) -> &'t Binding {
        &self.file.tree[self.id]
    }

    pub fn scope(self) -> Span {
        self.data().scope
    }

    pub fn is_exported(self) -> bool {
        self.data().exported
    }

    pub fn is_static(self) -> bool {
        self.data().is_static
    }

    pub fn is_field(self) -> bool {
        self.data().is_field
    }

    /// It, and the same field of each base class in its file.
    pub fn with_inherited(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |field| {
            Some(Self { id: field.data().inherited?, ..*field })
        })
    }

    fn write_ids(self) -> &'t [NodeId] {
        if self.data().mutable {
            self.file.record(Need::Always, || Entry::Writes(self.id));
        }
        &self.data().writes
    }

    fn split(self, uses: &'t [NodeId], at: usize) -> (&'t [NodeId], &'t [NodeId]) {
        uses.split_at(uses.partition_point(|&id| self.file.tree[id].span.start < at))
    }

    /// In source order, as are the lists below.
    pub fn writes(self) -> impl Nodes<'t> {
        self.file.nodes(self.write_ids())
    }

    pub fn writes_before(self, node: Node) -> impl Nodes<'t> + use<'t> {
        self.file.nodes(self.split(self.write_ids(), node.span().start).0)
    }

    pub fn writes_after(self, node: Node) -> impl Nodes<'t> + use<'t> {
        self.file.nodes(self.split(self.write_ids(), node.span().start + 1).1)
    }

    pub fn reads(self, need: Need) -> impl Nodes<'t> {
        self.file.record(need, || Entry::Reads(self.id));
        self.file.nodes(&self.data().reads)
    }

    /// The reads after which the text is as `wanted`. It parses less than all the reads take.
    pub fn reads_before_text(self, wanted: impl Fn(&str) -> bool) -> Vec<Node<'t>> {
        let (name, text, scope) = (&self.data().name, self.file.text(), self.scope());
        let code = Span::new(scope.start, scope.end.min(text.len())).of(text);
        let ends =
            crate::source::find_word(code.as_bytes(), name).map(|at| scope.start + at + name.len());
        let ends: Vec<_> = ends.filter(|&end| wanted(&text[end..])).collect();
        ends.iter().for_each(|&end| self.file.record(Need::Always, || Entry::At(end - 1)));
        let reads = self.file.nodes(if ends.is_empty() { &[] } else { &self.data().reads });
        reads
            .filter(|read| {
                ends.binary_search(&read.span().end).is_ok() && read.variable().is_some()
            })
            .collect()
    }

    /// The words in its declared type.
    pub fn type_words(self) -> impl Iterator<Item = &'t str> {
        self.data().type_words.split(' ')
    }

    /// The reads, and then the writes, that start in the span.
    pub fn uses_in(self, span: Span) -> impl Iterator<Item = Node<'t>> {
        self.file.record(Need::Always, || Entry::Mentions(self.data().name.clone(), span));
        let within = move |uses| self.split(self.split(uses, span.start).1, span.end).0;
        [&self.data().reads[..], &self.data().writes]
            .into_iter()
            .flat_map(move |uses| self.file.nodes(within(uses)))
    }
}
