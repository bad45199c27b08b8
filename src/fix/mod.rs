//! Cures findings. A fixer proposes edits for one finding; the proposals for a file are merged, and
//! the result is scanned again before anyone may write it.

mod draft;
mod fixers;
mod helpers;
mod leak;
mod other_tests;
mod patches;
mod proposal;
mod style;
mod surroundings;
mod unused;
mod verify;

pub use helpers::NOT_NAMED;

use crate::diagnostic::{Cure, Edit, Finding, Fix, Rule, Safety, Verdict};
use crate::error::{Result, catch_panic};
use crate::lang::Resolver;
use crate::parallel;
use crate::scan::{self, Scanner, Whole};
use crate::source::{Lines, decode, normalize};
use crate::workspace::project::Project;
use crate::workspace::walk::Selection;
use crate::workspace::walk::SourceFile;
use helpers::Helpers;
use other_tests::Neighbours;
use proposal::Proposal;
use std::collections::BTreeSet;
use surroundings::Context;
use verify::{Attempt, Target};

/// Why a finding is left as it is.
pub type Reason = &'static str;

/// `check` names a fix for the findings of this many files, since each costs a whole parse.
const MOST_HINTED_FILES: usize = 32;

pub struct Fixer<'p> {
    project: &'p Project,
    scanner: &'p Scanner<'p>,
    resolver: Resolver,
    helpers: Helpers<'p>,
    neighbours: Neighbours<'p>,
}

/// What a cure does to one file.
pub struct Plan {
    pub file: SourceFile,
    /// The file as it is saved, and as it is to be saved. `None` if nothing changes.
    pub change: Option<(String, String)>,
    /// The lines of the findings that it cures.
    pub fixed: Vec<usize>,
    pub left: Vec<Left>,
    /// What the user must do or check besides.
    pub caveats: BTreeSet<String>,
}

impl Plan {
    /// Leaves the whole file as it is, after all.
    pub fn give_up(&mut self, reason: Reason) {
        self.left.extend(self.fixed.drain(..).map(|line| Left { line, line_after: line, reason }));
        self.left.iter_mut().for_each(|left| left.line_after = left.line);
        self.left.sort_by_key(|left| left.line);
        (self.change, self.caveats) = Default::default();
    }
}

pub struct Left {
    pub line: usize,
    /// In the edited file.
    pub line_after: usize,
    pub reason: Reason,
}

/// Whether a finding is one that a cure must either fix or account for.
fn concerns(cure: Cure, finding: &Finding) -> bool {
    let (rule, verdict) = (finding.identity.rule, finding.verdict);
    let in_tests = finding.context == crate::diagnostic::Context::Test;
    match cure {
        Cure::Helper => {
            rule == Rule::RawMint
                || (matches!(rule, Rule::TempRoot | Rule::TmpLiteral)
                    && verdict != Verdict::NotCreated)
        }
        Cure::Leaks => in_tests && verdict.is_likely_leak(),
        Cure::Literals => in_tests && rule == Rule::TmpLiteral && verdict == Verdict::NotCreated,
    }
}

