//! `fix --leaks` on Rust. tests/runners/test_cargo.py compiles and runs the same sample.

use crate::project::Project;

const BEFORE: &str = include_str!("../../../fixtures/guards/before.rs");
const AFTER: &str = include_str!("../../../fixtures/guards/after.rs");
const PACKAGE: &str = "[package]\nname = 'a'\n";
const LEAK: &str = "#[test]\nfn a() {\n    let dir = std::env::temp_dir().join(\"a\");\n    std::fs::create_dir(dir).unwrap();\n}\n";

#[test]
fn each_shape_gets_a_guard_in_either_line_end() {
    for line_end in ["\n", "\r\n"] {
        let project = Project::new().with("tests/a.rs", BEFORE.replace('\n', line_end));
        project.run("fix --leaks").exits(0).says("; 0 left");
        assert_eq!(project.read("tests/a.rs"), AFTER.replace('\n', line_end));
        project.run("check").exits(0);
    }
}

#[test]
fn it_prints_the_cargo_add_line_only_where_the_dependency_is_missing() {
    for (dependencies, is_missing) in [
        ("", true),
        ("[dependencies]\ntempfile = { version = '3', optional = true }", true),
        ("[dependencies]\ntempfile = '3'", false),
        ("[dev-dependencies]\ntempfile.workspace = true", false),
    ] {
        let project = Project::new()
            .with("Cargo.toml", "[workspace.dependencies]\ntempfile = '3'")
            .with("crates/a/Cargo.toml", [PACKAGE, dependencies].concat())
            .with("crates/a/tests/a.rs", LEAK);
        let outcome = project.run("fix --leaks").exits(0).says("Cured 1 likely leak");
        let advice = "run `cargo add --dev tempfile` in crates/a";
        assert_eq!(outcome.stderr.contains(advice), is_missing, "{dependencies}\n{outcome}");
    }
}

#[test]
fn the_guard_is_made_under_the_test_s_lock() {
    for lock in ["let _env = ENV.lock().unwrap();", "let _guard = env_lock();"] {
        let source = LEAK.replacen("{\n", &format!("{{\n    {lock}\n"), 1);
        let project = Project::new().with("tests/a.rs", source);
        project.run("fix --leaks").exits(0);
        assert!(project.read("tests/a.rs").contains(&format!("{lock}\n    let tmp = ")));
    }
}

#[test]
fn the_leaky_calls_of_a_helper_go_with_it() {
    let config = "rules = ['raw-mint', 'temp-root', 'leaky-call']";
    let project = Project::new().with("tmplint.toml", config).with("tests/a.rs", BEFORE);
    project.run("check").exits(1).says("leaky-call");
    project.run("fix --leaks").exits(0);
    assert_eq!(project.read("tests/a.rs"), AFTER);
}

#[test]
fn a_function_that_removes_its_own_path_holds_the_guard() {
    let source = "fn check() {\n    let dir = std::env::temp_dir().join(\"a\");\n    \
        std::fs::create_dir(&dir).unwrap();\n    assert!(dir.exists());\n    \
        std::fs::remove_dir_all(&dir).unwrap();\n}\n#[test]\nfn a() { check(); }\n";
    let project = Project::new().with("tests/a.rs", source);
    project.run("fix --leaks").exits(0).says("Cured 1");
    assert!(project.read("tests/a.rs").starts_with("fn check() {\n    let tmp = "));
}

#[test]
fn shipped_code_is_not_touched() {
    let source = LEAK.replace("#[test]", "");
    let project = Project::new().with("src/lib.rs", &source);
    project.run("fix --leaks").exits(0).says("Cured 0");
    assert_eq!(project.read("src/lib.rs"), source);
}

#[test]
fn an_import_stays_while_anything_may_use_it() {
    let leak = LEAK.replace("std::env::", "env::");
    for other in ["fn b() { env::args(); }", "fn b(_: env::Args) {}", "mod child;"] {
        let project = Project::new().with("tests/a.rs", format!("use std::env;\n{other}\n{leak}"));
        project.run("fix --leaks").exits(0).says("Cured 1");
        assert!(project.read("tests/a.rs").starts_with("use std::env;"), "{other}");
    }
}

/// In a source, `MAKE` creates `dir` in the temp root.
#[test]
fn it_leaves_what_it_could_break() {
    let make = r#"let dir = std::env::temp_dir().join("a"); std::fs::create_dir(&dir).unwrap();"#;
    for (source, reason) in [
        ("pub fn make() { MAKE } #[test] fn a() { make(); }", "cannot find every caller"),
        ("fn make() { MAKE } #[test] fn a() { make(); run(make); }", "cannot find every caller"),
        ("mod b; fn make() { MAKE } #[test] fn a() { make(); }", "cannot find every caller"),
        ("fn make(a: &str) -> &str { MAKE a } #[test] fn a() { make(\"\"); }", "returns a borrow"),
        ("#[test] fn a() { thread::spawn(move || { MAKE }); }", "may outlive"),
        ("fn make() { MAKE } #[test] fn a() { ONCE.call_once(|| make()); }", "may outlive"),
        ("#[test] fn a() { #[cfg(unix)] { MAKE } }", "under a `cfg`"),
        ("#[test] fn a() { MAKE assert_eq!(sweep_temp_root(), 1); }", "may look for it"),
        (
            "#[test] fn a() { MAKE assert_eq!(default_root(&dir), std::env::temp_dir()); }",
            "may look for it",
        ),
        (
            "#[test] fn a() { std::fs::write(std::env::temp_dir().join(LOCK_FILE), \"\").unwrap(); }",
            "may look for it",
        ),
        (
            "#[test] fn a() { let d = tempfile::tempdir().unwrap(); if failed() { d.keep(); } }",
            "looks deliberate",
        ),
        (
            "static D: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());",
            "outside any function",
        ),
        ("#[test] fn a() { std::fs::create_dir(\"/tmp/a\").unwrap(); }", "only `temp_dir()`"),
    ] {
        let source = source.replace("MAKE", make);
        let project = Project::new().with("tests/a.rs", &source);
        let outcome = project.run("fix --leaks").exits(0);
        assert!(outcome.stdout.contains(reason), "{source}\n{outcome}");
        assert_eq!(project.read("tests/a.rs"), source);
    }
}

#[test]
fn a_path_that_a_later_test_can_reach_keeps_its_lifetime() {
    let make = r#"let dir = std::env::temp_dir().join("a"); std::fs::create_dir(&dir).unwrap();"#;
    for store in ["HOME.set(dir).unwrap();", "std::env::set_var(\"HOME\", &dir);"] {
        let source = format!(
            "static HOME: OnceLock<PathBuf> = OnceLock::new();\n#[test] fn a() {{ {make} {store} }}"
        );
        let project = Project::new().with("tests/a.rs", &source);
        project.run("fix --leaks").exits(0).says("Cured 0");
        assert_eq!(project.read("tests/a.rs"), source);
    }
}
