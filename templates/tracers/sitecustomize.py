"""Put on Python's path by `tmplint run --trace`.

It appends a record to the file `log` beside it for each entry that the process makes directly in the run's temp root.
src/runtime/trace/log.rs describes the records. It imports nothing that Python has not loaded already.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

HERE = os.path.dirname(__file__)
MOST_FRAMES = 64
# For each audit event, the positions of the new path and of the descriptor of the folder that it is relative to.
CREATORS = {
    "open": (0, None),
    "os.mkdir": (0, 2),
    "os.link": (1, 3),
    "os.rename": (1, 3),
    "os.symlink": (1, 2),
    "socket.bind": (1, None),
    "sqlite3.connect": (0, None),
}


class Tracer:
    def __init__(self) -> None:
        # Tests mock and spy on all of these, so the tracer holds on to the real ones.
        self.stat, self.fspath, self.environ = os.stat, os.fspath, os.environ
        self.open, self.write, self.close = os.open, os.write, os.close
        self.creates, self.appends = os.O_CREAT, os.O_WRONLY | os.O_APPEND
        self.encoding = sys.getfilesystemencoding()
        self.log = os.path.join(HERE, "log")
        run = os.path.dirname(HERE)
        self.prefixes = {self.identify(os.path.join(run, "tmp"), None): "", self.identify(run, None): "../"}

    def identify(self, path: str, relative_to: "int | None") -> "tuple[int, int]":
        found = self.stat(path, dir_fd=relative_to)
        return found.st_dev, found.st_ino

    def new_entry(self, event: str, arguments: "tuple[Any, ...]") -> "str | None":
        """The entry of the temp root that the event is about to make, or `../NAME` for one beside the root."""
        if event == "open" and not arguments[2] & self.creates:
            return None
        path_at, folder_at = CREATORS[event]
        given = self.fspath(arguments[path_at])
        path: str = given.decode(self.encoding, "surrogateescape") if isinstance(given, bytes) else given
        relative_to = None if folder_at is None or arguments[folder_at] < 0 else arguments[folder_at]
        parent, slash, name = path.rstrip("/").rpartition("/")
        prefix = self.prefixes.get(self.identify(parent or slash or ".", relative_to))
        if prefix is None:
            return None
        try:
            self.stat(path, dir_fd=relative_to, follow_symlinks=False)
        except FileNotFoundError:
            return prefix + name
        return None

    def record(self, entry: str, frame: "FrameType | None") -> None:
        test = self.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0]
        frames: list[str] = []
        while frame and len(frames) < MOST_FRAMES:
            code = frame.f_code
            # `tempfile` tries a folder out by writing a file there, and removes that at once.
            if code.co_name == "_get_default_tempdir":
                return
            if not test and code.co_name == "run" and code.co_filename.endswith("/unittest/case.py"):
                case = frame.f_locals["self"]
                test = f"{type(case).__module__}.{type(case).__qualname__}.{case._testMethodName}"
            frames.append(f"F{frame.f_lineno}:{self.file_of(frame)}")
            frame = frame.f_back
        text = "\0".join([f"E{entry}", *([f"T{test}"] if test else []), *frames, ""])
        log = self.open(self.log, self.appends)
        try:
            self.write(log, text.encode(self.encoding, "surrogateescape"))
        finally:
            self.close(log)

    @staticmethod
    def file_of(frame: "FrameType") -> str:
        # Before Python 3.9, a script's own name is as relative as it was typed.
        name = frame.f_code.co_filename
        return name if name.startswith(("/", "<")) else f"{STARTED_IN}/{name}"

    def hook(self) -> "Callable[[str, tuple[Any, ...]], None]":
        """A plain function, since it runs for every audit event and a bound method costs more."""
        events, caller, failure = frozenset(CREATORS), sys._getframe, Exception

        def on_event(event: str, arguments: "tuple[Any, ...]") -> None:
            if event in events:
                try:
                    entry = self.new_entry(event, arguments)
                    if entry:
                        self.record(entry, caller(1))
                except failure:
                    # An exception here would abort the operation, and a tracer must not fail a test.
                    return

        return on_event


def import_hidden_sitecustomize() -> None:
    """Runs the `sitecustomize` that Python would have run without this one, and leaves it under that name."""
    position = sys.path.index(HERE)
    own = sys.modules.pop(__name__)
    del sys.path[position]
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, own)
        # A child whose PYTHONPATH is made from `sys.path` is then traced too.
        sys.path.insert(position, HERE)


try:
    STARTED_IN = os.getcwd()
    sys.addaudithook(Tracer().hook())
except (AttributeError, OSError):
    # Python is older than 3.8, or the run's folder is gone.
    pass
import_hidden_sitecustomize()
