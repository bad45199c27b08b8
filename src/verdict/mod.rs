//! Follows a path to a verdict: who removes it, when, and who else can reach it.

mod assertions;
mod callers;
mod conditions;
mod contents;
pub mod creation;
mod drop;
mod effects;
mod hand_made;
mod receipts;
mod removals;
mod search;
mod shell;
mod teardown;
mod twins;

pub use callers::Thoroughness;
pub use contents::{BESIDE, judge_siblings};
pub use receipts::Receipt;
pub use search::{Judgement, judge};
pub use shell::mints_in_shell;

use crate::diagnostic::Verdict;
use crate::flow::{self, Event, Flow};
use crate::ir::{Function, Location, Node, Nodes};
use crate::semantic::{Model, guesses};

#[derive(Clone)]
pub struct Outcome {
    pub verdict: Verdict,
    pub evidence: Option<(Location, &'static str)>,
}

impl Outcome {
    pub const LEAKS: Self = Self::plain(Verdict::Leaks);
    pub const NOT_CREATED: Self = Self::plain(Verdict::NotCreated);
    const UNKNOWN: Self = Self::plain(Verdict::Unknown);

    const fn plain(verdict: Verdict) -> Self {
        Self { verdict, evidence: None }
    }

    pub fn new<'t>(verdict: Verdict, at: impl Into<Node<'t>>, label: &'static str) -> Self {
        Self { verdict, evidence: Some((at.into().location(), label)) }
    }

    pub fn unknown<'t>(at: impl Into<Node<'t>>, label: &'static str) -> Self {
        Self::new(Verdict::Unknown, at, label)
    }

    fn is_cleaned(&self) -> bool {
        self.verdict == Verdict::Cleaned
    }

    /// Of the things that happen to one path, the one that says most about its removal wins.
    pub fn improve(&mut self, other: Self) {
        use Verdict::{Cleaned, Leaks, LeaksOnFailure, Unknown};
        let rank = |it: &Self| {
            let order = [Leaks, Unknown, LeaksOnFailure, Cleaned];
            (order.iter().position(|&verdict| verdict == it.verdict), it.evidence.is_some())
        };
        if rank(&other) > rank(self) {
            *self = other;
        }
    }
}

/// What is judged: where the path came to exist, as seen from one function.
#[derive(Clone, Copy)]
pub struct Subject<'a, 't> {
    /// The mint, or the call that returned it.
    pub anchor: Node<'t>,
    /// The mint, wherever the anchor is.
    pub made: Node<'t>,
    pub is_mint: bool,
    /// For a path that is made by hand, the calls that create it.
    pub creations: &'a [Node<'t>],
    /// The depth of the value that the API returns.
    pub own_depth: i32,
    /// Whether it is a directory or a file, where that is known.
    pub is_directory: Option<bool>,
    /// What the mint's own handle can remove, where that is not everything.
    pub handle_removes: Option<crate::catalog::Removes>,
    pub thoroughness: Thoroughness,
}

impl<'t> Subject<'_, 't> {
    pub fn at(made: impl Into<Node<'t>>, thoroughness: Thoroughness) -> Self {
        let made = made.into();
        Self {
            anchor: made,
            made,
            is_mint: false,
            creations: &[],
            own_depth: 0,
            is_directory: None,
            handle_removes: None,
            thoroughness,
        }
    }

    /// A function that builds a path by hand and creates it there is as good as a mint.
    fn is_like_mint(&self) -> bool {
        let is_beside = |function: Function| self.creations.iter().any(|&it| function.covers(it));
        self.is_mint || self.made.function().is_some_and(is_beside)
    }

    fn is_in(&self, node: impl Into<Node<'t>>) -> bool {
        let node = node.into();
        node.covers(self.anchor) || self.creations.iter().any(|&made| node.covers(made))
    }
}

/// What one event means for the verdict.
enum Effect<'t> {
    Settled(Outcome),
    /// The removal that is there cannot work, which settles what would otherwise be unknown.
    Defeated(Outcome),
    /// The function that has the path removes it, which says nothing of the runs in which it hands
    /// it back.
    InOwner(Outcome, crate::ir::Function<'t>),
    /// It is removed when something fails.
    OnFailure(Outcome),
    /// It depends on what becomes of this value.
    Follow(Flow<'t>),
    None,
}

/// The events of one step, where a function such as `getRealPath` is taken to give its path back.
fn step<'t>(model: &Model<'t>, from: &Flow<'t>) -> impl Iterator<Item = Event<'t>> {
    flow::step(model, from).into_iter().map(|event| match event {
        Event::Call { call, .. }
            if from.is_path()
                && call.arguments().only() == Some(from.node)
                && guesses::names_conversion(model.callee_name(call)) =>
        {
            Event::Next(from.to(call))
        }
        event => event,
    })
}
