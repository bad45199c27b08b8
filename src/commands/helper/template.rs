//! The helper's source, in the idiom of its runner and its extension.
//!
//! A JavaScript template is an ES module. `/*: T */` marks a type annotation and `/*:: … */` a line for TypeScript
//! alone. `// @imports` stands for the imports of `directories.js`, whose functions follow the template.

use super::Runner;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Idiom {
    Module,
    CommonJs,
    TypeScript,
}

/// `idiom` matters to the JavaScript runners alone.
pub fn render(runner: Runner, idiom: Idiom) -> String {
    let template = match runner {
        Runner::Node => include_str!("../../../templates/helpers/node.js"),
        Runner::Vitest => include_str!("../../../templates/helpers/vitest.js"),
        Runner::Bun => include_str!("../../../templates/helpers/bun.js"),
        Runner::Pytest => return include_str!("../../../templates/helpers/pytest.py").to_owned(),
        Runner::Cargo => return include_str!("../../../templates/helpers/cargo.rs").to_owned(),
    };
    let (imports, functions): (Vec<_>, Vec<_>) =
        include_str!("../../../templates/helpers/directories.js")
            .lines()
            .partition(|line| line.starts_with("import "));
    let module = template.replace("// @imports", &imports.join("\n")) + &functions.join("\n");
    let lines = module.lines().filter_map(|line| match idiom {
        Idiom::Module => without_types(line),
        Idiom::CommonJs => without_types(line).map(|line| as_commonjs(&line)),
        Idiom::TypeScript => Some(with_types(line)),
    });
    let exports =
        if idiom == Idiom::CommonJs { "\nmodule.exports = { scratchDir };\n" } else { "" };
    lines.map(|line| line + "\n").collect::<String>() + exports
}

fn typescript_only(line: &str) -> Option<&str> {
    line.strip_prefix("/*:: ")?.strip_suffix(" */")
}

fn replace_annotations(line: &str, spell: impl Fn(&str) -> String) -> String {
    let mut parts = line.split(" /*: ");
    let start = parts.next().unwrap_or_default().to_owned();
    parts
        .filter_map(|part| part.split_once(" */"))
        .fold(start, |line, (kind, rest)| line + &spell(kind) + rest)
}

fn with_types(line: &str) -> String {
    typescript_only(line)
        .map_or_else(|| replace_annotations(line, |kind| format!(": {kind}")), str::to_owned)
}

fn without_types(line: &str) -> Option<String> {
    typescript_only(line).is_none().then(|| replace_annotations(line, |_| String::new()))
}

fn as_commonjs(line: &str) -> String {
    match line
        .strip_prefix("import ")
        .and_then(|import| import.strip_suffix(';')?.split_once(" from "))
    {
        Some((names, module)) => format!("const {names} = require({module});"),
        None => line.strip_prefix("export ").unwrap_or(line).to_owned(),
    }
}
