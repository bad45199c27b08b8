//! Keeps users' text from being read as anything else: by a terminal, a CI runner or a Markdown renderer.

use std::fmt::Write;

/// Characters that move the cursor, end a line or reorder the text around them.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A runner obeys `##[command]` anywhere in a line.
pub fn without_commands(text: &str) -> String {
    text.replace("##[", "## [")
}

/// Text for one line of a log or a terminal.
pub fn line(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    without_commands(&escaped)
}

/// A path that starts a line, where a runner obeys `::command::` after any white space.
pub fn leading_path(path: &str) -> String {
    let lead = if path.starts_with(|c: char| c.is_whitespace() || c == ':') { "./" } else { "" };
    lead.to_owned() + &line(path)
}

/// Text of several lines that keeps its layout, such as source or a diff.
pub fn block(text: &str) -> String {
    let kept = |c: char| !is_unsafe(c) || matches!(c, '\n' | '\t');
    without_commands(&text.chars().map(|c| if kept(c) { c } else { char::REPLACEMENT_CHARACTER }).collect::<String>())
}

pub fn markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in line(text).chars() {
        match c {
            '<' | '>' | '&' | '@' => _ = write!(escaped, "&#{};", u32::from(c)),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '!' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}
