import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { useEffect } from "preact/hooks";
import { type Api, callMethod } from "./api.js";
import { amend, usePlace } from "./place.js";
import { keyOf } from "./queries.js";
import { type Read, type ReadOptions, useReads } from "./use-read.js";

/** How many empty pages are passed over before the reader is asked whether to look further. */
const MOST_SKIPS = 4;
const MOST_REMEMBERED = 1_000;

/** Tokens lead only forwards, so the tab remembers the one before each. */
const tokenBefore = new Map<string, string>();

export interface Paged<Page> extends Read<Page> {
  /** From 1. */
  readonly number: number;
  /** The page before is unknown, as after following a link, so `previous` leads to the first. */
  readonly backToFirst: boolean;
  readonly previous: (() => void) | undefined;
  readonly next: (() => void) | undefined;
}

function nextTokenOf(page: object | undefined): string {
  return page && "nextPageToken" in page ? String(page.nextPageToken) : "";
}

/** The page of a list that the address names, in `page` and `pageToken` after `prefix`. */
export function usePaged<I extends DescMessage, O extends DescMessage>(
  method: DescMethodUnary<I, O>,
  request: MessageInitShape<I> | undefined,
  isEmpty: (page: MessageShape<O>) => boolean,
  prefix = "",
  options?: ReadOptions,
): Paged<MessageShape<O>> {
  const { query } = usePlace();
  const token = query.get(`${prefix}pageToken`) ?? "";
  const number = token ? Math.max(2, Number.parseInt(query.get(`${prefix}page`) ?? "", 10) || 0) : 1;

  async function ask(api: Api, call: { signal: AbortSignal }): Promise<MessageShape<O>> {
    const read = (pageToken: string) => callMethod(api, method, Object.assign({}, request, { pageToken }), call);
    let page = await read(token);
    // A search of a long history can answer with nothing, though more follows.
    for (let skips = 0; skips < MOST_SKIPS && isEmpty(page) && nextTokenOf(page); skips++)
      page = await read(nextTokenOf(page));
    return page;
  }
  const read = useReads([method], [request && keyOf(method, request), prefix, token], request && ask, options);

  function turnTo(pageToken: string, page: number, replace = false): void {
    amend({ [`${prefix}page`]: pageToken && String(page), [`${prefix}pageToken`]: pageToken }, { replace });
  }
  const before = tokenBefore.get(token);
  const following = nextTokenOf(read.data);
  function next(): void {
    if (read.pending) return;
    if (tokenBefore.size >= MOST_REMEMBERED) tokenBefore.clear();
    tokenBefore.set(following, token);
    turnTo(following, number + 1);
  }

  const hasEmptied = !read.pending && read.data !== undefined && isEmpty(read.data) && !following;
  const isVoid = token !== "" && (hasEmptied || read.problem?.code === Code.InvalidArgument);
  useEffect(() => {
    if (isVoid) turnTo(before ?? "", number - 1, true);
  }, [isVoid, token]);

  return {
    ...read,
    ...(isVoid && { data: undefined, problem: undefined, pending: true }),
    number,
    backToFirst: number > 2 && before === undefined,
    previous: token ? () => turnTo(before ?? "", number - 1) : undefined,
    next: following ? next : undefined,
  };
}
