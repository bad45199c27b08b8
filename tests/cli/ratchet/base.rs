//! `check --base`: growth, suppressions and a weaker configuration.

use super::*;

const HELPER: &str = "[[helper]]\npath = \"src/kit.js\"\nname = \"one\"\n";
const CONTROL: &str = "use(\"/tmp/a\"); // expect: tmp-literal\n";

/// Nothing to find, so only the comparison can fail.
fn clean() -> Project {
    Project::in_git()
        .with("src/kit.js", "export function one() {}\nexport function two() {}\n")
        .with("src/a.ts", "")
        .with("test/a.py", "")
}

/// Checks a change of configuration, and then its reverse, which must pass.
#[track_caller]
fn assert_weaker(project: &Project, strong: &str, weak: &str, message: &str) {
    project.write(CONFIG, strong);
    project.commit();
    project.write(CONFIG, weak);
    project.run("check --base HEAD").exits(1).says("the configuration is weaker").says(message);
    project.run("check --base HEAD --allow-growth").exits(0).says(message);
    project.commit();
    project.write(CONFIG, strong);
    project.run("check --base HEAD").exits(0).omits("compared with");
}

#[test]
fn every_key_can_get_weaker() {
    let project = clean();
    let only = |names: &str| format!("{HELPER}only = [{names}]\n");
    let for_tests = |change: &str| format!("[[override]]\npaths = [\"test/**\"]\n{change}\n");
    let cases: [(&str, &str, &str); 15] = [
        ("", "include = [\"src/**\"]", "`include` takes in fewer files, such as `test/a.py`"),
        ("include = [\"src\", \"test\"]", "include = [\"src\"]", "`include`"),
        ("", "exclude = [\"test/**\"]", "`exclude` hides more files, such as `test/a.py`"),
        ("", "exclude = [\"not-yet/**\"]", "`exclude`"),
        ("include = [\"*.ts\"]", "include = [\"*.ts\"]\nexclude = [\"not-yet/\"]", "`exclude`"),
        ("exclude = [\"src/*\", \"!src/a.ts\"]", "exclude = [\"src/*\"]", "`exclude`"),
        ("", "rules = [\"raw-mint\", \"temp-root\"]", "`rules` no longer has `tmp-literal`"),
        ("", "allow = [\"cleaned\"]", "`allow` gained `cleaned`"),
        ("extra-roots = [\"/scratch\"]", "", "`extra-roots` lost `/scratch`"),
        ("", "stale = \"warn\"", "`stale`"),
        ("[[mint]]\ncall = \"kit.make\"", "", "kit.make"),
        ("", HELPER, "the existing file `src/kit.js` became a `[[helper]]`"),
        (&only("\"one\""), &only("\"one\", \"two\""), "`only`"),
        (&only("\"one\""), HELPER, "`only`"),
        ("", &for_tests("allow = [\"unknown\"]"), "`allow` gained `unknown`"),
    ];
    for (strong, weak, message) in cases {
        assert_weaker(&project, strong, weak, message);
    }
    let included = "include = [\"src/**\"]\n";
    let future = format!("{included}[[override]]\npaths = [\"*.gen.ts\"]\nrules = []\n");
    assert_weaker(&project, included, &future, "`rules`");
    assert_weaker(
        &project,
        &for_tests("rules = [\"raw-mint\", \"temp-root\", \"tmp-literal\", \"placed-mint\"]"),
        "",
        "placed-mint",
    );
}

#[test]
fn rewording_the_configuration_is_not_weaker() {
    let project = clean().with(CONFIG, "exclude = [\"vendor/**\", \"dist\"]\n");
    project.commit();
    let rules = "rules = [\"tmp-literal\", \"temp-root\", \"raw-mint\"]";
    project.write(
        CONFIG,
        format!("# tidied\nexclude = ['dist', 'vendor/**']\nstale = \"fail\"\n{rules}\n"),
    );
    project.run("check --base HEAD").exits(0).omits("compared with");
}

#[test]
fn controls_may_be_added_and_moved_but_hide_nothing() {
    let project = clean().with(CONFIG, "");
    project.commit();
    project.write(CONFIG, "controls = [\"test/**\"]\n");
    project.run("check --base HEAD").exits(1).says("covers the existing file `test/a.py`");
    project.write(CONFIG, "controls = [\"checks/**\"]\n");
    project.write("checks/a.js", "use(\"/tmp/a\");\n");
    project.run("check --base HEAD").exits(1).says("expects nothing");
    project.write("checks/a.js", CONTROL);
    project.run("check --base HEAD").exits(0).says("covers the new file `checks/a.js`");

    project.commit();
    project.git(&["mv", "checks", "canaries"]);
    project.write(CONFIG, "controls = [\"canaries/**\"]\n");
    project.run("check --base HEAD").exits(0);
    project.remove("canaries/a.js");
    project.write(CONFIG, "");
    project.run("check --base HEAD").exits(1).says("no longer covers `checks/a.js`");
}

