"""The helpers for node:test, Vitest, Jest, Mocha and Bun, in each idiom."""

import json

import pytest

from project import TOOLS, Project, Result

LIFETIMES = """
const top = scratchDir("top-");
let hook, lazy;
before(() => { hook = scratchDir("hook-"); });
after(() => [top, hook, lazy].forEach((directory) => fs.writeFileSync(directory + "/late", "")));
describe("a group", () => {
  test("makes one lazily", () => { lazy = scratchDir("lazy-"); });
});
describe("a later group", () => {
  test("still has them all", () => {
    for (const directory of [top, hook, lazy]) assert.deepEqual(fs.readdirSync(directory), []);
    assert.ok(top.startsWith(process.env.TMPDIR + "/top-"));
    assert.ok(!process.env.FAIL);
  });
});
"""
AWKWARD = """
test("leaves awkward directories", () => {
  const outsider = fs.realpathSync("outsider");
  const locked = scratchDir("locked-");
  fs.mkdirSync(locked + "/a/b", { recursive: true });
  fs.writeFileSync(locked + "/a/b/file", "", { mode: 0o400 });
  fs.symlinkSync(outsider, locked + "/a/link");
  fs.chmodSync(locked + "/a/b", 0o500);
  assert.throws(() => fs.unlinkSync(locked + "/a/b/file"));
  fs.chmodSync(locked + "/a", 0);
  fs.chmodSync(locked, 0o500);
  fs.rmdirSync(scratchDir("removed-"));
  fs.renameSync(scratchDir("renamed-"), scratchDir() + "/moved");
  const replaced = scratchDir("replaced-");
  fs.rmdirSync(replaced);
  fs.symlinkSync(outsider, replaced);
  assert.ok(scratchDir("").startsWith(process.env.TMPDIR + "/"));
});
"""
PASSING = 'test("passes", () => { scratchDir("other-"); });'
FAILING_HOOK = 'before(() => { scratchDir("hook-"); throw new Error("no"); }); test("never runs", () => {});'
FAILING_TOP = 'scratchDir("top-"); throw new Error("no");'
FAILING_TEARDOWN = 'after(() => { throw new Error("no"); }); test("passes", () => { scratchDir("test-"); });'
FAILURES_OUTSIDE_TESTS = pytest.mark.parametrize(
    ("body", "kept"),
    [(FAILING_HOOK, "hook"), (FAILING_TOP, "top"), (FAILING_TEARDOWN, "test")],
    ids=["before", "top", "after"],
)
HOOKS = {
    "node": '{ after, before, describe, test } from "node:test"',
    "vitest": '{ afterAll as after, beforeAll as before, describe, test } from "vitest"',
    "mocha": '{ after, before, describe, it as test } from "mocha"',
    "bun": '{ afterAll as after, beforeAll as before, describe, test } from "bun:test"',
}
RUNNERS = ["node", "vitest", "jest", "mocha", "bun"]
STRICT = ["--strict", "--noUnusedLocals", "--noUncheckedIndexedAccess", "--exactOptionalPropertyTypes"]


def write_tests(project: Project, runner: str, helper: str, **bodies: str) -> None:
    imports = f"""
        import assert from "node:assert";
        import fs from "node:fs";
        import {HOOKS[runner]};
        import {{ scratchDir }} from "./{helper}";
    """
    for name, body in bodies.items():
        project.write(f"test/{name}.test.mjs", imports + body)


def write_jest_tests(project: Project, helper: str = "scratch.js", **bodies: str) -> None:
    imports = f"""
        const [assert, fs, before, after] = [require("node:assert"), require("node:fs"), beforeAll, afterAll];
        const {{ scratchDir }} = require("./{helper}");
    """
    project.write("package.json", "{}")
    for name, body in bodies.items():
        project.write(f"test/{name}.test.js", imports + body)


def set_up(project: Project, runner: str, extension: str = "mjs", **bodies: str) -> None:
    helper = "scratch.js" if runner == "jest" else f"scratch.{extension}"
    project.add_helper(runner, f"test/{helper}")
    project.plant_outsider()
    if runner == "jest":
        write_jest_tests(project, helper, **bodies)
    else:
        write_tests(project, runner, helper, **bodies)


def compile_helper(project: Project, extension: str, types: str, *options: str) -> None:
    project.link_packages("node", "@types")
    target = ["--module", "nodenext", "--skipLibCheck", "--types", types]
    project.succeed("tsc", *STRICT, *target, *options, f"test/scratch.{extension}")


