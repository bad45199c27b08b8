//! Which Rust code is test code.

/// The last names of the attributes that make a function a test, as in `#[tokio::test]`.
const TEST_ATTRIBUTES: [&str; 7] =
    ["test", "rstest", "test_case", "bench", "quickcheck", "proptest", "wasm_bindgen_test"];

pub(super) fn marks_a_test(attribute: &str) -> bool {
    TEST_ATTRIBUTES.contains(&attribute)
}
