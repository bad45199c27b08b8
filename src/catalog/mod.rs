//! What tmplint knows about each API, loaded from `queries/<language>/apis.toml`.

pub mod idioms;
mod lifetimes;
mod naming;
mod rows;
mod vocabulary;

pub use naming::{GivenName, NameForm};
pub use rows::*;
pub use vocabulary::{WORDS, WordList};

use crate::ir::Keywords;
use crate::source::Family;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use std::sync::OnceLock;

/// Whether any of a list of roles fits the pattern.
macro_rules! has {
    ($roles:expr, $pattern:pat $(if $guard:expr)?) => {
        $roles.iter().any(|role| matches!(role, $pattern $(if $guard)?))
    };
}
pub(crate) use has;

/// The variables that name the shared root.
pub const TEMP_VARIABLES: [&str; 3] = ["TMPDIR", "TMP", "TEMP"];

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Data {
    /// Another name for a module or one of its parts.
    pub aliases: FxHashMap<String, String>,
    /// What a name means when the file does not say where it comes from.
    pub unbound: FxHashMap<String, String>,
    /// What to advise where a team has no helper.
    pub self_cleaning_form: String,
    /// Members of a mint's result that hold its path.
    pub path_members: WordList,
    /// Members of a mint's result that remove it.
    pub remover_members: WordList,
    /// The methods that `using` calls when its block ends.
    pub disposers: WordList,
    /// The member of a path that is its directory.
    pub parent_member: Option<String>,
    /// What a method calls its own object.
    pub this: String,
    /// The method that receives a constructor's arguments.
    pub constructor: Option<String>,
    /// Functions whose name starts with this are run as tests.
    pub test_prefix: Option<String>,
    /// Words in the name of a class, or of its base, that suggest a test class.
    pub test_class_words: WordList,
    /// What may stand before a `:` in a module specifier.
    pub schemes: WordList,
    /// The member of a module that is the module again.
    pub default_member: Option<String>,
    /// Helpers that a bundler writes into a file, which are known by their names.
    pub generated: WordList,
    /// A name that nothing declares may be a module, as a crate's name is.
    pub global_modules: bool,
    /// Every name in a file can be imported, so that says nothing of its being meant for others.
    pub implicit_exports: bool,
    /// Text with which a file may export all of another's names.
    pub wildcards: WordList,
    /// The names of the files that stand for their folder.
    pub entry_files: WordList,
    /// A file that exports anything has one of these words, if there are any.
    pub export_words: WordList,
    /// The test runner that a file is written for, by a module that it imports.
    pub runner_modules: std::collections::BTreeMap<String, String>,
    /// The functions that declare a test without being imported.
    pub test_words: WordList,
    /// The test runners under which a test's exit handlers never run.
    pub no_exit_handlers: Vec<String>,
    /// Teardown methods that only a base class calls.
    pub needs_base: WordList,
    /// Names that look like those of hooks, and that no runner calls.
    pub never_called: WordList,
    /// How a call that ends the process at once is written.
    pub exit_calls: WordList,
    /// How a guard's path is taken.
    pub path_takers: WordList,
    /// A guard's life ends with an indented block.
    pub indented: bool,
    /// Defeats that no other API is spelled like, which count in a file that names no guard.
    pub sure_defeats: WordList,
    /// The types of guards, each with a mint that makes one.
    pub guard_types: FxHashMap<String, String>,
    /// Words in a file that replaces functions with mocks.
    pub mock_words: WordList,
    /// The keyword that declares storage which is never dropped.
    pub static_keyword: Option<String>,
    /// A mint's last argument can be a callback that receives the path.
    pub callbacks: bool,
    pub api: Vec<Row>,
}

#[derive(Debug, Default)]
pub struct Catalog {
    pub data: Data,
    exact: FxHashMap<String, Vec<usize>>,
    /// From `*.name`: by the last part.
    any_receiver: FxHashMap<String, Vec<usize>>,
    /// From `module.*`: by all but the last part.
    any_member: FxHashMap<String, Vec<usize>>,
    /// Every name of a mint or root, and the modules on the way to it.
    toward_sites: FxHashSet<String>,
    /// The parts of those names.
    site_words: FxHashSet<String>,
    modules: FxHashSet<String>,
    /// The parts of names that are unlike those of a project's own functions.
    api_words: FxHashSet<String>,
    keywords: OnceLock<KeywordSets>,
}

