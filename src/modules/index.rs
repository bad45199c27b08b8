//! The project's source files, and what one pass over their text has shown.

use super::headings;
use super::rounds::whole_file;
use super::word_filter::{Probe, WordFilter};
use crate::catalog::Catalog;
use crate::ir::File;
use crate::lang::Resolver;
use crate::limits;
use crate::semantic::Sought;
use crate::source::find_word;
use crate::workspace::files::Files;
use crate::workspace::walk::SourceFile;
use rustc_hash::FxHashSet;
use std::sync::{Arc, OnceLock};

pub struct Module {
    pub source: SourceFile,
    pub size: usize,
    pub(super) path: Arc<str>,
    pub(super) words: WordFilter,
    /// It may export another file's names without spelling them.
    pub(super) has_wildcard: bool,
    parsed: OnceLock<Option<File>>,
    /// The names that may remove, and those that may create.
    effects: [OnceLock<FxHashSet<Box<str>>>; 2],
}

impl Module {
    pub fn new(source: SourceFile, text: &str) -> Self {
        let mut wildcards = Catalog::of(source.dialect.family()).data.wildcards.iter();
        Self {
            size: text.len(),
            path: source.path.as_str().into(),
            words: WordFilter::new(text.as_bytes()),
            has_wildcard: wildcards
                .any(|mark| memchr::memmem::find(text.as_bytes(), mark.as_bytes()).is_some()),
            parsed: OnceLock::new(),
            effects: Default::default(),
            source,
        }
    }

    pub(super) fn catalog(&self) -> &'static Catalog {
        Catalog::of(self.source.dialect.family())
    }

    pub fn may_mention(&self, name: &str) -> bool {
        self.words.may_hold(&Probe::all(name))
    }

    pub fn may_export(&self) -> bool {
        let mut words = self.catalog().data.export_words.iter().peekable();
        words.peek().is_none() || words.any(|word| self.may_mention(word))
    }

    /// Whether it stands for its folder, as `index.ts` does.
    pub(super) fn is_entry(&self) -> bool {
        self.catalog().data.entry_files.has(self.stem())
    }

    pub(super) fn stem(&self) -> &str {
        self.path
            .rsplit('/')
            .next()
            .and_then(|name| name.split('.').find(|part| !part.is_empty()))
            .unwrap_or("")
    }
}

pub struct Index {
    files: Files,
    /// Sorted by path.
    pub modules: Vec<Arc<Module>>,
    pub(super) resolver: Resolver,
}

impl Index {
    pub fn new(files: &Files, modules: Vec<Arc<Module>>) -> Self {
        Self { files: files.clone(), modules, resolver: Resolver::new(files.clone()) }
    }

    pub fn position(&self, path: &str) -> Option<usize> {
        self.modules.binary_search_by(|module| (*module.path).cmp(path)).ok()
    }

    pub(super) fn module(&self, path: &str) -> Option<&Module> {
        Some(&self.modules[self.position(path)?])
    }

    pub(super) fn text(&self, module: &Module) -> Option<String> {
        (module.size <= limits::FILE_BYTES).then(|| self.files.text(&module.source.on_disk).ok())?
    }

    /// A file that may define `name`, if its text does not rule that out, nor what is sought.
    pub(super) fn definer(
        &self,
        path: &str,
        name: Option<&str>,
        sought: Sought,
    ) -> Option<&Module> {
        let most =
            if sought == Sought::Anything { limits::IMPORTED_BYTES } else { limits::CALLEE_BYTES };
        let module = self.module(path).filter(|module| module.size <= most)?;
        let may_have_it = || {
            name.is_none_or(|name| module.may_mention(name))
                && match sought {
                    Sought::Creation | Sought::Removal if !module.is_entry() => {
                        self.may_have_effect(module, name, sought == Sought::Creation)
                    }
                    _ => true,
                }
        };
        (module.has_wildcard || may_have_it()).then_some(module)
    }

    pub(super) fn parse<'i>(&self, module: &'i Module) -> Option<&'i File> {
        // Two threads may both parse it. Waiting instead could block a thread on work that it has
        // to do itself.
        if module.parsed.get().is_none() {
            let parse =
                |text: String| whole_file(&module.path, module.source.dialect, &text, &[]).ok();
            _ = module.parsed.set(self.text(module).and_then(parse).map(|(file, ..)| file));
        }
        module.parsed.get()?.as_ref()
    }

    fn may_have_effect(&self, module: &Module, name: Option<&str>, creates: bool) -> bool {
        let names = module.effects[usize::from(creates)].get_or_init(|| {
            let apis = Vec::from_iter(
                module.catalog().effect_words(creates).filter(|api| module.may_mention(api)),
            );
            let text = (!apis.is_empty()).then(|| self.text(module)).flatten().unwrap_or_default();
            headings::names_with(&text, apis.into_iter())
        });
        name.map_or(!names.is_empty(), |name| names.contains(name))
    }

    pub(super) fn offsets(text: &str, word: &str) -> Vec<usize> {
        find_word(text.as_bytes(), word).collect()
    }
}
