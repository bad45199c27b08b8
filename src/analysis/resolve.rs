//! From an expression to its qualified names and their roles, and from a call to its arguments.

use super::Analysis;
use super::trace::{Origin, Source, Step};
use crate::catalog::{Role, Slot, last_part};
use crate::ir::{Kind, NodeId};
use std::rc::Rc;

/// Stands for a receiver about which nothing is known.
const ANYTHING: &str = "?";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Given {
    Absent,
    /// It may be hidden in a spread or in an object from elsewhere.
    Unknown,
    Node(NodeId),
}

impl Given {
    pub fn node(self) -> Option<NodeId> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }
}

/// `node:fs` and `npm:tmp@0.2` as `fs` and `tmp`.
fn bare_specifier(specifier: &str) -> String {
    let Some(("node" | "npm" | "jsr", name)) = specifier.split_once(':') else {
        return specifier.to_owned();
    };
    let unversioned = |part: &'_ str| {
        part.rfind('@').filter(|&at| at > 0).map_or(part.to_owned(), |at| part[..at].to_owned())
    };
    name.split('/').map(unversioned).collect::<Vec<_>>().join("/")
}

/// A module path and a name in any language's spelling, as dotted parts without file extensions.
fn dotted(name: &str) -> Vec<&str> {
    let noise = [
        "", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "py", "rs", "index", "mod",
        "__init__", "crate", "super",
    ];
    name.split(['.', '/', ':', '#']).filter(|part| !noise.contains(part)).collect()
}

impl<'t> Analysis<'t> {
    pub(super) fn names(&self, node: NodeId) -> Rc<[String]> {
        if let Some(known) = self.names.borrow().get(&node) {
            return Rc::clone(known);
        }
        let origins = self.origins(node);
        let names: Rc<[String]> =
            origins.iter().filter_map(|origin| self.name_of(origin)).collect();
        // In the middle of a cycle there are no origins yet, and that answer must not last.
        if !origins.is_empty() {
            self.names.borrow_mut().insert(node, Rc::clone(&names));
        }
        names
    }

    pub(super) fn name_of(&self, origin: &Origin) -> Option<String> {
        let head = match origin.source {
            Source::Module(specifier) => Some(self.catalog.canonical(bare_specifier(specifier))),
            Source::Node(node)
                if self.tree[node].kind == Kind::Name && self.tree[node].binding.is_none() =>
            {
                Some(self.global(node))
            }
            _ => None,
        };
        let qualified = origin.path.iter().fold(head, |name, step| match step {
            Step::Key(key) => Some(self.catalog.canonical(format!("{}.{key}", name?))),
            _ => None,
        });
        qualified.or_else(|| {
            if let Step::Key(key) = origin.path.last()? {
                Some(format!("{ANYTHING}.{key}"))
            } else {
                None
            }
        })
    }

    /// A name that the file does not declare: from a glob import, or else a global.
    fn global(&self, node: NodeId) -> String {
        let (name, at) = (&*self.tree[node].text, self.tree[node].span);
        // A glob's own path is not looked up in globs, which could go round in a circle.
        let in_glob = self.in_glob.replace(true);
        let globs = self.tree.globs.iter().filter(|(scope, _)| scope.covers(at) && !in_glob);
        let modules: Vec<_> = globs.take(64).map(|&(_, module)| self.names(module)).collect();
        self.in_glob.set(in_glob);
        let mut imported =
            modules.iter().flat_map(|names| names.iter()).map(|module| format!("{module}.{name}"));
        let known =
            imported.find(|name| self.catalog.knows(name) || self.own_mint_named(name).is_some());
        self.catalog.canonical(
            known
                .or_else(|| self.catalog.data.unbound.get(name).cloned())
                .unwrap_or_else(|| name.to_owned()),
        )
    }

