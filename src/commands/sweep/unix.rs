//! `tmplint sweep`, where it is supported.

use super::Arguments;
use crate::commands::Terminal;
use crate::error::{Error, Result};
use crate::output::{escape, leftovers::table};
use crate::project::Project;
use crate::runtime::TempRoot;
use crate::runtime::leftovers::{Group, Index};
use crate::runtime::sweep::{self, Outcome, Pile, Swept};
use crate::scan;
use crate::words::count_of;
use std::collections::BTreeMap;
use std::ffi::CString;
use std::fmt::Write;

const MOST_OF_A_KIND: usize = 20;

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<u8> {
    let root = TempRoot::open()?;
    let names = root.names().map_err(|error| Error::io("list", &root.path, &error))?;
    let removes = !arguments.dry_run && (arguments.delete || !arguments.leftovers);
    let (mut text, swept) = if arguments.leftovers {
        leftovers(arguments, &root, &names, removes)?
    } else {
        (String::new(), sweep::runs(&root, &names, !removes))
    };

    let mut lines: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for Swept { path, outcome, .. } in &swept {
        let path = escape::line(&path.to_string_lossy());
        let (kind, line) = match outcome {
            Outcome::Gone if arguments.leftovers => continue,
            Outcome::Gone => ("", format!("{} {path}", if removes { "removed" } else { "would remove" })),
            Outcome::Stays(why) => (*why, format!("kept {path}: {why}")),
            Outcome::Failed(why) => ("", format!("cannot remove {path}: {}", escape::line(why))),
        };
        lines.entry(kind).or_default().push(line);
    }
    for (why, lines) in lines {
        let shown = if why.is_empty() { lines.len() } else { lines.len().min(MOST_OF_A_KIND) };
        lines[..shown].iter().for_each(|line| _ = writeln!(text, "{line}"));
        if shown < lines.len() {
            _ = writeln!(text, "kept {} more: {why}", lines.len() - shown);
        }
    }
    let gone: Vec<_> = swept.iter().filter(|swept| matches!(swept.outcome, Outcome::Gone)).collect();
    let (count, inodes) = (
        count_of(gone.len(), if arguments.leftovers { "leftover" } else { "run folder" }),
        gone.iter().map(|swept| swept.size.inodes).sum(),
    );
    let place = escape::line(&root.path.to_string_lossy());
    _ = writeln!(
        text,
        "{} {count} ({}) from {place}.",
        if removes { "Removed" } else { "Would remove" },
        count_of(inodes, "inode")
    );
    terminal.print(&text)?;
    if arguments.leftovers && !arguments.delete && !gone.is_empty() {
        terminal.help("pass `--delete` to remove them");
    }
    Ok(u8::from(swept.iter().any(|swept| matches!(swept.outcome, Outcome::Failed(_)))))
}

/// The table by source line, and what became of each entry.
fn leftovers(arguments: &Arguments, root: &TempRoot, names: &[CString], removes: bool) -> Result<(String, Vec<Swept>)> {
    let project = Project::current()?;
    let minted = scan::minted_names(&project)?;
    // A mint under a spelled-out root made nothing in another one.
    let lands_here = |literal: &String| {
        std::path::Path::new(literal)
            .parent()
            .and_then(|parent| parent.canonicalize().ok())
            .is_some_and(|parent| parent == root.path)
    };
    let usable = minted.iter().filter(|name| {
        sweep::is_distinctive(&name.pattern)
            && name.pattern.is_exact()
            && name.pattern.literal.as_ref().is_none_or(lands_here)
    });
    let index = Index::new(usable);
    let mut pile =
        Pile::new(root, arguments.older_than, removes).map_err(|error| Error::io("sweep", &root.path, &error))?;
    let (mut groups, mut all) = (BTreeMap::<String, Group>::new(), Vec::new());
    for name in names {
        let minters = index.minters_of(&name.to_string_lossy());
        let Some((minter, swept)) =
            minters.iter().find_map(|minter| Some((minter, pile.sweep(name, &minter.pattern)?)))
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
    Ok((if groups.is_empty() { String::new() } else { table(&project, &groups, usize::MAX) }, all))
}