def vitest(project: Project, *options: str, installation: str = "node", **variables: str) -> Result:
    if not (project.root / "node_modules/vitest").exists():
        project.link_packages(installation, "vitest")
    return project.run("node", "node_modules/vitest/vitest.mjs", "run", "--maxWorkers=1", *options, **variables)


def jest(project: Project, *options: str, installation: str = "node", **variables: str) -> Result:
    program = TOOLS / installation / "node_modules/jest/bin/jest.js"
    settings = {"cacheDirectory": str(project.root.parent / "cache"), "transform": {}}
    return project.run("node", str(program), "--no-cache", "--config", json.dumps(settings), *options, **variables)


def mocha(project: Project, *options: str, **variables: str) -> Result:
    if not (project.root / "node_modules/mocha").exists():
        project.link_packages("node", "mocha")
    return project.run("mocha", *options, "test/*.test.mjs", **variables)


def run_all(project: Project, runner: str, **variables: str) -> Result:
    if runner in ("node", "bun"):
        files = [f"./test/{file.name}" for file in project.root.glob("test/*.test.mjs")]
        return project.run(runner, "--test" if runner == "node" else "test", *files, **variables)
    return {"vitest": vitest, "jest": jest, "mocha": mocha}[runner](project, **variables)


@pytest.mark.parametrize("command", [["node", "--test"], ["node"]], ids=" ".join)
@pytest.mark.parametrize(
    ("extension", "package_type"),
    [
        ("mjs", "commonjs"),
        ("cjs", "module"),
        ("js", "module"),
        ("js", "commonjs"),
        ("ts", "module"),
        ("mts", "commonjs"),
        ("cts", "module"),
    ],
)
def test_node(project: Project, command: list[str], extension: str, package_type: str) -> None:
    project.write("package.json", json.dumps({"type": package_type}))
    set_up(project, "node", extension)
    if extension.endswith("ts"):
        compile_helper(project, extension, "node")
    write_tests(project, "node", "scratch." + extension.replace("ts", "js"), a=LIFETIMES, b=AWKWARD)

    project.assert_clean_pass(project.run(*command, "test/a.test.mjs"), "pass 2")
    project.assert_clean_pass(project.run(*command, "test/b.test.mjs"), "pass 1")
    project.assert_outsider_intact()
    # `node --test` puts a file's stderr into its report.
    stream = "stdout" if "--test" in command else "stderr"
    project.assert_kept(project.run(*command, "test/a.test.mjs", FAIL="1"), {"top", "hook", "lazy"}, stream)


@FAILURES_OUTSIDE_TESTS
def test_node_failure_outside_a_test(project: Project, body: str, kept: str) -> None:
    set_up(project, "node", a=body, b=PASSING)
    project.assert_kept(project.run("node", "--test", "test/a.test.mjs", "test/b.test.mjs"), {kept}, "stdout")


@pytest.mark.parametrize(
    ("installation", "extension", "options"),
    [
        ("node", "js", ""),
        ("node", "ts", ""),
        ("node", "mts", "--no-isolate"),
        ("node", "mjs", "--pool=threads"),
        ("node", "mjs", "--pool=threads --no-isolate"),
        ("node", "mjs", "--pool=vmThreads"),
        ("oldest-vitest", "ts", ""),
        ("oldest-vitest", "mjs", "--no-isolate"),
    ],
)
def test_vitest(project: Project, installation: str, extension: str, options: str) -> None:
    set_up(project, "vitest", extension, a=LIFETIMES, b=AWKWARD, c=PASSING)
    project.assert_clean_pass(vitest(project, *options.split(), installation=installation), "4 passed")
    project.assert_outsider_intact()
    project.assert_kept(vitest(project, *options.split(), FAIL="1"), {"top", "hook", "lazy"})


@pytest.mark.parametrize("isolation", ["--isolate", "--no-isolate"])
@FAILURES_OUTSIDE_TESTS
def test_vitest_failure_outside_a_test(project: Project, isolation: str, body: str, kept: str) -> None:
    set_up(project, "vitest", a=body, b=PASSING)
    project.assert_kept(vitest(project, isolation), {kept})


