//! The README and the pages on rules, configuration and the command line agree with the binary.

use super::CLEAN;
use super::reference::{RULES, VERDICTS};
use crate::project::Project;

fn page(name: &str) -> String {
    let path = format!("{}/docs/{name}.md", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

/// The fenced blocks of one language, of which there must be some.
#[track_caller]
fn blocks<'p>(page: &'p str, language: &str) -> Vec<&'p str> {
    let fenced = page.split("```").skip(1).step_by(2);
    let blocks: Vec<_> =
        fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect();
    assert!(!blocks.is_empty(), "no {language} block");
    blocks
}

fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_configuration_examples_load_each_by_itself_and_all_together() {
    let (project, page) = (Project::new().with("a.py", CLEAN), page("configuration"));
    let examples = blocks(&page, "toml");
    for example in examples.iter().copied().chain([examples.concat().as_str()]) {
        project.write("tmplint.toml", example);
        // Some name files that are not here, and so trip a guard. A file that does not load gives
        // no JSON.
        assert_eq!(project.run("check --format json").json()["version"], 1, "{example}");
    }
    project.write("tmplint.toml", "\nrules = ['temp-literal']");
    assert_eq!(project.run("check").stderr, blocks(&page, "text")[0]);
}

#[test]
fn the_pyproject_example_has_its_effect() {
    let project = Project::new().with("a.py", "").with("vendor/b.py", super::MINT);
    project.write("pyproject.toml", blocks(&page("configuration"), "toml pyproject.toml")[0]);
    project.run("check").exits(0);
}

#[test]
fn every_key_is_documented() {
    let (schema, page) = (Project::new().run("schema").json(), page("configuration"));
    let tables = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    for key in
        tables.filter_map(|table| table["properties"].as_object()).flat_map(|keys| keys.keys())
    {
        assert!(
            [format!("`{key}`"), format!("[{key}]")].iter().any(|form| page.contains(form)),
            "{key}"
        );
    }
}

#[test]
fn the_synopsis_has_every_command_with_its_flags() {
    let (project, page) = (Project::new(), page("cli"));
    let flags = |text: &str| {
        let words = text.split(|c: char| !c.is_ascii_lowercase() && c != '-');
        let flags = words
            .filter(|word| word.starts_with("--") && !["--", "--help", "--color"].contains(word));
        flags.map(str::to_owned).collect::<std::collections::BTreeSet<_>>()
    };
    let help = project.run("--help").stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = listed
        .map_while(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .collect();
    let synopsis: Vec<_> = blocks(&page, "text")[0].lines().collect();
    assert_eq!(synopsis.len(), commands.len());
    for command in commands {
        let line =
            synopsis.iter().find(|line| line.split(' ').nth(1) == Some(command)).expect(command);
        let help = project.run(&format!("{command} -h")).stdout;
        let defined: Vec<_> = help
            .lines()
            .filter_map(|line| line.strip_prefix("      ")?.split(' ').next())
            .collect();
        assert_eq!(flags(line), flags(&defined.join(" ")), "{command}");
    }
}

#[test]
fn the_output_examples_are_the_binary_s() {
    for (name, language, file) in
        [("cli", "python", "test_report.py"), ("../README", "js", "replay.test.mjs")]
    {
        let page = page(name);
        let project = Project::new().with(file, blocks(&page, language)[0]);
        for example in blocks(&page, "console") {
            let (arguments, output) =
                example.strip_prefix("$ tmplint ").unwrap().split_once('\n').unwrap();
            assert_eq!(project.run(arguments).stdout, output);
        }
    }
}

#[test]
fn rules_and_verdicts_are_in_the_words_of_explain() {
    let (overview, page) = (unwrapped(&Project::new().run("explain").stdout), page("rules"));
    for (name, shared_cells) in
        RULES.map(|rule| (rule, 2)).into_iter().chain(VERDICTS.map(|verdict| (verdict, 1)))
    {
        let row = page.lines().find(|line| line.starts_with(&format!("| `{name}` |"))).expect(name);
        let cells: Vec<_> = row.split('|').skip(2).take(shared_cells).collect();
        assert!(overview.contains(&unwrapped(&format!("{name} {}", cells.concat()))), "{row}");
    }
}

#[test]
fn the_examples_of_the_rules_are_reported_as_marked() {
    let page = page("rules");
    for (language, name) in [("python", "a.py"), ("js", "a.js")] {
        for example in blocks(&page, language) {
            let project = Project::new()
                .with("tmplint.toml", format!("rules = {RULES:?}"))
                .with(name, example);
            let marked = example.lines().zip(1..).filter_map(|(line, number)| {
                RULES
                    .iter()
                    .find(|rule| line.ends_with(*rule))
                    .map(|rule| format!("{name}:{number} {rule}"))
            });
            let marked: Vec<_> = marked.collect();
            let outcome = project.run("check --format json").exits(i32::from(!marked.is_empty()));
            assert_eq!(outcome.findings("new"), marked, "{example}");
        }
    }
}
