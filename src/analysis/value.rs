//! Folds strings and paths, and recognises the shared root in them.

use super::Analysis;
use super::trace::{Origin, Step};
use crate::catalog::{Role, TEMP_VARIABLES};
use crate::ir::{Kind, NodeId};
use crate::roots::{HOLE, is_absolute, is_slash};

/// Stands for the shared root, whatever it is on the machine.
pub const ROOT: char = '\u{2}';
/// Stands for `null` or `None`.
pub const NOTHING: &str = "\u{3}";
/// Only the start of a path says where it is, and constants that double at each step must stop somewhere.
const LONGEST: usize = 400;

/// Joins one more part onto a path.
pub fn join(base: &str, part: &str, resets: bool) -> String {
    if base.is_empty() || (resets && (is_absolute(part) || part.starts_with(ROOT))) {
        return part.to_owned();
    }
    format!("{}/{}", base.trim_end_matches(is_slash), part.trim_start_matches(is_slash))
}

/// The parts of a path expression, and whether an absolute one discards those before it.
pub struct Joined {
    pub parts: Vec<NodeId>,
    pub resets: bool,
}

impl<'t> Analysis<'t> {
    pub(super) fn joined(&self, node: NodeId) -> Option<Joined> {
        if self.tree[node].kind == Kind::PathJoin {
            return Some(Joined { parts: self.tree[node].children.clone(), resets: true });
        }
        self.roles(node).into_iter().find_map(|role| {
            let &Role::Joiner { resets, method, least } = role else { return None };
            let receiver = if method { Some(self.tree.receiver(node)?) } else { None };
            let arguments =
                Some(self.arguments(node)).filter(|arguments| arguments.len() >= least)?;
            Some(Joined { parts: receiver.into_iter().chain(arguments).collect(), resets })
        })
    }

    /// Whether a qualified name is a temp variable in the environment.
    pub(super) fn is_temp_variable(&self, name: &str) -> bool {
        name.rsplit_once('.').is_some_and(|(object, key)| {
            TEMP_VARIABLES.contains(&key)
                && self.catalog.rows(object).any(|row| matches!(row.role, Role::Environment))
        })
    }

    /// The temp variable that a call reads.
    pub(super) fn variable_read_by(&self, call: NodeId) -> Option<&'t str> {
        self.roles(call).into_iter().find_map(|role| {
            let Role::EnvironmentGet { key, .. } = role else { return None };
            self.constant_text(self.argument(call, key).node()?)
                .filter(|key| TEMP_VARIABLES.contains(key))
        })
    }

    /// The strings that an expression can be.
    pub(super) fn values(&self, node: NodeId) -> Vec<String> {
        let mut values = Vec::new();
        for value in self.origins(node).iter().flat_map(|origin| self.values_of(origin)) {
            if values.len() < self.breadth() && !values.contains(&value) {
                values.push(value);
            }
        }
        if values.is_empty() { vec![HOLE.into()] } else { values }
    }

    fn values_of(&self, origin: &Origin<'t>) -> Vec<String> {
        if let Some(name) = self.name_of(origin) {
            let constant = self.catalog.rows(&name).find_map(|row| match row.role {
                Role::RootConstant => Some(ROOT),
                Role::Separator => Some('/'),
                Role::WorkingDirectory => Some('.'),
                _ => None,
            });
            if let Some(constant) = constant.or(self.is_temp_variable(&name).then_some(ROOT)) {
                return vec![constant.into()];
            }
        }
        match (origin.node(), origin.path.split_last()) {
            (Some(node), _) => {
                self.memoized(&self.values, node, vec![HOLE.into()], || self.fold(node)).to_vec()
            }
            (_, Some((&Step::Key(key), inner)))
                if Some(key) == self.catalog.data.parent_member.as_deref() =>
            {
                self.values_of(&Origin { path: inner.to_vec(), ..origin.clone() })
                    .iter()
                    .map(|path| parent(path))
                    .collect()
            }
            _ => vec![HOLE.into()],
        }
    }

    fn fold(&self, id: NodeId) -> Vec<String> {
        let node = &self.tree[id];
        let combine = |parts: &[NodeId], add: &dyn Fn(&str, &str) -> String| {
            parts.iter().take(LONGEST).fold(vec![String::new()], |so_far, &part| {
                let values = self.values(part);
                let longer = so_far.iter().flat_map(|base| {
                    values
                        .iter()
                        .filter(|value| values.len() == 1 || *value != NOTHING)
                        .map(move |value| shorten(add(base, value)))
                });
                longer.take(self.breadth()).collect()
            })
        };
        match node.kind {
            Kind::Text => {
                return vec![shorten(
                    node.text[..node.text.floor_char_boundary(LONGEST + 4)].replace(ROOT, " "),
                )];
            }
            Kind::Null => return vec![NOTHING.into()],
            Kind::Concat => return combine(&node.children, &|base, part| [base, part].concat()),
            _ => {}
        }
        if let Some(Joined { parts, resets }) = self.joined(id) {
            return combine(&parts, &|base, part| join(base, part, resets));
        }
        let folded = self.roles(id).into_iter().find_map(|role| match role {
            Role::Root => Some(vec![ROOT.into()]),
            Role::WorkingDirectory => Some(vec![".".into()]),
            Role::Appender => {
                let parts = [&[self.tree.receiver(id)?], self.tree.rest(id)].concat();
                Some(combine(&parts, &|base, part| [base, part].concat()))
            }
            Role::EnvironmentGet { .. } if self.variable_read_by(id).is_some() => {
                Some(vec![ROOT.into()])
            }
            Role::EnvironmentGet { default: Some(default), .. } => {
                Some([vec![HOLE.into()], self.values(self.argument(id, default).node()?)].concat())
            }
            Role::Parent(slot) => Some(
                self.values(self.argument(id, slot).node()?)
                    .iter()
                    .map(|path| parent(path))
                    .collect(),
            ),
            _ => None,
        });
        folded.unwrap_or_else(|| vec![HOLE.into()])
    }

    /// What follows the shared root in a path that starts with it.
    pub(super) fn below_root<'v>(&self, path: &'v str) -> Option<&'v str> {
        path.strip_prefix(ROOT).or_else(|| Some(&path[self.settings.roots.root_len(path)?..]))
    }
}

fn shorten(mut value: String) -> String {
    if value.len() > LONGEST {
        value.truncate(value.floor_char_boundary(LONGEST));
        value.push(HOLE);
    }
    value
}

fn parent(path: &str) -> String {
    // A hole may hold more folders, so the parent of `./{hole}` need not be the working directory.
    let split = path
        .trim_end_matches(is_slash)
        .rsplit_once(is_slash)
        .filter(|(parent, name)| *parent != "." || !name.contains(HOLE));
    split.map_or_else(|| HOLE.into(), |(parent, _)| parent.to_owned())
}
