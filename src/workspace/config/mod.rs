//! `tmplint.toml`. The doc comments on its types are the descriptions in its JSON Schema.

mod checked;
mod errors;
mod patterns;
mod pyproject;
pub mod rewrite;
pub mod weaker;

pub use checked::{CallName, RelativePath, last_word};
pub use patterns::Patterns;
pub use pyproject::{PYPROJECT, described, file_in, files_in, table_prefix};

use crate::diagnostic::{Context, Rule, Verdict};
use crate::error::Result;
use crate::source::{Dialect, Family, Language, decode, is_bare_name, normalize};
use checked::Root;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const FILE_NAME: &str = "tmplint.toml";

/// The configuration of tmplint. Every key is optional.
#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "tmplint.toml")]
pub struct Config {
    /// Scan only the files that match. Empty means all that have a source extension.
    pub include: Patterns,
    /// Never scan the files that match.
    pub exclude: Patterns,
    /// Files that are test code, besides those with the usual names. `!` takes one of those out.
    pub tests: Patterns,
    /// The rules that are on.
    pub rules: Vec<Rule>,
    /// Verdicts that are not reported.
    pub allow: Vec<Verdict>,
    /// Further shared temp roots, such as `/scratch`.
    pub extra_roots: Vec<Root>,
    /// The baseline file.
    pub baseline: RelativePath,
    /// What a baseline entry without a finding does to the check.
    pub stale: Stale,
    /// Files with lines marked `expect: RULE`, which every run must report.
    pub controls: Patterns,
    /// The approved helpers.
    pub helper: Vec<Helper>,
    /// The team's own leaky wrappers.
    pub mint: Vec<OwnMint>,
    /// Other rules for some paths, or for tests. Later ones win.
    pub r#override: Vec<Override>,
    /// Counts below which the check has gone blind.
    pub floor: Floor,
    /// Settings of `tmplint run`.
    pub run: Run,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Stale {
    Fail,
    Warn,
}

#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Helper {
    /// The file whose findings are approved.
    pub path: RelativePath,
    /// What callers use: named in messages, and written by `fix`.
    pub name: Option<CallName>,
    /// What callers import it from, such as `@acme/testkit`. The default is its path from the
    /// caller.
    pub import: Option<String>,
    /// Approve just these functions, not the whole file.
    pub only: Option<Vec<String>>,
    /// The files that should call it. `fix` touches no others.
    #[serde(default)]
    pub r#for: Patterns,
}

#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OwnMint {
    /// A function, with as much of its module as tells it apart: `testkit.make_temp`. Each call is
    /// a raw-mint.
    pub call: CallName,
}

#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Override {
    /// The files that it applies to. With `context`, the default is all.
    #[serde(default)]
    pub paths: Patterns,
    /// Narrows it to test code, or to shipped code.
    pub context: Option<Context>,
    /// Replaces `rules` for them.
    pub rules: Option<Vec<Rule>>,
    /// Replaces `allow` for them.
    pub allow: Option<Vec<Verdict>>,
}

#[derive(Debug, Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Floor {
    /// The fewest scanned files of each language.
    pub files: BTreeMap<Language, usize>,
    /// The fewest baseline entries.
    pub baseline: usize,
    /// The fewest calls of the helpers, counted by text.
    pub helper_calls: usize,
}

#[derive(Debug, Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Run {
    /// What a passing run removes from the checkout, if that run made it.
    pub reap: Reap,
}

#[derive(Debug, Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Reap {
    /// New files, and new worktrees without changes.
    pub paths: Patterns,
    /// New branches.
    pub branches: Patterns,
}

/// One count that can have a floor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FloorKey {
    Files(Language),
    Baseline,
    HelperCalls,
}

impl FloorKey {
    pub fn all() -> impl Iterator<Item = Self> {
        Language::ALL.map(Self::Files).into_iter().chain([Self::Baseline, Self::HelperCalls])
    }

    /// Its keys under `[floor]`.
    pub fn keys(self) -> Vec<&'static str> {
        match self {
            Self::Files(language) => vec!["files", language.name()],
            Self::Baseline => vec!["baseline"],
            Self::HelperCalls => vec!["helper-calls"],
        }
    }

    pub fn name(self) -> String {
        format!("floor.{}", self.keys().join("."))
    }
}

