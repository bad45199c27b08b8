//! The user's project as it lies on disk and in git: its root, its settings and its files.

pub mod config;
pub mod files;
pub mod git;
pub mod project;
mod snapshot;
pub mod walk;
