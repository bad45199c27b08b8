//! Follows a value forward: through expressions, variables, collections and functions.
//!
//! `step` says what happens to a value next, and a `Worklist` holds the values still to follow.
//! What those events mean is for the layers above to say.

mod calls;
pub mod diversions;
mod operands;
mod stores;
mod subclasses;
mod worklist;

pub use worklist::Worklist;

use crate::catalog::{Role, has};
use crate::ir::{Call, Class, Function, Node};
use crate::semantic::{Model, Sought, Step, caps};

/// A value at one expression.
#[derive(Clone)]
pub struct Flow<'t> {
    pub node: Node<'t>,
    /// The steps from the expression's value to the followed one, last first.
    pub shape: Vec<Step<'t>>,
    /// How many names were joined onto the path.
    pub depth: i32,
    /// Text was added to the path's last name, so it is another path.
    pub sibling: bool,
    /// It was made by a joiner, so its `name` is its last part, not the path that a handle holds.
    pub joined: bool,
    /// The value is not the path, but a function that removes it.
    pub removal: Option<Removal<'t>>,
    /// The functions that it went into, innermost last.
    pub frames: Vec<Frame<'t>>,
    /// The variables and fields that held it.
    pub holders: Vec<Node<'t>>,
    /// An assignment whose variable was read in another function. A later one may replace it first.
    pub shared_by: Option<Node<'t>>,
    /// A branch or an assignment because of which another value may be here instead.
    pub diverted_by: Option<Node<'t>>,
    pub purpose: Purpose,
    /// The call through which it was followed into code that only borrows it.
    pub lent_to: Option<Call<'t>>,
    /// The calls of constructors and methods that it went into, each with the frames at that call.
    pub instances: Vec<(Call<'t>, Vec<Frame<'t>>)>,
    /// In the code of a base class, the subclass that `this` is an instance of.
    pub subclass: Option<Class<'t>>,
    /// The value is a command, of which this expression is the path.
    pub command: Option<Node<'t>>,
    /// That the value holds the path is only a guess.
    pub is_guessed: bool,
    /// The value is a path inside the followed one, which no variable holds here.
    pub is_known_by_child: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Any,
    /// To see whether a path in the root is created, or goes out of sight.
    Use,
    /// Only to see whether the path is created. Most literals are test data, and following those
    /// into every object and function would cost much and find little.
    Creation,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Frame<'t> {
    pub function: Function<'t>,
    /// The call or, where the function was handed to one, that argument.
    pub site: Node<'t>,
    pub handed_over: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Removal<'t> {
    pub at: Node<'t>,
    pub asynchronous: bool,
    pub conditional: bool,
    /// It runs only in a `catch`.
    pub on_failure: bool,
    /// Why it cannot work on what is there.
    pub futile: Option<&'static str>,
    /// It is unknown code, which may or may not remove anything.
    pub doubtful: bool,
}

impl<'t> Removal<'t> {
    pub fn at(at: impl Into<Node<'t>>) -> Self {
        Self {
            at: at.into(),
            asynchronous: false,
            conditional: false,
            on_failure: false,
            futile: None,
            doubtful: false,
        }
    }
}

