//! How Python is edited: `import` and `from … import …`.

use crate::lang::edit::{Conventions, Editor, HelperModule, Import, Rank, Syntax, route};
use crate::lang::grammar::{children, field, span};
use tree_sitter::Node;

pub struct Editing;

static CONVENTIONS: Conventions = Conventions {
    blocks: &["module", "block"],
    simple: &["expression_statement", "return_statement", "assert_statement"],
    headers: &["with_statement"],
    hoisted: &[],
    is_line_based: true,
    indent: "    ",
    widths: &[88, 100, 120],
};

/// Enough of the standard library to tell which paragraph of imports is its own.
const STANDARD: [&str; 12] = [
    "atexit",
    "io",
    "json",
    "os",
    "pathlib",
    "re",
    "shutil",
    "subprocess",
    "sys",
    "tempfile",
    "typing",
    "unittest",
];

impl Syntax for Editing {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn imported<'a>(&self, statement: Node, text: &'a str) -> Option<&'a str> {
        let module = match statement.kind() {
            "future_import_statement" => return Some("__future__"),
            "import_from_statement" => field(statement, "module_name")?,
            "import_statement" => {
                field(statement, "name").map(|it| field(it, "name").unwrap_or(it))?
            }
            _ => return None,
        };
        Some(span(module).of(text))
    }

    fn is_prologue(&self, statement: Node, _: &str) -> bool {
        statement.kind() == "expression_statement"
            && statement.named_child(0).is_some_and(|value| value.kind() == "string")
    }

    fn names<'t>(&self, import: Node<'t>) -> Option<Vec<Node<'t>>> {
        let names =
            children(import).into_iter().skip(1).filter(|it| it.kind() != "wildcard_import");
        (import.kind() == "import_from_statement").then(|| names.collect())
    }

    fn name(&self, import: &Import, _: Node) -> String {
        item(import)
    }

    fn statement(&self, _: &Editor, added: &[&Import]) -> String {
        let names = added.iter().map(|import| item(import)).collect::<Vec<_>>().join(", ");
        match added[0].member {
            Some(_) => format!("from {} import {names}", added[0].module),
            None => format!("import {names}"),
        }
    }

    fn rank(&self, module: &str, by_name: bool) -> Rank {
        let section = match top_package(module) {
            "__future__" => 0,
            "" => 3,
            package => 2 - u8::from(STANDARD.contains(&package)),
        };
        (section, (by_name, module.to_lowercase()))
    }

    fn specifier(
        &self,
        editor: &Editor,
        helper: &HelperModule,
    ) -> Result<(String, Option<String>), &'static str> {
        if let Some(specifier) = helper.specifier {
            return Ok((specifier.to_owned(), None));
        }
        let file = editor.path;
        helper.require_package_of(file, &["pyproject.toml", "setup.py"])?;
        let mut imports = editor.imports();
        imports.retain(|(import, _)| import.kind() == "import_from_statement");
        let helper_root = import_root(helper.path, helper);
        let in_package = helper_root != folder_of(helper.path);
        let (from_its_root, from_project) =
            (dotted(&helper.path[helper_root.len()..]), dotted(helper.path));
        let same_package = in_package
            && helper_root == import_root(file, helper)
            && top_package(&dotted(&file[helper_root.len()..])) == top_package(&from_its_root);
        let (module, caveat) = if same_package && imports.iter().any(|(_, it)| it.starts_with('.'))
        {
            let (ups, down) = route(file, helper.path);
            (".".repeat(ups + 1) + &dotted(&down.join("/")), None)
        } else if imports.iter().any(|(_, it)| top_package(it) == top_package(&from_project)) {
            (from_project, None)
        } else if let Some(folder) = nearest_folder_on_path(file, helper) {
            (dotted(&helper.path[folder.len()..]), None)
        } else {
            let (module, folder) = match in_package && !helper_root.is_empty() {
                true => (from_its_root, helper_root),
                false => (from_project, "."),
            };
            let caveat = format!(
                "`{module}` needs the folder `{folder}` on Python's path; if the tests cannot import it, \
                 set pytest's `pythonpath = [\"{folder}\"]`"
            );
            (module, Some(caveat))
        };
        if module.contains(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.')) {
            return Err("the helper's path is not a module name that Python can import");
        }
        Ok((module, caveat))
    }
}

fn item(import: &Import) -> String {
    let name = import.member.as_ref().unwrap_or(&import.module);
    if *name == import.local { name.clone() } else { format!("{name} as {}", import.local) }
}

fn top_package(module: &str) -> &str {
    module.split('.').next().unwrap_or_default()
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn in_folder(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// The folder that a runner puts on `sys.path` for a file: the first above it that is no package.
fn import_root<'a>(file: &'a str, helper: &HelperModule) -> &'a str {
    let mut folder = folder_of(file);
    while !folder.is_empty() && (helper.exists)(&in_folder(folder, "__init__.py")) {
        folder = folder_of(folder);
    }
    folder
}

/// The nearest folder above the helper that pytest puts on `sys.path`, for the file or for a
/// `conftest.py` above it.
fn nearest_folder_on_path<'a>(file: &'a str, helper: &HelperModule) -> Option<&'a str> {
    let above = file.rmatch_indices('/').map(|(at, _)| &file[..=at]).chain([""]);
    let with_conftest = above.filter(|folder| (helper.exists)(&format!("{folder}conftest.py")));
    let roots = with_conftest.chain([file]).map(|path| import_root(path, helper));
    roots.filter(|root| helper.path.starts_with(&in_folder(root, ""))).max_by_key(|root| root.len())
}

fn dotted(path: &str) -> String {
    path.trim_start_matches('/')
        .trim_end_matches(".py")
        .trim_end_matches("/__init__")
        .replace('/', ".")
}
