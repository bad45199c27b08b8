//! A value goes into a call, and comes out of a function.

use super::{Event, Flow, Frame, Purpose, Stepper, diversions};
use crate::catalog::{Role, Slot, has};
use crate::ir::{Call, Function, Kind, Node};
use crate::semantic::hooks::is_constructor;
use crate::semantic::{Sought, Source, Step};

impl<'t> Stepper<'_, 't> {
    pub(super) fn leave_function(&mut self, returned: Node<'t>, flow: &Flow<'t>) {
        let Some(function) = returned.function() else { return self.emit(Event::Escape(returned)) };
        let mut flow = flow.clone();
        if let Some(frame) = flow.frames.pop_if(|frame| frame.function == function) {
            return self.next((!frame.handed_over).then(|| flow.back_at(frame.site)));
        }
        let runner = function.parent().and_then(|call| {
            self.model.roles(call).iter().find_map(|role| match role {
                Role::Runner { each, .. } => Some((call, *each)),
                Role::Fallback => Some((call, false)),
                _ => None,
            })
        });
        let Some((call, each)) = runner else { return self.emit(Event::Return(function)) };
        self.next(flow.to(call));
        self.next(each.then(|| flow.to(call).inside(Step::Item)));
    }

    /// Without an `argument`, the value is the receiver.
    pub(super) fn enter_call(
        &mut self,
        call: Call<'t>,
        argument: Option<Node<'t>>,
        flow: &Flow<'t>,
    ) {
        let (model, before) = (self.model, self.events.len());
        let roles = model.roles(call);
        if argument.is_none() && flow.is_path() && has!(roles, Role::Edit) && changes_name(call) {
            return self.next(Flow { sibling: true, ..flow.to(call) });
        }
        let mut understood = false;
        for role in roles.iter() {
            understood |= self.apply(role, call, argument.is_some(), flow);
        }
        if let Some(argument) = argument {
            understood |= self.enter_callee(call, argument, flow);
            if !understood && flow.removal.is_none() {
                self.enter_earlier_argument(call, argument, flow, |site| model.functions(site));
            }
        }
        // `retry(rmSync, dir)` removes it, though all that `retry` shows is a parameter being
        // called.
        let is_remover = |other| has!(model.roles_of(other), Role::Remover(_));
        let is_done = if understood {
            !call.leading_arguments().any(is_remover)
        } else {
            self.events.len() > before
        };
        if !is_done {
            self.emit(Event::Call { call, argument });
        }
    }

    /// What a known API does with the value. Returns whether that is all, even if no event came of
    /// it.
    fn apply(&mut self, role: &Role, call: Call<'t>, is_argument: bool, flow: &Flow<'t>) -> bool {
        let model = self.model;
        let is = |slot: &Slot| model.argument(call, slot).is(flow.node);
        let result = || flow.to(call);
        match role {
            Role::Wrapper(slot)
            | Role::Converter(slot)
            | Role::Partial { of: slot, .. }
            | Role::Defeat { of: slot, .. }
            | Role::EnvironmentGet { default: Some(slot), .. }
                if is(slot) =>
            {
                self.next(result())
            }
            Role::Fallback => self.next(result()),
            Role::Joiner { .. } if flow.is_path() => self.next(self.joined_onto(*call, flow)),
            Role::Parent(slot) if is(slot) && flow.is_path() => self.next(result().deeper(-1)),
            Role::Sibling(slot) if is(slot) && flow.is_path() => {
                self.next(Flow { sibling: true, ..result() })
            }
            Role::Item if !is_argument => self.next(result().through(Step::Item)),
            Role::Pairs(slot) if is(slot) => {
                let item = result().through(Step::Item);
                self.next(item.map(|item| item.inside(Step::Position(1)).inside(Step::Item)))
            }
            Role::Zip { skip } if is_argument => {
                let column = Step::Position(skip + flow.node.position().saturating_sub(1));
                self.next(
                    result().through(Step::Item).map(|item| item.inside(column).inside(Step::Item)),
                )
            }
            Role::Insert if is_argument => return self.insert(call, Some(flow.clone())),
            Role::Extend if is_argument => return self.insert(call, flow.through(Step::Item)),
            Role::Runner { given: Some(slot), each } if is(slot) => {
                return self.enter_callbacks(call, flow, *each, |site| model.functions(site));
            }
            Role::Pipe if !is_argument => {
                let stages = call.arguments().filter_map(Node::as_call);
                for stage in stages.filter(|&stage| has!(model.roles(stage), Role::Runner { .. })) {
                    self.enter_callbacks(stage, flow, false, |site| model.functions(site));
                }
            }
            _ => {}
        }
        false
    }

    fn insert(&mut self, call: Call<'t>, item: Option<Flow<'t>>) -> bool {
        let Some((receiver, item)) = call.receiver().zip(item) else { return false };
        // Neither `this.add(…)` nor `let guard = EnvGuard::set(…)` adds to a collection.
        let name = receiver.text();
        let is_type = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        let is_module = || {
            self.model
                .origins(receiver)
                .iter()
                .any(|it| matches!(it.source, Source::Module(_)) && it.path.len() < 2)
                && !self
                    .model
                    .defining_nodes(receiver, Sought::Anything)
                    .iter()
                    .any(|it| !it.is(Kind::Class))
        };
        if receiver.is(Kind::This) || is_module() || (is_type && call.assigned_by().is_some()) {
            return false;
        }
        let skipped_by = diversions::branch_that_skips(self.model, call, &item);
        self.store(
            receiver,
            Flow { shared_by: None, ..item.perhaps(skipped_by).inside(Step::Item) },
        );
        true
    }

    /// Returns whether the callee can be read. For a class, it is the constructor.
    fn enter_callee(&mut self, call: Call<'t>, argument: Node<'t>, flow: &Flow<'t>) -> bool {
        let subclass =
            flow.subclass.filter(|_| call.receiver().is_some_and(|it| it.is(Kind::This)));
        if let Some(overriding) = subclass.and_then(|class| class.method(call.callee().text())) {
            return self.enter_functions(&[overriding], call, argument, flow);
        }
        let constructor = self.model.catalog.data.constructor.as_deref();
        let classes = self.model.origin_nodes(call.callee()).filter_map(Node::as_class);
        let mut functions = self.model.functions(call.callee());
        functions.extend(classes.filter_map(|class| class.method(constructor?)));
        self.enter_functions(&functions, call, argument, flow)
    }

    pub(super) fn enter_functions(
        &mut self,
        functions: &[Function<'t>],
        call: Call<'t>,
        argument: Node<'t>,
        flow: &Flow<'t>,
    ) -> bool {
        for &function in functions {
            let mut flow = flow.clone();
            let is_on_other = call.receiver().is_some_and(|receiver| !receiver.is(Kind::This));
            if function.class().is_some() && (is_on_other || is_constructor(self.model, function)) {
                flow.instances.push((call, flow.frames.clone()));
            }
            let frame = Frame { function, site: *call, handed_over: false };
            self.enter_function(frame, function.parameter_for(argument, 0), &flow);
        }
        !functions.is_empty()
    }

    /// The value is the receiver, and so each `this` in the method.
    pub(super) fn enter_methods(
        &mut self,
        methods: &[Function<'t>],
        call: Call<'t>,
        flow: &Flow<'t>,
    ) -> bool {
        let this = &self.model.catalog.data.this;
        for &function in
            methods.iter().filter(|&&it| flow.frames.iter().all(|frame| frame.function != it))
        {
            let mut inner = flow.clone();
            inner.frames.push(Frame { function, site: *call, handed_over: false });
            let uses =
                function.search(this).filter(|node| node.is(Kind::This) && node.source() == this);
            uses.for_each(|used| self.next(inner.to(used)));
        }
        !methods.is_empty()
    }

    /// A class without a constructor keeps its keyword arguments as fields.
    pub(super) fn enter_record(
        &mut self,
        call: Call<'t>,
        argument: Node<'t>,
        flow: &Flow<'t>,
        sought: Sought,
    ) -> bool {
        let is_record = argument.is(Kind::Keyed)
            && self.model.defining_nodes(call.callee(), sought).iter().any(|it| it.is(Kind::Class));
        self.next(is_record.then(|| flow.to(call).inside(Step::Key(argument.text()))));
        is_record
    }

    /// `addCleanup(remove, path)` calls an earlier argument with the later ones.
    pub(super) fn enter_earlier_argument(
        &mut self,
        call: Call<'t>,
        argument: Node<'t>,
        flow: &Flow<'t>,
        functions: impl Fn(Node<'t>) -> Vec<Function<'t>>,
    ) -> bool {
        let mut entered = false;
        for (index, site) in call.leading_arguments().take_while(|&it| it != argument).enumerate() {
            for function in functions(site) {
                let frame = Frame { function, site, handed_over: true };
                self.enter_function(frame, function.parameter_for(argument, index + 1), flow);
                entered = true;
            }
        }
        entered
    }

    fn enter_function(&mut self, frame: Frame<'t>, parameter: Option<Node<'t>>, flow: &Flow<'t>) {
        let is_recursive = flow.frames.iter().any(|outer| outer.function == frame.function);
        let Some(parameter) =
            parameter.filter(|_| !is_recursive && is_worth_entering(frame.function, flow))
        else {
            return;
        };
        let mut inner = flow.clone();
        inner.frames.push(frame);
        self.bind(
            parameter,
            if parameter.is(Kind::Spread) { inner.inside(Step::Item) } else { inner },
        );
    }

    /// Gives the value, or each of its items, to a call's callbacks. Returns whether all can be
    /// read.
    pub(super) fn enter_callbacks(
        &mut self,
        call: Call<'t>,
        flow: &Flow<'t>,
        each: bool,
        functions: impl Fn(Node<'t>) -> Vec<Function<'t>>,
    ) -> bool {
        let model = self.model;
        let given = flow.through(Step::Item).filter(|_| each).unwrap_or_else(|| flow.clone());
        let mut all_read = true;
        for site in call.arguments().filter(|&argument| argument != flow.node) {
            let functions = functions(site);
            let keeps = has!(
                model.roles_of(site),
                Role::Converter(_) | Role::Wrapper(_) | Role::Defeat { .. }
            );
            self.next(keeps.then(|| flow.to(call)));
            all_read &= !functions.is_empty() || site.is(Kind::Object);
            for function in functions {
                match function.parameters().next() {
                    Some(parameter) if *function == site => self.bind(parameter, given.clone()),
                    parameter => self.enter_function(
                        Frame { function, site, handed_over: true },
                        parameter,
                        &given,
                    ),
                }
            }
        }
        self.next(has!(model.roles(call), Role::Teardown { .. }).then(|| flow.to(call)));
        all_read
    }
}

fn is_worth_entering(function: Function, flow: &Flow) -> bool {
    let keywords = &function.file().keywords;
    match flow.purpose {
        Purpose::Use => true,
        Purpose::Creation => keywords.creates_in(function.span()),
        // What is done to something inside the path removes nothing, short of taking its parent.
        Purpose::Any => {
            flow.depth <= 0
                || flow.is_known_by_child
                || (flow.depth == 1 && flow.lent_to.is_none() && !keywords.parents.is_empty())
        }
    }
}

/// Whether `path.replace(…)` changes more than its slashes.
fn changes_name(call: Call) -> bool {
    let is_name = |text: &str| text.contains(char::is_alphanumeric);
    match call.arguments().map(Node::string).collect::<Vec<_>>()[..] {
        [] => false,
        [old, new] => new.is_none_or(is_name) || old.is_some_and(is_name),
        _ => true,
    }
}
