//! Whether anything is created at a root's or a literal's path, and what then becomes of it.

use super::{Outcome, Subject, judge, step};
use crate::catalog::{Creator, Role, Slot, WORDS, has};
use crate::flow::{Event, Flow, Purpose, Worklist};
use crate::ir::{Call, Kind, Node};
use crate::semantic::Model;
use crate::semantic::mints::builder_chain;
use crate::source::Span;
use std::rc::Rc;

/// A path below the root that is made by hand.
pub struct HandMade<'t> {
    pub path: Rc<Flow<'t>>,
    /// The calls that create it, and those that lead to them.
    creations: Vec<Node<'t>>,
}

/// The worst verdict of the paths that are created from a root or a literal.
pub fn judge_hand_made<'t>(model: &Model<'t>, site: Node<'t>, is_bare_root: bool) -> Outcome<'t> {
    let search = || {
        let (made, over_limit) = model.bounded(|| hand_made(model, site, is_bare_root));
        let unnamed = made.iter().find(|made| made.path.holders.is_empty());
        if let Some(cleaned) = unnamed.and_then(|made| made.cleaned_anyway(model)) {
            return (cleaned, true);
        }
        let outcomes = made
            .iter()
            .map(|made| made.judge(model, site))
            .chain(over_limit.then_some(Outcome::UNKNOWN));
        (outcomes.min_by_key(|outcome| outcome.verdict).unwrap_or(Outcome::NOT_CREATED), false)
    };
    site.file().settle(search, |&(_, is_settled)| is_settled).0
}

impl<'t> HandMade<'t> {
    fn start(&self) -> Flow<'t> {
        Flow { depth: 0, diverted_by: None, purpose: Purpose::Any, ..Flow::clone(&self.path) }
    }

    fn judge(&self, model: &Model<'t>, site: Node<'t>) -> Outcome<'t> {
        let mut starts = vec![self.start()];
        // The same constant string, written again, is the same path.
        if let Some(text) = site.string().filter(|_| self.path.node == site) {
            let twins = site
                .file()
                .spelled(text)
                .filter(|twin| twin.is(Kind::Text) && twin.id() > site.id());
            starts.extend(twins.map(Flow::at));
        }
        let mut outcome = judge(
            model,
            starts,
            &Subject { creations: &self.creations, ..Subject::at(self.path.node) },
        );
        let created = self.creations.first().filter(|call| !call.covers(site));
        outcome.evidence = outcome.evidence.or(created.map(|&call| (call, "created here")));
        outcome
    }

    /// A teardown that removes the path settles it, wherever else it is created, unless it makes it again.
    fn cleaned_anyway(&self, model: &Model<'t>) -> Option<Outcome<'t>> {
        let outcome = judge(model, vec![self.start()], &Subject::at(self.path.node));
        let (removal, _) = outcome.evidence.filter(|_| outcome.is_cleaned())?;
        let end = removal.function().map_or(usize::MAX, |function| function.span().end);
        (!removal.file().keywords.creates_in(Span::new(removal.span().end, end))).then_some(outcome)
    }
}

/// The paths that are created, each as the first expression that names something below the root.
pub fn hand_made<'t>(model: &Model<'t>, site: Node<'t>, is_bare_root: bool) -> Vec<HandMade<'t>> {
    let mut made: Vec<HandMade> = Vec::new();
    if site.file().keywords.creators.is_empty() {
        return made;
    }
    let start = Flow { purpose: Purpose::Creation, ..Flow::at(site) };
    let mut worklist = Worklist::new(model);
    worklist.push_noted(start.clone(), (!is_bare_root).then(|| Rc::new(start)));
    while let Some((flow, path)) = worklist.pop_noted() {
        let mut follow = |mut next: Flow<'t>| {
            let is_same_expression =
                path.as_ref().is_none_or(|path| path.holders.len() == next.holders.len());
            let names_another = std::mem::take(&mut next.sibling)
                || (is_same_expression && next.depth > flow.depth);
            let path = if names_another { Some(Rc::new(next.clone())) } else { path.clone() };
            worklist.push_noted(next, path);
        };
        for event in step(model, &flow) {
            match event {
                Event::Next(next) if next.removal.is_none() => follow(next),
                Event::Return(function) if flow.shape.is_empty() => {
                    model.callers(function).calls.iter().for_each(|&call| follow(flow.to(call)))
                }
                Event::Call { call, .. } if flow.is_path() && creates(model, call, flow.node) => {
                    let pushed =
                        || first_push_onto(model, flow.node).map(|_| Rc::new(Flow::at(site)));
                    let Some(path) =
                        path.clone().or_else(pushed).filter(|path| flow.depth >= path.depth)
                    else {
                        continue;
                    };
                    let creations = flow.frames.iter().map(|frame| frame.site).chain([*call]);
                    match made.iter_mut().find(|known| known.path.node == path.node) {
                        Some(known) => known.creations.extend(creations),
                        None => made.push(HandMade { path, creations: creations.collect() }),
                    }
                }
                _ => {}
            }
        }
    }
    made
}

/// `path.push("name")` moves a variable below the root without assigning to it.
pub fn first_push_onto<'t>(model: &Model<'t>, name: Node<'t>) -> Option<Call<'t>> {
    model
        .all_reads(name)
        .filter_map(Node::method_call)
        .find(|&call| has!(model.roles(call), Role::Insert))
}

fn creates<'t>(model: &Model<'t>, call: Call<'t>, path: Node<'t>) -> bool {
    model.roles(call).iter().any(|role| {
        let Role::Creator(Creator { path: slot, mode, after }) = role else { return false };
        let asks_for_it = |link: Call<'t>| {
            let owner = link.receiver().map_or("", Node::text);
            after.iter().any(|name| name == model.callee_name(link) || name == owner)
                && !model.is_constant(model.argument(link, &Slot::FIRST), false)
        };
        let writes =
            |mode| model.argument(call, mode).node().is_some_and(|mode| asks_to_write(model, mode));
        model.argument(call, slot).is(path)
            && mode.as_ref().is_none_or(writes)
            && (after.is_empty() || builder_chain(model, call).into_iter().any(asks_for_it))
    })
}

fn asks_to_write<'t>(model: &Model<'t>, mode: Node<'t>) -> bool {
    let letters = model.constant_text(mode).and_then(|mode| mode.split([':', '|']).next());
    letters.is_some_and(|letters| letters.contains(['w', 'a', 'x']))
        || mode.is(Kind::True)
        || mode.subexpressions().any(|flag| WORDS.create_flags.has(flag.text()))
}
