//! The front end for Python.

mod context;
mod edit;
mod expressions;
mod lexer;
mod modules;
mod repair;
mod split;
mod statements;

use super::grammar::{self, Grammar, span};
use super::layout::Layout;
use super::lexer::Lexed;
use super::lowering::Lowering;
use super::resolver::Modules;
use super::split::Statement;
use super::{Failure, Frontend, LastRound, Parsed};
use crate::ir::{Builder, NodeId, ScopeId};
use crate::source::{Dialect, Span};
use std::sync::Arc;
use tree_sitter::Node;

pub struct Python;

static GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_python::LANGUAGE.into(),
    &[include_str!("../../../queries/python/needles.scm")],
);

impl Frontend for Python {
    fn lex(&self, lexed: &mut Lexed) -> Option<()> {
        lexer::lex(lexed)
    }

    fn lower(
        &self,
        text: &str,
        needles: &[usize],
        last: Option<&mut LastRound>,
    ) -> Result<Parsed, Failure> {
        parse(last, text, needles)
    }

    fn split(&self, lexed: &Lexed) -> Option<Vec<Statement>> {
        split::file(lexed)
    }

    fn may_bind(&self, lexed: &Lexed, name: usize, statement: &Statement) -> bool {
        split::may_bind(lexed, name, statement)
    }

    fn modules(&self, layout: Arc<Layout>) -> Box<dyn Modules> {
        Box::new(modules::PythonModules::new(layout))
    }

    fn grammar(&self) -> Option<&Grammar> {
        Some(&GRAMMAR)
    }

    fn syntax(&self) -> Option<&'static dyn super::edit::Syntax> {
        Some(&edit::Editing)
    }

    fn test_files(&self) -> &'static [&'static str] {
        context::TEST_FILES
    }

    fn line_comment(&self) -> &'static str {
        "#"
    }

    fn control(&self) -> &'static str {
        include_str!("../../../fixtures/controls/control.py")
    }
}

fn parse(last: Option<&mut LastRound>, text: &str, needles: &[usize]) -> Result<Parsed, Failure> {
    let mut syntax = grammar::parse_after(last, Dialect::Python, text)?;
    let mut needles = needles.to_vec();
    let mut hidden_comments = Vec::new();
    if syntax.root_node().has_error() {
        let (readable, comments) = repair::grammar_gaps(text);
        syntax = grammar::parse(Dialect::Python, &readable)?;
        needles.retain(|&needle| {
            let comment = comments.get(comments.partition_point(|comment| comment.end <= needle));
            let comment = comment.filter(|comment| comment.holds(needle));
            hidden_comments
                .extend(comment.filter(|&comment| hidden_comments.last() != Some(comment)));
            comment.is_none()
        });
    }
    let mut lower = Lower { builder: Builder::new(), text, context: Context::default() };
    lower.builder.export_scope(String::new());
    lower.block(syntax.root_node(), Span::EVERYTHING);
    let tree = lower.builder.finish().ok_or(Failure::TooDeep)?;
    let mut parsed = grammar::account(Dialect::Python, syntax.root_node(), text, &needles, tree)?;
    parsed.comments.extend(hidden_comments);
    parsed.comments.sort();
    Ok(parsed)
}

/// What holds inside the function or class being lowered.
#[derive(Clone, Default)]
struct Context<'a> {
    /// The name of the class whose body this is.
    class: Option<&'a str>,
    /// The method's first parameter, and the class whose fields it has.
    this: Option<(&'a str, ScopeId)>,
    globals: Vec<&'a str>,
    nonlocals: Vec<&'a str>,
}

struct Lower<'a> {
    builder: Builder,
    text: &'a str,
    context: Context<'a>,
}

impl<'a> Lowering<'a> for Lower<'a> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }

    fn source(&self, node: Node) -> &'a str {
        span(node).of(self.text)
    }

    fn known(&mut self, node: Node) -> Option<NodeId> {
        self.expression(node).or_else(|| self.control(node))
    }
}
