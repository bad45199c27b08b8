//! `temp-root`: code that asks for the shared root.

use super::{Site, identity};
use crate::catalog::{Role, TEMP_VARIABLES, WORDS, has, last_part};
use crate::diagnostic::Rule;
use crate::flow::{self, Event, Flow, Worklist};
use crate::ir::{Call, Kind, Node, Usage};
use crate::semantic::mints::is_root_by_key;
use crate::semantic::{Model, Step};
use crate::verdict::Thoroughness;
use crate::verdict::creation::{Start, judge_hand_made};

pub struct Root<'t> {
    pub node: Node<'t>,
    /// The function, constant or variable, by its last name.
    label: String,
    is_variable: bool,
}

pub fn check<'t>(
    model: &Model<'t>,
    Root { node, label, is_variable }: &Root<'t>,
    thoroughness: Thoroughness,
) -> Site {
    let verb = if *is_variable { "reading" } else { "using" };
    let message = format!("{verb} `{label}` asks for the shared temp root");
    let what = identity::of_root(model, label, *node);
    Site::new(
        Rule::TempRoot,
        *node,
        what,
        message,
        judge_hand_made(model, *node, Start::Root, thoroughness),
    )
}

pub fn root_at<'t>(model: &Model<'t>, node: Node<'t>) -> Option<Root<'t>> {
    let root = |name: &str, is_variable| Root { node, label: last_part(name).into(), is_variable };
    let with_role = |names: &[String], wanted: fn(&Role) -> bool| {
        Some(root(names.iter().find(|name| model.catalog.roles(name).any(wanted))?, false))
    };
    let constant = |names: &[String]| with_role(names, |role| matches!(role, Role::RootConstant));
    let variable = |names: &[String]| {
        Some(root(names.iter().find(|name| model.is_temp_variable(name))?, true))
    };
    match node.kind() {
        Kind::Call => {
            let call = node.as_call()?;
            // `require("temp-dir")` is an import where it is stored, and a use anywhere else.
            let is_used = node
                .parent()
                .is_some_and(|up| matches!(up.kind(), Kind::Concat | Kind::Call | Kind::Return));
            (model.variable_read_by(call).map(|name| root(name, true)))
                .or_else(|| {
                    is_root_by_key(model, call).then(|| root(model.callee_name(call), false))
                })
                .or_else(|| {
                    with_role(&model.names(model.callee(call)), |role| matches!(role, Role::Root))
                })
                .or_else(|| {
                    (is_used && model.is_loader(call)).then(|| constant(&model.names(node)))?
                })
        }
        Kind::Keyed if node.is_written() => variable(&model.names(node)),
        _ if node.is_written() => None,
        Kind::Name => constant(&model.names(node)).filter(|_| is_imported_constant(model, node)),
        _ => {
            let object = node.as_access().filter(|_| node.variable().is_none())?.object();
            let Step::Key(key) = model.step_of(node) else { return None };
            let names = (!object.is(Kind::Module)).then(|| names_of_member(model, object, key))?;
            variable(&names).or_else(|| constant(&names))
        }
    }
}

/// The names of a member that is taken from a module or the environment here, not from an object
/// that stored it.
fn names_of_member<'t>(model: &Model<'t>, object: Node<'t>, key: &'t str) -> Vec<String> {
    let mut origins = model.origins(object).to_vec();
    origins.retain(|origin| {
        !origin.node().is_some_and(|it| it.parts().any(|field| field.text() == key))
    });
    model
        .project(&origins, Step::Key(key))
        .iter()
        .filter_map(|origin| model.name_of(origin))
        .collect()
}

/// A name that an import binds, as opposed to a variable that was given the constant later.
fn is_imported_constant<'t>(model: &Model<'t>, name: Node<'t>) -> bool {
    let default = model.catalog.data.default_member.as_deref();
    let is_root = |node: Node<'t>| match node.kind() {
        Kind::Name => has!(model.roles_of(node), Role::RootConstant),
        _ => node.as_access().is_some() && root_at(model, node).is_some(),
    };
    let is_import = |write: Node<'t>| {
        write.parent().is_some_and(|field| field.is(Kind::Keyed))
            || write.assigned_value().is_some_and(|value| !value.subexpressions().any(is_root))
    };
    name.member_taken().is_none_or(|member| Some(member.text()) != default)
        && model.writes_reaching(name).into_iter().any(is_import)
}

