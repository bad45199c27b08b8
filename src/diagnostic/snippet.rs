//! The few lines of source that are shown with a finding.

use crate::source::{Lines, Position, Span};

const MOST_LINES: usize = 6;
/// Bytes kept on either side of a place in a long line.
const MARGIN: usize = 160;
/// Evidence within this many lines shares the finding's excerpt.
const NEAR: usize = 12;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt {
    pub text: String,
    pub first_line: usize,
    /// Of the place, in the file: `text` may start in mid-line.
    pub position: Position,
    /// The place, within `text`.
    pub span: Span,
    start: usize,
}

impl Excerpt {
    /// The lines of `place`, and those up to `also` if it is near.
    pub fn new(lines: &Lines, place: Span, also: Option<Span>) -> Self {
        let place = clip(lines, place);
        let near = |other: &Span| {
            lines.line_of(other.start).abs_diff(lines.line_of(place.start)) <= NEAR
                && other.start.abs_diff(place.start) <= NEAR * MARGIN
        };
        let shown = also.filter(near).map_or(place, |other| place.to(clip(lines, other)));
        let first_line = lines.line_of(shown.start);
        let start = lines
            .span_of(first_line)
            .start
            .max(lines.text.floor_char_boundary(shown.start.saturating_sub(MARGIN)));
        let end = lines
            .span_of(lines.line_of(shown.end))
            .end
            .min(lines.text.ceil_char_boundary(shown.end + MARGIN));
        let text = Span::new(start, end.max(shown.end)).of(lines.text).to_owned();
        let span = Span::new(place.start - start, place.end - start);
        Self { text, first_line, position: lines.position(place.start), span, start }
    }

    /// Where `words` first stand in `place`, if an excerpt of it is cut short before them.
    pub fn beyond(lines: &Lines, place: Span, words: &str) -> Option<Span> {
        let start = place.start + place.of(lines.text).find(words)?;
        (start >= clip(lines, place).end).then(|| Span::new(start, start + words.len()))
    }

    /// Where a place in the file lies in this excerpt.
    pub fn locate(&self, lines: &Lines, place: Span) -> Option<Span> {
        let place = clip(lines, place);
        let span = Span::new(place.start.checked_sub(self.start)?, place.end - self.start);
        (span.end <= self.text.len()).then_some(span)
    }
}

/// A long expression is shown by its start.
fn clip(lines: &Lines, place: Span) -> Span {
    let first = lines.line_of(place.start);
    let too_tall = lines.line_of(place.end) - first >= MOST_LINES;
    let end = if too_tall { lines.span_of(first).end } else { place.end };
    let end = end.min(lines.text.ceil_char_boundary(place.start + MOST_LINES * MARGIN));
    Span::new(place.start, end.max(place.start))
}