pub enum Event<'t> {
    Next(Flow<'t>),
    /// It is an argument, or else the receiver, of a call that does more than pass it on.
    Call {
        call: Call<'t>,
        argument: Option<Node<'t>>,
    },
    /// It is called.
    Invoked(Call<'t>),
    /// This function returns it, to callers other than the one that it came from.
    Return(Function<'t>),
    /// Code that is out of sight can reach it from here.
    Escape(Node<'t>),
    /// It is put into a field, or a variable of the whole file. The flow is at that holder.
    Shared {
        flow: Flow<'t>,
        is_public: bool,
    },
    /// It is stored in an environment variable.
    Environment(Option<&'t str>),
    Tested(Node<'t>),
    Other(Node<'t>),
}

impl<'t> Flow<'t> {
    pub fn at(node: impl Into<Node<'t>>) -> Self {
        Self {
            node: node.into(),
            shape: Vec::new(),
            depth: 0,
            sibling: false,
            joined: false,
            removal: None,
            frames: Vec::new(),
            holders: Vec::new(),
            shared_by: None,
            diverted_by: None,
            purpose: Purpose::Any,
            lent_to: None,
            instances: Vec::new(),
            subclass: None,
            command: None,
            is_guessed: false,
            is_known_by_child: false,
        }
    }

    pub fn to(&self, node: impl Into<Node<'t>>) -> Self {
        Self { node: node.into(), ..self.clone() }
    }

    /// The same flow as a function that removes the path.
    pub fn removed_by(&self, removal: Removal<'t>) -> Self {
        Self { removal: Some(removal), shape: Vec::new(), ..self.clone() }
    }

    fn perhaps(self, diverted_by: Option<Node<'t>>) -> Self {
        Self { diverted_by: self.diverted_by.or(diverted_by), ..self }
    }

    /// The path so many levels further down, or up.
    fn deeper(self, levels: i32) -> Self {
        let depth = (self.depth + levels).clamp(-caps::LEVELS, caps::LEVELS);
        Self {
            depth,
            is_known_by_child: (self.is_known_by_child && levels <= 0) || self.holders.is_empty(),
            ..self
        }
    }

    pub fn inside(mut self, step: Step<'t>) -> Self {
        self.shape.push(step);
        self
    }

    /// The flow after a step into the value, if that step leads to what is followed.
    pub fn through(&self, step: Step<'t>) -> Option<Self> {
        let (&outer, inner) = self.shape.split_last()?;
        let fits = outer == step
            || step == Step::Item
            || (outer == Step::Item && matches!(step, Step::Position(_)));
        fits.then(|| Self { shape: inner.to_vec(), ..self.clone() })
    }

    /// The flow back at a call that it went into.
    fn back_at(&self, site: Node<'t>) -> Self {
        let mut flow = self.to(site);
        flow.lent_to.take_if(|call| **call == site);
        flow.instances.pop_if(|(call, _)| **call == site);
        flow
    }

    pub fn is_path(&self) -> bool {
        self.shape.is_empty() && self.removal.is_none()
    }
}

/// What happens to a value next.
pub fn step<'t>(model: &Model<'t>, from: &Flow<'t>) -> Vec<Event<'t>> {
    let mut step = Stepper { model, events: Vec::new() };
    step.leave(from);
    step.events
}

/// What happens to an argument inside a callee that `step` did not enter, because finding it can
/// take other files. `None` if the callee cannot be read.
pub fn enter<'t>(
    model: &Model<'t>,
    call: Call<'t>,
    argument: Option<Node<'t>>,
    from: &Flow<'t>,
    sought: Sought,
) -> Option<Vec<Event<'t>>> {
    let mut step = Stepper { model, events: Vec::new() };
    let lent = Flow { lent_to: from.lent_to.or(Some(call)), ..from.clone() };
    let defined = |site| {
        model.defining_nodes(site, sought).into_iter().filter_map(Node::as_function).collect()
    };
    let runs_arguments =
        has!(model.roles(call), Role::Teardown { .. } | Role::Runner { .. } | Role::Partial { .. });
    let is_read = match (argument, runs_arguments) {
        (Some(argument), true) => step.enter_earlier_argument(call, argument, &lent, defined),
        (Some(argument), false) => {
            step.enter_functions(&model.callees(call, sought), call, argument, &lent)
                || step.enter_record(call, argument, from, sought)
        }
        // `dirs.forEach(remove)`
        (None, true) => step.enter_callbacks(call, &lent, true, defined),
        (None, false) => {
            !from.shape.is_empty() && step.enter_methods(&model.callees(call, sought), call, &lent)
        }
    };
    is_read.then_some(step.events)
}

/// Collects the events of one step. `expressions` calls `calls`, and both call `stores`.
struct Stepper<'m, 't> {
    model: &'m Model<'t>,
    events: Vec<Event<'t>>,
}

impl<'t> Stepper<'_, 't> {
    fn emit(&mut self, event: Event<'t>) {
        self.events.push(event);
    }

    fn next(&mut self, flow: impl Into<Option<Flow<'t>>>) {
        self.events.extend(flow.into().map(Event::Next));
    }
}
