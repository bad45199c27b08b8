//! Changes TOML files and keeps their comments.

use super::FloorKey;
use crate::error::{Error, Result};
use crate::source::{decode, normalize, with_saved_comments};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, Value, value};

/// Applies `change` to a document. Its line ends stay; it comes back as UTF-8.
pub fn edit(
    bytes: &[u8],
    name: &str,
    change: impl FnOnce(&mut DocumentMut) -> Option<()>,
) -> Result<Vec<u8>> {
    let text = normalize(decode(bytes));
    super::errors::reject_undecoded(&text, bytes, name)?;
    let cannot = |cause: String| {
        Error::new(
            format!("cannot edit {name}: {cause}"),
            "correct the file, or make the change by hand",
        )
    };
    let mut document: DocumentMut =
        text.parse().map_err(|error: toml_edit::TomlError| cannot(error.message().to_owned()))?;
    change(&mut document).ok_or_else(|| cannot("a key has an unexpected type".to_owned()))?;
    let edited = document.to_string().replace("\r\n", "\n");
    let mark = if bytes.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
    let edited = if text.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited };
    Ok(with_saved_comments(&[mark, &edited].concat(), bytes))
}

pub fn set_floor(document: &mut DocumentMut, key: FloorKey, floor: usize) -> Option<()> {
    let old = key
        .keys()
        .into_iter()
        .try_fold(document.get_mut("floor")?, |table, key| table.get_mut(key))?
        .as_value_mut()?;
    let decor = old.decor().clone();
    *old = Value::from(i64::try_from(floor).ok()?);
    *old.decor_mut() = decor;
    Some(())
}

pub fn add_helper(
    document: &mut DocumentMut,
    path: &str,
    name: &str,
    callers: &[String],
) -> Option<()> {
    let mut helper = Table::new();
    helper["path"] = value(path);
    helper["name"] = value(name);
    helper["for"] = value(callers.iter().collect::<Array>());
    // Comments at the end of the file stay above the new table.
    let trailing = document.trailing().as_str().unwrap_or_default().to_owned();
    let separator = if document.is_empty() && trailing.is_empty() { "" } else { "\n" };
    match document.entry("helper").or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
        Item::ArrayOfTables(helpers) => {
            helper.decor_mut().set_prefix(trailing + separator);
            helper.set_position(Some(isize::MAX));
            helpers.push(helper);
            document.set_trailing("");
        }
        other => other.as_array_mut()?.push(helper.into_inline_table()),
    }
    Some(())
}
