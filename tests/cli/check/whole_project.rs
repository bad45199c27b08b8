//! Verdicts across files, and `leaky-call`. `fixtures/projects/` has the shapes of code.

use crate::project::{Outcome, Project, text};

const WITH_CALLS: &str = "rules = ['raw-mint', 'leaky-call']\n";
const KIT: &str = "import tempfile\ndef scratch(prefix=''):\n    return tempfile.mkdtemp(prefix)\n";
const LEAKING: &str = "from kit import scratch\ndef test_a():\n    use(scratch('a-'))\n";
const TIDY: &str = "import shutil\nfrom kit import scratch\ndef test_a(request):\n    \
                    request.addfinalizer(lambda: shutil.rmtree(work))\n    work = scratch()\n";
const MAKE: &str = "import fs from 'fs';\nexport const make = () => fs.mkdtempSync('/tmp/a-');\n";

/// Each finding as `path:line rule verdict`.
#[track_caller]
fn judged(project: &Project, arguments: &str) -> Vec<String> {
    let outcome = project.run(&format!("check --no-baseline --format json {arguments}"));
    assert!(outcome.status < 2, "{outcome}");
    let show = |it: &serde_json::Value| {
        format!(
            "{}:{} {} {}",
            text(&it["path"]),
            it["line"],
            text(&it["rule"]),
            text(&it["verdict"])
        )
    };
    outcome.json()["findings"].as_array().unwrap().iter().map(show).collect()
}

#[test]
fn a_wrapper_has_the_worst_verdict_of_its_callers_and_without_any_is_unknown() {
    let project = Project::in_git().with("kit.py", KIT);
    assert_eq!(judged(&project, ""), ["kit.py:3 raw-mint unknown"]);
    project.write("test_tidy.py", TIDY);
    assert_eq!(judged(&project, ""), ["kit.py:3 raw-mint cleaned"]);
    project.commit();
    project.write("test_leaking.py", LEAKING);
    assert_eq!(judged(&project, "kit.py"), ["kit.py:3 raw-mint leaks"]);
    assert_eq!(judged(&project, "--tracked"), ["kit.py:3 raw-mint cleaned"]);
    project.run("check").exits(1).says("test_leaking.py:3:9").says("this caller never removes it");
}

#[test]
fn a_new_test_that_leaks_through_an_old_helper_fails_only_where_the_rule_is_listed() {
    let adopted =
        |project: Project| project.with("kit.py", KIT).with("test_old.py", LEAKING).adopted();
    let project =
        adopted(Project::in_git()).with("test_new.py", LEAKING).with("test_tidy.py", TIDY);
    let outcome = project.run("check --format json").exits(1);
    assert_eq!(outcome.findings("new"), ["test_new.py:3 leaky-call"]);
    assert!(project.read("tmplint.baseline").contains("scratch a-"));
    project.run("check test_new.py").exits(1).says("kit.py:3:12").says("the path is made here");

    let project = Project::in_git().with("kit.py", KIT).with("test_new.py", LEAKING);
    assert_eq!(judged(&project, ""), ["kit.py:3 raw-mint leaks"]);
}

#[test]
fn an_approved_helper_has_leaky_calls_and_a_suppressed_or_declared_mint_has_none() {
    let project = Project::in_git().with("kit.py", KIT).with("test_a.py", LEAKING);
    project.write("tmplint.toml", format!("{WITH_CALLS}[[helper]]\npath = 'kit.py'\n"));
    assert_eq!(judged(&project, ""), ["test_a.py:3 leaky-call leaks"]);
    project.append("tmplint.toml", "[[mint]]\ncall = 'kit.scratch'\n");
    assert_eq!(judged(&project, ""), ["test_a.py:3 raw-mint leaks"]);

    project.write("tmplint.toml", WITH_CALLS);
    project.replace(
        "kit.py",
        "(prefix)\n",
        "(prefix)  # tmplint: allow(raw-mint) -- it is the output\n",
    );
    assert_eq!(judged(&project, ""), [""; 0]);
}

#[test]
fn a_suppression_of_a_leaky_call_is_used_whether_or_not_the_rule_is_on() {
    let project = Project::in_git().with("kit.py", KIT).with("test_a.py", LEAKING);
    project.replace("test_a.py", "'))\n", "'))  # tmplint: allow(leaky-call) -- for the log\n");
    for config in ["rules = ['leaky-call']\n", "rules = ['temp-root']\n"] {
        project.write("tmplint.toml", config);
        project.run("check --no-baseline").exits(0);
    }
}

