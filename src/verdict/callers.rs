//! A path that is handed back gets the worst verdict of those who receive it, in any of the
//! project's files.

use super::receipts::receipt;
use super::search::{Judgement, field_reads, search};
use super::{Outcome, Subject, conditions};
use crate::diagnostic::Verdict;
use crate::flow::Flow;
use crate::ir::{Kind, Location, Need, Node};
use crate::semantic::{Budget, Callers, Model, Sought, Step, Uses, caps, fixtures, hooks};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::sync::Arc;

/// How far a search goes once the verdict is known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Thoroughness {
    /// Nobody will see the verdict, so it is not worth opening another file.
    Local,
    /// It ends at the first caller that leaks.
    Verdict,
    /// It goes on past the first leak, to list every leaking caller.
    EveryLeak,
    /// It finds the callers of a function that cleans up after them, too.
    Census,
}

/// The ways in which a path leaves one search: returned or exported.
#[derive(Default)]
pub struct Given<'t> {
    /// By the function that returns it, or the class whose instances hold it.
    returned: Vec<(Node<'t>, Vec<Flow<'t>>)>,
    /// At the variables and functions that other files may import.
    pub exported: Vec<Flow<'t>>,
}

impl<'t> Given<'t> {
    pub fn add(&mut self, giver: Node<'t>, flow: Flow<'t>) {
        match self.returned.iter_mut().find(|(known, _)| *known == giver) {
            Some((_, flows)) => flows.push(flow),
            None => self.returned.push((giver, vec![flow])),
        }
    }

    pub fn is_handed_back_by(&self, function: Node<'t>, subject: &Subject) -> bool {
        let mut own = self
            .returned
            .iter()
            .filter(|(giver, _)| *giver == function)
            .flat_map(|(_, flows)| flows);
        own.any(|flow| {
            flow.removal.is_none()
                && is_handed_out(flow, subject)
                && flow.node.parent().is_some_and(|it| it.is(Kind::Return))
        })
    }

    pub fn retain(&mut self, keep: impl Fn(&Flow<'t>) -> bool) {
        self.returned.iter_mut().for_each(|(_, flows)| flows.retain(&keep));
        self.returned.retain(|(_, flows)| !flows.is_empty());
    }
}

/// What the searches for one path share, across files.
pub struct Trail {
    budget: Budget,
    /// The functions and variables through which the path came here.
    givers: RefCell<Vec<Location>>,
    /// The judgements of each giver's users in other files, by what it gives them.
    judged: RefCell<FxHashMap<(Location, String), Receivers>>,
}

impl Trail {
    pub fn new(subject: &Subject) -> Self {
        let bytes =
            if subject.is_like_mint() { caps::BYTES_OF_CALLERS } else { caps::BYTES_OF_IMPORTERS };
        Self { budget: Budget::new(bytes), givers: RefCell::default(), judged: RefCell::default() }
    }

    fn is_near(&self, subject: &Subject) -> bool {
        subject.is_like_mint() && self.givers.borrow().len() <= caps::NEAR_WRAPPERS
    }

