//! From an expression to its qualified names, and their roles in the catalogue.

use super::{Model, Origin, Project, Sought, Source, Step, guesses};
use crate::catalog::{Role, WORDS, has, last_part};
use crate::ir::{Call, Kind, Node};
use std::rc::Rc;

/// Stands for a receiver about which nothing is known.
const ANYTHING: &str = "?";

#[derive(Clone)]
pub struct Resolved<'t> {
    names: Rc<[String]>,
    roles: Rc<[&'t Role]>,
}

/// A module path and a name in any language's spelling, as dotted parts without file extensions.
fn dotted(name: &str) -> Vec<&str> {
    let is_noise = |part: &str| part.is_empty() || WORDS.module_noise.has(part);
    name.split(['.', '/', ':', '#']).filter(|part| !is_noise(part)).collect()
}

impl<'t> Model<'t> {
    fn resolve(&self, node: Node<'t>) -> Resolved<'t> {
        let origins = self.origins(node);
        if let Some(known) = self.resolved.borrow().get(&node) {
            return known.clone();
        }
        let names: Rc<[_]> =
            origins.iter().flat_map(|origin| self.names_of(node, origin)).collect();
        let roles = names.iter().flat_map(|name| self.catalog.roles(name)).collect();
        let resolved = Resolved { names, roles };
        // In the middle of a cycle there are no origins yet, and that answer must not last.
        if !origins.is_empty() {
            self.resolved.borrow_mut().insert(node, resolved.clone());
        }
        resolved
    }

    /// An origin's name or, where one of the project's modules passes an API on, that API's.
    fn names_of(&self, node: Node<'t>, origin: &Origin<'t>) -> Vec<String> {
        // A bundler writes its helpers into the file.
        if node.is(Kind::Name)
            && self.catalog.data.generated.has(node.text())
            && origin.node().is_some()
        {
            return vec![format!("{ANYTHING}.{}", node.text())];
        }
        let Some(name) = self.name_of(origin) else { return Vec::new() };
        let is_sure = |project: &dyn Project| {
            self.catalog.suggests_api(&name) || name.split('.').any(|part| project.is_alias(part))
        };
        let may_be_api = |project: &dyn Project| {
            !self.catalog.knows(&name)
                && !name.starts_with(ANYTHING)
                && (is_sure(project) || guesses::names_cleanup(last_part(&name)))
                && self.own_mint_named(&name).is_none()
        };
        let mut known = Vec::new();
        if self.project.is_some_and(may_be_api) && !self.in_glob.get() {
            let (defined, _) = self.bounded(|| self.follow(vec![origin.clone()], Sought::Anything));
            known.extend(
                defined
                    .iter()
                    .filter_map(|it| self.name_of(it))
                    .filter(|it| self.catalog.knows(it)),
            );
            // If it was followed only because its name suggests cleanup, keep only removers.
            known.retain(|it| {
                self.project.is_some_and(is_sure)
                    || self.catalog.roles(it).any(|role| matches!(role, Role::Remover(_)))
            });
        }
        if known.is_empty() { vec![name] } else { known }
    }

    pub fn names(&self, node: Node<'t>) -> Rc<[String]> {
        self.resolve(node).names
    }

    /// The roles of the APIs that an expression can be.
    pub fn roles_of(&self, node: Node<'t>) -> Rc<[&'t Role]> {
        self.resolve(node).roles
    }

    /// The roles of what a call calls. Any other node has none.
    pub fn roles(&self, call: impl Into<Node<'t>>) -> Rc<[&'t Role]> {
        call.into().as_call().map(|call| self.roles_of(self.callee(call))).unwrap_or_default()
    }

    pub fn name_of(&self, origin: &Origin<'t>) -> Option<String> {
        let head = match origin.source {
            Source::Module(specifier) => Some(self.catalog.module(specifier.text)),
            Source::Node(name) if name.is(Kind::Name) && name.variable().is_none() => {
                Some(self.global(name))
            }
            _ => None,
        };
        let qualified = origin.path.iter().fold(head, |name, step| match step {
            Step::Key(key) => Some(self.catalog.canonical(format!("{}.{key}", name?))),
            _ => None,
        });
        qualified.or_else(|| match origin.path.last()? {
            Step::Key(key) => Some(format!("{ANYTHING}.{key}")),
            _ => None,
        })
    }

    /// A name that the file does not declare: from a glob import, or else a global.
    fn global(&self, node: Node<'t>) -> String {
        let name = node.text();
        // A glob's own path is not looked up in globs, which could go round in a circle.
        let in_glob = self.in_glob.replace(true);
        let modules: Vec<_> =
            node.globs().filter(|_| !in_glob).map(|glob| self.names(glob)).collect();
        self.in_glob.set(in_glob);
        let modules = modules.iter().flat_map(|names| names.iter());
        let known = modules
            .map(|module| format!("{module}.{name}"))
            .find(|name| self.catalog.knows(name) || self.own_mint_named(name).is_some());
        let known = known.or_else(|| self.catalog.data.unbound.get(name).cloned());
        self.catalog.canonical(known.unwrap_or_else(|| name.to_owned()))
    }

    /// For `f.call(…)` and `f.apply(…)`, whether the arguments come as a list.
    pub(super) fn invoker(&self, call: Call<'t>) -> Option<bool> {
        call.receiver()?;
        self.catalog.roles(call.callee().text()).find_map(|role| match role {
            Role::Invoker { listed } => Some(*listed),
            _ => None,
        })
    }

    /// What a call calls, seeing through `f.call(…)`.
    pub fn callee(&self, call: Call<'t>) -> Node<'t> {
        self.invoker(call).and(call.receiver()).unwrap_or(call.callee())
    }

    /// A callee's last name as it was imported, or else as it is written. Empty for any other node.
    pub fn callee_name(&self, call: impl Into<Node<'t>>) -> &'t str {
        let Some(callee) = call.into().as_call().map(|call| self.callee(call)) else { return "" };
        if callee.is(Kind::Name)
            && let [Origin { source: Source::Module(_), path, .. }] = &*self.origins(callee)
            && let Some(Step::Key(imported)) = path.last()
        {
            return imported;
        }
        callee.text()
    }

    pub fn is_loader(&self, call: Call<'t>) -> bool {
        let loads = |origin: &Origin<'t>| match origin.source {
            Source::Node(made) => has!(self.roles(made), Role::LoaderFactory),
            // AMD passes `require` in.
            Source::Parameter(name) => {
                self.catalog.roles(name.text()).any(|role| matches!(role, Role::Loader))
            }
            _ => false,
        };
        has!(self.roles(call), Role::Loader)
            || self.origins(self.callee(call)).iter().any(|at| at.path.is_empty() && loads(at))
    }

    fn own_mint_named(&self, name: &str) -> Option<&'t str> {
        let mut own_mints = self.settings.own_mints.iter().map(|own| (dotted(own), dotted(name)));
        let is_relative =
            name.split_once('.').is_some_and(|(first, _)| WORDS.relative_heads.has(first));
        let (own, _) = own_mints.find(|(own, parts)| {
            parts.ends_with(own) || (is_relative && parts.len() > 1 && own.ends_with(parts))
        })?;
        own.last().copied()
    }

    /// The last name of the team's own mint that an expression is.
    pub fn own_mint(&self, node: Node<'t>) -> Option<&'t str> {
        if self.settings.own_mints.is_empty() {
            return None;
        }
        let (written, names) = (node.text(), self.names(node));
        let local =
            self.can_be(node, Kind::Function).then(|| format!("{}.{written}", node.file().path));
        // A default export is known by its module and the name that it is given.
        let modules = names.iter().filter(|name| last_part(name) != written);
        let defaults = modules.map(|module| format!("{module}.{written}"));
        names
            .iter()
            .cloned()
            .chain(local)
            .chain(defaults)
            .find_map(|name| self.own_mint_named(&name))
    }
}
