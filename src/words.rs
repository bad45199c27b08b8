//! Small pieces of wording that messages share.

/// `1 entry`, `1,204 entries`.
pub fn count_of(count: usize, noun: &str) -> String {
    let plural = match noun.strip_suffix('y') {
        _ if count == 1 => noun.to_owned(),
        Some(stem) => format!("{stem}ies"),
        None => format!("{noun}s"),
    };
    format!("{} {plural}", grouped(count))
}

/// `a, b, c and 2 more`.
pub fn first_few(names: &[&str], most: usize) -> String {
    match names.split_at_checked(most) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

pub fn grouped(number: usize) -> String {
    thousands::Separable::separate_with_commas(&number)
}
