//! Valid programs, made by cutting down, wrapping and padding the fixtures, on which no shortcut
//! may change anything. Mutated bytes seldom parse, so they cannot show that.
//!
//! `PROGRAMS=20000 cargo test --lib programs` searches further than the default.

use super::shortcuts::findings;
use crate::lang::lexer::lex;
use crate::lang::{self, frontend};
use crate::source::{Dialect, Family, Span};
use fastrand::Rng;
use std::path::Path;

/// Ways to rewrite a program, separated by blank lines. `$S` is a run of statements, `$A` and `$B`
/// are names from the program, and `$V` is the value of the declaration of `$A` that is replaced.
fn templates(family: Family) -> Vec<&'static str> {
    let text = match family {
        Family::JavaScript => include_str!("../../fixtures/rewrites/javascript.txt"),
        Family::Python => include_str!("../../fixtures/rewrites/python.txt"),
        Family::Rust => include_str!("../../fixtures/rewrites/rust.txt"),
    };
    text.trim_end().split("\n\n").collect()
}

struct Statement {
    span: Span,
    parent: Option<usize>,
    is_import: bool,
}

#[derive(Clone)]
struct Program {
    dialect: Dialect,
    text: String,
}

impl Program {
    fn statements(&self) -> Vec<Statement> {
        let lexed = lex(self.dialect, &self.text);
        let found = lexed.balanced.then(|| frontend(self.dialect).split(&lexed)).flatten();
        let statement = |found: lang::split::Statement| Statement {
            span: lexed.span(found.first, found.last),
            parent: found.parent,
            is_import: found.is_import,
        };
        found.into_iter().flatten().map(statement).collect()
    }

    fn replace(&self, span: Span, text: &str) -> Self {
        let text = [&self.text[..span.start], text, &self.text[span.end..]].concat();
        Self { text, ..*self }
    }

    fn without(&self, statement: Span) -> Self {
        let before = self.text[..statement.start].trim_end_matches(' ');
        let line = if before.ends_with('\n') { before.len() } else { statement.start };
        self.replace(Span::new(line, statement.end), "")
    }

    fn is_valid(&self) -> bool {
        !self.statements().is_empty()
            && lang::parse(self.dialect, &self.text, &[]).is_ok_and(|parsed| parsed.flawless)
    }

    /// The imports and a few other statements. In a whole fixture, nearly all is parsed for the
    /// sake of one finding or another, which would hide what a single finding fails to ask for.
    fn cut_down(&self, random: &mut Rng) -> Self {
        let mut outer = self.statements();
        outer.retain(|statement| statement.parent.is_none() && !statement.is_import);
        let chosen = random.usize(..=outer.len());
        let keeps = |index: usize, text: &str, random: &mut Rng| {
            index.abs_diff(chosen) <= 1 || text.contains("require(") || random.u8(..16) == 0
        };
        let mut program = self.clone();
        for (index, statement) in outer.iter().enumerate().rev() {
            if !keeps(index, statement.span.of(&self.text), random) {
                program = program.without(statement.span);
            }
        }
        program
    }

