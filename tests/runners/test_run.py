"""`tmplint run` and `sweep` around real Node and Python suites, the npm launcher, and mount points."""

import json
import os
import platform
import pty
import select
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pytest

from project import Project

TMPLINT = os.environ["TMPLINT"]
NPM_PACKAGE = Path(__file__).parents[2] / "packaging/npm/tmplint"


def leftovers(project: Project, status: int, *command: str) -> dict[str, tuple[int, list[str]]]:
    """The count and the lines of each pattern."""
    result = project.run(TMPLINT, "run", "--report", "../report.json", "--", *command)
    assert result.returncode == status, result.stdout + result.stderr
    groups = json.loads(project.read("../report.json"))["leftovers"]
    found = {
        group["pattern"]: (group["count"], [f"{site['path']}:{site['line']}" for site in group["sites"]])
        for group in groups
    }
    assert all(place in result.stderr for _, places in found.values() for place in places), result.stderr
    return found


def wait_until(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_node_suite_is_traced_to_its_lines(project: Project) -> None:
    project.write(
        "test/replay.test.mjs",
        """\
        import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
        import { mkdtemp } from "node:fs/promises";
        import { tmpdir } from "node:os";
        import { join } from "node:path";
        import { test } from "node:test";

        for (const name of ["a", "b", "c"]) {
          test(name, () => writeFileSync(join(mkdtempSync(join(tmpdir(), "replay-")), name), name));
        }
        test("longer", async () => void (await mkdtemp(join(tmpdir(), "replay-async-"))));
        test("by hand", () => writeFileSync(join(tmpdir(), `log-${process.pid}.txt`), ""));
        test("tidy", (t) => {
          const dir = mkdtempSync(join(tmpdir(), "tidy-"));
          t.after(() => rmSync(dir, { recursive: true }));
        });
        """,
    )
    assert leftovers(project, 1, "node", "--test") == {
        "replay-*": (3, ["test/replay.test.mjs:8"]),
        "replay-async-*": (1, ["test/replay.test.mjs:10"]),
        "log-*.txt": (1, ["test/replay.test.mjs:11"]),
    }
    assert list(project.temp.iterdir()) == []


def test_what_the_helper_keeps_after_a_failure_is_traced_to_its_caller(project: Project) -> None:
    project.add_helper("node", "support/scratch.mjs")
    project.write(
        "a.test.mjs",
        """\
        import { test } from "node:test";
        import { scratchDir } from "./support/scratch.mjs";
        test("fails", () => {
          scratchDir("evidence-");
          throw new Error("no");
        });
        """,
    )
    assert leftovers(project, 1, "node", "--test") == {"evidence-*": (1, ["a.test.mjs:4"])}
    assert len(list(project.temp.glob("tmplint-*/tmp/evidence-*"))) == 1


def test_a_unittest_suite_is_traced_to_its_lines(project: Project) -> None:
    project.write(
        "test_export.py",
        """\
        import shutil
        import subprocess
        import tempfile
        import unittest


        class Export(unittest.TestCase):
            def setUp(self):
                self.folder = tempfile.mkdtemp(prefix="export_")

            def test_unnamed(self):
                tempfile.mkdtemp()
                tempfile.NamedTemporaryFile(suffix=".csv", delete=False).close()

            def test_tidy(self):
                folder = tempfile.mkdtemp()
                self.addCleanup(shutil.rmtree, folder)
                with tempfile.TemporaryDirectory():
                    subprocess.run("cd $TMPDIR && mkdir child-k3j9x2", shell=True, check=True)
        """,
    )
    assert leftovers(project, 1, sys.executable, "-m", "unittest") == {
        "export_*": (2, ["test_export.py:9"]),
        "tmp*": (1, ["test_export.py:12"]),
        "tmp*.csv": (1, ["test_export.py:13"]),
        "child-*": (1, []),
    }


def test_pytests_own_folder_is_no_leak(project: Project) -> None:
    project.write("test_a.py", "def test_a(tmp_path):\n    (tmp_path / 'file').touch()\n")
    assert leftovers(project, 0, "pytest") == {}
    assert json.loads(project.read("../report.json"))["caches"][0]["pattern"].startswith("pytest-of-")


def test_a_run_stays_while_a_grandchild_without_the_lock_lives(project: Project) -> None:
    project.write("waits.sh", "touch ready; while [ -e hold ]; do sleep 0.05; done")
    project.write("hold", "")
    project.write(
        "dies.py",
        """\
        import os, signal, subprocess
        subprocess.Popen(["sh", "waits.sh"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.kill(os.getppid(), signal.SIGKILL)
        """,
    )
    try:
        project.run(TMPLINT, "run", "--", sys.executable, "dies.py")
        wait_until((project.root / "ready").exists)
        wait_until(lambda: "a process still uses it" in project.succeed(TMPLINT, "sweep").stdout)
        assert len(list(project.temp.iterdir())) == 1
    finally:
        (project.root / "hold").unlink()
    wait_until(lambda: "Removed 1 run folder" in project.succeed(TMPLINT, "sweep").stdout)


def install_launcher(project: Project) -> Path:
    machine = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    binaries = f"tmplint-{sys.platform}-{machine}"
    packages = project.root / "node_modules"
    shutil.copytree(NPM_PACKAGE / "bin", packages / "tmplint/bin")
    manifest = {"name": "tmplint", "optionalDependencies": {binaries: "0"}}
    (packages / "tmplint/package.json").write_text(json.dumps(manifest))
    (packages / binaries / "bin").mkdir(parents=True)
    (packages / binaries / "bin/tmplint").symlink_to(TMPLINT)
    return packages / "tmplint/bin/tmplint.js"


def test_ctrl_c_under_the_npm_launcher_keeps_and_names_the_folder(project: Project) -> None:
    launcher = install_launcher(project)
    keyboard, device = pty.openpty()
    command = ["setsid", "--ctty", "node", launcher, "run", "--", "sh", "-c", "echo ready; exec cat"]
    environment = os.environ | {"TMPDIR": str(project.temp)}
    screen = bytearray()

    def shows(text: bytes) -> bool:
        while select.select([keyboard], [], [], 0)[0]:
            screen.extend(os.read(keyboard, 1024))
        return text in screen

    process = subprocess.Popen(command, cwd=project.root, env=environment, stdin=device, stdout=device, stderr=device)
    try:
        wait_until(lambda: shows(b"ready"))
        os.write(keyboard, b"\x03")
        assert process.wait(timeout=120) == 130
        wait_until(lambda: shows(b"kept for three days"))
    finally:
        os.close(keyboard)
        os.close(device)


def test_a_bind_mount_is_never_crossed(project: Project) -> None:
    """In a mount namespace of its own, and from the same file system, so that device numbers do not tell."""
    if subprocess.run(["unshare", "--map-root-user", "--mount", "true"], check=False).returncode != 0:
        pytest.skip("this user cannot make a mount namespace")
    project.write("precious/file", "intact")
    project.write("a.py", "import tempfile\ntempfile.mkdtemp(prefix='job-')\n")
    script = """
        "$0" run --allow-leftovers -- sh -c 'mkdir "$TMPDIR/m" && mount --bind precious "$TMPDIR/m"'; echo "run $?"
        "$0" sweep; echo "sweep $?"
        mkdir -p "$TMPDIR/job-a_c1x9zq/m" && mount --bind precious "$TMPDIR/job-a_c1x9zq/m"
        "$0" sweep --leftovers --delete --older-than 0s
    """
    output = subprocess.check_output(
        ["unshare", "--map-root-user", "--mount", "sh", "-c", script, TMPLINT],
        cwd=project.root,
        env=os.environ | {"TMPDIR": str(project.temp)},
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert output.count("it holds a mount point") == 3, output
    assert "run 0" in output
    assert "sweep 1" in output
    assert project.read("precious/file") == "intact"
    assert "Removed 1 run folder" in project.succeed(TMPLINT, "sweep").stdout
