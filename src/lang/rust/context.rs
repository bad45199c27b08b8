//! Which Rust code is test code. It reads tokens, so it needs no parse of the file.

use crate::lang::lexer::{self, Lexed, TokenKind};
use crate::source::{Dialect, Span, is_word_byte};
use crate::workspace::files::{Files, without_dots};
use crate::workspace::git::slashed;
use std::ops::Range;
use std::path::Path;

/// Cargo's folders. A name such as `run_tests.rs` says nothing: only `cfg(test)` does.
pub(super) const TEST_FILES: &[&str] = &["tests/", "benches/"];

/// The last names of the attributes that make a function a test, as in `#[tokio::test]`.
const TEST_ATTRIBUTES: [&str; 7] =
    ["test", "rstest", "test_case", "bench", "quickcheck", "proptest", "wasm_bindgen_test"];

pub(super) fn marks_a_test(attribute: &str) -> bool {
    TEST_ATTRIBUTES.contains(&attribute)
}

/// Whether the `cfg` predicate at a token can hold only under `test`.
fn needs_test(lexed: &Lexed, predicate: usize, depth: usize) -> bool {
    const DEEPEST: usize = 8;
    if !lexed.is(predicate + 1, b'(') {
        return lexed.word(predicate) == b"test" && !lexed.is(predicate + 1, b'=');
    }
    let operands = siblings(lexed, predicate + 2..lexed.tokens[predicate + 1].mate());
    let mut operands = operands.filter(|&at| !lexed.word(at).is_empty()).peekable();
    let is_test = |operand| depth < DEEPEST && needs_test(lexed, operand, depth + 1);
    match lexed.word(predicate) {
        b"cfg" | b"all" => operands.any(is_test),
        b"any" => operands.peek().is_some() && operands.all(is_test),
        _ => false,
    }
}

/// The tokens in a range, but for those inside its brackets. A closing bracket is left out.
fn siblings(lexed: &Lexed, range: Range<usize>) -> impl Iterator<Item = usize> {
    let next = |&at: &usize| {
        let token = lexed.tokens.get(at)?;
        Some(if token.kind == TokenKind::Open { token.mate().max(at) + 1 } else { at + 1 })
    };
    std::iter::successors(Some(range.start), next).take_while(move |&at| at < range.end)
}

/// `open` is the attribute's `[`.
fn is_test_attribute(lexed: &Lexed, open: usize) -> bool {
    let path = (open + 1..).take_while(|&at| !lexed.word(at).is_empty() || lexed.is(at, b':'));
    path.last().is_some_and(|last| match str::from_utf8(lexed.word(last)) {
        Ok("cfg") => needs_test(lexed, last, 0),
        name => name.is_ok_and(marks_a_test),
    })
}

/// The last token of the item, statement, field or arm that starts at `first`.
fn item_end(lexed: &Lexed, first: usize) -> usize {
    // In an item's head or a `let`, a comma or a brace may stand before the end.
    let (mut is_item, mut is_value) = (false, false);
    let mut last = first;
    for at in siblings(lexed, first..lexed.tokens.len()) {
        is_item |= matches!(lexed.word(at), b"fn" | b"impl" | b"struct" | b"enum" | b"trait");
        is_value |= matches!(lexed.word(at), b"let" | b"static" | b"const") && !is_item;
        is_value &= !(is_item && lexed.word(at) == b"fn");
        let token = lexed.tokens[at];
        match token.kind {
            TokenKind::Close => break,
            TokenKind::Open => last = token.mate().max(at),
            _ => last = at,
        }
        let ends_block = token.is(b'{') && !is_value && lexed.word(last + 1) != b"else";
        if token.is(b';') || ends_block || (token.is(b',') && !is_item && !is_value) {
            break;
        }
    }
    last.min(lexed.tokens.len() - 1)
}

/// Sorted, and apart from each other.
fn test_tokens(lexed: &Lexed) -> Vec<Range<usize>> {
    let (mut found, mut open): (Vec<Range<usize>>, Vec<usize>) = (Vec::new(), Vec::new());
    let mut at = 0;
    while let Some(token) = lexed.tokens.get(at) {
        let is_inner = lexed.is(at + 1, b'!');
        let bracket = at + 1 + usize::from(is_inner);
        if token.is(b'#') && lexed.is(bracket, b'[') && is_test_attribute(lexed, bracket) {
            let closed =
                open.last().map(|&brace| lexed.tokens[brace].mate()).filter(|&end| end > at);
            let end = match is_inner {
                true => closed.unwrap_or(lexed.tokens.len()),
                false => item_end(lexed, at) + 1,
            };
            found.push(at..end);
            at = end;
            continue;
        }
        match token.kind {
            TokenKind::Open => open.push(at),
            TokenKind::Close => _ = open.pop(),
            _ => {}
        }
        at += 1;
    }
    found
}

pub(super) fn test_code(text: &str) -> Vec<Span> {
    let lexed = lexer::lex(Dialect::Rust, text);
    let span = |tokens: Range<usize>| {
        lexed.tokens[tokens.start].span().to(lexed.tokens[tokens.end - 1].span())
    };
    test_tokens(&lexed).into_iter().map(span).collect()
}

/// A `mod x;` that is compiled only for tests.
#[derive(Debug, PartialEq)]
enum Declared {
    /// Its name, after those of the inline modules around it: `outer/x`.
    Named(String),
    /// The value of its `#[path]`.
    At(String),
}

