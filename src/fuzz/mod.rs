//! What must hold for any input. `fuzz/` drives these with libFuzzer; the tests below, with seeded
//! mutations.

mod parsers;
#[cfg(test)]
mod programs;
mod shortcuts;

pub use parsers::{baseline, imports, lexer, strings, suppressions};
pub use shortcuts::shortcuts;

use crate::source::{Dialect, decode, normalize};

const DIALECTS: [Dialect; 5] =
    [Dialect::JavaScript, Dialect::TypeScript, Dialect::Tsx, Dialect::Python, Dialect::Rust];

/// The text as the parsers get it.
fn source(bytes: &[u8]) -> String {
    normalize(decode(bytes))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    /// Each sample with a few cuts, copies and insertions, many times over.
    fn mutations(samples: Vec<Vec<u8>>, count: usize) -> impl Iterator<Item = Vec<u8>> {
        const ODD: [&str; 16] = [
            "\"", "'", "`", "\\", "${", "{", "}", "(", ")", "/*", "#", "\n", "\r", "\0", "é",
            "\\u{",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        (0..count).map(move |_| {
            let mut bytes = samples[random.usize(..samples.len())].clone();
            for _ in 0..random.usize(..4) {
                let start = random.usize(..=bytes.len());
                let end = (start + random.usize(..12)).min(bytes.len());
                let new = match random.u8(..4) {
                    0 => Vec::new(),
                    1 => bytes[start..end].repeat(2),
                    2 => vec![random.u8(..)],
                    _ => ODD[random.usize(..ODD.len())].into(),
                };
                bytes.splice(start..end, new);
            }
            bytes
        })
    }

    fn sources() -> Vec<Vec<u8>> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/controls");
        let mut paths: Vec<_> =
            folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths.into_iter().map(|path| std::fs::read(path).unwrap()).collect()
    }

    #[test]
    fn a_mutated_baseline_is_refused_or_survives() {
        let sample = "# tmplint baseline v1\n# why\na b.py raw-mint \"t\\\"\" \"mkdtemp \\u00e9*\"\n\
                      <<<<<<< ours\nb.rs temp-root \"\" \"temp_dir\"\n=======\n>>>>>>> theirs\n";
        mutations(vec![sample.into()], 5_000).for_each(|bytes| super::baseline(&bytes));
    }

    #[test]
    fn mutated_suppressions_are_on_their_lines() {
        let marker = crate::scan::suppressions::MARKER;
        let sample = format!(
            "/* {marker} allow(raw-mint, temp-root) -- why */\nf() # {marker} allow-file(x) -- é\n"
        );
        mutations(vec![sample.into()], 2_000).for_each(|bytes| super::suppressions(&bytes));
    }

    #[test]
    fn mutated_strings_decode() {
        let sample = r"\x2f\u{74}\u006d\160\U0001F600\N{DASH} {0!r:>{w}} {{}} %(name)-3s %% é";
        mutations(vec![sample.into()], 5_000).for_each(|bytes| super::strings(&bytes));
    }

    #[test]
    fn mutated_manifests_lead_to_the_project_or_nowhere() {
        let samples = [
            r#"{"name": "a", "workspaces": ["*"], "exports": {".": "./dist/a.js"}, "extends": "a",
                "compilerOptions": {"paths": {"*": ["../*"]}}}"#,
            "packages:\n  - '**'\n  - '!{a,b}'",
            "[lib]\npath = 'a.rs'\n[dependencies]\na.path = 'a'\n[tool.pytest]\npythonpath = 'a'",
            "from .a import (a)\npytest_plugins = ['a']\nsys.path.append('a')\npythonpath = a",
            "#[path = \"../a.rs\"] mod a; mod b { mod r#a; }",
        ];
        mutations(samples.map(Vec::from).into(), 300).for_each(|bytes| super::imports(&bytes));
    }

    #[test]
    fn mutated_sources_lex() {
        mutations(sources(), 1_000).chain(["\\é".into()]).for_each(|bytes| super::lexer(&bytes));
    }

    #[test]
    fn mutated_sources_have_the_same_findings_when_parsed_in_part() {
        mutations(sources(), 150).for_each(|bytes| super::shortcuts(&bytes));
    }
}
