#!/usr/bin/env python3
"""Shows how the time of `tmplint check` grows with ten times the files, findings, entries, callers or re-exports."""

import argparse
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import Command, race

Files = Iterator[tuple[str, str]]

# By extension: the imports, and a test with one finding.
SOURCES = {
    "ts": (
        'import fs from "node:fs";\nimport os from "node:os";\n',
        'test("case NUMBER", () => {\n  const dir = fs.mkdtempSync(`${os.tmpdir()}/a-`);\n  fs.rmSync(dir);\n});\n',
    ),
    "py": ("import os, tempfile\n", "def test_NUMBER():\n    folder = tempfile.mkdtemp()\n    os.rmdir(folder)\n"),
    "rs": ("use std::{env, fs};\n", 'fn test_NUMBER() {\n    fs::create_dir(env::temp_dir().join("a"));\n}\n'),
}


def source(extension: str, findings: int) -> str:
    imports, test = SOURCES[extension]
    return imports + "".join(test.replace("NUMBER", str(number)) for number in range(findings))


def many_files(count: int) -> Files:
    """One file in ten has a finding."""
    for number in range(count):
        extension = list(SOURCES)[number % len(SOURCES)]
        yield f"d{number // 100}/f{number}.{extension}", source(extension, int(number % 10 == 0))


def one_file(extension: str) -> Callable[[int], Files]:
    return lambda count: iter([(f"a.{extension}", source(extension, count))])


def one_scope(count: int) -> Files:
    yield "a.py", "import os, tempfile\n" + "folder = tempfile.mkdtemp()\nos.rmdir(folder)\n" * count


def many_entries(count: int) -> Files:
    return ((f"f{number}.py", source("py", 20)) for number in range(count // 20))


def wrapper_and_caller(module: str) -> tuple[str, str]:
    return (
        SOURCES["ts"][0] + "export const make = () => fs.mkdtempSync(`${os.tmpdir()}/a-`);\n",
        f'import {{ make }} from "./{module}";\ntest("a", () => {{\n  use(make());\n}});\n',
    )


def many_callers(count: int) -> Files:
    wrapper, caller = wrapper_and_caller("kit")
    yield "kit.ts", wrapper
    yield from ((f"f{number}.test.ts", caller) for number in range(count))


def long_chain(count: int) -> Files:
    """By name and by wildcard, in turn."""
    wrapper, caller = wrapper_and_caller(f"m{count}")
    yield from [("m0.ts", wrapper), ("a.test.ts", caller)]
    for link in range(count):
        yield f"m{link + 1}.ts", f'export {"*" if link % 2 else "{ make }"} from "./m{link}";\n'


# Each with its smaller size, and whether the findings are grandfathered first.
SHAPES: dict[str, tuple[Callable[[int], Files], int, bool]] = {
    "files": (many_files, 3_000, False),
    **{f"findings in one .{extension} file": (one_file(extension), 1_000, False) for extension in SOURCES},
    "findings in one scope": (one_scope, 1_000, False),
    "baseline entries": (many_entries, 5_000, True),
    "callers of a wrapper": (many_callers, 300, True),
    "re-exports in a chain": (long_chain, 50, True),
}


def project(tmplint: str, folder: Path, files: Files, adopt: bool) -> Command:
    for path, text in files:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    if adopt:
        subprocess.run([tmplint, "init"], cwd=folder, capture_output=True, check=True)
    return Command([tmplint, "check"], folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tmplint", type=Path, help="a release build")
    tmplint = str(parser.parse_args().tmplint.resolve())
    for name, (files, count, adopt) in SHAPES.items():
        with tempfile.TemporaryDirectory() as scratch:
            sizes = {str(n): project(tmplint, Path(scratch, str(n)), files(n), adopt) for n in (count, 10 * count)}
            small, large = (cost.seconds * 1000 for cost in race(sizes).values())
        print(f"{count:,} to {10 * count:,} {name}: {small:.0f} to {large:.0f} ms, {large / small:.1f} times")


if __name__ == "__main__":
    main()
