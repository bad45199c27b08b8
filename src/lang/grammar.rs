//! What the tree-sitter front ends share: parsing within the time limit, and accounting for
//! needles.

use super::{Failure, LastRound, Parsed};
use crate::ir::Tree;
use crate::limits;
use crate::source::{Dialect, Span};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;
use tree_sitter::{Language, Node, ParseOptions, Parser, Query, QueryCursor, StreamingIterator};

/// Gives tree-sitter the program's allocator.
///
/// # Safety
///
/// Call it before anything else uses tree-sitter, while there is only one thread.
pub unsafe fn use_fast_allocator() {
    use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
    let allocator = tree_sitter::Allocator {
        malloc: mi_malloc,
        calloc: mi_calloc,
        realloc: mi_realloc,
        free: mi_free,
    };
    // SAFETY: the four functions are one allocator's, and the caller vouches for the timing.
    unsafe { tree_sitter::set_allocator(Some(allocator)) }
}

/// A tree-sitter grammar, with the query that says what a needle is part of.
pub struct Grammar {
    language: LazyLock<Language>,
    needle_patterns: &'static [&'static str],
    /// Compiled on first use: a query costs more than parsing a small file.
    needle_query: OnceLock<Option<Query>>,
}

impl Grammar {
    pub const fn new(language: fn() -> Language, patterns: &'static [&'static str]) -> Self {
        Self {
            language: LazyLock::new(language),
            needle_patterns: patterns,
            needle_query: OnceLock::new(),
        }
    }

    fn needle_query(&self) -> Option<&Query> {
        let compile = || Query::new(&self.language, &self.needle_patterns.concat()).ok();
        self.needle_query.get_or_init(compile).as_ref()
    }
}

fn grammar_of(dialect: Dialect) -> Result<&'static Grammar, Failure> {
    super::frontend(dialect).grammar().ok_or(Failure::Broken)
}

pub fn parse(dialect: Dialect, text: &str) -> Result<tree_sitter::Tree, Failure> {
    parse_edited(dialect, text, None)
}

pub fn parse_after(
    last: Option<&mut LastRound>,
    dialect: Dialect,
    text: &str,
) -> Result<tree_sitter::Tree, Failure> {
    let Some(last) = last else { return parse(dialect, text) };
    let reused = last
        .edited_to(dialect, text)
        .map(|old| parse_edited(dialect, text, Some(&old)))
        .transpose()?;
    // How the parser recovers from an error depends on what it reused.
    let tree = reused
        .filter(|tree| !tree.root_node().has_error())
        .map_or_else(|| parse(dialect, text), Ok)?;
    last.remember(dialect, text, &tree);
    Ok(tree)
}

fn parse_edited(
    dialect: Dialect,
    text: &str,
    old: Option<&tree_sitter::Tree>,
) -> Result<tree_sitter::Tree, Failure> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    PARSER.with_borrow_mut(|parser| {
        // This also forgets a cancelled parse, which would otherwise be resumed.
        parser.reset();
        parser.set_language(&grammar_of(dialect)?.language).map_err(|_| Failure::Broken)?;
        let deadline = Instant::now() + limits::parse_time();
        let late = || Instant::now() > deadline;
        let mut progress =
            |_: &_| if late() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        // Text comes in pieces, so that the limit also holds while the lexer rescans and no
        // progress is reported.
        let mut read = |at: usize, _| {
            let end = text.ceil_char_boundary(at + 4096);
            text.as_bytes().get(at..end).filter(|_| !late()).unwrap_or_default()
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        parser
            .parse_with_options(&mut read, old, Some(options))
            .filter(|_| !late())
            .ok_or(Failure::TooSlow)
    })
}

/// Sorts the needles into code, comments and prose.
pub fn account(
    dialect: Dialect,
    root: Node,
    text: &str,
    needles: &[usize],
    tree: Tree,
) -> Result<Parsed, Failure> {
    let mut parsed = Parsed {
        tree,
        needles: Vec::new(),
        comments: Vec::new(),
        flawless: !root.has_error(),
        _turn: None,
    };
    let mut cursor = QueryCursor::new();
    cursor.set_max_start_depth(Some(0));
    for &needle in needles {
        let query = grammar_of(dialect)?.needle_query().ok_or(Failure::Broken)?;
        let token = root
            .named_descendant_for_byte_range(needle, needle + 1)
            .ok_or(Failure::Syntax(needle))?;
        let mut matches = cursor.matches(query, token, text.as_bytes());
        let capture = matches.next().and_then(|found| found.captures().first());
        match capture.map(|capture| query.capture_names()[capture.index as usize]) {
            Some("comment") => parsed.comments.push(span(token)),
            _ if is_misread(root, token) => return Err(Failure::Syntax(needle)),
            Some("name" | "text") => parsed.needles.push(needle),
            Some("prose") => {}
            _ => return Err(Failure::Syntax(needle)),
        }
    }
    parsed.comments.dedup();
    Ok(parsed)
}

/// Whether the token lies under an error, or right after one on its line, which may have swallowed
/// its receiver.
fn is_misread(root: Node, token: Node) -> bool {
    let mut node = root;
    while node.has_error() && node != token {
        let Some(child) = node.child_with_descendant(token).filter(|_| !node.is_error()) else {
            return true;
        };
        let touches = |before: Node| {
            before.is_error() && before.end_position().row == token.start_position().row
        };
        if child.start_byte() == token.start_byte() && child.prev_sibling().is_some_and(touches) {
            return true;
        }
        node = child;
    }
    node.is_error()
}

pub fn span(node: Node) -> Span {
    node.byte_range().into()
}

/// The named children that are not comments.
pub fn children(node: Node) -> Vec<Node> {
    let mut cursor = node.walk();
    node.named_children(&mut cursor).filter(|child| child.is_error() || !child.is_extra()).collect()
}

pub fn without_parentheses(mut node: Node) -> Node {
    while node.kind() == "parenthesized_expression"
        && let [inner] = children(node)[..]
    {
        node = inner;
    }
    node
}

pub fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    // tree-sitter would compare the name with each of the grammar's in turn.
    type Fields = FxHashMap<String, u16>;
    thread_local!(static FIELDS: RefCell<Vec<(Language, Fields)>> = RefCell::default());
    let language = node.language();
    let id = FIELDS.with_borrow_mut(|known| {
        let index = known.iter().position(|(other, _)| *other == *language).unwrap_or_else(|| {
            let named = |id| Some((language.field_name_for_id(id)?.to_owned(), id));
            let fields = (1..=language.field_count() as u16).filter_map(named).collect();
            known.push((language.clone(), fields));
            known.len() - 1
        });
        known[index].1.get(name).copied()
    });
    node.child_by_field_id(id?)
}

/// Whether the node has this keyword or punctuation as a child.
pub fn has_token(node: Node, token: &str) -> bool {
    let mut cursor = node.walk();
    node.children(&mut cursor).any(|child| !child.is_named() && child.kind() == token)
}

/// The operands of a chain such as `a + b + c`, found without recursion.
pub fn operands<'t>(node: Node<'t>, operators: &[&str]) -> Vec<Node<'t>> {
    let mut found = Vec::new();
    let mut left = Some(node);
    while let Some(link) =
        left.filter(|link| link.kind_id() == node.kind_id() && operators.contains(&operator(*link)))
    {
        found.extend(field(link, "right"));
        left = field(link, "left");
    }
    found.extend(left);
    found.reverse();
    found
}

pub fn operator(node: Node<'_>) -> &str {
    field(node, "operator").map_or("", |operator| operator.kind())
}
