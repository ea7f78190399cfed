import { type Caller, seesPayloads } from "../../../api/caller.js";
import type { Context } from "../../../api/context.js";
import { boundedText, DAY, millisOf, required } from "../../../api/fields.js";
import { Rejection } from "../../../core/rejection.js";
import type { Connection } from "../../../gen/caproute/v1/trigger_pb.js";
import type { ConnectionRow } from "../../../store/entities/connections.js";
import { notCompared } from "../shared/put.js";
import { SCHEMES } from "./schemes.js";

const LONGEST_OVERLAP = 7 * DAY;

type Secrets = Pick<ConnectionRow, "secret" | "oldSecret" | "oldSecretExpireTime">;

export const NO_SECRETS: Secrets = { secret: null, oldSecret: null, oldSecretExpireTime: null };

/** The sealed secrets that verify an event now, the newer first. */
export function goodSecrets({ secret, oldSecret, oldSecretExpireTime }: Secrets, now: number): string[] {
  return [secret, (oldSecretExpireTime ?? 0) > now ? oldSecret : null].filter((sealed) => sealed !== null);
}

/** Sealing never gives the same text twice, so only opening shows that a secret is the stored one. */
function isStored({ keyring }: Context, secret: string, sealed: string, id: string): boolean {
  try {
    return keyring.open(sealed, id) === secret;
  } catch (error) {
    // Setting it again is the remedy for one that cannot be opened.
    if (error instanceof Rejection) return false;
    throw error;
  }
}

/** A viewer's preview takes any secret for the stored one. This is its warning, if that applies. */
export function uncomparedSecret(caller: Caller, stored: Secrets | undefined, { secret }: Connection): string[] {
  return secret !== "" && stored?.secret && !seesPayloads(caller) ? [notCompared("secret")] : [];
}

/** The secrets that a write leaves. An overlap begins only when the secret changes, so a repeat changes nothing. */
export function secretsAfter(
  context: Context,
  caller: Caller,
  row: Secrets & Pick<ConnectionRow, "id" | "provider">,
  { secret, secretOverlap }: Connection,
  field: string,
  now: number,
): Secrets {
  const overlap = millisOf(secretOverlap, `${field}.secret_overlap`, 0, LONGEST_OVERLAP);
  if (
    row.secret !== null &&
    (secret === "" || !seesPayloads(caller) || isStored(context, secret, row.secret, row.id))
  ) {
    const ends = now + (overlap ?? Infinity);
    const isCutShort = row.oldSecretExpireTime !== null && ends < row.oldSecretExpireTime;
    return {
      secret: row.secret,
      oldSecret: isCutShort && overlap === 0 ? null : row.oldSecret,
      oldSecretExpireTime: isCutShort ? ends : row.oldSecretExpireTime,
    };
  }
  const secretField = `${field}.secret`;
  boundedText(required(secret.trim() ? secret : undefined, secretField), secretField, 1_024);
  SCHEMES[row.provider].checkSecret?.(secret, secretField);
  const sealed = context.keyring.seal(secret, row.id);
  if (row.secret === null || !overlap) return { ...NO_SECRETS, secret: sealed };
  return { secret: sealed, oldSecret: row.secret, oldSecretExpireTime: now + overlap };
}
