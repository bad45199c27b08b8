"""The steps of action.yml, against clones made the way actions/checkout makes them."""

import json
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from markdown_it import MarkdownIt

from runner import Outcome, Runner, commands_in
from support import ROOT, Env, Repo, link_tools, python_offender, run, with_path

ZEROS = "0" * 40
GONE = "1234567890" * 4
EVENTS = ["pull_request", "pull_request_head", "merge_group", "push", "created", "forced"]
GROWTH = ("error", "tmplint growth", "tmplint.baseline")
FAILURE = ("error", "tmplint", None)


@dataclass
class Hub:
    """A hosted repository, with work going on in its branch `topic`."""

    origin: Repo
    runner: Runner
    workspace: Path

    def checkout(self, commit: str, *, shallow: bool = True, path: str = ".") -> Repo:
        shutil.rmtree(self.workspace, ignore_errors=True)
        clone = Repo.create(self.workspace / path)
        clone.git("remote", "add", "origin", self.origin.path.as_uri())
        clone.git("fetch", "--no-tags", *(["--depth=1"] if shallow else []), "origin", commit)
        clone.git("checkout", "--detach", commit)
        assert clone.git("rev-parse", "--is-shallow-repository") == str(shallow).lower()
        return clone

    def prepare(self, kind: str) -> tuple[str, str, dict[str, Any]]:
        """The commit to check out, the event's name and its payload."""
        git = self.origin.git
        head, main, fork = git("rev-parse", "topic"), git("rev-parse", "main"), git("merge-base", "main", "topic")
        merge = git("commit-tree", git("merge-tree", "--write-tree", main, head), "-p", main, "-p", head, "-m", "Merge")
        git("update-ref", "refs/pull/1/merge", merge)
        push = {"ref": "refs/heads/topic", "created": False, "forced": False}
        events: dict[str, tuple[str, str, dict[str, Any]]] = {
            # base.sha lags behind what was merged.
            "pull_request": (merge, "pull_request", {"pull_request": {"base": {"sha": fork}, "head": {"sha": head}}}),
            "pull_request_head": (
                head,
                "pull_request",
                {"pull_request": {"base": {"sha": main}, "head": {"sha": head}}},
            ),
            "merge_group": (merge, "merge_group", {"merge_group": {"base_sha": main}}),
            "push": (head, "push", {**push, "before": fork}),
            "created": (head, "push", {**push, "before": ZEROS, "created": True}),
            "forced": (head, "push", {**push, "before": GONE, "forced": True}),
        }
        return events[kind]

    def run(self, kind: str, inputs: Env | None = None, **changes: Any) -> Outcome:
        commit, event, payload = self.prepare(kind)
        self.checkout(commit)
        return self.runner.run(self.workspace, event, {**payload, **changes}, inputs)

    def offend(self, folder: str = ".", *, grandfather: bool = False) -> None:
        self.origin.write(f"{folder}/added.py", python_offender("added"))
        if grandfather:
            self.origin.tmplint("ratchet", "--update", "--accept-new", folder=folder)
        self.origin.commit()
        # So that the tip's parent is no use as a base.
        self.origin.commit("Follow up")

    def fix(self, name: str) -> str:
        self.origin.write(f"lib/{name}.py", "x = 1\n")
        self.origin.tmplint("ratchet", "--update")
        return self.origin.commit()


def make_hub(tmp_path: Path, binary: Path, folder: str = ".") -> Hub:
    origin = Repo.create(tmp_path / "origin")
    origin.commit("Start")
    origin.adopt(folder)
    origin.git("switch", "--create", "topic")
    return Hub(origin, Runner(ROOT, tmp_path / "runner", with_path(binary.parent)), tmp_path / "work space")


@pytest.fixture
def hub(tmp_path: Path, binary: Path) -> Hub:
    return make_hub(tmp_path, binary)


def assert_could_not_check(outcome: Outcome, cause: str) -> None:
    assert (outcome.status, outcome.outputs, outcome.annotations) == (2, {"status": "2"}, [FAILURE]), outcome.log
    assert cause in outcome.commands[0].message
    assert outcome.summary.startswith("## tmplint could not check\n")


