import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from multiprocessing.util import Finalize
from pathlib import Path


# In a kept directory: its path, this file's, and a line for each run since.
_NOTE = ".scratch-kept"
# Parallel workers inherit it, so that together they count as one run.
_RUN = os.environ.setdefault("SCRATCH_DIR_RUN", os.urandom(8).hex())
# By process, so that a forked child leaves its parent's alone.
_made: dict[int, dict[str, Callable[[], bool]]] = {}


def _mint(prefix: str, has_failed: Callable[[], bool]) -> str:
    directory = tempfile.mkdtemp(prefix=prefix)
    # A mock may answer with any folder, which must never be removed.
    is_real = getattr(tempfile.mkdtemp, "__globals__", None) is vars(tempfile)
    if is_real and directory[:-8].endswith(os.sep + (prefix or "")):
        if os.getpid() not in _made:
            # Unlike `atexit`, this also runs in the workers of Django's `--parallel`.
            Finalize(None, _finish, exitpriority=-1000)
        _made.setdefault(os.getpid(), {})[directory] = has_failed
    return directory


def _remove_passed() -> None:
    made = _made.get(os.getpid(), {})
    for directory in [each for each, has_failed in made.items() if not has_failed()]:
        del made[directory]
        _remove(Path(directory))


def _finish() -> None:
    _remove_passed()
    for directory in filter(Path.is_dir, map(Path, _made.get(os.getpid(), {}))):
        sys.stderr.write(f"scratch_dir: a test failed, so kept {directory}\n")
        with contextlib.suppress(OSError):
            if not directory.is_symlink():
                (directory / _NOTE).write_text(f"{directory}\n{__file__}\n{_RUN}\n")
    for note in Path(tempfile.gettempdir()).glob(f"*/{_NOTE}"):
        with contextlib.suppress(OSError, ValueError):
            _count_run(note)


def _count_run(note: Path) -> None:
    """Remove a directory that was kept three runs ago, or else note this run in it."""
    if sys.platform != "win32" and note.parent.lstat().st_uid != os.getuid():
        return
    directory, helper, *runs = note.read_text().splitlines()
    if (directory, helper) == (str(note.parent), __file__) and _RUN not in runs:
        if len(runs) >= 3:
            _remove(note.parent)
        else:
            note.write_text("\n".join([directory, helper, *runs, _RUN]))


def _remove(directory: Path) -> None:
    try:
        if directory.is_symlink() or directory.is_file():
            directory.unlink()
        elif directory.exists():
            _unlock(directory)
            shutil.rmtree(directory)
    except OSError as error:
        sys.stderr.write(f"scratch_dir: cannot remove {directory}: {error}\n")


def _unlock(path: Path) -> None:
    """Make a tree removable, without following symlinks."""
    with contextlib.suppress(OSError):
        if not path.is_symlink() and (path.is_dir() or os.name == "nt"):
            path.chmod(0o700)
            for entry in path.iterdir():
                _unlock(entry)
