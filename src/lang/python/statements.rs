//! Statements, definitions, imports and targets.

use super::{Context, Lower};
use crate::ir::{Builder, Declare, Kind, NodeId, ScopeId, ScopeKind};
use crate::lang::grammar::{children, field, has_token, span, without_parentheses};
use crate::lang::lowering::Lowering;
use crate::source::Span;
use tree_sitter::Node;

impl<'a> Lower<'a> {
    pub(super) fn block(&mut self, node: Node, extent: Span) -> NodeId {
        let mut lowered = Vec::new();
        children(node).into_iter().for_each(|child| self.statement(child, &mut lowered));
        self.builder.node(Kind::Block, extent, lowered)
    }

    /// Assignments go straight into their block, which is how the analysis sees that they always
    /// run.
    fn statement(&mut self, node: Node, out: &mut Vec<NodeId>) {
        match node.kind() {
            "expression_statement" => {
                for child in children(node).into_iter().map(without_parentheses) {
                    let is_string = matches!(child.kind(), "string" | "concatenated_string");
                    if !is_string || self.source(child).starts_with(['f', 'F']) {
                        out.push(self.lower(child));
                    }
                }
            }
            "import_statement" | "import_from_statement" => self.import(node, out),
            "function_definition" | "class_definition" => out.push(self.definition(node, &[])),
            "decorated_definition" => {
                let mut parts = children(node);
                if let Some(definition) = parts.pop() {
                    out.push(self.definition(definition, &parts));
                }
            }
            "with_statement" if self.builder.descend() => {
                for part in children(node) {
                    for child in children(part) {
                        match field(child, "value").filter(|_| part.kind() == "with_clause") {
                            Some(value) => out.push(self.with_item(value, node)),
                            None => self.statement(child, out),
                        }
                    }
                }
                self.builder.ascend();
            }
            "global_statement" | "nonlocal_statement" => {
                let names: Vec<_> =
                    children(node).into_iter().map(|name| self.source(name)).collect();
                let context = &mut self.context;
                if node.kind() == "global_statement" {
                    &mut context.globals
                } else {
                    &mut context.nonlocals
                }
                .extend(names);
            }
            // The grammar reads `type(x).a = b` as an alias.
            "type_alias_statement" if self.source(node).starts_with("type(") => {
                out.extend(field(node, "right").map(|right| self.all(Kind::Export, right)));
            }
            "type_alias_statement" | "future_import_statement" => {}
            "assert_statement" if self.builder.descend() => {
                let mut parts = vec![self.builder.leaf(
                    Kind::Name,
                    Span::new(node.start_byte(), node.start_byte() + 6),
                    "assert",
                )];
                parts.extend(children(node).into_iter().map(|child| self.lower(child)));
                out.push(self.builder.node(Kind::Call, span(node), parts));
                self.builder.ascend();
            }
            _ => out.push(self.lower(node)),
        }
    }

    fn with_item(&mut self, item: Node, statement: Node) -> NodeId {
        let named =
            item.named_child(0).zip(field(item, "alias")).filter(|_| item.kind() == "as_pattern");
        let value = self.lower(named.map_or(item, |(value, _)| value));
        let target = match named {
            Some((_, alias)) => self.target(alias, None),
            None => self.builder.nothing(span(item)),
        };
        let parts =
            vec![self.builder.written(target), value, self.builder.nothing(span(statement))];
        self.builder.node(Kind::Using, span(item), parts)
    }

    fn import(&mut self, node: Node, out: &mut Vec<NodeId>) {
        let dotted = |name: Node| self.source(name).split_whitespace().collect::<String>();
        let from = field(node, "module_name").map(|module| (span(module), dotted(module)));
        let parts = children(node).into_iter().skip(usize::from(from.is_some()));
        let parts: Vec<_> = parts
            .map(|part| (part, field(part, "name").unwrap_or(part)))
            .map(|(part, name)| (part, name, dotted(name)))
            .collect();
        for (part, name, path) in parts {
            let alias = field(part, "alias");
            let value = match &from {
                Some((at, module)) => {
                    let module = self.builder.leaf(Kind::Module, *at, module);
                    if part.kind() == "wildcard_import" {
                        self.builder.add_glob(module);
                        out.push(module);
                        continue;
                    }
                    self.builder.labelled(Kind::Member, span(name), &path, vec![module])
                }
                None if alias.is_some() => self.builder.leaf(Kind::Module, span(name), &path),
                None => self.builder.leaf(
                    Kind::Module,
                    span(name),
                    path.split('.').next().unwrap_or(&path),
                ),
            };
            let target = self.bind(alias.or_else(|| name.named_child(0)).unwrap_or(name), false);
            out.push(self.builder.assign(span(node), target, value));
        }
    }

