//! The verdict of one path that is made by hand.

use super::twins::judge_twins;
use super::{Judgement, Outcome, Subject, Thoroughness, judge};
use crate::diagnostic::Verdict;
use crate::flow::{Flow, Purpose};
use crate::ir::{Kind, Node};
use crate::semantic::Model;
use crate::source::Span;
use std::rc::Rc;

/// A path below the root that is made by hand.
pub struct HandMade<'t> {
    /// The first expression that names it.
    pub path: Rc<Flow<'t>>,
    /// The calls that create it, and those that lead to them.
    pub creations: Vec<Node<'t>>,
    /// Where it goes to code that may create it.
    pub(super) lost_at: Option<Node<'t>>,
    pub(super) is_removed: bool,
    pub(super) is_asserted: bool,
}

impl<'t> HandMade<'t> {
    fn start(&self) -> Flow<'t> {
        Flow {
            depth: 0,
            diverted_by: None,
            purpose: Purpose::Any,
            is_known_by_child: false,
            ..Flow::clone(&self.path)
        }
    }

    pub(super) fn judge(
        &self,
        model: &Model<'t>,
        site: Node<'t>,
        thoroughness: Thoroughness,
    ) -> Option<Judgement> {
        let mut starts = vec![self.start()];
        // The same constant string, written again, is the same path.
        if let Some(text) = site.string().filter(|_| self.path.node == site) {
            let twins = site
                .file()
                .spelled(text)
                .filter(|twin| twin.is(Kind::Text) && twin.id() > site.id());
            starts.extend(twins.map(Flow::at));
        }
        let creations =
            if self.creations.is_empty() { self.lost_at.as_slice() } else { &self.creations };
        let first = *creations.first()?;
        let subject = Subject { creations, ..Subject::at(self.path.node, thoroughness) };
        let mut judgement = judge(model, starts, &subject);
        if judgement.outcome.verdict == Verdict::Leaks
            && !self.creations.is_empty()
            && let Some(other) = judge_twins(model, &subject)
        {
            judgement.receipts.iter_mut().for_each(|it| it.outcome.improve(other.clone()));
            judgement.outcome = other;
        }
        if self.creations.is_empty()
            && !self.is_asserted
            && judgement.outcome.verdict == Verdict::Leaks
            && !self.is_removed
        {
            return Some(Outcome::unknown(first, "it goes to code that may create it").into());
        }
        // A function that only names the path leaves nothing to its callers.
        if self.path.node.function().is_none_or(|function| !function.covers(first)) {
            judgement.receipts.clear();
        }
        let created =
            creations.iter().rfind(|call| !call.covers(site) && call.file() != site.file());
        let created = created.or(Some(&first).filter(|call| !call.covers(site)));
        let evidence = &mut judgement.outcome.evidence;
        *evidence = evidence.take().or(created.map(|call| (call.location(), "created here")));
        Some(judgement)
    }

    /// A teardown that removes the path settles it, wherever else it is created, unless it makes it
    /// again.
    pub(super) fn cleaned_anyway(
        &self,
        model: &Model<'t>,
        thoroughness: Thoroughness,
    ) -> Option<Judgement> {
        let judgement =
            judge(model, vec![self.start()], &Subject::at(self.path.node, thoroughness));
        let (removal, _) =
            judgement.outcome.evidence.as_ref().filter(|_| judgement.outcome.is_cleaned())?;
        let file = self.path.node.file();
        let rest = |end| Span::new(removal.span.end, end);
        let end = || file.function_at(removal.span.start).map_or(usize::MAX, |it| it.span().end);
        let is_made_again = removal.path == file.path
            && file.keywords.creates_in(rest(usize::MAX))
            && file.keywords.creates_in(rest(end()));
        (!is_made_again).then_some(judgement)
    }
}
