//! Whether an API made an entry, or a person chose a name that happens to fit the API's pattern.

/// What people put between digits and capitals, where no rule of spelling tells it from chance:
/// `v2data`, `sha256`.
const COMMON_WORDS: [&str; 24] = [
    "back", "build", "cache", "conf", "copy", "data", "debug", "demo", "draft", "dump", "e2e",
    "file", "final", "i18n", "keep", "logs", "main", "prod", "save", "sha256", "sha512", "test",
    "utf8", "work",
];
/// Nobody types a suffix of this many characters without a separator.
const TOO_LONG_TO_TYPE: usize = 16;
/// The pieces that a suffix needs when nothing else speaks for it. Mixed case counts as one.
const SCRAMBLED_PIECES: usize = 5;

/// What an entry's permissions say about who made it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ModeSays {
    Api,
    Person,
    /// The API follows the umask, or the umask makes everything private.
    Nothing,
}

impl ModeSays {
    /// `is_private`: the API gives its directories mode 0700 and its files 0600.
    pub fn of(mode: u32, is_directory: bool, is_private: bool, umask: u32) -> Self {
        let (private, plain) = if is_directory { (0o700, 0o777) } else { (0o600, 0o666) };
        match is_private {
            true if mode & 0o777 != private => Self::Person,
            true if plain & !umask != private => Self::Api,
            _ => Self::Nothing,
        }
    }
}

/// Why an entry with this random part may be a person's, if it may.
///
/// The right mode is not enough, since `mv` and `cp -r` carry it over to a name that was typed.
pub fn doubt(random: &str, mode: ModeSays) -> Option<&'static str> {
    match mode {
        _ if could_be_typed(random) => Some("its suffix could be a word"),
        ModeSays::Person => Some("its mode is not the one that the API gives"),
        ModeSays::Nothing if !is_scrambled(random) => {
            Some("neither its mode nor its suffix shows that the API made it")
        }
        _ => None,
    }
}

/// Splits at each change between digits, small letters and capitals. `Word` is one piece, and
/// underscores only separate.
fn pieces(random: &str) -> Vec<&[u8]> {
    let goes_on = |a: &u8, b: &u8| {
        a.is_ascii_digit() == b.is_ascii_digit()
            && (a.is_ascii_uppercase() || !b.is_ascii_uppercase())
    };
    random.split('_').flat_map(|part| part.as_bytes().chunk_by(goes_on)).collect()
}

fn is_scrambled(random: &str) -> bool {
    let has_mixed_case = random.contains(char::is_uppercase) && random.contains(char::is_lowercase);
    random.len() >= TOO_LONG_TO_TYPE
        || pieces(random).len() + usize::from(has_mixed_case) >= SCRAMBLED_PIECES
}

fn is_number(piece: &[u8]) -> bool {
    piece.iter().all(u8::is_ascii_digit)
}

/// `word`, `Word` or `WORD`.
fn has_usual_case(piece: &[u8]) -> bool {
    piece.iter().skip(1).all(u8::is_ascii_lowercase) || piece.iter().all(u8::is_ascii_uppercase)
}

/// It has a vowel, and never three consonants in a row.
fn is_pronounceable(piece: &[u8]) -> bool {
    let consonants = piece.split(|letter| b"aeiouyAEIOU".contains(letter)).map(<[u8]>::len).max();
    piece.len() > 1 && !is_number(piece) && consonants.unwrap_or(0) < piece.len().min(3)
}

fn could_be_typed(random: &str) -> bool {
    let pieces = pieces(random);
    let words: Vec<_> = pieces.iter().copied().filter(|piece| !is_number(piece)).collect();
    let numbers = pieces.len() - words.len();
    let is_phrase = match words[..] {
        // `output`, `bug123`, `4821pr`, `202412`
        [] | [_] => numbers <= 1 || words.iter().all(|word| word.len() > 2),
        // `my_tmp`, `myData`, `v2_notes`, `bug4me`
        _ => {
            let is_spoken = |word: &&[u8]| is_pronounceable(word) || *word == b"v";
            (numbers == 0 && !random.contains(char::is_uppercase))
                || (numbers <= 1 && words.iter().all(is_spoken))
        }
    };
    let starts_with_year =
        pieces.first().is_some_and(|it| matches!(it, [b'1', b'9', _, _] | [b'2', b'0', _, _]));
    let lowered = random.to_ascii_lowercase();
    (is_phrase && words.iter().all(|word| has_usual_case(word)))
        || (starts_with_year && random.len() < TOO_LONG_TO_TYPE)
        || COMMON_WORDS.iter().any(|word| lowered.contains(word) && random.len() < TOO_LONG_TO_TYPE)
}

#[cfg(test)]
mod tests {
    use super::{ModeSays, doubt};

    #[test]
    fn what_a_person_would_type_stays_whatever_its_mode() {
        let typed = "output Backup README build2 202412 myData run001 data2024 my_files v2data \
            sha256 e2eRun 2024Q1 v2_final test1234 bug123 pr4821 PR4821 issue123 v2_notes 123bug \
            bug_1234 Fix123 bug4me";
        for suffix in typed.split_whitespace() {
            assert!(doubt(suffix, ModeSays::Api).is_some(), "{suffix}");
        }
        for random in ["k3j9x2", "Xq12Ab", "qWzRtP", "ubvkOu", "a_c1x9zq"] {
            assert_eq!(doubt(random, ModeSays::Api), None, "{random}");
        }
    }

    #[test]
    fn without_the_modes_word_only_a_scrambled_suffix_goes() {
        for suffix in ["pr48v2", "x86_64", "gh12rc", "ubvkOu"] {
            assert!(doubt(suffix, ModeSays::Nothing).is_some(), "{suffix}");
        }
        for suffix in ["k3J9x2", "Qw81zT", "3f2b8c1e9a4d4e7b8c215d6e7f8a9b0c"] {
            assert_eq!(doubt(suffix, ModeSays::Nothing), None, "{suffix}");
        }
    }

    #[test]
    fn a_private_mode_says_nothing_under_a_private_umask() {
        assert_eq!(ModeSays::of(0o2700, true, true, 0o022), ModeSays::Api);
        assert_eq!(ModeSays::of(0o700, true, true, 0o077), ModeSays::Nothing);
        assert_eq!(ModeSays::of(0o644, false, true, 0o022), ModeSays::Person);
        assert_eq!(ModeSays::of(0o755, true, false, 0o022), ModeSays::Nothing);
    }

    /// docs/run-and-sweep.md states these shares.
    #[test]
    fn most_random_suffixes_go() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut percent_going = |alphabet: &str, length, mode| {
            let mut letter = || random.choice(alphabet.chars().collect::<Vec<_>>()).unwrap();
            let suffixes = (0..5000).map(|_| (0..length).map(|_| letter()).collect::<String>());
            suffixes.filter(|suffix| doubt(suffix, mode).is_none()).count() / 50
        };
        let python = "abcdefghijklmnopqrstuvwxyz0123456789_";
        let node = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
        let going = [
            percent_going(node, 6, ModeSays::Api),
            percent_going(python, 8, ModeSays::Api),
            percent_going(node, 6, ModeSays::Nothing),
        ];
        assert_eq!(going, [92, 77, 37]);
    }
}
