"""Processes, repositories and sample sources for the tests."""

import os
import shutil
import subprocess
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VERSION: str = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]

Env = Mapping[str, str]
Result = subprocess.CompletedProcess[str]


def run(*command: str | Path, cwd: Path, env: Env | None = None, status: int | None = 0) -> Result:
    """Runs a command and, unless `status` is None, insists on its exit status."""
    result = subprocess.run(
        command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=900
    )
    assert status in (None, result.returncode), f"{command}: {result.returncode}\n{result.stdout}{result.stderr}"
    return result


def which(name: str) -> Path:
    found = shutil.which(name)
    assert found, f"{name} is not on PATH"
    return Path(found)


def with_path(*folders: Path) -> dict[str, str]:
    """The environment, with these folders first on PATH."""
    return {**os.environ, "PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]])}


def link_tools(folder: Path, *names: str) -> Path:
    """A folder to use as a PATH that has these programs and no others."""
    folder.mkdir()
    for name in names:
        (folder / name).symlink_to(which(name))
    return folder


def python_offender(name: str) -> str:
    """A source with one finding, on line 3."""
    return f"import tempfile\ndef {name}():\n    return tempfile.mkdtemp(prefix='{name}-')\n"


def script_offender(name: str) -> str:
    """A source with one finding, on line 3."""
    return (
        "import { mkdtempSync } from 'node:fs';\nimport { tmpdir } from 'node:os';\n"
        f"export const {name} = () => mkdtempSync(tmpdir() + '/{name}-');\n"
    )


@dataclass
class Repo:
    path: Path

    @classmethod
    def create(cls, path: Path) -> "Repo":
        path.mkdir(parents=True, exist_ok=True)
        repo = cls(path)
        repo.git("init", "--initial-branch=main")
        return repo

    def git(self, *arguments: str | Path) -> str:
        return run("git", *arguments, cwd=self.path).stdout.strip()

    def tmplint(self, *arguments: str, folder: str = ".") -> None:
        run(os.environ["TMPLINT_BINARY"], *arguments, cwd=self.path / folder)

    def write(self, name: str, text: str) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text)

    def commit(self, message: str = "Change") -> str:
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.head()

    def head(self) -> str:
        return self.git("rev-parse", "HEAD")

    def adopt(self, folder: str = ".") -> str:
        """Commits a project with three grandfathered findings and no floors."""
        for name in ("old", "older", "oldest"):
            self.write(f"{folder}/lib/{name}.py", python_offender(name))
        self.write(f"{folder}/clean.py", "x = 1\n")
        self.write(f"{folder}/tmplint.toml", "")
        self.tmplint("ratchet", "--update", "--accept-new", folder=folder)
        return self.commit("Adopt tmplint")
