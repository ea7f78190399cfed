import { useState } from "preact/hooks";
import { type QueryOptions, type QueryState, useQuery } from "./use-query.js";

export interface Pages<Page> extends QueryState<Page> {
  /** From 1. */
  readonly number: number;
  readonly previous: (() => void) | undefined;
  readonly next: (() => void) | undefined;
}

/** One page at a time of a list that the server pages. It returns to the first when `inputs` change. */
export function usePages<Page extends { nextPageToken: string }>(
  ask: (pageToken: string, options: { signal: AbortSignal }) => Promise<Page>,
  inputs: readonly unknown[],
  options?: QueryOptions,
): Pages<Page> {
  const key = JSON.stringify(inputs);
  const [trail, setTrail] = useState({ key, tokens: [] as string[] });
  const tokens = trail.key === key ? trail.tokens : [];
  const token = tokens.at(-1) ?? "";
  const query = useQuery((call) => ask(token, call), [key, token], options);
  const following = query.data?.nextPageToken;
  const turnTo = (next: string[]) => (): void => void (query.pending || setTrail({ key, tokens: next }));
  return {
    ...query,
    number: tokens.length + 1,
    previous: tokens.length > 0 ? turnTo(tokens.slice(0, -1)) : undefined,
    next: following ? turnTo([...tokens, following]) : undefined,
  };
}
