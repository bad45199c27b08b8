//! A value is part of a larger expression.

use super::{Event, Flow, Purpose, Removal, Stepper, diversions};
use crate::catalog::{Role, Slot, WordList, has};
use crate::ir::{Access, Kind, Node, Usage};
use crate::roots::is_slash;
use crate::semantic::{Step, caps};

impl<'t> Stepper<'_, 't> {
    pub(super) fn leave(&mut self, flow: &Flow<'t>) {
        let node = flow.node;
        if node.is_written() {
            return self.bind(node.unkeyed(), flow.clone());
        }
        // Looking a name up makes sure that no nearer declaration of it is still unparsed.
        node.variable();
        match node.usage() {
            Usage::Statement | Usage::Target(_) => {}
            Usage::Result(around) => self.next(flow.to(around)),
            Usage::Condition(branch) => self.emit(Event::Tested(*branch)),
            Usage::Arm(branch) => self.next(diversions::chosen_by(self.model, *branch, flow)),
            Usage::Value(assignment) => {
                self.bind(assignment.target(), flow.clone());
                let is_used = |around: Node| !matches!(around.kind(), Kind::Block | Kind::If);
                let has_value =
                    assignment.parent().is_some_and(is_used) && !assignment.is_written();
                self.next(has_value.then(|| flow.to(assignment)));
            }
            Usage::Collection(each) => flow
                .through(Step::Item)
                .into_iter()
                .for_each(|item| self.bind(each.pattern(), item)),
            Usage::LoopBody(each) => self.next(flow.to(each).inside(Step::Item)),
            Usage::Object(access) if access.is_written() => {}
            Usage::Object(access) => self.enter_member(access, flow),
            Usage::Callee(call) => self.emit(Event::Invoked(call)),
            Usage::Argument(call) => self.enter_call(call, Some(node), flow),
            Usage::Part(whole) => self.enter_whole(whole, flow),
        }
    }

    fn enter_whole(&mut self, whole: Node<'t>, flow: &Flow<'t>) {
        let is_the_path = flow.is_path() && flow.depth == 0 && flow.purpose == Purpose::Any;
        match whole.kind() {
            Kind::Fallback => self.next(diversions::chosen_by(self.model, whole, flow)),
            Kind::Test => self.emit(Event::Tested(whole)),
            Kind::List => {
                let position = flow.node.position();
                let is_tuple = position < caps::POSITIONS
                    && whole.parts().take(caps::POSITIONS).all(|item| !item.is(Kind::Spread));
                let step = if is_tuple { Step::Position(position) } else { Step::Item };
                self.next(flow.to(whole).inside(step));
            }
            Kind::Keyed | Kind::Spread => self.enter_entry(whole, flow),
            Kind::Concat if flow.is_path() && flow.node.position() == 0 => {
                self.next(self.appended(flow.to(whole)))
            }
            // `paths += [path]`
            Kind::Concat if matches!(flow.shape.last(), Some(Step::Item | Step::Position(_))) => {
                self.next(flow.to(whole).through(Step::Item).map(|item| item.inside(Step::Item)))
            }
            Kind::PathJoin if flow.is_path() => self.next(self.joined_onto(whole, flow)),
            // `owners[path] = …` keeps the path as a key, which a loop over `owners` gets.
            Kind::Index if whole.is_written() && is_the_path => {
                match whole.as_access().map(Access::object).filter(|it| it.variable().is_some()) {
                    Some(table) => self.store(table, flow.clone().inside(Step::Item)),
                    None => self.emit(Event::Escape(whole)),
                }
            }
            Kind::Return => self.leave_function(whole, flow),
            // A fixture or a context manager hands over what it yields.
            Kind::Yield if whole.function().is_some_and(|it| it.decorators().len() > 0) => {
                self.leave_function(whole, flow)
            }
            Kind::Export if flow.node.is(Kind::Name) => {}
            Kind::Yield | Kind::Export => self.emit(Event::Escape(whole)),
            _ => self.emit(Event::Other(whole)),
        }
    }

    /// The value is that of a field, a keyword argument or a spread.
    fn enter_entry(&mut self, entry: Node<'t>, flow: &Flow<'t>) {
        let Some(holder) = entry.parent() else { return };
        let item = || flow.through(Step::Item);
        match (holder.as_call(), entry.is(Kind::Keyed)) {
            (Some(call), true) => self.enter_call(call, Some(entry), flow),
            (Some(call), false) => {
                self.enter_call(call, Some(entry), item().as_ref().unwrap_or(flow))
            }
            (None, true) => {
                self.next(flow.to(holder).inside(self.model.step_of(entry)));
                self.reach_reads(entry, flow.clone());
            }
            (None, false) if holder.is(Kind::List) => {
                self.next(item().map(|item| item.to(holder).inside(Step::Item)))
            }
            (None, false) => self.next(flow.to(holder)),
        }
    }

    fn enter_member(&mut self, access: Access<'t>, flow: &Flow<'t>) {
        let (data, step) = (&self.model.catalog.data, self.model.step_of(*access));
        let is = |name: &str| flow.is_path() && Step::Key(name) == step;
        let named = |names: &WordList| names.iter().any(is);
        let result = access.called().map_or(*access, Node::from);
        if let Some(inner) = flow.through(step) {
            self.next(inner.to(access));
        } else if !flow.joined && named(&data.path_members) {
            self.next(flow.to(result));
        } else if named(&data.remover_members) {
            self.next(flow.to(access).removed_by(Removal::at(result)));
        } else if data.parent_member.as_deref().is_some_and(is) {
            self.next(flow.to(access).deeper(-1));
        } else if let Some(call) = access.called() {
            self.enter_call(call, None, flow);
        } else if !flow.is_path() {
        } else if matches!(step, Step::Position(_)) && access.is(Kind::Member) {
            // `NamedTempFile::keep()` returns `(File, PathBuf)`: either field stands for the path.
            self.next(flow.to(access));
        } else if has!(self.model.roles_of(*access), Role::Remover(it) if it.path == Slot::Receiver)
        {
            // `stack.callback(path.unlink)` hands on the method.
            self.next(flow.to(access).removed_by(Removal::at(access)));
        } else {
            self.emit(Event::Other(*access));
        }
    }

    /// `${path}/name` is below the path, and `${path}.bak` is beside it.
    fn appended(&self, mut flow: Flow<'t>) -> Flow<'t> {
        let parts = flow.node.parts().skip(1);
        let added: String =
            parts.map(|part| self.model.values(part)[0].pattern().into_owned()).collect();
        flow.sibling |= !added.is_empty() && !added.starts_with(is_slash);
        flow.deeper(levels(&added))
    }

    pub(super) fn joined_onto(&self, joiner: Node<'t>, flow: &Flow<'t>) -> Option<Flow<'t>> {
        let joined = self.model.joined(joiner)?;
        let position = joined.parts.iter().position(|&part| part == flow.node);
        let later = &joined.parts[position.filter(|&at| at == 0 || joined.resets)? + 1..];
        let added = later.iter().map(|part| part.string().map_or(1, levels)).sum();
        Some(Flow { joined: true, ..flow.to(joiner).deeper(added) })
    }
}

/// How many levels a relative path goes down.
fn levels(path: &str) -> i32 {
    let level = |name| if name == ".." { -1 } else { i32::from(!matches!(name, "" | ".")) };
    path.split(is_slash).map(level).sum()
}
