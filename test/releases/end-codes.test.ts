import { expect, test } from "vitest";
import type { EndCode } from "../../src/core/fleet/rows/work.js";
import { open } from "../db/opened.js";
import { query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";
import { loadIntoPostgres, releases } from "./release.js";

/** A name that reads like the start of another reason. */
const AGENT = "its task was cancelled by 100%";

const ENDINGS: [state: string, reason: string | null, code: EndCode | null][] = [
  ["RELEASED", null, null],
  ["RELEASED", "its task succeeded", "TASK_SUCCEEDED"],
  ["RELEASED", "its task failed", "TASK_FAILED"],
  ["RELEASED", "its call was cancelled before the grant reached it", "CALL_CANCELLED"],
  ["RELEASED", "the replica that held its call died before the grant reached it", "REPLICA_DIED"],
  ["EXPIRED", "it was not renewed in time", "NOT_RENEWED"],
  ["EXPIRED", "it ran past its timeout of 1.5s", "TIMED_OUT"],
  ["REVOKED", "its task was cancelled by token:admin", "TASK_CANCELLED"],
  ["REVOKED", "lease 01-a, from which it was delegated, ended as RELEASED, and its task as FAILED", "PARENT_ENDED"],
  ["REVOKED", "user:ann is no longer authorized to use job:a through ops", "AUTHORITY_LOST"],
  ["REVOKED", `${AGENT} went offline`, "AGENT_OFFLINE"],
  ["REVOKED", `${AGENT} restarted`, "AGENT_RESTARTED"],
  ["REVOKED", `${AGENT} was handed over to its code, and is offline`, "AGENT_TRANSFERRED"],
  ["REVOKED", `agent ${AGENT} was deleted`, "AGENT_DELETED"],
];

const COPIED = `"group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time,
  end_time, graced`;

test.runIf(requiresPostgres())("each way in which 0.1.0 ended a lease gets its code, and keeps its words", async () => {
  const { dump } = releases().find(({ version }) => version === "0.1.0");
  const { databaseUrl: url } = await loadIntoPostgres(dump);
  await query(
    url,
    `insert into lease (namespace, id, agent, state, end_reason, ${COPIED})
      select 'endings', place, $1, ending->>0, ending->>1, ${COPIED}
      from (select * from lease where end_time is not null limit 1) model,
        json_array_elements($2) with ordinality as endings(ending, place)`,
    [AGENT, JSON.stringify(ENDINGS)],
  );
  await open({ url });
  const rows = await query(
    url,
    "select state, end_reason, end_code from lease where namespace = 'endings' order by id::int",
  );
  expect(rows.map(Object.values)).toEqual(ENDINGS);
  expect(await query(url, "select id from lease where (end_code is null) <> (end_reason is null)")).toEqual([]);
});
