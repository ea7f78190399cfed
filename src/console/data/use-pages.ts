import { useState } from "preact/hooks";
import { type QueryOptions, type QueryState, useQuery } from "./use-query.js";

export interface Pages<Page> extends QueryState<Page> {
  /** From 1. */
  readonly number: number;
  readonly previous: (() => void) | undefined;
  readonly next: (() => void) | undefined;
}

/** How many empty pages are passed over before the reader is asked whether to look further. */
const MOST_SKIPS = 4;

/** A search of a long history can answer with nothing, though more follows. */
function isGap(page: { nextPageToken: string }): boolean {
  return (
    page.nextPageToken !== "" &&
    Object.values<unknown>(page).every((value) => !Array.isArray(value) || value.length === 0)
  );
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
  const query = useQuery(
    async (call) => {
      let page = await ask(token, call);
      for (let skips = 0; skips < MOST_SKIPS && isGap(page); skips++) page = await ask(page.nextPageToken, call);
      return page;
    },
    [key, token],
    options,
  );
  const following = query.data?.nextPageToken;
  const turnTo = (next: string[]) => (): void => void (query.pending || setTrail({ key, tokens: next }));
  return {
    ...query,
    number: tokens.length + 1,
    previous: tokens.length > 0 ? turnTo(tokens.slice(0, -1)) : undefined,
    next: following ? turnTo([...tokens, following]) : undefined,
  };
}
