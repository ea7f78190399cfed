import { Code } from "@connectrpc/connect";
import type { BatchError } from "../gen/caproute/v1/routing_pb.js";
import { CaprouteError } from "./error.js";
import { untraced } from "./tracing.js";

const MOST_REQUESTS = 1_000;
const MOST_BYTES = 4 * 1024 * 1024 - 1_024;

interface Result<Reply> {
  readonly result: { case: "response"; value: Reply } | { case: "error"; value: BatchError } | { case: undefined };
}

/** An RPC and its batch form. Both must be safe to repeat. */
export interface Batchable<Request, Reply> {
  one(request: Request, timeoutMs: number): Promise<Reply>;
  many(requests: Request[], timeoutMs: number): Promise<{ results: readonly Result<Reply>[] }>;
}

interface Member<Request, Reply> {
  readonly request: Request;
  resolve(reply: Reply): void;
  reject(error: unknown): void;
}

/** Never less than the encoded size, and much cheaper to find. */
function bytesAtMost(value: unknown): number {
  if (typeof value === "string") return 8 + 3 * value.length;
  let bytes = 16;
  if (Array.isArray(value)) for (const item of value) bytes += bytesAtMost(item);
  else if (typeof value === "object" && value !== null)
    for (const key in value) bytes += 8 + 3 * key.length + bytesAtMost((value as Record<string, unknown>)[key]);
  return bytes;
}

/** Whether smaller batches may fare better: the server has lower limits, or one member cannot be encoded. */
function isWorthSplitting(error: unknown): boolean {
  if (!(error instanceof CaprouteError) || error.reason === "OVERLOADED") return false;
  const unencodable = error.code === Code.Internal && error.reason === "CALL_FAILED";
  return unencodable || error.code === Code.InvalidArgument || error.code === Code.ResourceExhausted;
}

function settle<Reply>({ resolve, reject }: Member<unknown, Reply>, result: Result<Reply>["result"] | undefined): void {
  if (result?.case === "response") resolve(result.value);
  else if (result?.case === "error") {
    const { code, reason, message, metadata } = result.value;
    reject(new CaprouteError(code, reason, message, metadata));
  } else reject(new CaprouteError(Code.Internal, "CALL_FAILED", "the batch's reply has no result for this request"));
}

/**
 * Sends together the calls of one pass of the event loop that share a timeout. Nothing waits for a batch in flight, so
 * one that is stuck on a silent replica holds up no renewal.
 */
export function batching<Request, Reply>(rpc: Batchable<Request, Reply>): Batchable<Request, Reply>["one"] {
  type Batch = Member<Request, Reply>[];
  const gathering = new Map<number, Batch>();

  async function send(batch: Batch, timeoutMs: number): Promise<void> {
    const [first] = batch;
    if (first && batch.length === 1) return rpc.one(first.request, timeoutMs).then(first.resolve, first.reject);
    try {
      const { results } = await rpc.many(
        batch.map(({ request }) => request),
        timeoutMs,
      );
      for (const [at, member] of batch.entries()) settle(member, results[at]?.result);
    } catch (error) {
      if (isWorthSplitting(error))
        for (const half of [batch.splice(0, batch.length >> 1), batch]) void send(half, timeoutMs);
      else for (const { reject } of batch) reject(error);
    }
  }

  function flush(): void {
    for (const [timeoutMs, members] of gathering) {
      let [batch, bytes]: [Batch, number] = [[], 0];
      for (const member of members) {
        const size = bytesAtMost(member.request);
        if (batch.length === MOST_REQUESTS || (batch.length > 0 && bytes + size > MOST_BYTES)) {
          void send(batch, timeoutMs);
          [batch, bytes] = [[], 0];
        }
        batch.push(member);
        bytes += size;
      }
      void send(batch, timeoutMs);
    }
    gathering.clear();
  }

  return (request, timeoutMs) =>
    new Promise((resolve, reject) => {
      if (gathering.size === 0) setImmediate(untraced, flush);
      const members = gathering.get(timeoutMs);
      if (members) members.push({ request, resolve, reject });
      else gathering.set(timeoutMs, [{ request, resolve, reject }]);
    });
}
