//! Follows a path to a verdict: who removes it, and who else can reach it.

use super::Analysis;
use super::flow::{BUDGET, Event, Flow, Queue, Removal};
use super::timing::Timing;
use super::trace::Step;
use crate::catalog::{Remover, Role, Slot, sounds_like_cleanup};
use crate::diagnostic::Verdict;
use crate::ir::{Kind, NodeId};
use std::cell::Cell;

#[derive(Debug, Clone, Copy)]
pub struct Outcome {
    pub verdict: Verdict,
    pub evidence: Option<(NodeId, &'static str)>,
}

impl Outcome {
    pub const LEAKS: Self = Self { verdict: Verdict::Leaks, evidence: None };

    pub fn new(verdict: Verdict, at: NodeId, label: &'static str) -> Self {
        Self { verdict, evidence: Some((at, label)) }
    }

    fn unknown(at: NodeId, label: &'static str) -> Self {
        Self::new(Verdict::Unknown, at, label)
    }

    /// Of the things that happen to one path, the first row of the table of verdicts wins.
    pub fn improve(&mut self, other: Self) {
        let rank = |outcome: &Self| {
            let row = [Verdict::Leaks, Verdict::Unknown, Verdict::LeaksOnFailure, Verdict::Cleaned]
                .iter()
                .position(|&row| row == outcome.verdict);
            (row, outcome.evidence.is_some())
        };
        if rank(&other) > rank(self) {
            *self = other;
        }
    }
}

/// What is judged: where the path came to exist, as seen from one function.
pub struct Subject<'a> {
    /// The mint, or the call that returned it.
    pub anchor: NodeId,
    pub creations: &'a [NodeId],
    /// The depth of the value that the API returns.
    pub own_depth: i32,
}

impl<'t> Analysis<'t> {
    pub(super) fn judge(&self, starts: Vec<Flow<'t>>, subject: &Subject) -> Outcome {
        let hopes = self.hopes.borrow().len();
        let outcome = self.judge_within(starts, subject, &mut Vec::new(), &Cell::new(BUDGET));
        if outcome.verdict == Verdict::Cleaned {
            self.hopes.borrow_mut().truncate(hopes);
        }
        outcome
    }

    fn judge_within(
        &self,
        starts: Vec<Flow<'t>>,
        subject: &Subject,
        returning: &mut Vec<NodeId>,
        budget: &Cell<usize>,
    ) -> Outcome {
        let (mut best, mut defeated) = (Outcome::LEAKS, None);
        let mut returned: Vec<(NodeId, Vec<Flow>)> = Vec::new();
        let mut queue = Queue::default();
        starts.into_iter().for_each(|start| queue.push(start));
        while let Some(flow) = queue.pop().filter(|_| best.verdict != Verdict::Cleaned) {
            if let Some(removal) = flow.removal.filter(|_| self.is_disposer(&flow)) {
                best.improve(Outcome::new(Verdict::Cleaned, removal.at, "removed here"));
            }
            for event in self.events(&flow) {
                let Some(left) = budget.get().checked_sub(1) else {
                    best.improve(Outcome { verdict: Verdict::Unknown, evidence: None });
                    return best;
                };
                budget.set(left);
                let timing = match event {
                    Event::Next(next) if next.sibling => continue,
                    Event::Next(next) => Timing::Follow(next),
                    Event::Return(function) => match self.returned_to_runner(function, &flow) {
                        Some(timing) => timing,
                        None => {
                            match returned.iter_mut().find(|(known, _)| *known == function) {
                                Some((_, flows)) => flows.push(flow.clone()),
                                None => returned.push((function, vec![flow.clone()])),
                            }
                            continue;
                        }
                    },
                    event => match flow.removal {
                        Some(removal) => self.on_remover(event, &flow, removal, subject),
                        None => self.on_path(event, &flow, subject),
                    },
                };
                match timing {
                    Timing::Settled(outcome) => best.improve(outcome),
                    Timing::Defeated(outcome) => defeated = Some(outcome),
                    Timing::Follow(next) => queue.push(next),
                    Timing::Never => {}
                }
            }
        }
        for (function, flows) in returned {
            if best.verdict != Verdict::Cleaned
                && !returning.contains(&function)
                && returning.len() < 16
            {
                returning.push(function);
                best.improve(self.worst_of_callers(function, &flows, subject, returning, budget));
                returning.pop();
            }
        }
        defeated
            .filter(|_| matches!(best.verdict, Verdict::Leaks | Verdict::Unknown))
            .unwrap_or(best)
    }

