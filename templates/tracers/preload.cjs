// Preloaded into Node by `tmplint run --trace`. It appends a record to the file `log` beside it for each entry that
// the process makes directly in the run's temp root. src/runtime/trace/log.rs describes the records.
"use strict";

const fs = require("node:fs");
const { SourceMap, syncBuiltinESMExports } = require("node:module");
// Tests mock and spy on all of these, so the tracer holds on to the real ones.
const { closeSync, existsSync, lstatSync, openSync, readFileSync, readSync, writeSync } = fs;
const { basename, dirname, isAbsolute, join, resolve } = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { executionAsyncResource } = require("node:async_hooks");
const workingDirectory = process.cwd.bind(process);

const LOG = join(__dirname, "log");
const RUN_FOLDER = dirname(__dirname);
/** The run folder's name is random, so it identifies the folder however the path above it is spelled. */
const RUN_MARK = `/${basename(RUN_FOLDER)}/`;
const TEMP = "tmp";
const MOST_FRAMES = 64;

/** The position of the argument that names what each function makes. */
const CREATORS = { appendFile: 0, mkdir: 0, open: 0, writeFile: 0, copyFile: 1, cp: 1, link: 1, rename: 1, symlink: 1 };
/** These add a random part to their first argument, and give back the path. */
const MINTS = ["mkdtemp", "mkdtempDisposable"];

/** @typedef {(...args: any[]) => any} Call */
/** @typedef {"sync" | "callback" | "promise" | "stream"} Form */

/** Entries that a call is making. The calls that it makes in turn, as `cp` calls `mkdir`, are not recorded again. */
const underWay = /** @type {Set<string>} */ (new Set());
const sourceMaps = /** @type {Map<string, { map: SourceMap, base: URL } | undefined>} */ (new Map());
const sandboxes = /** @type {WeakRef<any>[]} */ ([]);

/**
 * A tracer that fails must not fail a test.
 * @template T
 * @param {() => T} work
 * @returns {T | undefined}
 */
function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/**
 * Source maps are read through `fs`, even from within `readFileSync`, where a test's spy would count the calls.
 * @template T
 * @param {() => T} work
 * @returns {T}
 */
function withRealFs(work) {
  const real = { closeSync, existsSync, openSync, readFileSync, readSync };
  const current = Object.fromEntries(Object.keys(real).map((name) => [name, Reflect.get(fs, name)]));
  try {
    attempt(() => Object.assign(fs, real));
    return work();
  } finally {
    attempt(() => Object.assign(fs, current));
  }
}

/**
 * The entry of the temp root that a path is or lies in, or `../NAME` for one beside the root.
 * @param {unknown} given
 * @param {string} [rest] What the API adds to the path.
 * @returns {string | undefined}
 */
function entryOf(given, rest = "") {
  const { href } = Object(given);
  const isPath = typeof given === "string" || Buffer.isBuffer(given);
  if (!isPath && !href) return undefined;
  const spelled = (isPath ? given.toString() : fileURLToPath(href)) + rest;
  const path = isAbsolute(spelled) ? resolve(spelled) : resolve(workingDirectory(), spelled);
  const at = path.indexOf(RUN_MARK);
  if (at < 0) return undefined;
  const [first, second] = path.slice(at + RUN_MARK.length).split("/");
  return first === TEMP ? second : `../${first}`;
}

/**
 * @param {string} entry
 * @returns {boolean}
 */
function exists(entry) {
  return lstatSync(join(RUN_FOLDER, TEMP, entry), { throwIfNoEntry: false }) !== undefined;
}

/**
 * The stack as text, which is where Jest, Vitest, tsx and `--enable-source-maps` apply their source maps.
 * @param {Function} below
 * @returns {string}
 */
function stackAbove(below) {
  const limit = Error.stackTraceLimit;
  const holder = { stack: "" };
  try {
    Reflect.set(Error, "stackTraceLimit", MOST_FRAMES);
    Error.captureStackTrace(holder, below);
    return String(holder.stack);
  } finally {
    Reflect.set(Error, "stackTraceLimit", limit);
  }
}

/**
 * @param {string} file
 * @returns {{ map: SourceMap, base: URL } | undefined}
 */
function readSourceMap(file) {
  const address = /^\/\/# sourceMappingURL=(\S+)\s*$(?![^])/m.exec(readFileSync(file, "utf8"))?.[1];
  if (!address) return undefined;
  const inline = /^data:[^,]*;base64,(.*)/.exec(address)?.[1];
  const place = new URL(inline ? "" : address, pathToFileURL(file));
  const payload = JSON.parse((inline ? Buffer.from(inline, "base64") : readFileSync(place)).toString());
  const base = payload.sourceRoot ? new URL(payload.sourceRoot.replace(/\/?$/, "/"), place) : place;
  return { map: new SourceMap(payload), base };
}

/**
 * For compiled code that runs without source maps turned on, as `tsc && node --test` does.
 * @param {string} file
 * @param {number} line
 * @param {number} column
 * @returns {string | undefined}
 */
function originalFrame(file, line, column) {
  if (!/\.[cm]?js$/.test(file) || file.includes("/node_modules/")) return undefined;
  if (!sourceMaps.has(file)) sourceMaps.set(file, attempt(() => readSourceMap(file)));
  const found = sourceMaps.get(file);
  const entry = found?.map.findEntry(line - 1, column - 1);
  if (!found || !entry || !("originalSource" in entry)) return undefined;
  const source = fileURLToPath(new URL(entry.originalSource, found.base));
  return existsSync(source) ? `${entry.originalLine + 1}:${source}` : undefined;
}

