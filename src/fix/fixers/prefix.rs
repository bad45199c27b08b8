//! The prefix with which the helper makes the same kind of name as a mint.

use crate::catalog::{PrefixIs, Role, has};
use crate::fix::Reason;
use crate::fix::surroundings::Context;
use crate::ir::{Call, Kind, Node};
use crate::roots::is_slash;
use crate::semantic::mints::MintCall;
use crate::semantic::{Given, Model, Value};
use crate::source::Span;

pub enum Prefix<'t> {
    /// The API's default.
    Default(String),
    Expression(Span),
    /// An operand of a sum, which need not be a string.
    Operand(Node<'t>),
    /// All of `call`'s last argument, with the parentheses and casts around `value` that the tree
    /// does not show.
    LastArgument {
        value: Span,
        call: Span,
    },
    /// What is left of `string` without its start: `lead` at the start of `piece`, and all before
    /// that.
    Rest {
        string: Node<'t>,
        piece: Node<'t>,
        lead: &'static str,
    },
}

const NOT_IN_ROOT: Reason = "it is not made directly in the shared root";
const TOO_INTRICATE: Reason =
    "its path is put together somewhere else, or in a way that `fix` cannot take apart";

impl<'t> Prefix<'t> {
    /// As the argument of a call that starts at an offset.
    pub fn source(&self, cx: &Context<'t>, at: usize) -> Option<String> {
        let text = cx.text;
        Some(match *self {
            Self::Default(ref prefix) => {
                // Before Python 3.12, an f-string cannot hold its own quote.
                let before = text[..at].rsplit('\n').next().unwrap_or_default();
                let quote = if before.matches('"').count() % 2 == 1 { '\'' } else { '"' };
                format!("{quote}{}{quote}", if prefix.is_empty() { "tmp" } else { prefix })
            }
            Self::Expression(span) => span.of(text).to_owned(),
            Self::Operand(name) => match &cx.idioms.as_string {
                Some(template) if !is_string(cx, name) => {
                    template.replace("$value", cx.source(name))
                }
                _ => cx.source(name).to_owned(),
            },
            Self::LastArgument { value, call } => {
                let start = text[..value.start].rfind(',').map_or(value.start, |comma| comma + 1);
                text[start..call.end - 1].trim().trim_end_matches(',').trim_end().to_owned()
            }
            Self::Rest { string, piece, lead } => rest_of(cx, string, piece, lead)?,
        })
    }
}

fn is_string<'t>(cx: &Context<'t>, node: Node<'t>) -> bool {
    cx.model.origins(node).iter().all(|it| it.node().is_some_and(|it| it.is(Kind::Text)))
}

/// `` `${root}/job-${id}` `` as `` `job-${id}` ``, and `root + "/job-"` as `"job-"`.
fn rest_of<'t>(cx: &Context<'t>, string: Node<'t>, piece: Node<'t>, lead: &str) -> Option<String> {
    let is_template = cx.source(string).starts_with('`') && cx.source(string).ends_with('`');
    let from_piece = &cx.text[piece.span().start..string.span().end];
    let (quote, content) = if is_template && piece != string {
        ("`", from_piece)
    } else {
        from_piece.split_at_checked(1)?
    };
    let rest = content.strip_prefix(lead).filter(|_| matches!(quote, "`" | "\"" | "'"))?;
    // `root + "/" + name` leaves an empty string, without which `+` may add numbers.
    let mut next = string.parts().skip_while(|&part| part != piece).skip(1).take(2);
    let after_empty =
        rest.strip_prefix(quote).and_then(|after| after.trim_start().strip_prefix('+'));
    Some(match after_empty.filter(|_| next.any(|part| is_string(cx, part))) {
        Some(sum) => sum.trim_start().to_owned(),
        None => format!("{quote}{rest}"),
    })
}

pub fn of<'t>(model: &Model<'t>, mint: &MintCall<'t>) -> Result<Prefix<'t>, Reason> {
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

/// The values of the last name in a path whose directory is the root, and where that name is
/// written.
fn name_in_root<'t>(model: &Model<'t>, path: Node<'t>) -> Result<(Vec<Value>, Prefix<'t>), Reason> {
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
            return Ok((names, Prefix::Operand(name)));
        }
        [root, separator, piece, ..] if is_root(root) && is_separator(separator) => (piece, ""),
        [root, piece, ..] if is_root(root) => (piece, "/"),
        _ => return Err(TOO_INTRICATE),
    };
    if !piece.string().is_some_and(|text| text.starts_with(lead)) {
        return Err(if lead == "/tmp/" { NOT_IN_ROOT } else { TOO_INTRICATE });
    }
    Ok((names, Prefix::Rest { string: path, piece, lead }))
}
