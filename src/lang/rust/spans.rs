//! From proc-macro2's spans, which are thread-local, to offsets in the file.

use crate::source::Span;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

thread_local! {
    /// The text whose tokens are being lowered, and where it starts in the file.
    static CURRENT: RefCell<(Source, usize)> = RefCell::default();
    static LEASES: Cell<usize> = const { Cell::new(0) };
}

/// A text that was tokenised: where each of its lines starts, if the line is ASCII.
#[derive(Clone, Default)]
pub struct Source(Rc<[Option<usize>]>);

impl Source {
    pub fn of(text: &str) -> Self {
        let starts = text.split_inclusive('\n').scan(0, |at, line| {
            Some(Some(std::mem::replace(at, *at + line.len())).filter(|_| line.is_ascii()))
        });
        Self(starts.collect())
    }

    /// Lowers tokens of this text, which stands at `start` in the file.
    pub fn at<T>(&self, start: usize, lower: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace((self.clone(), start));
        let lowered = lower();
        CURRENT.set(outer);
        lowered
    }
}

/// `byte_range` walks the text and keeps a map of every offset asked for, which a line and a column
/// avoid.
pub fn span(of: proc_macro2::Span) -> Span {
    CURRENT.with_borrow(|(Source(lines), base)| {
        let offset =
            |at: proc_macro2::LineColumn| Some((*lines.get(at.line.checked_sub(1)?)?)? + at.column);
        let range = offset(of.start()).zip(offset(of.end())).map(|(start, end)| start..end);
        let range = range.unwrap_or_else(|| of.byte_range());
        Span::new(base + range.start, base + range.end)
    })
}

/// proc-macro2 keeps every text that a thread has tokenised. They go with the thread's last lease.
pub struct Lease(std::marker::PhantomData<proc_macro2::Span>);

impl Default for Lease {
    fn default() -> Self {
        LEASES.set(LEASES.get() + 1);
        Self(std::marker::PhantomData)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        LEASES.set(LEASES.get() - 1);
        if LEASES.get() == 0 {
            proc_macro2::extra::invalidate_current_thread_spans();
        }
    }
}
