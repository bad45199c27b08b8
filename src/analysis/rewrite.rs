//! Whether a mint can be replaced by a call of the helper, and with which prefix.

use super::Analysis;
use super::mints::MintCall;
use super::resolve::Given;
use super::value::{NOTHING, ROOT};
use crate::catalog::{Delivery, PrefixIs, Role, last_part};
use crate::ir::{Kind, NodeId};
use crate::roots::is_slash;
use crate::source::Span;

pub enum Rewrite {
    /// `call` becomes a call of the helper. `awaited` is the `await` around it.
    Helper { call: Span, awaited: Option<Span>, promised: bool, prefix: Prefix },
    /// A method's name becomes that of its self-cleaning twin.
    Rename { name: Span, to: String },
}

pub enum Prefix {
    /// The API's default.
    Default(String),
    Expression(Span),
    /// All of `call`'s last argument, with the parentheses and casts around `value` that the tree does not show.
    LastArgument {
        value: Span,
        call: Span,
    },
    /// What is left of `string` without its start: `lead` at the start of `piece`, and all before that.
    Rest {
        string: Span,
        piece: Span,
        lead: String,
    },
}

const NOT_IN_ROOT: &str = "it is not made directly in the shared root";
const TOO_INTRICATE: &str =
    "its path is put together somewhere else, or in a way that `fix` cannot take apart";

