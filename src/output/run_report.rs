//! What a run left, as text and as JSON.

use super::traced_lines::{self, place};
use super::{Context, escape, to_json};
use crate::runtime::Size;
use crate::runtime::attribution::Group;
use crate::runtime::attribution::escapes::Escape;
use crate::runtime::attribution::traced::TracedLine;
use crate::runtime::checkout::{Kind, Pollution};
use crate::words::{count_of, grouped};
use serde_json::json;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

const MOST_ROWS: usize = 20;
const MOST_SITES: usize = 5;
const MOST_FILES_OF_A_FOLDER: usize = 5;

pub struct RunReport<'a> {
    /// The command's.
    pub exit_code: u8,
    pub kept: Option<&'a Path>,
    pub groups: &'a [Group],
    pub escaped: &'a [Escape],
    pub pollution: &'a [Pollution],
    /// With `--trace`, sorted by place.
    pub lines: Option<&'a [TracedLine]>,
}

fn bytes(size: Size) -> String {
    bytesize::ByteSize(size.bytes).to_string()
}

fn first_few(mut places: Vec<String>) -> Vec<String> {
    if places.len() > MOST_SITES {
        let rest = places.split_off(MOST_SITES);
        places.push(format!("and {} more", grouped(rest.len())));
    }
    places
}

/// Where many lines mint one name, the few that never remove it must not be lost among the rest.
fn likeliest_first(context: &dyn Context, group: &Group) -> Vec<String> {
    let mark = if group.sure_leaks.len() < group.sites.len() { " (never removed)" } else { "" };
    let sure = group.sure_leaks.iter().map(|site| place(context, site) + mark);
    first_few(
        sure.chain(group.sites.difference(&group.sure_leaks).map(|site| place(context, site)))
            .collect(),
    )
}

/// The last column of a row, line by line.
fn origins(context: &dyn Context, group: &Group, lines: Option<&[TracedLine]>) -> Vec<String> {
    let Some(site) = group.sites.first() else { return vec!["not traced".to_owned()] };
    let mut places = likeliest_first(context, group);
    // These start a line of their own.
    places[1..].iter_mut().for_each(|place| *place = escape::leading_path(place));
    match lines.map(|lines| lines.iter().find(|line| group.is_traced && line.place == *site)) {
        Some(Some(line)) => {
            places.extend(traced_lines::details(context, line).iter().map(|it| format!("  {it}")))
        }
        Some(None) => places[0] += " (by name)",
        None => {}
    }
    places
}

pub fn table(
    context: &dyn Context,
    groups: &[&Group],
    lines: Option<&[TracedLine]>,
    most_rows: usize,
) -> String {
    let shown = &groups[..groups.len().min(most_rows)];
    let width = shown
        .iter()
        .map(|group| escape::line(&group.pattern).chars().count())
        .max()
        .unwrap_or(0)
        .clamp(4, 40);
    let row = |[count, inodes, size, name, place]: [&str; 5]| {
        format!("  {count:>7}  {inodes:>7}  {size:>9}  {name:<width$}  {place}\n")
    };
    let mut text = row(["entries", "inodes", "size", "name", "minted at"]);
    for group in shown {
        let places = origins(context, group, lines);
        let (count, inodes, name) =
            (grouped(group.count), grouped(group.size.inodes), escape::line(&group.pattern));
        text += &row([&count, &inodes, &bytes(group.size), &name, &places[0]]);
        places[1..].iter().for_each(|place| text += &row(["", "", "", "", place]));
    }
    if shown.len() < groups.len() { text + &more(groups.len()) } else { text }
}

fn more(all: usize) -> String {
    if all > MOST_ROWS {
        format!("  … and {} more; `--report FILE` lists all\n", grouped(all - MOST_ROWS))
    } else {
        String::new()
    }
}

fn list(lines: &[String], most: usize) -> String {
    let shown = lines
        .iter()
        .take(most)
        .fold(String::new(), |text, line| text + "  - " + &escape::line(line) + "\n");
    if lines.len() > most { shown + &more(lines.len()) } else { shown }
}

