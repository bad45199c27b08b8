"""What a tmplint binary says of the lines of a checkout."""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

WORST_FIRST = ["leaks", "leaks-on-failure", "unknown", "cleaned", "not-created"]
LIKELY_LEAKS = WORST_FIRST[:2]
LEAKY_CALL = "leaky-call"


@dataclass(frozen=True)
class Finding:
    path: str
    line: int
    end_line: int
    rule: str
    verdict: str


class Findings:
    def __init__(self, tmplint: Path, checkout: Path, paths: Iterable[str]) -> None:
        """Checks with the default rules, and with `leaky-call` if the binary has it."""
        command = [str(tmplint.resolve()), "check", "--format", "json"]
        if subprocess.run([command[0], "explain", LEAKY_CALL], capture_output=True, check=False).returncode == 0:
            command += ["--select", f"raw-mint,temp-root,tmp-literal,{LEAKY_CALL}"]
        result = subprocess.run([*command, "--", *sorted(set(paths))], cwd=checkout, capture_output=True, check=False)
        if not result.stdout:
            sys.exit(f"{tmplint} exited {result.returncode} in {checkout}:\n{result.stderr.decode()}")
        self.by_path: dict[str, list[Finding]] = defaultdict(list)
        for found in json.loads(result.stdout)["findings"]:
            finding = Finding(found["path"], found["line"], found["end_line"], found["rule"], found["verdict"])
            self.by_path[finding.path].append(finding)

    def at(self, path: str, line: int) -> list[Finding]:
        """The findings that cover a line, the worst first."""
        covering = (finding for finding in self.by_path[path] if finding.line <= line <= finding.end_line)
        return sorted(covering, key=lambda finding: WORST_FIRST.index(finding.verdict))


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.2f})" if whole else "0 of 0"
