//! Whether a crate's tests can use `tempfile`.

use crate::workspace::files::Files;
use std::path::Path;
use toml::{Table, Value};

/// What to run if the package that holds a file lacks the dependency.
pub(super) fn missing_dependency(files: &Files, path: &str) -> Option<String> {
    let package = Path::new(path).ancestors().skip(1).find_map(|folder| {
        let manifest: Table = files.text(folder.join("Cargo.toml")).ok()?.parse().ok()?;
        manifest.contains_key("package").then_some((folder, manifest))
    });
    let mut place = String::new();
    if let Some((folder, manifest)) = package {
        let mut listed = ["dependencies", "dev-dependencies"]
            .into_iter()
            .filter_map(|it| manifest.get(it)?.get("tempfile"));
        if listed.any(|it| it.get("optional") != Some(&Value::Boolean(true))) {
            return None;
        }
        if folder != Path::new("") {
            place = format!(" in {}", folder.display());
        }
    }
    Some(format!("the tests now need a dependency: run `cargo add --dev tempfile`{place}"))
}
