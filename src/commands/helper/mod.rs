//! `tmplint helper`

mod changes;
mod conftest;
mod place;
mod template;

use super::Terminal;
use crate::error::{Error, Result};
use crate::output::escape;
use changes::Change;
use place::Place;
use std::fmt::Write;
use std::path::PathBuf;
use template::Idiom;

#[derive(clap::Args)]
pub struct Arguments {
    /// The test runner that the helper works with
    #[arg(long)]
    runner: Runner,
    /// The file to write; for JavaScript, its extension chooses ESM, CommonJS or TypeScript
    path: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Runner {
    Node,
    Vitest,
    Bun,
    Pytest,
    Cargo,
}

impl Runner {
    fn function(self) -> &'static str {
        match self {
            Self::Node | Self::Vitest | Self::Bun => "scratchDir",
            Self::Pytest | Self::Cargo => "scratch_dir",
        }
    }

    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Node => &["js", "mjs", "cjs", "ts", "mts", "cts"],
            Self::Vitest | Self::Bun => &["js", "mjs", "ts", "mts"],
            Self::Pytest => &["py"],
            Self::Cargo => &["rs"],
        }
    }

    /// How its tests are told from the code around them.
    fn test_files(self) -> &'static [&'static str] {
        match self {
            Self::Node | Self::Vitest | Self::Bun => {
                &["**/*.test.*", "**/*.spec.*", "**/test/**", "**/tests/**", "**/__tests__/**"]
            }
            Self::Pytest => &["**/test_*.py", "**/*_test.py", "**/conftest.py", "**/tests/**"],
            Self::Cargo => &["**/tests/**"],
        }
    }
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<u8> {
    let runner = arguments.runner;
    let place = Place::of(&arguments.path)?;
    check_name(&place, runner)?;
    check_vacant(&place)?;
    let (idiom, callers) = (place.idiom(runner)?, place.callers(runner));
    let mut changes = vec![Change::new_file(&place.path, template::render(runner, idiom))];
    let mut setup = String::new();
    if runner == Runner::Bun {
        let preload = Change::bun_preload(&place)?;
        let bunfig = escape::line(&place.project.shown(&preload.path)).to_string();
        setup = format!("It is preloaded by {bunfig}; run `bun test` in that file's folder.\n");
        changes.push(preload);
    }
    if let Some(conftest) =
        (runner == Runner::Pytest).then(|| conftest::if_needed(&place)).flatten()
    {
        let shown = escape::line(&place.project.shown(&conftest.path)).to_string();
        setup = format!(
            "Wrote {shown} too, so that pytest lets the tests in other folders import it.\n"
        );
        changes.push(conftest);
    }
    changes.push(Change::registration(&place, runner, &callers)?);
    changes::apply(&place, &changes)?;

    let (helper, config) =
        (place.project.shown(&place.path), place.project.shown(place.project.config_name));
    let wrote =
        format!("Wrote {helper}, and registered it in {config} for {}.", callers.join(", "));
    let mut out = format!(
        "{}\n{setup}\nCall it like this, with the import's path adjusted:\n\n",
        escape::line(&wrote)
    );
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
    if matches!(runner, Runner::Pytest | Runner::Cargo) && !is_identifier {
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
        (Runner::Pytest, _) => {
            let is_package =
                place.file().with_file_name("__init__.py").is_file() && folder.is_none();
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
