//! Which JavaScript and TypeScript code is test code.

/// What the usual runners collect, and the usual homes of their helpers.
pub(super) const TEST_FILES: &[&str] = &[
    "*.test.*",
    "*.test-d.*",
    "*.spec.*",
    "*.e2e.*",
    "*.e2e-spec.*",
    "*.cy.*",
    "*.bench.*",
    "*.eval.*",
    "*[-_]test.*",
    "test-*",
    "/test.*",
    "jest.setup.*",
    "vitest.setup.*",
    "setupTests.*",
    "test/",
    "tests/",
    "*[-_]tests/",
    "__tests__/",
    "__mocks__/",
    "__fixtures__/",
    "/spec/",
    "e2e/",
    "cypress/",
];
