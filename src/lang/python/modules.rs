//! Where Python finds a module when pytest, or a script's own folder, sets the search path.

use crate::lang::layout::{Layout, Memo, folders_around, join, lookup};
use crate::lang::lexer;
use crate::lang::resolver::{Located, Modules};
use crate::source::{Dialect, find_word};
use std::sync::Arc;

/// The keys of pyproject.toml that list folders of modules, or of projects.
const SEARCH_KEYS: [&str; 5] = [
    "tool.pytest.ini_options.pythonpath",
    "tool.pytest.pythonpath",
    "tool.setuptools.packages.find.where",
    "tool.maturin.python-source",
    "tool.uv.workspace.members",
];
const INI_FILES: [&str; 4] = ["pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg"];

pub struct PythonModules {
    layout: Arc<Layout>,
    /// By file.
    search_paths: Memo<Vec<String>>,
    /// By folder.
    offered: Memo<Vec<String>>,
    implicit: Memo<Vec<Arc<str>>>,
    runners: Memo<Vec<&'static str>>,
    /// By `__init__.py`.
    shadowed: Memo<Vec<String>>,
}

/// The strings of each statement that starts with these words.
fn strings_after(text: &str, start: &str) -> Vec<Vec<String>> {
    if !text.contains(start) {
        return Vec::new();
    }
    let lexed = lexer::lex(Dialect::Python, text);
    let statements = find_word(lexed.bytes, start).filter_map(|at| lexed.token_at(at));
    let strings = |first: usize| {
        let mut outer = lexed.top_level(first..lexed.tokens.len()).skip(1);
        let end = outer.find(|&next| lexed.tokens[next].starts_line).unwrap_or(lexed.tokens.len());
        let strings = lexed.tokens[first..end].iter().filter(|token| token.is_text());
        strings.map(|token| token.span().of(text).trim_matches(['"', '\'']).to_owned()).collect()
    };
    statements
        .filter(|&first| lexed.balanced && lexed.tokens[first].starts_line)
        .map(strings)
        .collect()
}

impl PythonModules {
    pub fn new(layout: Arc<Layout>) -> Self {
        let (search_paths, offered, implicit, runners, shadowed) = Default::default();
        Self { layout, search_paths, offered, implicit, runners, shadowed }
    }

    /// The folders that a file adds to `sys.path`. Their base is taken to be a folder around it.
    fn inserted_by(&self, file: &str) -> Vec<String> {
        let statements = strings_after(&self.layout.text("", file), "sys.path");
        let folder = |names: Vec<String>| {
            let mut bases = folders_around(file).filter_map(|base| join(base, &names.join("/")));
            bases.find(|folder| !names.is_empty() && self.layout.is_folder(folder))
        };
        statements.into_iter().filter_map(folder).collect()
    }

    /// What a folder puts on the search path of the files under it.
    fn offered_by(&self, folder: &str) -> Vec<String> {
        let layout = &self.layout;
        let mut found = layout
            .file(folder, "conftest.py")
            .map_or_else(Vec::new, |file| self.inserted_by(&file));
        let manifest = layout.toml(folder, "pyproject.toml");
        let values = SEARCH_KEYS.iter().filter_map(|key| lookup(&manifest, key));
        let items = values
            .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        let inis = INI_FILES.map(|name| layout.text(folder, name));
        let settings =
            inis.iter().filter_map(|ini| ini.split_once("\npythonpath")?.1.split_once('='));
        let lines = settings.flat_map(|(_, rest)| {
            let lines = rest.lines().enumerate();
            lines.take_while(|(index, line)| *index == 0 || line.starts_with([' ', '\t']))
        });
        let listed = items.filter_map(toml::Value::as_str).chain(lines.map(|(_, line)| line));
        let own =
            (folder.is_empty() || layout.file(folder, "__init__.py").is_none()).then_some(". lib");
        for pattern in listed.chain(own).flat_map(str::split_whitespace) {
            for project in layout.folders_matching(folder, pattern) {
                let sources = join(&project, "src").filter(|src| layout.is_folder(src));
                found.extend([project].into_iter().chain(sources));
            }
        }
        found
    }

    fn search_path(&self, from: &str) -> Arc<Vec<String>> {
        self.search_paths.get(from, || {
            let mut path = self.inserted_by(from);
            for folder in folders_around(from) {
                path.extend(self.offered.get(folder, || self.offered_by(folder)).iter().cloned());
            }
            path
        })
    }