    /// Whether `using` is given an object whose `[Symbol.dispose]` method removes the path.
    fn is_disposer(&self, flow: &Flow<'t>) -> bool {
        let is_sure = flow.removal.is_some_and(|removal| !removal.doubtful && !removal.conditional);
        is_sure
            && self.catalog.data.disposers.iter().any(|method| flow.shape == [Step::Key(method)])
            && self.tree[flow.node]
                .parent
                .is_some_and(|parent| self.tree[parent].kind == Kind::Using)
    }

    /// Whether a callback only passes on a path from around it, as in `mockImplementation(() => dir)`.
    fn only_lends(&self, function: NodeId, subject: &Subject) -> bool {
        let tree = self.tree;
        let mut around = tree.climb(function).map(|(_, parent)| parent);
        let is_literal = |kind| {
            matches!(kind, Kind::Keyed | Kind::Object | Kind::Return | Kind::Block | Kind::Function)
        };
        let call = around
            .find(|&parent| !is_literal(tree[parent].kind))
            .filter(|&call| tree[call].kind == Kind::Call);
        call.is_some_and(|call| {
            !self.holds_subject(call, subject) && self.test_period(call).is_none()
        })
    }

    /// Whether the mint is the default of a parameter that this call gives a value to.
    fn skips_default(&self, call: NodeId, function: NodeId, mint: NodeId) -> bool {
        let tree = self.tree;
        let mut given = tree.rest(call).iter().filter(|&&argument| {
            !matches!(tree[argument].kind, Kind::Null | Kind::Spread)
                && *tree[argument].text != *"undefined"
        });
        given.any(|&argument| {
            self.parameter_for(function, argument, 0).is_some_and(|parameter| {
                tree[parameter].kind == Kind::Assign
                    && tree
                        .child(parameter, 1)
                        .is_some_and(|default| tree[default].span.covers(tree[mint].span))
            })
        })
    }

    fn worst_of_callers(
        &self,
        function: NodeId,
        flows: &[Flow<'t>],
        subject: &Subject,
        returning: &mut Vec<NodeId>,
        budget: &Cell<usize>,
    ) -> Outcome {
        let callers = self.callers(function);
        let outside = |&call: &NodeId| !self.tree[function].span.covers(self.tree[call].span);
        let calls: Vec<_> = callers.calls.iter().copied().filter(outside).collect();
        let exported = callers.escapes.is_some() || calls.is_empty();
        let handed_out = flows.iter().find(|flow| {
            flow.removal.map_or(flow.depth <= subject.own_depth, |removal| !removal.doubtful)
        });
        if exported
            && calls.is_empty()
            && flows.iter().all(Flow::is_path)
            && self.only_lends(function, subject)
        {
            return Outcome::LEAKS;
        }
        let out_of_sight = |flow: &Flow| {
            let at = self.tree[flow.node].parent.unwrap_or(flow.node);
            Outcome::unknown(at, "returned here, to callers that this file does not show")
        };
        if let Some(flow) = handed_out.filter(|_| exported) {
            return out_of_sight(flow);
        }
        let mut worst: Option<Outcome> = None;
        for call in
            calls.into_iter().filter(|&call| !self.skips_default(call, function, subject.anchor))
        {
            let starts = flows.iter().map(|flow| flow.to(call)).collect();
            let mut outcome =
                self.judge_within(starts, &Subject { anchor: call, ..*subject }, returning, budget);
            if outcome.verdict == Verdict::Leaks && outcome.evidence.is_none() {
                outcome.evidence = Some((call, "this caller never removes it"));
            }
            if worst.is_none_or(|worst| outcome.verdict < worst.verdict) {
                worst = Some(outcome);
            }
            if outcome.verdict == Verdict::Leaks {
                break;
            }
        }
        match worst {
            // Only a path inside it is returned. The callers here find their way back up, so others may too.
            Some(worst) if exported && worst.verdict != Verdict::Leaks => out_of_sight(&flows[0]),
            worst => worst.filter(|_| !exported).unwrap_or(Outcome::LEAKS),
        }
    }

    /// Something happens to a function that removes the path.
    fn on_remover(
        &self,
        event: Event<'t>,
        flow: &Flow<'t>,
        removal: Removal,
        subject: &Subject,
    ) -> Timing<'t> {
        match event {
            Event::Invoked(call) if flow.shape.is_empty() => {
                self.when_run(call, flow.clone(), subject)
            }
            Event::Call { call, argument: Some(_) } => self.when_handed_to(call, flow, subject),
            Event::Escape(_) if !removal.doubtful => Timing::Settled(Outcome::unknown(
                removal.at,
                "removed here, if other code calls this",
            )),
            _ => Timing::Never,
        }
    }

