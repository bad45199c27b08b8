//! When a removal runs: always, only if nothing fails, perhaps, or never.

use super::Analysis;
use super::cleanup::{Outcome, Subject};
use super::flow::{Flow, Removal};
use crate::catalog::{Period, Role};
use crate::diagnostic::Verdict;
use crate::ir::{Kind, NodeId, Question};
use crate::source::Span;

pub enum Timing<'t> {
    Settled(Outcome),
    /// The path's owner is never dropped, which settles what would otherwise be unknown.
    Defeated(Outcome),
    /// It depends on what becomes of this value.
    Follow(Flow<'t>),
    Never,
}

fn settle<'t>(removal: Removal, always: bool) -> Timing<'t> {
    Timing::Settled(match (removal.doubtful, removal.conditional, always) {
        (true, _, true) => {
            Outcome::new(Verdict::Unknown, removal.at, "handed to unknown code in a teardown here")
        }
        (true, _, false) => return Timing::Never,
        (_, true, _) => {
            Outcome::new(Verdict::Unknown, removal.at, "removed here, but only under a condition")
        }
        (.., true) => Outcome::new(Verdict::Cleaned, removal.at, "removed here"),
        (.., false) => Outcome::new(
            Verdict::LeaksOnFailure,
            removal.at,
            "removed here, but a failure above skips it",
        ),
    })
}

fn in_vain<'t>(removal: Removal, why: &'static str) -> Timing<'t> {
    if removal.doubtful {
        Timing::Never
    } else {
        Timing::Settled(Outcome::new(Verdict::Leaks, removal.at, why))
    }
}

impl<'t> Analysis<'t> {
    pub(super) fn holds_subject(&self, node: NodeId, subject: &Subject) -> bool {
        let span = self.tree[node].span;
        [subject.anchor]
            .iter()
            .chain(subject.creations.iter().take(256))
            .any(|&inner| span.covers(self.tree[inner].span))
    }

