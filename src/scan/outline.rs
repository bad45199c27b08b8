//! What a file defines: its scopes, its hooks, and the names that a helper could have.

use super::{scanner::guarded, text_of};
use crate::catalog::{Catalog, Period, Role};
use crate::ir::{Kind, NodeId, TitleKind, Titled, Tree};
use crate::lang;
use crate::source::Span;
use crate::workspace::files::Files;
use crate::workspace::walk::SourceFile;
use rustc_hash::FxHashSet;

pub struct Outline {
    pub titles: Vec<Titled>,
    /// Each function that runs before every test around it, with the number of those tests.
    pub hooks: Vec<(Span, usize)>,
    pub defined: FxHashSet<String>,
    /// The name that it exports as its default.
    pub default_export: Option<String>,
    /// With a name or without.
    pub has_default_export: bool,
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
        let titles = tree.titles();
        let mut outline = Self {
            hooks: hooks(&tree, &titles, Catalog::of(file.dialect.family())),
            titles,
            defined: FxHashSet::default(),
            default_export: None,
            has_default_export: tree.export(&[]).next().is_some(),
            is_module: text.lines().any(|line| line.starts_with("export ")),
        };
        for id in tree.ids() {
            let node = &tree[id];
            let assignment =
                tree.leads(id, Kind::Assign).filter(|&assignment| !tree[assignment].written);
            let value = assignment
                .and_then(|assignment| tree.child(assignment, 1))
                .or(tree.first(id).filter(|_| node.kind == Kind::Keyed));
            // A local variable, a keyword argument or a mention of an undeclared name is nothing to
            // call.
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

fn hooks(tree: &Tree, titles: &[Titled], catalog: &Catalog) -> Vec<(Span, usize)> {
    let runs_for_each_test = |&function: &NodeId| {
        let call = tree[function].parent.filter(|&parent| tree[parent].kind == Kind::Call);
        let names = [Some(function), call.and_then(|call| tree.first(call))].into_iter().flatten();
        let period = names.flat_map(|name| catalog.roles(&tree[name].text)).find_map(|role| {
            if let Role::Setup(period) = role { Some(*period == Period::Test) } else { None }
        });
        let is_its_own = |title: &Titled| title.span.covers(tree[function].span);
        period.unwrap_or_else(|| {
            titles.iter().any(|it| it.kind == TitleKind::Setup && is_its_own(it))
        })
    };
    let with_tests = |function: NodeId| {
        let mut around = std::iter::successors(tree[function].parent, |&at| tree[at].parent);
        let suite = around.find(|&at| matches!(tree[at].kind, Kind::Function | Kind::Class));
        let suite = suite.map_or(Span::EVERYTHING, |suite| tree[suite].span);
        let tests = titles.iter().filter(|it| it.kind == TitleKind::Test && suite.covers(it.span));
        (tree[function].span, tests.count())
    };
    let functions = tree.ids().filter(|&id| tree[id].kind == Kind::Function);
    functions.filter(runs_for_each_test).map(with_tests).collect()
}

/// The `x` of `@pytest.fixture(name="x")`, by which tests ask for the function.
fn fixture_name(tree: &Tree, keyword: NodeId) -> Option<&str> {
    let is_name = tree[keyword].kind == Kind::Keyed && &*tree[keyword].text == "name";
    let call = tree[keyword].parent.filter(|&call| is_name && tree[call].kind == Kind::Call)?;
    let name = &tree[tree.first(keyword)?];
    (name.kind == Kind::Text && &*tree[tree.first(call)?].text == "fixture").then_some(&name.text)
}
