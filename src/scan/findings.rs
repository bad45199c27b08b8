//! From a file's sites to its findings: what suppressions and the configuration leave, each with
//! its excerpt.

use super::context_by_name;
use super::scanner::{Analysed, Scanner};
use super::suppressions::Suppressions;
use crate::diagnostic::{
    Callers, Context, Evidence, Excerpt, Finding, Identity, Muted, MutedBy, Rule,
};
use crate::rules::Site;
use crate::source::{Dialect, Lines, Span};
use crate::workspace::files::Files;

#[derive(Default)]
pub struct Examined {
    /// Those that the configuration and the file's suppressions leave.
    pub findings: Vec<Finding>,
    pub muted: Vec<Muted>,
    pub suppressions: Suppressions,
}

/// The file's suppressions, and for each site whether one covers it.
pub(super) fn suppressed(
    dialect: Dialect,
    lines: &Lines,
    comments: &[Span],
    sites: &[Site],
) -> (Suppressions, Vec<bool>) {
    let mut suppressions = Suppressions::parse(lines, comments);
    let suppressed = suppressions.apply(
        dialect,
        lines,
        &Vec::from_iter(sites.iter().map(|it| (it.rule, it.span))),
    );
    (suppressions, suppressed)
}

impl Scanner<'_> {
    /// With `unfiltered`, the configuration mutes nothing. Evidence in other files is read from
    /// `files`.
    pub(super) fn report(
        &self,
        path: &str,
        dialect: Dialect,
        analysed: &Analysed,
        files: Option<&Files>,
        unfiltered: bool,
    ) -> Examined {
        let Analysed { text, sites, comments, .. } = analysed;
        if sites.is_empty() && comments.is_empty() {
            return Examined::default();
        }
        let lines = Lines::new(text);
        let (suppressions, suppressed) = suppressed(dialect, &lines, comments, sites);
        let mut examined = Examined { suppressions, ..Examined::default() };
        let tests =
            std::cell::LazyCell::new(|| self.contexts.test_code(self.config, path, dialect, text));
        for (site, _) in sites.iter().zip(suppressed).filter(|(_, is_suppressed)| !is_suppressed) {
            let (context, verdict) = (tests.context_at(site.span.start), site.verdict);
            let scope = site.scopes.first().cloned().unwrap_or_default();
            let identity =
                Identity { path: path.to_owned(), rule: site.rule, scope, what: site.what.clone() };
            let callers = self.callers(site, dialect);
            if let Some(by) = self.muted_by(path, site, context).filter(|_| !unfiltered) {
                examined.muted.push(Muted { identity, context, verdict, by, callers });
                continue;
            }
            let (excerpt, evidence) = shown(path, &lines, site, files);
            examined.findings.push(Finding {
                identity,
                context,
                family: dialect.family(),
                span: site.span,
                start: lines.position(site.span.start),
                end: lines.position(site.span.end),
                message: site.message.clone(),
                verdict,
                callers,
                excerpt,
                evidence,
                fix: None,
            });
        }
        examined
    }

    pub(super) fn is_approved(&self, path: &str, site: &Site) -> bool {
        self.config.approves(path, &Vec::from_iter(site.scopes.iter().map(String::as_str)))
    }

    fn muted_by(&self, path: &str, site: &Site, context: Context) -> Option<MutedBy> {
        let policy = self.config.policy(path, context);
        if !policy.rules.contains(&site.rule) {
            Some(MutedBy::Rules)
        } else if self.is_approved(path, site) {
            Some(MutedBy::Helper)
        } else {
            policy.allow.contains(&site.verdict).then_some(MutedBy::Allow)
        }
    }

    fn callers(&self, Site { receipts, .. }: &Site, dialect: Dialect) -> Callers {
        let is_test_file = |path| context_by_name(self.config, path, dialect) == Context::Test;
        Callers {
            in_tests: receipts
                .iter()
                .filter(|it| it.is_in_test || is_test_file(&it.at.path))
                .count(),
            leaking: receipts.iter().filter(|it| it.outcome.verdict.is_likely_leak()).count(),
            have_nothing_to_remove: receipts.iter().all(|it| it.comes_cleaned),
        }
    }
}

fn shown(
    path: &str,
    lines: &Lines,
    site: &Site,
    files: Option<&Files>,
) -> (Excerpt, Option<Evidence>) {
    if let Some((other, label)) = site.evidence.as_ref().filter(|(at, _)| *at.path != *path) {
        let text = files.and_then(|files| files.text(&*other.path).ok());
        // The file may have changed since it was parsed.
        let text = text.filter(|text| text.get(other.span.start..other.span.end).is_some());
        let evidence =
            text.map(|text| Evidence::new(label, &other.path, &Lines::new(&text), other.span));
        return (Excerpt::new(lines, site.span, None), evidence);
    }
    let far_in_string = || {
        let path = site.what.split('*').next().filter(|_| site.rule == Rule::TmpLiteral)?;
        Some((Excerpt::beyond(lines, site.span, path)?, "the path is here"))
    };
    let evidence = site.evidence.as_ref().map(|(at, label)| (at.span, *label));
    let evidence = evidence.filter(|&(span, _)| span != site.span).or_else(far_in_string);
    let excerpt = Excerpt::new(lines, site.span, evidence.map(|(span, _)| span));
    let evidence = evidence.map(|(span, label)| {
        let apart = Evidence::new(label, path, lines, span);
        match excerpt.locate(lines, span) {
            Some(marked) => Evidence { marked, excerpt: None, ..apart },
            None => apart,
        }
    });
    (excerpt, evidence)
}
