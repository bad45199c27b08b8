//! Partial parsing: parse only the statements that can matter.
//!
//! The first round has just the statements that hold a needle. The analysis then lists the questions
//! that its results rest on, each statement that could answer one is added, and the excerpt is parsed
//! again until none is missing. So the results are those of the whole file.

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

    /// Whether the last round held all that could answer the questions. If not, the next holds more.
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