@pytest.mark.parametrize("kind", EVENTS)
def test_a_fix_passes_and_shows_progress(hub: Hub, kind: str) -> None:
    hub.fix("old")
    outcome = hub.run(kind)
    assert (outcome.status, outcome.outputs, outcome.annotations) == (0, {"status": "0"}, []), outcome.log
    assert "## tmplint passed" in outcome.summary
    assert "2 entries, down 1 from 3" in outcome.summary
    assert outcome.steps == ["Find tmplint", "Check"]


@pytest.mark.parametrize("kind", EVENTS)
def test_a_new_offender_is_annotated(hub: Hub, kind: str) -> None:
    hub.offend()
    outcome = hub.run(kind)
    assert (outcome.status, outcome.annotations) == (1, [("error", "tmplint raw-mint", "added.py")]), outcome.log
    assert outcome.commands[0].properties["line"] == "3"
    assert "## tmplint failed" in outcome.summary
    assert "| added.py:3 |" in outcome.summary


@pytest.mark.parametrize("kind", EVENTS)
def test_a_grown_baseline_fails_unless_allowed(hub: Hub, kind: str) -> None:
    hub.offend(grandfather=True)
    outcome = hub.run(kind)
    assert (outcome.status, outcome.annotations) == (1, [GROWTH]), outcome.log
    assert "4 entries, up 1 from 3" in outcome.summary
    allowed = hub.run(kind, {"allow-growth": "true"})
    assert (allowed.status, allowed.annotations) == (0, [("notice", "tmplint notice", "tmplint.baseline")])


@pytest.mark.parametrize("kind", EVENTS)
def test_what_main_did_since_the_fork_is_not_blamed_on_the_branch(hub: Hub, kind: str) -> None:
    hub.origin.commit("Work")
    hub.origin.git("switch", "main")
    hub.fix("oldest")
    hub.offend(grandfather=True)
    outcome = hub.run(kind)
    assert (outcome.status, outcome.annotations) == (0, []), outcome.log
    assert "as many as at the base" in outcome.summary


def test_the_nearest_fork_is_found_when_an_older_one_is_in_sight_first(hub: Hub) -> None:
    origin, start = hub.origin, hub.origin.head()
    origin.git("switch", "main")
    nearest = hub.fix("old")
    origin.git("switch", "topic")
    origin.git("merge", "--no-ff", "main", "--message", "Catch up")
    origin.git("switch", "main")
    for _ in range(40):
        origin.git("commit", "--allow-empty", "--message", "Work")
    side = origin.git("commit-tree", f"{start}^{{tree}}", "-p", start, "-m", "An old branch")
    origin.git("merge", side, "--message", "Merge an old branch")
    assert f"Comparing with {nearest}" in hub.run("pull_request_head").log


def test_a_forced_push_is_compared_with_what_it_replaced_if_that_is_still_there(hub: Hub) -> None:
    before = hub.fix("old")
    hub.origin.git("tag", "kept")
    hub.origin.git("reset", "--hard", "main")
    hub.origin.commit("Undo the fix")
    outcome = hub.run("forced", before=before, ref="refs/heads/main")
    assert (outcome.status, outcome.annotations) == (1, [GROWTH]), outcome.log


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("push", {"before": GONE}),
        ("forced", {"ref": "refs/heads/main"}),
        ("merge_group", {"merge_group": {"base_sha": GONE}}),
        ("created", {"repository": {"default_branch": "missing"}}),
    ],
)
def test_a_base_that_is_gone_is_an_error(hub: Hub, kind: str, changes: dict[str, Any]) -> None:
    hub.origin.commit()
    assert_could_not_check(hub.run(kind, **changes), "cannot read the base")


@pytest.mark.parametrize("kind", EVENTS)
def test_an_origin_that_cannot_be_read_is_an_error(hub: Hub, kind: str) -> None:
    hub.origin.commit()
    commit, event, payload = hub.prepare(kind)
    hub.checkout(commit)
    shutil.rmtree(hub.origin.path)
    assert_could_not_check(hub.runner.run(hub.workspace, event, payload), "cannot read the base")


