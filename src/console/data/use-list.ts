import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { useEffect, useRef, useState } from "preact/hooks";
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
  /** It goes on through empty pages, until one has a match or none follows. */
  readonly isSeeking: boolean;
  seek(isOn: boolean): void;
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
  const key = request && keyOf(method, request);
  const read = useReads([method], [key, prefix, token], request && ask, options);

  function turnTo(pageToken: string, page: number, replace = false): void {
    amend({ [`${prefix}page`]: pageToken && String(page), [`${prefix}pageToken`]: pageToken }, { replace });
  }
  const before = tokenBefore.get(token);
  const following = nextTokenOf(read.data);
  /** The page that was turned to, until it has shown a row. If it has none, it is the end, and has not emptied. */
  const untried = useRef("");
  function advance(replace: boolean): void {
    if (read.pending) return;
    if (tokenBefore.size >= MOST_REMEMBERED) tokenBefore.clear();
    // A page that is passed over gives its place to the next.
    const takesPlace = replace && token !== "";
    tokenBefore.set(following, takesPlace ? (before ?? "") : token);
    untried.current = following;
    turnTo(following, takesPlace ? number : number + 1, takesPlace);
  }

  const hasRows = read.pending || read.data === undefined ? undefined : !isEmpty(read.data);
  if (hasRows && untried.current === token) untried.current = "";

  const [sought, setSought] = useState<string>();
  const isSeeking = sought !== undefined && sought === key;
  const isGap = hasRows === false && following !== "" && !read.problem;
  useEffect(() => {
    if (isSeeking && isGap) advance(true);
    else if (!isSeeking || !read.pending) setSought(undefined);
  }, [isSeeking, isGap, read.pending, token]);

  const hasEmptied = hasRows === false && !following && untried.current !== token;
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
    next: following ? () => advance(false) : undefined,
    isSeeking,
    seek: (isOn) => setSought(isOn ? key : undefined),
  };
}
