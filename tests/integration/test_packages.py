"""Each way to install tmplint, used outside the checkout."""

import base64
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import threading
import zipfile
from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from support import ROOT, VERSION, Env, Repo, link_tools, python_offender, run, script_offender, which

HOST = run("rustc", "--print", "host-tuple", cwd=ROOT).stdout.strip()
FOREIGN = {"aarch64-apple-darwin": "tmplint", "x86_64-pc-windows-msvc": "tmplint.exe"}
LEAKING_PYTHON = """import tempfile
import unittest


class Tests(unittest.TestCase):
    def test_a(self):
        work = tempfile.mkdtemp()
        self.assertTrue(work)
"""
LEAKING_SCRIPT = """import fs from "node:fs";
import os from "node:os";
import { test } from "node:test";

test("a", () => {
  const work = fs.mkdtempSync(`${os.tmpdir()}/a-`);
  fs.writeFileSync(`${work}/a`, "");
});
"""


@pytest.fixture
def no_rust(tmp_path: Path) -> Env:
    tools = link_tools(tmp_path / "tools", "git", "node", "sh")
    return {"PATH": str(tools), "HOME": str(tmp_path), "TMPDIR": str(tmp_path)}


def assert_works(tmplint: Path, tmp_path: Path, env: Env) -> None:
    """Every language, so that every embedded query and control is used; `init` uses the template."""
    project = Repo.create(tmp_path / "project")
    project.write("old.py", python_offender("old"))
    project.write("old.rs", 'fn old() { std::fs::create_dir(std::env::temp_dir().join("old")).unwrap(); }\n')
    for extension in ("mjs", "ts", "tsx"):
        project.write(f"old.{extension}", script_offender("old"))
    project.commit()
    call = partial(run, tmplint, cwd=project.path, env=env)
    assert call("--version").stdout == f"tmplint {VERSION}\n"
    call("check", status=1)
    call("init")
    findings = json.loads(call("check", "--format", "json").stdout)["findings"]
    assert [finding["state"] for finding in findings] == ["grandfathered"] * 5
    project.write("added.py", python_offender("added"))
    assert "added.py:3" in call("check", status=1).stdout
    assert "--no-such-flag" in call("check", "--no-such-flag", status=2).stderr


def assert_finds_and_cures_a_leak(tmplint: Path, tmp_path: Path, env: Env) -> None:
    """So that the embedded idioms and both tracers are used too."""
    project, temp = Repo.create(tmp_path / "suite"), tmp_path / "temp"
    temp.mkdir()
    project.write("tests/test_a.py", LEAKING_PYTHON)
    project.write("tests/a.test.mjs", LEAKING_SCRIPT)
    project.commit()
    call = partial(run, tmplint, cwd=project.path, env={**env, "TMPDIR": str(temp)})
    suites = {"tests/test_a.py:7": [sys.executable, "-B", "-m", "unittest", "discover", "tests"]}
    suites["tests/a.test.mjs:6"] = ["node", "--test", "tests/a.test.mjs"]

    call("init", "--gate", "leaks")
    assert "2 grandfathered" in call("check").stdout
    for line, command in suites.items():
        assert line in call("run", "--trace", "--", *command, status=1).stderr
    assert "Cured 2 likely leaks" in call("fix", "--leaks").stdout
    for command in suites.values():
        call("run", "--trace", "--", *command)
    call("ratchet", "--update")
    assert "0 new findings, 0 grandfathered" in call("check").stdout
    assert list(temp.iterdir()) == []


@pytest.mark.builds
def test_cargo_install_from_git(source: Repo, tmp_path: Path, no_rust: Env) -> None:
    run("cargo", "install", "--locked", "--git", source.path.as_uri(), "--root", "root", "tmplint", cwd=tmp_path)
    assert_works(tmp_path / "root/bin/tmplint", tmp_path, no_rust)


@pytest.mark.builds
def test_cargo_install_from_a_path(source: Repo, tmp_path: Path, no_rust: Env) -> None:
    copy = shutil.copytree(source.path, tmp_path / "copy")
    run("cargo", "install", "--locked", "--path", copy, "--root", "root", cwd=tmp_path)
    shutil.rmtree(copy)
    assert_works(tmp_path / "root/bin/tmplint", tmp_path, no_rust)


