"""Runs a suite under `tmplint run --trace`, and holds the report against the marks in the suite's source.

A line that ends in the comment `leaves N` must be a row of N entries, and there must be no other traced row. The suites
give all their entries like names, so that only a stack can tell the lines apart.
"""

import json
import os
import re
from dataclasses import dataclass
from typing import Any

from project import Project

TMPLINT = os.environ["TMPLINT"]
Json = dict[str, Any]


def place(item: Json) -> str:
    return f"{item['path']}:{item['line']}"


@dataclass
class Trace:
    output: str
    report: Json

    def rows(self, *, traced: bool = True) -> dict[str, int]:
        rows = [row for row in self.report["leftovers"] if row["traced"] == traced]
        return {" ".join(map(place, row["sites"])): row["count"] for row in rows}

    def line(self, at: str) -> Json:
        (line,) = (line for line in self.report["lines"] if place(line) == at)
        return line

    def tests(self) -> set[str]:
        return {test["name"] for line in self.report["lines"] for test in line["tests"]}

    def callers(self, at: str) -> dict[str, tuple[int, int]]:
        return {place(caller): (caller["made"], caller["left"]) for caller in self.line(at)["callers"]}


def trace(project: Project, *command: str, cwd: str = ".", **variables: str) -> Trace:
    """The command must pass."""
    report = project.root.parent / "report.json"
    options = ("--trace", "--allow-leftovers", "--report", str(report))
    result = project.run(TMPLINT, "run", *options, "--", *command, cwd=cwd, **variables)
    assert result.returncode == 0, result.stdout + result.stderr
    assert list(project.temp.iterdir()) == []
    return Trace(result.stdout + result.stderr, json.loads(report.read_text()))


def marks(project: Project, *paths: str) -> dict[str, int]:
    found = {
        f"{path}:{number}": int(mark[1])
        for path in paths
        for number, line in enumerate(project.read(path).splitlines(), 1)
        if (mark := re.search(r"(?://|#) leaves (\d+)$", line))
    }
    assert found
    return found
