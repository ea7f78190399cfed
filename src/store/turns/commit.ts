import { rank } from "../../core/fleet/change-log.js";
import type { Sliced } from "../../core/slices.js";
import type { Statement, StatementResult } from "../database.js";
import { type Commit, isLarge, type Verdict, type Verdicts } from "../store.js";
import { partsOf } from "../watch-log/notice.js";
import { concat, jsonOf, type LongText, parameterOf } from "./long-text.js";

const CALL = "select * from caproute_commit($1, $2, $3, $4, $5, $6, $7)";
/** History comes last: it can be about a row that the same turn adds. */
const HISTORY_RANK = 1_000;

function arrayOf(items: readonly LongText[]): LongText {
  return concat(["[", concat(items, ","), "]"]);
}

function ofTable(table: string, kind: string, property: string, json: LongText): LongText {
  return concat([`{"table":"${table}","kind":"${kind}","${property}":`, json, "}"]);
}

/** The rows of many namespaces, gathered so that each table and kind takes one statement. */
class Gathered {
  readonly #lists = new Map<string, { table: string; kind: string; order: number; groups: LongText[] }>();

  add(table: string, kind: string, order: number, namespace: string, rows: LongText): void {
    const list = this.#lists.get(`${table} ${kind}`) ?? { table, kind, order, groups: [] };
    list.groups.push(concat([`{"namespace":${JSON.stringify(namespace)},"rows":`, rows, "}"]));
    this.#lists.set(`${table} ${kind}`, list);
  }

  get json(): LongText {
    const lists = [...this.#lists.values()].sort((a, b) => a.order - b.order);
    return arrayOf(lists.map(({ table, kind, groups }) => ofTable(table, kind, "groups", arrayOf(groups))));
  }
}

function headOf({ namespace, before, after, window }: Commit, entry: number, lastPart: number): object {
  const { revision, turnId, sequence, heartbeatDueTime } = before;
  const had = {
    hadRevision: revision,
    hadTurnId: turnId,
    hadSequence: sequence,
    hadHeartbeatDueTime: heartbeatDueTime,
  };
  return { namespace, entry, lastPart, ...had, ...after, ...window };
}

/** The call of the commit function. Rows are encoded once, for their table and for the log. Infinity becomes null. */
export function* commitCall(
  commits: readonly Commit[],
  patience: number,
): Sliced<{ statement: Statement; timeoutMs: number | undefined }> {
  const [probes, rows] = [new Gathered(), new Gathered()];
  const log: LongText[] = [];
  const heads: object[] = [];
  for (const commit of commits) {
    const { namespace, writes } = commit;
    for (const [probe, keys] of Object.entries(commit.missed))
      if (keys.length > 0) probes.add(probe, "", 0, namespace, JSON.stringify(keys));
    const logged: LongText[] = [];
    for (const write of writes) {
      const json = yield* jsonOf(write.rows);
      rows.add(write.table, write.kind, rank(write), namespace, json);
      logged.push(ofTable(write.table, write.kind, "rows", json));
    }
    for (const write of commit.history)
      rows.add(write.table, write.kind, HISTORY_RANK, namespace, yield* jsonOf(write.rows));
    const entry = commit.after.revision > commit.before.revision ? log.push(arrayOf(logged)) : 0;
    // Each part of a large commit stays a text of its own, so that they are encoded with pauses.
    if (entry > 0) for (const part of yield* partsOf(commit.notices)) log.push(isLarge(commit) ? [part] : part);
    heads.push(headOf(commit, entry, log.length));
  }
  const earliest = Math.max(0, ...commits.map(({ window }) => window?.notBefore ?? 0));
  const oldestTurn = Math.min(...commits.map(({ before }) => before.turnTime));
  const written = yield* parameterOf(rows.json, "jsonb");
  const entries = yield* parameterOf(concat(log, "\n"), "text");
  const values = [JSON.stringify(heads), probes.json, written, entries, earliest, oldestTurn, patience];
  return {
    statement: { text: CALL, values, selfContained: true },
    // A large fleet file takes the database a while in which it says nothing: allow 20 s more for each megabyte.
    timeoutMs: written.length > 50_000 ? 5_000 + written.length / 50 : undefined,
  };
}

interface Answer {
  readonly held: string[];
  readonly refused: Record<string, Verdict> | null;
  readonly clock: number;
}

export function verdictsOf(commits: readonly Commit[], result: StatementResult | undefined): Verdicts {
  const { held, refused, clock } = (result as StatementResult).rows[0] as unknown as Answer;
  const verdicts = new Map(Object.entries(refused ?? {}));
  for (const namespace of held) verdicts.set(namespace, "held");
  return { verdicts: commits.map(({ namespace }) => verdicts.get(namespace) ?? "conflict"), clock };
}
