//! `export`, and CommonJS's assignments to `exports`.

use super::Lower;
use crate::ir::exports::{DEFAULT, Export, WILDCARD};
use crate::ir::{Kind, NodeId};
use crate::lang::grammar::{children, field, has_token, span};
use crate::lang::lowering::Lowering;
use tree_sitter::Node;

impl Lower<'_> {
    pub(super) fn export(&mut self, node: Node, out: &mut Vec<NodeId>) {
        let source = field(node, "source");
        let specifier = source.map(|source| self.string_value(source));
        let import = |name: Option<String>| {
            Some(Export::Import {
                specifier: specifier.as_deref()?.into(),
                name: name.map(Into::into),
            })
        };
        if let Some(all) = import(None).filter(|_| has_token(node, "*")) {
            self.builder.export(WILDCARD, all);
        }
        for child in children(node).into_iter().filter(|&child| Some(child) != source) {
            if Some(child) == field(node, "declaration") {
                let first = out.len();
                self.statement(child, true, out);
                let tree = self.builder.tree();
                let targets =
                    out[first..].iter().filter_map(|&declaration| tree.first(declaration));
                let names = targets.flat_map(|target| tree.descend(target)).map(|id| &tree[id]);
                let names = names.filter(|name| name.kind == Kind::Name && name.written);
                let declared: Vec<_> =
                    names.filter_map(|name| Some((name.text.clone(), name.binding?))).collect();
                for (name, binding) in declared {
                    match has_token(node, "default") {
                        true => self.export_whole(Export::Variable(binding)),
                        false => self.builder.export(&name, Export::Variable(binding)),
                    }
                }
            } else if child.kind() == "export_clause" {
                for item in children(child) {
                    let Some(name) = field(item, "name") else { continue };
                    let local = source.is_none().then(|| self.lower(name));
                    let public = self.key(field(item, "alias").unwrap_or(name));
                    match local.map(Export::Value).or_else(|| import(Some(self.key(name)))) {
                        Some(export) if public == DEFAULT => self.export_whole(export),
                        export => {
                            export.into_iter().for_each(|it| self.builder.export(&public, it))
                        }
                    }
                    out.push(self.builder.labelled(
                        Kind::Export,
                        span(item),
                        &public,
                        Vec::from_iter(local),
                    ));
                }
            } else {
                let value = self.lower(child);
                match (import(None), children(child).first()) {
                    (Some(module), Some(&name)) if child.kind() == "namespace_export" => {
                        self.builder.export(&self.key(name), module)
                    }
                    (None, _) if child.kind() != "decorator" => self.export_value(value),
                    _ => {}
                }
                out.push(self.builder.node(Kind::Export, span(child), vec![value]));
            }
        }
    }

    /// A default import lowers to the module itself, so the default's members are the module's too.
    fn export_whole(&mut self, export: Export) {
        self.builder.export(DEFAULT, export.clone());
        self.builder.export(WILDCARD, export);
    }

    /// The value of `export default` or `module.exports =`. An object's fields are listed by name.
    fn export_value(&mut self, value: NodeId) {
        let tree = self.builder.tree();
        if tree[value].kind != Kind::Object {
            return self.export_whole(Export::Value(value));
        }
        let fields = tree[value].children.iter().filter_map(|&field| match tree[field].kind {
            Kind::Keyed => Some((tree[field].text.clone(), tree.first(field)?)),
            Kind::Spread => Some((WILDCARD.into(), tree.first(field)?)),
            _ => None,
        });
        for (name, value) in fields.chain([(DEFAULT.into(), value)]).collect::<Vec<_>>() {
            self.builder.export(&name, Export::Value(value));
        }
    }

    /// Lists the value if the target is `module.exports` or one of its members.
    pub(super) fn export_assigned(&mut self, target: NodeId, value: NodeId) {
        let tree = self.builder.tree();
        let is = |id: NodeId, kind, text: &str| tree[id].kind == kind && *tree[id].text == *text;
        let is_module_exports = |id| {
            is(id, Kind::Member, "exports")
                && tree.first(id).is_some_and(|id| is(id, Kind::Name, "module"))
        };
        let is_exports = |id| is(id, Kind::Name, "exports") || is_module_exports(id);
        if is_module_exports(target) {
            self.export_value(value);
        } else if tree[target].kind == Kind::Member && tree.first(target).is_some_and(is_exports) {
            self.builder.export(&tree[target].text.clone(), Export::Value(value));
        }
    }
}
