//! Items and statements.

use super::{Lower, context, name, span};
use crate::ir::{Builder, Declare, Kind, NodeId, ScopeId, ScopeKind, TitleKind};
use crate::source::Span;
use syn::{
    Attribute, Block, FnArg, Ident, ImplItem, Item, Meta, Signature, Stmt, TraitItem, UseTree,
    Visibility,
};

/// The key of a name in the namespace of modules and types, which variables do not shadow.
pub fn type_key(name: &str) -> String {
    format!("{name}::")
}

fn visible(visibility: &Visibility) -> Declare {
    Declare { exported: !matches!(visibility, Visibility::Inherited), ..Declare::default() }
}

impl Lower {
    /// A block in a scope of its own. With `returns`, its value is its function's.
    pub(super) fn block(&mut self, block: &Block, returns: bool) -> NodeId {
        let whole = span(block.brace_token.span.join());
        let outer = self.builder.open(ScopeKind::Block, whole);
        let mut lowered = Vec::new();
        let has_value = self.statements(&block.stmts, &mut lowered);
        if has_value
            && returns
            && let Some(value) = lowered.pop()
        {
            lowered.push(self.builder.node(Kind::Return, self.span_of(value), vec![value]));
        }
        self.builder.enter(outer);
        self.builder.node(
            if has_value && !returns { Kind::Sequence } else { Kind::Block },
            whole,
            lowered,
        )
    }

    /// Returns whether the last one is a value.
    pub(super) fn statements(&mut self, statements: &[Stmt], out: &mut Vec<NodeId>) -> bool {
        for statement in statements {
            match statement {
                Stmt::Local(local) => {
                    let end = span(local.semi_token.span);
                    let value = match &local.init {
                        Some(init) => self.expression(&init.expr),
                        None => self.builder.leaf(Kind::Null, end, ""),
                    };
                    let otherwise =
                        local.init.iter().flat_map(|init| &init.diverge).map(|(_, block)| block);
                    for block in otherwise {
                        let block = self.expression(block);
                        out.push(self.builder.node(Kind::Catch, self.span_of(block), vec![block]));
                    }
                    let target = self.pattern(&local.pat, end.start, end);
                    // `let dir;` is assigned later, perhaps in a branch.
                    let declared = local.init.is_none().then(|| self.bindings_in(target));
                    for binding in declared.into_iter().flatten() {
                        self.builder.binding_mut(binding).mutable = true;
                    }
                    out.push(self.builder.assign(
                        span(local.let_token.span).to(end),
                        target,
                        value,
                    ));
                }
                Stmt::Item(item) => self.item(item, out),
                Stmt::Expr(value, _) => out.push(self.expression(value)),
                Stmt::Macro(statement) => out.push(self.macro_call(&statement.mac)),
            }
        }
        matches!(
            statements.last(),
            Some(Stmt::Expr(_, None) | Stmt::Macro(syn::StmtMacro { semi_token: None, .. }))
        )
    }

    fn item(&mut self, item: &Item, out: &mut Vec<NodeId>) {
        let scope = self.builder.scope();
        match item {
            Item::Fn(function) => {
                let outer = self.this.take();
                out.push(self.function(
                    &function.attrs,
                    visible(&function.vis),
                    &function.sig,
                    &function.block,
                    "",
                ));
                self.this = outer;
            }
            Item::Const(item) => {
                out.push(self.constant(scope, &item.ident, visible(&item.vis), &item.expr))
            }
            Item::Static(item) => {
                let mutable = matches!(item.mutability, syn::StaticMutability::Mut(_));
                let how =
                    Declare { is_static: !self.statics_are_dropped, mutable, ..visible(&item.vis) };
                let assignment = self.constant(scope, &item.ident, how, &item.expr);
                self.builder.node_mut(assignment).span.start = span(item.static_token.span).start;
                out.push(assignment);
            }
            Item::Use(item) => {
                self.import(&item.tree, &mut Vec::new(), item.leading_colon.is_some(), out)
            }
            Item::ExternCrate(item) => {
                if let Some((_, alias)) = &item.rename {
                    self.import_as(&[&item.ident], alias, true, out);
                }
            }
            Item::Mod(item) => self.module(item, out),
            Item::Struct(item) => {
                self.declare_type(&item.ident, out);
                let fields = self.fields_of(&name(&item.ident));
                for (position, field) in item.fields.iter().enumerate() {
                    let key = field.ident.as_ref().map_or(position.to_string(), name);
                    let binding = self.builder.binding(fields, &key, &key, Declare::default());
                    self.builder.binding_mut(binding).type_words =
                        super::destructuring::type_words(&field.ty).into();
                }
                out.extend(self.attributes(
                    item.attrs.iter().chain(item.fields.iter().flat_map(|field| &field.attrs)),
                ));
            }
            Item::Enum(item) => {
                self.declare_type(&item.ident, out);
                let of_variants = item
                    .variants
                    .iter()
                    .flat_map(|v| v.attrs.iter().chain(v.fields.iter().flat_map(|f| &f.attrs)));
                out.extend(self.attributes(item.attrs.iter().chain(of_variants)));
            }
            Item::Type(item) => {
                if let syn::Type::Path(aliased) = &*item.ty {
                    let segments: Vec<_> =
                        aliased.path.segments.iter().map(|segment| &segment.ident).collect();
                    self.import_as(
                        &segments,
                        &item.ident,
                        aliased.path.leading_colon.is_some(),
                        out,
                    );
                }
            }
            Item::Impl(item) => self.implementation(item, out),
            Item::Trait(item) => self.members_of(&name(&item.ident), |lower, fields| {
                for member in &item.items {
                    match member {
                        TraitItem::Fn(method) => out.extend(method.default.iter().map(|body| {
                            lower.function(
                                &method.attrs,
                                Declare { exported: true, ..Declare::default() },
                                &method.sig,
                                body,
                                "",
                            )
                        })),
                        TraitItem::Const(constant) => {
                            out.extend(constant.default.iter().map(|(_, value)| {
                                lower.constant(fields, &constant.ident, Declare::default(), value)
                            }))
                        }
                        TraitItem::Macro(call) => out.push(lower.macro_call(&call.mac)),
                        TraitItem::Verbatim(tokens) => lower.scan(tokens.clone(), out),
                        _ => {}
                    }
                }
            }),
            Item::Macro(item) => out.push(self.macro_call(&item.mac)),
            Item::Verbatim(tokens) => self.scan(tokens.clone(), out),
            _ => {}
        }
    }

