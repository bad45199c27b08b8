//! Calls that mint: their arguments, and where they put what they make.

use super::{Given, Model, Origin, Sought, Source, Value, caps};
use crate::catalog::{Cleanup, Mint, PrefixIs, Role, Slot, WORDS, has, last_part};
use crate::ir::{Call, Jump, Kind, Node, Nodes, Usage};
use crate::roots::{HOLE, is_absolute, is_slash};
use std::sync::LazyLock;

/// A team's own wrapper takes a prefix first, as helpers do.
static OWN_MINT: LazyLock<Mint> = LazyLock::new(|| Mint {
    prefix: vec![Slot::Argument { position: Some(0), keyword: Some("prefix".into()) }],
    ..Mint::default()
});

#[derive(Clone)]
pub struct MintCall<'t> {
    pub call: Call<'t>,
    pub row: &'t Mint,
    pub label: String,
    /// It is the team's own function, not one from the catalogue.
    pub is_own: bool,
    /// The last argument, where the API takes a callback there and options may be left out before
    /// it.
    pub callback: Option<Node<'t>>,
    /// The API is itself an argument of `call`, and its own come after this many.
    pub skipped: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    SharedRoot,
    /// The same, though the call names a parent: it is missing by default, or the root of another
    /// file.
    SharedRootByDefault,
    WorkingDirectory,
    Elsewhere,
}

pub fn mint_at<'t>(model: &Model<'t>, node: impl Into<Node<'t>>) -> Option<MintCall<'t>> {
    let call = node.into().as_call()?;
    let callee = model.callee(call);
    let origins = model.origins(callee);
    let is_imported =
        |origin: &Origin| matches!(origin.source, Source::Module(_)) && origin.path.len() < 2;
    let is_function =
        callee.is(Kind::Name) && origins.iter().all(|at| at.node().is_some() || is_imported(at));
    let known = model.names(callee).iter().find_map(|name| {
        let row = model.catalog.roles(name).find_map(Role::mint)?;
        // A row for any receiver is about methods, not about a function of the same name.
        let fits = match row.built {
            true => builder_of(model, call).is_some(),
            false => model.catalog.knows(name) || !is_function,
        };
        let is_from = |module: &str| origins.iter().any(|origin| {
            matches!(origin.source, Source::Module(own) if model.catalog.bare_specifier(own.text) == module)
        });
        let takes_callback = !WORDS.label_suffixes.iter().any(|suffix| name.ends_with(suffix)) && row.callback_in.as_deref().is_some_and(is_from);
        let callback = call.arguments().next_back().filter(|&last| {
            takes_callback && !model.origin_nodes(last).any(|at| matches!(at.kind(), Kind::Object | Kind::Text | Kind::Concat))
        });
        let label = label_of(row, name);
        fits.then_some(MintCall { call, row, label, is_own: false, callback, skipped: 0 })
    });
    known.or_else(|| {
        let label = model.own_mint(callee)?.to_owned();
        Some(MintCall { call, row: &OWN_MINT, label, is_own: true, callback: None, skipped: 0 })
    })
}

/// A mint that is handed to other code to call, as in `to_thread(mkdtemp)`.
pub fn handed_mint<'t>(model: &Model<'t>, call: Call<'t>) -> Option<MintCall<'t>> {
    let runs = |call| {
        model.roles(call).iter().all(|role| matches!(role, Role::Runner { .. }))
            && !super::hooks::is_matcher(model, call)
    };
    let taker = call.parent().filter(|it| it.is(Kind::Keyed)).unwrap_or(*call).passed_to();
    if !(runs(call) || (has!(model.roles(call), Role::Partial { .. }) && taker.is_some_and(runs))) {
        return None;
    }
    call.leading_arguments().chain(call.arguments().filter(|it| it.is(Kind::Keyed))).find_map(
        |argument| {
            let api = Some(argument.unkeyed())
                .filter(|it| matches!(it.kind(), Kind::Name | Kind::Member))?;
            model.names(api).iter().filter(|name| model.catalog.knows(name)).find_map(|name| {
                let mint = MintCall::of_row(model, call, name)
                    .filter(|it| it.row.cleanup == Cleanup::Never)?;
                Some(MintCall { skipped: argument.position(), ..mint })
            })
        },
    )
}

fn label_of(row: &Mint, name: &str) -> String {
    let plain =
        || WORDS.label_suffixes.iter().fold(last_part(name), |name, it| name.trim_end_matches(it));
    row.label.as_deref().unwrap_or_else(plain).to_owned()
}

