//! The open documents, and the projects that they lie in.

use super::buffer::Buffer;
use crate::error::Result;
use crate::scan::{self, Memory, Scanner};
use crate::workspace::files::Files;
use crate::workspace::git::slashed;
use crate::workspace::project::{self, Project};
use crate::workspace::walk::Selection;
use ls_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone)]
pub struct Document {
    /// Absolute, with the links in its folders resolved.
    pub path: PathBuf,
    pub version: i32,
    pub text: Arc<str>,
}

#[derive(Clone, Default)]
pub struct Documents {
    pub open: BTreeMap<Uri, Document>,
    /// The editor's workspace folders.
    pub folders: Vec<PathBuf>,
    /// By project root.
    pub memories: RefCell<BTreeMap<PathBuf, Arc<Memory>>>,
}

/// The later covers the earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// Of a source file that is open.
    Text,
    /// Of any files, or of which files count.
    Files,
}

/// `None` for what is no file, such as a buffer without a name.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    let path =
        uri.to_file_path().filter(|it| uri.scheme().as_str() == "file" && it.is_absolute())?;
    Some(project::canonical(&path))
}

impl Document {
    pub fn change(&mut self, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        self.version = version;
        for TextDocumentContentChangeEvent { range, text, .. } in changes {
            let span = range.map(|range| {
                let buffer = Buffer::new(&self.text);
                [range.start.min(range.end), range.end].map(|it| buffer.offset(it))
            });
            let [start, end] = span.unwrap_or([0, self.text.len()]);
            self.text = [&self.text[..start], &text, &self.text[end..]].concat().into();
        }
    }
}

impl Documents {
    pub fn add(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        self.open
            .extend(path_of(&uri).map(|path| (uri, Document { path, version, text: text.into() })));
    }

    /// The editor's own name for a file, if it has it open.
    pub fn uri_of(&self, path: &Path) -> Option<Uri> {
        let open = self.open.iter().find(|(_, document)| document.path == path);
        open.map(|(uri, _)| uri.clone()).or_else(|| Uri::from_file_path(path))
    }

    /// The disk with all unsaved text over it, from the root that `check` would find for a
    /// document. Outside git and without a configuration, that is its workspace folder.
    pub fn files_around(&self, Document { path, .. }: &Document) -> Files {
        let files = self.open.values().fold(Files::disk(Path::new("")), |files, open| {
            files.with_overlay(&open.path, Arc::clone(&open.text))
        });
        let folder = self.folders.iter().filter(|folder| path.starts_with(folder)).max();
        let start = path.parent().unwrap_or(path);
        let root = project::root_of(&files, &Vec::from_iter(folder.cloned()), start);
        let memory = Arc::clone(self.memories.borrow_mut().entry(root.clone()).or_default());
        files.rooted_at(&root).with_memory(memory)
    }

    /// Forgets what a change may have made untrue, and learns it again. That can take as long as a
    /// `check`.
    pub fn refresh(&mut self, change: Change) {
        let memories = self.memories.get_mut();
        match change {
            Change::Text => memories.values_mut().for_each(|it| *it = it.after_edits().into()),
            Change::Files => memories.clear(),
        }
        // One scan teaches all that there is to know of a project's files in one language.
        let mut learned = BTreeSet::new();
        for (project, path) in self.open.values().flat_map(|it| self.project_of(it)) {
            let Some(dialect) = project.files.dialect(&path) else { continue };
            let key = (project.root.clone(), dialect.family() as usize);
            let selection = Selection { paths: vec![path], ..Selection::default() };
            let scan = || scan::scan_project(&Scanner::new(&project)?, &project, &selection);
            if !learned.contains(&key) && scan().is_ok_and(|scan| !scan.files.is_empty()) {
                learned.insert(key);
            }
        }
    }

    /// A document's project, and its path there.
    pub fn project_of(&self, document: &Document) -> Result<(Project, String)> {
        let files = self.files_around(document);
        let root = files.root().to_owned();
        let path = slashed(document.path.strip_prefix(&root).unwrap_or(&document.path));
        Ok((Project::open(files, &root)?, path))
    }
}
