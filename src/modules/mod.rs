//! Joins the project's files for the analysis: which file an import leads to, and which files use a
//! name.
//!
//! A file that defines something is parsed whole, once. A file that may use something is found by
//! its words, and parsed only in part.

mod headings;
mod index;
mod rounds;
mod routes;
mod word_filter;

pub use index::{Index, Module};
pub use rounds::{Parsing, whole_file};
