import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const running = [];

/** Starts a Node program, and resolves with the match of the first line that it prints to fit `ready`. */
export function launch(args, env, ready) {
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] });
  const closed = new Promise((resolve) => child.on("close", resolve));
  running.push({ child, closed });
  return new Promise((resolve, reject) => {
    createInterface({ input: child.stdout }).on("line", (line) => ready.test(line) && resolve(ready.exec(line)));
    child.on("error", reject);
    closed.then(() => reject(new Error(`${args[0]} ended before it was ready`)));
  });
}

/** Newest first, so that the agents drain while their server is still there. */
export async function stopAll() {
  for (const { child, closed } of running.toReversed()) {
    child.kill("SIGTERM");
    await closed;
  }
}
