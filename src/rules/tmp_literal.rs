//! `tmp-literal`: strings, and constant pieces put together, that name a path in the shared root.

use super::{Site, identity};
use crate::catalog::{Role, Slot, has};
use crate::diagnostic::Rule;
use crate::ir::{Call, Kind, Node, Nodes};
use crate::roots::{HOLE, Hit, is_absolute, is_slash};
use crate::semantic::{Joined, Model, Value, caps, join};
use crate::verdict::Thoroughness;
use crate::verdict::creation::{Start, judge_hand_made};

pub struct Literal<'t> {
    pub node: Node<'t>,
    text: String,
    hit: Hit,
}

impl<'t> Literal<'t> {
    fn new(model: &Model<'t>, node: Node<'t>, text: String) -> Option<Self> {
        Some(Self { node, hit: model.roots.first_path(&text)?, text })
    }

    fn spelled_by(model: &Model<'t>, node: Node<'t>) -> Option<Self> {
        Self::new(model, node, spell(model, node))
    }

    pub fn start(&self) -> Start<'_> {
        match self.hit.path.start == 0 && !self.text.contains('\n') {
            true if self.text[self.hit.root_end..].chars().all(is_slash) => Start::BareLiteral,
            true => Start::Literal,
            // It is a command or a URL with a path in it.
            false => Start::Script(&self.text, self.hit.path.of(&self.text)),
        }
    }

    /// Node's `join(base, "/tmp")` keeps its base, and so does `base.concat("/tmp")`.
    fn is_suffix(&self, model: &Model<'t>) -> bool {
        let has_base = |Joined { parts, resets }: Joined<'t>| {
            let mut earlier = parts.into_iter().take_while(|&part| part != self.node);
            !resets && earlier.any(|part| !spell(model, part).chars().all(is_slash))
        };
        self.hit.path.start == 0
            && (is_appended(model, self.node)
                || self.node.parent().and_then(|up| model.joined(up)).is_some_and(has_base))
    }
}

pub fn check<'t>(model: &Model<'t>, literal: &Literal<'t>, thoroughness: Thoroughness) -> Site {
    let what = identity::of_literal(model, literal.node);
    let message = format!("`{what}` is a fixed path in the shared temp root");
    let judgement = judge_hand_made(model, literal.node, literal.start(), thoroughness);
    Site::new(Rule::TmpLiteral, literal.node, what, message, judgement)
}

/// A string that is no temp path by itself, but can complete one.
pub fn is_root_piece(model: &Model, text: &str) -> bool {
    text.len() <= caps::STRING
        && !text.contains(char::is_whitespace)
        && model.roots.may_complete(text)
        && model.roots.first_path(text).is_none()
}

/// The whole string that a node is part of, if the node can hold the name of a root.
pub fn string_around<'t>(model: &Model<'t>, node: Node<'t>) -> Option<Node<'t>> {
    let may_spell_root = match node.kind() {
        Kind::Text => model.roots.may_complete(node.text()),
        Kind::Name | Kind::Member if !node.is_written() => {
            model.constant_text(node).is_some_and(|text| is_root_piece(model, text))
        }
        _ => false,
    };
    may_spell_root.then(|| whole_string(model, node))
}

fn whole_string<'t>(model: &Model<'t>, node: Node<'t>) -> Node<'t> {
    let strings = node
        .climb()
        .take_while(|&(part, up)| up.is(Kind::Concat) && !stands_alone(model, part, up));
    strings.last().map_or(node, |(_, top)| top)
}

/// Whether a part is a format string's argument that is a temp path by itself, as in
/// `format!("in {}", "/tmp")`.
fn stands_alone(model: &Model, part: Node, string: Node) -> bool {
    let ends_word = |before: Node| {
        before.string().is_some_and(|it| !it.ends_with(|c: char| c.is_alphanumeric() || c == '.'))
    };
    part.span().start >= string.span().end
        && part.string().is_some_and(|text| model.roots.first_path(text).is_some())
        && string.parts().take(part.position()).next_back().is_none_or(ends_word)
}

