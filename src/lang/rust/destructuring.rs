//! Patterns and paths.

use super::items::type_key;
use super::{Lower, name, span};
use crate::ir::{BindingId, Builder, Declare, Kind, NodeId, ScopeKind};
use crate::source::Span;
use syn::{Ident, Pat};

pub fn member_name(member: &syn::Member) -> (String, Span) {
    match member {
        syn::Member::Named(ident) => (name(ident), span(ident.span())),
        syn::Member::Unnamed(index) => (index.index.to_string(), span(index.span)),
    }
}

impl Lower {
    /// Declares the pattern's names in the current scope, visible from the offset `from`.
    pub(super) fn typed_pattern(
        &mut self,
        typed: &syn::PatType,
        from: usize,
        near: Span,
    ) -> NodeId {
        let lowered = self.pattern(&typed.pat, from, near);
        if let Some(binding) = self.builder.tree()[lowered].binding {
            self.builder.binding_mut(binding).type_words = type_words(&typed.ty).into();
        }
        lowered
    }

    pub(super) fn pattern(&mut self, pattern: &Pat, from: usize, near: Span) -> NodeId {
        let mut each = |kind: Kind, patterns: Vec<&Pat>| {
            let parts = patterns.into_iter().map(|part| self.pattern(part, from, near)).collect();
            self.builder.node(kind, near, parts)
        };
        let lowered = match pattern {
            Pat::Ident(binding) if binding.ident != "None" => {
                let how = Declare {
                    from: Some(from),
                    mutable: binding.mutability.is_some(),
                    ..Declare::default()
                };
                let declared = self.builder.declare(
                    self.builder.scope(),
                    span(binding.ident.span()),
                    &name(&binding.ident),
                    how,
                );
                let inner =
                    binding.subpat.as_ref().map(|(_, inner)| self.pattern(inner, from, near));
                inner.map_or(declared, |inner| {
                    self.builder.node(Kind::Patterns, near, vec![declared, inner])
                })
            }
            Pat::Type(typed) => return self.typed_pattern(typed, from, near),
            Pat::Paren(inner) => return self.pattern(&inner.pat, from, near),
            Pat::Reference(inner) => return self.pattern(&inner.pat, from, near),
            Pat::Guard(guarded) => {
                let (inner, guard) =
                    (self.pattern(&guarded.pat, from, near), self.expression(&guarded.guard));
                let guard = self.builder.node(Kind::Test, near, vec![guard]);
                self.builder.node(Kind::Patterns, near, vec![inner, guard])
            }
            Pat::Or(cases) => each(Kind::Patterns, cases.cases.iter().collect()),
            Pat::Tuple(tuple) => each(Kind::List, tuple.elems.iter().collect()),
            Pat::Slice(slice) => each(Kind::List, slice.elems.iter().collect()),
            Pat::TupleStruct(tuple) => {
                let is = |variant: &str| tuple.path.is_ident(variant);
                let kind = if is("Some") || is("Ok") {
                    Kind::Patterns
                } else if is("Err") {
                    Kind::Opaque
                } else {
                    Kind::List
                };
                each(kind, tuple.elems.iter().collect())
            }
            Pat::Struct(record) => {
                let mut fields = Vec::new();
                for field in &record.fields {
                    let ((key, at), target) =
                        (member_name(&field.member), self.pattern(&field.pat, from, near));
                    let keyed = self.builder.labelled(Kind::Keyed, at, &key, vec![target]);
                    fields.push(self.builder.written(keyed));
                }
                self.builder.node(Kind::Object, near, fields)
            }
            Pat::Lit(literal) => {
                let literal = self.literal(&literal.lit);
                self.builder.node(Kind::Test, near, vec![literal])
            }
            _ => self.builder.nothing(near),
        };
        self.builder.written(lowered)
    }

    pub(super) fn bindings_in(&self, pattern: NodeId) -> Vec<BindingId> {
        let tree = self.builder.tree();
        tree.descend(pattern).filter_map(|part| tree[part].binding).collect()
    }

    /// `<TempDir>::new` is `TempDir::new`.
    pub(super) fn qualified_path(&mut self, path: &syn::ExprPath) -> NodeId {
        let Some(syn::Type::Path(of)) =
            path.qself.as_ref().filter(|of| of.position == 0).map(|of| &*of.ty)
        else {
            return self.path(&path.path);
        };
        let segments: Vec<_> =
            of.path.segments.iter().chain(&path.path.segments).map(|part| &part.ident).collect();
        let lowered = self.path_of(&segments, of.path.leading_colon.is_some(), false);
        lowered.unwrap_or_else(|| self.builder.nothing(Span::default()))
    }

    fn path(&mut self, path: &syn::Path) -> NodeId {
        let segments: Vec<_> = path.segments.iter().map(|segment| &segment.ident).collect();
        let lowered = self.path_of(&segments, path.leading_colon.is_some(), false);
        let lowered = lowered.unwrap_or_else(|| self.builder.nothing(Span::default()));
        if let Some(colons) = &path.leading_colon {
            self.builder.node_mut(lowered).span.start = span(colons.spans[0]).start;
        }
        lowered
    }

    /// A path as a name and its members. With `is_type`, its last name is a module or a type too.
    pub(super) fn path_of(
        &mut self,
        segments: &[&Ident],
        global: bool,
        is_type: bool,
    ) -> Option<NodeId> {
        let start = span(segments.first()?.span());
        let mut scope = self.builder.scope();
        let mut rest = segments;
        while let [step, _, ..] = rest
            && (*step == "self" || *step == "super")
        {
            let is_module = |&scope: &_| self.builder.scope_kind(scope) == ScopeKind::Module;
            let Some(module) = self
                .builder
                .scopes_around(scope)
                .filter(is_module)
                .nth(usize::from(*step == "super"))
            else {
                break;
            };
            (scope, rest) = (module, &rest[1..]);
        }
        let (head, members) = rest.split_first()?;
        let (at, text) = (start.to(span(head.span())), name(head));
        let mut node = match (&self.this, text.as_str()) {
            (Some((_, fields)), "Self") => self.builder.this(at, *fields),
            (Some((_, fields)), "self") if members.is_empty() => self.builder.this(at, *fields),
            _ if global => self.builder.leaf(Kind::Module, at, &text),
            (_, "crate" | "super") if scope == Builder::FILE || text == "crate" => {
                self.builder.leaf(Kind::Module, at, &text)
            }
            _ if members.is_empty() && !is_type => self.builder.name_in(scope, at, &text, None),
            _ => self.builder.name_in(scope, at, &text, Some(&type_key(&text))),
        };
        for member in members {
            node = self.builder.labelled(
                Kind::Member,
                start.to(span(member.span())),
                &name(member),
                vec![node],
            );
        }
        Some(node)
    }
}

/// The names in a type that owns its value, with spaces between.
pub fn type_words(written: &syn::Type) -> String {
    let syn::Type::Path(named) = written else { return String::new() };
    let words = named.path.segments.iter().flat_map(|segment| {
        let arguments = match &segment.arguments {
            syn::PathArguments::AngleBracketed(list) => Some(&list.args),
            _ => None,
        };
        let inner = arguments.into_iter().flatten().filter_map(|argument| match argument {
            syn::GenericArgument::Type(inner) => Some(type_words(inner)),
            _ => None,
        });
        [name(&segment.ident)].into_iter().chain(inner)
    });
    words.collect::<Vec<_>>().join(" ")
}