    /// `None` if the path has been through this giver before, so that cycles end.
    fn through<T>(&self, model: &Model, giver: Node, work: impl FnOnce() -> T) -> Option<T> {
        let (depth, is_new) = (
            self.givers.borrow().len(),
            !self.givers.borrow().iter().any(|it| giver.starts_at(it)),
        );
        (is_new && model.is_within(depth, caps::WRAPPERS)).then(|| {
            self.givers.borrow_mut().push(giver.location());
            (work(), self.givers.borrow_mut().pop()).0
        })
    }
}

#[derive(Clone, Default)]
struct Receivers {
    by_file: Vec<(Arc<str>, Judgement)>,
    /// There are more, out of sight.
    is_open: bool,
}

impl Receivers {
    fn has_leak(&self) -> bool {
        self.by_file.last().is_some_and(|(_, it)| it.outcome.verdict == Verdict::Leaks)
    }
}

/// Improves the outcome of a search by what others do with the path. Also says whether callers
/// receive it.
pub fn judge_given<'t>(
    model: &Model<'t>,
    own: Outcome,
    given: &Given<'t>,
    subject: &Subject<'_, 't>,
    trail: &Trail,
) -> (Judgement, bool) {
    let mut judgement = Judgement::from(own);
    let (importers, unused) = judge_exports(model, &given.exported, subject, trail);
    let (mut hands_on, mut callers) = (false, Vec::new());
    let mut everywhere = judgement.outcome.clone();
    for (giver, flows) in &given.returned {
        if judgement.outcome.is_cleaned() && subject.thoroughness != Thoroughness::Census {
            break;
        }
        let may_stop = subject.thoroughness <= Thoroughness::Verdict && importers.is_empty();
        let found = trail
            .through(model, *giver, || receivers(model, *giver, flows, subject, trail, may_stop));
        let Some(Receivers { by_file, is_open }) = found else { continue };
        // Any other function that returns the path only shows what it already has.
        let is_wrapper = giver.covers(subject.anchor);
        let mut worst = None;
        for (path, Judgement { mut outcome, mut receipts }) in by_file {
            // A file that imports the wrapper may import the function that cleans up after it, too.
            for (_, imported) in importers.iter().filter(|(importer, _)| *importer == path) {
                outcome.improve(imported.clone());
                receipts.iter_mut().for_each(|receipt| receipt.outcome.improve(imported.clone()));
            }
            worst = worst.filter(|it: &Outcome| it.verdict <= outcome.verdict).or(Some(outcome));
            judgement.receipts.extend(receipts.into_iter().filter(|_| is_wrapper));
            callers.push(path);
        }
        let is_fixture =
            giver.as_function().is_some_and(|it| fixtures::name_of(model, it).is_some());
        hands_on |= is_wrapper
            && !is_fixture
            && (worst.is_some() || is_open)
            && flows.iter().any(|it| is_handed_out(it, subject));
        let outcome = with_unseen(model, *giver, flows, subject, worst, is_open);
        if !is_wrapper && outcome.verdict != Verdict::Unknown {
            everywhere.improve(outcome.clone());
        }
        judgement.outcome.improve(outcome);
    }
    let others = importers
        .into_iter()
        .filter(|(path, _)| !callers.contains(path))
        .map(|(_, outcome)| outcome);
    others
        .chain(unused.filter(|_| callers.is_empty()))
        .for_each(|outcome| everywhere.improve(outcome));
    for receipt in &mut judgement.receipts {
        receipt.outcome.improve(everywhere.clone());
        receipt.comes_cleaned |= everywhere.is_cleaned();
        receipt.may_come_cleaned |= everywhere.verdict == Verdict::Unknown;
    }
    judgement.outcome.improve(everywhere);
    if judgement.outcome.is_cleaned() {
        judgement
            .receipts
            .iter_mut()
            .for_each(|receipt| receipt.outcome.improve(judgement.outcome.clone()));
    }
    (judgement, hands_on)
}

fn is_handed_out(flow: &Flow, subject: &Subject) -> bool {
    !flow.is_guessed
        && flow.removal.map_or(flow.depth <= subject.own_depth, |removal| !removal.doubtful)
}

/// The worst of the receivers that were seen, or `unknown` where there may be others.
fn with_unseen<'t>(
    model: &Model<'t>,
    giver: Node<'t>,
    flows: &[Flow<'t>],
    subject: &Subject<'_, 't>,
    worst: Option<Outcome>,
    is_open: bool,
) -> Outcome {
    let handed_out = flows.iter().find(|flow| is_handed_out(flow, subject));
    let out_of_sight = |flow: &Flow<'t>| match giver.is(Kind::Class) {
        true => Outcome::unknown(flow.node, "other code can reach it from here"),
        false => Outcome::unknown(
            flow.node.parent().unwrap_or(flow.node),
            "returned here, to callers that are out of sight",
        ),
    };
    // What a test runner makes or calls, it does not clean up after.
    let is_for_runner = || match giver.as_function() {
        Some(function) => {
            hooks::is_named_test(model, function)
                || fixtures::is_automatic(function)
                || (flows.iter().all(Flow::is_path) && only_lends(model, giver, subject))
        }
        None => flows.iter().any(|flow| hooks::is_in_test_class(model, flow.node)),
    };
    match (worst, handed_out) {
        (Some(worst), _) if !is_open || worst.verdict.is_likely_leak() => worst,
        (Some(_), flow) => out_of_sight(flow.unwrap_or(&flows[0])),
        (None, Some(flow)) if !is_for_runner() => out_of_sight(flow),
        (None, _) => Outcome::LEAKS,
    }
}

