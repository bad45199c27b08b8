//! Switches for the shortcuts that make a scan fast. None of them may change a finding or a verdict.

use crate::error::{Error, Result, suggest};

const VARIABLE: &str = "TMPLINT_NO_SHORTCUTS";

#[derive(Debug, Clone, Copy)]
pub struct Shortcuts {
    /// Parse only files with a needle, and look only where the needles lead.
    pub gate: bool,
    /// Parse only the statements that can matter.
    pub partial: bool,
}

impl Shortcuts {
    pub fn from_environment() -> Result<Self> {
        let mut shortcuts = Self { gate: true, partial: true };
        for name in
            std::env::var(VARIABLE).unwrap_or_default().split(',').filter(|name| !name.is_empty())
        {
            match name {
                // The first release called it `hollow`, and had a `reuse` that is now always off.
                "partial" | "hollow" => shortcuts.partial = false,
                "reuse" => {}
                // Partial parsing starts from the needles, so it goes with them.
                "gate" | "all" => shortcuts = Self { gate: false, partial: false },
                _ => {
                    return Err(Error::new(
                        format!("{VARIABLE} has an unknown name, `{name}`"),
                        suggest(name, ["gate", "partial", "all"]),
                    ));
                }
            }
        }
        Ok(shortcuts)
    }
}
