#!/usr/bin/env node
// Runs the binary from this platform's package as if it had been started directly.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const isWindows = process.platform === "win32";

/**
 * Exits with tmplint's status for "could not check".
 * @param {string} cause
 * @param {string} remedy
 * @returns {never}
 */
function fail(cause, remedy) {
  console.error(`error: ${cause}\nhelp: ${remedy}`);
  process.exit(2);
}

/** @returns {string} */
function findBinary() {
  /** @type {{ name: string, optionalDependencies?: Record<string, string> }} */
  const manifest = require("../package.json");
  const platform = `${process.platform}-${process.arch}`;
  const name = `${manifest.name}-${platform}`;
  if (!manifest.optionalDependencies?.[name]) {
    fail(`tmplint has no binary for ${platform}`, "build it from source with `cargo install`");
  }
  try {
    return require.resolve(`${name}/bin/tmplint${isWindows ? ".exe" : ""}`);
  } catch {
    fail(
      `the optional package ${name}, which holds tmplint's binary, is not installed`,
      "install again without `--omit=optional` or `--no-optional`; if node_modules or the lock file " +
        "was made on another platform, remove it first",
    );
  }
}

const binary = findBinary();

// Listening starts first, so that no signal can end the launcher and orphan the binary.
/** @type {NodeJS.Signals[]} */
const signals = isWindows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2"];
for (const signal of signals) {
  // A Windows console tells the child itself, and kill() there would end it before it has cleaned up.
  process.on(signal, () => isWindows || child.kill(signal));
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });

child.on("error", (error) => fail(`cannot run ${binary}: ${error.message}`, "install tmplint again"));

child.on("exit", (status, signal) => {
  if (signal === null) process.exit(status ?? 2);
  // A shell stops a loop only if the command died of the signal. The status is for signals that Node ignores.
  process.exitCode = 128 + constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
