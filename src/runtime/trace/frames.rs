//! Which files on a stack are the project's own.

use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

/// Installed packages, and Yarn's own code, which stands between a project and `fs`.
const INSTALLED: [&str; 5] =
    ["node_modules", "site-packages", "dist-packages", ".yarn", ".pnp.cjs"];
/// What shows a folder to be a Python installation, with its standard library and launchers.
const INSTALLATION_MARKS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "lib-dynload"];

pub struct ProjectFiles<'a> {
    root: &'a Path,
    /// It lies inside the project when the temp root does.
    run_folder: &'a Path,
    known: FxHashMap<PathBuf, Option<String>>,
}

impl<'a> ProjectFiles<'a> {
    pub fn new(root: &'a Path, run_folder: &'a Path) -> Self {
        Self { root, run_folder, known: FxHashMap::default() }
    }

    /// The path from the project's root. `None` for a dependency, the runtime, or a file that is
    /// gone, such as a script that a test wrote.
    pub fn path_of(&mut self, file: &Path) -> Option<String> {
        if !self.known.contains_key(file) {
            self.known.insert(file.to_owned(), self.resolve(file));
        }
        self.known[file].clone()
    }

    fn resolve(&self, file: &Path) -> Option<String> {
        // A workspace's own packages are reached through links in `node_modules`.
        let file = file.is_absolute().then(|| file.canonicalize().ok())??;
        let inside = file.strip_prefix(self.root).ok()?;
        let is_foreign = |path: &Path| {
            INSTALLED.iter().any(|name| path.ends_with(name))
                || INSTALLATION_MARKS.iter().any(|mark| self.root.join(path).join(mark).exists())
        };
        let mut paths = inside.ancestors().filter(|it| !it.as_os_str().is_empty());
        let is_own = !file.starts_with(self.run_folder) && !paths.any(is_foreign);
        is_own.then(|| inside.to_string_lossy().into_owned())
    }
}