fn by_file<'f>(findings: &'f [&'f Finding]) -> impl Iterator<Item = &'f [&'f Finding]> {
    findings.chunk_by(|a, b| a.identity.path == b.identity.path)
}

impl<'p> Fixer<'p> {
    pub fn new(project: &'p Project, scanner: &'p Scanner<'p>) -> Self {
        Self {
            project,
            scanner,
            resolver: Resolver::new(project.files.clone()),
            helpers: Helpers::new(project, scanner),
            neighbours: Neighbours::new(project),
        }
    }

    /// Fails if a helper that `fix` may write calls of is gone.
    pub fn require_helpers(&self) -> Result<()> {
        self.helpers.require_all()
    }

    /// The verified plan for each file that the cure concerns. `findings` are all of their files',
    /// sorted by path. Nothing is written.
    pub fn plan(&self, findings: &[Finding], cure: Cure, safety: Safety) -> Result<Vec<Plan>> {
        let findings = Vec::from_iter(findings);
        let mut files: Vec<_> = by_file(&findings).collect();
        files.retain(|findings| findings.iter().any(|finding| concerns(cure, finding)));
        self.neighbours.load();
        let attempts =
            parallel::map(&files, |&findings, _| self.attempt(findings, cure, safety, None));
        let mut attempts: Vec<_> = attempts.into_iter().flatten().collect();
        // A wrapper is cured once if it can be, or else its callers are, which cures it too.
        let is_call = |finding: &Finding, _: &Target| finding.identity.rule == Rule::LeakyCall;
        let calls: Vec<_> = attempts.iter_mut().map(|it| it.put_off(is_call)).collect();
        let has_calls = calls.iter().any(|calls| !calls.is_empty());
        verify::settle(self.project, &mut attempts)?;
        if has_calls {
            attempts.iter_mut().zip(calls).for_each(|(attempt, calls)| attempt.resume(calls));
            verify::settle(self.project, &mut attempts)?;
            for attempt in &mut attempts {
                let left =
                    attempt.put_off(|finding, it| it.proposals.is_empty() && !is_call(finding, it));
                attempt.resume(left);
            }
            verify::settle(self.project, &mut attempts)?;
        }
        Ok(attempts.into_iter().map(plan_of).collect())
    }

    /// Gives each finding a verified fix of its own, if it has one.
    pub fn offer<'f>(&self, findings: impl Iterator<Item = &'f mut Finding>) -> Result<()> {
        for finding in findings {
            let file = self.source_file(&finding.identity.path);
            let files = Vec::from_iter(file);
            let scan = scan::scan(self.scanner, self.project, &Selection::of(&files), files);
            let all = Vec::from_iter(&scan.findings);
            for cure in self.cures(finding) {
                self.neighbours.load();
                let mut attempt =
                    Vec::from_iter(self.attempt(&all, cure, Safety::Unsafe, Some(finding)));
                verify::settle(self.project, &mut attempt)?;
                finding.fix = attempt.first().and_then(|attempt| attempt.fixes().next()?.1);
                if finding.fix.is_some() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Like `offer`, but cheap enough for `check`: it reads no other test and scans nothing again,
    /// so `fix` may yet leave a finding. It says whether it got to every finding that `is_wanted`.
    pub fn hint(self, findings: &mut [Finding], is_wanted: impl Fn(usize) -> bool) -> bool {
        let mut start = 0;
        let mut files = Vec::new();
        for own in findings.chunk_by(|a, b| a.identity.path == b.identity.path) {
            let wanted = own.iter().zip(start..).filter(|&(_, index)| is_wanted(index));
            let cures: BTreeSet<_> = wanted.flat_map(|(finding, _)| self.cures(finding)).collect();
            files.extend((!cures.is_empty()).then(|| (start, Vec::from_iter(own), cures)));
            start += own.len();
        }
        let is_complete = files.len() <= MOST_HINTED_FILES;
        files.truncate(MOST_HINTED_FILES);
        let hints = parallel::map(&files, |(start, own, cures), _| {
            let attempts =
                cures.iter().filter_map(|&cure| self.attempt(own, cure, Safety::Unsafe, None));
            let fixes = attempts.flat_map(|attempt| attempt.fixes().collect::<Vec<_>>());
            fixes.map(|(index, fix)| (start + index, fix)).collect::<Vec<_>>()
        });
        for (index, fix) in hints.into_iter().flatten().filter(|&(index, _)| is_wanted(index)) {
            findings[index].fix = findings[index].fix.take().or(fix);
        }
        is_complete
    }

    /// The cures that may fix a finding. The team's own helper comes first.
    fn cures(&self, finding: &Finding) -> Vec<Cure> {
        let has_helper =
            || finding.identity.rule == Rule::RawMint && self.helpers.names(&finding.identity.path);
        let applies =
            |&cure: &Cure| concerns(cure, finding) && (cure != Cure::Helper || has_helper());
        [Cure::Helper, Cure::Leaks, Cure::Literals].into_iter().filter(applies).collect()
    }

    fn source_file(&self, path: &str) -> Option<SourceFile> {
        let files = &self.project.files;
        Some(SourceFile {
            path: path.to_owned(),
            on_disk: files.root().join(path),
            dialect: files.dialect(path)?,
        })
    }

    /// Asks the fixers about the findings of one file, or `only` about one of them.
    fn attempt<'f>(
        &self,
        findings: &[&'f Finding],
        cure: Cure,
        safety: Safety,
        only: Option<&Finding>,
    ) -> Option<Attempt<'f>> {
        let file = self.source_file(&findings.first()?.identity.path)?;
        let is_asked = |it: &Finding| {
            only.is_none_or(|only| (only.span, &only.identity) == (it.span, &it.identity))
        };
        let mut attempt =
            Attempt::new(file, findings, cure, |it| concerns(cure, it) && is_asked(it));
        if let Err(reason) = self.propose(&mut attempt, safety) {
            attempt.leave_all(reason);
        }
        Some(attempt)
    }

    fn propose(&self, attempt: &mut Attempt, safety: Safety) -> std::result::Result<(), Reason> {
        const UNREADABLE: Reason = "the file cannot be read or parsed as a whole";
        let SourceFile { path, dialect, on_disk } = attempt.file.clone();
        if attempt.cure == Cure::Helper && self.helpers.passes_over(&path) {
            return Err(NOT_NAMED);
        }
        let saved = self.project.files.read(on_disk).map_err(|_| UNREADABLE)?;
        let saved = String::from_utf8(saved).ok().filter(|text| !text.contains('\0'));
        attempt.saved = saved.ok_or("the file is not clean UTF-8")?;
        let text = normalize(decode(attempt.saved.as_bytes()));
        let findings = attempt.findings.clone();
        let proposed = catch_panic(|| {
            let whole = Whole::parse(&path, dialect, &text).ok_or(UNREADABLE)?;
            let cx = Context::new(self, &whole, &findings);
            attempt.was_flawless = whole.is_flawless;
            for target in &mut attempt.targets {
                let site = cx.sites[target.index].as_ref().ok_or(UNREADABLE);
                target.set(site.and_then(|site| fixers::propose(&cx, site, attempt.cure, safety)));
            }
            attempt.imports =
                unused::Imports::of(&cx, attempt.targets.iter().flat_map(|it| &it.proposals));
            Ok(())
        });
        proposed.unwrap_or(Err("tmplint failed on the file; this is a bug, please report it"))
    }
}

fn plan_of(mut attempt: Attempt) -> Plan {
    let (edits, edited) = attempt.edited(attempt.chosen()).unzip();
    let (edits, edited) = (edits.unwrap_or_default(), edited.filter(|it| *it != attempt.saved));
    attempt.targets.sort_by_key(|target| target.index);
    let text = normalize(decode(edited.as_deref().unwrap_or_default().as_bytes()));
    let lines = Lines::new(&text);
    let left = attempt.targets.iter().filter(|it| it.proposals.is_empty()).map(|target| {
        let Finding { span, start, .. } = attempt.findings[target.index];
        let line_after =
            edited.as_ref().map_or(start.line, |_| lines.line_of(Edit::moved(span.start, &edits)));
        Left { line: start.line, line_after, reason: target.reason }
    });
    Plan {
        left: left.collect(),
        fixed: attempt
            .targets
            .iter()
            .filter(|it| !it.proposals.is_empty())
            .map(|it| attempt.findings[it.index].start.line)
            .collect(),
        caveats: attempt.chosen().flat_map(|it| it.caveats.clone()).collect(),
        change: edited.map(|edited| (attempt.saved, edited)),
        file: attempt.file,
    }
}

impl Attempt<'_> {
    /// For each target, the index of its finding and its first proposal as a fix of its own.
    fn fixes(&self) -> impl Iterator<Item = (usize, Option<Fix>)> {
        let fix = |proposal: &Proposal| {
            let (edits, _) = self.edited([proposal].into_iter())?;
            Some(Fix {
                cure: self.cure,
                safety: proposal.safety,
                title: proposal.title.clone(),
                edits,
            })
        };
        self.targets
            .iter()
            .map(move |target| (target.index, target.proposals.first().and_then(fix)))
    }
}