@pytest.mark.builds
def test_the_crate(source: Repo, tmp_path: Path, no_rust: Env) -> None:
    # Installing it is the verification.
    run("cargo", "package", "--locked", "--no-verify", "--target-dir", tmp_path, cwd=source.path)
    run("tar", "-xf", f"package/tmplint-{VERSION}.crate", cwd=tmp_path)
    run("cargo", "install", "--locked", "--path", f"tmplint-{VERSION}", "--root", "root", cwd=tmp_path)
    assert_works(tmp_path / "root/bin/tmplint", tmp_path, no_rust)


@pytest.mark.builds
def test_the_wheel(source: Repo, tmp_path: Path, no_rust: Env) -> None:
    run("maturin", "build", "--release", "--out", tmp_path / "wheels", cwd=source.path / "packaging/python")
    (wheel,) = (tmp_path / "wheels").iterdir()
    assert wheel.name.startswith(f"tmplint-{VERSION}-py3-none-")
    # The release workflow takes the binary from here.
    assert f"tmplint-{VERSION}.data/scripts/tmplint" in zipfile.ZipFile(wheel).namelist()
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    run(tmp_path / "venv/bin/pip", "install", "--no-index", wheel, cwd=tmp_path, env=no_rust)
    assert_works(tmp_path / "venv/bin/tmplint", tmp_path, no_rust)
    assert_finds_and_cures_a_leak(tmp_path / "venv/bin/tmplint", tmp_path, no_rust)


@pytest.fixture(scope="module")
def binaries(tmp_path_factory: pytest.TempPathFactory, binary: Path) -> Path:
    """As a workflow downloads them, without their modes. The other platforms' files are only packed, never run."""
    folder = tmp_path_factory.mktemp("binaries")
    for target, name in {HOST: "tmplint", **FOREIGN}.items():
        (folder / target).mkdir()
        (folder / target / name).write_bytes(binary.read_bytes() if target == HOST else target.encode())
    return folder


@pytest.fixture(scope="module")
def release(tmp_path_factory: pytest.TempPathFactory, source: Repo, binaries: Path) -> Path:
    out = tmp_path_factory.mktemp("release")
    cache = str(tmp_path_factory.mktemp("npm"))
    env = {**os.environ, "GITHUB_REF_TYPE": "tag", "GITHUB_REF_NAME": f"v{VERSION}", "npm_config_cache": cache}
    run(source.path / "packaging/release/assemble.sh", binaries, HOST, ".", cwd=out, env=env)
    return out


def test_a_tag_must_match_the_version(binaries: Path, tmp_path: Path) -> None:
    env = {**os.environ, "GITHUB_REF_TYPE": "tag", "GITHUB_REF_NAME": "v99.0.0"}
    result = run(ROOT / "packaging/release/assemble.sh", binaries, HOST, ".", cwd=tmp_path, env=env, status=2)
    assert "v99.0.0" in result.stderr


def test_the_archives(release: Path, tmp_path: Path, no_rust: Env) -> None:
    listed = run("sha256sum", "--check", "SHA256SUMS", cwd=release).stdout.splitlines()
    assert len(listed) == len(os.listdir(release)) - 1
    windows = f"tmplint-{VERSION}-x86_64-pc-windows-msvc"
    assert f"{windows}/tmplint.exe" in zipfile.ZipFile(release / f"{windows}.zip").namelist()

    folder = tmp_path / f"tmplint-{VERSION}-{HOST}"
    run("tar", "-xf", release / f"{folder.name}.tar.gz", cwd=tmp_path)
    assert_works(folder / "tmplint", tmp_path, no_rust)
    assert ["ratchet" in file.read_text() for file in (folder / "completions").iterdir()] == [True] * 5
    complete = "source completions/tmplint.bash; COMP_WORDS=(tmplint rat); COMP_CWORD=1; _tmplint tmplint rat tmplint"
    assert run("bash", "-c", f"{complete}; echo $COMPREPLY", cwd=folder).stdout == "ratchet\n"

    validate = partial(run, "check-jsonschema", "--schemafile", folder / "tmplint.schema.json", cwd=tmp_path)
    validate("project/tmplint.toml")
    (tmp_path / "typo.toml").write_text("exclued = []\n")
    assert "exclued" in validate("typo.toml", status=1).stdout