/// Whether a callback only passes on a path from around it, as in `mockImplementation(() => dir)`.
fn only_lends<'t>(model: &Model<'t>, function: Node<'t>, subject: &Subject<'_, 't>) -> bool {
    use Kind::{Block, Function, Keyed, Object, Return};
    let around = function
        .ancestors()
        .find(|at| !matches!(at.kind(), Keyed | Object | Return | Block | Function));
    around
        .and_then(Node::as_call)
        .is_some_and(|call| !subject.is_in(call) && hooks::test_period(model, call).is_none())
}

fn receivers<'t>(
    model: &Model<'t>,
    giver: Node<'t>,
    flows: &[Flow<'t>],
    subject: &Subject<'_, 't>,
    trail: &Trail,
    may_stop: bool,
) -> Receivers {
    let mut callers = Callers::clone(&model.callers(giver));
    // A function that another one hands out, as a factory fixture does, is called by that one's
    // receivers.
    let handed_out = callers
        .escapes
        .and_then(Node::parent)
        .filter(|it| matches!(it.kind(), Kind::Return | Kind::Yield));
    let factory = handed_out
        .and_then(Node::function)
        .filter(|it| giver.is(Kind::Function) && it.covers(giver));
    if let Some(factory) = factory {
        let outer = Callers::of_results(model, Callers::clone(&model.callers(factory)));
        callers.calls.extend(outer.calls);
        callers.escapes = outer.escapes;
    }
    let named = factory.map_or(giver, Node::from);
    // A base class may call a method that it leaves to its subclasses.
    let subclass = giver
        .as_function()
        .and_then(|method| method.class().filter(|_| method.function().is_none()));
    let bases = subclass.into_iter().flat_map(|class| model.bases(class, Sought::Anything));
    let inherited = Vec::from_iter(
        bases.flat_map(|base| field_reads(base, giver.text())).filter_map(Node::called),
    );
    callers.escapes.take_if(|used| inherited.iter().any(|call| call.callee() == *used));
    let subclass = subclass.filter(|_| !inherited.is_empty());
    let flows = &Vec::from_iter(
        flows.iter().map(|flow| Flow { subclass: flow.subclass.or(subclass), ..flow.clone() }),
    );
    callers.calls.extend(inherited);
    let own = judge_receivers(model, &callers, giver, flows, subject, trail, may_stop);
    let by_file = Vec::from_iter(own.map(|judgement| (Arc::clone(&giver.file().path), judgement)));
    let mut found =
        Receivers { by_file, is_open: callers.escapes.is_some() && !giver.is(Kind::Class) };
    if subject.thoroughness == Thoroughness::Local || (may_stop && found.has_leak()) {
        found.is_open |= model.is_public(named);
        return found;
    }
    let shapes = flows
        .iter()
        .map(|flow| format!("{:?}{}{}", flow.shape, flow.depth, flow.removal.is_some()));
    let key = (giver.location(), shapes.collect());
    let known = trail.judged.borrow().get(&key).cloned();
    let abroad = known.unwrap_or_else(|| {
        let mut abroad = Receivers::default();
        let analyse = |Uses { project, nodes, has_more, .. }: Uses| {
            let model = model.in_project(project);
            let callers = Callers::among(&model, nodes);
            let callers =
                if factory.is_some() { Callers::of_results(&model, callers) } else { callers };
            let is_open = has_more || (callers.escapes.is_some() && !giver.is(Kind::Class));
            (judge_receivers(&model, &callers, giver, flows, subject, trail, may_stop), is_open)
        };
        let is_complete = model.each_user(
            named,
            &trail.budget,
            trail.is_near(subject),
            analyse,
            |path, (judgement, is_open)| {
                abroad.by_file.extend(judgement.map(|judgement| (path, judgement)));
                abroad.is_open |= is_open;
                !(may_stop && abroad.has_leak())
            },
        );
        abroad.is_open |= !is_complete;
        if model.project.is_some_and(|project| project.is_last_round()) {
            trail.judged.borrow_mut().insert(key, abroad.clone());
        }
        abroad
    });
    found.by_file.extend(abroad.by_file);
    found.is_open |= abroad.is_open;
    found
}