def test_a_branch_with_no_shared_history_is_an_error(hub: Hub) -> None:
    hub.origin.git("checkout", "--orphan", "pages")
    hub.checkout(hub.origin.commit())
    outcome = hub.runner.run(hub.workspace, "push", {"ref": "refs/heads/pages", "before": ZEROS, "created": True})
    assert_could_not_check(outcome, "no history in common")


@pytest.mark.parametrize(
    ("event", "payload", "inputs"),
    [
        ("push", {"ref": "refs/heads/main", "before": ZEROS, "created": True}, {}),
        ("schedule", {}, {"allow-growth": "true"}),
        ("push", {"ref": "refs/heads/main", "before": GONE}, {"base": "none"}),
    ],
)
def test_without_a_base_findings_still_fail(hub: Hub, event: str, payload: dict[str, Any], inputs: Env) -> None:
    hub.offend()
    hub.checkout(hub.origin.head())
    outcome = hub.runner.run(hub.workspace, event, payload, inputs)
    assert (outcome.status, outcome.annotations) == (1, [("error", "tmplint raw-mint", "added.py")]), outcome.log
    assert "There is no base" in outcome.log


@pytest.mark.parametrize("base", ["main", "origin/main", "refs/heads/main", "v1"])
def test_the_base_input_wins_over_the_event(hub: Hub, base: str) -> None:
    hub.origin.git("tag", "--annotate", "--message", "One", "v1", "main")
    hub.offend(grandfather=True)
    outcome = hub.run("push", {"base": base}, before=hub.origin.head())
    assert (outcome.status, outcome.annotations) == (1, [GROWTH]), outcome.log


def test_a_full_clone_stays_full(hub: Hub) -> None:
    clone = hub.checkout(hub.origin.commit("Work"), shallow=False)
    hub.origin.git("switch", "main")
    main = hub.origin.commit("Later")
    outcome = hub.runner.run(hub.workspace, "schedule", {}, {"base": "main"})
    assert (outcome.status, f"Comparing with {main}" in outcome.log) == (0, True), outcome.log
    assert clone.git("rev-parse", "--is-shallow-repository") == "false"


@pytest.mark.parametrize("depth", [["--depth=1"], []], ids=["shallow", "full"])
def test_a_partial_clone_gets_the_files_of_the_base(hub: Hub, depth: list[str]) -> None:
    hub.origin.git("config", "uploadpack.allowFilter", "true")
    hub.offend(grandfather=True)
    _, event, payload = hub.prepare("push")
    run("git", "clone", "--filter=blob:none", *depth, hub.origin.path.as_uri(), hub.workspace, cwd=hub.origin.path)
    outcome = hub.runner.run(hub.workspace, event, payload)
    assert (outcome.status, outcome.annotations) == (1, [GROWTH]), outcome.log


