//! `[tool.tmplint]` in `pyproject.toml`, and which of the two files configures a folder.

use super::{Config, FILE_NAME};
use crate::source::{decode, normalize};
use crate::workspace::files::Files;
use serde::Deserialize;
use std::io::ErrorKind;
use std::path::Path;
use toml::de::DeTable;

pub const PYPROJECT: &str = "pyproject.toml";

#[derive(Deserialize)]
pub(super) struct Pyproject {
    pub tool: Tools,
}

#[derive(Deserialize)]
pub(super) struct Tools {
    pub tmplint: Config,
}

/// The files in a folder that hold a configuration. The first one counts.
///
/// One that cannot be read is among them, a broken link too: to carry on with the defaults would
/// quietly check something else.
pub fn files_in(files: &Files, folder: &Path) -> impl Iterator<Item = &'static str> {
    [FILE_NAME, PYPROJECT].into_iter().filter(move |&name| match folder.join(name) {
        path if name == FILE_NAME => files.kind(path).is_ok(),
        path => {
            files.is_file(&path)
                && files
                    .read(path)
                    .map_or_else(|it| it.kind() != ErrorKind::NotFound, |it| has_table(&it))
        }
    })
}

/// The name of the file that configures a folder.
pub fn file_in(files: &Files, folder: &Path) -> Option<&'static str> {
    files_in(files, folder).next()
}

/// A file that is not valid TOML is tmplint's concern only if it seems to have the table.
fn has_table(pyproject: &[u8]) -> bool {
    let text = normalize(decode(pyproject));
    let (table, errors) = DeTable::parse_recoverable(&text);
    let tools = table.get_ref().get("tool");
    tools.is_some_and(|tools| tools.get_ref().get("tmplint").is_some())
        || (!errors.is_empty() && text.contains("tool.tmplint"))
}

/// What stands before a table's name in a header of this file.
pub fn table_prefix(file: &str) -> &'static str {
    if file.ends_with(PYPROJECT) { "tool.tmplint." } else { "" }
}

/// The configuration in this file, for a message.
pub fn described(file: &str) -> String {
    if file.ends_with(PYPROJECT) { format!("`[tool.tmplint]` in {file}") } else { file.to_owned() }
}
