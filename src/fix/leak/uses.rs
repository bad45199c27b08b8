//! Where a path, and all that is made from it, can get to. The verdicts follow a path only where
//! they are sure; a fixer needs the opposite, every place that may still hold it.

use crate::catalog::{Role, WORDS, has};
use crate::fix::surroundings::Context;
use crate::ir::{Call, Function, Kind, Node};
use crate::semantic::hooks;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Uses<'t> {
    pub nodes: Vec<Node<'t>>,
    /// Targets and calls that keep it where a later test can find it.
    pub stores: Vec<Node<'t>>,
    /// It is kept in a field of `this`.
    pub is_in_field: bool,
    /// It leaves the function that made it, by `return` or `yield`.
    pub is_returned: bool,
    pub is_yielded: bool,
}

struct Search<'c, 't> {
    cx: &'c Context<'t>,
    uses: Uses<'t>,
    /// Each with the function whose variable it is a use of.
    pending: Vec<(Node<'t>, Option<Function<'t>>)>,
    start: Node<'t>,
}

impl<'t> Uses<'t> {
    pub fn of(cx: &Context<'t>, start: Node<'t>) -> Self {
        Self::in_frame(cx, start, start.function())
    }

    fn in_frame(cx: &Context<'t>, start: Node<'t>, frame: Option<Function<'t>>) -> Self {
        let mut search = Search { cx, uses: Uses::default(), pending: vec![(start, frame)], start };
        let mut seen = FxHashSet::default();
        while let Some((node, frame)) = search.pending.pop() {
            if seen.insert(node) {
                search.uses.nodes.push(node);
                search.follow(node, frame);
            }
        }
        search.uses
    }

    /// The file's shared variables that can come to hold it, at any remove.
    pub fn keepers(cx: &Context<'t>, start: Node<'t>) -> Vec<Node<'t>> {
        let (mut found, mut pending) = (Vec::<Node>::new(), vec![start]);
        while let Some(node) = pending.pop() {
            // A closure that reads one can be kept in another.
            let around = node.functions_around();
            let frame = around.take_while(|&it| !hooks::is_suite(&cx.model, it)).last();
            for store in Self::in_frame(cx, node, frame).stores {
                let name = base(store.as_call().and_then(|it| it.receiver()).unwrap_or(store));
                let is_new = !found.iter().any(|it| it.is_same_variable(name));
                if name.variable().is_some() && is_new && !cx.is_imported(name) {
                    found.push(name);
                    pending.extend(cx.model.all_reads(name));
                }
            }
        }
        found
    }
}

/// `a` of `a.b[c]`.
fn base(node: Node) -> Node {
    std::iter::successors(Some(node), |it| Some(it.as_access()?.object())).last().unwrap_or(node)
}

impl<'t> Search<'_, 't> {
    /// A closure that uses the path carries it too, so the climb goes on to the end of the frame.
    fn follow(&mut self, node: Node<'t>, frame: Option<Function<'t>>) {
        let steps = node.climb().take_while(|(_, parent)| Some(*parent) != frame.map(Node::from));
        for (child, parent) in steps {
            if let Some(assignment) = child.assigned_by() {
                let written = assignment.target().subexpressions();
                let mut leaves: Vec<_> =
                    written.filter(|it| it.is(Kind::Name) && it.is_written()).collect();
                leaves.extend(assignment.target().as_access().map(Node::from));
                leaves.into_iter().for_each(|target| self.keep_in(target, target));
            } else if let Some(call) = child.passed_to() {
                self.pass(child, call);
            } else if matches!(parent.kind(), Kind::Return | Kind::Yield)
                && parent.function() == frame
            {
                return self.hand_back(parent, frame);
            } else if parent.is(Kind::Test) {
                return;
            }
        }
    }

    /// `place` is a target, or a receiver that keeps what the call `by` gives it.
    fn keep_in(&mut self, place: Node<'t>, by: Node<'t>) {
        let (model, base) = (&self.cx.model, base(place));
        // `self.cache[key] = …` changes what the class holds, and `self.dir = …` only hides it.
        let field =
            base.member_taken().filter(|&field| *field != by).and_then(|field| field.variable());
        let is_of_class =
            field.is_some_and(|it| it.writes().any(|write| write.function().is_none()));
        let is_of_instance =
            base.is(Kind::This) && !is_of_class && !self.cx.source(place).contains("__class__");
        let owner = base.variable().and_then(|it| it.writes().next()?.function());
        let is_local = |it: &Function<'t>| {
            !hooks::is_suite(model, *it)
                && base.variable().is_some_and(|own| it.span().covers(own.scope()))
        };
        match owner.filter(is_local).filter(|_| !self.cx.is_imported(base)) {
            Some(owner) => {
                self.pending.extend(model.all_reads(base).map(|read| (read, Some(owner))))
            }
            None if is_of_instance => self.uses.is_in_field = true,
            None => self.uses.stores.push(by),
        }
    }

    fn pass(&mut self, argument: Node<'t>, call: Call<'t>) {
        let model = &self.cx.model;
        let name = model.callee_name(call);
        let keeps = has!(model.roles(call), Role::Insert | Role::Extend)
            || WORDS.keepers.iter().any(|it| name.starts_with(it));
        match call.receiver() {
            _ if WORDS.process_setters.has(name) => self.uses.stores.push(*call),
            Some(receiver) if keeps => self.keep_in(receiver, *call),
            _ => {}
        }
        for function in model.functions(call.callee()) {
            let names =
                function.parameter_for(argument, 0).into_iter().flat_map(Node::subexpressions);
            let reads = names
                .filter(|it| it.is(Kind::Name) && it.is_written())
                .flat_map(|it| model.all_reads(it));
            self.pending.extend(reads.map(|read| (read, Some(function))));
        }
    }

    fn hand_back(&mut self, by: Node<'t>, frame: Option<Function<'t>>) {
        let Some(function) = frame else { return };
        if function.covers(self.start) {
            self.uses.is_yielded |= by.is(Kind::Yield);
            self.uses.is_returned |= by.is(Kind::Return);
        }
        let callers = self.cx.model.callers(function);
        let calls = callers.calls.iter().copied().chain(function.passed_to());
        self.pending.extend(calls.map(|call| (*call, call.function())));
    }
}
