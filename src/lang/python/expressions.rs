//! Expressions and strings.

use super::Lower;
use crate::ir::{Builder, Kind, NodeId, ScopeId, ScopeKind};
use crate::lang::grammar::{children, field, operands, operator, span, without_parentheses};
use crate::lang::lowering::Lowering;
use crate::lang::{interpolation, unescape};
use crate::source::{Family, Span};
use tree_sitter::Node;

/// A piece of a string: constant text, or an expression between braces.
enum Part<'t> {
    Text(Span, String),
    Field(Node<'t>),
}

impl Lower<'_> {
    pub(super) fn expression(&mut self, node: Node) -> Option<NodeId> {
        let whole = span(node);
        Some(match node.kind() {
            "identifier" => match self.context.this {
                Some((name, class)) if name == self.source(node) => self.builder.this(whole, class),
                _ => self.builder.name(whole, self.source(node)),
            },
            "true" => self.builder.leaf(Kind::True, whole, ""),
            "false" => self.builder.leaf(Kind::False, whole, ""),
            "none" => self.builder.leaf(Kind::Null, whole, ""),
            "integer" => self.builder.leaf(Kind::Number, whole, self.source(node)),
            "string" | "concatenated_string" => self.string(node),
            "parenthesized_expression" => {
                self.lower(Some(children(node)).filter(|inner| inner.len() == 1)?[0])
            }
            "attribute" => {
                let name = self.source(field(node, "attribute")?);
                let object = self.lower_field(node, "object");
                if name == "__class__" {
                    object
                } else {
                    self.builder.labelled(Kind::Member, whole, name, vec![object])
                }
            }
            "subscript" | "generic_type" => {
                match (node.named_child(0)?, field(node, "subscript")) {
                    (value, _) if self.source(value).rsplit('.').next() == Some("Literal") => {
                        self.builder.nothing(whole)
                    }
                    (_, Some(key)) if key.kind() == "slice" => self.all(Kind::Opaque, node),
                    _ => self.all(Kind::Index, node),
                }
            }
            "call" => self.call(node, field(node, "function")?),
            "keyword_argument" => {
                let name = self.source(field(node, "name")?);
                let value = self.lower_field(node, "value");
                self.builder.labelled(Kind::Keyed, whole, name, vec![value])
            }
            "list_splat" | "dictionary_splat" => self.all(Kind::Spread, node),
            "list" | "tuple" | "set" | "expression_list" => self.all(Kind::List, node),
            "dictionary" => self.dictionary(node),
            "list_comprehension"
            | "set_comprehension"
            | "generator_expression"
            | "dictionary_comprehension" => {
                let outer = self.builder.open(ScopeKind::Block, whole);
                let parts = children(node);
                let lowered = parts
                    .split_first()
                    .map(|(&body, clauses)| self.comprehension(whole, outer, body, clauses));
                self.builder.enter(outer);
                lowered?
            }
            "await" => self.all(Kind::Await, node),
            "yield" => self.all(Kind::Yield, node),
            "lambda" => self.function(node, Vec::new(), false),
            "assignment" | "named_expression" | "augmented_assignment" => self.assignment(node)?,
            "as_pattern" => {
                let (value, alias) = (node.named_child(0)?, field(node, "alias")?);
                let (value, target) = (self.lower(value), self.target(alias, None));
                self.builder.assign(whole, target, value)
            }
            "binary_operator" => self.binary(node)?,
            "boolean_operator" if operator(node) == "or" => self.chain(Kind::Fallback, node, "or"),
            "boolean_operator" => self.all(Kind::If, node),
            "not_operator" | "comparison_operator" => self.all(Kind::Test, node),
            "conditional_expression" => {
                let &[then, condition, otherwise] = &children(node)[..] else { return None };
                let parts = [condition, then, otherwise].map(|part| self.lower(part));
                self.builder.node(Kind::If, whole, parts.into())
            }
            _ => return None,
        })
    }

    fn chain(&mut self, kind: Kind, node: Node, operator: &str) -> NodeId {
        let parts =
            operands(node, &[operator]).into_iter().map(|operand| self.lower(operand)).collect();
        self.builder.node(kind, span(node), parts)
    }

    fn assignment(&mut self, node: Node) -> Option<NodeId> {
        let whole = span(node);
        let left = field(node, "left").or_else(|| field(node, "name"))?;
        let annotation = self.annotation(node);
        let Some(right) = field(node, "right").or_else(|| field(node, "value")) else {
            return Some(annotation.unwrap_or_else(|| self.builder.nothing(whole)));
        };
        let target = self.target(left, None);
        let mut value = self.lower(right);
        if node.kind() == "augmented_assignment" {
            let earlier = if left.kind() == "identifier" {
                self.lower(left)
            } else {
                self.builder.nothing(whole)
            };
            let kind = if operator(node) == "/=" { Kind::PathJoin } else { Kind::Concat };
            value = self.builder.node(kind, whole, vec![earlier, value]);
        }
        if let Some(annotation) = annotation {
            value = self.builder.node(Kind::Sequence, whole, vec![annotation, value]);
        }
        Some(self.builder.assign(whole, target, value))
    }

    fn binary(&mut self, node: Node) -> Option<NodeId> {
        match operator(node) {
            "+" => Some(self.chain(Kind::Concat, node, "+")),
            "/" => Some(self.all(Kind::PathJoin, node)),
            "%" => {
                let (left, right) = (field(node, "left")?, field(node, "right")?);
                let pieces = interpolation::percent_pieces(&self.constant(left)?);
                let values = if right.kind() == "tuple" { children(right) } else { vec![right] };
                let values = values.into_iter().map(|value| (None, self.lower(value))).collect();
                Some(self.formatted(left, pieces, values))
            }
            _ => None,
        }
    }

    fn formatted(
        &mut self,
        template: Node,
        pieces: Vec<interpolation::Piece>,
        values: Vec<(Option<String>, NodeId)>,
    ) -> NodeId {
        let at = span(without_parentheses(template));
        interpolation::fill(&mut self.builder, at, pieces, values, |builder: &mut Builder, _| {
            builder.nothing(at)
        })
    }

    fn call(&mut self, node: Node, callee: Node) -> NodeId {
        let arguments = match field(node, "arguments") {
            Some(list) if list.kind() == "argument_list" => children(list),
            other => other.into_iter().collect(),
        };
        let method = field(callee, "attribute").map(|name| self.source(name));
        let receiver = |of: &str| field(callee, "object").filter(|_| method == Some(of));
        let template =
            receiver("format").and_then(|template| Some((template, self.constant(template)?)));
        let joined = receiver("join").and_then(|separator| match arguments[..] {
            [list] if matches!(list.kind(), "list" | "tuple") => Some((
                list,
                interpolation::path_separator(self.source(separator), self.source(list))?,
            )),
            _ => None,
        });
        match (template, joined) {
            (Some((template, text)), _) => {
                let values = (arguments.into_iter())
                    .map(|argument| match (argument.kind(), field(argument, "name")) {
                        ("keyword_argument", Some(name)) => (
                            Some(self.source(name).to_owned()),
                            self.lower_field(argument, "value"),
                        ),
                        _ => (None, self.lower(argument)),
                    })
                    .collect();
                self.formatted(template, interpolation::brace_pieces(&text), values)
            }
            (_, Some((list, separator))) => {
                let items = children(list).into_iter().map(|item| self.lower(item)).collect();
                interpolation::join(&mut self.builder, span(node), items, separator)
            }
            _ if matches!(
                self.source(callee),
                "dict" | "SimpleNamespace" | "types.SimpleNamespace"
            ) && arguments.iter().all(|field| field.kind() == "keyword_argument") =>
            {
                let fields = arguments.into_iter().map(|field| self.lower(field)).collect();
                self.builder.node(Kind::Object, span(node), fields)
            }
            _ => {
                let parts =
                    [callee].into_iter().chain(arguments).map(|part| self.lower(part)).collect();
                self.builder.node(Kind::Call, span(node), parts)
            }
        }
    }

    fn dictionary(&mut self, node: Node) -> NodeId {
        let mut fields = Vec::new();
        for pair in children(node) {
            let Some(key) = field(pair, "key") else {
                fields.push(self.lower(pair));
                continue;
            };
            let (lowered_key, value) = (self.lower(key), self.lower_field(pair, "value"));
            fields.push(self.builder.node(Kind::Opaque, span(key), vec![lowered_key]));
            let name = self.constant(key).unwrap_or_default();
            fields.push(self.builder.labelled(Kind::Keyed, span(pair), &name, vec![value]));
        }
        self.builder.node(Kind::Object, span(node), fields)
    }

    fn comprehension(
        &mut self,
        whole: Span,
        outer: ScopeId,
        body: Node,
        clauses: &[Node],
    ) -> NodeId {
        let mut lowered = self.lower(body);
        for &clause in clauses.iter().rev().take(crate::limits::DEPTH) {
            lowered = match field(clause, "left") {
                Some(left) => {
                    let inner = self.builder.scope();
                    let target = self.target(left, Some(inner));
                    // The first collection is evaluated outside the comprehension.
                    self.builder.enter(if clause == clauses[0] { outer } else { inner });
                    let collection = self.lower_field(clause, "right");
                    self.builder.enter(inner);
                    self.builder.node(Kind::Each, whole, vec![target, collection, lowered])
                }
                None => {
                    let condition = self.all(Kind::Test, clause);
                    self.builder.node(Kind::If, whole, vec![condition, lowered])
                }
            };
        }
        lowered
    }

    /// The value of a string without fields.
    fn constant(&self, node: Node) -> Option<String> {
        let node = Some(without_parentheses(node))
            .filter(|node| matches!(node.kind(), "string" | "concatenated_string"))?;
        let text = |part| if let Part::Text(_, text) = part { Some(text) } else { None };
        self.parts(node).into_iter().map(text).collect()
    }

    fn parts<'t>(&self, node: Node<'t>) -> Vec<Part<'t>> {
        let strings = if node.kind() == "string" { vec![node] } else { children(node) };
        let mut parts = Vec::new();
        for string in strings {
            let prefix =
                string.child(0).map_or("", |start| self.source(start)).to_ascii_lowercase();
            for piece in children(string) {
                match piece.kind() {
                    "interpolation" => parts.push(Part::Field(piece)),
                    "string_content" => {
                        let mut text = self.source(piece).to_owned();
                        if prefix.contains(['f', 't']) {
                            text = text.replace("{{", "{").replace("}}", "}");
                        }
                        if !prefix.contains('r') {
                            text = unescape::decode(&text, Family::Python);
                        }
                        parts.push(Part::Text(span(piece), text));
                    }
                    _ => {}
                }
            }
        }
        parts
    }

    fn string(&mut self, node: Node) -> NodeId {
        if let Some(text) = self.constant(node) {
            return self.builder.leaf(Kind::Text, span(node), &text);
        }
        let lowered = (self.parts(node).into_iter())
            .map(|part| match part {
                Part::Text(at, text) => self.builder.leaf(Kind::Text, at, &text),
                Part::Field(braces) => {
                    let value = self.lower_field(braces, "expression");
                    match field(braces, "format_specifier")
                        .filter(|specifier| specifier.named_child_count() > 0)
                    {
                        Some(specifier) => {
                            let parts = vec![self.lower(specifier), value];
                            self.builder.node(Kind::Sequence, span(braces), parts)
                        }
                        None => value,
                    }
                }
            })
            .collect();
        self.builder.concat(span(node), lowered)
    }
}
