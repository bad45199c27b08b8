//! Follows a value forward: through expressions, variables, collections and the file's own functions.

use super::Analysis;
use super::trace::Step;
use crate::catalog::{Role, Slot};
use crate::ir::{Kind, NodeId, Question};
use crate::roots::is_slash;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// How many steps one value is followed for.
pub const BUDGET: usize = 20_000;
const DEEPEST: usize = 6;

/// A value at one expression.
#[derive(Debug, Clone)]
pub struct Flow<'t> {
    pub node: NodeId,
    /// The steps from the expression's value to the followed one, last first.
    pub shape: Vec<Step<'t>>,
    /// How many names were joined onto the path.
    pub depth: i32,
    /// Text was added to the path's last name, so it is another path.
    pub sibling: bool,
    /// The value is not the path, but a function that removes it.
    pub removal: Option<Removal>,
    /// The file's own functions that it went into, innermost last.
    pub frames: Vec<Frame>,
    /// The variables and fields that held it.
    pub places: Vec<NodeId>,
    /// The assignment whose variable was read in another function, so that a later one can replace it first.
    pub shared_by: Option<NodeId>,
    pub purpose: Purpose,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Any,
    /// Only to see whether the path is created. Most literals are test data, and following those into every object
    /// and function would cost much and find little.
    Creation,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Frame {
    pub function: NodeId,
    /// The call or, where the function was handed to one, that argument.
    pub site: NodeId,
    pub handed_over: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Removal {
    pub at: NodeId,
    pub asynchronous: bool,
    pub conditional: bool,
    /// It is unknown code, which may or may not remove anything.
    pub doubtful: bool,
}

impl Removal {
    pub fn at(at: NodeId) -> Self {
        Self { at, asynchronous: false, conditional: false, doubtful: false }
    }
}

pub enum Event<'t> {
    Next(Flow<'t>),
    /// It is an argument, or else the receiver, of a call that does more than pass it on.
    Call {
        call: NodeId,
        argument: Option<NodeId>,
    },
    /// It is called.
    Invoked(NodeId),
    /// This function returns it, to callers other than the one it came from.
    Return(NodeId),
    /// Other files can reach it from here.
    Escape(NodeId),
    /// It is stored in an environment variable.
    Environment(Option<&'t str>),
    Tested(NodeId),
    Other(NodeId),
}

impl<'t> Flow<'t> {
    pub fn at(node: NodeId) -> Self {
        Self {
            node,
            shape: Vec::new(),
            depth: 0,
            sibling: false,
            removal: None,
            frames: Vec::new(),
            places: Vec::new(),
            shared_by: None,
            purpose: Purpose::Any,
        }
    }

    pub fn to(&self, node: NodeId) -> Self {
        Self { node, ..self.clone() }
    }

    pub fn inside(mut self, step: Step<'t>) -> Self {
        self.shape.push(step);
        self
    }

    /// The flow after a step into the value, if that step leads to what is followed.
    pub fn through(&self, step: Step<'t>) -> Option<Self> {
        let (&outer, inner) = self.shape.split_last()?;
        let fits = outer == step || step == Step::Item || (outer == Step::Item && matches!(step, Step::Position(_)));
        fits.then(|| Self { shape: inner.to_vec(), ..self.clone() })
    }

    pub fn is_path(&self) -> bool {
        self.shape.is_empty() && self.removal.is_none()
    }
}

/// The flows still to be followed, each only once.
#[derive(Default)]
pub struct Queue<'t> {
    pending: VecDeque<Flow<'t>>,
    seen: FxHashSet<(NodeId, Vec<Step<'t>>, i32, Option<Removal>, Option<Frame>, Option<NodeId>)>,
}

impl<'t> Queue<'t> {
    pub fn admits(&mut self, flow: &Flow<'t>) -> bool {
        let bounded = flow.shape.len() <= DEEPEST
            && flow.frames.len() <= DEEPEST
            && flow.depth.unsigned_abs() <= 2 * DEEPEST as u32;
        bounded
            && self.seen.insert((
                flow.node,
                flow.shape.clone(),
                flow.depth,
                flow.removal,
                flow.frames.last().copied(),
                flow.shared_by,
            ))
    }

    pub fn push(&mut self, flow: Flow<'t>) {
        if self.admits(&flow) {
            self.pending.push_back(flow);
        }
    }

    pub fn pop(&mut self) -> Option<Flow<'t>> {
        self.pending.pop_front()
    }
}

impl<'t> Analysis<'t> {
    /// Shows `visit` every event until it returns false. Returns whether it saw them all.
    pub(super) fn walk(&self, starts: Vec<Flow<'t>>, visit: impl FnMut(&Flow<'t>, Event<'t>) -> bool) -> bool {
        self.walk_where(starts, |_| true, visit)
    }

    pub(super) fn walk_where(
        &self,
        starts: Vec<Flow<'t>>,
        follow: impl Fn(&Flow<'t>) -> bool,
        mut visit: impl FnMut(&Flow<'t>, Event<'t>) -> bool,
    ) -> bool {
        let mut queue = Queue::default();
        starts.into_iter().for_each(|start| queue.push(start));
        for _ in 0..BUDGET {
            let Some(flow) = queue.pop() else { return true };
            for event in self.events(&flow) {
                if let Event::Next(next) = &event
                    && follow(next)
                {
                    queue.push(next.clone());
                }
                if !visit(&flow, event) {
                    return false;
                }
            }
        }
        false
    }

    /// What happens to a value next.
    pub(super) fn events(&self, flow: &Flow<'t>) -> Vec<Event<'t>> {
        let (tree, node) = (self.tree, flow.node);
        let mut events = Vec::new();
        if tree[node].written {
            self.bind(
                if tree[node].kind == Kind::Keyed { tree[node].children[0] } else { node },
                flow.clone(),
                &mut events,
            );
            return events;
        }
        if tree[node].binding.is_some() {
            self.rely_on(node);
        }
        let Some(parent) = tree[node].parent else { return events };
        let position = tree[parent].children.iter().take(4096).position(|&child| child == node);
        let (is_first, is_last) = (position == Some(0), tree[parent].children.last() == Some(&node));
        let up = flow.to(parent);
        match tree[parent].kind {
            Kind::Await | Kind::Fallback => events.push(Event::Next(up)),
            Kind::Sequence if is_last => events.push(Event::Next(up)),
            Kind::If if is_first => events.push(Event::Tested(parent)),
            Kind::If => events.push(Event::Next(up)),
            Kind::Test => events.push(Event::Tested(parent)),
            Kind::Assign | Kind::Using => {
                self.bind(tree[parent].children[0], flow.clone(), &mut events);
                if tree[parent].parent.is_some_and(|around| !matches!(tree[around].kind, Kind::Block | Kind::If))
                    && !tree[parent].written
                {
                    events.push(Event::Next(up));
                }
            }
            Kind::Each if position == Some(1) => {
                flow.through(Step::Item)
                    .into_iter()
                    .for_each(|item| self.bind(tree[parent].children[0], item, &mut events));
            }
            Kind::Each => events.push(Event::Next(up.inside(Step::Item))),
            Kind::List => {
                let is_tuple = tree[parent].children.iter().take(64).all(|&item| tree[item].kind != Kind::Spread);
                events.push(Event::Next(up.inside(position.filter(|_| is_tuple).map_or(Step::Item, Step::Position))));
            }
            Kind::Keyed | Kind::Spread => self.into_literal(parent, flow, &mut events),
            Kind::Member | Kind::Index if is_first && !tree[parent].written => {
                self.into_member(parent, flow, &mut events)
            }
            Kind::Call if is_first => events.push(Event::Invoked(parent)),
            Kind::Call => self.into_call(parent, Some(node), flow, &mut events),
            Kind::Concat if is_first && flow.is_path() => events.push(Event::Next(self.appended(up))),
            Kind::PathJoin if flow.is_path() => events.extend(self.joined_onto(parent, flow).map(Event::Next)),
            Kind::Return => self.out_of_function(parent, flow, &mut events),
            Kind::Yield | Kind::Export => events.push(Event::Escape(parent)),
            Kind::Block | Kind::Sequence | Kind::Member => {}
            Kind::Index if is_first => {}
            _ => events.push(Event::Other(parent)),
        }
        events
    }

    fn into_literal(&self, entry: NodeId, flow: &Flow<'t>, events: &mut Vec<Event<'t>>) {
        let Some(holder) = self.tree[entry].parent else { return };
        match (self.tree[holder].kind, self.tree[entry].kind) {
            (Kind::Call, Kind::Keyed) => self.into_call(holder, Some(entry), flow, events),
            (Kind::Call, _) => {
                self.into_call(holder, Some(entry), &flow.through(Step::Item).unwrap_or_else(|| flow.clone()), events)
            }
            (_, Kind::Keyed) => {
                events.push(Event::Next(flow.to(holder).inside(self.step_of(entry))));
                self.to_reads(entry, flow.clone(), events);
            }
            (Kind::List, _) => {
                events.extend(flow.through(Step::Item).map(|item| Event::Next(item.to(holder).inside(Step::Item))))
            }
            _ => events.push(Event::Next(flow.to(holder))),
        }
    }

    fn into_member(&self, access: NodeId, flow: &Flow<'t>, events: &mut Vec<Event<'t>>) {
        let (data, step) = (&self.catalog.data, self.step_of(access));
        let named = |names: &[String]| names.iter().any(|name| Step::Key(name) == step);
        let call = self.tree.leads(access, Kind::Call);
        if let Some(inner) = flow.through(step) {
            events.push(Event::Next(inner.to(access)));
        } else if flow.is_path() && named(&data.path_members) {
            events.push(Event::Next(flow.to(call.unwrap_or(access))));
        } else if flow.is_path() && named(&data.remover_members) {
            events.push(Event::Next(Flow { removal: Some(Removal::at(call.unwrap_or(access))), ..flow.to(access) }));
        } else if flow.is_path() && named(data.parent_member.as_slice()) {
            events.push(Event::Next(Flow { depth: flow.depth - 1, ..flow.to(access) }));
        } else if let Some(call) = call {
            self.into_call(call, None, flow, events);
        } else if flow.is_path() && matches!(step, Step::Position(_)) && self.tree[access].kind == Kind::Member {
            // A kept file comes with its path.
            events.push(Event::Next(flow.to(access)));
        } else if flow.is_path() {
            // `stack.callback(path.unlink)` hands on the method.
            let removes = self
                .roles_of(access)
                .iter()
                .any(|role| matches!(role, Role::Remover(remover) if remover.path == Slot::Receiver));
            events.push(if removes {
                Event::Next(Flow { removal: Some(Removal::at(access)), ..flow.to(access) })
            } else {
                Event::Other(access)
            });
        }
    }

    /// `${path}/name` is below the path, and `${path}.bak` is beside it.
    fn appended(&self, mut flow: Flow<'t>) -> Flow<'t> {
        let added: String = self.tree.rest(flow.node).iter().map(|&part| self.values(part).swap_remove(0)).collect();
        flow.sibling |= !added.is_empty() && !added.starts_with(is_slash);
        flow.depth += levels(&added);
        flow
    }

    fn joined_onto(&self, joiner: NodeId, flow: &Flow<'t>) -> Option<Flow<'t>> {
        let joined = self.joined(joiner)?;
        let position = joined
            .parts
            .iter()
            .position(|&part| part == flow.node)
            .filter(|&position| position == 0 || joined.resets)?;
        let is_written = |part: NodeId| self.tree[part].kind == Kind::Text;
        let added = joined.parts[position + 1..]
            .iter()
            .map(|&part| if is_written(part) { levels(&self.tree[part].text) } else { 1 });
        Some(Flow { depth: flow.depth + added.sum::<i32>(), ..flow.to(joiner) })
    }

    fn out_of_function(&self, returned: NodeId, flow: &Flow<'t>, events: &mut Vec<Event<'t>>) {
        let Some(function) = self.tree[returned].function else { return events.push(Event::Escape(returned)) };
        if let Some((frame, outer)) = flow.frames.split_last().filter(|(frame, _)| frame.function == function) {
            return events.extend(
                (!frame.handed_over).then(|| Event::Next(Flow { frames: outer.to_vec(), ..flow.to(frame.site) })),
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

    fn into_call(&self, call: NodeId, argument: Option<NodeId>, flow: &Flow<'t>, events: &mut Vec<Event<'t>>) {
        let tree = self.tree;
        let is = |slot: &Slot| self.argument(call, slot).node() == Some(flow.node);
        let (before, up) = (events.len(), flow.to(call));
        let mut understood = false;
        for role in self.roles(call) {
            match role {
                Role::Wrapper(slot) | Role::Converter(slot) | Role::Partial { of: slot, .. } if is(slot) => {
                    events.push(Event::Next(up.clone()))
                }
                Role::Fallback => events.push(Event::Next(up.clone())),
                Role::EnvironmentGet { default: Some(slot), .. } if is(slot) => events.push(Event::Next(up.clone())),
                Role::Defeat { of, .. } if is(of) => events.push(Event::Next(up.clone())),
                Role::Joiner { .. } if flow.is_path() => events.extend(self.joined_onto(call, flow).map(Event::Next)),
                Role::Parent(slot) if is(slot) && flow.is_path() => {
                    events.push(Event::Next(Flow { depth: flow.depth - 1, ..up.clone() }))
                }
                Role::Item if argument.is_none() => events.extend(up.through(Step::Item).map(Event::Next)),
                Role::Pairs(slot) if is(slot) => events.extend(
                    up.through(Step::Item).map(|item| Event::Next(item.inside(Step::Position(1)).inside(Step::Item))),
                ),
                Role::Insert | Role::Extend if argument.is_some() && !self.is_own_method(call) => {
                    let item = if matches!(role, Role::Extend) { flow.through(Step::Item) } else { Some(flow.clone()) };
                    if let (Some(receiver), Some(item)) = (tree.receiver(call), item) {
                        self.store(receiver, Flow { shared_by: None, ..item.inside(Step::Item) }, events);
                        understood = true;
                    }
                }
                Role::Runner { given: Some(slot), each } if is(slot) => {
                    understood |= self.into_callbacks(call, flow, *each, events)
                }
                Role::Pipe if argument.is_none() => {
                    let runs =
                        |stage: &&NodeId| self.roles(**stage).iter().any(|role| matches!(role, Role::Runner { .. }));
                    tree.rest(call)
                        .iter()
                        .filter(runs)
                        .for_each(|&stage| _ = self.into_callbacks(stage, flow, false, events));
                }
                _ => {}
            }
        }
        if let Some(argument) = argument {
            for function in self.functions_called_by(call) {
                self.into_function(
                    Frame { function, site: call, handed_over: false },
                    self.parameter_for(function, argument, 0),
                    flow,
                    events,
                );
                understood = true;
            }
            // `addCleanup(remove, path)` calls an earlier argument with the later ones.
            let earlier = tree.rest(call).iter().take_while(|&&other| other != argument).enumerate().take(3);
            for (index, &site) in earlier.filter(|_| !understood) {
                for function in self.origins_of_kind(site, Kind::Function) {
                    self.into_function(
                        Frame { function, site, handed_over: true },
                        self.parameter_for(function, argument, index + 1),
                        flow,
                        events,
                    );
                }
            }
        }
        if !understood && events.len() == before {
            events.push(Event::Call { call, argument });
        }
    }

    fn is_own_method(&self, call: NodeId) -> bool {
        self.tree.receiver(call).is_some_and(|receiver| self.tree[receiver].kind == Kind::This)
    }

    /// The file's own functions that a call runs; for a class, its constructor.
    fn functions_called_by(&self, call: NodeId) -> Vec<NodeId> {
        let Some(callee) = self.tree.first(call) else { return Vec::new() };
        let constructors = self.origins_of_kind(callee, Kind::Class).into_iter().filter_map(|class| {
            let name = self.catalog.data.constructor.as_deref()?;
            self.ask(Question::Mentions(name, self.tree[class].span));
            self.tree
                .descend(class)
                .find(|&member| self.tree[member].kind == Kind::Function && *self.tree[member].text == *name)
        });
        self.origins_of_kind(callee, Kind::Function).into_iter().chain(constructors).collect()
    }

    fn into_function(&self, frame: Frame, parameter: Option<NodeId>, flow: &Flow<'t>, events: &mut Vec<Event<'t>>) {
        let Some(parameter) = parameter.filter(|_| !flow.frames.iter().any(|outer| outer.function == frame.function))
        else {
            return;
        };
        let is_promising = match flow.purpose {
            Purpose::Creation => self.settings.landmarks.creates_in(self.tree[frame.function].span),
            // What is done to something inside the path removes nothing.
            Purpose::Any => flow.depth <= 1 && (flow.depth <= 0 || !self.settings.landmarks.parents.is_empty()),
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
    fn into_callbacks(&self, call: NodeId, flow: &Flow<'t>, each: bool, events: &mut Vec<Event<'t>>) -> bool {
        let given = flow.through(Step::Item).filter(|_| each).unwrap_or_else(|| flow.clone());
        let mut all_own = true;
        for &site in self.tree.rest(call).iter().filter(|&&argument| argument != flow.node) {
            let functions = self.origins_of_kind(site, Kind::Function);
            let keeps = self
                .roles_of(site)
                .iter()
                .any(|role| matches!(role, Role::Converter(_) | Role::Wrapper(_) | Role::Defeat { .. }));
            events.extend(keeps.then(|| Event::Next(flow.to(call))));
            all_own &= !functions.is_empty() || self.tree[site].kind == Kind::Object;
            for function in functions {
                let parameter = self.tree.first(function).and_then(|list| self.tree.first(list));
                match parameter {
                    Some(parameter) if function == site => self.bind(parameter, given.clone(), events),
                    _ => self.into_function(Frame { function, site, handed_over: true }, parameter, &given, events),
                }
            }
        }
        if self.roles(call).iter().any(|role| matches!(role, Role::Teardown { .. })) {
            events.push(Event::Next(flow.to(call)));
        }
        all_own
    }

    /// Assigns the value to a target or a pattern.
    pub(super) fn bind(&self, target: NodeId, flow: Flow<'t>, events: &mut Vec<Event<'t>>) {
        let tree = self.tree;
        let parts = &tree[target].children;
        match tree[target].kind {
            Kind::Name | Kind::Member if tree[target].binding.is_some() => {
                events.extend(self.outlives_file(target).then_some(Event::Escape(target)));
                self.to_reads(target, flow, events);
            }
            Kind::Member | Kind::Index => self.store(parts[0], flow.inside(self.step_of(target)), events),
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
                    let named = |names: &[String]| flow.is_path() && names.iter().any(|name| Step::Key(name) == step);
                    let inner = match flow.through(step) {
                        _ if tree[part].kind == Kind::Spread => Some(flow.clone()),
                        None if named(&self.catalog.data.remover_members) => {
                            Some(Flow { removal: Some(Removal::at(part)), ..flow.clone() })
                        }
                        // A kept file comes with its path.
                        None if named(&self.catalog.data.path_members) || (flow.is_path() && !keyed) => {
                            Some(flow.clone())
                        }
                        inner => inner,
                    };
                    inner.into_iter().for_each(|inner| self.bind(self.unkeyed(part), inner, events));
                }
            }
            // A call as a target is a place behind a lock or a pointer.
            Kind::Call => self.store(target, flow, events),
            _ => {}
        }
    }

    fn to_reads(&self, place: NodeId, mut flow: Flow<'t>, events: &mut Vec<Event<'t>>) {
        let tree = self.tree;
        let Some(binding) = tree[place].binding else { return };
        let landmarks = self.settings.landmarks;
        let is_promising = match flow.purpose {
            Purpose::Creation if tree[place].kind == Kind::Keyed => false,
            Purpose::Creation => {
                flow.shape.is_empty() || (flow.shape.len() == 1 && landmarks.creates_in(tree[binding].scope))
            }
            Purpose::Any => {
                flow.depth <= 0 || flow.removal.is_some() || flow.places.is_empty() || !landmarks.parents.is_empty()
            }
        };
        if !is_promising {
            return;
        }
        flow.places.push(place);
        let is_outer = |function: NodeId| tree[binding].is_field || !tree[function].span.covers(tree[binding].scope);
        let replaceable = tree[place].written && tree[binding].writes.len() + usize::from(tree[binding].is_field) > 1
            || tree[place].function.is_some_and(is_outer) && tree[place].written;
        for read in self.reads_reached(place) {
            let mut next = flow.to(read);
            if replaceable && tree[read].function != tree[place].function {
                next.shared_by = Some(place);
            }
            // A field or an outer variable is read on its own time, not within the call that set it.
            while next.frames.last().is_some_and(|frame| !tree[frame.function].span.covers(tree[read].span)) {
                next.frames.pop();
            }
            events.push(Event::Next(next));
        }
    }

    /// The value was put inside `object`, where the flow's shape says.
    fn store(&self, object: NodeId, flow: Flow<'t>, events: &mut Vec<Event<'t>>) {
        let tree = self.tree;
        if self.roles_of(object).iter().any(|role| matches!(role, Role::Environment)) {
            let Some((&step, shape)) = flow.shape.split_last() else { return };
            let key = if let Step::Key(key) = step { Some(key) } else { None };
            events.push(Event::Environment(key));
            let mut inner = Flow { shape: shape.to_vec(), ..flow.clone() };
            inner.places.extend(tree[object].parent);
            return events.extend(
                key.into_iter().flat_map(|key| self.reads_of_variable(key)).map(|read| Event::Next(inner.to(read))),
            );
        }
        match tree[object].kind {
            Kind::Name | Kind::Member if tree[object].binding.is_some() => {
                let is_own = self
                    .origins(object)
                    .iter()
                    .all(|origin| origin.node().is_some_and(|node| tree[node].kind != Kind::Name));
                let is_own = is_own || tree[object].kind == Kind::Member;
                events.extend((!is_own || self.outlives_file(object)).then_some(Event::Escape(object)));
                self.to_reads(object, flow, events);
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
        let accesses = self
            .spelled(key)
            .iter()
            .take(256)
            .filter_map(|&node| if tree[node].kind == Kind::Text { tree[node].parent } else { Some(node) });
        let of_environment =
            |object: NodeId| self.roles_of(object).iter().any(|role| matches!(role, Role::Environment));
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
        let Some(binding) = self.tree[place].binding.map(|binding| &self.tree[binding]) else { return true };
        let is_definition = self.tree[place].kind == Kind::Name
            && self.tree.child(self.writer(place), 1).is_some_and(|value| self.tree[value].kind == Kind::Function);
        if binding.is_field && !is_definition { !self.is_in_test_class(place) } else { binding.exported }
    }
}

/// How many levels a relative path goes down.
fn levels(path: &str) -> i32 {
    path.split(is_slash).map(|name| if name == ".." { -1 } else { i32::from(!matches!(name, "" | ".")) }).sum()
}
