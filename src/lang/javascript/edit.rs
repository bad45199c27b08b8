//! How JavaScript and TypeScript are edited: `import` and `require`.

use crate::lang::edit::{Conventions, Editor, HelperModule, Import, Rank, Syntax, route};
use crate::lang::grammar::{children, field, has_token, span};
use crate::source::{Dialect, find_word};
use tree_sitter::Node;

pub struct Editing;

static CONVENTIONS: Conventions = Conventions {
    blocks: &["program", "statement_block"],
    simple: &[
        "import_statement",
        "export_statement",
        "expression_statement",
        "lexical_declaration",
        "variable_declaration",
        "return_statement",
    ],
    headers: &[],
    hoisted: &["function_declaration", "generator_function_declaration"],
    is_line_based: false,
    indent: "  ",
    widths: &[80, 100, 120],
};

/// The modules of Node that tests which touch the disk import, with or without `node:`.
const BUILT_IN: [&str; 7] =
    ["assert", "child_process", "crypto", "fs", "fs/promises", "os", "path"];

impl Syntax for Editing {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn imported<'a>(&self, statement: Node, text: &'a str) -> Option<&'a str> {
        Some(span(specifier(statement, text)?).of(text).trim_matches(['"', '\'']))
    }

    fn is_prologue(&self, statement: Node, text: &str) -> bool {
        statement.kind() == "hash_bang_line" || span(statement).of(text).starts_with(['"', '\''])
    }

    fn names<'t>(&self, import: Node<'t>) -> Option<Vec<Node<'t>>> {
        let clause = import.named_child(0).filter(|_| !has_token(import, "type"))?;
        // `const { rm } = require("fs").promises` takes its names from another object.
        if field(clause, "value").is_some_and(|value| value.kind() == "member_expression") {
            return None;
        }
        let mut parts = children(clause).into_iter();
        let names =
            children(parts.find(|it| matches!(it.kind(), "named_imports" | "object_pattern"))?);
        names.iter().all(|name| name.kind() != "rest_pattern").then_some(names)
    }

    fn name(&self, import: &Import, among: Node) -> String {
        item(import, among.kind() == "import_specifier")
    }

    fn statement(&self, editor: &Editor, added: &[&Import]) -> String {
        let imports = editor.imports();
        let written: Vec<_> = imports.iter().map(|&(it, _)| span(it).of(editor.text)).collect();
        let is_tight = written.iter().any(|it| it.contains('{'))
            && !written.iter().any(|it| it.contains("{ ") || it.contains('\n'));
        let (is_esm, pad) = (is_esm(editor), if is_tight { "" } else { " " });
        let names: Vec<_> = added.iter().map(|import| item(import, is_esm)).collect();
        let target = match added[0].member {
            Some(_) => format!("{{{pad}{}{pad}}}", names.join(", ")),
            None => added[0].local.clone(),
        };
        let omits_scheme = imports.iter().any(|(_, module)| BUILT_IN.contains(module));
        let bare = added[0].module.strip_prefix("node:");
        let module =
            bare.filter(|it| omits_scheme && BUILT_IN.contains(it)).unwrap_or(&added[0].module);
        let model = imports.last().and_then(|&(import, _)| specifier(import, editor.text));
        let quote =
            model.and_then(|it| span(it).of(editor.text).chars().next()).unwrap_or(editor.quote);
        let module = module.replace('\\', "\\\\").replace(quote, &format!("\\{quote}"));
        let end = if editor.has_semicolons { ";" } else { "" };
        match is_esm {
            true => format!("import {target} from {quote}{module}{quote}{end}"),
            false => format!("const {target} = require({quote}{module}{quote}){end}"),
        }
    }

    fn rank(&self, module: &str, _: bool) -> Rank {
        let bare = module.trim_start_matches("node:");
        let is_built_in = bare != module || BUILT_IN.contains(&bare);
        let section = if is_built_in { 1 } else { 2 + u8::from(module.starts_with('.')) };
        (section, (false, bare.to_owned()))
    }

    fn specifier(
        &self,
        editor: &Editor,
        helper: &HelperModule,
    ) -> Result<(String, Option<String>), &'static str> {
        let (own, of_helper) = (extension(editor.path), extension(helper.path));
        let needs_import = matches!(of_helper, "mjs" | "mts") || (helper.is_module && own == "cjs");
        if needs_import && !is_esm(editor) {
            return Err("this file is CommonJS, and cannot load a helper that is an ES module");
        } else if let Some(specifier) = helper.specifier {
            return Ok((specifier.to_owned(), None));
        }
        helper.require_package_of(editor.path, &["package.json", "deno.json"])?;
        let (ups, down) = route(editor.path, helper.path);
        let path = if ups == 0 { "./".to_owned() } else { "../".repeat(ups) } + &down.join("/");
        let stem = without_extension(&path).to_owned();
        let modules: Vec<_> = editor.imports().into_iter().map(|(_, module)| module).collect();
        let mut relative = modules.clone();
        relative.retain(|module| module.starts_with('.') && !module.ends_with(".json"));
        let omits_extensions =
            !relative.is_empty() && relative.iter().all(|&it| without_extension(it) == it);
        let names_sources = relative.iter().any(|module| module.ends_with("ts"))
            || (relative.is_empty() && modules.contains(&"node:test"));
        let path = match of_helper {
            "js" | "ts" if omits_extensions => stem,
            // TypeScript is imported by the name of its output, unless the project runs its
            // sources.
            "ts" | "mts" | "cts" if own.contains("ts") && !names_sources => {
                format!("{stem}.{}", of_helper.replace("ts", "js"))
            }
            _ => path,
        };
        Ok((path, None))
    }
}

fn item(import: &Import, is_esm: bool) -> String {
    match import.member.as_ref().filter(|&member| *member != import.local) {
        Some(member) => format!("{member}{}{}", if is_esm { " as " } else { ": " }, import.local),
        None => import.local.clone(),
    }
}

/// The string that an `import`, or a declaration that only loads a module, names.
fn specifier<'t>(statement: Node<'t>, text: &str) -> Option<Node<'t>> {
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

fn is_esm(editor: &Editor) -> bool {
    let Editor { text, lexed, .. } = editor;
    let is_followed_by = |word: &str, byte: u8| {
        let mut tokens = find_word(text.as_bytes(), word).filter_map(|at| lexed.token_at(at));
        tokens.any(|token| lexed.word(token) == word.as_bytes() && lexed.is(token + 1, byte))
    };
    let is_commonjs = extension(editor.path) == "cjs"
        || [("require", b'('), ("exports", b'='), ("exports", b'.')]
            .into_iter()
            .any(|(word, byte)| is_followed_by(word, byte));
    let is_module = |it: &Node| it.kind() == "export_statement" || field(*it, "source").is_some();
    children(editor.root()).iter().any(is_module)
        || matches!(extension(editor.path), "mjs" | "mts")
        || !is_commonjs
}

fn extension(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or_default()
}

fn without_extension(path: &str) -> &str {
    Dialect::of(path).and_then(|_| path.rsplit_once('.')).map_or(path, |(stem, _)| stem)
}