    /// The removal that `flow` carries is run by the call `at`.
    pub(super) fn when_run(
        &self,
        mut at: NodeId,
        mut flow: Flow<'t>,
        subject: &Subject,
    ) -> Timing<'t> {
        let tree = self.tree;
        let Some(mut removal) = flow.removal else { return Timing::Never };
        if !removal.doubtful
            && flow.frames.is_empty()
            && at == removal.at
            && self.sees_only_last_round(at, &flow)
        {
            return Timing::Settled(Outcome::new(
                Verdict::Unknown,
                at,
                "this removes only the loop's last one",
            ));
        }
        let mut always = false;
        loop {
            removal.conditional |= self.is_conditional(at, &flow, subject);
            flow.removal = Some(removal);
            for (child, parent) in
                tree.climb(at).take_while(|&(_, parent)| tree[parent].kind != Kind::Function)
            {
                always |=
                    tree[parent].kind == Kind::Finally && !self.holds_subject(parent, subject);
                // `Effect.ensuring(remove(…))` takes the removal itself, not a function.
                if tree.first(parent) != Some(child)
                    && let Some(timing) = self.in_hook(parent, &flow, subject)
                {
                    return timing;
                }
            }
            let function = tree[at].function;
            if self.is_beforehand(at, subject) {
                return in_vain(removal, "this removal comes before it is made");
            }
            match flow.frames.pop_if(|frame| Some(frame.function) == function) {
                Some(frame) if frame.handed_over && !always => {
                    return Timing::Follow(flow.to(frame.site));
                }
                Some(frame) => at = frame.site,
                None => break,
            }
        }
        let Some(function) = tree[at].function else { return settle(removal, always) };
        let by_name = self.catalog.rows(&tree[function].text).map(|row| &row.role).next();
        match by_name {
            _ if self.is_after_fixture_yield(at, function)
                || self.is_after_fixture_use(at, function) =>
            {
                settle(removal, true)
            }
            _ if self.holds_subject(function, subject) => settle(removal, always),
            Some(Role::TeardownMethod(_)) if self.is_never_dropped(&flow) => match removal.doubtful
            {
                true => Timing::Never,
                false => Timing::Defeated(Outcome::new(
                    Verdict::Leaks,
                    removal.at,
                    "this never runs for a value that is forgotten, or kept in a static",
                )),
            },
            Some(Role::TeardownMethod(per)) => self.in_teardown(function, *per, &flow, removal),
            Some(Role::Setup(_)) => {
                in_vain(removal, "this runs before a test, so the last one stays")
            }
            _ if always || self.is_test_function(function) => settle(removal, always),
            _ if self
                .decorator_roles(function)
                .iter()
                .any(|role| matches!(role, Role::Teardown { .. })) =>
            {
                settle(removal, true)
            }
            _ => Timing::Follow(flow.to(function)),
        }
    }

    /// The function that removes the path is an argument of `call`.
    pub(super) fn when_handed_to(
        &self,
        call: NodeId,
        flow: &Flow<'t>,
        subject: &Subject,
    ) -> Timing<'t> {
        let Some(removal) = flow.removal else { return Timing::Never };
        if let Some(timing) = self.in_hook(call, flow, subject) {
            return timing;
        }
        let roles = self.roles(call);
        if roles.iter().any(|role| matches!(role, Role::Runner { .. })) {
            self.when_run(call, flow.clone(), subject)
        } else if roles.iter().any(|role| matches!(role, Role::Setup(_))) {
            in_vain(removal, "this runs before a test, so the last one stays")
        } else if self.test_period(call).is_some() || call == subject.anchor {
            settle(removal, false)
        } else if removal.doubtful
            || roles.iter().any(|role| matches!(role, Role::Harmless)) && !flow.shape.is_empty()
        {
            Timing::Never
        } else {
            Timing::Settled(Outcome::new(
                Verdict::Unknown,
                removal.at,
                "removed here, if other code calls this",
            ))
        }
    }

    /// A test runner ignores what a callback returns, except that a function returned from a setup hook is a teardown.
    pub(super) fn returned_to_runner(
        &self,
        function: NodeId,
        flow: &Flow<'t>,
    ) -> Option<Timing<'t>> {
        let call = self.tree[function].parent.filter(|&call| self.tree[call].kind == Kind::Call)?;
        let roles = self.roles(call);
        let is_setup = roles.iter().any(|role| matches!(role, Role::Setup(_)));
        match flow.removal {
            Some(removal) if is_setup && flow.shape.is_empty() => Some(settle(removal, true)),
            _ => (is_setup
                || self.test_period(call).is_some()
                || roles.iter().any(|role| matches!(role, Role::Teardown { .. })))
            .then_some(Timing::Never),
        }
    }

    /// What comes of the removal if `call` registers it to always run.
    fn in_hook(&self, call: NodeId, flow: &Flow<'t>, subject: &Subject) -> Option<Timing<'t>> {
        let mut removal = flow.removal?;
        let event = self
            .tree
            .child(call, 1)
            .filter(|&first| self.tree[first].kind == Kind::Text)
            .map(|first| &*self.tree[first].text);
        let (per, not_with) = self.roles(call).into_iter().find_map(|role| match role {
            Role::Teardown { per, event: wanted, not_with }
                if wanted.is_none() || wanted.as_deref() == event =>
            {
                Some((*per, not_with))
            }
            _ => None,
        })?;
        if per == Period::Exit && (removal.asynchronous || self.comes_after_await(removal.at)) {
            return Some(in_vain(
                removal,
                "the process ends before this asynchronous removal can run",
            ));
        }
        if let Some(runner) = not_with {
            self.ask(Question::Mentions(runner, Span::EVERYTHING));
            if !self.spelled(runner).is_empty() {
                return Some(in_vain(removal, "this test runner never fires exit handlers"));
            }
        }
        removal.conditional |= self.is_conditional(call, flow, subject);
        Some(self.in_teardown(call, per, flow, removal))
    }

    /// A teardown sees only what its variable holds by then.
    fn in_teardown(
        &self,
        hook: NodeId,
        per: Period,
        flow: &Flow<'t>,
        removal: Removal,
    ) -> Timing<'t> {
        let tree = self.tree;
        let Some(write) = flow.shared_by else { return settle(removal, true) };
        let (of_hook, of_write) = (self.suite_around(hook), self.suite_around(write));
        let nested = |outer: NodeId, inner: NodeId| tree[outer].span.covers(tree[inner].span);
        if of_hook
            .zip(of_write)
            .is_some_and(|(one, other)| !nested(one, other) && !nested(other, one))
        {
            in_vain(removal, "this hook belongs to another suite")
        } else if per != Period::Test && self.is_assigned_for_each_test(write) {
            in_vain(removal, "this runs once, and removes only the last test's")
        } else if self.is_overwritten(write) && !removal.doubtful {
            in_vain(removal, "the variable is assigned again before this runs")
        } else {
            // The hook of an inner suite misses the tests beside that suite.
            let is_narrower = of_hook.is_some_and(|suite| !nested(suite, write))
                && tree[write]
                    .function
                    .is_some_and(|function| self.is_setup_of_each_test(function));
            settle(Removal { conditional: removal.conditional || is_narrower, ..removal }, true)
        }
    }

    pub(super) fn is_setup_of_each_test(&self, function: NodeId) -> bool {
        self.hook_roles(function).any(|role| matches!(role, Role::Setup(Period::Test)))
    }

    /// What a function is to a runner, by its own name or by the call that it is given to.
    fn hook_roles(&self, function: NodeId) -> impl Iterator<Item = &'t Role> {
        let by_name = self.catalog.rows(&self.tree[function].text).map(|row| &row.role);
        by_name.chain(self.tree[function].parent.map(|call| self.roles(call)).unwrap_or_default())
    }

    /// The `finally`, after-hook or teardown method that a node is written in.
    pub(super) fn teardown_around(&self, node: NodeId) -> Option<NodeId> {
        let tree = self.tree;
        let mut around = tree.climb(node).map(|(_, parent)| parent);
        around.find(|&parent| matches!(tree[parent].kind, Kind::Finally | Kind::Function)).filter(
            |&around| {
                tree[around].kind == Kind::Finally
                    || self
                        .hook_roles(around)
                        .any(|role| matches!(role, Role::Teardown { .. } | Role::TeardownMethod(_)))
            },
        )
    }

    fn comes_after_await(&self, node: NodeId) -> bool {
        let tree = self.tree;
        tree[node].function.filter(|&function| tree[function].is_async).is_some_and(|function| {
            self.ask(Question::Mentions("await", tree[function].span));
            tree.descend(function).any(|inner| {
                tree[inner].kind == Kind::Await && tree[inner].span.end <= tree[node].span.start
            })
        })
    }

    fn is_beforehand(&self, removal: NodeId, subject: &Subject) -> bool {
        let tree = self.tree;
        let (function, at) = (tree[removal].function, tree[removal].span);
        let is_local = |&&made: &&NodeId| {
            function.is_none_or(|function| tree[function].span.covers(tree[made].span))
        };
        let mut made: Vec<_> = subject.creations.iter().take(256).filter(is_local).collect();
        if made.is_empty() && function.is_some_and(|function| self.only_prepares(function, subject))
        {
            return true;
        }
        if made.is_empty() {
            made.extend(Some(&subject.anchor).filter(is_local));
        }
        let is_hoisted =
            |made: NodeId| subject.creations.is_empty() && tree[made].function != function;
        !made.is_empty()
            && made.iter().all(|&&made| at.end <= tree[made].span.start && !is_hoisted(made))
    }

    /// Whether a function names the path, and each of its callers goes on to create it.
    fn only_prepares(&self, function: NodeId, subject: &Subject) -> bool {
        let tree = self.tree;
        let creates_after = |&call: &NodeId| {
            let follows = |&made: &NodeId| {
                tree[made].function == tree[call].function
                    && tree[call].span.end <= tree[made].span.start
            };
            subject.creations.iter().take(256).any(follows)
        };
        !subject.creations.is_empty() && tree[subject.anchor].function == Some(function) && {
            let callers = self.callers(function);
            callers.escapes.is_none()
                && !callers.calls.is_empty()
                && callers.calls.iter().all(creates_after)
        }
    }

    fn decorator_roles(&self, function: NodeId) -> Vec<&'t Role> {
        let decorators = self.tree[function].children.iter().skip(2);
        decorators
            .flat_map(|&decorator| self.roles_of(self.callee(decorator).unwrap_or(decorator)))
            .collect()
    }

    fn is_after_fixture_yield(&self, node: NodeId, function: NodeId) -> bool {
        let tree = self.tree;
        self.decorator_roles(function).iter().any(|role| matches!(role, Role::Fixture)) && {
            self.ask(Question::Mentions("yield", tree[function].span));
            tree.descend(function).any(|inner| {
                tree[inner].kind == Kind::Yield && tree[inner].span.end <= tree[node].span.start
            })
        }
    }

    /// In `test.extend({ dir: async ({}, use) => … })`, calling `use` is the fixture's `yield`.
    fn is_after_fixture_use(&self, node: NodeId, function: NodeId) -> bool {
        let tree = self.tree;
        let mut around = tree.climb(function).map(|(_, parent)| parent);
        let call = around
            .find(|&parent| !matches!(tree[parent].kind, Kind::Keyed | Kind::List | Kind::Object));
        let is_fixture = call
            .is_some_and(|call| self.roles(call).iter().any(|role| matches!(role, Role::Fixture)));
        let hand_over = tree
            .first(function)
            .and_then(|parameters| tree.child(parameters, 1))
            .filter(|_| is_fixture);
        hand_over.is_some_and(|hand_over| {
            let mut calls =
                self.all_reads(hand_over).iter().filter_map(|&read| tree.leads(read, Kind::Call));
            calls.any(|call| tree[call].span.end <= tree[node].span.start)
        })
    }

    /// A test that its runner finds by its name or an attribute.
    pub(super) fn is_test_function(&self, function: NodeId) -> bool {
        self.catalog
            .data
            .test_prefix
            .as_ref()
            .is_some_and(|prefix| self.tree[function].text.starts_with(prefix))
            || self.decorator_roles(function).iter().any(|role| matches!(role, Role::Test(_)))
    }

    /// Whether a call runs a test or a suite, as `it(…)` and `describe.each(…)(…)` do.
    pub(super) fn test_period(&self, call: NodeId) -> Option<Period> {
        let tree = self.tree;
        let callee = tree.first(call).filter(|_| tree[call].kind == Kind::Call)?;
        let mut links = std::iter::successors(Some(callee), |&link| {
            tree.first(link).filter(|_| matches!(tree[link].kind, Kind::Member | Kind::Call))
        });
        links.find_map(|link| {
            let written = self.catalog.rows(&tree[link].text).map(|row| &row.role);
            written.chain(self.roles_of(link)).find_map(|role| match role {
                Role::Test(period) => Some(Some(*period)),
                Role::Setup(_) | Role::Teardown { .. } => Some(None),
                _ => None,
            })
        })?
    }

    fn suite_around(&self, node: NodeId) -> Option<NodeId> {
        let mut functions = std::iter::successors(self.tree[node].function, |&function| {
            self.tree[function].function
        });
        functions.find(|&function| {
            self.tree[function]
                .parent
                .is_some_and(|call| self.test_period(call) == Some(Period::Suite))
        })
    }

    /// Whether a field is set by a test class, or through the `this` that a runner gives to its callbacks.
    pub(super) fn is_in_test_class(&self, field: NodeId) -> bool {
        let tree = self.tree;
        tree.climb(field).map(|(_, parent)| parent).any(|around| match tree[around].kind {
            Kind::Class => {
                tree[around].text.contains("Test") && self.catalog.data.test_prefix.is_some()
            }
            Kind::Function => {
                self.is_test_function(around)
                    || self
                        .catalog
                        .rows(&tree[around].text)
                        .any(|row| matches!(row.role, Role::Setup(_)))
            }
            Kind::Call => {
                !tree.climb(field).any(|(_, inner)| tree[inner].kind == Kind::Class)
                    && self
                        .roles(around)
                        .iter()
                        .any(|role| matches!(role, Role::Setup(_) | Role::Test(_)))
            }
            _ => false,
        })
    }
}
