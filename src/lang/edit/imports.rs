//! Adds and drops imports.

use super::Editor;
use crate::diagnostic::Edit;
use crate::lang::grammar::{children, span};
use crate::source::Span;
use tree_sitter::Node;

/// Something that a file must import.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    pub module: String,
    /// `None` for the module itself, or its default export.
    pub member: Option<String>,
    pub local: String,
    /// It is the project's own, and goes after the other imports.
    pub is_own: bool,
}

/// A helper's file, from the project root.
pub struct HelperModule<'a> {
    pub path: &'a str,
    /// What callers import it as, if the configuration says.
    pub specifier: Option<&'a str>,
    /// It is written as an ES module.
    pub is_module: bool,
    /// Says whether the project has a file.
    pub exists: &'a dyn Fn(&str) -> bool,
}

impl HelperModule<'_> {
    /// Fails when the nearest manifest above `file` is not the helper's.
    pub(in crate::lang) fn require_package_of(
        &self,
        file: &str,
        manifests: &[&str],
    ) -> Result<(), &'static str> {
        let package = |path: &str| {
            let mut folders = path.rmatch_indices('/').map(|(at, _)| &path[..=at]);
            let has_manifest = |folder: &&str| {
                manifests.iter().any(|name| (self.exists)(&format!("{folder}{name}")))
            };
            folders.find(has_manifest).map(str::to_owned)
        };
        match package(file) == package(self.path) {
            true => Ok(()),
            false => Err("the helper is in another package: give its `[[helper]]` an `import`"),
        }
    }
}

/// Where import sorters put an import: its section, and its place within that.
pub type Rank = (u8, (bool, String));

