//! Adds and drops imports in a file's own style, for `fix`.

use super::grammar::{self, children, span};
use super::javascript::edit as javascript;
use super::python::edit as python;
use crate::diagnostic::Edit;
use crate::source::{Dialect, Family, Lines, Span};
use tree_sitter::Node;

/// The helper, as one file must import it.
pub struct Wanted<'a> {
    /// Both from the project root.
    pub from_file: &'a str,
    pub helper_file: &'a str,
    pub name: &'a str,
    pub is_default_export: bool,
    /// The helper is written as an ES module.
    pub is_module: bool,
    /// Says whether the project has a file.
    pub exists: &'a dyn Fn(&str) -> bool,
}

/// How a file can import the helper.
pub struct Import {
    /// The name under which the file already has it.
    pub existing: Option<String>,
    /// The statement that imports it under a name or, for `Place::Among`, the item.
    pub(super) statement: Box<dyn Fn(&str) -> String>,
    /// The end of the last import, or else where the code starts.
    pub(super) place: Place,
    pub caveat: Option<String>,
}

pub(super) enum Place {
    After(usize),
    Before(usize),
    /// After the last of the names that the file already imports from the helper's module.
    Among(Span),
}

impl Import {
    /// `first_use` is the offset that the import must come before.
    pub fn plan(
        dialect: Dialect,
        text: &str,
        wanted: &Wanted,
        first_use: usize,
    ) -> Result<Self, &'static str> {
        let syntax = grammar::parse(dialect, text).map_err(|_| "the file does not parse")?;
        match dialect.family() {
            Family::Python => python::plan(syntax.root_node(), text, wanted, first_use),
            _ => javascript::plan(syntax.root_node(), text, wanted, first_use),
        }
    }

    pub fn edit(&self, text: &str, local: &str, line_end: &str) -> Edit {
        let statement = (self.statement)(local);
        let at = |offset| Span::new(offset, offset);
        match self.place {
            Place::Before(start) => Edit::new(at(start), statement + line_end),
            Place::Among(last) => {
                let lines = Lines::new(text);
                let indent =
                    Span::new(lines.span_of(lines.line_of(last.start)).start, last.start).of(text);
                let gap = if indent.trim().is_empty() {
                    [line_end, indent].concat()
                } else {
                    " ".to_owned()
                };
                Edit::new(at(last.end), format!(",{gap}{statement}"))
            }
            Place::After(end) => {
                let lines = Lines::new(text);
                let rest = Span::new(end, lines.span_of(lines.line_of(end)).end.max(end));
                let after = rest.of(text).trim();
                let is_last_on_line =
                    after.is_empty() || after.starts_with("//") || after.starts_with('#');
                match is_last_on_line {
                    true => Edit::new(at(rest.end), line_end.to_owned() + &statement),
                    // What follows on the line keeps the semicolon that it came after.
                    false => {
                        let semicolon = if text[..end].ends_with(';') { ";" } else { "" };
                        Edit::new(
                            at(end),
                            format!("{line_end}{}{semicolon}", statement.trim_end_matches(';')),
                        )
                    }
                }
            }
        }
    }
}

pub(super) fn place(
    statements: &[Node],
    imports: &[Node],
    first_use: usize,
    is_prologue: impl Fn(Node) -> bool,
) -> Place {
    let last_import = imports.iter().map(Node::end_byte).filter(|&end| end <= first_use).max();
    let first_code = statements.iter().find(|&&statement| !is_prologue(statement));
    match (last_import, first_code, statements.last()) {
        (Some(end), ..) => Place::After(end),
        (_, Some(&code), _) => Place::Before(start_with_comments(code)),
        (.., Some(prologue)) => Place::After(prologue.end_byte()),
        _ => Place::Before(0),
    }
}

/// The comments right above a statement are about it, unless they open the file.
fn start_with_comments(statement: Node) -> usize {
    let mut first = statement;
    while let Some(above) = first.prev_sibling().filter(|above| above.kind() == "comment") {
        if above.end_position().row + 1 != first.start_position().row
            || above.start_position().column > 0
        {
            break;
        }
        first = above;
    }
    if first.start_byte() == 0 { statement.start_byte() } else { first.start_byte() }
}

