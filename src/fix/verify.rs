//! Merges the proposals for a file, scans the result, and drops the proposals that do not hold.

use super::Reason;
use super::proposal::Proposal;
use super::unused::Imports;
use crate::diagnostic::{Cure, Edit, Finding, Identity, MutedBy, Verdict};
use crate::error::Result;
use crate::scan::{self, Scan, Scanner};
use crate::source::{decode, normalize};
use crate::workspace::project::Project;
use crate::workspace::walk::Selection;
use crate::workspace::walk::SourceFile;
use crate::{lang, parallel, verdict};
use std::collections::BTreeMap;

/// A finding that is to be cured.
pub struct Target {
    /// Among its file's findings.
    pub index: usize,
    /// The best first. That one is tried, and gives way to the next if it fails.
    pub proposals: Vec<Proposal>,
    /// Why it is left, once there are none.
    pub reason: Reason,
}

impl Target {
    pub fn set(&mut self, proposed: std::result::Result<Vec<Proposal>, Reason>) {
        match proposed {
            Ok(proposals) => self.proposals = proposals,
            Err(reason) => (self.proposals, self.reason) = (Vec::new(), reason),
        }
    }

    fn reject(&mut self, reason: Reason) {
        if !self.proposals.remove(0).edits.is_empty() {
            self.reason = reason;
        }
    }

    /// Whether what it tries is to change nothing, since an edit elsewhere may have cured it.
    fn waits(&self) -> bool {
        self.proposals.first().is_some_and(|it| it.edits.is_empty())
    }
}

/// One cure on one file. Every try starts from the saved text.
pub struct Attempt<'f> {
    pub file: SourceFile,
    pub cure: Cure,
    pub findings: Vec<&'f Finding>,
    pub targets: Vec<Target>,
    pub saved: String,
    pub was_flawless: bool,
    pub imports: Imports,
    /// So many of the targets are known to hold together.
    proven: usize,
    /// So many are tried next. After a failure that names no culprit, they are added one by one.
    tried: usize,
}

impl<'f> Attempt<'f> {
    pub fn new(
        file: SourceFile,
        findings: &[&'f Finding],
        cure: Cure,
        is_target: impl Fn(&Finding) -> bool,
    ) -> Self {
        let indices = (0..findings.len()).filter(|&index| is_target(findings[index]));
        let targets: Vec<_> =
            indices.map(|index| Target { index, proposals: Vec::new(), reason: "" }).collect();
        let (saved, was_flawless, imports, proven) = Default::default();
        Self {
            file,
            cure,
            findings: findings.to_vec(),
            tried: targets.len(),
            targets,
            saved,
            was_flawless,
            imports,
            proven,
        }
    }

    pub fn leave_all(&mut self, reason: Reason) {
        self.targets.iter_mut().for_each(|target| target.set(Err(reason)));
    }

    /// Takes out the targets for which `is_later` holds, to `resume` them once the rest are
    /// settled.
    pub fn put_off(&mut self, is_later: impl Fn(&Finding, &Target) -> bool) -> Vec<Target> {
        let was_settled = self.proven == self.targets.len();
        let later =
            self.targets.extract_if(.., |it| is_later(self.findings[it.index], it)).collect();
        self.tried = self.targets.len();
        self.proven = if was_settled { self.tried } else { 0 };
        later
    }

    /// Each target first tries whether the edits so far have cured it.
    pub fn resume(&mut self, mut later: Vec<Target>) {
        later.iter_mut().for_each(|it| it.proposals.insert(0, Proposal::new("", Vec::new())));
        self.targets.append(&mut later);
        self.tried = self.targets.len();
    }

    pub fn chosen(&self) -> impl Iterator<Item = &Proposal> + Clone {
        self.targets[..self.tried].iter().filter_map(|target| target.proposals.first())
    }

    /// All the edits that the proposals need, with the file's line ends, and the file after them.
    pub fn edited<'a>(
        &self,
        proposals: impl Iterator<Item = &'a Proposal> + Clone,
    ) -> Option<(Vec<Edit>, String)> {
        let text = self.saved.strip_prefix('\u{feff}').unwrap_or(&self.saved);
        let line_end = match text.find(['\r', '\n']).map(|at| &text[at..]) {
            Some(rest) if rest.starts_with("\r\n") => "\r\n",
            Some(rest) if rest.starts_with('\r') => "\r",
            _ => "\n",
        };
        let own = Edit::merge(proposals.clone().flat_map(|it| it.edits.clone()));
        let imports = self.imports.edits(&self.file, text, proposals, &own);
        let mut edits = Edit::merge(imports.into_iter().chain(own));
        edits
            .iter_mut()
            .for_each(|it| it.text = it.text.replace("\r\n", "\n").replace('\n', line_end));
        let edited = Edit::apply(text, &edits)?;
        Some((edits, [&self.saved[..self.saved.len() - text.len()], &edited].concat()))
    }

    fn drop_overlaps(&mut self) {
        for index in self.proven..self.tried {
            let (earlier, rest) = self.targets.split_at_mut(index);
            let mut earlier: Vec<_> = earlier.iter().map(|it| it.proposals.first()).collect();
            earlier.retain(Option::is_some);
            while rest[0]
                .proposals
                .first()
                .is_some_and(|own| earlier.iter().flatten().any(|it| it.overlaps(own)))
            {
                rest[0].reject("its edit overlaps another; run `fix` again");
            }
        }
    }

