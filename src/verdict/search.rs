//! The search for a removal, from one place where a path is made or received.
//!
//! It looks in the file first. Only if that shows no sure removal does it open the callees in other
//! files, and then it goes on to whoever receives the path.

use super::assertions::expected_existence;
use super::callers::{self, Given, Thoroughness, Trail};
use super::receipts::Receipt;
use super::{Effect, Outcome, Subject, removals, step, teardown};
use crate::catalog::{Role, WORDS, has};
use crate::diagnostic::Verdict;
use crate::flow::{self, Event, Flow, Worklist};
use crate::ir::{Call, Class, Function, Kind, Need, Node};
use crate::semantic::{Model, Sought, Step, caps, guesses};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

#[derive(Clone)]
pub struct Judgement {
    pub outcome: Outcome,
    /// The calls that receive the path, and do not hand it on.
    pub receipts: Vec<Receipt>,
}

impl From<Outcome> for Judgement {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, receipts: Vec::new() }
    }
}

pub fn judge<'t>(model: &Model<'t>, starts: Vec<Flow<'t>>, subject: &Subject<'_, 't>) -> Judgement {
    search(model, starts, subject, &Trail::new(subject)).0
}

/// Also says whether the path is handed on to callers.
pub fn search<'t>(
    model: &Model<'t>,
    starts: Vec<Flow<'t>>,
    subject: &Subject<'_, 't>,
    trail: &Trail,
) -> (Judgement, bool) {
    let run = || {
        let mut search = Search::new(model, starts, subject);
        let ((mut judgement, hands_on), over_limit) = model.bounded(|| {
            search.run();
            search.finish(trail)
        });
        if over_limit {
            judgement.outcome.improve(Outcome::UNKNOWN);
        }
        (judgement, hands_on)
    };
    let is_settled = |(it, _): &(Judgement, bool)| {
        it.outcome.is_cleaned() && subject.thoroughness != Thoroughness::Census
    };
    subject.anchor.file().settle(run, is_settled)
}

/// What takes other files to look into.
enum Lead<'t> {
    Call {
        flow: Flow<'t>,
        call: Call<'t>,
        argument: Option<Node<'t>>,
    },
    /// A base class may read this field, or call this method.
    Field(Flow<'t>, Class<'t>),
    /// It is a field of a struct, whose methods may be in another file.
    Record(Flow<'t>),
}

