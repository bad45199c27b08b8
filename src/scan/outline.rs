//! What a file defines, for telling whether a scope is gone and whether a helper is there.

use super::{scanner::guarded, text_of};
use crate::ir::{Kind, NodeId, Titled, Tree};
use crate::lang;
use crate::workspace::files::Files;
use crate::workspace::walk::SourceFile;
use rustc_hash::FxHashSet;

pub struct Outline {
    pub titles: Vec<Titled>,
    pub defined: FxHashSet<String>,
    pub asynchronous: FxHashSet<String>,
    /// The name that it exports as its default.
    pub default_export: Option<String>,
    /// It has `export` statements.
    pub is_module: bool,
}

impl Outline {
    /// `None` when the file cannot be read or parsed.
    pub fn of(files: &Files, path: &str) -> Option<Self> {
        let file = SourceFile {
            path: path.to_owned(),
            on_disk: files.root().join(path),
            dialect: files.dialect(path)?,
        };
        let text = files.is_file(path).then(|| text_of(files, &file, &mut Vec::new()))?.ok()?;
        let tree = guarded(path, || Ok(lang::parse(file.dialect, &text, &[]).ok())).ok()??.tree;
        let mut outline = Self {
            titles: tree.titles(),
            defined: FxHashSet::default(),
            asynchronous: FxHashSet::default(),
            default_export: None,
            is_module: text.lines().any(|line| line.starts_with("export ")),
        };
        for id in tree.ids() {
            let node = &tree[id];
            let assignment =
                tree.leads(id, Kind::Assign).filter(|&assignment| !tree[assignment].written);
            let value = assignment
                .and_then(|assignment| tree.child(assignment, 1))
                .or(tree.first(id).filter(|_| node.kind == Kind::Keyed));
            // A local variable, a keyword argument or a mention of an undeclared name is nothing to call.
            let is_offered = |value: NodeId| match (node.kind, tree[value].kind) {
                (_, Kind::Function | Kind::Class) => true,
                (_, Kind::Name) if tree[value].binding.is_none() => false,
                (Kind::Keyed, _) => {
                    node.parent.is_some_and(|parent| tree[parent].kind == Kind::Object)
                }
                (kind, _) => kind == Kind::Member || node.function.is_none(),
            };
            if value.is_some_and(is_offered) || matches!(node.kind, Kind::Export | Kind::Function) {
                outline.defined.insert(node.text.to_string());
            }
            outline.defined.extend(fixture_name(&tree, id).map(String::from));
            if value.is_some_and(|value| tree[value].is_async) {
                outline.asynchronous.insert(node.text.to_string());
            }
            let before = text.get(..node.span.start).unwrap_or_default().trim_end();
            if before.ends_with("export default") || before.ends_with("module.exports =") {
                let name = if node.kind == Kind::Assign {
                    tree.first(id).map(|name| &tree[name].text)
                } else {
                    Some(&node.text)
                };
                outline.default_export = name
                    .filter(|name| !name.is_empty())
                    .map(|name| name.to_string())
                    .or(outline.default_export);
            }
        }
        // The tree keeps a macro's body, but not its name.
        let macros = text.lines().filter_map(|line| line.trim_start().strip_prefix("macro_rules!"));
        outline.defined.extend(
            macros
                .filter_map(|rest| rest.trim_start().split([' ', '{', '(']).next())
                .map(String::from),
        );
        Some(outline)
    }
}

/// The `x` of `@pytest.fixture(name="x")`, by which tests ask for the function.
fn fixture_name(tree: &Tree, keyword: NodeId) -> Option<&str> {
    let is_name = tree[keyword].kind == Kind::Keyed && &*tree[keyword].text == "name";
    let call = tree[keyword].parent.filter(|&call| is_name && tree[call].kind == Kind::Call)?;
    let name = &tree[tree.first(keyword)?];
    (name.kind == Kind::Text && &*tree[tree.first(call)?].text == "fixture").then_some(&name.text)
}
