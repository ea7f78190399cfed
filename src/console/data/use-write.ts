import {
  create,
  type DescMessage,
  type DescMethodUnary,
  type MessageInitShape,
  type MessageShape,
} from "@bufbuild/protobuf";
import { useMutation } from "@tanstack/preact-query";
import { useRef, useState } from "preact/hooks";
import { type Api, callMethod, type Problem, problemOf } from "./api.js";
import { earlierSuccess } from "./lost-answer.js";
import { isPassing, keyOf, queries } from "./queries.js";
import { useSession } from "./session.js";
import { createStore } from "./store.js";
import { newRequestId } from "./use-request-id.js";

const RETRIES = 3;
const FIRST_RETRY_MS = 300;
const LONGEST_REFRESH_MS = 2_000;

/** Counts this tab's writes, each once the reads show it. */
export const writesShown = createStore(0);

export interface Write<Request, Response> {
  /** From `run` until the reads show what it did. */
  readonly busy: boolean;
  /** Why the last run failed. If it is `lost`, the write may have happened, and running it again finds out. */
  readonly problem: Problem | undefined;
  /** Never rejects. It answers with nothing if it failed, or if the last run is still busy. */
  run(request: Request): Promise<Response | undefined>;
  /** As `run`, but it rejects with the failure. */
  send(request: Request): Promise<Response>;
  clear(): void;
}

export interface WriteOptions<Request, Response> {
  /** It was sent before this hook knew of it, as before a reload, so its answer may have been lost. */
  readonly wasSent?: boolean;
  /** Asked when a repeat after a lost answer is refused, in place of `earlierSuccess`: the response, if the first took effect. */
  recognise?(api: Api, request: Request): Promise<Response | undefined>;
}

/**
 * A write with its own pending state: call it in the component of the row or form that it belongs to. It fills an empty
 * `requestId`, repeats itself after a lost answer where that is safe, and refreshes the reads.
 */
export function useWrite<I extends DescMessage, O extends DescMessage>(
  method: DescMethodUnary<I, O>,
  { recognise, wasSent = false }: WriteOptions<MessageShape<I>, MessageShape<O>> = {},
): Write<MessageInitShape<I>, MessageShape<O>> {
  const { api } = useSession();
  const [busy, setBusy] = useState(false);
  const running = useRef<Promise<MessageShape<O>> | undefined>(undefined);
  // Lasts until the request succeeds or changes, so that a person's second try is a repeat too.
  const attempt = useRef<{ key: string; requestId: string; wasLost: boolean } | undefined>(undefined);

  async function mutationFn(init: MessageInitShape<I>): Promise<MessageShape<O>> {
    const key = method.name + keyOf(method, init);
    if (attempt.current?.key !== key) attempt.current = { key, requestId: newRequestId(), wasLost: wasSent };
    const current = attempt.current;
    const request = { ...create(method.input, init) };
    if ("requestId" in request && request.requestId === "") Object.assign(request, { requestId: current.requestId });
    const response = await callMethod(api, method, request).catch(async (error: unknown) => {
      if (problemOf(error).lost) current.wasLost = true;
      if (isPassing(error) || !current.wasLost) throw error;
      const earlier = await (recognise ? recognise(api, request) : earlierSuccess(api, method, request));
      if (!earlier) throw error;
      return earlier;
    });
    attempt.current = undefined;
    return response;
  }

  const mutation = useMutation(
    {
      mutationFn,
      retry: (failures, error) => failures < RETRIES && isPassing(error),
      retryDelay: (failures) => FIRST_RETRY_MS * 2 ** failures,
    },
    queries,
  );

  function send(request: MessageInitShape<I>): Promise<MessageShape<O>> {
    setBusy(true);
    const sent = mutation.mutateAsync(request);
    running.current = sent;
    // A refusal often means that the page was behind, so it is refreshed too, but nobody waits for that.
    void sent
      .then(refreshReads, () => void refreshReads())
      .then(() => {
        if (running.current !== sent) return;
        running.current = undefined;
        setBusy(false);
      });
    return sent;
  }

  return {
    busy,
    problem: mutation.error ? problemOf(mutation.error) : undefined,
    send,
    run: async (request) => (running.current ? undefined : send(request).catch(() => undefined)),
    clear: mutation.reset,
  };
}

/** For writes that are too many to refresh after each. */
export async function refreshReads(): Promise<void> {
  queries.removeQueries({ predicate: (query) => query.getObserversCount() === 0 });
  const refreshed = queries.invalidateQueries().then(() => writesShown.set(writesShown.get() + 1));
  await Promise.race([refreshed, new Promise((resolve) => setTimeout(resolve, LONGEST_REFRESH_MS))]);
}
