//! What the text around a self-cleaning mint says about its guard. The gate and the rule both go by
//! this, since parsing every such mint would cost far more than all the others.

use super::Catalog;

/// How far after a mint its guard's path is looked for.
const NEARBY: usize = 400;

impl Catalog {
    /// Whether the word at the offset is in a call such as `process::exit(`.
    pub fn is_exit_at(&self, text: &[u8], at: usize) -> bool {
        self.data.exit_calls.iter().any(|call| {
            let lead = call.trim_end_matches(['(', ')']).rfind(['.', ':']).map_or(0, |dot| dot + 1);
            text[..at].ends_with(&call.as_bytes()[..lead])
                && text[at..].starts_with(&call.as_bytes()[lead..])
        })
    }

    pub fn has_exit(&self, text: &[u8]) -> bool {
        self.data
            .exit_calls
            .iter()
            .any(|call| memchr::memmem::find(text, call.as_bytes()).is_some())
    }

    /// Whether the path of the mint on the line at `start` may be used after its guard has gone.
    pub fn may_be_outlived(&self, text: &str, start: usize) -> bool {
        let line = &text[text[..start].rfind('\n').map_or(0, |at| at + 1)..];
        let near = &line[..line.floor_char_boundary(NEARBY)];
        let taken = || {
            self.data
                .path_takers
                .iter()
                .flat_map(|taker| near.match_indices(taker))
                .map(|(at, _)| near.split_at(at))
        };
        if !self.data.indented {
            // It is taken in the mint's own statement, or as the value of a block.
            let ends_block = |after: &str| {
                after.find([';', '{', '}']).is_some_and(|at| after[at..].starts_with('}'))
            };
            return taken()
                .any(|(before, after)| !before.contains([';', '}']) || ends_block(after));
        }
        let indentation = |line: &str| line.len() - line.trim_start().len();
        let mut later = line
            .lines()
            .skip(1)
            .filter(|it| !it.trim_start().is_empty() && !it.trim_start().starts_with([')', '#']));
        let goes_on = |it: &str| {
            indentation(it) == indentation(line) || it.trim_start().starts_with("return ")
        };
        taken().any(|(before, _)| !before.contains('\n'))
            || later
                .find(|it| goes_on(it) || indentation(it) < indentation(line))
                .is_some_and(|it| indentation(it) >= indentation(line))
    }
}
