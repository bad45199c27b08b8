//! `tmplint helper`

mod changes;
mod conftest;
mod detect;
mod place;
mod runner;
mod template;

use super::Terminal;
use crate::error::{Error, Result};
use crate::output::escape;
use changes::Change;
use place::Place;
use runner::Runner;
use std::fmt::Write;
use std::path::PathBuf;
use template::Idiom;

#[derive(clap::Args)]
pub struct Arguments {
    /// The test runner that the helper works with [default: the one that the project uses]
    #[arg(long)]
    runner: Option<Runner>,
    /// The file to write; for JavaScript, its extension chooses ESM, CommonJS or TypeScript
    path: PathBuf,
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<u8> {
    let place = Place::of(&arguments.path)?;
    let runner = arguments.runner.map_or_else(|| detect::runner(&place), Ok)?;
    check_name(&place, runner)?;
    check_vacant(&place)?;
    let (idiom, callers) = (place.idiom(runner)?, place.callers(runner));
    let mut changes = vec![Change::new_file(&place.path, template::render(runner, idiom))];
    let setup = set_up(&place, runner, &mut changes)?;
    changes.push(Change::registration(&place, runner, &callers)?);
    changes::apply(&place, &changes)?;

    let (helper, config) =
        (place.project.shown(&place.path), place.project.shown(place.project.config_name));
    let wrote =
        format!("Wrote {helper}, and registered it in {config} for {}.", callers.join(", "));
    let mut out = String::new();
    if arguments.runner.is_none() {
        _ = writeln!(out, "The tests use {}; --runner chooses another.", runner.name());
    } else {
        warn_of_another_runner(&place, runner, terminal);
    }
    [wrote].iter().chain(&setup).for_each(|line| _ = writeln!(out, "{}", escape::line(line)));
    out += "\nCall it like this, with the import's path adjusted:\n\n";
    usage(&place, runner, idiom)
        .iter()
        .for_each(|line| _ = writeln!(out, "    {}", escape::line(line)));
    out += match runner {
        Runner::Cargo => {
            "\nNext, `tmplint report` shows the places to convert; `tmplint fix --diff` leaves Rust alone.\n"
        }
        _ => "\nNext, `tmplint fix --diff` previews moving the tests' temp directories to it.\n",
    };
    terminal.print(&out).map(|()| 0)
}

/// Adds the change that connects the helper to its runner, if one is needed, and says so.
fn set_up(place: &Place, runner: Runner, changes: &mut Vec<Change>) -> Result<Option<String>> {
    let shown = |change: &Change| place.project.shown(&change.path);
    let (change, said) = match runner {
        Runner::Bun => {
            let change = Change::bun_preload(place)?;
            let file = shown(&change);
            (
                Some(change),
                format!("It is preloaded by {file}; run `bun test` in that file's folder."),
            )
        }
        Runner::Pytest => match conftest::registration(place)? {
            Some(change) => {
                let file = shown(&change);
                (Some(change), format!("{file} now imports its hook, so that it sees failures."))
            }
            None => {
                let hook = conftest::HOOK;
                (
                    None,
                    format!(
                        "To keep a failing test's directories, import its `{hook}` in a conftest.py."
                    ),
                )
            }
        },
        Runner::Mocha => (
            None,
            "With `mocha --parallel`, pass it to `--require`, so that it sees failures.".into(),
        ),
        _ => return Ok(None),
    };
    changes.extend(change);
    Ok(Some(said))
}

/// A helper for one JavaScript runner may remove nothing under another.
fn warn_of_another_runner(place: &Place, chosen: Runner, terminal: &Terminal) {
    if !chosen.is_javascript() {
        return;
    }
    let likely = detect::likely_runners(place);
    if let (Some(other), false) = (likely.first(), likely.contains(&chosen)) {
        let (chosen, other) = (chosen.name(), other.name());
        terminal.warn(&format!(
            "these tests seem to use {other}, under which the helper for {chosen} may remove nothing"
        ));
        terminal.help(&format!(
            "if so, delete the file and its `[[helper]]`, and run this again with `--runner {other}`"
        ));
    }
}

fn check_name(place: &Place, runner: Runner) -> Result<()> {
    let shown = place.project.shown(&place.path);
    let (stem, extension) = place.stem_and_extension();
    let is_declaration = extension.ends_with("ts") && stem.ends_with(".d");
    if stem.is_empty() || is_declaration || !runner.extensions().contains(&extension) {
        return Err(Error::new(
            format!("the extension of {shown} does not fit this runner"),
            format!("name a source file that ends in .{}", runner.extensions().join(", .")),
        ));
    }
    let is_identifier = !stem.starts_with(char::is_numeric)
        && stem.chars().all(|c| c.is_alphanumeric() || c == '_');
    if !runner.is_javascript() && !is_identifier {
        return Err(Error::new(
            format!("{shown} could not be imported, because `{stem}` is not a module's name"),
            format!("use letters, digits and underscores, as in scratch.{extension}"),
        ));
    }
    Ok(())
}

fn check_vacant(place: &Place) -> Result<()> {
    let shown = place.project.shown(&place.path);
    if place.file().symlink_metadata().is_ok() {
        return Err(Error::new(
            format!("{shown} already exists, and `helper` overwrites nothing"),
            "choose another path, or delete that file first",
        ));
    }
    if place.project.config.helper.iter().any(|helper| *helper.path == place.path) {
        return Err(Error::new(
            format!(
                "{shown} is already registered in {}",
                place.project.shown(place.project.config_name)
            ),
            "choose another path, or remove its `[[helper]]` first",
        ));
    }
    Ok(())
}

/// An import and a call, as a test beside the helper would write them.
fn usage(place: &Place, runner: Runner, idiom: Idiom) -> [String; 2] {
    let (stem, _) = place.stem_and_extension();
    let folder = place.path.rsplit('/').nth(1).filter(|_| matches!(stem, "mod" | "__init__"));
    let (module, file) = (folder.unwrap_or(stem), place.file_name());
    let call = "const dir = scratchDir(\"report-\");".to_owned();
    match (runner, idiom) {
        (Runner::Pytest | Runner::Unittest, _) => {
            let is_package =
                place.project.files.is_file(place.file().with_file_name("__init__.py"))
                    && folder.is_none();
            let dot = if is_package { "." } else { "" };
            [
                format!("from {dot}{module} import scratch_dir"),
                "directory = scratch_dir(\"report-\")".to_owned(),
            ]
        }
        (Runner::Cargo, _) => {
            [format!("mod {module};"), format!("let dir = {module}::scratch_dir(\"report-\");")]
        }
        (_, Idiom::CommonJs) => [format!("const {{ scratchDir }} = require(\"./{file}\");"), call],
        _ => [format!("import {{ scratchDir }} from \"./{file}\";"), call],
    }
}
