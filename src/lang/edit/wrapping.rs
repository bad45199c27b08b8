//! Replaces an expression, and breaks or joins the lines around it as a formatter would.

use super::Editor;
use crate::diagnostic::Edit;
use crate::lang::grammar::{children, field, span};
use crate::source::Span;

impl Editor<'_> {
    /// The body of an arrow function that gets too long goes on a line of its own.
    pub fn lengthen(&self, value: Span, code: &str) -> Edit {
        let after = &self.text[value.end..self.next_line(value.end)];
        if !self.text[..value.start].ends_with("=> ")
            || code.contains('\n')
            || !matches!(after.trim(), "" | ";")
            || self.fits_at(value, code)
        {
            return Edit::new(value, code);
        }
        let indent = [self.indent_at(value.start), &self.indent].concat();
        Edit::new(Span::new(value.start - 1, value.end), format!("\n{indent}{code}"))
    }

    /// Replaces an argument, and joins its list into one line. `None` where a formatter would not.
    pub fn shorten_argument(&self, call: Span, argument: Span, code: &str) -> Option<Edit> {
        let node = field(self.node_at(call)?, "arguments")?;
        let (list, items) = (span(node), Vec::from_iter(children(node).into_iter().map(span)));
        let item = |&item: &Span| match item.covers(argument) {
            true => {
                [&self.text[item.start..argument.start], code, &self.text[argument.end..item.end]]
                    .concat()
            }
            false => item.of(self.text).to_owned(),
        };
        let joined = format!("({})", Vec::from_iter(items.iter().map(item)).join(", "));
        // Python's formatters keep a list apart that ends in a comma.
        let is_kept_apart = self.syntax.conventions().is_line_based
            && self.text[items.last()?.end..list.end].contains(',');
        (items.iter().any(|item| item.covers(argument))
            && list.of(self.text).starts_with('(')
            && list.of(self.text).contains('\n')
            && !joined.contains('\n')
            && !is_kept_apart
            && !self.has_comment(list)
            && self.fits_at(list, &joined))
        .then(|| Edit::new(list, joined))
    }
}