    /// The names that a package rebinds with `from .name import name`, which hides the module.
    fn shadowed_in(&self, package: &str) -> Arc<Vec<String>> {
        self.shadowed.get(package, || {
            let text = self.layout.text(package, "__init__.py");
            let lexed = lexer::lex(Dialect::Python, &text);
            let is_shadowing = |&import: &usize| {
                let module = lexed.word(import - 1);
                let is_listed = lexed.is(import + 1, b'(') && lexed.balanced;
                let on_line = |&next: &usize| !lexed.tokens[next].starts_line;
                let end =
                    if is_listed { lexed.tokens[import + 1].mate() } else { lexed.tokens.len() };
                let mut names = (import + 1..end).take_while(|next| is_listed || on_line(next));
                !module.is_empty() && names.any(|name| lexed.word(name) == module)
            };
            let imports = (1..lexed.tokens.len()).filter(|&token| lexed.word(token) == b"import");
            let modules = imports.filter(is_shadowing).map(|import| lexed.word(import - 1));
            modules.map(|name| String::from_utf8_lossy(name).into_owned()).collect()
        })
    }

    /// Follows all of `modules`, and as many of `members` as are modules too.
    fn descend(&self, start: &str, modules: &[&str], members: &[&str]) -> Option<Located> {
        let layout = &self.layout;
        let mut folder = start.to_owned();
        let own = layout.file(start, "__init__.py").filter(|_| modules.is_empty());
        let mut found = own.map(|file| (file, 0));
        for (index, name) in modules.iter().chain(members).enumerate() {
            let used = (index + 1).checked_sub(modules.len());
            let inner = join(&folder, name)?;
            let package = layout.file(&inner, "__init__.py");
            let module =
                package.is_none().then(|| layout.file("", &format!("{inner}.py"))).flatten();
            let is_there = module.is_some() || layout.is_folder(&inner);
            let is_member = index >= modules.len();
            if !is_there
                || (is_member && self.shadowed_in(&folder).iter().any(|other| other == name))
            {
                break;
            }
            if module.is_some() {
                found = module.zip(used);
                break;
            }
            (found, folder) = (package.zip(used), inner);
        }
        found.map(|(file, used)| (file.into(), used))
    }

    fn runners_in(&self, folder: &str) -> Vec<&'static str> {
        let layout = &self.layout;
        let mentions_pytest = |name: &&str| layout.text(folder, name).contains("pytest");
        let requirements = layout.names_in(folder);
        let requirements =
            requirements.iter().map(String::as_str).filter(|name| name.contains("requirements"));
        let mut manifests = INI_FILES.into_iter().chain(["pyproject.toml"]).chain(requirements);
        let has = |name: &&str| layout.file(folder, name).is_some();
        if ["conftest.py", "pytest.ini", "pytest.toml"].iter().any(has)
            || manifests.any(|name| mentions_pytest(&name))
        {
            vec!["pytest"]
        } else {
            Vec::from_iter(has(&"manage.py").then_some("django"))
        }
    }
}

impl Modules for PythonModules {
    fn locate(&self, from: &str, specifier: &str, members: &[&str]) -> Option<Located> {
        let dotted = specifier.trim_start_matches('.');
        let modules: Vec<_> = dotted.split('.').filter(|name| !name.is_empty()).collect();
        match (specifier.len() - dotted.len()).checked_sub(1) {
            Some(up) => self.descend(folders_around(from).nth(up)?, &modules, members),
            None => {
                let path = self.search_path(from);
                let mut found =
                    path.iter().filter_map(|root| self.descend(root, &modules, members));
                // In `tools/json.py`, `import json` means another module.
                found.find(|(file, _)| **file != *from || modules.len() > 1)
            }
        }
    }

    fn implicit(&self, from: &str) -> Vec<Arc<str>> {
        let in_folder = |folder: &str| {
            let Some(conftest) = self.layout.file(folder, "conftest.py") else { return Vec::new() };
            let plugins =
                strings_after(&self.layout.text("", &conftest), "pytest_plugins").concat();
            let plugins =
                plugins.iter().filter_map(|name| Some(self.locate(&conftest, name, &[])?.0));
            [Arc::from(&*conftest)].into_iter().chain(plugins).collect()
        };
        let around =
            folders_around(from).map(|folder| self.implicit.get(folder, || in_folder(folder)));
        around.flat_map(|files| files.to_vec()).filter(|file| **file != *from).collect()
    }

