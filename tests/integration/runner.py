"""As much of GitHub's runner as action.yml uses. Whatever it does not know is an error."""

import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import yaml

from support import Env


@dataclass
class Command:
    name: str
    properties: dict[str, str]
    message: str


def commands_in(log: str) -> list[Command]:
    """Every workflow command that the runner would obey, in both syntaxes."""
    found = []
    for line in re.split(r"\r\n|\r|\n", log):
        if match := re.match(r"\s*::([^ :]+)(?: (.*?))?::(.*)", line):
            pairs = (pair.partition("=") for pair in (match[2] or "").split(",") if pair)
            found.append(Command(match[1], {key: unquote(value) for key, _, value in pairs}, unquote(match[3])))
        elif match := re.search(r"##\[([^] ]*)[^]]*](.*)", line):
            found.append(Command(f"##{match[1]}", {}, match[2]))
    return found


@dataclass
class Outcome:
    status: int = 0
    log: str = ""
    summary: str = ""
    steps: list[str] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)

    @property
    def commands(self) -> list[Command]:
        return commands_in(self.log)

    @property
    def annotations(self) -> list[tuple[str, str, str | None]]:
        """Level, title and file."""
        return [(each.name, each.properties.get("title", ""), each.properties.get("file")) for each in self.commands]


def evaluate(expression: str, context: dict[str, Any]) -> str:
    expression = expression.strip()
    if "&&" in expression:
        return str(all(evaluate(part, context) == "true" for part in expression.split("&&"))).lower()
    if match := re.fullmatch(r"(\S+) != '(.*)'", expression):
        return str(evaluate(match[1], context) != match[2]).lower()
    assert re.fullmatch(r"(github|inputs|steps)(\.[\w-]+)+", expression), f"unknown expression: {expression}"
    value: Any = context
    for key in expression.split("."):
        value = value.get(key, {})
    return "" if value == {} else str(value).lower() if isinstance(value, bool) else str(value)


def expand(text: str, context: dict[str, Any]) -> str:
    return re.sub(r"\$\{\{(.*?)}}", lambda match: evaluate(match[1], context), text)


@dataclass
class Runner:
    action: Path
    home: Path
    env: Env

    def cache(self, uses: str, path: str, key: str) -> dict[str, str]:
        saved = self.home / "cache" / key
        if uses.startswith("actions/cache/save@"):
            shutil.copytree(path, saved)
            return {}
        assert uses.startswith("actions/cache/restore@"), f"unknown action: {uses}"
        if not saved.exists():
            return {}
        shutil.copytree(saved, path, dirs_exist_ok=True)
        return {"cache-hit": "true"}

    def run(self, workspace: Path, event: str, payload: dict[str, Any], inputs: Env | None = None) -> Outcome:
        action = yaml.safe_load((self.action / "action.yml").read_text())
        defaults = {name: declared["default"] for name, declared in action["inputs"].items()}
        assert (inputs or {}).keys() <= defaults.keys()
        context: dict[str, Any] = {
            "inputs": {**defaults, **(inputs or {})},
            "github": {"event": {"repository": {"default_branch": "main"}, **payload}},
            "steps": {},
        }
        # Each job starts with an empty one, at the same path.
        temp = self.home / "temp"
        shutil.rmtree(temp, ignore_errors=True)
        temp.mkdir(parents=True)
        job = {
            **self.env,
            "GITHUB_ACTION_PATH": str(self.action),
            "GITHUB_EVENT_NAME": event,
            "GITHUB_REF": payload.get("ref", "refs/pull/1/merge"),
            "GITHUB_WORKSPACE": str(workspace),
            "RUNNER_ARCH": os.uname().machine,
            "RUNNER_OS": os.uname().sysname,
            "RUNNER_TEMP": str(temp),
        }
        outcome = Outcome()
        for step in action["runs"]["steps"]:
            assert step.keys() <= {"name", "id", "if", "uses", "with", "shell", "env", "run"}
            if outcome.status != 0 or ("if" in step and evaluate(step["if"], context) != "true"):
                continue
            outcome.steps.append(step["name"])
            values = {key: expand(value, context) for key, value in step.get("with", step.get("env", {})).items()}
            if "uses" in step:
                outputs = self.cache(step["uses"], **values)
            else:
                outputs = run_script(step, workspace, {**job, **values}, outcome)
            context["steps"][step.get("id")] = {"outputs": outputs}
        outcome.outputs = {name: expand(output["value"], context) for name, output in action["outputs"].items()}
        return outcome


def run_script(step: dict[str, Any], workspace: Path, env: Env, outcome: Outcome) -> dict[str, str]:
    assert step["shell"] == "bash"
    assert "${{" not in step["run"], "an expression would be pasted into the script"
    files = Path(tempfile.mkdtemp(dir=env["RUNNER_TEMP"]))
    script, output, summary = files / "script.sh", files / "output", files / "summary"
    script.write_text(step["run"])
    output.touch()
    summary.touch()
    result = subprocess.run(
        ["bash", "--noprofile", "--norc", "-e", "-o", "pipefail", script],
        cwd=workspace,
        env={**env, "GITHUB_OUTPUT": str(output), "GITHUB_STEP_SUMMARY": str(summary)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=900,
    )
    outcome.status = result.returncode
    outcome.log += result.stdout.decode()
    outcome.summary += summary.read_text()
    return dict(line.split("=", 1) for line in output.read_text().splitlines())
