"""`tmplint run --trace` with node:test, Jest, Vitest and Mocha."""

import json

import pytest

from project import Project
from tracing import marks, trace

COMMONJS = """\
const fs = require("node:fs"), { mkdtempSync } = fs, { mkdtemp } = require("node:fs/promises");
const { tmpdir } = require("node:os"), { promisify } = require("node:util");
const { execFileSync } = require("node:child_process"), { Worker } = require("node:worker_threads");
"""
MODULE = """\
import fs, { mkdtempSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { promisify } from "node:util";
import { execFileSync } from "node:child_process";
import { Worker } from "node:worker_threads";
"""
FORMS = """
const prefix = tmpdir() + "/job-";
const fresh = () => prefix + Math.random().toString(36).slice(2, 8);

it("mints", async () => {
  for (let i = 0; i < 3; i++)
    mkdtempSync(prefix); // leaves 3
  fs.mkdtempSync(prefix, "buffer"); // leaves 1
  await mkdtemp(prefix); // leaves 1
  await fs.promises.mkdtemp(prefix); // leaves 1
  await promisify(fs.mkdtemp)(prefix); // leaves 1
  await new Promise((done) => {
    fs.mkdtemp(prefix, done); // leaves 1
  });
  fs.rmdirSync(mkdtempSync(prefix));
});

it("names by hand", async () => {
  const deep = fresh(), moved = mkdtempSync(prefix);
  fs.mkdirSync(deep + "/a/b", { recursive: true }); // leaves 1
  fs.writeFileSync(deep + "/inside", "");
  fs.mkdirSync(deep, { recursive: true });
  fs.renameSync(moved, fresh()); // leaves 1
  fs.cpSync(deep, fresh(), { recursive: true }); // leaves 1
  fs.symlinkSync("nowhere", fresh()); // leaves 1
  fs.closeSync(fs.openSync(fresh(), "w")); // leaves 1
  await fs.promises.writeFile(fresh(), ""); // leaves 1
  const stream = fs.createWriteStream(fresh()); // leaves 1
  await new Promise((done) => stream.end("", done));
  await fs.promises.open(fresh()).catch(() => {});
});

it("starts others", async () => {
  execFileSync(process.execPath, ["other.cjs"]);
  await new Promise((done) => new Worker("./other.cjs").on("exit", done));
});
"""
OTHER = 'require("fs").mkdtempSync(require("os").tmpdir() + "/job-"); // leaves {}\n'
ONE_LEAK = 'require("fs").mkdtempSync(require("os").tmpdir() + "/job-"); // leaves 1\n'
TYPESCRIPT = """\
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";

interface Erased {
  by: string;
  the: "compiler";
}

export const first: Erased["by"] = mkdtempSync(tmpdir() + "/job-"); // leaves 1

type AlsoErased = string;

export const second: AlsoErased = mkdtempSync(tmpdir() + "/job-"); // leaves 1
"""


def write_suite(project: Project, header: str, *names: str) -> dict[str, int]:
    for name in names:
        project.write(name, header + FORMS)
    project.write("other.cjs", OTHER.format(2 * len(names)))
    return marks(project, "other.cjs", *names)


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("a.test.cjs", COMMONJS + 'const { it } = require("node:test");'),
        ("a.test.mjs", MODULE + 'import { it } from "node:test";'),
    ],
    ids=["commonjs", "module"],
)
def test_node_test(project: Project, name: str, header: str) -> None:
    expected = write_suite(project, header, name)
    found = trace(project, "node", "--test")
    assert (found.rows(), found.rows(traced=False)) == (expected, {})
    assert {"mints", "names by hand"} <= found.tests()


@pytest.mark.parametrize(("name", "header"), [("test/a.cjs", COMMONJS), ("test/a.mjs", MODULE)], ids=["cjs", "mjs"])
def test_mocha(project: Project, name: str, header: str) -> None:
    expected = write_suite(project, header, name)
    found = trace(project, "mocha", "--timeout", "0")
    assert (found.rows(), found.rows(traced=False)) == (expected, {})


