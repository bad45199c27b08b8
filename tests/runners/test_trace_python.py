"""`tmplint run --trace` with pytest, xdist and unittest, and what its report says of each line."""

import json
import sys

import pytest

from project import Project
from tracing import TMPLINT, marks, place, trace

SUITE = """\
import multiprocessing, os, pathlib, shutil, sqlite3, subprocess, sys, tempfile, threading, unittest


def elsewhere():
    tempfile.mkdtemp()  # leaves 4


class Suite(unittest.TestCase):
    def test_mints(self):
        for _ in range(3):
            tempfile.mkdtemp()  # leaves 3
        os.close(tempfile.mkstemp()[0])  # leaves 1
        tempfile.NamedTemporaryFile(delete=False).close()  # leaves 1
        tempfile.mkdtemp(b"")  # leaves 1
        self.addCleanup(shutil.rmtree, tempfile.mkdtemp())
        with tempfile.TemporaryDirectory() as folder:
            tempfile.mkdtemp(dir=folder)

    def test_names(self):
        deep, moved = pathlib.Path(tempfile.mktemp()), tempfile.mkdtemp()
        (deep / "a/b").mkdir(parents=True)  # leaves 1
        deep.mkdir(exist_ok=True)
        os.rename(moved, tempfile.mktemp())  # leaves 1
        shutil.copytree(deep, tempfile.mktemp())  # leaves 1
        os.symlink("nowhere", tempfile.mktemp())  # leaves 1
        open(tempfile.mktemp(), "w").close()  # leaves 1
        sqlite3.connect(tempfile.mktemp()).close()  # leaves 1

    def test_others(self):
        subprocess.run([sys.executable, "-c", "import test_a; test_a.elsewhere()"], check=True)
        for kind in (threading.Thread, *(multiprocessing.get_context(how).Process for how in ("fork", "spawn"))):
            other = kind(target=elsewhere)
            other.start()
            other.join()
"""
ONE_LEAK = "import tempfile\ntempfile.mkdtemp()\n"


@pytest.mark.parametrize(
    ("arguments", "test"),
    [
        (["unittest"], "test_a.Suite.test_mints"),
        (["pytest"], "test_a.py::Suite::test_mints"),
        (["pytest", "--numprocesses=2"], "test_a.py::Suite::test_mints"),
    ],
    ids=["unittest", "pytest", "xdist"],
)
def test_each_default_name_gets_its_own_line(project: Project, arguments: list[str], test: str) -> None:
    project.write("test_a.py", SUITE)
    found = trace(project, sys.executable, "-m", *arguments)
    assert (found.rows(), found.rows(traced=False)) == (marks(project, "test_a.py"), {})
    assert found.line("test_a.py:11")["tests"] == [{"name": test, "left": 3}]
    assert f"   in test {test} (3)\n" in found.output


def test_without_the_option_there_is_no_tracer_and_names_cannot_tell(project: Project) -> None:
    project.write("a.py", ONE_LEAK + "tempfile.mkdtemp()\nimport os\nprint(sorted(os.environ))\n")
    result = project.run(TMPLINT, "run", "--report", "../report.json", "--", sys.executable, "a.py")
    report = json.loads(project.read("../report.json"))
    assert [(row["count"], len(row["sites"]), "traced" in row) for row in report["leftovers"]] == [(2, 2, False)]
    assert "lines" not in report
    assert "'TMPDIR'" in result.stdout
    assert "PYTHONPATH" not in result.stdout


def test_each_line_has_its_counts_and_verdict_and_a_surprise_is_pointed_out(project: Project) -> None:
    project.write("tmplint.toml", 'allow = ["cleaned"]\n')
    project.write(
        "a.py",
        """\
        import os, shutil, tempfile

        def job(mode):
            folder = tempfile.mkdtemp()
            try:
                os.mkdir(folder + "/inside")
                os.chmod(folder, mode)
            finally:
                shutil.rmtree(folder, ignore_errors=True)

        def main():
            tempfile.mkdtemp()
            tempfile.mkdtemp()  # tmplint: allow(raw-mint) -- must outlive the run
            by_hand = os.path.join(tempfile.gettempdir(), "by-hand")
            os.mkdir(by_hand)
            eval("tempfile.mkdtemp()")
            job(0o700)
            job(0o500)

        main()
        """,
    )
    found = trace(project, sys.executable, "a.py")
    fields = ("line", "made", "left", "rule", "verdict", "unexpected")
    assert [tuple(line[field] for field in fields) for line in found.report["lines"]] == [
        (4, 2, 1, "raw-mint", "cleaned", True),
        (12, 1, 1, "raw-mint", "leaks", False),
        (13, 1, 1, None, None, False),
        (15, 1, 1, "temp-root", "leaks", False),
        (16, 1, 1, None, None, True),
    ]
    assert found.callers("a.py:4") == {"a.py:17": (1, 0), "a.py:18": (1, 1)}
    assert "named at a.py:14 (1)" in found.output
    assert "a.py:4 left 1 of 2, but its verdict is `cleaned`" in found.output
    assert "a.py:16 left 1 of 1, but it has no finding" in found.output


