import { setTimeout as sleep } from "node:timers/promises";
import { type Caller, callerOf } from "../../api/caller.js";
import { tokenRevoked } from "../../api/transact-as.js";
import { Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import type { Database } from "../../store/database.js";
import type { Stored } from "../../store/entities/namespaces.js";
import { AUTHORITY_SQL, type Authority, type TokenRow } from "../../store/entities/tokens.js";
import { DELETED_TURN } from "../../store/store.js";

const SILENCE_MS = 2_000;
/** Between two lookups, so that a flood of guesses leaves even a one-connection database to real work. */
const PAUSE_MS = 10;

/** A token that the database found good. Its times are those of `performance.now()`. */
export interface ValidToken {
  /** One for a stored token. A JWT has one for each namespace that binds it, in the order of their names. */
  readonly callers: readonly Caller[];
  readonly askedAt: number;
  readonly expiresAt: number;
  /** For a JWT with a claim that counts as missing: what a refusal says of it. */
  readonly unverified?: string;
}

/** Asks whether one token is good now. */
export type Check = () => Promise<ValidToken | Rejection>;

type Found = Stored<Authority & Pick<TokenRow, "id" | "hash">> & {
  readonly revoked: boolean;
  readonly deleted: boolean;
  readonly millisLeft: number | null;
};

export function unknownToken(): Rejection {
  return new Rejection("TOKEN_INVALID", "the token is not one of this server's; check it, or ask an admin for one");
}

function verdictOn(row: Found, askedAt: number): ValidToken | Rejection {
  const { id, millisLeft } = row;
  if (row.deleted)
    return new Rejection("TOKEN_REVOKED", `token ${id} ended when namespace ${quote(row.namespace)} was deleted`);
  if (row.revoked) return tokenRevoked(id);
  if (millisLeft !== null && millisLeft <= 0)
    return new Rejection("TOKEN_EXPIRED", `token ${id} has expired; ask an admin for another`);
  return { callers: [callerOf(row)], askedAt, expiresAt: askedAt + (millisLeft ?? Infinity) };
}

const TOKENS = `select namespace, id, hash, ${AUTHORITY_SQL}, revoke_time is not null as revoked,
    (select turn_id from namespace n where n.name = token.namespace) = '${DELETED_TURN}' as deleted,
    date_part('epoch', expire_time - clock_timestamp()) * 1000 as "millisLeft"
  from token`;
const TOKENS_BY = { id: `${TOKENS} where id = any($1)`, hash: `${TOKENS} where hash = any($1)` };

/** Whether tokens are good now, by the database's clock. One that is unknown is left out. */
export async function checkTokens(
  database: Database,
  by: "id" | "hash",
  keys: Iterable<string>,
): Promise<Map<string, ValidToken | Rejection>> {
  const askedAt = performance.now();
  const rows = await database.query<Found>(TOKENS_BY[by], [[...keys]], SILENCE_MS);
  return new Map(rows.map((row) => [row[by], verdictOn(row, askedAt)]));
}

/**
 * Asks about all the keys that are wanted at once in one query, and runs one query at a time. So any number of bad
 * tokens holds one connection, and answers come in the order of asking. No answer is older than its question.
 */
export function inRounds<Key, Answer>(ask: (keys: Set<Key>) => Promise<Answer>): (key: Key) => Promise<Answer> {
  let previous: Promise<unknown> = Promise.resolve();
  let next: { keys: Set<Key>; answer: Promise<Answer> } | undefined;

  return (key) => {
    if (!next) {
      const keys = new Set<Key>();
      const answer = previous.then(() => {
        next = undefined;
        return ask(keys);
      });
      const pause = (): Promise<void> => sleep(PAUSE_MS);
      previous = answer.then(pause, pause);
      next = { keys, answer };
    }
    next.keys.add(key);
    return next.answer;
  };
}

/** Looks stored tokens up by hash. */
export function createLookup(database: Database): (hash: string) => Promise<ValidToken | Rejection> {
  const lookUp = inRounds((hashes: Set<string>) => checkTokens(database, "hash", hashes));
  return async (hash) => (await lookUp(hash)).get(hash) ?? unknownToken();
}
