//! `tmplint report`: where the findings are, and which to fix first.

use super::json::{self, JsonFinding};
use super::{Results, Shown, escape, markdown, to_json};
use crate::diagnostic::{Context, Finding, Rule, Verdict};
use crate::scan::{Weight, weights};
use crate::words::{count_of, grouped};
use crate::workspace::files::Files;
use serde::Serialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::fmt::Write;

const MOST_HOTSPOTS: usize = 10;
const MOST_LINES: usize = 25;
const BAR_WIDTH: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Markdown,
}

#[derive(Clone, Serialize)]
struct Folder<'a> {
    folder: &'a str,
    findings: usize,
    likely_leaks: usize,
    /// Of all findings.
    share: f64,
}

/// The fewest folders that hold at least half of the likely leaks or, when there are none, of the
/// findings.
#[derive(Serialize)]
struct Tranche<'a> {
    folders: Vec<&'a str>,
    findings: usize,
    likely_leaks: usize,
}

#[derive(Serialize)]
struct Weighed<'a> {
    #[serde(flatten)]
    finding: JsonFinding<'a>,
    #[serde(flatten)]
    weight: Weight,
}

struct Report<'a> {
    results: &'a Results<'a>,
    /// The worst first.
    likely_leaks: Vec<(&'a Shown<'a>, Weight)>,
    hotspots: Vec<Folder<'a>>,
    tranche: Tranche<'a>,
}

impl<'a> Report<'a> {
    fn new(results: &'a Results, files: &Files) -> Self {
        let leaks = results.findings.iter().filter(|shown| shown.finding.verdict.is_likely_leak());
        let weights = weights(files, &Vec::from_iter(leaks.clone().map(|shown| shown.finding)));
        let mut likely_leaks = Vec::from_iter(leaks.zip(weights));
        likely_leaks.sort_by_key(|(shown, weight)| weight.rank(shown.finding.verdict));
        let mut folders = BTreeMap::new();
        for Shown { finding, .. } in &results.findings {
            let folder = finding.identity.path.rsplit_once('/').map_or(".", |(folder, _)| folder);
            let counts = folders.entry(folder).or_insert(Folder {
                folder,
                findings: 0,
                likely_leaks: 0,
                share: 0.0,
            });
            counts.findings += 1;
            counts.likely_leaks += usize::from(finding.verdict.is_likely_leak());
            counts.share = counts.findings as f64 / results.findings.len() as f64;
        }
        let mut hotspots: Vec<_> = folders.into_values().collect();
        hotspots.sort_by_key(|folder| std::cmp::Reverse((folder.likely_leaks, folder.findings)));
        let mut tranche = Tranche { folders: Vec::new(), findings: 0, likely_leaks: 0 };
        for folder in &hotspots {
            let (cleared, all) = if likely_leaks.is_empty() {
                (tranche.findings, results.findings.len())
            } else {
                (tranche.likely_leaks, likely_leaks.len())
            };
            if 2 * cleared < all {
                tranche.folders.push(folder.folder);
                tranche.findings += folder.findings;
                tranche.likely_leaks += folder.likely_leaks;
            }
        }
        hotspots.sort_by_key(|folder| std::cmp::Reverse(folder.findings));
        Self { results, likely_leaks, hotspots, tranche }
    }

