//! Where a function, a class or a variable is used: in its own file, and in the project's others.

use super::{Model, Origin, Project, Sought, Source, Visibility, fixtures};
use crate::catalog::{Role, Slot, has};
use crate::ir::exports::{DEFAULT, WILDCARD};
use crate::ir::{Call, Exported, File, Function, Kind, Location, Node, NodeId, Variable};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Callers<'t> {
    pub calls: Vec<Call<'t>>,
    /// The parameters that are given a fixture, and the classes that extend a class.
    pub others: Vec<Node<'t>>,
    /// Where it is used as a value, so that it has callers out of sight.
    pub escapes: Option<Node<'t>>,
}

impl<'t> Callers<'t> {
    /// The callers of what a factory gives to its own.
    pub fn of_results(model: &Model<'t>, of_factory: Self) -> Self {
        let results = of_factory.calls.into_iter().map(Node::from).chain(of_factory.others);
        let uses = results.flat_map(|result| {
            match result.assigned_by().map_or(result, |it| it.target()) {
                holder if holder.is_written() && holder.is(Kind::Name) => {
                    model.all_reads(holder).collect()
                }
                _ => vec![result],
            }
        });
        let callers = Self::among(model, uses);
        Self { escapes: callers.escapes.or(of_factory.escapes), ..callers }
    }

    pub fn among(model: &Model<'t>, uses: impl IntoIterator<Item = Node<'t>>) -> Self {
        let mut callers = Self::default();
        for used in uses {
            let is_inspected =
                || used.passed_to().is_some_and(|call| has!(model.roles(call), Role::Inspector));
            let subclass = used.parent().filter(|parent| parent.is(Kind::Class));
            match used.called() {
                Some(call) => callers.calls.push(call),
                None if used.is_written() || subclass.is_some() => {
                    callers.others.push(subclass.unwrap_or(used))
                }
                None if used.is_exported_value() || is_inspected() => {}
                None => callers.escapes = callers.escapes.or(Some(used)),
            }
        }
        callers
    }
}

/// The bytes of other files that a search may still read.
pub type Budget = std::cell::Cell<usize>;

/// What other files' uses must lead to.
struct Target {
    definitions: Vec<(Kind, Location)>,
    is_fixture: bool,
    is_method: bool,
}

impl Target {
    fn is_among(&self, origins: &[Origin]) -> bool {
        origins.iter().any(|origin| matches!(origin.source, Source::Node(node) if self.is(node)))
    }

    fn is(&self, node: Node) -> bool {
        self.definitions.iter().any(|(kind, location)| node.is(*kind) && node.starts_at(location))
    }
}

/// One file's uses of something that another file defines.
pub struct Uses<'u> {
    pub project: &'u dyn Project,
    pub file: &'u File,
    pub nodes: Vec<Node<'u>>,
    /// It calls a method of that name on something unknown.
    pub has_more: bool,
}

impl<'t> Model<'t> {
    /// The users of a function or a class in its own file.
    pub fn callers(&self, defined: impl Into<Node<'t>>) -> Rc<Callers<'t>> {
        let defined = defined.into();
        if let Some(known) = self.callers.borrow().get(&defined) {
            return Rc::clone(known);
        }
        let name = self.name_given_to(defined);
        let variable = name.and_then(Node::variable);
        let mut uses: Vec<_> = name.into_iter().flat_map(|name| self.all_reads(name)).collect();
        let mut unresolved = name.is_none().then_some(defined).filter(|it| !it.is_exported_value());
        if let Some(name) = name.filter(|_| variable.is_none_or(Variable::is_field)) {
            let members = name.file().members(name.text(), crate::ir::Need::Always);
            for used in members.filter(|it| it.is(Kind::Member) && !it.is_written()) {
                match &self.defining_nodes(used, Sought::Anything)[..] {
                    _ if variable.is_some() && used.variable() == variable => {}
                    [] => unresolved = unresolved.or(Some(used)),
                    nodes => uses.extend(nodes.contains(&defined).then_some(used)),
                }
            }
            // An object may be handed to code that calls its methods.
            unresolved = unresolved
                .or((name.is(Kind::Keyed) && uses.is_empty() && !self.is_public(defined))
                    .then_some(name));
        }
        if let Some(fixture) = self.fixture_name(defined) {
            let is_given = |&it: &Node<'t>| {
                fixtures::given_to(self, it).is_some_and(|given| *given == defined)
            };
            uses.extend(defined.file().spelled(fixture).filter(is_given));
        }
        let mut callers =
            Callers::among(self, uses.into_iter().chain(defined.called().map(|_| defined)));
        callers.escapes = callers.escapes.or(unresolved.filter(|_| defined.called().is_none()));
        Rc::clone(self.callers.borrow_mut().entry(defined).or_insert(Rc::new(callers)))
    }

