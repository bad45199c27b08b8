//! `run` and `sweep`, with real child processes. Each test has a temp root of its own.
#![cfg(any(target_os = "linux", target_os = "macos"))]

mod checkout;
mod lifecycle;
mod pile;
mod signals;
mod support;
mod sweep;
mod terminal;
mod tracing;