/// The literal that a whole string is, or that it completes.
pub fn literal_at<'t>(model: &Model<'t>, string: Node<'t>) -> Option<Literal<'t>> {
    let own =
        |string| Literal::spelled_by(model, string).filter(|literal| !literal.is_suffix(model));
    let completed = || {
        let longer = |&path: &Node<'t>| Some(whole_string(model, model.path_built_from(path)?));
        let literal = std::iter::successors(longer(&string), longer)
            .find_map(|it| Literal::spelled_by(model, it))?;
        // A path that was already in the root before this piece is the earlier piece's finding.
        let pieces = literal
            .node
            .subexpressions()
            .filter(|it| it.is(Kind::Text))
            .map(|it| whole_string(model, it));
        pieces
            .filter(|&piece| piece != literal.node)
            .all(|piece| own(piece).is_none())
            .then_some(literal)
    };
    let literal = own(string).or_else(completed).or_else(|| completed_by_push(model, string))?;
    (!is_pattern_or_specifier(model, literal.node)).then_some(literal)
}

/// `path.push("tmp")`, where the path was `/`.
fn completed_by_push<'t>(model: &Model<'t>, piece: Node<'t>) -> Option<Literal<'t>> {
    let pushes = |&call: &Call<'t>| has!(model.roles(call), Role::Insert);
    let push = piece.passed_to().filter(|call| call.arguments().only().is_some()).filter(pushes)?;
    let path = push.receiver().filter(|path| path.is(Kind::Name))?;
    let Some(Value::Text(start)) = model.values(path).pop().filter(|it| is_absolute(&it.pattern()))
    else {
        return None;
    };
    let earlier =
        model.all_reads(path).take_while(|&read| read != path).filter_map(Node::method_call);
    let earlier = earlier.filter(pushes).filter_map(|call| call.argument(0));
    let before = earlier.fold(start, |path, part| join(&path, &spell(model, part), true));
    let literal = Literal::new(model, piece, join(&before, &spell(model, piece), true));
    literal.filter(|_| !starts_in_root(model, &before))
}

/// `base.concat("/tmp")` goes on from its receiver, unless that is a list, is empty or ends a word.
fn is_appended<'t>(model: &Model<'t>, string: Node<'t>) -> bool {
    let call = string.passed_to().filter(|&call| {
        call.argument(0) == Some(string) && has!(model.roles(call), Role::Appender)
    });
    call.and_then(Call::receiver).is_some_and(|base| {
        let is_fresh =
            |node: Node| node.is(Kind::List) || node.as_call().is_some_and(Call::constructs);
        let is_open =
            |value: &Value| value.pattern().ends_with(|c: char| c == HOLE || c.is_alphanumeric());
        !model.origin_nodes(base).any(is_fresh) && model.values(base).iter().all(is_open)
    })
}

fn is_pattern_or_specifier<'t>(model: &Model<'t>, literal: Node<'t>) -> bool {
    let is_part =
        |up: Node| matches!(up.kind(), Kind::Concat | Kind::Sequence | Kind::Keyed | Kind::List);
    let argument = literal.climb().find(|&(_, up)| !is_part(up));
    argument.and_then(|(argument, up)| Some((argument, up.as_call()?))).is_some_and(
        |(argument, call)| {
            (model.is_loader(call) || has!(model.roles(call), Role::Pattern | Role::Mock))
                && (call.argument(0) == Some(argument)
                    || model.argument(call, &Slot::FIRST).is(argument))
        },
    )
}

/// An expression's text with its constant pieces put in. What is a finding of its own is a hole.
fn spell<'t>(model: &Model<'t>, node: Node<'t>) -> String {
    if let Some(text) = node.string() {
        text.into()
    } else if node.is(Kind::Concat) {
        node.parts()
            .map(
                |part| {
                    if stands_alone(model, part, node) { HOLE.into() } else { spell(model, part) }
                },
            )
            .collect()
    } else if let Some(Joined { parts, resets }) = model.joined(node) {
        parts.into_iter().fold(String::new(), |path, part| join(&path, &spell(model, part), resets))
    } else if let Some(inner) = model.converted_by(node) {
        spell(model, inner)
    } else if matches!(node.kind(), Kind::Name | Kind::Member)
        && let [Value::Text(only)] = &model.values(node)[..]
        && !(only.is_empty() || only.contains(char::is_control) || starts_in_root(model, only))
    {
        only.clone()
    } else {
        HOLE.into()
    }
}

fn starts_in_root(model: &Model, text: &str) -> bool {
    (is_absolute(text) && model.roots.root_len(text).is_some())
        || model.roots.first_path(text).is_some()
}
