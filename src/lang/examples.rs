//! Small sources, and what the front ends make of them.

use super::{Failure, parse};
use crate::ir::exports::Export;
use crate::ir::{NodeId, Tree};
use crate::source::Dialect::{self, JavaScript, Python, Rust, TypeScript};

/// `Kind:text(children…)`, with a `!` after a name that nothing declares.
fn dump(tree: &Tree, id: NodeId) -> String {
    let node = &tree[id];
    let mut shown = format!("{:?}", node.kind);
    if !node.text.is_empty() {
        shown = format!("{shown}:{}", node.text).replace("Name:", "");
    }
    if node.kind == crate::ir::Kind::Name && node.binding.is_none() {
        shown.push('!');
    }
    let children: Vec<_> = node.children.iter().map(|&child| dump(tree, child)).collect();
    if children.is_empty() { shown } else { format!("{shown}({})", children.join(" ")) }
}

/// Each example is a source and the dump of its last statement.
fn assert_lowers(dialect: Dialect, examples: &[(&str, &str)]) {
    let lowered = examples.iter().map(|&(source, _)| {
        let tree = parse(dialect, source, &[]).ok().unwrap().tree;
        let file = tree.ids().last().unwrap();
        (source, dump(&tree, *tree[file].children.last().unwrap()))
    });
    let wrong: Vec<_> = lowered.zip(examples).filter(|(got, want)| got.1 != want.1).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn scripts_are_lowered() {
    assert_lowers(
        TypeScript,
        &[
            ("import { a as b } from 'm'", "Assign(b Member:a(Module:m))"),
            ("const { a: [b = 1] } = c!", "Assign(Object(Keyed:a(List(Assign(b Number:1)))) c!)"),
            ("let a; `/\\x74mp/${a}` + b", "Concat(Concat(Text:/tmp/ a) b!)"),
            ("a ?? b ?? undefined", "Fallback(a! b! Null)"),
            ("await f<T>(a as B)", "Await(Call(f! a!))"),
            ("using a = f()", "Using(a Call(f!))"),
            ("(a: A) => a", "Function(List(a) Return(a))"),
            ("for (const a of b) a", "Each(a b! Block(a))"),
            ("{ var a = 1; let b } [a, b]", "List(a b!)"),
        ],
    );
}

#[test]
fn python_is_lowered() {
    assert_lowers(
        Python,
        &[
            ("import a.b", "Assign(a Module:a)"),
            ("from ..a import b as c", "Assign(c Member:b(Module:..a))"),
            ("a / 'b' 'c'", "PathJoin(a! Text:bc)"),
            ("'/tmp/%s' % a", "Concat(Text:/tmp/ a!)"),
            ("f(a=None, *b)", "Call(f! Keyed:a(Null) Spread(b!))"),
            ("with f() as a: pass\na", "a"),
            ("[a for a in a]", "Each(a a! a)"),
            ("a if b else c", "If(b! a! c!)"),
        ],
    );
}

#[test]
fn rust_is_lowered() {
    assert_lowers(
        Rust,
        &[
            ("use a::b as c;", "Assign(c Member:b(a!))"),
            ("mod a { mod b; }", "Block(Assign(b Module:self::a::b))"),
            ("let a = &a.b()?;", "Assign(a Call(Member:b(a!)))"),
            ("let a = 1; format!(\"/tmp/{a}{}\", b)", "Concat(Text:/tmp/ a b!)"),
            ("fn f(a: u8) -> u8 { a }", "Assign(f Function:f(List(a) Block(Return(a))))"),
            ("Guard(a)", "Object:Guard(Keyed:0(a!) Guard!)"),
            ("json!({ \"a\": f(b) })", "Call(json!! Block(Text:a Call(f! b!)))"),
        ],
    );
}

#[test]
fn a_rust_body_has_its_offsets_whether_it_is_fresh_reused_or_beside_an_error() {
    let body = "fn f() -> Vec<u8> {\n    g(\"é\", mint)\n}";
    let mut last = super::LastRound::default();
    for before in [
        "",
        "/** é */ fn e() { h() }\n",
        "fn e() -> A<{ 1 }> {}",
        "fn e() { = }",
        "m! { fn e() {} }",
    ] {
        let source = format!("{before} impl A {{ {body} }}");
        let parsed = super::parse_after(Some(&mut last), Rust, &source, &[]).ok().unwrap();
        let mint = parsed.tree.ids().find(|&id| &*parsed.tree[id].text == "mint").unwrap();
        assert_eq!(parsed.tree[mint].span.of(&source), "mint", "{source}");
        assert_eq!(parsed.flawless, !before.contains('='), "{source}");
    }
}

/// Parses a source with a needle at its `mint`.
fn account(dialect: Dialect, source: &str) -> Result<(usize, usize), Failure> {
    let parsed = parse(dialect, source, &[source.find("mint").unwrap()])?;
    Ok((parsed.needles.len(), parsed.comments.len()))
}

#[test]
fn a_needle_is_code_a_comment_prose_or_a_failure() {
    assert_eq!(account(JavaScript, "f('a mint')"), Ok((1, 0)));
    assert_eq!(account(Python, "f() # mint"), Ok((0, 1)));
    assert_eq!(account(Rust, "/* /* */ mint */ fn f() {}"), Ok((0, 1)));
    assert_eq!(account(JavaScript, "<p>mint</p>"), Ok((0, 0)));
    assert_eq!(account(TypeScript, "let a: mint"), Ok((0, 0)));
    assert_eq!(account(Python, "a = = 1\n\n\nmint()\n"), Ok((1, 0)));
    assert_eq!(account(JavaScript, "if ( {{ mint("), Err(Failure::Syntax(8)));
}

#[test]
fn valid_code_that_the_grammars_misread_is_accepted() {
    for (dialect, source) in [
        (TypeScript, "abstract class B { abstract override x: string; m() { return mint(); } }"),
        (TypeScript, "class B { static override accessor x = mint() }"),
        (TypeScript, "using(a, () => mint());"),
        (TypeScript, "for (await using a of b) mint();"),
        (TypeScript, "f<typeof import('fs')>(mint())"),
        (JavaScript, "function f(a: ?string) { return (mint(): string); }"),
        (Python, "def f[T = int](): mint()"),
        (Python, "def f():\n    x = (a.\nb(mint()))\n"),
    ] {
        assert_eq!(account(dialect, source), Ok((1, 0)), "{source}");
    }
}

/// Each line is `MEMBER… -> EXPORT LEFTOVER…, …`.
fn assert_exports(dialect: Dialect, source: &str, lines: &str) {
    let tree = parse(dialect, source, &[]).ok().unwrap().tree;
    for line in lines.lines() {
        let (members, expected) = line.split_once("->").unwrap();
        let members: Vec<_> = members.split_whitespace().collect();
        let shown = tree.export(&members).map(|(export, used)| {
            let export = match export {
                Export::Variable(binding) => format!("${}", tree[*binding].name),
                Export::Value(node) => tree[*node].span.of(source).to_owned(),
                Export::Import { specifier, name } => {
                    format!("{specifier}:{}", name.as_deref().unwrap_or("*"))
                }
            };
            [&[&*export], &members[used..]].concat().join(" ")
        });
        let mut shown: Vec<_> = shown.collect();
        shown.dedup();
        assert_eq!(shown.join(", "), expected.trim(), "{}", line.trim());
    }
}

#[test]
fn es_modules_export_what_they_list() {
    assert_exports(
        TypeScript,
        "export const a = 1, { b, c: [d] = hidden } = o; const hidden = 2, own = 3;
         export { own as e }; export { f as g } from './x'; export * from './y';
         export * as ns from './z'; export class Box { static make() {} }",
        "a -> $a
         d x -> $d x
         e -> own
         g -> ./x:f
         ns h -> ./z:* h
         Box make -> $make
         Box other -> $Box other
         hidden -> ./y:* hidden
         ->",
    );
    assert_exports(TypeScript, "export default function f() {}", "-> $f\ndefault -> $f");
    assert_exports(TypeScript, "export default class A { m() {} }", "m -> $m");
    assert_exports(TypeScript, "export default () => 1", "-> () => 1");
    assert_exports(TypeScript, "export = kit", "-> kit\nf -> kit f");
    assert_exports(TypeScript, "export { default } from './x'", "-> ./x:default");
}

#[test]
fn commonjs_exports_what_it_assigns() {
    assert_exports(
        JavaScript,
        "module.exports = { a, b: c, ...require('./x') }; exports.d = 1; module.exports.e = 2",
        "a -> a
         b -> c
         d -> 1
         e -> 2
         other -> require('./x') other",
    );
    assert_exports(
        JavaScript,
        "module.exports = make; other.exports.a = 1",
        "-> make\na -> make a",
    );
}

#[test]
fn python_exports_every_global() {
    assert_exports(
        Python,
        "from .x import *\nimport os\ndef _f():\n  local = 1\nclass A:\n  def m(self): self.d = 1\n",
        "os path -> $os path
         _f -> $_f
         A m -> $m
         A d -> $d
         local -> .x local",
    );
}

#[test]
fn rust_exports_every_item() {
    assert_exports(
        Rust,
        "pub use a::*; use b::c as d; mod file; struct S; impl S { fn new() {} }
         mod inner { pub use x::y::*; pub fn f() { use local::*; } }",
        "d -> $d
         file f -> $file f
         S new -> $new
         inner f -> $f
         inner g -> x::y g
         g -> a g",
    );
}
