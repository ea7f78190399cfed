import { onTestFinished } from "vitest";
import { ChangeAction } from "../../src/gen/caproute/v1/admin_pb.js";
import type { Change, WatchResponse } from "../../src/gen/caproute/v1/audit_pb.js";
import type { Clients } from "../support/clients.js";

/** Such as `rule CREATED open`. */
export function gistOf({ kind, action, name }: Change): string {
  return `${kind} ${ChangeAction[action]} ${name}`;
}

/** Watches until the test ends. It resolves once the stream has begun. */
export async function watcher({ audit }: Clients, request: { after?: string; kinds?: string[] } = {}) {
  const abort = new AbortController();
  onTestFinished(() => abort.abort());
  const stream = audit.watch(request, { signal: abort.signal })[Symbol.asyncIterator]();
  const message = async (): Promise<WatchResponse> => (await stream.next()).value;
  const { cursor } = await message();
  const unread: Change[] = [];
  async function take(count: number): Promise<Change[]> {
    while (unread.length < count) unread.push(...(await message()).changes);
    return unread.splice(0, count);
  }
  /** The changes before the one with this gist. */
  async function until(gist: string): Promise<Change[]> {
    const taken = await take(1);
    while (gistOf(taken.at(-1) as Change) !== gist) taken.push(...(await take(1)));
    return taken.slice(0, -1);
  }
  return { cursor, message, take, until, gists: async (count: number) => (await take(count)).map(gistOf) };
}
