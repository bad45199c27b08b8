"""Real commits, through real pre-commit."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from support import ROOT, Env, Repo, python_offender, run, script_offender, with_path


@dataclass
class Hooked:
    repo: Repo
    env: Env

    def accepts(self, *arguments: str) -> None:
        before = self.repo.head()
        result = run("git", "commit", "--message", "Change", *arguments, cwd=self.repo.path, env=self.env)
        assert "Passed" in result.stderr, "the hook was skipped"
        assert self.repo.head() != before

    def refuses(self, *arguments: str, status: int = 1, naming: str) -> None:
        before = self.repo.head()
        result = run("git", "commit", "--message", "Change", *arguments, cwd=self.repo.path, env=self.env, status=1)
        assert f"exit code: {status}" in result.stderr
        assert naming in result.stderr
        assert self.repo.head() == before

    def stage(self, name: str, text: str) -> None:
        self.repo.write(name, text)
        self.repo.git("add", "--force", name)


def install(tmp_path: Path, source: Repo, hook: dict[str, object], path: list[Path], folder: str = ".") -> Hooked:
    repo = Repo.create(tmp_path / "project")
    config = {"repos": [{"repo": str(source.path), "rev": source.head(), "hooks": [hook]}]}
    repo.write(".pre-commit-config.yaml", json.dumps(config))
    repo.adopt(folder)
    env = {**with_path(*path), "PRE_COMMIT_HOME": str(tmp_path / "home")}
    run("pre-commit", "install", cwd=repo.path, env=env)
    return Hooked(repo, env)


@pytest.fixture(params=["checkout", "linked worktree"])
def hooked(request: pytest.FixtureRequest, tmp_path: Path, source: Repo, binary: Path) -> Hooked:
    hooked = install(tmp_path, source, {"id": "tmplint-system"}, [binary.parent])
    if request.param == "linked worktree":
        hooked.repo.git("worktree", "add", tmp_path / "linked")
        hooked.repo = Repo(tmp_path / "linked")
    return hooked


def assert_ratchets(hooked: Hooked) -> None:
    hooked.stage("lib/old.py", "# Moved down a line.\n" + python_offender("old"))
    hooked.accepts()
    hooked.stage("added.py", python_offender("added"))
    hooked.refuses(naming="added.py:3")


def test_a_grandfathered_offender_is_accepted_and_a_new_one_refused(hooked: Hooked) -> None:
    assert_ratchets(hooked)


@pytest.mark.builds
def test_the_hook_that_builds_from_the_repository(tmp_path: Path, source: Repo) -> None:
    assert_ratchets(install(tmp_path, source, {"id": "tmplint"}, []))
    assert list((tmp_path / "home").glob("repo*/rustenv-*/bin/tmplint"))


def test_the_hooks_differ_only_in_how_they_get_the_binary() -> None:
    hooks = {hook["id"]: hook for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())}
    for name in ("tmplint", "tmplint-update"):
        built, system = hooks[name], hooks[f"{name}-system"]
        assert {key for key in built | system if built.get(key) != system.get(key)} == {"id", "description", "language"}


def test_the_update_hook_shrinks_the_baseline_and_never_adds(tmp_path: Path, source: Repo, binary: Path) -> None:
    hooked = install(tmp_path, source, {"id": "tmplint-update-system"}, [binary.parent])
    hooked.repo.write("scratch.py", python_offender("scratch"))
    hooked.repo.git("rm", "lib/old.py")
    refused = run("git", "commit", "--message", "Change", cwd=hooked.repo.path, env=hooked.env, status=1)
    assert "files were modified by this hook" in refused.stderr
    assert "lib/old.py" not in (hooked.repo.path / "tmplint.baseline").read_text()
    hooked.repo.git("add", "tmplint.baseline")
    hooked.accepts()
    hooked.repo.git("add", "scratch.py")
    hooked.refuses(naming="scratch.py:3")


@pytest.mark.parametrize("name", ["added.mts", "added.cts"])
def test_extensions_that_pre_commit_has_no_tag_for(hooked: Hooked, name: str) -> None:
    hooked.stage(name, script_offender("added"))
    hooked.refuses(naming=f"{name}:3")


def test_a_deleted_file_must_take_its_entries_along(hooked: Hooked) -> None:
    hooked.repo.git("rm", "lib/old.py")
    hooked.refuses(naming="tmplint ratchet --update")
    hooked.repo.tmplint("ratchet", "--update")
    hooked.refuses(naming="lib/old.py")
    hooked.repo.git("add", "tmplint.baseline")
    hooked.accepts()


def test_a_change_to_only_the_configuration(hooked: Hooked) -> None:
    hooked.stage("tmplint.toml", 'exclude = ["lib/**"]\n')
    hooked.refuses(status=3, naming="lib/old")


def test_a_change_to_only_the_baseline(hooked: Hooked) -> None:
    lines = (hooked.repo.path / "tmplint.baseline").read_text().splitlines(keepends=True)
    hooked.stage("tmplint.baseline", "".join(line for line in lines if not line.startswith("lib/old.py")))
    hooked.refuses(naming="lib/old.py:3")


def test_untracked_files_and_unstaged_edits_do_not_count(hooked: Hooked) -> None:
    hooked.repo.write("scratch.py", python_offender("scratch"))
    hooked.repo.write("clean.py", python_offender("unstaged"))
    hooked.stage("notes.txt", "Nothing to see.\n")
    hooked.accepts()
    hooked.refuses("--all", naming="clean.py:3")


def test_committing_some_paths_uses_the_temporary_index(hooked: Hooked) -> None:
    hooked.stage("added.py", python_offender("added"))
    hooked.repo.write("clean.py", "x = 2\n")
    hooked.accepts("clean.py")
    hooked.refuses("added.py", naming="added.py:3")


def test_a_project_in_a_subfolder(tmp_path: Path, source: Repo, binary: Path) -> None:
    hook: dict[str, object] = {"id": "tmplint-system", "args": ["api"]}
    hooked = install(tmp_path, source, hook, [binary.parent], "api")
    hooked.stage("outside.py", python_offender("outside"))
    hooked.accepts()
    hooked.repo.git("rm", "api/lib/old.py")
    hooked.refuses(naming="lib/old.py")
