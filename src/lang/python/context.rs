//! Which Python code is test code.

use crate::ir::TitleKind;

/// What pytest, unittest and Django collect, and the usual homes of their helpers.
pub(super) const TEST_FILES: &[&str] = &[
    "test_*.py",
    "*_test.py",
    "tests.py",
    "conftest.py",
    "test/",
    "tests/",
    "*_tests/",
    "/testing/",
];

/// How unittest's, pytest's and Django's set-up functions start.
const SETUP_PREFIXES: [&str; 6] =
    ["setUp", "asyncSetUp", "setup_method", "setup_function", "setup_class", "setup_module"];

/// `decorators` is their source text.
pub(super) fn title_kind(name: &str, decorators: &str) -> TitleKind {
    if decorators.contains("autouse") || SETUP_PREFIXES.iter().any(|start| name.starts_with(start))
    {
        TitleKind::Setup
    } else if name.starts_with("test") && !decorators.contains("fixture") {
        TitleKind::Test
    } else {
        TitleKind::Function
    }
}
