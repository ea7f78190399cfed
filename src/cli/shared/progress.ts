// One line on standard error that says what long work is doing. Only a terminal gets it.
import stringWidth from "string-width";
import { printable } from "./output.js";

const FRAME_MS = 100;
const FRAMES = "|/-\\";
const ERASE = "\r\x1b[K";
/** Work that is over by then shows nothing. */
const USUAL_DELAY_MS = 400;

export interface Progress {
  /** Replaces the text. It is cheap enough to call for every item. */
  update(text: string): void;
  /** Erases the line. Calling it again is harmless. */
  stop(): void;
}

const SILENT: Progress = { update() {}, stop() {} };
let isTaken = false;

/** A line that wrapped could not be erased. */
function fitted(text: string, columns: number): string {
  const characters = [...text.slice(0, 2 * columns)];
  while (characters.length > 0 && stringWidth(characters.join("")) > columns) characters.pop();
  return characters.join("");
}

/** Runs `before` ahead of each write to a stream, until the function that it returns is called. */
function precede(stream: NodeJS.WriteStream, before: () => void): () => void {
  const { write } = stream;
  stream.write = (...parts: unknown[]) => {
    before();
    return Reflect.apply(write, stream, parts);
  };
  return () => {
    stream.write = write;
  };
}

/**
 * Shows the text with a spinner and the time so far. Anything written to `process.stdout` or `process.stderr` meanwhile
 * appears above it. Work inside other work shows nothing. A delay of 0 draws at once, for work that blocks the timers.
 */
export function startProgress(firstText: string, delayMs = USUAL_DELAY_MS): Progress {
  const { stdout, stderr, env } = process;
  if (isTaken || !stderr.isTTY || env.TERM === "dumb") return SILENT;
  isTaken = true;
  const write = stderr.write.bind(stderr);
  const start = performance.now();
  let [text, dueMs, isDrawn, isStopped] = [firstText, delayMs, false, false];

  function erase(): void {
    if (isDrawn) write(ERASE);
    isDrawn = false;
  }
  function draw(): void {
    const ms = performance.now() - start;
    if (isStopped || ms < dueMs) return;
    const time = ms < 2_000 ? "" : ` (${Math.floor(ms / 1_000)}s)`;
    const line = `${FRAMES[Math.floor(ms / FRAME_MS) % FRAMES.length]} ${printable(text)}`;
    write(ERASE + fitted(line, (stderr.columns || 80) - 1 - time.length) + time);
    [isDrawn, dueMs] = [true, ms + FRAME_MS / 2];
  }

  const restorers = [stdout, stderr].map((stream) => precede(stream, erase));
  const timer = setInterval(draw, FRAME_MS).unref();
  draw();
  return {
    update(next) {
      text = next;
      draw();
    },
    stop() {
      if (isStopped) return;
      [isStopped, isTaken] = [true, false];
      clearInterval(timer);
      erase();
      for (const restore of restorers) restore();
    },
  };
}

/** Shows the line for as long as `work` runs. */
export async function withProgress<Result>(
  text: string,
  work: (update: Progress["update"]) => Promise<Result>,
  delayMs?: number,
): Promise<Result> {
  const progress = startProgress(text, delayMs);
  try {
    return await work(progress.update);
  } finally {
    progress.stop();
  }
}