/// What source must spell to use a row of some role, short of renaming it on import.
#[derive(Debug)]
struct KeywordSets {
    creators: FxHashSet<Box<[u8]>>,
    removers: FxHashSet<Box<[u8]>>,
    parents: FxHashSet<Box<[u8]>>,
    mocks: FxHashSet<Box<[u8]>>,
    exits: FxHashSet<Box<[u8]>>,
    /// For each first letter, a bit for each length. That rules out most names.
    shapes: [u32; 256],
}

fn length_bit(word: &[u8]) -> u32 {
    1 << word.len().min(31)
}

pub fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

fn prefixes(name: &str) -> impl Iterator<Item = String> {
    name.match_indices('.').map(|(at, _)| name[..at].to_owned()).chain([name.to_owned()])
}

impl Catalog {
    /// A catalogue that does not load is empty, which the positive controls then report.
    pub fn of(family: Family) -> &'static Self {
        static LOADED: [OnceLock<Catalog>; 3] = [const { OnceLock::new() }; 3];
        LOADED[family as usize]
            .get_or_init(|| Self::new(toml::from_str(Self::source(family)).unwrap_or_default()))
    }

    pub fn source(family: Family) -> &'static str {
        match family {
            Family::JavaScript => include_str!("../../queries/javascript/apis.toml"),
            Family::Python => include_str!("../../queries/python/apis.toml"),
            Family::Rust => include_str!("../../queries/rust/apis.toml"),
        }
    }

    pub fn new(data: Data) -> Self {
        let mut catalog = Self::default();
        for (index, row) in data.api.iter().enumerate() {
            for name in &row.names {
                let (table, key) = match (name.strip_prefix("*."), name.strip_suffix(".*")) {
                    (Some(last), _) => (&mut catalog.any_receiver, last),
                    (_, Some(module)) => (&mut catalog.any_member, module),
                    _ => (&mut catalog.exact, name.as_str()),
                };
                table.entry(key.to_owned()).or_default().push(index);
                catalog.modules.extend(prefixes(name));
                if matches!(
                    row.role,
                    Role::Mint(_) | Role::Root | Role::Creator(_) | Role::Remover(_)
                ) && !name.starts_with('*')
                {
                    catalog.api_words.extend(
                        name.split('.').skip(1).filter(|part| part.len() > 5).map(str::to_owned),
                    );
                }
                if matches!(
                    row.role,
                    Role::Mint(_)
                        | Role::Root
                        | Role::RootByKey(_)
                        | Role::RootConstant
                        | Role::Defeat { .. }
                ) {
                    catalog.toward_sites.extend(prefixes(name));
                    catalog.site_words.extend(name.split('.').map(str::to_owned));
                }
            }
        }
        Self { data, ..catalog }
    }

    /// The roles of a qualified name: its own, else its module's, else those for any receiver.
    pub fn roles(&self, name: &str) -> impl Iterator<Item = &Role> + use<'_> {
        let of_module =
            || name.rmatch_indices('.').find_map(|(at, _)| self.any_member.get(&name[..at]));
        let of_any = || self.any_receiver.get(last_part(name));
        // `fs.*` must hide neither `fs.makeTempDirectory` nor `fs.mkdtemp.bind`.
        let is_urgent = |role: &Role| {
            matches!(role, Role::Mint(_) | Role::Partial { .. } | Role::Invoker { .. })
        };
        let urgent = || of_any().filter(|rows| is_urgent(&self.data.api[rows[0]].role));
        let found = self.exact.get(name).or_else(urgent).or_else(of_module).or_else(of_any);
        found.into_iter().flatten().map(|&index| &self.data.api[index].role)
    }

    /// Whether the name has a row of its own, or is a module on the way to one.
    pub fn knows(&self, name: &str) -> bool {
        self.modules.contains(name) || self.data.aliases.contains_key(name)
    }

    /// Whether a name from one of the project's own modules may be an API that it passes on.
    pub fn suggests_api(&self, name: &str) -> bool {
        let last_two = name.rmatch_indices('.').nth(1).map(|(at, _)| &name[at + 1..]);
        last_two.is_some_and(|name| self.exact.contains_key(name))
            || name.rsplit('.').take(2).any(|part| self.api_words.contains(part))
    }

    /// Whether a name is that of a mint that can leak, of a root, or of a package that has only
    /// such.
    pub fn is_needle_api(&self, name: &str) -> bool {
        let is_site = |role: &Role| {
            role.mint().map_or(matches!(role, Role::Root | Role::RootConstant), |it| {
                it.cleanup != Cleanup::Guard
            })
        };
        (self.exact.contains_key(name) && self.roles(name).any(is_site))
            || self
                .data
                .api
                .iter()
                .flat_map(|row| &row.needles)
                .any(|needle| needle.strip_prefix('\'') == Some(name))
    }

    /// Whether what is bound to this name can lead to a finding.
    pub fn leads_to_site(&self, name: &str) -> bool {
        self.toward_sites.contains(name)
            || self.toward_sites.contains(&format!("*.{}", last_part(name)))
    }

    /// Whether a string, as a key or a specifier, can lead to a finding.
    pub fn is_site_word(&self, text: &str) -> bool {
        self.site_words.contains(text) || self.data.aliases.contains_key(text)
    }

    fn keyword_sets(&self) -> KeywordSets {
        let mut shapes = [0; 256];
        let mut of_role = |is: fn(&Role) -> bool, members: Vec<&str>| {
            let names = self.data.api.iter().filter(|row| is(&row.role)).flat_map(|row| &row.names);
            // `rimraf.sync` is known by its module.
            let words = names.map(|name| last_part(name.trim_end_matches(".sync"))).chain(members);
            let words: FxHashSet<Box<[u8]>> = words.map(|word| word.as_bytes().into()).collect();
            words.iter().for_each(|word| shapes[usize::from(word[0])] |= length_bit(word));
            words
        };
        let Data { remover_members, parent_member, .. } = &self.data;
        KeywordSets {
            creators: of_role(|role| matches!(role, Role::Creator(_) | Role::Command), Vec::new()),
            removers: of_role(
                |role| matches!(role, Role::Remover(_)),
                remover_members.iter().collect(),
            ),
            parents: of_role(
                |role| matches!(role, Role::Parent(_)),
                parent_member.as_deref().into_iter().collect(),
            ),
            exits: of_role(|role| matches!(role, Role::Exit), Vec::new()),
            mocks: of_role(|_| false, self.data.mock_words.iter().collect()),
            shapes,
        }
    }

    /// The words that a file must hold to create, or else to remove, anything by itself.
    pub fn effect_words(&self, creates: bool) -> impl Iterator<Item = &str> {
        let known = self.keywords.get_or_init(|| self.keyword_sets());
        if creates { &known.creators } else { &known.removers }
            .iter()
            .filter_map(|word| std::str::from_utf8(word).ok())
    }

    /// `words` are all the names in a file's code, each with its offset.
    pub fn keywords<'a>(
        &self,
        text: &str,
        words: impl Iterator<Item = (usize, &'a [u8])>,
    ) -> Keywords {
        let known = self.keywords.get_or_init(|| self.keyword_sets());
        let mut found = Keywords { text: text.into(), ..Keywords::default() };
        for (at, word) in
            words.filter(|(_, word)| known.shapes[usize::from(word[0])] & length_bit(word) != 0)
        {
            found.creators.extend(known.creators.contains(word).then_some(at));
            found.removers.extend(known.removers.contains(word).then_some(at));
            found.exits.extend(
                (known.exits.contains(word) && self.is_exit_at(text.as_bytes(), at)).then_some(at),
            );
            found.has_mocks |= known.mocks.contains(word);
            found.parents.extend(known.parents.contains(word).then_some(at));
        }
        found
    }

    /// `node:fs` and `npm:tmp@0.2` as `fs` and `tmp`.
    pub fn bare_specifier(&self, specifier: &str) -> String {
        let scheme = specifier.split_once(':').filter(|(scheme, _)| self.data.schemes.has(scheme));
        let Some((_, name)) = scheme else { return specifier.to_owned() };
        let parts = name
            .split('/')
            .map(|part| part.rfind('@').filter(|&at| at > 0).map_or(part, |at| &part[..at]));
        parts.collect::<Vec<_>>().join("/")
    }

    /// The name that the rows use for an imported module.
    pub fn module(&self, specifier: &str) -> String {
        self.canonical(self.bare_specifier(specifier))
    }

    /// The one spelling that the rows use for a module or name.
    pub fn canonical(&self, name: String) -> String {
        self.data.aliases.get(&name).cloned().unwrap_or(name)
    }
}

/// Whether some API of any language uses this prefix when it is given none.
pub fn is_default_prefix(prefix: &str) -> bool {
    let mut rows = Family::ALL.into_iter().flat_map(|family| &Catalog::of(family).data.api);
    rows.any(|row| matches!(&row.role, Role::Mint(mint) if mint.default_prefix == prefix))
}