#[test]
fn the_configuration_is_not_deleted() {
    let project = adopted();
    project.run("check --base HEAD").exits(0);
    project.remove(CONFIG);
    project.run("check --base HEAD").exits(1).says("tmplint.toml was deleted");
}

#[test]
fn a_project_in_a_subfolder_is_compared_with_itself() {
    let project = Project::in_git().with("app/a.py", PYTHON).with("app/tmplint.toml", "");
    let run =
        |arguments: &str| Outcome::of(project.command(arguments).current_dir(project.path("app")));
    run("init").exits(0);
    project.commit();
    run("check --base HEAD").exits(0);
    project.write("app/b.py", PYTHON);
    run("ratchet --update --accept-new").exits(0);
    run("check --base HEAD").exits(1).says("gained an entry for b.py");

    // Starting over at the top level finds nothing at the base to compare with.
    project.remove("app/tmplint.toml");
    run("init").exits(0);
    run("check --base HEAD").exits(1).says("app/tmplint.toml was deleted");
    project.run("check --base HEAD app").exits(1).says("app/tmplint.toml was deleted");
    project.commit();
    project.write("app/tmplint.toml", "");
    run("check --base HEAD").exits(1).says("takes this folder from the one above");
}

#[test]
fn the_old_baseline_is_found_through_the_old_configuration() {
    let project = adopted();
    project.git(&["mv", BASELINE, "tools/temp.txt"]);
    project.write(CONFIG, "baseline = \"tools/temp.txt\"\n");
    project.run("check --base HEAD").exits(0);
    project.append("test/b.test.js", &test("sneaks in", "sneak-"));
    project.run("ratchet --update --accept-new").exits(0);
    project.run("check --base HEAD").exits(1).says("1 weakening change");
}

#[test]
fn a_duplicated_or_swapped_entry_is_growth() {
    let project = adopted();
    project.replace("test/b.test.js", "});", &format!("  {};\n}});", mint("build-")));
    project.run("ratchet --update --accept-new").exits(0);
    project.run("check --base HEAD").exits(1).says("mkdtemp build-*");
    project.run("check --base HEAD tools").exits(1);
    project.write("test/b.test.js", tests(&[("compiles", "other-")]));
    project.run("ratchet --update --accept-new").exits(0);
    project.run("check --base HEAD").exits(1).says("mkdtemp other-*");
}

#[test]
fn a_new_allow_file_is_growth_and_a_new_allow_is_a_notice() {
    let project = adopted()
        .with("src/new.py", PYTHON.replace("\")\n", "\")  # tmplint: allow(raw-mint) -- kept\n"));
    project.run("check --base HEAD").exits(0).says("src/new.py gained `allow(raw-mint)`: kept");
    project.commit();
    project.run("check --base HEAD").exits(0).omits("gained");

    project.write("src/new.py", format!("# tmplint: allow-file(raw-mint) -- legacy\n{PYTHON}"));
    project.run("check --base HEAD").exits(1).says("gained `allow-file(raw-mint)`");
    project.run("check --base HEAD --allow-growth").exits(0).says("gained `allow-file(raw-mint)`");
    project.commit();
    project.git(&["mv", "src/new.py", "src/renamed.py"]);
    project.run("check --base HEAD").exits(0).omits("gained");
}

#[test]
fn a_lowered_floor_and_a_new_helper_are_notices() {
    let project = adopted().with(CONFIG, "[floor]\nbaseline = 4\n");
    project.commit();
    project.write("src/kit.js", format!("{IMPORTS}export const one = () => {};\n", mint("kit-")));
    project.write(CONFIG, format!("{HELPER}[floor]\nbaseline = 1\n"));
    project
        .run("check --base HEAD")
        .exits(0)
        .says("lowered from 4 to 1")
        .says("`src/kit.js` is a new helper");
}

#[test]
fn allow_growth_lets_no_new_finding_through() {
    let project = adopted().with("src/new.py", PYTHON);
    assert_eq!(new_findings(&project, "--base HEAD --allow-growth"), ["src/new.py:4 raw-mint"]);
}

