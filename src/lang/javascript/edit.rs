//! `import` and `require`.

use crate::lang::edit::{Import, Place, Wanted, place, route};
use crate::lang::grammar::{children, field, has_token, span};
use crate::lang::lexer;
use crate::source::{Dialect, find_word};
use tree_sitter::Node;

/// The string that an `import`, or a declaration that only loads a module, names.
pub fn specifier<'t>(statement: Node<'t>, text: &str) -> Option<Node<'t>> {
    if statement.kind() == "import_statement" {
        return field(statement, "source").or_else(|| field(statement.named_child(0)?, "source"));
    }
    let declarator = statement
        .named_child(0)
        .filter(|_| matches!(statement.kind(), "lexical_declaration" | "variable_declaration"))?;
    let inner = |node: &Node<'_>| {
        matches!(node.kind(), "member_expression" | "await_expression" | "parenthesized_expression")
    };
    let mut call = field(declarator, "value")?;
    while inner(&call) {
        call = call.named_child(0)?;
    }
    let callee = field(call, "function")?;
    let loads = matches!(span(callee).of(text), "import" | "require");
    field(call, "arguments")?.named_child(0).filter(|argument| loads && argument.kind() == "string")
}

fn uses_commonjs(text: &str) -> bool {
    let lexed = lexer::lex(Dialect::JavaScript, text);
    let is_followed_by = |word: &str, byte: u8| {
        let mut tokens = find_word(text.as_bytes(), word).filter_map(|at| lexed.token_at(at));
        tokens.any(|token| lexed.word(token) == word.as_bytes() && lexed.is(token + 1, byte))
    };
    is_followed_by("require", b'(')
        || is_followed_by("exports", b'=')
        || is_followed_by("exports", b'.')
}

/// The first string's quote, for a file that has no import to copy.
fn first_quote(text: &str) -> Option<char> {
    let lexed = lexer::lex(Dialect::JavaScript, text);
    let strings = lexed.tokens.iter().filter(|token| token.is_text());
    strings
        .filter_map(|token| token.span().of(text).chars().next())
        .find(|quote| matches!(quote, '"' | '\''))
}

fn without_extension(path: &str) -> &str {
    Dialect::of(path).and_then(|_| path.rsplit_once('.')).map_or(path, |(stem, _)| stem)
}

