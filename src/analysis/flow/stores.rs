//! A value is assigned, or put into an object, and reaches the places that read it.

use super::{Event, Flow, Purpose, Removal};
use crate::analysis::Analysis;
use crate::analysis::trace::Step;
use crate::catalog::Role;
use crate::ir::{Kind, NodeId, Question};

impl<'t> Analysis<'t> {
    /// Assigns the value to a target or a pattern.
    pub(super) fn bind(&self, target: NodeId, flow: Flow<'t>, events: &mut Vec<Event<'t>>) {
        let tree = self.tree;
        let parts = &tree[target].children;
        match tree[target].kind {
            Kind::Name | Kind::Member if tree[target].binding.is_some() => {
                events.extend(self.outlives_file(target).then_some(Event::Escape(target)));
                self.reach_reads(target, flow, events);
            }
            Kind::Member | Kind::Index => {
                let (before, step) = (events.len(), self.step_of(target));
                self.store(parts[0], flow.inside(step), events);
                // `context.dir = …` replaces what the field held, as an assignment to a variable does.
                for event in &mut events[before..] {
                    if let (Event::Next(next), Step::Key(_)) = (event, step)
                        && tree[next.node].function != tree[target].function
                        && !self.holds_declaration(tree[target].function, parts[0])
                    {
                        next.shared_by = Some(target);
                    }
                }
            }
            Kind::Assign | Kind::Spread | Kind::Patterns => {
                parts
                    .iter()
                    .filter(|&&part| tree[part].written)
                    .for_each(|&part| self.bind(part, flow.clone(), events));
            }
            Kind::List | Kind::Object => {
                for (position, &part) in parts.iter().enumerate() {
                    let keyed = tree[part].kind == Kind::Keyed;
                    let step = if keyed { self.step_of(part) } else { Step::Position(position) };
                    let named = |names: &[String]| {
                        flow.is_path() && names.iter().any(|name| Step::Key(name) == step)
                    };
                    let inner = match flow.through(step) {
                        _ if tree[part].kind == Kind::Spread => Some(flow.clone()),
                        None if named(&self.catalog.data.remover_members) => {
                            Some(Flow { removal: Some(Removal::at(part)), ..flow.clone() })
                        }
                        // A kept file comes with its path.
                        None if named(&self.catalog.data.path_members)
                            || (flow.is_path() && !keyed) =>
                        {
                            Some(flow.clone())
                        }
                        inner => inner,
                    };
                    inner
                        .into_iter()
                        .for_each(|inner| self.bind(self.unkeyed(part), inner, events));
                }
            }
            // A call as a target is a place behind a lock or a pointer.
            Kind::Call => self.store(target, flow, events),
            _ => {}
        }
    }

    pub(super) fn reach_reads(
        &self,
        place: NodeId,
        mut flow: Flow<'t>,
        events: &mut Vec<Event<'t>>,
    ) {
        let tree = self.tree;
        let Some(binding) = tree[place].binding else { return };
        let landmarks = self.settings.landmarks;
        let is_promising = match flow.purpose {
            Purpose::Creation if tree[place].kind == Kind::Keyed => false,
            Purpose::Creation => {
                flow.shape.is_empty()
                    || (flow.shape.len() == 1 && landmarks.creates_in(tree[binding].scope))
            }
            Purpose::Any => {
                flow.depth <= 0
                    || flow.removal.is_some()
                    || flow.places.is_empty()
                    || !landmarks.parents.is_empty()
            }
        };
        if !is_promising {
            return;
        }
        flow.places.push(place);
        let is_outer = |function: NodeId| {
            tree[binding].is_field || !tree[function].span.covers(tree[binding].scope)
        };
        let replaceable = tree[place].written
            && (tree[binding].writes.len() > 1 || tree[place].function.is_some_and(is_outer));
        let own = self.reads_reached(place).into_iter().chain(self.reads_by_name(place));
        let own = own.map(|read| (read, self.replaced_before(place, read)));
        let (inherited, uncovered) = self.reads_in_subclasses(place);
        for (read, detour) in own.chain(inherited.into_iter().map(|read| (read, uncovered))) {
            if self.is_emptied_before(read, place, &flow) {
                continue;
            }
            let mut next = flow.to(read).perhaps(detour);
            if replaceable && tree[read].function != tree[place].function {
                next.shared_by = Some(place);
            }
            // A field or an outer variable is read on its own time, not within the call that set it.
            while next
                .frames
                .last()
                .is_some_and(|frame| !tree[frame.function].span.covers(tree[read].span))
            {
                next.frames.pop();
            }
            events.push(Event::Next(next));
        }
    }

