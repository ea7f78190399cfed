import { mkdtempSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDirectory } from "../support/scratch.js";

type Files = Record<string, string | Buffer>;

/** A folder as Kubernetes mounts a Secret: its files are links through `..data`, which an update swaps. */
export function mount(files: Files) {
  const folder = scratchDirectory();
  let current: Files = {};
  function update(changed: Files): void {
    current = { ...current, ...changed };
    const version = mkdtempSync(join(folder, ".."));
    for (const [name, contents] of Object.entries(current)) writeFileSync(join(version, name), contents);
    symlinkSync(version, join(folder, "..data_tmp"));
    renameSync(join(folder, "..data_tmp"), join(folder, "..data"));
  }
  update(files);
  for (const name of Object.keys(files)) symlinkSync(join("..data", name), join(folder, name));
  return { update, path: (name: string) => join(folder, name) };
}