def test_a_name_that_is_made_again_belongs_to_its_last_maker(project: Project) -> None:
    project.write(
        "a.py",
        """\
        import os
        path = os.environ["TMPDIR"] + "/same"
        os.mkdir(path)
        os.rmdir(path)
        os.mkdir(path)  # leaves 1
        """,
    )
    assert trace(project, sys.executable, "a.py").rows() == marks(project, "a.py")


def test_a_minted_name_that_other_code_makes_again_or_extends_leads_back_to_its_mint(project: Project) -> None:
    project.write("store.py", "def save(path):\n    open(path, 'w').close()\n")
    project.write(
        "a.py",
        """\
        import os, store, tempfile
        store.save(tempfile.NamedTemporaryFile().name)
        with tempfile.TemporaryDirectory(prefix="job-") as folder:
            os.mkdir(folder + ".d")
        """,
    )
    found = trace(project, sys.executable, "a.py")
    assert {row["pattern"]: place(row["sites"][0]) for row in found.report["leftovers"]} == {
        "tmp*": "store.py:2",
        "job-*.d": "a.py:4",
    }
    assert [place(named) for at in ("store.py:2", "a.py:4") for named in found.line(at)["named_at"]] == [
        "a.py:2",
        "a.py:3",
    ]


def test_a_dependency_in_the_projects_own_venv_is_traced_to_its_caller(project: Project) -> None:
    project.write("env/pyvenv.cfg", "")
    project.write("env/lib/library.py", "import tempfile\ndef work():\n    tempfile.mkdtemp()\n")
    project.write("sub/a.py", "import library\nlibrary.work()\n")
    found = trace(project, sys.executable, "a.py", cwd="sub", PYTHONPATH=str(project.root / "env/lib"))
    assert found.rows() == {"sub/a.py:2": 1}


def test_the_users_path_and_sitecustomize_keep_working(project: Project) -> None:
    project.write("own/sitecustomize.py", "mine = True\n")
    project.write("a.py", ONE_LEAK + "import sys\nassert sys.modules['sitecustomize'].mine\n")
    assert trace(project, sys.executable, "a.py", PYTHONPATH="own").rows() == {"a.py:2": 1}


def test_nothing_is_written_into_the_project(project: Project) -> None:
    project.write("a.py", ONE_LEAK)
    before = project.snapshot()
    found = trace(project, sys.executable, "a.py", PYTHONDONTWRITEBYTECODE="")
    assert found.rows() == {"a.py:2": 1}
    assert project.snapshot().items() - before.items() == {
        (project.root.parent / "report.json", project.read("../report.json").encode())
    }


def test_mocks_see_none_of_the_tracers_calls(project: Project) -> None:
    project.write(
        "a.py",
        """\
        import os, tempfile
        from unittest import mock
        tempfile.gettempdir()
        with mock.patch.multiple(os, stat=mock.DEFAULT, open=mock.DEFAULT, write=mock.DEFAULT) as mocks:
            tempfile.mkdtemp()  # leaves 1
        assert not any(each.called for each in mocks.values())
        """,
    )
    assert trace(project, sys.executable, "a.py").rows() == marks(project, "a.py")


@pytest.mark.parametrize(("fault", "warns"), [("os.chmod(log, 0o400)", False), ("os.remove(log)", True)])
def test_a_tracer_that_fails_leaves_the_name_to_go_by(project: Project, fault: str, warns: bool) -> None:
    project.write("a.py", f"import os; log = os.environ['PYTHONPATH'] + '/log'; {fault}\n{ONE_LEAK}")
    found = trace(project, sys.executable, "a.py")
    assert (found.rows(), found.rows(traced=False)) == ({}, {"a.py:3": 1})
    assert ("cannot read the trace" in found.output) == warns


def test_what_a_shell_makes_is_matched_by_name(project: Project) -> None:
    project.write(
        "a.py",
        """\
        import subprocess, tempfile
        subprocess.run(["mkdir", tempfile.gettempdir() + "/by-shell", tempfile.mktemp(prefix="job-")], check=True)
        """,
    )
    found = trace(project, sys.executable, "a.py")
    assert found.rows() == {}
    assert "a.py:2 (by name)" in found.output
