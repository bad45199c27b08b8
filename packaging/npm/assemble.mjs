#!/usr/bin/env node
// assemble.mjs OUT TARGET=BINARY...: packs the main package, and one package for each Rust target given.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

/** @typedef {{ os: string, cpu: string, libc?: string }} Platform */

/**
 * A release ships the static musl builds, which run on any Linux. The gnu ones are for packing a local build.
 * @type {Record<string, Platform>}
 */
const PLATFORMS = {
  "aarch64-apple-darwin": { os: "darwin", cpu: "arm64" },
  "x86_64-apple-darwin": { os: "darwin", cpu: "x64" },
  "aarch64-unknown-linux-musl": { os: "linux", cpu: "arm64" },
  "x86_64-unknown-linux-musl": { os: "linux", cpu: "x64" },
  "aarch64-unknown-linux-gnu": { os: "linux", cpu: "arm64", libc: "glibc" },
  "x86_64-unknown-linux-gnu": { os: "linux", cpu: "x64", libc: "glibc" },
  "x86_64-pc-windows-msvc": { os: "win32", cpu: "x64" },
};

const here = path.dirname(fileURLToPath(import.meta.url));
const repository = path.join(here, "..", "..");

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

/**
 * The first value of a key in Cargo.toml, which is that of `[package]`.
 * @param {string} key
 * @returns {string}
 */
function fromCargo(key) {
  const text = fs.readFileSync(path.join(repository, "Cargo.toml"), "utf8");
  return new RegExp(`^${key} = "(.*)"`, "m").exec(text)?.[1] ?? fail(`Cargo.toml has no ${key}`);
}

/**
 * @param {string} out
 * @param {{ name: string } & Record<string, unknown>} manifest
 * @param {Record<string, string>} files From a path in the package to the file to copy there.
 * @returns {void}
 */
function pack(out, manifest, files) {
  const stage = path.join(out, `.stage-${manifest.name}`);
  try {
    fs.mkdirSync(path.join(stage, "bin"), { recursive: true });
    fs.writeFileSync(path.join(stage, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    for (const [name, source] of Object.entries(files)) {
      fs.copyFileSync(source, path.join(stage, name));
      // A workflow's artifacts lose their modes, and no install script is there to restore them.
      fs.chmodSync(path.join(stage, name), name.startsWith("bin/") ? 0o755 : 0o644);
    }
    execFileSync("npm", ["pack", "--loglevel=warn", "--pack-destination", out], { cwd: stage, stdio: "inherit" });
  } finally {
    fs.rmSync(stage, { recursive: true, force: true });
  }
}

const [outArgument, ...pairs] = process.argv.slice(2);
if (!outArgument || pairs.length === 0) fail("usage: assemble.mjs OUT TARGET=BINARY...");
const out = path.resolve(outArgument);

/** @type {{ name: string }} */
const main = JSON.parse(fs.readFileSync(path.join(here, "tmplint", "package.json"), "utf8"));
const version = fromCargo("version");

/** @type {(platform: Platform) => string} */
const nameOf = ({ os, cpu }) => `${main.name}-${os}-${cpu}`;

/** @type {Map<string, Platform & { binary: string }>} */
const builds = new Map();
for (const pair of pairs) {
  const [, target = "", binary = ""] = /^([^=]+)=(.+)$/.exec(pair) ?? fail(`expected TARGET=BINARY, not ${pair}`);
  const platform = PLATFORMS[target] ?? fail(`unknown target ${target}; known: ${Object.keys(PLATFORMS).join(", ")}`);
  if (!fs.existsSync(binary)) fail(`${binary} does not exist`);
  if (builds.has(nameOf(platform))) fail(`two binaries for ${nameOf(platform)}`);
  builds.set(nameOf(platform), { ...platform, binary });
}

for (const [name, { os, cpu, libc, binary }] of builds) {
  const description = `The tmplint binary for ${os} on ${cpu}`;
  // preferUnplugged: Yarn cannot run a binary from inside a zip.
  const manifest = { name, version, description, os: [os], cpu: [cpu], libc: libc && [libc], preferUnplugged: true };
  pack(out, manifest, { [os === "win32" ? "bin/tmplint.exe" : "bin/tmplint"]: binary });
}

const optionalDependencies = Object.fromEntries([...builds.keys()].map((name) => [name, version]));
pack(
  out,
  { ...main, version, description: fromCargo("description"), optionalDependencies },
  {
    "bin/tmplint.js": path.join(here, "tmplint", "bin", "tmplint.js"),
    "README.md": path.join(repository, "README.md"),
  },
);