#[test]
fn a_caller_that_hands_the_path_on_is_a_wrapper_and_no_finding() {
    let project = Project::in_git()
        .with("tmplint.toml", WITH_CALLS)
        .with("make.js", MAKE)
        .with(
            "repo.js",
            "import { make } from './make.js';\nexport default () => ({ root: make() });\n",
        )
        .with(
            "a.test.js",
            "import newRepo from './repo.js';\nit('a', () => { use(newRepo()); });\n",
        );
    assert_eq!(judged(&project, ""), ["a.test.js:2 leaky-call leaks", "make.js:2 raw-mint leaks"]);
}

#[test]
fn a_function_that_only_shows_a_path_is_no_wrapper() {
    let test = "import { make } from './make.js';\nlet dir;\nconst current = () => dir;\n\
                beforeEach(() => { dir = make(); });\nit('a', () => { use(current()); });\n";
    let project = Project::in_git()
        .with("tmplint.toml", WITH_CALLS)
        .with("make.js", MAKE)
        .with("a.test.js", test);
    assert_eq!(judged(&project, ""), ["a.test.js:4 leaky-call leaks", "make.js:2 raw-mint leaks"]);
}

#[test]
fn cycles_end_and_long_chains_of_exports_are_followed_at_any_thread_count() {
    let project = Project::in_git().with("tmplint.toml", WITH_CALLS).with("m0.js", MAKE);
    for link in 1..40 {
        let passed = if link % 2 == 0 { "*" } else { "{ make }" };
        let (before, after) = (link - 1, link + 1);
        project.write(
            &format!("m{link}.js"),
            format!("export {passed} from './m{before}.js';\nexport * from './m{after}.js';\n"),
        );
    }
    project
        .write("a.test.js", "import { make } from './m39.js';\nit('a', () => { use(make()); });\n");
    project.write("ping.js", "import { make } from './m0.js';\nimport { pong } from './pong.js';\nexport const ping = (n) => (n ? pong(n) : make());\n");
    project.write(
        "pong.js",
        "import { ping } from './ping.js';\nexport const pong = (n) => ping(n - 1);\n",
    );
    assert_eq!(judged(&project, ""), ["a.test.js:2 leaky-call leaks", "m0.js:2 raw-mint leaks"]);
    let on = |threads| Outcome::of(project.command("check").env("TMPLINT_THREADS", threads)).stdout;
    assert_eq!(on("1"), on("5"));
}

#[test]
fn what_cannot_be_read_costs_precision_and_never_the_run() {
    let caller = "import { make } from '@own/kit';\nimport '../../outside.js';\nit('a', () => { use(make()); });\n";
    let project = Project::in_git()
        .with("package.json", r#"{ "workspaces": ["kit"] }"#)
        .with("kit/package.json", r#"{ "name": "@own/kit" }"#)
        .with("kit/index.js", MAKE)
        .with("a.test.js", caller);
    assert_eq!(judged(&project, ""), ["kit/index.js:2 raw-mint leaks"]);
    project.write("kit/package.json", r#"{ "name": "#);
    project.write("tsconfig.json", "{{");
    assert_eq!(judged(&project, ""), ["kit/index.js:2 raw-mint unknown"]);

    let project = Project::in_git().with("kit.py", KIT).with("test_tidy.py", TIDY);
    project.write("test_broken.py", "from kit import scratch\nwork = scratch(((\n");
    assert_eq!(judged(&project, ""), ["kit.py:3 raw-mint unknown"]);
}

#[test]
fn a_mint_with_a_default_parent_keeps_its_identity_where_placed_mint_is_on() {
    let source = "import tempfile\ndef make(under=None):\n    use(tempfile.mkdtemp(dir=under))\n";
    let project = Project::in_git().with("a.py", source);
    assert_eq!(judged(&project, ""), ["a.py:3 raw-mint leaks"]);
    project.write("tmplint.toml", "rules = ['raw-mint', 'placed-mint']\n");
    assert_eq!(judged(&project, ""), ["a.py:3 placed-mint leaks"]);
}

#[test]
fn a_path_that_is_followed_past_a_cap_is_unknown() {
    let wrappers = (1..30).map(|at| format!("def f{at}():\n    return f{}()\n", at - 1));
    let source = format!(
        "import tempfile\ndef f0():\n    return tempfile.mkdtemp()\n{}use(f29())\n",
        String::from_iter(wrappers)
    );
    assert_eq!(judged(&Project::in_git().with("a.py", source), ""), ["a.py:3 raw-mint unknown"]);
}
