// What the RPCs share that run many requests in one command, each with its own result.
import type { DescMessage, DescMethod } from "@bufbuild/protobuf";
import type { Limits } from "../core/limits.js";
import { invalid, Rejection } from "../core/rejection.js";
import { isSliced, type Sliced } from "../core/slices.js";
import { quote } from "../core/words.js";
import type { Turn } from "../engine/command.js";
import { encodedSizeAtMost } from "./encoded-size.js";
import { namespaceOf } from "./namespace.js";
import { replyBytesOf, replyTooLarge } from "./reply-size.js";
import type { Call } from "./service.js";
import { checkStorable } from "./storable.js";

export interface BatchError {
  code: number;
  reason: string;
  message: string;
  metadata: Record<string, string>;
}

export type Results<Reply> = {
  results: { result: { case: "response"; value: Reply } | { case: "error"; value: BatchError } }[];
};

/** Any other error is the server's own, and fails the whole batch. */
export function rejectionIn(error: unknown): Rejection {
  if (error instanceof Rejection) return error;
  throw error;
}

export function usable<Item>(items: readonly (Item | Rejection)[]): Item[] {
  return items.filter((item): item is Item => !(item instanceof Rejection));
}

export function resultOf<Reply>(value: Reply | Rejection): Results<Reply>["results"][number] {
  if (!(value instanceof Rejection)) return { result: { case: "response", value } };
  const { code, reason, message, metadata } = value;
  return { result: { case: "error", value: { code, reason, message, metadata } } };
}

/** Checks each request by itself. A check that has to read something returns a promise, and the next waits for it. */
export async function checkEach<Request extends { namespace: string }, Item>(
  schema: DescMessage,
  requests: readonly Request[],
  { call, limits }: { call: Call; limits: Limits },
  check: (request: Request) => Item | Promise<Item>,
): Promise<(Item | Rejection)[]> {
  if (requests.length > limits.batchSize)
    throw invalid("requests", `has ${requests.length} entries; send at most ${limits.batchSize} in one batch`);
  const items: (Item | Rejection)[] = [];
  for (const request of requests) {
    try {
      checkStorable(schema, request);
      if (request.namespace !== "" && namespaceOf(request.namespace, call.caller) !== call.namespace)
        throw invalid("namespace", `${quote(request.namespace)} is not the batch's; leave it out`);
      const item = check(request);
      items.push(item instanceof Promise ? await item : item);
    } catch (error) {
      items.push(rejectionIn(error));
    }
  }
  return items;
}

/**
 * An item that throws is undone, and one that returns a rejection is not. A batch whose reply would be too large is undone
 * whole. The SDK, in every release, then sends it in halves.
 */
export function* runEach<Item, Reply>(
  { output }: DescMethod,
  turn: Turn,
  items: readonly (Item | Rejection)[],
  run: (item: Item) => Reply | Rejection | Sliced<Reply>,
): Sliced<Results<Reply>> {
  const results: Results<Reply>["results"] = [];
  const most = replyBytesOf(turn.draft.limits);
  const { partitions } = turn.draft.fleet.agents;
  let bytes = 0;
  for (const item of items) {
    const undo = turn.savepoint();
    let value: Reply | Rejection;
    try {
      const work = item instanceof Rejection ? item : yield* partitions.patiently(() => run(item), undo);
      value = isSliced<Reply | Rejection>(work) ? yield* work : work;
    } catch (error) {
      undo();
      value = rejectionIn(error);
    }
    const result = resultOf(value);
    bytes += encodedSizeAtMost(output, { results: [result] });
    if (bytes > most)
      throw replyTooLarge(most, `nothing was changed, so send batches of at most ${Math.max(1, results.length)}`);
    results.push(result);
    yield;
  }
  return { results };
}
