//! Bytes to text, however an editor saved them.

#[derive(Clone, Copy)]
enum Wide {
    Utf16(fn([u8; 2]) -> u16),
    Utf32(fn([u8; 4]) -> u32),
}

fn wide_encoding(bytes: &[u8]) -> Option<Wide> {
    // Without a mark, source still starts in ASCII, so zeros stand between its letters. They stand beside its
    // line ends too, which tells it from a narrow file with a NUL or two at its start.
    let has_wide_line_ends = || {
        let mut ends = memchr::memchr_iter(b'\n', bytes).peekable();
        ends.peek().is_none()
            || ends.any(|at| bytes[..at].last() == Some(&0) || bytes.get(at + 1) == Some(&0))
    };
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] => Some(Wide::Utf32(u32::from_le_bytes)),
        [0, 0, 0xFE, 0xFF, ..] => Some(Wide::Utf32(u32::from_be_bytes)),
        [0xFF, 0xFE, ..] => Some(Wide::Utf16(u16::from_le_bytes)),
        [0xFE, 0xFF, ..] => Some(Wide::Utf16(u16::from_be_bytes)),
        [1..=255, 0, 0, 0, 1..=255, 0, 0, 0, ..] if has_wide_line_ends() => {
            Some(Wide::Utf32(u32::from_le_bytes))
        }
        [0, 0, 0, 1..=255, 0, 0, 0, 1..=255, ..] if has_wide_line_ends() => {
            Some(Wide::Utf32(u32::from_be_bytes))
        }
        [1..=255, 0, 1..=255, 0, ..] if has_wide_line_ends() => {
            Some(Wide::Utf16(u16::from_le_bytes))
        }
        [0, 1..=255, 0, 1..=255, ..] if has_wide_line_ends() => {
            Some(Wide::Utf16(u16::from_be_bytes))
        }
        _ => None,
    }
}

/// Whether ASCII words are spelled with other bytes, so that the file must be decoded before it is searched.
pub fn is_wide(bytes: &[u8]) -> bool {
    wide_encoding(bytes).is_some()
}

/// Decodes UTF-8, UTF-16 or UTF-32 and drops the byte order mark. Other bytes are read as Windows-1252.
pub fn decode(bytes: &[u8]) -> String {
    let mut text: String = match wide_encoding(bytes) {
        Some(Wide::Utf16(unit)) => {
            char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit))
                .map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
                .collect()
        }
        Some(Wide::Utf32(unit)) => bytes
            .as_chunks()
            .0
            .iter()
            .map(|&c| char::from_u32(unit(c)).unwrap_or(char::REPLACEMENT_CHARACTER))
            .collect(),
        None => std::str::from_utf8(bytes).map_or_else(|_| decode_mixed(bytes), str::to_owned),
    };
    let marks = text.len() - text.trim_start_matches('\u{feff}').len();
    text.drain(..marks);
    text
}

fn decode_mixed(bytes: &[u8]) -> String {
    const FROM_0X80: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for &byte in chunk.invalid() {
            text.push(FROM_0X80.chars().nth(usize::from(byte & 0x7F)).unwrap_or(char::from(byte)));
        }
    }
    text
}

/// Turns a lone CR into LF and a NUL into a space, which the parsers misread. No offset moves.
pub fn normalize(text: String) -> String {
    let mut bytes = text.into_bytes();
    let mut from = 0;
    while let Some(found) = memchr::memchr2(b'\r', 0, &bytes[from..]) {
        let at = from + found;
        match bytes[at] {
            0 => bytes[at] = b' ',
            _ if bytes.get(at + 1) != Some(&b'\n') => bytes[at] = b'\n',
            _ => {}
        }
        from = at + 1;
    }
    String::from_utf8(bytes).unwrap_or_else(|error| decode_mixed(error.as_bytes()))
}

/// MPEG transport streams and Qt translations share TypeScript's extension.
pub fn is_not_source(head: &[u8]) -> bool {
    const PACKET: usize = 188;
    let packets =
        head.len() >= 5 * PACKET && head.iter().step_by(PACKET).take(20).all(|&byte| byte == 0x47);
    let start = &head[..head.len().min(5 * PACKET)];
    let video = packets && start.iter().any(|&byte| byte < b'\t' || byte == 0xFF);
    let text = head.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(head);
    video || text.starts_with(b"<?xml") || text.starts_with(b"<!DOCTYPE TS")
}
