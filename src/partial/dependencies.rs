//! From the questions that an analysis asked to the statements that could answer them.

use super::selection::{Mention, Selection};
use crate::ir::Question;
use crate::source::Span;
use rustc_hash::FxHashSet;

/// Each name is one search of the file. Past these counts, parsing it whole is cheaper.
const MOST_NAMES: usize = 400;
const MOST_STEPS: usize = 2_000_000;

impl Selection<'_> {
    /// Keeps every statement that could answer one of the questions. Returns whether that shows
    /// more, or `None` when the whole file is needed.
    pub fn grow(&mut self, questions: &FxHashSet<Question>) -> Option<bool> {
        // Most names that seem undeclared are declared in a hidden statement, so that is tried first.
        let globals = questions.iter().filter_map(|question| match question {
            Question::Undeclared(name, _) => Some(Question::Writes(name, Span::EVERYTHING)),
            _ => None,
        });
        let grown = self.answer(questions.iter().copied())? || self.answer(globals)?;
        self.prefetch_imports();
        Some(grown)
    }

    fn answer<'q>(&mut self, questions: impl Iterator<Item = Question<'q>>) -> Option<bool> {
        let mut grown = false;
        for question in questions {
            let mentions = match question {
                Question::Declarations(name, _)
                | Question::Undeclared(name, _)
                | Question::Writes(name, _) => self.binders(name),
                Question::Mentions(name, _) | Question::Members(name) => self.mentions(name),
                Question::Export(name) => self.exporters(name),
                Question::Elided(at) => [self.mention_at(at)?].into(),
                Question::Everything => return None,
            };
            self.steps += mentions.len();
            if self.searches() > MOST_NAMES || self.steps > MOST_STEPS {
                return None;
            }
            let is_shared =
                mentions.iter().any(|mention| self.statements[mention.statement].shares_names);
            for &mention in mentions.iter() {
                grown |=
                    self.bears_on(question, mention, is_shared) && self.keep(mention.statement);
            }
        }
        Some(grown)
    }

    /// With `is_shared`, some scope hands the name to an outer one, so any binder may be seen anywhere.
    fn bears_on(&self, question: Question, mention: Mention, is_shared: bool) -> bool {
        let (token, statement) =
            (self.lexed.tokens[mention.token], &self.statements[mention.statement]);
        match question {
            Question::Declarations(_, used_at) | Question::Undeclared(_, used_at) => {
                is_shared || (statement.reach.holds(used_at) && !self.is_member(mention.token))
            }
            Question::Writes(_, span) | Question::Mentions(_, span) => {
                token.span().start < span.end && span.start < token.span().end
            }
            Question::Members(_) => {
                let follows = |&byte| self.lexed.is(mention.token.wrapping_sub(1), byte);
                b".:#".iter().any(follows) || token.is_text() || statement.in_class
            }
            Question::Export(_) | Question::Elided(_) | Question::Everything => true,
        }
    }
}
