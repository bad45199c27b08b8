//! Expressions and strings.

use super::Lower;
use crate::ir::{Declare, Kind, NodeId};
use crate::lang::grammar::{children, field, has_token, operands, operator, span};
use crate::lang::lowering::Lowering;
use crate::lang::{interpolation, unescape};
use crate::source::{Family, Span};
use tree_sitter::Node;

impl<'a> Lower<'a> {
    pub(super) fn expression(&mut self, node: Node) -> Option<NodeId> {
        let whole = span(node);
        Some(match node.kind() {
            "identifier" | "shorthand_property_identifier" | "import" | "meta_property" => {
                self.builder.name(whole, self.source(node))
            }
            "this" => self.builder.this(whole, self.this),
            "true" => self.builder.leaf(Kind::True, whole, ""),
            "false" => self.builder.leaf(Kind::False, whole, ""),
            "null" | "undefined" => self.builder.leaf(Kind::Null, whole, ""),
            "number" => self.builder.leaf(Kind::Number, whole, self.source(node)),
            "string" => self.builder.leaf(Kind::Text, whole, &self.string_value(node)),
            "template_string" => self.template(node, whole, false),
            "jsx_attribute" => match children(node).get(1) {
                // JSX strings have no escapes.
                Some(&value) if value.kind() == "string" => {
                    self.builder.leaf(Kind::Text, span(value), self.unquoted(value))
                }
                _ => return None,
            },
            "parenthesized_expression"
            | "as_expression"
            | "satisfies_expression"
            | "non_null_expression"
            | "instantiation_expression" => {
                self.lower(children(node).into_iter().find(|child| !child.is_error())?)
            }
            "type_assertion" => self.lower(*children(node).last()?),
            "member_expression" => {
                let (object, name) =
                    (field(node, "object")?, self.source(field(node, "property")?));
                let object = self.lower(object);
                self.builder.labelled(Kind::Member, whole, name, vec![object])
            }
            "nested_identifier" => {
                let (object, name) = (node.named_child(0)?, self.source(node.named_child(1)?));
                let object = self.lower(object);
                self.builder.labelled(Kind::Member, whole, name, vec![object])
            }
            "subscript_expression" => self.fields(Kind::Index, node, &["object", "index"]),
            "call_expression" => self.call(node, field(node, "function")?),
            "new_expression" => self.call(node, field(node, "constructor")?),
            "await_expression" => self.all(Kind::Await, node),
            // Effect awaits with `yield*`.
            "yield_expression" => {
                self.all(if has_token(node, "*") { Kind::Await } else { Kind::Yield }, node)
            }
            // The TypeScript grammar reads `using d = …` as an assignment.
            "assignment_expression" => self.assignment(node, has_token(node, "using"))?,
            "augmented_assignment_expression" => {
                let target = self.lower_field(node, "left");
                // Lowering a member twice would report a site inside it twice.
                let variable = field(node, "left").filter(|left| left.kind() == "identifier");
                let earlier = if let Some(name) = variable {
                    self.lower(name)
                } else {
                    self.builder.nothing(whole)
                };
                let added = self.lower_field(node, "right");
                let kind = if matches!(operator(node), "??=" | "||=") {
                    Kind::Fallback
                } else {
                    Kind::Concat
                };
                let value = self.builder.node(kind, whole, vec![earlier, added]);
                self.builder.assign(whole, target, value)
            }
            "binary_expression" => self.binary(node),
            "unary_expression" => {
                let operand = self.lower_field(node, "argument");
                if operator(node) == "delete" {
                    self.builder.written(operand);
                }
                let kind = if matches!(operator(node), "!" | "typeof") {
                    Kind::Test
                } else {
                    Kind::Opaque
                };
                self.builder.node(kind, whole, vec![operand])
            }
            "ternary_expression" => {
                self.fields(Kind::If, node, &["condition", "consequence", "alternative"])
            }
            "sequence_expression"
                if node.named_child(0).is_some_and(|first| has_token(first, "using")) =>
            {
                let parts = children(node)
                    .into_iter()
                    .filter_map(|part| self.assignment(part, true))
                    .collect();
                self.builder.node(Kind::Sequence, whole, parts)
            }
            "sequence_expression" => self.all(Kind::Sequence, node),
            "spread_element" => self.all(Kind::Spread, node),
            "array" => self.all(Kind::List, node),
            "object" | "enum_body" => {
                let mut fields = Vec::new();
                children(node).into_iter().for_each(|child| self.object_field(child, &mut fields));
                self.builder.node(Kind::Object, whole, fields)
            }
            "arrow_function" | "function_expression" | "generator_function" | "class" => {
                self.named(node, None)
            }
            _ => return None,
        })
    }

