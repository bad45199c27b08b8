"""Temp directories for pytest.

Those of a test file that fails are kept for three runs; the rest are removed.
To see failures, it needs conftest.py to import `pytest_addhooks` from here.
"""

from __future__ import annotations

# @imports
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest

# The test file that is running, or the start of the paths that a wide fixture serves.
_owner = ""
_failed: set[str] = set()


def scratch_dir(prefix: str = "tmp") -> str:
    """Make a fresh directory whose name starts with `prefix`; it outlasts the tests."""
    owner = _owner
    return _mint(prefix, lambda: any(test.startswith(owner) for test in _failed))


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    import pytest

    class Plugin:
        def pytest_fixture_setup(self, request: pytest.FixtureRequest) -> None:
            self.pytest_runtest_call(request.node)

        def pytest_runtest_call(self, item: pytest.Item) -> None:
            global _owner
            _owner = item.nodeid.partition("::")[0]

        def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
            if report.failed:
                _failed.add(report.nodeid)

        pytest_collectreport = pytest_runtest_logreport

        # After the last fixture's teardown, and before xdist may stop this worker.
        @pytest.hookimpl(trylast=True)
        def pytest_sessionfinish(self) -> None:
            _remove_passed()

    pluginmanager.register(Plugin())