    fn runners(&self, from: &str) -> Vec<&'static str> {
        let around =
            folders_around(from).map(|folder| self.runners.get(folder, || self.runners_in(folder)));
        // With pytest-django, pytest is set up further out than manage.py.
        let all: Vec<_> = around.flat_map(|runners| runners.to_vec()).collect();
        Vec::from_iter(all.iter().find(|&&name| name == "pytest").or(all.first()).copied())
    }
}

#[cfg(test)]
mod tests {
    use crate::lang::resolver::example::{assert_imports, project};

    #[test]
    fn packages_and_relative_imports() {
        let resolver = project(&[
            (
                "src/shop/__init__.py",
                "from .pay import (\n    refund,\n    pay,\n)\nfrom .disk import wipe\n",
            ),
            ("src/shop/pay.py", ""),
            ("src/shop/disk.py", ""),
            ("src/shop/tempfile.py", ""),
            ("src/shop/spaces/deep.py", ""),
            ("tests/helpers.py", ""),
            ("tools/json.py", ""),
        ]);
        assert_imports(
            &resolver,
            "tests/test_a.py shop wipe -> src/shop/__init__.py wipe
             tests/test_a.py shop disk wipe -> src/shop/disk.py wipe
             tests/test_a.py shop.disk wipe -> src/shop/disk.py wipe
             tests/test_a.py shop pay -> src/shop/__init__.py pay
             tests/test_a.py shop.pay pay -> src/shop/pay.py pay
             tests/test_a.py shop spaces deep f -> src/shop/spaces/deep.py f
             tests/test_a.py shop.spaces f -> none
             tests/test_a.py shop.gone f -> none
             tests/test_a.py shop.disk.wipe -> none
             tests/unit/test_a.py helpers f -> tests/helpers.py f
             tests/unit/test_a.py tests.helpers -> tests/helpers.py
             src/shop/pay.py . disk wipe -> src/shop/disk.py wipe
             src/shop/pay.py . other -> src/shop/__init__.py other
             src/shop/spaces/deep.py ..disk -> src/shop/disk.py
             src/shop/pay.py ....disk -> none
             src/shop/pay.py tempfile mkdtemp -> none
             tools/json.py json loads -> none",
        );
    }

    #[test]
    fn settings_and_insertions_extend_the_search_path() {
        let pyproject = "[tool.pytest.ini_options]\npythonpath = ['support']\n\
            [tool.uv.workspace]\nmembers = ['libs/*']";
        let resolver = project(&[
            ("pyproject.toml", pyproject),
            ("support/a.py", ""),
            ("libs/one/src/b/__init__.py", ""),
            ("old/pytest.ini", "[pytest]\npythonpath =\n  x\n  y\naddopts = z\n"),
            ("old/pyproject.toml", "[broken"),
            ("old/y/c.py", ""),
            ("old/z/c2.py", ""),
            ("tests/conftest.py", "import sys\nsys.path.insert(0, str(ROOT / 'ci' / 'bin'))\n"),
            (
                "tests/test_e.py",
                "sys.path.append(\n  os.path.join(HERE, '..', 'scripts'))\nx = 'y'\n",
            ),
            ("ci/bin/d.py", ""),
            ("scripts/e.py", ""),
        ]);
        assert_imports(
            &resolver,
            "tests/t.py a -> support/a.py
             tests/t.py b -> libs/one/src/b/__init__.py
             old/t.py c -> old/y/c.py
             old/t.py c2 -> none
             tests/t.py d -> ci/bin/d.py
             tests/test_e.py e -> scripts/e.py
             tests/t.py e -> none",
        );
    }

    #[test]
    fn conftests_apply_nearest_first_with_their_plugins() {
        let resolver = project(&[
            ("conftest.py", "pytest_plugins = [\n  'kit.fixtures',\n  'pytester',\n]\n"),
            ("kit/fixtures.py", ""),
            ("tests/a/conftest.py", ""),
            ("tests/b/conftest.py", ""),
        ]);
        let implicit = |from| resolver.implicit(from).join(" ");
        assert_eq!(implicit("tests/a/t.py"), "tests/a/conftest.py conftest.py kit/fixtures.py");
        assert_eq!(implicit("tests/a/conftest.py"), "conftest.py kit/fixtures.py");
    }

    #[test]
    fn manifests_name_the_runner() {
        let pytest = ("requirements-dev.txt", "pytest-django");
        assert_eq!(project(&[("site/manage.py", "")]).runners("site/a/tests.py"), ["django"]);
        assert_eq!(project(&[("site/manage.py", ""), pytest]).runners("site/a/t.py"), ["pytest"]);
        assert!(project(&[("pyproject.toml", "")]).runners("t.py").is_empty());
    }
}
