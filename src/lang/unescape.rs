//! Decodes backslash escapes in JavaScript and Python strings.

use crate::source::Family;

pub fn decode(raw: &str, family: Family) -> String {
    let python = family == Family::Python;
    let mut text = String::with_capacity(raw.len());
    let mut rest = raw;
    while let Some((before, after)) = rest.split_once('\\') {
        text.push_str(before);
        let mut chars = after.chars();
        let escape = chars.next();
        rest = chars.as_str();
        let numeric = match escape {
            Some('x') => number(rest, 2, 16),
            Some('u') if !python && rest.starts_with('{') => braced(rest),
            Some('u') => number(rest, 4, 16),
            Some('N') if python => rest.strip_prefix("{SOLIDUS}").map(|rest| ('/', rest)),
            Some('U') if python => number(rest, 8, 16),
            Some('0'..='7') => number(
                after,
                after.bytes().take(3).take_while(|b| (b'0'..=b'7').contains(b)).count(),
                8,
            ),
            _ => None,
        };
        if let Some((decoded, after_number)) = numeric {
            text.push(decoded);
            rest = after_number;
            continue;
        }
        match escape {
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some('r') => text.push('\r'),
            Some('b') => text.push('\u{8}'),
            Some('f') => text.push('\u{c}'),
            Some('v') => text.push('\u{b}'),
            Some('a') if python => text.push('\u{7}'),
            Some('\r') => rest = rest.strip_prefix('\n').unwrap_or(rest),
            Some('\n') => {}
            // Python keeps the backslash of an escape that it does not know.
            Some(other) if python && !matches!(other, '\\' | '\'' | '"') => {
                text.extend(['\\', other])
            }
            Some(other) => text.push(other),
            None => text.push('\\'),
        }
    }
    text + rest
}

fn number(text: &str, digits: usize, radix: u32) -> Option<(char, &str)> {
    let (number, rest) = text.split_at_checked(digits)?;
    let code = u32::from_str_radix(number, radix).ok().filter(|_| !number.starts_with('+'))?;
    Some((char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), rest))
}

fn braced(text: &str) -> Option<(char, &str)> {
    let digits = text[1..].bytes().take_while(u8::is_ascii_hexdigit).count();
    let (decoded, rest) = number(&text[1..], digits, 16)?;
    Some((decoded, rest.strip_prefix('}')?))
}
