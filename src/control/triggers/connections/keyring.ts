import { createCipheriv, createDecipheriv, hkdfSync, randomBytes, randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Keyring } from "../../../api/context.js";
import { Rejection } from "../../../core/rejection.js";

export const LEAST_KEY_LENGTH = 32;
/** Begins a sealed secret, so that a later release can seal in another way and still open these. */
const FORMAT = "v1";
const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const REMEDY = "give every replica the same CAPROUTE_SECRET_KEY";

export interface KeySource {
  /** Encrypts the secrets of connections. Without it, the key is a file in `dataDir`. */
  readonly secretKey?: string | undefined;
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

function readKeyFile(path: string, create: boolean): Key {
  let cause = `it is shorter than ${LEAST_KEY_LENGTH} characters`;
  try {
    if (create && !existsSync(path)) createKeyFile(path);
    const text = readFileSync(path, "utf8").trim();
    if (text.length >= LEAST_KEY_LENGTH) return derive(text);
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
export function createKeyring({ secretKey, dataDir = ".caproute" }: KeySource, embedded: boolean): Keyring {
  const path = resolve(dataDir, "secret-key");
  let key = secretKey === undefined ? undefined : derive(secretKey);
  return {
    seal(secret, owner) {
      if (secretKey === undefined && !embedded) throw noKeyGiven(path);
      key ??= readKeyFile(path, true);
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(CIPHER, key.bytes, nonce).setAAD(Buffer.from(owner));
      const sealed = Buffer.concat([nonce, cipher.update(secret), cipher.final(), cipher.getAuthTag()]);
      return `${FORMAT}.${key.fingerprint}.${sealed.toString("base64url")}`;
    },
    open(sealed, owner) {
      key ??= readKeyFile(path, false);
      const [format, fingerprint, encoded = ""] = sealed.split(".");
      if (format !== FORMAT)
        throw new Rejection(
          "SECRET_KEY_UNAVAILABLE",
          "this connection's secret is stored in a format that this replica cannot read; upgrade the replica, or set the secret again",
        );
      if (fingerprint !== key.fingerprint)
        throw new Rejection(
          "SECRET_KEY_UNAVAILABLE",
          `this connection's secret is encrypted with the key ${fingerprint}, and this replica has the key ${key.fingerprint}; ${REMEDY}, or set the secret again`,
        );
      const bytes = Buffer.from(encoded, "base64url");
      try {
        const cipher = createDecipheriv(CIPHER, key.bytes, bytes.subarray(0, NONCE_BYTES), {
          authTagLength: TAG_BYTES,
        });
        cipher.setAAD(Buffer.from(owner)).setAuthTag(bytes.subarray(-TAG_BYTES));
        return Buffer.concat([cipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]).toString();
      } catch {
        throw new Rejection("SECRET_KEY_UNAVAILABLE", "this connection's stored secret was altered; set it again");
      }
    },
  };
}
