//! The only way from a node to its neighbours: other statements, and the other uses of a name.
//!
//! A tree may be parsed from part of a file. Each query here records what its answer depends on, so
//! that the partial parser can supply what was missing. The analysis holds only views, and so
//! cannot look without recording.

mod neighbours;
mod variable;

pub use variable::Variable;

use super::exports::{DEFAULT, Export};
use super::{
    Binding, BindingId, ELIDED, Function, Keywords, Kind, Node, NodeId, Nodes, Question, Tree,
};
use crate::source::Span;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// A lowered file, as the analysis sees it.
pub struct File {
    pub(super) tree: Tree,
    pub path: Arc<str>,
    /// Of the whole text, even when the tree is of a part.
    pub keywords: Keywords,
    /// `None` when the tree is of the whole file.
    log: Option<Mutex<Log>>,
    /// Every node that has a text, sorted by its hash.
    by_text: OnceLock<Vec<(u64, NodeId)>>,
    /// For each block, its branches that hold a jump, in order.
    exits: OnceLock<FxHashMap<(NodeId, Jump), Vec<NodeId>>>,
}

impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// Whether a result can do without the rest of an answer.
#[derive(Clone, Copy)]
pub enum Need {
    Always,
    /// More uses of a path can only reveal a removal, so a search that has found a sure one needs
    /// no more.
    UntilSettled,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Jump {
    Return,
    Continue,
}

/// What another file gets by one name.
#[derive(Clone, Copy)]
pub enum Exported<'t> {
    Variable(Variable<'t>),
    Value(Node<'t>),
    /// Another module's export, or without a name the module itself.
    Import {
        specifier: &'t str,
        name: Option<&'t str>,
    },
}

#[derive(PartialEq, Eq, Hash)]
enum Entry {
    Name(NodeId),
    Writes(BindingId),
    Reads(BindingId),
    Mentions(Box<str>, Span),
    Members(Box<str>),
    Export(Box<str>),
    At(usize),
    Everything,
}

#[derive(Default)]
struct Log {
    always: FxHashSet<Entry>,
    until_settled: Vec<Entry>,
}

impl File {
    pub fn whole(path: &str, tree: Tree, keywords: Keywords) -> Self {
        let (by_text, exits) = Default::default();
        Self { tree, path: path.into(), keywords, log: None, by_text, exits }
    }

    pub fn partial(path: &str, tree: Tree, keywords: Keywords) -> Self {
        Self { log: Some(Mutex::default()), ..Self::whole(path, tree, keywords) }
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { file: self, id }
    }

    pub(super) fn nodes<'t>(&'t self, ids: &'t [NodeId]) -> impl Nodes<'t> {
        ids.iter().map(|&id| self.node(id))
    }

    fn with_log<T>(&self, work: impl FnOnce(&mut Log) -> T) -> Option<T> {
        Some(work(&mut self.log.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    fn record(&self, need: Need, entry: impl FnOnce() -> Entry) {
        self.with_log(|log| match need {
            Need::Always => _ = log.always.insert(entry()),
            Need::UntilSettled => log.until_settled.push(entry()),
        });
    }

    /// Runs a search, and forgets what it needed `UntilSettled` if its result is settled.
    pub fn settle<T>(&self, search: impl FnOnce() -> T, is_settled: impl Fn(&T) -> bool) -> T {
        let before = self.with_log(|log| log.until_settled.len()).unwrap_or(0);
        let result = search();
        if is_settled(&result) {
            self.with_log(|log| log.until_settled.truncate(before));
        }
        result
    }

    /// What the answers so far depend on.
    pub fn questions(&mut self) -> FxHashSet<Question<'_>> {
        let Some(Ok(log)) = self.log.as_mut().map(Mutex::get_mut) else {
            return FxHashSet::default();
        };
        let entries = log.always.iter().chain(&log.until_settled);
        entries.map(|entry| entry.question(&self.tree)).collect()
    }

    pub fn all_nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.record(Need::Always, || Entry::Everything);
        self.tree.ids().map(|id| self.node(id))
    }

    /// The nodes whose own token holds one of the sorted offsets. Partial parsing starts from
    /// those.
    pub fn nodes_at<'t>(&'t self, offsets: &[usize]) -> impl Iterator<Item = Node<'t>> {
        self.tree.ids().map(|id| self.node(id)).filter(|node| {
            let (Span { start, end }, length) = (node.span(), node.text().len() + 1);
            let token = match node.kind() {
                Kind::Name | Kind::Text | Kind::Module => node.span(),
                Kind::Member => Span::new(end.saturating_sub(length), end),
                Kind::Keyed if node.is_written() => Span::new(start, start + length),
                Kind::Assign if node.static_declared().is_some() => Span::new(start, start + 1),
                _ => return false,
            };
            let next = offsets.get(offsets.partition_point(|&offset| offset < token.start));
            next.is_some_and(|&offset| token.holds(offset))
        })
    }

    /// The same, for offsets whose statements may not be parsed yet.
    pub fn nodes_kept_at<'t>(
        &'t self,
        offsets: &[usize],
    ) -> impl Iterator<Item = Node<'t>> + use<'t> {
        offsets.iter().for_each(|&at| self.record(Need::Always, || Entry::At(at)));
        Vec::from_iter(self.nodes_at(offsets).take(if offsets.is_empty() { 0 } else { usize::MAX }))
            .into_iter()
    }

