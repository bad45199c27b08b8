"""Temp directories for unittest and Django.

They are removed when their process ends, or kept for three runs if a test in it failed.
"""

from __future__ import annotations

# @imports
import unittest

_results: set[unittest.TestResult] = set()


def scratch_dir(prefix: str = "tmp") -> str:
    """Make a fresh directory whose name starts with `prefix`; it outlasts the tests."""
    _note_results()
    # On import, no test is running yet.
    unittest.addModuleCleanup(_note_results)
    return _mint(prefix, _has_failed)


def _note_results() -> None:
    # No hook tells the outcome, but runners list their results for Ctrl-C's sake.
    _results.update(getattr(sys.modules["unittest.signals"], "_results", ()))


def _has_failed() -> bool:
    has_crashed = hasattr(sys, "last_value")
    return has_crashed or not all(result.wasSuccessful() for result in _results)
