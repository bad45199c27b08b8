//! The word lists in `queries/words.toml`, which says what each is for.

use serde::Deserialize;
use std::sync::LazyLock;

/// Lists that do not load are empty, which the positive controls then report.
pub static WORDS: LazyLock<Vocabulary> =
    LazyLock::new(|| toml::from_str(include_str!("../../queries/words.toml")).unwrap_or_default());

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Vocabulary {
    pub module_noise: WordList,
    pub relative_heads: WordList,
    pub label_suffixes: WordList,
    pub formatters: WordList,
    pub adopters: WordList,
    pub unset_types: WordList,
    pub create_flags: WordList,
    pub closers: WordList,
    pub affirmations: WordList,
    pub denials: WordList,
    pub probes: WordList,
    pub rejections: WordList,
    pub assertion_modules: WordList,
    pub shell_prefixes: WordList,
    pub shell_minters: WordList,
    pub shell_creators: WordList,
    pub shell_copiers: WordList,
    pub shell_removers: WordList,
    pub path_fields: WordList,
    pub cleanups: WordList,
    pub conversions: WordList,
    pub fillers: WordList,
    pub questions: WordList,
    pub assertions: WordList,
    pub failers: WordList,
    pub negations: WordList,
    pub identity_calls: WordList,
    pub run_marks: WordList,
    pub patchers: WordList,
    pub module_patchers: WordList,
    pub root_settings: WordList,
    pub serializers: WordList,
    pub printers: WordList,
    pub keepers: WordList,
    pub process_setters: WordList,
    pub concurrency: WordList,
    pub skippers: WordList,
    pub completions: WordList,
    pub folder_makers: WordList,
    pub unique_makers: WordList,
    pub never_started: WordList,
    pub readers: WordList,
    pub prefixes: WordList,
    pub disk_users: WordList,
    pub shell_writers: WordList,
}

#[derive(Debug, Clone, Default, Deserialize)]
pub struct WordList(Vec<String>);

impl WordList {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn has(&self, word: &str) -> bool {
        self.iter().any(|own| own == word)
    }
}
