import { create, type DescMessage, type MessageInitShape } from "@bufbuild/protobuf";
import { encodedSizeAtMost } from "./encoded-size.js";
import { MAX_PAGE_SIZE, type Paging } from "./paging.js";

/** A little under the 4 MiB that gRPC clients accept unless they are told otherwise. */
export const REPLY_BYTES = 4_000_000;

export function longestList(reply: object): number {
  return Math.max(0, ...Object.values(reply).map((value) => (Array.isArray(value) ? value.length : 0)));
}

/** Reads a page again, smaller, until a stock client can receive it. So a paged RPC must change nothing. */
export async function fittingPage(
  schema: DescMessage,
  { pageSize, pageToken }: Paging,
  read: (paging: Paging) => Promise<object>,
): Promise<{ readonly nextPageToken?: string }> {
  const reply: object = create(schema, (await read({ pageSize, pageToken })) as MessageInitShape<DescMessage>);
  const share = REPLY_BYTES / encodedSizeAtMost(schema, reply);
  const held = Math.min(pageSize || MAX_PAGE_SIZE, MAX_PAGE_SIZE, longestList(reply));
  if (share >= 1 || held <= 1) return reply;
  return fittingPage(schema, { pageSize: Math.ceil(held * Math.min(0.5, share)), pageToken }, read);
}

/** The first items that one reply can hold, beside the bytes that it has already. */
export function fitting<Schema extends DescMessage>(
  schema: Schema,
  items: readonly MessageInitShape<Schema>[],
  taken = 0,
): MessageInitShape<Schema>[] {
  let bytes = taken;
  return items.filter((item) => {
    bytes += encodedSizeAtMost(schema, item);
    return bytes <= REPLY_BYTES;
  });
}
