//! Takes one file from text to findings.

use super::context::Contexts;
use super::read;
use super::shortcuts::Shortcuts;
use crate::catalog::Catalog;
use crate::diagnostic::{
    Context, Evidence, Excerpt, Finding, Identity, Muted, MutedBy, NamePattern, Unchecked,
};
use crate::error::{Result, catch_panic};
use crate::ir::{File, Keywords};
use crate::lang::lexer::{self, Lexed};
use crate::lang::{self, Failure};
use crate::partial::Rounds;
use crate::roots::Roots;
use crate::rules::{self, Site};
use crate::scan::gate::Gate;
use crate::scan::suppressions::{MARKER, Suppressions};
use crate::semantic::{Model, Settings};
use crate::source::{Dialect, Lines, Span};
use crate::workspace::config::{Config, last_word};
use crate::workspace::project::Project;
use std::sync::OnceLock;

pub struct Scanner<'c> {
    config: &'c Config,
    contexts: Contexts,
    roots: Roots,
    own_mints: Vec<String>,
    /// It looks for every name that is minted, not for findings.
    tracing: bool,
    gates: [OnceLock<Gate>; 3],
    pub shortcuts: Shortcuts,
}

#[derive(Default)]
pub struct Examined {
    /// Those that the configuration and the file's suppressions leave.
    pub findings: Vec<Finding>,
    pub muted: Vec<Muted>,
    pub suppressions: Suppressions,
}

/// The sites of a file that are not suppressed, sorted by what the configuration makes of them.
struct Reported {
    sites: Vec<(Site, Context)>,
    muted: Vec<Muted>,
    suppressions: Suppressions,
}

fn identity(path: &str, site: &Site) -> Identity {
    let scope = site.scopes.first().cloned().unwrap_or_default();
    Identity { path: path.to_owned(), rule: site.rule, scope, what: site.what.clone() }
}

fn keywords(dialect: Dialect, lexed: &Lexed) -> Keywords {
    Catalog::of(dialect.family()).keywords(lang::words(lexed))
}

