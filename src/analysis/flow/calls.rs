//! A value goes into a call, and comes out of a function.

use super::{Event, Flow, Frame, Purpose};
use crate::analysis::Analysis;
use crate::analysis::trace::Step;
use crate::catalog::{Role, Slot, sounds_like_conversion};
use crate::ir::{Kind, NodeId, Question};

impl<'t> Analysis<'t> {
    pub(super) fn out_of_function(
        &self,
        returned: NodeId,
        flow: &Flow<'t>,
        events: &mut Vec<Event<'t>>,
    ) {
        let Some(function) = self.tree[returned].function else {
            return events.push(Event::Escape(returned));
        };
        if let Some((frame, outer)) =
            flow.frames.split_last().filter(|(frame, _)| frame.function == function)
        {
            return events.extend(
                (!frame.handed_over)
                    .then(|| Event::Next(Flow { frames: outer.to_vec(), ..flow.to(frame.site) })),
            );
        }
        let runner = self.tree[function].parent.and_then(|call| {
            self.roles(call).into_iter().find_map(|role| match role {
                Role::Runner { each, .. } => Some((call, *each)),
                Role::Fallback => Some((call, false)),
                _ => None,
            })
        });
        match runner {
            Some((call, each)) => {
                events.push(Event::Next(flow.to(call)));
                events.extend(each.then(|| Event::Next(flow.to(call).inside(Step::Item))));
            }
            None => events.push(Event::Return(function)),
        }
    }

    pub(super) fn enter_call(
        &self,
        call: NodeId,
        argument: Option<NodeId>,
        flow: &Flow<'t>,
        events: &mut Vec<Event<'t>>,
    ) {
        let tree = self.tree;
        let is = |slot: &Slot| self.argument(call, slot).node() == Some(flow.node);
        let (before, up) = (events.len(), flow.to(call));
        let mut understood = false;
        let roles = self.roles(call);
        let edits = argument.is_none()
            && flow.is_path()
            && roles.iter().any(|role| matches!(role, Role::Edit));
        if edits && self.changes_name(call) {
            return events.push(Event::Next(Flow { sibling: true, ..up }));
        }
        for role in roles {
            match role {
                Role::Wrapper(slot) | Role::Converter(slot) | Role::Partial { of: slot, .. }
                    if is(slot) =>
                {
                    events.push(Event::Next(up.clone()))
                }
                Role::Fallback => events.push(Event::Next(up.clone())),
                Role::EnvironmentGet { default: Some(slot), .. } if is(slot) => {
                    events.push(Event::Next(up.clone()))
                }
                Role::Defeat { of, .. } if is(of) => events.push(Event::Next(up.clone())),
                Role::Joiner { .. } if flow.is_path() => {
                    events.extend(self.joined_onto(call, flow).map(Event::Next))
                }
                Role::Parent(slot) if is(slot) && flow.is_path() => {
                    events.push(Event::Next(Flow { depth: flow.depth - 1, ..up.clone() }))
                }
                Role::Sibling(slot) if is(slot) && flow.is_path() => {
                    events.push(Event::Next(Flow { sibling: true, ..up.clone() }))
                }
                Role::Item if argument.is_none() => {
                    events.extend(up.through(Step::Item).map(Event::Next))
                }
                Role::Pairs(slot) if is(slot) => events
                    .extend(up.through(Step::Item).map(|item| {
                        Event::Next(item.inside(Step::Position(1)).inside(Step::Item))
                    })),
                Role::Insert | Role::Extend
                    if argument.is_some()
                        && !self.is_own_method(call)
                        && !self.is_constructor(call) =>
                {
                    let item = if matches!(role, Role::Extend) {
                        flow.through(Step::Item)
                    } else {
                        Some(flow.clone())
                    };
                    if let (Some(receiver), Some(item)) = (tree.receiver(call), item) {
                        let item = item.perhaps(self.branch_that_skips(call, flow));
                        self.store(
                            receiver,
                            Flow { shared_by: None, ..item.inside(Step::Item) },
                            events,
                        );
                        understood = true;
                    }
                }
                Role::Runner { given: Some(slot), each } if is(slot) => {
                    understood |= self.enter_callbacks(call, flow, *each, events)
                }
                Role::Pipe if argument.is_none() => {
                    let runs = |stage: &&NodeId| {
                        self.roles(**stage).iter().any(|role| matches!(role, Role::Runner { .. }))
                    };
                    tree.rest(call)
                        .iter()
                        .filter(runs)
                        .for_each(|&stage| _ = self.enter_callbacks(stage, flow, false, events));
                }
                _ => {}
            }
        }
        if let Some(argument) = argument {
            for function in self.functions_called_by(call) {
                self.enter_function(
                    Frame { function, site: call, handed_over: false },
                    self.parameter_for(function, argument, 0),
                    flow,
                    events,
                );
                understood = true;
            }
            // `addCleanup(remove, path)` calls an earlier argument with the later ones.
            let earlier =
                tree.rest(call).iter().take_while(|&&other| other != argument).enumerate().take(3);
            for (index, &site) in earlier.filter(|_| !understood && flow.removal.is_none()) {
                for function in self.origins_of_kind(site, Kind::Function) {
                    self.enter_function(
                        Frame { function, site, handed_over: true },
                        self.parameter_for(function, argument, index + 1),
                        flow,
                        events,
                    );
                }
            }
        }
        // `retry(rmSync, dir)` removes it, though the file's own `retry` shows only a parameter being called.
        let is_remover = |&other: &NodeId| {
            self.roles_of(other).iter().any(|role| matches!(role, Role::Remover(_)))
        };
        let comes_with_remover = understood && tree.rest(call).iter().take(4).any(is_remover);
        if !comes_with_remover && (understood || events.len() > before) {
            return;
        }
        let converts = flow.is_path()
            && tree.rest(call) == [flow.node]
            && sounds_like_conversion(self.callee_name(call));
        events.push(if converts { Event::Next(up) } else { Event::Call { call, argument } });
    }

