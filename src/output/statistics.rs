//! `check --statistics`: how often each rule and each error code came up.

use super::{Results, to_json};
use serde::Serialize;
use serde_json::json;
use std::collections::BTreeMap;

#[derive(Serialize)]
struct Row {
    count: usize,
    code: &'static str,
    summary: &'static str,
}

/// The most frequent first. Grandfathered findings are not counted.
fn rows(results: &Results) -> Vec<Row> {
    let rules = results.new_findings().map(|finding| finding.identity.rule.text());
    let notes = results.notes.iter().map(|note| (note.kind.code(), note.kind.summary()));
    let mut rows = BTreeMap::new();
    for (code, summary) in rules.map(|rule| (rule.name, rule.summary)).chain(notes) {
        rows.entry(code).or_insert(Row { count: 0, code, summary }).count += 1;
    }
    let mut rows = Vec::from_iter(rows.into_values());
    rows.sort_by_key(|row| std::cmp::Reverse(row.count));
    rows
}

pub fn text(results: &Results) -> String {
    let rows = rows(results);
    let width = rows.first().map_or(0, |most| most.count.to_string().len());
    rows.iter().map(|Row { count, code, .. }| format!("{count:>width$}\t{code}\n")).collect()
}

pub fn json(results: &Results) -> String {
    to_json(&json!({ "version": 1, "statistics": rows(results) }))
}
