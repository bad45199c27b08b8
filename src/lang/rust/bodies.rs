//! Function bodies are parsed one at a time, as they are lowered. syn's tree of a whole file is
//! some forty times its text, and a round of partial parsing leaves most bodies as they were.

use super::spans::{Lease, Source};
use super::{Lower, depth, span};
use crate::ir::NodeId;
use crate::lang::lexer::{Lexed, TokenKind};
use crate::source::Span;
use proc_macro2::TokenStream;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Parsed bodies, by their text.
#[derive(Default)]
pub struct Cache(FxHashMap<Box<str>, Rc<(syn::Block, Source)>>, Lease);

/// The bodies that were left out of the text that is being lowered.
#[derive(Default)]
pub struct Deferred {
    /// Those that are still to be lowered, by where they start.
    pub texts: FxHashMap<usize, Box<str>>,
    pub last_round: Cache,
    /// `None` when no round follows.
    pub this_round: Option<Cache>,
}

/// The bodies of the functions that are in no other function or macro, with their braces.
fn outermost(lexed: &Lexed) -> Vec<Span> {
    let (mut bodies, mut at) = (Vec::new(), 0);
    let mut in_signature = false;
    while let Some(&token) = lexed.tokens.get(at) {
        let is_in_macro = || {
            lexed.is(at.wrapping_sub(1), b'!') || lexed.word(at.wrapping_sub(3)) == b"macro_rules"
        };
        match token.kind {
            TokenKind::Word => in_signature |= lexed.word(at) == b"fn" && !lexed.is(at + 1, b'('),
            TokenKind::Open if in_signature && token.is(b'{') => {
                bodies.push(lexed.span(at, token.mate()));
                (at, in_signature) = (token.mate(), false);
            }
            TokenKind::Open if !token.is(b'{') || is_in_macro() => at = token.mate(),
            _ => in_signature &= !token.is(b';'),
        }
        at += 1;
    }
    bodies
}

impl Deferred {
    /// Takes the bodies out of a balanced text, and returns the rest at the same offsets.
    pub fn take_from(&mut self, code: &str, lexed: &Lexed) -> String {
        let mut rest = code.as_bytes().to_vec();
        for comment in &lexed.comments {
            rest[comment.start..comment.end].fill(b' ');
        }
        for body in outermost(lexed) {
            self.texts.insert(body.start, body.of(code).into());
            rest[body.start + 1..body.end - 1].fill(b' ');
        }
        String::from_utf8(rest).unwrap_or_else(|_| code.to_owned())
    }

    /// A body that does not parse stays in `texts`.
    fn parse(&mut self, start: usize) -> Option<Rc<(syn::Block, Source)>> {
        let text = self.texts.get(&start)?;
        let parsed = self.last_round.0.remove(text).or_else(|| {
            let tokens = text.parse::<TokenStream>().ok().filter(|it| !depth::is_too_deep(it))?;
            Some(Rc::new((syn::parse2(tokens).ok()?, Source::of(text))))
        })?;
        let text = self.texts.remove(&start)?;
        if let Some(cache) = &mut self.this_round {
            cache.0.insert(text, Rc::clone(&parsed));
        }
        Some(parsed)
    }
}

impl Lower {
    pub(super) fn function_body(&mut self, written: &syn::Block) -> NodeId {
        let start = span(written.brace_token.span.open()).start;
        match self.deferred.parse(start).as_deref() {
            Some((block, source)) => source.at(start, || self.block(block, true)),
            None => self.block(written, true),
        }
    }
}
