//! What `init` proposes for the configuration: folders to leave out, and helpers to approve.

use crate::diagnostic::{Callers, Context, Identity, MutedBy, Rule};
use crate::error::Result;
use crate::ir::{TitleKind, Titled};
use crate::output::escape;
use crate::scan::{Outline, Scanner, scan_project};
use crate::words::{count_of, grouped};
use crate::workspace::config::{self, last_word};
use crate::workspace::project::Project;
use crate::workspace::walk::{Selection, vendored_folder};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

const MOST_FOLDERS: usize = 10;
const MOST_HELPERS: usize = 5;

pub fn vendored_folders(entries: &[&Identity]) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for folder in entries.iter().filter_map(|entry| vendored_folder(&entry.path)) {
        *counts.entry(folder).or_default() += 1;
    }
    let rows = counts.iter().take(MOST_FOLDERS).map(|(folder, count)| {
        format!("  - {}/** ({})\n", escape::line(folder), count_of(*count, "finding"))
    });
    under(
        "These folders look vendored or generated. To leave them out, add them to `exclude`, then run\n\
         `tmplint ratchet --update --forget-unscanned --lower-floor`:",
        rows.collect(),
    )
}

/// The functions that hand a temp path to the most tests, as tables to paste.
pub fn helpers(project: &Project) -> Result<String> {
    // A scan of its own: it follows callers further than `check`, whose findings the baseline
    // needs.
    let scanner = Scanner::new(project)?.counting_callers();
    let scan = scan_project(&scanner, project, &Selection::default())?;
    let allowed = scan.muted.iter().filter(|site| site.by == MutedBy::Allow);
    let sites = scan.findings.iter().map(|it| (&it.identity, it.context, it.callers));
    let sites = sites.chain(allowed.map(|it| (&it.identity, it.context, it.callers)));
    let sites = sites.filter(|(Identity { path, rule, scope, .. }, context, callers)| {
        let is_under_test = *context == Context::Source && scope.contains('.');
        callers.in_tests > 0
            && !is_under_test
            && *rule != Rule::TmpLiteral
            && vendored_folder(path).is_none()
    });
    let mut sites = Vec::from_iter(sites.map(|(identity, _, callers)| (identity, callers)));
    sites.sort_by_key(|(identity, callers)| (Reverse(callers.in_tests), *identity));
    let mut seen = BTreeSet::new();
    let helpers = sites.into_iter().filter(|(Identity { path, scope, .. }, _)| {
        let defines = |Outline { titles, defined, .. }| {
            let is_function =
                |title: &Titled| title.name == *scope && title.kind == TitleKind::Function;
            titles.iter().any(is_function) && defined.contains(last_word(scope))
        };
        seen.insert((path, scope)) && Outline::of(&project.files, path).is_some_and(defines)
    });
    let tables =
        helpers.take(MOST_HELPERS).map(|(helper, callers)| table(project, helper, callers));
    Ok(under(
        &format!(
            "Tests get temp paths from these helpers. To approve one, paste its table at the end of {},\n\
             then run `tmplint ratchet --update --lower-floor`:",
            project.config_name
        ),
        tables.collect(),
    ))
}

fn table(project: &Project, Identity { path, scope, .. }: &Identity, callers: Callers) -> String {
    let cleanup = match callers.leaking {
        _ if callers.have_nothing_to_remove => "cleans up".into(),
        0 => "leaves the cleanup to them".into(),
        leaking => format!("does not clean up (leaking callers: {})", grouped(leaking)),
    };
    let count = count_of(callers.in_tests, "caller");
    let [quoted_path, name] =
        [path, scope].map(|text| toml::Value::from(text.as_str()).to_string());
    let lines = [
        format!("# `{scope}` in {path} has {count} in tests, and {cleanup}"),
        format!("[[{}helper]]", config::table_prefix(project.config_name)),
        format!("path = {quoted_path}"),
        // Callers do not spell a method as its scope does.
        if scope.contains('.') { String::new() } else { format!("name = {name}") },
        format!("only = [{name}]"),
    ];
    lines.iter().filter(|line| !line.is_empty()).fold("\n".into(), |mut text, line| {
        _ = writeln!(text, "{}", escape::line(line));
        text
    })
}

fn under(heading: &str, rows: String) -> String {
    if rows.is_empty() { rows } else { format!("\n{heading}\n{rows}") }
}
