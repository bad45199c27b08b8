#!/usr/bin/env python3
"""Times `tmplint check` on folders beside ripgrep, ruff and ast-grep, whichever of them are on PATH."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

from timing import Command, race

EXTENSIONS = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "py", "pyi", "rs"]
RULES = Path(__file__).resolve().parent / "ast-grep" / "sgconfig.yml"
CHECK = ["check", "--no-baseline", "--format", "json"]
SEARCH = ["rg", "--count", "--ignore-case", "tmp|temp"]
PEERS = {
    "rg": [*SEARCH, "--hidden", "--glob=!.git", *(f"--glob=*.{extension}" for extension in EXTENSIONS), "."],
    "ruff": ["ruff", "check", "--isolated", "--no-cache", "--select=S108,S306", "--output-format=json", "."],
    "ast-grep": ["ast-grep", "scan", f"--config={RULES}", "--no-ignore=hidden", "--json=stream", "."],
}


def report(tmplint: str, folder: Path, shortcuts_off: str = "") -> bytes:
    environment = {**os.environ, "TMPLINT_NO_SHORTCUTS": shortcuts_off}
    done = subprocess.run([tmplint, *CHECK], cwd=folder, env=environment, stdout=subprocess.PIPE, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"`tmplint check` exits {done.returncode} in {folder}: run it there to see why")
    return done.stdout


def is_mostly_python(folder: Path) -> bool:
    counts = Counter(path.suffix[1:] for path in folder.rglob("*"))
    return 2 * counts["py"] > sum(counts[extension] for extension in EXTENSIONS)


def typical_file(folder: Path, output: bytes) -> str | None:
    """Of the files with a finding, the one of median size."""
    paths: set[str] = {finding["path"] for finding in json.loads(output)["findings"]}
    by_size = sorted(paths, key=lambda path: ((folder / path).stat().st_size, path))
    return by_size[len(by_size) // 2] if by_size else None


def measure(tmplint: str, folder: Path, output: bytes) -> dict[str, float]:
    """Prints the times, and returns tmplint's over each peer's."""
    peers = [name for name in PEERS if shutil.which(name) and (name != "ruff" or is_mostly_python(folder))]
    costs = race({"tmplint": Command([tmplint, *CHECK], folder)} | {n: Command(PEERS[n], folder) for n in peers})
    times = ", ".join(f"{name} {cost.seconds * 1000:.0f} ms" for name, cost in costs.items())
    print(f"{folder.name}: {times}; tmplint's peak {costs['tmplint'].peak_megabytes:.0f} MB")
    ratios = {name: costs["tmplint"].seconds / costs[name].seconds for name in peers}
    if "rg" in peers and (path := typical_file(folder, output)):
        costs = race({"tmplint": Command([tmplint, *CHECK, path], folder), "rg": Command([*SEARCH, path], folder)})
        print(f"  {path}: " + ", ".join(f"{name} {cost.seconds * 1000:.1f} ms" for name, cost in costs.items()))
        ratios["rg on one file"] = costs["tmplint"].seconds / costs["rg"].seconds
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verify", action="store_true", help="first compare the output with every shortcut off")
    parser.add_argument("tmplint", type=Path, help="a release build")
    parser.add_argument("folders", type=Path, nargs="+", help="project roots")
    arguments = parser.parse_args()
    tmplint = str(arguments.tmplint.resolve())
    ratios: defaultdict[str, list[float]] = defaultdict(list)
    for folder in map(Path.resolve, arguments.folders):
        # This run also fills the page cache.
        output = report(tmplint, folder)
        if arguments.verify and output != report(tmplint, folder, shortcuts_off="all"):
            sys.exit(f"in {folder}, a shortcut changes the output: that is a bug in tmplint")
        for name, ratio in measure(tmplint, folder, output).items():
            ratios[name].append(ratio)
    for name, each in ratios.items():
        print(f"tmplint / {name}: {statistics.geometric_mean(each):.3f} (geometric mean of {len(each)})")


if __name__ == "__main__":
    main()
