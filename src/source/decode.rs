//! Bytes to text: UTF-8, or UTF-16 where a byte order mark says so.

use std::borrow::Cow;

/// Drops the byte order mark. What cannot be decoded becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Whether a piece of the text of `saved` has a U+FFFD that stands for bytes in error.
pub fn is_undecoded(piece: &str, saved: &[u8]) -> bool {
    piece.contains(char::REPLACEMENT_CHARACTER)
        && encoding_rs::UTF_8.decode(saved).2
        && memchr::memmem::find(saved, piece.as_bytes()).is_none()
}

/// An edited file, in which the `#` comments that could not be decoded have their bytes back.
pub fn with_saved_comments(edited: &str, saved: &[u8]) -> Vec<u8> {
    let lines = saved.split(|byte| b"\r\n".contains(byte));
    let comments = lines.filter_map(|line| Some(line[memchr::memchr(b'#', line)?..].trim_ascii()));
    let undecoded: Vec<_> = comments.filter(|comment| str::from_utf8(comment).is_err()).collect();
    let restore = |line: &str| {
        let split = |bytes| Some((line.split_once(&*decode(bytes))?, bytes));
        match undecoded.iter().copied().find_map(split) {
            Some(((before, after), bytes)) => [before.as_bytes(), bytes, after.as_bytes()].concat(),
            None => line.into(),
        }
    };
    edited.split_inclusive('\n').flat_map(restore).collect()
}

/// Turns a lone CR into LF and a NUL into a space, which the parsers misread. No offset moves.
pub fn normalize(text: impl Into<String>) -> String {
    let mut text = text.into();
    let found: Vec<_> = memchr::memchr2_iter(b'\r', 0, text.as_bytes()).collect();
    for at in found {
        match text.as_bytes()[at..] {
            [0, ..] => text.replace_range(at..=at, " "),
            [_, b'\n', ..] => {}
            _ => text.replace_range(at..=at, "\n"),
        }
    }
    text
}

/// MPEG transport streams and Qt translations share TypeScript's extension.
pub fn is_not_source(path: &str, head: &[u8]) -> bool {
    const PACKET: usize = 188;
    let packets =
        head.len() >= 5 * PACKET && head.iter().step_by(PACKET).take(20).all(|&byte| byte == 0x47);
    let start = &head[..head.len().min(5 * PACKET)];
    let video = packets && start.iter().any(|&byte| byte < b'\t' || byte == 0xFF);
    let text = head.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(head);
    path.ends_with(".ts")
        && (video || text.starts_with(b"<?xml") || text.starts_with(b"<!DOCTYPE TS"))
}
