"""Checks the code just before each commit in leak-fixes.toml. docs/accuracy.md has the method."""

import argparse
import subprocess
import tempfile
import tomllib
from pathlib import Path

from findings import LIKELY_LEAKS, Findings, share


def verdicts_before(tmplint: Path, clone: Path, commit: str, sites: dict[str, list[int]]) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", clone, folder], check=True)
        subprocess.run(["git", "read-tree", f"{commit}^"], cwd=folder, check=True)
        # A clone may lack its largest files. tmplint fails if a site's file is among them.
        subprocess.run(["git", "checkout-index", "--all"], cwd=folder, capture_output=True, check=False)
        findings = Findings(tmplint, Path(folder), sites)
    return {
        f"{path}:{line}": next((finding.verdict for finding in findings.at(path, line)), "not reported")
        for path, lines in sites.items()
        for line in lines
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true", help="list the sites that are not called a likely leak")
    parser.add_argument("tmplint", type=Path)
    parser.add_argument("clones", help="where each repository's clone is, such as 'clones/{owner}/{name}'")
    arguments = parser.parse_args()
    fixes = tomllib.loads(Path(__file__).with_name("leak-fixes.toml").read_text())["fix"]
    sites, whole_fixes, misses = 0, 0, list[str]()
    for fix in fixes:
        owner, name = fix["repository"].split("/")
        clone = Path(arguments.clones.format(owner=owner, name=name))
        verdicts = verdicts_before(arguments.tmplint, clone, fix["commit"], fix["sites"])
        missed = [f"{name}/{site}: {verdict}" for site, verdict in verdicts.items() if verdict not in LIKELY_LEAKS]
        sites += len(verdicts)
        whole_fixes += not missed
        misses += missed
    print(f"| Leaks that people fixed, called a likely leak before the fix | {share(sites - len(misses), sites)} |")
    print(f"| Commits in which that holds for every site | {share(whole_fixes, len(fixes))} |")
    if arguments.misses:
        print(*(f"    {miss}" for miss in misses), sep="\n")


if __name__ == "__main__":
    main()
