// Temp directories for node:test. They are removed when the test file passes, and kept and named when it fails.

// @imports

const made /*: string[] */ = [];

/** Makes a fresh directory whose name starts with `prefix`. It lasts until the test file ends. */
export function scratchDir(prefix /*: string */ = "tmp") /*: string */ {
  const directory = mint(prefix);
  // `after()` cannot know the outcome; only an exit handler can, and it must be synchronous.
  if (made.length === 0) process.once("exit", (code) => made.forEach(code || process.exitCode ? keep : remove));
  made.push(directory);
  return directory;
}
