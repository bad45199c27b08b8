//! `tmplint sweep`

#[cfg(any(target_os = "linux", target_os = "macos"))]
mod clear;

#[cfg(any(target_os = "linux", target_os = "macos"))]
pub use clear::run;

use std::time::Duration;

#[derive(clap::Args)]
pub struct Arguments {
    /// Show what would be removed, and remove nothing
    #[arg(long)]
    dry_run: bool,
    /// Look at the entries in the temp root that this project's mints made, instead of run folders
    #[arg(long)]
    leftovers: bool,
    /// Only entries in which nothing changed for this long: 90s, 30m, 12h, 7d or 2w
    #[arg(long, value_name = "AGE", default_value = "24h", value_parser = parse_age, requires = "leftovers")]
    older_than: Duration,
    /// Remove those entries; without it they are only listed
    #[arg(long, requires = "leftovers")]
    delete: bool,
}

fn parse_age(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text)
        .map_err(|_| "write a number and one of s, m, h, d or w, such as 36h".to_owned())
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn run(_: &Arguments, _: &super::Terminal) -> crate::error::Result<u8> {
    Err(super::unsupported("sweep"))
}