def as_another_user(hub: Hub, checkout: Path) -> None:
    """As in a `container:` job. Only root can give a folder away; for others, git has a switch to pretend."""
    if os.geteuid() == 0:
        run("chown", "-R", "1234", checkout, cwd=checkout)
    else:
        hub.runner.env = {**hub.runner.env, "GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}


@pytest.mark.parametrize(("kind", "checkout", "folder"), [("pull_request", ".", "."), ("created", "code", "api")])
def test_a_checkout_that_another_user_owns(tmp_path: Path, binary: Path, kind: str, checkout: str, folder: str) -> None:
    hub = make_hub(tmp_path, binary, folder)
    hub.offend(folder, grandfather=True)
    commit, event, payload = hub.prepare(kind)
    clone = hub.checkout(commit, path=checkout)
    # The fetch works only if the user's own settings still count.
    clone.git("remote", "set-url", "origin", "hosted:")
    settings = tmp_path / "gitconfig"
    text = f'[url "{hub.origin.path.as_uri()}"]\ninsteadOf = hosted:\n[safe]\ndirectory = {hub.origin.path}/.git\n'
    settings.write_text(text)
    hub.runner.env = {**hub.runner.env, "GIT_CONFIG_GLOBAL": str(settings)}
    as_another_user(hub, clone.path)
    outcome = hub.runner.run(hub.workspace, event, payload, {"working-directory": f"{checkout}/{folder}"})
    assert (outcome.status, [title for _, title, _ in outcome.annotations]) == (1, ["tmplint growth"]), outcome.log
    assert settings.read_text() == text


def test_another_user_s_checkout_outside_the_workspace_is_not_trusted(hub: Hub) -> None:
    hub.workspace.mkdir()
    as_another_user(hub, hub.origin.path)
    outcome = hub.runner.run(hub.workspace, "schedule", {}, {"working-directory": str(hub.origin.path)})
    assert_could_not_check(outcome, "git config --global --add safe.directory")


def test_a_workspace_without_a_clone_or_without_git(hub: Hub, tmp_path: Path, binary: Path) -> None:
    hub.workspace.mkdir()
    assert_could_not_check(hub.runner.run(hub.workspace, "schedule", {}), "Run actions/checkout first")
    tools = link_tools(tmp_path / "tools", "bash", "mktemp", "rm")
    hub.runner.env = {"PATH": f"{tools}:{binary.parent}"}
    assert_could_not_check(hub.runner.run(hub.workspace, "schedule", {}), "git is not on PATH")


def test_the_scripts_keep_to_what_macos_has() -> None:
    """Apple's regex rejects an empty alternative, and its bash is 3.2."""
    unsupported = re.compile(r"=~.*(\(\||\|\)|[^ ]\|\|[^ ])|mapfile|readarray|(declare|local) -[An]|,,}|\^\^}|&>>|\|&")
    assert all(map(unsupported.search, ["[[ $a =~ ^(b|c|)$ ]]", "[[ $a =~ (|b) ]]", "${a,,}"]))
    lines = [line for script in ROOT.glob("packaging/action/*.sh") for line in script.read_text().splitlines()]
    assert lines
    assert list(filter(unsupported.search, lines)) == []


def test_no_action_that_is_used_or_shown_runs_on_node_20() -> None:
    first_on_node_24 = {"cache": 5, "checkout": 5, "upload-artifact": 6, "download-artifact": 7}
    first_on_node_24 |= {"setup-node": 5, "setup-python": 6}
    files = [ROOT / "action.yml", ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob(".github/workflows/*")]
    used = [each for file in files for each in re.findall(r"uses: actions/([\w-]+)\S*@v(\d+)", file.read_text())]
    assert used
    assert [(name, major) for name, major in used if int(major) < first_on_node_24[name]] == []


def test_a_windows_checkout_keeps_its_line_ends(source: Repo, tmp_path: Path) -> None:
    run("git", "clone", "--config", "core.autocrlf=true", source.path, "clone", cwd=tmp_path)
    for name in ["packaging/action/check.sh", "templates/helpers/node.js", "fixtures/controls/control.py"]:
        assert b"\r" not in (tmp_path / "clone" / name).read_bytes()


def test_generated_files_do_not_count(hub: Hub) -> None:
    hub.checkout(hub.origin.head()).write("generated.py", python_offender("generated"))
    assert hub.runner.run(hub.workspace, "schedule", {}).status == 0


@pytest.mark.parametrize("kind", ["pull_request", "created"])
@pytest.mark.parametrize("checkout", [".", "code"])
def test_paths_from_a_subfolder_start_at_the_repository(tmp_path: Path, binary: Path, kind: str, checkout: str) -> None:
    hub = make_hub(tmp_path, binary, "apps/my api")
    hub.offend("apps/my api", grandfather=True)
    hub.origin.write("apps/my api/more.py", python_offender("more"))
    hub.origin.write("outside.py", python_offender("outside"))
    hub.origin.commit()
    commit, event, payload = hub.prepare(kind)
    hub.checkout(commit, path=checkout)
    inputs = {"working-directory": f"{checkout}/apps/my api", "sarif-file": "out/tmplint.sarif"}
    outcome = hub.runner.run(hub.workspace, event, payload, inputs)
    files = ["apps/my api/more.py", "apps/my api/tmplint.baseline"]
    assert (outcome.status, [file for _, _, file in outcome.annotations]) == (1, files), outcome.log
    assert os.listdir(hub.workspace / "out") == ["tmplint.sarif"]
    results = json.loads((hub.workspace / "out/tmplint.sarif").read_text())["runs"][0]["results"]
    uris = [result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in results]
    assert uris == [file.replace(" ", "%20") for file in files]


@pytest.mark.parametrize(
    ("name", "text", "status", "kind"),
    [
        ("lib/old.py", "x = 1\n", 1, "stale-entry"),
        ("torn.py", f"<<<<<<< ours\n{python_offender('a')}=======\n>>>>>>> theirs\n", 2, "unchecked"),
        ("tmplint.toml", "[floor]\nfiles = { python = 99 }\n", 3, "vacuous"),
    ],
    ids=["stale", "unchecked", "vacuous"],
)
def test_every_status_comes_with_all_three_reports(hub: Hub, name: str, text: str, status: int, kind: str) -> None:
    hub.origin.write(name, text)
    hub.origin.commit()
    outcome = hub.run("pull_request", {"sarif-file": "tmplint.sarif"})
    assert (outcome.status, outcome.outputs) == (status, {"status": str(status)}), outcome.log
    assert [title for _, title, _ in outcome.annotations] == [f"tmplint {kind}"]
    assert f"| {kind} |" in outcome.summary
    results = json.loads((hub.workspace / "tmplint.sarif").read_text())["runs"][0]["results"]
    assert [result["ruleId"] for result in results] == [kind]


def test_the_summary_lists_more_than_github_annotates(hub: Hub) -> None:
    for index in range(25):
        hub.origin.write(f"many{index}.py", python_offender("many"))
    hub.origin.commit()
    summary = hub.run("pull_request").summary
    assert [index for index in range(25) if f"| many{index}.py:3 |" not in summary] == []


def test_a_bad_configuration_is_explained_and_leaves_no_old_sarif(hub: Hub) -> None:
    hub.origin.write("tmplint.toml", '"\\n::warning::key ##[warning]key" = 1\n')
    hub.origin.write("tmplint.sarif", "from an earlier run")
    hub.origin.commit()
    assert_could_not_check(hub.run("push", {"sarif-file": "tmplint.sarif"}), "tmplint.toml")
    assert not (hub.workspace / "tmplint.sarif").exists()


@pytest.mark.parametrize("end", ["kill -KILL $$", "exit 2"])
def test_sarif_is_never_left_half_written(hub: Hub, tmp_path: Path, binary: Path, end: str) -> None:
    dying = tmp_path / "dying" / "tmplint"
    dying.parent.mkdir()
    dying.write_text(f'#!/bin/sh\ncase "$*" in *sarif) echo "{{"; {end};; esac\nexec "{binary}" "$@"\n')
    dying.chmod(0o755)
    hub.runner.env = with_path(dying.parent)
    hub.origin.commit()
    outcome = hub.run("push", {"sarif-file": "out/tmplint.sarif"})
    assert (outcome.status, outcome.annotations) == (2, [FAILURE]), outcome.log
    assert os.listdir(hub.workspace / "out") == []


@pytest.mark.parametrize("name", ["base", "working-directory", "allow-growth"])
@pytest.mark.parametrize("text", ["$(touch ran)", "--help", "main:refs/heads/ran", "a\n::warning::b\r##[warning]<b>"])
def test_bad_inputs_are_only_text(hub: Hub, name: str, text: str) -> None:
    hub.origin.commit()
    outcome = hub.run("push", {name: text})
    assert_could_not_check(outcome, text.replace("\r", " "))
    assert list(hub.workspace.rglob("ran")) == []
    assert "<b>" not in MarkdownIt().render(outcome.summary)


HOSTILE = [
    "a\n::warning::newline.py",
    "a\r::warning::return.py",
    "::warning::leading.py",
    "##[warning]legacy.py",
    "a,line=9,title=b::c%0A.py",
    "a|b\\|c.py",
    "<img src=x>`c`**d**~~e~~&amp;.py",
    "[a](b)![c](d).py",
]


def test_the_runner_would_obey_these_names_if_they_were_printed_raw() -> None:
    assert [each.name for each in commands_in("\n".join(HOSTILE))] == ["warning"] * 3 + ["##warning"]


def test_hostile_names_issue_no_command_and_break_no_markdown(hub: Hub) -> None:
    for name in HOSTILE:
        hub.origin.write(name, "import tempfile\n\ntempfile.mkdtemp(prefix='\\n::warning::a|<b>##[warning]')\n")
    hub.origin.commit()
    outcome = hub.run("pull_request")
    assert outcome.status == 1, outcome.log
    assert [(each.name, each.properties["line"]) for each in outcome.commands] == [("error", "3")] * len(HOSTILE)
    names = [name.replace("##[", "## [") for name in HOSTILE]
    assert sorted(each.properties["file"] for each in outcome.commands) == sorted(names)

    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(outcome.summary)
    assert {child.type for token in tokens for child in token.children or []} == {"text", "code_inline"}
    cells = [tokens[index + 1].children or [] for index, token in enumerate(tokens) if token.type == "td_open"]
    # Only a message keeps its own code spans; a backtick in a file's name is text.
    assert {child.type for cell in cells[::5] for child in cell} == {"text"}
    texts = ["".join(child.content for child in cell) for cell in cells]
    assert sorted(texts[::5]) == sorted(name.replace("\n", "\\n").replace("\r", "\\r") + ":3" for name in names)
    assert texts[1::5] == ["raw-mint"] * len(HOSTILE)


def test_with_neither_tmplint_nor_cargo_it_says_so_and_keys_on_the_sources(
    hub: Hub, source: Repo, tmp_path: Path
) -> None:
    tools = link_tools(tmp_path / "tools", "bash", "git", "find", "sort", "tr", "xargs", "cat")
    action = Path(shutil.copytree(source.path, tmp_path / "action", ignore=shutil.ignore_patterns(".git")))
    hub.origin.commit()
    hub.runner = Runner(action, hub.runner.home, {"PATH": str(tools)})

    def key_after_editing(name: str) -> str:
        with (action / name).open("a") as file:
            file.write("\n")
        outcome = hub.run("push")
        assert (outcome.status, outcome.annotations) == (2, [FAILURE]), outcome.log
        assert "Neither tmplint nor cargo" in outcome.log
        outputs = "".join(file.read_text() for file in hub.runner.home.glob("temp/*/output"))
        return outputs.partition("key=")[2]

    assert key_after_editing("action.yml") == key_after_editing("action.yml")
    built_in = ["Cargo.lock", "src/main.rs", "queries/rust/apis.toml", "templates/tmplint.toml"]
    assert len({key_after_editing(name) for name in [*built_in, "fixtures/controls/control.py"]}) == 5


@pytest.mark.builds
def test_it_builds_itself_once_even_if_the_check_fails(hub: Hub, source: Repo, tmp_path: Path) -> None:
    # The runner unpacks an archive: the action's folder is no repository.
    action = Path(shutil.copytree(source.path, tmp_path / "action", ignore=shutil.ignore_patterns(".git")))
    # An installed tmplint often shares its folder with cargo, so that folder's other programs have to stay.
    folders = os.environ["PATH"].split(os.pathsep)
    for index, folder in enumerate(folders):
        if shutil.which("tmplint", path=folder):
            folders[index] = str(tmp_path / f"path{index}")
            run("cp", "-Rs", Path(folder).resolve(), folders[index], cwd=tmp_path)
            os.unlink(Path(folders[index], "tmplint"))
    hub.runner = Runner(action, hub.runner.home, {**os.environ, "PATH": os.pathsep.join(folders)})
    hub.origin.write("rust-toolchain.toml", '[toolchain]\npath = "/no/such/toolchain"\n')
    hub.offend()
    first, second = hub.run("pull_request"), hub.run("push")
    assert first.steps == ["Find tmplint", "Restore an earlier build", "Build tmplint", "Save the build", "Check"], (
        first.log
    )
    assert second.steps == ["Find tmplint", "Restore an earlier build", "Check"]
    for outcome in (first, second):
        assert (outcome.status, outcome.annotations) == (1, [("error", "tmplint raw-mint", "added.py")]), outcome.log
