//! Which assignments a use of a name can see.

use super::{Model, caps};
use crate::catalog::Role;
use crate::ir::{Kind, Need, Node, Variable};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The uses of one variable, by the assignment that they see.
#[derive(Default)]
pub struct Reaching<'t> {
    by_write: FxHashMap<Node<'t>, Vec<Node<'t>>>,
    /// Uses with no assignment before them in their own function, which see them all.
    open: Vec<Node<'t>>,
}

/// The assignments since the last one that always runs before `read`, if its function has one.
pub(super) fn recent_writes<'t>(variable: Variable<'t>, read: Node<'t>) -> Option<Vec<Node<'t>>> {
    let mut recent = Vec::new();
    for write in variable.writes_before(read).rev().take(caps::RECENT_WRITES) {
        let writer = write.writer();
        let around = match writer.as_assignment() {
            Some(_) if writer.covers(read) => continue,
            Some(_) => {
                writer.parent().filter(|at| matches!(at.kind(), Kind::Block | Kind::Sequence))
            }
            None => write.is_written().then_some(writer),
        };
        recent.push(write);
        if write.function() == read.function() && around.is_some_and(|around| around.covers(read)) {
            return Some(recent);
        }
    }
    None
}

impl<'t> Model<'t> {
    pub fn writes_reaching(&self, read: Node<'t>) -> Vec<Node<'t>> {
        let Some(variable) = read.variable() else { return Vec::new() };
        recent_writes(variable, read)
            .unwrap_or_else(|| variable.with_inherited().flat_map(Variable::writes).collect())
    }

    fn reaching(&self, variable: Variable<'t>) -> Rc<Reaching<'t>> {
        let reads = variable.reads(Need::UntilSettled);
        if let Some(known) = self.reaching.borrow().get(&variable) {
            return Rc::clone(known);
        }
        let mut reaching = Reaching::default();
        // Adding to a list takes nothing out of it, and skipping those uses keeps long lists
        // linear.
        for read in reads.filter(|&read| !self.is_only_added_to(read)) {
            let Some(writes) = recent_writes(variable, read) else {
                reaching.open.push(read);
                continue;
            };
            writes
                .into_iter()
                .for_each(|write| reaching.by_write.entry(write).or_default().push(read));
        }
        Rc::clone(self.reaching.borrow_mut().entry(variable).or_insert(Rc::new(reaching)))
    }

    fn is_only_added_to(&self, read: Node) -> bool {
        read.method_call().is_some_and(|call| {
            let mut roles = self.catalog.roles(call.callee().text()).peekable();
            roles.peek().is_some() && roles.all(|role| matches!(role, Role::Insert))
        })
    }

    /// The uses that see what `write` assigned. For a use of a collection, those that see the same
    /// collection.
    pub fn reads_reached(&self, write: Node<'t>) -> Vec<Node<'t>> {
        let Some(variable) = write.variable() else { return Vec::new() };
        let is_write = write.is_written() || write.is(Kind::Keyed);
        let own = self.reaching(variable);
        let writes = match own.by_write.is_empty() {
            true => Vec::new(),
            false if is_write => vec![write],
            false => self.writes_reaching(write),
        };
        let mut reads: Vec<_> =
            writes.iter().filter_map(|write| own.by_write.get(write)).flatten().copied().collect();
        variable.with_inherited().for_each(|field| reads.extend(&self.reaching(field).open));
        reads
    }

    /// Every use of what a node names, whichever assignment it sees.
    pub fn all_reads(&self, name: Node<'t>) -> impl Iterator<Item = Node<'t>> + use<'t> {
        let reads = name.variable().into_iter().flat_map(|variable| variable.reads(Need::Always));
        // A use may belong to another variable of that name, whose declaration is not parsed yet.
        reads.filter(|read| read.variable().is_some())
    }
}

impl<'t> Model<'t> {
    /// The uses of a variable where text is added to its value, as in `dir + ".tar"` or
    /// `${dir}.bak`.
    pub fn extended_reads(&self, holder: Node<'t>) -> Vec<Node<'t>> {
        let is_extended = |after: &str| {
            let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | ')');
            let rest = after.trim_start_matches(is_in_name);
            let (members, rest) =
                (&after[..after.len() - rest.len()], rest.trim_start_matches(' '));
            let added = rest.strip_prefix('}').or_else(|| {
                rest.strip_prefix('+').map(|it| it.trim_start_matches([' ', '"', '\'', '`']))
            });
            members
                .split('.')
                .any(|name| self.catalog.roles(name).any(|role| matches!(role, Role::Sibling(_))))
                || added.is_some_and(|it| {
                    it.starts_with(|c: char| {
                        c.is_alphanumeric() || matches!(c, '.' | '-' | '_' | '~')
                    })
                })
        };
        let Some(variable) = holder.variable() else { return Vec::new() };
        let all = self.memoized(&self.extended, variable, Rc::default, || {
            variable.reads_before_text(is_extended).into()
        });
        all.iter().copied().filter(|&read| self.writes_reaching(read).contains(&holder)).collect()
    }
}
