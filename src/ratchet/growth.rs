//! `check --base`: what was grandfathered or configured away since the base.

use super::hiding::OldNames;
use super::{Audit, Base, controls, load_baseline};
use crate::diagnostic::Note;
use crate::error::Result;
use crate::scan::Scanner;
use crate::source::Dialect;
use crate::workspace::config::{self, weaker};
use crate::workspace::git::slashed;
use crate::workspace::project::Project;
use crate::workspace::walk::with_folders;

impl Base {
    pub fn compare(
        &self,
        project: &Project,
        scanner: &Scanner,
        audit: &Audit,
    ) -> Result<Vec<Note>> {
        let displaced = self.displaced_config(project, audit);
        let mut notes =
            Vec::from_iter(displaced.map(|it| self.growth(project.config_name, &it, "undo that")));
        let Some(git) = project.git.as_ref().filter(|_| self.had_adopted()) else {
            return Ok(notes);
        };
        let mut then =
            Vec::from_iter(self.revision.files.in_git().into_iter().flatten().map(slashed));
        then.sort_unstable();
        let now = Vec::from_iter(git.tracked(&[])?.iter().map(|path| slashed(path)));
        let helpers = project.config.helper.iter().map(|helper| &*helper.path);
        let suppressing = audit.scan.suppressions.keys().map(String::as_str);
        let old_names = self.old_names(project, helpers.chain(suppressing))?;

        notes.extend(self.new_venvs(&then, &now));
        notes.extend(self.gained_entries(project, audit)?);
        notes.extend(self.config_changes(project, &then, &now, &old_names)?);
        notes.extend(self.tests_in_helpers(project, audit));
        notes.extend(self.unscanned_sources(project, audit)?);
        notes.extend(self.gained_suppressions(project, scanner, audit, &old_names)?);
        Ok(notes)
    }

    /// At the base, the same command may have found its configuration in another folder, and so
    /// another root.
    fn displaced_config(&self, project: &Project, audit: &Audit) -> Option<String> {
        let (then, top) = (&self.revision.files, &self.revision.git.top);
        let here =
            project.working_directory.strip_prefix(&project.root).map(slashed).unwrap_or_default();
        let start = audit.selection.paths.first().unwrap_or(&here);
        let deleted = with_folders(start).filter(|folder| !folder.is_empty()).find_map(|folder| {
            let name = config::file_in(then, folder.as_ref())?;
            let is_gone = config::file_in(&project.files, folder.as_ref()).is_none();
            is_gone
                .then(|| format!("{} was deleted", config::described(&format!("{folder}/{name}"))))
        });
        let mut upwards = then.root().ancestors().take_while(|it| it.starts_with(top));
        let was_above = upwards.position(|it| config::file_in(then, it).is_some()) > Some(0);
        let new = config::described(project.config_name);
        deleted
            .or(was_above.then(|| format!("a new {new} takes this folder from the one above it")))
    }

    fn gained_entries(&self, project: &Project, audit: &Audit) -> Result<Vec<Note>> {
        let now = if audit.uses_baseline { &audit.baseline } else { &load_baseline(project)? };
        let entries = now.entries.iter().zip(self.origins(project, now));
        let gained = entries.filter(|(_, origin)| origin.is_none()).map(|((entry, line), _)| {
            let change = format!("the baseline gained an entry for {}: {entry}", entry.path);
            let way_back = "fix the finding and remove this line";
            self.growth(&project.config.baseline, &change, way_back).at(*line)
        });
        Ok(gained.collect())
    }

    fn config_changes(
        &self,
        project: &Project,
        then: &[String],
        now: &[String],
        old_names: &OldNames,
    ) -> Result<Vec<Note>> {
        let (old, new) = (&self.config, &project.config);
        if let Some(name) = self.config_name.filter(|_| !project.has_config) {
            let change = format!("{} was deleted", config::described(name));
            return Ok(vec![self.growth(name, &change, "restore it")]);
        }
        if serde_json::to_value(old).ok() == serde_json::to_value(new).ok() {
            return Ok(Vec::new());
        }
        let controls = controls::find(project)?;
        let (marked, unmarked): (Vec<_>, Vec<_>) =
            controls.iter().partition(|file| controls::has_marks(project, file));
        let [marked, unmarked] = [marked, unmarked]
            .map(|files| Vec::from_iter(files.into_iter().map(|file| &*file.path)));
        let files = weaker::Files {
            then,
            now,
            old_names,
            is_source: &|path| {
                Dialect::of(path).is_some()
                    || (old.scans(path) && self.revision.files.dialect(path).is_some())
            },
            marked_controls: &marked,
            unmarked_controls: &unmarked,
            context_by_name: crate::scan::context_by_name,
        };
        let weaker::Changes { weaker, notices } = weaker::compare(old, new, &files);
        let weaker = weaker.iter().map(|change| {
            let change = format!("the configuration is weaker: {change}");
            self.growth(project.config_name, &change, "undo that change")
        });
        Ok(weaker.chain(notices.iter().map(|it| self.notice(project.config_name, it))).collect())
    }
}
