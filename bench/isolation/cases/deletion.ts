import { ok } from "node:assert";
import { freshNamespace } from "../../../test/support/clients.js";
import { addAgents } from "../../contestants.js";
import { addHistory } from "../../history.js";
import { whole } from "../../report.js";
import type { Case } from "../case.js";
import { multiply, NTH } from "../copies.js";

/** Not the neighbour's, which would lose its lease by right. */
const NAMESPACE = "doomed";

export const namespaceDeleted: Case = {
  size: 1_000_000,
  unit: "leases",
  async prepare(stage, size) {
    const agents = Math.ceil(size / 10);
    const doomed = await freshNamespace(stage.server, { namespace: NAMESPACE, token: stage.adminToken });
    await addAgents(doomed, [0]);
    await doomed.agents.putAgent({ agent: { name: `agent-${NTH}`, capabilities: ["job:*", `skill:own-${NTH}`] } });
    await multiply(stage, agents);
    const loaded = await freshNamespace(stage.server, { namespace: NAMESPACE, token: stage.adminToken });
    await addHistory(stage.databaseUrl, loaded, size);
    return async () => {
      const { agentCount } = await stage.clients.admin.deleteNamespace({ namespace: NAMESPACE, force: true });
      ok(agentCount > agents, `it had only ${agentCount} agents`);
      await stage.until(async () => (await stage.count(`namespace where name = '${NAMESPACE}'`)) === 0);
      return `${whole(agentCount)} agents and ${whole(size)} leases removed`;
    };
  },
};
