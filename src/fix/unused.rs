//! The imports that a file's edits need, and those that they make unused.

use super::proposal::Proposal;
use super::surroundings::Context;
use crate::diagnostic::Edit;
use crate::ir::{Kind, Need, Node};
use crate::lang::edit::{Editor, Import, Layout};
use crate::source::{Span, find_word, normalize};
use crate::workspace::walk::SourceFile;
use rustc_hash::FxHashSet;

/// An imported name of which a proposal may take away the last use.
struct Candidate {
    name: String,
    declared: Span,
    scope: Span,
    reads: Vec<Span>,
}

/// What is kept of a file's analysis, to edit its imports for any choice of proposals.
#[derive(Default)]
pub struct Imports {
    candidates: Vec<Candidate>,
    layout: Option<Layout>,
}

impl Imports {
    pub fn of<'a>(cx: &Context, proposals: impl Iterator<Item = &'a Proposal>) -> Self {
        let replaced: Vec<_> = proposals.flat_map(|it| &it.edits).map(|edit| edit.span).collect();
        let understood = cx
            .file
            .all_nodes()
            .filter(|it| matches!(it.kind(), Kind::Name | Kind::Keyed | Kind::Module));
        let understood: FxHashSet<_> = understood.map(|node| node.span().start).collect();
        let candidate = |name: Node| {
            let variable = name.variable().filter(|it| it.writes().len() == 1)?;
            let reads: Vec<_> = variable.reads(Need::Always).map(Node::span).collect();
            let is_shared = || variable.is_exported() && cx.may_be_imported_from_here(name.text());
            let may_go = !reads.is_empty()
                && reads.iter().all(|&read| replaced.iter().any(|it| it.covers(read)))
                && !is_mentioned(cx, name.text(), &understood)
                && !is_shared();
            may_go.then(|| Candidate {
                name: name.text().to_owned(),
                declared: name.span(),
                scope: variable.scope(),
                reads,
            })
        };
        Self {
            candidates: cx.imported.iter().filter_map(|(name, _)| candidate(*name)).collect(),
            layout: cx.editor.as_ref().map(Editor::layout),
        }
    }

    /// `own` are the edits of the proposals, sorted.
    pub fn edits<'a>(
        &self,
        file: &SourceFile,
        text: &str,
        proposals: impl Iterator<Item = &'a Proposal>,
        own: &[Edit],
    ) -> Vec<Edit> {
        let added: Vec<Import> = proposals.flat_map(|it| it.imports.clone()).collect();
        let is_unused = |it: &&Candidate| {
            let uses = |edit: &Edit| {
                let mut mentions = find_word(edit.text.as_bytes(), &it.name);
                it.scope.covers(edit.span) && mentions.any(|at| !edit.text[..at].ends_with('.'))
            };
            it.reads.iter().all(|&read| own.iter().any(|edit| edit.span.covers(read)))
                && !own.iter().any(uses)
        };
        let unused: Vec<_> =
            self.candidates.iter().filter(is_unused).map(|it| it.declared).collect();
        if added.is_empty() && unused.is_empty() {
            return Vec::new();
        }
        let text = normalize(text);
        let Some(layout) = self.layout.clone() else {
            return crate::lang::frontend(file.dialect).remove_imports(&text, &unused);
        };
        let lexed = crate::lang::lexer::lex(file.dialect, &text);
        Editor::reopen(&file.path, &text, &lexed, layout).edit_imports(&added, &unused, own)
    }
}

/// The tree has no types, so a mention that it does not account for may be one. A string that is
/// just the name may list it for export.
fn is_mentioned(cx: &Context, name: &str, understood: &FxHashSet<usize>) -> bool {
    let lexed = cx.lexed;
    // As in `std::env::args` and `env!`.
    let is_part_of_a_path = |index: usize| {
        let start = lexed.tokens[index].span().start;
        cx.text[..start].ends_with("::") || cx.text[start + name.len()..].starts_with("!(\"")
    };
    let mut mentions =
        find_word(cx.text.as_bytes(), name).filter_map(|at| Some((at, lexed.token_at(at)?)));
    mentions.any(|(at, index)| match lexed.tokens[index].is_text() {
        true => {
            cx.text.contains("__all__")
                && lexed.tokens[index].span().of(cx.text).len() == name.len() + 2
        }
        false => {
            !understood.contains(&at)
                && !lexed.is(index.wrapping_sub(1), b'.')
                && !is_part_of_a_path(index)
                && lexed.word(index + 1) != b"as"
        }
    })
}
