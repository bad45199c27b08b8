//! `tmplint init`

use super::Terminal;
use crate::atomic;
use crate::diagnostic::{Identity, Rule, Verdict};
use crate::error::{Error, Result};
use crate::output::{escape, text};
use crate::ratchet::baseline::Baseline;
use crate::ratchet::{self, Audit, State};
use crate::scan::Scanner;
use crate::source::{Language, decode, normalize};
use crate::words::{count_of, grouped};
use crate::workspace::config::{self, FloorKey};
use crate::workspace::project::{Project, resolve};
use crate::workspace::walk::{Selection, with_folders};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

const VENDORED: [&str; 10] = [
    "vendor",
    "vendored",
    "_vendor",
    "third_party",
    "third-party",
    "thirdparty",
    "dist",
    "generated",
    ".repos",
    ".yarn",
];
const HELPER_WORDS: [&str; 9] =
    ["tmp", "temp", "scratch", "helper", "util", "fixture", "support", "conftest", "sandbox"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Grandfather only the files in this list, one path a line; findings elsewhere are shown as new
    #[arg(long, value_name = "FILE")]
    import: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<u8> {
    let project = Project::current()?;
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
    let listed = arguments.import.as_deref().map(|list| read_list(&project, list)).transpose()?;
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
    audit.states = audit
        .scan
        .findings
        .iter()
        .map(
            |finding| {
                if is_adopted(&finding.identity.path) { State::Grandfathered } else { State::New }
            },
        )
        .collect();
    let entries: Vec<_> = audit
        .findings()
        .filter(|(_, state)| *state != State::New)
        .map(|(finding, _)| &finding.identity)
        .collect();

    let floors = floors(&project, &audit, entries.len());
    atomic::create(&project.baseline_path(), Baseline::new().render(&entries).as_bytes())?;
    let mut wrote = baseline_name;
    if !project.has_config {
        atomic::create(
            &project.config_path(),
            [include_str!("../../templates/tmplint.toml"), &floors].concat().as_bytes(),
        )?;
        wrote = format!("{} and {wrote}", project.shown(config::FILE_NAME));
    }

    let results = super::results(&project, &audit, audit.notes_on_files());
    let mut out: String = audit
        .findings()
        .filter(|(_, state)| *state == State::New)
        .map(|(finding, _)| text::concise_finding(&project, finding))
        .collect();
    out += if out.is_empty() { "" } else { "\n" };
    out += &text::notes(&project, &results.notes, terminal.color());
    out += &listed.map(|listed| import_summary(&project, &audit, &listed)).unwrap_or_default();
    let (grandfathered, files) =
        (count_of(entries.len(), "finding"), count_of(audit.scan.files.len(), "file"));
    _ = writeln!(
        out,
        "Wrote {}: {grandfathered} grandfathered, {files} scanned.",
        escape::line(&wrote)
    );
    for verdict in Verdict::ALL.into_iter().filter(|_| !entries.is_empty()) {
        let count = audit
            .findings()
            .filter(|(finding, state)| finding.verdict == verdict && *state != State::New)
            .count();
        _ = writeln!(out, "  {:>7}  {:<17} {}", grouped(count), verdict.name(), verdict.meaning());
    }
    out += &suggestions(&project, &entries);
    if project.has_config && FloorKey::all().all(|key| project.config.floor.of(key) == 0) {
        _ = write!(
            out,
            "\n{} was already there and is unchanged. To notice a scan that goes blind, add:\n\n{floors}",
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

/// The paths in a home-made list, from the project root.
fn read_list(project: &Project, list: &Path) -> Result<BTreeSet<String>> {
    let text =
        normalize(decode(&std::fs::read(list).map_err(|error| Error::io("read", list, &error))?));
    let root = crate::workspace::git::slashed(&project.root) + "/";
    let paths = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"));
    let clean = |line: &str| {
        let line = line.replace('\\', "/");
        let line =
            if Path::new(&line).is_absolute() { resolve(line.as_ref()) } else { line.into() };
        let line = crate::workspace::git::slashed(&project.files.respelled(&line));
        let parts: Vec<_> = line
            .strip_prefix(&root)
            .unwrap_or(&line)
            .split('/')
            .filter(|part| !matches!(*part, "" | "."))
            .collect();
        parts.join("/")
    };
    // A comment can follow the path, unless the file's own name has the mark in it.
    let uncommented = |line: &'_ str| {
        line.split_once(" #")
            .or_else(|| line.split_once("\t#"))
            .map(|(path, _)| clean(path.trim_end()))
    };
    Ok(paths
        .map(|line| {
            uncommented(line)
                .filter(|_| !project.root.join(clean(line)).exists())
                .unwrap_or_else(|| clean(line))
        })
        .collect())
}

fn import_summary(project: &Project, audit: &Audit, listed: &BTreeSet<String>) -> String {
    let with_findings: BTreeSet<_> = audit
        .scan
        .findings
        .iter()
        .flat_map(|finding| with_folders(&finding.identity.path))
        .collect();
    let mut text = String::new();
    for path in listed.iter().filter(|path| !with_findings.contains(path.as_str())) {
        let why = match project.root.join(path) {
            on_disk if !on_disk.exists() => "gone",
            _ if audit.scan.unchecked.iter().any(|file| file.path == *path) => "unchecked",
            on_disk if on_disk.is_dir() || audit.scan.has(path) => "clean",
            _ => "not scanned",
        };
        _ = writeln!(text, "listed but {why}: {}", escape::line(path));
    }
    let missed: Vec<_> = audit
        .findings()
        .filter(|(_, state)| *state == State::New)
        .map(|(finding, _)| &finding.identity.path)
        .collect();
    let (adopted, files) =
        (listed.len() - text.lines().count(), missed.iter().collect::<BTreeSet<_>>().len());
    _ = writeln!(
        text,
        "Adopted {} of the list's {}.",
        grouped(adopted),
        count_of(listed.len(), "file")
    );
    if !missed.is_empty() {
        let missed =
            format!("{} in {}", count_of(missed.len(), "new finding"), count_of(files, "file"));
        _ = writeln!(
            text,
            "The list missed {missed}, shown above. Fix them, or run `tmplint ratchet --update --accept-new`."
        );
    }
    text
}

fn suggestions(project: &Project, entries: &[&Identity]) -> String {
    let mut vendored: BTreeMap<&str, usize> = BTreeMap::new();
    let mut helpers: BTreeSet<(&str, &str)> = BTreeSet::new();
    for entry in entries {
        let last_name = |path: &'_ str| path.rsplit('/').next().unwrap_or(path).to_lowercase();
        let (file, scope) = (last_name(&entry.path), entry.scope.to_lowercase());
        let is_test = file.contains(".test.")
            || file.contains(".spec.")
            || file.starts_with("test_")
            || file.contains("_test.");
        let names_temp = HELPER_WORDS[..3].iter().any(|word| scope.contains(word));
        match with_folders(&entry.path)
            .skip(1)
            .filter(|folder| VENDORED.contains(&last_name(folder).as_str()))
            .last()
        {
            Some(folder) => *vendored.entry(folder).or_default() += 1,
            None if entry.rule == Rule::RawMint
                && !is_test
                && !scope.is_empty()
                && !scope.contains(' ')
                && (names_temp || HELPER_WORDS.iter().any(|word| file.contains(word))) =>
            {
                helpers.insert((&entry.path, &entry.scope));
            }
            None => {}
        }
    }
    let mut text = String::new();
    if !vendored.is_empty() {
        text += "\nThese folders look vendored or generated. To leave them out, add them to `exclude`, then run\n`tmplint ratchet --update --forget-unscanned --lower-floor`:\n";
        vendored.iter().take(10).for_each(|(folder, count)| {
            _ = writeln!(text, "  - {}/** ({})", escape::line(folder), count_of(*count, "finding"))
        });
    }
    if !helpers.is_empty() && project.config.helper.is_empty() {
        text +=
            "\nThese look like helpers. If one cleans up well, approve it with a `[[helper]]`:\n";
        helpers.iter().take(5).for_each(|(path, scope)| {
            _ = writeln!(text, "  - {}", escape::line(&format!("`{scope}` in {path}")))
        });
    }
    text
}
