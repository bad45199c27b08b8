//! `tmplint sweep`, where it is supported.

use super::Arguments;
use crate::catalog::TEMP_VARIABLES;
use crate::commands::Terminal;
use crate::error::{Error, Result};
use crate::output::run_report::table;
use crate::output::swept::SweepReport;
use crate::runtime::attribution::{Group, Index, is_conclusive};
use crate::runtime::sweep::leftovers::LeftoverSweep;
use crate::runtime::sweep::{self, Outcome, Swept};
use crate::runtime::{Progress, TempRoot};
use crate::scan;
use crate::workspace::project::Project;
use std::collections::BTreeMap;
use std::ffi::CString;

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<u8> {
    let root = TempRoot::open(&TEMP_VARIABLES)?;
    let names = root.names().map_err(|error| Error::io("list", &root.path, &error))?;
    let removes = !arguments.dry_run && (arguments.delete || !arguments.leftovers);
    let (table, swept) = if arguments.leftovers {
        leftovers(arguments, &root, &names, removes).map(|(table, swept)| (Some(table), swept))?
    } else {
        (None, sweep::runs(&root, &names, !removes))
    };
    let report = SweepReport {
        root: &root.path,
        swept: &swept,
        table,
        removes,
        names_all: arguments.dry_run,
    };
    terminal.print(&report.text())?;
    let any = |is_so: fn(&Outcome) -> bool| swept.iter().any(|swept| is_so(&swept.outcome));
    if arguments.leftovers && !arguments.delete && any(|outcome| matches!(outcome, Outcome::Gone)) {
        terminal.help("`--delete` removes them, and `--dry-run` names each one");
    }
    Ok(u8::from(any(|outcome| matches!(outcome, Outcome::Failed(_)))))
}

/// The table by source line, and what became of each entry.
fn leftovers(
    arguments: &Arguments,
    root: &TempRoot,
    names: &[CString],
    removes: bool,
) -> Result<(String, Vec<Swept>)> {
    let project = Project::current()?;
    let minted = Progress::during("reading the source", |_| scan::minted_names(&project))?;
    let index = Index::new(minted.iter().filter(|name| is_conclusive(&name.pattern, &root.path)));
    let suppressed = Index::new(minted.iter().filter(|name| name.pattern.is_suppressed));
    let mut sweep = LeftoverSweep::new(root, arguments.older_than, removes)
        .map_err(|error| Error::io("sweep", &root.path, &error))?;
    let (mut groups, mut all) = (BTreeMap::<String, Group>::new(), Vec::new());
    for name in names {
        let Ok(text) = name.to_str() else { continue };
        let minters = index.minters_of(text);
        let is_claimed = !suppressed.minters_of(text).is_empty();
        let Some((minter, swept)) = minters
            .iter()
            .find_map(|minter| Some((minter, sweep.sweep(name, &minter.pattern, is_claimed)?)))
        else {
            continue;
        };
        if matches!(swept.outcome, Outcome::Gone) {
            groups
                .entry(minter.pattern.display())
                .or_insert_with_key(|pattern| Group::named(pattern, false))
                .add(swept.size, &minters);
        }
        all.push(swept);
    }
    let mut groups: Vec<_> = groups.values().collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.count));
    Ok((
        if groups.is_empty() { String::new() } else { table(&project, &groups, None, usize::MAX) },
        all,
    ))
}
