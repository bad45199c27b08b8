//! Folds strings and paths, and recognises the shared root in them.

use super::{Model, Origin, Step, caps};
use crate::catalog::{Role, TEMP_VARIABLES};
use crate::ir::{Call, Kind, Node};
use crate::roots::{HOLE, Roots, is_absolute, is_slash};
use std::borrow::Cow;
use std::rc::Rc;

/// What an expression folds to. The strings are patterns: a `HOLE` stands for any text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value {
    Unknown,
    Null,
    /// The shared root, whatever it is on the machine, and then this.
    Root(String),
    Text(String),
}

/// Joins one more part onto a path. With `resets`, an absolute part replaces it.
pub fn join(base: &str, part: &str, resets: bool) -> String {
    if base.is_empty() || (resets && is_absolute(part)) {
        return part.to_owned();
    }
    format!("{}/{}", base.trim_end_matches(is_slash), part.trim_start_matches(is_slash))
}

impl Value {
    fn text(text: &str) -> Self {
        let kept = &text[..text.floor_char_boundary(caps::STRING)];
        Self::Text(if kept.len() < text.len() { format!("{kept}{HOLE}") } else { kept.to_owned() })
    }

    /// As text, with a hole for what is not known.
    pub fn pattern(&self) -> Cow<'_, str> {
        match self {
            Self::Unknown | Self::Null => HOLE.to_string().into(),
            Self::Root(rest) => format!("{HOLE}{rest}").into(),
            Self::Text(text) => text.into(),
        }
    }

    pub fn is(&self, text: &str) -> bool {
        matches!(self, Self::Text(own) if own == text)
    }

    /// What follows the shared root, if it starts with it.
    pub fn below_root(&self, roots: &Roots) -> Option<&str> {
        match self {
            Self::Root(rest) => Some(rest),
            Self::Text(text) => Some(&text[roots.root_len(text)?..]),
            Self::Unknown | Self::Null => None,
        }
    }

    /// The value with its pattern edited at the end.
    fn edited(&self, edit: impl FnOnce(&str) -> String) -> Self {
        match (self, Self::text(&edit(&self.pattern()))) {
            (Self::Root(_), Self::Text(text)) => Self::Root(text.chars().skip(1).collect()),
            (_, edited) => edited,
        }
    }

    fn concat(&self, part: &Self) -> Self {
        if self.is("") || (self.is("file://") && matches!(part, Self::Root(_))) {
            return part.clone();
        }
        self.edited(|base| [base, &part.pattern()].concat())
    }

    pub fn join(&self, part: &Self, resets: bool) -> Self {
        if self.is("")
            || (resets && (matches!(part, Self::Root(_)) || is_absolute(&part.pattern())))
        {
            return part.clone();
        }
        self.edited(|base| join(base, &part.pattern(), false))
    }

    fn parent(&self) -> Self {
        match self.pattern().trim_end_matches(is_slash).rsplit_once(is_slash) {
            // A hole may hold more folders, so the parent of `./{hole}` need not be the working
            // directory.
            Some((parent, name)) if parent != "." || !name.contains(HOLE) => {
                self.edited(|_| parent.to_owned())
            }
            _ => Self::Unknown,
        }
    }
}

/// The parts of a path expression, and whether an absolute one discards those before it.
pub struct Joined<'t> {
    pub parts: Vec<Node<'t>>,
    pub resets: bool,
}

