//! Expressions.

use super::destructuring::member_name;
use super::{Lower, name, span};
use crate::ir::{Declare, Kind, NodeId, ScopeId, ScopeKind};
use crate::lang::interpolation;
use crate::source::Span;
use syn::{BinOp, Expr, Lit, UnOp};

/// `Guard`, as opposed to a function or a `CONSTANT`.
fn is_type_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && (name.len() == 1 || name.contains(char::is_lowercase))
}

impl Lower {
    pub(super) fn expression(&mut self, expression: &Expr) -> NodeId {
        if !self.builder.descend() {
            return self.builder.nothing(Span::default());
        }
        let lowered = self.value(expression).unwrap_or_else(|| self.control(expression));
        self.builder.ascend();
        lowered
    }

    fn over<'a>(
        &mut self,
        kind: Kind,
        token: proc_macro2::Span,
        parts: impl IntoIterator<Item = &'a Expr>,
    ) -> NodeId {
        let lowered = parts.into_iter().map(|part| self.expression(part)).collect();
        self.around(kind, token, lowered)
    }

    pub(super) fn member(&mut self, object: NodeId, name: &str, at: Span) -> NodeId {
        self.builder.labelled(Kind::Member, self.span_of(object).to(at), name, vec![object])
    }

    fn value(&mut self, expression: &Expr) -> Option<NodeId> {
        Some(match expression {
            Expr::Lit(literal) => self.literal(&literal.lit),
            Expr::Path(path) if path.path.is_ident("None") => {
                self.builder.leaf(Kind::Null, span(path.path.segments[0].ident.span()), "")
            }
            Expr::Path(path) => self.qualified_path(path),
            Expr::Macro(call) => {
                let outer =
                    self.builder.open(ScopeKind::Block, span(call.mac.delimiter.span().join()));
                let value = self.macro_call(&call.mac);
                self.builder.enter(outer);
                value
            }
            Expr::Paren(inner) => self.expression(&inner.expr),
            Expr::Group(inner) => self.expression(&inner.expr),
            Expr::Reference(inner) => self.expression(&inner.expr),
            Expr::RawAddr(inner) => self.expression(&inner.expr),
            Expr::Try(inner) => self.expression(&inner.expr),
            Expr::Cast(inner) => self.expression(&inner.expr),
            Expr::Await(inner) => self.over(Kind::Await, inner.await_token.span, [&*inner.base]),
            Expr::Unary(unary) => match &unary.op {
                UnOp::Not(not) => self.over(Kind::Test, not.span, [&*unary.expr]),
                _ => self.expression(&unary.expr),
            },
            Expr::Field(field) => {
                let (object, (name, at)) =
                    (self.expression(&field.base), member_name(&field.member));
                self.member(object, &name, at)
            }
            Expr::Index(index) => self.over(
                Kind::Index,
                index.bracket_token.span.close(),
                [&*index.expr, &*index.index],
            ),
            Expr::MethodCall(call) => {
                if let Some(joined) = self.put_together(call) {
                    return Some(joined);
                }
                let receiver = self.expression(&call.receiver);
                let callee = self.member(receiver, &name(&call.method), span(call.method.span()));
                let parts = [callee]
                    .into_iter()
                    .chain(call.args.iter().map(|argument| self.expression(argument)))
                    .collect();
                self.around(Kind::Call, call.paren_token.span.close(), parts)
            }
            Expr::Call(call) => self.call(call),
            Expr::Struct(record) => {
                let fields = self.fields_named_by(&record.path);
                let mut parts = Vec::new();
                for field in &record.fields {
                    let (key, at) = member_name(&field.member);
                    parts.push(self.field(fields, &key, at, &field.expr));
                }
                parts.extend(record.rest.iter().map(|rest| {
                    self.over(Kind::Spread, record.brace_token.span.close(), [&**rest])
                }));
                self.record(&record.path, record.brace_token.span.join(), parts)
            }
            Expr::Tuple(tuple) => {
                self.over(Kind::List, tuple.paren_token.span.join(), &tuple.elems)
            }
            Expr::Array(array) => {
                self.over(Kind::List, array.bracket_token.span.join(), &array.elems)
            }
            Expr::Repeat(array) => {
                self.over(Kind::List, array.bracket_token.span.join(), [&*array.expr])
            }
            Expr::Assign(assign) => {
                let (target, value) =
                    (self.expression(&assign.left), self.expression(&assign.right));
                let parts = vec![self.builder.written(target), value];
                self.around(Kind::Assign, assign.eq_token.span, parts)
            }
            Expr::Binary(binary) => {
                let kind = match binary.op {
                    BinOp::Add(_) | BinOp::AddAssign(_) => Kind::Concat,
                    BinOp::And(_) => Kind::If,
                    BinOp::Or(_) => Kind::Fallback,
                    BinOp::Eq(_) | BinOp::Ne(_) => Kind::Test,
                    _ => Kind::Opaque,
                };
                let (left, right) = (self.expression(&binary.left), self.expression(&binary.right));
                self.builder.node(
                    kind,
                    self.span_of(left).to(self.span_of(right)),
                    vec![left, right],
                )
            }
            Expr::Closure(closure) => {
                let start = span(closure.inputs_begin.span);
                let outer =
                    self.builder.open(ScopeKind::Function, Span::new(start.start, usize::MAX));
                let parameters =
                    closure.inputs.iter().map(|input| self.pattern(input, 0, start)).collect();
                let parameters = self.builder.node(Kind::List, start, parameters);
                let value = self.expression(&closure.body);
                let body = self.builder.node(Kind::Return, self.span_of(value), vec![value]);
                self.builder.close_at(self.span_of(body).end, outer);
                let parts = vec![self.builder.written(parameters), body];
                self.around(Kind::Function, closure.inputs_begin.span, parts)
            }
            _ => return None,
        })
    }

    fn call(&mut self, call: &syn::ExprCall) -> NodeId {
        let parentheses = call.paren_token.span.join();
        // `Guard(path)` builds a struct whose fields are numbered.
        if let Expr::Path(callee) = &*call.func
            && let Some(ident) = callee.path.get_ident()
            && is_type_name(&ident.to_string())
            && !["Some", "Ok", "Err"].iter().any(|variant| ident == variant)
        {
            let fields = self.fields_named_by(&callee.path);
            let numbered = call.args.iter().enumerate();
            let parts = numbered
                .map(|(index, value)| {
                    self.field(fields, &index.to_string(), span(parentheses), value)
                })
                .collect();
            return self.record(&callee.path, parentheses, parts);
        }
        let lowered =
            self.over(Kind::Call, parentheses, [&*call.func].into_iter().chain(&call.args));
        let is_constructor =
            |last: &syn::PathSegment| last.ident == "new" || last.ident == "with_capacity";
        self.builder.node_mut(lowered).constructs |= matches!(&*call.func, Expr::Path(it) if it.path.segments.last().is_some_and(is_constructor));
        lowered
    }

    /// An array that is joined, concatenated or collected into one path.
    fn put_together(&mut self, call: &syn::ExprMethodCall) -> Option<NodeId> {
        let text = |value: &Expr| match value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        };
        let receiver = match &*call.receiver {
            Expr::MethodCall(items) if items.method == "iter" || items.method == "into_iter" => {
                &*items.receiver
            }
            other => other,
        };
        let Expr::Array(array) = receiver else { return None };
        let texts = || array.elems.iter().filter_map(text);
        let separator =
            match (name(&call.method).as_str(), call.args.first().and_then(text).as_deref()) {
                ("join", Some("/")) => Some("/"),
                ("join", Some("")) | ("concat", None)
                    if !texts().any(|item| item.contains(' ')) =>
                {
                    Some("")
                }
                ("collect", None)
                    if array.elems.first().and_then(text).is_some_and(|first| first == "/") =>
                {
                    None
                }
                _ => return None,
            };
        let whole = span(array.bracket_token.span.join()).to(span(call.paren_token.span.close()));
        let items = array.elems.iter().map(|item| self.expression(item)).collect();
        Some(match separator {
            Some(separator) => interpolation::join(&mut self.builder, whole, items, separator),
            None => self.builder.node(Kind::PathJoin, whole, items),
        })
    }

    fn type_named_by(&self, path: &syn::Path) -> String {
        match (
            &self.this,
            path.segments.last().map(|segment| name(&segment.ident)).unwrap_or_default(),
        ) {
            (Some((own, _)), last) if last == "Self" => own.clone(),
            (_, last) => last,
        }
    }

    fn fields_named_by(&mut self, path: &syn::Path) -> ScopeId {
        self.fields_of(&self.type_named_by(path))
    }

    /// A struct's value, whose text is its type's name, and whose last part is the path to that
    /// type.
    fn record(
        &mut self,
        path: &syn::Path,
        brackets: proc_macro2::Span,
        mut fields: Vec<NodeId>,
    ) -> NodeId {
        let segments = Vec::from_iter(path.segments.iter().map(|segment| &segment.ident));
        let named = self.path_of(&segments, path.leading_colon.is_some(), true);
        fields.extend(named);
        let record = self.around(Kind::Object, brackets, fields);
        self.builder.node_mut(record).text = self.type_named_by(path).into();
        record
    }

    fn field(&mut self, fields: ScopeId, key: &str, at: Span, value: &Expr) -> NodeId {
        let value = self.expression(value);
        let keyed =
            self.builder.labelled(Kind::Keyed, at.to(self.span_of(value)), key, vec![value]);
        self.builder.node_mut(keyed).binding =
            Some(self.builder.binding(fields, key, key, Declare::default()));
        keyed
    }

    pub(super) fn literal(&mut self, literal: &Lit) -> NodeId {
        let (kind, text) = match literal {
            Lit::Str(string) => (Kind::Text, string.value()),
            Lit::ByteStr(bytes) => {
                (Kind::Text, String::from_utf8_lossy(&bytes.value()).into_owned())
            }
            Lit::CStr(string) => (Kind::Text, string.value().to_string_lossy().into_owned()),
            Lit::Char(character) => (Kind::Text, character.value().to_string()),
            Lit::Int(number) => (Kind::Number, number.base10_digits().to_owned()),
            Lit::Bool(flag) => (if flag.value { Kind::True } else { Kind::False }, String::new()),
            _ => (Kind::Opaque, String::new()),
        };
        self.builder.leaf(kind, span(literal.span()), &text)
    }

    /// `if` and `while`: what the condition binds is seen in the block alone.
    fn branch(
        &mut self,
        keyword: proc_macro2::Span,
        condition: &Expr,
        block: &syn::Block,
        otherwise: Option<&Expr>,
    ) -> NodeId {
        let outer = self
            .builder
            .open(ScopeKind::Block, span(keyword).to(span(block.brace_token.span.close())));
        let mut parts = vec![self.expression(condition), self.block(block, false)];
        self.builder.enter(outer);
        parts.extend(otherwise.map(|otherwise| self.expression(otherwise)));
        self.around(Kind::If, keyword, parts)
    }

    /// One assignment of the subject to every arm's pattern is the condition; the arms follow.
    fn matching(&mut self, matching: &syn::ExprMatch) -> NodeId {
        let subject = self.expression(&matching.expr);
        let (at, braces) = (self.span_of(subject), span(matching.brace_token.span.join()));
        let (mut patterns, mut arms) = (Vec::new(), Vec::new());
        for arm in &matching.arms {
            let outer = self.builder.open(ScopeKind::Block, braces);
            patterns.push(self.pattern(&arm.pat, 0, at));
            arms.push(self.expression(&arm.body));
            self.builder.enter(outer);
        }
        let patterns = self.builder.node(Kind::Patterns, at, patterns);
        let parts = [self.builder.assign(at, patterns, subject)].into_iter().chain(arms).collect();
        self.builder.node(Kind::If, span(matching.match_token.span).to(braces), parts)
    }

    fn control(&mut self, expression: &Expr) -> NodeId {
        match expression {
            Expr::Block(inner) => self.block(&inner.block, false),
            Expr::Unsafe(inner) => self.block(&inner.block, false),
            Expr::Async(inner) => self.block(&inner.block, false),
            Expr::Const(inner) => self.block(&inner.block, false),
            Expr::TryBlock(inner) => self.block(&inner.block, false),
            Expr::Loop(inner) => self.block(&inner.body, false),
            Expr::If(branch) => {
                let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| &**otherwise);
                self.branch(branch.if_token.span, &branch.cond, &branch.then_branch, otherwise)
            }
            Expr::While(repeat) => {
                self.branch(repeat.while_token.span, &repeat.cond, &repeat.body, None)
            }
            Expr::Match(matching) => self.matching(matching),
            Expr::Let(binding) => {
                let value = self.expression(&binding.expr);
                let target = self.pattern(
                    &binding.pat,
                    self.span_of(value).end,
                    span(binding.let_token.span),
                );
                self.around(Kind::Assign, binding.let_token.span, vec![target, value])
            }
            Expr::ForLoop(each) => {
                let collection = self.expression(&each.expr);
                let outer =
                    self.builder.open(ScopeKind::Block, span(each.body.brace_token.span.join()));
                let parts = vec![
                    self.pattern(&each.pat, 0, span(each.for_token.span)),
                    collection,
                    self.block(&each.body, false),
                ];
                self.builder.enter(outer);
                self.around(Kind::Each, each.for_token.span, parts)
            }
            Expr::Return(jump) => {
                self.over(Kind::Return, jump.return_token.span, jump.expr.as_deref())
            }
            Expr::Yield(jump) => {
                self.over(Kind::Yield, jump.yield_token.span, jump.expr.as_deref())
            }
            Expr::Break(jump) => {
                self.over(Kind::Opaque, jump.break_token.span, jump.expr.as_deref())
            }
            Expr::Continue(jump) => self.over(Kind::Continue, jump.continue_token.span, None),
            Expr::Infer(blank) => self.over(Kind::Opaque, blank.underscore_token.span, None),
            Expr::Range(range) => {
                let dots = match &range.limits {
                    syn::RangeLimits::HalfOpen(dots) => dots.spans[0],
                    syn::RangeLimits::Closed(dots) => dots.spans[0],
                };
                self.over(
                    Kind::Opaque,
                    dots,
                    [range.start.as_deref(), range.end.as_deref()].into_iter().flatten(),
                )
            }
            other => {
                let mut parts = Vec::new();
                if let Expr::Verbatim(tokens) = other {
                    self.scan(tokens.clone(), &mut parts);
                }
                self.gathered(parts)
            }
        }
    }

    /// An opaque node over parts that have no token of their own.
    pub(super) fn gathered(&mut self, parts: Vec<NodeId>) -> NodeId {
        let whole =
            parts.iter().map(|&part| self.span_of(part)).reduce(Span::to).unwrap_or_default();
        self.builder.node(Kind::Opaque, whole, parts)
    }
}