#[test]
fn adopting_passes_against_a_base_without_tmplint() {
    let project = Project::in_git().with("a.py", PYTHON);
    project.commit();
    let project = project.adopted();
    project.run("check --base HEAD~1").exits(0);
    // A configuration alone means an empty baseline.
    project.git(&["rm", "--quiet", "--cached", BASELINE]);
    project.git(&["commit", "--quiet", "--message=drop"]);
    project.run("check --base HEAD").exits(1).says("gained an entry");
}

#[test]
fn a_base_that_cannot_be_read_is_an_error() {
    let project = adopted();
    project.run("check --base origin/gone").exits(2).says("origin/gone").says("git fetch");
    for (path, broken) in [(CONFIG, "rulez = []\n"), (BASELINE, "# tmplint baseline v1\ncut\n")] {
        let whole = project.read(path);
        project.write(path, broken);
        project.commit();
        project.write(path, whole);
        project
            .run("check --base HEAD")
            .exits(2)
            .says(&format!("cannot read the base: HEAD:{path}:"));
    }
    Project::new().with("a.py", "").run("check --base main").exits(2).says("git checkout");
}

#[test]
fn the_advice_for_a_missing_base_fetches_it() {
    let origin = adopted();
    let first = origin.git(&["rev-parse", "HEAD"]);
    origin.git(&["switch", "--quiet", "--create", "change"]);
    origin.commit();
    for base in ["origin/main", "main", first.trim(), "HEAD~1"] {
        let clone = Project::new();
        clone.git(&[
            "clone",
            "--quiet",
            "--depth=1",
            "--no-local",
            origin.root.to_str().unwrap(),
            ".",
        ]);
        let check = format!("check --base {base}");
        let said = clone.run(&check).exits(2).stderr;
        let advice = said.split('`').find_map(|quoted| quoted.strip_prefix("git ")).unwrap();
        clone.git(&advice.split(' ').collect::<Vec<_>>());
        clone.run(&check).exits(0);
    }
    origin.run("check --base origin/main").exits(2).omits("--depth");
}

#[test]
fn a_branch_that_is_behind_is_told_why_it_seems_to_grow() {
    let project = adopted();
    project.git(&["branch", "change"]);
    project.remove("test/b.test.js");
    project.run("ratchet --update").exits(0);
    project.commit();
    project.git(&["switch", "--quiet", "change"]);
    project.run("check --base main").exits(1).says("git merge-base main HEAD");
    project.write(CONFIG, "stale = \"warn\"\n");
    project.run("check --base HEAD").exits(1).omits("merge-base");
}

#[test]
fn a_renamed_project_is_compared_with_its_old_folder() {
    let allowed = format!("# tmplint: allow-file(raw-mint) -- legacy\n{PYTHON}");
    let project = Project::in_git()
        .with("app/a.py", PYTHON)
        .with("app/b.py", allowed)
        .with("app/tmplint.toml", "");
    let run = |folder, arguments: &str| {
        Outcome::of(project.command(arguments).current_dir(project.path(folder)))
    };
    run("app", "init").exits(0);
    project.commit();
    project.git(&["mv", "app", "api"]);
    project.git(&["mv", "api/b.py", "api/legacy.py"]);
    run("api", "check --base HEAD").exits(0).omits("compared with");
    project.write("api/c.py", PYTHON);
    run("api", "ratchet --update --accept-new").exits(0);
    run("api", "check --base HEAD").exits(1).says("gained an entry for c.py");

    // Another project that starts in the same change has no past.
    project.write("web/a.js", tests(&[("builds", "build-")]));
    project.write("web/tmplint.toml", "");
    run("web", "init").exits(0);
    project.commit();
    run("web", "check --base HEAD~1").exits(0);
}

#[test]
fn an_allow_file_follows_a_rename_that_is_not_staged() {
    let allowed = format!("# tmplint: allow-file(raw-mint) -- legacy\n{PYTHON}");
    let project = adopted().with("src/old.py", &allowed);
    project.commit();
    project.write("src/new.py", &allowed);
    project.run("check --base HEAD").exits(1).says("src/new.py gained");
    project.remove("src/old.py");
    project.run("check --base HEAD").exits(0);
    project.write("src/second.py", &allowed);
    project.run("check --base HEAD").exits(1).says("1 weakening change");
}

#[test]
fn a_committed_pyvenv_cfg_may_not_hide_existing_code() {
    let project = adopted().with("env/pyvenv.cfg", "").with("env/bin/tool.py", PYTHON);
    project.commit();
    project.run("check --base HEAD~1").exits(0);
    project.write("src/pyvenv.cfg", "");
    project.write("src/sneaks_in.py", PYTHON);
    project.commit();
    project
        .run("check --base HEAD~1")
        .exits(1)
        .says("src/pyvenv.cfg makes its folder")
        .says("src/clean.js");
}
