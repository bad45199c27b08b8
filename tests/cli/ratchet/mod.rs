//! The baseline, its updates and its guards.
