//! What one file may cost. Past a limit the file is unchecked; docs/performance.md states them for
//! users.

use crate::error::{Error, Result};
use std::num::NonZeroU32;
use std::sync::OnceLock;
use std::time::Duration;

/// The largest file that is analysed.
pub const FILE_BYTES: usize = 10 << 20;
/// The largest file that an import is followed into. Past it, what the file defines is unknown
/// code.
pub const IMPORTED_BYTES: usize = 512 << 10;
/// The same, where nothing but the chance of a creation or a removal leads there. Helpers are
/// seldom larger.
pub const CALLEE_BYTES: usize = 64 << 10;
/// The largest file that is searched for needles. One without any is clean, whatever its size.
pub const SEARCH_BYTES: u64 = 64 << 20;
/// The arguments of a call that may be a function for it to run, as in `addCleanup(rmtree, path)`.
pub const LEADING_ARGUMENTS: usize = 4;
/// The longest path that an import can lead to.
pub const PATH_BYTES: usize = 4096;
/// Parsers take up to 300 bytes of memory a token, so tokens bound memory where bytes would not.
pub const TOKENS: usize = 1_500_000;
/// Files with more tokens than this are parsed one at a time, so that threads do not multiply the
/// peak.
pub const TOKENS_IN_PARALLEL: usize = 100_000;
/// Levels of syntax, and links in a chain of aliases.
pub const DEPTH: usize = 2_000;
/// Room for `DEPTH` levels of syn's recursion in a debug build. Untouched pages cost nothing.
pub const STACK_BYTES: usize = 64 << 20;

/// Lets a slow machine, or a test, set the only limit that depends on the clock.
const PARSE_SECONDS: &str = "TMPLINT_PARSE_SECONDS";
static PARSE_TIME: OnceLock<Duration> = OnceLock::new();

pub fn parse_time() -> Duration {
    *PARSE_TIME.get_or_init(|| Duration::from_secs(5))
}

pub fn read_environment() -> Result<()> {
    let Some(text) = std::env::var_os(PARSE_SECONDS).filter(|text| !text.is_empty()) else {
        return Ok(());
    };
    let seconds: NonZeroU32 = text.to_string_lossy().trim().parse().map_err(|_| {
        Error::new(
            format!("{PARSE_SECONDS} is `{}`, which is no whole number above 0", text.display()),
            "set it to the seconds that parsing one file may take, such as 30",
        )
    })?;
    PARSE_TIME.get_or_init(|| Duration::from_secs(seconds.get().into()));
    Ok(())
}
