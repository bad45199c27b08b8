//! Tokens that may not be Rust: tried whole, then statement by statement, then as expressions, then
//! scanned.

use super::{Lower, name, span};
use crate::ir::{Kind, NodeId, ScopeKind, TitleKind};
use crate::source::Span;
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};

fn is_mark(token: Option<&TokenTree>, mark: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == mark)
}

fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident == word)
}

fn is_block(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

fn statements(input: ParseStream) -> syn::Result<Vec<syn::Stmt>> {
    input.call(syn::Attribute::parse_inner)?;
    syn::Block::parse_within(input)
}

impl Lower {
    /// Items or statements.
    pub(super) fn code(&mut self, tokens: TokenStream, out: &mut Vec<NodeId>) {
        if self.may_parse(&tokens) {
            self.measured_code(tokens, out);
        } else {
            self.pieces(tokens, out);
        }
    }

    /// Items or statements that are known not to nest too deeply. Returns whether syn took them
    /// all.
    pub(super) fn measured_code(&mut self, tokens: TokenStream, out: &mut Vec<NodeId>) -> bool {
        if self.try_statements(&tokens, out) {
            return true;
        }
        let tokens: Vec<_> = tokens.into_iter().collect();
        let same_statement = |last: &TokenTree, next: &TokenTree| {
            let starts = matches!(next, TokenTree::Ident(word) if word != "else")
                || is_mark(Some(next), '#');
            !(is_mark(Some(last), ';') || (is_block(last) && starts))
        };
        for statement in tokens.chunk_by(same_statement) {
            let stream: TokenStream = statement.iter().cloned().collect();
            if statement.len() == tokens.len() || !self.try_statements(&stream, out) {
                self.pieces(stream, out);
            }
        }
        false
    }

    fn try_statements(&mut self, tokens: &TokenStream, out: &mut Vec<NodeId>) -> bool {
        statements.parse2(tokens.clone()).map(|parsed| self.statements(&parsed, out)).is_ok()
    }

    /// The content of a bracket, in a scope of its own.
    pub(super) fn group(&mut self, tokens: TokenStream, whole: Span) -> NodeId {
        let mut parts = Vec::new();
        if self.builder.descend() {
            let outer = self.builder.open(ScopeKind::Block, whole);
            self.code(tokens, &mut parts);
            self.builder.enter(outer);
            self.builder.ascend();
        }
        self.builder.node(Kind::Block, whole, parts)
    }

    /// What stands between the separators of a macro's own syntax, as in `json!` or an attribute.
    pub(super) fn pieces(&mut self, tokens: TokenStream, out: &mut Vec<NodeId>) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        if tokens
            .windows(2)
            .any(|pair| is_word(pair.first(), "fn") && matches!(pair[1], TokenTree::Ident(_)))
        {
            return self.scan_tokens(&tokens, out);
        }
        let mut after_joint = false;
        let mut start = 0;
        for end in 0..=tokens.len() {
            let punct = if let Some(TokenTree::Punct(punct)) = tokens.get(end) {
                Some(punct)
            } else {
                None
            };
            let alone =
                !after_joint && punct.is_some_and(|punct| punct.spacing() == Spacing::Alone);
            let separates = punct.is_some_and(|punct| {
                matches!((punct.as_char(), alone), (',' | ';', _) | (':' | '=', true))
            });
            after_joint = punct.is_some_and(|punct| punct.spacing() == Spacing::Joint);
            if separates || end == tokens.len() {
                let piece = &tokens[start..end];
                let stream: TokenStream = piece.iter().cloned().collect();
                let is_doc = start >= 2 && is_word(tokens.get(start - 2), "doc");
                match (!is_doc && self.may_parse(&stream)).then(|| syn::parse2::<syn::Expr>(stream))
                {
                    Some(Ok(expression)) => out.push(self.expression(&expression)),
                    _ if is_doc => {}
                    _ => self.scan_tokens(piece, out),
                }
                start = end + 1;
            }
        }
    }

    pub(super) fn scan(&mut self, tokens: TokenStream, out: &mut Vec<NodeId>) {
        self.scan_tokens(&tokens.into_iter().collect::<Vec<_>>(), out);
    }

    /// Picks out strings, paths, calls and method chains.
    fn scan_tokens(&mut self, mut tokens: &[TokenTree], out: &mut Vec<NodeId>) {
        let mut function = None;
        while let Some((first, rest)) = tokens.split_first() {
            tokens = rest;
            let operand = match first {
                TokenTree::Literal(literal) => self.literal(&syn::Lit::new(literal.clone())),
                TokenTree::Group(group) => {
                    let title = function.take_if(|_| is_block(first));
                    let outer = self.builder.begin_title(title, TitleKind::Function);
                    let lowered = self.group(group.stream(), span(group.span()));
                    self.builder.end_title(outer);
                    lowered
                }
                TokenTree::Ident(keyword) if keyword == "fn" => {
                    if let [TokenTree::Ident(declared), rest @ ..] = tokens {
                        (function, tokens) = (Some(name(declared)), rest);
                    }
                    continue;
                }
                TokenTree::Ident(head) => {
                    let mut segments = vec![head];
                    while let [one, two, TokenTree::Ident(next), rest @ ..] = tokens
                        && is_mark(Some(one), ':')
                        && is_mark(Some(two), ':')
                    {
                        segments.push(next);
                        tokens = rest;
                    }
                    match (tokens, segments.last()) {
                        ([bang, TokenTree::Group(body), rest @ ..], Some(last))
                            if is_mark(Some(bang), '!') =>
                        {
                            tokens = rest;
                            self.macro_body(
                                &name(last),
                                span(head.span()).to(span(body.span())),
                                body.stream(),
                            )
                        }
                        _ => self
                            .path_of(&segments, false, false)
                            .unwrap_or_else(|| self.builder.nothing(span(head.span()))),
                    }
                }
                TokenTree::Punct(_) => continue,
            };
            out.push(self.postfixes(operand, &mut tokens));
        }
    }

    fn postfixes(&mut self, mut operand: NodeId, tokens: &mut &[TokenTree]) -> NodeId {
        for _ in 0..crate::limits::DEPTH {
            (operand, *tokens) = match *tokens {
                [question, rest @ ..] if is_mark(Some(question), '?') => (operand, rest),
                [dot, TokenTree::Ident(method), rest @ ..] if is_mark(Some(dot), '.') => {
                    (self.member(operand, &name(method), span(method.span())), rest)
                }
                [TokenTree::Group(group), rest @ ..]
                    if group.delimiter() == Delimiter::Parenthesis =>
                {
                    let mut parts = vec![operand];
                    if self.builder.descend() {
                        self.pieces(group.stream(), &mut parts);
                        self.builder.ascend();
                    }
                    (self.around(Kind::Call, group.span(), parts), rest)
                }
                _ => break,
            };
        }
        operand
    }
}
