//! What a fixer knows of the file that it works on.

use super::leak::Uses;
use super::other_tests::{Neighbour, file_name, module_name};
use super::patches::Needed;
use super::{Fixer, Reason, style};
use crate::catalog::idioms::{Idioms, Runner};
use crate::catalog::{Role, WORDS, has};
use crate::diagnostic::Finding;
use crate::ir::{Call, File, Function, Kind, Node};
use crate::lang::edit::Editor;
use crate::lang::lexer::{self, Lexed};
use crate::scan::Whole;
use crate::semantic::{Model, Source, hooks};
use crate::source::{Dialect, Span, find_word};
use crate::workspace::files::Files;
use rustc_hash::FxHashMap;
use std::cell::{OnceCell, RefCell};

/// A finding, with its node in the tree of the whole file.
pub struct Site<'t> {
    pub finding: &'t Finding,
    pub node: Node<'t>,
}

pub struct Context<'t> {
    pub fixer: &'t Fixer<'t>,
    pub path: &'t str,
    pub dialect: Dialect,
    pub text: &'t str,
    pub lexed: &'t Lexed<'t>,
    pub file: &'t File,
    pub model: Model<'t>,
    pub files: &'t Files,
    pub idioms: &'static Idioms,
    /// `None` in a language without one.
    pub editor: Option<Editor<'t>>,
    /// One for each of the file's findings, whether or not it is to be cured.
    pub sites: Vec<Option<Site<'t>>>,
    /// Each name that an import declares, and what it stands for in the catalogue's spelling.
    pub imported: Vec<(Node<'t>, String)>,
    /// The variables that proposals have declared so far, and where.
    pub declared: RefCell<Vec<(Span, String)>>,
    /// What is asked for each site, and is the same for all.
    pub runner: OnceCell<Option<&'static Runner>>,
    pub calls: Vec<Call<'t>>,
    tests: OnceCell<Vec<Function<'t>>>,
    importers: OnceCell<Vec<&'t Neighbour>>,
    patched: RefCell<FxHashMap<String, bool>>,
}

