//! The line in `conftest.py` that lets the pytest helper see failures.
//!
//! That file also puts its folder on `sys.path`, so the tests in every folder below it can import
//! the helper.

use super::changes::Change;
use super::place::Place;
use super::runner::Runner;
use crate::error::Result;
use crate::lang::edit::{Editor, HelperModule, Import, Style};
use crate::lang::lexer;
use crate::source::Dialect;
use crate::workspace::project::read_optional;

pub const HOOK: &str = "pytest_addhooks";
const CONFTEST: &str = "conftest.py";
const SETTINGS: [&str; 5] = ["pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"];

/// `None` when the import could break the suite, and so is left to the user.
pub fn registration(place: &Place) -> Result<Option<Change>> {
    let (folder, _) = place.tests_around(Runner::Pytest);
    let (files, path) = (&place.project.files, [folder, CONFTEST].concat());
    let before = read_optional(&place.project.root.join(&path))?;
    let Ok(text) = before.as_deref().map_or(Ok(""), str::from_utf8) else { return Ok(None) };

    // In this mode pytest puts no folder on `sys.path`.
    let uses_importlib = place.folders().any(|above| {
        let mut texts = SETTINGS.iter().flat_map(|name| files.text([above, name].concat()));
        texts.any(|text| text.contains("import-mode") && text.contains("importlib"))
    });
    let would_hide_another = before.is_none()
        && place
            .sources_around(Runner::Pytest)
            .iter()
            .any(|test| test.contains("from conftest import") || test.contains("import conftest"));
    if place.path == path || text.contains(HOOK) || uses_importlib || would_hide_another {
        return Ok(None);
    }
    Ok(with_import(place, &path, text).map(|after| Change { path, before, after: after.into() }))
}

fn with_import(place: &Place, path: &str, text: &str) -> Option<String> {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let exists =
        &|file: &str| file == path || file == place.path || place.project.files.is_file(file);
    let lexed = lexer::lex(Dialect::Python, text);
    let editor = Editor::new(path, Dialect::Python, text, &lexed, Style::default())?;
    let helper = HelperModule { path: &place.path, specifier: None, is_module: true, exists };
    let (module, _) = editor.specifier(&helper).ok()?;
    let import = Import { module, member: Some(HOOK.into()), local: HOOK.into(), is_own: true };
    let edit = editor.edit_imports(&[import], &[], &[]).pop()?;
    let mut after = text.to_owned();
    after.replace_range(edit.span.start..edit.span.end, &edit.text.replace('\n', line_end));
    // Otherwise a linter's fix would drop the import as unused.
    let name = after.find(HOOK)?;
    let end = after[name..].find(['\r', '\n']).map_or(after.len(), |end| name + end);
    after.insert_str(end, "  # noqa: F401");
    Some(after)
}