    /// Something happens to the path, or to a value that holds it.
    fn on_path(&self, event: Event<'t>, flow: &Flow<'t>, subject: &Subject) -> Timing<'t> {
        let is_own = flow.depth <= subject.own_depth;
        match event {
            Event::Call { call, argument } => {
                if let Some(timing) = self.removed_by(call, flow, subject) {
                    return timing;
                }
                if is_own {
                    self.given_to_call(call, argument, flow, subject)
                } else {
                    Timing::Never
                }
            }
            Event::Escape(at) if is_own => {
                Timing::Settled(Outcome::unknown(at, "other code can reach it from here"))
            }
            Event::Other(text) if is_own && self.has_rm_command(text) => {
                Timing::Settled(Outcome::unknown(text, "this command may remove it"))
            }
            _ => Timing::Never,
        }
    }

    fn remover(&self, function: NodeId, subject: &Subject) -> Option<&'t Remover> {
        let tree = self.tree;
        let receiver =
            tree.first(function).map(|object| tree[object].text.to_lowercase()).unwrap_or_default();
        // The service that minted the path is a file system, whatever it is called.
        let minted_it = || {
            let minter = tree.receiver(subject.anchor).and_then(|minter| tree[minter].binding);
            minter.is_some()
                && tree.first(function).and_then(|object| tree[object].binding) == minter
                && self.mint_at(subject.anchor).is_some()
        };
        self.roles_of(function).into_iter().find_map(|role| match role {
            Role::Remover(remover)
                if remover.receivers.is_empty()
                    || remover.receivers.iter().any(|name| receiver.ends_with(name))
                    || minted_it() =>
            {
                Some(remover)
            }
            _ => None,
        })
    }

    /// When a call removes the path, or hands it to a function that does.
    fn removed_by(&self, call: NodeId, flow: &Flow<'t>, subject: &Subject) -> Option<Timing<'t>> {
        let removal = |remover: &Remover| {
            let removal = Removal { asynchronous: remover.asynchronous, ..Removal::at(call) };
            Flow { removal: Some(removal), shape: Vec::new(), ..flow.clone() }
        };
        let is_removable = flow.shape.iter().all(|step| !matches!(step, Step::Key(_)));
        let direct = self.remover(self.callee(call)?, subject).filter(|remover| {
            self.argument(call, &remover.path).node() == Some(flow.node)
                && remover.arguments.is_none_or(|count| self.tree.rest(call).len() == count)
        });
        let timing = match direct {
            Some(remover) => (flow.depth <= 0 && is_removable)
                .then(|| self.when_run(call, removal(remover), subject)),
            None => {
                // `support.unlink` is no method of this path, and so it is unknown code.
                let takes_path = |remover: &&Remover| remover.path != Slot::Receiver;
                let others = self
                    .tree
                    .receiver(call)
                    .into_iter()
                    .chain(self.tree.rest(call).iter().copied().take(4));
                let (site, remover) =
                    others.filter(|&other| other != flow.node).find_map(|other| {
                        Some((other, self.remover(other, subject).filter(takes_path)?))
                    })?;
                (flow.depth <= 0 && is_removable).then(|| Timing::Follow(removal(remover).to(site)))
            }
        };
        let child = Outcome::new(Verdict::Leaks, call, "this removes only something inside it");
        Some(timing.unwrap_or(if flow.depth > 0 { Timing::Settled(child) } else { Timing::Never }))
    }

    fn given_to_call(
        &self,
        call: NodeId,
        argument: Option<NodeId>,
        flow: &Flow<'t>,
        subject: &Subject,
    ) -> Timing<'t> {
        let tree = self.tree;
        let (roles, name) = (self.roles(call), self.callee_name(call));
        let maybe = |label| Timing::Settled(Outcome::unknown(call, label));
        let is_known = |role: &&Role| {
            !matches!(
                role,
                Role::Remover(_)
                    | Role::Teardown { .. }
                    | Role::Runner { .. }
                    | Role::Partial { .. }
                    | Role::Insert
                    | Role::Appender
                    | Role::Test(_)
            )
        };
        let hands_to_cleanup = tree.rest(call).iter().take(3).any(|&other| {
            other != flow.node
                && matches!(tree[other].kind, Kind::Name | Kind::Member)
                && self.origins_of_kind(other, Kind::Text).is_empty()
                && sounds_like_cleanup(&tree[other].text)
        });
        let runs_arguments =
            roles.iter().any(|role| matches!(role, Role::Runner { .. } | Role::Partial { .. }));
        // `addCleanup(os.chdir, dir)` has a known effect.
        let runs_harmless = || {
            tree.child(call, 1).is_some_and(|function| {
                tree[function].kind == Kind::Member
                    && matches!(self.roles_of(function)[..], [Role::Harmless])
            })
        };
        let is_hook = roles.iter().any(|role| matches!(role, Role::Teardown { event: None, .. }));
        if roles.iter().any(is_known) || (is_hook && runs_harmless()) {
            Timing::Never
        } else if argument.is_some() && is_hook {
            maybe("handed to unknown code in a teardown here")
        } else if (sounds_like_cleanup(name) && (argument.is_some() || flow.is_path()))
            || (runs_arguments && hands_to_cleanup)
        {
            maybe("this may remove it, to judge by its name")
        } else if self.has_rm_command(call) {
            maybe("this command may remove it")
        } else if argument.is_none() && !runs_arguments {
            Timing::Never
        } else if (name.starts_with(char::is_uppercase) || name == "new")
            && tree[call]
                .parent
                .is_some_and(|parent| matches!(tree[parent].kind, Kind::Return | Kind::Yield))
        {
            // A constructor keeps what it is given.
            let key = argument
                .filter(|&argument| tree[argument].kind == Kind::Keyed)
                .map_or(&tree[flow.node].text, |keyed| &tree[keyed].text);
            Timing::Follow(flow.to(call).inside(Step::Key(key)))
        } else {
            let removal = Removal { doubtful: true, ..Removal::at(call) };
            self.when_run(
                call,
                Flow { removal: Some(removal), shape: Vec::new(), ..flow.clone() },
                subject,
            )
        }
    }

    fn has_rm_command(&self, node: NodeId) -> bool {
        let parts = self.tree[node]
            .children
            .iter()
            .take(8)
            .flat_map(|&part| [Some(part), self.tree.first(part)])
            .flatten();
        parts
            .filter(|&part| self.tree[part].kind == Kind::Text)
            .any(|text| self.tree[text].text.split_whitespace().any(|word| word == "rm"))
    }
}
