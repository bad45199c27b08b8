//! Guesses at what the analysis will ask for, to save rounds of parsing. A wrong guess costs time
//! and nothing else.

use super::selection::{Mention, Selection};
use crate::lang::lexer::TokenKind;
use std::iter::successors;

// Sizes in tokens. On real projects, larger ones save fewer bytes in rounds than they add to each.
/// `dirs.push(dir)`, `return dir` and `mkdirSync(dir, { recursive: true })` are within this.
const SHORT_USE: usize = 14;
const SHORT_STATEMENT: usize = 30;
const SHORT_FUNCTION: usize = 120;
/// Each name is one search of the file.
const MOST_NAMES: usize = 32;

impl<'a> Selection<'a> {
    /// Keeps what usually settles a verdict: the removals, and the short statements about the
    /// variable or function that gets a temp path.
    pub fn prefetch(&mut self, needles: &[usize], removals: &[usize]) {
        let lexed = self.lexed;
        let is_code = |&Mention { token, statement }: &Mention| {
            !lexed.tokens[token].is_text() && !self.statements[statement].is_import
        };
        let asking = needles.iter().filter_map(|&needle| self.mention_at(needle)).filter(is_code);
        let mut asking: Vec<_> = asking.map(|mention| mention.statement).collect();
        asking.dedup();
        for &at in removals.iter().filter(|_| !asking.is_empty()) {
            self.mention_at(at).into_iter().for_each(|removal| _ = self.keep(removal.statement));
        }
        for statement in asking {
            self.prefetch_variable(statement);
            self.prefetch_callers(statement);
        }
        self.prefetch_declarations(1);
    }

    fn size(&self, index: usize) -> usize {
        self.statements[index].last - self.statements[index].first
    }

    /// The word at a token, unless searching for it would be one search too many.
    fn affordable(&self, token: usize) -> Option<&'a str> {
        let name = std::str::from_utf8(self.lexed.word(token)).ok()?;
        (self.searches() < MOST_NAMES || self.has_searched(name)).then_some(name)
    }

    /// The tokens of the names that a statement seems to import, assign or define.
    fn names_declared(&self, index: usize) -> impl Iterator<Item = usize> + use<'a> {
        let (lexed, statement) = (self.lexed, &self.statements[index]);
        let (all, is_import) = (statement.first..statement.last + 1, statement.is_import);
        let is_word = move |token: usize| !lexed.word(token).is_empty();
        let is_function = |token: usize| {
            lexed.is_before(token, b"(<")
                && token > all.start
                && is_word(token - 1)
                && self.frontend.may_bind(lexed, token, statement)
        };
        let ends_head =
            |&token: &usize| lexed.is(token, b'=') || lexed.is(token, b'.') || is_function(token);
        let (function, pattern) = match lexed.top_level(all.clone()).take(10).find(ends_head) {
            _ if is_import => (None, all),
            Some(equals) if lexed.is(equals, b'=') => (None, all.start..equals),
            end => (end.filter(|&name| is_word(name)), 0..0),
        };
        let is_keyword_or_type = move |token: usize| {
            is_word(token + 1) || lexed.is(token + 1, b'{') || lexed.is(token.wrapping_sub(1), b':')
        };
        let is_name = move |&token: &usize| {
            is_word(token) && !lexed.is_operand(token) && (is_import || !is_keyword_or_type(token))
        };
        pattern.filter(is_name).chain(function)
    }

    /// Keeps the short function that a statement is in, and its short calls.
    fn prefetch_callers(&mut self, statement: usize) -> Option<()> {
        let function =
            self.statements[statement].parent.filter(|&it| self.size(it) < SHORT_FUNCTION)?;
        let name = self.affordable(self.names_declared(function).next()?)?;
        let calls = (!self.has_searched(name)).then(|| self.mentions(name))?;
        let last = self.statements[function].last;
        let inner = self.statements[function..].partition_point(|inner| inner.first <= last);
        (function..function + inner).filter(|_| calls.len() > 1).for_each(|it| _ = self.keep(it));
        for call in calls.iter() {
            if self.size(call.statement) < SHORT_STATEMENT {
                self.keep(call.statement);
            }
        }
        Some(())
    }

    /// Keeps the first uses and the declaration of the variable that a statement assigns.
    fn prefetch_variable(&mut self, assignment: usize) -> Option<()> {
        let lexed = self.lexed;
        let (first, reach) = (self.statements[assignment].first, self.statements[assignment].reach);
        let equals = (first + 1..first + 5).find(|&token| lexed.is(token, b'='))?;
        let name = self.affordable(equals - 1)?;
        let start = |token: usize| lexed.tokens[token].span().start;
        let (mentions, binders) = (self.mentions(name), self.binders(name));
        let later = &mentions[mentions.partition_point(|mention| mention.token < first)..];
        for mention in later.iter().take_while(|used| reach.holds(start(used.token))).take(8) {
            if self.size(mention.statement) < SHORT_USE {
                self.keep(mention.statement);
            }
        }
        // Without their own declarations, the variables of many suites would look like one global.
        let earlier = &binders[..binders.partition_point(|binder| binder.token < first)];
        let declaration = earlier.iter().rev().take(8).find(|binder| {
            equals == first + 1 && self.statements[binder.statement].reach.holds(start(first))
        });
        for binder in binders.iter().take(4).chain(declaration) {
            self.keep(binder.statement);
        }
        Some(())
    }

    /// Lists the declarations in a kept statement's blocks, or with `None` at the top level.
    fn index_declarations(&mut self, parent: Option<usize>) {
        let mut next = parent.map_or(0, |parent| parent + 1);
        while let Some(child) = self.statements.get(next).filter(|child| child.parent == parent) {
            let after = self.statements[next..].partition_point(|inner| inner.first <= child.last);
            for name in self.names_declared(next) {
                self.declarations.entry((parent, self.lexed.word(name))).or_insert(next);
            }
            next += after;
        }
    }

    /// Keeps the short declarations of the names that the newly kept statements use, `depth` times
    /// over, and the imports of them all.
    pub fn prefetch_declarations(&mut self, depth: usize) {
        let lexed = self.lexed;
        if self.declarations.is_empty() {
            self.index_declarations(None);
        }
        for level in 0..=depth {
            let kept = std::mem::take(&mut self.newly_kept);
            kept.iter().for_each(|&index| self.index_declarations(Some(index)));
            for index in kept {
                let statement = &self.statements[index];
                let used = self.before_inner(index).take(if statement.is_import { 0 } else { 200 });
                let is_variable = |&token: &usize| {
                    let is_key = lexed.is(token + 1, b':') && !lexed.is(token + 2, b':');
                    lexed.tokens[token].kind == TokenKind::Word && !self.is_member(token) && !is_key
                };
                let declared = used.filter(is_variable).filter_map(|token| {
                    let mut around =
                        successors(Some(statement.parent), |&it| Some(self.statements[it?].parent));
                    around.find_map(|outer| {
                        self.declarations.get(&(outer, lexed.word(token))).copied()
                    })
                });
                let is_cheap = |&found: &usize| {
                    self.statements[found].is_import
                        || (level < depth && self.before_inner(found).len() < SHORT_STATEMENT)
                };
                self.keep_all(declared.filter(is_cheap).collect());
            }
        }
    }

    /// A statement's tokens, up to the first statement inside it.
    fn before_inner(&self, index: usize) -> std::ops::Range<usize> {
        let next = self.statements.get(index + 1).map_or(usize::MAX, |next| next.first);
        self.statements[index].first..next.min(self.statements[index].last + 1)
    }
}
