//! Edits lists with commas: parameters, arguments and imported names.

use super::Editor;
use crate::diagnostic::Edit;
use crate::lang::grammar::{children, field, span};
use crate::source::Span;
use tree_sitter::Node;

pub struct Parameter<'a> {
    pub name: &'a str,
    pub annotation: Option<&'a str>,
    /// It has a default, or can be left out.
    pub is_optional: bool,
    /// It collects the remaining arguments, or only separates two kinds of parameter.
    pub is_special: bool,
}

pub struct Signature<'a> {
    pub parameters: Vec<Parameter<'a>>,
    pub returns: Option<&'a str>,
}

impl Signature<'_> {
    pub fn is_annotated(&self) -> bool {
        self.returns.is_some() || self.parameters.iter().any(|it| it.annotation.is_some())
    }
}

impl<'a> Editor<'a> {
    fn annotation(&self, owner: Node, name: &str) -> Option<&'a str> {
        Some(span(field(owner, name)?).of(self.text).trim_start_matches(':').trim())
    }

    pub fn signature(&self, function: Span) -> Option<Signature<'a>> {
        let function = self.node_at(function)?;
        let parameter = |node: Node| {
            let written = span(node).of(self.text);
            let (name, rest) =
                written.split_at(written.find([':', '=', '?']).unwrap_or(written.len()));
            Parameter {
                name: name.trim(),
                annotation: self.annotation(node, "type"),
                is_optional: rest.starts_with(['=', '?']) || field(node, "value").is_some(),
                is_special: written.starts_with(['*', '/', '.']),
            }
        };
        let listed = field(function, "parameters").map(children);
        let nodes = listed.unwrap_or_else(|| field(function, "parameter").into_iter().collect());
        Some(Signature {
            parameters: nodes.into_iter().map(parameter).collect(),
            returns: self.annotation(function, "return_type"),
        })
    }

    /// Adds parameters after those that are required.
    pub fn add_parameters(&self, function: Span, added: &[String]) -> Option<Edit> {
        let parameters = self.signature(function)?.parameters;
        let required = parameters.iter().take_while(|it| !it.is_optional).count();
        let list = field(self.node_at(function)?, "parameters")?;
        // No formatter breaks the head of a callback that has one parameter.
        let brackets = Some(span(list)).filter(|_| self.syntax.conventions().is_line_based);
        parameters
            .iter()
            .all(|it| !it.is_special)
            .then(|| self.add_to(list, brackets, required, added))
    }

    pub fn add_argument(&self, call: Span, added: String) -> Option<Edit> {
        let list = field(self.node_at(call)?, "arguments")?;
        Some(self.add_to(list, Some(span(list)), children(list).len(), &[added]))
    }

    fn add_to(&self, list: Node, brackets: Option<Span>, index: usize, added: &[String]) -> Edit {
        let old: Vec<_> = children(list).into_iter().map(span).collect();
        let mut new: Vec<_> = old.iter().map(|item| item.of(self.text).to_owned()).collect();
        new.splice(index..index, added.iter().cloned());
        self.relist(span(list), brackets, &old, &new)
    }

    /// Turns the `old` items of a list into `new`, which has at least one more. With `brackets`, a
    /// line that gets too long is broken into one item a line.
    pub(super) fn relist(
        &self,
        list: Span,
        brackets: Option<Span>,
        old: &[Span],
        new: &[String],
    ) -> Edit {
        let edit = self.relist_in_place(list, old, new);
        let line = Span::new(self.line_start(edit.span.start), self.next_line(edit.span.end));
        let is_too_long = self.fits(line.of(self.text)) && !self.fits_at(edit.span, &edit.text);
        let can_break =
            |it: &Span| old.iter().all(|&item| line.covers(item)) && !self.has_comment(*it);
        let Some(brackets) = brackets.filter(|it| is_too_long && can_break(it)) else {
            return edit;
        };
        let indent = self.indent_at(brackets.start);
        let items: String =
            new.iter().map(|item| format!("\n{indent}{}{item},", self.indent)).collect();
        Edit::new(Span::new(brackets.start + 1, brackets.end - 1), format!("{items}\n{indent}"))
    }

    fn relist_in_place(&self, list: Span, old: &[Span], new: &[String]) -> Edit {
        // Two insertions into an empty list would run together, and two replacements conflict.
        let Some(&last) = old.last() else {
            return Edit::new(
                Span::new(list.start, list.start + 1),
                format!("({}", new.join(", ")),
            );
        };
        let is_alone = self.starts_line(last);
        let comma =
            if is_alone { format!(",\n{}", self.indent_at(last.start)) } else { ", ".into() };
        let is_same = |(old, new): &(&Span, &String)| old.of(self.text) == *new;
        let head = old.iter().zip(new).take_while(is_same).count();
        let tail =
            old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
        let middle = new[head..new.len() - tail].join(&comma);
        match old[head..old.len() - tail] {
            [] if tail == 0 => Edit::insert(last.end, comma + &middle),
            [] => Edit::insert(old[head].start, middle + &comma),
            [first, ..] => Edit::new(first.to(old[old.len() - tail - 1]), middle),
        }
    }
}
