//! Where Node, TypeScript and the bundlers find a module, and which runner a package's tests have.

use super::packages::{DEPENDENCIES, EXTENSIONS, Installed, Packages};
use crate::lang::layout::{Layout, Memo, folder_of, folders_around};
use crate::lang::lexer;
use crate::lang::resolver::{Located, Modules};
use crate::source::{Dialect, find_word};
use oxc_resolver::{ResolveContext, ResolveOptions, ResolverGeneric, TsconfigDiscovery};
use std::sync::Arc;

struct Runner {
    name: &'static str,
    /// The words of the command that starts it.
    command: &'static [&'static str],
    packages: &'static [&'static str],
    /// How the names of its configuration files start.
    configs: &'static [&'static str],
}

#[rustfmt::skip]
const RUNNERS: [Runner; 11] = [
    Runner { name: "jest", command: &["jest"], packages: &["jest", "ts-jest"], configs: &["jest.config."] },
    Runner { name: "jest", command: &["react-scripts", "test"], packages: &[], configs: &[] },
    Runner { name: "vitest", command: &["vitest"], packages: &["vitest"], configs: &["vitest."] },
    Runner { name: "mocha", command: &["mocha"], packages: &["mocha"], configs: &[".mocharc."] },
    Runner { name: "ava", command: &["ava"], packages: &["ava"], configs: &["ava.config."] },
    Runner { name: "jasmine", command: &["jasmine"], packages: &["jasmine"], configs: &[] },
    Runner { name: "playwright", command: &["playwright", "test"], packages: &[], configs: &[] },
    Runner { name: "node:test", command: &["node", "--test"], packages: &[], configs: &[] },
    Runner { name: "node:test", command: &["tsx", "--test"], packages: &[], configs: &[] },
    Runner { name: "bun", command: &["bun", "test"], packages: &[], configs: &[] },
    Runner { name: "deno", command: &["deno", "test"], packages: &[], configs: &["deno.json"] },
];

pub struct NodeModules {
    packages: Arc<Packages>,
    resolver: ResolverGeneric<Installed>,
    located: Memo<Option<Arc<str>>>,
    runners: Memo<Vec<&'static str>>,
}

impl NodeModules {
    pub fn new(layout: Arc<Layout>) -> Self {
        let list = |items: &[&str]| items.iter().map(|&item| item.to_owned()).collect::<Vec<_>>();
        let sources = [
            (".js", &[".ts", ".tsx", ".js", ".jsx"][..]),
            (".jsx", &[".tsx", ".jsx"]),
            (".mjs", &[".mts", ".mjs"]),
            (".cjs", &[".cts", ".cjs"]),
        ];
        let options = ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            condition_names: list(&["source", "development", "node", "import", "require"]),
            main_fields: list(&["source", "main", "module"]),
            extensions: list(&EXTENSIONS),
            extension_alias: sources
                .map(|(built, sources)| (built.to_owned(), list(sources)))
                .into(),
            symlinks: false,
            node_path: false,
            builtin_modules: true,
            ..ResolveOptions::default()
        };
        let packages = Arc::new(Packages::new(layout));
        let installed = Installed(Some(Arc::clone(&packages)));
        let resolver = ResolverGeneric::new_with_file_system(installed, options);
        Self { packages, resolver, located: Memo::default(), runners: Memo::default() }
    }

    fn resolve(&self, from: &str, specifier: &str) -> Option<String> {
        let (layout, resolver) = (&self.packages.layout, &self.resolver);
        let folder = layout.root().join(folder_of(from));
        // Tests are often left out of the tsconfig whose `paths` their runner is told to use.
        let nearest = || {
            let names = ["tsconfig.json", "jsconfig.json"];
            let config = folders_around(from)
                .find_map(|folder| names.iter().find_map(|name| layout.file(folder, name)))?;
            resolver.resolve_tsconfig(layout.root().join(config)).ok()
        };
        let config = match specifier.starts_with('.') {
            true => None,
            false => {
                resolver.find_tsconfig(layout.root().join(from)).ok().flatten().or_else(nearest)
            }
        };
        let context = &mut ResolveContext::default();
        let found = resolver.resolve_with_context(folder, specifier, config.as_deref(), context);
        self.packages.file_at(found.ok()?.path()).filter(|file| Dialect::of(file).is_some())
    }

    /// What a folder's test scripts start, or else what it configures or depends on.
    fn runners_in(&self, folder: &str) -> Vec<&'static str> {
        let manifest = self.packages.manifest(folder);
        let scripts = manifest["scripts"].as_object().into_iter().flatten();
        let commands: Vec<Vec<_>> = scripts
            .filter(|(name, _)| name.starts_with("test"))
            .flat_map(|(_, script)| script.as_str().unwrap_or_default().split(['&', '|', ';']))
            .map(|command| command.split([' ', '/', '"', '\'']).collect())
            .collect();
        let is_started = |runner: &Runner| {
            // `bun run test` starts a script, and not Bun's runner.
            let is_script = |words: &[&str]| words.windows(2).any(|pair| pair == ["run", "test"]);
            let starts = |words: &[&str]| runner.command.iter().all(|word| words.contains(word));
            commands.iter().any(|words| starts(words) && !is_script(words))
        };
        let files = self.packages.layout.names_in(folder);
        let is_set_up = |runner: &Runner| {
            let depends = |name| DEPENDENCIES.iter().any(|key| manifest[key].get(name).is_some());
            runner.packages.iter().any(|&name| depends(name) || manifest.get(name).is_some())
                || runner
                    .configs
                    .iter()
                    .any(|start| files.iter().any(|file| file.starts_with(start)))
        };
        let named = |is_used: &dyn Fn(&Runner) -> bool| {
            let used = RUNNERS.iter().filter(|runner| is_used(runner));
            let mut names: Vec<_> = used.map(|runner| runner.name).collect();
            names.dedup();
            Some(names).filter(|names| !names.is_empty())
        };
        named(&is_started).or_else(|| named(&is_set_up)).unwrap_or_default()
    }
}