/// Edits that take these names, given by where they are declared, out of their imports.
pub fn drop_names(dialect: Dialect, text: &str, names: &[Span]) -> Vec<Edit> {
    let Ok(syntax) = grammar::parse(dialect, text) else { return Vec::new() };
    let is_import = |node: &Node| match dialect.family() {
        Family::Python => python::is_import(*node),
        _ => javascript::specifier(*node, text).is_some(),
    };
    let tokens = names
        .iter()
        .filter_map(|name| syntax.root_node().descendant_for_byte_range(name.start, name.end));
    let mut statements: Vec<_> = tokens
        .filter_map(|token| {
            std::iter::successors(Some(token), Node::parent).take(7).find(is_import)
        })
        .collect();
    statements.sort_by_key(Node::start_byte);
    statements.dedup();
    let lines = Lines::new(text);
    let mut edits = Vec::new();
    for statement in statements {
        let siblings = statement.parent().map(children).unwrap_or_default();
        let in_block = statement.parent().is_some_and(|parent| {
            matches!(parent.kind(), "module" | "program" | "block" | "statement_block")
        });
        // An import that is all of its block, such as a `try`, is there for its own sake.
        if drop_from(statement, text, names, &mut edits) && in_block && siblings.len() > 1 {
            edits.push(Edit::new(with_its_line(&lines, span(statement)), ""));
        }
    }
    edits
}

/// Returns true, and adds no edit, when all of `node` goes.
fn drop_from(node: Node, text: &str, names: &[Span], edits: &mut Vec<Edit>) -> bool {
    let items: Vec<_> = match node.kind() {
        "import_from_statement" => children(node).into_iter().skip(1).collect(),
        "import_statement" if node.child_by_field_name("name").is_none() => {
            children(node).into_iter().take(1).collect()
        }
        "variable_declarator" | "import_require_clause" => {
            children(node).into_iter().take(1).collect()
        }
        "import_statement"
        | "import_clause"
        | "named_imports"
        | "object_pattern"
        | "lexical_declaration"
        | "variable_declaration" => children(node),
        // One name, perhaps with an alias. A nested pattern has more.
        _ => {
            return names.iter().any(|&name| span(node).covers(name))
                && !span(node).of(text).contains(',');
        }
    };
    let gone: Vec<_> = items.iter().map(|&item| drop_from(item, text, names, edits)).collect();
    let Some(last_kept) = gone.iter().rposition(|gone| !gone) else { return !items.is_empty() };
    for (index, &item) in items.iter().enumerate().filter(|&(index, _)| gone[index]) {
        let with_separator = match index < last_kept {
            true => Span::new(item.start_byte(), items[index + 1].start_byte()),
            false => Span::new(items[index - 1].end_byte(), item.end_byte()),
        };
        let has_comment =
            ["//", "/*", "#"].iter().any(|mark| with_separator.of(text).contains(mark));
        let with_comma = Span::new(
            item.start_byte(),
            item.end_byte() + usize::from(text[item.end_byte()..].starts_with(',')),
        );
        edits.push(Edit::new(if has_comment { with_comma } else { with_separator }, ""));
    }
    false
}

/// A statement with its whole line, if nothing else is on it; else with the separator after it.
fn with_its_line(lines: &Lines, statement: Span) -> Span {
    let (first, last) =
        (lines.span_of(lines.line_of(statement.start)), lines.line_of(statement.end));
    let after = Span::new(statement.end, lines.span_of(last).end).of(lines.text);
    if Span::new(first.start, statement.start).of(lines.text).trim().is_empty()
        && after.trim().is_empty()
    {
        return Span::new(first.start, lines.span_of(last + 1).start);
    }
    Span::new(
        statement.start,
        statement.end + after.len() - after.trim_start_matches([' ', ';']).len(),
    )
}

/// The folders from one file to another: how many up, and which down.
pub(super) fn route<'a>(from_file: &str, to_file: &'a str) -> (usize, Vec<&'a str>) {
    let from: Vec<_> = from_file.split('/').collect();
    let to: Vec<_> = to_file.split('/').collect();
    let shared =
        from[..from.len() - 1].iter().zip(&to[..to.len() - 1]).take_while(|(a, b)| a == b).count();
    (from.len() - 1 - shared, to[shared..].to_vec())
}