    pub(super) fn roles_of(&self, node: NodeId) -> Vec<&'t Role> {
        self.names(node)
            .iter()
            .flat_map(|name| self.catalog.rows(name))
            .map(|row| &row.role)
            .collect()
    }

    /// The roles of what a call calls.
    pub(super) fn roles(&self, call: NodeId) -> Vec<&'t Role> {
        self.callee(call).map(|callee| self.roles_of(callee)).unwrap_or_default()
    }

    /// Whether a call puts its argument into its receiver, as `push` does.
    pub(super) fn inserts(&self, call: NodeId) -> bool {
        self.roles(call).iter().any(|role| matches!(role, Role::Insert))
    }

    /// For `f.call(…)` and `f.apply(…)`, whether the arguments come as a list.
    fn invoker(&self, call: NodeId) -> Option<bool> {
        let method =
            self.tree.first(call).filter(|&callee| self.tree[callee].kind == Kind::Member)?;
        let mut rows = self.catalog.rows(&self.tree[method].text);
        rows.find_map(
            |row| if let Role::Invoker { listed } = row.role { Some(listed) } else { None },
        )
    }

    /// What a call calls, seeing through `f.call(…)`. `None` for any other node.
    pub(super) fn callee(&self, call: NodeId) -> Option<NodeId> {
        let callee = self.tree.first(call).filter(|_| self.tree[call].kind == Kind::Call)?;
        if self.invoker(call).is_some() { self.tree.first(callee) } else { Some(callee) }
    }

    /// A callee's last name as it was imported, or else as it is written.
    pub(super) fn callee_name(&self, call: NodeId) -> &'t str {
        let Some(callee) = self.callee(call) else { return "" };
        let imported = match &*self.origins(callee) {
            [Origin { source: Source::Module(_), path, .. }]
                if self.tree[callee].kind == Kind::Name =>
            {
                path.last().copied()
            }
            _ => None,
        };
        if let Some(Step::Key(name)) = imported { name } else { &self.tree[callee].text }
    }

    pub(super) fn is_loader(&self, call: NodeId) -> bool {
        let Some(callee) = self.callee(call) else { return false };
        let is_loader = |role: &Role| matches!(role, Role::Loader);
        self.roles(call).into_iter().any(is_loader)
            || self.origins(callee).iter().any(|origin| match (origin.source, origin.node()) {
                (_, Some(made)) => {
                    self.roles(made).iter().any(|role| matches!(role, Role::LoaderFactory))
                }
                // AMD passes `require` in.
                (Source::Parameter(name), _) => {
                    origin.path.is_empty()
                        && self.catalog.rows(&self.tree[name].text).any(|row| is_loader(&row.role))
                }
                _ => false,
            })
    }

    fn own_mint_named(&self, name: &str) -> Option<&'t str> {
        let parts = dotted(name);
        let relative =
            name.starts_with('.') || name.starts_with("crate.") || name.starts_with("super.");
        let mut own_mints = self.settings.own_mints.iter().map(|own| dotted(own));
        own_mints
            .find(|own| {
                parts.ends_with(own) || (relative && parts.len() > 1 && own.ends_with(&parts))
            })?
            .last()
            .copied()
    }

    /// The last name of the team's own mint that an expression is.
    pub(super) fn own_mint(&self, node: NodeId) -> Option<&'t str> {
        if self.settings.own_mints.is_empty() {
            return None;
        }
        let written = &self.tree[node].text;
        let local = self.origins(node).iter().any(|origin| {
            origin.node().is_some_and(|origin| self.tree[origin].kind == Kind::Function)
        });
        let local = local.then(|| format!("{}.{written}", self.settings.path));
        // A default export is known by its module and the name that it is given.
        let default = self
            .names(node)
            .iter()
            .filter(|name| last_part(name) != &**written)
            .map(|name| format!("{name}.{written}"))
            .collect::<Vec<_>>();
        self.names(node)
            .iter()
            .chain(&local)
            .chain(&default)
            .find_map(|name| self.own_mint_named(name))
    }

    /// A call's arguments, after any that were bound before.
    pub(super) fn arguments(&self, call: NodeId) -> Vec<NodeId> {
        let partial = self.callee(call).and_then(|callee| self.origins(callee).first()?.partial);
        let partial = partial.filter(|&partial| {
            self.tree[partial].span.end <= self.tree[call].span.end && partial < call
        });
        let bound = partial.into_iter().flat_map(|partial| {
            let from = self.roles(partial).iter().find_map(|role| {
                if let Role::Partial { bound, .. } = role { Some(*bound) } else { None }
            });
            self.tree[partial].children.iter().skip(from.unwrap_or(usize::MAX))
        });
        let own = match (self.invoker(call), self.tree.rest(call)) {
            (Some(true), &[_, list]) if self.tree[list].kind == Kind::List => {
                &self.tree[list].children
            }
            (Some(_), [_, passed @ ..]) | (_, passed) => passed,
        };
        bound.chain(own).flat_map(|argument| self.unspread(argument)).copied().collect()
    }

    /// The items of `*(a, b)`, or else the argument itself.
    fn unspread<'a>(&'a self, argument: &'a NodeId) -> &'a [NodeId] {
        let spread =
            self.tree.first(*argument).filter(|_| self.tree[*argument].kind == Kind::Spread);
        let list = spread.map(|list| &self.tree[list]).filter(|list| list.kind == Kind::List);
        list.map_or(std::slice::from_ref(argument), |list| &list.children)
    }

    pub(super) fn unkeyed(&self, argument: NodeId) -> NodeId {
        if self.tree[argument].kind == Kind::Keyed {
            self.tree.first(argument).unwrap_or(argument)
        } else {
            argument
        }
    }

    pub(super) fn argument(&self, call: NodeId, slot: &Slot) -> Given {
        let (position, keyword) = match slot {
            Slot::Receiver => return self.tree.receiver(call).map_or(Given::Absent, Given::Node),
            Slot::Argument { position, keyword } => (*position, keyword.as_deref()),
            Slot::Option { position, field } => {
                return match self
                    .argument(call, &Slot::Argument { position: Some(*position), keyword: None })
                {
                    Given::Node(options) if self.is_callback(options) => Given::Absent,
                    Given::Node(options) => self.field(options, field, 0),
                    other => other,
                };
            }
        };
        let tree = self.tree;
        let (keyed, positional): (Vec<_>, Vec<_>) =
            self.arguments(call).into_iter().partition(|&node| tree[node].kind == Kind::Keyed);
        if let Some(&named) = keyed.iter().rev().find(|&&node| Some(&*tree[node].text) == keyword) {
            return Given::Node(self.unkeyed(named));
        }
        let plain = positional.iter().take_while(|&&node| tree[node].kind != Kind::Spread).count();
        if let Some(position) = position.filter(|&position| position < plain) {
            return Given::Node(positional[position]);
        }
        let spread =
            positional[plain..].iter().map(|&spread| match (tree.first(spread), keyword) {
                (Some(options), Some(keyword)) => self.field(options, keyword, 0),
                _ => Given::Unknown,
            });
        spread.into_iter().find(|&given| given != Given::Absent).unwrap_or(Given::Absent)
    }

    /// Options may be left out before a callback, which only its name gives away when it comes from elsewhere.
    fn is_callback(&self, argument: NodeId) -> bool {
        let node = &self.tree[argument];
        node.kind == Kind::Name && matches!(&*node.text, "callback" | "cb" | "done" | "next")
    }

    /// A field of an options object.
    fn field(&self, options: NodeId, key: &str, spreads: usize) -> Given {
        let tree = self.tree;
        if let Some(&stored) = self.stored_in(options, Step::Key(key)).last() {
            return Given::Node(stored);
        }
        let in_origin = |origin: &Origin| match origin.node().map(|node| &tree[node]) {
            Some(object) if object.kind == Kind::Object => {
                let explicit =
                    object.children.iter().rev().find(|&&field| {
                        tree[field].kind == Kind::Keyed && *tree[field].text == *key
                    });
                let spread =
                    object.children.iter().rev().filter(|&&field| tree[field].kind == Kind::Spread);
                let spread = spread.filter_map(|&spread| tree.first(spread)).map(|inner| {
                    if spreads < 2 { self.field(inner, key, spreads + 1) } else { Given::Unknown }
                });
                explicit
                    .map(|&field| Given::Node(self.unkeyed(field)))
                    .into_iter()
                    .chain(spread)
                    .find(|&given| given != Given::Absent)
                    .unwrap_or(Given::Absent)
            }
            Some(other)
                if matches!(
                    other.kind,
                    Kind::Text | Kind::Concat | Kind::Function | Kind::Null
                ) =>
            {
                Given::Absent
            }
            _ => Given::Unknown,
        };
        let found: Vec<_> = self.origins(options).iter().map(in_origin).collect();
        let best = found
            .iter()
            .find(|given| given.node().is_some())
            .or_else(|| found.iter().find(|&&given| given == Given::Unknown));
        best.copied().unwrap_or(Given::Absent)
    }

    /// The parameter that takes `argument`, when the call's first `skipped` arguments are not the function's.
    pub(super) fn parameter_for(
        &self,
        function: NodeId,
        argument: NodeId,
        skipped: usize,
    ) -> Option<NodeId> {
        let tree = self.tree;
        let parameters = &tree[tree.first(function)?].children;
        if tree[argument].kind == Kind::Keyed {
            let name = |parameter: NodeId| {
                if tree[parameter].kind == Kind::Assign {
                    tree.first(parameter)
                } else {
                    Some(parameter)
                }
            };
            return parameters.iter().copied().find(|&parameter| {
                name(parameter).is_some_and(|name| tree[name].text == tree[argument].text)
            });
        }
        let position = tree
            .rest(tree[argument].parent?)
            .iter()
            .position(|&other| other == argument)?
            .checked_sub(skipped)?;
        let rest = parameters
            .iter()
            .take(position + 1)
            .find(|&&parameter| tree[parameter].kind == Kind::Spread);
        rest.or(parameters.get(position)).copied()
    }

    pub(super) fn is_constant(&self, given: Given, value: bool) -> bool {
        let origin =
            given.node().and_then(|node| self.only_origin(node)).map(|origin| &self.tree[origin]);
        origin.is_some_and(|origin| match origin.kind {
            Kind::Number => (&*origin.text != "0") == value,
            kind => kind == if value { Kind::True } else { Kind::False },
        })
    }
}