@pytest.mark.parametrize(
    "how", [["--runInBand"], ["--maxWorkers=2"], ["--maxWorkers=2", "--workerThreads"]], ids=" ".join
)
def test_jest(project: Project, how: list[str]) -> None:
    project.write("package.json", json.dumps({"jest": {"testTimeout": 170_000}}))
    expected = write_suite(project, COMMONJS, "a.test.js", "b.test.js")
    found = trace(project, "jest", *how)
    assert (found.rows(), found.rows(traced=False)) == (expected, {})
    assert found.tests() == {"mints", "names by hand"}


@pytest.mark.parametrize("pool", ["forks", "threads"])
def test_vitest_with_typescript(project: Project, pool: str) -> None:
    project.link_packages("node", "vitest")
    header = MODULE + 'import { it } from "vitest";\nimport "./typed";\n\ntype Erased = {\n  line: number;\n};'
    project.write("typed.ts", TYPESCRIPT)
    expected = write_suite(project, header, "a.test.ts") | marks(project, "typed.ts")
    found = trace(project, "vitest", "run", f"--pool={pool}", "--testTimeout=0")
    assert (found.rows(), found.rows(traced=False)) == (expected, {})
    assert found.tests() == {"mints", "names by hand"}


@pytest.mark.parametrize("maps", ["--sourceMap", "--inlineSourceMap"])
def test_compiled_typescript_gets_its_source_lines(project: Project, maps: str) -> None:
    project.write("src/typed.mts", TYPESCRIPT)
    project.succeed("tsc", "--noCheck", "--module", "nodenext", maps, "--outDir", "dist", "src/typed.mts")
    for options in ([], ["--enable-source-maps"]):
        assert trace(project, "node", *options, "dist/typed.mjs").rows() == marks(project, "src/typed.mts")


def test_a_library_is_traced_to_its_caller_or_else_by_name(project: Project) -> None:
    project.write(
        "node_modules/tmp/index.js",
        """\
        const fs = require("fs"), root = require("os").tmpdir();
        exports.dirSync = () => fs.mkdirSync(`${root}/tmp-${process.pid}-k3J9x2Aa11Zz`);
        exports.dir = ({ prefix }) => setImmediate(() => fs.mkdirSync(`${root}/${prefix}-${process.pid}-k3J9x2Aa11Zz`));
        """,
    )
    project.write("a.cjs", 'const tmp = require("tmp");\ntmp.dirSync();\ntmp.dir({ prefix: "later" }, () => {});\n')
    found = trace(project, "node", "a.cjs")
    assert (found.rows(), found.rows(traced=False)) == ({"a.cjs:2": 1}, {"a.cjs:3": 1})
    assert "a.cjs:3 (by name)" in found.output


def test_yarns_layer_over_fs_is_not_the_projects_code(project: Project) -> None:
    project.write(".pnp.cjs", 'const fs = require("fs"), real = fs.mkdtempSync;\nfs.mkdtempSync = (p) => real(p);\n')
    project.write("a.cjs", ONE_LEAK)
    assert trace(project, "node", "--require", "./.pnp.cjs", "a.cjs").rows() == {"a.cjs:1": 1}


def test_bun_has_no_tracer_and_is_matched_by_name(project: Project) -> None:
    project.write("a.test.js", f'test("leaks", () => {{\n{ONE_LEAK}}});\n')
    found = trace(project, "bun", "test")
    assert (found.rows(), found.rows(traced=False)) == ({}, {"a.test.js:2": 1})


