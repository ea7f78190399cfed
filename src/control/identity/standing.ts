import { setTimeout as sleep } from "node:timers/promises";
import type { Caller } from "../../api/caller.js";
import { Rejection } from "../../core/rejection.js";
import type { Database } from "../../store/database.js";
import type { Stored } from "../../store/entities/fleet.js";
import type { TokenRow } from "../../store/entities/tokens.js";
import { literal, textArray, toMillis } from "../../store/sql.js";

const SILENCE_MS = 2_000;
/** Between two lookups, so that a flood of guesses leaves even a one-connection database to real work. */
const PAUSE_MS = 10;

/** A token that the database found good. Its times are those of `performance.now()`. */
export interface Standing {
  readonly caller: Caller;
  readonly askedAt: number;
  readonly expiresAt: number;
}

type Found = Pick<
  Stored<TokenRow>,
  "namespace" | "id" | "hash" | "role" | "principal" | "actAs" | "maxPriority" | "maxLeases" | "builder"
> & { readonly revoked: boolean; readonly millisLeft: number | null };

export function unknownToken(): Rejection {
  return new Rejection("TOKEN_INVALID", "the token is not one of this server's; check it, or ask an admin for one");
}

function standingOf(row: Found, askedAt: number): Standing | Rejection {
  const { namespace, id: tokenId, role, principal, actAs, builder, millisLeft } = row;
  if (row.revoked) return new Rejection("TOKEN_REVOKED", `token ${tokenId} was revoked; ask an admin for another`);
  if (millisLeft !== null && millisLeft <= 0)
    return new Rejection("TOKEN_EXPIRED", `token ${tokenId} has expired; ask an admin for another`);
  const limits = { maxPriority: row.maxPriority ?? undefined, maxLeases: row.maxLeases ?? undefined };
  const caller = { role, principal, namespace, tokenId, actAs, builder, ...limits };
  return { caller, askedAt, expiresAt: askedAt + (millisLeft ?? Infinity) };
}

const COLUMNS = `namespace, id, hash, role, principal, act_as as "actAs", max_priority as "maxPriority",
  max_leases as "maxLeases", builder, revoke_time is not null as revoked,
  ${toMillis("expire_time")} - ${toMillis("clock_timestamp()")} as "millisLeft"`;

/** The holders of the tokens that these principals have now and that can make triggers, newest first. */
export async function readAuthors(
  database: Database,
  namespace: string,
  principals: Iterable<string>,
): Promise<Caller[]> {
  const statement = `select ${COLUMNS} from token
    where namespace = ${literal(namespace)} and principal = any(${textArray(principals)}) and (role = 'ADMIN' or builder)
      and revoke_time is null order by id desc`;
  const [result] = await database.withSession((session) => session.run(statement));
  return ((result?.rows ?? []) as unknown as Found[]).flatMap((row) => {
    const standing = standingOf(row, 0);
    return standing instanceof Rejection ? [] : standing.caller;
  });
}

/** How tokens stand now, by the database's clock. One that is unknown is left out. */
export async function readStandings(
  database: Database,
  by: "id" | "hash",
  keys: Iterable<string>,
): Promise<Map<string, Standing | Rejection>> {
  const statement = `select ${COLUMNS} from token where ${by} = any(${textArray(keys)})`;
  let askedAt = 0;
  const [result] = await database.withSession((session) => {
    askedAt = performance.now();
    return session.run(statement, SILENCE_MS);
  });
  const rows = (result?.rows ?? []) as unknown as Found[];
  return new Map(rows.map((row) => [row[by], standingOf(row, askedAt)]));
}

/**
 * Looks tokens up by hash, all that are asked for at once in one query, and one query at a time. So any number of bad
 * tokens holds one connection, and answers come in the order of asking. No answer is older than its question.
 */
export function createLookup(database: Database): (hash: string) => Promise<Standing | Rejection> {
  let previous: Promise<unknown> = Promise.resolve();
  let next: { hashes: Set<string>; answers: ReturnType<typeof readStandings> } | undefined;

  return async (hash) => {
    if (!next) {
      const hashes = new Set<string>();
      const answers = previous.then(() => {
        next = undefined;
        return readStandings(database, "hash", hashes);
      });
      const pause = (): Promise<void> => sleep(PAUSE_MS);
      previous = answers.then(pause, pause);
      next = { hashes, answers };
    }
    next.hashes.add(hash);
    return (await next.answers).get(hash) ?? unknownToken();
  };
}
