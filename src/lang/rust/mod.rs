//! The front end for Rust, through syn. What syn rejects is split up and, at worst, scanned as
//! tokens.

pub(super) mod bodies;
mod context;
mod depth;
mod destructuring;
pub mod edit;
mod expressions;
mod items;
mod lexer;
mod macros;
mod modules;
mod spans;
mod split;
mod tokens;

use super::grammar::Grammar;
use super::layout::Layout;
use super::lexer::Lexed;
use super::resolver::Modules;
use super::split::Statement;
use super::{Failure, Frontend, LastRound, Parsed};
use crate::ir::{Builder, Kind, NodeId, ScopeId};
use crate::limits;
use crate::source::{Dialect, Span};
use crate::workspace::files::Files;
use proc_macro2::TokenStream;
use rustc_hash::FxHashMap;
use spans::{Source, span};
use std::borrow::Cow;
use std::sync::Arc;
use std::time::Instant;

pub struct Rust;

impl Frontend for Rust {
    fn lex(&self, lexed: &mut Lexed) -> Option<()> {
        lexer::lex(lexed)
    }

    fn lower(
        &self,
        text: &str,
        needles: &[usize],
        last: Option<&mut LastRound>,
    ) -> Result<Parsed, Failure> {
        parse(text, needles, last)
    }

    fn split(&self, lexed: &Lexed) -> Option<Vec<Statement>> {
        let mut statements = Vec::new();
        split::block(lexed, 0..lexed.tokens.len(), None, true, &mut statements);
        Some(statements)
    }

    fn may_bind(&self, lexed: &Lexed, name: usize, statement: &Statement) -> bool {
        split::may_bind(lexed, name, statement)
    }

    fn modules(&self, layout: Arc<Layout>) -> Box<dyn Modules> {
        Box::new(modules::Crates::new(layout))
    }

    fn grammar(&self) -> Option<&Grammar> {
        None
    }

    fn remove_imports(&self, text: &str, unused: &[Span]) -> Vec<crate::diagnostic::Edit> {
        let lexed = super::lexer::lex(Dialect::Rust, text);
        edit::Code { text, lexed: &lexed }.remove_imports(unused)
    }

    fn test_files(&self) -> &'static [&'static str] {
        context::TEST_FILES
    }

    fn test_code(&self, text: &str) -> Vec<Span> {
        context::test_code(text)
    }

    fn test_modules(&self, files: &Files, folder: &str) -> Vec<String> {
        context::test_modules(files, folder)
    }

    fn control(&self) -> &'static str {
        include_str!("../../../fixtures/controls/control.rs")
    }
}

fn parse(text: &str, needles: &[usize], last: Option<&mut LastRound>) -> Result<Parsed, Failure> {
    let code = without_preamble(text);
    let lexed = super::lexer::lex(Dialect::Rust, &code);
    // Dropping tokens recurses too, so brackets are counted before there are any.
    if lexed.depth > limits::DEPTH {
        return Err(Failure::TooDeep);
    }
    let (_lease, deadline) = (spans::Lease::default(), Instant::now() + limits::parse_time());
    let mut lower = Lower::new(deadline);
    let mut flawless = false;
    if lexed.balanced {
        let cache = last.map(|last| &mut last.bodies);
        lower.deferred.this_round = cache.is_some().then(Default::default);
        let rest = lower.deferred.take_from(&code, &lexed);
        flawless = match cache {
            Some(cache) => {
                lower.deferred.last_round = std::mem::take(cache);
                let lowered = lower.file(&rest);
                *cache = lower.deferred.this_round.take().unwrap_or_default();
                lowered
            }
            None => lower.file(&rest),
        } == Ok(true);
    }
    // What syn rejects is split up, for which it must be in one piece.
    if !flawless || !lower.deferred.texts.is_empty() {
        lower = Lower::new(deadline);
        flawless = lower.file(&code)?;
    }
    if Instant::now() > deadline {
        return Err(Failure::TooSlow);
    }
    let tree = lower.builder.finish().ok_or(Failure::TooDeep)?;
    let (needles, comments) = lexed.sort_needles(needles);
    Ok(Parsed { tree, needles, comments, flawless, _turn: None })
}

/// Blanks a shebang and a script's frontmatter, which are not tokens.
fn without_preamble(text: &str) -> Cow<'_, str> {
    let mut lines = text.split_inclusive('\n').peekable();
    let mut length = lines
        .next_if(|line| line.starts_with("#!") && !line[2..].trim_start().starts_with('['))
        .map_or(0, str::len);
    while let Some(blank) = lines.next_if(|line| line.trim().is_empty()) {
        length += blank.len();
    }
    if let Some(fence) = lines.next_if(|line| line.starts_with("---")) {
        let dashes = &fence[..fence.len() - fence.trim_start_matches('-').len()];
        let mut inside = fence.len();
        if lines.inspect(|line| inside += line.len()).any(|line| line.starts_with(dashes)) {
            length += inside;
        }
    }
    if text[..length].trim().is_empty() {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(" ".repeat(length) + &text[length..])
    }
}

struct Lower {
    builder: Builder,
    /// The type of the `impl` being lowered: its name, and the scope of its fields and methods.
    this: Option<(String, ScopeId)>,
    /// All `impl` blocks and literals of a type share one scope.
    types: FxHashMap<String, ScopeId>,
    /// The names of the modules around the item being lowered.
    modules: Vec<String>,
    /// Inside `thread_local!`.
    statics_are_dropped: bool,
    deferred: bodies::Deferred,
    deadline: Instant,
}

fn name(ident: &syn::Ident) -> String {
    let text = ident.to_string();
    text.strip_prefix("r#").map_or_else(|| text.clone(), str::to_owned)
}

impl Lower {
    fn new(deadline: Instant) -> Self {
        let (this, types, modules, statics_are_dropped, deferred) = Default::default();
        Self {
            builder: Builder::new(),
            this,
            types,
            modules,
            statics_are_dropped,
            deferred,
            deadline,
        }
    }

    /// Returns whether syn took it all.
    fn file(&mut self, code: &str) -> Result<bool, Failure> {
        let stream = code
            .parse::<TokenStream>()
            .map_err(|error| Failure::Syntax(error.span().byte_range().start))?;
        if depth::is_too_deep(&stream) {
            return Err(Failure::TooDeep);
        }
        // A module's private items count too, since the modules inside it see them.
        self.builder.export_scope(String::new());
        let mut items = Vec::new();
        let flawless = Source::of(code).at(0, || self.measured_code(stream, &mut items));
        self.builder.node(Kind::Block, Span::EVERYTHING, items);
        Ok(flawless)
    }

    fn span_of(&self, node: NodeId) -> Span {
        self.builder.tree()[node].span
    }

    /// A node that spans `token` and its children.
    fn around(&mut self, kind: Kind, token: proc_macro2::Span, children: Vec<NodeId>) -> NodeId {
        let whole =
            children.iter().fold(span(token), |whole, &child| whole.to(self.span_of(child)));
        self.builder.node(kind, whole, children)
    }
}
