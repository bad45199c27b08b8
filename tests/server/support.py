"""A scratch project, and an editor that has it open."""

import asyncio
import os
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from lsprotocol import types
from pygls.workspace import TextDocument
from pytest_lsp import LanguageClient

TMPLINT = os.environ["TMPLINT_BINARY"]
# Only a failing test waits this long.
DEADLINE = 30
LEAK = "import tempfile\n\n\ndef test_a():\n    folder = tempfile.mkdtemp()\n"
CASE = """\
import tempfile
import unittest


class TestA(unittest.TestCase):
    def test_a(self):
        folder = tempfile.mkdtemp()
        self.assertTrue(folder)
"""

Diagnostics = Sequence[types.Diagnostic]


def write(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


def tmplint(root: Path, *arguments: str) -> None:
    done = subprocess.run([TMPLINT, *arguments], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def brief(diagnostics: Diagnostics) -> list[str]:
    """Each as `LINE SEVERITY CODE`, with lines counted from 1."""
    return [
        f"{it.range.start.line + 1} {it.severity and types.DiagnosticSeverity(it.severity).name} {it.code}"
        for it in diagnostics
    ]


class Editor:
    def __init__(self, client: LanguageClient, root: Path) -> None:
        self.client = client
        self.root = root
        self.texts: dict[str, str] = {}
        self.version = 0
        self.registered: list[types.Registration] = []

    def uri(self, name: str) -> str:
        return (self.root / name).as_uri()

    async def until(self, name: str, holds: Callable[[Diagnostics], bool] = lambda _: True) -> Diagnostics:
        async with asyncio.timeout(DEADLINE):
            while (shown := self.client.diagnostics.get(self.uri(name))) is None or not holds(shown):
                await asyncio.sleep(0.01)
        return shown

    async def shows(self, name: str, *expected: str) -> Diagnostics:
        try:
            return await self.until(name, lambda shown: brief(shown) == list(expected))
        except TimeoutError:
            raise AssertionError(f"{name} has {self.client.diagnostics.get(self.uri(name))}") from None

    async def open(self, name: str, text: str | None = None) -> Diagnostics:
        self.texts[name] = (self.root / name).read_bytes().decode() if text is None else text
        self.client.diagnostics.pop(self.uri(name), None)
        item = types.TextDocumentItem(self.uri(name), "", self.version, self.texts[name])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.until(name)

    async def send(self, name: str, *changes: types.TextDocumentContentChangeEvent) -> Diagnostics:
        self.version += 1
        self.client.diagnostics.pop(self.uri(name), None)
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri(name))
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))
        return await self.until(name)

    async def edit(self, name: str, text: str) -> Diagnostics:
        self.texts[name] = text
        return await self.send(name, types.TextDocumentContentChangeWholeDocument(text))

    def close(self, name: str) -> None:
        self.client.text_document_did_close(
            types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(self.uri(name)))
        )

    def changed_on_disk(self, name: str) -> None:
        event = types.FileEvent(self.uri(name), types.FileChangeType.Changed)
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    async def actions(self, name: str, line: int, only: list[str] | None = None) -> list[types.CodeAction]:
        cursor = types.Position(line - 1, 0)
        asked = types.CodeActionParams(
            types.TextDocumentIdentifier(self.uri(name)),
            types.Range(cursor, cursor),
            types.CodeActionContext([], only),
        )
        offered = await asyncio.wait_for(self.client.text_document_code_action_async(asked), DEADLINE)
        return [action for action in offered or [] if isinstance(action, types.CodeAction)]

    async def apply(self, name: str, action: types.CodeAction) -> Diagnostics:
        """Applies the edits with the client library's own arithmetic."""
        assert action.edit
        assert action.edit.changes
        document = TextDocument(self.uri(name), self.texts[name])
        edits = action.edit.changes[self.uri(name)]
        for edit in reversed(sorted(edits, key=lambda it: (it.range.start.line, it.range.start.character))):
            document.apply_change(types.TextDocumentContentChangePartial(edit.range, edit.new_text))
        return await self.edit(name, document.source)

    def text_at(self, name: str, place: types.Range) -> str:
        units = self.texts[name].replace("\r\n", "\n").split("\n")[place.start.line].encode("utf-16-le")
        return units[2 * place.start.character : 2 * place.end.character].decode("utf-16-le")
