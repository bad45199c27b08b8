"""The helper for unittest and Django, and what it shares with the one for pytest."""

import pytest

from project import Project, Result

UNITTEST = """
    import os, unittest
    from scratch import scratch_dir

    TOP = scratch_dir("top-")

    class Tests(unittest.TestCase):
        @classmethod
        def setUpClass(cls):
            cls.directory = scratch_dir("class-")

        def test_has_them(self):
            self.assertEqual(os.listdir(TOP) + os.listdir(self.directory), [])
            self.assertNotIn("FAIL", os.environ)

    if __name__ == "__main__":
        unittest.main()
"""
DJANGO = """
    import os
    from django.test import SimpleTestCase
    from scratch import scratch_dir

    class Tests(SimpleTestCase):
        def test_it(self):
            scratch_dir("{name}-")
            self.assertNotIn("FAIL", os.environ)
"""
MOCKED = """
    import os, tempfile, unittest
    from unittest import mock

    PRECIOUS = os.environ["PRECIOUS"]
    {early}
    from scratch import scratch_dir

    class Tests(unittest.TestCase):
        def test_it(self):
            with {patches}:
                self.assertEqual(scratch_dir(), PRECIOUS)
"""
BOTH = pytest.mark.parametrize("runner", ["pytest", "unittest"])


@pytest.mark.parametrize("command", ["python -m unittest", "python test_a.py"])
def test_unittest(project: Project, command: str) -> None:
    project.add_helper("unittest", "tests/scratch.py")
    project.write("tests/test_a.py", UNITTEST)
    project.assert_clean_pass(project.run(*command.split(), cwd="tests"), "Ran 1 test")
    project.assert_kept(project.run(*command.split(), cwd="tests", FAIL="1"), {"top", "class"})


def test_a_script_and_its_forked_child(project: Project) -> None:
    project.add_helper("unittest", "tests/scratch.py")
    project.write(
        "tests/script.py",
        """
        import os, sys
        from scratch import scratch_dir

        directory = scratch_dir("script-")
        if os.fork() == 0:
            sys.exit()
        os.wait()
        print("still there:", os.path.isdir(directory))
        assert "FAIL" not in os.environ
        """,
    )
    project.assert_clean_pass(project.run("python", "tests/script.py"), "still there: True")
    project.assert_kept(project.run("python", "tests/script.py", FAIL="1"), {"script"})


def set_up_django(project: Project, runner: str) -> None:
    project.add_helper(runner, "scratch.py")
    project.write("settings.py", 'SECRET_KEY = "test"')
    for name in "ab":
        project.write(f"test_{name}.py", DJANGO.format(name=name))


def django(project: Project, *options: str, **variables: str) -> Result:
    return project.run("python", "-m", "django", "test", "--settings=settings", *options, **variables)


@BOTH
@pytest.mark.parametrize("workers", ["1", "2"])
def test_django_leaves_nothing(project: Project, runner: str, workers: str) -> None:
    set_up_django(project, runner)
    project.assert_clean_pass(django(project, "--parallel", workers), "Ran 2 tests")


@pytest.mark.parametrize("workers", ["1", "2"])
def test_django_keeps_and_prunes(project: Project, workers: str) -> None:
    set_up_django(project, "unittest")
    project.assert_pruned_after_three_runs(lambda **variables: django(project, "--parallel", workers, **variables), 2)


@BOTH
@pytest.mark.parametrize(
    ("early", "patches", "precious"),
    [
        ("", 'mock.patch("tempfile.mkdtemp", return_value=PRECIOUS)', "tmpk3j9x2ab"),
        ("", 'mock.patch("tempfile.mkdtemp", autospec=True, return_value=PRECIOUS)', "tmpk3j9x2ab"),
        ("tempfile.mkdtemp = lambda **_: PRECIOUS", "self.subTest()", "tmpk3j9x2ab"),
        ("tempfile.gettempdir()", 'mock.patch("os.mkdir"), mock.patch("os.path.join", return_value=PRECIOUS)', "data"),
    ],
    ids=["patch", "autospec", "before the import", "inside mkdtemp"],
)
def test_a_folder_from_a_mock_stays(project: Project, runner: str, early: str, patches: str, precious: str) -> None:
    project.add_helper(runner, "tests/scratch.py")
    project.write("tests/test_a.py", MOCKED.format(early=early, patches=patches))
    folder = project.temp / precious
    folder.mkdir(0o700)
    # pytest's own cache would take the mock's folder for its own.
    variables = {"PRECIOUS": str(folder), "PYTEST_ADDOPTS": "-p no:cacheprovider"}
    result = project.run("python", "-m", runner, cwd="tests", **variables)
    assert result.returncode == 0, result.stdout + result.stderr
    assert [*project.temp.iterdir(), *folder.iterdir()] == [folder]


@BOTH
def test_the_helper_is_lint_free(project: Project, runner: str) -> None:
    project.add_helper(runner, "tests/scratch.py")
    project.succeed("ruff", "check", "--isolated", "--extend-select", "E,W,I,B,UP,ANN,SIM", "tests")
    project.succeed("ruff", "format", "--isolated", "--diff", "tests")
    project.succeed("mypy", "--strict", "tests/scratch.py")
