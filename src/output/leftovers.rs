//! What `run` and `sweep` found, as text and as JSON.

use super::{Context, escape, to_json};
use crate::runtime::Size;
use crate::runtime::checkout::{Kind, Pollution};
use crate::runtime::leftovers::Group;
use crate::words::{count_of, grouped};
use serde_json::json;
use std::fmt::Write;
use std::path::Path;

const MOST_ROWS: usize = 20;
const MOST_SITES: usize = 5;

pub struct RunReport<'a> {
    /// The command's.
    pub exit_code: u8,
    pub kept: Option<&'a Path>,
    pub groups: &'a [Group],
    pub escaped: &'a [String],
    pub pollution: &'a [Pollution],
}

fn bytes(size: Size) -> String {
    let units = ["KiB", "MiB", "GiB", "TiB"];
    let power = (size.bytes.max(1).ilog(1024) as usize).min(units.len());
    power.checked_sub(1).map_or(format!("{} B", size.bytes), |unit| {
        format!("{:.1} {}", size.bytes as f64 / 1024_f64.powi(power as i32), units[unit])
    })
}

pub fn table(context: &dyn Context, groups: &[&Group], most_rows: usize) -> String {
    let shown = &groups[..groups.len().min(most_rows)];
    let width = shown.iter().map(|group| escape::line(&group.pattern).chars().count()).max().unwrap_or(0).clamp(4, 40);
    let mut text = format!("  {:>7}  {:>7}  {:>9}  {:<width$}  minted at\n", "entries", "inodes", "size", "name");
    for group in shown {
        let mut sites: Vec<_> =
            group.sites.iter().take(MOST_SITES).map(|(path, line)| format!("{}:{line}", context.shown(path))).collect();
        sites.extend((group.sites.len() > MOST_SITES).then(|| format!("and {} more", group.sites.len() - MOST_SITES)));
        let sites = if sites.is_empty() {
            "no line here: a dependency or a child process?".to_owned()
        } else {
            escape::line(&sites.join(", "))
        };
        let (count, inodes, name) = (grouped(group.count), grouped(group.size.inodes), escape::line(&group.pattern));
        _ = writeln!(text, "  {count:>7}  {inodes:>7}  {:>9}  {name:<width$}  {sites}", bytes(group.size));
    }
    if shown.len() < groups.len() { text + &more(groups.len(), "name") } else { text }
}

fn more(all: usize, noun: &str) -> String {
    if all > MOST_ROWS {
        format!("  … and {}\n", count_of(all - MOST_ROWS, &format!("more {noun}")))
    } else {
        String::new()
    }
}

impl RunReport<'_> {
    pub fn text(&self, context: &dyn Context) -> String {
        let mut text = String::new();
        if !self.escaped.is_empty() {
            text += "tmplint: written by a fixed path, outside the private temp root (not removed):\n";
            self.escaped.iter().take(MOST_ROWS).for_each(|path| _ = writeln!(text, "  - {}", escape::line(path)));
            text += &more(self.escaped.len(), "path");
        }
        if !self.pollution.is_empty() {
            text += "tmplint: new in the checkout:\n";
            let (files, others): (Vec<_>, Vec<_>) = self.pollution.iter().partition(|new| new.kind == Kind::File);
            others
                .iter()
                .chain(files.iter().take(MOST_ROWS))
                .for_each(|new| _ = writeln!(text, "  - {}", escape::line(&describe(context, new))));
            text += &more(files.len(), "file");
        }
        let (caches, leaks): (Vec<_>, Vec<_>) = self.groups.iter().partition(|group| group.is_tool_cache);
        if !caches.is_empty() {
            let names: Vec<_> = caches.iter().take(MOST_ROWS).map(|cache| cache.pattern.as_str()).collect();
            _ = writeln!(text, "tmplint: tool caches, which are not leaks: {}", escape::line(&names.join(", ")));
        }
        if !leaks.is_empty() {
            _ = writeln!(
                text,
                "tmplint: the command left {} in its temp root:",
                count_of(leaks.iter().map(|group| group.count).sum(), "entry")
            );
            text += &table(context, &leaks, MOST_ROWS);
        }
        if let Some(folder) = self.kept {
            _ = writeln!(text, "tmplint: kept for three days: {}", escape::line(&folder.to_string_lossy()));
        }
        text
    }

    pub fn json(&self) -> String {
        let groups = |is_tool_cache: bool| {
            let to_json = |group: &Group| {
                let sites: Vec<_> =
                    group.sites.iter().map(|(path, line)| json!({ "path": path, "line": line })).collect();
                json!({ "pattern": group.pattern, "count": group.count, "bytes": group.size.bytes, "inodes": group.size.inodes, "sites": sites })
            };
            self.groups.iter().filter(|group| group.is_tool_cache == is_tool_cache).map(to_json).collect::<Vec<_>>()
        };
        to_json(&json!({
            "version": 1,
            "exit_code": self.exit_code,
            "kept": self.kept.map(Path::to_string_lossy),
            "leftovers": groups(false),
            "caches": groups(true),
            "escaped": self.escaped,
            "pollution": self.pollution,
        }))
    }
}

fn describe(context: &dyn Context, new: &Pollution) -> String {
    let (name, commit) = (&new.name, new.commit.as_deref().unwrap_or_default());
    let what = match new.kind {
        Kind::File => format!("file {}", context.shown(name)),
        Kind::Branch => format!("branch {name}"),
        Kind::Worktree => format!("worktree {name}"),
    };
    match (new.reaped, new.kind, &new.kept_because) {
        (true, Kind::Branch, _) => format!("{what} (reaped; restore it with `git branch {name} {commit}`)"),
        (true, Kind::Worktree, _) => format!("{what} (reaped; it was at {commit})"),
        (true, ..) => format!("{what} (reaped)"),
        (.., Some(reason)) => format!("{what} (not reaped: {reason})"),
        _ => what,
    }
}
