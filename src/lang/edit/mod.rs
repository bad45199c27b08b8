//! Edits source in a file's own style. The fixers say what to write; this says where it can stand
//! and how it is laid out. Every edit's text has `\n` for its line ends.

mod chains;
mod imports;
mod lists;
mod wrapping;

pub use imports::{HelperModule, Import, Rank, route};

use super::grammar::{self, children, field, span};
use super::lexer::Lexed;
use crate::diagnostic::Edit;
use crate::source::{Dialect, Span};
use tree_sitter::Node;

/// The kinds of node that editing must tell apart, and the habits of the language's formatters.
pub struct Conventions {
    /// Their children are statements.
    pub blocks: &'static [&'static str],
    /// Statements that hold no others.
    pub simple: &'static [&'static str],
    /// Statements whose body always runs, once.
    pub headers: &'static [&'static str],
    /// Statements that can be used above the place where they stand.
    pub hoisted: &'static [&'static str],
    /// Indentation is syntax, so nothing can be put between statements that share a line.
    pub is_line_based: bool,
    pub indent: &'static str,
    /// The usual limits on a line's length, from the smallest.
    pub widths: &'static [usize],
}

/// What editing needs from a language.
pub trait Syntax: Sync {
    fn conventions(&self) -> &'static Conventions;

    /// The module that a statement imports.
    fn imported<'a>(&self, statement: Node, text: &'a str) -> Option<&'a str>;

    /// Whether a statement must stay above the imports.
    fn is_prologue(&self, statement: Node, text: &str) -> bool;

    /// The names that an import takes from its module, if more can join them.
    fn names<'t>(&self, import: Node<'t>) -> Option<Vec<Node<'t>>>;

    /// An import as one more name beside `among`.
    fn name(&self, import: &Import, among: Node) -> String;

    /// A statement for imports of one module.
    fn statement(&self, editor: &Editor, imports: &[&Import]) -> String;

    fn rank(&self, module: &str, by_name: bool) -> Rank;

    /// What to import a helper from, and what may keep that from working.
    fn specifier(
        &self,
        editor: &Editor,
        helper: &HelperModule,
    ) -> Result<(String, Option<String>), &'static str>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Statement {
    pub span: Span,
    /// It holds no other statements.
    pub is_simple: bool,
    /// Its body always runs, once.
    pub is_header: bool,
    /// Code above it can use what it declares.
    pub is_hoisted: bool,
}

pub struct Editor<'a> {
    pub(super) path: &'a str,
    pub(super) text: &'a str,
    pub(super) lexed: &'a Lexed<'a>,
    layout: Layout,
}

impl std::ops::Deref for Editor<'_> {
    type Target = Layout;

    fn deref(&self) -> &Layout {
        &self.layout
    }
}

/// A file's syntax and style. It borrows nothing, so it can be kept to edit the file later.
#[derive(Clone)]
pub struct Layout {
    pub(super) quote: char,
    pub(super) has_semicolons: bool,
    tree: tree_sitter::Tree,
    syntax: &'static dyn Syntax,
    indent: String,
    width: usize,
    mixes_imports: bool,
}

/// What the project's configuration says of its style.
#[derive(Default)]
pub struct Style {
    /// The limit on a line's length.
    pub width: Option<usize>,
    /// Imports are sorted by module alone, whether they take the module or names from it.
    pub mixes_imports: bool,
}

impl<'a> Editor<'a> {
    /// `None` for a language that has no editor.
    pub fn new(
        path: &'a str,
        dialect: Dialect,
        text: &'a str,
        lexed: &'a Lexed<'a>,
        Style { width, mixes_imports }: Style,
    ) -> Option<Self> {
        let syntax = super::frontend(dialect).syntax()?;
        let conventions = syntax.conventions();
        let tree = grammar::parse(dialect, text).ok()?;
        let strings = lexed.tokens.iter().filter(|token| token.is_text());
        let opening = |quote: u8| strings.clone().filter(|token| token.byte == quote).count();
        let mut simple = children(tree.root_node()).into_iter();
        let model = simple.find(|it| conventions.simple.contains(&it.kind()) && !is_export(*it));
        let has_semicolons = model.is_none_or(|it| span(it).of(text).ends_with(';'));
        let quote = if opening(b'\'') > opening(b'"') { '\'' } else { '"' };
        let layout = Layout {
            quote,
            has_semicolons,
            tree,
            syntax,
            indent: String::new(),
            width: 0,
            mixes_imports,
        };
        let mut editor = Self::reopen(path, text, lexed, layout);
        let starts = lexed.tokens.iter().filter(|token| token.starts_line);
        let mut indents = starts.map(|token| editor.indent_at(token.span().start));
        let first = indents.find(|indent| matches!(indent.len(), 1..=4));
        editor.layout.indent = first.unwrap_or(conventions.indent).to_owned();
        editor.layout.width = width.unwrap_or_else(|| editor.likely_width());
        Some(editor)
    }

    pub fn layout(&self) -> Layout {
        self.layout.clone()
    }

