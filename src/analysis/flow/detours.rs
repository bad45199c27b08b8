//! Where a value only perhaps arrives, or arrives as something else.

use super::Flow;
use crate::analysis::Analysis;
use crate::analysis::trace::Step;
use crate::catalog::Role;
use crate::ir::{Kind, NodeId, Question};

/// How many neighbouring uses of a variable are looked at.
const NEARBY: usize = 8;

impl<'t> Analysis<'t> {
    /// The variable that last held the value, if `node` reads it.
    fn variable_read_in(&self, node: NodeId, flow: &Flow<'t>) -> Option<NodeId> {
        let tree = self.tree;
        let place = *flow.places.last()?;
        tree.descend(node)
            .take(64)
            .any(|part| tree[part].binding == tree[place].binding)
            .then_some(place)
    }

    /// The flow as the value of `kept ? other : dir` or `other ?? dir`.
    pub(super) fn chosen_by(&self, choice: NodeId, flow: &Flow<'t>) -> Flow<'t> {
        let tree = self.tree;
        let is_avoidable = || match tree[choice].children[..] {
            [first, ..] if first == flow.node || self.is_about_path(first, flow) => false,
            _ if tree[choice].kind == Kind::Fallback => true,
            _ => tree.rest(choice).iter().any(|&arm| self.variable_read_in(arm, flow).is_none()),
        };
        let is_made_before = self
            .variable_read_in(flow.node, flow)
            .is_some_and(|place| !tree[choice].span.covers(tree[place].span));
        flow.to(choice).perhaps((is_made_before && is_avoidable()).then_some(choice))
    }

    /// The branch that can skip `call`, once the value that it is given exists.
    pub(super) fn branch_that_skips(&self, call: NodeId, flow: &Flow<'t>) -> Option<NodeId> {
        let tree = self.tree;
        let place = self.variable_read_in(flow.node, flow)?;
        let mut around = tree.climb(call).take_while(|&(_, parent)| {
            tree[parent].kind != Kind::Function && !tree[parent].span.covers(tree[place].span)
        });
        let skips = |&(child, branch): &(NodeId, NodeId)| match tree[branch].children[..] {
            [condition, _] if tree[branch].kind == Kind::If => {
                child != condition && !self.is_about_path(condition, flow)
            }
            _ => false,
        };
        around.find(skips).map(|(_, branch)| branch)
    }

    /// An assignment between `write` and `read` that can put another path in the variable, as one inside a `try` does.
    pub(super) fn replaced_before(&self, write: NodeId, read: NodeId) -> Option<NodeId> {
        let tree = self.tree;
        let writes = &tree[tree[write].binding?].writes;
        let block =
            tree[self.writer(write)].parent.filter(|_| tree[write].written && writes.len() > 1)?;
        let later = &writes
            [writes.partition_point(|&other| tree[other].span.start <= tree[write].span.start)..];
        let assignments = later.iter().take(NEARBY).map(|&other| (other, self.writer(other)));
        let mut between = assignments.filter(|&(other, assignment)| {
            tree[assignment].kind == Kind::Assign
                && tree[other].function == tree[read].function
                && tree[other].function == tree[write].function
                && tree[block].span.covers(tree[assignment].span)
                && tree[assignment].span.end <= tree[read].span.start
        });
        // `path = None` says that the path has been dealt with.
        let is_blank = |value: NodeId| match tree[value].kind {
            Kind::Null | Kind::False => true,
            Kind::Text => tree[value].text.is_empty(),
            _ => matches!(&*tree[value].text, "undefined" | "None"),
        };
        let replaces = |&(other, assignment): &(NodeId, NodeId)| {
            !tree.child(assignment, 1).is_some_and(is_blank) && self.drops_old_value(other)
        };
        between.find(replaces).map(|(_, assignment)| assignment)
    }

    /// Whether a teardown empties the list before it comes to `read`.
    pub(super) fn is_emptied_before(
        &self,
        read: NodeId,
        filled_at: NodeId,
        flow: &Flow<'t>,
    ) -> bool {
        let tree = self.tree;
        let Some(list) = tree[read]
            .binding
            .map(|list| &tree[list])
            .filter(|_| flow.shape.last() == Some(&Step::Item))
        else {
            return false;
        };
        let Some(teardown) = self.teardown_around(read).map(|teardown| tree[teardown].span) else {
            return false;
        };
        if teardown.covers(tree[filled_at].span) {
            return false;
        }
        self.ask(Question::Mentions(&list.name, teardown));
        let at = tree[read].span;
        let mut earlier = [&list.reads, &list.writes].into_iter().flat_map(|uses| {
            uses[..uses.partition_point(|&used| tree[used].span.start < at.start)]
                .iter()
                .rev()
                .take(NEARBY)
        });
        earlier.any(|&used| {
            let statement =
                self.statement_that_empties(used).filter(|_| teardown.covers(tree[used].span));
            statement.is_some_and(|statement| {
                let is_around =
                    |block: NodeId| tree[block].kind == Kind::Block && tree[block].span.covers(at);
                tree[statement].span.end <= at.start
                    && tree[statement].parent.is_some_and(is_around)
            })
        })
    }

    /// `list = []`, `list.length = 0` or `list.clear()`.
    fn statement_that_empties(&self, list: NodeId) -> Option<NodeId> {
        let tree = self.tree;
        let member = tree.leads(list, Kind::Member);
        if let Some(call) = member.and_then(|member| tree.leads(member, Kind::Call)) {
            return self.roles(call).iter().any(|role| matches!(role, Role::Clear)).then_some(call);
        }
        let assignment = tree.leads(member.unwrap_or(list), Kind::Assign)?;
        let value = &tree[tree.child(assignment, 1)?];
        let is_empty = match member {
            Some(_) => value.kind == Kind::Number && *value.text == *"0",
            None => value.kind == Kind::List && value.children.is_empty(),
        };
        is_empty.then_some(assignment)
    }

    /// Whether `path.replace(…)` changes more than its slashes.
    pub(super) fn changes_name(&self, call: NodeId) -> bool {
        let tree = self.tree;
        let is_slashes = |text: NodeId| {
            tree[text].kind == Kind::Text && !tree[text].text.contains(char::is_alphanumeric)
        };
        match *tree.rest(call) {
            [] => false,
            [old, new] => !is_slashes(new) || (tree[old].kind == Kind::Text && !is_slashes(old)),
            _ => true,
        }
    }
}
