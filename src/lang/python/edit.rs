//! `from … import …`.

use crate::lang::edit::{Import, Place, Wanted, place, route};
use crate::lang::grammar::{children, field, span};
use tree_sitter::Node;

pub fn is_import(statement: Node) -> bool {
    matches!(
        statement.kind(),
        "import_statement" | "import_from_statement" | "future_import_statement"
    )
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn in_folder(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// The folder that a runner puts on `sys.path` for a file: the first above it that is no package.
fn import_root<'a>(file: &'a str, wanted: &Wanted) -> &'a str {
    let mut folder = folder_of(file);
    while !folder.is_empty() && (wanted.exists)(&in_folder(folder, "__init__.py")) {
        folder = folder_of(folder);
    }
    folder
}

/// The nearest folder above the helper that pytest puts on `sys.path`, for the file or for a `conftest.py` above it.
fn nearest_folder_on_path<'a>(wanted: &Wanted<'a>) -> Option<&'a str> {
    let file = wanted.from_file;
    let above = file.rmatch_indices('/').map(|(at, _)| &file[..=at]).chain([""]);
    let with_conftest = above.filter(|folder| (wanted.exists)(&format!("{folder}conftest.py")));
    let roots = with_conftest.chain([file]).map(|path| import_root(path, wanted));
    roots
        .filter(|root| wanted.helper_file.starts_with(&in_folder(root, "")))
        .max_by_key(|root| root.len())
}

fn dotted(path: &str) -> String {
    path.trim_start_matches('/')
        .trim_end_matches(".py")
        .trim_end_matches("/__init__")
        .replace('/', ".")
}

pub fn plan(
    root: Node,
    text: &str,
    wanted: &Wanted,
    first_use: usize,
) -> Result<Import, &'static str> {
    let source = |node: Node| span(node).of(text);
    let statements = children(root);
    let imports: Vec<_> =
        statements.iter().copied().filter(|&statement| is_import(statement)).collect();
    let modules: Vec<_> = imports
        .iter()
        .filter_map(|&import| Some((import, source(field(import, "module_name")?))))
        .collect();

    let helper_root = import_root(wanted.helper_file, wanted);
    let in_package = helper_root != folder_of(wanted.helper_file);
    let shares_root = helper_root == import_root(wanted.from_file, wanted);
    let on_path = nearest_folder_on_path(wanted);
    let (ups, down) = route(wanted.from_file, wanted.helper_file);
    let [relative, from_its_root, from_path, from_project] = [
        ".".repeat(ups + 1) + &dotted(&down.join("/")),
        dotted(&wanted.helper_file[helper_root.len()..]),
        dotted(&wanted.helper_file[on_path.map_or(0, str::len)..]),
        dotted(wanted.helper_file),
    ];
    let top_package = |module: &'_ str| module.split('.').next().unwrap_or_default().to_owned();
    let same_package = in_package
        && shares_root
        && top_package(&dotted(&wanted.from_file[helper_root.len()..]))
            == top_package(&from_its_root);
    let imports_from_project =
        modules.iter().any(|(_, module)| top_package(module) == top_package(&from_project));
    let (module, caveat) = match () {
        () if same_package && modules.iter().any(|(_, module)| module.starts_with('.')) => {
            (relative.clone(), None)
        }
        () if imports_from_project => (from_project.clone(), None),
        () if on_path.is_some() => (from_path.clone(), None),
        () => {
            let (module, folder) = if in_package && !helper_root.is_empty() {
                (&from_its_root, helper_root)
            } else {
                (&from_project, ".")
            };
            let caveat = format!(
                "`{module}` needs the folder `{folder}` on Python's path; if the tests cannot import it, set pytest's `pythonpath = [\"{folder}\"]`"
            );
            (module.clone(), Some(caveat))
        }
    };
    if module.contains(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.')) {
        return Err("the helper's path is not a module name that Python can import");
    }
    let of_helper = modules.iter().filter(|(import, module)| {
        [&relative, &from_its_root, &from_path, &from_project].iter().any(|name| name == module)
            && import.end_byte() <= first_use
    });
    let items: Vec<_> =
        of_helper.flat_map(|&(import, _)| children(import).into_iter().skip(1)).collect();
    let last_item =
        items.last().filter(|item| item.kind() != "wildcard_import").map(|&item| span(item));
    let existing = items.iter().find_map(|&item| {
        (source(field(item, "name").unwrap_or(item)) == wanted.name)
            .then(|| source(field(item, "alias").unwrap_or(item)).to_owned())
    });
    let name = wanted.name.to_owned();
    let statement = move |local: &str| {
        let item = if local == name { name.clone() } else { format!("{name} as {local}") };
        if last_item.is_some() { item } else { format!("from {module} import {item}") }
    };
    let is_docstring = |statement: Node| {
        statement.named_child(0).is_some_and(|value| value.kind() == "string")
            && statement.kind() == "expression_statement"
    };
    Ok(Import {
        existing,
        statement: Box::new(statement),
        place: last_item
            .map_or_else(|| place(&statements, &imports, first_use, is_docstring), Place::Among),
        caveat,
    })
}
