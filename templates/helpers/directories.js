import { chmodSync, existsSync, lstatSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve, sep } from "node:path";

/** In a kept directory: its path, its test file, and a dot for each run of that file since. */
const NOTE = `${sep}.scratch-kept`;

function mint(prefix /*: string */, made /*: string[] */) /*: string */ {
  // Not `join`: with an empty prefix, that would make a sibling of the temp root.
  const start = resolve(tmpdir()) + sep + prefix;
  // A mock may answer with any folder, which must never be removed. Only the real function reads its options.
  let isReal = false;
  const directory = mkdtempSync(start, {
    get encoding() /*: "utf8" */ {
      isReal = true;
      return "utf8";
    },
  });
  if (isReal && directory.slice(0, -6) === start) made.push(directory);
  return directory;
}

function settle(made /*: string[] */, file /*: string */, hasFailed /*: boolean */) /*: void */ {
  for (const directory of made.splice(0)) {
    if (!hasFailed) remove(directory);
    else if (existsSync(directory)) {
      tell(`a test failed, so kept ${directory}`);
      attempt(() => lstatSync(directory).isDirectory() && writeFileSync(directory + NOTE, `${directory}\n${file}\n`));
    }
  }
}

/** Counts a run of these test files, and removes what was kept for them three runs ago. */
function prune(files /*: string[] */) /*: void */ {
  const count = (directory /*: string */) => {
    if (!existsSync(directory + NOTE) || lstatSync(directory).uid !== (process.getuid?.() ?? 0)) return;
    const note = readFileSync(directory + NOTE, "utf8");
    if (!files.some((file) => note.startsWith(`${directory}\n${file}\n`))) return;
    if (note.endsWith("..")) remove(directory);
    else writeFileSync(directory + NOTE, `${note}.`);
  };
  attempt(() => {
    const root = resolve(tmpdir());
    for (const name of readdirSync(root)) attempt(() => count(root + sep + name));
  });
}

function remove(directory /*: string */) /*: void */ {
  attempt(() => unlock(directory));
  try {
    rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
  } catch (error) {
    tell(`cannot remove ${directory}: ${String(error)}`);
  }
}

/** Makes the folders of a tree writable, so that they can be emptied. Symlinks are not followed. */
function unlock(folder /*: string */) /*: void */ {
  if (!lstatSync(folder).isDirectory()) return;
  chmodSync(folder, 0o700);
  for (const name of readdirSync(folder)) attempt(() => unlock(folder + sep + name));
}

function tell(message /*: string */) /*: void */ {
  const line = `scratchDir: ${message}\n`;
  // A worker thread that is ending loses what its stream has queued, but only the stream can wait for a full pipe.
  try {
    writeFileSync(2, line);
  } catch {
    process.stderr.write(line);
  }
}

function attempt(step /*: () => unknown */) /*: void */ {
  try {
    step();
  } catch {
    // Housekeeping never fails a run.
  }
}
