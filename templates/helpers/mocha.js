// Temp directories for Mocha. Those of a test file that fails are kept for three runs; the rest are removed.
// With `--parallel`, also pass this file to `--require`, or else failures go unseen and keep nothing.

// @imports

/*:: type Context = { currentTest?: { file?: string; state?: string } }; */
/*::  */
const madeByFile /*: Map<string, string[]> */ = new Map();
const failedFiles /*: Set<string> */ = new Set();
/** Made outside a test, so any file may use them. */
const shared /*: string[] */ = [];
let made = shared;

/** Makes a fresh directory whose name starts with `prefix`. It lasts until the run ends. */
export function scratchDir(prefix /*: string */ = "tmp") /*: string */ {
  return mint(prefix, made);
}

export const mochaHooks = {
  beforeEach(/*:: this: Context */) /*: void */ {
    const file = this.currentTest?.file ?? "";
    made = madeByFile.get(file) ?? [];
    madeByFile.set(file, made);
  },
  afterEach(/*:: this: Context */) /*: void */ {
    if (this.currentTest?.state === "failed") failedFiles.add(this.currentTest.file ?? "");
    made = shared;
  },
};
for (const [name, hook] of Object.entries(mochaHooks)) Reflect.get(globalThis, name)?.(hook);

function finish(code /*: number */) /*: void */ {
  // A failing hook or import is no test's failure, so any directory may explain it.
  const isUnexplained = failedFiles.size === 0 && Boolean(code || process.exitCode);
  prune([process.cwd(), ...madeByFile.keys()]);
  for (const [file, each] of madeByFile) settle(each, file, isUnexplained || failedFiles.has(file));
  settle(shared, [...failedFiles][0] ?? process.cwd(), isUnexplained || failedFiles.size > 0);
}

process.once("exit", finish);
// Mocha sets the exit status in a handler of its own, which must come first.
process.once("beforeExit", () => process.off("exit", finish).once("exit", finish));
