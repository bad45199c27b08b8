//! A property: whatever is done to a project, the hook lets no commit add to its leaking sites.

use super::*;
use fastrand::Rng;
use std::collections::BTreeSet;
use std::fmt::Write;

#[derive(Clone, Copy, PartialEq)]
enum Body {
    Leaks {
        prefix: usize,
    },
    Cleans {
        prefix: usize,
    },
    /// It calls the function at this index, which leaks.
    Calls(usize),
    Fixed,
}

#[derive(Clone, Copy)]
struct Test {
    name: usize,
    body: Body,
}

#[derive(Clone, Default)]
struct File {
    name: usize,
    /// Its tests are in a class.
    is_wrapped: bool,
    tests: Vec<Test>,
    /// The name and prefix of each extracted function.
    functions: Vec<(usize, usize)>,
    /// The file's first name, which its other lines keep.
    subject: usize,
}

impl File {
    fn source(&self) -> String {
        let mint = |prefix| format!("tempfile.mkdtemp(prefix='p{prefix}-')");
        let mut text = "import shutil, tempfile\n".to_owned();
        // Enough text of its own for git to tell a renamed file from another one.
        (0..40).for_each(|line| _ = writeln!(text, "subject_{}_line_{line} = 0", self.subject));
        for (name, prefix) in &self.functions {
            _ = writeln!(text, "def _make_{name}():\n    return {}", mint(prefix));
        }
        let (indent, this) = if self.is_wrapped { ("  ", "self, ") } else { ("", "") };
        text += if self.is_wrapped { "class TestAll:\n  pass\n" } else { "" };
        for Test { name, body } in &self.tests {
            let value = match body {
                Body::Leaks { prefix } => mint(prefix),
                Body::Cleans { prefix } => {
                    mint(prefix) + "\n    request.addfinalizer(lambda: shutil.rmtree(d))"
                }
                Body::Calls(function) => format!("_make_{}()", self.functions[*function].0),
                Body::Fixed => "None".into(),
            };
            let subject = self.subject;
            _ = writeln!(text, "{indent}def test_{name}({this}request):\n    d = {value}");
            _ = writeln!(text, "    assert d != subject_{subject}_line_0");
        }
        text
    }
}

/// Counted in the model, so that no mistake of tmplint's can hide one.
fn leaking_sites(files: &[File]) -> usize {
    let tests = files.iter().flat_map(|file| &file.tests);
    tests.filter(|test| !matches!(test.body, Body::Cleans { .. } | Body::Fixed)).count()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Extract,
    Merge,
    Wrap,
    RenameFileAndTests,
    ChangePrefix,
    Copy,
    Swap,
    DropCleanup,
    /// A test is added that calls an extracted function.
    Call,
    /// A leaking test is added, and a cleaned one with an equal mint deleted.
    ReplaceCleaned,
}

use Step::*;
const REFACTORS: [Step; 5] = [Extract, Merge, Wrap, RenameFileAndTests, ChangePrefix];
const ADDITIONS: [Step; 5] = [Copy, Swap, DropCleanup, Call, ReplaceCleaned];

/// `None` if the file has nothing for the step to work on. `fresh` is a name that nothing has yet.
fn apply(step: Step, file: &mut File, rng: &mut Rng, fresh: usize) -> Option<()> {
    let wants_cleaned = matches!(step, DropCleanup | ReplaceCleaned);
    let fitting = file.tests.iter().enumerate().filter_map(|(at, test)| match test.body {
        Body::Leaks { prefix } if !wants_cleaned => Some((at, prefix)),
        Body::Cleans { prefix } if wants_cleaned => Some((at, prefix)),
        _ => None,
    });
    let (at, prefix) = rng.choice(Vec::from_iter(fitting))?;
    let leak = Test { name: fresh, body: Body::Leaks { prefix } };
    match step {
        Extract | Merge => {
            let equal = file.tests.iter_mut().enumerate().filter(|(_, it)| it.body == leak.body);
            for (_, test) in equal.filter(|(index, _)| step == Merge || *index == at) {
                test.body = Body::Calls(file.functions.len());
            }
            file.functions.push((fresh, prefix));
        }
        Wrap => file.is_wrapped = !file.is_wrapped,
        RenameFileAndTests => {
            file.name = fresh;
            file.tests.iter_mut().zip(fresh..).for_each(|(test, name)| test.name = name);
        }
        ChangePrefix => file.tests[at].body = Body::Leaks { prefix: 1 - prefix },
        Copy => file.tests.push(leak),
        Call => file
            .tests
            .push(Test { body: Body::Calls(rng.choice(0..file.functions.len())?), ..leak }),
        Swap => {
            file.tests[at].body = Body::Fixed;
            file.tests.push(leak);
        }
        DropCleanup => file.tests[at].body = leak.body,
        ReplaceCleaned => file.tests[at] = leak,
    }
    Some(())
}

fn stage(project: &Project, files: &[File]) {
    project.git(&["rm", "--quiet", "--force", "--ignore-unmatch", "*.py"]);
    files.iter().for_each(|file| project.write(&format!("test_{}.py", file.name), file.source()));
    project.git(&["add", "--all"]);
}

#[test]
fn no_sequence_of_changes_that_passes_adds_a_leaking_site() {
    let mut judged = BTreeSet::new();
    for (seed, gate) in (0..6).zip(["all", "leaks"].iter().cycle()) {
        let mut rng = Rng::with_seed(seed);
        let test = |name: usize| {
            let prefix = name % 2;
            Test {
                name,
                body: if name < 5 { Body::Leaks { prefix } } else { Body::Cleans { prefix } },
            }
        };
        let file = |name| File {
            name,
            subject: name,
            tests: (0..7).map(test).collect(),
            ..File::default()
        };
        let (project, mut files) = (Project::in_git(), vec![file(0), file(1)]);
        stage(&project, &files);
        project.run(&format!("init --gate {gate}")).exits(0);
        project.commit();
        project.git(&["tag", "start"]);
        for round in 1..=14 {
            let (mut changed, mut steps) = (files.clone(), Vec::new());
            for count in 0..rng.choice([1, 1, 2, 3]).unwrap() {
                let step = rng.choice([&REFACTORS[..], &ADDITIONS].concat()).unwrap();
                let (file, fresh) = (&mut changed[rng.usize(..2)], 1000 * round + 100 * count);
                steps.extend(apply(step, file, &mut rng, fresh).map(|()| step));
            }
            stage(&project, &changed);
            let check = project.run("check --staged");
            let context = format!("seed {seed}, round {round}, {steps:?}: {check}");
            if let [step] = steps[..] {
                assert_eq!(check.status, i32::from(ADDITIONS.contains(&step)), "{context}");
                judged.insert(step);
            }
            // Taking out what is stale is always allowed, and may be all that was needed.
            project.run("ratchet --update");
            project.git(&["add", "--all"]);
            if project.run("check --staged").status == 0 {
                assert!(leaking_sites(&changed) <= leaking_sites(&files), "{context}");
                project.commit();
                files = changed;
            } else {
                assert_ne!(check.status, 0, "{context}");
                project.git(&["reset", "--quiet", "--hard"]);
            }
        }
        project.run("check --base start").exits(0);
    }
    assert_eq!(judged.len(), REFACTORS.len() + ADDITIONS.len(), "{judged:?}");
}
