//! Puts the TOML reader's errors into the user's words: the line, the key, the cause and the
//! remedy.

use super::{Config, table_prefix};
use crate::error::{Error, suggest};
use crate::source::{Lines, is_undecoded};
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

/// The keys that are written as `[[key]]`.
const REPEATED_TABLES: [&str; 3] = ["helper", "mint", "override"];

/// `file` is how the error refers to the file.
pub fn explain(error: &toml::de::Error, text: &str, file: &str) -> Error {
    let offset = error.span().map_or(0, |span| span.start);
    let lines = Lines::new(text);
    let line = lines.line_of(offset);
    let (cause, remedy) = match DeTable::parse(text) {
        Ok(table) => {
            let keys = keys_at(table.get_ref(), offset).unwrap_or_default();
            let prefix = table_prefix(file);
            let within = keys.get(prefix.matches('.').count()..).unwrap_or_default();
            of_value(error.message(), within, prefix)
        }
        Err(_) => of_syntax(error.message(), lines.span_of(line).of(text).trim()),
    };
    Error::new(format!("{file}:{line}: {cause}"), remedy)
}

/// A key or a value that lost a character would quietly mean something else. A comment may lose
/// any.
pub fn reject_undecoded(text: &str, saved: &[u8], file: &str) -> Result<(), Error> {
    let tokens = toml_parser::Source::new(text).lex();
    let spans = tokens.filter(|token| token.kind() != TokenKind::Comment).map(|token| token.span());
    let mut pieces = spans.map(|span| (span.start(), &text[span.start()..span.end()]));
    pieces.find(|(_, piece)| is_undecoded(piece, saved)).map_or(Ok(()), |(offset, piece)| {
        let line = Lines::new(text).line_of(offset);
        Err(Error::new(format!("{file}:{line}: `{piece}` is not UTF-8"), "save the file as UTF-8"))
    })
}

/// A table that was copied into pyproject.toml without its prefix would have no effect.
pub fn reject_stray_tables(text: &str, file: &str) -> Result<(), Error> {
    let top = DeTable::parse_recoverable(text).0.into_inner();
    let is_ours = |key: &str| key == "floor" || REPEATED_TABLES.contains(&key);
    top.keys().find(|key| is_ours(key.get_ref())).map_or(Ok(()), |key| {
        let (line, key) = (Lines::new(text).line_of(key.span().start), key.get_ref());
        Err(Error::new(
            format!("{file}:{line}: `{}` is outside `[tool.tmplint]`", header("", key)),
            format!("write it as `{}`", header(table_prefix(file), key)),
        ))
    })
}

fn header(prefix: &str, table: &str) -> String {
    match REPEATED_TABLES.contains(&table) {
        true => format!("[[{prefix}{table}]]"),
        false => format!("[{}]", [prefix, table].concat().trim_end_matches('.')),
    }
}

/// The keys that lead to the key or value at an offset, outermost first.
fn keys_at<'t>(table: &'t DeTable, offset: usize) -> Option<Vec<&'t str>> {
    table.iter().find_map(|(key, value)| {
        let mut keys =
            if key.span().contains(&offset) { Vec::new() } else { keys_within(value, offset)? };
        keys.insert(0, key.get_ref());
        Some(keys)
    })
}

fn keys_within<'t>(value: &'t toml::Spanned<DeValue>, offset: usize) -> Option<Vec<&'t str>> {
    let deeper = match value.get_ref() {
        DeValue::Table(table) => keys_at(table, offset),
        DeValue::Array(items) => items.iter().find_map(|item| keys_within(item, offset)),
        _ => None,
    };
    deeper.or_else(|| value.span().contains(&offset).then(Vec::new))
}

fn of_syntax(message: &str, line: &str) -> (String, String) {
    if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
        return ("this is a merge conflict marker".into(), "resolve the conflict".into());
    }
    let remedy = match message {
        _ if message.contains("duplicate") => {
            "write each key once, and put all of its values in one list"
        }
        _ if line.starts_with("```") => "remove the Markdown fence around the text",
        _ if line.contains(['“', '”', '‘', '’']) => {
            "use straight quotes (\"), not curly ones"
        }
        _ if line.contains('\u{a0}') => {
            "replace the no-break space (U+00A0) in it with a plain one"
        }
        _ if line.contains('\\') => {
            "write paths with `/`, or put a string with backslashes in single quotes"
        }
        _ => "write the line as TOML, such as `exclude = [\"vendor/**\"]`",
    };
    (
        format!("invalid TOML in `{}`: {message}", &line[..line.floor_char_boundary(80)]),
        remedy.into(),
    )
}

