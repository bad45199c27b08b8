"""The helper for pytest, with and without xdist."""

import os

import pytest

from project import Project

CONFTEST = """
    import os, pytest
    from scratch import pytest_addhooks, scratch_dir

    IMPORTED = scratch_dir("conftest-") if os.environ.get("EARLY") else None

    @pytest.fixture(scope="session")
    def wide():
        directory = scratch_dir("session-")
        yield directory
        os.listdir(directory)
"""
LIFETIMES = """
    import functools, os, pytest
    from scratch import scratch_dir

    lazy = functools.cache(lambda: scratch_dir("lazy-"))

    @pytest.fixture(scope="module")
    def module():
        directory = scratch_dir("module-")
        yield directory
        os.listdir(directory)

    def test_makes_one_lazily():
        assert lazy().startswith(os.environ["TMPDIR"] + "/lazy-")

    def test_still_has_them_all(wide, module):
        assert [os.listdir(directory) for directory in (wide, module, lazy())] == [[], [], []]
        assert "FAIL" not in os.environ
"""
AWKWARD = """
    import os, pathlib, pytest
    from concurrent.futures import ThreadPoolExecutor
    from scratch import scratch_dir

    def test_leaves_awkward_directories():
        outsider = os.path.abspath("outsider")
        locked = pathlib.Path(ThreadPoolExecutor().submit(scratch_dir, "locked-").result())
        (locked / "a/b").mkdir(parents=True)
        (locked / "a/b/file").touch(0o400)
        (locked / "a/link").symlink_to(outsider)
        (locked / "a/b").chmod(0o500)
        with pytest.raises(PermissionError):
            (locked / "a/b/file").unlink()
        (locked / "a").chmod(0)
        locked.chmod(0o500)
        os.rmdir(scratch_dir("removed-"))
        os.rename(scratch_dir("renamed-"), scratch_dir() + "/moved")
        replaced = scratch_dir("replaced-")
        os.rmdir(replaced)
        os.symlink(outsider, replaced)
"""


@pytest.fixture(autouse=True)
def helper(project: Project) -> None:
    project.add_helper("pytest", "tests/scratch.py")


# Without `--basetemp`, xdist leaves a folder of its own in the temp root.
@pytest.mark.parametrize("options", ["", "--capture=no", "-n2 --dist=loadfile --basetemp=base"])
def test_pytest(project: Project, options: str) -> None:
    project.plant_outsider()
    project.write("tests/conftest.py", CONFTEST)
    project.write("tests/test_a.py", LIFETIMES)
    project.write("tests/test_b.py", AWKWARD)
    project.assert_clean_pass(project.run("pytest", *options.split()), "3 passed")
    project.assert_clean_pass(project.run("pytest", *options.split(), EARLY="1"), "3 passed")
    project.assert_outsider_intact()
    project.assert_kept(project.run("pytest", *options.split(), FAIL="1"), {"lazy", "module", "session"})


def test_wide_directories_are_kept_for_a_failure_in_another_file(project: Project) -> None:
    project.write("tests/conftest.py", CONFTEST)
    project.write("tests/test_a.py", LIFETIMES)
    project.write("tests/test_b.py", "def test_fails(wide): assert False")
    project.assert_kept(project.run("pytest", EARLY="1"), {"conftest", "session"})


@pytest.mark.parametrize(
    "body",
    [
        'scratch_dir("only-"); raise ValueError',
        'def test_fails(): scratch_dir("only-"); assert False',
        '@pytest.fixture\ndef broken(): scratch_dir("only-"); raise ValueError\ndef test_it(broken): pass',
        '@pytest.fixture(scope="session")\ndef broken(): yield scratch_dir("only-"); raise ValueError\n'
        "def test_it(broken): pass",
    ],
    ids=["import", "call", "setup", "teardown"],
)
def test_a_failure_right_after_the_first_use(project: Project, body: str) -> None:
    project.write("tests/test_a.py", "import pytest\nfrom scratch import scratch_dir\n" + body)
    project.assert_kept(project.run("pytest"), {"only"})


def test_a_worker_that_ends_leaves_the_directories_of_the_others(project: Project) -> None:
    header = "import os, pathlib, time\nfrom scratch import scratch_dir\nNOTE = pathlib.Path('note')\n"
    project.write(
        "tests/test_a.py",
        header
        + """
def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)

def test_both_workers():
    mine = scratch_dir()
    if os.environ["PYTEST_XDIST_WORKER"] == "gw0":
        wait_until(NOTE.exists)
        os.symlink(mine, "quick")
    else:
        NOTE.touch()
        wait_until(lambda: os.path.islink("quick") and not os.path.exists("quick"))
        assert os.path.isdir(mine)
""",
    )
    project.assert_clean_pass(project.run("pytest", "-n2", "--dist=each", "--basetemp=base"), "2 passed")


@pytest.mark.parametrize("options", ["", "-n4 --dist=each --basetemp=base"])
def test_kept_directories_are_pruned(project: Project, options: str) -> None:
    project.write(
        "tests/test_a.py",
        'import os\nfrom scratch import scratch_dir\ndef test_it(): scratch_dir(); assert "FAIL" not in os.environ',
    )
    project.assert_pruned_after_three_runs(
        lambda **variables: project.run("pytest", *options.split(), **variables), 4 if options else 1
    )


# The parameter replaces the fixture of its name, so that the tests are there before the helper.
@pytest.mark.parametrize("helper", ["tests/scratch.py", "tests/support/scratch.py", "scratch.py"])
def test_fixed_tests_in_nested_folders_find_the_helper(project: Project, helper: str) -> None:
    tests = ["tests/test_a.py", "tests/unit/test_b.py"]
    for test in tests:
        project.write(test, "import tempfile\ndef test_mints(): assert tempfile.mkdtemp()\n")
    project.succeed(os.environ["TMPLINT"], "helper", "--runner", "pytest", helper)
    project.succeed(os.environ["TMPLINT"], "fix")
    for test in tests:
        project.assert_clean_pass(project.run("pytest", test), "1 passed")


@pytest.mark.parametrize("helper", ["tests/scratch.py"])
@pytest.mark.parametrize("is_package", [False, True])
def test_an_existing_conftest_keeps_its_own_hooks(project: Project, helper: str, is_package: bool) -> None:
    project.write("tests/conftest.py", "import os\n\ndef pytest_configure():\n    os.environ['OWN'] = ''\n")
    project.write(
        "tests/test_a.py", "import os, tempfile\ndef test_it(): tempfile.mkdtemp(prefix='a-'); assert os.environ['OWN']"
    )
    if is_package:
        project.write("tests/__init__.py", "")
    project.succeed(os.environ["TMPLINT"], "helper", helper)
    project.succeed(os.environ["TMPLINT"], "fix")
    result = project.run("pytest")
    assert "AssertionError: assert ''" in result.stdout
    project.assert_kept(result, {"a"})
