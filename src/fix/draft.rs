//! Turns the templates of `idioms.toml` into a proposal: fills in their variables, and finds or
//! adds the imports that they name.

use super::proposal::Proposal;
use super::surroundings::Context;
use crate::catalog::idioms::Removal;
use crate::diagnostic::Edit;
use crate::ir::{Kind, Node, Variable};
use crate::lang::edit::{Editor, Import};
use crate::source::Span;

pub struct Draft<'c, 't> {
    cx: &'c Context<'t>,
    pub editor: &'c Editor<'t>,
    /// Where the code will stand, which decides the names that it can see.
    pub at: usize,
    variables: Vec<(String, String)>,
    pub proposal: Proposal,
}

impl<'c, 't> Draft<'c, 't> {
    pub fn new(cx: &'c Context<'t>, editor: &'c Editor<'t>, at: usize) -> Self {
        Self { cx, editor, at, variables: Vec::new(), proposal: Proposal::new("", Vec::new()) }
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.variables.push((name.to_owned(), value.into()));
    }

    /// Sets a variable to what a template gives.
    pub fn define(&mut self, name: &str, template: &str) -> String {
        let value = self.render(template, "");
        self.set(name, value.clone());
        value
    }

    /// Defines `$function`, `$arguments`, `$call`, `$remove` and `$async` for the removal of
    /// `$path`.
    pub fn define_removal(&mut self, removal: &Removal, is_promised: bool) {
        self.define("function", &removal.function);
        self.define("arguments", &removal.arguments);
        self.define("call", "$function($arguments)");
        self.define("remove", if is_promised { "await $call" } else { "$call" });
        self.set("async", if is_promised { "async " } else { "" });
    }

    pub fn edit(&mut self, edit: Edit) {
        self.proposal.edits.push(edit);
    }

    pub fn finish(self, title: impl Into<String>) -> Proposal {
        Proposal { title: title.into(), ..self.proposal }
    }

    /// The first layout that fits at this indentation, or else the last.
    pub fn fitting(&mut self, layouts: &[String], indent: &str) -> String {
        let rendered: Vec<_> = layouts.iter().map(|layout| self.render(layout, indent)).collect();
        let fitting = rendered.iter().find(|code| self.editor.fits(&format!("{indent}{code}")));
        fitting.or(rendered.last()).cloned().unwrap_or_default()
    }

    /// A variable's value is the user's text, so nothing in it is replaced.
    pub fn render(&mut self, template: &str, indent: &str) -> String {
        let styled = self.editor.styled(template, indent);
        let (mut code, mut rest) = (String::new(), &*styled);
        while let Some(start) = rest.find(['$', '<']) {
            code += &rest[..start];
            let (sign, after) = rest[start..].split_at(1);
            let known = self.variables.iter().filter(|(name, _)| after.starts_with(name));
            rest = match (sign, known.max_by_key(|(name, _)| name.len()), after.split_once('>')) {
                ("$", Some((name, value)), _) => {
                    code += value;
                    &after[name.len()..]
                }
                ("<", _, Some((reference, later))) => {
                    let reference = self.render(reference, "");
                    code += &self.refer(&reference, false);
                    later
                }
                _ => {
                    code += sign;
                    after
                }
            };
        }
        code + rest
    }

    /// A template that is just one reference, for a place where only a type checker reads it.
    pub fn annotation(&mut self, template: &str) -> String {
        self.refer(template.trim_matches(['<', '>']), true)
    }

    /// `module member` is imported by name, and `module.member` through its module. After a `?`,
    /// the member is a global in a file that does not import the module.
    fn refer(&mut self, reference: &str, is_type: bool) -> String {
        let (cx, may_be_global) = (self.cx, reference.starts_with('?'));
        let reference = reference.trim_start_matches('?');
        let by_name = reference.split_once(' ');
        let (module, member) = by_name.or(reference.rsplit_once('.')).unwrap_or((reference, ""));
        let catalog = cx.model.catalog;
        let wanted = format!("{}.{member}", catalog.module(module));
        let usable = cx
            .imported
            .iter()
            .filter(|(name, api)| wanted.starts_with(api) && self.sees(*name, is_type));
        let spelled = usable.filter_map(|(name, api)| {
            let rest =
                wanted.strip_prefix(api).filter(|it| it.is_empty() || it.starts_with('.'))?;
            Some(format!("{}{rest}", name.text()))
        });

        if let Some(shortest) = spelled.min_by_key(String::len) {
            return shortest;
        } else if may_be_global && cx.file.spelled(module).next().is_none() {
            return member.to_owned();
        }
        let name = if by_name.is_some() { member } else { module };
        let local = if self.is_taken(name) {
            cx.free_name(&[name.to_owned()], Span::EVERYTHING)
        } else {
            name.to_owned()
        };
        let written = if by_name.is_some() { local.clone() } else { format!("{local}.{member}") };
        let member = by_name.map(|_| member.to_owned());
        self.proposal.imports.push(Import {
            module: module.to_owned(),
            member,
            local,
            is_own: false,
        });
        written
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.visible(name).is_some()
    }

    /// The innermost variable of this name.
    fn visible<'a>(&'a self, name: &'a str) -> Option<Variable<'a>> {
        let declared = self.cx.file.spelled(name).filter(|it| it.is(Kind::Name) && it.is_written());
        let around = declared
            .filter_map(Node::variable)
            .filter(|it| it.scope().holds(self.at) && !it.is_field());
        around.min_by_key(|it| it.scope().end - it.scope().start)
    }

    /// Whether an imported name is sure to hold its import where the code will stand.
    fn sees(&self, name: Node<'t>, is_type: bool) -> bool {
        let Some(variable) = name.variable().filter(|it| Some(*it) == self.visible(name.text()))
        else {
            return false;
        };
        let is_import = |write: Node<'t>| self.cx.imported.iter().any(|(it, _)| *it == write);
        let is_skipped = |around: Node| {
            matches!(around.kind(), Kind::If | Kind::Catch) && !around.span().holds(self.at)
        };
        variable.writes().all(is_import)
            && name.span().end <= self.at
            && (is_type || !name.ancestors().any(is_skipped))
    }
}
