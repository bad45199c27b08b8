//! A self-cleaning mint that leaves something all the same: its name is used after its guard has
//! gone, or the process ends while the guard is alive.

use crate::catalog::{Cleanup, Role, WORDS, has};
use crate::diagnostic::Verdict;
use crate::flow::{self, Event, Flow, Worklist};
use crate::ir::{Call, Kind, Node};
use crate::semantic::Model;
use crate::semantic::mints::MintCall;
use crate::source::Span;
use crate::verdict::creation::{Start, judge_hand_made};
use crate::verdict::{Judgement, Outcome, Thoroughness};

/// What went wrong, and the verdict.
pub fn check<'t>(
    model: &Model<'t>,
    mint: &MintCall<'t>,
    thoroughness: Thoroughness,
) -> Option<(String, Judgement)> {
    let (file, label) = (mint.call.file(), &mint.label);
    let may_be_outlived = model.catalog.may_be_outlived(file.text(), mint.call.callee().span().end);
    let has_guard = matches!(mint.row.cleanup, Cleanup::Guard)
        || mint.row.kept_by.is_some() && mint.row.cleanup == Cleanup::Itself;
    if !has_guard || (!may_be_outlived && file.keywords.exits.is_empty()) {
        return None;
    }
    let guard = unwrapped(model, *mint.call);
    let alive = lifetime(model, guard)?;
    if let Some(outcome) = exit_within(model, guard, alive) {
        return Some((
            format!("the process ends before `{label}` can remove its temp path"),
            outcome.into(),
        ));
    }
    let is_temporary = alive == guard.span();
    let later = may_be_outlived.then(|| model.bounded(|| names_after(model, guard, alive)).0)?;
    // A file's name is drawn to be written to. A directory's may only stand for one that is
    // missing.
    let start = if is_temporary && mint.row.directory == Some(false) {
        Start::Name
    } else {
        Start::Literal
    };
    let judged = later.into_iter().map(|name| judge_hand_made(model, name, start, thoroughness));
    let worst = judged
        .min_by_key(|it| it.outcome.verdict)
        .filter(|it| it.outcome.verdict.is_likely_leak())?;
    Some((format!("a name from `{label}` outlives its guard, and is made again"), worst))
}

/// `tempdir().unwrap()` is the guard that `tempdir()` makes.
fn unwrapped<'t>(model: &Model<'t>, call: Node<'t>) -> Node<'t> {
    let wrapper = |node: &Node<'t>| {
        node.method_call().filter(|&it| has!(model.roles(it), Role::Wrapper(_))).map(Node::from)
    };
    std::iter::successors(Some(call), wrapper).last().unwrap_or(call)
}

/// The code in which the guard is alive. `None` if it goes elsewhere, or nothing says when it ends.
fn lifetime<'t>(model: &Model<'t>, guard: Node<'t>) -> Option<Span> {
    let takes_path = |node: Node| {
        node.member_taken().is_some_and(|it| model.catalog.data.path_members.has(it.text()))
    };
    if takes_path(guard) {
        // A temporary lives to the end of its statement, so only a name that leaves the statement
        // outlives it.
        return Some(guard.span());
    }
    let assignment = guard.assigned_by()?;
    let (name, start) = (assignment.target(), guard.span().start);
    if let Some(block) = assignment.block() {
        return Some(Span::new(start, block.end));
    }
    let variable = name.variable().filter(|it| name.is(Kind::Name) && !it.is_exported())?;
    let block = assignment.parent()?;
    let mut end = model.catalog.data.static_keyword.as_ref().map(|_| variable.scope().end);
    for read in model.all_reads(name) {
        let is_closed = |call: Call<'t>| WORDS.closers.has(model.callee_name(call));
        match read.method_call().or(read.passed_to()).filter(|&call| is_closed(call)) {
            Some(call) if block.covers(call) && call.function() == guard.function() => {
                return Some(Span::new(start, call.span().end));
            }
            _ if read.member_taken().is_none() && !read.is_borrowed() => end = None,
            _ => {}
        }
    }
    end.map(|end| Span::new(start, end))
}

fn exit_within<'t>(model: &Model<'t>, guard: Node<'t>, alive: Span) -> Option<Outcome> {
    let offsets: Vec<_> =
        guard.file().keywords.exits.iter().copied().filter(|&at| alive.holds(at)).collect();
    let calls = guard.file().nodes_kept_at(&offsets).filter_map(Node::called);
    let exits = calls
        .filter(|&call| call.function() == guard.function() && has!(model.roles(call), Role::Exit));
    let outcomes = exits.map(|call| {
        let mut around = call.climb_in_function().take_while(|(_, parent)| !parent.covers(guard));
        let is_conditional =
            around.any(|(_, parent)| matches!(parent.kind(), Kind::If | Kind::Catch));
        let verdict = if is_conditional { Verdict::LeaksOnFailure } else { Verdict::Leaks };
        Outcome::new(verdict, call, "this ends the process, and no guard cleans up")
    });
    outcomes.min_by_key(|outcome| outcome.verdict)
}

/// The expressions that hold the guard's path once it has gone.
fn names_after<'t>(model: &Model<'t>, guard: Node<'t>, alive: Span) -> Vec<Node<'t>> {
    let mut names = Vec::new();
    let mut worklist =
        Worklist::of(model, [Flow { purpose: flow::Purpose::Use, ..Flow::at(guard) }]);
    let statement =
        guard.climb().find(|(_, parent)| matches!(parent.kind(), Kind::Block | Kind::Sequence));
    let end = statement
        .filter(|_| alive == guard.span())
        .map_or(alive.end, |(statement, _)| statement.span().end);
    while let Some(flow) = worklist.pop() {
        let is_own = flow.node.function() == guard.function() || alive == guard.span();
        let is_returned = flow.node.parent().is_some_and(|parent| parent.is(Kind::Return));
        let is_outside =
            !Span::new(alive.start, end).holds(flow.node.span().start) && !flow.node.covers(guard);
        if flow.is_path()
            && is_own
            && flow.frames.is_empty()
            && (is_outside || (is_returned && flow.node != guard))
        {
            names.push(flow.node);
        } else if flow.frames.is_empty() && is_own {
            let nexts = flow::step(model, &flow).into_iter();
            nexts.for_each(|event| {
                if let Event::Next(next) = event {
                    worklist.push(next)
                }
            });
        }
    }
    names
}
