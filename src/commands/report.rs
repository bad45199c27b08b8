//! `tmplint report`

use super::Terminal;
use crate::diagnostic::{Note, Verdict};
use crate::error::Result;
use crate::output::report::{self, Minter, ReportFormat};
use crate::output::text;
use crate::ratchet::{Audit, load_baseline};
use crate::roots::{HOLE, is_slash};
use crate::scan::{self, MintedName, Scanner};
use crate::workspace::project::Project;
use crate::workspace::walk::Selection;

#[derive(clap::Args)]
pub struct Arguments {
    /// How to print the report
    #[arg(long, value_enum, default_value = "text")]
    format: ReportFormat,
    /// Show the lines that mint this name, as seen in the temp root: replay-k3j9x2, or just replay-
    #[arg(long, value_name = "NAME")]
    prefix: Option<String>,
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<u8> {
    let project = Project::current()?;
    super::warn_of_unused_config(&project, terminal);
    let audit = Audit::run(
        &project,
        &Scanner::new(&project)?.counting_callers(),
        &Selection::default(),
        Some(load_baseline(&project)?),
        None,
    )?;
    // A report judges no finding, but it must not look complete when it is not.
    let notes =
        audit.scan.unchecked.iter().map(Note::from).chain(audit.blind.iter().cloned()).collect();
    let results = super::results(&project, &audit, notes);
    terminal.print(&match &arguments.prefix {
        Some(name) => report::render_minters(
            &project,
            name,
            &minters(&project, &audit, name)?,
            arguments.format,
        ),
        None => report::render(&results, &project.files, arguments.format),
    })?;
    super::warn_of_git_failure(&audit, terminal);
    terminal.tell(&text::notes(&project, &results.notes, false));
    Ok(results.notes.iter().map(|note| note.kind.status()).max().unwrap_or(0))
}

/// The lines whose pattern says the most about a name. The start of one will do, and so will
/// another random part.
fn closest<'a>(names: &'a [MintedName], name: &str) -> Vec<&'a MintedName> {
    let start = name.trim_end_matches('*');
    let shared = |MintedName { pattern, .. }: &MintedName| {
        let constant = pattern.prefix.split(HOLE).next().unwrap_or_default();
        let fits =
            constant.starts_with(start) || (constant.len() >= 3 && start.starts_with(constant));
        (fits && !start.is_empty() && !pattern.is_default).then(|| constant.len().min(start.len()))
    };
    let most = names.iter().filter_map(shared).max();
    let loose: Vec<_> =
        names.iter().filter(|minted| most.is_some() && shared(minted) == most).collect();
    let exact = scan::longest_matches(names, name);
    let is_partial = loose.iter().any(|minted| minted.pattern.prefix.starts_with(start));
    if exact.is_empty() || is_partial { loose } else { exact }
}

fn minters(project: &Project, audit: &Audit, asked: &str) -> Result<Vec<Minter>> {
    let names = scan::minted_names(project)?;
    // Of a whole path, the last name that some line mints counts.
    let found = asked
        .rsplit(is_slash)
        .enumerate()
        .filter(|(back, name)| *back == 0 || !matches!(*name, "tmp" | ""))
        .map(|(_, name)| closest(&names, name))
        .find(|found| !found.is_empty());
    let verdict = |minted: &MintedName| {
        let on_its_line = audit.scan.findings.iter().filter(|finding| {
            finding.start.line == minted.line && finding.identity.path == minted.path
        });
        on_its_line.map(|finding| finding.verdict).min()
    };
    let found = found.unwrap_or_default().into_iter();
    let mut minters: Vec<_> = found
        .map(|minted| Minter {
            path: minted.path.clone(),
            line: minted.line,
            pattern: minted.pattern.display(),
            verdict: verdict(minted),
        })
        .collect();
    minters.dedup_by(|a, b| (&a.path, a.line) == (&b.path, b.line));
    // Test data that only spells the name is worth showing when nothing makes it.
    if minters.iter().any(|minter| minter.verdict != Some(Verdict::NotCreated)) {
        minters.retain(|minter| minter.verdict != Some(Verdict::NotCreated));
    }
    minters.sort_by_key(|minter| (minter.verdict.is_none(), minter.verdict));
    Ok(minters)
}
