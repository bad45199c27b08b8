import pytest
from lsprotocol import types

from support import LEAK, Editor, brief, tmplint, write

CLEANED = """\
import shutil, tempfile
def test_é(request):
    "😀"; folder = tempfile.mkdtemp()
    "😀😀"; request.addfinalizer(lambda: shutil.rmtree(folder))
"""


async def test_unsaved_text_is_checked_as_it_changes(editor: Editor) -> None:
    write(editor.root, {"test_a.py": "x = 1\n"})
    assert brief(await editor.open("test_a.py")) == []
    assert brief(await editor.edit("test_a.py", LEAK)) == ["5 Error raw-mint"]
    assert brief(await editor.edit("test_a.py", CLEANED)) == ["3 Warning raw-mint"]
    editor.close("test_a.py")
    await editor.shows("test_a.py")
    assert (editor.root / "test_a.py").read_text() == "x = 1\n"


@pytest.mark.parametrize(
    ("name", "text", "marked"),
    [
        ("a.ts", 'import os from "os";\r\nf("é😀", os.tmpdir());\r\n', "os.tmpdir()"),
        ("src/ü ö.rs", '\ufefffn a() { f("😀", std::env::temp_dir()); }', "std::env::temp_dir()"),
        ("a.py", 'f("\u2028\x0c😀", "/tmp/😀")', '"/tmp/😀"'),
    ],
)
async def test_ranges_count_utf_16_units(editor: Editor, name: str, text: str, marked: str) -> None:
    [shown] = await editor.open(name, text)
    assert editor.text_at(name, shown.range) == marked


async def test_a_change_may_name_a_range(editor: Editor) -> None:
    await editor.open("a.py", 'f("😀", "/srv/a")\n')
    place = types.Range(types.Position(0, 10), types.Position(0, 13))
    [shown] = await editor.send("a.py", types.TextDocumentContentChangePartial(place, "tmp"))
    assert "/tmp/a" in shown.message


async def test_evidence_is_related_information(editor: Editor) -> None:
    [shown] = await editor.open("test_a.py", CLEANED)
    [related] = shown.related_information or []
    assert related.location.uri == editor.uri("test_a.py")
    assert editor.text_at("test_a.py", related.location.range) == "shutil.rmtree(folder)"


async def test_the_baseline_is_followed_without_a_word_from_the_editor(editor: Editor) -> None:
    write(editor.root, {"test_a.py": LEAK})
    assert brief(await editor.open("test_a.py")) == ["5 Error raw-mint"]
    tmplint(editor.root, "init")
    await editor.shows("test_a.py", "5 Hint raw-mint")
    added = await editor.edit("test_a.py", LEAK + "\n\ndef test_b():\n    tempfile.mkstemp()\n")
    assert brief(added) == ["5 Hint raw-mint", "9 Error raw-mint"]
    (editor.root / "tmplint.baseline").unlink()
    await editor.shows("test_a.py", "5 Error raw-mint", "9 Error raw-mint")


@pytest.mark.parametrize(("name", "header"), [("tmplint.toml", ""), ("pyproject.toml", "[tool.tmplint]\n")])
async def test_a_broken_configuration_is_shown_until_it_is_mended(editor: Editor, name: str, header: str) -> None:
    await editor.open("test_a.py", LEAK)
    assert [it.method for it in editor.registered] == ["workspace/didChangeWatchedFiles"]
    write(editor.root, {name: header + "exlude = []"})
    editor.changed_on_disk(name)
    [shown] = await editor.shows("test_a.py", "1 Warning unchecked")
    assert "did you mean `exclude`" in shown.message
    assert brief(await editor.open("README.md", "/tmp/a")) == []
    await editor.open(name, header + "exclude = ['test_a.py']")
    await editor.shows("test_a.py")
    editor.close(name)
    await editor.shows("test_a.py", "1 Warning unchecked")


async def test_a_baseline_in_conflict_is_shown(editor: Editor) -> None:
    write(editor.root, {"test_a.py": LEAK})
    tmplint(editor.root, "init")
    baseline = editor.root / "tmplint.baseline"
    baseline.write_text(baseline.read_text() + "<<<<<<< ours\n=======\n>>>>>>> theirs\n")
    [shown] = await editor.open("test_a.py")
    assert "merge conflict markers" in shown.message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("test_a.py", 'import tempfile\nd = tempfile.mkdtemp(prefix=f"é{x}")'),
        ("a.tsx", 'import fs from "fs";\nfs.mkdtempSync(`/tmp/${<a/>}`);'),
        ("a.rs", "fn a() {\n    tempfile::tempdir().unwrap().keep();\n}"),
    ],
)
async def test_a_file_can_be_typed_a_letter_at_a_time(editor: Editor, name: str, text: str) -> None:
    shown = await editor.open(name, "")
    for length in range(len(text) + 1):
        shown = await editor.edit(name, text[:length])
        assert not any("tmplint failed" in it.message for it in shown)
    assert [it.code for it in shown] == ["raw-mint"]


async def test_code_that_does_not_parse_is_not_shown_as_clean(editor: Editor) -> None:
    assert brief(await editor.open("a.py", "import tempfile\nd = tempfile.mkdtemp(((\n")) == ["2 Information unchecked"]


async def test_each_workspace_folder_has_its_own_configuration(editor: Editor) -> None:
    write(editor.root, {"one/tmplint.toml": "rules = ['tmp-literal']", "two/src/test_a.py": LEAK})
    tmplint(editor.root / "two", "init")
    (editor.root / "two/tmplint.toml").unlink()
    assert brief(await editor.open("one/test_a.py", LEAK)) == []
    assert brief(await editor.open("two/src/test_a.py")) == ["5 Error raw-mint"]
    event = types.WorkspaceFoldersChangeEvent([types.WorkspaceFolder(editor.uri("two"), "two")], [])
    editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
    await editor.shows("two/src/test_a.py", "5 Hint raw-mint")


async def test_a_project_behind_a_link_keeps_the_editor_s_names(editor: Editor) -> None:
    write(editor.root, {"real/test_a.py": CLEANED})
    tmplint(editor.root / "real", "init")
    (editor.root / "link").symlink_to("real")
    [shown] = await editor.open("link/test_a.py")
    assert brief([shown]) == ["3 Hint raw-mint"]
    assert [it.location.uri for it in shown.related_information or []] == [editor.uri("link/test_a.py")]
