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
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let units = [("s", 1), ("m", 60), ("h", 3600), ("d", 24 * 3600), ("w", 7 * 24 * 3600)];
    let seconds = units
        .into_iter()
        .find(|&(name, _)| name == unit || text == "0")
        .and_then(|(_, seconds)| number.parse::<u64>().ok()?.checked_mul(seconds));
    seconds
        .map(Duration::from_secs)
        .ok_or_else(|| "write a whole number and one of s, m, h, d or w, such as 36h".to_owned())
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn run(_: &Arguments, _: &super::Terminal) -> crate::error::Result<u8> {
    Err(super::unsupported("sweep"))
}
