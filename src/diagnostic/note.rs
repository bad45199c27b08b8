//! What a check has to say besides its findings.

use super::{Excerpt, Unchecked};

/// In the order in which they are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoteKind {
    BadSuppression,
    Stale,
    Growth,
    Unchecked,
    Vacuous,
    /// A stale entry under `stale = "warn"`.
    StaleWarning,
    Notice,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    pub kind: NoteKind,
    /// The file that it is about, from the project root.
    pub path: String,
    pub line: Option<usize>,
    pub message: String,
    pub remedy: String,
    pub excerpt: Option<Excerpt>,
}

impl NoteKind {
    /// One for each code.
    pub const CODED: [Self; 6] = [
        Self::BadSuppression,
        Self::Stale,
        Self::Growth,
        Self::Unchecked,
        Self::Vacuous,
        Self::Notice,
    ];

    pub fn code(self) -> &'static str {
        match self {
            Self::BadSuppression => "bad-suppression",
            Self::Stale | Self::StaleWarning => "stale-entry",
            Self::Growth => "growth",
            Self::Unchecked => "unchecked",
            Self::Vacuous => "vacuous",
            Self::Notice => "notice",
        }
    }

    pub fn summary(self) -> &'static str {
        match self {
            Self::BadSuppression => {
                "A suppression without a reason, with an unknown rule, or with nothing to suppress"
            }
            Self::Stale | Self::StaleWarning => "A baseline entry whose finding is gone",
            Self::Growth => {
                "The baseline grew, or the configuration got weaker, compared with the base"
            }
            Self::Unchecked => "A file that may hold a finding, and could not be checked",
            Self::Vacuous => "The check can no longer see what it is meant to",
            Self::Notice => "A change that a reviewer should see",
        }
    }

    pub fn detail(self) -> &'static str {
        match self {
            Self::BadSuppression => {
                "A suppression is a comment, `tmplint: allow(RULE) -- REASON`, on a line of the finding or alone on \
                 the line above it; `allow-file(RULE)` covers its file. A bad one suppresses nothing."
            }
            Self::Stale | Self::StaleWarning => {
                "Left in the baseline, the entry would let the same finding come back unseen. Run \
                 `tmplint ratchet --update` and commit the baseline. `stale = \"warn\"` makes this a warning."
            }
            Self::Growth => {
                "`--base REF` reports it, so that a change cannot pass by grandfathering or hiding its own findings. \
                 Undo it or, if it was meant, pass `--allow-growth`."
            }
            Self::Unchecked => {
                "It cannot be read, does not parse, has conflict markers or is over a limit. It is never called \
                 clean, and it keeps its baseline entries. Mend the file, or add it to `exclude`."
            }
            Self::Vacuous => {
                "A guard tripped: nothing was scanned, files with baseline entries dropped out of the scan, a count \
                 is below its floor, a helper is missing, or a control was not found. The message gives the way out."
            }
            Self::Notice => {
                "With `--base REF`: a new line suppression, a lowered floor, a new helper, or growth that \
                 `--allow-growth` let through."
            }
        }
    }

    /// The exit status that it leads to.
    pub fn status(self) -> u8 {
        match self {
            Self::StaleWarning | Self::Notice => 0,
            Self::BadSuppression | Self::Stale | Self::Growth => 1,
            Self::Unchecked => 2,
            Self::Vacuous => 3,
        }
    }
}

impl Note {
    pub fn new(
        kind: NoteKind,
        path: &str,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            path: path.to_owned(),
            line: None,
            message: message.into(),
            remedy: remedy.into(),
            excerpt: None,
        }
    }

    pub fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// For formats that have one field for both.
    pub fn with_remedy(&self) -> String {
        if self.remedy.is_empty() {
            self.message.clone()
        } else {
            format!("{}; {}", self.message, self.remedy)
        }
    }
}

impl From<&Unchecked> for Note {
    fn from(file: &Unchecked) -> Self {
        Self {
            line: file.line,
            ..Self::new(
                NoteKind::Unchecked,
                &file.path,
                format!("not checked: {}", file.cause),
                file.remedy,
            )
        }
    }
}
