//! Macro calls, whose bodies syn leaves as tokens.

use super::{Lower, depth, name, span};
use crate::ir::{Builder, Kind, NodeId};
use crate::lang::interpolation;
use crate::source::Span;
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Token};

/// Where the format string is among a macro's arguments.
fn format_position(name: &str) -> Option<usize> {
    match name.trim_start_matches("debug_") {
        "format" | "format_args" | "formatdoc" | "print" | "println" | "eprint" | "eprintln"
        | "panic" | "unreachable" | "todo" | "anyhow" | "eyre" | "bail" | "trace" | "debug"
        | "info" | "warn" | "error" | "formatcp" => Some(0),
        "write" | "writeln" | "writedoc" | "assert" | "ensure" => Some(1),
        "assert_eq" | "assert_ne" => Some(2),
        _ => None,
    }
}

impl Lower {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> NodeId {
        let brackets = span(call.delimiter.span().join());
        let start =
            call.path.segments.first().map_or(brackets, |segment| span(segment.ident.span()));
        let macro_name =
            call.path.segments.last().map(|segment| name(&segment.ident)).unwrap_or_default();
        self.macro_body(&macro_name, start.to(brackets), call.tokens.clone())
    }

    pub(super) fn macro_body(
        &mut self,
        macro_name: &str,
        whole: Span,
        tokens: TokenStream,
    ) -> NodeId {
        if !self.builder.descend() {
            return self.builder.nothing(whole);
        }
        let mut parts = Vec::new();
        let list = Punctuated::<Expr, Token![,]>::parse_terminated;
        let arguments = self.may_parse(&tokens).then(|| list.parse2(tokens.clone()).ok()).flatten();
        match (macro_name, arguments) {
            ("macro_rules", _) => self.rules(tokens, &mut parts),
            (_, Some(arguments)) => {
                parts = self
                    .arguments(&arguments.iter().collect::<Vec<_>>(), format_position(macro_name))
            }
            (_, None) => {
                let outer =
                    std::mem::replace(&mut self.statics_are_dropped, macro_name == "thread_local");
                self.code(without_static_ref(tokens), &mut parts);
                self.statics_are_dropped = outer;
            }
        }
        self.builder.ascend();
        match (macro_name, &parts[..]) {
            ("format" | "format_args" | "formatdoc" | "formatcp" | "dbg", &[only]) => only,
            ("concat" | "concatcp", _) => self.builder.node(Kind::Concat, whole, parts),
            ("vec", _) => self.builder.node(Kind::List, whole, parts),
            _ => {
                let callee = self.builder.leaf(
                    Kind::Name,
                    Span::new(whole.start, whole.start),
                    &format!("{macro_name}!"),
                );
                self.builder.node(Kind::Call, whole, [callee].into_iter().chain(parts).collect())
            }
        }
    }

    pub(super) fn may_parse(&self, tokens: &TokenStream) -> bool {
        std::time::Instant::now() < self.deadline && !depth::is_too_deep(tokens)
    }

    fn arguments(&mut self, arguments: &[&Expr], format_at: Option<usize>) -> Vec<NodeId> {
        let template = format_at.and_then(|position| match arguments.get(position) {
            Some(Expr::Lit(syn::ExprLit { lit: Lit::Str(template), .. })) => {
                Some((position, template))
            }
            _ => None,
        });
        let plain = template.map_or(arguments.len(), |(position, _)| position);
        let mut parts: Vec<_> =
            arguments[..plain].iter().map(|argument| self.expression(argument)).collect();
        if let Some((position, template)) = template {
            let values = (arguments[position + 1..].iter())
                .map(|argument| match argument {
                    Expr::Assign(named) => {
                        let key = if let Expr::Path(key) = &*named.left {
                            key.path.get_ident().map(name)
                        } else {
                            None
                        };
                        (key, self.expression(&named.right))
                    }
                    _ => (None, self.expression(argument)),
                })
                .collect();
            let at = span(template.span());
            let captured = |builder: &mut Builder, name: &str| builder.name(at, name);
            parts.push(interpolation::fill(
                &mut self.builder,
                at,
                interpolation::brace_pieces(&template.value()),
                values,
                captured,
            ));
        }
        parts
    }

    /// The right side of each rule of a `macro_rules!`.
    fn rules(&mut self, tokens: TokenStream, out: &mut Vec<NodeId>) {
        let mut after_arrow = false;
        for token in tokens {
            if let (TokenTree::Group(body), true) = (&token, after_arrow) {
                out.push(self.group(without_metavariables(body.stream()), span(body.span())));
            }
            after_arrow = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '>');
        }
    }
}

/// `lazy_static!` writes `static ref`.
fn without_static_ref(tokens: TokenStream) -> TokenStream {
    let mut after_static = false;
    let mut is_extra = |token: &TokenTree| {
        let is = |word: &str| matches!(token, TokenTree::Ident(ident) if ident == word);
        std::mem::replace(&mut after_static, is("static")) && is("ref")
    };
    tokens.into_iter().filter(|token| !is_extra(token)).collect()
}

/// Turns `$name` into a name that nothing declares, and `$(…),*` into one repetition, so that the
/// rest parses.
fn without_metavariables(tokens: TokenStream) -> TokenStream {
    let is = |token: &TokenTree, marks: &str| matches!(token, TokenTree::Punct(punct) if marks.contains(punct.as_char()));
    let mut plain = TokenStream::new();
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let escaped = is(&token, "$");
        let Some(token) = (if escaped { tokens.next() } else { Some(token) }) else { break };
        match token {
            TokenTree::Ident(ident) if escaped && ident != "crate" => {
                plain.extend([TokenTree::Ident(Ident::new(
                    &format!("__{}", name(&ident)),
                    ident.span(),
                ))]);
            }
            TokenTree::Group(group) if escaped && group.delimiter() == Delimiter::Parenthesis => {
                plain.extend(without_metavariables(group.stream()));
                tokens.next_if(|next| is(next, ",;"));
                tokens.next_if(|next| is(next, "*+?"));
            }
            TokenTree::Group(group) => {
                let mut inner =
                    Group::new(group.delimiter(), without_metavariables(group.stream()));
                inner.set_span(group.span());
                plain.extend([TokenTree::Group(inner)]);
            }
            other => plain.extend([other]),
        }
    }
    plain
}