    fn assignment(&mut self, node: Node, using: bool) -> Option<NodeId> {
        let (left, right) = (field(node, "left")?, field(node, "right")?);
        let target = self.pattern(left, using.then(|| (self.builder.scope(), Declare::default())));
        let name =
            if left.kind() == "member_expression" { field(left, "property") } else { Some(left) };
        let value = self.named(right, name);
        self.export_assigned(target, value);
        Some(self.builder.node(
            if using { Kind::Using } else { Kind::Assign },
            span(node),
            vec![target, value],
        ))
    }

    fn binary(&mut self, node: Node) -> NodeId {
        let (kind, chained): (Kind, &[&str]) = match operator(node) {
            "+" => (Kind::Concat, &["+"]),
            "||" | "??" => (Kind::Fallback, &["||", "??"]),
            "&&" => return self.fields(Kind::If, node, &["left", "right"]),
            "==" | "===" | "!=" | "!==" | "<" | ">" | "<=" | ">=" => {
                return self.all(Kind::Test, node);
            }
            _ => return self.all(Kind::Opaque, node),
        };
        let parts =
            operands(node, chained).into_iter().map(|operand| self.lower(operand)).collect();
        self.builder.node(kind, span(node), parts)
    }

    fn call(&mut self, node: Node, mut callee: Node) -> NodeId {
        // With type arguments, the grammar puts an `await` or `!` inside the callee.
        let prefix = match callee.kind() {
            "await_expression" => Some(Kind::Await),
            "unary_expression" => Some(Kind::Test),
            _ => None,
        };
        if prefix.is_some() {
            callee = children(callee).pop().unwrap_or(callee);
        }
        let mut whole = if prefix.is_some() {
            Span::new(callee.start_byte(), node.end_byte())
        } else {
            span(node)
        };
        // The JavaScript grammar reads `await (a).b()` as a call of a function named `await`.
        let after_await = whole.of(self.text).strip_prefix("await").map(str::trim_start);
        if let Some(operand) = after_await.filter(|operand| operand.starts_with('(')) {
            whole.start = whole.end - operand.len();
            if let Some(operands) =
                field(node, "arguments").filter(|_| callee.kind() == "identifier")
            {
                return self.all(Kind::Sequence, operands);
            }
        }
        let arguments = match field(node, "arguments") {
            Some(template)
                if template.kind() == "template_string" && self.source(callee) == "String.raw" =>
            {
                return self.template(template, whole, true);
            }
            Some(template) if template.kind() == "template_string" => vec![template],
            arguments => arguments.map(children).unwrap_or_default(),
        };
        if let Some(joined) = self.put_together(whole, callee, &arguments) {
            return joined;
        }
        let mut parts = vec![self.lower(callee)];
        parts.extend(arguments.first().map(|&first| self.lower(first)));
        let (title, kind) = self.test_title(callee, &arguments).unzip();
        let outer = self.builder.begin_title(title, kind.unwrap_or_default());
        parts.extend(arguments.iter().skip(1).map(|&argument| self.lower(argument)));
        self.builder.end_title(outer);
        let call = self.builder.node(Kind::Call, whole, parts);
        self.builder.node_mut(call).constructs |= node.kind() == "new_expression";
        prefix.map_or(call, |kind| self.builder.node(kind, span(node), vec![call]))
    }

