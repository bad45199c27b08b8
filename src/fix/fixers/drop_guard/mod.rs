//! Cures a Rust leak with a `tempfile` guard that the test holds until it ends.
//!
//! A test declares the guard first, so that it is dropped last. A function that tests call takes
//! the guard's directory as a parameter, which keeps its return type as it is. The edits depend
//! only on the function, never on the finding, so those of several findings merge.

mod kept;
mod manifest;
mod rebase;
mod reliance;

use crate::catalog::{Role, has};
use crate::diagnostic::{Edit, Rule};
use crate::fix::Reason;
use crate::fix::leak::Uses;
use crate::fix::proposal::Proposal;
use crate::fix::surroundings::{Context, Site};
use crate::ir::{Call, Function, Need, Node};
use crate::lang::{Code, Outline};
use crate::semantic::hooks;
use crate::source::Span;

const TITLE: &str = "Put it in a `tempfile` guard";
const UNUSUAL: Reason = "its function is written in a way that `fix` cannot edit";
/// After one of these in a statement, a closure or a block may outlive the function's variables.
const OUTLIVING: [&str; 8] =
    ["move", "spawn", "spawn_blocking", "Box", "Arc", "static", "get_or_init", "call_once"];

pub fn propose<'t>(cx: &Context<'t>, site: &Site<'t>) -> Result<Proposal, Reason> {
    let host = Host::around(cx, site.node)?;
    let mut cure = Cure { cx, site, edits: Vec::new(), done: Vec::new(), may_reflow: false };
    match site.finding.identity.rule {
        Rule::TempRoot if has!(cx.model.roles(site.node), Role::Root) => cure.supply(&host)?,
        Rule::LeakyCall => cure.supply(&called_helper(cx, site.node)?)?,
        Rule::RawMint => kept::cure(&mut cure, &host)?,
        _ => return Err("only `temp_dir()` and a guard that is kept have a cure in Rust"),
    }
    let mut proposal = Proposal::new(TITLE, cure.edits);
    if !cure.done.is_empty() {
        proposal.caveats.extend(manifest::missing_dependency(cx.files, cx.path));
    }
    Ok(match cure.may_reflow {
        true => proposal.with_caveat("run `cargo fmt`, which may wrap the edited lines anew"),
        false => proposal,
    })
}

/// The function in this file that a leaky call gets its path from.
fn called_helper<'t>(cx: &Context<'t>, call: Node<'t>) -> Result<Host<'t>, Reason> {
    let functions = call.as_call().map(|it| cx.model.functions(it.callee())).unwrap_or_default();
    let own = functions.into_iter().filter(|function| function.file() == cx.file);
    let mut hosts = own.filter_map(|function| Host::around(cx, function.signature()).ok());
    hosts
        .find(|host| !host.is_owner && !host.roots.is_empty())
        .ok_or("its path comes from a function that is not cured here")
}

/// A named function that uses the guard's directory.
struct Host<'t> {
    function: Function<'t>,
    outline: Outline,
    calls: Vec<Call<'t>>,
    /// Its calls of `temp_dir()`.
    roots: Vec<Call<'t>>,
    is_test: bool,
    /// It declares the guard. Otherwise it is handed the directory.
    is_owner: bool,
    /// Of the guard, or of the parameter.
    name: String,
}

fn code<'t>(cx: &Context<'t>) -> Code<'t> {
    Code { text: cx.text, lexed: cx.lexed }
}

fn named_function(node: Node) -> Option<Function> {
    node.ancestors().filter_map(Node::as_function).find(|it| !it.text().is_empty())
}

