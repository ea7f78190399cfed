import type { Database } from "../../store/database.js";
import type { BindingRow } from "../../store/entities/bindings.js";
import { AUTHORITY_SQL } from "../../store/entities/tokens.js";
import { DELETED_TURN } from "../../store/store.js";
import { inRounds } from "./lookup.js";

const SILENCE_MS = 10_000;

/** Every namespace's bindings. Both the map and each list stay the same object for as long as nothing in them changes. */
export type AllBindings = ReadonlyMap<string, readonly BindingRow[]>;

// A row's xmin changes with every write. The database's clock decides an expiry, which so counts as a change too.
const CHANGED = `select namespace, digest, case when digest not in (select unnest($1::text[])) then (
      select json_agg(b) from (select name, issuer, claims, ${AUTHORITY_SQL}, '' as description,
          case when expire_time <= now() then 0 end as "expireTime"
        from binding where namespace = d.namespace) b) end as bindings
  from (select namespace,
      md5(namespace || string_agg(concat('/', name, '/', xmin, expire_time <= now()), '' order by name)) as digest
    from binding group by namespace) d
  where (select turn_id from namespace n where n.name = d.namespace) <> '${DELETED_TURN}'
  order by namespace collate "C"`;

interface Found {
  readonly namespace: string;
  readonly digest: string;
  readonly bindings: BindingRow[] | null;
}

/** Keeps the bindings in memory, since a JWT does not say which namespaces it is for. No answer is older than its question. */
export function createBindingCache(database: Database): () => Promise<{ askedAt: number; all: AllBindings }> {
  let all: AllBindings = new Map();
  let digests: string[] = [];
  return inRounds<void, { askedAt: number; all: AllBindings }>(async () => {
    const askedAt = performance.now();
    const found = await database.query<Found>(CHANGED, [digests], SILENCE_MS);
    if (found.length !== all.size || found.some(({ bindings }) => bindings))
      all = new Map(found.map(({ namespace, bindings }) => [namespace, bindings ?? all.get(namespace) ?? []]));
    digests = found.map(({ digest }) => digest);
    return { askedAt, all };
  });
}
