//! Scans the whole project. A file's findings can depend on any other, so a selection only says
//! which are reported.

use super::memory::Memory;
use super::scanner::{Analysed, Scanner, guarded};
use super::{Examined, Scan, read, text_of};
use crate::diagnostic::{Rule, Unchecked};
use crate::modules::{Index, Module};
use crate::parallel;
use crate::rules::{Effort, Site};
use crate::source::find_word;
use crate::verdict::Thoroughness;
use crate::workspace::config::Config;
use crate::workspace::git::slashed;
use crate::workspace::project::Project;
use crate::workspace::walk::{self, Selection, SourceFile};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// What the first pass over a file's text shows.
#[derive(Clone)]
pub(super) struct Gated {
    module: Arc<Module>,
    has_needle: bool,
    helper_calls: usize,
}

/// `files` are those of the selection.
pub fn scan(
    scanner: &Scanner,
    project: &Project,
    selection: &Selection,
    files: Vec<SourceFile>,
) -> Scan {
    let mut sources = Vec::from_iter(
        others(scanner, project, selection, &files).into_iter().map(|it| (it, false)),
    );
    let gated = parallel::map(&files, |file, buffer| gate(scanner, project, file, buffer));
    let mut scan = Scan::default();
    for (file, gated) in files.into_iter().zip(gated) {
        match gated {
            Ok(None) => continue,
            Err(unchecked) => scan.unchecked.push(unchecked),
            Ok(Some(gated)) => {
                scan.helper_calls += gated.helper_calls;
                sources.push((gated, true));
            }
        }
        scan.files.push(file);
    }
    sources.sort_by(|(a, _), (b, _)| a.module.source.path.cmp(&b.module.source.path));
    let with_needles = (0..sources.len()).filter(|&at| sources[at].0.has_needle).collect();
    let (modules, selected): (_, Vec<_>) =
        sources.into_iter().map(|(gated, is_selected)| (gated.module, is_selected)).unzip();
    let index = Index::new(&project.files, modules);
    let mut analysed = analyse(scanner, project, &index, &selected, with_needles);
    add_leaky_calls(project, &index, &mut analysed);

    let analysed = Vec::from_iter(analysed.into_iter().filter(|&(at, _)| selected[at]));
    let examined = parallel::map(&analysed, |(at, analysed), _| {
        let SourceFile { path, dialect, .. } = &index.modules[*at].source;
        let analysed = analysed.as_ref().map_err(Unchecked::clone)?;
        guarded(path, || Ok(scanner.report(path, *dialect, analysed, Some(&project.files), false)))
    });
    for ((at, _), examined) in analysed.iter().zip(examined) {
        match examined {
            Ok(Examined { findings, muted, suppressions }) => {
                scan.muted.extend(muted);
                scan.findings.extend(findings);
                if !suppressions.valid.is_empty() || !suppressions.bad.is_empty() {
                    scan.suppressions.insert(index.modules[*at].source.path.clone(), suppressions);
                }
            }
            Err(unchecked) => scan.unchecked.push(unchecked),
        }
    }
    scan.unchecked.sort_by(|a, b| a.path.cmp(&b.path));
    scan
}

/// The files outside the selection that are in a language of its own.
fn others(
    scanner: &Scanner,
    project: &Project,
    selection: &Selection,
    selected: &[SourceFile],
) -> Vec<Gated> {
    if selection.is_whole() || selected.is_empty() {
        return Vec::new();
    }
    let mut families = Vec::from_iter(selected.iter().map(|file| file.dialect.family()));
    families.dedup();
    let own = BTreeSet::from_iter(selected.iter().map(|file| &*file.path));
    let is_other =
        |file: &SourceFile| families.contains(&file.dialect.family()) && !own.contains(&*file.path);
    let read = |is_wanted: &dyn Fn(&SourceFile) -> bool| {
        let everything = Selection { paths: Vec::new(), only_tracked: selection.only_tracked };
        let mut files = walk::list(project, &everything).unwrap_or_default().files;
        files.retain(|file| is_wanted(file) && !project.config.controls.matches(&file.path));
        let gated = parallel::map(&files, |file, buffer| gate(scanner, project, file, buffer));
        Vec::from_iter(gated.into_iter().flatten().flatten())
    };
    let Some(memory) = project.files.memory::<Memory>() else { return read(&is_other) };
    // Not `get_or_init`: a thread that waits for the pool can be handed another scan.
    if memory.gated.get().is_none() {
        _ = memory.gated.set(read(&|_| true));
    }
    let kept = memory.gated.get().into_iter().flatten();
    let mut others = Vec::from_iter(kept.filter(|it| is_other(&it.module.source)).cloned());
    for path in project.files.overlaid_paths().map(slashed) {
        if let Ok(at) = others.binary_search_by(|it| it.module.source.path.cmp(&path))
            && let Ok(Some(fresh)) =
                gate(scanner, project, &others[at].module.source, &mut Vec::new())
        {
            others[at] = fresh;
        }
    }
    others
}

