//! What a name suggests about code that cannot be read. A guess may change a verdict, and never
//! decides whether a finding exists. The words are in the catalogue.

use crate::catalog::{Catalog, WORDS};

/// The words of a name in any style, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if c.is_uppercase() && after_lower {
            spaced.push('_');
        }
        after_lower = c.is_lowercase();
        spaced.extend(c.to_lowercase());
    }
    spaced
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(Into::into)
        .collect()
}

/// It gives back the same path in another spelling, as `getRealPath` does.
pub fn names_conversion(name: &str) -> bool {
    let mut telling = words(name).into_iter().filter(|word| !WORDS.fillers.has(word)).peekable();
    telling.peek().is_some() && telling.all(|word| WORDS.conversions.has(&word))
}

/// It only answers a question about what it is given.
pub fn names_question(name: &str) -> bool {
    words(name).iter().any(|word| WORDS.questions.has(word))
}

/// It compares what it is given with what a test expects.
pub fn names_assertion(name: &str) -> bool {
    words(name).first().is_some_and(|word| WORDS.assertions.has(word))
}

/// It fails the test, unless what it is given is as expected.
pub fn names_failer(name: &str) -> bool {
    words(name).first().is_some_and(|word| WORDS.failers.has(word))
}

/// It asserts the opposite, as `notEqual` does.
pub fn names_negation(name: &str) -> bool {
    words(name).iter().any(|word| WORDS.negations.has(word))
}

/// It removes, or arranges to remove, what it is given.
pub fn names_cleanup(name: &str) -> bool {
    // Short words must stand alone, or `delta` and `rms` would count.
    let fits = |word: &str, stem: &str| {
        if stem.len() <= 4 { word == stem } else { word.starts_with(stem) }
    };
    let words = words(name);
    // `tearDown` is one word.
    let pairs = words.windows(2).map(|pair| pair.concat());
    words.iter().any(|word| WORDS.cleanups.iter().any(|stem| fits(word, stem)))
        || pairs.into_iter().any(|pair| pair.len() > 4 && WORDS.cleanups.has(&pair))
}

/// `heading` holds the names of a class and its bases.
pub fn names_test_class(catalog: &Catalog, heading: &str) -> bool {
    let has_word = |wanted: &str| {
        heading
            .match_indices(wanted)
            .any(|(at, _)| !heading[at + wanted.len()..].starts_with(char::is_lowercase))
    };
    catalog.data.test_class_words.iter().any(has_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guess_goes_by_whole_words() {
        assert!(
            ["cleanupTmpDir", "rm_rf", "tearDown", "safeDelete"].into_iter().all(names_cleanup)
        );
        assert!(!["delta", "rms", "format"].into_iter().any(names_cleanup));
        assert!(names_conversion("getRealPath") && !names_conversion("getPath"));
        let python = Catalog::of(crate::source::Family::Python);
        assert!(
            names_test_class(python, "Store(unittest.TestCase)")
                && names_test_class(python, "CLITests")
        );
        assert!(!names_test_class(python, "TestimonialStore"));
    }
}
