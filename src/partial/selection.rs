//! Which of a file's statements are parsed, and where its names are mentioned.

use crate::lang::Frontend;
use crate::lang::lexer::Lexed;
use crate::lang::split::{DEEPEST, Statement};
use crate::source::{Span, find_word};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A token, and the innermost statement that it is in.
#[derive(Clone, Copy)]
pub struct Mention {
    pub token: usize,
    pub statement: usize,
}

pub struct Selection<'a> {
    pub frontend: &'static dyn Frontend,
    pub text: &'a str,
    pub lexed: &'a Lexed<'a>,
    /// Outer before inner, in source order.
    pub statements: Vec<Statement>,
    kept: Vec<bool>,
    /// Kept statements whose declarations have not been prefetched yet.
    pub newly_kept: Vec<usize>,
    /// The statements that seem to declare a name, by their parent and that name.
    pub declarations: FxHashMap<(Option<usize>, &'a [u8]), usize>,
    mentions: FxHashMap<Box<str>, Rc<[Mention]>>,
    binders: FxHashMap<Box<str>, Rc<[Mention]>>,
    /// How many mentions were weighed against a question.
    pub steps: usize,
}

impl<'a> Selection<'a> {
    /// The statements at the needles. `None` when the file cannot be split.
    pub fn new(
        frontend: &'static dyn Frontend,
        text: &'a str,
        lexed: &'a Lexed<'a>,
        needles: &[usize],
    ) -> Option<Self> {
        let statements =
            frontend.split(Some(lexed).filter(|_| lexed.balanced && lexed.depth <= DEEPEST)?)?;
        let (newly_kept, declarations, mentions, binders, steps) = Default::default();
        let kept = vec![false; statements.len()];
        let mut selection = Self {
            frontend,
            text,
            lexed,
            statements,
            kept,
            newly_kept,
            declarations,
            mentions,
            binders,
            steps,
        };
        for &needle in needles.iter().filter(|&&needle| lexed.comment_at(needle).is_none()) {
            selection.keep(selection.mention_at(needle)?.statement);
        }
        // No question leads to a glob import, as it does not spell its names.
        for index in 0..selection.statements.len() {
            let Statement { pinned, is_import, reach, .. } = selection.statements[index];
            if pinned && is_import && reach == Span::EVERYTHING {
                selection.keep(index);
            }
        }
        Some(selection)
    }

    pub fn mention_at(&self, offset: usize) -> Option<Mention> {
        let token = self.lexed.token_at(offset)?;
        let started = self.statements.partition_point(|statement| statement.first <= token);
        std::iter::successors(started.checked_sub(1), |&index| self.statements[index].parent)
            .find(|&index| token <= self.statements[index].last)
            .map(|statement| Mention { token, statement })
    }

    /// Whether the statement is shown, provided that its parent is.
    pub fn is_shown_in_parent(&self, index: usize) -> bool {
        self.kept[index] || self.statements[index].pinned
    }

    /// Keeps a statement and those around it. Returns whether that shows more.
    pub fn keep(&mut self, index: usize) -> bool {
        let (mut next, mut was_hidden) = (Some(index), false);
        while let Some(index) = next.filter(|&index| !self.kept[index]) {
            was_hidden |= !self.is_shown_in_parent(index);
            self.kept[index] = true;
            self.newly_kept.push(index);
            next = self.statements[index].parent;
        }
        was_hidden
    }

    pub fn keep_all(&mut self, statements: Vec<usize>) -> bool {
        statements.into_iter().fold(false, |shows_more, index| self.keep(index) | shows_more)
    }

    /// How many names the file has been searched for.
    pub fn searches(&self) -> usize {
        self.mentions.len()
    }

    pub fn has_searched(&self, name: &str) -> bool {
        self.mentions.contains_key(name)
    }

    pub fn mentions(&mut self, name: &str) -> Rc<[Mention]> {
        if let Some(known) = self.mentions.get(name) {
            return Rc::clone(known);
        }
        let offsets = find_word(self.text.as_bytes(), name).take_while(|_| !name.is_empty());
        let found: Rc<[_]> =
            offsets.filter_map(|at| self.mention_at(at + name.len() - 1)).collect();
        self.mentions.insert(name.into(), Rc::clone(&found));
        found
    }

    /// The mentions that may declare or assign the name.
    pub fn binders(&mut self, name: &str) -> Rc<[Mention]> {
        if let Some(known) = self.binders.get(name) {
            return Rc::clone(known);
        }
        let mentions = self.mentions(name);
        let binds = |&Mention { token, statement }: &Mention| {
            let statement = &self.statements[statement];
            !self.lexed.tokens[token].is_text()
                && self.frontend.may_bind(self.lexed, token, statement)
        };
        let found: Rc<[_]> = mentions.iter().copied().filter(binds).collect();
        self.binders.insert(name.into(), Rc::clone(&found));
        found
    }

    /// The statements that may export the name: they bind it, list it, or export without naming.
    pub fn exporters(&mut self, name: &str) -> Rc<[Mention]> {
        let (mentions, binders) = (self.mentions(name), self.binders(name));
        let is_listed = |mention: &&Mention| self.statements[mention.statement].parent.is_none();
        let open = self.statements.iter().enumerate().filter(|(_, open)| open.exports_all);
        let open = open.map(|(statement, open)| Mention { token: open.first, statement });
        mentions.iter().filter(is_listed).chain(&*binders).copied().chain(open).collect()
    }

    /// Whether the word follows a dot that is no part of `..` or `...`.
    pub fn is_member(&self, token: usize) -> bool {
        self.lexed.is(token.wrapping_sub(1), b'.') && !self.lexed.is(token.wrapping_sub(2), b'.')
    }
}
