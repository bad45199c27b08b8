//! Edits that cure a finding.

use crate::source::Span;

/// The kinds of change that `tmplint fix` makes, one at a time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cure {
    /// A raw mint becomes a call of the approved helper.
    Helper,
    /// A likely leak in test code gets its runner's own cleanup.
    Leaks,
    /// A literal that is only test data moves out of the temp root.
    Literals,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    Safe,
    /// It can break code in a way that the source does not show.
    Unsafe,
}

#[derive(Debug, Clone)]
pub struct Fix {
    pub cure: Cure,
    pub safety: Safety,
    /// What it does, as an order: "Remove it with `addCleanup`".
    pub title: String,
    /// In the finding's file, imports included. They are sorted and do not overlap.
    pub edits: Vec<Edit>,
}

impl Fix {
    /// The command that applies it.
    pub fn command(&self) -> String {
        let cure = match self.cure {
            Cure::Helper => "",
            Cure::Leaks => " --leaks",
            Cure::Literals => " --literals",
        };
        format!("tmplint fix{cure}{}", if self.safety == Safety::Unsafe { " --unsafe" } else { "" })
    }
}

/// A replacement of some bytes of a file's decoded text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::new(Span::new(at, at), text)
    }

    /// Edits that only touch do not overlap, and equal ones count as one.
    pub fn overlaps(&self, other: &Self) -> bool {
        self != other && self.span.start < other.span.end && other.span.start < self.span.end
    }

    /// Sorts edits and drops repeats. Insertions at one place keep their order.
    pub fn merge(edits: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut edits = Vec::from_iter(edits);
        edits.sort_by_key(|edit| edit.span);
        let mut merged: Vec<Self> = Vec::new();
        for edit in edits {
            if !merged.iter().rev().take_while(|it| it.span == edit.span).any(|it| *it == edit) {
                merged.push(edit);
            }
        }
        merged
    }

    /// `edits` are merged. `None` when two overlap.
    pub fn apply(text: &str, edits: &[Self]) -> Option<String> {
        let mut edited = String::with_capacity(text.len());
        let mut done = 0;
        for edit in edits {
            edited += text.get(done..edit.span.start)?;
            edited += &edit.text;
            done = edit.span.end;
        }
        Some(edited + text.get(done..)?)
    }

    /// Where an offset is after the edits.
    pub fn moved(offset: usize, edits: &[Self]) -> usize {
        let before = edits.iter().filter(|edit| edit.span.end <= offset);
        before.fold(offset, |at, edit| at + edit.text.len() - (edit.span.end - edit.span.start))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_edits_count_once_and_insertions_keep_their_order() {
        let replace = Edit::new(Span::new(1, 3), "X");
        let [one, two] = ["1", "2"].map(|text| Edit::insert(1, text));
        let edits = Edit::merge([replace.clone(), two.clone(), one.clone(), two]);
        assert_eq!(Edit::apply("abcd", &edits).unwrap(), "a21Xd");
        assert_eq!(Edit::moved(3, &edits), 4);
        assert!(!one.overlaps(&replace) && Edit::insert(2, "").overlaps(&replace));
        assert_eq!(Edit::apply("abcd", &[replace, Edit::insert(2, "")]), None);
    }
}
