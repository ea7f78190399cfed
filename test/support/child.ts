import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";

/** How a process ended, and all that it wrote. */
export interface Exit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** A process that cannot outlive the one that started it. */
export interface Child {
  readonly process: ChildProcess;
  readonly pid: number;
  readonly exited: Promise<Exit>;
  stdout(): string;
  stderr(): string;
  /** Resolves once the stream's text so far matches; rejects with the output if the process ends first. */
  waitFor(pattern: RegExp, stream?: "stdout" | "stderr"): Promise<RegExpExecArray>;
  /** Sends a signal (SIGKILL by default) and waits for the end. Harmless once it has ended. */
  kill(signal?: NodeJS.Signals): Promise<Exit>;
}

export interface ChildOptions extends Omit<SpawnOptions, "stdio"> {
  /** What ends the process if its starter dies first. */
  readonly orphanSignal?: "KILL" | "QUIT" | "TERM";
}

export function startChild(command: string, args: readonly string[], options: ChildOptions = {}): Child {
  const child = spawn(command, args, { ...options, stdio: "pipe" });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text: string) => {
      output[stream] += text;
    });
  }
  child.on("error", (error) => {
    output.stderr += `${error.message}\n`;
  });
  // A process may end without reading its input.
  child.stdin.on("error", () => {});
  const exited = new Promise<Exit>((resolve) => {
    child.on("close", (code, signal) => resolve({ code, signal, ...output }));
  });
  if (child.pid !== undefined) endWhenOrphaned(child, options.orphanSignal ?? "KILL");

  return {
    process: child,
    pid: child.pid ?? Number.NaN,
    exited,
    stdout: () => output.stdout,
    stderr: () => output.stderr,
    waitFor: (pattern, stream = "stdout") =>
      new Promise((resolve, reject) => {
        const check = (): void => {
          const match = pattern.exec(output[stream]);
          if (match === null) return;
          child[stream].off("data", check);
          resolve(match);
        };
        child[stream].on("data", check);
        check();
        void exited.then(({ code, signal, stdout, stderr }) =>
          reject(new Error(`${command} ended (${signal ?? code}) before printing ${pattern}\n${stdout}${stderr}`)),
        );
      }),
    kill: (signal = "SIGKILL") => {
      child.kill(signal);
      return exited;
    },
  };
}

// A killed test worker runs no exit handler, but its end of this pipe always closes.
function endWhenOrphaned(child: ChildProcess, signal: string): void {
  const script = `trap '' INT TERM; read _; kill -${signal} ${child.pid}; kill -CONT ${child.pid}`;
  const watcher = spawn("sh", ["-c", script], { stdio: ["pipe", "ignore", "ignore"] });
  watcher.on("error", () => {});
  child.on("exit", () => watcher.kill("SIGKILL"));
}
