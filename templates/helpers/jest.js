// Temp directories for Jest. They are removed when the test file passes, and kept for three runs when it fails.
// The public hooks fall short: an `afterAll` here would run before the file's own, and could not know the outcome.

// @imports
import { runInThisContext } from "node:vm";

/*:: type Block = { errors?: unknown[]; children?: Block[] }; */
/*:: type State = { hasStarted: boolean; unhandledErrors: unknown[]; rootDescribeBlock: Block }; */
/*:: type Run = { file: string; state: State | undefined; made: string[] }; */
/*::  */
// Tests get a copy of `process` that never exits. The real one outlasts this module, which each file loads anew.
const host /*: NodeJS.Process & { scratchRuns?: Run[] } */ = runInThisContext("process");

/** Makes a fresh directory whose name starts with `prefix`. It lasts at least until the test file ends. */
export function scratchDir(prefix /*: string */ = "tmp") /*: string */ {
  // jest-circus keeps a file's results here. `globalSetup` has none.
  const key = Object.getOwnPropertySymbols(globalThis).find((symbol) => symbol.description === "JEST_STATE_SYMBOL");
  const state /*: State | undefined */ = key && Reflect.get(globalThis, key);
  if (!host.scratchRuns) {
    host.once("exit", () => host.scratchRuns?.forEach(finish));
    // Jest kills a worker that a test has left busy.
    if (host.send) host.once("SIGTERM", () => host.exit(143));
  }
  host.scratchRuns ??= [];
  let run = host.scratchRuns.find((each) => each.state === state);
  if (!run) {
    // A process runs one file at a time, so the earlier ones are over.
    host.scratchRuns.filter((each) => each.state).forEach(finish);
    run = { file: Reflect.get(globalThis, "expect")?.getState?.().testPath ?? process.cwd(), state, made: [] };
    host.scratchRuns = [...host.scratchRuns.filter((each) => !each.state), run];
  }
  return mint(prefix, run.made);
}

function finish({ file, state, made } /*: Run */) /*: void */ {
  const hasFailed = state && (!state.hasStarted || state.unhandledErrors.length || hasErrors(state.rootDescribeBlock));
  prune([file]);
  settle(made, file, Boolean(state ? hasFailed : host.exitCode));
}

function hasErrors(block /*: Block */) /*: boolean */ {
  return Boolean(block.errors?.length || block.children?.some(hasErrors));
}
