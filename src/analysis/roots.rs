//! `temp-root`: code that asks for the shared root.

use super::Analysis;
use super::flow::{Event, Flow};
use super::trace::Step;
use crate::catalog::{Role, TEMP_VARIABLES, last_part};
use crate::ir::{Kind, NodeId};

pub struct RootSite {
    /// The function, constant or variable, by its last name.
    pub label: String,
    pub is_variable: bool,
}

impl<'t> Analysis<'t> {
    pub(super) fn root_at(&self, id: NodeId) -> Option<RootSite> {
        let node = &self.tree[id];
        let with_role = |names: &[String], wanted: fn(&Role) -> bool| {
            let name =
                names.iter().find(|name| self.catalog.rows(name).any(|row| wanted(&row.role)))?;
            Some(RootSite { label: last_part(name).to_owned(), is_variable: false })
        };
        let variable =
            |name: &str| RootSite { label: last_part(name).to_owned(), is_variable: true };
        match node.kind {
            Kind::Call => self
                .variable_read_by(id)
                .map(variable)
                .or_else(|| {
                    with_role(&self.names(self.callee(id)?), |role| matches!(role, Role::Root))
                })
                .or_else(|| {
                    // `require("temp-dir")` is an import where it is stored, and a use anywhere else.
                    let is_used = matches!(
                        self.tree[node.parent?].kind,
                        Kind::Concat | Kind::Call | Kind::Return
                    );
                    let names = (is_used && self.is_loader(id)).then(|| self.names(id))?;
                    with_role(&names, |role| matches!(role, Role::RootConstant))
                }),
            Kind::Keyed if node.written => self
                .names(id)
                .iter()
                .find(|name| self.is_temp_variable(name))
                .map(|name| variable(name)),
            _ if node.written => None,
            Kind::Member | Kind::Index if node.binding.is_none() => {
                let object =
                    self.tree.first(id).filter(|&object| self.tree[object].kind != Kind::Module)?;
                let Step::Key(key) = self.step_of(id) else { return None };
                let names = self.names_of_member(object, key);
                let read = names
                    .iter()
                    .find(|name| self.is_temp_variable(name))
                    .map(|name| variable(name));
                read.or_else(|| with_role(&names, |role| matches!(role, Role::RootConstant)))
            }
            Kind::Name => with_role(&self.names(id), |role| matches!(role, Role::RootConstant))
                .filter(|_| self.is_imported_constant(id)),
            _ => None,
        }
    }

    /// The names of a member that is taken from a module or the environment here, not from an object that stored it.
    fn names_of_member(&self, object: NodeId, key: &'t str) -> Vec<String> {
        let stores = |object: NodeId| {
            self.tree[object].children.iter().any(|&field| *self.tree[field].text == *key)
        };
        let origins: Vec<_> = self
            .origins(object)
            .iter()
            .filter(|origin| !origin.node().is_some_and(stores))
            .cloned()
            .collect();
        self.project(&origins, Step::Key(key))
            .iter()
            .filter_map(|origin| self.name_of(origin))
            .collect()
    }

    /// A name that an import binds, as opposed to a variable that was given the constant later.
    fn is_imported_constant(&self, name: NodeId) -> bool {
        let tree = self.tree;
        let is_namespace =
            tree.leads(name, Kind::Member).is_some_and(|member| &*tree[member].text == "default");
        let is_import = |write: NodeId| {
            let destructured =
                tree[write].parent.is_some_and(|parent| tree[parent].kind == Kind::Keyed);
            let value = tree.child(self.writer(write), 1);
            destructured
                || value.is_some_and(|value| {
                    !tree.descend(value).any(|part| self.is_written_root(part))
                })
        };
        !is_namespace && self.writes_reaching(name).into_iter().any(is_import)
    }

    fn is_written_root(&self, node: NodeId) -> bool {
        match self.tree[node].kind {
            Kind::Name => self.roles_of(node).iter().any(|role| matches!(role, Role::RootConstant)),
            Kind::Member | Kind::Index => self.root_at(node).is_some(),
            _ => false,
        }
    }