    /// The edited file, unless its syntax is worse than it was.
    fn next_try(&self, is_open: bool) -> Option<String> {
        let (edits, edited) = self.edited(self.chosen())?;
        if !is_open || edits.is_empty() {
            return Some(edited);
        }
        let parsed =
            lang::parse(self.file.dialect, &normalize(decode(edited.as_bytes())), &[]).ok()?;
        (parsed.flawless || !self.was_flawless).then_some(edited)
    }

    /// The identities that have more findings than they should after the try, or worse ones.
    fn failures<'s>(&self, after: &'s Scan) -> Vec<&'s Identity> {
        let is_cured = |index| {
            self.targets[..self.tried]
                .iter()
                .any(|it| it.index == index && !it.proposals.is_empty())
        };
        let mut expected: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, finding) in self.findings.iter().enumerate() {
            let verdicts = expected.entry(&finding.identity).or_default();
            match is_cured(index) {
                true => verdicts.extend((self.cure == Cure::Leaks).then_some(Verdict::Cleaned)),
                false => verdicts.push(finding.verdict.min(Verdict::Cleaned)),
            }
        }
        // A leak that turns into a verdict in `allow` is no longer reported, and yet not cured.
        let is_hidden = |it: &&crate::diagnostic::Muted| {
            it.by == MutedBy::Allow
                && it.verdict < Verdict::Cleaned
                && expected.contains_key(&it.identity)
        };
        let muted = after.muted.iter().filter(is_hidden).map(|it| (&it.identity, it.verdict));
        let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (identity, verdict) in
            after.findings.iter().map(|it| (&it.identity, it.verdict)).chain(muted)
        {
            if identity.path == self.file.path {
                found.entry(identity).or_default().push(verdict);
            }
        }
        found.retain(|identity, verdicts| {
            let mut allowed = expected.remove(*identity).unwrap_or_default();
            verdicts.sort_unstable();
            allowed.sort_unstable();
            verdicts.len() > allowed.len()
                || verdicts.iter().zip(allowed).any(|(&now, least)| now < least)
        });
        found.into_keys().collect()
    }

    /// Takes the result of a try: `None` if the edited file does not parse.
    fn judge(&mut self, after: Option<&Scan>) {
        let failures = after.map(|after| self.failures(after));
        let open = (self.proven..self.tried).filter(|&at| !self.targets[at].proposals.is_empty());
        let open: Vec<_> = open.collect();
        let identity = |at: usize| &self.findings[self.targets[at].index].identity;
        let named = open
            .iter()
            .filter(|&&at| failures.as_ref().is_some_and(|it| it.contains(&identity(at))));
        let named: Vec<_> = named.copied().collect();
        let is_plain = named.iter().all(|&at| {
            self.targets[at].waits()
                || named.iter().filter(|&&it| identity(it) == identity(at)).count() == 1
        });
        match (failures.as_deref(), &open[..]) {
            (Some([]), _) => {
                (self.proven, self.tried) = (self.tried, (self.tried + 1).min(self.targets.len()))
            }
            _ if !named.is_empty() && is_plain => {
                let reasons =
                    Vec::from_iter(named.iter().map(|&at| why_found(after, identity(at))));
                named.into_iter().zip(reasons).for_each(|(at, why)| self.targets[at].reject(why));
            }
            (Some(_), &[only]) => {
                self.targets[only].reject("the result would have a new or a worse finding")
            }
            (None, &[only]) => self.targets[only].reject("the result would not parse"),
            _ => self.tried = self.proven + 1,
        }
    }

    /// Passes over the targets that have nothing left to try, and says whether any has.
    fn is_open(&mut self) -> bool {
        while self.proven < self.targets.len() {
            self.drop_overlaps();
            if self.targets[self.proven..self.tried].iter().any(|it| !it.proposals.is_empty()) {
                return true;
            }
            (self.proven, self.tried) = (self.tried, (self.tried + 1).min(self.targets.len()));
        }
        false
    }
}

fn why_found(after: Option<&Scan>, identity: &Identity) -> Reason {
    let found = after.iter().flat_map(|it| &it.findings).filter(|it| it.identity == *identity);
    match found.filter_map(|it| it.evidence.as_ref()).any(|it| it.label == verdict::BESIDE) {
        true => "another path is made beside it; build both in a minted directory",
        false => {
            "a scan of the result still finds it; `tmplint check --no-baseline` shows why it leaks"
        }
    }
}

/// Tries until each target is either proven or left. A round scans all the open files at once, with
/// the edits of the settled ones in place, since a verdict can depend on those.
pub fn settle(project: &Project, attempts: &mut [Attempt]) -> Result<()> {
    loop {
        let is_open: Vec<_> = attempts.iter_mut().map(Attempt::is_open).collect();
        if !is_open.contains(&true) {
            return Ok(());
        }
        let all: Vec<_> = attempts.iter().zip(&is_open).collect();
        let tries = parallel::map(&all, |&(attempt, &is_open), _| attempt.next_try(is_open));
        let (mut edited, mut files) = (project.clone(), Vec::new());
        for ((attempt, &is_open), text) in all.into_iter().zip(&tries) {
            if let Some(text) = text.as_ref().filter(|&text| *text != attempt.saved) {
                edited.files = edited.files.with_overlay(&attempt.file.path, text.as_bytes());
            }
            files.extend(is_open.then(|| attempt.file.clone()));
        }
        let after = scan::scan(&Scanner::new(&edited)?, &edited, &Selection::of(&files), files);
        for ((attempt, text), _) in attempts.iter_mut().zip(tries).zip(is_open).filter(|it| it.1) {
            let is_checked = after.unchecked.iter().all(|it| it.path != attempt.file.path);
            attempt.judge((text.is_some() && is_checked).then_some(&after));
        }
    }
}
