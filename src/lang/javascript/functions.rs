//! Functions, classes and tests, and the titles that they give to a finding's identity.

use super::Lower;
use crate::ir::{Declare, Kind, NodeId, ScopeKind, TitleKind};
use crate::lang::grammar::{children, field, has_token, span, without_parentheses};
use crate::lang::lowering::Lowering;
use crate::lang::unescape;
use crate::source::{Family, Span};
use tree_sitter::Node;

/// Calls whose title is a scope. Part of the baseline format, so it never changes.
const TITLED_CALLS: [(&[&str], TitleKind); 2] = [
    (&["test", "it", "specify", "xtest", "xit", "fit"], TitleKind::Test),
    (&["describe", "suite", "context", "xdescribe", "fdescribe"], TitleKind::Suite),
];

impl Lower<'_> {
    /// A value that takes the name it is assigned to, if it is a function or a class without one.
    pub(super) fn named(&mut self, value: Node, name: Option<Node>) -> NodeId {
        let name = || {
            name.filter(|name| name.kind().ends_with("identifier") || name.kind() == "string")
                .map(|name| self.key(name))
        };
        let value = without_parentheses(value);
        match value.kind() {
            "arrow_function" | "function_expression" | "generator_function" => {
                let title = field(value, "name").map(|own| self.key(own)).or_else(name);
                self.function(value, title)
            }
            "class" => self.class(value, name(), None),
            _ => self.lower(value),
        }
    }

    pub(super) fn function(&mut self, node: Node, title: Option<String>) -> NodeId {
        if !self.builder.descend() {
            return self.builder.nothing(span(node));
        }
        let own_name = field(node, "name").map(|name| self.key(name));
        let title = title.or_else(|| own_name.clone());
        let outer_title = self.builder.begin_title(title, TitleKind::Function);
        let outer_scope = self.builder.open(ScopeKind::Function, span(node));
        let outer_this = self.this;
        if !matches!(node.kind(), "arrow_function" | "method_definition") {
            self.this = self.this_outside_classes;
        }
        let declaring =
            Some((self.builder.scope(), Declare { mutable: true, ..Declare::default() }));
        let parameters = match field(node, "parameters") {
            Some(list) => self.pattern(list, declaring),
            None => {
                let only =
                    field(node, "parameter").map(|parameter| self.pattern(parameter, declaring));
                self.builder.node(Kind::List, span(node), only.into_iter().collect())
            }
        };
        if let Some(name) = field(node, "name").filter(|_| node.kind() == "function_expression") {
            self.builder.binding(
                self.builder.scope(),
                self.source(name),
                self.source(name),
                Declare::default(),
            );
        }
        let body = match field(node, "body") {
            Some(block) if block.kind() == "statement_block" => self.statements(block, span(block)),
            _ => {
                let value = self.lower_field(node, "body");
                self.builder.node(Kind::Return, self.builder.tree()[value].span, vec![value])
            }
        };
        let mut parts = vec![self.builder.written(parameters), body];
        parts.extend(self.decorators(node));
        if own_name.as_deref() == Some("constructor") {
            parts.extend(self.parameter_properties(node));
        }
        let function = self.builder.labelled(
            Kind::Function,
            span(node),
            own_name.as_deref().unwrap_or(""),
            parts,
        );
        self.builder.node_mut(function).is_async = has_token(node, "async");
        self.this = outer_this;
        self.builder.enter(outer_scope);
        self.builder.end_title(outer_title);
        self.builder.ascend();
        function
    }

    /// `constructor(private root)` also assigns `this.root`.
    fn parameter_properties(&mut self, constructor: Node) -> Vec<NodeId> {
        let mut assignments = Vec::new();
        for parameter in field(constructor, "parameters").map(children).unwrap_or_default() {
            let is_property = has_token(parameter, "readonly")
                || children(parameter).iter().any(|part| part.kind() == "accessibility_modifier");
            if let Some(name) = field(parameter, "pattern").filter(|_| is_property) {
                // It stands after the parameter, whose value it reads.
                let (at, name) =
                    (Span::new(parameter.end_byte(), parameter.end_byte()), self.source(name));
                let this = self.builder.this(at, self.this);
                let target = self.builder.labelled(Kind::Member, at, name, vec![this]);
                let value = self.builder.name(at, name);
                assignments.push(self.builder.assign(at, target, value));
            }
        }
        assignments
    }

    /// The decorators of a node and of its parameters.
    fn decorators(&mut self, node: Node) -> Vec<NodeId> {
        let parameters = field(node, "parameters").map(children).unwrap_or_default();
        let decorated =
            parameters.into_iter().chain([node]).filter(|&node| self.source(node).starts_with('@'));
        let decorators: Vec<_> =
            decorated.flat_map(children).filter(|child| child.kind() == "decorator").collect();
        decorators.into_iter().map(|decorator| self.lower(decorator)).collect()
    }

    pub(super) fn class(
        &mut self,
        node: Node,
        name: Option<String>,
        declared: Option<NodeId>,
    ) -> NodeId {
        if !self.builder.descend() {
            return self.builder.nothing(span(node));
        }
        let name = field(node, "name").map(|own| self.key(own)).or(name);
        let fields = self.builder.new_scope(ScopeKind::Class, span(node));
        let mut members = self.decorators(node);
        for heritage in children(node)
            .into_iter()
            .filter(|child| child.kind() == "class_heritage")
            .flat_map(children)
        {
            if !Self::is_inert(heritage) {
                let base = self.lower(field(heritage, "value").unwrap_or(heritage));
                self.builder.add_base(fields, base);
                members.push(base);
            }
        }
        if let Some(declared) = declared {
            self.builder.names_class(declared, fields);
        }
        let outer_this = std::mem::replace(&mut self.this, fields);
        for member in field(node, "body").map(children).unwrap_or_default() {
            if !Self::is_inert(member) {
                self.member(member, name.as_deref(), &mut members);
            }
        }
        self.this = outer_this;
        self.builder.ascend();
        self.builder.labelled(Kind::Class, span(node), name.as_deref().unwrap_or(""), members)
    }

    fn member(&mut self, node: Node, class: Option<&str>, out: &mut Vec<NodeId>) {
        let Some(key) = field(node, "name").or_else(|| field(node, "property")) else {
            return out.push(self.lower(node));
        };
        let name = self.key(key);
        let title = Some(class.map_or_else(|| name.clone(), |class| format!("{class}.{name}")));
        let value = match field(node, "value").map(without_parentheses) {
            _ if node.kind() == "method_definition" => Some(self.function(node, title)),
            Some(value) if matches!(value.kind(), "arrow_function" | "function_expression") => {
                Some(self.function(value, title))
            }
            value => value.map(|value| self.lower(value)),
        };
        out.extend(self.key_as_value(key));
        if node.kind() != "method_definition" {
            out.extend(self.decorators(node));
        }
        let private = name.starts_with('#') || self.source(node).starts_with("private ");
        let how = Declare { exported: !private, ..Declare::default() };
        if let Some(value) = value {
            let target = self.builder.declare(self.this, span(key), &name, how);
            out.push(self.builder.assign(span(node), target, value));
        }
    }

    /// The title of `it("…", callback)` and its kin, in a form that no formatter changes: they drop
    /// parentheses too.
    pub(super) fn test_title(
        &self,
        callee: Node,
        arguments: &[Node],
    ) -> Option<(String, TitleKind)> {
        let (&title, rest) = arguments.split_first()?;
        let title = without_parentheses(title);
        let is_callback = |kind: &str| match title.kind() {
            "string" | "template_string" => kind.contains("function") || kind == "call_expression",
            "binary_expression" | "identifier" | "member_expression" => kind.contains("function"),
            _ => false,
        };
        rest.iter().find(|&&argument| is_callback(without_parentheses(argument).kind()))?;
        let mut links = std::iter::successors(Some(callee), |&link| {
            field(link, "object").or_else(|| field(link, "function"))
        });
        let &(_, kind) = links.find_map(|link| {
            let name = self.source(field(link, "property").unwrap_or(link));
            TITLED_CALLS.iter().find(|(names, _)| names.contains(&name))
        })?;
        let text = self.title_text(title);
        Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
            .filter(|title| !title.is_empty())
            .map(|title| (title, kind))
    }

    /// A sum reads as the template that it could have been.
    fn title_text(&self, title: Node) -> String {
        let hole = |value: Node| format!("${{{}}}", self.key(value));
        let (mut text, mut pending) = (String::new(), vec![title]);
        while let Some(part) = pending.pop().map(without_parentheses) {
            match part.kind() {
                "string" => text += &self.string_value(part),
                "template_string" => {
                    self.template_pieces(part).into_iter().for_each(|(piece, substitution)| {
                        text += &unescape::decode(piece.of(self.text), Family::JavaScript);
                        text.extend(substitution.map(hole));
                    })
                }
                "binary_expression" if has_token(part, "+") => pending
                    .extend(["right", "left"].into_iter().filter_map(|side| field(part, side))),
                _ if part == title => text += &self.key(part),
                _ => text += &hole(part),
            }
        }
        text
    }
}
