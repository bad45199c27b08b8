//! The caps on the analysis. None of them loses anything in silence.

// Past one of these, a verdict is `unknown`; while looking for findings, the file is unchecked.

/// Links in a chain of aliases.
pub const CHAIN: usize = 4 * crate::limits::DEPTH;
/// The places that one expression's value can come from.
pub const ORIGINS: usize = 1024;
/// Steps that one path is followed for.
pub const STEPS: usize = 20_000;
/// Objects and lists around a path.
pub const NESTING: usize = 6;
/// Calls that a path is inside.
pub const CALLS: usize = 16;
/// Functions that return a path, one to the other.
pub const WRAPPERS: usize = 16;
/// Calls that a path made by hand is followed through in other files.
pub const CALLS_ABROAD: usize = 3;
/// The callees there that it is followed into.
pub const CALLEES: usize = 12;
/// The functions nearest to a mint, whose callers are all found, however many they are.
pub const NEAR_WRAPPERS: usize = 2;
/// Bytes of the other files that are searched for one mint's users, besides those callers.
pub const BYTES_OF_CALLERS: usize = 1 << 20;
/// The same for a root or a path made by hand, which a whole application may pass around.
pub const BYTES_OF_IMPORTERS: usize = 256 << 10;
/// Early exits before one statement.
pub const EXITS: usize = 256;

// Past one of these, the analysis goes on with a less exact answer that covers the exact one.

/// Assignments that are searched for the one that a use sees. Past it, the use may see any.
pub const RECENT_WRITES: usize = 64;
/// Places that are searched for the same path, spelled again. Past it, the first spelling decides.
pub const TWINS: usize = 64;
/// Members taken of an unknown value. Past it, only the last is remembered.
pub const MEMBERS: usize = 8;
/// The strings that one expression can be. Past it, those in the temp root are kept and the rest
/// are unknown.
pub const VALUES: usize = 16;
/// The same, while listing every name that a wrapper mints.
pub const VALUES_OF_CALLERS: usize = 512;
/// Bytes of a folded string. Only the start of a path says where it is, so the rest is unknown.
pub const STRING: usize = 400;
/// Items of a list that are told apart by position.
pub const POSITIONS: usize = 64;
/// Levels above or below a path. Anything further counts as this far.
pub const LEVELS: i32 = 12;
