//! Traces an expression back, through variables, branches, wrappers and the file's own functions, to where it began.

use super::Analysis;
use crate::catalog::Role;
use crate::ir::{Kind, NodeId};
use std::rc::Rc;

/// One step into a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step<'t> {
    Key(&'t str),
    Position(usize),
    /// Any item of a collection.
    Item,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source<'t> {
    Node(NodeId),
    Module(&'t str),
    /// A function that loads this module.
    LoaderOf(&'t str),
    Parameter(NodeId),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Origin<'t> {
    pub source: Source<'t>,
    /// The steps taken into the source.
    pub path: Vec<Step<'t>>,
    /// The value is a path made from the source, no longer the source itself.
    pub converted: bool,
    /// The call that bound a function's first arguments.
    pub partial: Option<NodeId>,
}

impl<'t> Origin<'t> {
    fn new(source: Source<'t>) -> Self {
        Self { source, path: Vec::new(), converted: false, partial: None }
    }

    /// The node, when the value is that node itself.
    pub fn node(&self) -> Option<NodeId> {
        if let (Source::Node(node), []) = (self.source, &self.path[..]) { Some(node) } else { None }
    }
}

impl<'t> Analysis<'t> {
    /// How many alternatives are kept for one expression.
    pub(super) fn breadth(&self) -> usize {
        if self.through_callers { 512 } else { 16 }
    }

    pub(super) fn origins(&self, node: NodeId) -> Rc<[Origin<'t>]> {
        self.memoized(&self.origins, node, Vec::new(), || {
            let mut unique = Vec::new();
            for origin in self.trace(node).unwrap_or_else(|| vec![Origin::new(Source::Node(node))])
            {
                if unique.len() < self.breadth() && !unique.contains(&origin) {
                    unique.push(origin);
                }
            }
            unique
        })
    }

    /// The nodes of one kind that an expression can be.
    pub(super) fn origins_of_kind(&self, node: NodeId, kind: Kind) -> Vec<NodeId> {
        self.origins(node)
            .iter()
            .filter_map(Origin::node)
            .filter(|&origin| self.tree[origin].kind == kind)
            .collect()
    }

    /// The one node that an expression always is.
    pub(super) fn only_origin(&self, node: NodeId) -> Option<NodeId> {
        if let [only] = &*self.origins(node) { only.node() } else { None }
    }

    pub(super) fn constant_text(&self, node: NodeId) -> Option<&'t str> {
        let origin = &self.tree[self.only_origin(node)?];
        (origin.kind == Kind::Text).then_some(&origin.text)
    }

    fn origins_of_all(&self, nodes: &[NodeId]) -> Vec<Origin<'t>> {
        nodes
            .iter()
            .flat_map(|&node| self.origins(node).to_vec())
            .take(4 * self.breadth())
            .collect()
    }

    fn trace(&self, id: NodeId) -> Option<Vec<Origin<'t>>> {
        let node = &self.tree[id];
        if node.written && node.kind != Kind::Member && node.kind != Kind::Index {
            return Some(self.assigned_to(if node.kind == Kind::Keyed {
                self.tree.first(id)?
            } else {
                id
            }));
        }
        if matches!(node.kind, Kind::Name | Kind::Member)
            && (node.kind == Kind::Name || node.binding.is_some())
        {
            let writes = self.writes_reaching(id);
            if !writes.is_empty() {
                return Some(
                    writes.into_iter().flat_map(|write| self.assigned_to(write)).collect(),
                );
            }
        }
        Some(match node.kind {
            Kind::Module => vec![Origin::new(Source::Module(&node.text))],
            Kind::Member | Kind::Index => {
                let (object, step) = (self.tree.first(id)?, self.step_of(id));
                let found = self.project(&self.origins(object), step);
                let is_missing =
                    matches!(&found[..], [only] if only.path == [step]) && !node.written;
                let stored = if is_missing { self.stored_in(object, step) } else { Vec::new() };
                if stored.is_empty() { found } else { self.origins_of_all(&stored) }
            }
            Kind::Await | Kind::Assign | Kind::Using | Kind::Sequence => {
                self.origins(*node.children.last()?).to_vec()
            }
            Kind::If => self.origins_of_all(self.tree.rest(id)),
            Kind::Fallback => self.origins_of_all(&node.children),
            Kind::Call => self.result_of(id)?,
            _ => return None,
        })
    }

    /// Whether a node names a variable that holds an object literal.
    pub(super) fn is_own_object(&self, name: NodeId) -> bool {
        self.tree[name].kind == Kind::Name && !self.origins_of_kind(name, Kind::Object).is_empty()
    }

    /// The values that `object.key = value` gives to one of the file's own objects.
    pub(super) fn stored_in(&self, object: NodeId, step: Step) -> Vec<NodeId> {
        let tree = self.tree;
        if step == Step::Item || !self.is_own_object(object) {
            return Vec::new();
        }
        let targets = self.all_reads(object).iter().take(256).filter_map(|&read| {
            tree.leads(read, Kind::Member)
                .or(tree.leads(read, Kind::Index))
                .filter(|&target| tree[target].written)
        });
        let fitting = targets.filter(|&target| self.step_of(target) == step);
        fitting.filter_map(|target| tree.child(tree.leads(target, Kind::Assign)?, 1)).collect()
    }

    /// The step that a member or an index takes.
    pub(super) fn step_of(&self, access: NodeId) -> Step<'t> {
        let key = match self.tree[access].kind {
            Kind::Index => self.tree.child(access, 1).and_then(|key| self.only_origin(key)),
            _ => Some(access),
        };
        match key.map(|key| &self.tree[key]) {
            Some(key)
                if matches!(key.kind, Kind::Text | Kind::Member | Kind::Keyed | Kind::Number) =>
            {
                key.text.parse().map_or(Step::Key(&key.text), Step::Position)
            }
            _ => Step::Item,
        }
    }

    pub(super) fn project(&self, origins: &[Origin<'t>], step: Step<'t>) -> Vec<Origin<'t>> {
        origins.iter().flat_map(|origin| self.project_one(origin, step, 0)).collect()
    }

    fn project_one(&self, origin: &Origin<'t>, step: Step<'t>, spreads: usize) -> Vec<Origin<'t>> {
        let tree = self.tree;
        let literal = origin.node().map(|node| (tree[node].kind, &tree[node].children));
        let mut found = Vec::new();
        match (literal, step) {
            (Some((Kind::List, items)), Step::Item) => found = self.origins_of_all(items),
            (Some((Kind::List, items)), Step::Position(index)) => {
                found = self.origins_of_all(items.get(index..=index).unwrap_or(&[]))
            }
            (Some((Kind::Object, fields)), Step::Key(_) | Step::Position(_)) => {
                for &field in fields.iter().rev() {
                    let Some(value) = tree.first(field) else { continue };
                    if tree[field].kind == Kind::Keyed && self.step_of(field) == step {
                        found.extend(self.origins(value).iter().cloned());
                        break;
                    } else if tree[field].kind == Kind::Spread && spreads < 2 {
                        found.extend(
                            self.origins(value)
                                .iter()
                                .flat_map(|inner| self.project_one(inner, step, spreads + 1)),
                        );
                    }
                }
            }
            _ if step == Step::Key("default") && matches!(origin.source, Source::Module(_)) => {
                found.push(origin.clone())
            }
            _ => {}
        }
        if found.is_empty() && origin.path.len() < 8 {
            found.push(Origin { path: [&origin.path[..], &[step]].concat(), ..origin.clone() });
        } else if found.is_empty() {
            // Only the last step of so long a path can still name a method.
            found.push(Origin { path: vec![Step::Item, step], ..origin.clone() });
        }
        found
    }

    /// What a target, or a part of a pattern, is given.
    fn assigned_to(&self, write: NodeId) -> Vec<Origin<'t>> {
        let tree = self.tree;
        if !tree[write].written {
            return self.origins_of_all(&tree[write].children);
        }
        let mut steps = Vec::new();
        let mut found = Vec::new();
        let follow = |origins: Vec<Origin<'t>>, steps: &[Step<'t>]| {
            steps.iter().rev().fold(origins, |at, &step| self.project(&at, step))
        };
        for (child, parent) in tree.climb(write) {
            let value = || self.origins_of_all(&tree[parent].children[1..2]);
            match tree[parent].kind {
                Kind::Assign | Kind::Using => found.extend(follow(value(), &steps)),
                Kind::Each => found.extend(follow(self.project(&value(), Step::Item), &steps)),
                Kind::Keyed => steps.push(self.step_of(parent)),
                Kind::List => {
                    let earlier = tree[parent].children.iter().take_while(|&&item| item != child);
                    let after_rest = earlier.clone().any(|&item| tree[item].kind == Kind::Spread);
                    let is_parameter = tree.leads(parent, Kind::Function).is_some();
                    steps.push(if after_rest && !is_parameter {
                        Step::Item
                    } else {
                        Step::Position(earlier.count())
                    })
                }
                Kind::Function => {
                    if let Some(Step::Position(position)) = steps.pop() {
                        found.extend(follow(self.given_to(parent, position), &steps));
                    }
                }
                Kind::Object | Kind::Patterns | Kind::Spread => {}
                _ => return vec![Origin::new(Source::Parameter(write))],
            }
            if !tree[parent].written {
                break;
            }
        }
        found
    }

    /// What a function's parameter receives.
    fn given_to(&self, function: NodeId, position: usize) -> Vec<Origin<'t>> {
        let tree = self.tree;
        let call = tree[function]
            .parent
            .filter(|&call| position == 0 && tree.rest(call).contains(&function));
        if let Some(call) = call.filter(|&call| tree[call].kind == Kind::Call) {
            for role in self.roles(call) {
                match role {
                    Role::Runner { given: Some(slot), each } => {
                        let Some(given) = self.argument(call, slot).node() else { continue };
                        return if *each {
                            self.project(&self.origins(given), Step::Item)
                        } else {
                            self.origins(given).to_vec()
                        };
                    }
                    Role::Mock => {
                        let Some(module) =
                            tree.child(call, 1).and_then(|name| self.specifier(name))
                        else {
                            continue;
                        };
                        return vec![Origin::new(Source::LoaderOf(module))];
                    }
                    _ => {}
                }
            }
        }
        let Some(parameter) = tree.first(function).and_then(|list| tree.child(list, position))
        else {
            return Vec::new();
        };
        let passed = if self.through_callers {
            self.origins_of_all(&self.passed_to(parameter))
        } else {
            Vec::new()
        };
        if passed.is_empty() { vec![Origin::new(Source::Parameter(parameter))] } else { passed }
    }

    /// The arguments that the file's own calls give to a parameter.
    pub(super) fn passed_to(&self, parameter: NodeId) -> Vec<NodeId> {
        let Some(function) = self.tree[parameter].function else { return Vec::new() };
        let arguments = self
            .callers(function)
            .calls
            .iter()
            .flat_map(|&call| self.tree.rest(call))
            .copied()
            .collect::<Vec<_>>();
        let fitting = arguments
            .into_iter()
            .filter(|&argument| self.parameter_for(function, argument, 0) == Some(parameter));
        fitting.map(|argument| self.unkeyed(argument)).collect()
    }

    /// The module named by a string, or by `import("…")`.
    fn specifier(&self, name: NodeId) -> Option<&'t str> {
        let imported = self.origins(name).first().and_then(|origin| {
            if let Source::Module(module) = origin.source { Some(module) } else { None }
        });
        imported.or_else(|| self.constant_text(name))
    }

    fn result_of(&self, call: NodeId) -> Option<Vec<Origin<'t>>> {
        let given = |slot| self.argument(call, slot).node().map(|node| self.origins(node).to_vec());
        let first = self.tree.child(call, 1);
        if self.is_loader(call) {
            return Some(vec![Origin::new(Source::Module(self.constant_text(first?)?))]);
        }
        for role in self.roles(call) {
            let found = match role {
                Role::Wrapper(slot) => given(slot),
                Role::Converter(slot) => given(slot).map(|found| {
                    found.into_iter().map(|o| Origin { converted: true, ..o }).collect()
                }),
                Role::Partial { of, .. } => given(of).map(|found| {
                    found.into_iter().map(|o| Origin { partial: Some(call), ..o }).collect()
                }),
                Role::Item => self
                    .tree
                    .receiver(call)
                    .map(|from| self.project(&self.origins(from), Step::Item)),
                Role::Fallback => self.tree.receiver(call).map(|receiver| {
                    let defaults =
                        first.into_iter().flat_map(|default| self.value_or_results(default));
                    self.origins_of_all(&[receiver].into_iter().chain(defaults).collect::<Vec<_>>())
                }),
                Role::Attribute => (first
                    .zip(self.tree.child(call, 2).and_then(|name| self.constant_text(name))))
                .map(|(object, name)| self.project(&self.origins(object), Step::Key(name))),
                Role::Runner { .. } => self.results_of_callbacks(call),
                _ => None,
            };
            if found.is_some() {
                return found;
            }
        }
        let mut found = Vec::new();
        for origin in self.origins(self.tree.first(call)?).iter() {
            match (origin.source, origin.node()) {
                (Source::LoaderOf(module), _) => found.push(Origin::new(Source::Module(module))),
                (_, Some(function)) if self.tree[function].kind == Kind::Function => {
                    found.extend(self.origins_of_all(&self.returns(function)))
                }
                _ => return None,
            }
        }
        Some(found).filter(|found| !found.is_empty())
    }

    /// A value, or what it returns if it is a function.
    pub(super) fn value_or_results(&self, node: NodeId) -> Vec<NodeId> {
        let functions = self.origins_of_kind(node, Kind::Function);
        if functions.is_empty() {
            vec![node]
        } else {
            functions.into_iter().flat_map(|function| self.returns(function)).collect()
        }
    }

    fn results_of_callbacks(&self, call: NodeId) -> Option<Vec<Origin<'t>>> {
        let callback = *self.tree.rest(call).last()?;
        let results = self.value_or_results(callback);
        if results != [callback] {
            return Some(self.origins_of_all(&results)).filter(|found| !found.is_empty());
        }
        // `.map(PathBuf::from)` keeps the path.
        let converts = self
            .roles_of(callback)
            .iter()
            .any(|role| matches!(role, Role::Converter(_) | Role::Wrapper(_)));
        Some(self.origins(self.tree.receiver(call).filter(|_| converts)?).to_vec())
    }
}