def test_vitest_global_setup(project: Project) -> None:
    set_up(project, "vitest", a=LIFETIMES)
    project.write("vitest.config.mjs", 'export default { test: { globalSetup: "test/global.mjs" } };')
    project.write(
        "test/global.mjs",
        'import { scratchDir } from "./scratch.mjs"; export default () => { scratchDir("global-"); };',
    )
    project.assert_clean_pass(vitest(project), "2 passed")
    project.assert_kept(vitest(project, FAIL="1"), {"global", "top", "hook", "lazy"})


@pytest.mark.parametrize("runner", ["vitest", "bun"])
def test_a_directory_outlives_the_file_that_loaded_a_shared_module(project: Project, runner: str) -> None:
    body = 'import { shared } from "./shared.mjs"; test("has it", () => { fs.readdirSync(shared); });'
    set_up(project, runner, a=body, b=body)
    project.write("test/shared.mjs", 'import { scratchDir } from "./scratch.mjs"; export const shared = scratchDir();')
    result = vitest(project, "--no-isolate") if runner == "vitest" else project.run("bun", "test")
    project.assert_clean_pass(result, "2 pass")


@pytest.mark.parametrize(
    ("extension", "options"),
    [("js", ""), ("ts", ""), ("mts", "--isolate"), ("mjs", "--isolate=modules"), ("mjs", "--parallel=2")],
)
def test_bun(project: Project, extension: str, options: str) -> None:
    set_up(project, "bun", extension, a=LIFETIMES, b=AWKWARD, c=PASSING)
    project.assert_clean_pass(project.run("bun", "test", *options.split()), "4 pass")
    project.assert_outsider_intact()
    project.assert_kept(project.run("bun", "test", *options.split(), FAIL="1"), {"top", "hook", "lazy"})


def test_bun_names_directories_when_it_bails(project: Project) -> None:
    set_up(project, "bun", a=LIFETIMES)
    project.assert_kept(project.run("bun", "test", "--bail", FAIL="1"), {"top", "hook", "lazy"})


def test_bun_forgives_a_test_that_passes_on_a_retry(project: Project) -> None:
    set_up(project, "bun", a='let tries = 0; test("flaky", () => { scratchDir(); assert.ok(tries++); });')
    project.assert_clean_pass(project.run("bun", "test", "--retry=1"), "1 pass")


def test_bun_says_when_the_helper_is_not_preloaded(project: Project) -> None:
    set_up(project, "bun", a=PASSING, b=PASSING)
    result = project.run("bun", "test", cwd="test")
    project.assert_kept(result, set())
    assert f"--preload {project.root}/test/scratch.mjs" in result.stderr


@pytest.mark.parametrize(("runner", "types"), [*((each, "node") for each in RUNNERS[:-1]), ("bun", "bun")])
def test_typescript_is_strict(project: Project, runner: str, types: str) -> None:
    project.add_helper(runner, "test/scratch.mts")
    compile_helper(project, "mts", types, "--declaration", "--erasableSyntaxOnly", "--verbatimModuleSyntax")
    assert "function scratchDir(prefix?: string): string" in project.read("test/scratch.d.mts")


@pytest.mark.parametrize("installation", ["node", "oldest-jest"])
@pytest.mark.parametrize("options", ["--runInBand", "--maxWorkers=2", "--maxWorkers=2 --workerThreads"])
def test_jest(project: Project, installation: str, options: str) -> None:
    set_up(project, "jest", a=LIFETIMES, b=AWKWARD, c=PASSING)
    project.assert_clean_pass(jest(project, *options.split(), installation=installation), "4 passed")
    project.assert_outsider_intact()
    project.assert_kept(jest(project, *options.split(), installation=installation, FAIL="1"), {"top", "hook", "lazy"})


@FAILURES_OUTSIDE_TESTS
def test_jest_failure_outside_a_test(project: Project, body: str, kept: str) -> None:
    set_up(project, "jest", a=body, b=PASSING)
    project.assert_kept(jest(project, "--runInBand"), {kept})


def test_jest_kills_a_busy_worker(project: Project) -> None:
    busy = 'test("passes", () => { scratchDir(); require("node:timers").setInterval(() => {}, 1000); });'
    set_up(project, "jest", a=busy, b=busy)
    project.assert_clean_pass(jest(project, "--maxWorkers=2"), "has been force exited")


