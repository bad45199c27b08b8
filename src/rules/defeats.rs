//! Guards that remove their path on drop, and what stops them from doing so.

use crate::catalog::{Cleanup, Role, Slot, has};
use crate::ir::{Call, Kind, Node, Usage};
use crate::semantic::mints::{MintCall, builder_of, mint_at};
use crate::semantic::{Given, Model, Sought, Source, Step};
use crate::source::Span;
use rustc_hash::FxHashSet;

pub struct Defeat<'t> {
    pub guard: MintCall<'t>,
    /// Where it is reported.
    pub node: Node<'t>,
    pub span: Span,
    pub cause: Cause<'t>,
}

#[derive(Clone, Copy)]
pub enum Cause<'t> {
    /// `subject` is the guard as the call was given it.
    Call {
        name: &'t str,
        subject: Node<'t>,
    },
    Static(Node<'t>),
}

pub fn defeats<'t>(model: &Model<'t>, candidates: &[Node<'t>]) -> Vec<Defeat<'t>> {
    let mut defeats: Vec<_> =
        candidates.iter().filter_map(|node| defeat_at(model, node.as_call()?)).collect();
    let mut defeated: FxHashSet<_> = defeats.iter().map(|defeat| defeat.guard.call).collect();
    for name in candidates.iter().filter_map(|node| node.static_declared()) {
        let values = assigned_to(name).chain(added_to(model, name));
        for guard in values.flat_map(|value| guards_in(model, value, Reach::Inside)) {
            let (node, cause) = (*guard.call, Cause::Static(name));
            defeats.extend(defeated.insert(guard.call).then(|| Defeat {
                guard,
                node,
                span: node.span(),
                cause,
            }));
        }
    }
    defeats
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Itself,
    /// Anywhere in the objects and lists that the expression is.
    Inside,
    /// Itself, wherever in the project it is made.
    Project,
}

/// A guard whose maker is out of sight, known by the type that its variable is declared with.
fn guard_by_type<'t>(
    model: &Model<'t>,
    defeat: Call<'t>,
    subject: Node<'t>,
) -> Option<MintCall<'t>> {
    let parameters =
        model.origins(subject).to_vec().into_iter().filter_map(|origin| match origin.source {
            Source::Parameter(parameter) if !origin.converted => Some(parameter),
            _ => None,
        });
    let mut holders = subject.subexpressions().chain(parameters).filter_map(Node::variable);
    holders.find_map(|holder| {
        let (name, mint) = holder
            .type_words()
            .find_map(|word| model.catalog.data.guard_types.get_key_value(word))?;
        let is_known = |it| {
            model
                .names(it)
                .iter()
                .any(|name| name.split('.').next().is_some_and(|it| model.catalog.knows(it)))
        };
        let is_library = holder.type_words().any(|word| mint.split('.').next() == Some(word))
            || defeat.file().spelled(name).any(is_known);
        is_library.then(|| MintCall::of_row(model, defeat, mint))?
    })
}

/// The guards that an expression is, or holds.
fn guards_in<'t>(model: &Model<'t>, value: Node<'t>, reach: Reach) -> Vec<MintCall<'t>> {
    let inside = reach == Reach::Inside;
    let (mut pending, mut seen, mut guards) = (vec![value], FxHashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        let origins = match reach {
            _ if !seen.insert(value) => continue,
            Reach::Project => model.definitions(value, Sought::Anything),
            _ => model.origins(value),
        };
        let is_whole = |path: &[Step]| !path.iter().any(|step| matches!(step, Step::Key(_)));
        for origin in origins.iter().filter(|origin| !origin.converted && is_whole(&origin.path)) {
            match origin.source {
                Source::Parameter(parameter) => pending.extend(model.passed_to(parameter)),
                Source::Node(node)
                    if inside && matches!(node.kind(), Kind::Object | Kind::List) =>
                {
                    pending.extend(node.parts().map(Node::unkeyed));
                }
                // The first of `into_parts()` is a plain file.
                Source::Node(_) if inside && origin.path == [Step::Position(0)] => {}
                Source::Node(node) => match mint_at(model, node) {
                    Some(mint) => {
                        guards.extend((mint.row.cleanup == Cleanup::Guard).then_some(mint))
                    }
                    None if reach == Reach::Project => {
                        let callees = node
                            .as_call()
                            .into_iter()
                            .flat_map(|call| model.callees(call, Sought::Anything));
                        pending.extend(callees.flat_map(|callee| callee.results()));
                        // `pub use tempfile::tempdir as scratch`
                        guards.extend(node.as_call().and_then(|call| {
                            let defined = model.definitions(call.callee(), Sought::Anything);
                            let name = defined
                                .iter()
                                .filter_map(|it| model.name_of(it))
                                .find(|it| model.catalog.knows(it))?;
                            MintCall::of_row(model, call, &name)
                                .filter(|it| it.row.cleanup == Cleanup::Guard)
                        }));
                    }
                    // `Home::Owned(guard)`
                    None => {
                        let holder = node.as_call().filter(|call| inside && call.constructs());
                        pending.extend(holder.into_iter().flat_map(Call::arguments));
                    }
                },
                _ => {}
            }
        }
    }
    guards
}

