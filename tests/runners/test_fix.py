"""`fix --leaks` on the suites in tests/idioms, each with its real runner. With FAIL set, a suite's tests fail."""

import os
import re
from pathlib import Path

import pytest

from project import TOOLS, Project

IDIOMS = Path(__file__).parent.parent / "idioms"
MORE = TOOLS / "more-runners" / "node_modules" / ".bin"
TYPES = str(TOOLS / "node" / "node_modules" / "@types")
COMMANDS = {
    "node": ["node", "--test", "test/cache.test.mjs", "test/lifetimes.test.mjs"],
    "vitest": ["vitest", "run"],
    "jest": ["jest", "--cacheDirectory=node_modules/.cache"],
    "mocha": ["mocha"],
    "bun": ["bun", "test"],
    "ava": [str(MORE / "ava")],
    "playwright": [str(MORE / "playwright"), "test", "--workers=1"],
    "deno": [str(MORE / "deno"), "test", "--allow-read", "--allow-write", "--allow-env", "--no-check"],
    "pytest": ["pytest", "-p", "no:cacheprovider"],
    "unittest": ["python", "-m", "unittest", "discover", "-s", "tests"],
    "django": ["python", "-m", "django", "test", "tests", "--settings=settings", "--parallel=2"],
}
PACKAGES = {"vitest": ("node", "vitest"), "ava": ("more-runners", "ava"), "playwright": ("more-runners", "@playwright")}
# What the runners themselves keep in the temp root.
RETAINED = re.compile(r"pytest-of-|playwright-transform-cache")


def write_suite(project: Project, runner: str) -> None:
    for diff in (IDIOMS / runner).rglob("*.diff"):
        file = project.root / diff.relative_to(IDIOMS / runner).with_suffix("")
        file.parent.mkdir(exist_ok=True)
        file.write_text("".join(line[1:] + "\n" for line in diff.read_text().splitlines() if not line.startswith("+")))
    if runner in PACKAGES:
        project.link_packages(*PACKAGES[runner])


def cure(project: Project) -> None:
    assert "; 0 left." in project.succeed(os.environ["TMPLINT"], "fix", "--leaks").stdout


@pytest.mark.parametrize("runner", COMMANDS)
def test_a_cured_suite_leaves_nothing_whether_it_passes_or_fails(project: Project, runner: str) -> None:
    def leftovers(temp: str, *, fails: bool) -> list[str]:
        folder = project.temp / temp
        folder.mkdir()
        variables = {"TMPDIR": str(folder), "DENO_DIR": str(project.temp / "deno"), "DENO_NO_UPDATE_CHECK": "1"}
        result = project.run(*COMMANDS[runner], **variables, **({"FAIL": "1"} if fails else {}))
        assert (result.returncode != 0) == fails, result.stdout + result.stderr
        return [path.name for path in folder.iterdir() if not RETAINED.match(path.name)]

    write_suite(project, runner)
    assert leftovers("before", fails=False)
    cure(project)
    assert leftovers("passing", fails=False) == []
    assert leftovers("failing", fails=True) == []


@pytest.mark.parametrize("runner", ["pytest", "unittest", "django"])
def test_cured_python_is_lint_clean_and_type_correct(project: Project, runner: str) -> None:
    write_suite(project, runner)
    cure(project)
    project.succeed("ruff", "check", "--isolated", "--select=E,F,I,B", "tests")
    project.succeed("ruff", "format", "--isolated", "--diff", "tests")
    project.succeed("mypy", "--check-untyped-defs", "--ignore-missing-imports", "--follow-imports=skip", "tests")


@pytest.mark.parametrize("runner", ["vitest", "bun", "playwright"])
def test_cured_typescript_is_type_correct(project: Project, runner: str) -> None:
    write_suite(project, runner)
    cure(project)
    options = ["--noEmit", "--strict", "--noUnusedLocals", "--skipLibCheck", "--module", "preserve"]
    types = ["--typeRoots", TYPES, "--types", "bun" if runner == "bun" else "node"]
    project.succeed("tsc", *options, *types, *map(str, project.root.glob("test*/*.ts")))
