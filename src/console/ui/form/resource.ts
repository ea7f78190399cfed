import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { callMethod, problemOf } from "../../data/api.js";
import { type Read, useReads } from "../../data/use-read.js";

export interface Tagged {
  readonly etag: string;
}

/** How one of a kind is read by its name or id. */
export interface Resource<Stored extends Tagged> {
  readonly method: DescMethodUnary;
  request(name: string): Record<string, unknown>;
  pick(response: unknown): Stored | undefined;
}

export function resource<In extends DescMessage, Out extends DescMessage, Stored extends Tagged>(
  method: DescMethodUnary<In, Out>,
  request: (name: string) => MessageInitShape<In>,
  pick: (response: MessageShape<Out>) => Stored | undefined,
): Resource<Stored> {
  return { method, request, pick } as unknown as Resource<Stored>;
}

/** The one of that name, live. Its data is null while there is none. */
export function useStored<Stored extends Tagged>(
  kind: Resource<Stored> | undefined,
  name: string | undefined,
): Read<Stored | null> {
  function none(error: unknown): null {
    if (problemOf(error).code !== Code.NotFound) throw error;
    return null;
  }
  return useReads(
    kind ? [kind.method] : [],
    { stored: name },
    kind && name
      ? (api, call) => callMethod(api, kind.method, kind.request(name), call).then((it) => kind.pick(it) ?? null, none)
      : undefined,
    { uncached: true },
  );
}