impl<'t> Context<'t> {
    pub fn new(fixer: &'t Fixer<'t>, whole: &'t Whole<'t>, findings: &[&'t Finding]) -> Self {
        let &Whole { dialect, text, ref lexed, ref file, .. } = whole;
        let model = fixer.scanner.model(dialect);
        let (files, idioms) = (&fixer.project.files, Idioms::of(dialect.family()));
        let site = |&finding: &&'t Finding| {
            let around = file.all_nodes().filter(|node| node.span().covers(finding.span));
            let node =
                around.min_by_key(|it| (it.span().end - it.span().start, !it.is(Kind::Call)))?;
            Some(Site { finding, node })
        };
        // Rust's `use` starts at a crate's plain name, and is the only declaration without a `=`.
        let has_use = crate::lang::frontend(dialect).syntax().is_none();
        let is_use = |name: Node| has_use && !name.writer().span().of(text).contains('=');
        let import = |name: Node<'t>| match &*model.origins(name) {
            [only] if matches!(only.source, Source::Module(_)) || is_use(name) => {
                Some((name, model.name_of(only)?))
            }
            _ => None,
        };
        let declared = file.all_nodes().filter(|node| node.is(Kind::Name) && node.is_written());
        Self {
            editor: Editor::new(
                &file.path,
                dialect,
                text,
                lexed,
                style::configured(files, idioms, &file.path),
            ),
            sites: findings.iter().map(site).collect(),
            imported: declared.filter_map(import).collect(),
            path: &file.path,
            declared: RefCell::default(),
            runner: OnceCell::new(),
            calls: file.all_nodes().filter_map(Node::as_call).collect(),
            tests: OnceCell::new(),
            importers: OnceCell::new(),
            patched: RefCell::default(),
            fixer,
            dialect,
            text,
            lexed,
            file,
            model,
            files,
            idioms,
        }
    }

    pub fn source(&self, node: impl Into<Node<'t>>) -> &'t str {
        node.into().span().of(self.text)
    }

    pub fn is_imported(&self, name: Node<'t>) -> bool {
        self.imported.iter().any(|(declared, _)| declared.is_same_variable(name))
    }

    /// Whether the code in a span has this name, other than as a member.
    pub fn mentions(&self, name: &str, within: Span) -> bool {
        let mut tokens = find_word(self.text.as_bytes(), name)
            .filter(|&at| within.holds(at))
            .filter_map(|at| self.lexed.token_at(at));
        tokens.any(|index| {
            !self.lexed.tokens[index].is_text() && !self.lexed.is(index.wrapping_sub(1), b'.')
        }) || self.file.spelled(name).any(|it| it.is(Kind::Name) && within.covers(it.span()))
    }

    /// The first of the names, or else the first with a number, that is free in a span.
    pub fn free_name(&self, names: &[String], within: Span) -> String {
        let numbered = names
            .first()
            .into_iter()
            .flat_map(|name| (2..).map(move |number| format!("{name}{number}")));
        let is_declared = |name: &String| {
            self.declared
                .borrow()
                .iter()
                .any(|(at, own)| own == name && (at.covers(within) || within.covers(*at)))
        };
        names
            .iter()
            .cloned()
            .chain(numbered)
            .find(|it| !self.mentions(it, within) && !is_declared(it))
            .unwrap_or_default()
    }

    pub fn tests(&self) -> &[Function<'t>] {
        let functions = self.file.all_nodes().filter_map(Node::as_function);
        self.tests.get_or_init(|| functions.filter(|&it| hooks::is_test(&self.model, it)).collect())
    }

    pub fn has_tests(&self) -> bool {
        !self.tests().is_empty()
    }

    /// The findings in a function that are likely leaks.
    pub fn leaks_in(&self, function: Function<'t>) -> usize {
        let sites = self.sites.iter().flatten();
        sites.filter(|it| function.covers(it.node) && it.finding.verdict.is_likely_leak()).count()
    }

    /// The other test files that may import this one.
    pub fn importers(&self) -> &[&'t Neighbour] {
        self.importers.get_or_init(|| {
            let all = self.fixer.neighbours.of(self.path, self.dialect);
            all.filter(|it| it.names_module(module_name(self.path))).collect()
        })
    }

    /// Whether another file may reach one of this file's imports through it.
    pub fn may_be_imported_from_here(&self, name: &str) -> bool {
        let is_package =
            module_name(self.path) != file_name(self.path).split('.').next().unwrap_or_default();
        let own = module_name(self.path);
        let through =
            [format!("{own}.{name}"), format!("{own}, \"{name}"), format!("{own}, '{name}")];
        let takes = |it: &Neighbour| {
            let mut lists =
                it.text.split(&format!("{own} import ")).skip(1).collect::<Vec<_>>().into_iter();
            let end = |list: &str| {
                list.find(if list.starts_with('(') { ')' } else { '\n' }).unwrap_or(list.len())
            };
            lists.any(|list| {
                list.starts_with('*')
                    || find_word(&list.as_bytes()[..end(list)], name).next().is_some()
            })
        };
        let is_aliased = |it: &Neighbour| {
            it.text.contains(&format!("{own} as ")) && it.text.contains(&format!(".{name}"))
        };
        (is_package && !self.has_tests())
            || self.importers().iter().any(|it| {
                takes(it) || is_aliased(it) || through.iter().any(|text| it.text.contains(text))
            })
    }

    /// Whether a patch can be in force here: one in this file, in a file that it imports or that
    /// imports it, or in one that the runner loads first.
    pub fn is_patched(&self, needed: &Needed) -> bool {
        let key = format!("{needed:?}");
        *self.patched.borrow_mut().entry(key).or_insert_with(|| self.find_patch(needed))
    }

    fn find_patch(&self, needed: &Needed) -> bool {
        let Fixer { resolver, neighbours, .. } = self.fixer;
        let modules = self.file.all_nodes().filter(|node| node.is(Kind::Module));
        let locate = |module: Node| {
            let member = Vec::from_iter(module.member_taken().map(|it| it.text()));
            Some(resolver.locate(self.path, module.text(), &member)?.0)
        };
        let loaded: Vec<_> =
            modules.filter_map(locate).chain(resolver.implicit(self.path)).collect();
        let is_loaded =
            |it: &&Neighbour| it.sets_up(self.path) || loaded.iter().any(|path| **path == it.path);
        let mut others = neighbours
            .of(self.path, self.dialect)
            .filter(is_loaded)
            .chain(self.importers().iter().copied());
        let patches = |text: &str, lexed: &Lexed| {
            needed.is_patched(self.model.catalog, text, lexed, Span::EVERYTHING)
        };
        patches(self.text, self.lexed)
            || others.any(|it| {
                needed.may_be_patched_in(&it.text)
                    && patches(&it.text, &lexer::lex(it.dialect, &it.text))
            })
    }

    /// Fails where code does not run as part of this module, with its imports and in its process.
    pub fn require_own_process(&self, site: Node<'t>) -> Result<(), Reason> {
        let model = &self.model;
        if site
            .ancestors()
            .any(|it| model.callee_name(it) == "hoisted" || has!(model.roles(it), Role::Mock))
        {
            return Err("the test runner hoists it above the imports");
        }
        let is_serialized = |used: Node<'t>| {
            let call = used.method_call().or(used.passed_to());
            used.parent().is_some_and(|it| it.is(Kind::Concat))
                || call.is_some_and(|call| WORDS.serializers.has(model.callee_name(call)))
        };
        let uses = |function: Node<'t>| {
            let names =
                function.assigned_by().into_iter().flat_map(|it| model.all_reads(it.target()));
            names.chain([function])
        };
        if site.ancestors().filter(|it| it.is(Kind::Function)).flat_map(uses).any(is_serialized) {
            return Err("its function is turned into source, and runs without this file's imports");
        }
        match !self.has_tests() && (self.is_started_by_name() || self.prints(site)) {
            true => Err(
                "the file seems to run as a process of its own, and its parent may need the path afterwards",
            ),
            false => Ok(()),
        }
    }

    /// Whether another file has this one's name in a string that is no import.
    fn is_started_by_name(&self) -> bool {
        let (name, module) = (file_name(self.path), module_name(self.path));
        let starts = |line: &str| {
            let is_import =
                ["import", "from", "require", "mock"].iter().any(|word| line.contains(word));
            let names_file = find_word(line.as_bytes(), name).any(|at| {
                line[at + name.len()..].starts_with(['"', '\'', '`', ' '])
                    && !is_in_other_folder(&line[..at], self.path)
            });
            let names_module = (line.contains("-m") || line.contains("fork("))
                && find_word(line.as_bytes(), module).next().is_some();
            !is_import && line.contains(['"', '\'', '`']) && (names_file || names_module)
        };
        !WORDS.never_started.has(name)
            && self.importers().iter().any(|it| it.text.lines().any(starts))
    }

    fn prints(&self, site: Node<'t>) -> bool {
        let is_printed = |used: &Node<'t>| {
            let mut around = used.climb_in_function().filter_map(|(child, _)| child.passed_to());
            around.any(|call| {
                let to = call.receiver().map(|it| self.source(it));
                WORDS.printers.has(self.model.callee_name(call))
                    && to.is_none_or(|it| {
                        ["console", "process", "stdout", "parentPort"]
                            .iter()
                            .any(|word| it.contains(word))
                    })
            })
        };
        let uses = Uses::of(self, site).nodes;
        // Not what a call has merely computed from the path.
        let is_path = |origin: Node<'t>| {
            origin == site || !origin.is(Kind::Call) || self.model.joined(origin).is_some()
        };
        uses.iter().filter(|&&used| self.model.origin_nodes(used).any(is_path)).any(is_printed)
    }
}

/// Whether the text before a file's name ends in a plain folder that `path` is not in.
fn is_in_other_folder(before: &str, path: &str) -> bool {
    let Some(before) = before.strip_suffix('/') else { return false };
    let rest = before.trim_end_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '-'));
    let folder = &before[rest.len()..];
    !folder.is_empty()
        && rest.ends_with(['"', '\'', '`', '/', ' '])
        && path.rsplit('/').nth(1).is_some_and(|own| own != folder)
}
