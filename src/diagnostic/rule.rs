//! The five rules and the five verdicts, with the words that every output and `explain` use for
//! them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    PlacedMint,
    RawMint,
    TempRoot,
    TmpLiteral,
    LeakyCall,
}

pub struct RuleText {
    pub name: &'static str,
    pub summary: &'static str,
    /// One line, shown with each finding.
    pub why: &'static str,
    pub detail: &'static str,
    pub examples: [&'static str; 3],
}

impl Rule {
    pub const ALL: [Self; 5] =
        [Self::RawMint, Self::TempRoot, Self::TmpLiteral, Self::PlacedMint, Self::LeakyCall];
    pub const DEFAULT: [Self; 3] = [Self::RawMint, Self::TempRoot, Self::TmpLiteral];

    pub fn name(self) -> &'static str {
        self.text().name
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|rule| rule.name() == name)
    }

    pub fn text(self) -> RuleText {
        match self {
            Self::RawMint => RuleText {
                name: "raw-mint",
                summary: "A temp file or directory made in the shared root or the working directory, with no cleanup of its own",
                why: "its removal is left to the caller, and each run that skips it leaves one more entry behind",
                detail: "Self-cleaning forms are no finding until their cleanup is defeated: `delete=False`, `.keep()`, \
                         `mem::forget`, or a guard stored in a `static`. A root or literal in the mint's own arguments \
                         belongs to this finding.",
                examples: [
                    r#"mkdtempSync(join(tmpdir(), "report-"))"#,
                    "tempfile.mkdtemp()",
                    "tempfile::tempdir()?.keep()",
                ],
            },
            Self::TempRoot => RuleText {
                name: "temp-root",
                summary: "Code that asks for the shared temp root",
                why: "every process shares the root, so a path built on it by hand can collide or be left behind",
                detail: "Reads of TMPDIR, TMP and TEMP count. Setting or deleting one does not, nor does a read that is \
                         used only to restore it. A chain of fallbacks is one finding.",
                examples: ["os.tmpdir()", "tempfile.gettempdir()", "std::env::temp_dir()"],
            },
            Self::TmpLiteral => RuleText {
                name: "tmp-literal",
                summary: "A constant string that names a path in the shared temp root",
                why: "a fixed path ignores TMPDIR, and runs that share a machine collide on it",
                detail: "Constant pieces are put together, and a path inside a command or a file URL counts. Comments, \
                         docstrings, regular expressions, types and web addresses do not. For test data that never \
                         touches the disk, use a path such as /fake/project, or set `allow = [\"not-created\"]`.",
                examples: [
                    "`/tmp/job-${id}.json`",
                    r#"Path("/") / "tmp""#,
                    r#"format!("rm -rf /var/tmp/{name}")"#,
                ],
            },
            Self::LeakyCall => RuleText {
                name: "leaky-call",
                summary: "A call of one of the project's own functions that hands back a temp path, which the caller does not remove",
                why: "the function leaves the removal to its caller, so each call adds an entry",
                detail: "On only where `rules` lists it, as `init` does. A caller that hands the path on is a wrapper itself, \
                         and no finding. Remove the path in a teardown, or have the function arrange its removal.",
                examples: [
                    "const dir = await createTmpDir()",
                    "pantry = new_pantry()",
                    "let dir = support::scratch_dir();",
                ],
            },
            Self::PlacedMint => RuleText {
                name: "placed-mint",
                summary: "A temp file or directory made in another or an unknown directory, with no cleanup of its own",
                why: "it stays for as long as its parent does",
                detail: "Off by default. Add it to `rules` to send every mint through the helper.",
                examples: [
                    r#"mkdtempSync(join(workDir, "stage-"))"#,
                    "tempfile.mkstemp(dir=target.parent)",
                    "tempfile::tempdir_in(work_dir)?.keep()",
                ],
            },
        }
    }
}

/// Ordered from the worst to the most harmless.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Leaks,
    LeaksOnFailure,
    Unknown,
    Cleaned,
    NotCreated,
}

impl Verdict {
    pub const ALL: [Self; 5] =
        [Self::Leaks, Self::LeaksOnFailure, Self::Unknown, Self::Cleaned, Self::NotCreated];

    pub fn name(self) -> &'static str {
        match self {
            Self::Leaks => "leaks",
            Self::LeaksOnFailure => "leaks-on-failure",
            Self::Unknown => "unknown",
            Self::Cleaned => "cleaned",
            Self::NotCreated => "not-created",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Leaks => "nothing in the project removes it",
            Self::LeaksOnFailure => "it is removed only if nothing fails first",
            Self::Unknown => "the project's code does not show whether it is removed",
            Self::Cleaned => "its removal is in code that runs whether or not a test fails",
            Self::NotCreated => "nothing is seen to be created at this path",
        }
    }

    pub fn detail(self) -> &'static str {
        match self {
            Self::Leaks => {
                "Removing only a child of it, or removing it only when something fails, is no removal. Nor is what only \
                 looks like cleanup: a mint in `beforeEach` that is removed in `afterAll`, an exit handler under Jest, \
                 Vitest or Bun, `rm` without `recursive`, or a Rust guard in a `static`. A path that is handed back gets \
                 the worst verdict of its callers."
            }
            Self::LeaksOnFailure => {
                "A plain later statement removes it, and a failed assertion or an exception skips that statement. \
                 Move the removal into a `finally` or a teardown."
            }
            Self::Unknown => {
                "The path is handed back to callers outside the project; or it goes to code that cannot be read and may \
                 remove or create it; or it is removed only under an unrelated condition; or following it ran into a limit."
            }
            Self::Cleaned => {
                "A `finally`, an after-hook, a teardown, a finalizer, an exit handler or a `Drop` that the file's runner \
                 runs has a removal that can work on it: directly, through the project's functions, or through a list that \
                 one of them drains. A teardown that throws before its removal still counts."
            }
            Self::NotCreated => {
                "The root or literal is only compared, printed, read or the parent of a mint, or it is a literal that goes \
                 to code that cannot be read. Once a call or a command creates the path, it is judged like a mint."
            }
        }
    }

    pub fn is_likely_leak(self) -> bool {
        self <= Self::LeaksOnFailure
    }
}