    /// `["", "tmp"].join("/")` and `"/".concat("tmp")`, as one string.
    fn put_together(&mut self, whole: Span, callee: Node, arguments: &[Node]) -> Option<NodeId> {
        let receiver = field(callee, "object")?;
        let (items, separator) =
            match (receiver.kind(), self.source(field(callee, "property")?), arguments) {
                ("array", "join", &[separator]) => (
                    children(receiver),
                    interpolation::path_separator(self.source(separator), self.source(receiver))?,
                ),
                ("string" | "template_string", "concat", _) => {
                    ([&[receiver], arguments].concat(), "")
                }
                _ => return None,
            };
        let items = items.into_iter().map(|item| self.lower(item)).collect();
        Some(interpolation::join(&mut self.builder, whole, items, separator))
    }

    fn object_field(&mut self, node: Node, out: &mut Vec<NodeId>) {
        let (key, value) = match (
            node.kind(),
            field(node, "key").or_else(|| field(node, "name")),
            field(node, "value"),
        ) {
            ("pair" | "enum_assignment", Some(key), Some(value)) => {
                (key, self.named(value, Some(key)))
            }
            ("method_definition", Some(key), _) => (key, self.function(node, Some(self.key(key)))),
            ("shorthand_property_identifier", ..) => (node, self.lower(node)),
            _ => return out.push(self.lower(node)),
        };
        out.extend(self.key_as_value(key));
        out.push(self.builder.labelled(Kind::Keyed, span(node), &self.key(key), vec![value]));
    }

    /// A quoted or computed key is an expression too.
    pub(super) fn key_as_value(&mut self, key: Node) -> Option<NodeId> {
        let value =
            matches!(key.kind(), "string" | "computed_property_name").then(|| self.lower(key))?;
        Some(self.builder.node(Kind::Opaque, span(key), vec![value]))
    }

    pub(super) fn key(&self, node: Node) -> String {
        match node.kind() {
            "string" => self.string_value(node),
            "computed_property_name"
                if node.named_child(0).is_some_and(|inner| inner.kind() == "string") =>
            {
                node.named_child(0).map(|inner| self.string_value(inner)).unwrap_or_default()
            }
            _ => self.source(node).split_whitespace().collect::<String>().replace('\'', "\""),
        }
    }

    fn unquoted(&self, string: Node) -> &'a str {
        let source = self.source(string);
        source.get(1..source.len().saturating_sub(1)).unwrap_or_default()
    }

    pub(super) fn string_value(&self, string: Node) -> String {
        unescape::decode(self.unquoted(string), Family::JavaScript)
    }

    /// The constant pieces of a template, each with the substitution that follows it.
    pub(super) fn template_pieces<'t>(&self, node: Node<'t>) -> Vec<(Span, Option<Node<'t>>)> {
        let mut start = node.start_byte() + 1;
        let mut pieces = Vec::new();
        for substitution in
            children(node).into_iter().filter(|child| child.kind() == "template_substitution")
        {
            pieces
                .push((Span::new(start, substitution.start_byte()), children(substitution).pop()));
            start = substitution.end_byte();
        }
        pieces.push((Span::new(start, node.end_byte().saturating_sub(1).max(start)), None));
        pieces
    }

    fn template(&mut self, node: Node, whole: Span, raw: bool) -> NodeId {
        let mut parts = Vec::new();
        for (piece, substitution) in self.template_pieces(node) {
            let source = piece.of(self.text);
            if !source.is_empty() {
                let text = if raw {
                    source.to_owned()
                } else {
                    unescape::decode(source, Family::JavaScript)
                };
                parts.push(self.builder.leaf(Kind::Text, piece, &text));
            }
            parts.extend(substitution.map(|value| self.lower(value)));
        }
        self.builder.concat(whole, parts)
    }
}
