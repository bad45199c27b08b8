//! What the analysis may ask about the project's other files. `modules` has the answers.

use crate::ir::File;
use std::sync::Arc;

/// What another file is opened for. One whose text names no such API is not parsed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sought {
    Anything,
    /// Whatever a callee does with a path.
    Use,
    Creation,
    Removal,
}

/// How other files come to use a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Visibility {
    Public,
    /// Not meant for other files, though one that names its module can reach it.
    Private,
    /// The test runner hands it to functions with a parameter of its name.
    Fixture,
}

/// A file that may use a name, and the word to look for in it.
pub struct User {
    pub path: Arc<str>,
    pub word: String,
    pub size: usize,
}

/// It is given a file, and the offsets of the word that was looked for.
pub type Visitor<'v> = dyn FnMut(&dyn Project, &File, &[usize]) + 'v;

pub trait Project {
    /// Whether partial parsing of the file at hand is done. Before that, other files look empty.
    fn is_last_round(&self) -> bool;

    /// The file that an import leads to, and how many of the members name modules on the way.
    fn import(
        &self,
        from: &str,
        specifier: &str,
        members: &[&str],
        sought: Sought,
    ) -> Option<(&File, usize)>;

    /// The files that may give a file this fixture, nearest first.
    fn fixture_files(&self, from: &str, name: &str) -> Vec<&File>;

    /// The test runners that the manifests around a file set up.
    fn runners(&self, path: &str) -> Vec<&'static str>;

    /// Whether some file exports a temp API under this name of its own.
    fn is_alias(&self, name: &str) -> bool;

    /// The other files whose text says that they may use this export. Without a name, it is the
    /// module itself.
    fn users(&self, path: &str, name: Option<&str>, visibility: Visibility) -> Vec<User>;

    /// Parses as much of the file as `analyse` needs. It may be called several times, and the last
    /// one counts. Returns false if the file cannot be parsed.
    fn visit(&self, user: &User, analyse: &mut Visitor) -> bool;
}
