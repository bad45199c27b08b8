//! What one file may cost. Past a limit the file is unchecked; docs/performance.md states them for users.

use std::time::Duration;

/// The largest file that is analysed.
pub const FILE_BYTES: usize = 10 << 20;
/// The largest file that is searched for needles. One without any is clean, whatever its size.
pub const SEARCH_BYTES: u64 = 64 << 20;
/// The longest path that an import can lead to.
pub const PATH_BYTES: usize = 4096;
/// Parsers take up to 300 bytes of memory a token, so tokens bound memory where bytes would not.
pub const TOKENS: usize = 1_500_000;
/// Files with more tokens than this are parsed one at a time, so that threads do not multiply the peak.
pub const TOKENS_IN_PARALLEL: usize = 100_000;
/// Levels of syntax, and links in a chain of aliases.
pub const DEPTH: usize = 2_000;
pub const PARSE_TIME: Duration = Duration::from_secs(5);
/// Room for `DEPTH` levels of syn's recursion in a debug build. Untouched pages cost nothing.
pub const STACK_BYTES: usize = 64 << 20;
