//! Takes one file from text to sites.

use super::findings::{Examined, suppressed};
use super::read;
use super::shortcuts::Shortcuts;
use super::test_code::Contexts;
use crate::catalog::Catalog;
use crate::diagnostic::{NamePattern, Rule, Unchecked};
use crate::error::{Result, catch_panic};
use crate::ir::File;
use crate::lang::lexer::{self, Lexed};
use crate::lang::{self, Failure};
use crate::modules::{Index, Parsing, whole_file};
use crate::roots::Roots;
use crate::rules::{self, Effort, Found, Site, leaky_call};
use crate::scan::gate::Gate;
use crate::scan::suppressions::MARKER;
use crate::semantic::{Model, Settings};
use crate::source::{Dialect, Lines, Span, find_word};
use crate::workspace::config::{Config, last_word};
use crate::workspace::project::Project;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

pub struct Scanner<'c> {
    pub(super) config: &'c Config,
    pub(super) contexts: Contexts,
    pub(super) counts_callers: bool,
    roots: Roots,
    own_mints: Vec<String>,
    /// It looks for every name that is minted, not for findings.
    tracing: bool,
    gates: [OnceLock<Gate>; 3],
    pub shortcuts: Shortcuts,
}

#[derive(Default)]
pub(super) struct Analysed {
    /// Empty if there is nothing to show of it.
    pub text: String,
    /// In source order.
    pub sites: Vec<Site>,
    /// The comments that hold a needle.
    pub comments: Vec<Span>,
    pub aliases: Vec<String>,
    /// The leaky calls that its sites lead to, each with the file that it is in.
    pub leaky_calls: Vec<(Arc<str>, Site)>,
}

impl Analysed {
    /// A call is one finding, however many paths it receives, and none if it is a mint itself.
    pub fn add_calls(&mut self, calls: impl IntoIterator<Item = Site>) {
        let mints = BTreeSet::from_iter(
            self.sites.iter().filter(|it| it.rule == Rule::RawMint).map(|it| it.span),
        );
        self.sites.extend(calls.into_iter().filter(|call| !mints.contains(&call.span)));
        self.sites.sort_by_key(|site| (site.span, site.rule, site.verdict));
        self.sites
            .dedup_by(|a, b| a.rule == Rule::LeakyCall && (a.rule, a.span) == (b.rule, b.span));
    }
}

impl<'c> Scanner<'c> {
    pub fn new(project: &'c Project) -> Result<Self> {
        Ok(Self { contexts: Contexts::new(&project.files), ..Self::detached(&project.config)? })
    }

    /// A scanner for texts that belong to no project.
    pub fn detached(config: &'c Config) -> Result<Self> {
        let roots =
            Roots::new(&config.extra_roots.iter().map(|root| root.to_string()).collect::<Vec<_>>());
        let own_mints = config.mint.iter().map(|mint| mint.call.to_string()).collect();
        Ok(Self {
            config,
            contexts: Contexts::default(),
            roots,
            own_mints,
            tracing: false,
            counts_callers: false,
            gates: Default::default(),
            shortcuts: Shortcuts::from_environment()?,
        })
    }

    /// Makes `Finding::callers` complete, which takes longer.
    pub fn counting_callers(self) -> Self {
        Self { counts_callers: true, ..self }
    }

    /// A scanner for `minted_names`, to which the calls of `helpers` are mints too.
    pub(super) fn tracing(
        config: &'c Config,
        helpers: impl Iterator<Item = String>,
    ) -> Result<Self> {
        let mut scanner = Self { tracing: true, ..Self::detached(config)? };
        scanner.own_mints.extend(helpers);
        Ok(scanner)
    }

    pub fn needles(&self, dialect: Dialect, bytes: &[u8]) -> Vec<usize> {
        self.gate(dialect).needles(bytes)
    }

    pub(super) fn gate(&self, dialect: Dialect) -> &Gate {
        self.gates[dialect.family() as usize].get_or_init(|| {
            let own = self.own_mints.iter().map(|call| last_word(call));
            Gate::new(
                Catalog::of(dialect.family()),
                &self.roots,
                &own.chain([MARKER]).collect::<Vec<_>>(),
                self.tracing,
            )
        })
    }