    /// The fallback chains that a node's value feeds, each with whether it is the chain's condition or first choice.
    pub(super) fn chains_of(&self, site: NodeId) -> Vec<(NodeId, bool)> {
        let tree = self.tree;
        let mut chains = Vec::new();
        let mut in_test = false;
        for (child, parent) in tree.climb(site).take(64) {
            let roles = self.roles(parent);
            let falls_back = roles
                .iter()
                .any(|role| matches!(role, Role::Fallback | Role::EnvironmentGet { .. }));
            match tree[parent].kind {
                Kind::Fallback => chains.push((parent, true)),
                Kind::If => chains.push((
                    parent,
                    tree.first(parent) == Some(child) || self.tests_variable(parent),
                )),
                // `const { TMPDIR = "/tmp" } = env`
                Kind::Assign if tree[parent].written => {
                    chains.extend(tree.leads(parent, Kind::Keyed).map(|key| (key, true)));
                    break;
                }
                Kind::Call if falls_back => chains.push((parent, true)),
                Kind::Call
                    if tree.first(parent) == Some(child)
                        || self.path_built_from(child).is_some() => {}
                Kind::Call if roles.iter().any(|role| matches!(role, Role::Wrapper(_))) => {}
                Kind::Test => in_test = true,
                Kind::Assign
                    if tree
                        .leads(parent, Kind::If)
                        .or(tree.leads(parent, Kind::Test))
                        .is_some() => {}
                Kind::Member | Kind::Sequence | Kind::Await | Kind::Keyed => {}
                Kind::Return | Kind::Block | Kind::Function if self.is_in_default(parent) => {}
                _ => break,
            }
            if in_test && tree[parent].kind == Kind::If && tree.first(parent) != Some(child) {
                chains.pop();
                break;
            }
        }
        chains
    }

    /// Whether a branch's condition is like `"TMPDIR" in environ`.
    fn tests_variable(&self, branch: NodeId) -> bool {
        let operands =
            self.tree.first(branch).map_or(&[][..], |condition| &self.tree[condition].children);
        operands.iter().any(|&operand| TEMP_VARIABLES.contains(&&*self.tree[operand].text))
    }

    /// Whether a node is the closure in `unwrap_or_else(|| …)`, or directly in it.
    pub(super) fn is_in_default(&self, node: NodeId) -> bool {
        let function = if self.tree[node].kind == Kind::Function {
            Some(node)
        } else {
            self.tree[node].function
        };
        let call = function.and_then(|function| self.tree[function].parent);
        call.is_some_and(|call| self.roles(call).iter().any(|role| matches!(role, Role::Fallback)))
    }

    /// Whether a variable's value is only tested and put back.
    pub(super) fn is_only_restored(&self, read: NodeId, variable: &str) -> bool {
        let tree = self.tree;
        let mut restored = false;
        let finished = self.walk(vec![Flow::at(read)], |flow, event| match event {
            Event::Next(next) => next.depth == 0,
            Event::Environment(key) => {
                restored |= !flow.places.is_empty();
                key.is_none_or(|key| key == variable)
            }
            Event::Call { call, argument } => {
                let sets = argument.is_some() && self.may_set(call, variable, flow);
                let is_later =
                    || self.roles(call).iter().any(|role| matches!(role, Role::Teardown { .. }));
                restored |= sets && (!flow.places.is_empty() || is_later());
                sets || (tree.leads(call, Kind::If).is_some() && argument.is_none())
            }
            Event::Tested(test) => tree[test].children.iter().all(|&operand| {
                !matches!(tree[operand].kind, Kind::Text) || &*tree[operand].text == "undefined"
            }),
            Event::Return(_) => !flow.shape.is_empty(),
            Event::Escape(_) => !flow.places.is_empty() || flow.node == read,
            Event::Invoked(_) | Event::Other(_) => false,
        });
        finished && restored
    }

    /// Whether a call that is given a saved value can put it back into the variable.
    fn may_set(&self, call: NodeId, variable: &str, saved: &Flow<'t>) -> bool {
        let (arguments, roles) = (self.tree.rest(call), self.roles(call));
        let names_it =
            || arguments.iter().any(|&other| self.constant_text(other) == Some(variable));
        if !roles.iter().any(|role| matches!(role, Role::EnvironmentSet)) {
            return !roles.iter().any(|role| matches!(role, Role::Harmless)) && names_it();
        }
        match *arguments {
            [key, _, ..] if saved.shape.is_empty() => {
                self.constant_text(key).is_none_or(|key| key == variable)
            }
            [target, _, ..] if self.tree[target].kind != Kind::Keyed => {
                self.roles_of(target).iter().any(|role| matches!(role, Role::Environment))
            }
            _ => true,
        }
    }
}