/// The strings in the value of each property with this key: one string, or a list.
fn strings_of<'a>(text: &'a str, key: &str) -> Vec<&'a str> {
    let lexed = lexer::lex(Dialect::TypeScript, text);
    let keys = find_word(lexed.bytes, key).filter_map(|at| lexed.token_at(at));
    let values = keys.filter(|&key| lexed.balanced && lexed.is(key + 1, b':')).filter_map(|key| {
        let value = key + 2;
        let end = if lexed.is(value, b'[') { lexed.tokens[value].mate() } else { value };
        lexed.tokens.get(value..=end)
    });
    let strings = values.flatten().filter(|token| token.is_text());
    strings.map(|token| token.span().of(text).trim_matches(['"', '\''])).collect()
}

impl Modules for NodeModules {
    fn locate(&self, from: &str, specifier: &str, _: &[&str]) -> Option<Located> {
        let resolve = || self.resolve(from, specifier).map(Arc::from);
        let found = self.located.get(&format!("{from}\0{specifier}"), resolve);
        Some((Option::clone(&found)?, 0))
    }

    fn runs_with_each_test_file(&self, path: &str) -> bool {
        let layout = &self.packages.layout;
        folders_around(path).any(|folder| {
            let names = layout.names_in(folder);
            let configs =
                names.iter().filter(|it| it.starts_with("vite") && it.contains(".config."));
            configs.filter_map(|name| layout.file(folder, name)).any(|config| {
                let text = layout.text("", &config);
                let is_this = |file: &&str| {
                    self.resolve(&config, &format!("./{file}")).is_some_and(|it| it == path)
                };
                // These can let files share a process, and run a set-up file's hooks first.
                let has_defaults = ["isolate", "sequence"].iter().all(|key| !text.contains(key));
                has_defaults && strings_of(&text, "setupFiles").iter().any(is_this)
            })
        })
    }

    fn runners(&self, from: &str) -> Vec<&'static str> {
        let mut around =
            folders_around(from).map(|folder| self.runners.get(folder, || self.runners_in(folder)));
        around
            .find(|runners| !runners.is_empty())
            .map(|runners| runners.to_vec())
            .unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use crate::lang::resolver::example::{assert_imports, project};

    #[test]
    fn relative_imports_find_sources() {
        let files = ["a.ts", "a.js", "b.cjs", "c.mts", "d/index.tsx", "d/e.js", "data.json"];
        assert_imports(
            &project(&files.map(|path| (path, ""))),
            "t.ts ./a f -> a.ts f
             t.ts ./a.js -> a.ts
             t.js ./b -> b.cjs
             t.ts ./c.mjs -> c.mts
             t.ts ./d -> d/index.tsx
             d/e.js . -> d/index.tsx
             d/e.js ../b.cjs -> b.cjs
             t.ts ./A -> none
             t.ts ./data.json -> none
             t.ts ../a -> none
             t.ts /a -> none
             t.ts node:fs -> none
             t.ts a -> none",
        );
    }