    /// `let guard = EnvGuard::set(…)` makes a value, and adds to no collection.
    fn is_constructor(&self, call: NodeId) -> bool {
        let is_type =
            |name: &str| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        self.tree.receiver(call).is_some_and(|receiver| is_type(&self.tree[receiver].text))
            && self.tree[call].parent.is_some_and(|parent| self.tree[parent].kind == Kind::Assign)
    }

    fn is_own_method(&self, call: NodeId) -> bool {
        self.tree.receiver(call).is_some_and(|receiver| self.tree[receiver].kind == Kind::This)
    }

    /// The file's own functions that a call runs; for a class, its constructor.
    fn functions_called_by(&self, call: NodeId) -> Vec<NodeId> {
        let Some(callee) = self.tree.first(call) else { return Vec::new() };
        let constructors =
            self.origins_of_kind(callee, Kind::Class).into_iter().filter_map(|class| {
                let name = self.catalog.data.constructor.as_deref()?;
                self.ask(Question::Mentions(name, self.tree[class].span));
                self.tree.descend(class).find(|&member| {
                    self.tree[member].kind == Kind::Function && *self.tree[member].text == *name
                })
            });
        self.origins_of_kind(callee, Kind::Function).into_iter().chain(constructors).collect()
    }

    fn enter_function(
        &self,
        frame: Frame,
        parameter: Option<NodeId>,
        flow: &Flow<'t>,
        events: &mut Vec<Event<'t>>,
    ) {
        let Some(parameter) =
            parameter.filter(|_| !flow.frames.iter().any(|outer| outer.function == frame.function))
        else {
            return;
        };
        let is_promising = match flow.purpose {
            Purpose::Creation => self.settings.landmarks.creates_in(self.tree[frame.function].span),
            // What is done to something inside the path removes nothing.
            Purpose::Any => {
                flow.depth <= 1 && (flow.depth <= 0 || !self.settings.landmarks.parents.is_empty())
            }
        };
        if !is_promising {
            return;
        }
        let mut inner = flow.clone();
        inner.frames.push(frame);
        let is_rest = self.tree[parameter].kind == Kind::Spread;
        self.bind(parameter, if is_rest { inner.inside(Step::Item) } else { inner }, events);
    }

    /// Gives the value, or each of its items, to a call's callbacks. Returns whether they are all the file's own.
    fn enter_callbacks(
        &self,
        call: NodeId,
        flow: &Flow<'t>,
        each: bool,
        events: &mut Vec<Event<'t>>,
    ) -> bool {
        let given = flow.through(Step::Item).filter(|_| each).unwrap_or_else(|| flow.clone());
        let mut all_own = true;
        for &site in self.tree.rest(call).iter().filter(|&&argument| argument != flow.node) {
            let functions = self.origins_of_kind(site, Kind::Function);
            let keeps = self.roles_of(site).iter().any(|role| {
                matches!(role, Role::Converter(_) | Role::Wrapper(_) | Role::Defeat { .. })
            });
            events.extend(keeps.then(|| Event::Next(flow.to(call))));
            all_own &= !functions.is_empty() || self.tree[site].kind == Kind::Object;
            for function in functions {
                let parameter = self.tree.first(function).and_then(|list| self.tree.first(list));
                match parameter {
                    Some(parameter) if function == site => {
                        self.bind(parameter, given.clone(), events)
                    }
                    _ => self.enter_function(
                        Frame { function, site, handed_over: true },
                        parameter,
                        &given,
                        events,
                    ),
                }
            }
        }
        if self.roles(call).iter().any(|role| matches!(role, Role::Teardown { .. })) {
            events.push(Event::Next(flow.to(call)));
        }
        all_own
    }
}