struct Search<'m, 'a, 't> {
    model: &'m Model<'t>,
    subject: &'m Subject<'a, 't>,
    worklist: Worklist<'m, 't>,
    leads: VecDeque<Lead<'t>>,
    best: Outcome,
    defeated: Option<Outcome>,
    on_failure: Option<Outcome>,
    /// Where a test asserts that it is gone.
    gone: Option<Call<'t>>,
    in_owner: Vec<(Outcome, Function<'t>)>,
    /// What calls of unknown code suggest. It counts unless the callee can be read after all.
    doubts: Vec<(Node<'t>, Outcome)>,
    read: FxHashSet<Node<'t>>,
    given: Given<'t>,
}

impl<'m, 'a, 't> Search<'m, 'a, 't> {
    fn new(model: &'m Model<'t>, starts: Vec<Flow<'t>>, subject: &'m Subject<'a, 't>) -> Self {
        let (leads, defeated, on_failure, in_owner, doubts, read, given) = Default::default();
        let (worklist, best) = (Worklist::of(model, starts), Outcome::LEAKS);
        Self {
            model,
            subject,
            worklist,
            leads,
            best,
            defeated,
            on_failure,
            gone: None,
            in_owner,
            doubts,
            read,
            given,
        }
    }

    fn run(&mut self) {
        while !self.best.is_cleaned() || self.subject.thoroughness == Thoroughness::Census {
            if let Some(flow) = self.worklist.pop() {
                if let Some(removal) = flow.removal.filter(|_| is_disposer(self.model, &flow)) {
                    self.best.improve(Outcome::new(Verdict::Cleaned, removal.at, "removed here"));
                }
                step(self.model, &flow).for_each(|event| self.handle(event, &flow));
            } else if let Some(lead) = self.leads.pop_front().filter(|_| !self.best.is_cleaned()) {
                self.pursue(lead);
            } else {
                return;
            }
        }
    }

    fn handle(&mut self, event: Event<'t>, flow: &Flow<'t>) {
        let (model, subject) = (self.model, self.subject);
        let mut suspect = flow.removal.filter(|removal| removal.doubtful).map(|removal| removal.at);
        let is_borrowed = flow.is_guessed || (flow.lent_to.is_some() && flow.removal.is_none());
        let effect = match event {
            Event::Next(next) if next.sibling => Effect::None,
            Event::Next(mut next) => {
                if next.node.is(Kind::Object)
                    && !next.node.text().is_empty()
                    && next.node.covers(flow.node)
                    && !is_borrowed
                {
                    self.leads.push_back(Lead::Record(flow.clone()));
                }
                if let (None, Some(removal), Some(removes)) =
                    (flow.removal, &mut next.removal, subject.handle_removes)
                {
                    removal.futile = removals::why_futile(model, removal.at, removes, subject);
                }
                Effect::Follow(next)
            }
            Event::Return(function) => teardown::returned_to_runner(model, function, flow)
                .unwrap_or_else(|| {
                    if flow.lent_to.is_none() {
                        self.given.add(*function, flow.clone());
                    }
                    Effect::None
                }),
            Event::Shared { flow: held, .. } => {
                self.share(held, is_borrowed);
                Effect::None
            }
            Event::Escape(_) if is_borrowed => match flow.lent_to {
                Some(call)
                    if guesses::names_cleanup(model.callee_name(call)) && !flow.is_guessed =>
                {
                    Effect::Settled(Outcome::unknown(
                        call,
                        "this may remove it, to judge by its name",
                    ))
                }
                _ => Effect::None,
            },
            Event::Call { call, argument } if flow.removal.is_none() => {
                removals::removed_by(model, call, flow, subject).unwrap_or_else(|| {
                    suspect = Some(*call);
                    self.give(call, argument, flow)
                })
            }
            Event::Other(script)
                if flow.is_path()
                    && script.is(Kind::Concat)
                    && removals::has_removing_command(script) =>
            {
                self.worklist.push(Flow { command: Some(flow.node), ..flow.to(script) });
                removals::effect_of(model, Event::Other(script), flow, subject)
            }
            event => removals::effect_of(model, event, flow, subject),
        };
        match (effect, suspect) {
            (Effect::Settled(outcome), Some(call)) => self.doubts.push((call, outcome)),
            (Effect::Settled(outcome), None) => self.best.improve(outcome),
            (Effect::InOwner(outcome, _), _) if outcome.is_cleaned() => self.best.improve(outcome),
            (Effect::InOwner(outcome, owner), _) => self.in_owner.push((outcome, owner)),
            (Effect::Defeated(outcome), _) => self.defeated = Some(outcome),
            (Effect::OnFailure(outcome), _) => self.on_failure = Some(outcome),
            (Effect::Follow(next), _) => self.worklist.push(next),
            (Effect::None, _) => {}
        }
    }

    /// The path goes to a call that is no known remover.
    fn give(&mut self, call: Call<'t>, argument: Option<Node<'t>>, flow: &Flow<'t>) -> Effect<'t> {
        let is_own = flow.depth <= self.subject.own_depth;
        // A mere name is absent from the start, so only a mint that makes something counts.
        if self.subject.is_directory.is_some() && flow.is_path() && flow.depth == 0 {
            let is_gone = expected_existence(self.model, call, flow.node) == Some(false);
            self.gone = self.gone.or((is_gone && !flow.is_guessed).then_some(call));
        }
        for read in removals::names_of_handle(self.model, call, flow) {
            self.worklist.push(flow.to(read));
        }
        let is_removed =
            || call.passed_to().is_some_and(|it| has!(self.model.roles(it), Role::Remover(_)));
        if is_own && argument.is_none() && !flow.shape.is_empty() && is_removed() {
            return Effect::Settled(Outcome::unknown(
                call,
                "this may give the path back, and is removed",
            ));
        }
        let suggests_cleanup = || {
            has!(self.model.roles(call), Role::Teardown { .. })
                || guesses::names_cleanup(self.model.callee_name(call))
        };
        if !removals::is_open(self.model, call)
            || !(is_own || flow.is_known_by_child)
            || (flow.is_guessed && !suggests_cleanup())
        {
            return Effect::None;
        }
        if self.subject.thoroughness != Thoroughness::Local {
            self.leads.push_back(Lead::Call { flow: flow.clone(), call, argument });
        }
        removals::kept_by(self.model, call, argument, flow)
            .into_iter()
            .for_each(|kept| self.worklist.push(kept));
        if is_own && !flow.is_guessed {
            removals::given_to(self.model, call, argument, flow, self.subject)
        } else {
            Effect::None
        }
    }

    fn share(&mut self, held: Flow<'t>, is_borrowed: bool) {
        let holder = held.node;
        let is_doubtful = held.removal.is_some_and(|removal| removal.doubtful);
        let is_worth_it = held.removal.is_some()
            || held.depth <= self.subject.own_depth
            || held.is_known_by_child;
        if is_borrowed || is_doubtful || !is_worth_it {
            return;
        }
        match held
            .subclass
            .or(holder.class())
            .filter(|_| holder.variable().is_some_and(|it| it.is_field()))
        {
            Some(class) => {
                self.leads.push_back(Lead::Field(held.clone(), class));
                self.given.add(*class, held.inside(Step::Key(holder.text())));
            }
            None => self.given.exported.push(held),
        }
    }

    fn pursue(&mut self, lead: Lead<'t>) {
        let model = self.model;
        match lead {
            Lead::Call { flow, call, argument } => {
                let is_suspect = self.doubts.iter().any(|&(at, _)| at == *call);
                let is_handed_on = removals::is_returned_object(call);
                let sought = match () {
                    () if is_suspect || is_handed_on => Sought::Anything,
                    () if flow.lent_to.is_some() && flow.frames.len() >= caps::CALLS_ABROAD => {
                        return;
                    }
                    () if flow.depth > 0 && call.constructs() => Sought::Use,
                    () => Sought::Removal,
                };
                match flow::enter(model, call, argument, &flow, sought) {
                    Some(events) => {
                        self.read.insert(*call);
                        events.into_iter().for_each(|event| self.handle(event, &flow));
                    }
                    // A constructor keeps what it is given.
                    None if is_handed_on && flow.depth <= self.subject.own_depth => {
                        let key = argument
                            .filter(|argument| argument.is(Kind::Keyed))
                            .unwrap_or(flow.node);
                        self.worklist.push(flow.to(call).inside(Step::Key(key.text())));
                    }
                    None => {}
                }
            }
            Lead::Record(flow) => {
                let Some(field) = flow.node.parent().filter(|it| it.is(Kind::Keyed)) else {
                    return;
                };
                let named = field.parent().and_then(|record| record.parts().next_back());
                let types = named
                    .into_iter()
                    .flat_map(|named| model.defining_nodes(named, Sought::Removal));
                for defined in types.filter(|it| it.is(Kind::Class) && it.file() != field.file()) {
                    let is_own = |read: &Node| {
                        read.titles().any(|it| it.split('.').next() == Some(defined.text()))
                    };
                    let mut held = flow.clone();
                    held.holders.push(field);
                    for read in defined.file().members(field.text(), Need::Always).filter(is_own) {
                        self.worklist.push(Flow { frames: Vec::new(), ..held.to(read) });
                    }
                }
            }
            Lead::Field(held, class) => {
                let is_apart = |it: &Class<'t>| it.file() != held.node.file();
                let lineage = model
                    .bases(class, Sought::Anything)
                    .into_iter()
                    .chain([class])
                    .filter(is_apart);
                for read in lineage.flat_map(|class| field_reads(class, held.node.text())) {
                    self.worklist.push(Flow {
                        frames: Vec::new(),
                        subclass: Some(class),
                        ..held.to(read)
                    });
                }
            }
        }
    }

    fn finish(&mut self, trail: &Trail) -> (Judgement, bool) {
        let mut best = self.best.clone();
        for (outcome, owner) in self.in_owner.drain(..) {
            if !self.given.is_handed_back_by(*owner, self.subject) {
                best.improve(outcome);
            }
        }
        let is_removed_here = best.verdict == Verdict::LeaksOnFailure;
        let is_read = |call: &Node<'t>| self.read.contains(call);
        self.doubts
            .drain(..)
            .filter(|(call, _)| !is_read(call))
            .for_each(|(_, doubt)| best.improve(doubt));
        self.given.retain(|flow| !flow.removal.is_some_and(|it| it.doubtful && is_read(&it.at)));
        let (mut judgement, hands_on) =
            match best.is_cleaned() && self.subject.thoroughness != Thoroughness::Census {
                true => (best.into(), false),
                false => callers::judge_given(self.model, best, &self.given, self.subject, trail),
            };
        let outcome = &mut judgement.outcome;
        match (outcome.verdict, self.on_failure.take(), self.defeated.take()) {
            (Verdict::Leaks | Verdict::Unknown, _, Some(defeated)) => *outcome = defeated,
            (Verdict::LeaksOnFailure, Some(_), _) if is_removed_here => {
                outcome.verdict = Verdict::Cleaned;
                outcome
                    .evidence
                    .iter_mut()
                    .for_each(|(_, label)| *label = "removed here, and when something fails");
            }
            (Verdict::Leaks, Some(on_failure), _) if outcome.evidence.is_none() => {
                *outcome = on_failure
            }
            _ => {}
        }
        if let Some(call) = self.gone.filter(|_| outcome.verdict == Verdict::Leaks && !hands_on) {
            let label = "the code under test removes it, unless that fails";
            *outcome = Outcome::new(Verdict::LeaksOnFailure, call, label);
        }
        (judgement, hands_on)
    }
}

/// Where a class reads a field of its own.
pub fn field_reads<'t>(class: Class<'t>, name: &'t str) -> impl Iterator<Item = Node<'t>> {
    class.file().members(name, Need::Always).filter(move |&read| {
        class.covers(read)
            && !read.is_written()
            && read.as_access().is_some_and(|it| it.object().is(Kind::This))
    })
}

/// Whether `using` or `with` is given an object whose own method removes the path.
fn is_disposer<'t>(model: &Model<'t>, flow: &Flow<'t>) -> bool {
    let is_adopted = |call| WORDS.adopters.has(model.callee_name(call));
    flow.removal.is_some_and(|removal| !removal.doubtful && !removal.conditional)
        && model.catalog.data.disposers.iter().any(|method| flow.shape == [Step::Key(method)])
        && (flow.node.parent().is_some_and(|it| it.is(Kind::Using))
            || flow.node.passed_to().is_some_and(is_adopted))
}