impl<'t> Analysis<'t> {
    /// The error is the reason why the mint is left alone.
    pub fn rewrite_of(&self, call: NodeId) -> Result<Rewrite, &'static str> {
        let tree = self.tree;
        let mint =
            self.mint_at(call).ok_or("the helper makes plain directories, and this is a guard")?;
        let callee = tree.first(call).ok_or(NOT_IN_ROOT)?;
        if let Some(scoped) = mint.row.scoped.clone().filter(|_| tree[callee].kind == Kind::Member)
        {
            let end = tree[callee].span.end;
            return Ok(Rewrite::Rename {
                name: Span::new(end - tree[callee].text.len(), end),
                to: scoped,
            });
        }
        let delivery = mint
            .row
            .replaceable
            .ok_or("the helper returns a directory's path, and this API returns something else")?;
        let is_plain = self.callee(call) == Some(callee)
            && matches!(&*self.origins(callee), [only] if only.partial.is_none());
        if !is_plain {
            return Err(
                "it is called through a name that can be another function, or that has arguments bound",
            );
        }
        let runs_before_imports = |call: NodeId| {
            self.callee_name(call) == "hoisted"
                || self.roles(call).iter().any(|role| matches!(role, Role::Mock))
        };
        if tree.climb(call).any(|(_, around)| runs_before_imports(around)) {
            return Err("the test runner hoists it above the imports");
        }
        if self.mocks_what_helpers_use() {
            return Err("the file mocks a module that the helper needs");
        }
        let parent = tree[call].parent;
        let awaited = parent
            .filter(|&parent| tree[parent].kind == Kind::Await)
            .map(|awaited| tree[awaited].span);
        let in_async = tree[call].function.is_some_and(|function| tree[function].is_async);
        let is_returned =
            in_async && parent.is_some_and(|parent| tree[parent].kind == Kind::Return);
        let prefix = self.helper_prefix(&mint)?;
        let promised = delivery == Delivery::Promised;
        if promised && awaited.is_none() && !is_returned {
            return Err("its result is used as a promise");
        }
        Ok(Rewrite::Helper { call: tree[call].span, awaited, promised, prefix })
    }

    /// A mock reaches the helper too. One that spreads the real module leaves it working.
    fn mocks_what_helpers_use(&self) -> bool {
        let tree = self.tree;
        let rows = self.catalog.data.api.iter().filter(|row| matches!(row.role, Role::Mock));
        let methods =
            rows.flat_map(|row| &row.names).flat_map(|name| self.spelled(last_part(name)));
        methods.filter_map(|&method| tree.leads(method, Kind::Call)).any(|mock| {
            let module = tree
                .child(mock, 1)
                .and_then(|module| self.constant_text(module))
                .unwrap_or_default();
            let keeps_real =
                |factory: NodeId| tree.descend(factory).any(|part| tree[part].kind == Kind::Spread);
            self.catalog.leads_to_site(
                &self.catalog.canonical(module.trim_start_matches("node:").to_owned()),
            ) && !tree.child(mock, 2).is_some_and(keeps_real)
        })
    }

    fn helper_prefix(&self, mint: &MintCall<'t>) -> Result<Prefix, &'static str> {
        let tree = self.tree;
        let (prefix, parent) = (self.prefix_of(mint), self.parent_of(mint));
        let understood = |part: NodeId| {
            let value = self.unkeyed(part);
            // An empty suffix and the default encoding change nothing.
            let is_idle = |text: &str| match self.suffix_of(mint) == Some(value) {
                true => text.is_empty(),
                false => matches!(text, "utf8" | "utf-8"),
            };
            [prefix, parent.node()].contains(&Some(value))
                || tree[value].kind == Kind::Null
                || (tree[value].kind == Kind::Text && is_idle(&tree[value].text))
        };
        let options = |argument: NodeId| {
            tree[argument].kind == Kind::Object
                && tree[argument].children.iter().all(|&field| understood(field))
        };
        if !tree.rest(mint.call).iter().all(|&argument| understood(argument) || options(argument)) {
            return Err(
                "it has a callback, a suffix or other arguments that the helper does not take",
            );
        }
        let (name, prefix) = match (mint.row.prefix_is, prefix) {
            (PrefixIs::Path, Some(path)) => self.name_in_root(path)?,
            _ if parent != Given::Absent
                && !parent.node().is_some_and(|parent| {
                    self.is_the_root(parent) || self.values(parent) == [NOTHING]
                }) =>
            {
                return Err(NOT_IN_ROOT);
            }
            (_, Some(prefix)) => (self.values(prefix), Prefix::Expression(tree[prefix].span)),
            (_, None) => (Vec::new(), Prefix::Default(mint.row.default_prefix.clone())),
        };
        if name.iter().any(|name| name.contains(is_slash) || name.contains(ROOT)) {
            Err(NOT_IN_ROOT)
        } else {
            Ok(prefix)
        }
    }

    /// The root and nothing else. A resolved one can differ from the helper's by a symlink.
    fn is_the_root(&self, node: NodeId) -> bool {
        self.origins(node).iter().all(|origin| !origin.converted) && self.spells_the_root(node)
    }

    fn spells_the_root(&self, node: NodeId) -> bool {
        self.values(node).iter().all(|value| value == "/tmp" || value.chars().eq([ROOT]))
    }

    /// The values of the last name in a path whose directory is the root, and where that name is written.
    fn name_in_root(&self, path: NodeId) -> Result<(Vec<String>, Prefix), &'static str> {
        let tree = self.tree;
        if let Some(joined) = self.joined(path) {
            let &[root, name] = &joined.parts[..] else { return Err(NOT_IN_ROOT) };
            let prefix = match tree.rest(path) == [root, name] {
                true => Prefix::LastArgument { value: tree[name].span, call: tree[path].span },
                false if tree[path].span.covers(tree[name].span) => {
                    Prefix::Expression(tree[name].span)
                }
                false => return Err(TOO_INTRICATE),
            };
            return match self.is_the_root(root) {
                true if tree[name].kind == Kind::Spread => Err(TOO_INTRICATE),
                true => Ok((self.values(name), prefix)),
                false if self.spells_the_root(root) => {
                    Err("it resolves the root's symlinks, and the helper does not")
                }
                false => Err(NOT_IN_ROOT),
            };
        }
        let parts =
            if tree[path].kind == Kind::Concat { tree[path].children.clone() } else { vec![path] };
        let is_separator =
            |part: NodeId| self.roles_of(part).iter().any(|role| matches!(role, Role::Separator));
        let name_of =
            |value: &str| Some(self.below_root(value)?.strip_prefix(is_slash)?.to_owned());
        let names = self
            .values(path)
            .iter()
            .map(|value| name_of(value))
            .collect::<Option<_>>()
            .ok_or(NOT_IN_ROOT)?;
        let (piece, lead) = match parts[..] {
            [first, ..] if tree[first].kind == Kind::Text => (first, "/tmp/"),
            [root, separator, name]
                if self.is_the_root(root)
                    && is_separator(separator)
                    && tree[name].kind != Kind::Text =>
            {
                return Ok((names, Prefix::Expression(tree[name].span)));
            }
            [root, separator, piece, ..] if self.is_the_root(root) && is_separator(separator) => {
                (piece, "")
            }
            [root, piece, ..] if self.is_the_root(root) => (piece, "/"),
            _ => return Err(TOO_INTRICATE),
        };
        if tree[piece].kind != Kind::Text || !tree[piece].text.starts_with(lead) {
            return Err(if lead == "/tmp/" { NOT_IN_ROOT } else { TOO_INTRICATE });
        }
        Ok((
            names,
            Prefix::Rest {
                string: tree[path].span,
                piece: tree[piece].span,
                lead: lead.to_owned(),
            },
        ))
    }
}
