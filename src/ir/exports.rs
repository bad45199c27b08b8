//! What other files can import from a file.

use super::{BindingId, NodeId, Tree};

/// The name of an export that stands for every name not listed: they are members of its value.
pub const WILDCARD: &str = "*";
/// The name of what a module is when it is itself called.
pub const DEFAULT: &str = "default";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Export {
    Variable(BindingId),
    /// An expression, which may be just a name.
    Value(NodeId),
    /// Another module's export, or without a name the module itself.
    Import {
        specifier: Box<str>,
        name: Option<Box<str>>,
    },
}

impl Tree {
    /// Every export, sorted by name. Those in a class or an inline module have dotted names.
    pub fn exports(&self) -> impl Iterator<Item = (&str, &Export)> {
        self.exports.iter().map(|(name, export)| (&**name, export))
    }

    fn exports_named(&self, name: &str) -> &[(Box<str>, Export)] {
        let from = &self.exports[self.exports.partition_point(|(other, _)| **other < *name)..];
        &from[..from.partition_point(|(other, _)| **other == *name)]
    }

    /// What `members` of this module may be, each with how many of them it accounts for. The
    /// longest name wins, and a name wins over the wildcards beside it.
    pub fn export<'t>(
        &'t self,
        members: &[&str],
    ) -> impl Iterator<Item = (&'t Export, usize)> + use<'t> {
        let named = |names: &[&str]| self.exports_named(&names.join("."));
        let longest_first = (0..members.len()).rev().flat_map(|outer| {
            let wildcard = [&members[..outer], &[WILDCARD]].concat();
            [(named(&members[..=outer]), outer + 1), (named(&wildcard), outer)]
        });
        let itself = members.is_empty().then(|| (named(&[DEFAULT]), 0));
        let found = longest_first.chain(itself).find(|(exports, _)| !exports.is_empty());
        found
            .into_iter()
            .flat_map(|(exports, used)| exports.iter().map(move |(_, export)| (export, used)))
    }
}