    /// The likely leaks in tests and in source, each under its heading.
    fn sections(&self) -> [(&'static str, Vec<(&Finding, Weight)>); 2] {
        let titles =
            [(Context::Test, "Likely leaks in tests"), (Context::Source, "Likely leaks in source")];
        titles.map(|(context, title)| {
            let leaks = self.likely_leaks.iter().map(|(shown, weight)| (shown.finding, *weight));
            (title, leaks.filter(|(finding, _)| finding.context == context).collect())
        })
    }

    fn by_verdict(&self) -> [(&'static str, usize); 5] {
        Verdict::ALL.map(|verdict| {
            (
                verdict.name(),
                self.results
                    .findings
                    .iter()
                    .filter(|shown| shown.finding.verdict == verdict)
                    .count(),
            )
        })
    }

    fn by_rule(&self) -> [(&'static str, usize); Rule::ALL.len()] {
        Rule::ALL.map(|rule| {
            (
                rule.name(),
                self.results
                    .findings
                    .iter()
                    .filter(|shown| shown.finding.identity.rule == rule)
                    .count(),
            )
        })
    }

    fn headline(&self) -> String {
        let (findings, new) = (&self.results.findings, self.results.new_findings().count());
        let files = self.results.files.iter().map(|(_, count)| count).sum();
        let (all, leaks) =
            (count_of(findings.len(), "finding"), count_of(self.likely_leaks.len(), "likely leak"));
        format!(
            "{all} in {} scanned ({} grandfathered): {leaks}.",
            count_of(files, "file"),
            grouped(findings.len() - new)
        )
    }

    fn tranche_sentence(&self) -> String {
        let Tranche { folders, findings, likely_leaks } = &self.tranche;
        let leaks = if *likely_leaks > 0 {
            format!(
                "{} of {} and ",
                grouped(*likely_leaks),
                count_of(self.likely_leaks.len(), "likely leak")
            )
        } else {
            String::new()
        };
        format!(
            "Clearing {} fixes {leaks}{} of {}",
            count_of(folders.len(), "folder"),
            grouped(*findings),
            count_of(self.results.findings.len(), "finding")
        )
    }

    fn bar(&self, folder: &Folder) -> String {
        let most = self.hotspots.first().map_or(1, |first| first.findings);
        "█".repeat((BAR_WIDTH * folder.findings).div_ceil(most))
    }

    fn text(&self) -> String {
        let mut out = self.headline() + "\n";
        for (title, leaks) in self.sections().into_iter().filter(|(_, leaks)| !leaks.is_empty()) {
            _ = writeln!(out, "\n{title}, the worst first");
            for (finding, weight) in leaks.iter().take(MOST_LINES) {
                let path = self.results.context.shown(&finding.identity.path);
                let verdict = [vec![finding.verdict.name().into()], reasons(*weight)].concat();
                out += &located(
                    &path,
                    finding.start.line,
                    &finding.identity.what,
                    &verdict.join(", "),
                );
            }
            out += &the_rest(leaks.len());
        }
        if self.results.findings.is_empty() {
            return out;
        }
        out += "\nBy verdict\n";
        for ((name, count), verdict) in self.by_verdict().into_iter().zip(Verdict::ALL) {
            _ = writeln!(out, "  {:>7}  {name:<17} {}", grouped(count), verdict.meaning());
        }
        out += "\nBy rule\n";
        self.by_rule()
            .iter()
            .filter(|(_, count)| *count > 0)
            .for_each(|(name, count)| _ = writeln!(out, "  {:>7}  {name}", grouped(*count)));
        out += "\nHotspots, by the folder that holds the file\n";
        for folder in self.hotspots.iter().take(MOST_HOTSPOTS) {
            let leaks = if folder.likely_leaks > 0 {
                format!(" ({})", count_of(folder.likely_leaks, "likely leak"))
            } else {
                String::new()
            };
            let (count, bar, name) =
                (grouped(folder.findings), self.bar(folder), escape::line(folder.folder));
            _ = writeln!(
                out,
                "  {count:>7}  {:>3.0}%  {bar:<BAR_WIDTH$}  {name}{leaks}",
                100.0 * folder.share
            );
        }
        _ = writeln!(out, "\nFirst tranche\n  {}:", self.tranche_sentence());
        self.tranche
            .folders
            .iter()
            .for_each(|folder| _ = writeln!(out, "  - {}", escape::line(folder)));
        out
    }

    fn markdown(&self) -> String {
        let counts = |rows: &[(&str, usize)]| {
            rows.iter()
                .map(|(name, count)| [(*name).to_owned(), grouped(*count)])
                .collect::<Vec<_>>()
        };
        let leaks = self.sections().map(|(title, leaks)| {
            let rows = leaks.into_iter().map(|(finding, weight)| {
                [
                    format!("{}:{}", finding.identity.path, finding.start.line),
                    finding.verdict.name().to_owned(),
                    finding.identity.what.clone(),
                    finding.identity.scope.clone(),
                    reasons(weight).join(", "),
                ]
            });
            markdown::table(title, ["Where", "Verdict", "What", "Scope", "Weight"], rows)
        });
        let hotspots = self.hotspots.iter().take(MOST_HOTSPOTS).map(|folder| {
            [
                folder.folder.to_owned(),
                grouped(folder.findings),
                format!("{:.0}%", 100.0 * folder.share),
                self.bar(folder),
                grouped(folder.likely_leaks),
            ]
        });
        let tranche = self.tranche.folders.iter().map(|folder| [(*folder).to_owned()]);
        [
            format!("## tmplint report\n\n{}\n", self.headline()),
            leaks.concat(),
            markdown::table("By verdict", ["Verdict", "Findings"], counts(&self.by_verdict())),
            markdown::table("By rule", ["Rule", "Findings"], counts(&self.by_rule())),
            markdown::table(
                "Hotspots",
                ["Folder", "Findings", "Share", "", "Likely leaks"],
                hotspots,
            ),
            markdown::table("First tranche", [&self.tranche_sentence()], tranche),
        ]
        .concat()
    }

    fn json(&self) -> String {
        let leaks = self.likely_leaks.iter();
        let leaks = leaks.map(|&(shown, weight)| Weighed { finding: shown.into(), weight });
        to_json(&json!({
            "version": 1,
            "findings": self.results.findings.len(),
            "grandfathered": self.results.findings.len() - self.results.new_findings().count(),
            "by_verdict": BTreeMap::from(self.by_verdict()),
            "by_rule": BTreeMap::from(self.by_rule()),
            "likely_leaks": Vec::from_iter(leaks),
            "hotspots": self.hotspots,
            "first_tranche": self.tranche,
            "unchecked": json::unchecked(self.results),
        }))
    }
}

/// Why a leak ranks where it does.
fn reasons(Weight { leaking_callers, hooked_tests, fixed_name, vendored }: Weight) -> Vec<String> {
    let reasons = [
        (leaking_callers > 0).then(|| count_of(leaking_callers, "leaking caller")),
        (hooked_tests > 0).then(|| format!("before {}", count_of(hooked_tests, "test"))),
        fixed_name.then(|| "fixed name".into()),
        vendored.then(|| "vendored".into()),
    ];
    reasons.into_iter().flatten().collect()
}

fn located(path: &str, line: usize, what: &str, verdict: &str) -> String {
    format!("  {}:{line}: {} [{verdict}]\n", escape::leading_path(path), escape::line(what))
}

fn the_rest(lines: usize) -> String {
    match lines.saturating_sub(MOST_LINES) {
        0 => String::new(),
        more => format!("  … and {} more; `--format json` lists them all\n", grouped(more)),
    }
}

pub fn render(results: &Results, files: &Files, format: ReportFormat) -> String {
    let report = Report::new(results, files);
    match format {
        ReportFormat::Text => report.text(),
        ReportFormat::Markdown => report.markdown(),
        ReportFormat::Json => report.json(),
    }
}

/// A line that mints a name that was asked about.
#[derive(Serialize)]
pub struct Minter {
    pub path: String,
    pub line: usize,
    pub pattern: String,
    /// None where the line is no finding: approved, suppressed or self-cleaning.
    pub verdict: Option<Verdict>,
}

pub fn render_minters(
    context: &dyn super::Context,
    name: &str,
    minters: &[Minter],
    format: ReportFormat,
) -> String {
    let verdict = |minter: &Minter| minter.verdict.map_or("no finding", Verdict::name);
    let headline = match minters.len() {
        0 => format!(
            "No line in this project mints `{name}`. It may come from a dependency, a child process or a prefix that is not constant."
        ),
        count => format!("`{name}` can come from {}:", count_of(count, "line")),
    };
    match format {
        ReportFormat::Json => to_json(&json!({ "version": 1, "prefix": name, "sites": minters })),
        ReportFormat::Markdown => {
            let rows = minters.iter().map(|minter| {
                [
                    format!("{}:{}", minter.path, minter.line),
                    minter.pattern.clone(),
                    verdict(minter).to_owned(),
                ]
            });
            format!(
                "## tmplint report\n\n{}\n{}",
                escape::markdown(&headline),
                markdown::table("Lines", ["Where", "Name", "Verdict"], rows)
            )
        }
        ReportFormat::Text => {
            let lines = minters.iter().take(MOST_LINES);
            let lines = lines.map(|minter| {
                located(&context.shown(&minter.path), minter.line, &minter.pattern, verdict(minter))
            });
            format!(
                "{}\n{}{}",
                escape::line(&headline),
                lines.collect::<String>(),
                the_rest(minters.len())
            )
        }
    }
}
