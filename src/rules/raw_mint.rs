//! `raw-mint` and `placed-mint`: a temp path is made, and its removal is left to the caller.

use super::guards::{Cause, Defeat};
use super::{Site, identity, self_cleaning, temp_root};
use crate::catalog::{Cleanup, Shape};
use crate::diagnostic::{Rule, Verdict};
use crate::flow::{Flow, Removal};
use crate::ir::{Call, Kind, Node};
use crate::semantic::mints::{MintCall, Place, mint_at};
use crate::semantic::{Model, Step};
use crate::source::Span;
use crate::verdict::{self, Outcome, Subject};

pub fn check<'t>(model: &Model<'t>, call: Call<'t>) -> Option<Site> {
    let mint = mint_at(model, call).filter(|mint| !self_cleaning::cleans_itself(model, mint))?;
    let message = format!("`{}` mints a temp path", mint.label);
    Some(site(model, &mint, *call, call.span(), &message, judge(model, &mint)))
}

pub fn check_defeat<'t>(model: &Model<'t>, defeat: &Defeat<'t>) -> Site {
    let (message, outcome) = match defeat.cause {
        Cause::Call { name, subject } => {
            let holders =
                model.writes_reaching(subject).into_iter().filter(|write| write.is_written());
            let starts = holders.chain([defeat.node, subject]).map(Flow::at).collect();
            let outcome = verdict::judge(model, starts, &Subject::at(defeat.node));
            (format!("`{name}` stops the cleanup of a temp path"), outcome)
        }
        Cause::Static(name) => (
            "a guard in a `static` never removes its temp path".into(),
            Outcome::new(Verdict::Leaks, name, "a static is never dropped"),
        ),
    };
    site(model, &defeat.guard, defeat.node, defeat.span, &message, outcome)
}

fn site<'t>(
    model: &Model<'t>,
    mint: &MintCall<'t>,
    node: Node<'t>,
    span: Span,
    says: &str,
    outcome: Outcome,
) -> Site {
    let (rule, place) = match mint.place(model) {
        Place::SharedRoot => (Rule::RawMint, "the shared temp root"),
        Place::WorkingDirectory => (Rule::RawMint, "the working directory"),
        Place::Elsewhere => (Rule::PlacedMint, "a directory of the caller's choice"),
    };
    let what = identity::of_mint(model, mint, node.span().to(span));
    Site { span, ..Site::new(rule, node, what, format!("{says} in {place}"), outcome) }
}

pub fn judge<'t>(model: &Model<'t>, mint: &MintCall<'t>) -> Outcome<'t> {
    let is_given = |slot| mint.argument(model, slot).node().is_some();
    let own_depth =
        i32::from(mint.row.result == Shape::Inside || mint.row.inside_with.iter().any(is_given));
    let result = Flow { depth: own_depth, ..Flow::at(mint.call) };
    let mut starts = vec![if mint.row.result == Shape::Pair {
        result.inside(Step::Position(1))
    } else {
        result
    }];
    let mut outcome = Outcome::LEAKS;
    if let Some(callback) = callback_of(model, mint) {
        // It is given an error, the path, and last a function that removes it.
        for function in model.functions(callback) {
            let mut parameters = function.parameters().skip(1);
            starts.extend(parameters.next().map(Flow::at));
            starts
                .extend(parameters.next_back().map(|it| Flow::at(it).removed_by(Removal::at(it))));
        }
        if model.origins(callback).iter().any(|origin| origin.node().is_none()) {
            outcome = Outcome::unknown(callback, "this callback receives it");
        }
    }
    outcome.improve(verdict::judge(
        model,
        starts,
        &Subject { own_depth, ..Subject::at(mint.call) },
    ));
    outcome
}

fn callback_of<'t>(model: &Model<'t>, mint: &MintCall<'t>) -> Option<Node<'t>> {
    let last = mint.call.arguments().next_back()?;
    let takes_one = model.catalog.data.callbacks && mint.row.cleanup != Cleanup::Itself;
    let may_be_one = last.is(Kind::Function) || mint.call.arguments().len() > 1;
    mint.callback.or((takes_one && may_be_one && Some(last) != mint.prefix(model)).then_some(last))
}

/// Whether a root or a literal is written in a mint's arguments, and so belongs to that finding.
pub fn is_argument<'t>(model: &Model<'t>, site: Node<'t>) -> bool {
    let mut around = site
        .climb()
        .take_while(|&(_, up)| !up.is(Kind::Function) || temp_root::is_in_default(model, up));
    around.any(|(child, _)| child.passed_to().is_some_and(|call| mint_at(model, call).is_some()))
}
