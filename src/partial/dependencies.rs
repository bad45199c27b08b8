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
        let (mut wanted, mut maybe_global) = (Vec::new(), FxHashSet::default());
        let mut imported = FxHashSet::default();
        for &question in questions {
            let before = wanted.len();
            self.answer(question, &mut wanted)?;
            let is_imported = || wanted[before..].iter().any(|&it| self.statements[it].is_import);
            match question {
                Question::Undeclared(name, _) => {
                    _ = maybe_global.insert((name, wanted.len() == before))
                }
                Question::Declarations(name, _) if is_imported() => _ = imported.insert(name),
                _ => {}
            }
            if self.searches() > MOST_NAMES || self.steps > MOST_STEPS {
                return None;
            }
        }
        // An import does not say whether it names a variable, such as a `static mut`.
        for name in imported {
            let binders = self.binders(name);
            let assigning = binders.iter().filter(|it| self.lexed.is(it.token + 1, b'='));
            wanted.extend(assigning.filter(|&&it| self.may_assign(it)).map(|it| it.statement));
        }
        let mut grown = self.keep_all(wanted);
        // A name that seems undeclared may be declared in a statement that has just been kept.
        let is_settled = !grown;
        for (name, _) in maybe_global.into_iter().filter(|&(_, is_sure)| is_sure || is_settled) {
            let binders = self.binders(name);
            let assigning = binders.iter().filter(|&&binder| self.may_assign(binder));
            grown |= self.keep_all(assigning.map(|binder| binder.statement).collect());
        }
        if grown {
            self.prefetch_declarations(2);
        }
        Some(grown)
    }

    fn answer(&mut self, question: Question, wanted: &mut Vec<usize>) -> Option<()> {
        let mentions = match question {
            Question::Declarations(name, _)
            | Question::Undeclared(name, _)
            | Question::Writes(name, _) => self.binders(name),
            Question::Mentions(name, _) | Question::Members(name) => self.mentions(name),
            Question::Export(name) => self.exporters(name),
            Question::Elided(at) => [self.mention_at(at)?].into(),
            Question::Everything => return None,
        };
        let mentions = match question {
            Question::Writes(_, span) | Question::Mentions(_, span) => self.within(span, &mentions),
            _ => &mentions,
        };
        self.steps += mentions.len();
        // Some scope hands the name to an outer one, so any binder may be seen anywhere.
        let is_shared = mentions.iter().any(|it| self.statements[it.statement].shares_names);
        let bears = |&&Mention { token, statement }: &&Mention| {
            let statement = &self.statements[statement];
            match question {
                Question::Declarations(_, used_at) | Question::Undeclared(_, used_at) => {
                    let declares = statement.declares_before.is_none_or(|end| token < end);
                    is_shared
                        || (statement.reach.holds(used_at) && declares && !self.is_member(token))
                }
                Question::Members(_) => {
                    let follows = |&byte| self.lexed.is(token.wrapping_sub(1), byte);
                    b".:#".iter().any(follows)
                        || self.lexed.tokens[token].is_text()
                        || statement.in_class
                }
                _ => true,
            }
        };
        wanted.extend(mentions.iter().filter(bears).map(|mention| mention.statement));
        Some(())
    }

    fn within<'m>(&self, span: Span, mentions: &'m [Mention]) -> &'m [Mention] {
        let at = |mention: &Mention| self.lexed.tokens[mention.token].span();
        let from = &mentions[mentions.partition_point(|it| at(it).end <= span.start)..];
        &from[..from.partition_point(|it| at(it).start < span.end)]
    }

    /// Whether a binder may write to a variable that it does not declare.
    fn may_assign(&self, Mention { token, statement }: Mention) -> bool {
        let statement = &self.statements[statement];
        let is_declared = statement.declares_before.is_some_and(|end| token < end);
        let is_key = self.lexed.is(token + 1, b':');
        !statement.is_import && !is_declared && !is_key && !self.is_member(token)
    }
}