    fn holds_declaration(&self, function: Option<NodeId>, object: NodeId) -> bool {
        let scope = self.tree[object].binding.map(|binding| self.tree[binding].scope);
        function.zip(scope).is_none_or(|(function, scope)| self.tree[function].span.covers(scope))
    }

    /// Where the field's own class reads it as `getattr(self, "name", None)`.
    fn reads_by_name(&self, field: NodeId) -> Vec<NodeId> {
        let tree = self.tree;
        let Some(class) =
            (tree[field].kind == Kind::Member).then(|| self.class_around(field)).flatten()
        else {
            return Vec::new();
        };
        let names = self
            .spelled(&tree[field].text)
            .iter()
            .take(256)
            .filter(|&&name| tree[name].kind == Kind::Text);
        let reads_field = |&call: &NodeId| {
            tree[class].span.covers(tree[call].span)
                && tree.child(call, 1).is_some_and(|object| tree[object].kind == Kind::This)
                && self.roles(call).iter().any(|role| matches!(role, Role::Attribute))
        };
        names.filter_map(|&name| tree[name].parent).filter(reads_field).collect()
    }

    /// The value was put inside `object`, where the flow's shape says.
    pub(super) fn store(&self, object: NodeId, flow: Flow<'t>, events: &mut Vec<Event<'t>>) {
        let tree = self.tree;
        if self.roles_of(object).iter().any(|role| matches!(role, Role::Environment)) {
            let Some((&step, shape)) = flow.shape.split_last() else { return };
            let key = if let Step::Key(key) = step { Some(key) } else { None };
            events.push(Event::Environment(key));
            let mut inner = Flow { shape: shape.to_vec(), ..flow.clone() };
            inner.places.extend(tree[object].parent);
            return events.extend(
                key.into_iter()
                    .flat_map(|key| self.reads_of_variable(key))
                    .map(|read| Event::Next(inner.to(read))),
            );
        }
        match tree[object].kind {
            Kind::Name | Kind::Member if tree[object].binding.is_some() => {
                let is_own = self
                    .origins(object)
                    .iter()
                    .all(|origin| origin.node().is_some_and(|node| tree[node].kind != Kind::Name));
                let is_own = is_own || tree[object].kind == Kind::Member;
                events.extend(
                    (!is_own || self.outlives_file(object)).then_some(Event::Escape(object)),
                );
                self.reach_reads(object, flow, events);
            }
            Kind::Member | Kind::Index => {
                self.store(tree[object].children[0], flow.inside(self.step_of(object)), events)
            }
            Kind::Call if tree.receiver(object).is_some() => {
                self.store(tree[tree[object].children[0]].children[0], flow, events)
            }
            _ => events.push(Event::Escape(object)),
        }
    }

    /// Where the file reads an environment variable of its own back.
    fn reads_of_variable(&self, key: &'t str) -> Vec<NodeId> {
        if crate::catalog::TEMP_VARIABLES.contains(&key) {
            return Vec::new();
        }
        self.hopes.borrow_mut().push(Question::Members(key));
        let tree = self.tree;
        let accesses = self.spelled(key).iter().take(256).filter_map(|&node| {
            if tree[node].kind == Kind::Text { tree[node].parent } else { Some(node) }
        });
        let of_environment = |object: NodeId| {
            self.roles_of(object).iter().any(|role| matches!(role, Role::Environment))
        };
        accesses
            .filter(|&access| {
                matches!(tree[access].kind, Kind::Member | Kind::Index)
                    && !tree[access].written
                    && of_environment(tree[access].children[0])
            })
            .collect()
    }

    /// Whether other files can reach what a name or a field holds. A test class's fields are its own.
    fn outlives_file(&self, place: NodeId) -> bool {
        let Some(binding) = self.tree[place].binding.map(|binding| &self.tree[binding]) else {
            return true;
        };
        let is_definition = self.tree[place].kind == Kind::Name
            && self
                .tree
                .child(self.writer(place), 1)
                .is_some_and(|value| self.tree[value].kind == Kind::Function);
        if binding.is_field && !is_definition {
            !self.is_in_test_class(place)
        } else {
            binding.exported
        }
    }
}
