//! `init --gate`: which verdicts fail the check.

use crate::diagnostic::{Finding, Verdict};
use crate::error::{Error, Result};
use crate::words::{count_of, grouped};
use crate::workspace::config::rewrite;
use crate::workspace::project::Project;

/// What the `leaks` gate allows.
const HARMLESS: [Verdict; 2] = [Verdict::Cleaned, Verdict::NotCreated];
const TEMPLATE: &str = include_str!("../../../templates/tmplint.toml");

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Gate {
    /// Fail on what may leak; let cleaned mints and test data pass
    Leaks,
    /// Fail on every finding, to send all of them through one helper (the default)
    All,
}

/// The configuration for a gate, without floors. `None` if the project's own will do as it is.
pub fn configuration(project: &Project, gate: Option<Gate>) -> Result<Option<Vec<u8>>> {
    let (name, allow) = (project.config_name, &project.config.allow);
    let Some(saved) = project.read_saved(name)?.filter(|_| project.has_config) else {
        let line = if gate == Some(Gate::Leaks) { "allow =" } else { "# allow =" };
        return Ok(Some(TEMPLATE.replace("# allow =", line).into_bytes()));
    };
    match gate {
        None => Ok(None),
        Some(Gate::All) if allow.is_empty() => Ok(None),
        Some(Gate::Leaks) if HARMLESS.iter().all(|verdict| allow.contains(verdict)) => Ok(None),
        Some(Gate::Leaks) if allow.is_empty() => {
            rewrite::edit(&saved, name, |document| rewrite::set_allow(document, &HARMLESS))
                .map(Some)
        }
        Some(_) => Err(Error::new(
            format!("the `allow` in {} is not that of this gate", project.shown(name)),
            "change or remove `allow`, or leave `--gate` out",
        )),
    }
}

/// What the `leaks` gate would hold of these findings, if the project has not chosen it.
pub fn alternative(project: &Project, held: &[&Finding]) -> String {
    if !project.config.allow.is_empty() {
        return String::new();
    }
    let fewer = held.iter().filter(|finding| !HARMLESS.contains(&finding.verdict)).count();
    format!(
        "\nEvery new finding will fail, even one that cleans up. `--gate leaks` fails only on what may leak, and\n\
         would hold {} of {}. To change to it, set `allow = {:?}` in {}\n\
         and run `tmplint ratchet --update`.\n",
        grouped(fewer),
        count_of(held.len(), "finding"),
        HARMLESS.map(Verdict::name),
        project.config_name,
    )
}
