"""Holds a binary's verdicts against what test suites really left. docs/accuracy.md has the method.

Each REPORT comes from `tmplint run --trace --report REPORT` in its CHECKOUT. No suite is run again.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from findings import LEAKY_CALL, LIKELY_LEAKS, Finding, Findings, share

Json = dict[str, Any]


@dataclass
class Site:
    place: str
    verdict: str
    made: int = 0
    left: int = 0


class Suite:
    """The mints that a run executed, and apart from them its `leaky-call`s: one wrapper may have hundreds."""

    def __init__(self, tmplint: Path, checkout: Path, report: Path) -> None:
        self.name = checkout.resolve().name
        lines = json.loads(report.read_text())["lines"]
        paths = (at["path"] for line in lines for at in (line, *line["named_at"], *line["callers"]))
        self.findings = Findings(tmplint, checkout, paths)
        self.mints: dict[str, Site] = {}
        self.calls: dict[str, Site] = {}
        for line in lines:
            for origin in self.origins(line):
                self.count(self.mints, origin, self.finding(origin, is_call=False))
            for caller in line["callers"]:
                if call := self.finding(caller, is_call=True):
                    self.count(self.calls, caller, call)

    def finding(self, at: Json, *, is_call: bool) -> Finding | None:
        found = self.findings.at(at["path"], at["line"])
        return next((finding for finding in found if (finding.rule == LEAKY_CALL) == is_call), None)

    def origins(self, line: Json) -> Iterator[Json]:
        """A line without a finding hands its entries on to the lines that named them."""
        named = [] if self.finding(line, is_call=False) else line["named_at"]
        yield from named
        rest = {key: line[key] - sum(at[key] for at in named) for key in ("made", "left")}
        if rest["made"]:
            yield line | rest

    def count(self, sites: dict[str, Site], at: Json, finding: Finding | None) -> None:
        place = f"{self.name}/{at['path']}:{finding.line if finding else at['line']}"
        site = sites.setdefault(place, Site(place, finding.verdict if finding else "not reported"))
        site.made += at["made"]
        site.left += at["left"]


def figures(suites: list[Suite]) -> Iterator[tuple[str, list[Site], Callable[[Site], bool], bool]]:
    """Each figure's title, its sites, which of them it counts, and whether those are the right ones."""
    mints = [site for suite in suites for site in suite.mints.values()]
    calls = [site for suite in suites for site in suite.calls.values()]
    leaked = [site for site in mints if site.left]
    yield "Sites that leaked, and are called a likely leak", leaked, lambda site: site.verdict in LIKELY_LEAKS, True
    for kind, sites in (("Sites", mints), (f"`{LEAKY_CALL}`s", calls)):
        sure = [site for site in sites if site.verdict == "leaks"]
        yield f"{kind} called `leaks` that did leak", sure, lambda site: site.left > 0, True
    yield (
        "Sites that leaked, and are `cleaned`, `not-created` or not reported",
        leaked,
        lambda site: site.verdict not in (*LIKELY_LEAKS, "unknown"),
        False,
    )
    reported = [site for site in mints if site.verdict != "not reported"]
    yield "Executed sites with a finding that are `unknown`", reported, lambda site: site.verdict == "unknown", False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true", help="list the sites that count against each figure")
    parser.add_argument("tmplint", type=Path)
    parser.add_argument("pairs", type=Path, nargs="+", metavar="CHECKOUT REPORT")
    arguments = parser.parse_args()
    if len(arguments.pairs) % 2:
        parser.error("each checkout needs its report")
    pairs = zip(arguments.pairs[::2], arguments.pairs[1::2], strict=True)
    for title, sites, counts, is_right in figures([Suite(arguments.tmplint, *pair) for pair in pairs]):
        print(f"| {title} | {share(sum(map(counts, sites)), len(sites))} |")
        for site in sites:
            if arguments.misses and counts(site) != is_right:
                print(f"    {site.place}: {site.verdict}, left {site.left} of {site.made}")


if __name__ == "__main__":
    main()
