//! Renames a method to its self-cleaning twin, as Effect's `makeTempDirectory` has one.

use crate::diagnostic::{Edit, Safety};
use crate::fix::Reason;
use crate::fix::proposal::Proposal;
use crate::fix::surroundings::{Context, Site};
use crate::ir::Kind;
use crate::semantic::mints::mint_at;
use crate::source::Span;

const RISK: &str =
    "without a scope it throws, and in too narrow a scope the directory is gone before use";
pub const NEEDS_UNSAFE: Reason = "its scoped twin needs `--unsafe`: without a scope it throws, and in \
                                  too narrow a scope the directory is gone before use";

pub fn propose<'t>(cx: &Context<'t>, site: &Site<'t>) -> Option<Proposal> {
    let mint = mint_at(&cx.model, site.node)?;
    let (twin, callee) = (mint.row.scoped.as_ref()?, mint.call.callee());
    let end = Some(callee.span().end).filter(|_| callee.is(Kind::Member))?;
    let edit = Edit::new(Span::new(end - callee.text().len(), end), twin);
    let proposal = Proposal::new(format!("Call `{twin}`"), vec![edit]);
    Some(
        Proposal { safety: Safety::Unsafe, ..proposal }
            .with_caveat(format!("check each `{twin}`: {RISK}")),
    )
}
