import { type ChildProcess, fork } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Exit } from "./child.js";

export interface CliRun {
  readonly cli: string;
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly cwd: string;
  readonly input: string;
}

const PROGRAM = fileURLToPath(new URL("warm-cli-process.mjs", import.meta.url));
const MOST_IDLE = 6;
const idle = new Set<ChildProcess>();

function start(): ChildProcess {
  const child = fork(PROGRAM, { execArgv: [], stdio: ["ignore", "ignore", "pipe", "ipc"] });
  return child.on("exit", () => idle.delete(child));
}

/**
 * Runs a command in a process that has the CLI loaded from an earlier one, since loading is nearly all that a command
 * costs. Commands that overlap get a process each. The processes end with this one.
 */
export function runWarm(run: CliRun, patienceMs: number): Promise<Exit> {
  const [child = start()] = idle;
  idle.delete(child);
  return new Promise((resolve) => {
    let stderr = "";
    const overdue = setTimeout(() => child.kill("SIGKILL"), patienceMs);
    const end = (exit: Exit): void => {
      clearTimeout(overdue);
      child.removeAllListeners("close").stderr?.removeAllListeners("data");
      resolve(exit);
    };
    child.stderr?.on("data", (text) => {
      stderr += text;
    });
    child.once("close", (code, signal) => end({ code, signal, stdout: "", stderr }));
    child.once("message", (exit) => {
      if (idle.size < MOST_IDLE) idle.add(child);
      else child.disconnect();
      end(exit as Exit);
    });
    child.send(run);
  });
}
