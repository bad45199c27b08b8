//! What `run --trace` adds to a run's report, as text and as JSON.

use super::{Context, escape};
use crate::runtime::attribution::traced::{Tally, TracedLine};
use crate::runtime::trace::Place;
use crate::words::grouped;
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::collections::BTreeMap;

const MOST_CALLERS: usize = 5;
const MOST_TESTS: usize = 3;

pub fn place(context: &dyn Context, (path, line): &Place) -> String {
    format!("{}:{line}", escape::line(&context.shown(path)))
}

/// The items that left the most, each with its count.
fn largest(lead: &str, mut items: Vec<(String, usize)>, most: usize, plural: &str) -> Vec<String> {
    items.retain(|&(_, left)| left > 0);
    items.sort_by_key(|&(_, left)| Reverse(left));
    let rest = items.len().saturating_sub(most);
    let shown = items.iter().take(most);
    let shown = shown.map(|(item, left)| format!("{lead} {item} ({})", grouped(*left)));
    shown.chain((rest > 0).then(|| format!("and {} more {plural}", grouped(rest)))).collect()
}

/// What stands under the line in the table: who named its paths, who called it, and in which tests.
pub fn details(context: &dyn Context, line: &TracedLine) -> Vec<String> {
    let places = |places: &BTreeMap<Place, Tally>| {
        places.iter().map(|(at, tally)| (place(context, at), tally.left)).collect()
    };
    let tests = line.tests.iter().map(|(name, left)| (escape::line(name), *left)).collect();
    [
        largest("named at", places(&line.named_at), MOST_CALLERS, "names"),
        largest("called from", places(&line.callers), MOST_CALLERS, "callers"),
        largest("in test", tests, MOST_TESTS, "tests"),
    ]
    .concat()
}

/// One sentence for each line that leaked without a warning from `check`, the worst first.
pub fn unexpected(context: &dyn Context, lines: &[TracedLine]) -> Vec<String> {
    let mut lines: Vec<_> = lines.iter().filter(|line| line.is_unexpected()).collect();
    lines.sort_by_key(|line| Reverse(line.tally.left));
    let describe = |TracedLine { place: (path, line), tally, finding, .. }: &TracedLine| {
        let said = finding.map_or("it has no finding".to_owned(), |(_, verdict)| {
            format!("its verdict is `{}`", verdict.name())
        });
        let (left, made) = (grouped(tally.left), grouped(tally.made));
        format!("{}:{line} left {left} of {made}, but {said}", context.shown(path))
    };
    lines.into_iter().map(describe).collect()
}

fn tallied((path, line): &Place, tally: &Tally) -> Value {
    json!({ "path": path, "line": line, "made": tally.made, "left": tally.left })
}

pub fn json(line: &TracedLine) -> Value {
    let all = |places: &BTreeMap<Place, Tally>| -> Value {
        places.iter().map(|(place, tally)| tallied(place, tally)).collect()
    };
    let tests = line.tests.iter().map(|(name, left)| json!({ "name": name, "left": left }));
    let mut object = tallied(&line.place, &line.tally);
    object["rule"] = json!(line.finding.map(|(rule, _)| rule));
    object["verdict"] = json!(line.finding.map(|(_, verdict)| verdict));
    object["unexpected"] = json!(line.is_unexpected());
    object["named_at"] = all(&line.named_at);
    object["callers"] = all(&line.callers);
    object["tests"] = tests.collect();
    object
}
