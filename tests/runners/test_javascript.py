"""The helpers for node:test, Vitest and Bun, in each idiom."""

import json

import pytest

from project import Project, Result

LIFETIMES = """
const top = scratchDir("top-");
let hook, lazy;
before(() => { hook = scratchDir("hook-"); });
after(() => [top, hook, lazy].forEach((directory) => fs.writeFileSync(directory + "/late", "")));
describe("a group", () => {
  test("makes one lazily", () => { lazy = scratchDir("lazy-"); });
});
test("still has them all", () => {
  for (const directory of [top, hook, lazy]) assert.deepEqual(fs.readdirSync(directory), []);
  assert.ok(top.startsWith(process.env.TMPDIR + "/top-"));
  assert.ok(!process.env.FAIL);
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
    "bun": '{ afterAll as after, beforeAll as before, describe, test } from "bun:test"',
}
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


def set_up(project: Project, runner: str, extension: str = "mjs", **bodies: str) -> None:
    project.add_helper(runner, f"test/scratch.{extension}")
    project.plant_outsider()
    write_tests(project, runner, f"scratch.{extension}", **bodies)


def compile_helper(project: Project, extension: str, types: str, *options: str) -> None:
    project.link_packages("node", "@types")
    target = ["--module", "nodenext", "--skipLibCheck", "--types", types]
    project.succeed("tsc", *STRICT, *target, *options, f"test/scratch.{extension}")


def vitest(project: Project, *options: str, installation: str = "node", **variables: str) -> Result:
    if not (project.root / "node_modules/vitest").exists():
        project.link_packages(installation, "vitest")
    return project.run("node", "node_modules/vitest/vitest.mjs", "run", "--maxWorkers=1", *options, **variables)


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


@pytest.mark.parametrize(("runner", "types"), [("node", "node"), ("vitest", "node"), ("bun", "bun")])
def test_typescript_is_strict(project: Project, runner: str, types: str) -> None:
    project.add_helper(runner, "test/scratch.mts")
    compile_helper(project, "mts", types, "--declaration", "--erasableSyntaxOnly", "--verbatimModuleSyntax")
    assert "function scratchDir(prefix?: string): string" in project.read("test/scratch.d.mts")
