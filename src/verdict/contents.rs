//! What is made inside a minted directory, and beside it.

use super::creation::{Start, judge_hand_made};
use super::{Outcome, Subject, effects, judge, step};
use crate::catalog::{Role, has, last_part};
use crate::flow::{Event, Flow, Purpose, Worklist};
use crate::ir::{Call, Node};
use crate::semantic::Model;
use crate::source::Span;

pub const BESIDE: &str = "this is made beside it, and is not removed with it";

/// The call that puts something into the directory, unless anything is taken out of it before
/// `removal`.
pub fn left_inside<'t>(
    model: &Model<'t>,
    removal: Node<'t>,
    subject: &Subject<'_, 't>,
) -> Option<Call<'t>> {
    let earlier = removal.function().map(|it| Span::new(it.span().start, removal.span().start));
    if earlier.is_some_and(|earlier| removal.file().keywords.removes_in(earlier)) {
        return None;
    }
    let mut filled = None;
    let starts =
        [subject.made, subject.anchor].map(|at| Flow { purpose: Purpose::Use, ..Flow::at(at) });
    let mut worklist = Worklist::of(model, starts);
    while let Some(flow) = worklist.pop() {
        for event in step(model, &flow) {
            match event {
                Event::Next(next) if next.removal.is_some() && next.depth > 0 => return None,
                Event::Next(next) if !next.sibling && next.removal.is_none() => worklist.push(next),
                Event::Call { call, .. }
                    if flow.depth > 0 && has!(model.roles(call), Role::Remover(_)) =>
                {
                    return None;
                }
                Event::Call { call, .. }
                    if flow.depth > 0 && effects::creates(model, call, &flow) =>
                {
                    filled = filled.or(Some(call))
                }
                _ => {}
            }
        }
    }
    filled
}

/// The worst verdict of the paths that are made beside a mint, such as `dir + ".tar"`, where that
/// is a likely leak.
pub fn judge_siblings<'t>(
    model: &Model<'t>,
    starts: &[Flow<'t>],
    subject: &Subject<'_, 't>,
) -> Option<Outcome> {
    let writes = subject
        .made
        .ancestors()
        .take_while(|it| it.function() == subject.made.function())
        .find_map(Node::as_assignment);
    let holders =
        writes.into_iter().flat_map(|it| it.target().subexpressions()).filter(|it| it.is_written());
    let reads = holders.flat_map(|holder| model.extended_reads(holder));
    let reads: Vec<_> = reads.map(Flow::at).collect();
    let mut siblings = Vec::new();
    if let Some(archive) = reads.is_empty().then(|| packed_beside(model, subject)).flatten() {
        let outcome =
            judge(model, vec![Flow::at(archive)], &Subject::at(archive, subject.thoroughness))
                .outcome;
        return outcome
            .verdict
            .is_likely_leak()
            .then(|| Outcome::new(outcome.verdict, archive, BESIDE));
    }
    let mut worklist = Worklist::of(model, reads.into_iter().chain(starts.iter().cloned()));
    while let Some(flow) = worklist.pop() {
        // The way to a sibling is within one expression: it never goes through another variable.
        if flow.node.assigned_by().is_some()
            || flow.node.is_written()
            || flow.node.passed_to().is_some_and(|it| model.roles(it).is_empty())
        {
            continue;
        }
        for event in step(model, &flow) {
            match event {
                Event::Next(next)
                    if !next.node.covers(flow.node) || next.depth > 0 && !next.sibling => {}
                Event::Next(next) if next.sibling => {
                    siblings.extend((flow.depth == 0).then_some(next.node))
                }
                Event::Next(next) if next.removal.is_none() => worklist.push(next),
                _ => {}
            }
        }
    }
    let outcomes = siblings.into_iter().map(|sibling| {
        (sibling, judge_hand_made(model, sibling, Start::Literal, subject.thoroughness).outcome)
    });
    let (sibling, outcome) = outcomes.min_by_key(|(_, outcome)| outcome.verdict)?;
    outcome.verdict.is_likely_leak().then(|| Outcome::new(outcome.verdict, sibling, BESIDE))
}

/// A call such as `make_archive(dir, "zip")`, which makes `dir.zip`.
fn packed_beside<'t>(model: &Model<'t>, subject: &Subject<'_, 't>) -> Option<Call<'t>> {
    let file = subject.made.file();
    model.catalog.data.api.iter().find_map(|row| {
        let Role::Creator(creator) = &row.role else { return None };
        let names = row
            .names
            .iter()
            .map(|name| last_part(name))
            .filter(|name| creator.beside && file.names_creator(name));
        names.flat_map(|name| file.spelled(name)).filter_map(Node::called).find(|&call| {
            model
                .argument(call, &creator.path)
                .node()
                .is_some_and(|it| model.origin_nodes(it).any(|it| it == subject.made))
        })
    })
}
