//! `fix` on Python.

use super::{assert_fixes, assert_leaves, with_helper};
use crate::project::Project;

const MINT: &str = "import tempfile\nwork = tempfile.mkdtemp(prefix='a-')\n";

fn project() -> Project {
    with_helper("pytest", "tests/scratch.py")
}

#[test]
fn mints_are_converted_and_unused_imports_go() {
    assert_fixes(
        &project(),
        "tests/test_a.py",
        r#""""Tests."""
from __future__ import annotations

import os, tempfile
from tempfile import (
    gettempdir,
    mkstemp,
)

one = tempfile.mkdtemp()
two = tempfile.mkdtemp("", f"b-{one}")
three = tempfile.mkdtemp(dir=gettempdir(), prefix="c-")
"#,
        r#""""Tests."""
from __future__ import annotations

import os
from tempfile import (
    mkstemp,
)
from scratch import scratch_dir

one = scratch_dir("tmp")
two = scratch_dir(f"b-{one}")
three = scratch_dir("c-")
"#,
    );
}

#[test]
fn a_default_prefix_does_not_end_the_f_string_around_it() {
    assert_fixes(
        &project(),
        "tests/test_a.py",
        "import tempfile\nlog = f\"{tempfile.mkdtemp()}/log\"\n",
        "from scratch import scratch_dir\nlog = f\"{scratch_dir('tmp')}/log\"\n",
    );
}

#[test]
fn an_import_that_is_still_used_stays() {
    assert_fixes(
        &project(),
        "tests/test_a.py",
        "import tempfile\nwork = tempfile.mkdtemp(prefix='a-')\nother: tempfile.TemporaryDirectory\n",
        "import tempfile\nfrom scratch import scratch_dir\nwork = scratch_dir('a-')\nother: tempfile.TemporaryDirectory\n",
    );
}

#[test]
fn a_fixture_of_the_same_name_gets_an_alias_below_the_docstring() {
    assert_fixes(
        &project(),
        "tests/test_a.py",
        "'''Tests.'''\ndef test_a(scratch_dir):\n    import tempfile\n    tempfile.mkdtemp(prefix='a-')\n",
        "'''Tests.'''\nfrom scratch import scratch_dir as approved_scratch_dir\n\
         def test_a(scratch_dir):\n    approved_scratch_dir('a-')\n",
    );
}

#[test]
fn in_a_package_the_import_is_relative_if_the_files_own_are() {
    let project = project().with("tests/__init__.py", "").with("tests/unit/__init__.py", "");
    let call = "work = scratch_dir('a-')\n";
    assert_fixes(
        &project,
        "tests/unit/test_a.py",
        MINT,
        &format!("from tests.scratch import scratch_dir\n{call}"),
    );
    assert_fixes(
        &project,
        "tests/unit/test_a.py",
        &format!("from . import other\n{MINT}"),
        &format!("from . import other\nfrom ..scratch import scratch_dir\n{call}"),
    );
    assert_fixes(
        &project,
        "tests/unit/test_a.py",
        &format!("from ..scratch import other\n{MINT}"),
        &format!("from ..scratch import other, scratch_dir\n{call}"),
    );
}

#[test]
fn a_helper_that_pytest_would_not_find_comes_with_a_warning() {
    let project = project().with("tests/unit/test_a.py", MINT);
    std::fs::remove_file(project.path("tests/conftest.py")).unwrap();
    project
        .run("fix --diff")
        .exits(0)
        .says("+from tests.scratch import scratch_dir")
        .says("pythonpath");
    project.write("tests/conftest.py", "");
    project.run("fix --diff").exits(0).says("+from scratch import scratch_dir").omits("pythonpath");
}

#[test]
fn the_import_starts_at_a_folder_that_pytest_puts_on_the_path() {
    let project = with_helper("pytest", "tests/support/scratch.py").with("conftest.py", "");
    std::fs::remove_file(project.path("tests/conftest.py")).unwrap();
    let fixed =
        |module: &str| format!("from {module} import scratch_dir\nwork = scratch_dir('a-')\n");
    assert_fixes(&project, "tests/test_a.py", MINT, &fixed("support.scratch"));
    project.write("tests/unit/test_b.py", MINT);
    project
        .run("fix --diff")
        .exits(0)
        .says("+from tests.support.scratch import")
        .omits("pythonpath");
    project.write("tests/conftest.py", "");
    assert_fixes(&project, "tests/unit/test_b.py", MINT, &fixed("support.scratch"));
}

#[test]
fn what_is_left_is_listed_with_the_reason() {
    let project = project();
    for (code, reason) in [
        ("tempfile.mkstemp()", "returns something else"),
        ("tempfile.NamedTemporaryFile(delete=False)", "returns something else"),
        ("tempfile.mkdtemp(suffix='.git')", "a suffix"),
        ("tempfile.mkdtemp(dir='.')", "not made directly in the shared root"),
        ("tempfile.mkdtemp(dir='/tmp/sub')", "not made directly in the shared root"),
    ] {
        assert_leaves(&project, "tests/test_a.py", &format!("import tempfile\n{code}\n"), reason);
    }
}
