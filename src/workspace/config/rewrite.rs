//! Changes TOML files and keeps their comments.

use super::FloorKey;
use crate::diagnostic::Verdict;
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

/// `[tool.tmplint]` if there is one, else the whole document.
fn settings(document: &mut DocumentMut) -> &mut Item {
    match document.get("tool").and_then(|tools| tools.get("tmplint")) {
        Some(_) => &mut document["tool"]["tmplint"],
        None => document.as_item_mut(),
    }
}

pub fn set_floor(document: &mut DocumentMut, key: FloorKey, floor: usize) -> Option<()> {
    let old = key
        .keys()
        .into_iter()
        .try_fold(settings(document).get_mut("floor")?, |table, key| table.get_mut(key))?
        .as_value_mut()?;
    let decor = old.decor().clone();
    *old = Value::from(i64::try_from(floor).ok()?);
    *old.decor_mut() = decor;
    Some(())
}

pub fn set_allow(document: &mut DocumentMut, verdicts: &[Verdict]) -> Option<()> {
    let names: Array = verdicts.iter().map(|verdict| verdict.name()).collect();
    settings(document).as_table_like_mut()?.insert("allow", value(names));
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
    let is_alone = !document.contains_key("tool");
    // Comments at the end of the file stay above the new table.
    let trailing = document.trailing().as_str().filter(|_| is_alone).unwrap_or_default().to_owned();
    let separator = if document.is_empty() && trailing.is_empty() { "" } else { "\n" };
    let settings = settings(document);
    let none = match settings {
        Item::Table(_) => Item::ArrayOfTables(ArrayOfTables::new()),
        _ => value(Array::new()),
    };
    match settings.as_table_like_mut()?.entry("helper").or_insert(none) {
        Item::ArrayOfTables(helpers) => {
            helper.decor_mut().set_prefix(trailing + separator);
            // Without a position, it follows the other tables of `[tool.tmplint]`.
            helper.set_position(is_alone.then_some(isize::MAX));
            helpers.push(helper);
            if is_alone {
                document.set_trailing("");
            }
        }
        other => other.as_array_mut()?.push(helper.into_inline_table()),
    }
    Some(())
}
