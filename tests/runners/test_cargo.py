"""The guard for `cargo test`."""

import os
import shutil
from pathlib import Path

import pytest

from project import Project

TESTS = """
    mod scratch;

    use scratch::scratch_dir;
    use std::os::unix::fs::{symlink, PermissionsExt};
    use std::{env, fs, path::Path};

    fn chmod(path: impl AsRef<Path>, mode: u32) {
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    }

    #[test]
    fn makes_fresh_private_directories() {
        let (first, second) = (scratch_dir("first-"), scratch_dir("second-"));
        assert_ne!(first.path(), scratch_dir("first-").path());
        assert_eq!(second.parent(), Some(&*env::temp_dir()));
        assert_eq!(fs::metadata(&first).unwrap().permissions().mode() & 0o777, 0o700);
        assert!(env::var_os("FAIL").is_none());
    }

    #[test]
    fn leaves_awkward_directories() {
        let outsider = fs::canonicalize("outsider").unwrap();
        let locked = scratch_dir("locked-");
        fs::create_dir_all(locked.join("a/b")).unwrap();
        fs::write(locked.join("a/b/file"), "").unwrap();
        symlink(&outsider, locked.join("a/link")).unwrap();
        chmod(locked.join("a/b"), 0o500);
        assert!(fs::remove_file(locked.join("a/b/file")).is_err());
        chmod(locked.join("a"), 0);
        chmod(&locked, 0o500);
        let (renamed, home, replaced) = (scratch_dir("renamed-"), scratch_dir(""), scratch_dir("replaced-"));
        fs::rename(&renamed, home.join("moved")).unwrap();
        fs::remove_dir(&replaced).unwrap();
        symlink(&outsider, &replaced).unwrap();
    }
"""


def set_up(project: Project, edition: str) -> None:
    project.write("Cargo.toml", f'[package]\nname = "sample"\nversion = "0.1.0"\nedition = "{edition}"\n[workspace]\n')
    project.write("tests/sample.rs", "")
    assert "mod scratch;" in project.add_helper("cargo", "tests/scratch/mod.rs")
    project.write("tests/sample.rs", TESTS)


def test_cargo(project: Project) -> None:
    set_up(project, "2021")
    project.plant_outsider()
    project.assert_clean_pass(project.run("cargo", "test", "--offline", "--", "--nocapture"), "2 passed")
    project.assert_outsider_intact()
    # The harness captures a test's stderr, and shows it in the report of its failure.
    project.assert_kept(project.run("cargo", "test", "--offline", FAIL="1"), {"first", "second"}, "stdout")


def test_kept_directories_are_pruned(project: Project) -> None:
    set_up(project, "2021")
    project.assert_pruned_after_three_runs(
        lambda **variables: project.run("cargo", "test", "--offline", "--test", "sample", "fresh", **variables), 2
    )


@pytest.mark.parametrize("edition", ["2021", "2024"])
def test_the_helper_is_lint_free(project: Project, edition: str) -> None:
    set_up(project, edition)
    project.succeed("rustfmt", "--check", "--edition", edition, "tests/scratch/mod.rs")
    project.succeed("cargo", "clippy", "--offline", "--tests", "--", "-D", "warnings")


def test_fix_leaks(project: Project) -> None:
    # tmplint's own build has left tempfile in cargo's cache.
    project.write(
        "Cargo.toml", '[package]\nname = "sample"\nedition = "2021"\n[dev-dependencies]\ntempfile = "3"\n[workspace]\n'
    )
    project.write("tests/sample.rs", (Path(__file__).parents[2] / "fixtures/guards/before.rs").read_text())
    project.write("src/lib.rs", "")
    test = ["cargo", "test", "--offline", "--test", "sample"]
    assert "11 passed" in project.succeed(*test).stdout
    assert len(list(project.temp.iterdir())) == 10
    shutil.rmtree(project.temp)
    project.temp.mkdir()

    project.succeed(os.environ["TMPLINT"], "fix", "--leaks")
    passed = project.run(*test)
    project.assert_clean_pass(passed, "11 passed")
    assert "warning" not in passed.stderr
    failed = project.run(*test, FAIL="1")
    assert ("4 failed" in failed.stdout, list(project.temp.iterdir())) == (True, [])
    project.succeed("cargo", "clippy", "--offline", "--tests", "--", "-D", "warnings")
    project.succeed("rustfmt", "--check", "--edition", "2021", "tests/sample.rs")
