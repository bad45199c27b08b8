//! The *what* of a finding: the constant text written in its own path expression.
//!
//! Baselines store this, so it must never change. It reads syntax alone: no variable is followed,
//! and the calls that build a path are a fixed list, not the catalogue's rows.

use crate::catalog::{TEMP_VARIABLES, WORDS};
use crate::ir::{Kind, Node};
use crate::roots::HOLE;
use crate::semantic::mints::MintCall;
use crate::semantic::{Model, join};
use crate::source::Span;

/// Characters that a *what* keeps.
const LONGEST: usize = 120;

/// The parts that a node joins with slashes.
fn written_parts<'t>(model: &Model<'t>, node: Node<'t>) -> Option<Vec<Node<'t>>> {
    if node.is(Kind::PathJoin) {
        return Some(node.parts().collect());
    }
    let call = node.as_call().filter(|&call| WORDS.identity_calls.has(model.callee_name(call)))?;
    // A receiver without text of its own may be a module, as in `path.join`.
    let receiver =
        call.receiver().filter(|receiver| !matches!(receiver.kind(), Kind::Name | Kind::This));
    Some(receiver.into_iter().chain(call.arguments()).collect())
}

/// An expression's text, with a hole for all that is not written in it.
fn written<'t>(model: &Model<'t>, node: Node<'t>) -> String {
    let text = match node.kind() {
        Kind::Text if !TEMP_VARIABLES.contains(&node.text()) => Some(node.text().into()),
        Kind::Concat => Some(node.parts().map(|part| written(model, part)).collect()),
        Kind::Await | Kind::Sequence | Kind::Keyed => {
            node.value().map(|value| written(model, value))
        }
        _ => written_parts(model, node).and_then(|parts| {
            let is_blank =
                |text: &String| text != "/" && text.chars().all(|c| c == HOLE || c == '/');
            joined(parts.into_iter().map(|part| written(model, part)).skip_while(is_blank))
        }),
    };
    text.unwrap_or_else(|| HOLE.into())
}

fn joined(parts: impl Iterator<Item = String>) -> Option<String> {
    parts.reduce(|path, part| join(&path, &part, false))
}

/// The whole path expression that `start` is written in.
pub fn path_expression<'t>(model: &Model<'t>, start: Node<'t>) -> Node<'t> {
    let longer = |&part: &Node<'t>| {
        let method = part.method_call().map(Node::from);
        let joins = |parts: Vec<Node<'t>>| method.is_some() || parts.contains(&part);
        method
            .or(part.parent())
            .filter(|&up| up.is(Kind::Concat) || written_parts(model, up).is_some_and(joins))
    };
    std::iter::successors(Some(start), longer).last().unwrap_or(start)
}

pub fn of_mint<'t>(model: &Model<'t>, mint: &MintCall<'t>, node: Node<'t>, site: Span) -> String {
    // An option that comes through a variable, or a guard made in an earlier statement, is not the
    // site's own text.
    let call = mint.call.span();
    let own = |part: Node<'t>| {
        (node.file() == part.file()
            && (site.covers(call) || call.covers(site))
            && mint.call.covers(part))
        .then(|| written(model, part))
    };
    let path =
        joined(mint.parent(model).node().into_iter().chain(mint.prefix(model)).filter_map(own));
    let (path, suffix) =
        (path.unwrap_or_default(), mint.suffix(model).and_then(own).unwrap_or_default());
    format!("{} {}", mint.label, tidy(&format!("{}{HOLE}{suffix}", without_unknown_start(&path))))
}

pub fn of_root<'t>(model: &Model<'t>, label: &str, site: Node<'t>) -> String {
    let text = written(model, path_expression(model, site));
    let mut words = text.split_whitespace();
    // In a longer string, the path is the word that goes on from a hole.
    let word = match words.clone().nth(1) {
        Some(_) => {
            words.find_map(|word| Some(&word[word.find(&format!("{HOLE}/"))?..])).unwrap_or("")
        }
        None => &text,
    };
    format!("{label} {}", tidy(without_unknown_start(word))).trim_end().to_owned()
}

pub fn of_literal<'t>(model: &Model<'t>, site: Node<'t>) -> String {
    let first_path = |node| {
        let text = written(model, node);
        Some(model.roots.first_path(&text)?.path.of(&text).to_owned())
    };
    let path = first_path(path_expression(model, site)).or_else(|| first_path(site));
    tidy(&path.unwrap_or_else(|| written(model, site)))
}

pub fn of_call(name: &str, strings: &[String]) -> String {
    format!("{name} {}", tidy(&strings.join(" "))).trim_end().to_owned()
}

fn without_unknown_start(path: &str) -> &str {
    if path.starts_with(HOLE) { path.trim_start_matches([HOLE, '/']) } else { path }
}

fn tidy(text: &str) -> String {
    let mut tidied = String::new();
    for c in text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(LONGEST) {
        if c != HOLE || !tidied.ends_with('*') {
            tidied.push(if c == HOLE { '*' } else { c });
        }
    }
    tidied
}