/// The worst of one file's receivers.
fn judge_receivers<'t>(
    model: &Model<'t>,
    callers: &Callers<'t>,
    giver: Node<'t>,
    flows: &[Flow<'t>],
    subject: &Subject<'_, 't>,
    trail: &Trail,
    may_stop: bool,
) -> Option<Judgement> {
    let calls = callers.calls.iter().filter(|&&call| !giver.covers(call) || giver.is(Kind::Class));
    let calls = calls
        .filter(|&&call| conditions::may_mint(model, call, giver, subject.anchor))
        .map(|&call| *call);
    // `flow` has been to the subclasses in the class's own file.
    let others = callers
        .others
        .iter()
        .copied()
        .filter(|it| !(it.is(Kind::Class) && it.file() == giver.file()));
    let (mut worst, mut all) = (None, Vec::new());
    for receiver in calls.chain(others) {
        let (Judgement { mut outcome, receipts }, hands_on) = search(
            model,
            starts_at(receiver, flows),
            &Subject { anchor: receiver, ..*subject },
            trail,
        );
        all.extend(receipts);
        if !hands_on && flows.iter().any(|flow| !flow.is_guessed) {
            all.push(receipt(model, receiver, giver, outcome.clone()));
        }
        if outcome.verdict == Verdict::Leaks {
            let label = if receiver.is(Kind::Call) {
                "this caller never removes it"
            } else {
                "it is never removed here"
            };
            let heading = receiver.as_class().and_then(|class| class.name()).unwrap_or(receiver);
            outcome.evidence.get_or_insert((heading.location(), label));
        }
        worst = worst.filter(|it: &Outcome| it.verdict <= outcome.verdict).or(Some(outcome));
        if may_stop && worst.as_ref().is_some_and(|it| it.verdict == Verdict::Leaks) {
            break;
        }
    }
    worst.map(|outcome| Judgement { outcome, receipts: all })
}

fn starts_at<'t>(receiver: Node<'t>, flows: &[Flow<'t>]) -> Vec<Flow<'t>> {
    let starts = flows.iter().flat_map(|flow| match (receiver.as_class(), flow.shape.last()) {
        (Some(subclass), Some(&Step::Key(field))) => {
            let held = flow.through(Step::Key(field));
            field_reads(subclass, field).filter_map(|read| Some(held.as_ref()?.to(read))).collect()
        }
        _ => vec![flow.to(receiver)],
    });
    starts
        .map(|flow| Flow { is_known_by_child: flow.depth > 0, frames: Vec::new(), ..flow })
        .collect()
}

/// What each file that imports a holder of the path, or a function that removes it, does with that.
/// The second result stands for users that are out of sight.
fn judge_exports<'t>(
    model: &Model<'t>,
    exported: &[Flow<'t>],
    subject: &Subject<'_, 't>,
    trail: &Trail,
) -> (Vec<(Arc<str>, Outcome)>, Option<Outcome>) {
    let (mut importers, mut unused) = (Vec::new(), None);
    for flow in exported {
        let holder = flow.node;
        let held = holder
            .assigned_value()
            .filter(|it| holder.is_written() && it.is(Kind::Function))
            .unwrap_or(holder);
        let before = importers.len();
        let analyse = |Uses { project, file, nodes, .. }: Uses| {
            let starts = nodes.into_iter().map(|used| Flow {
                frames: Vec::new(),
                lent_to: None,
                ..flow.to(used)
            });
            let search =
                || search(&model.in_project(project), starts.collect(), subject, trail).0.outcome;
            file.settle(search, Outcome::is_cleaned)
        };
        let take = |path, outcome| {
            importers.push((path, outcome));
            true
        };
        // A method of a type whose `impl` stands apart from it may be called on any value.
        let is_method = holder.variable().is_some_and(|it| it.is_field());
        let is_complete = match is_method || subject.thoroughness == Thoroughness::Local {
            true => {
                !model.is_public(held)
                    && holder
                        .file()
                        .members(holder.text(), Need::Always)
                        .all(|it| it.variable().is_some())
            }
            false => trail
                .through(model, holder, || {
                    model.each_user(held, &trail.budget, trail.is_near(subject), analyse, take)
                })
                .unwrap_or(true),
        };
        match flow.removal {
            Some(removal)
                if !is_complete
                    || (importers.len() == before
                        && model.is_public(held)
                        && !model.catalog.data.never_called.has(holder.text())) =>
            {
                unused =
                    Some(Outcome::unknown(removal.at, "removed here, if other code calls this"))
            }
            None if !is_complete
                || (importers.len() == before
                    && model.is_public(held)
                    && !model.catalog.data.implicit_exports) =>
            {
                unused =
                    unused.or(Some(Outcome::unknown(holder, "other code can reach it from here")))
            }
            _ => {}
        }
    }
    (importers, unused)
}
