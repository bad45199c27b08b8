//! `tmplint init`

mod allowed;
mod import;
mod suggestions;

use super::Terminal;
use crate::atomic;
use crate::diagnostic::Verdict;
use crate::error::{Error, Result};
use crate::output::{escape, text};
use crate::ratchet::baseline::Baseline;
use crate::ratchet::{self, Audit, State};
use crate::scan::Scanner;
use crate::source::Language;
use crate::words::{count_of, grouped};
use crate::workspace::config::{self, Config, FloorKey};
use crate::workspace::project::Project;
use crate::workspace::walk::{Selection, with_folders};
use std::fmt::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Which findings fail the check
    #[arg(long, value_enum)]
    gate: Option<allowed::Gate>,
    /// Grandfather only the files in this list, one path a line; findings elsewhere are shown as
    /// new
    #[arg(long, value_name = "FILE")]
    import: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<u8> {
    let mut project = Project::current()?;
    super::warn_of_unused_config(&project, terminal);
    let baseline_name = project.shown(&project.config.baseline);
    if project.baseline_path().symlink_metadata().is_ok() {
        let remedy =
            "run `tmplint ratchet --update` to bring it up to date; to start over, delete it first";
        return Err(Error::new(
            format!("{baseline_name} already exists, and `init` overwrites nothing"),
            remedy,
        ));
    }
    let listed =
        arguments.import.as_deref().map(|list| import::read_list(&project, list)).transpose()?;
    let configuration = allowed::configuration(&project, arguments.gate)?;
    if let Some(bytes) = &configuration {
        project.config = Config::parse(bytes, project.config_name)?;
    }
    let scanner = Scanner::new(&project)?;
    let mut audit = Audit::run(&project, &scanner, &Selection::default(), None, None)?;
    super::warn_of_git_failure(&audit, terminal);
    if !audit.blind.is_empty() {
        terminal.print(
            &(text::notes(&project, &audit.blind, terminal.color()) + "Nothing was written.\n"),
        )?;
        return Ok(3);
    }
    let is_adopted = |path: &str| {
        listed.as_ref().is_none_or(|listed| with_folders(path).any(|part| listed.contains(part)))
    };
    let mut held = Vec::new();
    for (finding, state) in audit.scan.findings.iter().zip(&mut audit.states) {
        if is_adopted(&finding.identity.path) {
            *state = State::Grandfathered(held.len());
            held.push(finding);
        }
    }
    let entries = Vec::from_iter(held.iter().map(|finding| &finding.identity));

    let helpers = suggestions::helpers(&project)?;
    let floors = floors(&project, &audit, entries.len());
    atomic::create(&project.baseline_path(), Baseline::new().render(&entries).as_bytes())?;
    let mut wrote = baseline_name;
    if let Some(bytes) = &configuration {
        match project.has_config {
            true => atomic::replace(&project.config_path(), bytes)?,
            false => atomic::create(&project.config_path(), &[bytes, floors.as_bytes()].concat())?,
        }
        let key = if project.has_config { "`allow` in " } else { "" };
        wrote = format!("{key}{} and {wrote}", project.shown(project.config_name));
    }

    let results = super::results(&project, &audit, audit.notes_on_files());
    let mut out: String = audit
        .findings()
        .filter(|(_, state)| *state == State::New)
        .map(|(finding, _)| text::concise_finding(&project, finding))
        .collect();
    out += if out.is_empty() { "" } else { "\n" };
    out += &text::notes(&project, &results.notes, terminal.color());
    out += &listed.map(|listed| import::summary(&project, &audit, &listed)).unwrap_or_default();
    let (grandfathered, files) =
        (count_of(entries.len(), "finding"), count_of(audit.scan.files.len(), "file"));
    _ = writeln!(
        out,
        "Wrote {}: {grandfathered} grandfathered, {files} scanned.",
        escape::line(&wrote)
    );
    for verdict in Verdict::ALL.into_iter().filter(|_| !entries.is_empty()) {
        let count = held.iter().filter(|finding| finding.verdict == verdict).count();
        _ = writeln!(out, "  {:>7}  {:<17} {}", grouped(count), verdict.name(), verdict.meaning());
    }
    out += &allowed::alternative(&project, &held);
    out += &suggestions::vendored_folders(&entries);
    out += &helpers;
    if project.has_config && FloorKey::all().all(|key| project.config.floor.of(key) == 0) {
        _ = write!(
            out,
            "\n{} was already there and has no floors. To notice a scan that goes blind, add:\n\n{floors}",
            project.config_name
        );
    }
    out += "\nCommit what was written, and run `tmplint check` in CI or a hook. `tmplint report` shows what to fix first.\n";
    terminal.print(&out)?;
    super::warn_of_untracked_entries(&audit, &entries, terminal);
    // A configuration that was already there may have floors from other days.
    let count =
        |key| if key == FloorKey::Baseline { Some(entries.len()) } else { audit.count(key) };
    for tripped in
        FloorKey::all().filter_map(|key| ratchet::floor(&project, key, count(key)?, false))
    {
        terminal.warn(&tripped.with_remedy());
    }
    Ok(results.status())
}

fn floors(project: &Project, audit: &Audit, entries: usize) -> String {
    let files = Language::ALL
        .into_iter()
        .map(|language| (language.name(), audit.scan.count(language)))
        .filter(|&(_, count)| count > 0);
    let files: Vec<_> = files.map(|(name, count)| format!("{name} = {}", count / 2)).collect();
    let calls = Some(audit.scan.helper_calls)
        .filter(|&calls| calls > 0)
        .map(|calls| format!("helper-calls = {}\n", calls / 2));
    format!(
        "[{}floor]\nfiles = {{ {} }}\nbaseline = {}\n{}",
        config::table_prefix(project.config_name),
        files.join(", "),
        entries / 2,
        calls.unwrap_or_default()
    )
}