/**
 * Each frame that has a file, as `LINE:FILE`.
 * @param {string} stack
 * @returns {string[]}
 */
function framesOf(stack) {
  const frames = stack.matchAll(/^\s*at (?:async )?(?:[^/].*? \()??((?:file:\/\/|node:|\/).*):(\d+):(\d+)\)?$/gm);
  return Array.from(frames, ([, place = "", line, column]) => {
    const file = place.startsWith("file:") ? (attempt(() => fileURLToPath(place)) ?? place) : place;
    return attempt(() => originalFrame(file, Number(line), Number(column))) ?? `${line}:${file}`;
  });
}

/** @returns {string | undefined} The running test, where Vitest, Jest or node:test tells. */
function currentTest() {
  const task = Reflect.get(globalThis, "__vitest_worker__")?.current;
  if (task?.type === "test") return task.fullTestName ?? task.name;
  const states = sandboxes.map((sandbox) => sandbox.deref()?.[Symbol.for("$$jest-matchers-object")]?.state);
  const state = states.findLast(Boolean);
  if (state) return state.currentTestName;
  const resource = /** @type {{ name?: string }} */ (executionAsyncResource());
  return resource.constructor.name === "Test" ? resource.name : undefined;
}

/**
 * @param {string} entry
 * @param {string[]} frames
 * @param {string | undefined} test
 * @returns {void}
 */
function append(entry, frames, test) {
  const fields = [`E${entry}`, ...(test ? [`T${test}`] : []), ...frames.map((frame) => `F${frame}`)];
  const log = openSync(LOG, fs.constants.O_WRONLY | fs.constants.O_APPEND);
  try {
    writeSync(log, fields.map((field) => `${field.replaceAll("\0", "")}\0`).join(""));
  } finally {
    closeSync(log);
  }
}

/**
 * Notes who is calling, if the call may make a new entry. Returns what to call with its result.
 * @param {unknown} path
 * @param {boolean} isMint
 * @param {Form} form
 * @param {Function} wrapper
 * @returns {((result?: unknown) => void) | undefined}
 */
function begin(path, isMint, form, wrapper) {
  const entry = entryOf(path, isMint ? "XXXXXX" : "");
  if (!entry || underWay.has(entry) || exists(entry)) return undefined;
  const [frames, test] = [withRealFs(() => framesOf(stackAbove(wrapper))), attempt(currentTest)];
  if (!isMint) underWay.add(entry);
  return (result) =>
    attempt(() => {
      underWay.delete(entry);
      const made = isMint ? entryOf(Object(result).path ?? result) : entry;
      // A stream opens its file later, with none of the caller's frames on the stack.
      if (made && (form === "stream" || exists(made))) append(made, frames, test);
    });
}

/**
 * Calls `real`, and then `end` as soon as its outcome is known.
 * @param {(args: any[]) => any} real
 * @param {any[]} args
 * @param {Form} form
 * @param {(result?: unknown) => void} end
 * @returns {unknown}
 */
function observe(real, args, form, end) {
  const callback = args.at(-1);
  const isDeferred = form === "callback" && typeof callback === "function";
  /**
   * @this {unknown}
   * @param {...unknown} outcome
   * @returns {unknown}
   */
  function calledBack(...outcome) {
    end(outcome[1]);
    return Reflect.apply(callback, this, outcome);
  }
  /** @type {(error: unknown) => never} */
  const fail = (error) => {
    end();
    throw error;
  };
  try {
    const result = real(isDeferred ? [...args.slice(0, -1), calledBack] : args);
    if (form === "promise") return result.then((/** @type {unknown} */ value) => (end(value), value), fail);
    if (!isDeferred) end(result);
    return result;
  } catch (error) {
    return fail(error);
  }
}

/**
 * A proxy keeps the function's name, length and properties.
 * @param {object} owner
 * @param {string} name
 * @param {(real: Call, self: unknown, args: any[]) => unknown} apply
 * @returns {void}
 */
function intercept(owner, name, apply) {
  const real = Reflect.get(owner, name);
  if (typeof real === "function") Reflect.set(owner, name, new Proxy(real, { apply }));
}

/**
 * @param {object} owner
 * @param {string} name
 * @param {Form} form
 * @param {number} position
 * @param {boolean} isMint
 * @returns {void}
 */
function trace(owner, name, form, position, isMint) {
  intercept(owner, name, function wrapper(real, self, args) {
    const end = attempt(() => begin(args[position], isMint, form, wrapper));
    return end ? observe((given) => Reflect.apply(real, self, given), args, form, end) : Reflect.apply(real, self, args);
  });
}

attempt(() => {
  for (const name of [...MINTS, ...Object.keys(CREATORS)]) {
    const [position, isMint] = [Reflect.get(CREATORS, name) ?? 0, MINTS.includes(name)];
    trace(fs, `${name}Sync`, "sync", position, isMint);
    trace(fs, name, "callback", position, isMint);
    trace(fs.promises, name, "promise", position, isMint);
  }
  trace(fs, "createWriteStream", "stream", 0, false);
  // Jest keeps the test's name on the global object of a sandbox.
  intercept(require("node:vm"), "createContext", (real, self, args) => {
    const sandbox = Reflect.apply(real, self, args);
    sandboxes.push(new WeakRef(sandbox));
    return sandbox;
  });
  syncBuiltinESMExports();
});
