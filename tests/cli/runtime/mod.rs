//! `run` and `sweep`, each test in a temp root of its own.
