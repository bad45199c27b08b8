//! Removes the path when the process ends, which no test can outlive.

use crate::fix::leak::Leak;
use crate::fix::proposal::Proposal;

pub fn propose(leak: &Leak) -> Option<Proposal> {
    let layouts = Some(&leak.cx.idioms.at_exit).filter(|it| !it.is_empty())?;
    let mut draft = leak.draft();
    leak.define_removal(&mut draft, false, false)?;
    leak.write_after(&mut draft, layouts)?;
    Some(draft.finish("Remove it when the process ends"))
}
