//! A path that is made by hand is often spelled out again where it is removed.

use super::{Outcome, Subject, judge};
use crate::catalog::{Role, has};
use crate::diagnostic::Verdict;
use crate::flow::Flow;
use crate::ir::{Kind, Node};
use crate::semantic::{Model, Source, caps, hooks};

/// What becomes of the path where it is spelled again, if that is better than a leak.
pub fn judge_twins<'t>(model: &Model<'t>, subject: &Subject<'_, 't>) -> Option<Outcome> {
    let (same, alike): (Vec<_>, Vec<_>) =
        twins(model, subject.made).into_iter().partition(|(_, is_same)| *is_same);
    let removal = |twins: Vec<(Node<'t>, bool)>| {
        let starts = twins.into_iter().map(|(twin, _)| Flow::at(twin)).collect();
        Some(judge(model, starts, subject).outcome).filter(|it| it.verdict != Verdict::Leaks)
    };
    removal(same).or_else(|| {
        let evidence = removal(alike)?.evidence.map(|(at, _)| (at, "this may be the same path"));
        Some(Outcome { verdict: Verdict::Unknown, evidence })
    })
}

/// The other expressions in the file that are written alike, where a removal can follow this one's
/// creation. Each says whether it is surely the same path.
fn twins<'t>(model: &Model<'t>, path: Node<'t>) -> Vec<(Node<'t>, bool)> {
    let is_steady = |part: Node<'t>| {
        !part.is(Kind::Call)
            || has!(model.roles(part), Role::Joiner { .. } | Role::Root | Role::Converter(_))
    };
    if !path.subexpressions().all(is_steady) {
        return Vec::new();
    }
    let longest = path.subexpressions().filter_map(Node::string).max_by_key(|it| it.len());
    let marks: Vec<_> = match longest {
        Some(text) if text.contains(char::is_alphanumeric) => {
            path.file().spelled(text).take(caps::TWINS).collect()
        }
        None if path.is(Kind::Name) => model.all_reads(path).take(caps::TWINS).collect(),
        _ => Vec::new(),
    };
    let alike = marks.into_iter().filter_map(|mark| {
        let around = std::iter::once(mark).chain(mark.ancestors());
        let mut near = around.take_while(|it| it.source().len() <= path.source().len());
        near.find(|it| it.kind() == path.kind() && it.source() == path.source())
    });
    alike
        .filter(|&twin| twin != path)
        .filter_map(|twin| Some((twin, is_same(model, twin, path)?)))
        .collect()
}

/// `None` if it is another path, or is removed at another time.
fn is_same<'t>(model: &Model<'t>, twin: Node<'t>, path: Node<'t>) -> Option<bool> {
    let is_in_hook = hooks::teardown_around(model, twin).is_some_and(|it| it.is(Kind::Function));
    let suites = hooks::suite_around(model, twin).zip(hooks::suite_around(model, path));
    if suites.is_some_and(|(suite, _)| !suite.covers(path))
        || !(is_in_hook || path.precedes(twin))
        || (is_in_hook && twin.class() != path.class() && twin.class().is_some())
    {
        return None;
    }
    let mut is_sure = true;
    let variables = |node: Node<'t>| node.subexpressions().filter(|it| it.variable().is_some());
    for (own, other) in variables(path).zip(variables(twin)) {
        let is_parameter =
            || model.origins(own).iter().all(|it| matches!(it.source, Source::Parameter(_)));
        match (model.writes_reaching(own), model.writes_reaching(other)) {
            (own, other) if own == other => {}
            // The callers may pass what the teardown uses.
            _ if is_in_hook && is_parameter() => is_sure = false,
            _ => return None,
        }
    }
    Some(is_sure)
}