    fn module(&mut self, item: &syn::ItemMod, out: &mut Vec<NodeId>) {
        let (at, text) = (span(item.ident.span()), name(&item.ident));
        self.modules.push(text.clone());
        if let Some((braces, items)) = &item.content {
            self.declare_type(&item.ident, out);
            let whole = span(braces.span.join());
            let outer = self.builder.open(ScopeKind::Module, whole);
            self.builder.export_scope(self.modules.join(".") + ".");
            let mut lowered = Vec::new();
            items.iter().for_each(|item| self.item(item, &mut lowered));
            self.builder.enter(outer);
            out.push(self.builder.node(Kind::Block, whole, lowered));
        } else {
            let (scope, how) = (self.builder.scope(), Declare::default());
            let target = self.builder.declare_as(scope, at, &type_key(&text), &text, how);
            let specifier = format!("self::{}", self.modules.join("::"));
            let file = self.builder.leaf(Kind::Module, at, &specifier);
            out.push(self.builder.assign(at, target, file));
        }
        self.modules.pop();
    }

    pub(super) fn fields_of(&mut self, type_name: &str) -> ScopeId {
        if let Some(&scope) = self.types.get(type_name) {
            return scope;
        }
        let scope = self.builder.new_scope(ScopeKind::Class, Span::EVERYTHING);
        *self.types.entry(type_name.to_owned()).or_insert(scope)
    }

    fn members_of(&mut self, type_name: &str, lower_members: impl FnOnce(&mut Self, ScopeId)) {
        let fields = self.fields_of(type_name);
        let outer = self.this.replace((type_name.to_owned(), fields));
        lower_members(self, fields);
        self.this = outer;
    }

    fn declare_type(&mut self, ident: &Ident, out: &mut Vec<NodeId>) {
        let (at, text) = (span(ident.span()), name(ident));
        let target = self.builder.declare_as(
            self.builder.scope(),
            at,
            &type_key(&text),
            &text,
            Declare::default(),
        );
        let fields = self.fields_of(&text);
        self.builder.names_class(target, fields);
        let value = self.builder.leaf(Kind::Class, at, &text);
        out.push(self.builder.assign(at, target, value));
    }

    fn implementation(&mut self, item: &syn::ItemImpl, out: &mut Vec<NodeId>) {
        let last_name = |path: &syn::Path| path.segments.last().map(|segment| name(&segment.ident));
        let mut implemented = &*item.self_ty;
        while let syn::Type::Reference(reference) = implemented {
            implemented = &reference.elem;
        }
        let type_name =
            if let syn::Type::Path(path) = implemented { last_name(&path.path) } else { None };
        let of_trait = item.trait_.as_ref().and_then(|(path, _)| last_name(path));
        let qualifier = if of_trait.as_deref() == Some("Drop") { "Drop." } else { "" };
        self.members_of(type_name.as_deref().unwrap_or("_"), |lower, fields| {
            for member in &item.items {
                match member {
                    ImplItem::Fn(method) => {
                        let how = Declare {
                            exported: of_trait.is_some() || visible(&method.vis).exported,
                            ..Declare::default()
                        };
                        out.push(lower.function(
                            &method.attrs,
                            how,
                            &method.sig,
                            &method.block,
                            qualifier,
                        ));
                    }
                    ImplItem::Const(item) => out.push(lower.constant(
                        fields,
                        &item.ident,
                        visible(&item.vis),
                        &item.expr,
                    )),
                    ImplItem::Macro(call) => out.push(lower.macro_call(&call.mac)),
                    ImplItem::Verbatim(tokens) => lower.scan(tokens.clone(), out),
                    _ => {}
                }
            }
        });
    }

