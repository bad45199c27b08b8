//! `init --import`: takes over a home-made list of grandfathered files.

use crate::error::{Error, Result};
use crate::output::escape;
use crate::ratchet::{Audit, State};
use crate::source::{decode, normalize};
use crate::words::{count_of, grouped};
use crate::workspace::git::slashed;
use crate::workspace::project::{Project, canonical};
use crate::workspace::walk::with_folders;
use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

/// The paths in a home-made list, from the project root.
pub fn read_list(project: &Project, list: &Path) -> Result<BTreeSet<String>> {
    let text =
        normalize(decode(&std::fs::read(list).map_err(|error| Error::io("read", list, &error))?));
    let root = slashed(&project.root) + "/";
    let paths = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"));
    let clean = |line: &str| {
        let line = line.replace('\\', "/");
        let line =
            if Path::new(&line).is_absolute() { canonical(line.as_ref()) } else { line.into() };
        let line = slashed(&project.files.respelled(&line));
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
                .filter(|_| !project.files.exists(clean(line)))
                .unwrap_or_else(|| clean(line))
        })
        .collect())
}

pub fn summary(project: &Project, audit: &Audit, listed: &BTreeSet<String>) -> String {
    let with_findings: BTreeSet<_> = audit
        .scan
        .findings
        .iter()
        .flat_map(|finding| with_folders(&finding.identity.path))
        .collect();
    let mut text = String::new();
    for path in listed.iter().filter(|path| !with_findings.contains(path.as_str())) {
        let why = match () {
            () if !project.files.exists(path) => "gone",
            () if audit.scan.unchecked.iter().any(|file| file.path == *path) => "unchecked",
            () if project.files.is_folder(path) || audit.scan.has(path) => "clean",
            () => "not scanned",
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
