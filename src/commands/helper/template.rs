//! The helper's source, in the idiom of its runner and its extension.
//!
//! A template holds what is particular to a runner, and `directories.js` or `directories.py`
//! follows it. The imports of both go where the template has `@imports`. In JavaScript, `/*: T */`
//! marks a type annotation, and `/*:: … */` other text for TypeScript alone.

use super::runner::Runner;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Idiom {
    Module,
    CommonJs,
    TypeScript,
}

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../../../templates/helpers/", $name))
    };
}

/// `idiom` matters to the JavaScript runners alone.
pub fn render(runner: Runner, idiom: Idiom) -> String {
    match runner {
        Runner::Node => javascript(template!("node.js"), idiom),
        Runner::Vitest => javascript(template!("vitest.js"), idiom),
        Runner::Jest => javascript(template!("jest.js"), idiom),
        Runner::Mocha => javascript(template!("mocha.js"), idiom),
        Runner::Bun => javascript(template!("bun.js"), idiom),
        Runner::Pytest => python(template!("pytest.py")),
        Runner::Unittest => python(template!("unittest.py")),
        Runner::Cargo => template!("cargo.rs").to_owned(),
    }
}

/// The lines before the imports, the imports, and the lines after them.
fn joined<'a>(template: &'a str, shared: &'a str) -> [Vec<&'a str>; 3] {
    let mut own = template.lines();
    let head = own.by_ref().take_while(|line| !line.ends_with(" @imports")).collect();
    let is_import = |line: &&str| line.starts_with("import ") || line.starts_with("from ");
    let (mut imports, shared): (Vec<_>, Vec<_>) = shared.lines().partition(is_import);
    let (own_imports, own): (Vec<_>, Vec<_>) = own.partition(is_import);
    imports.extend(own_imports);
    [head, imports, [own, shared].concat()]
}

fn python(template: &str) -> String {
    let [head, mut imports, rest] = joined(template, template!("directories.py"));
    // As isort has them.
    imports.sort_by_key(|line| (line.starts_with("from "), *line));
    [head, imports, rest].concat().join("\n") + "\n"
}

fn javascript(template: &str, idiom: Idiom) -> String {
    let lines = joined(template, template!("directories.js")).concat();
    let mut exported = Vec::new();
    let mut text = String::new();
    for line in lines {
        if idiom != Idiom::TypeScript && line.starts_with("/*:: ") {
            continue;
        }
        let mut line = with_types(line, idiom == Idiom::TypeScript);
        if idiom == Idiom::CommonJs {
            line = as_commonjs(&line, &mut exported);
        }
        text += &(line + "\n");
    }
    if idiom == Idiom::CommonJs {
        text += &format!("\nmodule.exports = {{ {} }};\n", exported.join(", "));
    }
    text
}

/// Turns the marked comments of a line into TypeScript, or drops them.
fn with_types(line: &str, wanted: bool) -> String {
    let mut parts = line.split("/*:");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for (marked, rest) in parts.filter_map(|part| part.split_once(" */")) {
        text.truncate(text.trim_end().len());
        match marked.strip_prefix(": ") {
            _ if !wanted => {}
            Some(verbatim) => text += verbatim,
            None => text += &format!(":{marked}"),
        }
        text += rest;
    }
    text
}

fn as_commonjs(line: &str, exported: &mut Vec<String>) -> String {
    if let Some(declaration) = line.strip_prefix("export ") {
        exported.extend(declaration.split([' ', '(']).nth(1).map(str::to_owned));
        return declaration.to_owned();
    }
    let import = line.strip_prefix("import ").and_then(|import| import.strip_suffix(';'));
    match import.and_then(|import| import.split_once(" from ")) {
        Some((names, module)) => format!("const {names} = require({module});"),
        None => line.to_owned(),
    }
}
