import { createCipheriv, createDecipheriv, hkdfSync, randomBytes, randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Keyring } from "../../../api/context.js";
import { digestOf } from "../../../api/digest.js";
import type { Live } from "../../../core/live.js";
import { Rejection } from "../../../core/rejection.js";
import { entriesOf } from "../../../files/entries.js";

export const LEAST_KEY_LENGTH = 32;
/** Begins a sealed secret, so that a later release can seal in another way and still open these. */
const FORMAT = "v1";
const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const REMEDY = "give every replica the same CAPROUTE_SECRET_KEY";

/** The first key encrypts, and all decrypt. */
export interface Ring {
  readonly keys: readonly [string, ...string[]];
  /** The whole text of a file of several keys. It decrypts too, since it may have been written as one long key. */
  readonly unsplit?: string;
}

export interface KeySource {
  /** Encrypts the secrets of connections. Without it, the key is a file in `dataDir`. */
  readonly ring?: Live<Ring> | undefined;
  readonly dataDir?: string | undefined;
}

interface Key {
  readonly bytes: Buffer;
  readonly fingerprint: string;
}

function derive(text: string): Key {
  const expand = (use: string, size: number): Buffer => Buffer.from(hkdfSync("sha256", text, "caproute", use, size));
  return { bytes: expand("connection secrets", 32), fingerprint: expand("fingerprint", 6).toString("hex") };
}

/** A file's keys, one a line. Unset if a line is too short to be one. */
export function ringIn(text: string): Ring | undefined {
  const [first, ...others] = entriesOf(text);
  if (!first || [first, ...others].some((key) => key.length < LEAST_KEY_LENGTH)) return undefined;
  return { keys: [first, ...others], unsplit: text.trim() };
}

/** The text as one key, with any line breaks that it has. */
export function ringOfOne(text: string): Ring | undefined {
  return text.trim().length < LEAST_KEY_LENGTH ? undefined : { keys: [text.trim()] };
}

export function fingerprintOf(sealed: string): string | undefined {
  return sealed.split(".")[1];
}

/** Tells a sealed secret from every other, and stays the same when it is encrypted again. */
export function markOf(sealed: string): string {
  return sealed.split(".")[3] ?? digestOf([sealed]);
}

/** A link appears whole or not at all, so a crash leaves no half of a key. */
function createKeyFile(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomUUID()}`;
  try {
    writeFileSync(draft, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flush: true });
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

function readKeyFile(path: string, create: boolean): Ring {
  let cause = `it is shorter than ${LEAST_KEY_LENGTH} characters`;
  try {
    if (create && !existsSync(path)) createKeyFile(path);
    const text = readFileSync(path, "utf8");
    const ring = ringIn(text) ?? ringOfOne(text);
    if (ring) return ring;
  } catch (error) {
    cause = String((error as NodeJS.ErrnoException).code);
  }
  throw new Rejection(
    "SECRET_KEY_UNAVAILABLE",
    `this replica has no secret key, and cannot use the file secret-key in its data directory (${cause}); ${REMEDY}`,
  );
}

function noKeyGiven(path: string): Rejection {
  const remedy = existsSync(path)
    ? "this replica has a file secret-key in its data directory, so give every replica that key with --secret-key-file"
    : `${REMEDY}, such as the output of: openssl rand -hex 32`;
  return new Rejection(
    "SECRET_KEY_UNAVAILABLE",
    `on PostgreSQL a secret is stored only with a key that you set; ${remedy}`,
  );
}

/**
 * A key file is made only beside an embedded database. With PostgreSQL, other replicas would lack it and a container
 * would take it along, so there a file only opens what it once sealed.
 */
export function createKeyring({ ring, dataDir = ".caproute" }: KeySource, embedded: boolean): Keyring {
  const path = resolve(dataDir, "secret-key");
  let keys: Key[] = [];
  let openers: Key[] = [];
  function use({ keys: texts, unsplit }: Ring): void {
    keys = texts.map(derive);
    openers = unsplit === undefined ? keys : [...keys, derive(unsplit)];
  }
  if (ring) use(ring.current);
  ring?.onChange?.(() => use(ring.current));
  const fingerprints = (): string[] => keys.map(({ fingerprint }) => fingerprint);

  function seal(secret: string, owner: string): string {
    if (!ring && !embedded) throw noKeyGiven(path);
    if (keys.length === 0) use(readKeyFile(path, true));
    const key = keys[0] as Key;
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, key.bytes, nonce).setAAD(Buffer.from(owner));
    const sealed = Buffer.concat([nonce, cipher.update(secret), cipher.final(), cipher.getAuthTag()]);
    return `${FORMAT}.${key.fingerprint}.${sealed.toString("base64url")}`;
  }

  function open(sealed: string, owner: string): string {
    if (keys.length === 0) use(readKeyFile(path, false));
    const [format, fingerprint, encoded = ""] = sealed.split(".");
    if (format !== FORMAT)
      throw new Rejection(
        "SECRET_KEY_UNAVAILABLE",
        "this connection's secret is stored in a format that this replica cannot read; upgrade the replica, or set the secret again",
      );
    const key = openers.find((each) => each.fingerprint === fingerprint);
    if (!key)
      throw new Rejection(
        "SECRET_KEY_UNAVAILABLE",
        `this connection's secret is encrypted with the key ${fingerprint}, and this replica has the key ${fingerprints().join(" and ")}; add that key to every replica's ring, or set the secret again`,
      );
    const bytes = Buffer.from(encoded, "base64url");
    try {
      const cipher = createDecipheriv(CIPHER, key.bytes, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
      cipher.setAAD(Buffer.from(owner)).setAuthTag(bytes.subarray(-TAG_BYTES));
      return Buffer.concat([cipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]).toString();
    } catch {
      throw new Rejection("SECRET_KEY_UNAVAILABLE", "this connection's stored secret was altered; set it again");
    }
  }

  return {
    seal,
    open,
    reseal: (sealed, owner) => `${seal(open(sealed, owner), owner)}.${markOf(sealed)}`,
    fingerprints,
  };
}
