//! Small sources, and what the front ends make of them.

use super::parse;
use crate::ir::exports::Export;
use crate::source::Dialect::{self, JavaScript, Python, Rust, TypeScript};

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
