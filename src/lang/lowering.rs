//! The descent that the tree-sitter front ends share, from a node of the grammar to one of the
//! small tree.

use super::grammar::{children, field, span};
use crate::ir::{Builder, Kind, NodeId};
use tree_sitter::Node;

pub trait Lowering<'a> {
    fn builder(&mut self) -> &mut Builder;

    fn source(&self, node: Node) -> &'a str;

    /// Lowers a node, if it is of a kind that the front end knows.
    fn known(&mut self, node: Node) -> Option<NodeId>;

    /// Whether nothing in the node runs, so that it can be left out.
    fn is_inert(_: Node) -> bool {
        false
    }

    fn lower(&mut self, node: Node) -> NodeId {
        if !self.builder().descend() {
            return self.builder().nothing(span(node));
        }
        let lowered = self.known(node).unwrap_or_else(|| self.all(Kind::Opaque, node));
        self.builder().ascend();
        lowered
    }

    /// A node of this kind over all that runs in `node`.
    fn all(&mut self, kind: Kind, node: Node) -> NodeId {
        let running = children(node).into_iter().filter(|&child| !Self::is_inert(child));
        let lowered = running.map(|child| self.lower(child)).collect();
        self.builder().node(kind, span(node), lowered)
    }

    fn lower_field(&mut self, node: Node, name: &str) -> NodeId {
        match field(node, name) {
            Some(child) => self.lower(child),
            None => self.builder().nothing(span(node)),
        }
    }
}
