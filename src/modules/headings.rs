//! Which of a file's definitions may create or remove something, to judge by its text alone.

use crate::source::is_word_byte;
use rustc_hash::FxHashSet;

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| c.is_ascii() && !is_word_byte(c as u8)).filter(|word| !word.is_empty())
}

/// A definition starts with a word at the margin, and goes on to the next.
fn definitions(text: &str) -> impl Iterator<Item = &str> {
    let starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    let ends = starts
        .filter(|&at| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphabetic))
        .chain([text.len()]);
    ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end)..end]))
}

/// The words in the headings of the definitions that hold one of the APIs' words, or that call one
/// which does.
pub fn names_with<'a>(text: &'a str, apis: impl Iterator<Item = &'a str>) -> FxHashSet<Box<str>> {
    let (mut wanted, mut names) = (FxHashSet::from_iter(apis), FxHashSet::default());
    let mut rest = Vec::from_iter(definitions(text));
    // First those that name an API, and then those that name one of the first.
    for _ in ["direct", "indirect"] {
        let found =
            Vec::from_iter(rest.extract_if(.., |it| words(it).any(|word| wanted.contains(word))));
        let headings = found.iter().filter_map(|it| it.split(['(', '=', '{', ':', '\n']).next());
        names.extend(headings.clone().flat_map(words).map(Box::from));
        wanted =
            headings.filter_map(|heading| words(heading.split('<').next()?).next_back()).collect();
    }
    names
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_definition_counts_by_its_own_text_and_that_of_what_it_calls() {
        let text = "def wipe(a):\n    rmtree(a)\n\ndef read(a):\n    open(a)\nclass Box(Base):\n    def close(self):\n        wipe(self.a)\n";
        let names = super::names_with(text, ["rmtree"].into_iter());
        assert_eq!(
            ["wipe", "Box", "read", "Base"].map(|name| names.contains(name)),
            [true, true, false, false]
        );
    }
}