    /// Writes a name, which declares it unless `global` or `nonlocal` says otherwise.
    fn bind(&mut self, name: Node, is_definition: bool) -> NodeId {
        let text = self.source(name);
        let scope = self.builder.nearest(&[ScopeKind::Function, ScopeKind::Class]);
        let written = if self.context.globals.contains(&text) {
            self.builder.name_in(Builder::FILE, span(name), text, None)
        } else if self.context.nonlocals.contains(&text) {
            self.builder.name(span(name), text)
        } else {
            let outside_functions = self.builder.scope_kind(scope) != ScopeKind::Function;
            let private = is_definition && text.starts_with('_') && !text.ends_with("__");
            self.builder.declare(
                scope,
                span(name),
                text,
                Declare { exported: outside_functions && !private, ..Declare::default() },
            )
        };
        self.builder.written(written)
    }

    /// An assignment's target. With `local`, its names are declared in that scope.
    pub(super) fn target(&mut self, node: Node, local: Option<ScopeId>) -> NodeId {
        if !self.builder.descend() {
            return self.builder.nothing(span(node));
        }
        let kind = match node.kind() {
            "tuple_pattern" if !has_token(node, ",") => Some(Kind::Patterns),
            "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list"
            | "expression_list" => Some(Kind::List),
            "list_splat_pattern" | "dictionary_splat_pattern" | "list_splat" => Some(Kind::Spread),
            "as_pattern_target" | "parenthesized_expression" => Some(Kind::Patterns),
            _ => None,
        };
        let lowered = match (kind, local) {
            (Some(kind), _) => {
                let parts =
                    children(node).into_iter().map(|child| self.target(child, local)).collect();
                self.builder.node(kind, span(node), parts)
            }
            (None, _) if node.kind() != "identifier" => self.lower(node),
            (None, Some(scope)) => {
                self.builder.declare(scope, span(node), self.source(node), Declare::default())
            }
            (None, None) => self.bind(node, false),
        };
        self.builder.ascend();
        self.builder.written(lowered)
    }

    fn definition(&mut self, node: Node, decorators: &[Node]) -> NodeId {
        let Some(name) = field(node, "name").filter(|_| self.builder.descend()) else {
            return self.all(Kind::Opaque, node);
        };
        let target = self.bind(name, true);
        let is_static = decorators
            .iter()
            .any(|&decorator| self.source(decorator).trim_end() == "@staticmethod");
        let decorators = decorators
            .iter()
            .flat_map(|&decorator| children(decorator))
            .map(|value| self.lower(value))
            .collect();
        let value = match node.kind() {
            "class_definition" => self.class(node, target, decorators),
            _ => self.function(node, decorators, !is_static),
        };
        self.builder.ascend();
        self.builder.assign(span(node), target, value)
    }

    fn class(&mut self, node: Node, target: NodeId, mut members: Vec<NodeId>) -> NodeId {
        let name = field(node, "name").map(|name| self.source(name));
        let fields = self.builder.new_scope(ScopeKind::Class, span(node));
        self.builder.names_class(target, fields);
        let bases = field(node, "superclasses");
        for base in bases.map(children).unwrap_or_default() {
            let base = self.lower(base);
            self.builder.add_base(fields, base);
            members.push(base);
        }
        let inner = Context { class: name, this: self.context.this, ..Context::default() };
        let (outer_context, outer_scope) =
            (std::mem::replace(&mut self.context, inner), self.builder.enter(fields));
        members.push(self.lower_field(node, "body"));
        self.builder.enter(outer_scope);
        self.context = outer_context;
        let heading = [name.unwrap_or(""), bases.map_or("", |bases| self.source(bases))].concat();
        self.builder.labelled(Kind::Class, span(node), &heading, members)
    }

