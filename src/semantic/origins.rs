//! Traces an expression back, through variables, branches, wrappers and functions, to where its
//! value began.

use super::variables::recent_writes;
use super::{Model, caps};
use crate::catalog::{Role, has};
use crate::ir::{Access, Call, Function, Kind, Node, Usage, Variable};
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// One step into a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step<'t> {
    Key(&'t str),
    Position(usize),
    /// Any item of a collection.
    Item,
}

/// A module as one file names it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Specifier<'t> {
    pub from: &'t str,
    pub text: &'t str,
}

impl<'t> Specifier<'t> {
    pub(super) fn new(written_at: Node<'t>, text: &'t str) -> Self {
        Self { from: &written_at.file().path, text }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source<'t> {
    Node(Node<'t>),
    Module(Specifier<'t>),
    /// A function that loads this module.
    LoaderOf(Specifier<'t>),
    Parameter(Node<'t>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Origin<'t> {
    pub source: Source<'t>,
    /// The steps taken into the source.
    pub path: Vec<Step<'t>>,
    /// The value is a path made from the source, no longer the source itself.
    pub converted: bool,
    /// The call that bound a function's first arguments.
    pub partial: Option<Call<'t>>,
}

type Origins<'t> = Vec<Origin<'t>>;

impl<'t> Origin<'t> {
    pub(super) fn new(source: Source<'t>) -> Self {
        Self { source, path: Vec::new(), converted: false, partial: None }
    }

    /// With what was done to the value since `later`.
    pub(super) fn after(self, later: &Self) -> Self {
        Self {
            converted: self.converted || later.converted,
            partial: later.partial.or(self.partial),
            ..self
        }
    }

    /// The node, when the value is that node itself.
    pub fn node(&self) -> Option<Node<'t>> {
        if let (Source::Node(node), []) = (self.source, &self.path[..]) { Some(node) } else { None }
    }
}

impl<'t> Model<'t> {
    pub fn origins(&self, node: Node<'t>) -> Rc<[Origin<'t>]> {
        self.memoized(&self.origins, node, Rc::default, || {
            self.of_variable(node).unwrap_or_else(|| match self.trace(node) {
                Some(origins) => self.distinct(origins),
                None => [Origin::new(Source::Node(node))].into(),
            })
        })
    }

    fn distinct(&self, mut origins: Origins<'t>) -> Rc<[Origin<'t>]> {
        if origins.len() > 1 {
            let mut seen = FxHashSet::default();
            origins.retain(|origin| seen.insert(origin.clone()));
        }
        if !self.is_within(origins.len(), caps::ORIGINS) {
            origins.truncate(caps::ORIGINS);
        }
        origins.into()
    }

    /// The nodes that an expression can be, as they are written.
    pub fn origin_nodes(&self, node: Node<'t>) -> impl Iterator<Item = Node<'t>> + use<'t> {
        let origins = self.origins(node);
        (0..origins.len()).filter_map(move |index| origins[index].node())
    }

    pub fn can_be(&self, node: Node<'t>, kind: Kind) -> bool {
        self.origin_nodes(node).any(|origin| origin.is(kind))
    }

    pub fn functions(&self, node: Node<'t>) -> Vec<Function<'t>> {
        self.origin_nodes(node).filter_map(Node::as_function).collect()
    }

    /// The one node that an expression always is.
    pub fn only_origin(&self, node: Node<'t>) -> Option<Node<'t>> {
        if let [only] = &*self.origins(node) { only.node() } else { None }
    }

    pub fn constant_text(&self, node: Node<'t>) -> Option<&'t str> {
        self.only_origin(node)?.string()
    }

    pub(super) fn origins_of_all(&self, nodes: impl IntoIterator<Item = Node<'t>>) -> Origins<'t> {
        nodes.into_iter().flat_map(|node| self.origins(node).to_vec()).collect()
    }

    /// What the assignments that a name or a field sees have given it.
    fn of_variable(&self, node: Node<'t>) -> Option<Rc<[Origin<'t>]>> {
        let is_use = node.is(Kind::Member) || (node.is(Kind::Name) && !node.is_written());
        let variable = is_use.then(|| node.variable())??;
        if let Some(recent) = recent_writes(variable, node) {
            return Some(self.assigned_by_all(recent));
        }
        variable.with_inherited().flat_map(Variable::writes).next()?;
        Some(self.assigned_anywhere(variable))
    }

    pub(super) fn assigned_anywhere(&self, variable: Variable<'t>) -> Rc<[Origin<'t>]> {
        let all = || self.assigned_by_all(variable.with_inherited().flat_map(Variable::writes));
        self.memoized(&self.origins_of_variable, variable, Rc::default, all)
    }

    fn assigned_by_all(&self, writes: impl IntoIterator<Item = Node<'t>>) -> Rc<[Origin<'t>]> {
        self.distinct(writes.into_iter().flat_map(|write| self.assigned_to(write)).collect())
    }

    fn trace(&self, node: Node<'t>) -> Option<Origins<'t>> {
        if let Some(access) = node.as_access() {
            return Some(self.of_access(access));
        }
        Some(match node.kind() {
            _ if node.is_written() => self.assigned_to(node.unkeyed()),
            Kind::Module => vec![Origin::new(Source::Module(Specifier::new(node, node.text())))],
            Kind::Await | Kind::Sequence => self.origins(node.value()?).to_vec(),
            Kind::Assign | Kind::Using => self.origins(node.as_assignment()?.value()).to_vec(),
            Kind::If => self.origins_of_all(node.as_branch()?.arms()),
            Kind::Fallback => self.origins_of_all(node.parts()),
            _ => self.result_of(node.as_call()?)?,
        })
    }

    fn of_access(&self, access: Access<'t>) -> Origins<'t> {
        let step = self.step_of(*access);
        let found = self.project(&self.origins(access.object()), step);
        let is_missing =
            matches!(&found[..], [only] if only.path == [step]) && !access.is_written();
        let stored = if is_missing { self.stored_in(access.object(), step) } else { Vec::new() };
        if stored.is_empty() { found } else { self.origins_of_all(stored) }
    }

    /// Whether a node names a variable that holds an object literal.
    pub fn is_own_object(&self, name: Node<'t>) -> bool {
        name.is(Kind::Name) && self.can_be(name, Kind::Object)
    }

    /// The values that `object.key = value` gives to one of the file's own objects.
    pub(super) fn stored_in(&self, object: Node<'t>, step: Step) -> Vec<Node<'t>> {
        if step == Step::Item || !self.is_own_object(object) {
            return Vec::new();
        }
        let targets = self.all_reads(object).filter_map(Node::accessed);
        let stored = targets.filter_map(|target| match target.usage() {
            Usage::Target(assignment) if self.step_of(*target) == step => Some(assignment.value()),
            _ => None,
        });
        stored.collect()
    }

    /// The step that a member, an index or a field takes.
    pub fn step_of(&self, node: Node<'t>) -> Step<'t> {
        let key = match node.as_access().filter(|_| node.is(Kind::Index)) {
            Some(access) => access.index().and_then(|key| self.only_origin(key)),
            None => Some(node),
        };
        let is_constant = |key: &Node| {
            matches!(key.kind(), Kind::Text | Kind::Member | Kind::Keyed | Kind::Number)
        };
        let key = key.filter(is_constant).map(Node::text);
        key.map_or(Step::Item, |key| key.parse().map_or(Step::Key(key), Step::Position))
    }

    pub fn project(&self, origins: &[Origin<'t>], step: Step<'t>) -> Origins<'t> {
        origins.iter().flat_map(|origin| self.project_one(origin, step, &mut Vec::new())).collect()
    }

    fn project_one(
        &self,
        origin: &Origin<'t>,
        step: Step<'t>,
        spread: &mut Vec<Node<'t>>,
    ) -> Origins<'t> {
        let mut found = Vec::new();
        match (origin.node(), step) {
            (Some(list), Step::Item) if list.is(Kind::List) => {
                found = self.origins_of_all(list.parts())
            }
            (Some(list), Step::Position(index)) if list.is(Kind::List) => {
                found = self.origins_of_all(list.parts().nth(index))
            }
            (Some(object), Step::Key(_) | Step::Position(_)) if object.is(Kind::Object) => {
                for (field, value) in object.parts().rev().filter_map(|at| Some((at, at.value()?)))
                {
                    if field.is(Kind::Keyed) && self.step_of(field) == step {
                        found.extend(self.origins(value).iter().cloned());
                        break;
                    } else if field.is(Kind::Spread) && self.is_first_visit(field, spread) {
                        for inner in self.origins(value).iter() {
                            found.extend(self.project_one(inner, step, spread));
                        }
                    }
                }
            }
            (_, Step::Key(key))
                if matches!(origin.source, Source::Module(_))
                    && self.catalog.data.default_member.as_deref() == Some(key) =>
            {
                found.push(origin.clone())
            }
            _ => {}
        }
        if found.is_empty() {
            let earlier =
                if origin.path.len() < caps::MEMBERS { &origin.path[..] } else { &[Step::Item] };
            found.push(Origin { path: [earlier, &[step]].concat(), ..*origin });
        }
        found
    }

    /// Spreads can go round in a circle.
    pub(super) fn is_first_visit(&self, node: Node<'t>, visited: &mut Vec<Node<'t>>) -> bool {
        let is_first = !visited.contains(&node) && self.is_within(visited.len(), caps::ORIGINS);
        visited.extend(is_first.then_some(node));
        is_first
    }

    /// What a target, or a part of a pattern, is given.
    fn assigned_to(&self, write: Node<'t>) -> Origins<'t> {
        if !write.is_written() {
            return self.origins_of_all(write.value());
        }
        let mut steps = Vec::new();
        let mut found = Vec::new();
        let follow = |origins: Origins<'t>, steps: &[Step<'t>]| {
            steps.iter().rev().fold(origins, |at, &step| self.project(&at, step))
        };
        for (child, parent) in write.climb() {
            if let Some(assignment) = parent.as_assignment() {
                found.extend(follow(self.origins(assignment.value()).to_vec(), &steps));
            } else if let Some(each) = parent.as_loop() {
                let items = self.project(&self.origins(each.collection()), Step::Item);
                found.extend(follow(items, &steps));
            } else if let Some(function) = parent.as_function() {
                if let Some(Step::Position(position)) = steps.pop() {
                    found.extend(follow(self.given_to(function, position), &steps));
                }
            } else if parent.is(Kind::List) {
                let position = child.position();
                let after_rest = parent.parts().take(position).any(|item| item.is(Kind::Spread));
                let is_parameter = parent.parent().is_some_and(|around| around.is(Kind::Function));
                steps.push(if after_rest && !is_parameter {
                    Step::Item
                } else {
                    Step::Position(position)
                });
            } else if parent.is(Kind::Keyed) {
                steps.push(self.step_of(parent));
            } else if !matches!(parent.kind(), Kind::Object | Kind::Patterns | Kind::Spread) {
                return vec![Origin::new(Source::Parameter(write))];
            }
            if !parent.is_written() {
                break;
            }
        }
        found
    }

    /// What a function's parameter receives.
    fn given_to(&self, function: Function<'t>, position: usize) -> Origins<'t> {
        let from_runner = function.passed_to().filter(|_| position == 0).and_then(|call| {
            self.roles(call).iter().find_map(|role| match role {
                Role::Runner { given: Some(slot), each } => {
                    let given = self.origins(self.argument(call, slot).node()?);
                    Some(if *each { self.project(&given, Step::Item) } else { given.to_vec() })
                }
                Role::Mock => {
                    Some(vec![Origin::new(Source::LoaderOf(self.specifier(call.argument(0)?)?))])
                }
                _ => None,
            })
        });
        from_runner.unwrap_or_else(|| {
            let Some(parameter) = function.parameters().nth(position) else { return Vec::new() };
            let passed = self.settings.through_callers.then(|| self.passed_to(parameter));
            let passed = self.origins_of_all(passed.unwrap_or_default());
            if passed.is_empty() { vec![Origin::new(Source::Parameter(parameter))] } else { passed }
        })
    }

    /// The arguments that a function's callers give to a parameter.
    pub fn passed_to(&self, parameter: Node<'t>) -> Vec<Node<'t>> {
        let Some(function) = parameter.function() else { return Vec::new() };
        let callers = self.callers(function);
        let arguments = callers.calls.iter().flat_map(|call| call.arguments());
        let fits = |&argument: &Node<'t>| function.parameter_for(argument, 0) == Some(parameter);
        arguments.filter(fits).map(Node::unkeyed).collect()
    }

    /// The module named by a string, or by `import("…")`.
    fn specifier(&self, name: Node<'t>) -> Option<Specifier<'t>> {
        match self.origins(name).first()?.source {
            Source::Module(module) => Some(module),
            _ => Some(Specifier::new(name, self.constant_text(name)?)),
        }
    }

    fn result_of(&self, call: Call<'t>) -> Option<Origins<'t>> {
        if self.is_loader(call) {
            let specifier = Specifier::new(*call, self.constant_text(call.argument(0)?)?);
            return Some(vec![Origin::new(Source::Module(specifier))]);
        }
        if let Some(found) = self.roles(call).iter().find_map(|role| self.result_by(role, call)) {
            return Some(found);
        }
        let mut found = Vec::new();
        for origin in self.origins(call.callee()).iter() {
            match origin.source {
                Source::LoaderOf(module) => found.push(Origin::new(Source::Module(module))),
                _ => found.extend(self.origins_of_all(origin.node()?.as_function()?.results())),
            }
        }
        Some(found).filter(|found| !found.is_empty())
    }

    /// What a call of a known API gives back.
    fn result_by(&self, role: &Role, call: Call<'t>) -> Option<Origins<'t>> {
        let given =
            |slot| Some(self.origins(self.argument(call, slot).node()?).to_vec().into_iter());
        Some(match role {
            Role::Wrapper(slot) => given(slot)?.collect(),
            Role::Converter(slot) => {
                given(slot)?.map(|at| Origin { converted: true, ..at }).collect()
            }
            Role::Partial { of, .. } => {
                given(of)?.map(|at| Origin { partial: Some(call), ..at }).collect()
            }
            Role::Item => self.project(&self.origins(call.receiver()?), Step::Item),
            Role::Fallback => {
                let defaults = call.argument(0).map(|default| self.value_or_results(default));
                self.origins_of_all(
                    [call.receiver()?].into_iter().chain(defaults.unwrap_or_default()),
                )
            }
            Role::Attribute => {
                let name = self.constant_text(call.argument(1)?)?;
                self.project(&self.origins(call.argument(0)?), Step::Key(name))
            }
            Role::Runner { .. } => {
                let callback = call.arguments().next_back()?;
                let results = self.value_or_results(callback);
                if results != [callback] {
                    return Some(self.origins_of_all(results)).filter(|found| !found.is_empty());
                }
                // `.map(PathBuf::from)` keeps the path.
                let keeps = has!(self.roles_of(callback), Role::Converter(_) | Role::Wrapper(_));
                self.origins(call.receiver().filter(|_| keeps)?).to_vec()
            }
            _ => return None,
        })
    }

    /// A value, or what it returns if it is a function.
    pub fn value_or_results(&self, node: Node<'t>) -> Vec<Node<'t>> {
        match &self.functions(node)[..] {
            [] => vec![node],
            functions => functions.iter().flat_map(|function| function.results()).collect(),
        }
    }
}
