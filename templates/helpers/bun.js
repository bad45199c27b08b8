// Temp directories for `bun test`. Those of a file with a failing test are kept and named; the rest are removed.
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
  const directory = mint(prefix);
  const made = madeByFile.get(Bun.main) ?? [];
  made.push(directory);
  madeByFile.set(Bun.main, made);
  return directory;
}

// Only this hook sees a test's outcome. Bun has it from 1.5 on; before that, nothing is kept.
const aroundEach /*: AroundEach | undefined */ = Reflect.get(bunTest, "aroundEach");
aroundEach?.(async (run, { task }) => {
  await run();
  if (task.result.state !== "fail" || task.result.retryCount < task.retry) return;
  failedFiles.add(Bun.main);
  // Named now, because no later hook runs under `--bail`.
  madeByFile.get(Bun.main)?.splice(0).forEach(keep);
});

bunTest.afterAll(() => {
  lastFile = Bun.main;
  for (const [file, made] of madeByFile) made.splice(0).forEach(failedFiles.has(file) ? keep : remove);
});
