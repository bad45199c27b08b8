//! The names that a line of source gives to entries in the temp root.

use super::Verdict;
use crate::roots::HOLE;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NamePattern {
    /// What comes before the API's random part, or the whole name if there is none. It can hold
    /// holes.
    pub prefix: String,
    pub suffix: String,
    pub random: RandomPart,
    /// The prefix is the API's own, so every program's entries have it.
    pub is_default: bool,
    /// The whole path, when it is spelled out so that `TMPDIR` does not move it.
    pub literal: Option<String>,
    pub is_directory: Option<bool>,
    /// The API gives a directory mode 0700 and a file 0600, whatever the umask.
    pub is_private: bool,
    /// A comment suppresses the line's finding, perhaps because its entries must outlive the run.
    pub is_suppressed: bool,
    /// Whether the line's own file removes what it makes.
    pub verdict: Verdict,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RandomPart {
    None,
    Unknown,
    /// Whatever the team's function of this name adds.
    OfHelper(String),
    AnyLength {
        alphabet: String,
    },
    Exactly {
        length: usize,
        alphabet: String,
    },
}

impl NamePattern {
    /// With `*` for whatever varies.
    pub fn display(&self) -> String {
        let random = if self.random == RandomPart::None { "" } else { "*" };
        let mut shown = [&self.prefix, random, &self.suffix].concat().replace(HOLE, "*");
        while shown.contains("**") {
            shown = shown.replace("**", "*");
        }
        shown
    }

    /// How much of a name is fixed. Of two patterns that match, the one with more says more.
    pub fn constant_len(&self) -> usize {
        self.prefix.chars().chain(self.suffix.chars()).filter(|&c| c != HOLE).count()
    }

    /// Whether a match says anything. With no constant text, only a long random part does.
    pub fn is_distinctive(&self) -> bool {
        let is_long = matches!(self.random, RandomPart::Exactly { length: 16.., .. });
        self.constant_len() > 0 || (is_long && self.prefix.is_empty())
    }

    /// The patterns with `text` in one of the prefix's holes.
    pub fn filled_with<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Self> + 'a {
        self.prefix.match_indices(HOLE).map(move |(at, hole)| {
            let prefix = [&self.prefix[..at], text, &self.prefix[at + hole.len()..]].concat();
            let literal = self.literal.as_ref().map(|path| path.replacen(&self.prefix, &prefix, 1));
            Self { prefix, literal, is_default: false, ..self.clone() }
        })
    }

    /// Whether the length and the characters of its random part are known.
    pub fn is_exact(&self) -> bool {
        matches!(self.random, RandomPart::Exactly { .. })
    }

    pub fn matches(&self, name: &str) -> bool {
        match &self.random {
            RandomPart::AnyLength { alphabet } if !self.suffix.contains(HOLE) => {
                let stem = name.strip_suffix(&self.suffix).unwrap_or_default();
                let is_random = |&(_, byte): &(usize, u8)| in_alphabet(alphabet.as_bytes(), byte);
                let mut starts = stem.bytes().enumerate().rev().take_while(is_random);
                starts.any(|(start, _)| fits(&self.prefix, &stem[..start]))
            }
            RandomPart::Exactly { .. } if !self.suffix.contains(HOLE) => {
                self.random_part_of(name).is_some()
            }
            RandomPart::None => fits(&[self.prefix.as_str(), &self.suffix].concat(), name),
            _ => fits(&format!("{}{HOLE}{}", self.prefix, self.suffix), name),
        }
    }

    /// Whether a spelled-out path is this one, or lies inside it.
    pub fn leads_into(&self, path: &str) -> bool {
        let Some(literal) = &self.literal else { return false };
        let mut wanted = literal.split('/').filter(|name| !name.is_empty());
        let mut names = path.split('/').filter(|name| !name.is_empty());
        names.all(|name| {
            wanted
                .next()
                .is_some_and(|template| template.contains(|c| c != HOLE) && fits(template, name))
        })
    }

    /// The random part of a name, if the name is exactly what this API makes.
    pub fn random_part_of<'a>(&self, name: &'a str) -> Option<&'a str> {
        let RandomPart::Exactly { length, alphabet } = &self.random else { return None };
        let stem = name.strip_suffix(&self.suffix)?;
        let (prefix, random) = stem.split_at_checked(stem.len().checked_sub(*length)?)?;
        (fits(&self.prefix, prefix)
            && random.bytes().all(|byte| in_alphabet(alphabet.as_bytes(), byte)))
        .then_some(random)
    }
}

fn in_alphabet(alphabet: &[u8], byte: u8) -> bool {
    match alphabet {
        [low, b'-', high, rest @ ..] => (*low..=*high).contains(&byte) || in_alphabet(rest, byte),
        [single, rest @ ..] => *single == byte || in_alphabet(rest, byte),
        [] => false,
    }
}

/// Whether `text` is `template` with something in each hole.
fn fits(template: &str, text: &str) -> bool {
    let Some((head, tail)) = template.split_once(HOLE) else { return template == text };
    let (middle, last) = tail.rsplit_once(HOLE).unwrap_or(("", tail));
    let inner = text.strip_prefix(head).and_then(|rest| rest.strip_suffix(last));
    inner.is_some_and(|inner| {
        middle.split(HOLE).try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
    })
}
