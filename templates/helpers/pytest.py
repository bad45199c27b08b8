"""Temp directories for pytest and unittest.

Those of a test file that fails are kept and named; the rest are removed.
The first call hooks into the running session, so there is nothing to register.
"""

from __future__ import annotations

import atexit
import contextlib
import os
import shutil
import stat
import sys
import tempfile
import threading
import unittest
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from types import FrameType

    import pytest

# The owner of what any test may use: directories made on import or in wide fixtures.
_EVERY_FILE = ""


def scratch_dir(prefix: str = "tmp") -> str:
    """Make a fresh directory whose name starts with `prefix`; it outlasts the tests."""
    with _lock:
        run, owner = _pytest_run() or (_unittest_run(), _EVERY_FILE)
        directory = tempfile.mkdtemp(prefix=prefix)
        run.owners[directory] = owner
    return directory


class _Run:
    """The directories that one process made in one session."""

    def __init__(self) -> None:
        self.process = os.getpid()
        self.owners: dict[str, str] = {}
        self.failed: set[str] = set()

    def fail(self, file: str) -> None:
        self.failed |= {file, _EVERY_FILE}

    def remove_passed(self) -> None:
        for directory, owner in list(self.owners.items()):
            if owner not in self.failed:
                del self.owners[directory]
                _remove(directory)

    def finish(self) -> None:
        # A forked child must leave its parent's directories alone.
        if os.getpid() == self.process:
            self.remove_passed()
            for directory in filter(os.path.exists, self.owners):
                _tell(f"a test failed, so kept {directory}")


_lock = threading.RLock()
_runs: dict[pytest.Config | None, _Run] = {}
_unittest_witnesses: set[unittest.TestProgram | unittest.TestResult] = set()


def _runner_objects(package: str) -> Iterator[object]:
    """Yield the locals of a runner's frames, innermost and this thread's first."""
    for top in [sys._getframe(), *sys._current_frames().values()]:
        frame: FrameType | None = top
        while frame is not None:
            if str(frame.f_globals.get("__name__")).partition(".")[0] == package:
                yield from list(frame.f_locals.values())
            frame = frame.f_back


def _pytest_run() -> tuple[_Run, str] | None:
    """Find the session that is calling, and the test file that it is running."""
    if "pytest" not in sys.modules:
        return None
    import pytest

    for value in _runner_objects("_pytest"):
        # Not `isinstance`, which would wake a lazy proxy among a test's arguments.
        if issubclass(type(value), (pytest.FixtureRequest, pytest.Item)):
            node = getattr(value, "node", value)
            if isinstance(node, (pytest.Item, pytest.Collector)):
                files = [up for up in node.listchain() if isinstance(up, pytest.File)]
                return _watch(node.config), files[0].nodeid if files else _EVERY_FILE
        elif type(value) is pytest.Config:
            return _watch(value), _EVERY_FILE
    return None


def _watch(config: pytest.Config) -> _Run:
    import pytest

    if config in _runs:
        return _runs[config]
    run = _runs[config] = _Run()

    class Plugin:
        def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
            if report.failed:
                run.fail(report.nodeid.partition("::")[0])

        def pytest_collectreport(self, report: pytest.CollectReport) -> None:
            if report.failed:
                run.fail(_EVERY_FILE)

        # After the last fixture's teardown, and before xdist may stop this worker.
        @pytest.hookimpl(trylast=True)
        def pytest_sessionfinish(self) -> None:
            run.remove_passed()

    config.pluginmanager.register(Plugin())
    config.add_cleanup(lambda: _runs.pop(config).finish())
    return run


def _unittest_run() -> _Run:
    for value in _runner_objects("unittest"):
        if isinstance(value, (unittest.TestProgram, unittest.TestResult)):
            _unittest_witnesses.add(value)
    if None not in _runs:
        _runs[None] = _Run()
        atexit.register(_finish_unittest_run)
    return _runs[None]


def _finish_unittest_run() -> None:
    found = (getattr(each, "result", each) for each in _unittest_witnesses)
    results = [each for each in found if isinstance(each, unittest.TestResult)]
    crashed = hasattr(sys, "last_value")
    if crashed or not all(result.wasSuccessful() for result in results):
        _runs[None].fail(_EVERY_FILE)
    _runs[None].finish()


def _remove(directory: str) -> None:
    try:
        if os.path.islink(directory) or os.path.isfile(directory):
            os.unlink(directory)
        elif os.path.exists(directory):
            _unlock(directory)
            shutil.rmtree(directory)
    except OSError as error:
        _tell(f"cannot remove {directory}: {error}")


def _unlock(folder: str) -> None:
    """Make a tree removable, without following symlinks."""
    # What cannot be unlocked is reported by the removal.
    with contextlib.suppress(OSError):
        os.chmod(folder, stat.S_IRWXU)
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False):
                _unlock(entry.path)
            elif os.name == "nt" and not entry.is_symlink():
                os.chmod(entry.path, stat.S_IWRITE)


def _tell(message: str) -> None:
    sys.stderr.write(f"scratch_dir: {message}\n")
    sys.stderr.flush()
