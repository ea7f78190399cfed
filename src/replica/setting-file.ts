import { readFileSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Logger } from "pino";
import type { Live } from "../core/live.js";

const POLL_MS = 400;

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file",
  ENAMETOOLONG: "there is no such file",
  EACCES: "this user may not read it",
  EISDIR: "it is a directory",
};

/** The error leaves the path out, because the secret itself may have been given in its place. */
function unreadable(flag: string, { code = "unknown error" }: NodeJS.ErrnoException): Error {
  return new Error(`cannot read ${flag}: ${CAUSES[code] ?? code}; give the path of a readable file`);
}

export function readSettingFile(flag: string, path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw unreadable(flag, error as NodeJS.ErrnoException);
  }
}

/** Where changes to files are reported, and for how long they are looked for. */
export interface Following {
  readonly log: Logger;
  readonly signal: AbortSignal;
}

/**
 * Reads files that make one setting, named by their flags, and follows their changes. A change that `parse` refuses is
 * logged once, and the value stays. It compares contents, since a watch misses a swapped symlink or a network mount.
 */
export function followFiles<Value>(
  paths: Readonly<Record<string, string>>,
  parse: (contents: Buffer[], atStart: boolean) => Value,
  following: Following | undefined,
): Live<Value> {
  const files = Object.entries(paths);
  const first = files.map(([flag, path]) => readSettingFile(flag, path));
  const listeners: (() => void)[] = [];
  const live = { current: parse(first, true), onChange: (listener: () => void) => listeners.push(listener) };
  const flags = Object.keys(paths).join(" and ");

  /** The contents, or why there are none. */
  const read = (): Promise<Buffer[] | string> =>
    Promise.all(
      files.map(([flag, path]) => readFile(path).catch((error) => Promise.reject(unreadable(flag, error)))),
    ).catch((error: Error) => error.message);

  function take(contents: Buffer[] | string, log: Logger): void {
    try {
      if (typeof contents === "string") throw new Error(contents);
      live.current = parse(contents, false);
    } catch (error) {
      log.error({ reason: (error as Error).message }, `cannot use the changed ${flags}; keeping what was read before`);
      return;
    }
    for (const listener of listeners) listener();
    log.info(`read ${flags} again`);
  }

  async function follow({ log, signal }: Following): Promise<void> {
    let last: Buffer[] | string = first;
    let taken: Buffer[] | string = first;
    while (await sleep(POLL_MS, true, { signal, ref: false }).catch(() => false)) {
      const contents = await read();
      // Half of a file can be valid, so a change counts once it has been read twice.
      if (isDeepStrictEqual(contents, last) && !isDeepStrictEqual(contents, taken)) {
        taken = contents;
        take(contents, log);
      }
      last = contents;
    }
  }

  // A pipe, such as a shell's <(command), can be read only once.
  if (following && files.every(([, path]) => statSync(path).isFile())) void follow(following);
  return live;
}
