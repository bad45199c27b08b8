//! `fix` on JavaScript and TypeScript.

use super::{assert_fixes, assert_leaves, with_helper};
use crate::project::Project;

const IMPORTS: &str =
    "import fs from \"fs\";\nimport os from \"os\";\nimport path from \"path\";\n";

fn esm() -> Project {
    with_helper("node", "test/scratch.mjs")
}

#[test]
fn a_module_gets_the_import_and_loses_those_that_the_fix_made_unused() {
    assert_fixes(
        &esm(),
        "test/deep/a.test.mjs",
        r#"import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const dir = mkdtempSync(join(tmpdir(), "a-"));
rmSync(join(dir, "x"));
"#,
        r#"import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "../scratch.mjs";

const dir = scratchDir("a-");
rmSync(join(dir, "x"));
"#,
    );
}

#[test]
fn each_spelling_of_the_prefix_is_kept() {
    let project = esm();
    for (argument, prefix) in [
        ("path.resolve(os.tmpdir(), `a-${id}-`)", "`a-${id}-`"),
        ("path.join(\n  os.tmpdir(),\n  name,\n)", "name"),
        ("path.join(os.tmpdir(), (log(), name))", "(log(), name)"),
        ("`${os.tmpdir()}/a-${id}`", "`a-${id}`"),
        ("os.tmpdir() + path.sep + 'a-'", "'a-'"),
        ("os.tmpdir() + path.sep + name", "`${name}`"),
        ("os.tmpdir() + '/' + name + '-'", "name + '-'"),
        ("'/tmp/a-', 'utf8'", "'a-'"),
    ] {
        let after =
            format!("import {{ scratchDir }} from \"./scratch.mjs\";\nscratchDir({prefix});\n");
        let before = format!("{IMPORTS}fs.mkdtempSync({argument});\n");
        let unused = if argument.contains("os.") { "" } else { "import os from \"os\";\n" }
            .to_owned()
            + if argument.contains("path.") { "" } else { "import path from \"path\";\n" };
        assert_fixes(&project, "test/a.mjs", &before, &(unused + &after));
    }
}

#[test]
fn a_promise_that_is_awaited_or_returned_by_an_async_function_is_converted() {
    assert_fixes(
        &esm(),
        "test/a.mjs",
        r#"import { mkdtemp } from "node:fs/promises";
const awaited = await mkdtemp("/tmp/a-");
async function returned() {
  return mkdtemp("/tmp/b-");
}
const arrow = async () => mkdtemp("/tmp/c-");
"#,
        r#"import { scratchDir } from "./scratch.mjs";
const awaited = scratchDir("a-");
async function returned() {
  return scratchDir("b-");
}
const arrow = async () => scratchDir("c-");
"#,
    );
}

#[test]
fn a_file_that_uses_the_name_for_something_else_gets_an_alias() {
    assert_fixes(
        &esm(),
        "test/a.mjs",
        "import fs from 'fs'\nfunction scratchDir() { return fs.mkdtempSync('/tmp/a-') }\n",
        "import { scratchDir as approvedScratchDir } from './scratch.mjs'\n\
         function scratchDir() { return approvedScratchDir('a-') }\n",
    );
}

#[test]
fn an_import_from_the_helpers_module_is_used_or_extended() {
    let project = esm();
    let file =
        |names: &str, rest: &str| format!("import {{{names}}} from './scratch.mjs';\n{rest}");
    let mint = "import fs from 'fs';\nfs.mkdtempSync('/tmp/a-');\n";
    for (before, after, call) in [
        (" scratchDir as fresh ", " scratchDir as fresh ", "fresh('a-');\n"),
        (" other ", " other, scratchDir ", "scratchDir('a-');\n"),
        ("\n  other,\n", "\n  other,\n  scratchDir,\n", "scratchDir('a-');\n"),
    ] {
        assert_fixes(&project, "test/a.mjs", &file(before, mint), &file(after, call));
    }
}

#[test]
fn commonjs_gets_a_require() {
    let project = with_helper("node", "test/scratch.cjs");
    assert_fixes(
        &project,
        "test/a.test.js",
        "'use strict';\nconst fs = require('fs'), assert = require('assert');\nassert(fs.mkdtempSync('/tmp/a-'));\n",
        "'use strict';\nconst assert = require('assert');\nconst { scratchDir } = require('./scratch.cjs');\n\
         assert(scratchDir('a-'));\n",
    );
    assert_fixes(
        &project,
        "test/b.test.js",
        "#!/usr/bin/env node\n/** Makes one. */\nfunction f() { require('fs').mkdtempSync('/tmp/a-'); }\n",
        "#!/usr/bin/env node\nconst { scratchDir } = require('./scratch.cjs');\n/** Makes one. */\n\
         function f() { scratchDir('a-'); }\n",
    );
}

