//! Switches for the shortcuts that make a scan fast. None of them may change a finding or a
//! verdict.

use crate::error::{Error, Result, suggest};

const VARIABLE: &str = "TMPLINT_NO_SHORTCUTS";

#[derive(Debug, Clone, Copy)]
pub struct Shortcuts {
    /// Parse only files with a needle, and look only where the needles lead.
    pub gate: bool,
    /// Parse only the statements that can matter.
    pub partial: bool,
    /// Let each round of partial parsing start from the last round's tree.
    pub reuse: bool,
}

impl Shortcuts {
    pub fn from_environment() -> Result<Self> {
        let mut shortcuts = Self { gate: true, partial: true, reuse: true };
        for name in
            std::env::var(VARIABLE).unwrap_or_default().split(',').filter(|name| !name.is_empty())
        {
            match name {
                // The first release called it `hollow`.
                "partial" | "hollow" => shortcuts.partial = false,
                "reuse" => shortcuts.reuse = false,
                // Partial parsing starts from the needles, so it goes with them.
                "gate" | "all" => shortcuts = Self { gate: false, partial: false, reuse: false },
                _ => {
                    return Err(Error::new(
                        format!("{VARIABLE} has an unknown name, `{name}`"),
                        suggest(name, ["gate", "partial", "reuse", "all"]),
                    ));
                }
            }
        }
        Ok(shortcuts)
    }
}
