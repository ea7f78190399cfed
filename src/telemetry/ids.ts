import { randomBytes } from "node:crypto";

const POOL_BYTES = 4_096;
let pool = "";
let chosen: { readonly traceId?: string; readonly spanId: string } | undefined;

function randomHex(digits: number): string {
  if (pool.length < digits) pool = randomBytes(POOL_BYTES).toString("hex");
  const id = pool.slice(0, digits);
  pool = pool.slice(digits);
  return id;
}

/** The SDK's source of ids. They are random, except within `withIds`. */
export const idGenerator = {
  generateTraceId: (): string => chosen?.traceId ?? randomHex(32),
  generateSpanId: (): string => chosen?.spanId ?? randomHex(16),
};

/** Gives these ids to the span that `start` makes. OpenTelemetry's API has no option for that. */
export function withIds<T>(ids: typeof chosen, start: () => T): T {
  chosen = ids;
  try {
    return start();
  } finally {
    chosen = undefined;
  }
}
