// Temp directories for Vitest 3.2 or later. Those of a file that fails are kept for three runs; the rest are removed.
// The public hooks fall short: `onTestFinished` throws outside a test, and with `isolate: false` an `afterAll` here
// would reach only the first file. The worker's cleanup is what ends worker-scoped fixtures.

// @imports

/*:: type File = { filepath: string; result?: { state: string } }; */
/*:: type Made = Map<File | undefined, string[]>; */
/*:: type Worker = { current?: { file?: File }; onCleanup?: (listener: () => void) => void }; */
/*::  */
/** Makes a fresh directory whose name starts with `prefix`. It lasts until the worker has run its last test. */
export function scratchDir(prefix /*: string */ = "tmp") /*: string */ {
  const worker /*: Worker | undefined */ = Reflect.get(globalThis, "__vitest_worker__");
  if (worker && !worker.onCleanup) throw new Error("scratchDir cannot clean up in this Vitest; it needs 3.2 or later");
  // Not in this module, which `vi.resetModules` loads anew.
  const madeByFile /*: Made */ = Reflect.get(globalThis, Symbol.for("scratchDir")) ?? new Map();
  Reflect.set(globalThis, Symbol.for("scratchDir"), madeByFile);
  if (madeByFile.size === 0) {
    if (worker?.onCleanup) worker.onCleanup(() => finish(madeByFile, false));
    // `globalSetup` runs outside the workers.
    else process.once("exit", (code) => finish(madeByFile, Boolean(code || process.exitCode)));
  }
  const made = madeByFile.get(worker?.current?.file) ?? [];
  madeByFile.set(worker?.current?.file, made);
  return mint(prefix, made);
}

function finish(madeByFile /*: Made */, runFailed /*: boolean */) /*: void */ {
  const pathOf = (file /*: File | undefined */) => file?.filepath ?? process.cwd();
  prune([...madeByFile.keys()].map(pathOf));
  for (const [file, made] of madeByFile) settle(made, pathOf(file), runFailed || file?.result?.state === "fail");
  madeByFile.clear();
}
