//! A `conftest.py` that lets every test import a Python helper.
//!
//! pytest puts only two kinds of folder on `sys.path`: that of a test and that of a `conftest.py` above it, or, for one
//! in a package, the folder around the package.

use super::Runner;
use super::changes::Change;
use super::place::Place;
use std::path::Path;

const CONFTEST: &str = "conftest.py";

/// `None` when the tests can import the helper as they are.
pub fn if_needed(place: &Place) -> Option<Change> {
    let (folder, _) = place.tests_around(Runner::Pytest);
    let (root, helper) = (&place.project.root, place.file());
    let has_conftest = |above: &str| root.join(above).join(CONFTEST).symlink_metadata().is_ok();
    let mut above = place.folders().filter(|above| above.len() <= folder.len());
    if place.file_name() == CONFTEST || above.any(has_conftest) {
        return None;
    }
    let is_out_of_reach = |test: &Path| {
        let on_path = test.ancestors().skip(1).find(|folder| !folder.join("__init__.py").is_file());
        on_path.is_some_and(|on_path| !helper.starts_with(on_path))
    };
    let mut files = ignore::Walk::new(root.join(folder)).flatten();
    files.any(|file| is_test(file.path()) && is_out_of_reach(file.path())).then(|| {
        let purpose =
            "\"\"\"With this file here, pytest lets the tests in every folder below import the temp helper.\"\"\"\n";
        Change::new_file(&[folder, CONFTEST].concat(), purpose.to_owned())
    })
}

fn is_test(file: &Path) -> bool {
    let stem = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".py"));
    stem.is_some_and(|stem| {
        stem.starts_with("test_") || stem.ends_with("_test") || stem == "conftest"
    })
}
