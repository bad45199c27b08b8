//! `report` and `fix`.
