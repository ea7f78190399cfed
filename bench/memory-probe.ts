// Loaded into the server with --import. It answers each line on stdin with its memory after a full collection.
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

createInterface({ input: process.stdin }).on("line", async (label) => {
  // Buffers and pages are freed in the background, after the collection that finds them dead.
  for (let pass = 0; pass < 3; pass++) {
    globalThis.gc?.();
    await setTimeout(300);
  }
  console.log(`${label} ${JSON.stringify(process.memoryUsage())}`);
});
process.stdin.unref();
