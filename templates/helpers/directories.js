import { chmodSync, existsSync, lstatSync, mkdtempSync, readdirSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve, sep } from "node:path";

function mint(prefix /*: string */) /*: string */ {
  // Not `join`: with an empty prefix, that would make a sibling of the temp root.
  return mkdtempSync(resolve(tmpdir()) + sep + prefix);
}

function keep(directory /*: string */) /*: void */ {
  if (existsSync(directory)) tell(`a test failed, so kept ${directory}`);
}

function remove(directory /*: string */) /*: void */ {
  try {
    unlock(directory);
    rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
  } catch (error) {
    tell(`cannot remove ${directory}: ${String(error)}`);
  }
}

/** Makes the folders of a tree writable, so that they can be emptied. Symlinks are not followed. */
function unlock(path /*: string */) /*: void */ {
  try {
    if (!lstatSync(path).isDirectory()) return;
    chmodSync(path, 0o700);
    for (const entry of readdirSync(path, { withFileTypes: true })) {
      if (entry.isDirectory()) unlock(join(path, entry.name));
    }
  } catch {
    // It is gone already, or the removal will say what is wrong.
  }
}

function tell(message /*: string */) /*: void */ {
  const line = `scratchDir: ${message}\n`;
  try {
    // A worker thread that is ending loses what its stream has queued.
    writeSync(2, line);
  } catch {
    // The pipe is full; the stream can wait for it.
    process.stderr.write(line);
  }
}
