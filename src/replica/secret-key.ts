import { LEAST_KEY_LENGTH, type Ring, ringIn, ringOfOne } from "../control/triggers/connections/keyring.js";
import type { Live } from "../core/live.js";
import { type Following, followFiles } from "./setting-file.js";

const MOST_KEYS = 64;

export interface KeySettings {
  /** The value of CAPROUTE_SECRET_KEY. */
  readonly secretKey?: string | undefined;
  /** The value of CAPROUTE_SECRET_KEY_2. */
  readonly secretKey2?: string | undefined;
  readonly secretKeyFile?: string | undefined;
}

function tooShort(source: string): never {
  throw new Error(`${source} is shorter than ${LEAST_KEY_LENGTH} characters; make one with: openssl rand -hex 32`);
}

function ringInFile([contents]: Buffer[], atStart: boolean): Ring {
  const text = String(contents);
  // In a file that has just changed, a short line is a mistake, and no part of a key with line breaks.
  const ring = ringIn(text) ?? (atStart ? ringOfOne(text) : undefined) ?? tooShort("a key in --secret-key-file");
  if (ring.keys.length > MOST_KEYS)
    throw new Error(`--secret-key-file holds over ${MOST_KEYS} keys; remove those that "caproute keys" calls unused`);
  return ring;
}

/** The keys that the operator gave, if any. */
export function chooseRing(
  { secretKey, secretKey2, secretKeyFile }: KeySettings,
  following?: Following,
): Live<Ring> | undefined {
  if (secretKey2 && !secretKey)
    throw new Error("CAPROUTE_SECRET_KEY_2 only decrypts; also set CAPROUTE_SECRET_KEY, or put both keys in a file");
  if (secretKey && secretKeyFile !== undefined)
    throw new Error("CAPROUTE_SECRET_KEY and --secret-key-file name two keys; give only one");
  if (secretKeyFile !== undefined) return followFiles({ "--secret-key-file": secretKeyFile }, ringInFile, following);
  if (!secretKey) return undefined;
  const first = ringOfOne(secretKey) ?? tooShort("CAPROUTE_SECRET_KEY");
  if (!secretKey2) return { current: first };
  const second = ringOfOne(secretKey2) ?? tooShort("CAPROUTE_SECRET_KEY_2");
  return { current: { keys: first.keys[0] === second.keys[0] ? first.keys : [...first.keys, ...second.keys] } };
}