fn declared_for_tests(text: &str) -> Vec<Declared> {
    let lexed = lexer::lex(Dialect::Rust, text);
    let for_tests = test_tokens(&lexed);
    let (mut found, mut around): (_, Vec<(usize, &str)>) = (Vec::new(), Vec::new());
    let mut placed = None;
    for (at, token) in lexed.tokens.iter().enumerate() {
        around.retain(|&(end, _)| at < end);
        if lexed.word(at) == b"path" && lexed.is(at.wrapping_sub(1), b'[') && lexed.is(at + 1, b'=')
        {
            placed = lexed.tokens.get(at + 2).map(|value| value.span().of(text).trim_matches('"'));
        } else if token.is(b';') || token.is(b'{') {
            placed = None;
        } else if lexed.word(at) == b"mod"
            && let Some(name) = lexed.tokens.get(at + 1).map(|name| name.span().of(text))
        {
            if lexed.is(at + 2, b'{') {
                around.push((lexed.tokens[at + 2].mate(), name));
            } else if lexed.is(at + 2, b';') && for_tests.iter().any(|range| range.contains(&at)) {
                let names: Vec<_> = around.iter().map(|&(_, name)| name).chain([name]).collect();
                let named = || Declared::Named(names.join("/"));
                found.push(placed.map_or_else(named, |path| Declared::At(path.to_owned())));
            }
        }
    }
    found
}

/// Spares most files the lexer.
fn may_declare_a_module(text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), "mod ").any(|at| {
        let mut rest = text.as_bytes()[at + 4..].iter();
        rest.find(|&&byte| !is_word_byte(byte) && byte != b' ') == Some(&b';')
    })
}

pub(super) fn test_modules(files: &Files, folder: &str) -> Vec<String> {
    let (names, folder) = (files.names_in(folder), Path::new(folder));
    let mut paths = Vec::new();
    for stem in names.iter().filter_map(|name| name.strip_suffix(".rs")) {
        let text = files.text(folder.join(format!("{stem}.rs")));
        let Some(text) = text.ok().filter(|text| may_declare_a_module(text)) else { continue };
        for declared in declared_for_tests(&text) {
            match declared {
                Declared::At(path) => paths.push(without_dots(&folder.join(path))),
                Declared::Named(name) => {
                    // The modules of a `mod.rs` or a crate root lie beside it, those of `a.rs` in
                    // `a/`.
                    let inside = folder.join(stem).join(&name);
                    let is_inside =
                        files.exists(&inside) || files.exists(inside.with_extension("rs"));
                    let module = if is_inside { inside } else { folder.join(name) };
                    paths.extend([module.with_extension("rs"), module]);
                }
            }
        }
    }
    paths.iter().map(|path| slashed(path)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `T` stands for test code, and `S` for shipped code.
    #[test]
    fn an_attribute_covers_its_item_and_no_more() {
        for text in [
            "fn a() { S } #[cfg(test)] mod tests { fn b() { T } } fn c() { S }",
            "#[tokio::test(flavor = \"x\")] #[ignore] async fn a<A, B>() -> R<A, B> { T } fn b() { S }",
            "#[cfg(all(unix, test))] const A: P<u8, u8> = P { a: T }.with(T); const B: u8 = S;",
            "#[cfg(test)] const fn a() { T } fn b() { S }",
            "#[cfg(not(test))] fn a() { S } #[cfg(any(test, unix))] fn b() { S }",
            "#[cfg(feature = \"test\")] fn a() { S } #[cfg_attr(test, inline)] fn b() { S }",
            "fn a() { #[cfg(test)] let x = T; #[cfg(test)] if x { T } else { T } S }",
            "fn a() -> P { P { #[cfg(test)] a: T, b: S, #[cfg(test)] c: T } } fn b() { S }",
            "#[cfg(test)] impl<A, B> P<A, B> { fn a() { T } } fn b() { S }",
            "mod a { #![cfg(test)] fn a() { T } } fn b() { S }",
            "#![cfg(test)] fn a() { T } fn b() { T }",
            "// #[cfg(test)]\nfn a() { S; \"#[test]\"; S }",
        ] {
            let spans = test_code(text);
            for (at, mark) in text.match_indices(['T', 'S']) {
                assert_eq!(spans.iter().any(|span| span.holds(at)), mark == "T", "{at} in {text}");
            }
        }
    }

    #[test]
    fn a_file_that_is_cut_short_keeps_its_shipped_code() {
        let text =
            "fn a() { S } #[cfg(all(test))] mod a { #![cfg(test)] mod b; } #[test] fn b() {}";
        for end in 0..text.len() {
            assert!(test_code(&text[..end]).iter().all(|span| span.start > 9 && span.end <= end));
            assert!(declared_for_tests(&text[..end]).len() <= 1);
        }
    }

    #[test]
    fn only_modules_under_a_test_attribute_are_declared_for_tests() {
        let text = r#"mod a; #[cfg(test)] pub(crate) mod b; mod c { #[cfg(test)] mod d; mod e; }
            #[path = "x/f.rs"] #[cfg(test)] mod f; #[path = "g.rs"] mod g; #[cfg(test)] mod h { mod i; }"#;
        let named = |name: &str| Declared::Named(name.into());
        let expected = [named("b"), named("c/d"), Declared::At("x/f.rs".into()), named("h/i")];
        assert_eq!(declared_for_tests(text), expected);
    }
}
