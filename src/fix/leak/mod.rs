//! What the fixers of leaks must know of one: what to remove, how the code can name it, and how
//! long it must live.

mod entry;
mod lifetime;
mod uses;

pub use entry::Entry;
pub use lifetime::Runs;
pub use uses::Uses;

use super::Reason;
use super::draft::Draft;
use super::patches::Needed;
use super::surroundings::{Context, Site};
use crate::catalog::idioms::Removal;
use crate::catalog::{Period, Role, Shape, WORDS, has};
use crate::diagnostic::Edit;
use crate::ir::{Call, Jump, Kind, Node, Nodes};
use crate::lang::edit::{Editor, Statement};
use crate::semantic::{Model, guesses, hooks};
use crate::source::Span;

/// How code that follows can name the path.
pub enum Holder<'t> {
    /// The statement assigns it to this target.
    Assigned(Statement, Node<'t>),
    /// It is buried in the statement, and gets a variable of this name above it.
    Hoisted(Statement, String),
    /// It is made only under a condition, or where no statement can stand.
    None,
}

pub struct Leak<'c, 't> {
    pub cx: &'c Context<'t>,
    pub editor: &'c Editor<'t>,
    pub entry: Entry<'t>,
    /// The entry with its `await`, and the conversions around it.
    pub value: Node<'t>,
    /// `value` is still a promise.
    pub is_pending: bool,
    pub holder: Holder<'t>,
    /// The expression for the path, given the holder.
    pub path: String,
    pub uses: Uses<'t>,
    pub runs: Runs<'t>,
    /// The calls that remove just this path.
    removals: Vec<Call<'t>>,
}

/// The path that a call gives back as another type, or with its symlinks resolved.
pub fn inside_conversion<'t>(model: &Model<'t>, node: Node<'t>) -> Option<Node<'t>> {
    let only_part = model.joined(node).filter(|it| it.parts.len() == 1).map(|it| it.parts[0]);
    only_part.or_else(|| model.converted_by(node)).filter(|_| !has!(model.roles(node), Role::Edit))
}

impl<'c, 't> Leak<'c, 't> {
    pub fn at(
        cx: &'c Context<'t>,
        editor: &'c Editor<'t>,
        site: &Site<'t>,
    ) -> Result<Self, Reason> {
        let entry = Entry::at(cx, site)?;
        cx.require_own_process(entry.node)?;
        let minted = entry.mint.as_ref().map(|(_, minted)| *minted);
        let mut is_pending = entry.is_promised;
        let mut member = minted.and_then(|it| it.member.as_deref());
        let mut is_pair =
            entry.mint.as_ref().is_some_and(|(mint, _)| mint.row.result == Shape::Pair);
        let mut value = entry.node;
        while let Some(parent) = value.method_call().map(Node::from).or(value.parent()) {
            let key = value.accessed().map(|it| it.index().unwrap_or(*it).text());
            let is_awaited = || parent.parent().is_some_and(|it| it.is(Kind::Await));
            let is_plain = !is_pending && !is_pair && member.is_none();
            match parent.kind() {
                Kind::Await => is_pending = false,
                Kind::Member if key == member => member = None,
                Kind::Index if is_pair && key == Some("1") => is_pair = false,
                // `realpath(…)` may be a promise itself, which only an `await` would tell.
                _ if is_plain && inside_conversion(&cx.model, parent) == Some(value) => {
                    if cx
                        .model
                        .names(parent.as_call().map_or(parent, |it| it.callee()))
                        .iter()
                        .any(|it| it.contains("promises"))
                        && !is_awaited()
                    {
                        break;
                    }
                }
                _ => break,
            }
            value = parent;
        }
        let holder = holder(cx, editor, &entry, value, is_pending, is_pair);
        let path = match &holder {
            Holder::Assigned(_, target)
                if is_pair && target.parent().is_some_and(|it| !it.is(Kind::List)) =>
            {
                format!("{}[1]", cx.source(*target))
            }
            Holder::Assigned(_, target) => cx.source(*target).to_owned(),
            Holder::Hoisted(_, name) if is_pair => format!("{name}[1]"),
            Holder::Hoisted(_, name) => name.clone(),
            Holder::None if is_pair || member.is_some() => return Err(super::fixers::NO_PLACE),
            Holder::None => String::new(),
        };
        let path = member.map_or(path.clone(), |member| format!("{path}.{member}"));
        let removals = removals(cx, value, &path);
        // Only the file's own removal shows that what has a fixed name is the test's to remove.
        if entry.is_fixed && removals.is_empty() {
            if entry.is_shared {
                return Err("another place in the file names the same path, and may rely on it");
            } else if entry.is_folder == Some(true) {
                return Err(
                    "the folder has a fixed name, so it may hold more than this test put there",
                );
            }
        }
        let (uses, runs) = (Uses::of(cx, value), Runs::at(cx, value));
        Ok(Self { cx, editor, entry, value, is_pending, holder, path, uses, runs, removals })
    }

