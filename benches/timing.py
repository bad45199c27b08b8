"""Times commands against each other, in turns, so that a change in the machine's load hits all alike."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROUNDS = 11
# A command that has used this many seconds gets no further round.
BUDGET = 6.0


@dataclass(frozen=True)
class Command:
    arguments: Sequence[str]
    folder: Path


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_megabytes: float


def run_once(command: Command) -> Cost:
    # ripgrep stops at the first match when it writes to the null device, so the output goes to a file.
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen(
            command.arguments, cwd=command.folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in (0, 1):
            output.seek(0)
            said = output.read()[-600:].decode(errors="replace")
            sys.exit(f"{command.arguments[0]} exited {child.returncode} in {command.folder}:\n{said}")
    return Cost(seconds, usage.ru_maxrss / 1000)


def race(commands: Mapping[str, Command]) -> dict[str, Cost]:
    """The median time and the highest peak of each command."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(ROUNDS):
        for name, command in commands.items():
            if sum(cost.seconds for cost in costs[name]) < BUDGET:
                costs[name].append(run_once(command))
    return {
        name: Cost(statistics.median(cost.seconds for cost in runs), max(cost.peak_megabytes for cost in runs))
        for name, runs in costs.items()
    }
