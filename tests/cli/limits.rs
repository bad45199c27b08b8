//! Input that is past a limit, or built to be slow.
