//! Where rustc finds a module, and Cargo a crate of the same workspace.
//!
//! A specifier is a crate's name, `crate`, `super`, or `self::a::b` for a `mod b;` inside `mod a`.

use crate::lang::layout::{Layout, Memo, folder_of, folders_around, join, lookup};
use crate::lang::lexer::{self, Lexed};
use crate::lang::resolver::{Located, Modules};
use crate::source::{Dialect, find_word};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Each kind of target that a package can have several of, and the folder that Cargo searches for
/// it.
const TARGETS: [(&str, &str); 4] =
    [("bin", "src/bin"), ("test", "tests"), ("example", "examples"), ("bench", "benches")];
const DEPENDENCIES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

/// A file that is a module.
struct Module {
    /// The first file of its crate.
    root: Arc<str>,
    /// `None` for a root, and under an inline module.
    parent: Option<Arc<str>>,
    /// The files that it declares, each by its name and those of the inline modules around that.
    children: FxHashMap<String, Arc<str>>,
}

type ModuleTree = FxHashMap<Arc<str>, Module>;

pub struct Crates {
    layout: Arc<Layout>,
    /// By the package's folder.
    trees: Memo<ModuleTree>,
    /// For a package, the root of each crate that it can name.
    externs: Memo<FxHashMap<String, Arc<str>>>,
}

/// Whether the text can hold a `mod name;`. Most files do not, and are not lexed.
fn may_declare_files(text: &str) -> bool {
    find_word(text.as_bytes(), "mod").any(|at| {
        let name = text[at + "mod".len()..].trim_start();
        let rest = name.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '#');
        rest.trim_start().starts_with(';')
    })
}

/// The value of a `#[path = "…"]` among the attributes before the `mod` at this token.
fn path_attribute<'a>(lexed: &Lexed, text: &'a str, keyword: usize) -> Option<&'a str> {
    let in_item = |&token: &usize| ![b';', b'{', b'}'].iter().any(|&end| lexed.is(token, end));
    let is_key = |&token: &usize| lexed.word(token) == b"path" && lexed.is(token + 1, b'=');
    let key = (0..keyword).rev().take_while(in_item).find(is_key)?;
    lexed.tokens.get(key + 2)?.span().of(text).split('"').nth(1)
}

impl Crates {
    pub fn new(layout: Arc<Layout>) -> Self {
        Self { layout, trees: Memo::default(), externs: Memo::default() }
    }

    /// The files that a file declares, each with the folder in which it looks for its own.
    fn declared_in(&self, file: &str, folder: &str) -> Vec<(String, String, String)> {
        let text = self.layout.text("", file);
        if !may_declare_files(&text) {
            return Vec::new();
        }
        let lexed = lexer::lex(Dialect::Rust, &text);
        let mut found = Vec::new();
        // The inline modules around a token: where each ends, its path, and its folder.
        let mut inline: Vec<(usize, String, String)> = Vec::new();
        for keyword in (0..lexed.tokens.len()).filter(|&token| lexed.word(token) == b"mod") {
            inline.retain(|&(end, ..)| keyword < end);
            let at = keyword + if lexed.is(keyword + 2, b'#') { 3 } else { 1 };
            let name = String::from_utf8_lossy(lexed.word(at));
            let name = name.trim_start_matches("r#");
            let (key, base) = match inline.last() {
                Some((_, outer, base)) => (format!("{outer}::{name}"), base.as_str()),
                None => (name.to_owned(), folder),
            };
            let given = path_attribute(&lexed, &text, keyword);
            let base = if given.is_some() && inline.is_empty() { folder_of(file) } else { base };
            let Some(place) = join(base, given.unwrap_or(name)) else { continue };
            if lexed.is(at + 1, b'{') {
                inline.push((lexed.tokens[at + 1].mate(), key, place));
            } else if given.is_some() {
                found.extend(
                    self.layout
                        .file("", &place)
                        .map(|file| (key, file, folder_of(&place).to_owned())),
                );
            } else {
                let beside = self.layout.file("", &format!("{place}.rs"));
                let file = beside.or_else(|| self.layout.file(&place, "mod.rs"));
                found.extend(file.map(|file| (key, file, place)));
            }
        }
        found
    }

    /// Adds the modules under a crate's root. A file that several crates declare stays in the
    /// first.
    fn add_crate(&self, root: &str, tree: &mut ModuleTree) {
        let root: Arc<str> = root.into();
        let mut pending = vec![(Arc::clone(&root), folder_of(&root).to_owned(), None)];
        while let Some((file, folder, parent)) = pending.pop() {
            if tree.contains_key(&file) {
                continue;
            }
            let mut children = FxHashMap::default();
            for (key, child, folder) in self.declared_in(&file, &folder) {
                let child: Arc<str> = child.into();
                let parent = (!key.contains("::")).then(|| Arc::clone(&file));
                pending.push((Arc::clone(&child), folder, parent));
                children.entry(key).or_insert(child);
            }
            tree.insert(file, Module { root: Arc::clone(&root), parent, children });
        }
    }

