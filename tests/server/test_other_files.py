"""A finding in one file can depend on any other."""

from support import Editor, brief, write

WRAPPER = "import tempfile\n\n\ndef make():\n    return tempfile.mkdtemp()\n"
CALLER = "from kit import make\n\n\ndef test_a():\n    make()\n"
REMOVER = 'import shutil\n\n\ndef discard(path):\n    "😀"; shutil.rmtree(path)\n'
USER = """\
import tempfile
from kit import discard


def test_a():
    folder = tempfile.mkdtemp()
    try:
        print(folder)
    finally:
        discard(folder)
"""
NO_REMOVER = REMOVER.replace("shutil.rmtree(path)", "pass")


async def test_a_cleanup_is_deleted_in_another_open_file(editor: Editor) -> None:
    write(editor.root, {"kit.py": REMOVER, "test_a.py": USER, "tmplint.toml": "allow = ['cleaned']"})
    assert brief(await editor.open("test_a.py")) == []
    await editor.open("kit.py")
    await editor.edit("kit.py", NO_REMOVER)
    await editor.shows("test_a.py", "6 Error raw-mint")
    editor.close("kit.py")
    await editor.shows("test_a.py")


async def test_a_cleanup_is_deleted_on_disk(editor: Editor) -> None:
    write(editor.root, {"kit.py": REMOVER, "test_a.py": USER})
    assert brief(await editor.open("test_a.py")) == ["6 Warning raw-mint"]
    write(editor.root, {"kit.py": NO_REMOVER})
    editor.changed_on_disk("kit.py")
    await editor.shows("test_a.py", "6 Error raw-mint")


async def test_evidence_can_lie_in_a_file_that_is_not_saved_yet(editor: Editor) -> None:
    write(editor.root, {"kit.py": WRAPPER})
    await editor.open("kit.py")
    await editor.open("test_a.py", CALLER.replace("make()", '"😀"; make()'))
    [shown] = await editor.until("kit.py", lambda shown: brief(shown) == ["5 Error raw-mint"])
    [related] = shown.related_information or []
    assert related.location.uri == editor.uri("test_a.py")
    assert editor.text_at("test_a.py", related.location.range) == "make()"


async def test_the_first_call_of_a_leaky_wrapper_is_found_and_then_moves_with_each_edit(editor: Editor) -> None:
    write(editor.root, {"kit.py": WRAPPER, "test_a.py": "", "tmplint.toml": "rules = ['leaky-call']"})
    await editor.open("test_a.py")
    await editor.edit("test_a.py", CALLER)
    await editor.shows("test_a.py", "5 Error leaky-call")
    assert brief(await editor.edit("test_a.py", "\n" + CALLER)) == ["6 Error leaky-call"]


async def test_an_api_under_another_file_s_name_stays_known_between_edits(editor: Editor) -> None:
    write(editor.root, {"kit.mjs": 'export { mkdtempSync as fresh } from "node:fs";\n'})
    text = 'import { fresh } from "./kit.mjs";\nfresh("a-");\n'
    assert brief(await editor.open("a.mjs", text)) == ["2 Error raw-mint"]
    assert brief(await editor.edit("a.mjs", "\n" + text)) == ["3 Error raw-mint"]
