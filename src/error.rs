//! An error that stops a command: what went wrong, and what to do about it.

use std::io;
use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub cause: String,
    pub remedy: String,
}

impl Error {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into() }
    }

    /// A panic, with what it said.
    pub fn bug(said: &str) -> Self {
        Self::new(format!("tmplint failed: {said}"), "this is a bug in tmplint: please report it")
    }

    /// A failed file operation; `action` completes "cannot …".
    pub fn io(action: &str, path: &Path, error: &io::Error) -> Self {
        let remedy = match error.kind() {
            io::ErrorKind::NotFound => "check the spelling of the path",
            io::ErrorKind::PermissionDenied => "check the permissions of the path and its folder",
            io::ErrorKind::StorageFull
            | io::ErrorKind::QuotaExceeded
            | io::ErrorKind::FileTooLarge => {
                "free some space and run the command again; the file is as it was"
            }
            _ => "check the path, then run the command again",
        };
        Self::new(format!("cannot {action} {}: {error}", path.display()), remedy)
    }
}

/// A remedy for a mistyped name: the closest valid one, if any is close, and all of them.
pub fn suggest<'a>(typed: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    let (typed, valid) = (typed.to_lowercase(), valid.into_iter().collect::<Vec<&str>>());
    let likeness = |name: &str| {
        let is_part = typed.len() > 2 && (name.contains(&typed) || typed.contains(name));
        strsim::jaro_winkler(&typed, name).max(if is_part { 0.8 } else { 0.0 })
    };
    match valid.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(nearest) > 0.7 => {
            format!("did you mean `{nearest}`? The choices: {}", valid.join(", "))
        }
        Some(_) => format!("use one of these: {}", valid.join(", ")),
        None => "remove it".to_owned(),
    }
}

/// Runs `work`, and turns a panic into its message.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> std::result::Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|panic| {
        let said = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| panic.downcast_ref::<&str>().copied());
        said.unwrap_or("no reason given").to_owned()
    })
}