fn of_value(message: &str, keys: &[&str], prefix: &str) -> (String, String) {
    let key = keys.join(".");
    let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    match (quoted.split_first(), message.rsplit_once('\n')) {
        (Some((typed, valid)), _) if message.starts_with("unknown field") => {
            unknown_key(typed, valid, keys, prefix)
        }
        (Some((typed, valid)), _) if message.starts_with("unknown variant") => {
            let (noun, key) = match keys {
                [.., "rules"] => ("rule", key.as_str()),
                [.., "allow"] => ("verdict", key.as_str()),
                ["floor", "files", _] => ("language", "floor.files"),
                ["override", "context"] => ("context", key.as_str()),
                // serde takes a list for the fields of a table, in their order.
                [table, _] => return wrong_type(", expected struct", table, prefix),
                _ => ("value", key.as_str()),
            };
            (format!("unknown {noun} `{typed}` in `{key}`"), suggest(typed, valid.iter().copied()))
        }
        (Some((missing, _)), _) if message.starts_with("missing field") => (
            format!("this `{}` has no `{missing}`", header(prefix, &key)),
            format!("add `{missing} = \"…\"` below it"),
        ),
        // The checks in values.rs and patterns.rs end with their remedy.
        (_, Some((cause, remedy))) => (cause.to_owned(), remedy.to_owned()),
        _ => wrong_type(message, &key, prefix),
    }
}

fn unknown_key(typed: &str, valid: &[&str], keys: &[&str], prefix: &str) -> (String, String) {
    let table = keys.split_last().map_or_else(String::new, |(_, table)| table.join("."));
    if table.is_empty() {
        let remedy = match (typed, prefix) {
            ("tool", "") => "leave `tool.tmplint` out here: only pyproject.toml needs it".into(),
            _ => suggest(typed, valid.iter().copied()),
        };
        return (format!("unknown key `{typed}`"), remedy);
    }
    let header = header(prefix, &table);
    let top = if prefix.is_empty() { "above the first table" } else { "under `[tool.tmplint]`" };
    let is_top_level =
        serde_json::to_value(Config::default()).is_ok_and(|config| config.get(typed).is_some());
    let remedy = if is_top_level {
        format!("move `{typed}` {top}: a key below `{header}` belongs to it")
    } else {
        suggest(typed, valid.iter().copied())
    };
    (format!("unknown key `{typed}` in `{header}`"), remedy)
}

fn wrong_type(message: &str, key: &str, prefix: &str) -> (String, String) {
    let header = header(prefix, key);
    let key = if key.is_empty() { prefix.trim_end_matches('.') } else { key };
    let last = key.rsplit('.').next().unwrap_or(key);
    let expected = message.rsplit_once(", expected ").map_or("", |(_, expected)| expected);
    let (wanted, form) = match (key, expected) {
        _ if REPEATED_TABLES.contains(&key) => (
            "a list of tables",
            format!("`{header}`, in double brackets, with its keys on the lines below"),
        ),
        ("floor.files", _) => ("a table", "`files = { python = 100 }`".to_owned()),
        ("stale", _) => ("a string", "`stale = \"fail\"` or `stale = \"warn\"`".to_owned()),
        (_, "usize") => ("a whole number, 0 or more", format!("`{last} = 10`, without quotes")),
        _ if expected.contains("struct") => {
            ("a table", format!("`{header}`, with its keys on the lines below"))
        }
        ("baseline" | "helper.path" | "helper.name" | "mint.call", _) => {
            ("a string", format!("`{last} = \"…\"`"))
        }
        _ => ("a list of strings", format!("`{last} = [\"…\", \"…\"]`")),
    };
    (format!("`{key}` must be {wanted}"), format!("write it as {form}"))
}
