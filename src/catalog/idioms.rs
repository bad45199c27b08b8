//! What `fix` writes: `queries/<language>/idioms.toml`. A fixer whose table a language lacks does
//! not apply there. `queries/README.md` describes the notation.

use super::WordList;
use crate::source::Family;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::OnceLock;

/// Layouts of the same code. The first that fits the line is written.
pub type Layouts = Vec<String>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Idioms {
    /// For a variable that holds a new folder, and a new file.
    pub temp_names: [String; 2],
    /// For the helper, in a file that has another use for its name.
    pub alias: String,
    pub declare: String,
    /// Makes a string of what may be a number, where the mint would have taken either.
    pub as_string: Option<String>,
    pub string_types: WordList,
    /// Where a project sets up its formatter and linter.
    pub style_files: WordList,
    /// The keys there for how long a line may be.
    pub width_keys: WordList,
    /// The keys that sort `import a` and `from a import b` together.
    pub mixed_import_keys: WordList,
    pub finally: String,
    pub at_exit: Layouts,
    pub remove: Removals,
    /// The mints whose leaks can be cured.
    pub mints: BTreeMap<String, Minted>,
    pub hooks: Option<Hooks>,
    pub tracker: Option<Tracker>,
    pub runner: Vec<Runner>,
    pub test_case: Option<TestCase>,
    pub teardown_methods: Option<TeardownMethods>,
    pub fixtures: Option<Fixtures>,
}

/// Each does nothing when the path is already gone.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Removals {
    pub any: Option<Removal>,
    pub promised: Option<Removal>,
    pub folder: Option<Removal>,
    pub file: Option<Removal>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Removal {
    pub function: String,
    pub arguments: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Minted {
    pub promised: bool,
    /// The member of the result that holds the path.
    pub member: Option<String>,
    /// The API's own way to remove it, which fails when it is already gone.
    pub remove: Option<Removal>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Hooks {
    pub after: String,
    pub per_test: Layouts,
    /// Names for a test's first parameter.
    pub contexts: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Tracker {
    pub names: Vec<String>,
    pub function_names: Vec<String>,
    pub items: Vec<String>,
    pub declare: String,
    pub drain: String,
    pub function: String,
    pub add: String,
    pub wrap: String,
    pub promise_link: String,
    /// Variables that are empty in a file without types.
    pub types: BTreeMap<String, String>,
    pub typed_extensions: WordList,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Runner {
    /// As `Resolver::runners` gives it.
    pub name: String,
    /// A file that imports one of these is this runner's.
    pub modules: Vec<String>,
    /// So is a file with this text, when nothing else tells.
    pub signs: WordList,
    /// Its tests need no import.
    pub globals: bool,
    /// The row is not for a file that has tests and never calls this.
    pub only_with: Option<String>,
    pub per_test: Option<String>,
    pub after_each: Option<String>,
    pub after_all: Option<String>,
    /// The start of a call whose function runs when the process ends.
    pub at_exit: Option<String>,
    /// Of two after-hooks, the one that was registered first runs last.
    pub reversed: bool,
    /// Each test file gets its own copy of a module, whose hooks become that file's.
    pub isolated: bool,
    /// It runs no hook of a file whose tests are all skipped.
    pub skips_hooks: bool,
    /// It also loads each file once without running a hook.
    pub lists_first: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct TestCase {
    /// How the name of its base class ends, and the packages that have one.
    pub base: String,
    pub modules: WordList,
    /// Parts of the decorators under which a method does not belong to one test.
    pub unbound_by: WordList,
    /// How the names of the members start that only a test case has.
    pub members: WordList,
    pub per_test: String,
    pub per_suite: String,
    pub register: Layouts,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TeardownMethods {
    /// By the name of the set-up method.
    pub names: BTreeMap<String, String>,
    pub define: String,
    pub returns: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Fixtures {
    /// How the names of the decorators start under which a function can still take fixtures.
    pub decorators: WordList,
    /// A fixture's option for how long it lives, and the value for one test.
    pub scope: String,
    pub narrowest: String,
    /// Words with which a test gets a fixture that it does not name.
    pub shared_by: WordList,
    pub runner: String,
    /// Signs that a file can also call its tests itself, without any fixture.
    pub own_runner_signs: WordList,
    /// How the name of a class starts whose tests the runner collects.
    pub class_prefix: String,
    /// The keyword by which a mint takes its folder.
    pub parent: String,
    /// Signs that a longer path would fail.
    pub long_path_signs: WordList,
    pub path_type: String,
    pub as_string: String,
    pub own: Fixture,
    pub factory: Fixture,
    pub request: Fixture,
    pub finalize: Layouts,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fixture {
    pub name: String,
    pub annotation: String,
    pub r#use: String,
}

fn source(family: Family) -> &'static str {
    match family {
        Family::JavaScript => include_str!("../../queries/javascript/idioms.toml"),
        Family::Python => include_str!("../../queries/python/idioms.toml"),
        Family::Rust => "",
    }
}

impl Idioms {
    pub fn of(family: Family) -> &'static Self {
        static LOADED: [OnceLock<Idioms>; 3] = [const { OnceLock::new() }; 3];
        LOADED[family as usize].get_or_init(|| toml::from_str(source(family)).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::{Catalog, Role};

    #[test]
    fn the_idioms_load_and_each_of_their_mints_is_in_the_catalogue() {
        for family in [Family::JavaScript, Family::Python] {
            let idioms: Idioms = toml::from_str(source(family)).unwrap();
            for name in idioms.mints.keys() {
                assert!(
                    Catalog::of(family).roles(name).any(|it| matches!(it, Role::Mint(_))),
                    "{name}"
                );
            }
        }
    }
}