    /// A `def` or a `lambda`. A method's first parameter is `This`, and is left out of its
    /// parameters.
    pub(super) fn function(
        &mut self,
        node: Node,
        mut decorators: Vec<NodeId>,
        may_be_method: bool,
    ) -> NodeId {
        let name = field(node, "name").map(|name| self.source(name));
        let title = name.map(|name| {
            self.context.class.map_or_else(|| name.to_owned(), |class| format!("{class}.{name}"))
        });
        let first = decorators.first().map(|&decorator| self.builder.tree()[decorator].span.start);
        let above = first.and_then(|start| self.text.get(start..node.start_byte()));
        let kind = super::context::title_kind(name.unwrap_or_default(), above.unwrap_or_default());
        let outer_title = self.builder.begin_title(title, kind);
        let scope = self.builder.new_scope(ScopeKind::Function, span(node));
        let mut this = self.context.this;
        let mut parameters = Vec::new();
        for (position, parameter) in
            field(node, "parameters").map(children).unwrap_or_default().into_iter().enumerate()
        {
            let pattern = match parameter.kind() {
                "typed_parameter" => parameter.named_child(0),
                "keyword_separator" | "positional_separator" => None,
                _ => field(parameter, "name").or(Some(parameter)),
            };
            let Some(pattern) = pattern else { continue };
            decorators.extend(self.annotation(parameter));
            if position == 0
                && may_be_method
                && self.context.class.is_some()
                && pattern.kind() == "identifier"
            {
                this = Some((self.source(pattern), self.builder.scope()));
                continue;
            }
            this = this.filter(|&(name, _)| name != self.source(pattern));
            let target = self.target(pattern, Some(scope));
            // Defaults are evaluated outside the function.
            let default = field(parameter, "value").map(|value| self.lower(value));
            let parameter = default
                .map_or(target, |default| self.builder.assign(span(parameter), target, default));
            parameters.push(self.builder.written(parameter));
        }
        let parameters = self.builder.node(Kind::List, span(node), parameters);
        let outer_context =
            std::mem::replace(&mut self.context, Context { this, ..Context::default() });
        let outer_scope = self.builder.enter(scope);
        let mut body = self.lower_field(node, "body");
        if node.kind() == "lambda" {
            body = self.builder.node(Kind::Return, span(node), vec![body]);
        }
        let parts =
            [self.builder.written(parameters), body].into_iter().chain(decorators).collect();
        let function = self.builder.labelled(Kind::Function, span(node), name.unwrap_or(""), parts);
        self.builder.node_mut(function).is_async = has_token(node, "async");
        self.builder.enter(outer_scope);
        self.context = outer_context;
        self.builder.end_title(outer_title);
        function
    }

    /// Annotations are types, except for the values in `Annotated[…]`.
    pub(super) fn annotation(&mut self, node: Node) -> Option<NodeId> {
        let annotation = field(node, "type")
            .filter(|&annotation| self.source(annotation).contains("Annotated["))?;
        Some(self.lower(annotation))
    }

    pub(super) fn control(&mut self, node: Node) -> Option<NodeId> {
        let whole = span(node);
        Some(match node.kind() {
            "block" => self.block(node, whole),
            "if_statement" | "while_statement" | "elif_clause" => self.all(Kind::If, node),
            "match_statement" => {
                let subject = self.lower_field(node, "subject");
                let cases = field(node, "body").map(children).unwrap_or_default();
                let parts = [subject]
                    .into_iter()
                    .chain(cases.into_iter().map(|case| self.lower(case)))
                    .collect();
                self.builder.node(Kind::If, whole, parts)
            }
            // A bare name in a pattern captures.
            "case_pattern" | "keyword_pattern" => {
                let mut parts = Vec::new();
                for part in children(node).into_iter().filter(|part| part.kind() != "identifier") {
                    parts.push(match (part.kind(), &children(part)[..]) {
                        ("dotted_name", &[name]) => self.bind(name, false),
                        _ => self.lower(part),
                    });
                }
                self.builder.node(Kind::Opaque, whole, parts)
            }
            "for_statement" => {
                let target = self.target(field(node, "left")?, None);
                let mut parts =
                    vec![target, self.lower_field(node, "right"), self.lower_field(node, "body")];
                parts.extend(field(node, "alternative").map(|otherwise| self.lower(otherwise)));
                self.builder.node(Kind::Each, whole, parts)
            }
            "except_clause" => self.all(Kind::Catch, node),
            "finally_clause" => self.all(Kind::Finally, node),
            "continue_statement" => self.builder.leaf(Kind::Continue, span(node), ""),
            "return_statement" => self.all(Kind::Return, node),
            "delete_statement" => {
                let mut deleted = children(node);
                if let [list] = deleted[..]
                    && list.kind() == "expression_list"
                {
                    deleted = children(list);
                }
                let mut parts = Vec::new();
                for child in deleted.into_iter().filter(|child| child.kind() != "identifier") {
                    parts.push(self.target(child, None));
                }
                self.builder.node(Kind::Opaque, whole, parts)
            }
            _ => return None,
        })
    }
}