impl RunReport<'_> {
    pub fn text(&self, context: &dyn Context) -> String {
        let mut text = String::new();
        if !self.escaped.is_empty() {
            let places = |escape: &Escape| {
                first_few(escape.sites.iter().map(|site| place(context, site)).collect())
            };
            let line = |escape: &Escape| format!("{} ({})", escape.path, places(escape).join(", "));
            text +=
                "tmplint: written to a fixed path, outside the private temp root (not removed):\n";
            text += &list(&self.escaped.iter().map(line).collect::<Vec<_>>(), MOST_ROWS);
        }
        if !self.pollution.is_empty() {
            let (files, others): (Vec<_>, Vec<_>) =
                self.pollution.iter().partition(|new| new.kind == Kind::File);
            text += "tmplint: new in the checkout:\n";
            // All of them, since a reaped branch is restored by the commit that is shown here.
            text += &list(
                &others.iter().map(|new| describe(context, new)).collect::<Vec<_>>(),
                usize::MAX,
            );
            text += &list(&describe_files(context, &files), MOST_ROWS);
        }
        let (caches, leaks): (Vec<_>, Vec<_>) =
            self.groups.iter().partition(|group| group.is_tool_cache);
        if !caches.is_empty() {
            let names: Vec<_> =
                caches.iter().take(MOST_ROWS).map(|cache| cache.pattern.as_str()).collect();
            _ = writeln!(
                text,
                "tmplint: tool caches, which are not leaks: {}",
                escape::line(&names.join(", "))
            );
        }
        if !leaks.is_empty() {
            let count = count_of(leaks.iter().map(|group| group.count).sum(), "entry");
            _ = writeln!(text, "tmplint: the command left {count} in its temp root:");
            text += &table(context, &leaks, self.lines, MOST_ROWS);
        }
        let unexpected = traced_lines::unexpected(context, self.lines.unwrap_or_default());
        if !unexpected.is_empty() {
            text += "tmplint: `check` does not warn of these leaks:\n";
            text += &list(&unexpected, MOST_ROWS);
        }
        if let Some(folder) = self.kept {
            _ = writeln!(
                text,
                "tmplint: kept for three days: {}",
                escape::line(&folder.to_string_lossy())
            );
        }
        text
    }

    pub fn json(&self) -> String {
        let groups = |is_tool_cache: bool| {
            let to_json = |group: &Group| {
                let sites: Vec<_> = group
                    .sites
                    .iter()
                    .map(|(path, line)| json!({ "path": path, "line": line }))
                    .collect();
                let (Group { pattern, count, .. }, Size { bytes, inodes }) = (group, group.size);
                let mut row = json!({
                    "pattern": pattern, "count": count, "bytes": bytes, "inodes": inodes, "sites": sites
                });
                if self.lines.is_some() {
                    row["traced"] = json!(group.is_traced);
                }
                row
            };
            self.groups
                .iter()
                .filter(|group| group.is_tool_cache == is_tool_cache)
                .map(to_json)
                .collect::<Vec<_>>()
        };
        let mut report = json!({
            "version": 1,
            "exit_code": self.exit_code,
            "kept": self.kept.map(Path::to_string_lossy),
            "leftovers": groups(false),
            "caches": groups(true),
            "escaped": self.escaped.iter().map(|escape| &escape.path).collect::<Vec<_>>(),
            "pollution": self.pollution,
        });
        if let Some(lines) = self.lines {
            report["lines"] = lines.iter().map(traced_lines::json).collect();
        }
        to_json(&report)
    }
}

fn describe(context: &dyn Context, new: &Pollution) -> String {
    let (name, commit) = (&new.name, new.commit.as_deref().unwrap_or_default());
    let place = if name.starts_with('/') { name.clone() } else { context.shown(name) };
    match (new.kind, new.reaped) {
        (Kind::Branch, true) => {
            format!("branch {name} (reaped; restore it with `git branch {name} {commit}`)")
        }
        (Kind::Branch, false) => format!("branch {name}{}", fate(new)),
        (Kind::Worktree, true) => format!("worktree {place} (reaped; it was at {commit})"),
        (Kind::Worktree, false) => format!("worktree {place}{}", fate(new)),
        (Kind::File, _) => format!("file {place}{}", fate(new)),
    }
}

fn fate(new: &Pollution) -> String {
    match &new.kept_because {
        Some(reason) => format!(" (not reaped: {reason})"),
        None if new.reaped => " (reaped)".to_owned(),
        None => String::new(),
    }
}

/// A build leaves thousands of files, so many in one top folder with one fate share a line.
fn describe_files(context: &dyn Context, files: &[&Pollution]) -> Vec<String> {
    let mut by_folder: BTreeMap<_, Vec<&Pollution>> = BTreeMap::new();
    for file in files {
        let ups = file.name.len() - file.name.trim_start_matches("../").len();
        let top = file.name[ups..].find('/').map_or(&*file.name, |end| &file.name[..=ups + end]);
        by_folder.entry((top, fate(file))).or_default().push(file);
    }
    let lines = |((top, fate), files): ((&str, String), Vec<&Pollution>)| match files.len() {
        ..=MOST_FILES_OF_A_FOLDER => files.iter().map(|file| describe(context, file)).collect(),
        count => vec![format!("{} in {}{fate}", count_of(count, "file"), context.shown(top))],
    };
    by_folder.into_iter().flat_map(lines).collect()
}