/// The calls before this one in a builder's chain, through the variables that hold it.
pub fn builder_chain<'t>(model: &Model<'t>, call: Call<'t>) -> Vec<Call<'t>> {
    let mut chain = vec![call];
    while let Some(receiver) = chain.last().and_then(|link| link.receiver())
        && let Some(earlier) = model.origin_nodes(receiver).find_map(Node::as_call)
        && !chain.contains(&earlier)
        && model.is_within(chain.len(), caps::ORIGINS)
    {
        chain.push(earlier);
    }
    chain.split_off(1)
}

pub fn builder_of<'t>(model: &Model<'t>, call: Call<'t>) -> Option<Call<'t>> {
    let links = builder_chain(model, call).into_iter();
    let mut own = links.take_while(|&link| !has!(model.roles(link), Role::Mint(_)));
    own.find(|&link| has!(model.roles(link), Role::Builder))
}

impl<'t> MintCall<'t> {
    /// A call that stands for the catalogue's mint of this name, without any of its arguments.
    pub fn of_row(model: &Model<'t>, call: Call<'t>, name: &str) -> Option<Self> {
        let row = model.catalog.roles(name).find_map(Role::mint)?;
        Some(Self {
            call,
            row,
            label: label_of(row, name),
            is_own: false,
            callback: None,
            skipped: call.arguments().len() + 1,
        })
    }

