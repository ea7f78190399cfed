import { Code } from "@connectrpc/connect";
import { useId, useState } from "preact/hooks";
import { problemOf } from "../../data/api.js";
import { useSession } from "../../data/session.js";
import { type Read, useReads } from "../../data/use-read.js";
import type { Hit } from "./hits.js";
import { type Lookup, lookupsFor, SHOWN } from "./lookups.js";

/** How many pages a lookup reads at first, and each time that the reader asks for more. One covers 10,000 rows at most. */
const PAGES = { first: 2, further: 100 };

/** How far one lookup has come. */
export interface Progress {
  readonly lookup: Lookup;
  readonly hits: readonly Hit[];
  /** Where to go on. Unset once it has seen all. */
  readonly pageToken?: string;
  readonly failure?: string;
}

/** It has room for more hits, and has not seen all. */
export function isUnfinished({ hits, pageToken }: Progress): boolean {
  return pageToken !== undefined && hits.length < SHOWN;
}

async function advance(from: Progress, pages: number, call: { signal: AbortSignal }): Promise<Progress> {
  const { lookup } = from;
  let progress = from;
  try {
    for (let page = 0; page < pages && isUnfinished(progress); page++) {
      const { hits, pageToken = "" } = progress;
      const found = await lookup.find({ pageSize: SHOWN - hits.length, pageToken }, call);
      progress = { lookup, hits: [...hits, ...found.hits], pageToken: found.nextPageToken || undefined };
    }
    return progress;
  } catch (error) {
    const { code, reason, message } = problemOf(error);
    // A text that cannot be an agent's name, say, is no agent's name.
    const isNone = code === Code.NotFound ? reason !== "NAMESPACE_NOT_FOUND" : code === Code.InvalidArgument;
    return isNone && !progress.pageToken ? { lookup, hits: [] } : { ...progress, failure: message };
  }
}

/** It looks once, since a search of history is dear. `further` goes on from where each lookup stopped or failed. */
export function useSearch(text: string): Read<Progress[]> & { further(): void } {
  const session = useSession();
  const search = useId();
  const [{ round, earlier }, setStart] = useState<{ round: number; earlier?: Progress[] }>({ round: 0 });
  const read = useReads(
    [],
    [search, text, round],
    (_, call) => {
      const start = earlier ?? lookupsFor(text, session).map((lookup) => ({ lookup, hits: [], pageToken: "" }));
      return Promise.all(start.map((from) => advance(from, earlier ? PAGES.further : PAGES.first, call)));
    },
    { uncached: true },
  );
  return { ...read, further: () => !read.pending && setStart({ round: round + 1, earlier: read.data }) };
}