impl<'t> Host<'t> {
    fn around(cx: &Context<'t>, node: Node<'t>) -> Result<Self, Reason> {
        let function = named_function(node).ok_or("it is made or used outside any function")?;
        let span = function.span();
        let calls = calls_in(function);
        let roots: Vec<_> =
            calls.iter().copied().filter(|&call| has!(cx.model.roles(call), Role::Root)).collect();
        let removes_its_own = |root: &Call<'t>| {
            let uses = Uses::of(cx, **root);
            let own = uses.nodes.iter().filter(|&&node| function.covers(node));
            let last = own.max_by_key(|node| node.span().start).and_then(|node| node.passed_to());
            let is_removal = |call: Call<'t>| {
                call.arguments().len() == 1 && has!(cx.model.roles(call), Role::Remover(_))
            };
            !uses.is_returned && last.is_some_and(is_removal)
        };
        let is_test = hooks::is_named_test(&cx.model, function);
        let names = ["tmp", "temp", "tmp_guard"].map(String::from);
        Ok(Self {
            outline: code(cx).outline(span).ok_or(UNUSUAL)?,
            is_owner: is_test || matches!(&roots[..], [only] if removes_its_own(only)),
            name: cx.free_name(&names, span),
            function,
            calls,
            roots,
            is_test,
        })
    }

    /// The directory, as a `&Path`.
    fn directory(&self) -> String {
        format!("{}{}", self.name, if self.is_owner { ".path()" } else { "" })
    }

    /// The statement of its body that holds a node.
    fn statement_of(&self, node: Node) -> Option<Span> {
        self.outline.statements.iter().copied().find(|it| it.holds(node.span().start))
    }

    /// Fails if the directory cannot be borrowed at this node on every platform.
    fn require_in_reach(&self, cx: &Context<'t>, node: Node<'t>) -> Result<(), Reason> {
        let statement =
            self.statement_of(node).filter(|&it| !takes_a_lock(cx, it)).ok_or(UNUSUAL)?;
        let before = Span::new(statement.start, node.span().start);
        let tokens = code(cx).tokens(before);
        let is_deferred =
            node.function() != Some(self.function) || tokens.clone().any(|it| it == "async");
        if is_deferred && tokens.clone().any(|token| OUTLIVING.contains(&token)) {
            return Err("it is made in a closure or a task that may outlive the test's guard");
        }
        match code(cx).compact(before).contains("#[cfg(") {
            true => Err("it is under a `cfg`, so the guard would be unused elsewhere"),
            false => Ok(()),
        }
    }

    /// Whether its own module imports this name, on every platform.
    fn imports(&self, cx: &Context<'t>, name: &str, api: &str) -> bool {
        let module = self.function.parent().and_then(Node::parent);
        let mut own = cx.imported.iter().filter(|(it, known)| it.text() == name && known == api);
        !cx.text.contains("camino")
            && own.any(|(it, _)| {
                let declaration = cx.text[..it.span().start].rsplit("use ").nth(1).unwrap_or("");
                it.writer().parent() == module && !declaration.trim_end().ends_with(']')
            })
    }
}

/// Under such a lock another test may point `TMPDIR` at a folder that it then removes, so the guard
/// is made after it.
fn takes_a_lock(cx: &Context, statement: Span) -> bool {
    let compact = code(cx).compact(statement);
    compact.starts_with("let_") && compact.contains("lock()") && !compact.contains("block()")
}

/// Those in its closures too.
fn calls_in(function: Function) -> Vec<Call> {
    let (mut pending, mut calls) = (vec![function], Vec::new());
    while let Some(outer) = pending.pop() {
        for node in outer.search("").skip(1) {
            calls.extend(node.as_call());
            pending.extend(node.as_function().filter(|closure| closure.text().is_empty()));
        }
    }
    calls
}

struct Cure<'c, 't> {
    cx: &'c Context<'t>,
    site: &'c Site<'t>,
    edits: Vec<Edit>,
    /// The functions that have the directory.
    done: Vec<Function<'t>>,
    /// rustfmt may lay an edited line out differently.
    may_reflow: bool,
}

