//! Lowers format strings (`{}` in Rust and Python, `%s` in Python) to the same shape as a template.

use crate::ir::{Builder, Kind, NodeId};
use crate::source::Span;

#[derive(Debug, PartialEq, Eq)]
pub enum Piece {
    Text(String),
    Position(usize),
    Named(String),
}

fn push_text(pieces: &mut Vec<Piece>, text: &str) {
    match pieces.last_mut() {
        Some(Piece::Text(last)) => last.push_str(text),
        _ if text.is_empty() => {}
        _ => pieces.push(Piece::Text(text.to_owned())),
    }
}

pub fn brace_pieces(template: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut positions = 0..;
    let mut rest = template;
    while let Some(at) = rest.find(['{', '}']) {
        push_text(&mut pieces, &rest[..at]);
        let (brace, after) = rest[at..].split_at(1);
        let inside =
            after.find(['{', '}']).filter(|&end| brace == "{" && after[end..].starts_with('}'));
        let key = inside.map(|end| {
            (after[..end].split([':', '!', '.', '[']).next().unwrap_or_default().trim(), end)
        });
        rest = match key.filter(|(key, _)| key.chars().all(|c| c.is_alphanumeric() || c == '_')) {
            Some((key, end)) => {
                let position = if key.is_empty() { positions.next() } else { key.parse().ok() };
                pieces.push(position.map_or_else(|| Piece::Named(key.to_owned()), Piece::Position));
                &after[end + 1..]
            }
            None => {
                push_text(&mut pieces, brace);
                after.strip_prefix(brace).unwrap_or(after)
            }
        };
    }
    push_text(&mut pieces, rest);
    pieces
}

pub fn percent_pieces(template: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut position = 0;
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('%') {
        push_text(&mut pieces, before);
        let key_end =
            after.strip_prefix('(').and_then(|inner| inner.find([')', '%'])).map(|end| end + 1);
        let key_end = key_end.filter(|&end| after[end..].starts_with(')'));
        let conversion = after[key_end.map_or(0, |end| end + 1)..]
            .trim_start_matches(|c| "#0123456789- +.*".contains(c));
        let Some(next) = conversion.strip_prefix(|c: char| c.is_ascii_alphabetic()) else {
            push_text(&mut pieces, "%");
            rest = after.strip_prefix('%').unwrap_or(after);
            continue;
        };
        pieces.push(
            key_end.map_or(Piece::Position(position), |end| Piece::Named(after[1..end].to_owned())),
        );
        position += 1;
        rest = next;
    }
    push_text(&mut pieces, rest);
    pieces
}

/// Puts each argument (its keyword, if any, and its value) in its place. `unfilled` supplies a
/// named one that is missing.
pub fn fill(
    builder: &mut Builder,
    span: Span,
    pieces: Vec<Piece>,
    arguments: Vec<(Option<String>, NodeId)>,
    mut unfilled: impl FnMut(&mut Builder, &str) -> NodeId,
) -> NodeId {
    let (keywords, mut values): (Vec<_>, Vec<_>) =
        arguments.into_iter().map(|(key, value)| (key, Some(value))).unzip();
    let mut parts = Vec::new();
    for piece in pieces {
        let index = match piece {
            Piece::Text(text) => {
                parts.push(builder.leaf(Kind::Text, span, &text));
                continue;
            }
            Piece::Position(position) => position,
            Piece::Named(name) => match keywords.iter().position(|key| key.as_ref() == Some(&name))
            {
                Some(index) => index,
                None => {
                    parts.push(unfilled(builder, &name));
                    continue;
                }
            },
        };
        parts.push(
            values.get_mut(index).and_then(Option::take).unwrap_or_else(|| builder.nothing(span)),
        );
    }
    let string = builder.concat(span, parts);
    let unplaced: Vec<_> = values.into_iter().flatten().chain([string]).collect();
    if unplaced.len() == 1 { string } else { builder.node(Kind::Sequence, span, unplaced) }
}

/// The text of a separator with which a list is joined into a path, given its source and the
/// list's.
pub fn path_separator(separator: &str, list: &str) -> Option<&'static str> {
    let has_prose =
        || list.split(',').any(|item| item.trim_matches(['[', ']', '(', ')']).trim().contains(' '));
    match separator {
        "\"/\"" | "'/'" | "path.sep" | "os.sep" | "os.path.sep" => Some("/"),
        "\"\"" | "''" if !has_prose() => Some(""),
        _ => None,
    }
}

/// `["", "tmp"].join("/")`: the items with the separator between them.
pub fn join(builder: &mut Builder, span: Span, items: Vec<NodeId>, separator: &str) -> NodeId {
    let mut parts = Vec::new();
    for item in items {
        if !parts.is_empty() && !separator.is_empty() {
            parts.push(builder.leaf(Kind::Text, span, separator));
        }
        parts.push(item);
    }
    builder.node(Kind::Concat, span, parts)
}
