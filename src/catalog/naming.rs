//! How a mint's row turns a call's arguments into the name of what it makes.

use super::Mint;
use crate::diagnostic::RandomPart;

const PLACEHOLDER: &str = "XXXXXX";

/// The values that a call may give for each part of the name.
pub struct GivenName {
    pub whole: Vec<String>,
    pub templates: Vec<String>,
    pub prefixes: Vec<String>,
    pub suffix: Option<String>,
}

pub struct NameForm {
    pub prefix: String,
    pub suffix: String,
    pub random: RandomPart,
    /// The caller gave no prefix.
    pub is_default: bool,
}

impl NameForm {
    /// A whole name wins over a template, and a template over a prefix and suffix.
    pub fn all(row: &Mint, random: RandomPart, given: &GivenName) -> Vec<Self> {
        let form = |prefix: &str, suffix: &str, random| Self {
            prefix: prefix.to_owned(),
            suffix: suffix.to_owned(),
            random,
            is_default: false,
        };
        if !given.whole.is_empty() {
            return given.whole.iter().map(|name| form(name, "", RandomPart::None)).collect();
        }
        if !given.templates.is_empty() {
            let six =
                RandomPart::Exactly { length: PLACEHOLDER.len(), alphabet: "a-zA-Z0-9".into() };
            let parts = given.templates.iter().filter_map(|text| text.split_once(PLACEHOLDER));
            return parts.map(|(prefix, suffix)| form(prefix, suffix, six.clone())).collect();
        }
        let separator = &row.separator;
        let suffix = given.suffix.as_ref().map(|suffix| format!("{separator}{suffix}"));
        let suffix = suffix.unwrap_or_default();
        if given.prefixes.is_empty() {
            return vec![Self { is_default: true, ..form(&row.default_prefix, &suffix, random) }];
        }
        let prefixed = |prefix| form(&format!("{prefix}{separator}"), &suffix, random.clone());
        given.prefixes.iter().map(prefixed).collect()
    }
}