#[test]
fn typescript_keeps_its_casts_its_types_and_its_way_to_name_modules() {
    let project = with_helper("vitest", "test/scratch.ts");
    for (sibling, helper) in
        [("./x", "./scratch"), ("./x.js", "./scratch.js"), ("./x.ts", "./scratch.ts")]
    {
        let head = format!("import * as fs from 'node:fs';\nimport {{x}} from '{sibling}';\n");
        assert_fixes(
            &project,
            "test/a.test.ts",
            &format!(
                "import {{join}} from 'node:path';\n{head}let stats: fs.Stats;\nfs.mkdtempSync(join('/tmp', x as string))!;\n"
            ),
            &format!(
                "{head}import {{scratchDir}} from '{helper}';\nlet stats: fs.Stats;\nscratchDir(x as string)!;\n"
            ),
        );
    }
}

#[test]
fn a_teams_own_asynchronous_default_export_is_called_as_it_must_be() {
    let project = Project::new()
        .with("tmplint.toml", "[[helper]]\npath = \"test/dirs.mjs\"\nname = \"fresh\"\nfor = [\"test/**\"]\n")
        .with(
            "test/dirs.mjs",
            format!("{IMPORTS}export default async function fresh(p) {{ return fs.mkdtempSync('/tmp/' + p); }}\n"),
        );
    assert_fixes(
        &project,
        "test/a.mjs",
        "import fs from 'fs';\nawait fs.promises.mkdtemp('/tmp/a-');\n",
        "import fresh from './dirs.mjs';\nawait fresh('a-');\n",
    );
    assert_leaves(
        &project,
        "test/a.mjs",
        "import fs from 'fs';\nfs.mkdtempSync('/tmp/a-');\n",
        "asynchronous",
    );
}

#[test]
fn what_is_left_is_listed_with_the_reason() {
    let project = esm();
    for (code, reason) in [
        (
            "fs.mkdtempSync(path.join(os.tmpdir(), 'sub', 'a-'));",
            "not made directly in the shared root",
        ),
        (
            "fs.mkdtempSync(path.join(os.tmpdir(), 'sub/a-'));",
            "not made directly in the shared root",
        ),
        ("fs.mkdtempSync(os.tmpdir());", "not made directly in the shared root"),
        ("fs.mkdtempSync('a-');", "not made directly in the shared root"),
        (
            "fs.mkdtempSync(path.join(process.env.MINE ?? os.tmpdir(), 'a-'));",
            "not made directly in the shared root",
        ),
        ("fs.mkdtempSync(path.join(fs.realpathSync(os.tmpdir()), 'a-'));", "symlinks"),
        ("const start = '/tmp/a-'; fs.mkdtempSync(start);", "somewhere else"),
        ("fs.promises.mkdtemp('/tmp/a-').then(use);", "used as a promise"),
        ("function f() { return fs.promises.mkdtemp('/tmp/a-'); }", "used as a promise"),
        ("fs.mkdtemp('/tmp/a-', (error, dir) => {});", "callback"),
        ("fs.mkdtempSync('/tmp/a-', { encoding: 'buffer' });", "other arguments"),
        ("fs.mkdtempSync(/* why */ '/tmp/a-');", "comment"),
        ("Deno.makeTempFileSync();", "returns something else"),
        ("vi.hoisted(() => fs.mkdtempSync('/tmp/a-'));", "hoists"),
        ("vi.mock('node:fs'); fs.mkdtempSync('/tmp/a-');", "a test mocks"),
    ] {
        assert_leaves(&project, "test/a.mjs", &format!("{IMPORTS}{code}\n"), reason);
    }
    assert_leaves(
        &project,
        "test/a.cjs",
        "require('fs').mkdtempSync('/tmp/a-');\n",
        "cannot load a helper",
    );
}

#[test]
fn a_mock_that_keeps_the_real_module_is_no_obstacle() {
    let mock = "vi.mock('os', async (real) => ({ ...(await real()), homedir: vi.fn() }));\n";
    assert_fixes(
        &esm(),
        "test/a.mjs",
        &format!("import fs from 'fs';\n{mock}fs.mkdtempSync('/tmp/a-');\n"),
        &format!("import {{ scratchDir }} from './scratch.mjs';\n{mock}scratchDir('a-');\n"),
    );
}

#[test]
fn effects_scoped_form_needs_unsafe_and_says_why() {
    let project = with_helper("vitest", "test/scratch.ts");
    let source = "Effect.gen(function* () { yield* fs.makeTempDirectory({ prefix: \"a-\" }); });\n";
    assert_leaves(
        &project,
        "test/a.ts",
        source,
        "`--unsafe`: without a scope it throws, and in too narrow a scope",
    );
    project.write("src/a.ts", source);
    project
        .run("fix --unsafe")
        .exits(0)
        .says("Converted 1 raw mint")
        .says("without a scope it throws");
    assert_eq!(project.read("test/a.ts"), source.replace("Directory", "DirectoryScoped"));
    assert_eq!(project.read("src/a.ts"), source);
}
