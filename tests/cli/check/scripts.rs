//! Scripts without an extension.

use super::{CLEAN, MINT, reported};
use crate::project::Project;
use serde_json::json;

const NODE: &str = "require('fs').mkdtempSync('/tmp/a');\n";
const TYPED: &str = "const d: string = Deno.makeTempDirSync();\n";

fn with_script(config: &str) -> Project {
    Project::in_git()
        .with("a.py", CLEAN)
        .with("deploy", format!("#!/usr/bin/env python3\n{MINT}"))
        .with("tmplint.toml", config)
}

#[test]
fn the_first_line_gives_the_language() {
    let project = Project::new().with("tmplint.toml", "include = ['bin/**']");
    let scripts = [
        ("#!/usr/bin/python3.12 -u", MINT),
        ("#! /usr/bin/env python\r", MINT),
        ("\u{feff}#!/usr/bin/env -S PYTHONUTF8=1 pypy3", MINT),
        ("#!/usr/bin/env -S uv run --script", MINT),
        ("#!/usr/bin/env node", NODE),
        ("#!/usr/bin/env bun", TYPED),
        ("#!/usr/bin/env -S deno run --allow-all", TYPED),
        ("#!/bin/sh", MINT),
        ("#!/usr/bin/env bash python", MINT),
        ("# python", MINT),
    ];
    for (index, (first, rest)) in scripts.iter().enumerate() {
        project.write(&format!("bin/{index}"), format!("{first}\n{rest}"));
    }
    project.write("bin/notes.txt", format!("#!/usr/bin/env python\n{MINT}"));
    assert_eq!(reported(&project, ""), Vec::from_iter((0..7).map(|it| format!("bin/{it}"))));
    assert_eq!(
        project.run("check --format json").json()["files"],
        json!({ "javascript": 1, "typescript": 2, "python": 4, "rust": 0 })
    );
}

#[test]
fn a_script_is_left_out_until_include_matches_it() {
    let project = with_script("");
    project.run("check").exits(0).omits("deploy");
    project.run("check deploy").exits(0).says("without an extension must be in `include`: deploy");
    project.write("tmplint.toml", "include = ['*.py', 'deploy']");
    project.commit();
    project.write(".gitignore", "deploy");
    for arguments in ["", "deploy", "--tracked"] {
        assert_eq!(reported(&project, arguments), ["deploy"], "{arguments}");
    }
}

#[test]
fn a_script_cannot_slip_out_of_the_scan() {
    let project = with_script("include = ['*.py', 'deploy']").adopted();
    project.replace("tmplint.toml", "include = ['*.py', 'deploy']", "");
    project.run("check --base HEAD").exits(3).says("takes in fewer files, such as `deploy`");
    project.git(&["checkout", "."]);
    project.replace("deploy", "python3", "sh");
    project.run("check").exits(3).says("no longer scanned");
}
