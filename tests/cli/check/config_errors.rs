//! A bad `tmplint.toml` stops the check, with its line, the cause and the remedy.

use super::{CLEAN, run_in};
use crate::project::Project;

/// Each case is a configuration, the start of the error after the file's name, and a part of the
/// help.
#[track_caller]
fn refuses(cases: &[(&str, &str, &str)]) {
    let project = Project::new().with("a.py", CLEAN);
    for (config, error, help) in cases {
        project.write("tmplint.toml", config);
        let outcome = project.run("check").exits(2).says(&format!("error: tmplint.toml:{error}"));
        assert!(
            outcome.stderr.split_once("\nhelp: ").is_some_and(|(_, said)| said.contains(help)),
            "{outcome}"
        );
        assert_eq!(outcome.stdout, "");
    }
}

#[test]
fn an_unknown_key_gets_the_nearest_one_of_its_table() {
    refuses(&[
        ("# ours\n\nexclud = []", "3: unknown key `exclud`\n", "did you mean `exclude`?"),
        ("extra_roots = []", "1: unknown key `extra_roots`\n", "did you mean `extra-roots`?"),
        ("[[helpers]]\npath = 'a.py'", "1: unknown key `helpers`\n", "did you mean `helper`?"),
        (
            "[[helper]]\npath = 'a.py'\nnmae = 'x'",
            "3: unknown key `nmae` in `[[helper]]`",
            "did you mean `name`?",
        ),
        (
            "[[override]]\npath = []",
            "2: unknown key `path` in `[[override]]`",
            "did you mean `paths`?",
        ),
        (
            "[floor]\nhelper_calls = 1",
            "2: unknown key `helper_calls` in `[floor]`",
            "did you mean `helper-calls`?",
        ),
        (
            "[run.reap]\nbranch = []",
            "2: unknown key `branch` in `[run.reap]`",
            "did you mean `branches`?",
        ),
        (
            "[zzz.tmplint]\nrules = []",
            "1: unknown key `zzz`\n",
            "use one of these: include, exclude",
        ),
    ]);
}

#[test]
fn a_top_level_key_below_a_table_is_sent_back_up() {
    refuses(&[(
        "[floor]\nbaseline = 0\nexclude = []",
        "3: unknown key `exclude` in `[floor]`",
        "above the first table",
    )]);
}

#[test]
fn an_unknown_name_gets_the_nearest_one() {
    refuses(&[
        (
            "rules = [\n'raw-mint',\n'temp-literal',\n]",
            "3: unknown rule `temp-literal`",
            "did you mean `tmp-literal`?",
        ),
        ("allow = ['clean']", "1: unknown verdict `clean`", "did you mean `cleaned`?"),
        (
            "[[override]]\n[[override]]\nrules = ['RAW_MINT']",
            "3: unknown rule `RAW_MINT`",
            "did you mean `raw-mint`?",
        ),
        ("stale = 'warning'", "1: unknown value `warning` in `stale`", "did you mean `warn`?"),
        ("[floor]\nfiles = { pyton = 1 }", "2: unknown language `pyton`", "did you mean `python`?"),
    ]);
}

#[test]
fn a_bad_pattern_is_blamed_on_its_own_line() {
    refuses(&[
        ("exclude = [\n'a',\n'a/[b',\n]", "3: bad pattern `a/[b`", ".gitignore"),
        ("include = ['a/{b']", "1: bad pattern `a/{b`", ".gitignore"),
        ("[[helper]]\npath = 'a.py'\nfor = [\n'[z-a]']", "4: bad pattern `[z-a]`", ".gitignore"),
        ("controls = ['']", "1: bad pattern ``", "remove it"),
        ("exclude = ['../x']", "1: bad pattern `../x`", "project root"),
        (r"exclude = ['vendor\**']", r"1: bad pattern `vendor\**`", "write `/`"),
        (
            r"[[override]]
           paths = ['src\gen']",
            r"2: bad pattern `src\gen`",
            "write `/`",
        ),
    ]);
}

#[test]
fn a_wrong_type_gets_the_right_form() {
    refuses(&[
        ("exclude = 'vendor'", "1: `exclude` must be a list of strings", "exclude = ["),
        ("rules = [\n1]", "2: `rules` must be a list of strings", "rules = ["),
        ("baseline = 50", "1: `baseline` must be a string", "baseline = \""),
        ("stale = true", "1: `stale` must be a string", "\"warn\""),
        ("\n[helper]\npath = 'a.py'", "2: `helper` must be a list of tables", "`[[helper]]`"),
        (
            "[[helper]]\npath = 'a.py'\nonly = 'f'",
            "3: `helper.only` must be a list of strings",
            "only = [",
        ),
        ("floor = 3", "1: `floor` must be a table", "`[floor]`"),
        ("[[floor]]\nbaseline = 3", "2: `floor` must be a table", "`[floor]`"),
        ("[floor]\nfiles = 3", "2: `floor.files` must be a table", "python ="),
        ("[floor]\nbaseline = -1", "2: `floor.baseline` must be a whole number", "baseline = 10"),
    ]);
}

#[test]
fn a_missing_or_impossible_value_is_refused() {
    refuses(&[
        ("\n[[helper]]\nname = 'x'", "2: this `[[helper]]` has no `path`", "add `path = "),
        ("[[mint]]", "1: this `[[mint]]` has no `call`", "add `call = "),
        (
            "[[mint]]\ncall = 'make temp'",
            "2: `make temp` is not a function's name",
            "as callers do",
        ),
        ("baseline = '../b'", "1: `../b` is not a file inside the project", "without `..`"),
        (
            "extra-roots = [\n'/a',\n'scratch']",
            "3: `scratch` cannot be a temp root",
            "absolute path",
        ),
        ("extra-roots = ['/']", "1: `/` cannot be a temp root", "absolute path"),
    ]);
}

#[test]
fn bad_syntax_shows_its_line() {
    refuses(&[
        ("\nrules", "2: invalid TOML in `rules`", "as TOML"),
        (
            "rules = []\nrules = []",
            "2: invalid TOML in `rules = []`: duplicate key",
            "each key once",
        ),
        ("rules\u{a0}= []", "1: invalid TOML", "no-break space"),
        ("exclude = [“a”]", "1: invalid TOML", "straight quotes"),
        ("```toml\nrules = []\n```", "1: invalid TOML", "remove the Markdown fence"),
        (r#"extra-roots = ["C:\Scratch"]"#, "1: invalid TOML", "single quotes"),
        (
            "\n<<<<<<< ours\nrules = []\n=======\n>>>>>>> theirs",
            "2: this is a merge conflict marker",
            "resolve",
        ),
    ]);
}

#[test]
fn the_file_is_named_from_the_working_directory() {
    let project = Project::new().with("src/a.py", CLEAN).with("tmplint.toml", "exclud = []");
    run_in(&project, "src", "check").exits(2).says("error: ../tmplint.toml:1:");
}

#[test]
fn a_configuration_that_is_no_file_is_not_taken_for_none() {
    let project = Project::new().with("a.py", CLEAN).with("tmplint.toml/x", "");
    project.run("check").exits(2).says("is not a file");
    #[cfg(unix)]
    {
        let project = Project::new().with("a.py", CLEAN);
        std::os::unix::fs::symlink("gone.toml", project.path("tmplint.toml")).unwrap();
        project.run("check").exits(2).says("tmplint.toml is a link to nothing");
    }
}