/// Where new imports go, and what sets them apart from the import beside them.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Start,
    After(Span, &'static str),
    Before(Span, &'static str),
}

impl Place {
    fn opens_section(self) -> bool {
        matches!(self, Self::After(_, gap) | Self::Before(_, gap) if !gap.is_empty())
    }
}

impl<'a> Editor<'a> {
    /// The imports at the top level, each with its module.
    pub(in crate::lang) fn imports(&self) -> Vec<(Node<'_>, &'a str)> {
        let statements = children(self.root()).into_iter();
        statements.filter_map(|it| Some((it, self.syntax.imported(it, self.text)?))).collect()
    }

    pub fn last_import_before(&self, offset: usize) -> Option<Span> {
        self.imports().into_iter().map(|(it, _)| span(it)).rfind(|it| it.end <= offset)
    }

    /// Where the code starts, below a docstring or a directive.
    pub fn start_of_code(&self) -> usize {
        let mut statements = children(self.root()).into_iter();
        let first = statements.find(|&it| !self.syntax.is_prologue(it, self.text));
        first.map_or(self.text.len(), start_with_comments)
    }

    pub fn specifier(
        &self,
        helper: &HelperModule,
    ) -> Result<(String, Option<String>), &'static str> {
        self.syntax.specifier(self, helper)
    }

    /// Adds imports above the `other` edits, and drops the names that are declared at `unused`.
    pub fn edit_imports(&self, added: &[Import], unused: &[Span], other: &[Edit]) -> Vec<Edit> {
        let first_use = other.first().map_or(usize::MAX, |edit| edit.span.start);
        let mut above = self.imports();
        above.retain(|(import, _)| import.end_byte() <= first_use);
        let (mut edits, mut unused) = (Vec::new(), unused.to_vec());
        let mut added: Vec<_> = added.iter().collect();
        added.sort_by_key(|it| (it.is_own, self.rank(&it.module, it.member.is_some()), *it));
        added.dedup();
        let mut new = Vec::new();
        for group in
            added.chunk_by(|a, b| a.module == b.module && a.member.is_some() && b.member.is_some())
        {
            let (module, by_name) = (&group[0].module, group[0].member.is_some());
            let alike =
                above.iter().filter(|(_, own)| self.rank(own, true) == self.rank(module, true));
            let mut lists = alike.filter_map(|&(import, _)| self.syntax.names(import));
            match lists.find(|names| by_name && !names.is_empty()) {
                Some(names) => edits.push(self.extend(&names, group, &mut unused)),
                None => {
                    new.push((self.place(&above, group[0]), self.syntax.statement(self, group)))
                }
            }
        }
        // The imports of a new section make one paragraph.
        for together in new.chunk_by(|a, b| a.0 == b.0 && a.0.opens_section()) {
            let statements = Vec::from_iter(together.iter().map(|it| &*it.1));
            edits.push(self.write_at(together[0].0, &statements.join("\n")));
        }
        let dropped = self.drop_names(&unused, &[&edits, other].concat());
        edits.extend(dropped);
        edits
    }

    fn extend(&self, names: &[Node], added: &[&Import], unused: &mut Vec<Span>) -> Edit {
        let old: Vec<_> = names.iter().copied().map(span).collect();
        let list = names[0].parent().map_or(old[0], span);
        let is_plain = !self.has_comment(list);
        let goes = |item: &Span| is_plain && unused.iter().any(|&name| item.covers(name));
        let mut new: Vec<_> =
            old.iter().filter(|it| !goes(it)).map(|it| it.of(self.text).to_owned()).collect();
        unused.retain(|&name| !list.covers(name));
        let key = |name: &String| name.trim_start_matches("type ").to_lowercase();
        let is_sorted = is_plain && new.is_sorted_by_key(key);
        new.extend(added.iter().map(|import| self.syntax.name(import, names[0])));
        if is_sorted {
            new.sort_by_key(key);
        }
        self.relist(list, Some(list).filter(|it| it.of(self.text).starts_with('{')), &old, &new)
    }

    fn rank(&self, module: &str, by_name: bool) -> Rank {
        let (section, (by_name, module)) = self.syntax.rank(module, by_name);
        (section, (by_name && !self.layout.mixes_imports, module))
    }

    fn write_at(&self, place: Place, statements: &str) -> Edit {
        match place {
            Place::Start => {
                let at = self.start_of_code();
                let ending = if self.starts_line(Span::new(at, at)) { "" } else { "\n" };
                Edit::insert(at, format!("{ending}{statements}\n"))
            }
            Place::After(import, gap) => self.insert_after(import, &format!("{gap}{statements}")),
            Place::Before(import, gap) => self.insert_before(import, &format!("{statements}{gap}")),
        }
    }

    /// Where a sorter would put a statement of its own.
    fn place(&self, above: &[(Node, &str)], added: &Import) -> Place {
        let Some(&(last, _)) = above.last() else { return Place::Start };
        if added.is_own {
            return Place::After(span(last), "");
        }
        let own = self.rank(&added.module, added.member.is_some());
        let has_sections = self.syntax.conventions().is_line_based;
        let mut ranked = Vec::new();
        for block in above.chunk_by(|a, b| a.0.end_position().row + 1 >= b.0.start_position().row) {
            let rank = |&(import, module): &(Node, &str)| {
                self.rank(module, self.syntax.names(import).is_some())
            };
            // A module that is not known is of the section that it stands in.
            let section =
                block.iter().map(|it| rank(it).0).filter(|&it| has_sections && it > 0).min();
            ranked.extend(block.iter().map(|it| {
                let (own, place) = rank(it);
                (span(it.0), (section.map_or(own, |section| section.min(own)), place))
            }));
        }
        let mut peers = ranked.iter().filter(|(_, rank)| rank.0 == own.0);
        let gap = if has_sections { "\n" } else { "" };
        match (peers.clone().rfind(|(_, rank)| *rank < own), peers.next()) {
            (Some(&(before, _)), _) => Place::After(before, ""),
            (None, Some(&(after, _))) => Place::Before(after, ""),
            (None, None) => match ranked.iter().rfind(|(_, rank)| rank.0 < own.0) {
                Some(&(before, _)) => Place::After(before, gap),
                None => Place::Before(ranked[0].0, gap),
            },
        }
    }

    /// Takes names out of their imports, wherever that does not run into the `other` edits.
    fn drop_names(&self, names: &[Span], other: &[Edit]) -> Vec<Edit> {
        let statements = names.iter().filter_map(|&name| self.statement_node(name));
        let mut statements: Vec<_> =
            statements.filter(|&it| self.syntax.imported(it, self.text).is_some()).collect();
        statements.sort_by_key(Node::start_byte);
        statements.dedup();
        let mut edits = Vec::new();
        for statement in statements {
            // An import that is all of its block, such as a `try`, is there for its own sake.
            let has_siblings = statement.parent().is_some_and(|block| children(block).len() > 1);
            if drop_from(statement, self.text, names, &mut edits) && has_siblings {
                edits.push(Edit::new(self.with_its_line(statement, other), ""));
            }
        }
        edits.retain(|edit| !other.iter().any(|it| it.overlaps(edit)));
        edits
    }

    /// A statement with its whole line, if nothing else is on it; else with the separator after it.
    fn with_its_line(&self, node: Node, other: &[Edit]) -> Span {
        let statement = span(node);
        let lines = Span::new(self.line_start(statement.start), self.next_line(statement.end));
        let after = &self.text[statement.end..lines.end];
        if !self.starts_line(statement) || !after.trim().is_empty() {
            return Span::new(
                statement.start,
                lines.end - after.trim_start_matches([' ', ';']).len(),
            );
        }
        // A paragraph of one line takes the empty line after it along.
        let is_empty =
            |at: usize| self.text[self.line_start(at)..self.next_line(at)].trim().is_empty();
        let opens_block = node.prev_sibling().is_none();
        let is_paragraph = (opens_block || lines.start == 0 || is_empty(lines.start - 1))
            && is_empty(lines.end)
            && !other.iter().any(|edit| (lines.start..=lines.end).contains(&edit.span.start));
        let end = match is_paragraph {
            // A file starts with no empty line, however many followed the import.
            true if lines.start == 0 => {
                self.line_start(self.text.len() - self.text[lines.end..].trim_start().len())
            }
            true => self.next_line(lines.end),
            false => lines.end,
        };
        Span::new(lines.start, end)
    }
}

