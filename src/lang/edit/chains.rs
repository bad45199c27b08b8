//! Edits chains of method calls, such as a promise's.

use super::Editor;
use crate::diagnostic::Edit;
use crate::source::Span;

impl Editor<'_> {
    /// Puts `link` between `value` and the `calls` that are chained onto it. A chain that spans
    /// lines gets a line for each link, which is how formatters lay it out.
    pub fn add_link(&self, value: Span, link: &str, calls: &[Span]) -> Vec<Edit> {
        let rest = Span::new(value.end, calls.last().map_or(value.end, |call| call.end));
        let ends = std::iter::once(&value).chain(calls).take(calls.len());
        let dots =
            Vec::from_iter(ends.map(|it| self.text.len() - self.text[it.end..].trim_start().len()));
        let is_plain = dots.iter().all(|&dot| self.text[dot..].starts_with('.'));
        if !is_plain || !rest.of(self.text).contains('\n') {
            return vec![Edit::insert(value.end, link)];
        }
        let starts_line = |dot: usize| self.starts_line(Span::new(dot, dot));
        if starts_line(dots[0]) {
            return vec![Edit::insert(value.end, format!("\n{}{link}", self.indent_at(dots[0])))];
        }
        let new_line = format!("\n{}{}", self.indent_at(value.start), self.indent);
        let mut edits = vec![Edit::insert(value.end, format!("{new_line}{link}{new_line}"))];
        let joined = dots[1..].iter().filter(|&&dot| !starts_line(dot));
        edits.extend(joined.map(|&dot| Edit::insert(dot, new_line.as_str())));
        let lines = rest.of(self.text).match_indices('\n').map(|(at, _)| rest.start + at + 1);
        let moved = lines.filter(|&start| self.takes_indent(start));
        edits.extend(moved.map(|start| Edit::insert(start, self.indent.as_str())));
        edits
    }
}
