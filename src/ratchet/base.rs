//! The commit that a change is compared with.

use super::baseline::Baseline;
use super::matching;
use super::refactors::Edits;
use super::revision::{Revision, broken};
use crate::diagnostic::{Identity, Note, NoteKind};
use crate::error::{Error, Result};
use crate::source::Dialect;
use crate::workspace::config::{self, Config};
use crate::workspace::git::{Git, slashed};
use crate::workspace::project::Project;
use std::rc::Rc;

/// How many updates of the baseline since the base are followed one by one.
const MOST_UPDATES: usize = 50;

pub struct Base {
    /// As the user wrote it.
    pub name: String,
    pub revision: Rc<Revision>,
    /// The file that had the configuration, if any did.
    pub config_name: Option<&'static str>,
    pub config: Config,
    pub baseline: Option<Baseline>,
    allow_growth: bool,
}

impl Base {
    pub fn open(project: &Project, name: &str, allow_growth: bool) -> Result<Self> {
        let git = project.git.as_ref().ok_or_else(|| {
            Error::new("`--base` needs a git checkout", "run it inside one, or leave the flag out")
        })?;
        let commit = git.resolve(name)?;
        let read = |git: &Git| {
            let revision = Rc::new(Revision::before(project, git, &commit)?);
            let config_name = config::file_in(&revision.files, revision.files.root());
            let file = config_name.unwrap_or(config::FILE_NAME);
            let parse = |bytes: Vec<u8>| Config::parse(&bytes, &format!("{name}:{file}"));
            let config = revision.read(file)?.map(parse).transpose().map_err(broken)?;
            let config = config.unwrap_or_default();
            let baseline = revision.baseline(&config.baseline, name)?;
            Ok(Self { name: name.into(), revision, config_name, config, baseline, allow_growth })
        };
        let here: Self = read(git)?;
        if here.had_adopted() {
            return Ok(here);
        }
        here.former_place(project)?.map_or(Ok(here), |git| read(&git))
    }

    pub fn had_adopted(&self) -> bool {
        self.config_name.is_some() || self.baseline.is_some()
    }

    /// Where the project was, if its folder has been renamed: its configuration is gone from there,
    /// and its code is here.
    fn former_place(&self, project: &Project) -> Result<Option<Git>> {
        let Revision { git, commit, files, .. } = &*self.revision;
        let then = files.clone().rooted_at(&git.top);
        let names = [config::FILE_NAME, config::PYPROJECT];
        let has_config = |files, prefix| config::file_in(files, &git.top.join(prefix)).is_some();
        let paths = Vec::from_iter(then.in_git().into_iter().flatten().map(slashed));
        let prefixes =
            paths.iter().filter_map(|path| names.iter().find_map(|it| path.strip_suffix(it)));
        for prefix in
            prefixes.filter(|&it| has_config(&then, it) && !has_config(&project.files, it))
        {
            let there = Revision::before(project, &git.with_prefix(prefix), commit)?;
            let mut came = there.changes()?.iter().filter(|change| change.old == change.new);
            if came.any(|change| change.new.as_deref().and_then(Dialect::of).is_some()) {
                return Ok(Some(there.git));
            }
        }
        Ok(None)
    }

    pub fn allows_growth(&self) -> bool {
        self.allow_growth
    }

    pub fn notice(&self, path: &str, change: &str) -> Note {
        Note::new(NoteKind::Notice, path, format!("compared with {}, {change}", self.name), "")
    }

    pub fn growth(&self, path: &str, change: &str, way_back: &str) -> Note {
        let notice = self.notice(path, change);
        let remedy = format!("{way_back} or, if the team agrees to it, pass `--allow-growth`");
        if self.allow_growth { notice } else { Note { kind: NoteKind::Growth, remedy, ..notice } }
    }

    pub fn entries(&self) -> Vec<&Identity> {
        self.baseline.iter().flat_map(Baseline::identities).collect()
    }

    /// For each of today's entries, the index of the base's entry that it descends from.
    pub fn origins(&self, project: &Project, today: &Baseline) -> Vec<Option<usize>> {
        let today = Vec::from_iter(today.identities());
        let mut edits = Edits::since(project, &self.revision);
        let direct = matching::compare(&self.entries(), &today, &mut edits);
        let found = |origins: &[Option<usize>]| origins.iter().flatten().count();
        if found(&direct) == today.len() {
            return direct;
        }
        let stepwise = self.origins_by_steps(project, &today);
        stepwise.filter(|stepwise| found(stepwise) > found(&direct)).unwrap_or(direct)
    }

    /// Two refactors of one finding may look like a swap from end to end, so this follows each
    /// commit that changed the baseline. `None` if the clone lacks one.
    fn origins_by_steps(
        &self,
        project: &Project,
        today: &[&Identity],
    ) -> Option<Vec<Option<usize>>> {
        let (git, path) = (project.git.as_ref()?, &project.config.baseline);
        let updates = git.history(&format!("{}..HEAD", self.revision.commit), path, MOST_UPDATES);
        let mut held = Vec::from_iter(self.entries().into_iter().cloned().enumerate());
        let step = |held: &[(usize, Identity)], next: &[&Identity], edits: &mut Edits| {
            let entries = Vec::from_iter(held.iter().map(|(_, entry)| entry));
            let matched = matching::compare(&entries, next, edits).into_iter();
            Vec::from_iter(matched.map(|index| Some(held[index?].0)))
        };
        let mut last = Rc::clone(&self.revision);
        for commit in updates.iter().rev() {
            let next = Revision::before(project, git, commit).ok()?;
            let baseline = next.baseline(path, commit).ok()??;
            let (then, entries) = (next.project(project), Vec::from_iter(baseline.identities()));
            let origins =
                step(&held, &entries, &mut Edits::since(&then, &last.until(&next).into()));
            let kept = origins.into_iter().zip(entries);
            held = kept.filter_map(|(origin, entry)| Some((origin?, entry.clone()))).collect();
            last = next.into();
        }
        Some(step(&held, today, &mut Edits::since(project, &last)))
    }
}
