"""Run these through .ci/packaging, which installs the tools and names the binary."""

import os
import shutil
from pathlib import Path

import pytest

from support import ROOT, Repo, run


def pytest_configure() -> None:
    if not {"TMPLINT_BINARY", "CARGO_TARGET_DIR"} <= os.environ.keys():
        raise pytest.UsageError("run these tests through .ci/packaging")
    # The tests may themselves be run from a hook or a workflow.
    inherited = run("git", "rev-parse", "--local-env-vars", cwd=ROOT).stdout.split()
    for name in list(os.environ):
        if name in inherited or name.startswith(("GITHUB_", "RUNNER_", "PRE_COMMIT")) or name == "SKIP":
            del os.environ[name]
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1", NO_COLOR="1")
    for role in ("AUTHOR", "COMMITTER"):
        os.environ.update({f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.invalid"})


@pytest.fixture(scope="session")
def binary(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The binary under test, alone in a folder that can go on PATH."""
    link = tmp_path_factory.mktemp("bin") / "tmplint"
    link.symlink_to(os.environ["TMPLINT_BINARY"])
    return link


@pytest.fixture(scope="session")
def source(tmp_path_factory: pytest.TempPathFactory) -> Repo:
    """This checkout as a repository of one commit, uncommitted edits included."""
    repo = Repo.create(tmp_path_factory.mktemp("source"))
    # The user's own configuration may be what marks the checkout as safe, and that is switched off.
    listing = ("-c", f"safe.directory={ROOT}", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in Repo(ROOT).git(*listing).split("\0"):
        if (ROOT / name).is_file():
            (repo.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repo.path / name)
    repo.commit()
    return repo


@pytest.fixture(autouse=True)
def _forget_earlier_builds(request: pytest.FixtureRequest) -> None:
    """Cargo goes by file times, so in a shared target folder it could pass off one copy's build as another's."""
    if request.node.get_closest_marker("builds"):
        run("cargo", "clean", "--release", "--package", "tmplint", cwd=ROOT)
