import type { Contestant, Defer, Measure } from "./contestant.js";
import { type Router, startRouter } from "./contestants.js";
import { openChannel } from "./grpc-channel.js";
import { leaseCycle } from "./lease-cycle.js";
import { tableOf, whole } from "./report.js";
import { race } from "./rounds.js";
import { PRINCIPAL_COUNT, realisticRules, requestsOfPrincipals } from "./rule-workload.js";
import { AGENT_COUNT, CALLERS } from "./workload.js";

async function contestant({ server, clients }: Router, defer: Defer): Promise<Contestant> {
  const { totalSize } = await clients.policy.listRules({});
  const channel = openChannel(server.grpcPort);
  defer(() => channel.close());
  const name = totalSize === 1 ? "1 rule" : `${whole(totalSize)} rules`;
  return { name, callers: CALLERS, cycle: leaseCycle(channel, requestsOfPrincipals()) };
}

/** The same fleet and requests twice: under `allow-all`, and under 1,000 rules without it. */
export const rules: Measure = async (schedule, defer) => {
  const open = await startRouter(defer);
  const ruled = await startRouter(defer);
  await ruled.clients.admin.applyFleet({ allowAll: false, rules: realisticRules() });
  const results = await race([await contestant(open, defer), await contestant(ruled, defer)], schedule);
  return [
    `Lease-and-release cycles by number of rules (target: a ratio of 0.8): ${whole(AGENT_COUNT)} agents, ` +
      `${CALLERS} callers as ${whole(PRINCIPAL_COUNT)} principals, ${open.database}`,
    "",
    ...tableOf(results),
  ];
};