def test_jest_with_reset_modules_skipped_tests_and_a_global_setup(project: Project) -> None:
    again = 'test("passes", () => { jest.resetModules(); require("./scratch.js").scratchDir("again-"); });'
    skipped = 'scratchDir(); test.skip("is skipped", () => {});'
    uses = 'test("has it", () => { scratchDir(); fs.readdirSync(process.env.GLOBAL); });'
    set_up(project, "jest", a=again + uses, b=skipped, c=uses)
    project.write(
        "test/global.js", 'module.exports = () => { process.env.GLOBAL = require("./scratch").scratchDir(); };'
    )
    project.assert_clean_pass(jest(project, "--runInBand", "--globalSetup=./test/global.js"), "3 passed")


@pytest.mark.parametrize("runner", ["jest", "vitest"])
def test_the_node_helper_says_where_it_cannot_clean_up(project: Project, runner: str) -> None:
    project.add_helper("node", "test/scratch.cjs")
    if runner == "jest":
        write_jest_tests(project, "scratch.cjs", a=PASSING)
    else:
        write_tests(project, runner, "scratch.cjs", a=PASSING)
    result = run_all(project, runner)
    assert (result.returncode, "scratchDir: cannot clean up" in result.stderr) == (0, True), result.stderr


@pytest.mark.parametrize(
    ("extension", "options"),
    [("mjs", ""), ("cjs", "--exit"), ("cjs", "-r ./test/scratch.cjs"), ("mjs", "-p -j 2 -r ./test/scratch.mjs")],
)
def test_mocha(project: Project, extension: str, options: str) -> None:
    set_up(project, "mocha", extension, a=LIFETIMES, b=AWKWARD, c=PASSING)
    project.assert_clean_pass(mocha(project, *options.split()), "4 passing")
    project.assert_outsider_intact()
    project.assert_kept(mocha(project, *options.split(), FAIL="1"), {"top", "hook", "lazy"})


def test_mocha_cleans_up_in_parallel_without_being_required(project: Project) -> None:
    set_up(project, "mocha", a=PASSING, b=PASSING, c=PASSING)
    project.assert_clean_pass(mocha(project, "--parallel", "--jobs=2"), "3 passing")


@FAILURES_OUTSIDE_TESTS
def test_mocha_failure_outside_a_test(project: Project, body: str, kept: str) -> None:
    set_up(project, "mocha", a=body)
    project.assert_kept(mocha(project), {kept})


@pytest.mark.parametrize("runner", RUNNERS)
def test_kept_directories_are_pruned(project: Project, runner: str) -> None:
    body = 'test("fails", () => { scratchDir("a-"); assert.ok(!process.env.FAIL); });'
    set_up(project, runner, a=body, b=body, c=PASSING)
    project.assert_pruned_after_three_runs(lambda **variables: run_all(project, runner, **variables), 2)


# Each answers `mkdtempSync` with the folder in PRECIOUS, from before the helper is loaded.
MOCKS = {
    "node": """
        import fs from "node:fs";
        import { syncBuiltinESMExports } from "node:module";
        import { test } from "node:test";
        fs.mkdtempSync = () => process.env.PRECIOUS;
        syncBuiltinESMExports();
        const { scratchDir } = await import("./scratch.mjs");
    """,
    "vitest": """
        import { test, vi } from "vitest";
        import { scratchDir } from "./scratch.mjs";
        vi.mock("node:fs", async (real) => ({ ...(await real()), mkdtempSync: () => process.env.PRECIOUS }));
    """,
    "jest": """
        jest.spyOn(require("node:fs"), "mkdtempSync").mockReturnValue(process.env.PRECIOUS);
        const { scratchDir } = require("./scratch.js");
    """,
    "bun": """
        import { mock, test } from "bun:test";
        import fs from "node:fs";
        import { scratchDir } from "./scratch.mjs";
        mock.module("node:fs", () => ({ ...fs, mkdtempSync: () => process.env.PRECIOUS }));
    """,
}


@pytest.mark.parametrize("runner", MOCKS)
def test_a_folder_from_a_mock_stays(project: Project, runner: str) -> None:
    set_up(project, runner)
    # Empty, and named as the helper would have named it.
    precious = project.temp / "tmpk3j9x2"
    precious.mkdir(0o700)
    test = 'test("gets it", () => { if (scratchDir() !== process.env.PRECIOUS) throw new Error("not mocked"); });'
    project.write("test/a.test.js" if runner == "jest" else "test/a.test.mjs", MOCKS[runner] + test)
    result = run_all(project, runner, PRECIOUS=str(precious))
    assert result.returncode == 0, result.stdout + result.stderr
    assert [*project.temp.iterdir(), *precious.iterdir()] == [precious]
