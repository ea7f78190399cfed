import { brotliDecompressSync, gunzipSync, inflateSync } from "node:zlib";
import type { DescMessage, Message } from "@bufbuild/protobuf";
import type { Callers, Pass } from "../../api/callers.js";
import { DEFAULT_NAMESPACE } from "../../api/namespace.js";
import type { Traceable } from "../../api/trace-fields.js";
import type { Limits } from "../../core/limits.js";
import { Rejection } from "../../core/rejection.js";
import type { Capacity } from "./capacity.js";
import { type Decoded, decode } from "./decode.js";
import { Place, UNKNOWN } from "./place.js";

const URGENT = new Set([
  "Renew",
  "BatchRenew",
  "Release",
  "BatchRelease",
  "CompleteTask",
  "BatchCompleteTask",
  "DeclineTask",
  "Heartbeat",
]);
/** A request up to this size never waits to be decoded. */
const TINY_BYTES = 1_024;
/** What an item of a batch counts for beyond its bytes, which can be two. */
const ITEM_BYTES = 256;
const LONGEST_NAME = 63;

export const INFLATERS = new Map<string, (bytes: Buffer, options: { maxOutputLength: number }) => Buffer>([
  ["gzip", gunzipSync],
  ["deflate", inflateSync],
  ["br", brotliDecompressSync],
]);

/** What is known of a call from its headers. */
export interface Arrival extends Traceable {
  readonly method: string;
  readonly connection: object;
  readonly headerBytes: number;
}

/** A whole request, as it was sent. */
export interface Body {
  readonly bytes: Buffer;
  /** "identity", or one of `INFLATERS`. */
  readonly encoding: string;
}

/** Takes a call in, up to its decoded request. */
export interface Reception {
  /** Finds out whose a call is before its body is read, which must wait if this is a promise. It never throws. */
  arrive(arrival: Arrival): Place | Rejection | Promise<Place | Rejection>;
  read(schema: DescMessage, body: Body, format: "binary" | "JSON", place: Place): Decoded | Promise<Decoded>;
}

/** Only sorts calls into shares. The endpoint checks the name. */
export function shareName(stated: unknown): string {
  return (typeof stated === "string" && stated.trim().slice(0, LONGEST_NAME).toLowerCase()) || DEFAULT_NAMESPACE;
}

/** The namespace of a request that has only begun to arrive. Encoders write it first, since it is field 1. */
export function namespaceAtStart(start: Buffer): string {
  if (start[0] === 0x0a) return shareName(start.toString("latin1", 2, 2 + (start[1] ?? 0)));
  return shareName(/"namespace"\s*:\s*"([^"]*)"/.exec(start.toString("latin1", 0, TINY_BYTES))?.[1]);
}

function inflate({ bytes, encoding }: Body, maxBytes: number): Buffer | Rejection {
  try {
    return (bytes.length > 0 && INFLATERS.get(encoding)?.(bytes, { maxOutputLength: maxBytes })) || bytes;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code !== "ERR_BUFFER_TOO_LARGE")
      return new Rejection("MALFORMED_REQUEST", `the request is not valid ${encoding}: ${message}`);
    return new Rejection(
      "MESSAGE_TOO_LARGE",
      `the request inflates to more than ${maxBytes} bytes; send less in one call, or raise --message-bytes`,
      { limit: String(maxBytes) },
    );
  }
}

function itemsIn(schema: DescMessage, request: Message): number {
  let items = 0;
  for (const { fieldKind, message, localName } of schema.fields)
    if (fieldKind === "list" && message) items += (request as unknown as Record<string, []>)[localName]?.length ?? 0;
  return items;
}

interface Parts {
  readonly limits: Limits;
  readonly capacity: Capacity;
  readonly callers: Pick<Callers, "authenticate"> | undefined;
  reject(error: unknown, operation: string, arrival: Traceable): Rejection;
}

export function createReception({ limits, capacity, callers, reject }: Parts): Reception {
  function enterAs(place: Place, pass: Pass | undefined): Place | Rejection {
    const passes = pass?.everywhere;
    // Any namespace can bind a JWT, so its calls count against none until they say which they are for.
    if (passes && passes.size > 1) {
      place.tokenIn = (stated) => passes.get(stated)?.caller.tokenId;
      return place.enter() ?? place;
    }
    const { namespace, tokenId } = pass?.caller ?? {};
    return place.enter(namespace && tokenId ? { namespace, token: tokenId } : undefined) ?? place;
  }

  async function enterOnceKnown(place: Place, pass: Promise<Pass>, arrival: Arrival): Promise<Place | Rejection> {
    const refusal = place.enter();
    const known = pass.catch((error: unknown) => reject(error, arrival.method, arrival));
    const verdict = refusal ?? (await known);
    place.vacate();
    return verdict instanceof Rejection ? verdict : enterAs(place, verdict);
  }

  function decodePlain(schema: DescMessage, bytes: Buffer, format: "binary" | "JSON", place: Place): Decoded {
    const request = place.growTo(bytes.length) ?? decode(schema, bytes, format, limits);
    if (request instanceof Rejection) return request;
    return place.growTo(bytes.length + ITEM_BYTES * itemsIn(schema, request)) ?? request;
  }

  return {
    arrive(arrival) {
      const { method, connection, headerBytes } = arrival;
      const lane = URGENT.has(method) ? capacity.urgent : capacity.ordinary;
      const place = new Place(lane, { namespace: UNKNOWN, token: connection }, headerBytes);
      try {
        const pass = callers?.authenticate(arrival.header("authorization"));
        return pass instanceof Promise ? enterOnceKnown(place, pass, arrival) : enterAs(place, pass);
      } catch (error) {
        return reject(error, method, arrival);
      }
    },
    read(schema, body, format, place) {
      const { bytes, encoding } = body;
      if (encoding === "identity" && bytes.length <= TINY_BYTES) return decodePlain(schema, bytes, format, place);
      return place.inTurn((spend) => {
        const plain = inflate(body, limits.messageBytes);
        spend(plain instanceof Rejection ? limits.messageBytes : Math.max(plain.length, TINY_BYTES));
        if (plain instanceof Rejection) return plain;
        return place.assign(namespaceAtStart(plain)) ?? decodePlain(schema, plain, format, place);
      });
    },
  };
}