    pub fn statement(&self) -> Option<&Statement> {
        match &self.holder {
            Holder::Assigned(statement, _) | Holder::Hoisted(statement, _) => Some(statement),
            Holder::None => None,
        }
    }

    pub fn draft(&self) -> Draft<'c, 't> {
        let mut draft = Draft::new(self.cx, self.editor, self.value.span().start);
        draft.set("path", &self.path);
        draft
    }

    /// Whether no later test can find the path where this one has put it.
    pub fn ends_with_test(&self) -> bool {
        let model = &self.cx.model;
        // A removal that runs after the suite would then find nothing, and may fail.
        let is_late = |removal: &Call<'t>| {
            let hook = hooks::teardown_around(model, **removal).and_then(Node::as_function);
            let is_each = |it| {
                has!(
                    hooks::roles(model, it),
                    Role::Teardown { per: Period::Test, .. } | Role::TeardownMethod(Period::Test)
                )
            };
            hook.is_some_and(|it| !is_each(it))
        };
        lifetime::ends_with_test(self.cx, &self.uses) && !self.removals.iter().any(is_late)
    }

    /// Whether the set-up can end before the path is made, or so that its teardown does not run.
    pub fn may_end_setup_early(&self) -> bool {
        let returns = |(step, _): (Node<'t>, _)| step.earlier_exits(Jump::Return).len() > 0;
        self.value.climb_in_function().any(returns) || lifetime::skips_in_setup(self.cx)
    }

    /// Whether the holder keeps this path for good, so that a closure can read it later.
    pub fn is_constant(&self) -> bool {
        let Holder::Assigned(_, target) = self.holder else { return self.statement().is_some() };
        let Some(variable) = target.variable().filter(|_| target.is(Kind::Name)) else {
            return false;
        };
        let only_declares =
            |write: Node| write.assigned_value().is_some_and(|it| it.span() == write.span());
        let declared =
            variable.writes().next().map_or("", |first| self.editor.declaration(first.span()));
        variable.writes().all(|write| write == target || only_declares(write))
            && !declared.contains('|')
    }

    /// Whether the holder is the variable of one call, and so gets no other path meanwhile.
    pub fn is_local_constant(&self) -> bool {
        let in_loop = self.value.climb_in_function().any(|(_, it)| it.is(Kind::Each));
        let is_own = |target: Node| {
            let scope = target.variable().map_or(Span::EVERYTHING, |it| it.scope());
            let mut around = target.climb_in_function().map(|(_, it)| it);
            match in_loop {
                true => {
                    around.find(|it| it.is(Kind::Each)).is_some_and(|it| it.span().covers(scope))
                }
                false => target.function().is_some_and(|it| it.span().covers(scope)),
            }
        };
        self.is_constant()
            && if let Holder::Assigned(_, target) = self.holder { is_own(target) } else { !in_loop }
    }

    /// Defines the removal's variables. With `may_await`, it may be a promise. With `is_only`, it
    /// takes the place of the test's last removal, and so may be as strict as that was.
    pub fn define_removal(&self, draft: &mut Draft, may_await: bool, is_only: bool) -> Option<()> {
        let (cx, known) = (self.cx, &self.cx.idioms.remove);
        let minted = self.entry.mint.as_ref().map(|(_, minted)| *minted);
        let imports = |module: &str| {
            cx.imported.iter().any(|(_, api)| {
                api.rsplit_once('.').is_some_and(|it| it.0 == module) || api == module
            })
        };
        let wants_promise =
            may_await && minted.map_or(imports("fs.promises") && !imports("fs"), |it| it.promised);
        let is_only = is_only && self.removals.len() == 1 && self.trailing_removals().len() == 1;
        let own = minted
            .filter(|it| is_only && it.promised == wants_promise)
            .and_then(|it| it.remove.as_ref());
        let by_kind =
            || if self.entry.is_folder? { known.folder.as_ref() } else { known.file.as_ref() };
        let promised = known.promised.as_ref().filter(|_| wants_promise);
        let removal = own.or(promised).or(known.any.as_ref()).or_else(by_kind)?;
        (!self.is_patched(removal)).then(|| draft.define_removal(removal, promised.is_some()))
    }

    /// A mock of the whole module counts anywhere in the file, and a spy only in this test.
    fn is_patched(&self, removal: &Removal) -> bool {
        let (cx, catalog) = (self.cx, self.cx.model.catalog);
        let reference = removal.function.trim_matches(['<', '>']);
        let Some((module, word)) = reference.rsplit_once([' ', '.']) else { return false };
        let module = catalog.module(module);
        let spied = Needed { words: vec![word], ..Needed::default() };
        let functions = self.value.functions_around();
        let test = functions.take_while(|it| Runs::at(cx, it.signature()) != Runs::Load).last();
        let mocks = cx.calls.iter().filter(|it| WORDS.module_patchers.has(it.callee().text()));
        let mocked = Needed { modules: vec![&module], words: vec![word], copied_into: None };
        let heads = test.into_iter().map(Node::from).chain(self.value.class().map(Node::from));
        let decorators = heads.map(|it| self.editor.decorators_of(it.span()));
        let mut in_force = test.map(|it| it.span()).into_iter().chain(decorators);
        in_force.any(|span| spied.is_patched(catalog, cx.text, cx.lexed, span))
            || mocks
                .into_iter()
                .any(|mock| mocked.is_patched(catalog, cx.text, cx.lexed, mock.span()))
    }

    /// Writes code where the path has just got its name.
    pub fn write_after(&self, draft: &mut Draft, layouts: &[String]) -> Option<()> {
        let (editor, statement) = (self.editor, self.statement()?);
        let is_inside = statement.is_header && matches!(self.holder, Holder::Assigned(..));
        let next_to =
            if is_inside { editor.body(statement.span)?.first()?.span } else { statement.span };
        let indent = editor.indent_at(next_to.start);
        let code = draft.fitting(layouts, indent);
        let edit = match &self.holder {
            Holder::Hoisted(..) => {
                let declaration = self.hoist(draft, indent);
                editor.insert_before(next_to, &format!("{declaration}\n{indent}{code}"))
            }
            _ if is_inside => editor.insert_before(next_to, &code),
            _ => editor.insert_after(next_to, &code),
        };
        draft.edit(edit);
        Some(())
    }

    /// Puts the new variable in the value's place, and returns its declaration.
    fn hoist(&self, draft: &mut Draft, indent: &str) -> String {
        let Holder::Hoisted(_, name) = &self.holder else { return String::new() };
        let mut replaced = self.value.span();
        // `(await mkdtemp(…)).trim()` no longer needs its parentheses.
        let (before, after) = (&self.cx.text[..replaced.start], &self.cx.text[replaced.end..]);
        if self.value.accessed().is_some() && before.ends_with('(') && after.starts_with(')') {
            replaced = Span::new(replaced.start - 1, replaced.end + 1);
        }
        // The edit of a whole list would run into that of another finding in it.
        let has_no_other = |call: &Call<'t>| {
            let mut sites = self.cx.sites.iter().flatten();
            sites.all(|it| !call.covers(it.node) || self.value.covers(it.node))
        };
        let call = self.value.climb_in_function().find_map(|(child, _)| child.passed_to());
        let joined = call
            .filter(has_no_other)
            .and_then(|call| self.editor.shorten_argument(call.span(), replaced, name));
        draft.edit(joined.unwrap_or_else(|| Edit::new(replaced, name)));
        draft.set("name", name);
        draft.set(
            "value",
            [if self.is_pending { "await " } else { "" }, self.cx.source(self.value)].concat(),
        );
        draft.render(&self.cx.idioms.declare, indent)
    }

    /// The statements that remove the path at the end of its block, where only removals follow.
    pub fn trailing_removals(&self) -> Vec<Statement> {
        let Some(statement) = self.statement() else { return Vec::new() };
        let is_call_in = |it: &Statement, call: Call| {
            let whole = call.parent().filter(|it| it.is(Kind::Await)).unwrap_or(*call).span();
            it.is_simple && it.span.start == whole.start && it.span.end <= whole.end + 1
        };
        let all = self
            .cx
            .calls
            .iter()
            .copied()
            .filter(|it| self.value.precedes(*it) && it.function() == self.value.function());
        let all = all.filter(|&call| removed_by(&self.cx.model, call).is_some());
        let all: Vec<_> = all.collect();
        let mut later = self.editor.statements_after(statement);
        let start = later
            .iter()
            .rposition(|it| !all.iter().any(|&call| is_call_in(it, call)))
            .map_or(0, |at| at + 1);
        later.drain(..start);
        later.retain(|it| self.removals.iter().any(|&call| is_call_in(it, call)));
        later
    }

    /// Takes out the removals that a surer one has made needless.
    pub fn drop_trailing_removals(&self, draft: &mut Draft) {
        let is_about_it = |comment: &str| {
            guesses::names_cleanup(comment) && comment.split_whitespace().count() <= 5
        };
        let edits = self
            .trailing_removals()
            .into_iter()
            .filter_map(|it| self.editor.remove(it.span, is_about_it));
        draft.proposal.edits.extend(edits);
    }
}

