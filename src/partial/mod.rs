//! Partial parsing: parse only the statements that can matter.
//!
//! The first round has just the statements that hold a needle. The analysis then lists the
//! questions that its results rest on, each statement that could answer one is added, and the
//! excerpt is parsed again until none is missing. So the results are those of the whole file.

mod dependencies;
mod excerpt;
mod prefetch;
mod selection;

use crate::ir::Question;
use crate::lang::lexer::Lexed;
use crate::lang::{self, Failure, LastRound, Parsed};
use crate::source::{Dialect, Span};
use rustc_hash::FxHashSet;
use selection::Selection;

/// One file, parsed round by round:
///
/// ```text
/// loop {
///     let parsed = rounds.parse()?;
///     let (results, questions) = analyse(&parsed);
///     if rounds.answered(questions) { break results }
/// }
/// ```
pub struct Rounds<'a> {
    dialect: Dialect,
    text: &'a str,
    needles: &'a [usize],
    /// `None` once the whole file is to be parsed.
    selection: Option<Selection<'a>>,
    last: Option<LastRound>,
    bytes_parsed: usize,
    flawless: bool,
}

impl<'a> Rounds<'a> {
    /// A single round, of the whole file.
    pub fn whole(dialect: Dialect, text: &'a str, needles: &'a [usize]) -> Self {
        Self {
            dialect,
            text,
            needles,
            selection: None,
            last: None,
            bytes_parsed: 0,
            flawless: false,
        }
    }

    /// Starts with the statements at the needles. `removals` are offsets that a verdict is likely
    /// to need; they only save rounds.
    pub fn partial(
        dialect: Dialect,
        text: &'a str,
        lexed: &'a Lexed<'a>,
        needles: &'a [usize],
        removals: &[usize],
    ) -> Self {
        let mut selection = Selection::new(lang::frontend(dialect), text, lexed, needles);
        selection.iter_mut().for_each(|selection| selection.prefetch(needles, removals));
        Self { selection, ..Self::whole(dialect, text, needles) }
    }

    /// Whether each round starts from the syntax tree of the round before.
    pub fn reusing(self, reuse: bool) -> Self {
        Self { last: reuse.then(LastRound::default), ..self }
    }

    /// The next round's tree. All its offsets are the file's.
    pub fn parse(&mut self) -> Result<Parsed, Failure> {
        if let Some(parsed) = self.parse_excerpt()? {
            self.flawless = parsed.flawless;
            return Ok(parsed);
        }
        (self.selection, self.last) = (None, None);
        lang::parse(self.dialect, self.text, self.needles)
    }

    fn parse_excerpt(&mut self) -> Result<Option<Parsed>, Failure> {
        let Some(selection) = &self.selection else { return Ok(None) };
        let (lexed, excerpt) = (selection.lexed, selection.excerpt());
        // Below this size, neither way costs much.
        let size = self.text.len().max(2048);
        self.bytes_parsed += excerpt.text.len();
        // Further rounds over nearly all of a large file would cost more than one parse of it.
        let is_nearly_whole = size > 32 << 10 && excerpt.text.len() > size / 10 * 9;
        if is_nearly_whole || self.bytes_parsed > 3 * size {
            return Ok(None);
        }
        let (in_code, comments) = lexed.sort_needles(self.needles);
        let needles: Vec<_> = in_code.into_iter().map(|needle| excerpt.offset_of(needle)).collect();
        let mut parsed =
            match lang::parse_after(self.last.as_mut(), self.dialect, &excerpt.text, &needles) {
                Err(Failure::Syntax(_)) => return Ok(None),
                parsed => parsed?,
            };
        parsed.tree.relocate(|span| excerpt.to_file(span));
        for needle in &mut parsed.needles {
            *needle = excerpt.to_file(Span::new(*needle, *needle + 1)).start;
        }
        parsed.comments = comments;
        Ok(Some(parsed))
    }

    /// Whether the last round held all that could answer the questions. If not, the next holds
    /// more.
    pub fn answered(&mut self, questions: FxHashSet<Question>) -> bool {
        let Some(selection) = &mut self.selection else { return true };
        match selection.grow(&questions) {
            Some(true) => {}
            // An error may come from a wrong cut, so only a flawless excerpt is trusted.
            Some(false) if self.flawless => return true,
            _ => self.selection = None,
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::lexer::lex;

    /// The excerpt once the questions are answered, on one line. The needle is at `mint`.
    fn excerpt(dialect: Dialect, text: &str, questions: &[Question]) -> String {
        let (lexed, needles) = (lex(dialect, text), [text.find("mint").unwrap()]);
        let mut rounds = Rounds::partial(dialect, text, &lexed, &needles, &[]);
        assert_eq!(rounds.parse().ok().unwrap().needles, needles);
        assert_eq!(rounds.answered(questions.iter().copied().collect()), questions.is_empty());
        let excerpt = rounds.selection.unwrap().excerpt().text;
        excerpt.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_first_round_has_the_needle_what_is_around_it_and_what_it_names() {
        let script = "import a from 'a'; import b from 'b'; if (x) { skip(); a.mint(); } skip();";
        assert_eq!(
            excerpt(Dialect::JavaScript, script, &[]),
            "import a from 'a'; if (x) { a.mint(); };"
        );
        let python = "p = 1\nq = 2\nwith x:\n  skip()\n  mint(p) # why\n";
        assert_eq!(excerpt(Dialect::Python, python, &[]), "p = 1 pass with x: pass mint(p)");
    }

    #[test]
    fn a_question_brings_only_the_statements_that_could_answer_it() {
        let script = "mint(); a.dir(); { f(dir); g(); } h(dir);";
        let block = Span::new(script.find('{').unwrap(), script.find('}').unwrap());
        let after = |question| excerpt(Dialect::JavaScript, script, &[question]);
        assert_eq!(after(Question::Members("dir")), "mint(); a.dir();");
        assert_eq!(after(Question::Mentions("dir", block)), "mint(); { f(dir); };");
        let rust = "static A: Bo = mint; use a::b; use c::{d::{self}, a}; fn f(a: u8, b: u8) {}";
        let declared = excerpt(Dialect::Rust, rust, &[Question::Undeclared("a", 0)]);
        assert_eq!(declared, "static A: Bo = mint; use c::{d::{self}, a};");
    }

    #[test]
    fn an_export_may_be_listed_or_come_through_a_wildcard() {
        let script = "mint(); export * from 'a'; export { b as c }; export const d = 1;";
        let exporting = excerpt(Dialect::JavaScript, script, &[Question::Export("c")]);
        assert_eq!(exporting, "mint(); export * from 'a'; export { b as c };");
    }
}
