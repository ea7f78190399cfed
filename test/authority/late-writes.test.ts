import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import { failureOf } from "../support/failure.js";
import { createDatabase, query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer } from "../support/server.js";
import { OPENED, post, SECRET } from "../support/webhooks.js";
import { issue, rootOf, WITH_TOKENS } from "./tokens-support.js";

const LOCK = "select pg_advisory_xact_lock('namespace'::regclass::oid::int, hashtext($1))";
const WAITING = "select from pg_stat_activity where datname = current_database() and wait_event = 'advisory'";

test.runIf(requiresPostgres()).for(["CreateToken", "RerunDelivery"])(
  "a write or a firing that waited behind a revocation has lost that authority: %s",
  async (exclusive) => {
    const databaseUrl = await createDatabase();
    const server = await startTestServer({ ...WITH_TOKENS, databaseUrl, secretKey: "k".repeat(32) });
    onTestFinished(() => server.close());
    const root = await rootOf(server);
    await root.put("worker", ["job:*"], { acceptsTasks: true });
    const admin = await issue(server, root, { role: Role.ADMIN });
    const { connection } = await root.triggers.createConnection({
      connection: { name: "hub", provider: Provider.GITHUB, secret: SECRET, allowedPrincipals: ["*"] },
    });
    await admin.triggers.createSubscription({
      subscription: { connection: "hub", eventType: "github.issues.opened", requiredCapabilities: ["job:a"] },
    });

    await query(databaseUrl, "update token set expire_time = now() - interval '1 hour'");
    await post(server.url + connection?.webhookPath, { ...OPENED, earlier: true });
    await query(databaseUrl, "update token set expire_time = null");
    const [failed] = (await root.triggers.listDeliveries({})).deliveries;

    const revoker = new pg.Client(databaseUrl);
    await revoker.connect();
    onTestFinished(() => revoker.end());
    await revoker.query("begin");
    await revoker.query(LOCK, [root.namespace]);
    const writes = [
      exclusive === "CreateToken"
        ? admin.tokens.createToken({ role: Role.ADMIN })
        : admin.triggers.rerunDelivery({ deliveryId: failed?.deliveryId }),
      admin.catalog.createWorkload({ workload: { flow: Flow.JOB, name: "late" } }),
    ].map(failureOf);
    const event = post(server.url + connection?.webhookPath, OPENED);
    await expect.poll(() => query(databaseUrl, WAITING)).toHaveLength(3);
    await revoker.query("update token set revoke_time = now(); commit");

    expect(await Promise.all(writes)).toMatchObject(Array(2).fill({ reason: "TOKEN_REVOKED" }));
    await event;
    const counts = `select (select count(*)::int from token) as tokens, (select count(*)::int from workload) as workloads,
    (select count(*)::int from task) as tasks, array(select outcome from delivery) as deliveries`;
    expect(await query(databaseUrl, counts)).toEqual([
      { tokens: 1, workloads: 0, tasks: 0, deliveries: ["FAILED", "FAILED"] },
    ]);
  },
);
