//! Test code and shipped code, and overrides that tell them apart.

use crate::project::{Outcome, Project, text};

const SCRIPT: &str = "use(\"/tmp/a\");\n";
const FUNCTION: &str = "fn a() { show(\"/tmp/a\"); }\n";

/// Each finding in test code as `path:line`, which partial parsing must not change.
#[track_caller]
fn in_tests(project: &Project, arguments: &str) -> Vec<String> {
    let [partial, whole] = ["", "all"].map(|off| {
        let mut check = project.command(&format!("check --format json {arguments}"));
        Outcome::of(check.env("TMPLINT_NO_SHORTCUTS", off)).exits(1).json()["findings"].take()
    });
    assert_eq!(partial, whole);
    let findings = partial.as_array().unwrap().iter().filter(|found| found["context"] != "source");
    let place = |found: &serde_json::Value| {
        assert_eq!(found["context"], "test");
        format!("{}:{}", text(&found["path"]), found["line"])
    };
    findings.map(place).collect()
}

#[test]
fn each_ecosystem_has_its_names_and_the_configuration_has_the_last_word() {
    let tests = ["a.test.ts", "conftest.py", "lib/__tests__/a.js", "lib/test_a.py", "tests/kit.py"];
    let project = Project::new();
    for path in tests.iter().chain(&["contest.py", "lib/latest.js", "lib/test_a.js", "qa/a.py"]) {
        project.write(path, SCRIPT);
    }
    assert_eq!(in_tests(&project, ""), tests.map(|path| format!("{path}:1")));
    project.write("tmplint.toml", "tests = [\"qa/\", \"!lib/**\", \"!tests/kit.py\"]\n");
    assert_eq!(in_tests(&project, ""), ["a.test.ts:1", "conftest.py:1", "qa/a.py:1"]);
}

fn a_crate() -> Project {
    let lib = format!(
        "{FUNCTION}#[cfg(test)]\nmod inline {{\n{FUNCTION}}}\n#[test]\n{FUNCTION}{FUNCTION}\
         #[cfg(test)]\nmod kit;\nmod store;\n"
    );
    let store = "#[cfg(test)]\n#[path = \"store_checks.rs\"]\nmod checks;\n#[cfg(test)]\nmod fake;\nmod run_tests;\n";
    let project = Project::in_git().with("src/lib.rs", lib).with("src/store.rs", store);
    for path in ["kit/mod", "kit/deep", "store_checks", "store/fake", "store/run_tests", "fake"] {
        project.write(&format!("src/{path}.rs"), FUNCTION);
    }
    project
}

#[test]
fn rust_goes_by_attributes_also_in_the_file_that_declares_a_module() {
    let project = a_crate().with("tests/it.rs", FUNCTION);
    let expected = [
        "src/kit/deep.rs:1",
        "src/kit/mod.rs:1",
        "src/lib.rs:4",
        "src/lib.rs:7",
        "src/store/fake.rs:1",
        "src/store_checks.rs:1",
        "tests/it.rs:1",
    ];
    assert_eq!(in_tests(&project, ""), expected);
    assert_eq!(in_tests(&project, "src/kit/deep.rs"), ["src/kit/deep.rs:1"]);
}

#[test]
fn an_override_takes_a_context_with_or_without_paths() {
    let project = a_crate();
    let lines_in_lib = |table: &str| {
        project.write("tmplint.toml", format!("[[override]]\n{table}\n"));
        let lines = project.findings().into_iter();
        Vec::from_iter(
            lines.filter_map(|at| at.strip_prefix("src/lib.rs:")?[..1].parse::<u8>().ok()),
        )
    };
    assert_eq!(lines_in_lib("context = \"test\"\nallow = [\"not-created\"]"), [1, 8]);
    assert_eq!(lines_in_lib("context = \"source\"\npaths = [\"src\"]\nrules = []"), [4, 7]);
    assert_eq!(lines_in_lib("context = \"test\"\npaths = [\"other\"]\nrules = []"), [1, 4, 7, 8]);
    project.write("tmplint.toml", "[[override]]\ncontext = \"tests\"\n");
    project.run("check").exits(2).says("tmplint.toml:2").says("did you mean `test`");
}

#[test]
fn calling_more_files_tests_is_weaker_if_tests_are_held_to_less() {
    let lenient = "[[override]]\ncontext = \"test\"\nallow = [\"leaks\"]\n";
    let project = Project::in_git().with("qa/a.py", "").with("tmplint.toml", "");
    project.commit();
    project.write("tmplint.toml", "tests = [\"qa/\"]\n");
    project.run("check --base HEAD").exits(0);
    project.write("tmplint.toml", lenient);
    project.run("check --base HEAD").exits(1).says("`allow` gained `leaks`");
    project.commit();
    project.write("tmplint.toml", format!("tests = [\"qa/\"]\n{lenient}"));
    project.run("check --base HEAD").exits(1).says("such as `qa/a.py`");
}
