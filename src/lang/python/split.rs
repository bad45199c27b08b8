//! Python's statements: each logical line, with the lines indented under it and the clauses that
//! continue it.

use crate::lang::lexer::Lexed;
use crate::lang::split::{DEEPEST, LONGEST_TARGET, Placeholder, Statement};
use crate::source::Span;

/// A statement whose last line has not been seen yet.
#[derive(Clone, Copy)]
struct Open {
    index: usize,
    indent: usize,
    /// The function or class that its inner statements belong to.
    scope: Option<usize>,
}

/// `None` when the indentation is not as Python wants it.
pub fn file(lexed: &Lexed) -> Option<Vec<Statement>> {
    let mut statements: Vec<Statement> = Vec::new();
    let (mut open, mut owners) = (Vec::<Open>::new(), Vec::new());
    let mut after_decorator = false;
    for line in lexed.cut(0..lexed.tokens.len(), |line| lexed.tokens[line.end].starts_line) {
        let (first, last) = (line.start, line.end - 1);
        let at = lexed.tokens[first].span().start;
        let indent = at - memchr::memrchr(b'\n', &lexed.bytes[..at]).map_or(0, |end| end + 1);
        let is_indented = indent > open.last().map_or(0, |outer| outer.indent);
        if open.len() > DEEPEST || is_indented != lexed.is(first.wrapping_sub(1), b':') {
            return None;
        }
        let head = lexed.word(first + usize::from(lexed.word(first) == b"async"));
        let continues =
            after_decorator || matches!(head, b"else" | b"elif" | b"except" | b"finally");
        open.retain(|outer| outer.indent < indent + usize::from(continues));
        if !continues {
            let around = open.last().copied();
            let scope = around.and_then(|around| around.scope);
            let is_import = matches!(head, b"import" | b"from");
            open.push(Open { index: statements.len(), indent, scope });
            owners.push(scope);
            statements.push(Statement {
                first,
                parent: around.map(|around| around.index),
                reach: Span::EVERYTHING,
                placeholder: Placeholder::Line("pass"),
                pinned: head == b"case" || (is_import && lexed.is(last, b'*')),
                is_import,
                shares_names: matches!(head, b"global" | b"nonlocal"),
                ..Statement::default()
            });
        }
        let current = open.last_mut()?;
        if matches!(head, b"def" | b"class") {
            current.scope = Some(current.index);
            statements[current.index].pinned = head == b"class";
        }
        open.iter().for_each(|outer| statements[outer.index].last = last);
        after_decorator = lexed.is(first, b'@');
    }
    for (index, owner) in owners.into_iter().enumerate() {
        // No question leads to a glob import, so it counts everywhere.
        let is_glob = statements[index].pinned && statements[index].is_import;
        if let Some(&Statement { first, last, pinned: is_class, .. }) =
            owner.filter(|_| !is_glob).map(|owner| &statements[owner])
        {
            statements[index].reach = lexed.span(first, last);
            statements[index].in_class = is_class;
        }
    }
    Some(statements)
}

pub fn may_bind(lexed: &Lexed, name: usize, statement: &Statement) -> bool {
    // Inside brackets, `name=` is a keyword and only `name :=` assigns.
    let is_walrus = |equals: usize| lexed.is(equals - 1, b':');
    let ends_header = |index: usize| {
        lexed.is(index, b':') && lexed.tokens.get(index + 1).is_some_and(|body| body.starts_line)
    };
    // `case [name]:` and `with a as (name, b):`
    let is_captured = || {
        let mut outer = lexed.top_level(statement.first..name);
        lexed.word(statement.first) == b"case" || outer.any(|index| lexed.word(index) == b"as")
    };
    statement.is_import
        || statement.shares_names
        || (name - statement.first < LONGEST_TARGET && !lexed.is_operand(name) && is_captured())
        || matches!(lexed.word(name.wrapping_sub(1)), b"def" | b"class" | b"as")
        || lexed.is_target(name, statement.last, is_walrus, ends_header)
}
