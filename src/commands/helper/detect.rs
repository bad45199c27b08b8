//! Finds which test runner the tests around a helper use.

use super::place::Place;
use super::runner::Runner;
use crate::error::{Error, Result};
use clap::ValueEnum;
use serde_json::Value;

/// How the names start of the files where a Python project lists its tools.
const PYTHON_MANIFESTS: [&str; 6] =
    ["pyproject.toml", "setup.", "tox.ini", "noxfile.py", "Pipfile", "requirements"];

/// The one runner that the project points to.
pub fn runner(place: &Place) -> Result<Runner> {
    let shown = place.project.shown(&place.path);
    let found = likely_runners(place);
    let names = |runners: &[Runner]| runners.iter().map(|each| each.name()).collect::<Vec<_>>();
    match found[..] {
        [only] => Ok(only),
        [] if for_language_of(place).is_empty() => Err(Error::new(
            format!("the extension of {shown} fits no test runner"),
            "name a JavaScript, TypeScript, Python or Rust file",
        )),
        [] => Err(Error::new(
            format!("nothing around {shown} says which test runner it is for"),
            format!("pass --runner with one of: {}", names(&for_language_of(place)).join(", ")),
        )),
        _ => Err(Error::new(
            format!("the tests around {shown} may use {}", names(&found).join(" or ")),
            "choose one with --runner",
        )),
    }
}

/// Those with the strongest signs: in the tests themselves, and then in the nearest folder.
pub fn likely_runners(place: &Place) -> Vec<Runner> {
    let candidates = for_language_of(place);
    let [first, _, ..] = candidates[..] else { return candidates };
    let having = |runners: &[Runner], has_sign: &dyn Fn(Runner) -> bool| {
        let found: Vec<_> = runners.iter().copied().filter(|&each| has_sign(each)).collect();
        (!found.is_empty()).then_some(found)
    };
    let tests = place.sources_around(first);
    let is_imported = |runner: Runner| {
        tests.iter().any(|test| runner.signs().imports.iter().any(|sign| test.contains(sign)))
    };
    if first.is_python() {
        // pytest runs unittest's tests too, so any sign of it decides.
        let is_used = |runner: &Runner| {
            is_imported(*runner) || place.folders().any(|folder| is_set_up(place, folder, *runner))
        };
        return candidates.into_iter().find(is_used).into_iter().collect();
    }
    let imported = having(&candidates, &is_imported);
    let among = imported.as_deref().unwrap_or(&candidates);
    let in_folder = |folder: &str| {
        let package = place.package_in(folder);
        let scripts = package["scripts"].as_object();
        let starts = |runner: Runner, script: &Value| starts(runner, script.as_str().unwrap_or(""));
        having(among, &|runner| starts(runner, &package["scripts"]["test"]))
            .or_else(|| {
                let all = || scripts.into_iter().flat_map(|scripts| scripts.values());
                having(among, &|runner| all().any(|script| starts(runner, script)))
            })
            .or_else(|| having(among, &|runner| is_set_up(place, folder, runner)))
    };
    place.folders().find_map(in_folder).or(imported).unwrap_or_default()
}

fn for_language_of(place: &Place) -> Vec<Runner> {
    let extension = place.stem_and_extension().1;
    let all = Runner::value_variants().iter().copied();
    let Some(one) = all.clone().find(|each| each.extensions().contains(&extension)) else {
        return Vec::new();
    };
    let language = |runner: Runner| (runner.is_javascript(), runner.is_python());
    all.filter(|&each| language(each) == language(one)).collect()
}

fn starts(runner: Runner, script: &str) -> bool {
    script.split(['&', '|', ';']).any(|command| {
        // As in `node_modules/.bin/jest`, `bin/jest.js` and `_mocha`.
        let programs = command.split_whitespace().filter_map(|word| word.rsplit('/').next());
        let mut words = programs.map(|word| word.trim_start_matches('_').trim_end_matches(".js"));
        let is_other_script = command.contains("bun run ") && runner == Runner::Bun;
        !is_other_script && runner.signs().command.iter().all(|wanted| words.any(|w| w == *wanted))
    })
}

/// Whether a folder has one of the runner's own files, or a manifest that names it.
fn is_set_up(place: &Place, folder: &str, runner: Runner) -> bool {
    let (files, signs) = (&place.project.files, runner.signs());
    let names = files.names_in(folder);
    let named = |starts: &'static [&str]| {
        names.iter().filter(move |name| starts.iter().any(|start| name.starts_with(start)))
    };
    let is_listed = |package: &str| {
        if runner.is_python() {
            let mut texts =
                named(&PYTHON_MANIFESTS).flat_map(|name| files.text([folder, name].concat()));
            return texts.any(|text| text.contains(package));
        }
        let manifest = place.package_in(folder);
        let lists = [&manifest, &manifest["devDependencies"], &manifest["dependencies"]];
        lists.iter().any(|list| list.get(package).is_some())
    };
    named(signs.files).next().is_some() || signs.package.is_some_and(is_listed)
}
