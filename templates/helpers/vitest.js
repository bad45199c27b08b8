// Temp directories for Vitest 3.2 or later. Those of a test file that fails are kept and named; the rest are removed.

// @imports

/*:: type Task = { file?: Task; result?: { state: string } }; */
/*:: type WorkerState = { current?: Task; onCleanup?: (listener: () => void) => void }; */
/*::  */
const made /*: { directory: string; file: Task | undefined }[] */ = [];

/** Makes a fresh directory whose name starts with `prefix`. It lasts until the worker has run its last test. */
export function scratchDir(prefix /*: string */ = "tmp") /*: string */ {
  // The public hooks fall short: `onTestFinished` throws outside a test, and with `isolate: false` an `afterAll` in
  // this module would reach only the first file. The worker's cleanup is what ends worker-scoped fixtures.
  const worker /*: WorkerState | undefined */ = Reflect.get(globalThis, "__vitest_worker__");
  if (worker && !worker.onCleanup) throw new Error("scratchDir cannot clean up in this Vitest; it needs 3.2 or later");
  const directory = mint(prefix);
  if (made.length === 0) {
    if (worker?.onCleanup) worker.onCleanup(() => settle(false));
    // `globalSetup` runs outside the workers.
    else process.once("exit", (code) => settle(Boolean(code || process.exitCode)));
  }
  made.push({ directory, file: worker?.current?.file });
  return directory;
}

function settle(runFailed /*: boolean */) /*: void */ {
  for (const { directory, file } of made.splice(0)) {
    if (runFailed || file?.result?.state === "fail") keep(directory);
    else remove(directory);
  }
}