/// `None` for a file that is no source after all.
fn gate(
    scanner: &Scanner,
    project: &Project,
    file: &SourceFile,
    buffer: &mut Vec<u8>,
) -> Result<Option<Gated>, Unchecked> {
    Ok(read::decoded(&project.files, file, buffer)?.map(|text| Gated {
        module: Arc::new(Module::new(file.clone(), &text)),
        has_needle: scanner.gate(file.dialect).lets_through(text.as_bytes())
            || (!scanner.shortcuts.gate && text.len() <= crate::limits::FILE_BYTES),
        helper_calls: helper_calls(&project.config, &file.path, text.as_bytes()),
    }))
}

/// By the position of each file in the index.
pub(super) type Results = BTreeMap<usize, Result<Analysed, Unchecked>>;

/// Analyses the files with needles. An API that one of them exports under a new name is a needle in
/// the next wave.
fn analyse(
    scanner: &Scanner,
    project: &Project,
    index: &Index,
    selected: &[bool],
    mut wave: Vec<usize>,
) -> Results {
    let is_suppressed = |&at: &usize| index.modules[at].may_mention("tmplint allow leaky-call");
    let wants_calls = project.config.has_rule(Rule::LeakyCall) || wave.iter().any(is_suppressed);
    let others = match (scanner.counts_callers, wants_calls) {
        (true, _) => Thoroughness::Census,
        (_, true) => Thoroughness::EveryLeak,
        _ => Thoroughness::Verdict,
    };
    let placed = if project.config.has_rule(Rule::PlacedMint) {
        Thoroughness::Verdict
    } else {
        Thoroughness::Local
    };
    let (mut results, mut aliases) = (Results::new(), BTreeSet::new());
    let memory = project.files.memory::<Memory>();
    if let Some(affecting) = memory.and_then(|memory| memory.affecting(index, selected)) {
        wave = (0..selected.len())
            .filter(|&at| selected[at] && wave.contains(&at))
            .chain(affecting)
            .collect();
        wave.sort_unstable();
        wave.dedup();
    }
    while !wave.is_empty() {
        wave.retain(|&at| selected[at] || index.modules[at].may_export());
        // The largest go first, so that no thread is left alone with one at the end.
        wave.sort_by_key(|&at| std::cmp::Reverse(index.modules[at].size));
        let analysed = parallel::map(&wave, |&at, buffer| {
            let (file, effort) = (&index.modules[at].source, Effort { placed, others });
            let effort = (selected[at] || wants_calls).then_some(effort);
            scanner.analyse(
                &file.path,
                file.dialect,
                text_of(&project.files, file, buffer)?,
                Some((index, &aliases)),
                effort,
            )
        });
        let found = analysed.iter().flatten().flat_map(|it| &it.aliases);
        let new = Vec::from_iter(found.filter(|&name| aliases.insert(name.clone())).cloned());
        results.extend(wave.into_iter().zip(analysed));
        let mentions_new = |&at: &usize| new.iter().any(|name| index.modules[at].may_mention(name));
        wave = (0..index.modules.len()).filter(mentions_new).collect();
    }
    memory.inspect(|memory| memory.learn(index, &results));
    results
}

/// A leaky call is found from the mint that it leads to, and reported in its own file.
fn add_leaky_calls(project: &Project, index: &Index, results: &mut Results) {
    let mut calls: BTreeMap<usize, Vec<Site>> = BTreeMap::new();
    for (path, call) in
        results.values_mut().flatten().flat_map(|it| std::mem::take(&mut it.leaky_calls))
    {
        calls.entry(index.position(&path).unwrap_or_default()).or_default().push(call);
    }
    for (at, calls) in calls {
        let text = || text_of(&project.files, &index.modules[at].source, &mut Vec::new());
        if let Ok(analysed) = results
            .entry(at)
            .or_insert_with(|| Ok(Analysed { text: text()?, ..Analysed::default() }))
        {
            if analysed.text.is_empty() {
                analysed.text = text().unwrap_or_default();
            }
            analysed.add_calls(calls);
        }
    }
}

/// Counted by text: the helper's name before a `(` or a macro's `!(`, outside its own file.
fn helper_calls(config: &Config, path: &str, bytes: &[u8]) -> usize {
    if config.helper.iter().any(|helper| &*helper.path == path) {
        return 0;
    }
    let mut names: Vec<&str> =
        config.helper.iter().filter_map(|helper| helper.name.as_deref()).collect();
    names.sort_unstable();
    names.dedup();
    let is_call =
        |end: usize| matches!(bytes[end..].trim_ascii_start(), [b'(', ..] | [b'!', b'(', ..]);
    names
        .into_iter()
        .map(|name| find_word(bytes, name).filter(|at| is_call(at + name.len())).count())
        .sum()
}