    fn fixture_name(&self, node: Node<'t>) -> Option<&'t str> {
        fixtures::name_of(self, node.as_function()?)
    }

    /// The target or the field that a function or a class is assigned to.
    fn name_given_to(&self, defined: Node<'t>) -> Option<Node<'t>> {
        // `Effect.fn(function …)` and `Effect.fn("name")(function …)` are called as the function
        // is.
        let is_wrapper =
            |call: Node<'t>| matches!(self.roles(call)[..], [Role::Wrapper(Slot::Argument { .. })]);
        let wrapped = defined.passed_to().filter(|call| {
            call.argument(0) == Some(defined) && (is_wrapper(call.callee()) || is_wrapper(**call))
        });
        let value = wrapped.map_or(defined, Node::from);
        let field =
            value.parent().filter(|field| field.is(Kind::Keyed) && field.passed_to().is_none());
        let target = value
            .assigned_by()
            .filter(|it| it.is(Kind::Assign) && !it.is_written())
            .map(|it| it.target());
        field.or(target.filter(|target| matches!(target.kind(), Kind::Name | Kind::Member)))
    }

    /// Whether it is meant for other files.
    pub fn is_public(&self, held: Node<'t>) -> bool {
        self.export_names(held).iter().any(|&(_, visibility)| visibility != Visibility::Private)
    }

    /// The names by which other files can reach a function, a class or what a variable holds.
    fn export_names(&self, held: Node<'t>) -> Vec<(&'t str, Visibility)> {
        if let Some(name) = self.fixture_name(held) {
            return vec![(name, Visibility::Fixture)];
        }
        let is_definition = matches!(held.kind(), Kind::Function | Kind::Class);
        let name = if is_definition { self.name_given_to(held) } else { Some(held) };
        let variable = name.and_then(Node::variable);
        let is_meant = |is| if is { Visibility::Public } else { Visibility::Private };
        let listed = held.file().exports_of(held, variable).map(|(name, export)| {
            let is_hidden = matches!(export, Exported::Variable(it) if !it.is_exported());
            (crate::catalog::last_part(name), is_meant(!is_hidden))
        });
        let mut names: Vec<_> = listed.collect();
        // A member is reached through its object, under its own name.
        let is_member = variable.is_none_or(Variable::is_field) && names.is_empty();
        let member =
            name.filter(|name| is_member && name.function().is_none_or(|_| variable.is_some()));
        names.extend(
            member.map(|name| (name.text(), is_meant(variable.is_none_or(Variable::is_exported)))),
        );
        names
    }

    /// Gives each other file's uses to `analyse`, and its result to `take` until that returns
    /// false. With `are_users_free`, only files that prove not to use it are charged to `budget`.
    /// Returns whether all were seen.
    pub fn each_user<T>(
        &self,
        held: Node<'t>,
        budget: &Budget,
        are_users_free: bool,
        mut analyse: impl FnMut(Uses) -> T,
        mut take: impl FnMut(Arc<str>, T) -> bool,
    ) -> bool {
        let names = self.export_names(held);
        let Some(project) = self.project else { return !self.is_public(held) };
        let mut pending: VecDeque<_> = names
            .into_iter()
            .map(|(name, how)| (Arc::clone(&held.file().path), name.to_owned(), how))
            .collect();
        let target = std::cell::LazyCell::new(|| self.target(held));
        let (mut seen, mut is_complete) = (FxHashSet::from_iter(pending.clone()), true);
        let mut visited = FxHashSet::default();
        while let Some((path, name, visibility)) = pending.pop_front() {
            let member = Some(&*name).filter(|&name| name != DEFAULT && name != WILDCARD);
            for user in project.users(&path, member, visibility) {
                if user.path == held.file().path
                    || !visited.insert((Arc::clone(&user.path), user.word.clone()))
                {
                    continue;
                }
                if budget.get() < user.size && !(are_users_free && budget.get() > 0) {
                    is_complete = false;
                    continue;
                }
                let cost = budget.get().min(user.size);
                budget.set(budget.get() - cost);
                let mut last = None;
                is_complete &= project.visit(&user, &mut |project, file, needles| {
                    let (ids, has_more, renamed) =
                        self.in_project(project).uses_of(&target, file, &user.word, needles);
                    let nodes: Vec<_> = ids.into_iter().map(|id| file.node(id)).collect();
                    let is_user = has_more || !nodes.is_empty();
                    last = Some((
                        is_user.then(|| analyse(Uses { project, file, nodes, has_more })),
                        renamed,
                    ));
                });
                let (result, renamed) = last.unwrap_or_default();
                budget
                    .set(budget.get() + if are_users_free && result.is_some() { cost } else { 0 });
                // In some languages every import is an export too. It is taken for one where it has
                // no other use.
                let is_meant = |new: &String| {
                    *new != name || result.is_none() || !self.catalog.data.implicit_exports
                };
                let renamed = renamed
                    .into_iter()
                    .filter(is_meant)
                    .map(|new| (Arc::clone(&user.path), new, Visibility::Public));
                pending.extend(renamed.filter(|export| seen.insert(export.clone())));
                if result.is_some_and(|result| !take(user.path, result)) {
                    return is_complete;
                }
            }
        }
        is_complete
    }

    fn target(&self, held: Node<'t>) -> Target {
        let origins = self.definitions(held, Sought::Anything);
        let definitions = origins.iter().filter_map(|origin| match origin.source {
            Source::Node(node) if !node.is(Kind::Name) => Some((node.kind(), node.location())),
            _ => None,
        });
        let name = held.as_function().and_then(|function: Function| self.name_given_to(*function));
        Target {
            definitions: definitions.collect(),
            is_fixture: self.fixture_name(held).is_some(),
            is_method: name.is_some_and(|name| name.variable().is_some_and(Variable::is_field)),
        }
    }

    /// The uses that the needles lead to, whether there may be more, and the names that the file
    /// exports it by.
    fn uses_of(
        &self,
        target: &Target,
        file: &'t File,
        word: &str,
        needles: &[usize],
    ) -> (Vec<NodeId>, bool, Vec<String>) {
        let mut pending: Vec<_> = file.nodes_at(needles).collect();
        let (mut seen, mut uses, mut has_more) = (FxHashSet::default(), Vec::new(), false);
        while let Some(node) = pending.pop() {
            if !seen.insert(node) {
                continue;
            } else if target.is_fixture {
                uses.extend(
                    fixtures::given_to(self, node).is_some_and(|it| target.is(*it)).then_some(node),
                );
            } else if node.is(Kind::Text) {
                let loader = node.passed_to().filter(|&call| self.is_loader(call)).map(Node::from);
                pending.extend(
                    loader
                        .map(|call| call.parent().filter(|it| it.is(Kind::Await)).unwrap_or(call)),
                );
            } else if let origins = self.definitions(node, Sought::Anything)
                && !target.is_among(&origins)
            {
                let is_unknown = origins.iter().all(|origin| origin.node().is_none());
                has_more |= target.is_method
                    && node.is(Kind::Member)
                    && node.called().is_some()
                    && is_unknown;
            } else if node.is_written() {
                pending.extend(self.all_reads(node.unkeyed()));
                seen.insert(node.unkeyed());
            } else if let Some(alias) =
                node.assigned_by().map(|it| it.target()).filter(|it| it.is(Kind::Name))
            {
                pending.push(alias);
            } else {
                uses.push(node);
            }
        }
        uses.sort_by_key(|node| node.span());
        let is_seen = |export: &Exported<'t>| match *export {
            Exported::Variable(variable) => {
                seen.iter().any(|node| node.is_written() && node.variable() == Some(variable))
            }
            Exported::Value(node) => seen.contains(&node),
            Exported::Import { specifier, name } => {
                name.is_some_and(|name| name == word || specifier.contains(word))
            }
        };
        let exports = file.exports().filter(|(_, export)| !target.is_fixture && is_seen(export));
        let exports = exports.filter(|&(_, export)| {
            target.is_among(&self.follow(self.origins_of_export(file, export), Sought::Anything))
        });
        (
            uses.iter().map(|node| node.id()).collect(),
            has_more,
            exports.map(|(name, _)| name.to_owned()).collect(),
        )
    }
}