    /// `layout` is that of the same text.
    pub fn reopen(path: &'a str, text: &'a str, lexed: &'a Lexed<'a>, layout: Layout) -> Self {
        Self { path, text, lexed, layout }
    }

    /// The smallest usual limit that the file keeps to. Formatters let strings and comments run
    /// over.
    fn likely_width(&self) -> usize {
        let lines = self.lexed.tokens.chunk_by(|_, next| !next.starts_line);
        let code = lines.filter(|line| !line.iter().any(|it| it.is_text())).flat_map(|line| {
            let (start, end) = (line[0].span().start, line[line.len() - 1].span().end);
            self.text[self.line_start(start)..end].lines()
        });
        let longest = code.map(|line| line.chars().count()).max().unwrap_or(0);
        let mut widths = self.syntax.conventions().widths.iter().copied();
        widths.find(|&width| width >= longest).unwrap_or(longest)
    }

    pub(super) fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    fn node_at(&self, at: Span) -> Option<Node<'_>> {
        self.root().named_descendant_for_byte_range(at.start, at.end)
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |end| end + 1)
    }

    fn next_line(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |end| offset + end + 1)
    }

    /// The white space that starts the line of an offset.
    pub fn indent_at(&self, offset: usize) -> &'a str {
        let line = &self.text[self.line_start(offset)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    fn starts_line(&self, at: Span) -> bool {
        self.text[self.line_start(at.start)..at.start].trim().is_empty()
    }

    /// Whether nothing but a line comment follows.
    fn ends_line(&self, at: Span) -> bool {
        let end = self.next_line(at.end);
        let rest = self.text[at.end..end].trim_start();
        let comment = self.lexed.comment_at(end - rest.len());
        rest.is_empty()
            || comment.is_some_and(|it| it.end <= end && self.text[it.end..end].trim().is_empty())
    }

    /// Whether a statement has code on both sides of it, as in `() => { a(); b(); }`.
    fn is_inline(&self, statement: Span) -> bool {
        !self.starts_line(statement)
            && !self.ends_line(statement)
            && !statement.of(self.text).contains('\n')
    }

    fn has_comment(&self, within: Span) -> bool {
        self.lexed.comments.iter().any(|&comment| within.covers(comment))
    }

    pub fn fits(&self, code: &str) -> bool {
        code.lines().all(|line| line.chars().count() <= self.width)
    }

    /// Whether the lines of a span fit once `code` has taken its place.
    fn fits_at(&self, at: Span, code: &str) -> bool {
        let before = &self.text[self.line_start(at.start)..at.start];
        self.fits(&[before, code, &self.text[at.end..self.next_line(at.end)]].concat())
    }

    /// A template, with `\t` for a level of indentation, in the file's style. Its first line is not
    /// indented.
    pub fn styled(&self, template: &str, indent: &str) -> String {
        let line = |(index, line): (usize, &str)| {
            let line = if self.has_semicolons { line } else { line.trim_end_matches(';') };
            let indent = if index == 0 || line.is_empty() { "" } else { indent };
            indent.to_owned()
                + &line.replace('\t', &self.indent).replace('"', &self.quote.to_string())
        };
        template.split('\n').enumerate().map(line).collect::<Vec<_>>().join("\n")
    }

    fn statement(&self, node: Node) -> Statement {
        let Conventions { simple, headers, hoisted, .. } = self.syntax.conventions();
        let is_among = |kinds: &[&str]| kinds.contains(&node.kind());
        Statement {
            span: span(node),
            is_simple: is_among(simple),
            is_header: is_among(headers),
            is_hoisted: is_among(hoisted),
        }
    }

    fn statement_node(&self, at: Span) -> Option<Node<'_>> {
        let blocks = self.syntax.conventions().blocks;
        std::iter::successors(self.node_at(at), Node::parent)
            .find(|node| node.parent().is_some_and(|parent| blocks.contains(&parent.kind())))
    }

    fn has_room(&self, statement: &Statement) -> bool {
        !self.syntax.conventions().is_line_based
            || (self.starts_line(statement.span) && self.ends_line(statement.span))
    }

    /// The innermost statement of a block that holds the span, if others can be put beside it.
    pub fn statement_around(&self, at: Span) -> Option<Statement> {
        Some(self.statement(self.statement_node(at)?)).filter(|it| self.has_room(it))
    }

    /// The statements that follow one in its block.
    pub fn statements_after(&self, statement: &Statement) -> Vec<Statement> {
        let block = self.statement_node(statement.span).and_then(|node| node.parent());
        let all = block.map(children).unwrap_or_default().into_iter().map(|it| self.statement(it));
        all.filter(|later| later.span.start >= statement.span.end).collect()
    }

    /// The statements in the body of a function or a header, if others can be put beside them.
    pub fn body(&self, owner: Span) -> Option<Vec<Statement>> {
        let body = field(self.node_at(owner)?, "body")?;
        let is_block = self.syntax.conventions().blocks.contains(&body.kind());
        let statements: Vec<_> = children(body).into_iter().map(|it| self.statement(it)).collect();
        (is_block && statements.iter().all(|it| self.has_room(it))).then_some(statements)
    }

    /// The decorators above a function or a class. The span is empty if it has none.
    pub fn decorators_of(&self, definition: Span) -> Span {
        let above = std::iter::successors(self.node_at(definition), |it| it.prev_named_sibling());
        let first = above.skip(1).take_while(|it| it.kind() == "decorator").last();
        Span::new(first.map_or(definition.start, |it| it.start_byte()), definition.start)
    }

    /// The type that the declaration of a name gives it, if any.
    pub fn declaration(&self, name: Span) -> &'a str {
        let declarator = self.node_at(name).and_then(|name| name.parent());
        declarator.and_then(|it| field(it, "type")).map_or("", |it| span(it).of(self.text))
    }

    /// `code` is indented as `styled` leaves it. It may start with an empty line.
    pub fn insert_after(&self, statement: Span, code: &str) -> Edit {
        let indent = self.indent_at(statement.start);
        let (blank, code) = code.split_at(code.len() - code.trim_start_matches('\n').len());
        let code = code.trim_start();
        if self.is_inline(statement) {
            let end = if statement.of(self.text).ends_with(';') { "" } else { ";" };
            let code = on_one_line(code, indent);
            let is_closed = self.text[statement.end..].starts_with(';');
            let code = if is_closed { code.trim_end_matches(';') } else { &code };
            return Edit::insert(statement.end, format!("{end} {code}"));
        } else if !self.ends_line(statement) {
            // What follows on the line must not run on from the new statement.
            let rest = &self.text[statement.end..];
            let is_closed = rest.starts_with(';') || code.ends_with(';');
            let code = format!("\n{indent}{code}{}", if is_closed { "" } else { ";" });
            return Edit::insert(statement.end, code);
        }
        let at = self.next_line(statement.end);
        let ending = if self.text[..at].ends_with('\n') { "" } else { "\n" };
        Edit::insert(at, format!("{ending}{blank}{indent}{code}\n"))
    }

    pub fn insert_before(&self, statement: Span, code: &str) -> Edit {
        let indent = self.indent_at(statement.start);
        match self.starts_line(statement) {
            true => Edit::insert(self.line_start(statement.start), format!("{indent}{code}\n")),
            false if self.is_inline(statement) => {
                Edit::insert(statement.start, on_one_line(code, indent) + " ")
            }
            false => Edit::insert(statement.start, format!("{code}\n{indent}")),
        }
    }

    /// Takes out a statement that has its lines to itself, with the empty lines above it and the
    /// comments there for which `goes` holds.
    pub fn remove(&self, statement: Span, goes: impl Fn(&str) -> bool) -> Option<Edit> {
        let mut start = self.line_start(statement.start);
        while let Some(above) = start.checked_sub(1).map(|end| self.line_start(end)) {
            let line = self.text[above..start].trim();
            let comment = self.lexed.comment_at(above + self.indent_at(above).len());
            if !line.is_empty()
                && !comment.is_some_and(|it| it.of(self.text).trim() == line && goes(line))
            {
                break;
            }
            start = above;
        }
        (self.starts_line(statement) && self.ends_line(statement))
            .then(|| Edit::new(Span::new(start, self.next_line(statement.end)), ""))
    }

    /// Whether a line, other than the file's first, moves with the code around it. One that starts
    /// inside a string is part of its value.
    fn takes_indent(&self, line_start: usize) -> bool {
        self.lexed.token_at(line_start - 1).is_none()
            && !self.text[line_start..self.next_line(line_start)].trim().is_empty()
    }

    /// The whole lines after `statement` up to the end of `last`, and their text one level deeper.
    pub fn deepened(&self, statement: Span, last: Span) -> Option<(Span, String)> {
        if !self.starts_line(statement) || !self.ends_line(statement) || !self.ends_line(last) {
            return None;
        }
        let lines = Span::new(self.next_line(statement.end), self.next_line(last.end));
        let (mut deeper, mut at) = (String::new(), lines.start);
        for line in lines.of(self.text).split_inclusive('\n') {
            if self.takes_indent(at) {
                deeper += &self.indent;
                if self.fits(line) && !self.fits(&[&self.indent, line].concat()) {
                    return None;
                }
            }
            deeper += line;
            at += line.len();
        }
        Some((lines, deeper.trim_start_matches(['\r', '\n']).trim_end().to_owned()))
    }
}

/// Statements that `styled` has laid out at an indent, each closed with a semicolon.
fn on_one_line(code: &str, indent: &str) -> String {
    let close = |line: &str| {
        let is_nested = line.strip_prefix(indent).is_some_and(|it| it.starts_with([' ', '\t']));
        let is_open = !is_nested && !line.ends_with([';', '{', '(']);
        [line.trim(), if is_open { ";" } else { "" }].concat()
    };
    code.lines().map(close).collect::<Vec<_>>().join(" ")
}

/// `export function f() {}` says nothing of semicolons.
fn is_export(statement: Node) -> bool {
    field(statement, "declaration").is_some()
}