    pub fn text(&self) -> &str {
        &self.keywords.text
    }

    /// Whether this is among the names of APIs that create.
    pub fn names_creator(&self, name: &str) -> bool {
        self.keywords
            .creators
            .iter()
            .any(|&at| self.text().as_bytes()[at..].starts_with(name.as_bytes()))
    }

    /// The innermost function around an offset in a statement that is parsed.
    pub fn function_at(&self, offset: usize) -> Option<Function<'_>> {
        self.tree
            .ids()
            .filter_map(|id| self.node(id).as_function())
            .find(|it| it.span().holds(offset))
    }

    /// The strings that hold this text.
    pub fn strings_with<'t>(&'t self, text: &str) -> impl Iterator<Item = Node<'t>> {
        self.record(Need::Always, || Entry::Mentions(text.into(), Span::EVERYTHING));
        self.tree
            .ids()
            .map(|id| self.node(id))
            .filter(move |node| node.string().is_some_and(|it| it.contains(text)))
    }

    fn with_text<'t>(&'t self, text: &'t str) -> impl Iterator<Item = Node<'t>> {
        let index = self.by_text.get_or_init(|| {
            let named = self.tree.ids().filter(|&id| !self.tree[id].text.is_empty());
            let mut index: Vec<_> =
                named.map(|id| (FxBuildHasher.hash_one(&*self.tree[id].text), id)).collect();
            index.sort_unstable();
            index
        });
        let wanted = FxBuildHasher.hash_one(text);
        let from = index[index.partition_point(|&(hash, _)| hash < wanted)..].iter();
        let alike = from.take_while(move |&&(hash, _)| hash == wanted);
        alike.map(|&(_, id)| self.node(id)).filter(move |node| node.text() == text)
    }

    /// Every node whose text is exactly this.
    pub fn spelled<'t>(&'t self, text: &'t str) -> impl Iterator<Item = Node<'t>> {
        self.record(Need::Always, || Entry::Mentions(text.into(), Span::EVERYTHING));
        self.with_text(text)
    }

    /// Every member of this name, and every string that may name it.
    pub fn members<'t>(&'t self, name: &'t str, need: Need) -> impl Iterator<Item = Node<'t>> {
        self.record(need, || Entry::Members(name.into()));
        self.with_text(name).filter(|node| matches!(node.kind(), Kind::Member | Kind::Text))
    }

    fn exported<'t>(&'t self, export: &'t Export) -> Exported<'t> {
        match export {
            &Export::Variable(id) => Exported::Variable(Variable { file: self, id }),
            &Export::Value(id) => Exported::Value(self.node(id)),
            Export::Import { specifier, name } => {
                Exported::Import { specifier, name: name.as_deref() }
            }
        }
    }

    /// What these members of the module may be, each with how many of them it accounts for.
    pub fn export<'t>(
        &'t self,
        members: &[&str],
    ) -> impl Iterator<Item = (Exported<'t>, usize)> + use<'t> {
        for &name in if members.is_empty() { &[DEFAULT] } else { members } {
            self.record(Need::Always, || Entry::Export(name.into()));
        }
        self.tree.export(members).map(|(export, used)| (self.exported(export), used))
    }

    /// The exports in the statements that are parsed, which hold all that name a needle or a node
    /// at hand.
    pub fn exports(&self) -> impl Iterator<Item = (&str, Exported<'_>)> {
        self.tree.exports().map(|(name, export)| (name, self.exported(export)))
    }

    /// The exports that are this value, or this variable.
    pub fn exports_of<'t>(
        &'t self,
        value: Node<'t>,
        variable: Option<Variable<'t>>,
    ) -> impl Iterator<Item = (&'t str, Exported<'t>)> {
        if let Some(variable) =
            variable.filter(|it| it.scope() == Span::EVERYTHING && !it.is_field())
        {
            self.record(Need::UntilSettled, || Entry::Export(variable.data().name.clone()));
        }
        self.exports().filter(move |&(_, export)| match export {
            Exported::Variable(exported) => Some(exported) == variable,
            Exported::Value(node) => {
                node == value || variable.is_some_and(|it| node.data().binding == Some(it.id))
            }
            Exported::Import { .. } => false,
        })
    }

    fn exits(&self) -> &FxHashMap<(NodeId, Jump), Vec<NodeId>> {
        self.exits.get_or_init(|| {
            let mut exits: FxHashMap<_, Vec<_>> = FxHashMap::default();
            let mut seen = FxHashSet::default();
            for node in self.tree.ids().map(|id| self.node(id)) {
                // A `continue` counts only right in an arm: deeper down it may be an inner loop's.
                let (jump, reach) = match node.kind() {
                    Kind::Return => (Jump::Return, usize::MAX),
                    Kind::Continue => (Jump::Continue, 3),
                    _ => continue,
                };
                for (branch, block) in node.climb_in_function().take(reach) {
                    if branch.is(Kind::If) && seen.insert((branch.id, jump)) {
                        exits.entry((block.id, jump)).or_default().push(branch.id);
                    }
                }
            }
            exits.values_mut().for_each(|ids| ids.sort_by_key(|&id| self.tree[id].span.start));
            exits
        })
    }
}

