import { create, type DescMessage, type MessageInitShape } from "@bufbuild/protobuf";
import { encodedSizeAtMost } from "./encoded-size.js";
import { MAX_PAGE_SIZE, type Paging } from "./paging.js";

/** A little under the 4 MiB that gRPC clients accept unless they are told otherwise. */
const REPLY_BYTES = 4_000_000;

function bytesOf(schema: DescMessage, message: object): number {
  return encodedSizeAtMost(schema, create(schema, message as MessageInitShape<DescMessage>));
}

function longestList(reply: object): number {
  return Math.max(0, ...Object.values(reply).map((value) => (Array.isArray(value) ? value.length : 0)));
}

/** Reads a page again, smaller, until a stock client can receive it. So a paged RPC must change nothing. */
export async function fittingPage(
  schema: DescMessage,
  { pageSize, pageToken }: Paging,
  read: (paging: Paging) => Promise<object>,
): Promise<{ readonly nextPageToken?: string }> {
  const reply: object = create(schema, (await read({ pageSize, pageToken })) as MessageInitShape<DescMessage>);
  const share = REPLY_BYTES / bytesOf(schema, reply);
  const held = Math.min(pageSize || MAX_PAGE_SIZE, MAX_PAGE_SIZE, longestList(reply));
  if (share >= 1 || held <= 1) return reply;
  return fittingPage(schema, { pageSize: Math.ceil(held * Math.min(0.5, share)), pageToken }, read);
}

/** The first items that one reply can hold. */
export function fitting<Schema extends DescMessage>(
  schema: Schema,
  items: readonly MessageInitShape<Schema>[],
): MessageInitShape<Schema>[] {
  let bytes = 0;
  return items.filter((item) => {
    bytes += bytesOf(schema, item);
    return bytes <= REPLY_BYTES;
  });
}
