"""The set-up in docs/editors.md, in a real Neovim."""

import os
import subprocess
from pathlib import Path

from support import CASE, DEADLINE, TMPLINT, write

PAGE = Path(__file__).parents[2] / "docs/editors.md"
SESSION = """
local function wait_for(count)
  assert(vim.wait(30000, function() return #vim.diagnostic.get(0) == count end), vim.inspect(vim.diagnostic.get(0)))
end
vim.cmd.edit("tests/test_a.py")
wait_for(1)
local shown = vim.diagnostic.get(0)[1]
io.write(shown.code, " on line ", shown.lnum + 1)
vim.api.nvim_win_set_cursor(0, { shown.lnum + 1, shown.col })
vim.ui.select = function(actions, _, choose) choose(actions[1]) end
vim.cmd.normal("gra")
wait_for(0)
vim.cmd.write()
"""


def test_a_diagnostic_is_shown_and_its_fix_applied(tmp_path: Path) -> None:
    project, home = tmp_path / "project", tmp_path / "home"
    write(project, {"tmplint.toml": "allow = ['cleaned']", "tests/test_a.py": CASE})
    write(home, {"init.lua": PAGE.read_text().split("```lua\n")[1].split("```")[0], "session.lua": SESSION})
    (home / "tmplint").symlink_to(TMPLINT)
    done = subprocess.run(
        ["nvim", "--headless", "-u", home / "init.lua", "-l", home / "session.lua"],
        cwd=project,
        env={"HOME": str(home), "TMPDIR": str(home), "PATH": f"{home}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        timeout=2 * DEADLINE,
    )
    assert (done.returncode, done.stdout) == (0, "raw-mint on line 7"), done.stderr
    assert "self.addCleanup(" in (project / "tests/test_a.py").read_text()