impl Entry {
    fn question<'t>(&'t self, tree: &'t Tree) -> Question<'t> {
        let writes = |binding: &'t Binding| Question::Writes(&binding.name, binding.scope);
        match *self {
            Self::Name(name) => match (&tree[name], tree[name].binding.map(|id| &tree[id])) {
                (_, Some(binding)) if binding.mutable => writes(binding),
                (name, Some(_)) => Question::Declarations(&name.text, name.span.start),
                (name, None) if *name.text == *ELIDED => Question::Elided(name.span.end - 1),
                (name, None) => Question::Undeclared(&name.text, name.span.start),
            },
            // A tuple struct is built without naming its fields.
            Self::Writes(id) if tree[id].name.starts_with(|c: char| c.is_ascii_digit()) => {
                Question::Everything
            }
            Self::Writes(id) => writes(&tree[id]),
            Self::Reads(id) if tree[id].is_field => Question::Members(&tree[id].name),
            Self::Reads(id) => Question::Mentions(&tree[id].name, tree[id].scope),
            Self::Mentions(ref word, span) => Question::Mentions(word, span),
            Self::Members(ref name) => Question::Members(name),
            Self::At(offset) => Question::Elided(offset),
            Self::Export(ref name) => Question::Export(name),
            Self::Everything => Question::Everything,
        }
    }
}
