// A driver is a process that uses one SDK. It reads `{id, scope, command, given}` lines, and answers `{id, value}` or
// `{id, error}`. Options are spelled as in TypeScript. Work is a list of steps, such as `["hold"]`, and says
// `{scope, note}` when it has started or is cancelled. A scope has one client, one agent, and one gate that work holds at.

import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { startChild } from "../../support/child.js";
import { bundled } from "../../support/paths.js";
import { PYTHON_SDK, requiredPythons } from "../../support/python.js";

export const DRIVERS = [
  { sdk: "TypeScript", program: process.execPath, script: bundled("test/sdk/both/driver.js") },
  ...Array.from(requiredPythons(), ([sdk, program]) => ({ sdk, program, script: join(PYTHON_SDK, "tests/driver.py") })),
];

// biome-ignore lint/suspicious/noExplicitAny: whatever JSON the driver answers.
type Answer = any;

export function startDriver({ program, script }: (typeof DRIVERS)[number], env: Record<string, string> = {}) {
  const child = startChild(program, [script], { env: { PYTHONPATH: join(PYTHON_SDK, "src"), ...env } });
  const waiting = new Map<number, (reply: { value?: Answer; error?: object }) => void>();
  const notes = new Map<string, string[]>();
  createInterface({ input: child.process.stdout ?? Readable.from([]) }).on("line", (line) => {
    const { id, scope, note, ...reply } = JSON.parse(line);
    if (note) notes.get(scope)?.push(note);
    else waiting.get(id)?.(reply);
  });

  function inScope(scope: string) {
    const noted: string[] = [];
    notes.set(scope, noted);
    function ask(command: string, ...given: unknown[]): Promise<Answer> & { cancel(): Promise<unknown> } {
      const id = waiting.size;
      const answer = new Promise((resolve, reject) => {
        waiting.set(id, ({ value, error }) => (error ? reject(error) : resolve(value)));
        void child.exited.then(({ stderr }) => reject(new Error(`the driver has ended\n${stderr}`)));
      });
      // It may fail before the test awaits it.
      answer.catch(() => {});
      child.process.stdin?.write(`${JSON.stringify({ id, scope, command, given })}\n`);
      return Object.assign(answer, { cancel: () => ask("cancel", id) });
    }
    return { ask, notes: noted };
  }

  return { child, inScope };
}
