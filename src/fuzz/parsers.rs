//! Properties of the parsers that are our own.

use super::{DIALECTS, source};
use crate::diagnostic::{Identity, Rule};
use crate::lang::interpolation::{Piece, brace_pieces, percent_pieces};
use crate::lang::lexer::{TokenKind, lex};
use crate::lang::{Resolver, unescape, words};
use crate::ratchet::baseline::Baseline;
use crate::scan::suppressions::{MARKER, Suppressions};
use crate::source::{Family, Lines, Span, decode, normalize};
use crate::workspace::files::Files;

/// A file that opens keeps its entries when it is written again, and any text survives as an entry.
pub fn baseline(bytes: &[u8]) {
    let survives = |baseline: &Baseline, entries: Vec<&Identity>| {
        let written = baseline.render(&entries);
        let reopened =
            Baseline::parse(written.as_bytes(), "baseline").expect("a written baseline opens");
        assert_eq!(reopened.identities().collect::<Vec<_>>(), entries);
        assert_eq!(reopened.conflict, None);
    };
    if let Ok(baseline) = Baseline::parse(bytes, "baseline") {
        survives(&baseline, baseline.identities().collect());
    }
    let text = String::from_utf8_lossy(bytes).into_owned();
    let path = format!("{}.py", text.replace('/', "_"));
    survives(
        &Baseline::new(),
        vec![&Identity { path, rule: Rule::RawMint, scope: text.clone(), what: text }],
    );
}

/// Every suppression, good or bad, is on a line with the marker, and one that suppresses nothing is
/// reported.
pub fn suppressions(bytes: &[u8]) {
    let text = source(bytes);
    let lines = Lines::new(&text);
    let commented = DIALECTS.map(|dialect| (dialect, lex(dialect, &text).comments));
    let all_comment = (DIALECTS[0], vec![Span::new(0, text.len())]);
    for (dialect, comments) in commented.into_iter().chain([all_comment]) {
        let mut found = Suppressions::parse(&lines, &comments);
        let count = found.valid.len() + found.bad.len();
        assert!(found.valid.iter().all(|suppression| !suppression.reason.trim().is_empty()));
        found.apply(dialect, &lines, &[]);
        assert_eq!(found.bad.len(), count);
        assert!(found.bad.iter().all(|bad| lines.span_of(bad.line).of(&text).contains(MARKER)));
    }
}

/// Decoding undoes each way of encoding or escaping a text, and format strings lose none of theirs.
pub fn strings(bytes: &[u8]) {
    let text = decode(bytes).into_owned();
    assert_eq!(normalize(text.clone()).len(), text.len(), "an offset moved");
    let marked = format!("\u{feff}x{text}");
    assert_eq!(
        decode(&marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())[1..],
        text
    );
    for family in [Family::JavaScript, Family::Python] {
        assert!(unescape::decode(&text, family).chars().count() <= text.chars().count());
        let json = serde_json::Value::from(text.as_str()).to_string();
        assert_eq!(unescape::decode(&json[1..json.len() - 1], family), text);
    }
    let plain = if text.is_empty() { Vec::new() } else { vec![Piece::Text(text.clone())] };
    assert_eq!(brace_pieces(&text.replace('{', "{{").replace('}', "}}")), plain);
    assert_eq!(percent_pieces(&text.replace('%', "%%")), plain);
    assert!(brace_pieces(&text).len().max(percent_pieces(&text).len()) <= text.len());
}

/// Tokens and comments are whole characters, do not overlap, and in a balanced file pair up their
/// brackets.
pub fn lexer(bytes: &[u8]) {
    let text = source(bytes);
    for dialect in DIALECTS {
        let lexed = lex(dialect, &text);
        let mut spans: Vec<_> = lexed.tokens.iter().map(|token| token.span()).collect();
        assert!(spans.is_sorted() && lexed.comments.is_sorted());
        spans.extend(&lexed.comments);
        spans.sort_unstable();
        assert!(spans.iter().all(|span| text.get(span.start..span.end).is_some()), "{dialect:?}");
        assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start), "{dialect:?}");
        assert!(words(&lexed).all(|(at, word)| text.as_bytes()[at..].starts_with(word)));
        let is_bracket =
            |index: &usize| matches!(lexed.tokens[*index].kind, TokenKind::Open | TokenKind::Close);
        let has_mate = |index: usize| lexed.tokens[lexed.tokens[index].mate()].mate() == index;
        assert!(
            !lexed.balanced || (0..lexed.tokens.len()).filter(is_bracket).all(has_mate),
            "{dialect:?}"
        );
    }
}

/// With any text as every manifest and source, an import leads to a file of the project or nowhere.
pub fn imports(bytes: &[u8]) {
    const NAMES: &str = "package.json tsconfig.json pnpm-workspace.yaml a.ts pyproject.toml \
        pytest.ini conftest.py __init__.py a.py Cargo.toml src/lib.rs a.rs";
    let paths = NAMES.split(' ').flat_map(|name| [name.to_owned(), format!("a/{name}")]);
    let paths: Vec<_> = paths.collect();
    let empty = Files::disk(&std::path::absolute("no-such-project").expect("there is a folder"));
    let resolver =
        Resolver::new(paths.iter().fold(empty, |all, path| all.with_overlay(path, bytes)));
    let text = source(bytes);
    for from in ["a/a.ts", "a/a.py", "a/src/lib.rs"] {
        let specifiers = ["a", "#a", "..", "crate", "super", "self::b::a"].into_iter();
        let located = specifiers.chain(text.lines().next()).filter_map(|specifier| {
            let (path, used) = resolver.locate(from, specifier, &["a", "a"])?;
            assert!(used <= 2);
            Some(path)
        });
        for path in located.chain(resolver.implicit(from)) {
            assert!(paths.iter().any(|known| **known == *path), "{path}");
        }
        resolver.runners(from);
    }
}
