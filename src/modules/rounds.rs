//! Analyses one file in rounds of partial parsing, with the project's other files at hand.

use super::index::Index;
use crate::catalog::Catalog;
use crate::ir::{File, Keywords};
use crate::lang::lexer::{self, Lexed};
use crate::lang::{self, Failure, Parsed};
use crate::partial::Rounds;
use crate::semantic::{Project, Sought, User, Visibility, Visitor};
use crate::source::{Dialect, Span};
use std::cell::Cell;
use std::collections::BTreeSet;

fn keywords(dialect: Dialect, text: &str, lexed: &Lexed) -> Keywords {
    Catalog::of(dialect.family()).keywords(text, lang::words(lexed))
}

/// Also gives the needles that are in code, and the comments that hold the others.
pub fn whole_file(
    path: &str,
    dialect: Dialect,
    text: &str,
    needles: &[usize],
) -> Result<(File, Vec<usize>, Vec<Span>), Failure> {
    let Parsed { tree, needles, comments, .. } = lang::parse(dialect, text, needles)?;
    Ok((
        File::whole(path, tree, keywords(dialect, text, &lexer::lex(dialect, text))),
        needles,
        comments,
    ))
}

/// How files are parsed, and among which others.
#[derive(Clone, Copy)]
pub struct Parsing<'i> {
    /// With the names under which the project's files export temp APIs.
    pub project: Option<(&'i Index, &'i BTreeSet<String>)>,
    pub partial: bool,
    pub reuse: bool,
}

impl Parsing<'_> {
    /// Runs `analyse` until the tree holds all that it asks for. Also gives the comments that hold
    /// a needle.
    pub fn analyse<T>(
        self,
        (path, dialect, text): (&str, Dialect, &str),
        needles: &[usize],
        mut analyse: impl FnMut(Option<&dyn Project>, &File, &[usize]) -> T,
    ) -> Result<(Option<T>, Vec<Span>), Failure> {
        let lexed = lexer::lex(dialect, text);
        let is_partial = self.partial && lexed.balanced;
        if !needles.is_empty() {
            lang::reject_conflicts(&lexed)?;
        }
        if is_partial && needles.iter().all(|&needle| lexed.comment_at(needle).is_some()) {
            return Ok((None, lexed.sort_needles(needles).1));
        }
        let keywords = keywords(dialect, text, &lexed);
        let mut rounds = match is_partial {
            true => Rounds::partial(dialect, text, &lexed, needles, &keywords.removers)
                .reusing(self.reuse),
            false => Rounds::whole(dialect, text, needles),
        };
        let view = self.project.map(|(index, aliases)| View {
            parsing: self,
            index,
            aliases,
            state: Cell::new(State::new(!is_partial)),
        });
        loop {
            // The rest of it is dropped now: it may hold the lock for large files.
            let (tree, needles, comments) =
                rounds.parse().map(|it| (it.tree, it.needles, it.comments))?;
            let mut file = File::partial(path, tree, keywords.clone());
            loop {
                let result = analyse(view.as_ref().map(|view| view as _), &file, &needles);
                if !rounds.answered(file.questions()) {
                    break;
                }
                match &view {
                    Some(view) if view.state.get() == State::Waiting => view.state.set(State::Open),
                    _ => return Ok((Some(result), comments)),
                }
            }
        }
    }
}

/// The file's own statements may settle a question, so other files stay closed until it has no more
/// to show.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Closed,
    /// Another file was asked for.
    Waiting,
    Open,
}

impl State {
    fn new(is_open: bool) -> Self {
        if is_open { Self::Open } else { Self::Closed }
    }
}

struct View<'i> {
    parsing: Parsing<'i>,
    index: &'i Index,
    aliases: &'i BTreeSet<String>,
    state: Cell<State>,
}

impl View<'_> {
    fn open(&self, path: &str, name: Option<&str>, sought: Sought) -> Option<&File> {
        self.index.parse(self.index.definer(path, name, sought).filter(|_| self.may_open())?)
    }

    fn may_open(&self) -> bool {
        self.state.update(|state| if state == State::Open { state } else { State::Waiting });
        self.is_last_round()
    }
}

impl Project for View<'_> {
    fn is_last_round(&self) -> bool {
        self.state.get() == State::Open
    }

    fn import(
        &self,
        from: &str,
        specifier: &str,
        members: &[&str],
        sought: Sought,
    ) -> Option<(&File, usize)> {
        let (path, used) = self.index.resolver.locate(from, specifier, members)?;
        let name = members.get(used).copied().filter(|&name| name != crate::ir::exports::DEFAULT);
        Some((self.open(&path, name, sought)?, used))
    }

    fn fixture_files(&self, from: &str, name: &str) -> Vec<&File> {
        let paths = self.index.resolver.implicit(from).into_iter();
        paths.filter_map(|path| self.open(&path, Some(name), Sought::Anything)).collect()
    }

    fn runners(&self, path: &str) -> Vec<&'static str> {
        self.index.resolver.runners(path)
    }

    fn is_alias(&self, name: &str) -> bool {
        self.aliases.contains(name)
    }

    fn users(&self, path: &str, name: Option<&str>, visibility: Visibility) -> Vec<User> {
        Some(self.index.users(path, name, visibility))
            .filter(|it| !it.is_empty() && self.may_open())
            .unwrap_or_default()
    }

    fn visit(&self, user: &User, analyse: &mut Visitor) -> bool {
        let module = self.index.module(&user.path);
        let Some((module, text)) = module.and_then(|it| Some((it, self.index.text(it)?))) else {
            return false;
        };
        let needles = Index::offsets(&text, &user.word);
        let analyse = |project: Option<&dyn Project>, file: &File, needles: &[usize]| {
            project.into_iter().for_each(|project| analyse(project, file, needles))
        };
        needles.is_empty()
            || self
                .parsing
                .analyse((&user.path, module.source.dialect, &text), &needles, analyse)
                .is_ok()
    }
}
