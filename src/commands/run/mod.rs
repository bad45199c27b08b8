//! `tmplint run`

#[cfg(any(target_os = "linux", target_os = "macos"))]
mod attribute;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod supervise;

#[cfg(any(target_os = "linux", target_os = "macos"))]
pub use supervise::run;

use std::ffi::OsString;
use std::path::PathBuf;

const EXIT_STATUSES: &str = "\
Exit status:
  the command's, if that is not 0 (128 + a signal; 127 if it is not found)
  1  the command passed but left something in its temp root
  2  bad arguments or configuration, or the run's folder or the report cannot be written";

#[derive(clap::Args)]
#[command(override_usage = "tmplint run [OPTIONS] -- <COMMAND>...", after_help = EXIT_STATUSES)]
pub struct Arguments {
    /// When to keep the run's folder
    #[arg(long, value_enum, value_name = "WHEN", default_value = "failure")]
    keep: Keep,
    /// Exit 0 after a passing command, even if it left something
    #[arg(long)]
    allow_leftovers: bool,
    /// Also give the command a throwaway HOME
    #[arg(long)]
    home: bool,
    /// Record the line of Node or Python code that makes each entry
    #[arg(long)]
    trace: bool,
    /// Write what was found to this file, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Keep {
    Failure,
    Always,
    Never,
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn run(_: &Arguments, _: &super::Terminal) -> crate::error::Result<u8> {
    Err(super::unsupported("run"))
}
