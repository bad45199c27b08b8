//! A value is assigned, or put into an object, and reaches the places that read it.

use super::{Event, Flow, Purpose, Removal, Stepper, diversions, subclasses};
use crate::catalog::{Role, TEMP_VARIABLES, WordList, has};
use crate::ir::{Access, Function, Kind, Need, Node, Variable};
use crate::semantic::{Sought, Source, Step, hooks};
use crate::source::Span;

impl<'t> Stepper<'_, 't> {
    /// Assigns the value to a target or a pattern.
    pub(super) fn bind(&mut self, target: Node<'t>, flow: Flow<'t>) {
        match target.kind() {
            Kind::Name | Kind::Member if target.variable().is_some() => {
                self.share(target, &flow);
                self.reach_reads(target, flow);
            }
            Kind::List | Kind::Object => {
                for (position, part) in target.parts().enumerate() {
                    self.destructure(part, position, &flow);
                }
            }
            // A call as a target is a place behind a lock or a pointer.
            Kind::Call => self.store(target, flow),
            _ => match target.as_access() {
                Some(access) => self.assign_member(access, flow),
                None => target.subpatterns().for_each(|part| self.bind(part, flow.clone())),
            },
        }
    }

    fn destructure(&mut self, part: Node<'t>, position: usize, flow: &Flow<'t>) {
        let (data, is_keyed) = (&self.model.catalog.data, part.is(Kind::Keyed));
        let step = if is_keyed { self.model.step_of(part) } else { Step::Position(position) };
        let named =
            |names: &WordList| flow.is_path() && names.iter().any(|name| Step::Key(name) == step);
        let inner = match flow.through(step) {
            _ if part.is(Kind::Spread) => flow.clone(),
            Some(inner) => inner,
            None if named(&data.remover_members) => flow.removed_by(Removal::at(part)),
            // `NamedTempFile::keep()` returns `(File, PathBuf)`: either item stands for the path.
            None if named(&data.path_members) || (flow.is_path() && !is_keyed) => flow.clone(),
            None => return,
        };
        self.bind(part.unkeyed(), inner);
    }

    /// `context.dir = …` replaces what the field held, as an assignment to a variable does.
    fn assign_member(&mut self, target: Access<'t>, flow: Flow<'t>) {
        let (before, step) = (self.events.len(), self.model.step_of(*target));
        self.store(target.object(), flow.inside(step));
        let declared = target.function().zip(target.object().variable());
        let is_outer = declared.is_some_and(|(function, object)| !declares(function, object));
        for event in &mut self.events[before..] {
            if let (Event::Next(next), Step::Key(_), true) = (event, step, is_outer)
                && next.node.function() != target.function()
            {
                next.shared_by = Some(*target);
            }
        }
    }

    pub(super) fn reach_reads(&mut self, holder: Node<'t>, mut flow: Flow<'t>) {
        let model = self.model;
        let Some(variable) = holder.variable().filter(|&it| is_worth_holding(holder, it, &flow))
        else {
            return;
        };
        flow.holders.push(holder);
        let is_outer = |function| variable.is_field() || !declares(function, variable);
        let is_replaceable =
            || holder.function().is_some_and(is_outer) || variable.writes().len() > 1;
        let own = model.reads_reached(holder).into_iter().chain(self.reads_by_name(holder));
        let own = own.map(|read| (read, diversions::replaced_before(model, holder, read)));
        let (inherited, uncovered) = subclasses::reads_of(model, holder);
        for (read, diverted_by) in own.chain(inherited.into_iter().map(|read| (read, uncovered))) {
            if diversions::is_emptied_before(model, read, holder, &flow) {
                continue;
            }
            let mut next = flow.to(read).perhaps(diverted_by);
            if holder.is_written() && read.function() != holder.function() && is_replaceable() {
                next.shared_by = Some(holder);
            }
            // A field or an outer variable can be read after the call that set it has returned.
            while next.frames.pop_if(|frame| !frame.function.covers(read)).is_some() {}
            self.next(next);
        }
    }

    /// Where the field's own class reads it as `getattr(self, "name", None)`.
    fn reads_by_name(&self, field: Node<'t>) -> Vec<Node<'t>> {
        let Some(class) = field.class().filter(|_| field.is(Kind::Member)) else {
            return Vec::new();
        };
        let names = field
            .file()
            .members(field.text(), Need::UntilSettled)
            .filter(|name| name.is(Kind::Text));
        let calls = names.filter_map(Node::passed_to).filter(|&call| {
            class.covers(call)
                && call.argument(0).is_some_and(|object| object.is(Kind::This))
                && has!(self.model.roles(call), Role::Attribute)
        });
        calls.map(Node::from).collect()
    }

    /// The value was put inside `object`, where the flow's shape says.
    pub(super) fn store(&mut self, object: Node<'t>, flow: Flow<'t>) {
        let model = self.model;
        if has!(model.roles_of(object), Role::Environment) {
            self.store_in_environment(object, flow);
        } else if matches!(object.kind(), Kind::Name | Kind::Member) && object.variable().is_some()
        {
            let is_literal = |node: Node| !node.is(Kind::Name);
            let is_own =
                model.origins(object).iter().all(|origin| origin.node().is_some_and(is_literal));
            if is_own || object.is(Kind::Member) {
                self.share(object, &flow);
            } else {
                self.store_in_imported(object, &flow);
            }
            self.reach_reads(object, flow);
        } else if let Some(access) = object.as_access() {
            self.store(access.object(), flow.inside(model.step_of(object)));
        } else if let Some(receiver) = object.as_call().and_then(|call| call.receiver()) {
            self.store(receiver, flow);
        } else {
            self.emit(Event::Escape(object));
        }
    }

    /// A list that another file exports is read there. Any other object is out of sight.
    fn store_in_imported(&mut self, object: Node<'t>, flow: &Flow<'t>) {
        let is_imported =
            self.model.origins(object).iter().all(|it| matches!(it.source, Source::Module(_)));
        let defined = if is_imported {
            self.model.defining_nodes(object, Sought::Anything)
        } else {
            Vec::new()
        };
        let holders: Vec<_> =
            defined.into_iter().filter_map(|value| Some(value.assigned_by()?.target())).collect();
        // A package does not remove what a test puts into its settings.
        if holders.is_empty() && !(is_imported && hooks::is_run_by_tests(self.model, object)) {
            self.emit(Event::Escape(object));
        }
        holders.into_iter().for_each(|holder| self.bind(holder, flow.clone()));
    }

    /// The value goes on to where the file reads a variable of its own back.
    fn store_in_environment(&mut self, environment: Node<'t>, mut flow: Flow<'t>) {
        let Some(step) = flow.shape.pop() else { return };
        let key = if let Step::Key(key) = step { Some(key) } else { None };
        self.emit(Event::Environment(key));
        let Some(key) = key.filter(|key| !TEMP_VARIABLES.contains(key)) else { return };
        flow.holders.extend(environment.parent());
        for name in environment.file().members(key, Need::UntilSettled) {
            let read = if name.is(Kind::Text) { name.parent() } else { Some(name) };
            let read = read.and_then(Node::as_access).filter(|read| {
                !read.is_written() && has!(self.model.roles_of(read.object()), Role::Environment)
            });
            self.next(read.map(|read| flow.to(read)));
        }
    }

    /// A field goes with its object, and a variable of the whole file with its module.
    fn share(&mut self, holder: Node<'t>, flow: &Flow<'t>) {
        let Some(variable) = holder.variable() else { return };
        match flow.instances.last().filter(|_| variable.is_field()) {
            Some((call, frames)) => {
                let held = Flow { frames: frames.clone(), ..flow.back_at(**call) }
                    .inside(Step::Key(holder.text()));
                match call.receiver().filter(|it| {
                    !call.constructs()
                        && self.model.catalog.data.constructor.is_some()
                        && it.variable().is_some()
                }) {
                    Some(receiver) => self.store(receiver, Flow { shared_by: None, ..held }),
                    None => self.next(Flow { shared_by: None, ..held }),
                }
            }
            None if variable.is_exported() || variable.scope() == Span::EVERYTHING => self
                .emit(Event::Shared { flow: flow.to(holder), is_public: self.is_public(holder) }),
            None => {}
        }
    }

    /// Whether other files can reach what a name or a field holds. A test class's fields are its
    /// own.
    fn is_public(&self, holder: Node<'t>) -> bool {
        let is_method = holder.is(Kind::Name)
            && holder.assigned_value().is_some_and(|it| it.is(Kind::Function));
        holder.variable().is_none_or(|variable| match variable.is_field() && !is_method {
            true => !hooks::is_in_test_class(self.model, holder),
            false => variable.is_exported(),
        })
    }
}

fn declares(function: Function, variable: Variable) -> bool {
    function.span().covers(variable.scope())
}

fn is_worth_holding(holder: Node, variable: Variable, flow: &Flow) -> bool {
    let keywords = &holder.file().keywords;
    match (flow.purpose, flow.shape.len()) {
        (Purpose::Creation | Purpose::Use, _) if holder.is(Kind::Keyed) => false,
        (Purpose::Creation, nesting) => {
            nesting == 0 || (nesting == 1 && keywords.creates_in(variable.scope()))
        }
        (Purpose::Use, _) => true,
        (Purpose::Any, _) => {
            flow.depth <= 0
                || flow.removal.is_some()
                || flow.is_known_by_child
                || (flow.lent_to.is_none() && !keywords.parents.is_empty())
        }
    }
}
