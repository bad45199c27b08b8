//! What tmplint knows about each API, loaded from `queries/<language>/apis.toml`.

mod naming;
mod rows;

pub use naming::{GivenName, NameForm};
pub use rows::*;

use crate::source::Family;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use std::sync::OnceLock;

/// The variables that name the shared root.
pub const TEMP_VARIABLES: [&str; 3] = ["TMPDIR", "TMP", "TEMP"];

/// Words in the name of a function that may well remove what it is given.
const CLEANUP_WORDS: [&str; 25] = [
    "clean", "remove", "delete", "unlink", "rmtree", "rmdir", "rmrf", "rimraf", "track",
    "register", "dispos", "destroy", "teardown", "purge", "wipe", "discard", "defer", "finaliz",
    "nuke", "reap", "trash", "rm", "del", "erase", "prune",
];

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Data {
    /// Another name for a module or one of its parts.
    pub aliases: FxHashMap<String, String>,
    /// What a name means when the file does not say where it comes from.
    pub unbound: FxHashMap<String, String>,
    /// Members of a mint's result that hold its path.
    pub path_members: Vec<String>,
    /// Members of a mint's result that remove it.
    pub remover_members: Vec<String>,
    /// The methods that `using` calls when its block ends.
    pub disposers: Vec<String>,
    /// The member of a path that is its directory.
    pub parent_member: Option<String>,
    /// The method that receives a constructor's arguments.
    pub constructor: Option<String>,
    /// Functions whose name starts with this are run as tests.
    pub test_prefix: Option<String>,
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
    words: OnceLock<Words>,
}

/// What source must spell to use a row of some role, short of renaming it on import.
#[derive(Debug)]
pub struct Words {
    pub creators: FxHashSet<Box<[u8]>>,
    pub removers: FxHashSet<Box<[u8]>>,
    pub parents: FxHashSet<Box<[u8]>>,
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
                    Role::Mint(_) | Role::Root | Role::RootConstant | Role::Defeat { .. }
                ) {
                    catalog.toward_sites.extend(prefixes(name));
                    catalog.site_words.extend(name.split('.').map(str::to_owned));
                }
            }
        }
        Self { data, ..catalog }
    }

    /// The rows of a qualified name: its own, else its module's, else those for any receiver.
    pub fn rows(&self, name: &str) -> impl Iterator<Item = &Row> + use<'_> {
        let of_module =
            || name.rmatch_indices('.').find_map(|(at, _)| self.any_member.get(&name[..at]));
        let of_any = || self.any_receiver.get(last_part(name));
        // `fs.*` must hide neither `fs.makeTempDirectory` nor `fs.mkdtemp.bind`.
        let is_urgent = |role: &Role| {
            matches!(role, Role::Mint(_) | Role::Partial { .. } | Role::Invoker { .. })
        };
        let urgent = || of_any().filter(|rows| is_urgent(&self.data.api[rows[0]].role));
        let found = self.exact.get(name).or_else(urgent).or_else(of_module).or_else(of_any);
        found.into_iter().flatten().map(|&index| &self.data.api[index])
    }

    /// Whether the name has a row of its own, or is a module on the way to one.
    pub fn knows(&self, name: &str) -> bool {
        self.modules.contains(name) || self.data.aliases.contains_key(name)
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

    pub fn words(&self) -> &Words {
        let of_role = |is: fn(&Role) -> bool, more: &[String]| {
            let names = self.data.api.iter().filter(|row| is(&row.role)).flat_map(|row| &row.names);
            // `rimraf.sync` is known by its module.
            let words = names
                .map(|name| last_part(name.trim_end_matches(".sync")))
                .chain(more.iter().map(String::as_str));
            words.map(|word| word.as_bytes().into()).collect()
        };
        self.words.get_or_init(|| Words {
            creators: of_role(|role| matches!(role, Role::Creator(_)), &[]),
            removers: of_role(|role| matches!(role, Role::Remover(_)), &self.data.remover_members),
            parents: of_role(
                |role| matches!(role, Role::Parent(_)),
                self.data.parent_member.as_slice(),
            ),
        })
    }

    /// The one spelling that the rows use for a module or name.
    pub fn canonical(&self, name: String) -> String {
        self.data.aliases.get(&name).cloned().unwrap_or(name)
    }
}

fn snake_case(name: &str) -> String {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if c.is_uppercase() && after_lower {
            spaced.push('_');
        }
        after_lower = c.is_lowercase();
        spaced.extend(c.to_lowercase());
    }
    spaced
}

/// Whether a function's name says that it gives back the same path in another spelling, as `getRealPath` does.
pub fn sounds_like_conversion(name: &str) -> bool {
    const CONVERSIONS: [&str; 10] = [
        "real",
        "realpath",
        "canonical",
        "canonicalize",
        "normalize",
        "normalise",
        "absolute",
        "abs",
        "posix",
        "native",
    ];
    const FILLERS: [&str; 10] =
        ["", "get", "to", "as", "safe", "try", "resolve", "path", "sync", "async"];
    let spaced = snake_case(name);
    let mut words = spaced.split('_').filter(|word| !FILLERS.contains(word)).peekable();
    words.peek().is_some() && words.all(|word| CONVERSIONS.contains(&word))
}

/// Whether a function's name suggests that it only answers a question about what it is given.
pub fn sounds_like_question(name: &str) -> bool {
    const WORDS: [&str; 22] = [
        "is",
        "has",
        "hasattr",
        "can",
        "should",
        "exist",
        "exists",
        "stat",
        "lstat",
        "access",
        "accessible",
        "check",
        "includes",
        "contains",
        "index",
        "test",
        "match",
        "bool",
        "boolean",
        "safe",
        "valid",
        "inside",
    ];
    snake_case(name).split('_').any(|word| WORDS.contains(&word))
}

/// Whether a function's name suggests that it removes, or arranges to remove, what it is given.
pub fn sounds_like_cleanup(name: &str) -> bool {
    let spaced = snake_case(name);
    // Short words must stand alone, or `delta` and `rms` would count.
    let fits = |word: &str, stem: &str| {
        if stem.len() <= 4 { word == stem } else { word.starts_with(stem) }
    };
    let mut words = spaced.split(|c: char| !c.is_alphabetic());
    spaced.contains("tear_down")
        || words.any(|word| CLEANUP_WORDS.iter().any(|stem| fits(word, stem)))
}

/// Whether some API of any language uses this prefix when it is given none.
pub fn is_default_prefix(prefix: &str) -> bool {
    let mut rows = [Family::JavaScript, Family::Python, Family::Rust]
        .into_iter()
        .flat_map(|family| &Catalog::of(family).data.api);
    rows.any(|row| matches!(&row.role, Role::Mint(mint) if mint.default_prefix == prefix))
}