/// Whether a node is in, or given to, a call that registers a teardown.
pub fn is_for_teardown<'t>(model: &Model<'t>, node: Node<'t>) -> bool {
    node.ancestors().any(|around| has!(model.roles(around), Role::Teardown { .. }))
}

/// The path that a call removes, and does not just move.
fn removed_by<'t>(model: &Model<'t>, call: Call<'t>) -> Option<Node<'t>> {
    let roles = model.roles(call);
    let moves =
        has!(roles, Role::Creator(_)) || matches!(model.callee_name(call), "rename" | "replace");
    roles.iter().filter(|_| !moves).find_map(|role| match role {
        Role::Remover(remover) => model.argument(call, &remover.path).node(),
        _ => None,
    })
}

fn removals<'t>(cx: &Context<'t>, value: Node<'t>, path: &str) -> Vec<Call<'t>> {
    let model = &cx.model;
    let calls = cx.calls.iter().copied().filter(|&call| cx.source(call).contains(path));
    let is_own = |removed: Node<'t>| {
        let plain = inside_conversion(model, removed).unwrap_or(removed);
        let name = plain.subexpressions().find(|it| it.is(Kind::Name));
        let sees =
            |name: Node<'t>| model.writes_reaching(name).iter().any(|it| it.writer().covers(value));
        cx.source(plain) == path && name.is_none_or(sees)
    };
    calls.filter(|&call| removed_by(model, call).is_some_and(is_own)).collect()
}

