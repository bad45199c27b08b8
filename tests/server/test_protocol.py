"""What a client library would refuse to send."""

import json
import subprocess
from pathlib import Path
from typing import Any

import pytest

from support import DEADLINE, LEAK, TMPLINT


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def message(method: str, params: object = None, **more: object) -> bytes:
    return frame(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode())


def converse(*sent: bytes) -> tuple[int, list[Any]]:
    done = subprocess.run([TMPLINT, "server"], input=b"".join(sent), capture_output=True, timeout=DEADLINE)
    assert done.stderr == b""
    frames = done.stdout.split(b"Content-Length: ")[1:]
    return done.returncode, [json.loads(each.split(b"\r\n\r\n", 1)[1]) for each in frames]


START = message("initialize", {"capabilities": {}}, id=1)
END = message("shutdown", id=9) + message("exit")


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        (frame(b"{not json"), -32700),
        (frame(b"\xff\xfe"), -32700),
        (frame(b""), -32700),
        (frame(b"[" * 100_000), -32700),
        (frame(b"[1, 2]"), -32600),
        (b'Content-Length: 3\r\n\r\n{"too": "long"}', -32700),
        (b'Content-Length: many\r\n\r\n{"a": 1}', None),
        (b"Content-Length: 99999999999999999\r\n\r\n", None),
        (b"no header at all\n\n", None),
        (message("textDocument/hover", {}, id=2), -32601),
        (message("textDocument/codeAction", {"range": 1}, id=2), -32602),
        (message("textDocument/didOpen", [7]), None),
        (message("textDocument/didChange", {"textDocument": {"uri": "file:///a", "version": 1}}), None),
        (message("initialize", {}, id=2), -32600),
    ],
    ids=lambda value: repr(value)[:60],
)
def test_a_malformed_message_does_not_end_the_server(bad: bytes, code: int | None) -> None:
    status, replies = converse(START, bad, END)
    assert [reply["error"]["code"] for reply in replies if "error" in reply] == ([code] if code else [])
    assert (status, replies[-1]) == (0, {"jsonrpc": "2.0", "id": 9, "result": None})


def test_the_status_is_1_without_a_shutdown() -> None:
    assert converse(START, message("exit"))[0] == 1
    assert converse(START)[0] == 1
    assert converse(message("shutdown", id=1))[1][0]["error"]["code"] == -32002


def test_brackets_in_a_uri_need_no_escape_and_other_schemes_are_passed_over(tmp_path: Path) -> None:
    def titles(uri: str) -> list[str]:
        document = {"uri": uri, "languageId": "python", "version": 1, "text": LEAK}
        cursor = {"line": 4, "character": 0}
        asked = {"textDocument": document, "range": {"start": cursor, "end": cursor}, "context": {"diagnostics": []}}
        opened = message("textDocument/didOpen", {"textDocument": document})
        _, replies = converse(START, opened, message("textDocument/codeAction", asked, id=2), END)
        return [action["title"] for action in replies[-2]["result"]]

    assert titles(tmp_path.as_uri() + "/[id]/é.py")
    assert titles(f"git://{tmp_path}/a.py") == []
