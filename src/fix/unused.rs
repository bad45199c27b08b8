//! Finds the imports that a fix made unused.

use crate::diagnostic::Edit;
use crate::ir::{Binding, Kind, Tree};
use crate::lang::{edit, lexer};
use crate::source::{Dialect, Family, find_word};
use rustc_hash::FxHashSet;

pub fn drop_imports(dialect: Dialect, text: &str, before: &Tree, after: &Tree) -> Vec<Edit> {
    let reads = |tree: &Tree, name: &str| {
        tree.bindings()
            .filter(|binding| *binding.name == *name)
            .map(|binding| binding.reads.len())
            .sum::<usize>()
    };
    let lexed = lexer::lex(dialect, text);
    let understood =
        after.ids().filter(|&id| matches!(after[id].kind, Kind::Name | Kind::Keyed | Kind::Module));
    let understood: FxHashSet<_> = understood.map(|id| after[id].span.start).collect();
    // The tree has no types, so a mention that it does not account for may be one.
    let is_mentioned = |binding: &Binding| {
        find_word(text.as_bytes(), &binding.name)
            .filter_map(|at| Some((at, lexed.token_at(at)?)))
            .any(|(at, index)| match lexed.tokens[index].is_text() {
                true => {
                    dialect.family() == Family::Python
                        && text.contains("__all__")
                        && lexed.tokens[index].span().of(text).len() == binding.name.len() + 2
                }
                false => {
                    !understood.contains(&at)
                        && !lexed.is(index.wrapping_sub(1), b'.')
                        && lexed.word(index + 1) != b"as"
                }
            })
    };
    let is_plain = |binding: &&Binding| {
        binding.reads.is_empty()
            && binding.writes.len() == 1
            && !(binding.exported && dialect.family() == Family::JavaScript)
    };
    let unused = after.bindings().filter(is_plain).filter(|binding| {
        reads(before, &binding.name) > reads(after, &binding.name) && !is_mentioned(binding)
    });
    edit::drop_names(
        dialect,
        text,
        &unused.map(|binding| after[binding.writes[0]].span).collect::<Vec<_>>(),
    )
}
