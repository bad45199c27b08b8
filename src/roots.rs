//! The shared roots, and where a string names a path in one.

use crate::source::Span;

/// Stands for the part of a string that is not constant.
pub const HOLE: char = '\u{1}';

pub const UNIX: [&str; 7] = [
    "/tmp",
    "/var/tmp",
    "/private/tmp",
    "/private/var/tmp",
    "/dev/shm",
    "/var/folders",
    "/private/var/folders",
];
/// After a drive letter, in any case and with either slash.
const WINDOWS: [&str; 3] = [":/temp", ":/tmp", ":/windows/temp"];

pub struct Roots {
    unix: Vec<String>,
    windows: Vec<String>,
    last_names: Vec<(String, bool)>,
}

/// A temp path in a string.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hit {
    pub path: Span,
    pub root_end: usize,
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '`')
}

fn ends_path(c: char) -> bool {
    c.is_whitespace() || is_quote(c) || matches!(c, ';' | ',' | ':' | ')' | ']' | '|' | '&' | '>')
}

pub fn is_slash(c: char) -> bool {
    matches!(c, '/' | '\\')
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(is_slash) || has_drive(path)
}

impl Roots {
    pub fn new(extra: &[String]) -> Self {
        let (mut unix, mut windows) =
            (UNIX.map(String::from).to_vec(), WINDOWS.map(String::from).to_vec());
        for root in extra.iter().map(|root| root.trim_end_matches(is_slash)) {
            if has_drive(root) {
                windows.push(root[1..].replace('\\', "/").to_ascii_lowercase());
            } else {
                unix.push(root.to_owned());
            }
        }
        let roots =
            unix.iter().map(|root| (root, true)).chain(windows.iter().map(|root| (root, false)));
        let mut last_names: Vec<_> = roots
            .filter_map(|(root, exact)| Some((root.rsplit(is_slash).next()?.to_owned(), exact)))
            .collect();
        last_names.sort_unstable();
        last_names.dedup();
        Self { unix, windows, last_names }
    }

    /// The last name of each root, which a file must spell to name it, and whether case matters.
    pub fn last_names(&self) -> &[(String, bool)] {
        &self.last_names
    }

    /// Whether a string could be the piece that completes a root.
    pub fn may_complete(&self, text: &str) -> bool {
        let is_last_name =
            |word: &str| self.last_names.iter().any(|(name, _)| name.eq_ignore_ascii_case(word));
        text.split(|c| is_slash(c) || ends_path(c)).any(is_last_name)
    }

    /// The length of the root that `text` starts with.
    pub fn root_len(&self, text: &str) -> Option<usize> {
        let unix = self.unix.iter().filter(|root| text.starts_with(root.as_str())).map(String::len);
        let windows = self
            .windows
            .iter()
            .filter(|_| has_drive(text))
            .filter_map(|root| loose_prefix(text, root));
        unix.chain(windows)
            .filter(|&len| {
                let after = &text[len..];
                !after.starts_with(is_name_char)
                    && !after.strip_prefix('.').is_some_and(|a| a.starts_with(is_name_char))
            })
            .max()
    }

    /// The first temp path in a string, by the table of literals in docs/rules.md.
    pub fn first_path(&self, text: &str) -> Option<Hit> {
        let firsts: Vec<char> = self.unix.iter().filter_map(|root| root.chars().next()).collect();
        let mut starts =
            text.char_indices().filter(|&(at, c)| firsts.contains(&c) || has_drive(&text[at..]));
        starts.find_map(|(start, _)| {
            let root_end = start + self.root_len(&text[start..])?;
            let (before, after) = (&text[..start], &text[root_end..]);
            let windows = has_drive(&text[start..]);
            let begins = if windows {
                !before.ends_with(char::is_alphanumeric)
            } else {
                begins_path(before, after)
            };
            let below = after.trim_start_matches(|c| c == '/' || (windows && c == '\\'));
            let word = below.split(ends_path).next().unwrap_or_default();
            let deeper = below.len() < after.len()
                && (!matches!(word, "" | "." | "\\") || opens_quoted_name(before, below));
            let end = if deeper { text.len() - below.len() + word.len() } else { root_end };
            (begins && !in_web_address(before) && (deeper || bare_root_counts(before, below)))
                .then_some(Hit { path: Span::new(start, end), root_end })
        })
    }
}

