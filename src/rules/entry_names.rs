//! The names that sites give to entries in the temp root, for tracing a leftover back to its line.

use super::defeats::{self, Cause};
use super::{RootUse, candidates, identity, raw_mint, root_uses, self_cleaning};
use crate::catalog::{GivenName, NameForm, PrefixIs, Slot, is_default_prefix};
use crate::diagnostic::{NamePattern, RandomPart, Verdict};
use crate::ir::{File, Kind, Node};
use crate::roots::{HOLE, is_slash};
use crate::semantic::mints::{MintCall, Place, mint_at};
use crate::semantic::{Given, Model, Value};
use crate::source::Span;
use crate::verdict::Thoroughness;
use crate::verdict::creation::{Start, first_push_onto, hand_made};

/// Self-cleaning mints are among them.
pub fn entry_names<'t>(
    model: &Model<'t>,
    file: &'t File,
    needles: &[usize],
) -> Vec<(Span, NamePattern)> {
    let candidates = candidates::find(model, file, Some(needles));
    let mut names = Vec::new();
    let mut add =
        |span, patterns: Vec<_>| names.extend(patterns.into_iter().map(|pattern| (span, pattern)));
    let defeats = defeats::defeats(model, &candidates);
    for defeat in &defeats {
        let verdict =
            if let Cause::Static(_) = defeat.cause { Verdict::Leaks } else { Verdict::Unknown };
        add(defeat.span, minted_by(model, &defeat.guard, verdict));
    }
    let mints = candidates.iter().filter_map(|&node| mint_at(model, node));
    for mint in mints.filter(|mint| defeats.iter().all(|defeat| defeat.guard.call != mint.call)) {
        let verdict = match self_cleaning::cleans_itself(model, &mint) {
            true => Verdict::Cleaned,
            false => raw_mint::judge(model, &mint, Thoroughness::Local).outcome.verdict,
        };
        add(mint.call.span(), minted_by(model, &mint, verdict));
    }
    for used in root_uses(model, &candidates) {
        let (paths, _) = model.bounded(|| paths_from(model, &used));
        add(
            used.node().span(),
            paths.iter().filter_map(|path| entry_at(model, path, "", RandomPart::None)).collect(),
        );
    }
    names.dedup();
    names
}

fn paths_from<'t>(model: &Model<'t>, used: &RootUse<'t>) -> Vec<Value> {
    let start = match used {
        RootUse::Literal(literal) => literal.start(),
        RootUse::Root(_) => Start::Root,
    };
    if let Start::Script(_, path) = start {
        return vec![Value::Text(path.into())];
    }
    let (made, written) =
        (hand_made(model, used.node(), start), identity::path_expression(model, used.node()));
    let mut paths: Vec<_> = made
        .iter()
        .map(|made| made.path.node)
        .chain([written])
        .flat_map(|end| model.values(end))
        .collect();
    // `let mut path = root; path.push("name")`
    let assignment = written.assigned_by().filter(|_| !made.is_empty());
    if let Some(name) = assignment.and_then(|it| first_push_onto(model, it.target())?.argument(0)) {
        let base = model.values(written).swap_remove(0);
        paths.extend(model.values(name).iter().map(|name| base.join(name, true)));
    }
    paths
}

fn minted_by<'t>(model: &Model<'t>, mint: &MintCall<'t>, verdict: Verdict) -> Vec<NamePattern> {
    if !matches!(mint.place(model), Place::SharedRoot | Place::SharedRootByDefault) {
        return Vec::new();
    }
    let values = |node: Option<Node<'t>>| {
        node.into_iter().flat_map(|node| model.values(node)).filter(|it| *it != Value::Null)
    };
    let patterns =
        |node| values(node).map(|value| value.pattern().into_owned()).collect::<Vec<_>>();
    let option = |slot: &Option<Slot>| {
        patterns(slot.as_ref().and_then(|slot| mint.argument(model, slot).node()))
    };
    let prefixes: Vec<_> = values(mint.prefix(model)).collect();
    let given = GivenName {
        whole: option(&mint.row.name),
        templates: option(&mint.row.template),
        prefixes: patterns(mint.prefix(model)),
        suffix: patterns(mint.suffix(model)).into_iter().next(),
    };
    let parent =
        values(mint.parent(model).node()).find(|parent| parent.below_root(model.roots).is_some());
    let parent = parent.unwrap_or(Value::Root(String::new()));
    let pattern = |NameForm { prefix, suffix, random, is_default }| {
        let rooted =
            prefixes.iter().find(|it| matches!(it, Value::Root(_)) && it.pattern() == prefix);
        let prefix = rooted.cloned().unwrap_or(Value::Text(prefix));
        let path =
            if mint.row.prefix_is == PrefixIs::Path { prefix } else { parent.join(&prefix, true) };
        let pattern = entry_at(model, &path, &suffix, random)?;
        Some(match pattern.random {
            // The name is fixed, or the mint is inside a folder of the root, which is the entry.
            RandomPart::None => pattern,
            _ => NamePattern {
                is_default: is_default || is_default_prefix(&pattern.prefix),
                is_directory: mint.row.directory,
                is_private: mint.row.private,
                verdict,
                ..pattern
            },
        })
    };
    NameForm::all(mint.row, random_part(model, mint), &given)
        .into_iter()
        .filter_map(pattern)
        .collect()
}

fn random_part<'t>(model: &Model<'t>, mint: &MintCall<'t>) -> RandomPart {
    let Some(random) = &mint.row.random else {
        return if mint.is_own {
            RandomPart::OfHelper(mint.label.clone())
        } else {
            RandomPart::Unknown
        };
    };
    let alphabet = random.alphabet.clone();
    let Some(length) = random.length else { return RandomPart::AnyLength { alphabet } };
    let length = match random.length_from.as_ref().map(|slot| mint.argument(model, slot)) {
        None | Some(Given::Absent) => Some(length),
        Some(given) => {
            given.node().filter(|it| it.is(Kind::Number)).and_then(|it| it.text().parse().ok())
        }
    };
    length.map_or(RandomPart::Unknown, |length| RandomPart::Exactly { length, alphabet })
}

/// The entry directly in the root, or beside it, that a path is, or lies in.
fn entry_at(model: &Model, path: &Value, suffix: &str, random: RandomPart) -> Option<NamePattern> {
    let below = path.below_root(model.roots)?;
    let rest = if random == RandomPart::None { String::new() } else { format!("{HOLE}{suffix}") };
    let literal = if let Value::Text(path) = path { Some(format!("{path}{rest}")) } else { None };
    // Without a separator the name goes on from the root's own, and the entry lies beside the root.
    let (above, below) =
        match literal.is_none() && !below.starts_with(is_slash) && !below.starts_with(HOLE) {
            true => (format!("../{HOLE}"), below),
            false => (String::new(), below.strip_prefix(is_slash)?),
        };
    let (prefix, suffix, random) = match below.split_once(is_slash) {
        Some((folder, _)) => (folder, "", RandomPart::None),
        None => (below, suffix, random),
    };
    (!prefix.is_empty() || random != RandomPart::None).then_some(NamePattern {
        prefix: above + prefix,
        suffix: suffix.into(),
        random,
        is_default: false,
        literal,
        is_directory: None,
        is_private: false,
        is_suppressed: false,
        verdict: Verdict::Unknown,
    })
}