fn holder<'t>(
    cx: &Context<'t>,
    editor: &Editor,
    entry: &Entry,
    value: Node<'t>,
    is_pending: bool,
    is_pair: bool,
) -> Holder<'t> {
    let Some(statement) =
        editor.statement_around(value.span()).filter(|it| it.is_simple || it.is_header)
    else {
        return Holder::None;
    };
    let mut around =
        value.ancestors().take_while(|it| statement.span.covers(it.span()) && !it.is(Kind::Block));
    let is_detour = |it: Node| {
        it.is_written()
            || matches!(
                it.kind(),
                Kind::If | Kind::Fallback | Kind::Each | Kind::Function | Kind::Class
            )
    };
    if around.any(is_detour) {
        return Holder::None;
    }
    let target = value
        .assigned_by()
        .filter(|it| (it.is(Kind::Assign) || statement.is_header) && !is_pending)
        .map(|it| it.target());
    let target = target
        .and_then(|it| if is_pair && it.is(Kind::List) { it.parts().nth(1) } else { Some(it) });
    let target = target.map(|it| it.parts().only().filter(|_| it.is(Kind::Patterns)).unwrap_or(it));
    let is_nameable = |it: &Node| {
        matches!(it.kind(), Kind::Name | Kind::Member | Kind::Index)
            && it.text() != "_"
            && !it.subexpressions().any(|part| part.is(Kind::Call))
    };
    let is_returned = value.parent().is_some_and(|it| it.is(Kind::Return))
        && value.function().is_some_and(|it| it.is_async());
    match target.filter(is_nameable) {
        Some(target) => Holder::Assigned(statement, target),
        // A bare statement would become just the name, and a header closes what it is given.
        None if (is_pending && !is_returned)
            || statement.is_header && value.parent().is_some_and(|it| it.is(Kind::Using)) =>
        {
            Holder::None
        }
        None if statement.span.start == value.span().start
            && statement.span.end <= value.span().end + 1 =>
        {
            Holder::None
        }
        None => {
            let scope = value.function().map_or(Span::EVERYTHING, |it| it.span());
            let name = cx.free_name(
                &cx.idioms.temp_names[usize::from(entry.is_folder != Some(true))..][..1],
                scope,
            );
            cx.declared.borrow_mut().push((scope, name.clone()));
            Holder::Hoisted(statement, name)
        }
    }
}