    fn rewritten(&self, templates: &[&str], random: &mut Rng) -> Option<Self> {
        let statements = self.statements();
        let first = random.choice(&statements)?;
        let mut span = first.span;
        if random.u8(..10) == 0 {
            return Some(self.without(span));
        }
        let source = span.of(&self.text);
        let lexed = lex(self.dialect, &self.text);
        let nearby = |&(at, _): &(usize, _)| at.abs_diff(span.start) < 300;
        let names: Vec<_> = lexed.words().filter(nearby).map(|(_, word)| word).collect();
        let mut name = || std::str::from_utf8(random.choice(&names)?).ok();
        let (mut a, b) = (name()?, name()?);
        let declaration = source.split_once(" = ").and_then(|(target, value)| {
            Some((target.split(':').next()?.rsplit(' ').next()?, value.trim_end_matches(';')))
        });
        let value = declaration.filter(|_| random.bool()).map(|(name, value)| {
            a = name;
            value
        });
        let redeclares = value.is_some() && random.bool();
        let fitting = templates.iter().filter(|template| template.contains("$V") == redeclares);
        let template = random.choice(fitting.collect::<Vec<_>>())?;
        if !redeclares {
            let siblings = statements
                .iter()
                .filter(|later| later.parent == first.parent && later.span.start > span.start);
            span = siblings.take(random.usize(..3)).last().map_or(span, |last| span.to(last.span));
        }
        let line = self.text[..span.start].rsplit('\n').next()?;
        let indent = &line[..line.len() - line.trim_start().len()];
        let lines = template.lines().map(|line| {
            let deeper = format!("\n{}", &line[..line.len() - line.trim_start().len()]);
            let line = line.replace("$A", a).replace("$B", b);
            line.replace("$V", &value.unwrap_or_default().replace('\n', &deeper))
                .replace("$S", &span.of(&self.text).replace('\n', &deeper))
        });
        Some(self.replace(span, &lines.collect::<Vec<_>>().join(&format!("\n{indent}"))))
    }

    fn differs(&self) -> bool {
        let [fast, others @ ..] = findings(self.dialect, &self.text);
        others.iter().any(|other| *other != fast)
    }

    /// Drops statements for as long as the difference stays.
    fn reduced(self) -> Self {
        let mut smaller = self.statements().into_iter().map(|one| self.without(one.span));
        smaller.find(|less| less.is_valid() && less.differs()).map_or(self.clone(), Self::reduced)
    }
}

fn fixtures(folder: &Path, family: Family) -> Vec<Program> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let read = |path: &Path| {
        let dialect = Dialect::of(path.to_str()?).filter(|dialect| dialect.family() == family)?;
        Some(Program { dialect, text: std::fs::read_to_string(path).unwrap() })
    };
    let within = |path: &Path| match path.is_dir() {
        true => fixtures(path, family),
        false => Vec::from_iter(read(path)),
    };
    paths.iter().flat_map(|path| within(path)).collect()
}

fn search(family: Family) {
    let count: u64 = std::env::var("PROGRAMS").map_or(400, |count| count.parse().unwrap());
    let fixtures = fixtures(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/cases"), family);
    let templates = templates(family);
    let (mut with_findings, mut faults) = (0, Vec::new());
    for seed in 0..count {
        let random = &mut Rng::with_seed(seed);
        let mut program = random.choice(&fixtures).unwrap().cut_down(random);
        for _ in 0..random.usize(2..10) {
            let rewritten = program.rewritten(&templates, random).filter(Program::is_valid);
            program = rewritten.unwrap_or(program);
        }
        let [fast, others @ ..] = findings(program.dialect, &program.text);
        with_findings += u64::from(fast.as_ref().is_some_and(|found| !found.is_empty()));
        if others.iter().any(|other| *other != fast) && program.is_valid() {
            let Program { dialect, text } = program.reduced();
            let lines = text.lines().filter(|line| !line.trim().is_empty());
            let found = findings(dialect, &text).map(|found| format!("{found:?}")).join("\n");
            faults.push(format!("seed {seed}:\n{}\n{found}", lines.collect::<Vec<_>>().join("\n")));
        }
    }
    let shown = faults[..faults.len().min(20)].join("\n\n");
    assert!(faults.is_empty(), "a shortcut changes {} programs\n\n{shown}", faults.len());
    assert!(with_findings > count / 3, "only {with_findings} programs have a finding");
}

#[test]
fn no_shortcut_changes_a_generated_script() {
    search(Family::JavaScript);
}

#[test]
fn no_shortcut_changes_generated_python() {
    search(Family::Python);
}

#[test]
fn no_shortcut_changes_generated_rust() {
    search(Family::Rust);
}