    #[test]
    fn workspace_packages_need_no_install_and_no_build() {
        let kit = r##"{"name": "@s/kit", "imports": {"#own/*": "./dist/*.js"}, "exports": {
            ".": {"types": "./dist/index.d.ts", "import": "./dist/esm/index.mjs"},
            "./parts/*": "./dist/parts/*.js"}}"##;
        let resolver = project(&[
            ("package.json", r#"{"workspaces": ["packages/*", "!packages/old"]}"#),
            ("packages/kit/package.json", kit),
            ("packages/kit/src/index.ts", ""),
            ("packages/kit/src/parts/saw.ts", ""),
            ("packages/kit/dist/parts/saw.js", ""),
            ("packages/core/package.json", r#"{"name": "core", "main": "dist/src/main"}"#),
            ("packages/core/src/main.ts", ""),
            ("packages/plain/package.json", r#"{"name": "plain", "main": "lib/a.js"}"#),
            ("packages/plain/lib/a.js", ""),
            ("packages/plain/src/a.js", ""),
            ("packages/old/package.json", r#"{"name": "old"}"#),
            ("packages/old/index.js", ""),
            ("packages/app/package.json", r#"{"dependencies": {"near": "file:../old"}}"#),
            ("node_modules/left-pad/index.js", ""),
            ("other/pnpm-workspace.yaml", "packages:\n  # ours\n  - 'libs/**' # all\nx:\n  - y\n"),
            ("other/libs/deep/er/package.json", r#"{"name": "deeper"}"#),
            ("other/libs/deep/er/index.js", ""),
        ]);
        assert_imports(
            &resolver,
            "packages/app/t.ts @s/kit -> packages/kit/src/index.ts
             packages/app/t.ts @s/kit/parts/saw -> packages/kit/src/parts/saw.ts
             packages/app/t.ts @s/kit/hidden -> none
             packages/kit/t.ts #own/parts/saw -> packages/kit/src/parts/saw.ts
             packages/kit/t.ts ./dist/parts/saw.js -> packages/kit/src/parts/saw.ts
             packages/app/t.ts core -> packages/core/src/main.ts
             packages/app/t.ts core/src/main.js -> packages/core/src/main.ts
             packages/app/t.ts plain -> packages/plain/lib/a.js
             packages/app/t.ts old -> none
             packages/app/t.ts near -> packages/old/index.js
             packages/app/t.ts left-pad -> none
             t.ts ./node_modules/left-pad/index.js -> none
             other/t.js deeper -> other/libs/deep/er/index.js",
        );
    }

    #[test]
    fn tsconfig_paths_hold_whatever_is_missing() {
        let base = r#"{"extends": ["@tsconfig/node20/tsconfig.json", "strictest", "./.made/x.json"],
            /* ours */ "compilerOptions": {"paths": {"@/*": ["./src/*"]},}}"#;
        let resolver = project(&[
            ("base.json", base),
            ("tsconfig.json", r#"{"extends": "./base.json", "include": ["src"]}"#),
            ("src/a.ts", ""),
            ("js/jsconfig.json", r#"{"compilerOptions": {"baseUrl": "."}}"#),
            ("js/util/b.js", ""),
            ("broken/tsconfig.json", "{"),
            ("broken/package.json", "{\"name\":"),
            ("broken/c.ts", ""),
            ("loop/tsconfig.json", r#"{"extends": "./tsconfig.json"}"#),
        ]);
        assert_imports(
            &resolver,
            "src/t.ts @/a -> src/a.ts
             test/t.ts @/a.js -> src/a.ts
             js/t.js util/b -> js/util/b.js
             broken/t.ts ./c -> broken/c.ts
             broken/t.ts @/a -> none
             loop/t.ts @/a -> none",
        );
    }

    #[test]
    fn the_nearest_package_that_says_so_names_the_runner() {
        let resolver = project(&[
            ("package.json", r#"{"devDependencies": {"jest": "30"}}"#),
            ("a/package.json", r#"{"scripts": {"test": "bun run test:unit && bun run test"}}"#),
            ("b/package.json", r#"{"scripts": {"test": "tsc && c8 mocha"}, "jest": {}}"#),
            ("c/vitest.config.mts", ""),
            (
                "d/package.json",
                r#"{"scripts": {"test": "node --import tsx --test", "test:x": "ava"}}"#,
            ),
        ]);
        assert_eq!(resolver.runners("a/test/t.js"), ["jest"]);
        assert_eq!(resolver.runners("b/t.js"), ["mocha"]);
        assert_eq!(resolver.runners("c/t.ts"), ["vitest"]);
        assert_eq!(resolver.runners("d/t.js"), ["ava", "node:test"]);
        assert!(project(&[]).runners("t.js").is_empty());
    }
}
