//! The approved helpers that `fix` may write calls of, and whether each can stand in for a mint.

use super::Reason;
use crate::catalog::WORDS;
use crate::catalog::idioms::Idioms;
use crate::error::{Error, Result};
use crate::ir::{Function, Kind, Node};
use crate::lang::edit::{Editor, Style};
use crate::scan::{Outline, Scanner, Whole};
use crate::semantic::Model;
use crate::semantic::mints::mint_at;
use crate::source::Dialect;
use crate::workspace::config::Helper;
use crate::workspace::project::Project;
use std::sync::OnceLock;

pub const NOT_NAMED: Reason = "no helper's `for` names this file";
const GONE: Reason = "the helper does not exist, or does not define its `name`";
const NO_PREFIX: Reason = "the helper does not take just a prefix";
const NO_PATH: Reason = "the helper does not return a directory's path as a string";

/// How far a helper is followed into the functions that it calls.
const DEPTH: usize = 4;

/// A helper that takes a prefix and returns a directory's path.
pub struct Callable {
    pub config: Helper,
    pub name: String,
    pub is_async: bool,
    pub is_default_export: bool,
    pub is_module: bool,
}

/// Each is read on first use.
pub struct Helpers<'p> {
    project: &'p Project,
    scanner: &'p Scanner<'p>,
    read: Vec<OnceLock<std::result::Result<Callable, Reason>>>,
}

impl<'p> Helpers<'p> {
    pub fn new(project: &'p Project, scanner: &'p Scanner<'p>) -> Self {
        Self {
            project,
            scanner,
            read: project.config.helper.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    fn index_for(&self, path: &str) -> Option<usize> {
        let family = |path: &str| self.project.files.dialect(path).map(Dialect::family);
        let helpers = &self.project.config.helper;
        helpers.iter().rposition(|it| {
            it.r#for.matches(path) && family(&it.path) == family(path) && *it.path != *path
        })
    }

    pub fn names(&self, path: &str) -> bool {
        self.index_for(path).is_some()
    }

    /// Whether there are helpers, and none is for this file.
    pub fn passes_over(&self, path: &str) -> bool {
        !self.read.is_empty() && !self.names(path)
    }

    pub fn of(&self, path: &str) -> std::result::Result<&Callable, Reason> {
        self.at(self.index_for(path).ok_or(NOT_NAMED)?)
    }

    fn at(&self, index: usize) -> std::result::Result<&Callable, Reason> {
        self.read[index]
            .get_or_init(|| self.examine(&self.project.config.helper[index]))
            .as_ref()
            .map_err(|it| *it)
    }

    pub fn require_all(&self) -> Result<()> {
        for (index, helper) in self.project.config.helper.iter().enumerate() {
            if let Some(name) = helper.name.as_deref()
                && !helper.r#for.is_empty()
                && self.at(index).err() == Some(GONE)
            {
                let cause = format!(
                    "the helper {} does not exist, or does not define `{name}`",
                    &*helper.path
                );
                return Err(Error::new(cause, "correct its `[[helper]]` in the configuration"));
            }
        }
        Ok(())
    }

    fn examine(&self, config: &'p Helper) -> std::result::Result<Callable, Reason> {
        let (files, path) = (&self.project.files, &*config.path);
        let name = config.name.as_ref().ok_or("the helper has no `name`")?;
        let outline = Outline::of(files, path)
            .filter(|it| it.defined.contains(name.last_word()))
            .ok_or(GONE)?;
        if name.last_word() != &**name {
            return Err("the helper's `name` is not a plain function");
        }
        let (text, dialect) = files.text(path).ok().zip(files.dialect(path)).ok_or(GONE)?;
        let whole = Whole::parse(path, dialect, &text).ok_or(GONE)?;
        Ok(Callable {
            config: config.clone(),
            name: name.to_string(),
            is_async: signature_fits(&self.scanner.model(dialect), &whole, name)?,
            is_default_export: outline.default_export.as_deref() == Some(name),
            is_module: outline.is_module,
        })
    }
}

/// Returns whether the helper is asynchronous.
fn signature_fits<'t>(
    model: &Model<'t>,
    whole: &'t Whole,
    name: &str,
) -> std::result::Result<bool, Reason> {
    const UNSEEN: Reason =
        "the helper is not written as a function, so `fix` cannot see its signature";
    let Whole { file, dialect, text, lexed, .. } = whole;
    let named = file
        .all_nodes()
        .filter(|it| it.text() == name && it.function().is_none() && it.class().is_none());
    let values =
        named.map(|it| it.assigned_value().filter(|_| it.is_written()).unwrap_or(it.unkeyed()));
    let function = values.flat_map(|value| model.functions(value)).last().ok_or(UNSEEN)?;
    let editor = Editor::new(&file.path, *dialect, text, lexed, Style::default()).ok_or(UNSEEN)?;
    let signature = editor.signature(function.span()).ok_or(UNSEEN)?;
    let is_string = |annotation: Option<&str>| {
        annotation.is_none_or(|it| Idioms::of(dialect.family()).string_types.has(it))
    };
    let (first, rest) = signature.parameters.split_first().ok_or(NO_PREFIX)?;
    let prefix = function.parameters().next().ok_or(NO_PREFIX)?;
    let default = prefix.as_assignment().map(|it| it.value());
    let takes_prefix = !first.is_special
        && is_string(first.annotation)
        && default.is_none_or(|it| {
            model
                .origin_nodes(it)
                .all(|it| matches!(it.kind(), Kind::Text | Kind::Concat | Kind::Null))
        })
        && rest.iter().all(|it| it.is_optional || it.is_special)
        && is_prefix(model, prefix, DEPTH);
    let returns_path = function.decorators().len() == 0
        && is_string(signature.returns)
        && gives_path(model, function, DEPTH);
    match (takes_prefix, returns_path) {
        (_, false) => Err(NO_PATH),
        (false, _) => Err(NO_PREFIX),
        _ => Ok(function.is_async()
            || signature.returns.is_some_and(|it| it.starts_with("Promise"))
            || promises(model, function)),
    }
}

/// Whether a parameter is used, and is named as a prefix or goes into a mint's.
fn is_prefix<'t>(model: &Model<'t>, parameter: Node<'t>, depth: usize) -> bool {
    let name = parameter.as_assignment().map_or(parameter, |it| it.target());
    let is_named = WORDS.prefixes.iter().any(|word| name.text().to_lowercase().contains(word));
    let reaches_mint = |(child, around): (Node<'t>, Node<'t>)| {
        let callees =
            child.passed_to().map(|call| model.functions(call.callee())).unwrap_or_default();
        let target = child.assigned_by().map(|it| it.target());
        let mut next =
            callees.into_iter().filter_map(|it| it.parameter_for(child, 0)).chain(target);
        mint_at(model, around)
            .and_then(|mint| mint.prefix(model))
            .is_some_and(|it| it.covers(child.unkeyed()))
            || (depth > 0 && next.any(|it| is_prefix(model, it, depth - 1)))
    };
    model.all_reads(name).any(|read| is_named || read.climb_in_function().any(reaches_mint))
}

