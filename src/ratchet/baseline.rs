//! The baseline file: a header, then one sorted line for each finding.
//!
//! ```text
//! # tmplint baseline v1
//! test/a.test.ts raw-mint "writes a report" "mkdtemp report-*"
//! ```

use crate::diagnostic::{Identity, Rule};
use crate::error::{Error, Result};
use crate::source::{decode, is_undecoded};
use std::collections::BTreeMap;
use std::fmt::Write;

const HEADER: &str = "# tmplint baseline v";
const VERSION: u64 = 1;
const INTRODUCTION: [&str; 1] = [
    "# Grandfathered findings: path, rule, scope, what. Shrink it with `tmplint ratchet --update`.",
];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Baseline {
    /// Sorted, each with its line.
    pub entries: Vec<(Identity, usize)>,
    /// The line of the first conflict marker. The entries are then those of both sides.
    pub conflict: Option<usize>,
    /// People's comments, each with the entry that it stood above; none for those at the top.
    comments: Vec<(Option<Identity>, String)>,
    crlf: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Both,
    Ours,
    Ancestor,
    Theirs,
}

impl Baseline {
    pub fn new() -> Self {
        Self {
            comments: INTRODUCTION.map(|line| (None, line.to_owned())).into(),
            ..Self::default()
        }
    }

    /// `name` is how errors refer to the file.
    pub fn parse(bytes: &[u8], name: &str) -> Result<Self> {
        let text = decode(bytes);
        let mut baseline = Self { crlf: text.contains("\r\n"), ..Self::default() };
        let text = text.replace("\r\n", "\n");
        let restore = || {
            "restore the line from git, or remove it and run `tmplint ratchet --update --accept-new`".to_owned()
        };
        let (mut side, mut has_header, mut above) = (Side::Both, false, Vec::new());
        let mut sides: BTreeMap<Identity, [Vec<usize>; 2]> = BTreeMap::new();
        for (line, number) in text
            .split(['\n', '\r'])
            .map(|line| line.trim_matches([' ', '\t']))
            .zip(1..)
            .filter(|(line, _)| !line.is_empty())
        {
            let fail = |cause: &str, remedy: String| {
                Error::new(format!("{name}:{number}: {cause}"), remedy)
            };
            let marks = |marker: &str| line.starts_with(marker) && !line.contains('"');
            if let Some(version) = line.strip_prefix(HEADER) {
                match version.parse::<u64>() {
                    Ok(VERSION) => has_header = true,
                    Ok(newer @ 2..) => {
                        return Err(fail(
                            &format!(
                                "the baseline has format version {newer}, which is newer than this tmplint's"
                            ),
                            "upgrade tmplint".into(),
                        ));
                    }
                    _ => {
                        return Err(fail(
                            "the format version is mangled",
                            format!("make the line `{HEADER}{VERSION}`"),
                        ));
                    }
                }
            } else if line.starts_with('#') {
                above.push(line.to_owned());
            } else if let Some(&(_, next)) = [
                ("<<<<<<<", Side::Ours),
                ("|||||||", Side::Ancestor),
                ("=======", Side::Theirs),
                (">>>>>>>", Side::Both),
            ]
            .iter()
            .find(|(marker, _)| {
                line.starts_with(marker) && (marks(marker) || line.as_bytes().get(7) == Some(&b' '))
            }) {
                baseline.conflict.get_or_insert(number);
                side = next;
            } else if !has_header {
                break;
            } else if is_undecoded(line, bytes) {
                return Err(fail("this entry is not UTF-8", "save the file as UTF-8".into()));
            } else {
                let identity = parse_entry(line).map_err(|cause| {
                    fail(
                        &format!("{cause}: `{}`", &line[..line.floor_char_boundary(200)]),
                        restore(),
                    )
                })?;
                let anchor =
                    (!baseline.entries.is_empty() || !sides.is_empty()).then_some(&identity);
                baseline.comments.extend(above.drain(..).map(|comment| (anchor.cloned(), comment)));
                match side {
                    Side::Both => baseline.entries.push((identity, number)),
                    Side::Ancestor => {}
                    _ => sides.entry(identity).or_default()[usize::from(side == Side::Theirs)]
                        .push(number),
                }
            }
        }
        if !has_header && !text.trim().is_empty() {
            let remedy = format!(
                "restore its first line, `{HEADER}{VERSION}`; adopt a home-made list of files with `tmplint init --import FILE`"
            );
            return Err(Error::new(
                format!("{name}:1: the baseline does not start with its format version"),
                remedy,
            ));
        }
        let last = baseline.entries.last().map(|(identity, _)| identity.clone());
        baseline.comments.extend(above.into_iter().map(|comment| (last.clone(), comment)));
        for (identity, [ours, theirs]) in sides {
            let longer = if ours.len() >= theirs.len() { ours } else { theirs };
            baseline.entries.extend(longer.into_iter().map(|line| (identity.clone(), line)));
        }
        baseline.entries.sort();
        baseline.comments.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(baseline)
    }

