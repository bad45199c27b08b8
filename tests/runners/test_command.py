"""What `tmplint helper` refuses, and how it edits configuration."""

import shutil
import tomllib

import pytest

from project import Project

JAVASCRIPT_TESTS = ["**/*.test.*", "**/*.spec.*", "**/test/**", "**/tests/**", "**/__tests__/**"]


def assert_refused(project: Project, runner: str, path: str, cause: str) -> None:
    before = project.snapshot()
    result = project.helper(runner, path)
    assert (result.returncode, result.stdout) == (2, "")
    error, remedy = result.stderr.splitlines()
    assert cause in error
    assert remedy.startswith("help: ")
    assert project.snapshot() == before


def helpers(project: Project, config: str = "tmplint.toml") -> list[dict[str, object]]:
    return tomllib.loads(project.read(config))["helper"]


@pytest.mark.parametrize(
    ("runner", "path", "cause"),
    [
        ("node", "test/scratch.py", "does not fit"),
        ("node", "test/scratch", "does not fit"),
        ("node", "test/scratch.d.ts", "does not fit"),
        ("vitest", "test/scratch.cjs", "does not fit"),
        ("bun", "test/scratch.cts", "does not fit"),
        ("pytest", "tests/scratch.pyi", "does not fit"),
        ("cargo", "tests/scratch.js", "does not fit"),
        ("pytest", "tests/scratch-dir.py", "not a module's name"),
        ("node", "../scratch.mjs", "outside the project"),
        ("node", "new/../../scratch.mjs", "outside the project"),
        ("node", "link/scratch.mjs", "outside the project"),
        ("node", "test\\scratch.mjs", "cannot be named"),
        ("node", "taken.mjs", "already exists"),
        ("node", "dangling.mjs", "already exists"),
        ("node", "taken.mjs/scratch.mjs", "cannot write"),
        ("node", "./registered.mjs", "already registered"),
    ],
)
def test_refuses_a_path(project: Project, runner: str, path: str, cause: str) -> None:
    project.write("taken.mjs", "// mine")
    project.write("tmplint.toml", '[[helper]]\npath = "registered.mjs"\n')
    (project.root / "link").symlink_to(project.temp)
    (project.root / "dangling.mjs").symlink_to("nowhere")
    assert_refused(project, runner, path, cause)


@pytest.mark.parametrize(
    ("runner", "file", "text"),
    [
        ("node", "tmplint.toml", "exlude = []"),
        ("node", "package.json", "{"),
        ("bun", "bunfig.toml", "[test"),
        ("bun", "bunfig.toml", "[test]\npreload = 1"),
    ],
)
def test_refuses_broken_configuration(project: Project, runner: str, file: str, text: str) -> None:
    project.write(file, text)
    assert_refused(project, runner, "test/scratch.js", file)


def test_takes_everything_back_when_the_last_write_fails(project: Project) -> None:
    project.write("app/bunfig.toml", "# mine\n")
    project.root.chmod(0o555)
    assert_refused(project, "bun", "app/test/support/scratch.ts", "tmplint.toml")


@pytest.mark.parametrize(
    ("runner", "path", "callers"),
    [
        ("node", "test/scratch.mjs", ["test/**"]),
        ("vitest", "app/src/__tests__/support/scratch.ts", ["app/src/__tests__/**"]),
        ("node", "tests/unit/spec/scratch.cjs", ["tests/unit/spec/**"]),
        ("node", "[id]/test/scratch.mjs", ["\\[id\\]/test/**"]),
        ("node", "checks/scratch.mjs", ["checks/**"]),
        ("node", "scratch.mjs", JAVASCRIPT_TESTS),
        ("vitest", "src/support/scratch.ts", ["src/" + pattern for pattern in JAVASCRIPT_TESTS]),
        ("pytest", "scratch.py", ["**/test_*.py", "**/*_test.py", "**/conftest.py", "**/tests/**"]),
        ("cargo", "tests/common/mod.rs", ["tests/**"]),
        ("cargo", "src/scratch.rs", ["src/**"]),
    ],
)
def test_registers_the_helper_for_the_tests_around_it(
    project: Project, runner: str, path: str, callers: list[str]
) -> None:
    name = "scratch_dir" if runner in ("pytest", "cargo") else "scratchDir"
    said = project.add_helper(runner, path)
    assert helpers(project) == [{"path": path, "name": name, "for": callers}]
    assert f'{name}("report-")' in said
    assert "tmplint fix --diff" in said


def test_keeps_comments_and_other_helpers(project: Project) -> None:
    config = '# ours\r\nexclude = ["vendor/**"]  # theirs\r\n\r\n[floor]\r\nbaseline = 0\r\n# the end\r\n'
    (project.root / "tmplint.toml").write_bytes(config.encode())
    project.add_helper("node", "test/scratch.mjs")
    project.add_helper("pytest", "scratch.py", cwd="test")
    assert project.read("tmplint.toml").startswith(config)
    assert [helper["path"] for helper in helpers(project)] == ["test/scratch.mjs", "test/scratch.py"]


def test_uses_the_nearest_configuration(project: Project) -> None:
    project.write("app/tmplint.toml", "")
    assert project.helper("node", "app/test/scratch.mjs").returncode == 0
    assert helpers(project, "app/tmplint.toml")[0]["path"] == "test/scratch.mjs"
    assert not (project.root / "tmplint.toml").exists()


def test_outside_git_the_root_is_the_working_directory(project: Project) -> None:
    shutil.rmtree(project.root / ".git")
    (project.root / "test").mkdir()
    project.add_helper("node", "test/scratch.mjs")
    assert helpers(project)[0]["path"] == "test/scratch.mjs"


def test_the_nearest_package_decides_the_module_type(project: Project) -> None:
    project.write("package.json", '{ "type": "module" }')
    project.write("old/package.json", "{}")
    assert "require(" in project.add_helper("node", "old/test/scratch.js")
    assert "module.exports" in project.read("old/test/scratch.js")
    project.add_helper("node", "new/test/scratch.js")
    assert "export function" in project.read("new/test/scratch.js")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# mine\n[install]\nexact = true\n", '# mine\n[install]\nexact = true\n\n[test]\npreload = ["./test/s.ts"]\n'),
        ('[test]\npreload = "./a.ts"  # why\n', '[test]\npreload = ["./a.ts", "./test/s.ts"]  # why\n'),
        ('test = { preload = ["./a.ts"] }\n', 'test = { preload = ["./a.ts", "./test/s.ts"] }\n'),
        ('test.preload = ["./test/s.ts"]\n', 'test.preload = ["./test/s.ts"]\n'),
    ],
)
def test_adds_to_the_preloads_of_bun(project: Project, before: str, after: str) -> None:
    project.write("bunfig.toml", before)
    project.add_helper("bun", "test/s.ts")
    assert project.read("bunfig.toml") == after


def test_a_new_bunfig_goes_beside_the_package(project: Project) -> None:
    project.write("app/package.json", "{}")
    assert "app/bunfig.toml" in project.add_helper("bun", "app/test/s.ts")
    assert project.read("app/bunfig.toml") == '[test]\npreload = ["./test/s.ts"]\n'
