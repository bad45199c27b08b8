//! Finds the lines of source behind what a run left.

use crate::commands::Terminal;
use crate::error::{Error, Result};
use crate::runtime::attribution::escapes::{self, Escape};
use crate::runtime::attribution::traced::{self, TracedLine};
use crate::runtime::attribution::{self, Group};
use crate::runtime::trace::Tracers;
use crate::runtime::{Progress, Size};
use crate::scan::{self, Scanner};
use crate::workspace::project::Project;
use crate::workspace::walk::Selection;
use std::collections::BTreeSet;

pub struct Attributed {
    /// The largest comes first.
    pub groups: Vec<Group>,
    pub escaped: Vec<Escape>,
    /// With `--trace`, sorted by path and line.
    pub lines: Option<Vec<TracedLine>>,
}

/// `entries` were left in the private root, and `appeared` in the shared ones. The source is read
/// only if there is something to explain.
pub fn attribute(
    project: &Project,
    mut entries: Vec<(String, Size)>,
    appeared: Vec<String>,
    tracers: Option<&Tracers>,
    terminal: &Terminal,
) -> Attributed {
    let creations = tracers.map(|tracers| {
        tracers.creations(&project.root).unwrap_or_else(|error| {
            terminal.warn(&format!("cannot read the trace, so only names are matched: {error}"));
            Vec::new()
        })
    });
    let needs_source = !appeared.is_empty()
        || creations.as_ref().is_some_and(|creations| !creations.is_empty())
        || entries.iter().any(|(name, _)| !attribution::is_tool_cache(name));
    let read = || Progress::during("reading the source", |_| scan::minted_names(project));
    let warn = |error: Error| {
        terminal.warn(&format!("nothing is traced to its line, because {}", error.cause))
    };
    let minted =
        needs_source.then(read).and_then(|read| read.map_err(warn).ok()).unwrap_or_default();

    let lines = creations.map(|creations| {
        let mut lines = traced::lines(&creations, &mut entries, &minted, &project.config);
        if let Err(error) = Progress::during("checking", |_| judge(project, &mut lines)) {
            terminal.warn(&format!("no line has a verdict, because {}", error.cause));
        }
        lines
    });
    let mut groups = traced::groups(lines.as_deref().unwrap_or_default(), &minted);
    groups.extend(attribution::group(&entries, &minted));
    groups.sort_by_key(|group| std::cmp::Reverse(group.count));
    Attributed { groups, escaped: escapes::traced(appeared, &minted), lines }
}

/// Checks the files of these lines. A helper's own findings count, and so do allowed verdicts.
fn judge(project: &Project, lines: &mut [TracedLine]) -> Result<()> {
    let places = lines.iter().flat_map(TracedLine::places);
    let paths: BTreeSet<_> = places.map(|(path, _)| path.clone()).collect();
    if paths.is_empty() {
        return Ok(());
    }
    let selection = Selection { paths: paths.into_iter().collect(), ..Selection::default() };
    let mut project = project.clone();
    project.config.helper.clear();
    project.config.allow.clear();
    project.config.r#override.iter_mut().for_each(|it| it.allow = None);
    let findings = scan::scan_project(&Scanner::new(&project)?, &project, &selection)?.findings;
    lines.iter_mut().for_each(|line| line.judge(&findings));
    Ok(())
}