    /// A builder's arguments are those of its methods.
    pub fn argument(&self, model: &Model<'t>, slot: &Slot) -> Given<'t> {
        match *slot {
            Slot::Argument { keyword: Some(ref method), .. } if self.row.built => {
                let mut chain = builder_chain(model, self.call).into_iter();
                let setter = chain.find(|&call| model.callee_name(call) == method);
                setter.map_or(Given::Absent, |setter| model.argument(setter, &Slot::FIRST))
            }
            Slot::Option { position, .. } | Slot::Argument { position: Some(position), .. }
                if self.callback.is_some() && self.call.argument(position) == self.callback =>
            {
                Given::Absent
            }
            _ => model.argument(self.call, &slot.shifted(self.skipped)),
        }
    }

    pub fn parent(&self, model: &Model<'t>) -> Given<'t> {
        self.row.parent.as_ref().map_or(Given::Absent, |slot| self.argument(model, slot))
    }

    pub fn prefix(&self, model: &Model<'t>) -> Option<Node<'t>> {
        let mut given = self.row.prefix.iter().filter_map(|slot| self.argument(model, slot).node());
        given.find(|prefix| !matches!(prefix.kind(), Kind::Object | Kind::Function | Kind::Null))
    }

    pub fn suffix(&self, model: &Model<'t>) -> Option<Node<'t>> {
        self.argument(model, self.row.suffix.as_ref()?)
            .node()
            .filter(|suffix| !suffix.is(Kind::Null))
    }

    pub fn place(&self, model: &Model<'t>) -> Place {
        let place = self.written_place(model);
        let (parent, prefix) = (
            self.parent(model).node(),
            self.prefix(model).filter(|_| self.row.prefix_is == PrefixIs::Path),
        );
        let is_rooted =
            |path| model.bounded(|| starts_in_root_elsewhere(model, path, &mut Vec::new())).0;
        let is_in_root = || {
            parent.is_some_and(is_missing_by_default) || parent.or(prefix).is_some_and(is_rooted)
        };
        if place == Place::Elsewhere && is_in_root() { Place::SharedRootByDefault } else { place }
    }

    fn written_place(&self, model: &Model<'t>) -> Place {
        let prefix = self.prefix(model).filter(|_| self.row.prefix_is != PrefixIs::Name);
        if prefix.is_some_and(|prefix| derives_from_root(model, prefix)) {
            return Place::SharedRoot;
        }
        let prefixes = prefix.map(|prefix| model.values(prefix)).unwrap_or_default();
        let mut prefixes = prefixes.iter().map(Value::pattern);
        let is_local = |prefix: &str| {
            let name = prefix.strip_prefix("./").or(prefix.strip_prefix(".\\"));
            !name.unwrap_or(prefix).contains(is_slash)
                && (name.is_some() || !prefix.starts_with(HOLE))
        };
        let has_folder = |prefix: &str| {
            is_absolute(prefix) || (prefix.starts_with(HOLE) && prefix.contains(is_slash))
        };
        match (self.row.prefix_is, self.parent(model)) {
            (PrefixIs::Path, _) if prefixes.any(|prefix| is_local(&prefix)) => {
                Place::WorkingDirectory
            }
            (PrefixIs::Path, _) | (_, Given::Unknown) => Place::Elsewhere,
            _ if prefix.is_some() && prefixes.all(|prefix| has_folder(&prefix)) => Place::Elsewhere,
            (_, Given::Absent) => Place::SharedRoot,
            (_, Given::Node(parent)) => place_of_parent(model, parent),
        }
    }
}

fn place_of_parent<'t>(model: &Model<'t>, parent: Node<'t>) -> Place {
    let values = model.values(parent);
    // A variable that starts as nothing usually gets a value later, out of sight.
    let is_nothing =
        model.origin_nodes(parent).any(|null| null.is(Kind::Null) && parent.covers(null))
            || (parent.is(Kind::Name) && values == [Value::Null]);
    // `dirname(target) or "."` is the target's own directory.
    let is_beside = || {
        values.len() > 1
            && model.origin_nodes(parent).any(|call| has!(model.roles(call), Role::Parent(_)))
    };
    let is_local = matches!(&values[..], [only] if only.is(""))
        || values.iter().any(|at| at.is(".") || at.is("./"));
    if is_nothing || derives_from_root(model, parent) {
        Place::SharedRoot
    } else if is_local && !is_beside() {
        Place::WorkingDirectory
    } else {
        Place::Elsewhere
    }
}

/// Whether a parent is a parameter that defaults to nothing, or a field that is given one, with
/// nothing in between.
fn is_missing_by_default(parent: Node) -> bool {
    let Some(write) = parent.variable().and_then(|variable| variable.writes().only()) else {
        return false;
    };
    let is_tested = parent.climb_in_function().any(|(child, _)| {
        let own = if let Usage::Arm(branch) = child.usage() { Some(branch) } else { None };
        let mut conditions = own
            .into_iter()
            .chain(child.earlier_exits(Jump::Return))
            .filter_map(|it| it.condition());
        conditions.any(|it| it.subexpressions().any(|part| part.is_same_variable(parent)))
    });
    !is_tested
        && match write.parent().and_then(Node::as_assignment) {
            Some(default) if default.is_written() => default.value().is(Kind::Null),
            Some(field) => {
                parent.is(Kind::Member)
                    && field.value().is(Kind::Name)
                    && is_missing_by_default(field.value())
            }
            None => false,
        }
}

/// Whether a path starts with a root that another file defines, or that an option names.
fn starts_in_root_elsewhere<'t>(
    model: &Model<'t>,
    path: Node<'t>,
    visited: &mut Vec<Node<'t>>,
) -> bool {
    let is_imported = |node| {
        model.origins(node).iter().any(|it| {
            matches!(it.source, Source::Module(_)) || it.node().is_some_and(|it| it.is(Kind::Name))
        })
    };
    let defined = match model.is_first_visit(path, visited) {
        true if is_imported(path) => model.defining_nodes(path, Sought::Use),
        true => model.origin_nodes(path).collect(),
        false => Vec::new(),
    };
    defined.into_iter().any(|node| {
        let call = node
            .as_call()
            .filter(|&call| is_imported(call.callee()) && model.roles(call).is_empty());
        let results = call
            .into_iter()
            .flat_map(|call| model.callees(call, Sought::Use))
            .flat_map(|it| it.results());
        let start = model
            .joined(node)
            .and_then(|it| it.parts.first().copied())
            .or(node.parts().next().filter(|_| node.is(Kind::Concat)));
        let is_named_root = node.as_call().is_some_and(|call| is_root_by_key(model, call));
        is_named_root
            || (node.file() != visited[0].file() && derives_from_root(model, node))
            || results.chain(start).any(|it| starts_in_root_elsewhere(model, it, visited))
    })
}

/// `app.getPath("temp")`
pub fn is_root_by_key<'t>(model: &Model<'t>, call: Call<'t>) -> bool {
    has!(model.roles(call), Role::RootByKey(key) if call.argument(0).and_then(|it| model.constant_text(it)) == Some(key))
}

/// Whether a path starts in the shared root, or is written as an unknown function of one that does.
fn derives_from_root<'t>(model: &Model<'t>, path: Node<'t>) -> bool {
    let in_root = |value: &Value| match value {
        Value::Text(url) if url.starts_with("file://") => {
            model.roots.root_len(&url["file://".len()..]).is_some()
        }
        _ => value.below_root(model.roots).is_some(),
    };
    if model.values(path).iter().any(in_root) {
        return true;
    }
    let operands = |call: Call<'t>, count| {
        call.receiver().into_iter().chain(call.arguments().take(count)).collect()
    };
    let starts: Vec<_> = match (model.joined(path), path.as_call()) {
        (Some(joined), _) => joined.parts.into_iter().take(1).collect(),
        (_, Some(call)) if WORDS.formatters.has(model.callee_name(call)) => operands(call, 2),
        (_, Some(call)) if model.roles(call).is_empty() && mint_at(model, call).is_none() => {
            operands(call, 1)
        }
        _ if path.is(Kind::Object) => path.parts().map(Node::unkeyed).collect(),
        _ if path.is(Kind::Concat) => path.parts().take(1).collect(),
        _ if path.is(Kind::Await) => path.value().into_iter().collect(),
        _ => model.converted_by(path).into_iter().collect(),
    };
    starts.into_iter().any(|start| derives_from_root(model, start))
}
