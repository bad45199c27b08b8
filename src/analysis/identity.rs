//! The *what* of a finding: the constant text written in its own path expression.
//!
//! Baselines store this, so it must never change. It reads syntax alone: no variable is followed, and the calls that
//! build a path are a fixed list, not the catalogue's.

use super::Analysis;
use super::mints::MintCall;
use crate::catalog::TEMP_VARIABLES;
use crate::ir::{Kind, NodeId};
use crate::roots::HOLE;
use crate::source::Span;

const JOINING_CALLS: [&str; 9] = [
    "join",
    "joinpath",
    "resolve",
    "Path",
    "PurePath",
    "PosixPath",
    "PurePosixPath",
    "WindowsPath",
    "PureWindowsPath",
];
const TRANSPARENT_CALLS: [&str; 21] = [
    "new",
    "from",
    "str",
    "String",
    "fspath",
    "normalize",
    "normpath",
    "abspath",
    "realpath",
    "realpathSync",
    "canonicalize",
    "to_string",
    "to_owned",
    "to_path_buf",
    "into",
    "display",
    "to_str",
    "to_string_lossy",
    "as_str",
    "unwrap",
    "toString",
];
const LONGEST: usize = 120;

impl<'t> Analysis<'t> {
    /// The parts that a node joins with slashes.
    fn written_parts(&self, node: NodeId) -> Option<Vec<NodeId>> {
        let tree = self.tree;
        let name = self.callee_name(node);
        match tree[node].kind {
            Kind::PathJoin => Some(tree[node].children.clone()),
            Kind::Call if JOINING_CALLS.contains(&name) || TRANSPARENT_CALLS.contains(&name) => {
                // A receiver without text of its own may be a module, as in `path.join`.
                let receiver = tree
                    .receiver(node)
                    .filter(|&receiver| !matches!(tree[receiver].kind, Kind::Name | Kind::This));
                Some(receiver.into_iter().chain(tree.rest(node).iter().copied()).collect())
            }
            _ => None,
        }
    }

    /// An expression's text, with a hole for all that is not written in it.
    pub(super) fn written(&self, id: NodeId) -> String {
        let node = &self.tree[id];
        let has_text = |text: &String| text.chars().any(|c| c != HOLE && c != '/');
        match node.kind {
            Kind::Text if !TEMP_VARIABLES.contains(&&*node.text) => node.text.to_string(),
            Kind::Concat => node.children.iter().map(|&part| self.written(part)).collect(),
            Kind::Await | Kind::Sequence | Kind::Keyed => {
                node.children.last().map_or(HOLE.into(), |&last| self.written(last))
            }
            _ => match self.written_parts(id) {
                Some(parts) if !parts.is_empty() => {
                    let mut texts = parts.into_iter().map(|part| self.written(part)).peekable();
                    while texts.next_if(|text| !has_text(text) && text != "/").is_some() {}
                    let joined = texts.reduce(|path, part| super::value::join(&path, &part, false));
                    joined.unwrap_or_else(|| HOLE.into())
                }
                _ => HOLE.into(),
            },
        }
    }

    /// The whole path expression that `start` is written in.
    pub(super) fn path_expression(&self, start: NodeId) -> NodeId {
        let tree = self.tree;
        let mut top = start;
        loop {
            let method = tree.method_call_on(top);
            match method.or(tree[top].parent) {
                Some(up) if tree[up].kind == Kind::Concat => top = up,
                Some(up)
                    if self
                        .written_parts(up)
                        .is_some_and(|parts| parts.contains(&top) || method.is_some()) =>
                {
                    top = up
                }
                _ => return top,
            }
        }
    }

    pub(super) fn mint_what(&self, mint: &MintCall<'t>, site: Span) -> String {
        // An option that comes through a variable, or a guard made in an earlier statement, is not the site's own text.
        let call = self.tree[mint.call].span;
        let is_own = |&part: &NodeId| {
            (site.covers(call) || call.covers(site)) && call.covers(self.tree[part].span)
        };
        let parts =
            self.parent_of(mint).node().into_iter().chain(self.prefix_of(mint)).filter(is_own);
        let path = parts
            .map(|part| self.written(part))
            .reduce(|path, part| super::value::join(&path, &part, false));
        let suffix = self
            .suffix_of(mint)
            .filter(is_own)
            .map(|suffix| self.written(suffix))
            .unwrap_or_default();
        let label = &mint.label;
        format!(
            "{label} {}",
            tidy(&format!("{}{HOLE}{suffix}", without_unknown_start(&path.unwrap_or_default())))
        )
    }

    pub(super) fn root_what(&self, label: &str, site: NodeId) -> String {
        let top = self.path_expression(site);
        let text = self.written(top);
        // In a longer string, the path is the word that goes on from a hole.
        let word = match text.split_whitespace().nth(1) {
            Some(_) => text
                .split_whitespace()
                .find_map(|word| Some(&word[word.find(&format!("{HOLE}/"))?..]))
                .unwrap_or(""),
            None => &text,
        };
        format!("{label} {}", tidy(without_unknown_start(word))).trim_end().to_owned()
    }

    pub(super) fn literal_what(&self, site: NodeId) -> String {
        let first_path =
            |text: String| Some(self.settings.roots.first_path(&text)?.path.of(&text).to_owned());
        let top = self.path_expression(site);
        let path = first_path(self.written(top)).or_else(|| first_path(self.written(site)));
        tidy(&path.unwrap_or_else(|| self.written(site)))
    }
}

fn without_unknown_start(path: &str) -> &str {
    if path.starts_with(HOLE) { path.trim_start_matches([HOLE, '/']) } else { path }
}

fn tidy(text: &str) -> String {
    let mut tidied = String::new();
    for c in text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(LONGEST) {
        if c != HOLE || !tidied.ends_with('*') {
            tidied.push(if c == HOLE { '*' } else { c });
        }
    }
    tidied
}
