//! Keeps users' text from being read as anything else: by a terminal, a CI runner or a Markdown
//! renderer.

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
    without_commands(
        &text
            .chars()
            .map(|c| if kept(c) { c } else { char::REPLACEMENT_CHARACTER })
            .collect::<String>(),
    )
}

pub fn markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in line(text).chars() {
        match c {
            '<' | '>' | '&' | '@' => _ = write!(escaped, "&#{};", u32::from(c)),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '!' | '$' => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(c),
        }
    }
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}

/// For a message: what it has in backticks stays code, unless it could end a table cell or look
/// like markup.
pub fn markdown_with_code(text: &str) -> String {
    let is_harmless = |code: &str| {
        !code.trim().is_empty()
            && !code.contains(|c| is_unsafe(c) || matches!(c, '|' | '<' | '[' | '\\' | '@'))
    };
    let parts: Vec<_> = text.split('`').collect();
    // Two spans with nothing between them would run together.
    let is_paired = parts.len() % 2 == 1 && !text.contains("``");
    let escaped = parts.iter().enumerate().map(|(index, part)| match index % 2 {
        1 if is_harmless(part) => format!("`{part}`"),
        _ => markdown(part),
    });
    if is_paired { escaped.collect() } else { markdown(text) }
}