/// Whether all that a function returns is a string that it made, or that a mint of directories did.
fn gives_path<'t>(model: &Model<'t>, function: Function<'t>, depth: usize) -> bool {
    let is_path = |origin: Node<'t>| match (origin.as_call(), mint_at(model, origin)) {
        (_, Some(mint)) => mint.row.replaceable.is_some(),
        (Some(call), _) if model.joined(origin).is_some() => {
            !call.constructs() && !model.callee_name(call).starts_with(char::is_uppercase)
        }
        (Some(call), _) => {
            let callees = model.functions(call.callee());
            depth > 0
                && !callees.is_empty()
                && callees.into_iter().all(|it| gives_path(model, it, depth - 1))
        }
        _ => origin.is(Kind::Concat),
    };
    let is_result = |result: Node<'t>| {
        // `Path(mkdtemp())` leads to the mint too, and is no string.
        let wrapped = result.as_call().is_some_and(|call| {
            model.callee_name(call).starts_with(char::is_uppercase)
                && model.callee_name(call) != "String"
        });
        let is_own = |origin: &crate::semantic::Origin<'t>| match (origin.node(), origin.source) {
            (Some(node), _) => is_path(node) || (origin.converted && model.joined(node).is_some()),
            // The `name` of a handle.
            (None, crate::semantic::Source::Node(made)) => {
                mint_at(model, made).is_some_and(|it| it.row.directory != Some(false))
            }
            _ => false,
        };
        !wrapped && model.origins(result).iter().all(is_own)
    };
    let mut results = function.results().peekable();
    function.yields().next().is_none() && results.peek().is_some() && results.all(is_result)
}

/// A plain function can still return a mint's promise.
fn promises<'t>(model: &Model<'t>, function: Function<'t>) -> bool {
    let mut mints = function
        .results()
        .flat_map(|it| model.origin_nodes(it))
        .filter_map(|it| mint_at(model, it));
    mints.any(|mint| mint.row.replaceable == Some(crate::catalog::Delivery::Promised))
}
