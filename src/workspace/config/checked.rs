//! Strings that are checked as they are read, so that an error has their line. A message's last
//! line is its remedy.

use crate::roots::{is_absolute, is_slash};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

/// Checks a string while the reader is still at it. `#[serde(try_from)]` would blame the line where
/// its list starts.
pub(super) fn checked<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    check: fn(&str) -> Result<T, String>,
) -> Result<T, D::Error> {
    struct Checker<T>(fn(&str) -> Result<T, String>);

    impl<T> de::Visitor<'_> for Checker<T> {
        type Value = T;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("a string")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            self.0(text).map_err(E::custom)
        }
    }
    deserializer.deserialize_str(Checker(check))
}

macro_rules! checked_string {
    ($(#[$doc:meta])* $name:ident, $check:expr) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
        #[schemars(with = "String")]
        pub struct $name(String);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                checked(deserializer, $check).map(Self)
            }
        }

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }
    };
}

checked_string!(
    /// A path inside the project root.
    RelativePath,
    relative_path
);
checked_string!(
    /// An absolute path.
    Root,
    root
);
checked_string!(
    /// A function's name, with or without its module or type.
    CallName,
    call_name
);

impl RelativePath {
    pub(super) fn default_baseline() -> Self {
        Self("tmplint.baseline".to_owned())
    }
}

/// A function's name without its module.
pub fn last_word(call: &str) -> &str {
    call.rsplit(['.', ':', '/', '#']).next().unwrap_or_default()
}

impl CallName {
    pub fn last_word(&self) -> &str {
        last_word(&self.0)
    }
}

fn relative_path(text: &str) -> Result<String, String> {
    let parts: Vec<_> = text.split(is_slash).filter(|part| !matches!(*part, "" | ".")).collect();
    if is_absolute(text) || parts.is_empty() || parts.contains(&"..") {
        return Err(format!(
            "`{text}` is not a file inside the project\nwrite the path from the folder of this file, without `..`"
        ));
    }
    Ok(parts.join("/"))
}

fn root(text: &str) -> Result<String, String> {
    let named = text.trim_end_matches(is_slash);
    if !is_absolute(named) {
        return Err(format!(
            "`{text}` cannot be a temp root\nwrite the absolute path of a folder, such as `/scratch`"
        ));
    }
    Ok(named.to_owned())
}

fn call_name(text: &str) -> Result<String, String> {
    let name = text.trim().trim_end_matches("()");
    if !name.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '$'))
        || name.contains(char::is_whitespace)
    {
        return Err(format!(
            "`{text}` is not a function's name\nwrite it as callers do, such as `scratchDir` or `testkit.make_temp`"
        ));
    }
    Ok(name.to_owned())
}