/// The fallback chains that a node's value feeds, each with whether it is the chain's condition or
/// first choice.
pub fn chains_of<'t>(model: &Model<'t>, site: Node<'t>) -> Vec<(Node<'t>, bool)> {
    let mut chains = Vec::new();
    let mut in_test = false;
    for (child, parent) in site.climb() {
        let roles = model.roles(parent);
        match (child.usage(), parent.kind()) {
            (Usage::Condition(_), _) | (_, Kind::Fallback) => chains.push((parent, true)),
            (Usage::Arm(branch), _) if !in_test => {
                // `"TMPDIR" in environ`
                let mut operands =
                    branch.condition().into_iter().flat_map(|it| it.subexpressions());
                let tests_variable = operands.any(|it| {
                    it.parent() == branch.condition() && TEMP_VARIABLES.contains(&it.text())
                });
                chains.push((parent, tests_variable));
            }
            // `const { TMPDIR = "/tmp" } = env`
            (_, Kind::Assign) if parent.is_written() => {
                chains.extend(
                    parent
                        .parent()
                        .filter(|field| field.is(Kind::Keyed))
                        .map(|field| (field, true)),
                );
                break;
            }
            (_, Kind::Call) if has!(roles, Role::Fallback | Role::EnvironmentGet { .. }) => {
                chains.push((parent, true))
            }
            (Usage::Callee(_), _) => {}
            (_, Kind::Call)
                if model.path_built_from(child).is_some() || has!(roles, Role::Wrapper(_)) => {}
            (_, Kind::Test) => in_test = true,
            (_, Kind::Assign) if is_tested(parent) => {}
            (_, Kind::Member | Kind::Sequence | Kind::Await | Kind::Keyed) => {}
            (_, Kind::Return | Kind::Block | Kind::Function) if is_in_default(model, parent) => {}
            _ => break,
        }
    }
    chains
}

fn is_tested(node: Node) -> bool {
    node.position() == 0
        && node.parent().is_some_and(|up| matches!(up.kind(), Kind::If | Kind::Test))
}

/// Whether a node is the closure in `unwrap_or_else(|| …)`, or directly in it.
pub fn is_in_default<'t>(model: &Model<'t>, node: Node<'t>) -> bool {
    let call = node.as_function().or(node.function()).and_then(|function| function.parent());
    call.is_some_and(|call| has!(model.roles(call), Role::Fallback))
}

/// Whether a variable's value is only tested and put back. Past a limit, it is a finding.
pub fn is_only_restored<'t>(model: &Model<'t>, root: &Root<'t>) -> bool {
    root.is_variable && model.bounded(|| is_restored(model, root)) == (true, false)
}

fn is_restored<'t>(model: &Model<'t>, Root { node: read, label: variable, .. }: &Root<'t>) -> bool {
    let mut restored = false;
    let mut worklist = Worklist::of(model, [Flow::at(*read)]);
    while let Some(flow) = worklist.pop() {
        let is_saved = !flow.holders.is_empty();
        let only_keeps_it = flow::step(model, &flow).into_iter().all(|event| match event {
            Event::Next(next) => (next.depth == 0).then(|| worklist.push(next)).is_some(),
            Event::Environment(key) => {
                restored |= is_saved;
                key.is_none_or(|key| key == variable)
            }
            Event::Call { call, argument: None } => matches!(call.usage(), Usage::Condition(_)),
            Event::Call { call, .. } => {
                let sets = may_set(model, call, variable, &flow);
                restored |= sets && (is_saved || has!(model.roles(call), Role::Teardown { .. }));
                sets
            }
            Event::Tested(test) => {
                test.parts().filter_map(Node::string).all(|text| WORDS.unset_types.has(text))
            }
            Event::Return(_) => !flow.shape.is_empty(),
            Event::Shared { is_public: false, .. } => true,
            Event::Escape(_) | Event::Shared { .. } => is_saved || flow.node == *read,
            Event::Invoked(_) | Event::Other(_) => false,
        });
        if !only_keeps_it {
            return false;
        }
    }
    restored
}

/// Whether a call that is given a saved value can put it back into the variable.
fn may_set<'t>(model: &Model<'t>, call: Call<'t>, variable: &str, saved: &Flow<'t>) -> bool {
    let roles = model.roles(call);
    if !has!(roles, Role::EnvironmentSet) {
        return !roles.iter().any(|role| role.is_harmless())
            && call.arguments().any(|it| model.constant_text(it) == Some(variable));
    }
    match call.argument(1).and(call.argument(0)) {
        Some(key) if saved.shape.is_empty() => {
            model.constant_text(key).is_none_or(|key| key == variable)
        }
        Some(target) if !target.is(Kind::Keyed) => has!(model.roles_of(target), Role::Environment),
        _ => true,
    }
}