@pytest.fixture(scope="module")
def registry(tmp_path_factory: pytest.TempPathFactory, release: Path) -> Iterator[str]:
    """Serves the tarballs on loopback, so that npm itself has to pick the platform's package."""
    folder = tmp_path_factory.mktemp("registry")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=str(folder))) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        for tarball in release.glob("*.tgz"):
            shutil.copy(tarball, folder)
            with tarfile.open(tarball) as archive:
                member = archive.extractfile("package/package.json")
                assert member
                manifest = json.load(member)
            digest = base64.b64encode(hashlib.sha512(tarball.read_bytes()).digest()).decode()
            manifest["dist"] = {"tarball": f"{url}/{tarball.name}", "integrity": f"sha512-{digest}"}
            document = {"name": manifest["name"], "dist-tags": {"latest": VERSION}, "versions": {VERSION: manifest}}
            (folder / manifest["name"]).write_text(json.dumps(document))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield url
        server.shutdown()


def npm_install(folder: Path, env: Env, *arguments: str | Path) -> Path:
    (folder / "package.json").write_text("{}")
    flags = ("--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier")
    run(which("npm"), "install", *flags, *arguments, cwd=folder, env=env)
    return folder / "node_modules/.bin/tmplint"


@pytest.fixture
def launcher(registry: str, tmp_path: Path, no_rust: Env) -> Path:
    return npm_install(tmp_path, no_rust, "--registry", registry, "tmplint")


def platform_binary(tmp_path: Path) -> Path:
    (found,) = tmp_path.glob("node_modules/tmplint-*/bin/tmplint*")
    return found


def test_npm_installs_one_platform(launcher: Path, tmp_path: Path, no_rust: Env) -> None:
    assert "linux" in platform_binary(tmp_path).parent.parent.name
    manifest = json.loads((tmp_path / "node_modules/tmplint/package.json").read_text())
    assert list(manifest["optionalDependencies"].values()) == [VERSION] * 3
    assert_works(launcher, tmp_path, no_rust)


def test_npm_installs_from_files(release: Path, tmp_path: Path, no_rust: Env) -> None:
    tarballs = [release / f"tmplint-{VERSION}.tgz", *release.glob("tmplint-linux-*.tgz")]
    launcher = npm_install(tmp_path, no_rust, "--offline", *tarballs)
    assert_works(launcher, tmp_path, no_rust)
    assert_finds_and_cures_a_leak(launcher, tmp_path, no_rust)


def test_a_missing_optional_package_is_explained(registry: str, tmp_path: Path, no_rust: Env) -> None:
    launcher = npm_install(tmp_path, no_rust, "--registry", registry, "--omit=optional", "tmplint")
    said = run(launcher, "check", cwd=tmp_path, env=no_rust, status=2).stderr
    assert "optional package tmplint-linux-" in said
    assert "--omit=optional" in said


def test_a_binary_that_cannot_start_is_explained(launcher: Path, tmp_path: Path, no_rust: Env) -> None:
    platform_binary(tmp_path).chmod(0o644)
    assert "cannot run" in run(launcher, "check", cwd=tmp_path, env=no_rust, status=2).stderr


def test_the_launcher_forwards_arguments_streams_and_status(launcher: Path, tmp_path: Path, no_rust: Env) -> None:
    platform_binary(tmp_path).write_text('#!/bin/sh\nread -r line; echo "$line"; printf "[%s]" "$@" >&2; exit 42\n')
    command = [str(launcher), "a b", "", "$HOME", "--"]
    result = subprocess.run(command, input="typed\n", capture_output=True, text=True, env=no_rust, timeout=60)
    assert (result.returncode, result.stdout, result.stderr) == (42, "typed\n", "[a b][][$HOME][--]")


@pytest.mark.parametrize("name", ["INT", "TERM", "HUP"])
def test_the_launcher_forwards_signals_and_waits(launcher: Path, tmp_path: Path, no_rust: Env, name: str) -> None:
    number = signal.Signals[f"SIG{name}"]
    handler = f"process.on('SIG{name}', () => setTimeout(() => process.exit(7), 100));"
    platform_binary(tmp_path).write_text(
        f"#!/usr/bin/env node\n{handler}\nconsole.log('ready'); setTimeout(() => 0, 20000);"
    )
    with subprocess.Popen([launcher], stdout=subprocess.PIPE, env=no_rust) as process:
        assert process.stdout
        assert process.stdout.readline() == b"ready\n"
        process.send_signal(number)
        assert process.wait(timeout=60) == 7


@pytest.mark.parametrize(("name", "status"), [("TERM", -15), ("KILL", -9), ("PIPE", 141)])
def test_the_launcher_ends_as_the_binary_did(
    launcher: Path, tmp_path: Path, no_rust: Env, name: str, status: int
) -> None:
    platform_binary(tmp_path).write_text(f"#!/bin/sh\nkill -{name} $$\n")
    assert run(launcher, cwd=tmp_path, env=no_rust, status=None).returncode == status
