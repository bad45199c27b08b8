#!/usr/bin/env python3
"""server.py TMPLINT FOLDER: how long an edit waits for its diagnostics, and whether memory grows. For Linux."""

import json
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from timing import Command, race

FILES = 20
EDITS = 1000
# A pause starts the server's work in the background, which the next edits then compete with.
BURST, PAUSE_SECONDS = 25, 0.4


class Server:
    def __init__(self, tmplint: str, root: Path) -> None:
        self.process = subprocess.Popen([tmplint, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.send("initialize", {"rootUri": root.as_uri(), "capabilities": {}}, id=1)

    def send(self, method: str, params: object, **more: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().split()[1])
        return json.loads(self.process.stdout.read(length + 2))

    def seconds_for(self, path: Path, version: int, text: str) -> float:
        """From sending a text to having its findings. Version 0 opens the file."""
        start = time.perf_counter()
        document = {"uri": path.as_uri(), "version": version}
        if version:
            self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        else:
            self.send("textDocument/didOpen", {"textDocument": {**document, "languageId": "", "text": text}})
        while not document.items() <= (published := self.receive().get("params", {})).items():
            pass
        if all(shown["code"] == "unchecked" for shown in published["diagnostics"]):
            sys.exit(f"{path} has no finding in the editor: {published}")
        return time.perf_counter() - start

    def megabytes(self) -> float:
        return int(Path(f"/proc/{self.process.pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1000


def main(tmplint: str, root: Path) -> None:
    checked = subprocess.run([tmplint, "check", "--format", "json"], cwd=root, capture_output=True)
    paths = sorted({root / finding["path"] for finding in json.loads(checked.stdout)["findings"]})
    paths = random.Random(0).sample(paths, min(FILES, len(paths)))
    whole = race({"check": Command([tmplint, "check"], root)})["check"].seconds

    server = Server(tmplint, root)
    texts = {path: path.read_text() for path in paths}
    opens = [server.seconds_for(path, 0, texts[path]) for path in paths]
    waits, memory = [], []
    for edit in range(1, EDITS + 1):
        path = paths[edit % len(paths)]
        if edit % BURST == 0:
            time.sleep(PAUSE_SECONDS)
        # Each edit adds a line at the top, so no text is sent twice and every finding moves.
        texts[path] = "\n" + texts[path]
        waits.append(server.seconds_for(path, edit, texts[path]))
        if edit % (EDITS // 10) == 0:
            memory.append(f"{server.megabytes():.0f}")
    server.process.communicate()

    median, slow = statistics.median(waits), statistics.quantiles(waits, n=20)[-1]
    print(f"whole check: {1000 * whole:.0f} ms; first open: {1000 * opens[0]:.0f} ms")
    print(
        f"edit: median {1000 * median:.1f} ms ({median / whole:.3f} of a check), 95th percentile {1000 * slow:.1f} ms"
    )
    print(f"MB after each {EDITS // 10} edits: {' '.join(memory)}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]).resolve())
