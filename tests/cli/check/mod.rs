//! `check`: files, configuration, suppressions and output.
