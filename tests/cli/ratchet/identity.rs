//! What is and is not part of a finding's scope and what.

use super::*;
use crate::project::text;

/// `scope | what` of each finding in a file.
fn identities(path: &str, source: &str) -> Vec<String> {
    let json = Project::new().with(path, source).run("check --format json").exits(1).json();
    let findings = json["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| format!("{} | {}", text(&finding["scope"]), text(&finding["what"])))
        .collect()
}

#[test]
fn import_style_and_quotes_are_no_part_of_it() {
    let javascript = r#"
        import fs, { mkdtempSync as make } from "node:fs";
        import { mkdtemp } from "fs/promises";
        import * as os from "os";
        import path, { join as glue } from "node:path";
        make(glue(os.tmpdir(), 'a-'));
        fs.mkdtempSync(path.posix.join(os.tmpdir(), (`a-`)));
        await mkdtemp(require("path").join(require("os").tmpdir(), "a-"));
        fs.mkdtempSync(`${os.tmpdir()}/a-`);
        fs.mkdtempSync(os.tmpdir() + "/" + "a-");
    "#;
    assert_eq!(identities("a.mjs", javascript), [" | mkdtemp a-*"; 5]);
    let python = "import os, pathlib, tempfile as t\nfrom pathlib import Path as P\nfrom tempfile import gettempdir as root\n\
        use(P(root()) / 'x', pathlib.Path(t.gettempdir(), \"x\"), os.path.join(root(), '''x'''), f'{root()}/x')\n";
    assert_eq!(identities("a.py", python), [" | gettempdir x"; 4]);
}

#[test]
fn no_variable_is_followed() {
    let javascript = "import tmp from 'tmp';\nconst prefix = 'far-', options = { prefix: 'far-' };\n\
        tmp.dirSync({ prefix }); tmp.dirSync(options); tmp.dirSync({ prefix: 'near-' });\n";
    assert_eq!(
        identities("a.js", javascript),
        [" | tmp.dir *", " | tmp.dir *", " | tmp.dir near-*"]
    );
    let python = "import tempfile\noptions = {'prefix': 'far-'}\ntempfile.mkdtemp(**options)\nuse(f'/tmp/{options}.log')\n";
    assert_eq!(identities("a.py", python), [" | mkdtemp *", " | /tmp/*.log"]);
    let rust = r#"fn f() {
        let builder = tempfile::Builder::new().prefix("far-");
        builder.tempdir()?.keep();
        tempfile::Builder::new().prefix("near-").tempdir()?.keep();
        tempfile::Builder::new().prefix("near-").disable_cleanup(true).tempdir();
    }"#;
    assert_eq!(
        identities("a.rs", rust),
        ["f | tempdir *", "f | tempdir near-*", "f | tempdir near-*"]
    );
}

#[test]
fn a_long_string_is_known_by_its_first_temp_path() {
    let source = "run('cp a /tmp/first /tmp/second');\nrun(`mv\n  ${b} /tmp/first`);\n";
    assert_eq!(identities("a.js", source), [" | /tmp/first"; 2]);
}

#[test]
fn the_scope_is_the_innermost_named_thing() {
    let source = r#"
        describe("suite", () => {
          beforeEach(() => use("/tmp/a"));
          it.each([1])("case %s", async () => [1].map(() => use("/tmp/a")));
          it(`for ${name}`, () => use("/tmp/a"));
          it("for " + name, (() => use("/tmp/a")));
          it(name, () => use("/tmp/a"));
          const local = (() => use("/tmp/a"));
        });
        class Store { open() { use("/tmp/a"); } }
    "#;
    let scopes = ["suite", "case %s", "for ${name}", "for ${name}", "name", "local", "Store.open"];
    assert_eq!(identities("a.ts", source), scopes.map(|scope| format!("{scope} | /tmp/a")));
}
