import {
  create,
  type DescMessage,
  type DescMethodUnary,
  type MessageInitShape,
  toJsonString,
} from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { QueryClient } from "@tanstack/preact-query";
import { problemOf } from "./api.js";

const RETRY_MS = 2_000;

/** The cache of all that the tab has read. A key is the namespace, the names of the methods asked, and their inputs. */
export const queries = new QueryClient({
  defaultOptions: {
    queries: {
      // The server can be on this machine while the browser says that it is offline.
      networkMode: "always",
      gcTime: 60_000,
      retry: false,
      refetchInterval: ({ state: { error } }) => (error && isPassing(error) ? RETRY_MS : false),
    },
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

export function isPassing(error: unknown): boolean {
  const { lost, code, reason } = problemOf(error);
  return lost || (code === Code.ResourceExhausted && reason === "OVERLOADED");
}

/** The same for equal requests. One that cannot be encoded has a key too, and fails when it is sent. */
export function keyOf<I extends DescMessage>({ input }: DescMethodUnary<I>, request: MessageInitShape<I>): string {
  try {
    return toJsonString(input, create(input, request));
  } catch (error) {
    return String(error);
  }
}
