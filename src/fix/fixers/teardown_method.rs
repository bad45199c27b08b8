//! Removes what a set-up method has put in a field in the teardown method that matches it.

use super::classes::stands_alone;
use crate::fix::leak::{Holder, Leak};
use crate::fix::proposal::Proposal;
use crate::ir::Kind;

pub fn propose<'t>(leak: &Leak<'_, 't>) -> Option<Proposal> {
    let (cx, editor, words) = (leak.cx, leak.editor, leak.cx.idioms.teardown_methods.as_ref()?);
    let (setup, class) = (leak.value.function()?, leak.value.class()?);
    let name = words.names.get(setup.text())?;
    let Holder::Assigned(statement, target) = leak.holder else { return None };
    let is_field = target.as_access().is_some_and(|it| it.object().is(Kind::This));
    // A subclass would inherit the removal, and may put another path in the field.
    if !is_field
        || !stands_alone(cx, class)
        || leak.may_end_setup_early()
        || target.variable()?.writes().len() != 1
        || !leak.ends_with_test()
        || !editor.body(setup.span())?.contains(&statement)
    {
        return None;
    }
    let mut draft = leak.draft();
    let signature = editor.signature(setup.span())?;
    let this = signature.parameters.first()?.name;
    if let Some(teardown) = class.method(name) {
        let is_plain = !teardown.search("").any(|it| it.is(Kind::Return))
            && editor.signature(teardown.span())?.parameters.first()?.name == this;
        let last = editor.body(teardown.span())?.last().filter(|_| is_plain)?.span;
        draft.at = last.end;
        leak.define_removal(&mut draft, false, false)?;
        let code = draft.render("$remove", "");
        draft.edit(editor.insert_after(last, &code));
    } else {
        // A new method would hide that of another leak's proposal.
        if cx.leaks_in(setup) > 1 {
            return None;
        }
        let whole = editor.statement_around(setup.span())?.span;
        draft.at = whole.end;
        draft.set("name", name);
        draft.set("this", this);
        draft.set("returns", if signature.is_annotated() { &words.returns } else { "" });
        leak.define_removal(&mut draft, false, false)?;
        let code = draft.render(&words.define, editor.indent_at(whole.start));
        draft.edit(editor.insert_after(whole, &code));
    }
    Some(draft.finish(format!("Remove it in `{name}`")))
}
