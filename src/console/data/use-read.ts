import type { DescMessage, DescMethod, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { keepPreviousData, useQuery } from "@tanstack/preact-query";
import { useEffect, useState } from "preact/hooks";
import { type Api, callMethod, type Problem, problemOf } from "./api.js";
import { keyOf, queries } from "./queries.js";
import { useSession } from "./session.js";

export interface Read<Data> {
  /** The latest answer, which outlasts a failed refresh. While `pending`, it is still the one for the earlier request. */
  readonly data: Data | undefined;
  readonly problem: Problem | undefined;
  /** The request is new, and its answer has not come. A refresh does not count. */
  readonly pending: boolean;
  /** For a "Try again" button. Changes and writes refresh a read by themselves. */
  reload(): void;
}

export interface ReadOptions {
  /** Waits this long for a changed request to settle, for what follows typing. */
  readonly delayMs?: number;
  /** Never begins with an answer from an earlier visit, for what someone will decide on. */
  readonly uncached?: boolean;
}

type Ask<Data> = (call: { signal: AbortSignal }) => Promise<Data>;

/** A method's answer, kept fresh as its row in `freshness.ts` says. With no request, nothing is asked. */
export function useRead<I extends DescMessage, O extends DescMessage>(
  method: DescMethodUnary<I, O>,
  request: MessageInitShape<I> | undefined,
  options?: ReadOptions,
): Read<MessageShape<O>> {
  const ask = request && ((api: Api, call: { signal: AbortSignal }) => callMethod(api, method, request, call));
  return useReads([method], request && keyOf(method, request), ask, options);
}

/** One answer made of several calls, of these methods. It is asked anew when `inputs`, which must be JSON, change. */
export function useReads<Data>(
  methods: readonly DescMethod[],
  inputs: unknown,
  ask: ((api: Api, call: { signal: AbortSignal }) => Promise<Data>) | undefined,
  options?: ReadOptions,
): Read<Data> {
  const { api, namespace } = useSession();
  return useAnswer([namespace, methods.map(({ name }) => name), inputs], ask && ((call) => ask(api, call)), options);
}

/** As `useReads`, but also outside a session, where only `everyMs` keeps it fresh. */
export function useAnswer<Data>(
  queryKey: readonly [namespace: string, methods: readonly string[], inputs: unknown],
  ask: Ask<Data> | undefined,
  { delayMs = 0, uncached, everyMs }: ReadOptions & { readonly everyMs?: number } = {},
): Read<Data> {
  const key = JSON.stringify(queryKey);
  const isSettled = useSettled(key, delayMs);
  const query = useQuery(
    {
      queryKey,
      // A query may not answer with undefined, so the answer is boxed.
      queryFn: async ({ signal }) => ({ answer: await ask?.({ signal }) }),
      enabled: ask !== undefined && isSettled,
      placeholderData: keepPreviousData,
      ...(everyMs && { refetchInterval: everyMs }),
      ...(uncached && { gcTime: 0 }),
    },
    queries,
  );
  // A query without data forgets its error while it asks again, which would make the page flicker.
  const [failure] = useState<{ key?: string; error?: unknown }>({});
  const hasData = query.data !== undefined && !query.isPlaceholderData;
  if (query.error || hasData || failure.key !== key) Object.assign(failure, { key, error: query.error });
  const problem = ask && failure.error ? problemOf(failure.error) : undefined;
  return {
    data: ask && (hasData || !problem) ? query.data?.answer : undefined,
    problem,
    pending: ask !== undefined && !hasData && !problem,
    reload: () => void query.refetch(),
  };
}

function useSettled(key: string, delayMs: number): boolean {
  const [settled, setSettled] = useState(key);
  useEffect(() => {
    if (delayMs === 0) return;
    const timer = setTimeout(() => setSettled(key), delayMs);
    return () => clearTimeout(timer);
  }, [key, delayMs]);
  return delayMs === 0 || settled === key;
}
