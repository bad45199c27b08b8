//! The front end for JavaScript, JSX, TypeScript and TSX.

mod context;
mod edit;
mod engines;
mod exports;
mod expressions;
mod functions;
mod lexer;
mod modules;
mod packages;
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
use crate::ir::{Builder, Kind, NodeId, ScopeId, ScopeKind};
use crate::source::{Dialect, Span};
use crate::workspace::files::Files;
use std::sync::Arc;
use tree_sitter::Node;

const CODE: &str = include_str!("../../../queries/javascript/needles.scm");
const JSX: &str = include_str!("../../../queries/javascript/needles-jsx.scm");
const TYPES: &str = include_str!("../../../queries/javascript/needles-types.scm");

pub struct Script {
    dialect: Dialect,
    grammar: Grammar,
    control: &'static str,
}

pub static JAVASCRIPT: Script = Script {
    dialect: Dialect::JavaScript,
    grammar: Grammar::new(|| tree_sitter_javascript::LANGUAGE.into(), &[CODE, JSX]),
    control: include_str!("../../../fixtures/controls/control.js"),
};

pub static TYPESCRIPT: Script = Script {
    dialect: Dialect::TypeScript,
    grammar: Grammar::new(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), &[CODE, TYPES]),
    control: include_str!("../../../fixtures/controls/control.ts"),
};

pub static TSX: Script = Script {
    dialect: Dialect::Tsx,
    grammar: Grammar::new(|| tree_sitter_typescript::LANGUAGE_TSX.into(), &[CODE, JSX, TYPES]),
    control: include_str!("../../../fixtures/controls/control.tsx"),
};

impl Frontend for Script {
    fn lex(&self, lexed: &mut Lexed) -> Option<()> {
        lexer::lex(lexed, self.dialect != Dialect::TypeScript)
    }

    fn lower(
        &self,
        text: &str,
        needles: &[usize],
        last: Option<&mut LastRound>,
    ) -> Result<Parsed, Failure> {
        parse(last, self.dialect, text, needles)
    }

    fn split(&self, lexed: &Lexed) -> Option<Vec<Statement>> {
        let mut statements = Vec::new();
        split::block(lexed, 0..lexed.tokens.len(), None, &mut statements);
        Some(statements)
    }

    fn may_bind(&self, lexed: &Lexed, name: usize, statement: &Statement) -> bool {
        split::may_bind(lexed, name, statement)
    }

    fn modules(&self, layout: Arc<Layout>) -> Box<dyn Modules> {
        Box::new(modules::NodeModules::new(layout))
    }

    fn grammar(&self) -> Option<&Grammar> {
        Some(&self.grammar)
    }

    fn syntax(&self) -> Option<&'static dyn super::edit::Syntax> {
        Some(&edit::Editing)
    }

    fn test_files(&self) -> &'static [&'static str] {
        context::TEST_FILES
    }

    fn lacks_self_cleaning_form(&self, files: &Files, path: &str) -> bool {
        engines::admits_older_node(files, path)
    }

    fn control(&self) -> &'static str {
        self.control
    }
}

fn parse(
    last: Option<&mut LastRound>,
    dialect: Dialect,
    text: &str,
    needles: &[usize],
) -> Result<Parsed, Failure> {
    let repaired = repair::type_imports(text);
    let first = parse_as(last, dialect, &repaired, text, needles);
    let misread = match &first {
        Ok(parsed) => !parsed.flawless && dialect == Dialect::JavaScript,
        Err(failure) => matches!(failure, Failure::Syntax(_)),
    };
    if !misread {
        return first;
    }
    // Flow's annotations are mostly TypeScript's.
    let dialect = if dialect == Dialect::JavaScript { Dialect::Tsx } else { dialect };
    match parse_as(None, dialect, &repair::grammar_gaps(dialect, &repaired), text, needles) {
        Ok(second) if second.flawless || first.is_err() => Ok(second),
        _ => first,
    }
}

/// `readable` is what the grammar sees; it has the same offsets as `text`.
fn parse_as(
    last: Option<&mut LastRound>,
    dialect: Dialect,
    readable: &str,
    text: &str,
    needles: &[usize],
) -> Result<Parsed, Failure> {
    let syntax = grammar::parse_after(last, dialect, readable)?;
    let mut builder = Builder::new();
    let this = builder.new_scope(ScopeKind::Class, Span::EVERYTHING);
    let mut lower = Lower { builder, text, this, this_outside_classes: this };
    lower.statements(syntax.root_node(), Span::EVERYTHING);
    let tree = lower.builder.finish().ok_or(Failure::TooDeep)?;
    grammar::account(dialect, syntax.root_node(), readable, needles, tree)
}

struct Lower<'a> {
    builder: Builder,
    text: &'a str,
    /// The class whose fields `this` has.
    this: ScopeId,
    /// Mocha shares one `this` between hooks and tests.
    this_outside_classes: ScopeId,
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

    /// Types and prose, in which nothing runs.
    fn is_inert(node: Node) -> bool {
        let kind = node.kind();
        kind.ends_with("_type")
            || kind.ends_with("_signature")
            || kind.ends_with("_annotation")
            || (kind.starts_with("type_") && kind != "type_assertion")
            || matches!(
                kind,
                "interface_declaration"
                    | "ambient_declaration"
                    | "implements_clause"
                    | "regex"
                    | "jsx_text"
                    | "jsx_closing_element"
            )
    }
}

impl Lower<'_> {
    fn fields(&mut self, kind: Kind, node: Node, names: &[&str]) -> NodeId {
        let lowered = names.iter().map(|name| self.lower_field(node, name)).collect();
        self.builder.node(kind, span(node), lowered)
    }
}
