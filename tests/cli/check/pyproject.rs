//! `[tool.tmplint]` in pyproject.toml.

use super::{CLEAN, MINT, reported, run_in, with_mints};
use crate::project::Project;

const OTHERS: &str = "[project]\nname = 'app' # ours\n";
const RUFF: &str = "\n[tool.ruff]\nline-length = 100\n# the end\n";

fn configured(table: &str) -> Project {
    with_mints(Project::in_git(), &["a.py", "gen/b.py"])
        .with("pyproject.toml", format!("{OTHERS}\n[tool.tmplint]\n{table}\n{RUFF}"))
}

#[test]
fn the_table_counts_however_toml_spells_it() {
    let project = configured("");
    for text in [
        "[tool.tmplint]\nexclude = ['gen/']",
        "\u{feff}[tool]\r\ntmplint.exclude = ['gen/']\r\n",
        "tool = { \"tmplint\" = { exclude = ['gen/'] } }",
        "[[ tool . tmplint . override ]]\npaths = ['gen/']\nrules = []",
    ] {
        project.write("pyproject.toml", text);
        assert_eq!(reported(&project, ""), ["a.py"], "{text}");
    }
}

#[test]
fn only_a_file_with_the_table_marks_a_root() {
    let project = configured("exclude = ['a.py']");
    for text in [OTHERS, "not toml", "# [tool.tmplint]\n"] {
        project.write("gen/pyproject.toml", text);
        assert_eq!(reported(&project, "gen"), ["gen/b.py"], "{text}");
    }
    project.write("gen/pyproject.toml", "[tool.tmplint]");
    assert_eq!(reported(&project, "gen"), ["b.py"]);
}

#[test]
fn tmplint_toml_wins_with_a_warning() {
    let project = configured("exclude = ['gen/']");
    project.run("check").omits("warning");
    project.write("tmplint.toml", "exclude = ['a.py']");
    assert_eq!(reported(&project, ""), ["gen/b.py"]);
    for command in ["check", "report", "ratchet", "fix --diff", "init"] {
        assert!(project.run(command).stderr.contains("pyproject.toml is ignored"), "{command}");
    }
}

#[test]
fn errors_name_the_line_and_the_tables_of_this_file() {
    for (table, said) in [
        ("exlude = []", "pyproject.toml:5: unknown key `exlude`"),
        ("rules = ['raw-mnt']", "pyproject.toml:5: unknown rule `raw-mnt` in `rules`"),
        ("exclude = [", "invalid TOML"),
        ("helper = 1", "`[[tool.tmplint.helper]]`, in double brackets"),
        ("[tool.tmplint.floor]\nstale = 'warn'", "move `stale` under `[tool.tmplint]`"),
        ("[[mint]]\ncall = 'f'", "pyproject.toml:5: `[[mint]]` is outside `[tool.tmplint]`"),
        ("[floor]\nbaseline = 1", "write it as `[tool.tmplint.floor]`"),
    ] {
        configured(table).run("check").exits(2).says(said);
    }
    let project = Project::new().with("pyproject.toml", "[tool]\ntmplint = true");
    project.run("check").exits(2).says("`tool.tmplint` must be a table");
    project.write("tmplint.toml", "[tool.tmplint]");
    project.run("check").exits(2).says("only pyproject.toml needs it");
}

#[test]
fn init_keeps_it_and_guards_point_at_it() {
    let project = configured("");
    project.run("init").exits(0).says("[tool.tmplint.floor]");
    assert!(!project.path("tmplint.toml").exists());
    project.replace("pyproject.toml", "[tool.tmplint]", "[tool.tmplint]\nfloor.files.python = 9");
    project.run("check --format concise").exits(3).says("pyproject.toml").omits("tmplint.toml");
    let before = project.read("pyproject.toml");
    project.run("ratchet --update --lower-floor").exits(0);
    assert_eq!(project.read("pyproject.toml"), before.replace("= 9", "= 1"));
    project.run("check").exits(0);
}

#[test]
fn a_helper_is_registered_beside_the_table() {
    let project = configured("stale = 'warn'").with("tests/test_a.py", CLEAN);
    project.run("helper --runner pytest tests/scratch.py").exits(0).says("pyproject.toml");
    let text = project.read("pyproject.toml");
    assert!(text.contains("'warn'\n\n[[tool.tmplint.helper]]\n") && text.ends_with(RUFF), "{text}");
    assert_eq!(reported(&project, "tests"), [""; 0]);

    let project = project.with("pyproject.toml", "[tool]\ntmplint = { stale = 'warn' }\n");
    project.remove("tests/scratch.py");
    project.run("helper --runner pytest tests/scratch.py").exits(0);
    assert_eq!(reported(&project, "tests"), [""; 0]);
}

#[test]
fn base_compares_it_and_a_move_between_the_files_is_no_change() {
    let project = configured("allow = ['cleaned']").with("c.py", CLEAN).adopted();
    project.replace("pyproject.toml", "allow =", "exclude = ['c.py']\nallow =");
    project.run("check --base HEAD").exits(1).says("`exclude` hides more").says("pyproject.toml");
    project.write("pyproject.toml", OTHERS);
    project
        .run("check --base HEAD")
        .exits(1)
        .says("`[tool.tmplint]` in pyproject.toml was deleted");
    project.write("tmplint.toml", "allow = ['cleaned']");
    project.run("check --base HEAD").exits(0);
    project.git(&["checkout", "pyproject.toml"]);
    project.write("tmplint.toml", "allow = ['cleaned', 'unknown']");
    project.run("check --base HEAD").exits(1).says("`allow` gained `unknown`");
}

#[test]
fn base_sees_a_nested_table_come_go_and_move() {
    let project =
        configured("").with("api/pyproject.toml", "[tool.tmplint]").with("api/c.py", MINT);
    run_in(&project, "api", "init").exits(0);
    let project = project.adopted();
    project.write("gen/pyproject.toml", "[tool.tmplint]\nallow = ['leaks']");
    run_in(&project, "gen", "check --base HEAD")
        .exits(1)
        .says("takes this folder from the one above");
    project.write("pyproject.toml", OTHERS);
    project.commit();
    project.git(&["mv", "api", "web"]);
    project.append("web/pyproject.toml", "\nallow = ['cleaned']");
    run_in(&project, "web", "check --base HEAD").exits(1).says("`allow` gained `cleaned`");
    project.git(&["mv", "web", "api"]);
    project.write("api/pyproject.toml", OTHERS);
    run_in(&project, "api", "check --base HEAD").exits(1).says("in api/pyproject.toml was deleted");
}
