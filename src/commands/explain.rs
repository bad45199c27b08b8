//! `tmplint explain`

use super::Terminal;
use crate::error::{Error, Result, suggest};
use crate::finding::{Rule, Verdict};
use crate::source::Family;
use std::fmt::Write;

const WIDTH: usize = 100;

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule; without one, all rules and verdicts are listed
    rule: Option<String>,
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<u8> {
    let text = match arguments.rule.as_deref() {
        None => overview(),
        Some(name) => match (Rule::named(name), Verdict::ALL.into_iter().find(|verdict| verdict.name() == name)) {
            (Some(rule), _) => explain(rule),
            (_, Some(verdict)) => format!("{name} is a verdict: {}.\n", verdict.meaning()),
            _ => return Err(Error::new(format!("unknown rule `{name}`"), suggest(name, Rule::ALL.map(Rule::name)))),
        },
    };
    terminal.print(&text).map(|()| 0)
}

fn default_of(rule: Rule) -> &'static str {
    if Rule::DEFAULT.contains(&rule) { "on" } else { "off" }
}

fn overview() -> String {
    let mut text = "Rules\n".to_owned();
    Rule::ALL
        .iter()
        .for_each(|&rule| _ = writeln!(text, "  {:<12} {:<4} {}", rule.name(), default_of(rule), rule.text().summary));
    text += "\nVerdicts\n";
    Verdict::ALL.iter().for_each(|verdict| _ = writeln!(text, "  {:<17} {}", verdict.name(), verdict.meaning()));
    text + "\n`tmplint explain RULE` says more about one rule.\n"
}

fn explain(rule: Rule) -> String {
    let words = rule.text();
    let paragraphs =
        [format!("{}.", words.summary), format!("Why it matters: {}.", words.why), words.detail.to_owned()];
    let mut text = format!(
        "{} ({} by default)\n\n{}\n",
        words.name,
        default_of(rule),
        paragraphs.map(|paragraph| wrap(&paragraph)).join("\n\n")
    );
    let languages = [("JS, TS", Family::JavaScript), ("Python", Family::Python), ("Rust", Family::Rust)];
    text += "\nReported\n";
    languages.iter().zip(words.examples).for_each(|((name, _), example)| _ = writeln!(text, "  {name:<7} {example}"));
    text += "\nUse instead: the team's helper (`tmplint helper` writes one), or\n";
    languages.iter().for_each(|(name, family)| _ = writeln!(text, "  {name:<7} {}", Rule::self_cleaning_form(*family)));
    text + &format!(
        "\nTo keep one, put a comment on its line or above it:\n  {} allow({}) -- the reason\n",
        crate::suppress::MARKER,
        words.name
    )
}

fn wrap(paragraph: &str) -> String {
    let mut lines = vec![String::new()];
    for word in paragraph.split(' ') {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < WIDTH) {
            Some(line) if line.is_empty() => line.push_str(word),
            Some(line) => _ = write!(line, " {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}
