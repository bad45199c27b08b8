//! Where a file's text names an API that creates, removes or takes a parent. Following a path is
//! only worth it toward one of them.

use crate::source::Span;

/// Offsets, in order.
#[derive(Clone, Default)]
pub struct Keywords {
    pub creators: Vec<usize>,
    pub removers: Vec<usize>,
    pub parents: Vec<usize>,
    /// Calls that may end the process at once.
    pub exits: Vec<usize>,
    pub has_mocks: bool,
    /// The text that they are offsets in.
    pub text: std::sync::Arc<str>,
}

impl Keywords {
    pub fn creates_in(&self, span: Span) -> bool {
        any_in(&self.creators, span)
    }

    pub fn removes_in(&self, span: Span) -> bool {
        any_in(&self.removers, span)
    }
}

fn any_in(offsets: &[usize], span: Span) -> bool {
    offsets.get(offsets.partition_point(|&at| at < span.start)).is_some_and(|&at| span.holds(at))
}
