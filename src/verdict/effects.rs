//! What one call shows about a path that is made by hand: that it is created, or that it exists.

use super::shell;
use crate::catalog::{Creator, Role, Slot, WORDS, has};
use crate::flow::Flow;
use crate::ir::{Call, Kind, Node};
use crate::semantic::mints::builder_chain;
use crate::semantic::{Model, Step};

/// Stands for the path in a command's text.
const PATH: &str = "\u{1}";

pub fn creates<'t>(model: &Model<'t>, call: Call<'t>, flow: &Flow<'t>) -> bool {
    model.roles(call).iter().any(|role| match role {
        Role::Creator(creator) => flow.is_path() && is_given(model, creator, call, flow.node),
        Role::Command => {
            flow.shape.iter().all(|step| !matches!(step, Step::Key(_)))
                && shell::creates(&script(model, call, flow), PATH)
        }
        _ => false,
    })
}

pub fn command_removes<'t>(model: &Model<'t>, call: Call<'t>, flow: &Flow<'t>) -> bool {
    has!(model.roles(call), Role::Command) && shell::removes(&script(model, call, flow), PATH)
}

fn is_given<'t>(
    model: &Model<'t>,
    Creator { path: slot, mode, after, .. }: &Creator,
    call: Call<'t>,
    path: Node<'t>,
) -> bool {
    let asks_for_it = |link: Call<'t>| {
        let owner = link.receiver().map_or("", Node::text);
        after.iter().any(|name| name == model.callee_name(link) || name == owner)
            && !model.is_constant(model.argument(link, &Slot::FIRST), false)
    };
    let writes =
        |mode| model.argument(call, mode).node().is_some_and(|mode| asks_to_write(model, mode));
    model.argument(call, slot).is(path)
        && mode.as_ref().is_none_or(writes)
        && (after.is_empty() || builder_chain(model, call).into_iter().any(asks_for_it))
}

fn asks_to_write<'t>(model: &Model<'t>, mode: Node<'t>) -> bool {
    let letters = model.constant_text(mode).and_then(|mode| mode.split([':', '|']).next());
    letters.is_some_and(|letters| letters.contains(['w', 'a', 'x']))
        || mode.is(Kind::True)
        || mode.subexpressions().any(|flag| WORDS.create_flags.has(flag.text()))
}

/// The words that a call runs, those of its builder first, with `PATH` for the argument that holds
/// the flow.
fn script<'t>(model: &Model<'t>, call: Call<'t>, flow: &Flow<'t>) -> String {
    let links = builder_chain(model, call).into_iter().rev().chain([call]);
    let words = links.flat_map(|link| link.arguments()).flat_map(|argument| {
        let items = model.command_words(argument).into_iter().enumerate();
        items.map(move |(index, word)| match flow.shape[..] {
            [] if argument == flow.node => {
                flow.command.map_or(PATH.into(), |it| spelled_around(model, it))
            }
            [Step::Position(at)] if argument == flow.node && at == index => PATH.into(),
            _ => word,
        })
    });
    words.collect::<Vec<_>>().join(" ")
}

/// The string that a path is a part of.
fn spelled_around<'t>(model: &Model<'t>, path: Node<'t>) -> String {
    let parts = path.parent().into_iter().flat_map(Node::parts);
    parts
        .map(
            |part| {
                if part == path {
                    PATH.into()
                } else {
                    model.values(part)[0].pattern().into_owned()
                }
            },
        )
        .collect()
}