    fn library_of(&self, package: &str) -> Option<String> {
        let manifest = self.layout.toml(package, "Cargo.toml");
        let path = lookup(&manifest, "lib.path").and_then(toml::Value::as_str);
        self.layout.file(package, path.unwrap_or("src/lib.rs"))
    }

    fn package_of<'a>(&self, file: &'a str) -> &'a str {
        let is_package = |folder: &&str| self.layout.file(folder, "Cargo.toml").is_some();
        folders_around(file).find(is_package).unwrap_or_default()
    }

    fn tree_of(&self, package: &str) -> Arc<ModuleTree> {
        self.trees.get(package, || {
            let manifest = self.layout.toml(package, "Cargo.toml");
            let mut paths = vec!["src/main.rs".to_owned(), "build.rs".to_owned()];
            for (kind, folder) in TARGETS {
                let listed =
                    manifest.get(kind).and_then(toml::Value::as_array).into_iter().flatten();
                paths.extend(
                    listed.filter_map(|target| Some(target.get("path")?.as_str()?.to_owned())),
                );
                for name in self.layout.names_in(&join(package, folder).unwrap_or_default()) {
                    let end = if name.ends_with(".rs") { "" } else { "/main.rs" };
                    paths.push(format!("{folder}/{name}{end}"));
                }
            }
            let others = paths.iter().filter_map(|path| self.layout.file(package, path));
            let mut tree = ModuleTree::default();
            self.library_of(package)
                .into_iter()
                .chain(others)
                .for_each(|root| self.add_crate(&root, &mut tree));
            tree
        })
    }

    /// The tree that a file is in. One that no target leads to is a crate of its own.
    fn tree_around(&self, file: &str) -> Arc<ModuleTree> {
        let mut packages = folders_around(file)
            .filter(|folder| folder.is_empty() || self.layout.file(folder, "Cargo.toml").is_some());
        let declared = packages
            .find_map(|package| Some(self.tree_of(package)).filter(|tree| tree.contains_key(file)));
        declared.unwrap_or_else(|| {
            self.trees.get(file, || {
                let mut tree = ModuleTree::default();
                self.add_crate(file, &mut tree);
                tree
            })
        })
    }

    /// A package's own library, and its dependencies by path, under the names that its code uses.
    fn externs_of(&self, package: &str) -> FxHashMap<String, Arc<str>> {
        let manifest_of = |folder: &str| self.layout.toml(folder, "Cargo.toml");
        let manifest = manifest_of(package);
        let inherited = |name: &str| {
            folders_around(&format!("{package}/Cargo.toml")).find_map(|folder| {
                let entry =
                    lookup(&manifest_of(folder), "workspace.dependencies")?.get(name)?.clone();
                Some((folder.to_owned(), entry))
            })
        };
        let library_name = |folder: &str, key: &str| {
            let manifest = manifest_of(folder);
            lookup(&manifest, "lib.name").or(lookup(&manifest, key))?.as_str().map(str::to_owned)
        };
        let by_target =
            manifest.get("target").and_then(toml::Value::as_table).into_iter().flatten();
        let sections = by_target.filter_map(|(_, section)| section.as_table()).chain([&*manifest]);
        let tables = sections.flat_map(|section| {
            DEPENDENCIES.iter().filter_map(|&key| section.get(key)?.as_table())
        });
        let dependencies = tables.flatten().filter_map(|(name, entry)| {
            let is_inherited = entry.get("workspace").is_some();
            let (base, entry) =
                if is_inherited { inherited(name)? } else { (package.to_owned(), entry.clone()) };
            let folder = join(&base, entry.get("path")?.as_str()?)?;
            let own_name =
                library_name(&folder, "lib.name").filter(|_| entry.get("package").is_none());
            Some((own_name.unwrap_or_else(|| name.clone()), folder))
        });
        let own = library_name(package, "package.name").map(|name| (name, package.to_owned()));
        let root = |(name, folder): (String, String)| {
            Some((name.replace('-', "_"), self.library_of(&folder)?.into()))
        };
        own.into_iter().chain(dependencies).filter_map(root).collect()
    }
}

