//! `run` and `sweep`, with real child processes. Each test has a temp root of its own.
#![cfg(any(target_os = "linux", target_os = "macos"))]

mod attribution;
mod checkout;
mod lifecycle;
mod signals;
mod support;
mod sweep;
mod sweep_leftovers;
mod terminal;
