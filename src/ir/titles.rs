//! The named functions and tests of a file: the *scopes* of findings' identities.

use super::Tree;
use crate::source::Span;

/// How the code under a title comes to run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum TitleKind {
    /// Other code calls it by name.
    #[default]
    Function,
    Test,
    /// A group of tests, such as a `describe`. Its hooks have its title.
    Suite,
    /// The runner calls it before tests that do not name it: `setUp`, or an `autouse` fixture.
    Setup,
}

#[derive(Debug)]
pub(super) struct Title {
    pub name: String,
    pub kind: TitleKind,
    /// One more than the index of the title around it; 0 at the top level.
    pub parent: u32,
}

/// A title, and the code that it covers.
#[derive(Debug, Clone)]
pub struct Titled {
    pub name: String,
    pub kind: TitleKind,
    pub span: Span,
    /// The index of the title around it.
    pub parent: Option<usize>,
}

impl Tree {
    /// Outer titles come before inner ones.
    pub fn titles(&self) -> Vec<Titled> {
        let index = |title: u32| Some(title.checked_sub(1)? as usize);
        let mut spans: Vec<Option<Span>> = vec![None; self.titles.len()];
        for node in self.nodes.iter().filter(|node| node.span != Span::EVERYTHING) {
            if let Some(title) = index(node.title) {
                let Span { start, end } = spans[title].unwrap_or(node.span);
                spans[title] = Some(Span::new(start.min(node.span.start), end.max(node.span.end)));
            }
        }
        let titled = |(title, span): (&Title, Option<Span>)| Titled {
            name: title.name.clone(),
            kind: title.kind,
            span: span.unwrap_or(Span::new(0, 0)),
            parent: index(title.parent),
        };
        self.titles.iter().zip(spans).map(titled).collect()
    }
}
