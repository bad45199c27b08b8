//! Statements, declarations, imports and patterns.

use super::Lower;
use crate::ir::{Declare, Kind, NodeId, ScopeId, ScopeKind};
use crate::lang::grammar::{children, field, has_token, span};
use crate::lang::lowering::Lowering;
use crate::source::Span;
use tree_sitter::Node;

/// Where the names in a pattern are declared; `None` assigns to names that exist.
pub type Declaring = Option<(ScopeId, Declare)>;

/// The items of a list, with `None` for each hole, as in `[, second]`.
fn slots(list: Node) -> Vec<Option<Node>> {
    let mut slots = Vec::new();
    let mut filled = false;
    for child in
        list.children(&mut list.walk()).filter(|child| child.is_error() || !child.is_extra())
    {
        if child.is_named() || (child.kind() == "," && !filled) {
            slots.push(Some(child).filter(Node::is_named));
        }
        filled = child.is_named();
    }
    slots
}

impl Lower<'_> {
    pub(super) fn statements(&mut self, node: Node, extent: Span) -> NodeId {
        let mut lowered = Vec::new();
        for child in children(node) {
            self.statement(child, false, &mut lowered);
        }
        self.builder.node(Kind::Block, extent, lowered)
    }

    /// Assignments go straight into their block, which is how the analysis sees that they always
    /// run.
    pub(super) fn statement(&mut self, node: Node, exported: bool, out: &mut Vec<NodeId>) {
        let how = Declare { exported, ..Declare::default() };
        match node.kind() {
            "expression_statement" => {
                out.extend(children(node).into_iter().map(|child| self.lower(child)))
            }
            "lexical_declaration" | "variable_declaration" | "using_declaration" => {
                self.variables(node, exported, out)
            }
            "function_declaration"
            | "generator_function_declaration"
            | "class_declaration"
            | "abstract_class_declaration"
            | "enum_declaration" => {
                let Some(name) = field(node, "name") else {
                    return out.push(self.all(Kind::Opaque, node));
                };
                let how = Declare { mutable: true, ..how };
                let target =
                    self.builder.declare(self.builder.scope(), span(name), self.source(name), how);
                let value = match node.kind() {
                    "enum_declaration" => self.lower_field(node, "body"),
                    kind if kind.contains("class") => self.class(node, None, Some(target)),
                    _ => self.function(node, None),
                };
                out.push(self.builder.assign(span(node), target, value));
            }
            "import_statement" if !has_token(node, "type") => self.import(node, out),
            "import_statement" => {}
            "import_alias" => {
                if let [name, value] = children(node)[..] {
                    let (target, value) =
                        (self.pattern(name, self.declaring("const", exported)), self.lower(value));
                    out.push(self.builder.assign(span(node), target, value));
                }
            }
            "export_statement" => self.export(node, out),
            _ if Self::is_inert(node) => {}
            _ => out.push(self.lower(node)),
        }
    }

    fn declaring(&self, keyword: &str, exported: bool) -> Declaring {
        let hoisted = keyword == "var";
        let scope = if hoisted {
            self.builder.nearest(&[ScopeKind::Function])
        } else {
            self.builder.scope()
        };
        Some((
            scope,
            Declare { exported, mutable: hoisted || keyword == "let", ..Declare::default() },
        ))
    }

    fn variables(&mut self, node: Node, exported: bool, out: &mut Vec<NodeId>) {
        let declaring =
            self.declaring(node.child(0).map_or("", |keyword| keyword.kind()), exported);
        let kind = if node.kind() == "using_declaration" { Kind::Using } else { Kind::Assign };
        for declarator in children(node) {
            let Some(name) = field(declarator, "name") else {
                out.push(self.lower(declarator));
                continue;
            };
            let target = self.pattern(name, declaring);
            let value = match field(declarator, "value") {
                Some(value) => self.named(value, Some(name)),
                // `var x;` assigns nothing, wherever it stands.
                None if node.kind() == "variable_declaration" => {
                    self.builder.node_mut(target).binding = None;
                    continue;
                }
                None => self.builder.leaf(Kind::Null, span(name), ""),
            };
            out.push(self.builder.node(kind, span(declarator), vec![target, value]));
        }
    }

    fn import(&mut self, node: Node, out: &mut Vec<NodeId>) {
        let clauses = children(node);
        let Some(source) = field(node, "source")
            .or_else(|| clauses.iter().find_map(|&clause| field(clause, "source")))
        else {
            return;
        };
        let specifier = self.string_value(source);
        let mut imported = Vec::new();
        for part in clauses
            .into_iter()
            .filter(|clause| clause.kind().ends_with("_clause"))
            .flat_map(children)
        {
            match part.kind() {
                "identifier" => imported.push((part, None)),
                "namespace_import" => {
                    imported.extend(children(part).first().map(|&name| (name, None)))
                }
                "named_imports" => {
                    let specifiers = children(part)
                        .into_iter()
                        .filter(|&specifier| !has_token(specifier, "type"));
                    imported.extend(specifiers.filter_map(|specifier| {
                        let name = field(specifier, "name")?;
                        Some((field(specifier, "alias").unwrap_or(name), Some(name)))
                    }));
                }
                _ => {}
            }
        }
        for (local, member) in imported {
            let target = self.builder.declare(
                self.builder.scope(),
                span(local),
                self.source(local),
                Declare::default(),
            );
            let mut value = self.builder.leaf(Kind::Module, span(source), &specifier);
            if let Some(member) = member {
                value = self.builder.labelled(
                    Kind::Member,
                    span(member),
                    &self.key(member),
                    vec![value],
                );
            }
            out.push(self.builder.assign(span(node), target, value));
        }
    }

    pub(super) fn pattern(&mut self, node: Node, declaring: Declaring) -> NodeId {
        if !self.builder.descend() {
            return self.builder.nothing(span(node));
        }
        let part = |lower: &mut Self, name: &str| match field(node, name) {
            Some(child) => lower.pattern(child, declaring),
            None => lower.builder.nothing(span(node)),
        };
        let lowered = match (node.kind(), declaring) {
            ("identifier" | "shorthand_property_identifier_pattern", Some((scope, how))) => {
                self.builder.declare(scope, span(node), self.source(node), how)
            }
            ("shorthand_property_identifier_pattern", None) => {
                self.builder.name(span(node), self.source(node))
            }
            ("object_pattern", _) => {
                let fields = children(node)
                    .into_iter()
                    .map(|child| self.pattern_field(child, declaring))
                    .collect();
                self.builder.node(Kind::Object, span(node), fields)
            }
            ("array_pattern" | "formal_parameters" | "rest_pattern", _) => {
                let kind = if node.kind() == "rest_pattern" { Kind::Spread } else { Kind::List };
                let mut items = Vec::new();
                for slot in slots(node) {
                    items.push(match slot {
                        Some(child) => self.pattern(child, declaring),
                        None => {
                            self.builder.nothing(Span::new(node.start_byte(), node.start_byte()))
                        }
                    });
                }
                self.builder.node(kind, span(node), items)
            }
            ("assignment_pattern" | "object_assignment_pattern", _) => {
                let (target, default) = (part(self, "left"), self.lower_field(node, "right"));
                self.builder.assign(span(node), target, default)
            }
            ("required_parameter" | "optional_parameter", _) => {
                let target = part(self, "pattern");
                let default = field(node, "value").map(|value| self.lower(value));
                default.map_or(target, |default| self.builder.assign(span(node), target, default))
            }
            _ => self.lower(node),
        };
        self.builder.ascend();
        self.builder.written(lowered)
    }

    fn pattern_field(&mut self, node: Node, declaring: Declaring) -> NodeId {
        let (key, target) = match node.kind() {
            "pair_pattern" => (field(node, "key"), field(node, "value")),
            "object_assignment_pattern" => (field(node, "left"), Some(node)),
            "shorthand_property_identifier_pattern" => (Some(node), Some(node)),
            _ => (None, None),
        };
        let (Some(key), Some(target)) = (key, target) else { return self.pattern(node, declaring) };
        let target = self.pattern(target, declaring);
        let keyed = self.builder.labelled(Kind::Keyed, span(node), &self.key(key), vec![target]);
        self.builder.written(keyed)
    }

    /// Blocks and control flow.
    pub(super) fn control(&mut self, node: Node) -> Option<NodeId> {
        let scoped = |lower: &mut Self, body: &dyn Fn(&mut Self) -> NodeId| {
            let outer = lower.builder.open(ScopeKind::Block, span(node));
            let lowered = body(lower);
            lower.builder.enter(outer);
            lowered
        };
        Some(match node.kind() {
            "statement_block" | "for_statement" => {
                scoped(self, &|lower| lower.statements(node, span(node)))
            }
            "switch_case" | "switch_default" => self.statements(node, span(node)),
            "expression_statement"
            | "lexical_declaration"
            | "variable_declaration"
            | "using_declaration"
            | "function_declaration"
            | "class_declaration"
            | "import_statement"
            | "export_statement" => {
                let mut lowered = Vec::new();
                self.statement(node, false, &mut lowered);
                self.builder.node(Kind::Block, span(node), lowered)
            }
            "if_statement" | "while_statement" => self.all(Kind::If, node),
            "switch_statement" => scoped(self, &|lower| {
                let cases = field(node, "body").map(children).unwrap_or_default();
                let parts = field(node, "value")
                    .into_iter()
                    .chain(cases)
                    .map(|part| lower.lower(part))
                    .collect();
                lower.builder.node(Kind::If, span(node), parts)
            }),
            "for_in_statement" => scoped(self, &|lower| {
                let declaring =
                    field(node, "kind").and_then(|keyword| lower.declaring(keyword.kind(), false));
                let target = field(node, "left").map(|left| lower.pattern(left, declaring));
                let target = target.unwrap_or_else(|| lower.builder.nothing(span(node)));
                let parts =
                    vec![target, lower.lower_field(node, "right"), lower.lower_field(node, "body")];
                lower.builder.node(
                    if has_token(node, "of") { Kind::Each } else { Kind::Opaque },
                    span(node),
                    parts,
                )
            }),
            "catch_clause" => scoped(self, &|lower| {
                let declaring = lower.declaring("let", false);
                let error =
                    field(node, "parameter").map(|parameter| lower.pattern(parameter, declaring));
                let parts = error.into_iter().chain([lower.lower_field(node, "body")]).collect();
                lower.builder.node(Kind::Catch, span(node), parts)
            }),
            "finally_clause" => self.all(Kind::Finally, node),
            "continue_statement" => self.builder.leaf(Kind::Continue, span(node), ""),
            "return_statement" => self.all(Kind::Return, node),
            _ => return None,
        })
    }
}