struct Analysed {
    sites: Vec<Site>,
    comments: Vec<Span>,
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
            gates: Default::default(),
            shortcuts: Shortcuts::from_environment()?,
        })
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

    /// The findings under the configuration, or with `unfiltered` all of them.
    pub fn examine(
        &self,
        path: &str,
        dialect: Dialect,
        text: &str,
        unfiltered: bool,
    ) -> std::result::Result<Examined, Unchecked> {
        let analysed = guarded(path, || {
            self.analyse(path, dialect, text).map_err(|failure| read::explain(path, text, failure))
        })?;
        if analysed.sites.is_empty() && analysed.comments.is_empty() {
            return Ok(Examined::default());
        }
        let lines = Lines::new(text);
        let Reported { sites, muted, suppressions } =
            self.reported(path, dialect, text, &lines, analysed, unfiltered);
        let findings =
            sites.into_iter().map(|(site, context)| finding(path, dialect, &lines, site, context));
        Ok(Examined { findings: findings.collect(), muted, suppressions })
    }

    fn reported(
        &self,
        path: &str,
        dialect: Dialect,
        text: &str,
        lines: &Lines,
        analysed: Analysed,
        unfiltered: bool,
    ) -> Reported {
        let mut suppressions = Suppressions::parse(lines, &analysed.comments);
        let places: Vec<_> = analysed.sites.iter().map(|site| (site.rule, site.span)).collect();
        let suppressed = suppressions.apply(dialect, lines, &places);
        let mut reported = Reported { sites: Vec::new(), muted: Vec::new(), suppressions };
        let tests =
            std::cell::LazyCell::new(|| self.contexts.test_code(self.config, path, dialect, text));
        for (site, _) in analysed.sites.into_iter().zip(suppressed).filter(|(_, is)| !is) {
            let context = tests.context_at(site.span.start);
            match self.muted_by(path, &site, context).filter(|_| !unfiltered) {
                None => reported.sites.push((site, context)),
                Some(by) => {
                    let (identity, verdict) = (identity(path, &site), site.verdict);
                    reported.muted.push(Muted { identity, context, verdict, by });
                }
            }
        }
        reported
    }

    fn muted_by(&self, path: &str, site: &Site, context: Context) -> Option<MutedBy> {
        let policy = self.config.policy(path, context);
        if !policy.rules.contains(&site.rule) {
            Some(MutedBy::Rules)
        } else if self
            .config
            .approves(path, &Vec::from_iter(site.scopes.iter().map(String::as_str)))
        {
            Some(MutedBy::Helper)
        } else {
            policy.allow.contains(&site.verdict).then_some(MutedBy::Allow)
        }
    }

    fn analyse(
        &self,
        path: &str,
        dialect: Dialect,
        text: &str,
    ) -> std::result::Result<Analysed, Failure> {
        let needles = self.needles(dialect, text.as_bytes());
        let only_comments = |comments| Analysed { sites: Vec::new(), comments };
        if needles.is_empty() && self.shortcuts.gate {
            return Ok(only_comments(Vec::new()));
        }
        let lexed = lexer::lex(dialect, text);
        let is_partial = self.shortcuts.partial && lexed.balanced;
        if !needles.is_empty() {
            lang::reject_conflicts(&lexed)?;
        }
        if is_partial && needles.iter().all(|&needle| lexed.comment_at(needle).is_some()) {
            return Ok(only_comments(lexed.sort_needles(&needles).1));
        }
        let keywords = keywords(dialect, &lexed);
        let mut rounds = match is_partial {
            true => Rounds::partial(dialect, text, &lexed, &needles, &keywords.removers)
                .reusing(self.shortcuts.reuse),
            false => Rounds::whole(dialect, text, &needles),
        };
        loop {
            let parsed = match rounds.parse() {
                // With the gate off, a file that cannot hold a finding still need not parse.
                Err(_) if needles.is_empty() => return Ok(only_comments(Vec::new())),
                parsed => parsed?,
            };
            let mut file = File::partial(path, parsed.tree, keywords.clone());
            let needles = self.shortcuts.gate.then_some(&*parsed.needles);
            let sites =
                rules::sites(&self.model(dialect), &file, needles).ok_or(Failure::TooDeep)?;
            if rounds.answered(file.questions()) {
                return Ok(Analysed { sites, comments: parsed.comments });
            }
        }
    }

    /// The lines that give a name to an entry in the temp root.
    pub fn minted_names(
        &self,
        path: &str,
        dialect: Dialect,
        text: &str,
    ) -> Vec<(usize, NamePattern)> {
        let trace = || {
            let parsed = lang::parse(dialect, text, &self.needles(dialect, text.as_bytes()))
                .map_err(|failure| read::explain(path, text, failure))?;
            let lines = Lines::new(text);
            let file =
                File::whole(path, parsed.tree, keywords(dialect, &lexer::lex(dialect, text)));
            let names = rules::entry_names(&self.model(dialect), &file, &parsed.needles);
            let mut suppressed = Vec::new();
            if text.contains(MARKER) {
                let sites = rules::sites(&self.model(dialect), &file, Some(&parsed.needles))
                    .unwrap_or_default();
                suppressed.extend(sites.iter().map(|site| site.span));
                let analysed = Analysed { sites, comments: parsed.comments };
                let left = self.reported(path, dialect, text, &lines, analysed, true).sites;
                suppressed.retain(|span| left.iter().all(|(site, _)| site.span != *span));
            }
            let placed = |(span, pattern): (Span, NamePattern)| {
                let is_suppressed = suppressed.iter().any(|it| it.covers(span) || span.covers(*it));
                (lines.line_of(span.start), NamePattern { is_suppressed, ..pattern })
            };
            Ok(names.into_iter().map(placed).collect())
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
        let file = File::whole(path, tree, keywords(dialect, &lexed));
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

fn finding(path: &str, dialect: Dialect, lines: &Lines, site: Site, context: Context) -> Finding {
    let identity = identity(path, &site);
    let far_in_string = || {
        let path = site
            .what
            .split('*')
            .next()
            .filter(|_| site.rule == crate::diagnostic::Rule::TmpLiteral)?;
        Some((Excerpt::beyond(lines, site.span, path)?, "the path is here"))
    };
    let evidence = site.evidence.filter(|&(span, _)| span != site.span).or_else(far_in_string);
    let excerpt = Excerpt::new(lines, site.span, evidence.map(|(span, _)| span));
    let evidence = evidence.map(|(span, label)| {
        let apart = Evidence::new(label, path, lines, span);
        match excerpt.locate(lines, span) {
            Some(marked) => Evidence { marked, excerpt: None, ..apart },
            None => apart,
        }
    });
    Finding {
        identity,
        context,
        family: dialect.family(),
        span: site.span,
        start: lines.position(site.span.start),
        end: lines.position(site.span.end),
        message: site.message,
        verdict: site.verdict,
        excerpt,
        evidence,
        fix: None,
    }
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
