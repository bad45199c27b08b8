//! Guesses at what the analysis will ask for, to save rounds of parsing. A wrong guess costs time and nothing else.

use super::Hollow;
use crate::lang::lexer::TokenKind;

/// `dirs.push(dir)`, `return dir` and `mkdirSync(dir, { recursive: true })` are within this many tokens.
const SHORT: usize = 14;
const MOST_NAMES: usize = 32;

impl Hollow<'_> {
    /// Keeps what usually settles a verdict: the removals, and the short statements about a variable that is
    /// assigned where the code asks for a temp path.
    pub fn foresee(&mut self, needles: &[usize], removals: &[usize]) {
        let lexed = self.lexed;
        let in_code = needles
            .iter()
            .filter_map(|&needle| lexed.token_at(needle))
            .filter(|&token| !lexed.tokens[token].is_text());
        let asking: Vec<_> = in_code
            .filter_map(|token| self.statement_of(token))
            .filter(|&index| !self.statements[index].is_import)
            .collect();
        if !asking.is_empty() && !removals.is_empty() {
            removals
                .iter()
                .filter_map(|&at| lexed.token_at(at))
                .for_each(|token| self.keep_at(token));
        }
        for index in asking {
            let (first, reach) = (self.statements[index].first, self.statements[index].reach);
            let Some(equals) = (first + 1..first + 5).find(|&token| lexed.is(token, b'=')) else {
                continue;
            };
            let name = std::str::from_utf8(lexed.word(equals - 1)).unwrap_or_default();
            if self.mentions.len() < MOST_NAMES || self.mentions.contains_key(name) {
                let mentions = self.mentions(name);
                let nearby =
                    mentions[mentions.partition_point(|&(token, _)| token < first)..].iter();
                for &(_, statement) in nearby
                    .take_while(|&&(token, _)| reach.holds(lexed.tokens[token].span().start))
                    .take(8)
                {
                    if self.statements[statement].last - self.statements[statement].first < SHORT {
                        self.keep(statement);
                    }
                }
                // Without their own declarations, the variables of many suites would look like one global.
                let binders = self.binders(name);
                let earlier = binders[..binders.partition_point(|&(token, _)| token < first)]
                    .iter()
                    .rev()
                    .take(8);
                let at = lexed.tokens[first].span().start;
                let mut earlier = earlier.filter(|_| equals == first + 1);
                let declaration =
                    earlier.find(|&&(_, statement)| self.statements[statement].reach.holds(at));
                for &(_, statement) in binders.iter().take(4).chain(declaration) {
                    self.keep(statement);
                }
            }
        }
        for (index, statement) in
            self.statements.iter().enumerate().filter(|(_, statement)| statement.is_import)
        {
            self.imports.extend(
                (statement.first + 1..=statement.last).map(|token| (lexed.word(token), index)),
            );
        }
        self.foresee_imports();
    }

    /// Keeps the imports of the functions and modules that the kept statements call.
    pub(super) fn foresee_imports(&mut self) {
        let lexed = self.lexed;
        while let Some(index) = self.unforeseen.pop() {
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
