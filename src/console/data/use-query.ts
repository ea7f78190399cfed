import { useEffect, useState } from "preact/hooks";
import { type Problem, problemOf } from "./api.js";

const RETRY_MS = 2_000;

/** How often a live view asks again. */
export const LIVE = { everyMs: 3_000 };

export interface QueryState<Data> {
  /** The latest answer. While `pending`, it is still the one for earlier inputs. */
  readonly data: Data | undefined;
  readonly problem: Problem | undefined;
  /** The inputs have changed, and their answer has not come. A refresh does not count. */
  readonly pending: boolean;
  reload(): void;
}

export interface QueryOptions {
  readonly everyMs?: number;
  /** Waits this long for the inputs to settle, for what follows typing. */
  readonly delayMs?: number;
}

/** Asks whenever `inputs` change, and again after a lost server. An answer for earlier inputs never lands. */
export function useQuery<Data>(
  ask: (options: { signal: AbortSignal }) => Promise<Data>,
  inputs: readonly unknown[],
  { everyMs, delayMs = 0 }: QueryOptions = {},
): QueryState<Data> {
  const key = JSON.stringify(inputs);
  const [reloads, setReloads] = useState(0);
  const [answer, setAnswer] = useState<{ key?: string; data?: Data; problem?: Problem }>({});
  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    async function run(): Promise<void> {
      const outcome = await ask({ signal }).then(
        (data) => ({ data, problem: undefined }),
        (error: unknown) => ({ problem: problemOf(error) }),
      );
      if (signal.aborted) return;
      setAnswer((before) => ({ key, data: before.key === key ? before.data : undefined, ...outcome }));
      const again = outcome.problem?.lost ? RETRY_MS : everyMs;
      if (again !== undefined) timer = setTimeout(runWhenSeen, again);
    }
    function runWhenSeen(): void {
      if (document.hidden) document.addEventListener("visibilitychange", run, { once: true, signal });
      else void run();
    }
    let timer = setTimeout(run, answer.key === undefined ? 0 : delayMs);
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [key, reloads, everyMs]);
  const pending = answer.key !== key;
  return {
    data: answer.data,
    problem: pending ? undefined : answer.problem,
    pending,
    reload: () => setReloads((count) => count + 1),
  };
}
