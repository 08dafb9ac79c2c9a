import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** Makes a folder that lasts as long as the running test, and returns its path. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "fairlot-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Writes a file that lasts as long as the running test, and returns its path. */
export function scratchFile(name, content) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}
