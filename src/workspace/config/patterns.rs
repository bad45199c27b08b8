//! Lists of gitignore-style patterns.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use std::path::Path;

/// A gitignore-style pattern, relative to the project root.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(with = "String")]
pub struct Pattern(String);

impl Pattern {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn add_to(&self, builder: &mut GitignoreBuilder) -> Result<(), ignore::Error> {
        let (negation, glob) = self.0.split_at(usize::from(self.0.starts_with('!')));
        let anchored = glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(glob);
        let line = [negation, if matches!(anchored, "/" | ".") { "**" } else { anchored }].concat();
        builder.allow_unclosed_class(false).add_line(None, &line).map(|_| ())
    }

    /// The folder that every match is in; empty when a match can be anywhere.
    pub fn base(&self) -> String {
        let glob = self.0.trim_start_matches("./").trim_start_matches('/');
        let is_anchored = self.0.trim_end_matches('/').contains('/');
        let literal = glob
            .split('/')
            .take_while(|part| is_anchored && !part.contains(['*', '?', '[', '{', '\\', '!']));
        literal.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
    }

    /// Source paths that the pattern matches, whether or not they exist.
    pub fn samples(&self) -> Vec<String> {
        let mut sample = String::new();
        let mut chars =
            self.0.trim_start_matches('!').trim_start_matches("./").trim_matches('/').chars();
        while let Some(c) = chars.next() {
            match c {
                '*' | '?' => sample.push('x'),
                '[' => sample.extend(
                    chars.by_ref().take_while(|&c| c != ']').collect::<String>().chars().next(),
                ),
                '{' => sample.extend(
                    chars.by_ref().take_while(|&c| c != '}').collect::<String>().split(',').next(),
                ),
                _ => sample.push(c),
            }
        }
        vec![format!("{sample}/x.py"), format!("{sample}.py"), sample]
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::checked::checked(deserializer, pattern)
    }
}

/// Refuses what does not compile, and also what would compile and then quietly match nothing.
fn pattern(text: &str) -> Result<Pattern, String> {
    let bad = |cause: &str, remedy: &str| Err(format!("bad pattern `{text}`: {cause}\n{remedy}"));
    let glob = text.strip_prefix('!').unwrap_or(text);
    if glob.trim().is_empty() || text.starts_with('#') {
        return bad("it can match nothing", "remove it, or escape a leading `#` with a backslash");
    }
    if glob.split('/').any(|part| part == "..") {
        return bad(
            "it has `..` in it",
            "write it from the folder of this file, which is the project root",
        );
    }
    let starts_name = |rest: &str| {
        rest.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '.'))
            || rest.starts_with("**")
            || rest.starts_with("*.")
    };
    if glob.split('\\').skip(1).any(starts_name) {
        return bad(
            "a backslash is an escape here, not a separator",
            "write `/` between folders, on Windows too",
        );
    }
    let pattern = Pattern(text.to_owned());
    let remedy = "write it as in .gitignore; a backslash makes the next character an ordinary one";
    match pattern.add_to(&mut GitignoreBuilder::new("")) {
        Err(ignore::Error::Glob { err, .. }) => bad(&err, remedy),
        Err(other) => bad(&other.to_string(), remedy),
        Ok(()) => Ok(pattern),
    }
}

#[derive(Debug, Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(from = "Vec<Pattern>", into = "Vec<Pattern>")]
#[schemars(with = "Vec<Pattern>", inline)]
pub struct Patterns {
    pub list: Vec<Pattern>,
    #[schemars(skip)]
    matcher: std::sync::OnceLock<Gitignore>,
}

impl From<Vec<Pattern>> for Patterns {
    fn from(list: Vec<Pattern>) -> Self {
        Self { list, ..Self::default() }
    }
}

impl From<Patterns> for Vec<Pattern> {
    fn from(patterns: Patterns) -> Self {
        patterns.list
    }
}

impl Patterns {
    /// For patterns that are compiled in.
    pub fn of(texts: &[&str]) -> Self {
        Vec::from_iter(texts.iter().map(|&text| Pattern(text.to_owned()))).into()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    fn matcher(&self) -> &Gitignore {
        self.matcher.get_or_init(|| {
            let mut builder = GitignoreBuilder::new("");
            // Each was checked when it was read.
            self.list.iter().for_each(|pattern| _ = pattern.add_to(&mut builder));
            builder.build().unwrap_or_else(|_| Gitignore::empty())
        })
    }

    /// Whether a path, relative to the root, or a folder above it matches.
    pub fn matches(&self, path: &str) -> bool {
        self.matches_entry(path, false)
    }

    pub fn matches_entry(&self, path: &str, is_folder: bool) -> bool {
        self.last_match(path, is_folder).unwrap_or(false)
    }

    /// False if a negation matches the file, and `None` if no pattern does.
    pub fn decide(&self, path: &str) -> Option<bool> {
        self.last_match(path, false)
    }

    fn last_match(&self, path: &str, is_folder: bool) -> Option<bool> {
        let found = (!self.is_empty() && !Path::new(path).has_root())
            .then(|| self.matcher().matched_path_or_any_parents(path, is_folder))?;
        (!found.is_none()).then(|| found.is_ignore())
    }

    /// Whether everything in a folder matches.
    pub fn covers_folder(&self, path: &str) -> bool {
        !self.is_empty() && self.matcher().num_whitelists() == 0 && self.matches_entry(path, true)
    }

    /// Whether anything in a folder could match, as far as the patterns' fixed beginnings tell.
    pub fn may_match_in(&self, folder: &str) -> bool {
        let is_near = |base: &Path| base.starts_with(folder) || Path::new(folder).starts_with(base);
        self.each().any(|(pattern, _)| is_near(Path::new(&pattern.base())))
    }

    /// The same patterns, each matching from the start of a name only.
    pub fn anchored(&self) -> Self {
        let anchor = |Pattern(text): &Pattern| {
            let (negation, glob) = text.split_at(usize::from(text.starts_with('!')));
            Pattern(format!("{negation}/{}", glob.trim_start_matches('/')))
        };
        self.list.iter().map(anchor).collect::<Vec<_>>().into()
    }

    /// Each pattern that is not a negation, by itself.
    pub fn each(&self) -> impl Iterator<Item = (&Pattern, Self)> {
        self.list
            .iter()
            .filter(|pattern| !pattern.0.starts_with('!'))
            .map(|pattern| (pattern, vec![pattern.clone()].into()))
    }
}
