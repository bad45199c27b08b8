//! tmplint is a command-line tool. The library exists for its binary, and promises nothing else.

// Where `run` and `sweep` are left out, so are the users of what lower layers hold for them.
#![cfg_attr(not(any(target_os = "linux", target_os = "macos")), allow(dead_code, unused_imports))]

mod atomic;
mod catalog;
mod cli;
mod commands;
mod diagnostic;
mod error;
mod fix;
mod flow;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod ir;
mod lang;
mod limits;
mod modules;
mod output;
mod parallel;
mod partial;
mod ratchet;
mod roots;
mod rules;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod runtime;
mod scan;
mod semantic;
mod server;
mod source;
mod verdict;
mod words;
mod workspace;

use std::process::ExitCode;

/// Runs the command line of this process.
///
/// # Safety
///
/// Call it once, before any other use of tree-sitter and while the process has one thread.
#[doc(hidden)]
pub unsafe fn main() -> ExitCode {
    // SAFETY: passed on to the caller.
    unsafe { lang::use_fast_allocator() };
    let cli = cli::Cli::from_arguments();
    let terminal = cli.terminal();
    // A panic is reported where it is caught: as an unchecked file, or below.
    std::panic::set_hook(Box::new(|_| {}));
    let dispatch = || error::catch_panic(|| cli.dispatch(&terminal));
    let outcome = parallel::install(dispatch).unwrap_or_else(|error| Err(error.to_string()));
    let bug = |said: String| Err(error::Error::bug(&said));
    ExitCode::from(outcome.unwrap_or_else(bug).unwrap_or_else(|error| {
        terminal.error(&error);
        2
    }))
}
