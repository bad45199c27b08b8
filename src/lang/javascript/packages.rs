//! The project as it would be once installed and built, though neither has to be done:
//! `node_modules` holds just the workspace's own packages, and a built file stands for its source.

use crate::lang::layout::{Layout, Memo, folders_around, join};
use oxc_resolver::{FileMetadata, FileSystem, ResolveError};
use rustc_hash::FxHashMap;
use serde_json::Value;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// TypeScript's come first, since a `.js` beside a `.ts` was built from it.
pub const EXTENSIONS: [&str; 8] = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
/// Where builds go, and the folders for each module format in there.
const OUTPUTS: [&str; 7] = ["dist", "build", "out", "lib", "esm", "cjs", "es"];
pub const DEPENDENCIES: [&str; 2] = ["dependencies", "devDependencies"];

pub struct Packages {
    pub layout: Arc<Layout>,
    manifests: Memo<Value>,
    /// For a folder, the packages that an install would link into its `node_modules`.
    links: Memo<FxHashMap<String, String>>,
}

enum Entry {
    File(String),
    Folder,
    /// A dependency's JSON. It reads as empty, so that a tsconfig which extends it keeps its
    /// `paths`.
    Foreign,
}

impl Packages {
    pub fn new(layout: Arc<Layout>) -> Self {
        Self { layout, manifests: Memo::default(), links: Memo::default() }
    }

    /// A folder's package.json. Null if it is missing or broken.
    pub fn manifest(&self, folder: &str) -> Arc<Value> {
        let parse = || serde_json::from_str(&self.layout.text(folder, "package.json"));
        self.manifests.get(folder, || parse().unwrap_or_default())
    }

    fn links(&self, folder: &str) -> Arc<FxHashMap<String, String>> {
        self.links.get(folder, || {
            let manifest = self.manifest(folder);
            let listed = manifest["workspaces"].get("packages").unwrap_or(&manifest["workspaces"]);
            let pnpm = self.layout.text(folder, "pnpm-workspace.yaml");
            let patterns = listed.as_array().into_iter().flatten().filter_map(Value::as_str);
            let patterns: Vec<_> = patterns.chain(pnpm_patterns(&pnpm)).collect();
            let matching = |pattern: &str| self.layout.folders_matching(folder, pattern);
            let excluded = patterns.iter().filter_map(|pattern| pattern.strip_prefix('!'));
            let excluded: rustc_hash::FxHashSet<_> = excluded.flat_map(matching).collect();
            let members = patterns.iter().copied().flat_map(matching);
            let members =
                members.filter(|member| !excluded.contains(member)).filter_map(|member| {
                    Some((self.manifest(&member)["name"].as_str()?.to_owned(), member))
                });
            let dependencies = DEPENDENCIES.iter().filter_map(|key| manifest[key].as_object());
            let by_path = dependencies.flatten().filter_map(|(name, version)| {
                let (scheme, path) = version.as_str()?.split_once(':')?;
                let is_local = matches!(scheme, "file" | "link" | "portal");
                Some((name.clone(), join(folder, path).filter(|_| is_local)?))
            });
            members.chain(by_path).collect()
        })
    }

    /// The source that a built file comes from: `src/a.ts` for `dist/esm/a.js`.
    fn source_of(&self, path: &str) -> Option<String> {
        let stem = [".js", ".mjs", ".cjs"].iter().find_map(|end| path.strip_suffix(end))?;
        let package = folders_around(path)
            .find(|folder| self.layout.file(folder, "package.json").is_some())?;
        let parts: Vec<_> = stem[package.len()..].trim_start_matches('/').split('/').collect();
        let outputs =
            parts[..parts.len() - 1].iter().take_while(|part| OUTPUTS.contains(part)).count();
        // `lib` often holds sources, so a file that is there gives way only to TypeScript.
        let extensions = if self.layout.is_file(path) { &EXTENSIONS[..4] } else { &EXTENSIONS };
        let stems = (1..=outputs).map(|skipped| parts[skipped..].join("/"));
        stems.flat_map(|rest| [format!("src/{rest}"), rest]).find_map(|stem| {
            extensions.iter().find_map(|end| self.layout.file(package, &format!("{stem}{end}")))
        })
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        let mut parts =
            path.strip_prefix(self.layout.root()).ok()?.iter().map(|part| part.to_str());
        let mut real = String::new();
        while let Some(part) = parts.next() {
            if part? != "node_modules" {
                real = join(&real, part?)?;
                continue;
            }
            let mut name = parts.next().flatten().map(str::to_owned);
            if let Some(scope) = name.take_if(|name| name.starts_with('@')) {
                name = parts.next().flatten().map(|name| format!("{scope}/{name}"));
            }
            let Some(name) = name else { return Some(Entry::Folder) };
            match self.links(&real).get(&name) {
                Some(package) => real.clone_from(package),
                // Only at the root, where no workspace further up can have the package.
                None if !real.is_empty() || path.ends_with("package.json") => return None,
                None if path.extension().is_some_and(|end| end == "json") => {
                    return Some(Entry::Foreign);
                }
                None => return parts.next().is_none().then_some(Entry::Folder),
            }
        }
        match self.source_of(&real) {
            Some(source) => Some(Entry::File(source)),
            None if self.layout.is_file(&real) => Some(Entry::File(real)),
            None => self.layout.is_folder(&real).then_some(Entry::Folder),
        }
    }

    /// The project's file that a resolved path stands for.
    pub fn file_at(&self, path: &Path) -> Option<String> {
        if let Entry::File(file) = self.entry(path)? { Some(file) } else { None }
    }
}

/// The list under `packages:`, in either of YAML's styles.
fn pnpm_patterns(yaml: &str) -> impl Iterator<Item = &str> {
    let mut lines = yaml.lines().skip_while(|line| !line.starts_with("packages:"));
    let inline = lines.next().into_iter().flat_map(|line| line.split(['[', ',', ']']).skip(1));
    let listed = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
    let listed = listed.filter_map(|line| line.trim().strip_prefix('-')?.split(" #").next());
    inline
        .chain(listed)
        .map(|item| item.trim().trim_matches(['"', '\'']))
        .filter(|item| !item.is_empty())
}

/// `Packages`, as the resolver's file system.
pub struct Installed(pub Option<Arc<Packages>>);

impl FileSystem for Installed {
    fn new() -> Self {
        Self(None)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    /// What a tsconfig extends may be generated, or lie outside the project. It then reads as
    /// empty.
    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let packages = self.0.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let text = packages.file_at(path).map(|file| packages.layout.text("", &file));
        let is_broken = |text: &str| {
            path.ends_with("package.json") && serde_json::from_str::<Value>(text).is_err()
        };
        Ok(text.filter(|text| !is_broken(text)).unwrap_or_else(|| "{}".to_owned()))
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let entry = self.0.as_ref().and_then(|packages| packages.entry(path));
        let is_folder = matches!(entry.ok_or(io::ErrorKind::NotFound)?, Entry::Folder);
        Ok(FileMetadata::new(!is_folder, is_folder, false))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, _: &Path) -> Result<PathBuf, ResolveError> {
        Err(io::Error::from(io::ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }
}
