//! Whether anything is created at a root's or a literal's path, and what then becomes of it.

use super::assertions::expected_existence;
use super::callers::Thoroughness;
use super::hand_made::HandMade;
use super::{Judgement, Outcome, Subject, conditions, effects, judge, removals, shell, step};
use crate::catalog::{Role, has};
use crate::diagnostic::Verdict;
use crate::flow::{self, Event, Flow, Purpose, Worklist};
use crate::ir::{Call, Kind, Node};
use crate::semantic::{Budget, Callers, Model, Sought, Uses, caps};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::rc::Rc;

/// What a root or a literal stands for.
#[derive(Clone, Copy)]
pub enum Start<'a> {
    /// The root, as a function or a variable gives it. A path in it is meant for the disk.
    Root,
    /// A name that was drawn to be used on the disk.
    Name,
    /// The root as a literal. Literals are mostly test data.
    BareLiteral,
    Literal,
    /// A script, and the path in it.
    Script(&'a str, &'a str),
}

/// The worst verdict of the paths that are created from a root or a literal.
pub fn judge_hand_made<'t>(
    model: &Model<'t>,
    site: Node<'t>,
    start: Start,
    thoroughness: Thoroughness,
) -> Judgement {
    if let Start::Script(script, path) = start
        && !shell::creates(script, path)
    {
        return Outcome::NOT_CREATED.into();
    }
    let search = || {
        let (paths, over_limit) =
            model.bounded(|| Paths::from_site(model, site, start, thoroughness));
        let unnamed =
            paths.all.iter().find(|it| it.path.holders.is_empty() && !it.creations.is_empty());
        if let Some(cleaned) = unnamed.and_then(|made| made.cleaned_anyway(model, thoroughness)) {
            return (cleaned, true);
        }
        let mut judgement = paths.judge(site);
        if over_limit && judgement.outcome.verdict > Verdict::Unknown {
            judgement.outcome = Outcome::UNKNOWN;
        }
        (judgement, false)
    };
    site.file().settle(search, |&(_, is_settled)| is_settled).0
}

/// The paths that are surely created.
pub fn hand_made<'t>(model: &Model<'t>, site: Node<'t>, start: Start) -> Vec<HandMade<'t>> {
    let mut paths = Paths::from_site(model, site, start, Thoroughness::Local).all;
    paths.retain(|path| !path.creations.is_empty());
    paths
}

/// The expression that first names something below the root, once a flow has come to one.
type Named<'t> = Option<Rc<Flow<'t>>>;

struct Paths<'m, 'a, 't> {
    model: &'m Model<'t>,
    site: Node<'t>,
    start: Start<'a>,
    thoroughness: Thoroughness,
    worklist: Worklist<'m, 't, Named<'t>>,
    all: Vec<HandMade<'t>>,
    entered: usize,
    /// Calls whose callee takes other files to find.
    leads: VecDeque<(Flow<'t>, Rc<Flow<'t>>, Call<'t>, Option<Node<'t>>)>,
    /// The functions and variables through which it reaches other files.
    exported: Vec<(Node<'t>, Flow<'t>, Named<'t>)>,
}

impl<'m, 'a, 't> Paths<'m, 'a, 't> {
    fn from_site(
        model: &'m Model<'t>,
        site: Node<'t>,
        start: Start<'a>,
        thoroughness: Thoroughness,
    ) -> Self {
        let purpose = if let Start::Name = start { Purpose::Use } else { Purpose::Creation };
        let flow = Flow { purpose, ..Flow::at(site) };
        let named = matches!(start, Start::Name | Start::Literal | Start::Script(..))
            .then(|| Rc::new(flow.clone()));
        Self::search(model, site, start, thoroughness, vec![(flow, named)])
    }

