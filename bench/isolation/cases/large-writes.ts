import { ok } from "node:assert";
import { AdminService } from "../../../src/gen/caproute/v1/admin_pb.js";
import { Provider } from "../../../src/gen/caproute/v1/trigger_pb.js";
import { OPENED, post, SECRET } from "../../../test/support/webhooks.js";
import { inParallel } from "../../in-parallel.js";
import { patternsOf } from "../../workload.js";
import { unlessRefused } from "../caller.js";
import { type Case, listOf } from "../case.js";

const { applyFleet } = AdminService.method;

const APPLIED = "agent where name like 'agent-%'";

export const importBesideReplica: Case = {
  size: 20_000,
  unit: "agents",
  async prepare(stage, size) {
    // The neighbour renews on the second replica, which so waits for the import's lock.
    await stage.start();
    const agents = listOf(size, (n) => ({ name: `agent-${n}`, capabilities: patternsOf(n) }));
    const apply = (await stage.admin()).encode(applyFleet, { agents });
    return async () => {
      await apply();
      ok((await stage.count(APPLIED)) === size, "not every agent was stored");
      return "applied at the first try";
    };
  },
};

export const largestFleetFile: Case = {
  size: 25_000,
  unit: "agents",
  async prepare(stage, size) {
    const agents = listOf(size, (n) => ({ name: `agent-${n}`, capabilities: listOf(10, (at) => `s${at}:${n}`) }));
    const admin = await stage.admin();
    const apply = admin.encode(applyFleet, { agents });
    const tooMany = listOf(99_990, (n) => ({ name: `agent-${n}`, capabilities: ["job:*"] }));
    const applyTooMany = admin.encode(applyFleet, { agents: tooMany });
    return async () => {
      ok(!(await unlessRefused(applyTooMany())), "a file over the limit was applied");
      await apply();
      ok((await stage.count(APPLIED)) === size, "not every agent was stored");
      return "applied, and one of 99,990 refused";
    };
  },
};

export const largeWebhook: Case = {
  size: 1_000,
  unit: "subscriptions",
  async prepare(stage, size) {
    const { triggers } = stage.clients;
    const { connection } = await triggers.createConnection({
      connection: { name: "source", provider: Provider.GITHUB, secret: SECRET },
    });
    await inParallel(size, 4, (n) =>
      triggers.createSubscription({
        subscription: { connection: "source", eventType: "github.issues.opened", requiredCapabilities: [`job:${n}`] },
      }),
    );
    const commits = listOf(100_000, (n) => ({ id: String(n).padStart(40, "0"), message: "x".repeat(188) }));
    const body = JSON.stringify({ ...OPENED, commits });
    return async () => {
      const { status, text } = await post(stage.server.url + connection?.webhookPath, body);
      ok(status < 300, `the webhook got ${status}: ${text}`);
      await stage.until(async () => (await stage.count("delivery where task_id is not null")) === size);
      return "25 MB; a task for each";
    };
  },
};
