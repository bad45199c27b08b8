//! Whether a mint can be replaced by a call of the helper, and with which prefix.

use crate::catalog::{Delivery, PrefixIs, Role, has, last_part};
use crate::ir::{Call, File, Kind, Node};
use crate::roots::is_slash;
use crate::semantic::mints::{MintCall, mint_at};
use crate::semantic::{Given, Model, Value};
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

/// The error is the reason why the mint is left alone.
pub fn rewrite_of<'t>(model: &Model<'t>, node: Node<'t>) -> Result<Rewrite, &'static str> {
    let mint =
        mint_at(model, node).ok_or("the helper makes plain directories, and this is a guard")?;
    let (call, callee) = (mint.call, mint.call.callee());
    if let Some(to) = mint.row.scoped.clone().filter(|_| callee.is(Kind::Member)) {
        let end = callee.span().end;
        return Ok(Rewrite::Rename { name: Span::new(end - callee.text().len(), end), to });
    }
    let delivery = mint
        .row
        .replaceable
        .ok_or("the helper returns a directory's path, and this API returns something else")?;
    if model.callee(call) != callee
        || !matches!(&*model.origins(callee), [only] if only.partial.is_none())
    {
        return Err(
            "it is called through a name that can be another function, or that has arguments bound",
        );
    }
    if call.ancestors().any(|around| {
        model.callee_name(around) == "hoisted" || has!(model.roles(around), Role::Mock)
    }) {
        return Err("the test runner hoists it above the imports");
    }
    if mocks_what_helpers_use(model, call.file()) {
        return Err("the file mocks a module that the helper needs");
    }
    let awaited = call.parent().filter(|parent| parent.is(Kind::Await)).map(Node::span);
    let is_returned = call.function().is_some_and(|it| it.is_async())
        && call.parent().is_some_and(|it| it.is(Kind::Return));
    let prefix = helper_prefix(model, &mint)?;
    let promised = delivery == Delivery::Promised;
    if promised && awaited.is_none() && !is_returned {
        return Err("its result is used as a promise");
    }
    Ok(Rewrite::Helper { call: call.span(), awaited, promised, prefix })
}

/// A mock reaches the helper too. One that spreads the real module leaves it working.
fn mocks_what_helpers_use<'t>(model: &Model<'t>, file: &'t File) -> bool {
    let rows = model.catalog.data.api.iter().filter(|row| matches!(row.role, Role::Mock));
    let methods = rows.flat_map(|row| &row.names).flat_map(|name| file.spelled(last_part(name)));
    methods.filter_map(Node::called).any(|mock| {
        let module =
            mock.argument(0).and_then(|module| model.constant_text(module)).unwrap_or_default();
        let keeps_real = |factory: Node| factory.search("").any(|part| part.is(Kind::Spread));
        model.catalog.leads_to_site(&model.catalog.module(module))
            && !mock.argument(1).is_some_and(keeps_real)
    })
}

fn helper_prefix<'t>(model: &Model<'t>, mint: &MintCall<'t>) -> Result<Prefix, &'static str> {
    let (prefix, parent) = (mint.prefix(model), mint.parent(model));
    let understood = |part: Node<'t>| {
        let value = part.unkeyed();
        // An empty suffix and the default encoding change nothing.
        let is_idle = |text: &str| match mint.suffix(model) == Some(value) {
            true => text.is_empty(),
            false => matches!(text, "utf8" | "utf-8"),
        };
        prefix == Some(value)
            || parent.is(value)
            || value.is(Kind::Null)
            || value.string().is_some_and(is_idle)
    };
    let options =
        |argument: Node<'t>| argument.is(Kind::Object) && argument.parts().all(understood);
    if !mint.call.arguments().all(|argument| understood(argument) || options(argument)) {
        return Err("it has a callback, a suffix or other arguments that the helper does not take");
    }
    let is_default = |parent| is_the_root(model, parent) || model.values(parent) == [Value::Null];
    let (names, prefix) = match (mint.row.prefix_is, prefix) {
        (PrefixIs::Path, Some(path)) => name_in_root(model, path)?,
        _ if parent != Given::Absent && !parent.node().is_some_and(is_default) => {
            return Err(NOT_IN_ROOT);
        }
        (_, Some(prefix)) => (model.values(prefix), Prefix::Expression(prefix.span())),
        (_, None) => (Vec::new(), Prefix::Default(mint.row.default_prefix.clone())),
    };
    let is_path =
        |name: &Value| matches!(name, Value::Root(_)) || name.pattern().contains(is_slash);
    if names.iter().any(is_path) { Err(NOT_IN_ROOT) } else { Ok(prefix) }
}

/// The root and nothing else. A resolved one can differ from the helper's by a symlink.
fn is_the_root<'t>(model: &Model<'t>, node: Node<'t>) -> bool {
    model.origins(node).iter().all(|origin| !origin.converted) && spells_the_root(model, node)
}

fn spells_the_root<'t>(model: &Model<'t>, node: Node<'t>) -> bool {
    model.values(node).iter().all(|value| value.is("/tmp") || *value == Value::Root(String::new()))
}

/// The values of the last name in a path whose directory is the root, and where that name is written.
fn name_in_root<'t>(
    model: &Model<'t>,
    path: Node<'t>,
) -> Result<(Vec<Value>, Prefix), &'static str> {
    let is_root = |node| is_the_root(model, node);
    if let Some(joined) = model.joined(path) {
        let &[root, name] = &joined.parts[..] else { return Err(NOT_IN_ROOT) };
        let prefix =
            match path.as_call().is_some_and(|call: Call| call.arguments().eq([root, name])) {
                true => Prefix::LastArgument { value: name.span(), call: path.span() },
                false if path.covers(name) => Prefix::Expression(name.span()),
                false => return Err(TOO_INTRICATE),
            };
        return match is_root(root) {
            true if name.is(Kind::Spread) => Err(TOO_INTRICATE),
            true => Ok((model.values(name), prefix)),
            false if spells_the_root(model, root) => {
                Err("it resolves the root's symlinks, and the helper does not")
            }
            false => Err(NOT_IN_ROOT),
        };
    }
    let parts = if path.is(Kind::Concat) { path.parts().collect() } else { vec![path] };
    let is_separator = |part| has!(model.roles_of(part), Role::Separator);
    let name_of = |value: &Value| {
        Some(Value::Text(value.below_root(model.roots)?.strip_prefix(is_slash)?.into()))
    };
    let names = model.values(path).iter().map(name_of).collect::<Option<_>>().ok_or(NOT_IN_ROOT)?;
    let (piece, lead) = match parts[..] {
        [first, ..] if first.is(Kind::Text) => (first, "/tmp/"),
        [root, separator, name]
            if is_root(root) && is_separator(separator) && !name.is(Kind::Text) =>
        {
            return Ok((names, Prefix::Expression(name.span())));
        }
        [root, separator, piece, ..] if is_root(root) && is_separator(separator) => (piece, ""),
        [root, piece, ..] if is_root(root) => (piece, "/"),
        _ => return Err(TOO_INTRICATE),
    };
    if !piece.string().is_some_and(|text| text.starts_with(lead)) {
        return Err(if lead == "/tmp/" { NOT_IN_ROOT } else { TOO_INTRICATE });
    }
    Ok((names, Prefix::Rest { string: path.span(), piece: piece.span(), lead: lead.into() }))
}