pub fn plan(
    root: Node,
    text: &str,
    wanted: &Wanted,
    first_use: usize,
) -> Result<Import, &'static str> {
    let source = |node: Node| span(node).of(text);
    let statements = children(root);
    let imports: Vec<_> = statements
        .iter()
        .copied()
        .filter(|&statement| specifier(statement, text).is_some())
        .collect();
    let specifiers: Vec<_> = imports
        .iter()
        .filter_map(|&import| specifier(import, text))
        .map(|string| source(string).trim_matches(['"', '\'']))
        .collect();
    let has_module_syntax = statements.iter().any(|statement| {
        statement.kind() == "export_statement" || field(*statement, "source").is_some()
    });
    let extension = |path: &'_ str| path.rsplit('.').next().unwrap_or_default().to_owned();
    let (own, of_helper) = (extension(wanted.from_file), extension(wanted.helper_file));
    let is_esm =
        has_module_syntax || own == "mjs" || own == "mts" || !(own == "cjs" || uses_commonjs(text));
    let needs_import =
        matches!(of_helper.as_str(), "mjs" | "mts") || (wanted.is_module && own == "cjs");
    if !is_esm && needs_import {
        return Err("this file is CommonJS, and cannot load a helper that is an ES module");
    }

    let (ups, down) = route(wanted.from_file, wanted.helper_file);
    let path = if ups == 0 { "./".to_owned() } else { "../".repeat(ups) } + &down.join("/");
    let stem = without_extension(&path).to_owned();
    let relative: Vec<_> = specifiers
        .iter()
        .filter(|specifier| specifier.starts_with('.') && !specifier.ends_with(".json"))
        .collect();
    let omits_extensions = !relative.is_empty()
        && relative.iter().all(|specifier| without_extension(specifier) == **specifier);
    let names_sources = relative.iter().any(|specifier| specifier.ends_with("ts"))
        || (relative.is_empty() && specifiers.contains(&"node:test"));
    let path = match of_helper.as_str() {
        "js" | "ts" if omits_extensions => stem.clone(),
        // TypeScript is imported by the name of its output, unless the project runs its sources.
        "ts" | "mts" | "cts" if own.contains("ts") && !names_sources => {
            format!("{stem}.{}", of_helper.replace("ts", "js"))
        }
        _ => path,
    };

    let of_helper = imports.iter().zip(&specifiers).filter(|(import, specifier)| {
        without_extension(specifier) == stem
            && import.end_byte() <= first_use
            && !has_token(**import, "type")
    });
    let of_helper: Vec<_> = of_helper.map(|(&import, _)| import).collect();
    let existing = of_helper.iter().find_map(|&import| local_name(import, text, wanted));
    let last_item = of_helper.iter().find_map(|&import| items(import).pop());
    let last_item =
        last_item.filter(|item| !wanted.is_default_export && item.kind() != "rest_pattern");
    let renames_among =
        last_item.map(|item| if item.kind() == "import_specifier" { " as " } else { ": " });
    let model = imports
        .iter()
        .rev()
        .find(|import| import.end_byte() <= first_use)
        .or(imports.first())
        .copied();
    let quote = model.and_then(|model| source(specifier(model, text)?).chars().next());
    let quote = quote.or_else(|| first_quote(text)).unwrap_or('"');
    let end = if model.is_none_or(|model| source(model).ends_with(';')) { ";" } else { "" };
    let is_tight = imports.iter().any(|&import| source(import).contains('{'))
        && !imports
            .iter()
            .any(|&import| source(import).contains("{ ") || source(import).contains('\n'));
    let (name, is_default) = (wanted.name.to_owned(), wanted.is_default_export);
    let path = format!(
        "{quote}{}{quote}",
        path.replace('\\', "\\\\").replace(quote, &format!("\\{quote}"))
    );
    let statement = move |local: &str| {
        let (pad, renames) = (
            if is_tight { "" } else { " " },
            renames_among.unwrap_or(if is_esm { " as " } else { ": " }),
        );
        let item = if local == name { name.clone() } else { format!("{name}{renames}{local}") };
        let target = if is_default { local.to_owned() } else { format!("{{{pad}{item}{pad}}}") };
        if renames_among.is_some() {
            item
        } else if is_esm {
            format!("import {target} from {path}{end}")
        } else {
            format!("const {target} = require({path}){end}")
        }
    };
    let is_prologue = |statement: Node| {
        statement.kind() == "hash_bang_line" || source(statement).starts_with(['"', '\''])
    };
    Ok(Import {
        existing,
        statement: Box::new(statement),
        place: last_item.map_or_else(
            || place(&statements, &imports, first_use, is_prologue),
            |item| Place::Among(span(item)),
        ),
        caveat: None,
    })
}

/// What an import has between its braces.
fn items(import: Node) -> Vec<Node> {
    let parts = import.named_child(0).map(children).unwrap_or_default();
    parts
        .into_iter()
        .filter(|part| matches!(part.kind(), "named_imports" | "object_pattern"))
        .flat_map(children)
        .collect()
}

/// The name that an import of the helper's module gives to the helper.
fn local_name(import: Node, text: &str, wanted: &Wanted) -> Option<String> {
    let source = |node: Node| span(node).of(text);
    let parts = children(import.named_child(0)?);
    if wanted.is_default_export {
        return parts
            .first()
            .filter(|part| part.kind() == "identifier")
            .map(|&part| source(part).to_owned());
    }
    items(import).into_iter().filter(|&item| !has_token(item, "type")).find_map(|item| {
        let imported = field(item, "name").or_else(|| field(item, "key")).unwrap_or(item);
        let local = field(item, "alias").or_else(|| field(item, "value")).unwrap_or(imported);
        (source(imported) == wanted.name).then(|| source(local).to_owned())
    })
}