impl Floor {
    pub fn of(&self, key: FloorKey) -> usize {
        match key {
            FloorKey::Files(language) => self.files.get(&language).copied().unwrap_or(0),
            FloorKey::Baseline => self.baseline,
            FloorKey::HelperCalls => self.helper_calls,
        }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            include: Patterns::default(),
            exclude: Patterns::default(),
            tests: Patterns::default(),
            rules: Rule::DEFAULT.into(),
            allow: Vec::new(),
            extra_roots: Vec::new(),
            baseline: RelativePath::default_baseline(),
            stale: Stale::Fail,
            controls: Patterns::default(),
            helper: Vec::new(),
            mint: Vec::new(),
            r#override: Vec::new(),
            floor: Floor::default(),
            run: Run::default(),
        }
    }
}

/// What is reported in the test code or the shipped code of one file.
#[derive(Clone, Copy)]
pub struct Policy<'a> {
    pub rules: &'a [Rule],
    pub allow: &'a [Verdict],
}

impl Config {
    /// `name` is how errors refer to the file, and its end says which of the two it is.
    pub fn parse(bytes: &[u8], name: &str) -> Result<Self> {
        let text = normalize(decode(bytes));
        errors::reject_undecoded(&text, bytes, name)?;
        let parsed = if name.ends_with(PYPROJECT) {
            errors::reject_stray_tables(&text, name)?;
            toml::from_str(&text).map(|file: pyproject::Pyproject| file.tool.tmplint)
        } else {
            toml::from_str(&text)
        };
        parsed.map_err(|error| errors::explain(&error, &text, name))
    }

    /// A script without an extension must be asked for.
    pub fn scans(&self, path: &str) -> bool {
        let by_default = self.include.is_empty() && !is_bare_name(path);
        (by_default || self.include.matches(path)) && !self.exclude.matches(path)
    }

    /// Turns a rule that is off on, for every file.
    pub fn turn_on(&mut self, rule: Rule) {
        if !self.rules.contains(&rule) {
            let overridden = self.r#override.iter_mut().filter_map(|it| it.rules.as_mut());
            overridden.chain([&mut self.rules]).for_each(|rules| rules.push(rule));
        }
    }

    pub fn may_scan_in(&self, folder: &str) -> bool {
        (self.include.is_empty() || self.include.may_match_in(folder))
            && !self.exclude.matches(&format!("{folder}/x"))
    }

    pub fn policy(&self, path: &str, context: Context) -> Policy<'_> {
        let applying = self.r#override.iter().filter(|changes| match changes.context {
            Some(only) => {
                only == context && (changes.paths.is_empty() || changes.paths.matches(path))
            }
            None => changes.paths.matches(path),
        });
        applying.fold(Policy { rules: &self.rules, allow: &self.allow }, |policy, changes| Policy {
            rules: changes.rules.as_deref().unwrap_or(policy.rules),
            allow: changes.allow.as_deref().unwrap_or(policy.allow),
        })
    }

    /// Whether a rule is on anywhere.
    pub fn has_rule(&self, rule: Rule) -> bool {
        let overridden = self.r#override.iter().filter_map(|it| it.rules.as_ref());
        overridden.chain([&self.rules]).any(|rules| rules.contains(&rule))
    }

    /// Whether a rule is on for any code that a file could hold.
    pub fn may_report(&self, path: &str, rule: Rule) -> bool {
        Context::ALL.iter().any(|&context| self.policy(path, context).rules.contains(&rule))
    }

    /// Whether a site in this file, inside these functions, is the helper's own.
    pub fn approves(&self, path: &str, functions: &[&str]) -> bool {
        let is_inside = |only: &String| {
            let only = only.replace("::", ".");
            functions.iter().any(|function| {
                function
                    .strip_suffix(&only)
                    .is_some_and(|class| class.is_empty() || class.ends_with('.'))
            })
        };
        self.helper.iter().any(|helper| {
            &*helper.path == path
                && helper.only.as_ref().is_none_or(|only| only.iter().any(is_inside))
        })
    }

    /// The helper that a file should call: one whose `for` names it, or else one of its language
    /// without a `for`.
    pub fn helper_for(&self, path: &str, family: Family) -> Option<&Helper> {
        let fitting = || {
            self.helper.iter().rev().filter(|helper| {
                Dialect::of(&helper.path).is_some_and(|dialect| dialect.family() == family)
            })
        };
        fitting()
            .find(|helper| helper.r#for.matches(path))
            .or_else(|| fitting().find(|helper| helper.r#for.is_empty()))
    }
}
