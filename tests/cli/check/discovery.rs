//! Finding the project root, and how paths are given and shown.

use super::{MINT, paths, reported, run_in, with_mints};
use crate::project::{Outcome, Project, text};

#[track_caller]
fn reported_in(project: &Project, folder: &str, arguments: &str) -> Vec<String> {
    paths(
        &run_in(project, folder, &format!("check --format json {arguments}")).exits(1),
        "findings",
    )
}

#[test]
fn from_a_subfolder_the_whole_project_is_checked() {
    let configured = Project::new().with("tmplint.toml", "");
    for project in
        [configured, Project::in_git()].map(|project| with_mints(project, &["a.py", "src/b.py"]))
    {
        assert_eq!(reported_in(&project, "src", ""), ["a.py", "src/b.py"]);
        assert_eq!(reported_in(&project, "src", "."), ["src/b.py"]);
    }
}

#[test]
fn outside_git_and_without_configuration_the_folder_is_the_root() {
    let project = with_mints(Project::new(), &["a.py", "src/b.py", "test/c.py"]);
    assert_eq!(reported_in(&project, "src", ""), ["b.py"]);
    assert_eq!(reported(&project, "src"), ["b.py"]);
    assert_eq!(reported(&project, "src test"), ["src/b.py", "test/c.py"]);
}

#[test]
fn the_first_path_picks_the_nearest_configuration() {
    let project = with_mints(Project::in_git(), &["a.py", "api/b.py", "api/gen/c.py"]);
    project.write("tmplint.toml", "");
    project.write("api/tmplint.toml", "exclude = ['/gen']");
    assert_eq!(reported(&project, "api"), ["b.py"]);
    assert_eq!(reported(&project, ""), ["a.py", "api/b.py", "api/gen/c.py"]);
    project.run("check api/b.py a.py").exits(2).says("a.py is outside the project");
}

#[test]
fn the_search_stops_at_the_git_top_level() {
    let project = Project::new().with("tmplint.toml", "not toml").with("checkout/src/a.py", MINT);
    project.git(&["init", "--quiet", "checkout"]);
    assert_eq!(reported_in(&project, "checkout/src", ""), ["src/a.py"]);
}

#[test]
fn every_spelling_of_a_path_is_the_same_file() {
    let project = with_mints(Project::in_git(), &["src/a.py", "src2/b.py"]);
    for spelling in ["src/a.py", "./src/a.py", "src2/../src//a.py", "src/", "src src/a.py ./src"] {
        assert_eq!(reported(&project, spelling), ["src/a.py"], "{spelling}");
    }
    assert_eq!(reported_in(&project, "src2", "../src/a.py"), ["src/a.py"]);
    let mut from_elsewhere = project.command("check --format json");
    from_elsewhere.arg(project.path("src/a.py")).current_dir(&project.temp_root);
    assert_eq!(paths(&Outcome::of(&mut from_elsewhere), "findings"), ["src/a.py"]);
}

#[cfg(unix)]
#[test]
fn a_link_above_the_project_is_resolved() {
    let project = with_mints(Project::in_git(), &["a.py", "gen/b.py"])
        .with("tmplint.toml", "exclude = ['/gen']");
    let link = project.temp_root.join("link");
    std::os::unix::fs::symlink(&project.root, &link).unwrap();
    for arguments in [vec![link.clone()], vec![link.join("a.py"), link.join("gen/b.py")]] {
        assert_eq!(
            paths(&Outcome::of(project.command("check --format json").args(arguments)), "findings"),
            ["a.py"]
        );
    }
}

#[test]
fn people_get_paths_that_open_from_where_they_are() {
    let project = with_mints(Project::in_git(), &["api/src/a.py", "api/test/b.py"])
        .with("api/tmplint.toml", "");
    let starts = |outcome: Outcome| -> Vec<String> {
        outcome.stdout.lines().map(|line| line.split_once(":2:1: ").unwrap().0.to_owned()).collect()
    };
    assert_eq!(
        starts(run_in(&project, "api/src", "check --format concise")),
        ["a.py", "../test/b.py"]
    );
    assert_eq!(
        starts(project.run("check --format concise api")),
        ["api/src/a.py", "api/test/b.py"]
    );
    let file = project.path("api/src/a.py");
    let elsewhere = Outcome::of(
        project.command("check --format concise").arg(&file).current_dir(&project.temp_root),
    );
    assert_eq!(starts(elsewhere).iter().map(std::path::Path::new).collect::<Vec<_>>(), [&file]);
}

#[test]
fn code_hosts_get_paths_from_the_top_of_the_checkout() {
    let project = Project::in_git().with("api/src/a.py", MINT).with("api/tmplint.toml", "");
    let run = |format: &str| run_in(&project, "api/src", &format!("check --format {format}"));
    run("github").says("::error file=api/src/a.py,");
    run("markdown").says("| api/src/a.py:2 |");
    assert_eq!(text(&run("gitlab").json()[0]["location"]["path"]), "api/src/a.py");
    let sarif = run("sarif").json();
    let location = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(text(&location["artifactLocation"]["uri"]), "api/src/a.py");
}