fn defeat_at<'t>(model: &Model<'t>, call: Call<'t>) -> Option<Defeat<'t>> {
    // `.map(TempDir::keep)` defeats its receiver.
    let is_mapped = has!(model.roles(call), Role::Runner { given: Some(Slot::Receiver), .. });
    let named = if is_mapped { call.argument(0)? } else { model.callee(call) };
    let (subject, flag, is_method) = model.roles_of(named).iter().find_map(|role| {
        let Role::Defeat { of, flag } = role else { return None };
        let mut subject =
            if is_mapped { call.receiver() } else { model.argument(call, of).node() }?;
        let is_method = *of == Slot::Receiver;
        let mut arguments =
            call.arguments().take(if is_method && !is_mapped { usize::MAX } else { 0 });
        // `TempDir::keep(dir)`
        if arguments.len() > 0 && model.names(subject).iter().any(|name| model.catalog.knows(name))
        {
            subject = arguments.next()?;
        }
        let applies = match (arguments.next(), arguments.next()) {
            (None, _) => !flag,
            (Some(value), None) => *flag && model.is_constant(Given::Node(value), true),
            _ => false,
        };
        applies.then_some((subject, *flag, is_method))
    })?;
    let first_in = |value, reach| guards_in(model, value, reach).into_iter().next();
    let added = || added_to(model, subject).into_iter().find_map(|it| first_in(it, Reach::Inside));
    let is_sure = model.catalog.data.sure_defeats.iter().any(|it| call.source().ends_with(it));
    let elsewhere = || {
        is_sure.then(|| {
            model
                .bounded(|| first_in(subject, Reach::Project))
                .0
                .or_else(|| guard_by_type(model, call, subject))
        })?
    };
    let guard = match is_method {
        true => first_in(subject, Reach::Itself).or_else(elsewhere),
        false => first_in(subject, Reach::Inside).or_else(added),
    };
    let (guard, subject) = match guard {
        Some(guard) => (guard, subject),
        None => {
            let guard =
                builder_of(model, call).filter(|_| flag).and_then(|_| built_after(model, call))?;
            (guard.clone(), *guard.call)
        }
    };
    // A constructor is known by its type.
    let name = call.receiver().filter(|_| call.constructs() && !is_mapped).unwrap_or(named);
    let span = Span::new(name.span().end.saturating_sub(name.text().len()), call.span().end);
    Some(Defeat { guard, node: *call, span, cause: Cause::Call { name: name.text(), subject } })
}

/// A value and the method calls that are chained onto it.
fn chain(start: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(Some(start), |link| link.method_call().map(Node::from))
}

/// The call that makes a guard from the builder that `option` was set on.
fn built_after<'t>(model: &Model<'t>, option: Call<'t>) -> Option<MintCall<'t>> {
    let head = std::iter::successors(Some(*option), |link| link.as_call()?.receiver()).last();
    let stored = chain(*option).last()?.assigned_by().map(|assignment| assignment.target());
    let names = head.into_iter().chain(stored).filter(|name| name.is(Kind::Name));
    let later = names
        .flat_map(|name| model.all_reads(name))
        .filter(|used| used.span().start > option.span().start);
    [*option].into_iter().chain(later).flat_map(chain).find_map(|link| mint_at(model, link))
}

fn assigned_to(name: Node) -> impl Iterator<Item = Node> {
    name.variable()
        .into_iter()
        .flat_map(|variable| variable.writes())
        .filter_map(Node::assigned_value)
}

/// The values that are put into a collection or a cell.
fn added_to<'t>(model: &Model<'t>, name: Node<'t>) -> Vec<Node<'t>> {
    let (mut stored, mut seen) = (Vec::new(), FxHashSet::default());
    let mut handles: Vec<_> = model.all_reads(name).collect();
    while let Some(handle) = handles.pop() {
        let inserts = chain(handle).skip(1).filter(|&call| has!(model.roles(call), Role::Insert));
        let inserted = inserts.filter_map(|call| call.as_call()?.arguments().next_back());
        stored.extend(inserted.flat_map(|value| model.value_or_results(value)));
        let end = chain(handle).last().unwrap_or(handle);
        match end.usage() {
            // `*SLOT.lock().unwrap() = Some(guard)`
            Usage::Target(assignment) => stored.push(assignment.value()),
            // `let mut slots = SLOTS.lock().unwrap()`
            Usage::Value(assignment)
                if assignment.target().is(Kind::Name)
                    && model.origins(end) == model.origins(handle)
                    && seen.insert(assignment) =>
            {
                handles.extend(model.all_reads(assignment.target()));
                stored.extend(assigned_to(assignment.target()));
            }
            _ => {}
        }
    }
    stored
}
