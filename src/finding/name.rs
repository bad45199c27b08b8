//! The names that a line of source gives to entries in the temp root.

use crate::roots::HOLE;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NamePattern {
    /// What comes before the API's random part, or the whole name if there is none. It can hold holes.
    pub prefix: String,
    pub suffix: String,
    pub random: RandomPart,
    /// The prefix is the API's own, so every program's entries have it.
    pub is_default: bool,
    /// The path is spelled out, so `TMPDIR` does not move it. This is its root.
    pub literal_root: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RandomPart {
    None,
    Unknown,
    /// Whatever the team's function of this name adds.
    OfHelper(String),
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

    pub fn matches(&self, name: &str) -> bool {
        match self.random {
            RandomPart::Exactly { .. } if !self.suffix.contains(HOLE) => self.random_part_of(name).is_some(),
            RandomPart::None => fits(&[self.prefix.as_str(), &self.suffix].concat(), name),
            _ => fits(&format!("{}{HOLE}{}", self.prefix, self.suffix), name),
        }
    }

    /// The random part of a name, if the name is exactly what this API makes.
    pub fn random_part_of<'a>(&self, name: &'a str) -> Option<&'a str> {
        let RandomPart::Exactly { length, alphabet } = &self.random else { return None };
        let stem = name.strip_suffix(&self.suffix)?;
        let (prefix, random) = stem.split_at_checked(stem.len().checked_sub(*length)?)?;
        (fits(&self.prefix, prefix) && random.bytes().all(|byte| in_alphabet(alphabet.as_bytes(), byte)))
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
