// Temp directories for `bun test`. Those of a file that fails are kept for three runs; the rest are removed.
// Bun fires no exit handler, so this file must be in `[test] preload` of bunfig.toml, where hooks span the whole run.

import * as bunTest from "bun:test";
// @imports

/*:: type Task = { retry: number; result: { state: string; retryCount: number } }; */
/*:: type AroundEach = (hook: (run: () => Promise<void>, context: { task: Task }) => Promise<void>) => void; */
/*::  */
const madeByFile /*: Map<string, string[]> */ = new Map();
const failedFiles /*: Set<string> */ = new Set();
let lastFile /*: string | undefined */;

/** Makes a fresh directory whose name starts with `prefix`. It lasts until the run ends. */
export function scratchDir(prefix /*: string */ = "tmp") /*: string */ {
  if (lastFile !== undefined && lastFile !== Bun.main) {
    throw new Error(`scratchDir cannot clean up: run bun beside its bunfig.toml, or add --preload ${import.meta.path}`);
  }
  const made = madeByFile.get(Bun.main) ?? [];
  madeByFile.set(Bun.main, made);
  return mint(prefix, made);
}

// Only this hook sees a test's outcome. Bun has it from 1.5 on; before that, nothing is kept.
const aroundEach /*: AroundEach | undefined */ = Reflect.get(bunTest, "aroundEach");
aroundEach?.(async (run, { task }) => {
  await run();
  if (task.result.state !== "fail" || task.result.retryCount < task.retry) return;
  // Settled now, because no later hook runs under `--bail`.
  if (!failedFiles.has(Bun.main)) prune([Bun.main]);
  failedFiles.add(Bun.main);
  settle(madeByFile.get(Bun.main) ?? [], Bun.main, true);
});

bunTest.afterAll(() => {
  lastFile = Bun.main;
  prune([...madeByFile.keys()].filter((file) => !failedFiles.has(file)));
  for (const [file, made] of madeByFile) settle(made, file, failedFiles.has(file));
  madeByFile.clear();
});
