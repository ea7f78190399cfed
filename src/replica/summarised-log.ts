import type { LogFn, Logger } from "pino";

const WINDOW_MS = 60_000;
const LINES_SHOWN = 10;

/**
 * A log in which a mass event takes a few lines. Of the warnings and errors about namespaces, it writes the first ten
 * with one message in a minute, and then how many more there were. `flush` ends the minute early.
 */
export function summarisedLog(whole: Logger): { log: Logger; flush(): void } {
  /** By message, of which the code has a fixed number. */
  const seen = new Map<string, { level: "warn" | "error"; count: number }>();
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    for (const [message, { level, count }] of seen)
      if (count > LINES_SHOWN) whole[level]({ repeats: count - LINES_SHOWN }, message);
    seen.clear();
  }

  function summarising(level: "warn" | "error"): LogFn {
    return (fields: unknown, message?: string) => {
      if (message && Object.hasOwn(Object(fields), "namespace")) {
        if (seen.size === 0) timer = setTimeout(flush, WINDOW_MS).unref();
        const count = (seen.get(message)?.count ?? 0) + 1;
        seen.set(message, { level, count });
        if (count > LINES_SHOWN) return;
      }
      whole[level](fields, message);
    };
  }

  return { log: Object.assign(whole.child({}), { warn: summarising("warn"), error: summarising("error") }), flush };
}
