// Temp directories for node:test. They are removed when the test file passes, and kept for three runs when it fails.

// @imports

const made /*: string[] */ = [];

// `after()` cannot know the outcome; only an exit handler can.
process.once("exit", (code) => {
  const file = process.argv[1] ?? "";
  prune([file]);
  settle(made, file, Boolean(code || process.exitCode));
});

if ("__vitest_worker__" in globalThis || Symbol.for("$$jest-matchers-object") in globalThis) {
  tell("cannot clean up, since Jest and Vitest run no exit handlers; `tmplint helper` writes a helper for each");
}

/** Makes a fresh directory whose name starts with `prefix`. It lasts until the test file ends. */
export function scratchDir(prefix /*: string */ = "tmp") /*: string */ {
  return mint(prefix, made);
}