impl<'t> Cure<'_, 't> {
    /// Gives a function the directory, and moves all that it puts in the temp root there.
    fn supply(&mut self, host: &Host<'t>) -> Result<(), Reason> {
        let cx = self.cx;
        if self.done.contains(&host.function) {
            return Ok(());
        }
        self.done.push(host.function);
        if host.is_owner {
            let declaration = format!("let {} = {};", host.name, new_guard(cx, host));
            let edit =
                code(cx).insert_first(&host.outline, |it| takes_a_lock(cx, it), &declaration);
            self.edits.push(edit.ok_or(UNUSUAL)?);
        } else {
            self.hand_down(host)?;
        }
        rebase::relocate(self, host)
    }

    fn hand_down(&mut self, host: &Host<'t>) -> Result<(), Reason> {
        let cx = self.cx;
        let output = code(cx).tokens(host.outline.output);
        if output.clone().any(|it| it == "&" || it == "impl" || it.starts_with('\'')) {
            return Err("its function returns a borrow, which one more parameter could change");
        }
        let path =
            if host.imports(cx, "Path", "std.path.Path") { "Path" } else { "std::path::Path" };
        let parameter = format!("{}: &{path}", host.name);
        self.edits.push(code(cx).prepend(host.outline.parameters, &parameter).ok_or(UNUSUAL)?);
        self.may_reflow = true;
        for call in callers(cx, host.function)? {
            let caller = Host::around(cx, *call)?;
            caller.require_in_reach(cx, *call)?;
            reliance::require_none_later(self, *call)?;
            let open = code(cx).arguments_of(call.span().end).ok_or(UNUSUAL)?;
            self.edits.push(code(cx).prepend(open, &caller.directory()).ok_or(UNUSUAL)?);
            self.supply(&caller)?;
        }
        Ok(())
    }
}

/// All the calls of a function, if they are all in this file.
fn callers<'t>(cx: &Context<'t>, function: Function<'t>) -> Result<Vec<Call<'t>>, Reason> {
    const UNSEEN: Reason = "code outside its function needs the path, and `fix` cannot find every caller; return a guard with the path";
    let name = function.assigned_by().ok_or(UNSEEN)?.target();
    let variable =
        name.variable().filter(|it| !it.is_exported() && !it.is_field()).ok_or(UNSEEN)?;
    // A macro may hide a call from the tree.
    let tokens: Vec<_> = code(cx).tokens(variable.scope()).collect();
    let is_call = |it: &&[&str]| {
        it[2..] == [name.text(), "("] && ![".", "fn"].contains(&it[1]) && it[..2] != [":", ":"]
    };
    let calls: Option<Vec<_>> = variable.reads(Need::Always).map(Node::called).collect();
    let is_complete = |calls: &Vec<Call>| {
        !calls.is_empty()
            && tokens.windows(4).filter(is_call).count() == calls.len()
            && !cx.text.contains(&format!("super::{}", name.text()))
            && variable.writes().len() == 1
            && !code(cx).has_module_files(variable.scope())
    };
    calls.filter(is_complete).ok_or(UNSEEN)
}

/// As the file already writes it.
fn new_guard<'t>(cx: &Context<'t>, host: &Host<'t>) -> String {
    let call = if host.imports(cx, "tempdir", "tempfile.tempdir") {
        "tempdir()"
    } else if host.imports(cx, "TempDir", "tempfile.TempDir") {
        "TempDir::new()"
    } else {
        "tempfile::tempdir()"
    };
    let avoids_unwrap = cx.text.contains(".expect(") && !cx.text.contains(".unwrap()");
    [call, if avoids_unwrap { ".expect(\"a temp directory\")" } else { ".unwrap()" }].concat()
}

/// What stands for an owned path at `value`, given a `&Path`.
fn in_place_of(value: Node, directory: &str) -> String {
    const BORROWING: [&str; 6] =
        ["join", "display", "to_str", "to_string_lossy", "canonicalize", "to_path_buf"];
    let is_borrowed = value.member_taken().is_some_and(|it| BORROWING.contains(&it.text()));
    [directory, if is_borrowed { "" } else { ".to_path_buf()" }].concat()
}
