import pytest

from support import CASE, LEAK, Editor, brief, tmplint, write


@pytest.mark.parametrize(
    ("name", "line", "before", "after"),
    [
        ("a.py", 2, 'def f():\r\n\tg("/tmp/a")\r\n', 'def f():\r\n\t# @\r\n\tg("/tmp/a")\r\n'),
        ("a.rs", 1, 'const A: &str = "/tmp/a";', '// @\nconst A: &str = "/tmp/a";'),
        ("a.js", 2, 'f(`😀\n😀`, "/tmp/a");\n', 'f(`😀\n😀`, "/tmp/a");  // @\n'),
        ("a.py", 2, 'a = \\\n  "/tmp/a"\n', 'a = \\\n  "/tmp/a"  # @\n'),
        ("a.jsx", 2, 'f(<a>\n<b c="/tmp/a"/>\n</a>);\n', '// @\nf(<a>\n<b c="/tmp/a"/>\n</a>);\n'),
    ],
)
async def test_a_suppression_goes_where_it_is_a_comment(
    editor: Editor, name: str, line: int, before: str, after: str
) -> None:
    await editor.open(name, before)
    waiting = await editor.apply(name, (await editor.actions(name, line))[-1])
    assert editor.texts[name] == after.replace("@", "tmplint: allow(tmp-literal) -- ")
    assert any("gives no reason" in shown.message for shown in waiting)
    assert brief(await editor.edit(name, editor.texts[name].replace("-- ", "-- a fixed socket"))) == []


async def test_only_what_was_asked_for_is_offered(editor: Editor) -> None:
    await editor.open("test_a.py", LEAK)
    assert await editor.actions("test_a.py", 5, ["quickfix"])
    assert await editor.actions("test_a.py", 5, ["refactor"]) == []
    assert await editor.actions("test_a.py", 4) == []
    assert await editor.actions("closed.py", 1) == []


async def test_a_fix_brings_its_import_and_keeps_the_line_ends(editor: Editor) -> None:
    write(editor.root, {"tmplint.toml": ""})
    tmplint(editor.root, "helper", "--runner", "node", "test/scratch.mjs")
    text = """import fs from "node:fs";\r\nuse("😀", fs.mkdtempSync("/tmp/é-"));\r\n"""
    assert len(await editor.open("test/a.test.mjs", text)) == 1
    fix, _suppression = await editor.actions("test/a.test.mjs", 2)
    assert fix.is_preferred
    assert brief(await editor.apply("test/a.test.mjs", fix)) == []
    assert editor.texts["test/a.test.mjs"] == (
        """import { scratchDir } from "./scratch.mjs";\r\nuse("😀", scratchDir("é-"));\r\n"""
    )


async def test_a_leak_gets_its_runner_s_cleanup(editor: Editor) -> None:
    assert brief(await editor.open("test_a.py", CASE)) == ["7 Error raw-mint"]
    [cleaned] = await editor.apply("test_a.py", (await editor.actions("test_a.py", 7))[0])
    assert "(cleaned:" in cleaned.message
    assert "self.addCleanup(" in editor.texts["test_a.py"]
