"""A throwaway project with a temp root of its own. `.ci/runners` installs the tools and runs these tests."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from textwrap import dedent

TOOLS = Path(os.environ["TMPLINT_TOOLS"])
# Without its capabilities, root is bound by permissions like any user, yet can still reach tools in root's home.
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []

Result = subprocess.CompletedProcess[str]


class Project:
    def __init__(self, folder: Path) -> None:
        self.root = folder / "project"
        self.temp = folder / "temp"
        self.root.mkdir()
        self.temp.mkdir()
        self.succeed("git", "init", "--quiet")

    def write(self, path: str, text: str) -> None:
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(dedent(text).encode())

    def read(self, path: str) -> str:
        return (self.root / path).read_bytes().decode()

    def snapshot(self) -> dict[Path, bytes | None]:
        """Everything in and beside the project."""
        return {path: path.read_bytes() if path.is_file() else None for path in self.root.parent.rglob("*")}

    def link_packages(self, installation: str, *packages: str) -> None:
        (self.root / "node_modules").mkdir(exist_ok=True)
        for package in packages:
            (self.root / "node_modules" / package).symlink_to(TOOLS / installation / "node_modules" / package)

    def run(self, *command: str, cwd: str = ".", **variables: str) -> Result:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        quiet = {"NO_COLOR": "1", "NODE_DISABLE_COMPILE_CACHE": "1", "DO_NOT_TRACK": "1"}
        return subprocess.run(
            [*UNPRIVILEGED, *command],
            cwd=self.root / cwd,
            env=inherited | quiet | {"TMPDIR": str(self.temp)} | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
            check=False,
        )

    def succeed(self, *command: str, cwd: str = ".") -> Result:
        result = self.run(*command, cwd=cwd)
        assert result.returncode == 0, result.stdout + result.stderr
        return result

    def helper(self, runner: str, path: str, cwd: str = ".") -> Result:
        return self.run(os.environ["TMPLINT"], "helper", "--runner", runner, path, cwd=cwd)

    def add_helper(self, runner: str, path: str, cwd: str = ".") -> str:
        result = self.helper(runner, path, cwd)
        assert result.returncode == 0, result.stderr
        self.succeed(os.environ["TMPLINT"], "check", cwd=cwd)
        return result.stdout

    def plant_outsider(self) -> None:
        """A read-only folder for symlinks to point at."""
        self.write("outsider/file", "intact")
        (self.root / "outsider").chmod(0o555)

    def assert_outsider_intact(self) -> None:
        assert self.read("outsider/file") == "intact"
        assert (self.root / "outsider").stat().st_mode & 0o777 == 0o555

    def assert_clean_pass(self, result: Result, summary: str) -> None:
        """`summary` is the runner's own word that the tests ran."""
        output = result.stdout + result.stderr
        assert result.returncode == 0, output
        assert summary in output
        assert not re.search(r"scratch(Dir|_dir): ", output), output
        assert list(self.temp.iterdir()) == []

    def assert_kept(self, result: Result, prefixes: set[str], stream: str = "stderr") -> None:
        """The run failed, and left and named exactly one directory for each `prefix-`."""
        output = result.stdout + result.stderr
        assert result.returncode != 0, output
        left = sorted(self.temp.iterdir())
        assert [path.name.partition("-")[0] for path in left] == sorted(prefixes), output
        assert sorted(map(Path, re.findall(r"so kept (\S+)", getattr(result, stream)))) == left, output

    def assert_pruned_after_three_runs(self, run: Callable[..., Result], per_run: int) -> None:
        """`run` passes, or with FAIL set keeps `per_run` directories."""
        assert run(FAIL="1").returncode != 0
        first = set(self.temp.iterdir())
        assert len(first) == per_run
        # A copy is the user's own, although it holds the helper's note.
        copy = shutil.copytree(min(first), self.temp / "copy")
        assert run(FAIL="1").returncode != 0
        second = set(self.temp.iterdir()) - first
        assert run().returncode == 0
        assert set(self.temp.iterdir()) == first | second
        assert run().returncode == 0
        assert set(self.temp.iterdir()) == second
        assert len(second - {copy}) == per_run