    fn constant(
        &mut self,
        scope: ScopeId,
        ident: &Ident,
        how: Declare,
        value: &syn::Expr,
    ) -> NodeId {
        let target = self.builder.declare(scope, span(ident.span()), &name(ident), how);
        let value = self.expression(value);
        self.around(Kind::Assign, ident.span(), vec![target, value])
    }

    fn function(
        &mut self,
        attributes: &[Attribute],
        how: Declare,
        signature: &Signature,
        body: &Block,
        qualifier: &str,
    ) -> NodeId {
        let own_name = name(&signature.ident);
        let whole = span(signature.fn_token.span).to(span(body.brace_token.span.join()));
        let (scope, title) = match &self.this {
            Some((type_name, fields)) => (*fields, format!("{type_name}.{own_name}")),
            None => (self.builder.scope(), own_name.clone()),
        };
        let target = self.builder.declare(scope, span(signature.ident.span()), &own_name, how);
        let mut decorators = self.attributes(attributes);
        let mut names = attributes.iter().filter_map(|attribute| attribute.path().segments.last());
        let is_test = names.any(|last| context::marks_a_test(&name(&last.ident)));
        let kind = if is_test { TitleKind::Test } else { TitleKind::Function };
        let outer_title = self.builder.begin_title(Some(title), kind);
        let outer_scope = self.builder.open(ScopeKind::Function, whole);
        let mut parameters = Vec::new();
        for input in &signature.inputs {
            if let FnArg::Typed(typed) = input {
                decorators.extend(self.attributes(&typed.attrs));
                parameters.push(self.typed_pattern(typed, 0, whole));
            }
        }
        let parameters = self.builder.node(Kind::List, whole, parameters);
        let parts = [self.builder.written(parameters), self.function_body(body)]
            .into_iter()
            .chain(decorators)
            .collect();
        let function =
            self.builder.labelled(Kind::Function, whole, &[qualifier, &own_name].concat(), parts);
        self.builder.enter(outer_scope);
        self.builder.end_title(outer_title);
        self.builder.assign(whole, target, function)
    }

    /// Attributes can hold defaults and test data. Doc comments are attributes too, and are
    /// dropped.
    fn attributes<'a>(
        &mut self,
        attributes: impl IntoIterator<Item = &'a Attribute>,
    ) -> Vec<NodeId> {
        let mut lowered = Vec::new();
        for attribute in attributes {
            let path = attribute.path();
            let Some(last) = path.segments.last().map(|segment| &segment.ident) else { continue };
            if !["doc", "derive", "cfg", "allow", "path"].iter().any(|inert| last == inert) {
                lowered.push(self.builder.leaf(Kind::Name, span(last.span()), &name(last)));
                match &attribute.meta {
                    Meta::List(list) => self.pieces(list.tokens.clone(), &mut lowered),
                    Meta::NameValue(pair) => lowered.push(self.expression(&pair.value)),
                    Meta::Path(_) => {}
                }
            }
        }
        lowered
    }

    fn import<'a>(
        &mut self,
        tree: &'a UseTree,
        prefix: &mut Vec<&'a Ident>,
        global: bool,
        out: &mut Vec<NodeId>,
    ) {
        let (ident, alias) = match tree {
            UseTree::Path(path) => {
                prefix.push(&path.ident);
                self.import(&path.tree, prefix, global, out);
                prefix.pop();
                return;
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(tree, prefix, global, out));
            }
            UseTree::Glob(_) => {
                let in_module = self.builder.nearest(&[ScopeKind::Module]) != Builder::FILE;
                if in_module && matches!(prefix[..], [only] if only == "super" || only == "crate") {
                    self.builder.see_parent();
                } else if let Some(module) = self.path_of(prefix, global, true) {
                    self.builder.add_glob(module);
                    out.push(module);
                }
                return;
            }
            UseTree::Name(used) => (&used.ident, None),
            UseTree::Rename(used) => (&used.ident, Some(&used.rename)),
        };
        let path: Vec<_> =
            prefix.iter().copied().chain(Some(ident).filter(|&ident| ident != "self")).collect();
        if let Some(&last) = path.last() {
            self.import_as(&path, alias.unwrap_or(last), global, out);
        }
    }

    /// Declares `alias` in both namespaces, since one file cannot tell which the path is in.
    fn import_as(&mut self, path: &[&Ident], alias: &Ident, global: bool, out: &mut Vec<NodeId>) {
        let (at, text) = (span(alias.span()), name(alias));
        // In `use tempfile::tempfile`, the crate keeps its name.
        let names_itself = path.first() == Some(&alias);
        for key in
            [Some(text.clone()), (!names_itself).then(|| type_key(&text))].into_iter().flatten()
        {
            if let Some(value) =
                self.path_of(path, global || names_itself, key != text || path.len() == 1)
            {
                let target = self.builder.declare_as(
                    self.builder.scope(),
                    at,
                    &key,
                    &text,
                    Declare::default(),
                );
                out.push(self.builder.assign(at.to(self.span_of(value)), target, value));
            }
        }
    }
}
