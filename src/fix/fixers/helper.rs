//! Replaces a mint of a directory with a call of the approved helper.

use super::{MOCKED, prefix};
use crate::catalog::{Delivery, Role, TEMP_VARIABLES, WORDS};
use crate::diagnostic::{Edit, Rule};
use crate::fix::Reason;
use crate::fix::helpers::Callable;
use crate::fix::patches::Needed;
use crate::fix::proposal::Proposal;
use crate::fix::surroundings::{Context, Site};
use crate::ir::{Kind, Node};
use crate::lang::edit::{Editor, HelperModule, Import};
use crate::semantic::mints::mint_at;
use crate::semantic::{Source, Step};
use crate::source::Span;

pub fn propose<'t>(cx: &Context<'t>, editor: &Editor, site: &Site<'t>) -> Result<Proposal, Reason> {
    let (model, helper) = (&cx.model, cx.fixer.helpers.of(cx.path)?);
    let mint = mint_at(model, site.node).filter(|_| site.finding.identity.rule == Rule::RawMint);
    let mint = mint.ok_or("its path is built by hand; try `fix --leaks`")?;
    let (call, callee) = (mint.call, mint.call.callee());
    let delivery = mint.row.replaceable;
    let delivery = delivery
        .ok_or("the helper returns a directory's path, and this API returns something else")?;
    if model.callee(call) != callee
        || !matches!(&*model.origins(callee), [only] if only.partial.is_none())
    {
        return Err(
            "it is called through a name that can be another function, or that has arguments bound",
        );
    }
    cx.require_own_process(*call)?;
    require_unpatched(cx, callee)?;
    let prefix = prefix::of(model, &mint)?;

    let awaited = call.parent().filter(|parent| parent.is(Kind::Await));
    let is_returned = call.function().is_some_and(|it| it.is_async())
        && call.parent().is_some_and(|it| it.is(Kind::Return));
    match delivery {
        Delivery::Promised if awaited.is_none() && !is_returned => {
            return Err("its result is used as a promise");
        }
        Delivery::Now if helper.is_async => {
            return Err("the helper is asynchronous, and this call is not");
        }
        _ => {}
    }
    let replaced = awaited.filter(|_| !helper.is_async).unwrap_or(*call).span();
    if cx.lexed.comments.iter().any(|&comment| replaced.covers(comment)) {
        return Err("a comment inside the call would be lost");
    }
    let argument =
        prefix.source(cx, replaced.start).ok_or("its prefix is not written as plain text")?;
    let mut proposal = Proposal::new(format!("Call `{}`", helper.name), Vec::new());
    let local = import(cx, editor, helper, *call, &mut proposal)?;
    proposal.edits.push(Edit::new(replaced, format!("{local}({argument})")));
    Ok(proposal)
}

/// A patch of the mint or of the root would reach the helper too, or no longer reach the site.
fn require_unpatched<'t>(cx: &Context<'t>, callee: Node<'t>) -> Result<(), Reason> {
    let (own, catalog) = (cx.model.names(callee), cx.model.catalog);
    let rows = |is: fn(&Role) -> bool| catalog.data.api.iter().filter(move |row| is(&row.role));
    // The first in the catalogue are the language's own, on which a helper is built.
    let mint = rows(|role| role.mint().is_some()).take(1).flat_map(|row| &row.names);
    let root = rows(|role| matches!(role, Role::Root)).flat_map(|row| &row.names).take(1);
    let mut root = Needed::of(root);
    root.words.extend(WORDS.root_settings.iter().chain(TEMP_VARIABLES));
    match () {
        () if cx.is_patched(&Needed::of(mint.chain(&*own))) => Err(MOCKED),
        () if cx.is_patched(&root) => {
            Err("a test mocks or moves the temp root, which the helper may not follow")
        }
        () => Ok(()),
    }
}

/// The name under which the file has the helper. If it has none, the proposal gets the import.
fn import<'t>(
    cx: &Context<'t>,
    editor: &Editor,
    helper: &'t Callable,
    site: Node<'t>,
    proposal: &mut Proposal,
) -> Result<String, Reason> {
    let (path, specifier) = (&*helper.config.path, helper.config.import.as_deref());
    let exists = |path: &str| cx.files.exists(path);
    let (module, caveat) = editor.specifier(&HelperModule {
        path,
        specifier,
        is_module: helper.is_module,
        exists: &exists,
    })?;
    let is_helpers = |own: &str| {
        own == module
            || cx.fixer.resolver.locate(cx.path, own, &[]).is_some_and(|it| *it.0 == *path)
    };
    let member = (!helper.is_default_export).then_some(&*helper.name);
    let mut known = None;
    for &(name, _) in
        cx.imported.iter().filter(|(name, _)| name.function().is_none() && name.precedes(site))
    {
        let origins = cx.model.origins(name);
        let Some((Source::Module(crate::semantic::Specifier { text: own, .. }), steps)) =
            origins.first().map(|it| (it.source, &it.path))
        else {
            continue;
        };
        if is_helpers(own) {
            let is_only = cx
                .file
                .spelled(name.text())
                .filter(|it| it.is(Kind::Name) && it.is_written())
                .count()
                == 1;
            if is_only && *steps == Vec::from_iter(member.map(Step::Key)) {
                return Ok(name.text().to_owned());
            }
            known = Some(own.to_owned());
        }
    }
    let (first, rest) = helper.name.split_at(helper.name.ceil_char_boundary(1));
    let alias = cx
        .idioms
        .alias
        .replace("$name", &helper.name)
        .replace("$Name", &(first.to_uppercase() + rest));
    let is_taken = cx.file.spelled(&helper.name).any(|it| it.is(Kind::Name));
    let local =
        if is_taken { cx.free_name(&[alias], Span::EVERYTHING) } else { helper.name.to_owned() };
    proposal.caveats.extend(caveat.filter(|_| known.is_none()));
    let (module, member) = (known.unwrap_or(module), member.map(str::to_owned));
    proposal.imports.push(Import { module, member, local: local.clone(), is_own: true });
    Ok(local)
}