def test_a_helpers_row_names_the_callers_outside_its_file(project: Project) -> None:
    project.write("tmplint.toml", '[[helper]]\npath = "kit.cjs"\n')
    project.write(
        "kit.cjs",
        """\
        const mint = () => require("fs").mkdtempSync(require("os").tmpdir() + "/job-");
        exports.scratch = () => mint();
        """,
    )
    project.write(
        "a.cjs",
        """\
        const { scratch } = require("./kit.cjs");
        [1, 2].map(() => scratch());
        require("fs").rmdirSync(scratch());
        """,
    )
    found = trace(project, "node", "a.cjs")
    assert found.callers("kit.cjs:1") == {"a.cjs:2": (2, 2), "a.cjs:3": (1, 0)}
    assert "   called from a.cjs:2 (2)\n" in found.output
    assert "a.cjs:3" not in found.output


def test_the_users_node_options_keep_working(project: Project) -> None:
    project.write("own.cjs", "globalThis.own = true;")
    project.write("a.cjs", 'require("assert").ok(own);\n' + ONE_LEAK)
    assert trace(project, "node", "a.cjs", NODE_OPTIONS="--require ./own.cjs").rows() == {"a.cjs:2": 1}


def test_paths_may_hold_spaces_quotes_and_brackets(project: Project) -> None:
    project.temp = project.temp.rename(project.temp.with_name('my "temp" \\ é'))
    names = ["a (copy) é/b c.cjs", "a (copy) é/b c.mjs"]
    project.write(names[0], ONE_LEAK)
    project.write(
        names[1], 'import "./b c.cjs";\n' + TYPESCRIPT.split("\n\n")[0] + '\nmkdtempSync(tmpdir() + "/job-");'
    )
    assert trace(project, "node", names[1]).rows() == {f"{names[0]}:1": 1, f"{names[1]}:4": 1}


def test_spies_mocks_and_errors_are_as_without_a_tracer(project: Project) -> None:
    project.write(
        "a.test.cjs",
        """\
        const assert = require("node:assert"), fs = require("node:fs"), { test } = require("node:test");
        const root = require("node:os").tmpdir();
        test("spies", (t) => {
          const names = ["existsSync", "lstatSync", "openSync", "readFileSync", "writeSync"];
          const spies = names.map((name) => t.mock.method(fs, name));
          fs.mkdtempSync(root + "/job-"); // leaves 1
          assert.deepEqual(spies.map((spy) => spy.mock.callCount()), [0, 0, 0, 0, 0]);
        });
        test("mocks", (t) => {
          t.mock.method(fs, "mkdtempSync", () => root + "/job-mocked");
          assert.equal(fs.mkdtempSync(root + "/job-"), root + "/job-mocked");
        });
        test("errors", async () => {
          assert.throws(() => fs.mkdirSync(root + "/no/parent"), { code: "ENOENT" });
          assert.throws(() => fs.mkdir(root + "/no-callback"), { code: "ERR_INVALID_ARG_TYPE" });
          await assert.rejects(fs.promises.mkdtemp(7), { code: "ERR_INVALID_ARG_TYPE" });
          await assert.rejects(fs.promises.readFile(root + "/absent"), { code: "ENOENT" });
          assert.deepEqual([fs.mkdtempSync.name, fs.mkdtempSync.length, Error.stackTraceLimit], ["mkdtempSync", 2, 10]);
        });
        """,
    )
    assert trace(project, "node", "--test").rows() == marks(project, "a.test.cjs")


@pytest.mark.parametrize(
    "fault",
    [
        'Error.prepareStackTrace = () => { throw new Error("no"); };',
        'require("fs").chmodSync(process.env.PYTHONPATH.split(":")[0] + "/log", 0o400);',
    ],
    ids=["no stack", "no log"],
)
def test_a_tracer_that_fails_leaves_the_name_to_go_by(project: Project, fault: str) -> None:
    project.write("a.cjs", f"{fault}\n{ONE_LEAK}")
    found = trace(project, "node", "a.cjs")
    assert (found.rows(), found.rows(traced=False)) == ({}, {"a.cjs:2": 1})
