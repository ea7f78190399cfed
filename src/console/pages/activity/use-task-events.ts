import type { JsonObject } from "@bufbuild/protobuf";
import { useEffect, useState } from "preact/hooks";
import { resuming } from "../../../sdk/resuming.js";
import { useSession } from "../../data/session.js";

const MOST_EVENTS = 500;
const LONGEST_EVENT = 2_000;
const SHOW_MS = 150;
const TIMEOUT_MS = 10_000;

export interface TaskEvents {
  /** The latest, oldest first. */
  readonly lines: readonly { readonly attempt: number; readonly text: string }[];
  /** How many have come in all. */
  readonly count: number;
  readonly state: "connecting" | "live" | "ended";
  /** Why the stream ended before the task did. */
  readonly failure?: string;
}

function textOf(event: JsonObject): string {
  const text = typeof event.text === "string" && Object.keys(event).length === 1 ? event.text : JSON.stringify(event);
  return text.length > LONGEST_EVENT ? `${text.slice(0, LONGEST_EVENT)}…` : text;
}

/** Follows WatchTask. A hidden tab gives up its connection, of which a browser has few, and resumes when it is shown. */
export function useTaskEvents(taskId: string): TaskEvents {
  const { api, namespace } = useSession();
  const [shown, setShown] = useState<TaskEvents>({ lines: [], count: 0, state: "connecting" });
  useEffect(() => {
    const lines: TaskEvents["lines"][number][] = [];
    let [count, after] = [0, ""];
    let status: Pick<TaskEvents, "state" | "failure"> = { state: "connecting" };
    let timer: ReturnType<typeof setTimeout> | undefined;
    let stop = new AbortController();

    function show(next: typeof status): void {
      status = next;
      timer ??= setTimeout(() => {
        timer = undefined;
        setShown({ lines: [...lines], count, ...status });
      }, SHOW_MS);
    }
    async function follow(signal: AbortSignal): Promise<void> {
      const open = (cursor: string, call: AbortSignal) =>
        api.tasks.watchTask({ namespace, taskId, after: cursor }, { signal: call, timeoutMs: 0 });
      const onFailure = (): void => show({ state: "connecting" });
      try {
        for await (const { cursor, attempt, update } of resuming(open, {
          after,
          timeoutMs: TIMEOUT_MS,
          signal,
          onFailure,
        })) {
          if (signal.aborted) return;
          after = cursor;
          if (update.case === "event") {
            count++;
            if (lines.push({ attempt, text: textOf(update.value) }) > MOST_EVENTS) lines.shift();
          }
          show({ state: "live" });
        }
        show({ state: "ended" });
      } catch (error) {
        if (!signal.aborted) show({ state: "ended", failure: (error as Error).message });
      }
    }
    function adjust(): void {
      stop.abort();
      stop = new AbortController();
      if (!document.hidden && status.state !== "ended") void follow(stop.signal);
    }

    adjust();
    document.addEventListener("visibilitychange", adjust);
    return () => {
      document.removeEventListener("visibilitychange", adjust);
      stop.abort();
      clearTimeout(timer);
    };
  }, [api, taskId]);
  return shown;
}
