//! `raw-mint` and `placed-mint`: a temp path is made, and its removal is left to the caller.

use super::defeats::{Cause, Defeat};
use super::{Effort, Site, identity, outlived, self_cleaning, temp_root};
use crate::catalog::{Cleanup, Removes, Role, Shape, has};
use crate::diagnostic::{Rule, Verdict};
use crate::flow::{Flow, Removal};
use crate::ir::{Call, Kind, Node};
use crate::semantic::mints::{MintCall, Place, handed_mint, mint_at};
use crate::semantic::{Model, Step};
use crate::source::Span;
use crate::verdict::{self, Judgement, Outcome, Subject, Thoroughness};

pub fn check<'t>(model: &Model<'t>, call: Call<'t>, effort: Effort) -> Option<Site> {
    let mint = mint_at(model, call)
        .or_else(|| handed_mint(model, call))
        .or_else(|| shell_mint(model, call))?;
    site(
        model,
        &mint,
        *call,
        call.span(),
        effort,
        |thoroughness| match self_cleaning::cleans_itself(model, &mint) {
            true => outlived::check(model, &mint, thoroughness),
            false => Some((
                format!("`{}` mints a temp path", mint.label),
                judge(model, &mint, thoroughness),
            )),
        },
    )
}

/// `execSync("mktemp -d")`
fn shell_mint<'t>(model: &Model<'t>, call: Call<'t>) -> Option<MintCall<'t>> {
    let script =
        || Vec::from_iter(call.arguments().flat_map(|it| model.command_words(it))).join(" ");
    (has!(model.roles(call), Role::Command) && verdict::mints_in_shell(&script()))
        .then(|| MintCall::of_row(model, call, "(shell).mktemp"))?
}

pub fn check_defeat<'t>(model: &Model<'t>, defeat: &Defeat<'t>, effort: Effort) -> Option<Site> {
    site(model, &defeat.guard, defeat.node, defeat.span, effort, |thoroughness| {
        Some(match defeat.cause {
            Cause::Call { name, subject } => {
                let holders =
                    model.writes_reaching(subject).into_iter().filter(|it| it.is_written());
                let starts = holders.chain([defeat.node, subject]).map(Flow::at).collect();
                let subject = Subject {
                    is_mint: true,
                    is_directory: defeat.guard.row.directory,
                    ..Subject::at(defeat.node, thoroughness)
                };
                (
                    format!("`{name}` stops the cleanup of a temp path"),
                    verdict::judge(model, starts, &subject),
                )
            }
            Cause::Static(name) => (
                "a guard in a `static` never removes its temp path".into(),
                Outcome::new(Verdict::Leaks, name, "a static is never dropped").into(),
            ),
        })
    })
}

fn site<'t>(
    model: &Model<'t>,
    mint: &MintCall<'t>,
    node: Node<'t>,
    span: Span,
    effort: Effort,
    judge: impl FnOnce(Thoroughness) -> Option<(String, Judgement)>,
) -> Option<Site> {
    let place = std::cell::LazyCell::new(|| mint.place(model));
    let is_unseen = mint.row.cleanup == Cleanup::Never && *place == Place::Elsewhere;
    let (says, judgement) = judge(if is_unseen { effort.placed } else { effort.others })?;
    let (rule, phrase) = match *place {
        Place::SharedRoot | Place::SharedRootByDefault => (Rule::RawMint, "the shared temp root"),
        Place::WorkingDirectory => (Rule::RawMint, "the working directory"),
        Place::Elsewhere => (Rule::PlacedMint, "a directory of the caller's choice"),
    };
    let what = identity::of_mint(model, mint, node, node.span().to(span));
    let site = Site::new(rule, node, what, format!("{says} in {phrase}"), judgement);
    Some(Site { span, was_placed: *place == Place::SharedRootByDefault, ..site })
}

pub fn judge<'t>(model: &Model<'t>, mint: &MintCall<'t>, thoroughness: Thoroughness) -> Judgement {
    let row = mint.row;
    let is_given = |slot| mint.argument(model, slot).node().is_some();
    let own_depth = i32::from(row.result == Shape::Inside || row.inside_with.iter().any(is_given));
    // `to_thread(partial(mkdtemp, …))` gives the path.
    let maker = mint
        .call
        .passed_to()
        .filter(|_| has!(model.roles(mint.call), Role::Partial { .. }))
        .unwrap_or(mint.call);
    let result = Flow { depth: own_depth, is_known_by_child: own_depth > 0, ..Flow::at(maker) };
    let mut starts = vec![match row.result {
        Shape::Pair => result.inside(Step::Position(1)),
        _ => result,
    }];
    let is_run_at_once = has!(model.roles(maker), Role::Runner { .. } | Role::Command);
    let mut doubt = (mint.skipped > 0 && !is_run_at_once)
        .then(|| Outcome::unknown(mint.call, "other code calls it"));
    if let Some(callback) = callback_of(model, mint) {
        // It is given an error, the path, and last a function that removes it.
        for function in model.functions(callback) {
            let mut parameters = function.parameters().skip(1);
            starts.extend(parameters.next().map(Flow::at));
            starts
                .extend(parameters.next_back().map(|it| Flow::at(it).removed_by(Removal::at(it))));
        }
        if model.origins(callback).iter().any(|origin| origin.node().is_none()) {
            doubt = Some(Outcome::unknown(callback, "this callback receives it"));
        }
    }
    let is_lacking = |slot| !model.is_constant(mint.argument(model, slot), true);
    let handle_removes = row.needs.iter().any(is_lacking).then_some(Removes::EmptyDirectory);
    let subject = Subject {
        is_mint: true,
        own_depth,
        is_directory: row.directory,
        handle_removes,
        ..Subject::at(mint.call, thoroughness)
    };
    let mut judgement = verdict::judge(model, starts.clone(), &subject);
    if let Some(mut doubt) = doubt {
        doubt.improve(judgement.outcome);
        judgement = doubt.into();
    }
    if judgement.outcome.verdict != Verdict::Leaks && thoroughness != Thoroughness::Local {
        let (sibling, _) = model.bounded(|| verdict::judge_siblings(model, &starts, &subject));
        judgement.outcome = sibling
            .filter(|it| it.verdict < judgement.outcome.verdict)
            .unwrap_or(judgement.outcome);
    }
    judgement
}

fn callback_of<'t>(model: &Model<'t>, mint: &MintCall<'t>) -> Option<Node<'t>> {
    let last = mint.call.arguments().next_back()?;
    let takes_one =
        model.catalog.data.callbacks && mint.skipped == 0 && mint.row.cleanup != Cleanup::Itself;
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