    pub fn identities(&self) -> impl Iterator<Item = &Identity> {
        self.entries.iter().map(|(identity, _)| identity)
    }

    /// The file with other entries. Comments and line ends stay.
    pub fn render(&self, entries: &[&Identity]) -> String {
        // Sorted as text, so that the order is the one that `sort` gives.
        let mut lines: Vec<_> = entries.iter().map(|entry| (entry_line(entry), None)).collect();
        lines.extend(self.comments.iter().map(|(anchor, comment)| {
            (anchor.as_ref().map(entry_line).unwrap_or_default(), Some(comment))
        }));
        lines.sort_by(|a, b| (&a.0, a.1.is_none()).cmp(&(&b.0, b.1.is_none())));
        let end = if self.crlf { "\r\n" } else { "\n" };
        lines.iter().fold(format!("{HEADER}{VERSION}{end}"), |text, (entry, comment)| {
            text + comment.unwrap_or(entry) + end
        })
    }
}

pub fn entry_line(entry: &Identity) -> String {
    format!(
        "{} {} \"{}\" \"{}\"",
        escape(&entry.path, true),
        entry.rule.name(),
        escape(&entry.scope, false),
        escape(&entry.what, false)
    )
}

/// JSON's escapes. A path has no quotes around it, so what could be misread at its ends is escaped
/// too.
fn escape(text: &str, is_path: bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let at_edge =
            is_path && ((at == 0 && "#<|=> ".contains(c)) || (c == ' ' && at + 1 == text.len()));
        let invisible = c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
        match c {
            '\\' => escaped.push_str("\\\\"),
            '\n' => escaped.push_str("\\n"),
            '\t' => escaped.push_str("\\t"),
            '"' if !is_path => escaped.push_str("\\\""),
            _ if c == '"' || at_edge || invisible => _ = write!(escaped, "\\u{:04x}", u32::from(c)),
            _ => escaped.push(c),
        }
    }
    escaped
}

fn parse_entry(line: &str) -> std::result::Result<Identity, &'static str> {
    const MANGLED: &str = "this line is cut short or mangled";
    let (bare, quoted) = line.split_at(line.find('"').ok_or(MANGLED)?);
    let (path, rule) =
        bare.trim_end_matches([' ', '\t']).rsplit_once([' ', '\t']).ok_or(MANGLED)?;
    let path = path.trim_end_matches([' ', '\t']);
    let path: String = serde_json::from_str(&format!("\"{path}\"")).map_err(|_| MANGLED)?;
    let strings: Vec<String> = serde_json::Deserializer::from_str(quoted)
        .into_iter()
        .collect::<serde_json::Result<_>>()
        .map_err(|_| MANGLED)?;
    let [scope, what] = <[String; 2]>::try_from(strings).map_err(|_| MANGLED)?;
    if path.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return Err("this line's path does not start at the project root");
    }
    Ok(Identity {
        path,
        rule: Rule::named(rule).ok_or("this line has an unknown rule")?,
        scope,
        what,
    })
}