/// The comments right above a statement are about it, unless they open the file.
fn start_with_comments(statement: Node) -> usize {
    let mut first = statement;
    while let Some(above) = first.prev_sibling().filter(|above| above.kind() == "comment") {
        if above.end_position().row + 1 != first.start_position().row
            || above.start_position().column > 0
        {
            break;
        }
        first = above;
    }
    if first.start_byte() == 0 { statement.start_byte() } else { first.start_byte() }
}

/// Returns true, and adds no edit, when all of `node` goes.
fn drop_from(node: Node, text: &str, names: &[Span], edits: &mut Vec<Edit>) -> bool {
    let items: Vec<_> = match node.kind() {
        "import_from_statement" => children(node).into_iter().skip(1).collect(),
        "import_statement" if node.child_by_field_name("name").is_none() => {
            children(node).into_iter().take(1).collect()
        }
        "variable_declarator" | "import_require_clause" => {
            children(node).into_iter().take(1).collect()
        }
        "import_statement"
        | "import_clause"
        | "named_imports"
        | "object_pattern"
        | "lexical_declaration"
        | "variable_declaration" => children(node),
        // One name, perhaps with an alias. A nested pattern has more.
        _ => {
            return names.iter().any(|&name| span(node).covers(name))
                && !span(node).of(text).contains(',');
        }
    };
    let gone: Vec<_> = items.iter().map(|&item| drop_from(item, text, names, edits)).collect();
    let Some(last_kept) = gone.iter().rposition(|gone| !gone) else { return !items.is_empty() };
    for (index, &item) in items.iter().enumerate().filter(|&(index, _)| gone[index]) {
        let with_separator = match index < last_kept {
            true => Span::new(item.start_byte(), items[index + 1].start_byte()),
            false => Span::new(items[index - 1].end_byte(), item.end_byte()),
        };
        let has_comment =
            ["//", "/*", "#"].iter().any(|mark| with_separator.of(text).contains(mark));
        let with_comma = Span::new(
            item.start_byte(),
            item.end_byte() + usize::from(text[item.end_byte()..].starts_with(',')),
        );
        edits.push(Edit::new(if has_comment { with_comma } else { with_separator }, ""));
    }
    false
}

/// The folders from one file to another: how many up, and which down.
pub fn route<'a>(from_file: &str, to_file: &'a str) -> (usize, Vec<&'a str>) {
    let from: Vec<_> = from_file.split('/').collect();
    let to: Vec<_> = to_file.split('/').collect();
    let shared =
        from[..from.len() - 1].iter().zip(&to[..to.len() - 1]).take_while(|(a, b)| a == b).count();
    (from.len() - 1 - shared, to[shared..].to_vec())
}