impl Modules for Crates {
    fn locate(&self, from: &str, specifier: &str, members: &[&str]) -> Option<Located> {
        let mut modules: Vec<_> = specifier.split("::").collect();
        let mut file: Arc<str> = from.into();
        if !matches!(modules[0], "crate" | "self" | "super") {
            let package = self.package_of(from);
            let externs = self.externs.get(package, || self.externs_of(package));
            file = Arc::clone(externs.get(modules.remove(0))?);
        }
        let tree = self.tree_around(&file);
        // `used` names lead to `file`, and those in `inline` lead on from there.
        let (mut used, mut inline) = (0, String::new());
        for (index, &name) in modules.iter().chain(members).enumerate() {
            let module = tree.get(&file)?;
            inline += name;
            file = Arc::clone(match (&*inline, module.children.get(&inline)) {
                ("self", _) => &file,
                ("crate", _) => &module.root,
                ("super", _) => module.parent.as_ref()?,
                (_, Some(child)) => child,
                _ => {
                    inline += "::";
                    continue;
                }
            });
            (used, inline) = (index + 1, String::new());
        }
        Some((file, used.checked_sub(modules.len())?))
    }
}

#[cfg(test)]
mod tests {
    use crate::lang::resolver::example::{assert_imports, project};

    #[test]
    fn modules_are_where_their_declarations_say() {
        let lib =
            "pub mod a; // mod gone;\n#[cfg(unix)] #[path = \"sys/unix.rs\"] pub(crate) mod os;
            mod inline { mod b; } mod r#type; #[path = \"lib.rs\"] mod again;";
        let resolver = project(&[
            ("Cargo.toml", "[package]\nname = 'my-app'"),
            ("src/lib.rs", lib),
            ("src/a.rs", "mod deep; #[path = \"a_tests.rs\"] mod tests;"),
            ("src/a/deep/mod.rs", ""),
            ("src/a_tests.rs", ""),
            ("src/gone.rs", ""),
            ("src/type.rs", ""),
            ("src/sys/unix.rs", "mod near;"),
            ("src/sys/near.rs", ""),
            ("src/inline/b.rs", ""),
            ("src/main.rs", "mod cli;"),
            ("src/cli.rs", ""),
            ("tests/one.rs", "mod common;"),
            ("tests/two.rs", "mod common;"),
            ("tests/common/mod.rs", ""),
            ("loose/x.rs", "mod y;"),
            ("loose/y.rs", ""),
        ]);
        assert_imports(
            &resolver,
            "src/lib.rs self::a deep T new -> src/a/deep/mod.rs T new
             src/a.rs crate os near f -> src/sys/near.rs f
             src/a.rs crate inline b f -> src/inline/b.rs f
             src/a.rs crate inline f -> src/lib.rs inline f
             src/a.rs crate gone f -> src/lib.rs gone f
             src/a.rs crate type -> src/type.rs
             src/lib.rs self::inline::b -> src/inline/b.rs
             src/lib.rs self::gone -> none
             src/a_tests.rs super f -> src/a.rs f
             src/a/deep/mod.rs super super f -> src/lib.rs f
             src/lib.rs super f -> none
             src/cli.rs crate f -> src/main.rs f
             src/cli.rs my_app a f -> src/a.rs f
             tests/two.rs self::common f -> tests/common/mod.rs f
             tests/two.rs crate common f -> tests/common/mod.rs f
             loose/x.rs self::y -> loose/y.rs
             src/a.rs std fs -> none",
        );
    }

    #[test]
    fn crates_are_found_by_path_and_through_the_workspace() {
        let app =
            "[dependencies]\nkit.workspace = true\nserde = '1'\nfar = { path = '../../../far' }
            bad = { path = '../bad' }
            [target.'cfg(unix)'.dev-dependencies]\nalias = { path = '../kit', package = 'kit' }";
        let resolver = project(&[
            ("Cargo.toml", "[workspace.dependencies]\nkit = { path = 'crates/kit' }"),
            ("crates/app/Cargo.toml", app),
            ("crates/kit/Cargo.toml", "[lib]\nname = 'toolkit'\npath = 'kit.rs'"),
            ("crates/kit/kit.rs", "pub mod fs;"),
            ("crates/kit/fs.rs", ""),
            ("crates/bad/Cargo.toml", "[lib"),
            ("crates/bad/src/lib.rs", ""),
        ]);
        assert_imports(
            &resolver,
            "crates/app/src/main.rs toolkit fs f -> crates/kit/fs.rs f
             crates/app/src/main.rs alias f -> crates/kit/kit.rs f
             crates/app/src/main.rs bad f -> crates/bad/src/lib.rs f
             crates/app/src/main.rs serde f -> none
             crates/app/src/main.rs far f -> none",
        );
    }
}
