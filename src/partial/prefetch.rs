//! Guesses at what the analysis will ask for, to save rounds of parsing. A wrong guess costs time and nothing else.

use super::selection::{Mention, Selection};
use crate::lang::lexer::TokenKind;

/// `dirs.push(dir)`, `return dir` and `mkdirSync(dir, { recursive: true })` are within this many tokens.
const SHORT: usize = 14;
const MOST_NAMES: usize = 32;

impl Selection<'_> {
    /// Keeps what usually settles a verdict: the removals, and the short statements about a variable
    /// that is assigned where the code asks for a temp path.
    pub fn prefetch(&mut self, needles: &[usize], removals: &[usize]) {
        let lexed = self.lexed;
        let is_code = |&Mention { token, statement }: &Mention| {
            !lexed.tokens[token].is_text() && !self.statements[statement].is_import
        };
        let asking: Vec<_> =
            needles.iter().filter_map(|&needle| self.mention_at(needle)).filter(is_code).collect();
        for &at in removals.iter().filter(|_| !asking.is_empty()) {
            self.mention_at(at).into_iter().for_each(|removal| _ = self.keep(removal.statement));
        }
        asking.into_iter().for_each(|mention| self.prefetch_variable(mention.statement));
        let imports = self.statements.iter().enumerate().filter(|(_, import)| import.is_import);
        for (index, import) in imports {
            let words = (import.first + 1..=import.last).map(|token| (lexed.word(token), index));
            self.imports.extend(words);
        }
        self.prefetch_imports();
    }

    /// Keeps the first uses and the declaration of the variable that a statement assigns.
    fn prefetch_variable(&mut self, assignment: usize) {
        let lexed = self.lexed;
        let (first, reach) = (self.statements[assignment].first, self.statements[assignment].reach);
        let Some(equals) = (first + 1..first + 5).find(|&token| lexed.is(token, b'=')) else {
            return;
        };
        let name = std::str::from_utf8(lexed.word(equals - 1)).unwrap_or_default();
        if self.searches() >= MOST_NAMES && !self.has_searched(name) {
            return;
        }
        let start = |token: usize| lexed.tokens[token].span().start;
        let (mentions, binders) = (self.mentions(name), self.binders(name));
        let later = &mentions[mentions.partition_point(|mention| mention.token < first)..];
        for mention in later.iter().take_while(|used| reach.holds(start(used.token))).take(8) {
            let statement = &self.statements[mention.statement];
            if statement.last - statement.first < SHORT {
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
    }

    /// Keeps the imports of the functions and modules that the kept statements call.
    pub fn prefetch_imports(&mut self) {
        let lexed = self.lexed;
        while let Some(index) = self.newly_kept.pop() {
            let (first, last) = (self.statements[index].first, self.statements[index].last);
            let own_end =
                self.statements.get(index + 1).map_or(last, |inner| last.min(inner.first));
            let is_head = |&token: &usize| {
                lexed.tokens[token].kind == TokenKind::Word
                    && !self.is_member(token)
                    && [b'(', b'.', b':'].iter().any(|&byte| lexed.is(token + 1, byte))
            };
            let heads = (first..own_end)
                .take(200)
                .filter(is_head)
                .filter(|_| !self.statements[index].is_import);
            let imports: Vec<_> =
                heads.filter_map(|token| self.imports.get(lexed.word(token)).copied()).collect();
            imports.into_iter().for_each(|import| _ = self.keep(import));
        }
    }
}