/// Matches `root` after the drive letter, in any case and with any run of slashes.
fn loose_prefix(text: &str, root: &str) -> Option<usize> {
    let mut rest = &text[1..];
    for wanted in root.chars() {
        rest = match wanted {
            '/' => rest.strip_prefix(is_slash)?.trim_start_matches(is_slash),
            _ => rest.strip_prefix(|c: char| c.eq_ignore_ascii_case(&wanted))?,
        };
    }
    Some(text.len() - rest.len())
}

/// The end of `before`, back to white space. Bounded, so that a long string is not searched over
/// and over.
fn last_word(before: &str) -> &str {
    let start = before
        .char_indices()
        .rev()
        .take(300)
        .take_while(|&(_, c)| !c.is_whitespace() && !is_quote(c))
        .last();
    start.map_or("", |(at, _)| &before[at..])
}

/// Whether a path can start after `before`, as opposed to going on from it.
fn begins_path(before: &str, after: &str) -> bool {
    let mut back = before.chars().rev();
    let Some(last) = back.next() else { return true };
    let word = last_word(before);
    match last {
        '/' => word.trim_end_matches('/').ends_with(':') && word.ends_with("//"),
        // A closing quote, as in `"$HOME"/tmp`, goes on from what it closed.
        _ if is_quote(last) => {
            let quoted = last_word(&before[..before.len() - 1]);
            !(quoted.starts_with(['$', HOLE])
                && before[..before.len() - 1 - quoted.len()].ends_with(last))
        }
        // `<root>/tmp/x` has a placeholder; `<p>/tmp/x</p>` and `2>/tmp/x` have a path.
        '>' => !word.contains('<') || word.contains("<>") || after.contains("</"),
        '-' => word.ends_with(":-"),
        '=' | ':' | ',' | ';' | '(' | '[' | '{' | '<' | '|' | '&' | '@' | '“' | '‘' | '\0' => {
            true
        }
        'n' | 't' | 'r' if back.next() == Some('\\') => !word.contains(":\\"),
        // `-I/tmp/x`
        _ => {
            last.is_whitespace()
                || (word.len() == 2 && word.starts_with('-') && last.is_ascii_alphabetic())
        }
    }
}

/// In `cp a /tmp/"$name"` the quote starts a name; in `'/tmp/'` it ends the path.
fn opens_quoted_name(before: &str, below: &str) -> bool {
    let mut ahead = below.chars();
    ahead.next().is_some_and(|quote| is_quote(quote) && !before.ends_with(quote))
        && ahead.next().is_some_and(|c| is_name_char(c) || c == '$' || c == HOLE)
}

fn in_web_address(before: &str) -> bool {
    let word = last_word(before).rsplit([',', ';', '|', ')']).next().unwrap_or_default();
    ["http://", "https://", "ws://", "wss://"].iter().any(|scheme| word.contains(scheme))
}

/// A root with nothing below it counts alone, quoted, or right after `=` or `cd`.
fn bare_root_counts(before: &str, after: &str) -> bool {
    let whole_url = before.ends_with("//") && last_word(before).len() == before.len();
    let alone = (before.is_empty() || whole_url) && (after.is_empty() || after.starts_with(HOLE));
    let quoted = before
        .chars()
        .next_back()
        .is_some_and(|c| is_quote(c) && after.trim_start_matches('\\').starts_with(c));
    let after_cd = before.ends_with([' ', '\t'])
        && before.trim_end().strip_suffix("cd").is_some_and(|rest| !rest.ends_with(is_name_char));
    alone || quoted || after_cd || before.ends_with('=')
}
