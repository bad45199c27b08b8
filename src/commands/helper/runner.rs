//! The test runners that have a helper, and the signs that a project uses one.

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Runner {
    Node,
    Vitest,
    Jest,
    Mocha,
    Bun,
    Pytest,
    Unittest,
    Cargo,
}

/// What a project that uses a runner tends to have.
#[derive(Default)]
pub struct Signs {
    /// Words that follow in this order in a command that starts it.
    pub command: &'static [&'static str],
    /// The package to depend on, which is also its key in a manifest.
    pub package: Option<&'static str>,
    /// How the names of its own files start.
    pub files: &'static [&'static str],
    /// Text in its tests.
    pub imports: &'static [&'static str],
}

impl Runner {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn is_python(self) -> bool {
        matches!(self, Self::Pytest | Self::Unittest)
    }

    pub fn is_javascript(self) -> bool {
        !self.is_python() && self != Self::Cargo
    }

    pub fn function(self) -> &'static str {
        if self.is_javascript() { "scratchDir" } else { "scratch_dir" }
    }

    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Node | Self::Jest | Self::Mocha => &["js", "mjs", "cjs", "ts", "mts", "cts"],
            Self::Vitest | Self::Bun => &["js", "mjs", "ts", "mts"],
            Self::Pytest | Self::Unittest => &["py"],
            Self::Cargo => &["rs"],
        }
    }

    /// How its tests are told from the code around them.
    pub fn test_files(self) -> &'static [&'static str] {
        match self {
            Self::Pytest => &["**/test_*.py", "**/*_test.py", "**/conftest.py", "**/tests/**"],
            Self::Unittest => &["**/test_*.py", "**/tests.py", "**/tests/**"],
            Self::Cargo => &["**/tests/**"],
            _ => &["**/*.test.*", "**/*.spec.*", "**/test/**", "**/tests/**", "**/__tests__/**"],
        }
    }

    pub fn signs(self) -> Signs {
        match self {
            Self::Node => Signs {
                command: &["--test"],
                imports: &["'node:test'", "\"node:test\""],
                ..Signs::default()
            },
            Self::Vitest => Signs {
                command: &["vitest"],
                package: Some("vitest"),
                files: &["vitest.config.", "vitest.workspace."],
                imports: &["'vitest'", "\"vitest\"", "@effect/vitest"],
            },
            Self::Jest => Signs {
                command: &["jest"],
                package: Some("jest"),
                files: &["jest.config."],
                imports: &["@jest/globals"],
            },
            Self::Mocha => Signs {
                command: &["mocha"],
                package: Some("mocha"),
                files: &[".mocharc."],
                imports: &["'mocha'", "\"mocha\""],
            },
            Self::Bun => Signs {
                command: &["bun", "test"],
                imports: &["'bun:test'", "\"bun:test\""],
                ..Signs::default()
            },
            Self::Pytest => Signs {
                package: Some("pytest"),
                files: &["pytest.ini", "pytest.toml", "conftest.py"],
                // unittest runs no plain function.
                imports: &["import pytest", "from pytest ", "\ndef test_", "\nasync def test_"],
                ..Signs::default()
            },
            Self::Unittest => {
                Signs { files: &["manage.py"], imports: &["TestCase"], ..Signs::default() }
            }
            Self::Cargo => Signs::default(),
        }
    }
}
