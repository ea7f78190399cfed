import fs from "node:fs";
import { NodeFS } from "@electric-sql/pglite/nodefs";

interface Stream {
  readonly nfd: number;
  readonly node: { readonly mode: number };
}

/** The parts of Emscripten's runtime that PGlite leaves out of its types. */
interface Runtime {
  readonly FS: { isDir(mode: number): boolean };
  readonly NODEFS: {
    readonly stream_ops: { fsync?(stream: Stream): number };
    tryFSOperation(operation: () => void): void;
  };
}

function addSync({ FS, NODEFS }: Runtime): void {
  NODEFS.stream_ops.fsync = ({ nfd, node }) => {
    // A file's times do not matter, and leaving them out saves each commit a write to the file system's journal.
    NODEFS.tryFSOperation(() => (FS.isDir(node.mode) ? fs.fsyncSync(nfd) : fs.fdatasyncSync(nfd)));
    return 0;
  };
}

/** PGlite's own file system reports success for `fsync` and does nothing. This one syncs, and reports a failure. */
export class SyncedFiles extends NodeFS {
  override async init(...args: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const { emscriptenOpts } = await super.init(...args);
    const preRun = [...(emscriptenOpts.preRun ?? []), (runtime: unknown) => addSync(runtime as Runtime)];
    return { emscriptenOpts: { ...emscriptenOpts, preRun } };
  }
}
