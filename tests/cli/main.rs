//! Tests of the real binary, with real git.

mod project;

mod burn_down;
mod check;
mod fixtures;
mod limits;
mod ratchet;
#[cfg(unix)]
mod runtime;
