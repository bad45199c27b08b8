//! `tmplint explain`

use super::Terminal;
use crate::catalog::Catalog;
use crate::diagnostic::{NoteKind, Rule, Verdict};
use crate::error::{Error, Result, suggest};
use crate::scan::suppressions::MARKER;
use crate::source::Family;

const WIDTH: usize = 100;

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule, a verdict or an error code such as stale-entry; without one, all are listed
    rule: Option<String>,
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<u8> {
    let Some(name) = arguments.rule.as_deref() else {
        return terminal.print(&overview()).map(|()| 0);
    };
    let rules = Rule::ALL.map(|rule| (rule.name(), of_rule(rule)));
    let verdicts = Verdict::ALL.map(|verdict| (verdict.name(), of_verdict(verdict)));
    let codes = NoteKind::CODED.map(|kind| (kind.code(), of_code(kind)));
    let topics = [&rules[..], &verdicts, &codes].concat();
    match topics.iter().find(|(topic, _)| *topic == name) {
        Some((_, text)) => terminal.print(text).map(|()| 0),
        None => Err(Error::new(
            format!("unknown rule `{name}`"),
            suggest(name, topics.iter().map(|topic| topic.0)),
        )),
    }
}

fn default_of(rule: Rule) -> &'static str {
    if Rule::DEFAULT.contains(&rule) { "on" } else { "off" }
}

fn overview() -> String {
    let rules = Rule::ALL.map(|rule| {
        wrap(&format!("  {:<12} {:<5}", rule.name(), default_of(rule)), rule.text().summary)
    });
    let verdicts =
        Verdict::ALL.map(|verdict| wrap(&format!("  {:<18}", verdict.name()), verdict.meaning()));
    let codes = NoteKind::CODED.map(|kind| wrap(&format!("  {:<18}", kind.code()), kind.summary()));
    format!(
        "A mint is a call that makes a temp file or directory. The shared root is the temp directory that\n\
         every process on the machine uses.\n\n\
         Rules, and whether they are on by default\n{}\n\
         Verdicts: what the project shows about a finding's path\n{}\n\
         Other things that a check reports\n{}\n\
         `tmplint explain NAME` says more about any of these.\n",
        rules.concat(),
        verdicts.concat(),
        codes.concat()
    )
}

fn page(title: &str, paragraphs: &[&str]) -> String {
    paragraphs
        .iter()
        .fold(format!("{title}\n"), |text, paragraph| text + "\n" + &wrap("", paragraph))
}

fn of_rule(rule: Rule) -> String {
    let words = rule.text();
    let title = format!("{} ({} by default)", words.name, default_of(rule));
    let about = page(
        &title,
        &[&format!("{}.", words.summary), &format!("Why it matters: {}.", words.why), words.detail],
    );
    let by_language = |texts: [&str; 3]| -> String {
        ["JS, TS", "Python", "Rust"]
            .iter()
            .zip(texts)
            .map(|(name, text)| wrap(&format!("  {name:<8}"), text))
            .collect()
    };
    let reported = by_language(words.examples);
    let instead =
        by_language(Family::ALL.map(|family| &*Catalog::of(family).data.self_cleaning_form));
    format!(
        "{about}\nReported\n{reported}\n\
         Instead, call the team's helper (`tmplint helper` writes one), or use\n{instead}\n\
         To keep one, put this comment on its line or alone on the line above (with `#` in Python)\n  \
         // {MARKER} allow({}) -- the reason\n",
        words.name
    )
}

fn of_verdict(verdict: Verdict) -> String {
    let name = verdict.name();
    let gating = format!(
        "Every verdict fails the check, unless tmplint.toml has it in `allow`: allow = [\"{name}\"]"
    );
    page(&format!("{name} (a verdict): {}", verdict.meaning()), &[verdict.detail(), &gating])
}

fn of_code(kind: NoteKind) -> String {
    page(
        &format!("{} (exit status {})", kind.code(), kind.status()),
        &[&format!("{}.", kind.summary()), kind.detail()],
    )
}

/// Lines that fit, of which the first starts with `lead` and the others are indented as far.
fn wrap(lead: &str, paragraph: &str) -> String {
    let indent = " ".repeat(lead.len());
    let options = textwrap::Options::new(WIDTH).initial_indent(lead).subsequent_indent(&indent);
    textwrap::fill(paragraph, options.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
}