impl<'t> Model<'t> {
    pub fn joined(&self, node: Node<'t>) -> Option<Joined<'t>> {
        if node.is(Kind::PathJoin) {
            return Some(Joined { parts: node.parts().collect(), resets: true });
        }
        let call = node.as_call()?;
        self.roles(call).iter().find_map(|&role| {
            let &Role::Joiner { resets, method, least } = role else { return None };
            let receiver = if method { Some(call.receiver()?) } else { None };
            let arguments = Some(self.arguments(call)).filter(|given| given.len() >= least)?;
            Some(Joined { parts: receiver.into_iter().chain(arguments).collect(), resets })
        })
    }

    /// The path that a call gives back as another type.
    pub fn converted_by(&self, node: Node<'t>) -> Option<Node<'t>> {
        self.roles(node).iter().find_map(|role| match role {
            Role::Converter(slot) => Some(self.argument(node.as_call()?, slot).node()),
            _ => None,
        })?
    }

    /// The call or operator that joins or converts this part of a path.
    pub fn path_built_from(&self, part: Node<'t>) -> Option<Node<'t>> {
        let up = part.method_call().map(Node::from).or(part.parent())?;
        let joins = || self.joined(up).is_some_and(|joined| joined.parts.contains(&part));
        (self.converted_by(up) == Some(part) || joins()).then_some(up)
    }

    /// An argument of a call that runs a command: a string, or a list of them.
    pub fn command_words(&self, argument: Node<'t>) -> Vec<String> {
        let list = self.only_origin(argument.unkeyed()).filter(|it| it.is(Kind::List));
        let is_option = argument.is(Kind::Keyed) && list.is_none()
            || self.can_be(argument, Kind::Object)
            || argument.is(Kind::Function);
        let words = list.map_or(Vec::from_iter((!is_option).then_some(argument)), |list| {
            list.parts().collect()
        });
        words.into_iter().map(|word| self.values(word)[0].pattern().into_owned()).collect()
    }

    /// Whether a qualified name is a temp variable in the environment.
    pub fn is_temp_variable(&self, name: &str) -> bool {
        name.rsplit_once('.').is_some_and(|(object, key)| {
            TEMP_VARIABLES.contains(&key)
                && self.catalog.roles(object).any(|role| matches!(role, Role::Environment))
        })
    }

    /// The temp variable that a call reads.
    pub fn variable_read_by(&self, call: Call<'t>) -> Option<&'t str> {
        self.roles(call).iter().find_map(|role| {
            let Role::EnvironmentGet { key, .. } = role else { return None };
            let key = self.constant_text(self.argument(call, key).node()?)?;
            TEMP_VARIABLES.contains(&key).then_some(key)
        })
    }

    /// The strings that an expression can be: at least one.
    pub fn values(&self, node: Node<'t>) -> Vec<Value> {
        self.fewest(self.origins(node).iter().flat_map(|origin| self.values_of(origin)))
    }

    fn fewest(&self, all: impl Iterator<Item = Value>) -> Vec<Value> {
        let most =
            if self.settings.through_callers { caps::VALUES_OF_CALLERS } else { caps::VALUES };
        let in_root = |value: &Value| value.below_root(self.roots).is_some();
        let (mut values, mut dropped) = (Vec::new(), false);
        for value in all {
            if !values.contains(&value) {
                let has_room =
                    values.len() < most || (in_root(&value) && !values.iter().any(in_root));
                dropped |= !has_room;
                values.extend(has_room.then_some(value));
            }
        }
        if values.is_empty() || (dropped && !values.contains(&Value::Unknown)) {
            values.push(Value::Unknown);
        }
        values
    }

    fn values_of(&self, origin: &Origin<'t>) -> Vec<Value> {
        let constant = self.name_of(origin).and_then(|name| {
            let constant = self.catalog.roles(&name).find_map(|role| match role {
                Role::RootConstant => Some(Value::Root(String::new())),
                Role::Separator => Some(Value::text("/")),
                Role::WorkingDirectory => Some(Value::text(".")),
                _ => None,
            });
            constant.or_else(|| self.is_temp_variable(&name).then(|| Value::Root(String::new())))
        });
        match (constant, origin.node(), origin.path.split_last()) {
            (Some(constant), ..) => vec![constant],
            (_, Some(node), _) => {
                let fold = || self.fold(node).unwrap_or_else(|| vec![Value::Unknown]).into();
                self.memoized(&self.values, node, || Rc::new([Value::Unknown]), fold).to_vec()
            }
            (.., Some((&Step::Key(key), inner)))
                if Some(key) == self.catalog.data.parent_member.as_deref() =>
            {
                let children = self.values_of(&Origin { path: inner.to_vec(), ..*origin });
                children.iter().map(Value::parent).collect()
            }
            _ => vec![Value::Unknown],
        }
    }

    fn combine(
        &self,
        parts: impl IntoIterator<Item = Node<'t>>,
        add: impl Fn(&Value, &Value) -> Value,
    ) -> Vec<Value> {
        parts.into_iter().fold(vec![Value::text("")], |so_far, part| {
            let mut values = self.values(part);
            if values.len() > 1 {
                values.retain(|value| *value != Value::Null);
            }
            self.fewest(so_far.iter().flat_map(|base| values.iter().map(|value| add(base, value))))
        })
    }

    fn fold(&self, node: Node<'t>) -> Option<Vec<Value>> {
        if let Some(Joined { parts, resets }) = self.joined(node) {
            return Some(self.combine(parts, |base, part| base.join(part, resets)));
        }
        let call = match node.kind() {
            Kind::Text => return Some(vec![Value::text(node.text())]),
            Kind::Null => return Some(vec![Value::Null]),
            Kind::Concat => return Some(self.combine(node.parts(), Value::concat)),
            _ => node.as_call()?,
        };
        let given = |slot| Some(self.values(self.argument(call, slot).node()?));
        self.roles(call).iter().find_map(|role| {
            Some(match role {
                Role::Root => vec![Value::Root(String::new())],
                Role::WorkingDirectory => vec![Value::text(".")],
                Role::Appender => self
                    .combine([call.receiver()?].into_iter().chain(call.arguments()), Value::concat),
                Role::EnvironmentGet { .. } if self.variable_read_by(call).is_some() => {
                    vec![Value::Root(String::new())]
                }
                Role::EnvironmentGet { default: Some(slot), .. } => {
                    [vec![Value::Unknown], given(slot)?].concat()
                }
                Role::Parent(slot) => given(slot)?.iter().map(Value::parent).collect(),
                _ => return None,
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_in_the_root_until_it_is_replaced_or_left() {
        let inside = Value::Root(String::new()).join(&Value::text("a"), true);
        assert_eq!(inside, Value::Root("/a".into()));
        assert_eq!(inside.concat(&Value::Unknown), Value::Root(format!("/a{HOLE}")));
        assert_eq!(inside.parent(), Value::Root(String::new()));
        assert_eq!(inside.parent().parent(), Value::Unknown);
        assert_eq!(inside.join(&Value::text("/etc"), true), Value::text("/etc"));
        assert_eq!(inside.join(&Value::text("/etc"), false), Value::Root("/a/etc".into()));
    }
}