    fn search(
        model: &'m Model<'t>,
        site: Node<'t>,
        start: Start<'a>,
        thoroughness: Thoroughness,
        starts: Vec<(Flow<'t>, Named<'t>)>,
    ) -> Self {
        let (all, entered, leads, exported) = Default::default();
        let mut paths = Self {
            model,
            site,
            start,
            thoroughness,
            worklist: Worklist::new(model),
            all,
            entered,
            leads,
            exported,
        };
        starts.into_iter().for_each(|(flow, named)| paths.worklist.push_noted(flow, named));
        loop {
            if let Some((flow, named)) = paths.worklist.pop_noted() {
                step(model, &flow).for_each(|event| paths.handle(event, &flow, &named));
            } else if let Some((flow, named, call, argument)) = paths.leads.pop_front() {
                paths.pursue(&flow, named, call, argument);
            } else {
                return paths;
            }
        }
    }

    fn is_root(&self) -> bool {
        matches!(self.start, Start::Root | Start::Name)
    }

    fn entry(&mut self, path: &Rc<Flow<'t>>) -> &mut HandMade<'t> {
        let index =
            self.all.iter().position(|known| known.path.node == path.node).unwrap_or_else(|| {
                let (creations, lost_at, is_removed, is_asserted) = Default::default();
                self.all.push(HandMade {
                    path: Rc::clone(path),
                    creations,
                    lost_at,
                    is_removed,
                    is_asserted,
                });
                self.all.len() - 1
            });
        &mut self.all[index]
    }

    fn follow(&mut self, mut next: Flow<'t>, from: &Flow<'t>, named: &Named<'t>) {
        let is_same_expression =
            named.as_ref().is_none_or(|path| path.holders.len() == next.holders.len());
        let names_another =
            std::mem::take(&mut next.sibling) || (is_same_expression && next.depth > from.depth);
        if names_another && self.is_root() {
            next.purpose = Purpose::Use;
        }
        let named = if names_another && next.command.is_none() {
            Some(Rc::new(next.clone()))
        } else {
            named.clone()
        };
        self.worklist.push_noted(next, named);
    }

    fn lose(&mut self, flow: &Flow<'t>, named: &Named<'t>, at: Node<'t>) {
        if let Some(path) = named.as_ref().filter(|path| flow.depth >= path.depth) {
            let is_name = matches!(self.start, Start::Name);
            let entry = self.entry(path);
            entry.lost_at.get_or_insert(flow.lent_to.map_or(at, Node::from));
            entry.is_asserted |= is_name;
        }
    }

    fn handle(&mut self, event: Event<'t>, flow: &Flow<'t>, named: &Named<'t>) {
        let model = self.model;
        match event {
            Event::Next(next) if next.removal.is_none() => self.follow(next, flow, named),
            Event::Return(function)
                if flow.lent_to.is_none()
                    && (flow.shape.is_empty() || flow.purpose == Purpose::Use) =>
            {
                model
                    .callers(function)
                    .calls
                    .iter()
                    .for_each(|&call| self.follow(flow.to(call), flow, named));
                match flow.shape.is_empty() {
                    true => self.exported.push((*function, flow.clone(), named.clone())),
                    false if model.is_public(*function) => self.lose(flow, named, flow.node),
                    false => {}
                }
            }
            Event::Shared { flow: held, is_public: true } => {
                match held.node.variable().is_some_and(|it| it.is_field()) {
                    false
                        if flow.lent_to.is_none() && (held.shape.is_empty() || !self.is_root()) =>
                    {
                        self.exported.push((held.node, held, named.clone()))
                    }
                    _ => self.lose(flow, named, held.node),
                }
            }
            Event::Escape(at) => self.lose(flow, named, at),
            Event::Environment(_) => self.lose(flow, named, flow.node),
            Event::Call { call, argument } => self.give(call, argument, flow, named),
            // A path in a longer string may be part of a command.
            Event::Other(string)
                if string.is(Kind::Concat)
                    && flow.is_path()
                    && flow.command.is_none()
                    && named.is_some() =>
            {
                self.worklist
                    .push_noted(Flow { command: Some(flow.node), ..flow.to(string) }, named.clone())
            }
            _ => {}
        }
    }

    fn give(
        &mut self,
        call: Call<'t>,
        argument: Option<Node<'t>>,
        flow: &Flow<'t>,
        named: &Named<'t>,
    ) {
        let (model, roles) = (self.model, self.model.roles(call));
        let creates = match self.start {
            Start::Script(..) => has!(roles, Role::Command),
            _ => {
                (flow.command.is_none() || has!(roles, Role::Command))
                    && effects::creates(model, call, flow)
            }
        };
        let pushed = || {
            first_push_onto(model, flow.node)
                .filter(|_| creates)
                .map(|_| Rc::new(Flow::at(self.site)))
        };
        let Some(path) = named.clone().or_else(pushed).filter(|path| flow.depth >= path.depth)
        else {
            return;
        };
        let is_itself = flow.is_path() && flow.depth == path.depth && flow.lent_to.is_none();
        if creates && flow.lent_to.is_some() && !self.is_sure(call, flow) {
            self.lose(flow, named, *call);
        } else if creates {
            self.entry(&path)
                .creations
                .extend(flow.frames.iter().map(|frame| frame.site).chain([*call]));
        } else if is_itself
            && has!(roles, Role::Remover(it) if model.argument(call, &it.path).is(flow.node))
        {
            self.entry(&path).is_removed = true;
        } else if flow.lent_to.is_none() && expected_existence(model, call, flow.node) == Some(true)
        {
            self.entry(&path).is_asserted = true;
        } else if has!(roles, Role::Command) {
            self.lose(flow, named, *call);
        } else if roles.is_empty()
            && (argument.is_some() || !flow.shape.is_empty())
            && !removals::only_asks(model, call)
        {
            self.leads.push_back((flow.clone(), path, call, argument));
        }
    }

    /// Whether a call in another file runs whenever that code is given the path, and is not mocked.
    fn is_sure(&self, call: Call<'t>, flow: &Flow<'t>) -> bool {
        let inside =
            flow.frames.iter().skip_while(|frame| Some(frame.site) != flow.lent_to.map(Node::from));
        let mut calls = inside.map(|frame| frame.site).skip(1).chain([*call]);
        let subject = Subject::at(self.site, self.thoroughness);
        !self.site.file().keywords.has_mocks
            && flow.frames.last().is_some_and(|frame| Some(frame.function) == call.function())
            && calls.all(|call| !conditions::is_conditional(self.model, call, flow, &subject))
    }

    fn pursue(
        &mut self,
        flow: &Flow<'t>,
        path: Rc<Flow<'t>>,
        call: Call<'t>,
        argument: Option<Node<'t>>,
    ) {
        let (is_root, has_mocks) = (self.is_root(), self.site.file().keywords.has_mocks);
        let entry = self.entry(&path);
        // Code that is mocked may do anything or nothing, so reading it shows nothing.
        if !entry.creations.is_empty()
            || (entry.lost_at.is_some() && flow.lent_to.is_some() && argument.is_some())
        {
            return;
        }
        let sought = if is_root { Sought::Use } else { Sought::Creation };
        let is_worth_it = self.thoroughness != Thoroughness::Local
            && !has_mocks
            && flow.frames.len() < caps::CALLS_ABROAD
            && self.entered < caps::CALLEES;
        let named = Some(path);
        match is_worth_it.then(|| flow::enter(self.model, call, argument, flow, sought)).flatten() {
            Some(events) => {
                self.entered += 1;
                events.into_iter().for_each(|event| self.handle(event, flow, &named))
            }
            None if flow.command.is_none() => self.lose(flow, &named, *call),
            None => {}
        }
    }

    fn judge(&self, site: Node<'t>) -> Judgement {
        let model = self.model;
        let is_sure = |it: &&HandMade| {
            let is_shown = (it.is_removed || it.is_asserted) && !site.file().keywords.has_mocks;
            !it.creations.is_empty() || self.is_root() || is_shown
        };
        let mut judged: Vec<Judgement> = Vec::new();
        let has_leak =
            |judged: &[Judgement]| judged.iter().any(|it| it.outcome.verdict == Verdict::Leaks);
        if let Start::Script(script, path) = self.start {
            return self.judge_script(script, path).unwrap_or(Outcome::NOT_CREATED).into();
        }
        for path in self.all.iter().filter(is_sure) {
            // After one leak, the others matter only for the callers in this file.
            judged.extend(path.judge(
                model,
                site,
                if has_leak(&judged) { Thoroughness::Local } else { self.thoroughness },
            ));
        }
        let is_made = |named: &Named| {
            named.as_ref().is_some_and(|path| {
                self.all.iter().any(|it| it.path.node == path.node && !it.creations.is_empty())
            })
        };
        let (mut seen, budget) = (FxHashSet::default(), Budget::new(caps::BYTES_OF_IMPORTERS));
        for (holder, flow, named) in self.exported.iter().filter(|(_, _, named)| !is_made(named)) {
            if has_leak(&judged) || !model.is_public(*holder) || !seen.insert((*holder, flow.depth))
            {
                continue;
            }
            let (worst, is_complete) = match self.thoroughness {
                Thoroughness::Local => (None, false),
                _ => self.judge_users(*holder, flow, named, &budget),
            };
            let is_lost = !is_complete && self.is_root() && named.is_some();
            let lost = is_lost.then(|| Outcome::unknown(flow.node, "other code may create it"));
            judged.extend(worst.into_iter().chain(lost).map(Judgement::from));
        }
        let receipts = judged.iter_mut().flat_map(|it| std::mem::take(&mut it.receipts)).collect();
        let worst = judged.into_iter().map(|it| it.outcome).min_by_key(|outcome| outcome.verdict);
        Judgement { outcome: worst.unwrap_or(Outcome::NOT_CREATED), receipts }
    }

    /// A path that a command makes is judged by the other mentions of it in the file.
    fn judge_script(&self, script: &str, path: &str) -> Option<Outcome> {
        let run = *self.all.iter().flat_map(|it| &it.creations).last()?;
        let file = self.site.file();
        if shell::removes(script, path) {
            return Some(Outcome::new(
                Verdict::LeaksOnFailure,
                self.site,
                "the command removes it, unless it fails first",
            ));
        }
        let (twins, others): (Vec<_>, Vec<_>) =
            file.strings_with(path).partition(|it| it.text() == path);
        let subject = Subject::at(self.site, self.thoroughness);
        let mut outcome =
            judge(self.model, twins.into_iter().map(Flow::at).collect(), &subject).outcome;
        let removal = others.into_iter().find(|it| shell::removes(it.text(), path));
        outcome.improve(removal.map_or(Outcome::new(Verdict::Leaks, run, "created here"), |it| {
            Outcome::unknown(it, "this command may remove it")
        }));
        Some(outcome)
    }

    /// The worst of what other files make of a root or a path that they import, and whether all
    /// were seen.
    fn judge_users(
        &self,
        holder: Node<'t>,
        flow: &Flow<'t>,
        named: &Named<'t>,
        budget: &Budget,
    ) -> (Option<Outcome>, bool) {
        let analyse = |Uses { project, nodes, .. }: Uses| {
            let model = self.model.in_project(project);
            let uses = match holder.is(Kind::Function) {
                true => Callers::among(&model, nodes).calls.into_iter().map(Node::from).collect(),
                false => nodes,
            };
            let site = *uses.first()?;
            let starts = uses
                .into_iter()
                .map(|used| (Flow { frames: Vec::new(), ..flow.to(used) }, named.clone()))
                .collect();
            let search =
                || Paths::search(&model, site, self.start, Thoroughness::Local, starts).judge(site);
            Some(model.bounded(search).0.outcome)
        };
        let mut worst: Option<Outcome> = None;
        let is_complete = self.model.each_user(holder, budget, false, analyse, |_, outcome| {
            worst = worst.take().into_iter().chain(outcome).min_by_key(|outcome| outcome.verdict);
            worst.as_ref().is_none_or(|worst| worst.verdict != Verdict::Leaks)
        });
        (worst, is_complete)
    }
}

/// `path.push("name")` moves a variable below the root without assigning to it.
pub fn first_push_onto<'t>(model: &Model<'t>, name: Node<'t>) -> Option<Call<'t>> {
    model
        .all_reads(name)
        .filter_map(Node::method_call)
        .find(|&call| has!(model.roles(call), Role::Insert))
}