    pub fn model(&self, dialect: Dialect) -> Model<'_> {
        Model::new(Settings {
            catalog: Catalog::of(dialect.family()),
            roots: &self.roots,
            own_mints: &self.own_mints,
            through_callers: self.tracing,
        })
    }

    /// The findings of a text by itself: under the configuration, or with `unfiltered` all of them.
    pub fn examine(
        &self,
        path: &str,
        dialect: Dialect,
        text: &str,
        unfiltered: bool,
    ) -> std::result::Result<Examined, Unchecked> {
        let mut analysed =
            self.analyse(path, dialect, text.to_owned(), None, Some(Effort::EVERY_LEAK))?;
        let calls = std::mem::take(&mut analysed.leaky_calls);
        analysed.add_calls(calls.into_iter().map(|(_, call)| call));
        guarded(path, || Ok(self.report(path, dialect, &analysed, None, unfiltered)))
    }

    /// `project` comes with the aliases of APIs that are known so far. Without an effort, only
    /// those are looked for.
    pub(super) fn analyse(
        &self,
        path: &str,
        dialect: Dialect,
        text: String,
        project: Option<(&Index, &BTreeSet<String>)>,
        effort: Option<Effort>,
    ) -> std::result::Result<Analysed, Unchecked> {
        let mut needles = self.needles(dialect, text.as_bytes());
        let aliases = project.into_iter().flat_map(|(_, aliases)| aliases);
        needles.extend(aliases.flat_map(|alias| find_word(text.as_bytes(), alias)));
        needles.sort_unstable();
        needles.dedup();
        if needles.is_empty() && self.shortcuts.gate {
            return Ok(Analysed::default());
        }
        let parsing =
            Parsing { project, partial: self.shortcuts.partial, reuse: self.shortcuts.reuse };
        let (Found { mut sites, aliases }, comments) = guarded(path, || {
            let analysed =
                parsing.analyse((path, dialect, &text), &needles, |project, file, needles| {
                    let model = self.model(dialect);
                    let model = project.map(|project| model.in_project(project)).unwrap_or(model);
                    rules::check(&model, file, self.shortcuts.gate.then_some(needles), effort)
                });
            match analysed {
                // With the gate off, a file that cannot hold a finding still need not parse.
                Err(_) | Ok((Some(None), _)) if needles.is_empty() => Ok(Default::default()),
                Err(failure) => Err(read::explain(path, &text, failure)),
                Ok((Some(None), _)) => Err(read::explain(path, &text, Failure::TooDeep)),
                Ok((found, comments)) => Ok((found.flatten().unwrap_or_default(), comments)),
            }
        })?;
        // A path that is meant to stay is no leak of those who receive it.
        let has_both = !comments.is_empty() && sites.iter().any(|site| !site.receipts.is_empty());
        let meant = if has_both {
            suppressed(dialect, &Lines::new(&text), &comments, &sites).1
        } else {
            Vec::new()
        };
        let unmeant = sites.iter().enumerate().filter(|&(at, _)| meant.get(at) != Some(&true));
        let leaky_calls = unmeant
            .flat_map(|(_, site)| leaky_call::check(path, site, self.is_approved(path, site)))
            .collect();
        for site in sites
            .iter_mut()
            .filter(|it| it.was_placed && self.config.may_report(path, Rule::PlacedMint))
        {
            site.rule = Rule::PlacedMint;
        }
        let text = if sites.is_empty() && comments.is_empty() { String::new() } else { text };
        Ok(Analysed { text, sites, comments, aliases, leaky_calls })
    }

    /// The lines that give a name to an entry in the temp root.
    pub fn minted_names(
        &self,
        path: &str,
        dialect: Dialect,
        text: &str,
    ) -> Vec<(usize, NamePattern)> {
        let trace = || {
            let (file, needles, comments) =
                whole_file(path, dialect, text, &self.needles(dialect, text.as_bytes()))
                    .map_err(|failure| read::explain(path, text, failure))?;
            let lines = Lines::new(text);
            let found = || {
                rules::check(&self.model(dialect), &file, Some(&needles), Some(Effort::EVERY_LEAK))
            };
            let sites = text.contains(MARKER).then(found).flatten().unwrap_or_default().sites;
            let meant = sites.iter().zip(suppressed(dialect, &lines, &comments, &sites).1);
            let meant = Vec::from_iter(meant.filter(|&(_, is)| is).map(|(site, _)| site.span));
            let placed = |(span, pattern): (Span, NamePattern)| {
                let is_suppressed = meant.iter().any(|it| it.covers(span) || span.covers(*it));
                (lines.line_of(span.start), NamePattern { is_suppressed, ..pattern })
            };
            Ok(rules::entry_names(&self.model(dialect), &file, &needles)
                .into_iter()
                .map(placed)
                .collect())
        };
        guarded(path, trace).unwrap_or_default()
    }
}

/// The tree of a whole file.
pub struct Whole<'t> {
    pub dialect: Dialect,
    pub text: &'t str,
    pub lexed: Lexed<'t>,
    pub file: File,
    /// The parser met nothing that it did not understand.
    pub is_flawless: bool,
}

impl<'t> Whole<'t> {
    pub fn parse(path: &str, dialect: Dialect, text: &'t str) -> Option<Self> {
        let lang::Parsed { tree, flawless, .. } = lang::parse(dialect, text, &[]).ok()?;
        let lexed = lexer::lex(dialect, text);
        let file = File::whole(
            path,
            tree,
            Catalog::of(dialect.family()).keywords(text, lang::words(&lexed)),
        );
        Some(Self { dialect, text, lexed, file, is_flawless: flawless })
    }
}

/// A panic on one file makes that file unchecked, and the rest go on.
pub fn guarded<T>(
    path: &str,
    work: impl FnOnce() -> std::result::Result<T, Unchecked>,
) -> std::result::Result<T, Unchecked> {
    catch_panic(work).unwrap_or_else(|said| {
        Err(read::unchecked(path, format!("tmplint failed on it: {said}"), read::BUG))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_makes_its_file_unchecked() {
        let unchecked = super::guarded::<()>("a.py", || panic!("index out of range")).unwrap_err();
        assert_eq!(unchecked.path, "a.py");
        assert_eq!(unchecked.cause, "tmplint failed on it: index out of range");
    }
}
