//! Hollowing: parse only the statements that can matter.
//!
//! A file starts with just the statements that hold a needle. The analysis then lists the questions that its results
//! rest on, each statement that could answer one is put back, and the excerpt is parsed again until none is missing.
//! So the results are those of the whole file.

mod excerpt;
mod prefetch;

use crate::ir::Question;
use crate::lang::split::{self, DEEPEST, Statement};
use crate::lang::{binders, lexer::Lexed};
use crate::source::{Family, Span, find_word};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// Each name is one search of the file. Past this many, parsing it whole is cheaper.
const MOST_NAMES: usize = 400;
const MOST_STEPS: usize = 2_000_000;

pub struct Hollow<'a> {
    text: &'a str,
    family: Family,
    lexed: &'a Lexed<'a>,
    /// Outer before inner, in source order.
    statements: Vec<Statement>,
    kept: Vec<bool>,
    /// Kept statements whose needs have not been guessed yet.
    unforeseen: Vec<usize>,
    /// The import statements, by the words in them.
    imports: FxHashMap<&'a [u8], usize>,
    /// For each name, the tokens that hold it and the statements that those are in.
    mentions: FxHashMap<Box<str>, Rc<[(usize, usize)]>>,
    binders: FxHashMap<Box<str>, Rc<[(usize, usize)]>>,
    steps: usize,
}

pub enum Progress {
    Complete,
    Grown,
    /// The whole file is needed.
    Exhausted,
}

impl<'a> Hollow<'a> {
    /// Starts with the statements at the needles. `None` when the file cannot be split.
    pub fn new(
        family: Family,
        text: &'a str,
        lexed: &'a Lexed<'a>,
        needles: &[usize],
    ) -> Option<Self> {
        let statements = split::split(family, Some(lexed).filter(|lexed| lexed.depth <= DEEPEST)?)?;
        let (mentions, binders, imports) = Default::default();
        let kept = vec![false; statements.len()];
        let mut hollow = Self {
            text,
            family,
            lexed,
            statements,
            kept,
            unforeseen: Vec::new(),
            mentions,
            binders,
            imports,
            steps: 0,
        };
        for &needle in needles {
            hollow.keep_at(lexed.token_at(needle)?);
        }
        Some(hollow)
    }

    fn keep_at(&mut self, token: usize) {
        self.statement_of(token).into_iter().for_each(|statement| _ = self.keep(statement));
    }

    fn statement_of(&self, token: usize) -> Option<usize> {
        let last_started =
            self.statements.partition_point(|statement| statement.first <= token).checked_sub(1);
        std::iter::successors(last_started, |&index| self.statements[index].parent)
            .find(|&index| token <= self.statements[index].last)
    }

    fn is_shown(&self, index: usize) -> bool {
        let statement = &self.statements[index];
        self.kept[index]
            || (statement.pinned && statement.parent.is_none_or(|parent| self.is_shown(parent)))
    }

    /// Returns whether that shows more.
    fn keep(&mut self, index: usize) -> bool {
        let was_hidden = !self.is_shown(index);
        let mut next = Some(index);
        while let Some(index) = next.filter(|&index| !self.kept[index]) {
            self.kept[index] = true;
            self.unforeseen.push(index);
            next = self.statements[index].parent;
        }
        was_hidden
    }

    fn mentions(&mut self, name: &str) -> Rc<[(usize, usize)]> {
        if let Some(known) = self.mentions.get(name) {
            return Rc::clone(known);
        }
        let offsets = find_word(self.text.as_bytes(), name).filter(|_| !name.is_empty());
        let tokens = offsets.filter_map(|at| self.lexed.token_at(at + name.len() - 1));
        let found: Rc<[_]> =
            tokens.filter_map(|token| Some((token, self.statement_of(token)?))).collect();
        self.mentions.insert(name.into(), Rc::clone(&found));
        found
    }

    /// The mentions that may declare or assign the name.
    fn binders(&mut self, name: &str) -> Rc<[(usize, usize)]> {
        if let Some(known) = self.binders.get(name) {
            return Rc::clone(known);
        }
        let mentions = self.mentions(name);
        let binds = |&&(token, statement): &&(usize, usize)| {
            binders::may_bind(self.family, self.lexed, token, &self.statements[statement])
        };
        let found: Rc<[_]> = mentions.iter().filter(binds).copied().collect();
        self.binders.insert(name.into(), Rc::clone(&found));
        found
    }

    /// Puts back every statement that could answer one of the questions.
    pub fn answer(&mut self, questions: &FxHashSet<Question>) -> Progress {
        // Most names that seem undeclared are declared in a hidden statement, so that is tried first.
        let globals = questions.iter().filter_map(|question| match question {
            Question::Undeclared(name, _) => Some(Question::Writes(name, Span::EVERYTHING)),
            _ => None,
        });
        let grown = self
            .answer_each(questions.iter().copied())
            .and_then(|grown| Some(grown || self.answer_each(globals)?));
        self.foresee_imports();
        grown.map_or(
            Progress::Exhausted,
            |grown| if grown { Progress::Grown } else { Progress::Complete },
        )
    }

    /// Returns whether more is shown, or `None` when the whole file is needed.
    fn answer_each<'q>(&mut self, questions: impl Iterator<Item = Question<'q>>) -> Option<bool> {
        let mut grown = false;
        for question in questions {
            let places = match question {
                Question::Declarations(name, _)
                | Question::Undeclared(name, _)
                | Question::Writes(name, _) => self.binders(name),
                Question::Mentions(name, _) | Question::Members(name) => self.mentions(name),
                Question::Elided(at) => self
                    .lexed
                    .token_at(at)
                    .and_then(|token| Some([(token, self.statement_of(token)?)]))?
                    .into(),
                Question::Everything => return None,
            };
            self.steps += places.len();
            if self.mentions.len() > MOST_NAMES || self.steps > MOST_STEPS {
                return None;
            }
            let is_shared = |&(_, statement): &(usize, usize)| {
                matches!(self.lexed.word(self.statements[statement].first), b"global" | b"nonlocal")
            };
            let shared = self.family == Family::Python && places.iter().any(is_shared);
            for &(token, statement) in places.iter() {
                let at = self.lexed.tokens[token].span();
                let after = |byte| self.lexed.is(token.wrapping_sub(1), byte);
                let matters = match question {
                    Question::Declarations(_, used_at) | Question::Undeclared(_, used_at) => {
                        shared
                            || (self.statements[statement].reach.holds(used_at)
                                && !self.is_member(token))
                    }
                    Question::Writes(_, span) | Question::Mentions(_, span) => {
                        at.start < span.end && span.start < at.end
                    }
                    Question::Members(_) => {
                        after(b'.')
                            || after(b':')
                            || after(b'#')
                            || self.lexed.tokens[token].is_text()
                            || self.statements[statement].in_class
                    }
                    Question::Elided(_) | Question::Everything => true,
                };
                grown |= matters && self.keep(statement);
            }
        }
        Some(grown)
    }

    fn is_member(&self, token: usize) -> bool {
        self.lexed.is(token.wrapping_sub(1), b'.') && !self.lexed.is(token.wrapping_sub(2), b'.')
    }
}
